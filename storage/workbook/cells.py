"""A cell's value, and the XML that stores it.

openpyxl makes an object for every cell and link, which takes most of a large workbook's time.
So it lays out the workbook and its styles, and the rows are written here, once per distinct value.
"""

import math
import re
from collections.abc import Hashable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils.datetime import to_excel
from openpyxl.worksheet.worksheet import Worksheet

MAX_CHARACTERS = 32_767
"""What Excel holds in a cell, counted in UTF-16 units."""
MAX_WIDTH = 48
"""The characters that the widest column shows on one line."""

# Excel stores a control character as _x0007_, so a literal _x0007_ needs its underscore stored that way.
_NEEDS_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}[_\x00-\x1f\ufffe\uffff])")
_NEEDS_CARE = re.compile(r"[\x00-\x1f&<>\ud800-\udfff\ufffe\uffff]|_x")


class Look(NamedTuple):
    number_format: str = "General"
    fill: str = ""
    is_link: bool = False
    wraps: bool = False
    is_quoted: bool = False
    """Stays text even after someone edits the cell."""


class Styled(NamedTuple):
    value: Hashable
    look: Look


class Column(NamedTuple):
    header: str
    values: Sequence[Hashable]
    """Text, numbers, dates, None or `Styled`."""
    has_links: bool = False
    choices: tuple[str, ...] = ()
    """A drop-down on each cell whose value is `Styled`."""
    min_width: int = 0
    wraps: bool = False


_PLAIN = Look()
_GRID_LINE = Side("thin", color="D0D0D0")


def is_overlong(text: str) -> bool:
    return len(text) > MAX_CHARACTERS // 2 and len(text.encode("utf-16-le", "replace")) > 2 * MAX_CHARACTERS


def storable(text: str) -> str:
    """The text, cut to fit a cell and with Excel's codes for what XML cannot hold."""
    if is_overlong(text):
        text = text.encode("utf-16-le", "replace")[: 2 * MAX_CHARACTERS - 2].decode("utf-16-le", "ignore") + "…"
    return _NEEDS_CODE.sub(lambda found: f"_x{ord(found[0]):04X}_", text.encode(errors="replace").decode())


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


class CellWriter:
    def __init__(self, sheet: Worksheet) -> None:
        self._sheet = sheet
        self._styles: dict[Look, str] = {}

    def column(self, values: Sequence[Hashable], look: Look = _PLAIN) -> list[str]:
        """Cells carry no address, which is optional, so equal values have equal XML."""
        opening = f'<c{self._style(look)} t="inlineStr"><is><t>'
        xml = {
            value: f"{opening}{value}</t></is></c>"
            if type(value) is str and _is_simple(value)
            else self._cell(value, look)
            for value in set(values)
        }
        return list(map(xml.__getitem__, values))

    def _cell(self, value: object, look: Look) -> str:
        match value:
            case Styled():
                return self._cell(value.value, value.look._replace(is_link=look.is_link))
            case None | "":
                return f"<c{self._style(look._replace(is_link=False))}/>"
            case int() | float() | Decimal():
                return f"<c{self._style(look)}><v>{value}</v></c>" if math.isfinite(value) else "<c/>"
            case date():
                return self._date(value, look)
        text = str(value)
        style = self._style(look._replace(is_quoted=text.startswith(("=", "+", "-", "@"))))
        return f'<c{style} t="inlineStr"><is><t xml:space="preserve">{escape(storable(text))}</t></is></c>'

    def _date(self, value: date, look: Look) -> str:
        if look.number_format == _PLAIN.number_format:
            look = look._replace(number_format="yyyy-mm-dd hh:mm" if isinstance(value, datetime) else "yyyy-mm-dd")
        # Excel has no time zones: it shows the time as the clock read.
        shown = value.replace(tzinfo=None) if isinstance(value, datetime) else value
        return self._cell(to_excel(shown), look)  # type: ignore[no-untyped-call]

    def _style(self, look: Look) -> str:
        if look not in self._styles:
            cell = Cell(self._sheet, 1, 1)
            cell.number_format, cell.quotePrefix = look.number_format, look.is_quoted
            if look.fill:
                cell.fill = PatternFill("solid", fgColor=look.fill)
                cell.border = Border(_GRID_LINE, _GRID_LINE, _GRID_LINE, _GRID_LINE)  # A fill hides the grid lines.
            if look.is_link:
                cell.font = Font(name="Calibri", size=11, color="0563C1", underline="single")
            # Numbers too sit left, since they share their columns with wording such as "Free".
            cell.alignment = Alignment(horizontal="left", vertical="top", wrap_text=look.wraps)
            self._styles[look] = f' s="{cell.style_id}"'
        return self._styles[look]


def _is_simple(text: str) -> bool:
    return text[:1] not in " =+-@" and text[-1] != " " and len(text) < 10_000 and not _NEEDS_CARE.search(text)
