"""Wording that Slack and the terminal share."""

from collections.abc import Mapping

from matching.fields.registry import Fields
from matching.model.finding import Action
from matching.model.listing import Listing
from matching.model.result import Outcome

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


def outcome_counts(counts: Mapping[str, int]) -> str:
    order = (Outcome.NEW, Outcome.DELETED, Outcome.MODIFIED, Outcome.MATCHED)
    return " · ".join(f"{counts.get(outcome, 0):,} {outcome}" for outcome in order)


def facts(listing: Listing, fields: Fields) -> str:
    """What tells this listing from others of its name, on one line. "Leeds" and "£9,000" need no label."""
    values = (
        wording if field.in_key or field.name == "fee" else f"{field.noun} {wording}"
        for field in fields
        if (wording := listing.value(field.name)) and not field.kind.is_link
    )
    return " · ".join(filter(None, (listing.intake, *values)))


def versus(now: int, before: int) -> str:
    return "no change" if now == before else f"{'up' if now > before else 'down'} {abs(now - before):,}"
