"""Drafts a source for each site of a sheet, and sorts them by how far they can be trusted. No source is stored."""

import logging
import re
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import replace

from bot.workflow.context import Context, DatabaseDown
from bot.workflow.sources.drafts import learn_source, prove
from bot.workflow.sources.schedule import read_schedule
from bot.workflow.sources.stored import TakenNames, shown
from matching.errors import BadInput, IntakeError
from matching.model.learning import Learnt
from scraping.sheets.formats import read_grids
from scraping.sheets.grid import Grid
from scraping.sheets.options import SheetOptions
from scraping.workers import CHECK_SECONDS
from storage.records.drafts import Drafted, Readiness, Site
from storage.workbook.book import Table, tables_workbook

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

log = logging.getLogger(__name__)


def read_sites(data: bytes, encoding: str | None = None, every: str = "") -> list[Site]:
    """`every` is the schedule for rows that give none."""
    if every:
        read_schedule(every)
    defaults = {"every": every} if every else {}
    for grid in read_grids(data, SheetOptions(encoding=encoding)):
        for top, row in enumerate([] if grid.hidden else grid.top_rows()):
            columns = _columns(row)
            if "name" in columns and "url" in columns:
                return [site._replace(settings=defaults | site.settings) for site in _sites(grid, top, columns)]
    raise BadInput(
        "The sheet needs a column headed “name” and one headed “url”. It may also have “catalogue value”, “every”, "
        "“owner”, “channel” and “delay”."
    )


def draft_all(
    context: Context, waiting: Sequence[Drafted], parallel: int, stopping: threading.Event | None = None
) -> Generator[Drafted, None, None]:
    """In the order in which they finish. Sources on one host share its pace, as in a scrape."""
    cancelled = threading.Event()
    pool = ThreadPoolExecutor(parallel, thread_name_prefix="draft")
    try:
        unfinished = {pool.submit(_draft, context, each, cancelled) for each in waiting}
        while unfinished and not (stopping and stopping.is_set()):
            finished, unfinished = wait(unfinished, CHECK_SECONDS, FIRST_COMPLETED)
            yield from (future.result() for future in finished)
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)


def judged(site: Site, learnt: Learnt) -> Drafted:
    trial = [f"{learnt.trial.summary}."] if learnt.trial else []
    if not learnt.is_ready:
        return Drafted(site, Readiness.CHECK, " ".join([*learnt.objections, *trial]), learnt)
    lacking = ", ".join(field.noun for field in learnt.fields if field.left_out)
    return Drafted(site, Readiness.READY, " ".join([*trial, f"Not read: {lacking}."] if lacking else trial), learnt)


def already_added(site: Site, taken: TakenNames) -> Drafted | None:
    if site.name in taken:
        return Drafted(site, Readiness.ADDED, "There is a source of this name already.")
    return None


def onboarding_workbook(drafts: Sequence[Drafted], files: dict[str, str], context: Context) -> bytes:
    """A sheet for each readiness. `files` has the path of each source's draft."""
    reported = {field.name for each in drafts if each.learnt for field in each.learnt.fields}
    fields = [name for name in ("intake", *context.fields.names) if name in reported]
    headers = ["Source", "Reason", "In the catalogue", "Of those, found", "On the site"]
    headers += [*map(context.fields.label, fields), "Address", "File"]
    tables: dict[str, Table] = {}
    for readiness in Readiness:
        rows = [_row(each, fields, files.get(each.site.name, "")) for each in drafts if each.readiness is readiness]
        if readiness in (Readiness.READY, Readiness.CHECK):
            tables[readiness.capitalize()] = (headers, rows)
        elif rows or readiness is Readiness.CANNOT:
            tables[readiness.capitalize()] = (["Source", "Reason", "Address"], [[*row[:2], row[-2]] for row in rows])
    return tables_workbook(tables)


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


def _row(draft: Drafted, fields: Sequence[str], file: str) -> list[object]:
    learnt = draft.learnt or Learnt("")
    agreements = {field.name: "left out" if field.left_out else field.agreement for field in learnt.fields}
    counts = learnt.known, learnt.found, learnt.listed
    return [
        draft.site.name,
        draft.reason,
        *counts,
        *(agreements.get(name) for name in fields),
        shown(draft.site.url),
        file,
    ]


def _draft(context: Context, waiting: Drafted, cancelled: threading.Event) -> Drafted:
    """One that has been drafted and answered needs only a new trial, and keeps its answers if that fails."""
    site, _, _, answered = waiting
    if not site.url:
        return Drafted(site, Readiness.CANNOT, "The sheet gives no address.")
    try:
        if answered:
            return judged(site, prove(context, answered, cancelled=cancelled))
        return judged(site, learn_source(context, site.url, site.settings, cancelled=cancelled))
    except DatabaseDown:
        raise
    except IntakeError as failure:
        reason = str(failure)
    except Exception as error:  # One odd site must not end the afternoon.
        log.exception("Drafting %r crashed", site.name)
        reason = f"The bot hit an unexpected {type(error).__name__}."
    if not answered:
        return Drafted(site, Readiness.CANNOT, reason)
    return judged(site, replace(answered, fields=(), doubts=(*answered.doubts, reason)))
