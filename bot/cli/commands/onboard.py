"""`intake source onboard`: a draft for each row of a sheet, kept in a folder so that the work can be resumed."""

import re
import shlex
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.terminal import (
    AsJson,
    check_workbook_path,
    prepare_to_read_pages,
    progress,
    say,
    show_json,
    show_table,
    write_file,
)
from matching.errors import BadInput
from matching.model.evidence import Step
from scraping.sheets.files import read_file

if TYPE_CHECKING:
    from storage.records.drafts import Drafted, Site

STEP = "Draft the sources"
ROWS_SHOWN = 25


def onboard(
    file: Annotated[Path, typer.Argument(help="A sheet with the columns name and url, and perhaps catalogue value.")],
    folder: Annotated[Path | None, typer.Option(help="Where the drafts go. Default: FILE-drafts.")] = None,
    xlsx: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: report.xlsx in the folder.")] = None,
    every: Annotated[str, typer.Option(metavar="WHEN", help="The schedule, for rows that give none.")] = "",
    parallel: Annotated[int, typer.Option(min=1, max=32, help="How many sites to work on at once.")] = 8,
    encoding: Annotated[str | None, typer.Option(help="The sheet's encoding, if its letters look wrong.")] = None,
    as_json: AsJson = False,
) -> None:
    """Draft a source for each name and address in a sheet, and report on each. Run it again to resume."""
    prepare_to_read_pages()
    from bot.wiring import open_context
    from bot.workflow.sources.onboarding import already_added, draft_all, onboarding_workbook, read_sites
    from bot.workflow.sources.stored import TakenNames
    from storage.records.drafts import Drafted, Readiness

    sites = read_sites(read_file(file), encoding, every)
    check_workbook_path(xlsx, file)
    drafts = DraftFolder(folder or Path(f"{file.stem}-drafts"))
    with open_context() as context:
        taken = TakenNames(context)
        done = {site.name: draft for site in sites if (draft := already_added(site, taken) or drafts.earlier(site))}
        waiting = [Drafted(site, Readiness.WAITING) for site in sites if site.name not in done]
        with progress() as on_step, closing(draft_all(context, waiting, parallel)) as finished:
            on_step(Step(STEP, "running", "", len(done), len(sites)))
            for draft in finished:
                drafts.keep(draft)
                done[draft.site.name] = draft
                on_step(Step(STEP, "running", f"{len(done):,} of {len(sites):,}", len(done), len(sites)))
            on_step(Step(STEP, "passed", f"{len(waiting):,} now, {len(sites) - len(waiting):,} before"))
        ordered = [done[site.name] for site in sites]
        files = {draft.site.name: str(drafts.file_of(draft)) for draft in ordered if draft.learnt}
        write_file(xlsx or drafts.path / "report.xlsx", onboarding_workbook(ordered, files, context))
    _report(ordered, files, drafts.path, as_json)


class DraftFolder:
    """`ready` and `check` hold a file for each source, and `progress` what was found out about it."""

    def __init__(self, path: Path) -> None:
        from pydantic import TypeAdapter

        from storage.records.drafts import Drafted

        self.path = path
        self._adapter = TypeAdapter(Drafted)
        try:
            for part in ("ready", "check", "progress"):
                (path / part).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"Cannot make the folder {path}: {error.strerror}.") from None

    def file_of(self, draft: "Drafted") -> Path:
        return self.path / draft.readiness / f"{_file_name(draft.site.name)}.yml"

    def earlier(self, site: "Site") -> "Drafted | None":
        """Its draft, unless its row has changed since. A site that gave none is tried again."""
        draft = self._recorded(site)
        return draft if draft and draft.site == site else None

    def keep(self, draft: "Drafted") -> None:
        try:
            if before := self._recorded(draft.site):
                self._clear_away(before)
                self._record_of(draft.site).unlink()
            if draft.learnt:
                self.file_of(draft).write_text(draft.learnt.text, encoding="utf-8")
                self._record_of(draft.site).write_bytes(self._adapter.dump_json(draft))
        except OSError as error:
            raise BadInput(f"Cannot write in {self.path}: {error.strerror}.") from None

    def _clear_away(self, draft: "Drafted") -> None:
        """Somebody's edits are never lost. They may also have moved the file to the other folder."""
        for part in ("ready", "check"):
            file = self.path / part / self.file_of(draft).name
            if (
                file.exists()
                and draft.learnt
                and file.read_bytes().splitlines() != draft.learnt.text.encode().splitlines()
            ):
                (self.path / "edited").mkdir(exist_ok=True)
                kept = file.replace(self.path / "edited" / f"{file.stem}-{file.stat().st_mtime_ns}.yml")
                say(f"{draft.site.name} is drafted afresh. Your edited file is now {kept}.")
            file.unlink(missing_ok=True)

    def _recorded(self, site: "Site") -> "Drafted | None":
        with suppress(OSError, ValueError):  # There is none, or the process died while writing it.
            return self._adapter.validate_json(self._record_of(site).read_bytes())
        return None

    def _record_of(self, site: "Site") -> Path:
        return self.path / "progress" / f"{_file_name(site.name)}.json"


def _file_name(name: str) -> str:
    """A name that has to be changed gets a digest, so that two sources never share a file."""
    from bot.workflow.context import digest_of

    plain = "-".join(re.findall(r"[^\W_]+", name.lower()))[:50]
    return plain if plain == name else f"{plain}-{digest_of(name)[:6]}".lstrip("-")


def _report(drafts: list["Drafted"], files: dict[str, str], folder: Path, as_json: bool) -> None:
    if as_json:
        show_json([_as_json(draft, files.get(draft.site.name)) for draft in drafts])
    else:
        rows = [(draft.site.name, draft.readiness.value, draft.reason) for draft in drafts[:ROWS_SHOWN]]
        rest = f"And {len(drafts) - len(rows):,} more in the workbook." if len(drafts) > len(rows) else ""
        show_table(("Source", "Draft", "Reason"), rows, caption=rest)
    counts = Counter(draft.readiness.value for draft in drafts)
    added = f", {counts['added']:,} added already" if counts["added"] else ""
    say(f"{counts['ready']:,} ready, {counts['check']:,} to check, {counts['cannot']:,} cannot be drafted{added}.")
    if counts["ready"]:
        say(f"Add those that are ready with: intake source add --only-new {shlex.quote(str(folder / 'ready'))}")


def _as_json(draft: "Drafted", file: str | None) -> dict[str, object]:
    from bot.workflow.sources.stored import shown

    row = {
        "name": draft.site.name,
        "url": shown(draft.site.url),
        "status": draft.readiness,
        "reason": draft.reason,
        "file": file,
    }
    if not (learnt := draft.learnt):
        return {**row}
    fields = {field.name: field.agreement for field in learnt.fields}
    return {**row, "known": learnt.known, "found": learnt.found, "listed": learnt.listed, "fields": fields}
