"""The options that settle an ambiguous sheet, shared by every command that reads one.

@with_sheet_flags
def compare(site_file: Path, *, flags: SheetFlags) -> None:
    site = flags.read(site_file, fields, role="site").listings
"""

import inspect
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from matching.errors import BadInput
from scraping.sheets.files import read_file

if TYPE_CHECKING:
    from matching.fields.registry import Fields
    from scraping.sheets.options import SheetOptions
    from scraping.sheets.reader import Sheet

_ROLES = ("site", "catalogue")


def _option(name: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(name, help=text, metavar=metavar, show_default=False, rich_help_panel="Reading sheets")


@dataclass(frozen=True)
class SheetFlags:
    """The options as typed. Where a command reads two files, `site:` or `catalogue:` before a value picks one."""

    column: Annotated[
        list[str] | None,
        _option("--column", "Read a field from this header or column letter; FIELD= reads none.", "FIELD=HEADER"),
    ] = None
    sheet: Annotated[list[str] | None, _option("--sheet", "The sheet to read, or 'all'.", "NAME")] = None
    day_first: Annotated[bool | None, _option("--day-first/--month-first", "How to read 03/04/2027.")] = None
    header_row: Annotated[list[str] | None, _option("--header-row", "The row that holds the headers.", "ROW")] = None
    extra_cells: Annotated[
        list[str] | None,
        _option("--extra-cells", "The column that an unquoted comma split, or 'ignore'.", "HEADER"),
    ] = None
    skip_nameless: Annotated[bool, _option("--skip-nameless", "Leave out rows with no course name.")] = False
    encoding: Annotated[list[str] | None, _option("--encoding", "The text's encoding, as in cp1251.", "NAME")] = None

    def read(self, path: Path, fields: "Fields", *, source: str = "", role: str = "") -> "Sheet":
        """Read one file, and say on standard error how it was read."""
        sheet = self.read_quietly(path, fields, source=source, role=role)
        describe_sheet(path, sheet)
        return sheet

    def read_quietly(self, path: Path, fields: "Fields", *, source: str = "", role: str = "") -> "Sheet":
        from scraping.sheets.reader import read_listings

        options, data = replace(self.options(source=source, role=role), fields=fields), read_file(path)
        try:
            return read_listings(data, options)
        except BadInput as error:
            # The option that a message offers must not upset the other file.
            advice = re.sub(r'--(column|sheet|extra-cells|encoding) "?', rf"\g<0>{role}:", str(error))
            raise BadInput(f"{path}: {advice if role else error}") from None

    def options(self, *, source: str = "", role: str = "") -> "SheetOptions":
        from scraping.sheets.options import SheetOptions

        header_row = _last(self.header_row, role)
        if header_row is not None and not (header_row.isdecimal() and int(header_row) > 0):
            raise BadInput(f'--header-row takes a row number, not "{header_row}".')
        return SheetOptions(
            columns=dict(map(_field_and_header, _meant_for(self.column, role))),
            sheet=_last(self.sheet, role),
            day_first=self.day_first,
            source=source,
            header_row=int(header_row) if header_row else None,
            extra_cells=_last(self.extra_cells, role),
            skip_nameless=self.skip_nameless,
            encoding=_last(self.encoding, role),
        )


def describe_sheet(path: Path, sheet: "Sheet") -> None:
    for line in sheet.describe():
        print(f"{path}: {line}", file=sys.stderr)


def with_sheet_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the options of `SheetFlags` in place of the command's keyword-only `flags: SheetFlags`."""
    shared = inspect.signature(SheetFlags).parameters
    own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "flags"]

    @wraps(command)
    def run(**arguments: Any) -> None:
        flags = SheetFlags(**{name: arguments.pop(name) for name in shared})
        command(**arguments, flags=flags)

    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*own, *shared.values())]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _meant_for(values: Sequence[str] | None, role: str) -> list[str]:
    others = tuple(f"{other}:" for other in _ROLES if role and other != role)
    return [value.removeprefix(f"{role}:" if role else "") for value in values or () if not value.startswith(others)]


def _last(values: Sequence[str] | None, role: str) -> str | None:
    return next(reversed(_meant_for(values, role)), None)


def _field_and_header(text: str) -> tuple[str, str]:
    field, equals, header = text.partition("=")
    if not equals:
        raise BadInput(f'--column takes FIELD=HEADER, as in --column "fee=Tuition", not "{text}".')
    return re.sub(r"[ -]", "_", field.strip().lower()), header.strip()
