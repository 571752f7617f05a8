"""Carries out runs in the terminal, and reports them as one."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from bot.cli.results import print_findings, print_json
from bot.cli.terminal import progress, say, show, terminal_user, write_file
from bot.workflow.context import Context
from bot.workflow.findings.comparison import SourceComparison
from bot.workflow.reports.runs import NOTHING_CHANGED, approved_in_words, runs_headline
from bot.workflow.reports.workbook import SourceRows, workbook_of, workbook_rows
from bot.workflow.runs.requests import acceptance_of, run_here, sources_to_sweep
from bot.workflow.sources.stored import find_source, store_upload
from matching.model.evidence import Step
from matching.questions.report import Reported, cards_in
from scraping.health import Acceptance
from scraping.sheets.files import read_file
from storage.records.runs import Run, Status


class Ended(NamedTuple):
    run: Run
    report: Sequence[Reported] = ()


class TerminalRuns:
    def __init__(self, context: Context, xlsx: Path | None = None) -> None:
        self._context, self._xlsx = context, xlsx
        self._rows: dict[str, SourceRows] = {}
        self._stops: list[threading.Event] = []

    def run_one(self, name: str, sheet: Path | None = None, accept_drop: bool = False) -> Ended:
        context, state = self._context, find_source(self._context, name)
        accepts = acceptance_of(context, state, state.last_run) if accept_drop else None
        upload = store_upload(context, state, read_file(sheet)) if sheet else ""
        with progress() as on_step:
            return self._run(state.id, on_step, upload=upload, accepts=accepts)

    def run_all(self, parallel: int) -> list[Ended]:
        names, ended = [state.id for state in sources_to_sweep(self._context)], []
        with progress() as on_step, ThreadPoolExecutor(parallel) as pool:
            try:
                for one in pool.map(lambda name: self._run(name, lambda step: None), names):
                    ended.append(one)
                    say(f"{one.run.source}: {runs_headline([one.run]) if one.run.counts else one.run.status}")
                    on_step(Step("Sources", "running", f"{len(ended):,} of {len(names):,}", len(ended), len(names)))
            except KeyboardInterrupt:
                pool.shutdown(wait=False, cancel_futures=True)
                for stop in self._stops:
                    stop.set()
                raise
        return ended

    def report(self, ended: Sequence[Ended], as_json: bool) -> bool:
        """True if every run was good."""
        runs = [one.run for one in ended]
        for run in runs:
            for line in (*run.warnings, *run.reasons):
                say(f"{run.source}: {line}")
            if run.unread:
                say(f"{run.source}: some values are unread. To look for them, use “intake source repair {run.source}”.")
            if run.approved:
                say(f"{run.source}: {approved_in_words(run.approved).lower()}.")
            if run.status is not Status.OK:
                accept = " If this is real, run it again with --accept-drop." if run.status is Status.HELD else ""
                say(f"{run.source}: {run.status}. {NOTHING_CHANGED}{accept}")
        worst = next((status for status in (Status.FAILED, Status.HELD) if any(r.status is status for r in runs)), None)
        status = worst or (Status.OK if all(run.status is Status.OK for run in runs) else Status.FAILED)
        report = [row for one in ended for row in one.report]
        cards = cards_in(report, self._context.today())
        self.write_workbook(runs)
        if as_json:
            each = [
                {
                    "source": r.source,
                    "run": r.id,
                    "status": r.status,
                    "reasons": r.reasons,
                    "counts": r.counts,
                    "unread": r.unread or None,
                }
                for r in runs
            ]
            print_json(report, cards, {"status": status, "runs": each})
        elif any(run.status is Status.OK for run in runs):
            print_findings([row for row in report if row.findings], cards, self._context.fields)
            show(runs_headline(runs))
        return status is Status.OK

    def write_workbook(self, runs: Sequence[Run]) -> None:
        if self._xlsx and self._rows:
            rows = [self._rows[run.source] for run in runs if run.source in self._rows]
            write_file(self._xlsx, workbook_of(self._context, runs, rows))

    def _run(
        self, source: str, on_step: Callable[[Step], None], upload: str = "", accepts: Acceptance | None = None
    ) -> Ended:
        self._stops.append(stop := threading.Event())
        compared: list[SourceComparison] = []
        run = run_here(
            self._context,
            source,
            terminal_user(),
            stop,
            on_step,
            upload=upload,
            accepts=accepts,
            on_compared=compared.append,
        )
        if run.status is not Status.OK:
            return Ended(run)
        [comparison] = compared
        if self._xlsx:
            self._rows[source] = workbook_rows(self._context, comparison)
        return Ended(run, comparison.open_report())
