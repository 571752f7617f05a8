"""Wording that Slack and the terminal share."""

from collections.abc import Mapping

from matching.model.finding import Action
from matching.model.result import Outcome

FIELD_LABELS = {
    "intake": "Intake",
    "campus": "Campus",
    "study_mode": "Study mode",
    "duration": "Duration",
    "fee": "Fee",
    "url": "Link",
}
DONE = {
    Action.CONFIRM: "Confirmed",
    Action.REJECT: "Rejected",
    Action.ALIAS: "Aliased",
    Action.KEEP_RULE: "Kept as a rule",
    Action.UNDO: "Undone",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def outcome_counts(counts: Mapping[str, int]) -> str:
    order = (Outcome.NEW, Outcome.DELETED, Outcome.MODIFIED, Outcome.MATCHED)
    return " · ".join(f"{counts.get(outcome, 0):,} {outcome}" for outcome in order)


def group_title(size: int, label: str) -> str:
    return f"{counted(size, 'course')}{' ' if label.startswith('moved') else ': '}{label}"


def also_changed(changed: Mapping[str, int]) -> list[str]:
    """As in "290 have new fees"."""
    return [
        f"{count:,} {'has a' if count == 1 else 'have'} new {FIELD_LABELS[field].lower()}"
        + ("" if count == 1 else "es" if field == "campus" else "s")
        for field, count in sorted(changed.items(), key=lambda pair: -pair[1])
        if field in FIELD_LABELS
    ]


def versus(now: int, before: int) -> str:
    return "no change" if now == before else f"{'up' if now > before else 'down'} {abs(now - before):,}"
