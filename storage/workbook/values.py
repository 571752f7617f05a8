"""Shows fees as numbers and intakes as dates, wherever that loses nothing of the wording."""

import re
from collections.abc import Hashable
from datetime import date
from functools import lru_cache

from matching.fields.kinds.intake import read_intakes
from matching.fields.kinds.money import read_fee
from storage.workbook.cells import Look, Styled

_SIGNS = "£$€¥₹"
_ONE_AMOUNT = re.compile(
    rf"(?P<before>(?:[A-Z]{{0,2}}[{_SIGNS}]|[A-Z]{{3}}) ?)?\d(?:[\d,. ]{{0,12}}\d)?"
    rf"(?P<after>(?: ?(?:[{_SIGNS}]|[A-Z]{{3}}))?(?: ?(?:per |a |/ ?)(?:year|annum|semester|term|month))?)"
)
_MAX_FORMATS = 60
"""Excel holds about 200 number formats."""


class Fees:
    """Turns "£18,000 per year" into 18000, in a format that shows it with the same words."""

    def __init__(self) -> None:
        self._formats: set[str] = set()
        self.cell = lru_cache(maxsize=100_000)(self._cell)

    def _cell(self, text: str) -> Hashable:
        parts = _ONE_AMOUNT.fullmatch(text)
        fee = read_fee(text) if parts else None
        if not parts or not fee or fee.amount is None:
            return text
        before, after = (f'"{words}"' if words else "" for words in parts.group("before", "after"))
        number_format = f"{before}#,##0{'.00' if fee.amount % 1 else ''}{after}"
        if len(self._formats) < _MAX_FORMATS:
            self._formats.add(number_format)
        return Styled(fee.amount, Look(number_format)) if number_format in self._formats else text


@lru_cache(maxsize=4096)
def intake_cell(text: str) -> Hashable:
    for intake in read_intakes(text):
        if intake.year and intake.month and str(intake) == text:
            return Styled(date(intake.year, intake.month, 1), Look("mmmm yyyy"))
    return text


def marked(cell: Hashable, fill: str) -> Styled:
    value, look = cell if isinstance(cell, Styled) else (cell, Look())
    return Styled(value, look._replace(fill=fill))
