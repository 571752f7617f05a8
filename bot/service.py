"""`intake serve`: Slack's socket, the outbox and the scheduler, until it is told to stop."""

import logging
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.background import BackgroundScheduler

from bot.heartbeat import NOT_RUNNING, STALE_SECONDS, write_heartbeat
from bot.settings import Settings
from bot.slack.access import Access
from bot.slack.app import LISTENER_THREADS, build_app
from bot.slack.client import identify, web_client
from bot.slack.connection import PING_SECONDS, SlackConnection
from bot.slack.outbox.pacing import SECONDS_BETWEEN_POSTS
from bot.slack.outbox.sender import OutboxSender
from bot.slack.user_groups import UserGroups
from bot.workflow.context import Context, DatabaseDown, Reviewers, recognising_outages
from bot.workflow.decisions.approvals import end_approvals_of_former_reviewers
from bot.workflow.decisions.batches import roll_forward
from bot.workflow.decisions.catch_up import catch_up, refresh_outdated_promises
from bot.workflow.outbox.digests import owe_digest_if_due
from bot.workflow.outbox.messages import offer_pending, redraw_if_mapping_changed, tell_of_ended_approvals
from bot.workflow.reports.coverage_figures import record_share
from bot.workflow.runs.scheduler import Scheduler
from bot.workflow.uploaded_sites import draft_waiting
from bot.workflow.workers import start_workers

log = logging.getLogger(__name__)

RUN_GRACE_SECONDS = 20
DECISION_GRACE_SECONDS = 5


class Service:
    def __init__(
        self,
        settings: Settings,
        context: Context,
        pace: float = SECONDS_BETWEEN_POSTS,
        ping_seconds: float = PING_SECONDS,
    ) -> None:
        bot_token, app_token = settings.slack_tokens()
        self._digest_schedule = settings.digest_schedule()
        client = web_client(bot_token, settings.slack_api_url)
        team, _ = identify(client)
        groups = UserGroups(client)
        context = replace(context, has_workers=True, reviewers=Reviewers(settings.reviewers, groups.current))
        self._settings, self._context = settings, context
        self._listener_threads = ThreadPoolExecutor(LISTENER_THREADS, "slack-listener")
        app = build_app(context, client, Access(groups, settings.reviewers, team), self._listener_threads)
        self._connection = SlackConnection(app, app_token, ping_seconds)
        self._outbox_sender = OutboxSender(context, client, pace)
        self._scheduler = Scheduler(context, settings.parallel_runs)
        self._failing: set[str] = set()
        self._stopping = threading.Event()
        self._ticked_at = time.monotonic()
        self._database_is_up = True

    def stop(self) -> None:
        self._stopping.set()

    def stop_on_signals(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self.stop())

    def run(self) -> None:
        """Returns after `stop`. Raises BadInput if Slack revokes a token."""
        self._warn_of_gaps()
        write_heartbeat(self._settings.data_dir, ["intake serve is starting."])
        with ExitStack() as undo:
            undo.callback(write_heartbeat, self._settings.data_dir, [NOT_RUNNING])
            self._outbox_sender.start()
            undo.callback(self._outbox_sender.stop, 5)
            undo.callback(self._scheduler.stop, RUN_GRACE_SECONDS)
            undo.callback(self._let_decisions_finish)
            drafter = threading.Thread(target=self._draft_uploaded_sites, name="drafter", daemon=True)
            drafter.start()
            undo.callback(drafter.join, DECISION_GRACE_SECONDS)
            undo.callback(self._listener_threads.shutdown, wait=False, cancel_futures=True)
            undo.callback(self._connection.close)
            undo.callback(self.stop)
            self._connection.supervise()
            undo.callback(self._start_clock().shutdown, wait=False)
            threading.Thread(target=self._start_runs_when_wanted, name="dispatcher", daemon=True).start()
            warm_up = ["Starting the workers", lambda: start_workers(self._context)]
            threading.Thread(target=self._guarded, args=warm_up, name="warm-up", daemon=True).start()
            while not self._stopping.wait(0.25):
                self._connection.supervise()
            log.info("Stopping: runs that are still scraping are handed back")

    def _let_decisions_finish(self) -> None:
        """Any that take longer are finished by the next process."""
        deadline = time.monotonic() + DECISION_GRACE_SECONDS
        with suppress(DatabaseDown):
            while self._context.store.batches.sources_with_unfinished() and time.monotonic() < deadline:
                time.sleep(0.1)

    def _start_clock(self) -> BackgroundScheduler:
        context = self._context
        kept_for = timedelta(days=self._settings.keep_days)
        jobs: dict[str, tuple[float, Callable[[], object]]] = {
            "Scheduling runs": (1, self._tick),
            "Finishing interrupted decisions": (2, lambda: roll_forward(context)),
            "Refreshing findings": (1, lambda: catch_up(context)),
            "Writing the health file": (2, self._beat),
            "The digest": (30, lambda: owe_digest_if_due(context, self._digest_schedule)),
            "Following the mapping": (3600, lambda: refresh_outdated_promises(context)),
            "Redrawing cards": (60, lambda: redraw_if_mapping_changed(context)),
            "Offering pending decisions": (3600, lambda: offer_pending(context)),
            "Following the reviewers": (300, self._end_approvals),
            "Noting the verified share": (3600, lambda: record_share(context)),
            "Expiry": (3600, lambda: context.store.expire(context.now() - kept_for)),
        }
        # The jobs hold no state and name no time of day, so a late or skipped one is made good by the next.
        clock = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})
        for name, (seconds, job) in jobs.items():
            clock.add_job(self._guarded, "interval", args=[name, job], seconds=seconds, next_run_time=datetime.now(UTC))
        clock.start()
        return clock

    def _start_runs_when_wanted(self) -> None:
        while not self._stopping.is_set():
            if self._context.run_wanted.wait(1):
                self._context.run_wanted.clear()
                self._guarded("Starting runs", self._scheduler.start_runs)

    def _draft_uploaded_sites(self) -> None:
        """It can take hours, so it is not one of the clock's jobs."""
        while not self._stopping.wait(1):
            self._guarded("Drafting uploaded sites", lambda: draft_waiting(self._context, self._stopping))

    def _end_approvals(self) -> None:
        end_approvals_of_former_reviewers(self._context)
        tell_of_ended_approvals(self._context)

    def _tick(self) -> None:
        self._scheduler.tick()
        self._ticked_at = time.monotonic()
        if not self._database_is_up:
            log.info("The database is back")
        self._database_is_up = True

    def _guarded(self, name: str, job: Callable[[], object]) -> None:
        try:
            with recognising_outages():
                job()
            self._failing.discard(name)
        except DatabaseDown:
            if self._database_is_up:
                log.error("%s Work resumes when the database is back", self._context.store.why_down())
            self._database_is_up = False
        except Exception:
            if not self._stopping.is_set():
                log.exception("%s failed", name)
                self._failing.add(name)

    def _beat(self) -> None:
        faults = {
            "The socket to Slack is down.": not self._connection.is_alive(),
            "The database cannot be reached.": not self._database_is_up,
            "The catalogue's server cannot be reached.": bool(self._settings.team_uri)
            and not self._context.catalogue.is_reachable(),
            "The scheduler has stopped ticking.": time.monotonic() - self._ticked_at > STALE_SECONDS,
            **{f"{name} is failing: see the log.": True for name in sorted(self._failing)},
        }
        if not self._stopping.is_set():
            write_heartbeat(self._settings.data_dir, [fault for fault, is_so in faults.items() if is_so])

    def _warn_of_gaps(self) -> None:
        if not self._settings.reviewers:
            log.warning("INTAKE_REVIEWERS is not set, so nobody can decide findings or change sources")
        if not self._settings.channel:
            log.warning("INTAKE_CHANNEL is not set, so scheduled runs and the weekly digest have nowhere to post")
