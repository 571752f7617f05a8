"""One run: scrape, judge the scrape, reconcile, and report."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial

from bot.workflow.context import Context, DatabaseDown, DatabaseRefusal, recognising_outages
from bot.workflow.decisions.approvals import use_approvals
from bot.workflow.decisions.catch_up import bring_up_to_date
from bot.workflow.findings.citations import keep_citations
from bot.workflow.findings.comparison import SourceComparison, SourceReconciliation, compare_source
from bot.workflow.findings.deleted_pages import check_deleted_pages
from bot.workflow.findings.observations import keep_observed
from bot.workflow.outbox.messages import report_progress
from bot.workflow.reports.runs import largest_fee_changes, sizes_by_kind
from bot.workflow.reports.workbook import workbook_of_run
from bot.workflow.runs.judging import Judged, judge_run
from bot.workflow.runs.wrap_up import wrap_up
from bot.workflow.sources.drafts import catalogue_listings
from bot.workflow.sources.repairs import look_for_repair
from bot.workflow.sources.stored import definition, find_source
from bot.workflow.words import counted, values_of
from bot.workflow.workers import Parcel, in_worker
from matching.errors import IntakeError
from matching.model.evidence import Step
from scraping.config.source import Source
from scraping.crawl.scraper import read_upload
from scraping.lookups.joining import aliases_by_name
from scraping.web.pacing import Turns
from scraping.workers import CORES, FOR_RUNS
from storage.records.findings import FindingFilter
from storage.records.leases import LeaseUnavailable
from storage.records.runs import Run, Status, Trigger
from storage.records.sources import SourceState

log = logging.getLogger(__name__)

PROGRESS_SECONDS = 5
UNWATCHED_SECONDS = 60
MOST_DEATHS = 3
NO_LISTINGS = (
    "The catalogue has no listing of this source, so all are new. If it should have, check the source's name against "
    "the import or the mapping before you confirm any."
)
CHECK, RECONCILE = "Check the scrape", "Reconcile"

RECONCILING_AT_ONCE = CORES + 1
"""One run stores its findings while workers reconcile the others'. That leaves a worker free for parsing."""
RECONCILING = Turns(RECONCILING_AT_ONCE)
"""Many runs can wait on their sites at once, but only a few can use the processor and the database."""

OnCompared = Callable[[SourceComparison], None]
"""Given a good run's results and findings."""


def perform(
    context: Context,
    run: Run,
    stop: threading.Event,
    on_step: Callable[[Step], None] = lambda step: None,
    on_compared: OnCompared | None = None,
) -> Run | None:
    """None if another process has the run, if it was cut short, or if `stop` was set and it has been handed back."""
    runs = context.store.runs
    try:
        with context.store.leases.hold(_lease_name(run)):
            claim = {"status": Status.RUNNING, "attempt": run.attempt + 1, "started_at": context.now(), "steps": []}
            if not runs.set(run.id, {"status": Status.QUEUED, "attempt": run.attempt}, **claim):
                return None
            return _Attempt(context, runs.get(run.id) or run, stop, on_step, on_compared).go()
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
    if run.status.ended:
        wrap_up(context, run)
    else:
        # A terminal that died is no longer waiting, so its run goes on as if it were scheduled.
        _after_interruption(context, run, Trigger.SCHEDULE if run.trigger is Trigger.TERMINAL else run.trigger)


def _after_interruption(context: Context, run: Run, trigger: Trigger) -> None:
    """Queue it again under this trigger, unless it has been cut short too often."""
    runs, deaths = context.store.runs, run.deaths + 1 if run.status is Status.RUNNING else run.deaths
    if deaths >= MOST_DEATHS:
        reasons = (f"This run was cut short {MOST_DEATHS} times. Check the bot's log, its memory and the database.",)
        if runs.end(replace(run, status=Status.FAILED, ended_at=context.now(), reasons=reasons), was=run.status):
            wrap_up(context, run)
    else:
        log.warning("Run %s of %r was interrupted, and will be run again", run.id, run.source)
        unchanged = {"attempt": run.attempt, "status": run.status, "trigger": run.trigger}
        runs.set(run.id, unchanged, status=Status.QUEUED, deaths=deaths, trigger=trigger)


def _lease_name(run: Run) -> str:
    return f"run:{run.id}"


class _Stopped(Exception):
    """Ends the wait for a turn, or a worker's part, in a run that has been called off."""


class _Attempt:
    def __init__(
        self,
        context: Context,
        run: Run,
        stop: threading.Event,
        on_step: Callable[[Step], None],
        on_compared: OnCompared | None,
    ) -> None:
        self._context, self._run, self._stop, self._on_step = context, run, stop, on_step
        self._on_compared = on_compared
        self._steps: dict[str, Step] = {}
        self._told_at = float("-inf")
        # Made before the site is read, so that no listing added to the catalogue after that is called deleted.
        self._snapshot_id = context.store.files.new_id()

    def go(self) -> Run | None:
        context, run = self._context, self._run
        log.info("Run %s of %r started", run.id, run.source)
        try:
            with recognising_outages():
                ended = self._scrape_and_reconcile(find_source(context, run.source))
        except DatabaseDown:
            raise  # Its lease runs out, and it is run again.
        except LeaseUnavailable:
            _after_interruption(context, run, run.trigger)
            return None
        except _Stopped:
            ended = self._as_cancelled()
        except IntakeError as error:
            ended = replace(run, status=Status.FAILED, reasons=(str(error),))
        except DatabaseRefusal as error:
            ended = replace(run, status=Status.FAILED, reasons=(context.why_failed(error),))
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
        return ended

    def _scrape_and_reconcile(self, state: SourceState) -> Run | None:
        context, run, source = self._context, self._run, definition(self._context, state)
        source.check_fields()
        if run.upload:
            self._step(Step("Read the sheet", "running"))
            scrape = read_upload(context.store.files.get(run.upload), source, self._stop)
            self._step(Step("Read the sheet", "passed", counted(len(scrape.listings), "row")))
        else:
            scrape = context.scraper.scrape(
                source,
                on_step=self._step,
                cancelled=self._stop,
                with_quotes=bool(state.snapshot),
                aliases=self._aliases(source),
            )
        if self._is_called_off():
            return self._as_cancelled()

        run = replace(run, scraped=len(scrape.listings), warnings=tuple(scrape.warnings))
        with self._turn():
            work = partial(judge_run, run=run, state=state, scrape=scrape, snapshot_id=self._snapshot_id)
            judged = in_worker(FOR_RUNS, context, work, self._check_not_stopped)
        if judged.moves:
            context.store.moves.save(judged.moves)
        verdict = judged.verdict
        if verdict.status != "ok":
            if not scrape.failures:
                self._step(Step(CHECK, "failed"))
            look_for_repair(context, run, scrape, verdict.holds, self._step, self._stop)
            return replace(
                run, status=Status(verdict.status), reasons=tuple(verdict.reasons), holds=tuple(verdict.holds)
            )
        self._step(Step(CHECK, "passed", "accepted as real" if verdict.holds else ""))
        check_deleted_pages(context, state, judged.deleted_pages, self._step, self._stop)
        with self._turn():
            if self._is_called_off():
                return self._as_cancelled()
            if source.lookups or judged.snapshot:
                keep_citations(context, state.id, scrape)
            self._take_in(state, judged)
            return self._report(replace(run, recovered=bool(state.alert_run)), judged.reconciliation)

    def _aliases(self, source: Source) -> dict[str, list[str]]:
        """A lookup may have a course under a name that reviewers have already given it."""
        return aliases_by_name(catalogue_listings(self._context, source.name)) if source.lookups else {}

    def _turn(self) -> AbstractContextManager[None]:
        return nullcontext() if self._run.trigger is Trigger.PERSON else RECONCILING.take(self._check_not_stopped)

    def _check_not_stopped(self) -> None:
        if self._stop.is_set():
            raise _Stopped

    def _is_called_off(self) -> bool:
        latest = self._context.store.runs.get(self._run.id) or self._run
        return bool(latest.cancelled_by) or self._stop.is_set() or latest.attempt != self._run.attempt

    def _as_cancelled(self) -> Run | None:
        """None if nobody cancelled it, and it is to be handed back."""
        latest = self._context.store.runs.get(self._run.id) or self._run
        return replace(self._run, status=Status.CANCELLED) if latest.cancelled_by else None

    def _take_in(self, state: SourceState, judged: Judged) -> None:
        context, store = self._context, self._context.store
        self._step(Step(RECONCILE, "running"))
        # The source takes the new scrape only once its evidence is stored, so that no card is drawn without a caution.
        keep_observed(context, judged.observed)
        snapshot = self._snapshot_id if judged.snapshot else state.snapshot
        if judged.snapshot:
            store.files.put_snapshot(snapshot, judged.snapshot, context.now())
        store.sources.set(state.id, snapshot=snapshot, good_runs=judged.good_runs, repair=None)
        # An attempt that was cut short may have left a batch, which this finishes.
        if judged.snapshot or judged.deleted_pages or self._run.deaths:
            bring_up_to_date(context, state.id, judged.reconciliation)
        # Only now, since a click that held the source may have been reading it.
        if state.snapshot not in ("", snapshot):
            store.files.remove(state.snapshot)

    def _report(self, run: Run, reconciliation: Parcel[SourceReconciliation] | None) -> Run:
        context, findings = self._context, self._context.store.findings
        opened = findings.credit(run.source, run.id)
        fees = largest_fee_changes(opened)
        if approved := use_approvals(context, run, opened):
            bring_up_to_date(context, run.source)
            opened = findings.credit(run.source, run.id)
        state = find_source(context, run.source)
        run = replace(
            run,
            status=Status.OK,
            warnings=run.warnings if state.tally.listings else (NO_LISTINGS, *run.warnings),
            counts=dict(state.tally.counts),
            asked=state.tally.asked,
            opened=dict(Counter(summary.kind for summary in opened)),
            to_review=sizes_by_kind(state.backlog),
            cautions=sum(part.size for part in state.backlog if part.has_caution),
            approved=approved,
            unread=values_of(state.missed, context.fields) if state.missed else "",
            fee_changes=fees,
        )
        self._step(Step(RECONCILE, "passed"))
        if self._on_compared:
            self._on_compared(compare_source(context, run.source, reconciliation))
        if self._needs_a_workbook(run):
            workbook = in_worker(FOR_RUNS, context, partial(workbook_of_run, run=run, earlier=reconciliation))
            run = replace(run, workbook=context.store.files.put("run.xlsx", workbook, context.now()))
        return run

    def _needs_a_workbook(self, run: Run) -> bool:
        """It goes in the run's thread, and a scheduled run has one only if it has something to tell."""
        if run.trigger is not Trigger.SCHEDULE:
            return run.trigger is Trigger.PERSON
        if find_source(self._context, run.source).untold_losses:
            return True
        unposted = FindingFilter(run.source, posted_by="")
        return bool(run.to_review) and (run.recovered or self._context.store.findings.count(unposted) > 0)

    def _step(self, step: Step) -> None:
        self._on_step(step)
        before, self._steps[step.name] = self._steps.get(step.name), step
        run, has_moved_on = self._run, not before or before.state != step.state
        # Only a person's run has a message that shows its steps as they go.
        pause = UNWATCHED_SECONDS if run.trigger in (Trigger.SWEEP, Trigger.SCHEDULE) else PROGRESS_SECONDS
        if time.monotonic() - self._told_at < pause and not (has_moved_on and run.trigger is Trigger.PERSON):
            return
        self._told_at = time.monotonic()
        if not self._context.store.runs.set(
            run.id, {"attempt": run.attempt, "cancelled_by": ""}, steps=[*self._steps.values()]
        ):
            self._stop.set()
        report_progress(self._context, run)

    def _closed_steps(self) -> Iterator[Step]:
        return (step._replace(state="failed") if step.state == "running" else step for step in self._steps.values())
