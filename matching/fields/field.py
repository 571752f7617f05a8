"""A field, and what its kind must know how to do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar
from unicodedata import normalize

if TYPE_CHECKING:
    from matching.model.table import ListingTable

Meaning = TypeVar("Meaning")
Scalar = str | Decimal | datetime | bool
"""One value as a document holds it."""
Parts = Mapping[str, Scalar | None]
"""One value that a document holds in several fields, by the names in its kind's `parts`."""


class Calendar(NamedTuple):
    """How a source writes its dates."""

    terms: tuple[tuple[str, int], ...] = ()
    """The month in which each of its terms starts."""
    day_first: bool | None = None
    midnights: frozenset[time] = frozenset()
    """The times of day, in UTC, that stand for the next day's local midnight in its documents."""


class Units(NamedTuple):
    """What most of a source's values are in, as far as they say, and how large they are."""

    currency: str = ""
    period: str = ""
    is_mixed: bool = False
    """They are in several currencies, and none has most of them."""
    audience: str = ""
    """Whose amount the catalogue keeps, where the site gives several."""
    span: Sequence[float] = ()
    """The smallest and the largest, leaving out a few strays. Empty where there are too few to tell."""


class Offering(NamedTuple):
    """What a value is given for. A cell may hold a fee for each year, or a duration for each study mode."""

    intake: str = ""
    study_mode: str = ""
    duration: str = ""
    stored_intake: str = ""
    """The catalogue's, which gives the year where the site's intake has none."""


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
    min: str = ""
    max: str = ""
    """A value beyond these gets a caution. Each is a wording of the field's own kind."""
    per_year: tuple[tuple[str, float], ...] = ()
    """How many semesters, credits and so on make a year at this source."""
    calendar: Calendar = ANY_CALENDAR
    usual_units: Callable[[], Units] = Units
    """Finding them means reading all of the source's values, so it waits until they are needed."""

    @property
    def noun(self) -> str:
        """The label, as it is written inside a sentence."""
        return self.label if self.label[1:2].isupper() else self.label[:1].lower() + self.label[1:]

    def read(self, wording: str, offering: Offering = ANY_OFFERING) -> Value[Any] | None:
        """None for a blank, and for wording that states nothing, such as "see website"."""
        wording = self.kind.part_for(wording, offering)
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
        new = self.read(site, offering) if site != stored else None
        return new is not None and self.kind.is_change(self, self.read(stored, offering), new, offering)

    def verifies(self, stored: str, site: str, offering: Offering = ANY_OFFERING) -> bool:
        """Whether the site states the catalogue's value for this offering. To say nothing against it is not enough."""
        new = self.read(site, offering)
        return new is not None and self.kind.verifies(self, self.read(stored, offering), new, offering)

    def restates(self, stored: str, site: str, offering: Offering) -> bool:
        """Whether the site says all that the catalogue does."""
        return self.verifies(stored, site, offering) or not self.is_change("", stored)

    def can_correct(self, site: str, typed: str) -> bool:
        """Whether what a reviewer typed in place of the site's wording is a value at all."""
        return self.is_change("", typed) or self.is_change(site, typed) or self.key(typed) == self.key(site) != ""

    def describe_change(self, stored: str, site: str) -> str:
        return self.kind.describe_change(self, stored, site)

    def relative_change(
        self, stored: str, site: str, offering: Offering = ANY_OFFERING, *, like_for_like: bool = False
    ) -> float | None:
        """0.05 for a rise of 5%, and the largest move if there are several. None if they cannot be compared.

        With `like_for_like` nothing is inferred or converted: the two wordings must state the same units, audiences,
        years, options and conditions, and differ only in their numbers.
        """
        old, new = self.read(stored), self.read(site)
        return self.kind.relative_change(self, old, new, offering, like_for_like=like_for_like) if old and new else None

    def doubt(self, stored: str, site: str, offering: Offering = ANY_OFFERING) -> str:
        new = self.read(site, offering)
        return self.kind.doubt(self, self.read(stored), new, offering) if new else ""

    def working(self, stored: str, site: str, offering: Offering = ANY_OFFERING) -> str:
        """The sum that puts the site's value into the catalogue's units, if it needs one."""
        new = self.read(site, offering)
        return self.kind.working(self, self.read(stored), new, offering) if new else ""

    def as_cell(self, wording: str) -> Decimal | date | None:
        value = self.read(wording)
        return self.kind.as_cell(value) if value else None

    def write(self, wording: str, form: StoredForm, offering: Offering = ANY_OFFERING) -> object:
        """The value as the collection would hold it, or None if it cannot."""
        if value := self.read(wording, offering):
            return self.kind.write(self, value, form, offering)
        return None if self.read(wording) else as_text(wording, form)

    def from_parts(self, parts: Parts) -> str:
        return self.kind.from_parts(self, parts)

    def to_parts(
        self, wording: str, forms: Mapping[str, StoredForm], offering: Offering = ANY_OFFERING
    ) -> dict[str, object] | None:
        """Each part that has a form, in the collection's spelling. None if they cannot hold the value.

        A part that the wording does not state follows its example, and is left out if there is none.
        """
        value = self.read(wording, offering)
        return self.kind.to_parts(self, value, forms, offering) if value else None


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
    has_shares: ClassVar[bool] = False
    """Its changes are measured as rises and falls."""
    parts: ClassVar[tuple[str, ...]] = ()
    """The separate fields that a document may hold it in. The first is required."""

    def __repr__(self) -> str:
        return type(self).__name__

    def __eq__(self, other: object) -> bool:
        """A kind has no state. A field must equal its copy in a worker, for what is cached about it to be found."""
        return type(self) is type(other)

    def __hash__(self) -> int:
        return hash(type(self))

    @property
    def settings(self) -> Mapping[str, Sequence[str]]:
        """What a declaration may say besides its label, each with the choices allowed. No choices means any text."""
        return {}

    def for_source(self, field: Field, stored: "ListingTable", site: "ListingTable") -> Field:
        """The field, with whatever all of a source's listings say about how to read one value."""
        return field

    def part_for(self, wording: str, offering: Offering) -> str:
        """The wording without what it says of other offerings, for a kind whose meaning does not keep them apart."""
        return wording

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

    def verifies(self, field: Field, old: Value[Meaning] | None, new: Value[Meaning], offering: Offering) -> bool:
        # It is asked both ways round, since wording that says too little is no change either.
        return not (self.is_change(field, old, new, offering) or (old and self.is_change(field, new, old, offering)))

    def describe_change(self, field: Field, old: str, new: str) -> str:
        """The change in words. Changes that are described alike form a group."""
        old, new = normalize("NFC", old), normalize("NFC", new)
        return f"{field.noun} changed from '{old}' to '{new}'" if old else f"{field.noun} filled in for the first time"

    def relative_change(
        self, field: Field, old: Value[Meaning], new: Value[Meaning], offering: Offering, *, like_for_like: bool
    ) -> float | None:
        return None

    def doubt(self, field: Field, old: Value[Meaning] | None, new: Value[Meaning], offering: Offering) -> str:
        """Why the new value is more likely a misreading, if it is. Fixed words let equal doubts share a card."""
        return ""

    def working(self, field: Field, old: Value[Meaning] | None, new: Value[Meaning], offering: Offering) -> str:
        return ""

    def write(self, field: Field, value: Value[Meaning], form: StoredForm, offering: Offering) -> object:
        """The value in the form's type, or None if that cannot hold it. A number is returned as a Decimal."""
        return as_text(usual_wording(field, value, form), form)

    def from_parts(self, field: Field, parts: Parts) -> str:
        return ""

    def to_parts(
        self, field: Field, value: Value[Meaning], forms: Mapping[str, StoredForm], offering: Offering
    ) -> dict[str, object] | None:
        return None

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


def shorter(wording: str, value_alone: str) -> str:
    """The site's own wording, unless that has words around the value."""
    return value_alone if len(value_alone.split()) < len(wording.split()) else wording


def usual_wording(field: Field, value: Value[Any], form: StoredForm) -> str:
    """The collection's own wording for the value if it has one, so that "FT" does not appear beside "Full-time"."""
    key = field.kind.key(value.meaning)
    return next((other for other in form.others if isinstance(other, str) and field.key(other) == key), value.wording)
