"""What a reconciliation shows of each catalogue value: that it agrees with the site, differs, or was not read."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from matching.fields.field import Field, Offering
from matching.fields.kinds.availability import OPEN
from matching.fields.registry import INTAKE, Fields, offering_of
from matching.model.listing import Listing, Note
from matching.model.result import Result


class Check(StrEnum):
    """What came of checking one value. All but the first two are reasons why it is unread."""

    AGREES = "agrees with the site"
    DIFFERS = "differs from the site"
    BLANK = "it was not found on the site"
    INCONCLUSIVE = "what the site says does not settle it"
    PAGE_FAILED = "its page could not be read"
    UNLISTED = "the site's list did not have this listing"
    NEVER_RUN = "the site has not been read"

    @property
    def is_read(self) -> bool:
        return self in (Check.AGREES, Check.DIFFERS)

    @property
    def is_missed(self) -> bool:
        """The site lists the course, so the fault may be in how it is read."""
        return self in (Check.BLANK, Check.INCONCLUSIVE, Check.PAGE_FAILED)

    @property
    def in_words(self) -> str:
        return self.value if self.is_read else f"unread, because {self.value}"

    @property
    def verdict(self) -> str:
        return self.name.lower() if self.is_read else "unread"


class CheckedValue(NamedTuple):
    listing: Listing
    """The catalogue's."""
    field: str
    check: Check
    stored: str
    site: str = ""


class FieldCoverage(NamedTuple):
    field: str
    agrees: int = 0
    differs: int = 0
    unread: int = 0
    missed: int = 0
    """Those of the unread whose courses the site lists."""

    @property
    def size(self) -> int:
        return self.agrees + self.differs + self.unread


def check_results(results: Iterable[Result], fields: Fields) -> Iterator[CheckedValue]:
    """Each tracked value of the catalogue. A listing that has had its day is not expected on the site."""
    checker = _Checker(fields)
    for result in results:
        if not result.catalogue or result.note in (Note.EXPIRED, Note.SUPERSEDED):
            continue
        if result.note == Note.UNKNOWN:
            yield from checker.unread(result.catalogue, Check.PAGE_FAILED)
        elif result.site:
            yield from checker.compared(result.catalogue, result.site, result)
        else:
            yield from checker.unread(result.catalogue, Check.UNLISTED)


def never_checked(listings: Iterable[Listing], fields: Fields) -> Iterator[CheckedValue]:
    """The same for a source whose site has not been read."""
    checker = _Checker(fields)
    for listing in listings:
        yield from checker.unread(listing, Check.NEVER_RUN)


def count_by_field(values: Iterable[CheckedValue]) -> list[FieldCoverage]:
    checks: dict[str, Counter[Check]] = defaultdict(Counter)
    for value in values:
        checks[value.field][value.check] += 1
    return [
        FieldCoverage(
            field,
            counts[Check.AGREES],
            counts[Check.DIFFERS],
            unread=sum(count for check, count in counts.items() if not check.is_read),
            missed=sum(count for check, count in counts.items() if check.is_missed),
        )
        for field, counts in checks.items()
    ]


class _Checker:
    """A source repeats its wordings, so each is read once."""

    def __init__(self, fields: Fields) -> None:
        self._fields = {field.name: field for field in fields if field.is_tracked}
        self._is_value = cache(lambda name, wording: _is_value(self._fields[name], wording))
        self._verifies = cache(lambda name, *compared: self._fields[name].verifies(*compared))

    def unread(self, stored: Listing, why: Check) -> Iterator[CheckedValue]:
        if stored.intake:
            yield CheckedValue(stored, INTAKE.name, why, stored.intake)
        for name, wording in stored.values.items():
            if name in self._fields and self._is_value(name, wording):
                yield CheckedValue(stored, name, why, wording)

    def compared(self, stored: Listing, site: Listing, result: Result) -> Iterator[CheckedValue]:
        # An intake that differed would have kept the two from being a pair.
        if stored.intake:
            check = Check.AGREES if site.intake else Check.BLANK
            yield CheckedValue(stored, INTAKE.name, check, stored.intake, site.intake)
        offering = offering_of(site, stored)
        for name in self._fields:
            ours, theirs = stored.value(name), site.value(name)
            if name in result.changes:
                yield CheckedValue(stored, name, Check.DIFFERS, ours, theirs)
            elif ours and (found := self._unchanged(name, ours, theirs, offering)):
                yield CheckedValue(stored, name, found, ours, theirs)

    def _unchanged(self, name: str, stored: str, site: str, offering: Offering) -> Check | None:
        if site and self._verifies(name, stored, site, offering):
            return Check.AGREES
        if not self._is_value(name, stored):
            return None
        return Check.INCONCLUSIVE if site else Check.BLANK


def _is_value(field: Field, wording: str) -> bool:
    """There is nothing to check in "TBC". Nor is there in "open", which a listing is unless it says otherwise."""
    return field.read(wording) is not None and (field.name, field.key(wording)) != ("availability", OPEN)
