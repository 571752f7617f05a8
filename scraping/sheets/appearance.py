"""What a workbook shows besides its values: units in number formats, hidden rows, and formulas with no result.

The fast parser that reads the values passes over all this. For xlsx it is read from the sheet's XML where there is any.
"""

import io
import posixpath
import re
from collections.abc import Iterator, Mapping
from zipfile import ZipFile

import xlrd
from lxml import etree

from scraping.sheets.grid import Appearance, Place, column_number

_TRUE = ("1", "true")
_PARSER = etree.XMLParser(resolve_entities=False)
_WORTH_A_LOOK = re.compile(rb"""hidden=["'][1t]|\sht=["']0["']|<(?:\w+:)?f[ >/]""")
# Quoted text, a currency in brackets, an escaped letter, or a bare sign. The other alternatives show no text.
_LITERAL = re.compile(r'"([^"]*)"|\[\$([^\]-]*)[^\]]*\]|\\(.)|\[[^\]]*\]|[_*].|([$]|[^\x00-\x7f])')


def xlsx_appearances(archive: ZipFile) -> dict[str, Appearance]:
    """By the sheet's name. Sheets with nothing to tell are left out."""
    book, styles = _part(archive, "xl/workbook.xml"), _xlsx_styles(_part(archive, "xl/styles.xml"))
    targets = {each.get("Id"): each.get("Target", "") for each in _part(archive, "xl/_rels/workbook.xml.rels")}
    is_stale = any(each.get("fullCalcOnLoad") in _TRUE for each in book.iter("{*}calcPr"))
    found = {}
    for sheet in book.iter("{*}sheet"):
        target = next((targets.get(str(id_), "") for name, id_ in sheet.items() if str(name).endswith("}id")), "")
        path = posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
        if path in archive.namelist() and (styles.matter or _WORTH_A_LOOK.search(archive.read(path))):
            found[sheet.get("name", "")] = _read_sheet(archive, path, styles, is_stale=is_stale)
    return found


def xls_appearances(data: bytes) -> dict[str, Appearance]:
    """By the sheet's name. The library does not tell formulas from values."""
    book = xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,  # Some exporters overlap the container's sectors, and Excel opens those.
        logfile=io.StringIO(),
    )
    codes = {each.format_key: each.format_str for each in book.format_list}
    styles = _Styles(
        {str(at): codes.get(each.format_key, "") for at, each in enumerate(book.xf_list)},
        {str(at) for at, each in enumerate(book.xf_list) if book.font_list[each.font_index].struck_out},
    )
    found = {}
    for sheet in book.sheets():
        found[sheet.name] = seen = Appearance(
            hidden_rows={at for at, row in sheet.rowinfo_map.items() if row.hidden or not row.height},
            hidden_columns={at for at, column in sheet.colinfo_map.items() if column.hidden},
        )
        for row in range(sheet.nrows):
            for column in range(sheet.row_len(row)):
                _note_style(seen, (row, column), str(sheet.cell_xf_index(row, column)), styles)
    return found


class _Styles:
    """Each by the number that cells give it. Excel's built-in currency formats show each reader's own, so say none."""

    def __init__(self, formats: Mapping[str, str], struck_out: set[str]) -> None:
        self.units = {number: unit for number, code in formats.items() if (unit := _unit_in(code))}
        self.digits = {number: len(code) for number, code in formats.items() if re.fullmatch("00+", code)}
        self.struck_out = struck_out
        self.matter = {*self.units, *self.digits, *self.struck_out}


def _xlsx_styles(styles: etree._Element) -> _Styles:
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    fonts = enumerate(styles.iterfind("{*}fonts/{*}font"))
    struck = {str(at) for at, font in fonts for each in font.iter("{*}strike") if each.get("val", "1") in _TRUE}
    by_number = {str(at): each for at, each in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))}
    return _Styles(
        {number: codes.get(each.get("numFmtId"), "") for number, each in by_number.items()},
        {number for number, each in by_number.items() if each.get("fontId") in struck},
    )


def _part(archive: ZipFile, path: str) -> etree._Element:
    return etree.fromstring(archive.read(path) if path in archive.namelist() else b"<none/>", _PARSER)


def _unit_in(format_code: str) -> str:
    for_positives = re.split(r';(?=(?:[^"]*"[^"]*")*[^"]*$)', format_code[:255])[0]
    return "".join("".join(pieces) for pieces in _LITERAL.findall(for_positives)).strip(" -/.,:()")


def _read_sheet(archive: ZipFile, path: str, styles: _Styles, *, is_stale: bool) -> Appearance:
    seen, row = Appearance(), -1
    zeros, has_results = set(), False
    with archive.open(path) as file:
        for _, element in etree.iterparse(file, tag=("{*}row", "{*}col"), resolve_entities=False):
            is_hidden = element.get("hidden") in _TRUE or element.get("ht") == "0"
            if element.tag.endswith("col"):
                first, last = (min(int(element.get(end, "1")), 20_000) for end in ("min", "max"))
                seen.hidden_columns.update(range(first - 1, last) if is_hidden else ())
                continue
            row = int(element.get("r", row + 2)) - 1
            if is_hidden:
                seen.hidden_rows.add(row)
            for column, cell in _telling_cells(element, styles):
                _note_style(seen, (row, column), cell.get("s", "0"), styles)
                if cell.find("{*}f") is not None:
                    result = cell.findtext("{*}v")
                    if result is None or (not result and cell.get("t") != "str"):
                        seen.uncalculated.add((row, column))
                    elif result == "0":
                        zeros.add((row, column))
                    else:
                        has_results = True
            element.clear()
    # Some scripts store 0 for every formula, and ask Excel to work them all out on opening.
    if is_stale and not has_results:
        seen.uncalculated |= zeros
    return seen


def _telling_cells(row: etree._Element, styles: _Styles) -> Iterator[tuple[int, etree._Element]]:
    """Those with a formula or a style that matters, each with its column."""
    has_formulas = next(row.iter("{*}f"), None) is not None
    for at, cell in enumerate(row if has_formulas or styles.matter else ()):
        if has_formulas or cell.get("s", "0") in styles.matter:
            letters = cell.get("r", "").rstrip("0123456789")
            yield column_number(letters) - 1 if letters else at, cell


def _note_style(seen: Appearance, place: Place, style: str, styles: _Styles) -> None:
    if style in styles.units:
        seen.units[place] = styles.units[style]
    if style in styles.digits:
        seen.digits[place] = styles.digits[style]
    if style in styles.struck_out:
        seen.struck_out.add(place)
