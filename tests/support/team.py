"""A team with a database, a university to watch, a clock that tests can move, and every door to the bot.

A reviewer's acts are also here without Slack, since a test of what a decision writes needs no socket.
"""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partialmethod
from itertools import count
from unittest.mock import patch

import yaml
from pymongo import MongoClient

from bot.service import Service
from bot.settings import Settings
from bot.slack.views.cards import card_list
from bot.wiring import open_context
from bot.workflow.context import Context
from bot.workflow.decisions import approvals, review
from bot.workflow.decisions.alias_search import alias_options
from bot.workflow.decisions.batches import Reviewer, roll_forward, submit
from bot.workflow.decisions.catch_up import catch_up
from bot.workflow.findings.cards import CardRef, GroupCard, load_cards
from bot.workflow.findings.comparison import compare_source
from bot.workflow.outbox.messages import Asker
from bot.workflow.reports.queue import QueueFilter, Viewer, queue_for
from bot.workflow.runs.requests import cancel, request_run, request_sweep, run_here
from bot.workflow.sources.stored import read_one_source, save_source, set_paused
from matching.model.finding import Action
from matching.questions.routine import Rise
from scraping.health import Acceptance
from storage.records.decisions import Choice
from storage.records.runs import Trigger
from tests.support.command import Terminal
from tests.support.faults import instead_of, limit
from tests.support.site import course_list
from tests.support.traffic import Death, dying_at, written_to

SOURCE = "northfield"
CHANNEL = "C0INTAKE"
FIRST, SECOND, VISITOR = "U0FIRST", "U0SECOND", "U0VISITOR"
PING_SECONDS = 0.5
NEXT_YEAR = datetime.now(UTC).year + 1
SEPTEMBER = f"September {NEXT_YEAR}"
SUBJECTS = (
    "Accounting", "Biology", "Chemistry", "Dance", "Economics", "Film", "Geology", "History", "Italian",
    "Journalism", "Kinesiology", "Law", "Music", "Nursing", "Optometry", "Physics", "Robotics", "Statistics",
)  # fmt: skip


def course_names(number):
    """Distinct, and no two alike but for the order of their words."""
    size = len(SUBJECTS)
    return [
        f"MSc {SUBJECTS[n % size]}"
        + (f" Pathway {chr(ord('A') + n // size % 26)}{n // size // 26}" if n >= size else "")
        for n in range(number)
    ]


class Clock:
    """Runs with real time until it is stopped, and can be moved."""

    def __init__(self):
        self._offset, self._stopped_at = timedelta(), None

    def __call__(self):
        return (self._stopped_at or datetime.now(UTC)) + self._offset

    def advance(self, **interval):
        self._offset += timedelta(**interval)

    def set(self, moment):
        self._offset += moment - self()

    def stop_at(self, moment):
        self._offset, self._stopped_at = timedelta(), moment.astimezone(UTC)


@dataclass
class Bot:
    """A bot that is serving, and three people in its workspace."""

    slack: object
    database: object
    ending: Future | None = None
    """Done once the bot has stopped."""

    def __post_init__(self):
        self.first, self.second, self.visitor = map(self.slack.user, (FIRST, SECOND, VISITOR))

    def run(self, source=SOURCE):
        """Type the command, and wait for the whole thread."""
        before = len(self.slack.parents())
        self.first.command(f"/intake run {source}")
        parent = self.slack.wait_for(lambda: self.slack.parents()[before:], "a parent message")[0]
        self.settle()
        return parent

    def settle(self):
        """Wait until no run, decision or message is outstanding."""
        database = self.database
        self.slack.wait_for(
            lambda: (
                not database.runs.find_one({"occupies": {"$exists": True}})
                and not database.batches.find_one({"state": {"$ne": "done"}})
                and not database.outbox.find_one({"owed": True})
            ),
            "the bot to be idle",
            timeout=120,
        )

    def card(self, words):
        cards = [message for message in self.slack.messages() if message.thread_ts and words in message]
        assert cards, self.slack.transcript()
        return cards[-1]

    def click(self, label, words, who=None):
        card = self.card(words)
        (who or self.first).click(label, card, near=words)
        self.settle()
        return card


class Team(Terminal):
    def __init__(self, uri, university, folder):
        super().__init__(folder)
        self.university, self.clock = university, Clock()
        self.env |= {"MONGODB_URI": uri, "INTAKE_REVIEWERS": f"{FIRST},{SECOND}"}
        self._stack = ExitStack()
        self.database = self._stack.enter_context(MongoClient(uri, tz_aware=True)).get_default_database()
        self.collection = self.database.listings
        self.restart()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stack.close()

    # Processes

    def intake(self, *words, status=0, **env):
        """The command goes by the team's clock."""
        with patch.object(Context, "__init__", partialmethod(Context.__init__, now=self.clock)):
            return super().intake(*words, status=status, **env)

    def restart(self, **env):
        """Go on as a new process would, with these settings from here on."""
        self.env |= env
        self.context = self.new_context()

    def settings(self, **env):
        values = {name: value for name, value in (self.env | env).items() if value is not None}
        return Settings(
            **{name.removeprefix("INTAKE_").lower() if "INTAKE_" in name else name: values[name] for name in values}
        )

    def new_context(self, **env):
        """What another process would have: its own connections and caches."""
        return replace(self._stack.enter_context(open_context(self.settings(**env))), now=self.clock)

    @contextmanager
    def serving(self, slack, pace=0.0, **env):
        """`intake serve`, in a thread. `pace` is the seconds between its posts."""
        env = slack.env | env
        service = Service(self.settings(**env), self.new_context(**env), pace=pace, ping_seconds=PING_SECONDS)
        connected = slack.connections
        with ThreadPoolExecutor(1) as thread:
            ending = thread.submit(service.run)
            try:
                slack.wait_for_connection(connected + 1)
                yield Bot(slack, self.database, ending)
            finally:
                service.stop()
        ending.result()

    def dies_after(self, writes, act):
        """Does `act` in a process that dies once it has made so many writes. False if it finished first."""
        made = count()
        return self._dies(lambda command: next(made) >= writes, act)

    def dies_writing(self, collection, act, documents=0):
        """Does `act` in a process that dies in its first update or insert there, once so many documents are written."""

        def is_fatal(command):
            if written_to(command) != collection or "delete" in command:
                return False
            if documents:
                verb, part = ("update", "updates") if "update" in command else ("insert", "documents")
                with ThreadPoolExecutor(1) as survivor:
                    survivor.submit(self.database.command, {verb: collection, part: command[part][:documents]}).result()
            return True

        assert self._dies(is_fatal, act), f"Nothing was written to {collection}"

    def _dies(self, is_fatal, act):
        try:
            with dying_at(is_fatal):
                act()
        except Death:
            self.database.leases.update_many({}, {"$set": {"until": 0}})
            return True
        return False

    def doctors_report(self):
        """With no Slack tokens, which is a fault of its own."""
        return self.intake("doctor", status=2).out

    def recover(self):
        """What the next process to start does: finish the decisions that were interrupted."""
        self.restart()
        roll_forward(self.context)

    @contextmanager
    def with_large_sources(self):
        """Every source counts as large, and is reviewed as in a serving bot: it catches up only when told to."""
        self.context = replace(self.context, has_workers=True)
        with (
            limit("listings in a large source", 0),
            limit("documents that are read whole", 0),
            instead_of("handing work to a worker", lambda workers, context, work, check=None: work(context)),
        ):
            yield

    def reviewers_pause(self):
        self.clock.advance(seconds=10)
        catch_up(self.context)

    def source_is_busy(self, source=SOURCE):
        """For the length of the block, as if another process were working on it."""
        return self.context.store.leases.hold(f"source:{source}")

    def expire_old_records(self, before=None):
        """As the bot does once they are older than INTAKE_KEEP_DAYS. By default, all are."""
        self.context.store.expire(before or self.clock() + timedelta(days=1))

    # Setting up

    def declare_fields(self, declarations):
        self.restart(INTAKE_FIELDS=str(self.write("fields.yml", declarations)))

    def use_collection(self, documents=(), **mapping):
        """Point the bot at the team's own collection, `courses`."""
        path = self.write("catalogue.yml", yaml.safe_dump({"collection": "courses", **mapping}))
        self.collection = self.database.courses
        if documents:
            self.collection.insert_many(documents)
        self.restart(INTAKE_CATALOGUE=str(path))

    def source_file(self, name=SOURCE, **settings):
        fields = {"name": "h3", "intake": ".start", "fee": ".fee"}
        basics = {"name": name, "url": self.university.url(f"/{name.replace(' ', '-')}/"), "delay": 0}
        return yaml.safe_dump(basics | {"item": "li.course", "fields": fields} | settings)

    def add_source(self, name=SOURCE, **settings):
        self.save_source(self.source_file(name, **settings))

    def save_source(self, text):
        """Word for word, as Slack's editor does."""
        save_source(self.context, read_one_source(text, self.context.fields), "setup", text)

    def site_lists(self, *courses, source=SOURCE):
        """Each course is a name, or a dict with a name, an intake and a fee."""
        listed = [
            {"intake": SEPTEMBER} | ({"name": course} if isinstance(course, str) else course) for course in courses
        ]
        self.university[f"/{source.replace(' ', '-')}/"] = course_list(listed)
        if not self.source(source):
            self.add_source(source)

    def catalogue_holds(self, *courses, source=SOURCE):
        basics = {"source": source, "intake_month": 9, "intake_year": NEXT_YEAR, "aliases": [], "active": True}
        self.collection.insert_many(basics | ({"name": one} if isinstance(one, str) else one) for one in courses)

    # Looking

    def source(self, name=SOURCE):
        return self.context.store.sources.get(name)

    def source_names(self):
        return sorted(self.database.sources.distinct("_id"))

    def stored(self, name):
        [document] = self.collection.find({"name": name})
        return document

    def active(self):
        return sorted(self.collection.find({"active": {"$ne": False}}), key=lambda document: str(document["_id"]))

    def findings(self, state="open"):
        found = self.context.store.findings.get_many(self.database.findings.distinct("_id", {"state": state}))
        return sorted(found, key=lambda finding: (finding.result.listing.name, finding.id))

    def asked(self):
        return [(finding.kind.value, finding.result.listing.name) for finding in self.findings()]

    def finding(self, name):
        [finding] = [finding for finding in self.findings() if finding.result.listing.name == name]
        return finding

    def matches(self, source=SOURCE):
        """Each listing of the last good scrape that is paired now, with its `site` and `catalogue` sides."""
        return [result for result in compare_source(self.context, source).results if result.site and result.catalogue]

    def cards(self):
        return queue_for(self.context, Viewer(FIRST), QueueFilter(everything=True), limit=50).cards

    def groups(self):
        return [card for card in self.cards() if isinstance(card, GroupCard)]

    def card_for(self, finding):
        return load_cards(self.context, [CardRef("finding", finding.id)])[0]

    def redrawn(self, group):
        return load_cards(self.context, [CardRef("group", group.roster.id)])[0]

    def card_blocks(self):
        """The queue's cards, as Slack would be sent them."""
        return card_list(self.cards())

    def alias_targets(self, finding):
        return [option.target for option in alias_options(self.context, finding.id, "")]

    def decisions(self, receipt=None):
        """Oldest first: all of them, or one click's."""
        stored = self.context.store.decisions
        if receipt:
            return [decision for batch in receipt.batches for decision in stored.of_click(batch)]
        return sorted(stored.get_many(self.database.decisions.distinct("_id")), key=lambda one: (one.at, one.position))

    # Running and deciding

    def run(self, source=SOURCE, **options):
        return run_here(self.context, source, "setup", threading.Event(), lambda step: None, **options)

    def accept(self, held):
        return self.run(held.source, accepts=Acceptance(held.scraped, held.holds))

    def ask_for_run(self, source=SOURCE, *, in_terminal=False):
        """Leaves the run waiting for a process to start it. Returns the `run`, and whether it `is_new`."""
        trigger = Trigger.TERMINAL if in_terminal else Trigger.PERSON
        return request_run(self.context, source, trigger, Asker(FIRST, CHANNEL))

    def ask_to_run_all(self):
        request_sweep(self.context, Asker(FIRST, CHANNEL))

    def cancel(self, run_id):
        cancel(self.context, self.context.store.runs.get(run_id), FIRST)

    def pause(self, source=SOURCE):
        set_paused(self.context, self.source(source), True, FIRST)

    def resume(self, source=SOURCE):
        set_paused(self.context, self.source(source), False, FIRST)

    def decide(self, finding, action, target="", by=FIRST, **corrections):
        finding = self.finding(finding) if isinstance(finding, str) else finding
        choice = Choice(finding.id, finding.fingerprint, Action(action), target, corrections=(*corrections.items(),))
        return review.decide(self.context, choice, Reviewer(by))

    def decide_together(self, findings, action):
        """In one batch, as a workbook does."""
        choices = [Choice(finding.id, finding.fingerprint, Action(action)) for finding in findings]
        return submit(self.context, {findings[0].source: choices}, Reviewer(FIRST), "a workbook")

    def decide_group(self, group, action="confirm", unticked=()):
        return review.decide_group(self.context, group.roster.id, Action(action), Reviewer(FIRST), frozenset(unticked))

    def keep_as_rule(self, group):
        return review.keep_as_rule(self.context, group.roster.id, Reviewer(FIRST))

    def approve_fee_rises(self, finding, percent, everywhere=False):
        """Gives a standing approval on the finding's card, which confirms that card too."""
        card, kind = ("finding", finding.id, finding.fingerprint), Rise("fee", percent)
        return approvals.approve(self.context, *card, kind, everywhere, Reviewer(FIRST))[1]

    def undo(self, what, group=None):
        """A click's receipt, or one decision. With a group, it is the Undo on that group's card."""
        reference = what.batches[0] if hasattr(what, "batches") else what.id
        return review.undo(self.context, reference, Reviewer(SECOND), group.roster.id if group else "")

    def write_pending(self):
        return review.write_pending(self.context, Reviewer(SECOND))
