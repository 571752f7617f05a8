"""The rule of standing approvals: one covers only a verified value that has moved.

The last good run agreed with the catalogue's present value. The site, read in the same way, now says the same thing
with a larger number, and the rise is within the approval's bound.
"""

import math
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from matching.fields.registry import Fields, offering_of
from matching.model.finding import Finding, FindingKind
from matching.model.result import Result
from matching.questions.changes import ROUTINE_RISE, intake_of

MOST_PERCENT = round(ROUTINE_RISE * 100)


class Rise(NamedTuple):
    """A rise in a field's amount, rounded up to a whole percentage. As an approval, it is the largest allowed."""

    field: str
    most_percent: int

    def covers(self, other: "Rise") -> bool:
        return self.field == other.field and other.most_percent <= self.most_percent

    def in_words(self, fields: Fields) -> str:
        return f"{fields.noun(self.field)} rises of up to {self.most_percent}%"


class Objection(StrEnum):
    """Why a small rise waits for a person, though there is an approval for such rises."""

    NOT_SEEN = "no run has seen it move since the approval was given"
    FIRST_RUN = "no earlier run had checked it"
    READ_OTHERWISE = "the run before read the source in another way, as after an edit, a repair or an upload"
    HELD = "a held run saw this change"
    UNVERIFIED = "the run before did not find the catalogue's value on the site"
    SLIPPED = "the amounts around it on the list suggest that it may be another course's"
    MORE_THAN_THE_NUMBER = "more than the number changed"
    OVER_THE_BOUND = "the rise is over its limit"
    RECENT = "an approval changed it in the last six months"
    REVIEWER_UNKNOWN = "the bot could not check that whoever gave it is still a reviewer"


def verified_rise(earlier: Result | None, now: Result, name: str, fields: Fields) -> int | Objection:
    """By how many per cent the site has raised a value that was verified, if that is all that happened.

    Both results are about one listing as the catalogue has it now. `earlier` pairs it with the last good scrape.
    """
    assert now.site and now.catalogue
    field, (stored, site) = fields[name], now.changes[name]
    if not (earlier and earlier.site) or earlier.note:
        return Objection.UNVERIFIED
    before, offering = earlier.site.value(name), offering_of(now.site, now.catalogue)
    if not field.verifies(stored, before, offering_of(earlier.site, now.catalogue)):
        return Objection.UNVERIFIED
    is_same_offer = intake_of(earlier.site) == intake_of(now.site) and fields.are_one_variant(earlier.site, now.site)
    # A bare amount in the catalogue says too little to compare. Several amounts must all survive the write.
    wordings = [before] if field.as_cell(stored) is not None else [before, stored]
    shares = [field.relative_change(wording, site, offering, like_for_like=True) or 0 for wording in wordings]
    if not is_same_offer or min(shares) <= 0:
        return Objection.MORE_THAN_THE_NUMBER
    return _percent(max(shares))


def routine_rise(finding: Finding) -> Rise | None:
    """None unless its card shows a rise that is small enough to be approved in advance."""
    if finding.kind is not FindingKind.MODIFIED or finding.caution or not finding.share:
        return None
    return small_rise(next(iter(finding.result.changes)), finding.share)


def small_rise(field: str, share: float) -> Rise | None:
    return Rise(field, _percent(share)) if 0 < _percent(share) <= MOST_PERCENT else None


def largest_rise(findings: Iterable[Finding]) -> Rise | None:
    """The narrowest approval that would cover every one of them."""
    rises = [routine_rise(finding) for finding in findings]
    largest = max(filter(None, rises), default=None)
    return largest if largest and all(rise and largest.covers(rise) for rise in rises) else None


def _percent(share: float) -> int:
    # Rounding first keeps a rise of exactly 7% from counting as 7.000000000000001%.
    return math.ceil(round(share * 100, 7))
