"""The year of an intake that the site gives without one.

"September" beside "£18,900 (2028/29 entry)" is September 2028. With no such year nothing is guessed, and a catalogue
that keeps years needs one from a reviewer. A catalogue that keeps months alone needs none.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import groupby

from matching.engine.rows import Row, Rows
from matching.fields.reading.fees import Fee
from matching.fields.reading.intakes import Intake, read_intakes, without_year
from matching.fields.reading.years import YearFit, year_fit
from matching.fields.vocabulary import FULL_TIME, PART_TIME
from matching.lazy import cached_property
from matching.model.result import Changes, Group, Result

_AUGUST, _JULY = 8, 7
_SPRING_STARTS = dict.fromkeys(("AUD", "NZD", "ZAR", "BRL", "ARS", "CLP"), 1) | {"KRW": 3, "JPY": 4, "INR": 4}
"""By the fee's currency, the first month of the academic year where that comes before July."""


class Years:
    """Whether the catalogue keeps a row's year goes by the row's own course, or else its source, or else the rest."""

    def __init__(self, rows: Rows, today: date | None, *, catalogue_keeps_years: bool) -> None:
        self._rows, self._today, self._catalogue_keeps_years = rows, today, catalogue_keeps_years

    def date_by_fees(self) -> list[Row]:
        """The site's rows, with one for each year that the fee names in place of a month or a term alone."""
        listings = groupby(self._rows.site, lambda row: row.place)
        return [row for _, rows in listings for row in self._dated(list(rows))]

    def mark_missing(self, row: Row, result: Result) -> Result:
        """A new row's result, marked if Confirm would put an undated intake among dated ones."""
        if not row.intake.lacks_year or self._balance(row) <= 0:
            return result
        # A suggested match whose intake fits is left with that intake.
        offered = (intake for found in result.candidates for intake in read_intakes(found.listing.intake))
        if any(row.intake.fits(intake) and not intake.has_passed(self._today) for intake in offered):
            return result
        # One year is given for a whole group, so its members must all lack that of the same month.
        group = result.group and Group(result.group.kind, f"{result.group.label} (no year for {row.intake})")
        return result._replace(needs_year=True, group=group)

    def is_covered(self, row: Row) -> bool:
        """Whether the catalogue has the row's month with no year, matched to another year's. That stands for all."""
        return (row.course, row.variant, without_year(row.intake)) in self._matched_months and bool(row.intake.year)

    def fee_change(self, site: Row, stored: Row) -> Changes:
        """A listing with no intake is compared with only the soonest, but for a fee that names another's year."""
        fields = self._rows.rules.fields
        fee = fields["fee"].read(site.listing.value("fee"))
        if not fee or all(year_fit(year, stored.intake) is not YearFit.EXACT for year in _years_of_entry(fee.meaning)):
            return {}
        return {name: change for name, change in fields.changes(stored.listing, site.listing).items() if name == "fee"}

    def _dated(self, rows: list[Row]) -> Iterator[Row]:
        """The rows are those of one listing, in the order of its intakes."""
        stated = [row.intake for row in rows]
        for row in rows:
            fee = self._rows.rules.fields["fee"].read(row.listing.value("fee")) if row.intake.lacks_year else None
            years, currency = (_years_of_entry(fee.meaning), fee.meaning.currency) if fee else ([], "")
            intakes = dict.fromkeys(_in_year(row.intake, year, stated, currency) for year in years)
            # A page often still shows the fee of the year under way, which says nothing of the next intake.
            coming = [intake for intake in intakes if not intake.has_passed(self._today) and intake not in stated]
            if not coming or self._balance(row) < 0:
                yield row
                continue
            for intake in coming:
                listing = row.listing._replace(intake=str(intake))
                yield replace(row, listing=listing, intake=intake, has_year_of_fee=True)

    def _balance(self, row: Row) -> int:
        """Positive if the catalogue keeps years, negative if it keeps months alone, and 0 if it has no intakes."""
        own = self._stored.get(row.course, ())
        if row.intake in own:
            return -1
        if any(intake.year for intake in own):
            return 1
        return -1 if any(intake.lacks_year for intake in own) else self._balance_of_source

    @cached_property
    def _stored(self) -> dict[str, set[Intake]]:
        intakes = defaultdict(set)
        for row in self._rows.catalogue:
            intakes[row.course].add(row.intake)
        return intakes

    @cached_property
    def _balance_of_source(self) -> int:
        counts = Counter(row.intake for row in self._rows.catalogue)
        for spelled, count in Counter(self._rows.equal.intakes.cells()).items():
            counts.update(dict.fromkeys(read_intakes(spelled), count))
        balance = sum(count if intake.year else -count for intake, count in counts.items() if any(intake))
        return balance or int(self._catalogue_keeps_years)

    @cached_property
    def _matched_months(self) -> set[tuple[str, tuple[str, ...], Intake]]:
        return {
            (row.course, row.variant, row.partner.intake)
            for row in self._rows.site
            if row.partner and row.partner.intake.lacks_year and row.intake.year
        }


def _years_of_entry(fee: Fee) -> list[str]:
    """The years that the fee prices a first year of study for."""
    amounts = [each for each in fee.amounts if each.number is not None and each.option in ("", FULL_TIME, PART_TIME)]
    dated = {(each.audiences, each.option) for each in amounts if each.year}
    # In "£20,000 (2027: £18,000)" the fee itself names no year.
    if any((each.audiences, each.option) in dated for each in amounts if not each.year):
        return []
    return sorted({each.year for each in amounts if each.year})


def _in_year(intake: Intake, year: str, stated: Sequence[Intake], currency: str) -> Intake:
    """January of 2028/29 is in 2029. So is that of "September, January" in 2028, but not that of "July, January".

    A list that opens in August or later follows the northern academic year. In the south, that is the calendar's.
    """
    if (intake.month or 0) >= _SPRING_STARTS.get(currency, 13):
        return intake._replace(year=int(year[:4]))
    if "/" not in year and (stated[0].month or 0) >= _AUGUST and (intake.month or _JULY) < _JULY:
        return intake._replace(year=int(year) + 1)
    return read_intakes(f"{intake} {year}")[0]
