"""One run: scrape, judge the scrape, reconcile, and report."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from bot.workflow.context import Context, DatabaseDown
from bot.workflow.decisions.approvals import use_approvals
from bot.workflow.decisions.batches import lock_source
from bot.workflow.evidence.observations import keep_observed, observe
from bot.workflow.evidence.pages import check_deleted_pages
from bot.workflow.findings.comparison import SourceComparison, compare_source
from bot.workflow.findings.refresh import refresh_findings
from bot.workflow.outbox.messages import report_progress
from bot.workflow.runs.judging import judge_run
from bot.workflow.runs.reports import fee_changes, listings_asked_about, sizes_by_kind, workbook_of, workbook_rows
from bot.workflow.runs.wrap_up import wrap_up
from bot.workflow.sources.repairs import look_for_repair
from bot.workflow.sources.stored import definition, find_source
from bot.workflow.words import counted
from matching.errors import IntakeError
from matching.model.run import Run, RunStep, Status, Trigger
from matching.model.source import SourceState
from matching.reconcile import count_outcomes
from scraping.crawl.uploads import read_upload
from storage.records.leases import LeaseUnavailable

log = logging.getLogger(__name__)

PROGRESS_SECONDS = 5
MOST_DEATHS = 3
NO_LISTINGS = (
    "The catalogue has no listing of this source, so all are new. If it should have, check the source's name against "
    "the import or the mapping before you confirm any."
)
CHECK, RECONCILE = "Check the scrape", "Reconcile"


class Finished(NamedTuple):
    run: Run
    comparison: SourceComparison | None


def perform(
    context: Context, run: Run, stop: threading.Event, on_step: Callable[[RunStep], None] = lambda step: None
) -> Finished | None:
    """None if another process has the run, or if `stop` was set and the run has been handed back."""
    runs = context.store.runs
    try:
        with context.store.leases.hold(_lease_name(run)):
            claim = {"status": Status.RUNNING, "attempt": run.attempt + 1, "started_at": context.now(), "steps": []}
            if not runs.set(run.id, {"status": Status.QUEUED, "attempt": run.attempt}, **claim):
                return None
            return _Attempt(context, runs.get(run.id) or run, stop, on_step).go()
    except LeaseUnavailable:
        return None


def revive(context: Context, run: Run) -> None:
    """If the run's process has died, queue it again or finish reporting it."""
    try:
        with context.store.leases.hold(_lease_name(run)):
            if (latest := context.store.runs.unfinished(run.source)) and latest.id == run.id:
                _revive(context, latest)
    except LeaseUnavailable:
        return


def hand_back(context: Context, run: Run) -> None:
    context.store.runs.set(run.id, {"attempt": run.attempt, "status": Status.RUNNING}, status=Status.QUEUED)
    report_progress(context, run)


def _revive(context: Context, run: Run) -> None:
    runs, deaths = context.store.runs, run.deaths + 1 if run.status is Status.RUNNING else run.deaths
    if run.status.ended:
        wrap_up(context, run)
    elif deaths >= MOST_DEATHS:
        reasons = (f"This run was cut short {MOST_DEATHS} times. Check the bot's log, its memory and the database.",)
        if runs.end(replace(run, status=Status.FAILED, ended_at=context.now(), reasons=reasons), was=run.status):
            wrap_up(context, run)
    else:
        log.warning("Run %s of %r was interrupted, and will be run again", run.id, run.source)
        # A terminal that died is no longer waiting, so its run goes on as if it were scheduled.
        trigger = Trigger.SCHEDULE if run.trigger is Trigger.TERMINAL else run.trigger
        unchanged = {"attempt": run.attempt, "status": run.status, "trigger": run.trigger}
        runs.set(run.id, unchanged, status=Status.QUEUED, deaths=deaths, trigger=trigger)


def _lease_name(run: Run) -> str:
    return f"run:{run.id}"


class _Attempt:
    def __init__(self, context: Context, run: Run, stop: threading.Event, on_step: Callable[[RunStep], None]) -> None:
        self._context, self._run, self._stop, self._on_step = context, run, stop, on_step
        self._steps: dict[str, RunStep] = {}
        self._told_at = 0.0
        self._comparison: SourceComparison | None = None

    def go(self) -> Finished | None:
        context, run = self._context, self._run
        log.info("Run %s of %r started", run.id, run.source)
        try:
            ended = self._scrape_and_reconcile(find_source(context, run.source))
        except DatabaseDown:
            raise  # Its lease runs out, and it is run again.
        except IntakeError as error:
            ended = replace(run, status=Status.FAILED, reasons=(str(error),))
        except Exception as error:
            log.exception("Run %s of %r crashed", run.id, run.source)
            reason = f"The bot hit an unexpected {type(error).__name__}. Its log has the detail under run {run.id}."
            ended = replace(run, status=Status.FAILED, reasons=(reason,))
        if ended is None:
            log.info("Run %s of %r was handed back", run.id, run.source)
            hand_back(context, run)
            return None
        ended = replace(ended, ended_at=context.now(), steps=tuple(self._closed_steps()))
        if context.store.runs.end(ended, was=Status.RUNNING):
            wrap_up(context, ended)
        log.info("Run %s of %r ended %s %s", run.id, run.source, ended.status, ended.counts or " ".join(ended.reasons))
        return Finished(ended, self._comparison)

    def _scrape_and_reconcile(self, state: SourceState) -> Run | None:
        context, run, source = self._context, self._run, definition(self._context, state)
        source.check_fields()
        if run.upload:
            self._step(RunStep("Read the sheet", "running"))
            scrape = read_upload(context.store.files.get(run.upload), source)
            self._step(RunStep("Read the sheet", "passed", counted(len(scrape.listings), "row")))
        else:
            scrape = context.scraper.scrape(
                source,
                on_step=lambda step: self._step(RunStep(*step)),
                cancelled=self._stop,
                with_quotes=bool(state.snapshot),
            )
        if self._is_called_off():
            return self._as_cancelled()

        run = replace(run, scraped=len(scrape.listings), warnings=tuple(scrape.warnings))
        verdict, good_runs = judge_run(context, run, state, source, scrape)
        if verdict.status != "ok":
            if not scrape.failures:
                self._step(RunStep(CHECK, "failed"))
            look_for_repair(context, run, scrape, verdict.holds, lambda step: self._step(RunStep(*step)), self._stop)
            return replace(
                run, status=Status(verdict.status), reasons=tuple(verdict.reasons), holds=tuple(verdict.holds)
            )
        self._step(RunStep(CHECK, "passed", "accepted as real" if verdict.holds else ""))
        observed = observe(context, state, scrape)
        # The source takes the new scrape only once its evidence is stored, so that no card is drawn without a caution.
        snapshot = context.store.files.put_snapshot(scrape.listings, context.now(), observed.unread)
        check_deleted_pages(context, replace(state, snapshot=snapshot), scrape, self._step, self._stop)
        if self._is_called_off():
            context.store.files.remove(snapshot)
            return self._as_cancelled()
        keep_observed(context, observed)
        context.store.sources.set(run.source, snapshot=snapshot, good_runs=good_runs)
        return self._reconcile(replace(run, recovered=bool(state.alert_run)), state.snapshot)

    def _is_called_off(self) -> bool:
        latest = self._context.store.runs.get(self._run.id) or self._run
        return bool(latest.cancelled_by) or self._stop.is_set() or latest.attempt != self._run.attempt

    def _as_cancelled(self) -> Run | None:
        """None if nobody cancelled it, and it is to be handed back."""
        latest = self._context.store.runs.get(self._run.id) or self._run
        return replace(self._run, status=Status.CANCELLED) if latest.cancelled_by else None

    def _reconcile(self, run: Run, old_snapshot: str) -> Run:
        context, store = self._context, self._context.store
        self._step(RunStep(RECONCILE, "running"))
        _ = compare_source(context, run.source).findings  # The slow part, done before reviewers have to wait for it.
        with lock_source(context, run.source):
            current = refresh_findings(context, run.source)
            opened = store.findings.credit("counted_by", run.source, run.id)
        if old_snapshot:  # Only now, since a click that held the source may have been reading it.
            store.files.remove(old_snapshot)
        fees = fee_changes((current.findings[s.id] for s in opened if s.id in current.findings), current.rules)
        if approved := use_approvals(context, run, current, opened):
            current = compare_source(context, run.source)
            opened = store.findings.credit("counted_by", run.source, run.id)
        self._comparison = current
        backlog = store.findings.backlog(run.source)
        run = replace(
            run,
            status=Status.OK,
            warnings=run.warnings if current.listings else (NO_LISTINGS, *run.warnings),
            counts=count_outcomes(current.results),
            asked=listings_asked_about(current),
            opened=dict(Counter(summary.kind for summary in opened)),
            to_review=sizes_by_kind(backlog),
            cautions=sum(part.size for part in backlog if part.has_caution),
            approved=approved,
            fee_changes=fees,
        )
        self._step(RunStep(RECONCILE, "passed"))
        if run.trigger is Trigger.PERSON or (run.trigger is Trigger.SCHEDULE and current.findings):
            workbook = workbook_of(context, [run], list(workbook_rows(context, current)))
            run = replace(run, workbook=store.files.put("run.xlsx", workbook, context.now()))
        return run

    def _step(self, step: RunStep) -> None:
        self._on_step(step)
        before, self._steps[step.name] = self._steps.get(step.name), step
        if before and before.state == step.state and time.monotonic() - self._told_at < PROGRESS_SECONDS:
            return
        self._told_at, run = time.monotonic(), self._run
        if not self._context.store.runs.set(
            run.id, {"attempt": run.attempt, "cancelled_by": ""}, steps=[*self._steps.values()]
        ):
            self._stop.set()
        report_progress(self._context, run)

    def _closed_steps(self) -> Iterator[RunStep]:
        return (step._replace(state="failed") if step.state == "running" else step for step in self._steps.values())
