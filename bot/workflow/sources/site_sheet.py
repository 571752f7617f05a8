"""Reads the sheet of names and addresses from which sources are drafted."""

import re
from typing import NamedTuple

from matching.errors import BadInput
from scraping.sheets.formats import read_grids
from scraping.sheets.grid import Grid
from scraping.sheets.options import SheetOptions

MOST_SITES = 5000

_HEADERS = {
    "name": ("name", "source", "source name", "university", "institution", "provider"),
    "url": ("url", "address", "link", "website", "site", "list url", "course list"),
    "catalogue_value": ("catalogue value", "catalog value", "value", "source value"),
    "every": ("every", "schedule"),
    "owner": ("owner",),
    "channel": ("channel",),
    "delay": ("delay",),
}


class Site(NamedTuple):
    url: str
    settings: dict[str, str]
    """Keys for its source file. The name is always among them."""

    @property
    def name(self) -> str:
        return self.settings["name"]


def read_sites(data: bytes, encoding: str | None = None) -> list[Site]:
    for grid in read_grids(data, SheetOptions(encoding=encoding)):
        for top, row in enumerate([] if grid.hidden else grid.top_rows()):
            columns = _columns(row)
            if "name" in columns and "url" in columns:
                return _sites(grid, top, columns)
    raise BadInput(
        "The sheet needs a column headed “name” and one headed “url”. It may also have “catalogue value”, “every”, "
        "“owner”, “channel” and “delay”."
    )


def _columns(row: list[str]) -> dict[str, int]:
    headers = [" ".join(re.findall(r"[^\W_]+", cell.casefold())) for cell in row]
    found = {key: [headers.index(each) for each in spellings if each in headers] for key, spellings in _HEADERS.items()}
    return {key: places[0] for key, places in found.items() if places}


def _sites(grid: Grid, top: int, columns: dict[str, int]) -> list[Site]:
    sites: list[Site] = []
    seen: dict[tuple[str, str], str] = {}
    for index in range(top + 1, len(grid)):
        row, where = grid.row(index), grid.where(index)
        settings = {key: " ".join(row[place].split()) for key, place in columns.items() if row[place]}
        if not settings:
            continue
        if "name" not in settings:
            raise BadInput(f"There is no name in {where}.")
        if re.fullmatch(r"\d+\.0", settings.get("catalogue_value", "")):  # As pandas saves ids beside a blank.
            settings["catalogue_value"] = settings["catalogue_value"].removesuffix(".0")
        if any(grid.row_lengths[index : index + 1]) and grid.row_lengths[index] > grid.row_lengths[top]:
            raise BadInput(f"There are more cells in {where} than headings. Put quotes around a name with a comma.")
        for key in ("name", "catalogue_value"):
            if key in settings and (first := seen.setdefault((key, settings[key].casefold()), where)) != where:
                raise BadInput(f"“{settings[key][:100]}” is in both {first} and {where}. Each source needs its own.")
        shown = settings.pop("url", "")
        sites.append(Site(grid.links.get((index, columns["url"]), shown), settings))
        if len(sites) > MOST_SITES:
            raise BadInput(f"The sheet has more than {MOST_SITES:,} sources. Split it.")
    if not sites:
        raise BadInput("The sheet has headings, but no sources under them.")
    return sites
