"""What a cell holds and how it looks, which addresses become links, and the openpyxl cell that stores it."""

import math
import re
from collections.abc import Hashable, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.worksheet import Worksheet
from urllib3.util import parse_url

MAX_CHARACTERS = 32_767
"""What Excel holds in a cell, counted in UTF-16 units."""
MAX_WIDTH = 48
"""The characters that the widest column shows on one line."""

HEADER_FONT = Font(name="Calibri", size=11, bold=True, color="FFFFFF")
HEADER_COLOUR = "1F3864"
HEADER_FILL = PatternFill("solid", fgColor=HEADER_COLOUR)
LINK_FONT = Font(name="Calibri", size=11, color="0563C1", underline="single")
_GRID_LINE = Side("thin", color="D0D0D0")
_FORMULA_SIGNS = ("=", "+", "-", "@")

# Excel stores a control character as _x0007_, so a literal _x0007_ needs its underscore stored that way.
_NEEDS_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}[_\x00-\x1f\ufffe\uffff])")
LONGEST_LINK = 2_000

_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*\.?|\[[0-9a-f:.]+\]")
_STRAY_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")


class CellStyle(NamedTuple):
    number_format: str = "General"
    fill: str = ""
    is_link: bool = False
    wraps: bool = False
    is_quoted: bool = False
    """Stays text even after someone edits the cell."""


class Styled(NamedTuple):
    value: Hashable
    look: CellStyle


class Column(NamedTuple):
    header: str
    values: Sequence[Hashable]
    """Text, numbers, dates, None or `Styled`."""
    has_links: bool = False
    choices: tuple[str, ...] = ()
    """A drop-down on each cell whose value is `Styled`."""
    min_width: int = 0
    wraps: bool = False


def is_overlong(text: str) -> bool:
    """Whether `storable` would cut it."""
    return _exceeds_a_cell(_coded(text))


def storable(text: str) -> str:
    """The text, cut to fit a cell and with Excel's codes for what XML cannot hold."""
    text = _coded(text)
    if _exceeds_a_cell(text):
        return text.encode("utf-16-le")[: 2 * (MAX_CHARACTERS - 1)].decode("utf-16-le", "ignore") + "…"
    return text


def as_bare_text(value: object) -> str | None:
    """The text to append in place of a cell, unless it could be taken for a formula or an error such as #N/A."""
    if isinstance(value, str) and not value.startswith((*_FORMULA_SIGNS, "#")):
        return storable(value)
    return None


def new_cell(sheet: Worksheet, value: object, *, styled_like: Cell | None = None) -> Cell:
    """A cell to append to the sheet. Anything but a number or a date is stored as text."""
    cell = Cell(sheet, row=1, column=1, style_array=styled_like._style if styled_like else None)  # type: ignore[attr-defined]
    match value:
        case None | "":
            pass
        case int() | float() | Decimal():
            cell.value = value if math.isfinite(value) else None
        case datetime():
            cell.value = value.replace(tzinfo=None)  # Excel has no time zones: it shows the time as the clock read.
        case date():
            cell.value = value
        case _:
            cell.value = storable(str(value))
            cell.data_type = "s"  # openpyxl would take "=1+1" for a formula, and "#N/A" for an error.
    return cell


def suited_to(value: object, look: CellStyle) -> CellStyle:
    """The look, with what the value itself calls for."""
    if isinstance(value, str) and value.startswith(_FORMULA_SIGNS):
        return look._replace(is_quoted=True)
    if isinstance(value, date) and look.number_format == "General":
        return look._replace(number_format="yyyy-mm-dd hh:mm" if isinstance(value, datetime) else "yyyy-mm-dd")
    return look


def blank_cell(sheet: Worksheet, look: CellStyle) -> Cell:
    cell = new_cell(sheet, None)
    cell.number_format = look.number_format
    cell.quotePrefix = look.is_quoted
    if look.fill:
        cell.fill = PatternFill("solid", fgColor=look.fill)
        cell.border = Border(_GRID_LINE, _GRID_LINE, _GRID_LINE, _GRID_LINE)  # A fill hides the grid lines.
    if look.is_link:
        cell.font = LINK_FONT
    # Numbers too sit left, since they share their columns with wording such as "Free".
    cell.alignment = Alignment(horizontal="left", vertical="top", wrap_text=look.wraps)
    return cell


def is_web_address(value: object) -> bool:
    return isinstance(value, str) and value.startswith(("https://", "http://"))


def link_target(address: str) -> str | None:
    """The address as a strict URI, or None if it must stay text, as a scraped file: or javascript: one does.

    One badly formed link makes Excel call the whole workbook damaged.
    """
    if not is_web_address(address) or len(address) > LONGEST_LINK:
        return None
    try:
        parts = urlsplit(address)
        host = _host(parts.scheme, parts.netloc)
    except ValueError:
        return None
    if not host:
        return None
    target = urlunsplit((parts.scheme, host, _encoded(parts.path), _encoded(parts.query), _encoded(parts.fragment)))
    return target if len(target) <= LONGEST_LINK else None


def _coded(text: str) -> str:
    return _NEEDS_CODE.sub(lambda found: f"_x{ord(found[0]):04X}_", text.encode(errors="replace").decode())


def _exceeds_a_cell(text: str) -> bool:
    return len(text.encode("utf-16-le")) > 2 * MAX_CHARACTERS


@lru_cache(maxsize=1024)
def _host(scheme: str, written: str) -> str | None:
    """With its port, if it has one."""
    # This checks the port, and spells a host such as uni-münster.example in ASCII.
    server = parse_url(f"{scheme}://{unquote(written)}")
    is_only_a_host = server.url == f"{scheme}://{server.netloc}" and _HOST.fullmatch(server.host or "")
    return server.netloc if is_only_a_host else None


def _encoded(part: str) -> str:
    return quote(_STRAY_PERCENT.sub("%25", part), safe="!$%&'()*+,/:;=?@", errors="replace")
