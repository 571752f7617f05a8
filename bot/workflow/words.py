"""Wording that Slack and the terminal share."""

from collections import Counter
from collections.abc import Sequence

from matching.fields.registry import Fields
from matching.model.finding import Action, FindingKind
from matching.model.listing import Listing
from matching.model.result import Outcome
from matching.model.run import Run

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


def runs_headline(runs: Sequence[Run]) -> str:
    """What the runs left for a person. Listings that have expired or been answered are not counted, run after run."""
    matched = f"{counted(sum(run.counts.get(Outcome.MATCHED, 0) for run in runs), 'listing')} matched"
    if any(run.counts and run.to_review is None for run in runs):
        return matched
    kinds = sum((Counter(run.to_review) for run in runs), Counter[str]())
    if not kinds:
        return f"Nothing to review. {matched}."
    cautions = sum(run.cautions for run in runs)
    with_caution = f", {cautions:,} with a caution" if cautions else ""
    each = " · ".join(f"{kinds[kind]:,} {kind}" for kind in FindingKind if kinds[kind])
    return f"{counted(kinds.total(), 'finding')} to review{with_caution}: {each}. {matched}."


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
