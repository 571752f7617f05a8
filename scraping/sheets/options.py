"""What a person can say to settle a sheet that could be read in two ways."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from matching.fields.registry import BUILT_IN, Fields

ALL_SHEETS = "all"
IGNORE = "ignore"


@dataclass(frozen=True)
class SheetOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    """Field to its header or column letter. An empty header leaves the field unread."""
    sheet: str | None = None
    """A sheet's name, or `ALL_SHEETS`."""
    day_first: bool | None = None
    source: str = ""
    """The source of rows that name none."""
    header_row: int | None = None
    extra_cells: str | None = None
    """The column that an unquoted separator split in two, or `IGNORE`."""
    skip_nameless: bool = False
    encoding: str | None = None
    served_as: str | None = None
    """The encoding that a server named. Many name one whatever the file, so evident Unicode overrules it."""
    fields: Fields = BUILT_IN
    """The fields to look for."""


DEFAULT_OPTIONS = SheetOptions()
