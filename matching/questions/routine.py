"""Which changes are routine enough to be approved in advance."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from matching.fields.registry import Fields
from matching.model.finding import Finding, FindingKind
from matching.questions.changes import ROUTINE_RISE

MOST_PERCENT = round(ROUTINE_RISE * 100)


class ChangeKind(NamedTuple):
    """Rises of a field's amount up to a bound, or else the changes that are described in one way."""

    field: str
    most_percent: int = 0
    description: str = ""


def routine_kind(finding: Finding, fields: Fields) -> ChangeKind | None:
    """The narrowest kind that covers the finding. None for one that always needs a person."""
    result = finding.result
    if finding.kind is not FindingKind.MODIFIED or finding.caution or len(result.changes) != 1:
        return None
    [(name, (old, new))] = result.changes.items()
    if name not in fields:
        return None
    if not finding.share:
        return ChangeKind(name, description=fields[name].describe_change(old, new))
    # Rounding first keeps a rise of exactly 7% from counting as 7.000000000000001%.
    percent = math.ceil(round(finding.share * 100, 7))
    return ChangeKind(name, percent) if 0 < percent <= MOST_PERCENT else None


def shared_routine_kind(findings: Iterable[Finding], fields: Fields) -> ChangeKind | None:
    """The narrowest kind that covers every one of them."""
    kinds = [routine_kind(finding, fields) for finding in findings]
    widest = max(filter(None, kinds), key=lambda kind: kind.most_percent, default=None)
    return widest if widest and all(kind and covers(widest, kind) for kind in kinds) else None


def covers(approved: ChangeKind, kind: ChangeKind) -> bool:
    return are_alike(approved, kind) and kind.most_percent <= approved.most_percent


def are_alike(one: ChangeKind, other: ChangeKind) -> bool:
    """They differ at most in their bounds."""
    return (one.field, one.description) == (other.field, other.description)


def kind_in_words(kind: ChangeKind, fields: Fields) -> str:
    return kind.description or f"{fields.noun(kind.field)} rises of up to {kind.most_percent}%"
