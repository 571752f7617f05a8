"""Shows amounts as numbers and days as dates, wherever that loses nothing of the wording."""

import re
from collections.abc import Hashable, Sequence
from datetime import date
from functools import lru_cache

from matching.fields.field import Field
from matching.fields.kinds.intake import read_intakes
from storage.workbook.cells import CellStyle, Styled

_SIGNS = "£$€¥₹"
_ONE_AMOUNT = re.compile(
    rf"(?P<before>(?:[A-Z]{{0,2}}[{_SIGNS}]|[A-Z]{{3}}) ?)?\d(?:[\d,. ]{{0,12}}\d)?"
    rf"(?P<after>(?: ?(?:[{_SIGNS}]|[A-Z]{{3}}))?(?: ?(?:per |a |/ ?)(?:year|annum|semester|term|month))?)"
)
_MAX_FORMATS = 60
"""Excel holds about 200 number formats."""


class ValueCells:
    """Turns "£18,000 per year" into 18000, in a format that shows it with the same words. One serves one workbook."""

    def __init__(self) -> None:
        self._formats: set[str] = set()

    def column(self, field: Field, texts: Sequence[str]) -> list[Hashable]:
        cells = {text: self._cell(field, text) for text in dict.fromkeys(texts)}
        return [cells[text] for text in texts]

    def _cell(self, field: Field, text: str) -> Hashable:
        plain = field.as_cell(text)
        if isinstance(plain, date):
            return Styled(plain, CellStyle("d mmmm yyyy"))
        if plain is None or not (parts := _ONE_AMOUNT.fullmatch(text)):
            return text
        before, after = (f'"{words}"' if words else "" for words in parts.group("before", "after"))
        places = len(f"{plain:f}".partition(".")[2]) if plain % 1 else 0
        decimals = f".{'0' * places}" if places else ""
        number_format = f"{before}#,##0{decimals}{after}"
        if len(self._formats) < _MAX_FORMATS:
            self._formats.add(number_format)
        return Styled(plain, CellStyle(number_format)) if number_format in self._formats else text


@lru_cache(maxsize=4096)
def intake_cell(text: str) -> Hashable:
    for intake in read_intakes(text):
        if intake.year and intake.month and str(intake) == text:
            return Styled(date(intake.year, intake.month, 1), CellStyle("mmmm yyyy"))
    return text


def marked(cell: Hashable, fill: str) -> Styled:
    value, look = cell if isinstance(cell, Styled) else (cell, CellStyle())
    return Styled(value, look._replace(fill=fill))
