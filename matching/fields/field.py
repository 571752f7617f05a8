"""A field, and what its kind must know how to do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

if TYPE_CHECKING:
    from matching.model.table import ListingTable

Meaning = TypeVar("Meaning")
Scalar = str | Decimal | datetime | bool
"""One value as a document holds it."""


class Calendar(NamedTuple):
    """How a source writes its dates."""

    terms: tuple[tuple[str, int], ...] = ()
    """The month in which each of its terms starts."""
    day_first: bool | None = None
    midnights: frozenset[time] = frozenset()
    """The times of day, in UTC, that stand for the next day's local midnight in its documents."""


class Units(NamedTuple):
    """What most of a source's amounts of money are in, as far as they say."""

    currency: str = ""
    period: str = ""
    is_mixed: bool = False
    """They are in several currencies, and none has most of them."""
    audience: str = ""
    """Whose amount the catalogue keeps, where the site gives several."""


class Offering(NamedTuple):
    """What a value is given for. A cell may hold a fee for each year, or a duration for each study mode."""

    intake: str = ""
    study_mode: str = ""
    duration: str = ""


class StoredForm(NamedTuple):
    """How a collection already writes a field. Numbers of every type are given as Decimals."""

    example: object = None
    """The document's own value, or else a typical one. None means that there is nothing to follow."""
    others: Sequence[object] = ()
    """The field's values in a sample of other documents, the commonest first."""
    unit: str = ""
    """What its bare numbers count, where the mapping says."""

    @property
    def holds_text(self) -> bool:
        return isinstance(self.example, str | list | None)


class Value(NamedTuple, Generic[Meaning]):
    wording: str
    meaning: Meaning


ANY_CALENDAR, ANY_OFFERING = Calendar(), Offering()


@dataclass(frozen=True)
class Field:
    """Something that is tracked about a listing. Its methods take wordings, and leave the rest to its kind."""

    name: str
    kind: "Kind[Any]"
    label: str
    in_key: bool = False
    """It joins name and intake in the match key, where both sides have it."""
    is_tracked: bool = True
    """False where a reviewer has stopped it from being compared or written for one source."""
    audience: str = ""
    period: str = ""
    currency: str = ""
    unit: str = ""
    calendar: Calendar = ANY_CALENDAR
    usual_units: Callable[[], Units] = Units
    """Finding them means reading all of the source's values, so it waits until they are needed."""

    @property
    def noun(self) -> str:
        """The label, as it is written inside a sentence."""
        return self.label if self.label[1:2].isupper() else self.label[:1].lower() + self.label[1:]

    def read(self, wording: str) -> Value[Any] | None:
        """None for a blank, and for wording that states nothing, such as "see website"."""
        meaning = self.kind.read(self, wording) if wording else None
        return None if meaning is None else Value(wording, meaning)

    def key(self, wording: str) -> str:
        value = self.read(wording)
        return self.kind.key(value.meaning) if value else ""

    def match_key(self, wording: str) -> str:
        value = self.read(wording)
        return self.kind.match_key(value.meaning) if value else ""

    def is_change(self, stored: str, site: str, offering: Offering = ANY_OFFERING) -> bool:
        """Whether the site's value says something that the catalogue's does not. A blank never does."""
        new = self.read(site) if site != stored else None
        return new is not None and self.kind.is_change(self, self.read(stored), new, offering)

    def restates(self, stored: str, site: str, offering: Offering) -> bool:
        """Whether the site says all that the catalogue does."""
        says_something = self.is_change("", site, offering)
        return not (self.is_change(stored, site, offering) if says_something else self.is_change("", stored, offering))

    def can_correct(self, site: str, typed: str) -> bool:
        """Whether what a reviewer typed in place of the site's wording is a value at all."""
        return self.is_change("", typed) or self.is_change(site, typed) or self.key(typed) == self.key(site) != ""

    def describe_change(self, stored: str, site: str) -> str:
        return self.kind.describe_change(self, stored, site)

    def relative_change(self, stored: str, site: str, offering: Offering = ANY_OFFERING) -> float | None:
        old, new = self.read(stored), self.read(site)
        return self.kind.relative_change(self, old.meaning, new.meaning, offering) if old and new else None

    def doubt(self, stored: str, site: str, offering: Offering = ANY_OFFERING) -> str:
        old, new = self.read(stored), self.read(site)
        if not new:
            return ""
        return self.kind.doubt(self, old.meaning, new.meaning, offering) if old else self.kind.doubt_of_first(new)

    def as_cell(self, wording: str) -> Decimal | date | None:
        value = self.read(wording)
        return self.kind.as_cell(value) if value else None

    def write(self, wording: str, form: StoredForm, offering: Offering = ANY_OFFERING) -> object:
        """The value as the collection would hold it, or None if it cannot."""
        if value := self.read(wording):
            return self.kind.write(self, value, form, offering)
        return as_text(wording, form)


class Kind(ABC, Generic[Meaning]):
    """How one kind of value is read, compared, described and written. Only the first two methods are required."""

    name: ClassVar[str]
    is_link: ClassVar[bool] = False
    """It is read from the address behind an element or a cell, and is shown as a link."""
    belongs_to_an_intake: ClassVar[bool] = False
    """It does not carry over to a copy for another intake."""
    lasts_a_year: ClassVar[bool] = False
    """Even so, it does to one that starts less than a year later."""
    has_dates: ClassVar[bool] = False
    """The other values of its list can settle what 03/04/2027 means."""

    def __repr__(self) -> str:
        return type(self).__name__

    @property
    def settings(self) -> Mapping[str, Sequence[str]]:
        """What a declaration may say besides its label, each with the choices allowed. No choices means any text."""
        return {}

    def for_source(self, field: Field, stored: "ListingTable", site: "ListingTable") -> Field:
        """The field, with whatever all of a source's listings say about how to read one value."""
        return field

    @abstractmethod
    def read(self, field: Field, wording: str) -> Meaning | None:
        """What the wording means, or None if it states nothing."""

    @abstractmethod
    def key(self, meaning: Meaning) -> str:
        """Text that is equal for equal meanings. It is never stored as memory, so a release may change it."""

    def match_key(self, meaning: Meaning) -> str:
        """The key without the details that one side often leaves out."""
        return self.key(meaning)

    def is_change(self, field: Field, old: Value[Meaning] | None, new: Value[Meaning], offering: Offering) -> bool:
        return old is None or self.key(old.meaning) != self.key(new.meaning)

    def describe_change(self, field: Field, old: str, new: str) -> str:
        """The change in words. Changes that are described alike form a group."""
        return f"{field.noun} changed from '{old}' to '{new}'" if old else f"{field.noun} filled in for the first time"

    def relative_change(self, field: Field, old: Meaning, new: Meaning, offering: Offering) -> float | None:
        """0.05 for a rise of 5%. None if the two cannot be set against each other."""
        return None

    def doubt(self, field: Field, old: Meaning, new: Meaning, offering: Offering) -> str:
        """Why the change is more likely a misreading, if it is. Fixed words let equal doubts share a card."""
        return ""

    def doubt_of_first(self, value: Value[Meaning]) -> str:
        """The same, for a value where there was none."""
        return ""

    def write(self, field: Field, value: Value[Meaning], form: StoredForm, offering: Offering) -> object:
        """The value in the form's type, or None if that cannot hold it. A number is returned as a Decimal."""
        return as_text(usual_wording(field, value, form), form)

    def wording_of(self, field: Field, stored: Scalar) -> str:
        """A stored value, in words that `read` understands."""
        return f"{stored.normalize():f}" if isinstance(stored, Decimal) else str(stored)

    def as_cell(self, value: Value[Meaning]) -> Decimal | date | None:
        """The number or date to show in a workbook, if the value is no more than that."""
        return None


def as_text(wording: str, form: StoredForm) -> str | list[str] | None:
    if isinstance(form.example, list):
        return wording.split("; ")
    return wording if form.holds_text else None


def usual_wording(field: Field, value: Value[Any], form: StoredForm) -> str:
    """The collection's own wording for the value if it has one, so that "FT" does not appear beside "Full-time"."""
    key = field.kind.key(value.meaning)
    return next((other for other in form.others if isinstance(other, str) and field.key(other) == key), value.wording)
