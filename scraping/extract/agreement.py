"""Whether a page's text means a value that is known, or what that value may have become in a year."""

from collections.abc import Sequence
from datetime import date
from enum import Enum
from statistics import median
from typing import NamedTuple

from matching.fields.field import Field
from matching.fields.kinds.date import Date
from matching.fields.kinds.intake import Intakes
from matching.fields.kinds.money import Money
from matching.fields.reading.intakes import read_intakes

LONGEST_TEXT = 600
LARGEST_RISE, LARGEST_FALL = 0.2, 0.05
RISES_ALIKE = 0.04
"""A year's rise is much the same for all of a university's courses. Amounts that are near by chance scatter."""
FEWEST = 3
MOSTLY = 0.6


class Fit(Enum):
    SAME = "same"
    LATER = "later"
    """A little dearer, or a year on."""
    OTHER = "other"
    BLANK = "blank"


class ValueRead(NamedTuple):
    text: str
    fit: Fit
    rise: float = 0

    @property
    def fits(self) -> bool:
        return self.fit in (Fit.SAME, Fit.LATER)

    @property
    def worth(self) -> float:
        """A wrong value counts against a way of reading, and a blank does not."""
        return {Fit.SAME: 1, Fit.LATER: 0.6, Fit.BLANK: 0, Fit.OTHER: -0.5}[self.fit]


class Agreement(NamedTuple):
    """What one way of reading a field gave on each sampled course."""

    readings: Sequence[ValueRead]

    @classmethod
    def of(cls, readings: Sequence[ValueRead]) -> "Agreement":
        usual = median([each.rise for each in readings if each.fit is Fit.LATER] or [0])
        return cls(
            [
                each._replace(fit=Fit.OTHER) if each.fit is Fit.LATER and abs(each.rise - usual) > RISES_ALIKE else each
                for each in readings
            ]
        )

    def count(self, *fits: Fit) -> int:
        return sum(reading.fit in fits for reading in self.readings)

    @property
    def fitting(self) -> int:
        return self.count(Fit.SAME, Fit.LATER)

    @property
    def score(self) -> float:
        return sum(reading.worth for reading in self.readings)

    @property
    def is_supported(self) -> bool:
        """It is right for several courses, and for most of those for which it reads anything."""
        enough = max(2, min(FEWEST, len(self.readings)), len(self.readings) / 4)
        return self.fitting >= enough and self.fitting >= MOSTLY * (self.fitting + self.count(Fit.OTHER))

    @property
    def example(self) -> str:
        return next((reading.text for reading in self.readings if reading.fits), "")


def compare(field: Field, known: Sequence[str], text: str) -> ValueRead:
    """`known` has a wording for each of the course's listings. The text may give one of them, or all together."""
    if not text or field.read(text[:LONGEST_TEXT]) is None:
        return ValueRead(text, Fit.BLANK)
    if len(text) > LONGEST_TEXT:
        return ValueRead(text, Fit.OTHER)
    if isinstance(field.kind, Intakes):
        return ValueRead(text, _intake_fit(field, known, text))
    wordings = list(dict.fromkeys([*known, "; ".join(known)]))
    if isinstance(field.kind, Money):
        return _money_reading(field, wordings, text)
    if any(_is_same(field, wording, text) for wording in wordings):
        return ValueRead(text, Fit.SAME)
    is_later = isinstance(field.kind, Date) and any(_is_a_year_on(field, wording, text) for wording in known)
    return ValueRead(text, Fit.LATER if is_later else Fit.OTHER)


def _is_same(field: Field, known: str, text: str) -> bool:
    """Asked both ways round, since text that says too little is no change either."""
    return not (field.is_change(known, text) or field.is_change(text, known))


def _money_reading(field: Field, known: Sequence[str], text: str) -> ValueRead:
    """Text that gives other amounts too does not fit, or the source would not know which is the team's."""
    rises = []
    for wording in known:
        rise = field.relative_change(wording, text)
        if _is_same(field, wording, text) and (rise is not None or field.match_key(wording) == field.match_key(text)):
            return ValueRead(text, Fit.SAME)
        if rise is not None and -LARGEST_FALL <= rise <= LARGEST_RISE:
            rises.append(rise)
    return ValueRead(text, Fit.LATER, min(rises, key=abs)) if rises else ValueRead(text, Fit.OTHER)


def _intake_fit(field: Field, known: Sequence[str], text: str) -> Fit:
    """Intakes come and go, but their months stay. Text that lacks one of them would make it look deleted."""
    ours = {intake for wording in known for intake in read_intakes(wording, field.calendar)}
    theirs = set(read_intakes(text, field.calendar))
    if {(each.month, each.term) for each in ours} != {(each.month, each.term) for each in theirs}:
        return Fit.OTHER
    our_years, their_years = ({each.year for each in side if each.year} for side in (ours, theirs))
    if not our_years or our_years & their_years:
        return Fit.SAME
    return Fit.LATER if not their_years or min(their_years) > min(our_years) else Fit.OTHER


def _is_a_year_on(field: Field, known: str, text: str) -> bool:
    """A deadline moves by a few days, to stay on its weekday."""
    before, after = field.as_cell(known), field.as_cell(text)
    return isinstance(before, date) and isinstance(after, date) and abs((after - before).days - 365) <= 7
