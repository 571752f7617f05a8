"""Words and phrases that every report shares."""

from collections.abc import Mapping

from matching.fields.registry import Fields
from matching.model.finding import Action
from matching.model.listing import Listing

DONE = {
    Action.CONFIRM: "Confirmed",
    Action.REJECT: "Rejected",
    Action.ALIAS: "Aliased",
    Action.RENAME: "Renamed",
    Action.STOP_TRACKING: "Stopped",
    Action.KEEP_RULE: "Kept as a rule",
    Action.UNDO: "Undone",
    Action.IMPORT: "Imported",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def with_cautions(number: int) -> str:
    """Goes after a count of findings."""
    return f", {number:,} with a caution" if number else ""


def values_of(counts: Mapping[str, int], fields: Fields) -> str:
    """Given how many listings there are for each field: "the fee of 15 listings and the campus of 4"."""
    (field, count), *others = counts.items()
    parts = [f"the {fields.noun(field)} of {counted(count, 'listing')}"]
    parts += [f"the {fields.noun(field)} of {count:,}" for field, count in others]
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if others else parts[0]


def facts(listing: Listing, fields: Fields) -> str:
    """What tells this listing from others of its name, on one line. "Leeds" and "£9,000" need no label."""
    values = (
        wording if field.in_key or field.name == "fee" else f"{field.noun} {wording}"
        for field in fields
        if (wording := listing.value(field.name)) and not field.kind.is_link
    )
    return " · ".join(filter(None, (listing.intake, *values)))
