"""Words a value together with what its context says of it, so that its kind reads both back from the listing.

A listing keeps only wordings. Whatever reads a page, a list or a table gives values and qualifiers, and glues nothing.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from matching.fields.reading.intakes import Intake, read_intake_cell, read_intakes
from matching.fields.vocabulary import FULL_TIME, MODE, PART_TIME, fold_in_place, mode_of, period_in


class Qualifiers(NamedTuple):
    """What sets a value apart from the field's others. Each is in the site's words, or blank."""

    audience: str = ""
    award: str = ""
    mode: str = ""
    campus: str = ""
    period: str = ""
    year: str = ""

    @property
    def option(self) -> tuple[str, ...]:
        """Who would take the course, and how. One option may have a fee for several periods and years."""
        return self.audience, self.award, self.mode, self.campus


UNQUALIFIED = Qualifiers()

Qualified = tuple[str, Qualifiers]


def wordings_of(kind: str, values: Sequence[Qualified]) -> list[str]:
    """One for each value, to be joined with semicolons. A kind that has no use for qualifiers leaves them out."""
    if len({qualifiers.award for _, qualifiers in values}) == 1:  # It is the course's own.
        values = [(value, qualifiers._replace(award="")) for value, qualifiers in values]
    return _WRITERS[kind](values) if kind in _WRITERS else [value for value, _ in values]


def lacks_year(intake: str) -> bool:
    """It offers months or terms, and says nothing of any year or of an intake that does not run."""
    cell = read_intake_cell(intake)
    return bool(cell.offered) and not cell.called_off and not any(each.year for each in cell.offered)


def _amounts(values: Sequence[Qualified]) -> list[str]:
    """As in "Home: £9,535 per year (2027/28)". An audience heads all that follows it, so those with none go first."""
    wordings = []
    for value, qualifiers in sorted(values, key=lambda each: bool(each[1].audience)):
        period = "" if period_in(value) or not any(map(str.isdigit, value)) else qualifiers.period
        year = f"({qualifiers.year})" if qualifiers.year and qualifiers.year not in value.split() else ""
        wordings.append(" ".join(filter(None, (_heading(value, qualifiers), value, period, year))))
    return wordings


def _lengths(values: Sequence[Qualified]) -> list[str]:
    """As in "Part-time: 2 years". Whose a length is matters only where they differ."""
    differs = len({value for value, _ in values}) > 1 and len({each.option for _, each in values}) > 1
    if not differs:
        values = [(value, Qualifiers(mode=each.mode if _is_load(each.mode) else "")) for value, each in values]
    return [f"{_heading(value, each)} {value}".lstrip() for value, each in values]


def _is_load(mode: str) -> bool:
    found = MODE.search(fold_in_place(mode))
    return found is not None and mode_of(found) in (FULL_TIME, PART_TIME)


def _heading(value: str, qualifiers: Qualifiers) -> str:
    mode = "" if MODE.search(fold_in_place(value)) else qualifiers.mode
    words = " ".join(filter(None, (qualifiers.audience, qualifiers.award, qualifiers.campus, mode)))
    return words and f"{words}:"


def _intakes(values: Sequence[Qualified]) -> list[str]:
    """A year of entry heads its months together: under "2028 entry", January after September is in 2029."""
    wordings = []
    for value, qualifiers in values:
        year = qualifiers.year if lacks_year(value) else ""
        together = dict.fromkeys(other for other, each in values if year and each.year == year and lacks_year(other))
        wordings.append(_dated(value, year, read_intakes(f"{year}: {', '.join(together)}")) if year else value)
    return wordings


def _dated(value: str, year: str, in_year: Sequence[Intake]) -> str:
    """Only a source can say in which half of an academic year a term falls."""
    own = read_intakes(value)
    dated = tuple(other for each in own for other in in_year if other.year and each.fits(other))
    if len(dated) != len(own) or (not year.isdecimal() and any(each.term for each in own)):
        return value
    as_written = f"{value} {dated[0].year}"
    is_plain = len(own) == 1 and value[-1].isalnum() and read_intakes(as_written) == dated
    return as_written if is_plain else ", ".join(map(str, dated))


_WRITERS: dict[str, Callable[[Sequence[Qualified]], list[str]]] = {
    "money": _amounts,
    "duration": _lengths,
    "intake": _intakes,
}
