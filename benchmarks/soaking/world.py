"""The bot in a process of its own, with its database, its Slack, sites that keep changing, and reviewers."""

import itertools
import json
import os
import random
import signal
import string
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

from pymongo import MongoClient
from pymongo.errors import ConnectionFailure

from storage.embedded.client import embedded_uri
from tests.support.mongo import Mongod
from tests.support.site import Site, course_list
from tests.support.slack.local import LocalSlack
from tests.support.team import SEPTEMBER, Team

SOURCES = ("north", "south", "east", "west")
COURSES = 40
# So few that losing them is no sharp drop: only noticing that the page failed can save them.
ON_SECOND_PAGE = 3
PAGE_SECONDS = 2
RUN_SECONDS = 2.5
SETTLE_SECONDS = 240
# Each click is by another person, so that what they were told is plainly about that click.
REVIEWERS = [f"U{number}" for number in range(10_000)]


@dataclass
class Course:
    """It changes once at most, so that its right state in the catalogue follows from one decision."""

    source: str
    name: str
    fee: str
    change: str = ""
    """The kind of finding that it should raise."""
    new_fee: str = ""


class Click(NamedTuple):
    user: str
    subject: str
    """A finding's id, or a group's."""
    acknowledged: bool


class World:
    def __init__(self, seed, folder, mongod, deadline):
        self._chance, self._folder, self._binary, self._deadline = random.Random(seed), folder, mongod, deadline
        self._reviewers, self._broken, self._bot = iter(REVIEWERS), {}, None
        self.courses = [self._new_course(source) for source in SOURCES for _ in range(COURSES)]
        self.clicks, self.exits, self.last_runs_asked_at = [], [], None

    def __enter__(self):
        with ExitStack() as stack:
            if self._binary:
                self._mongod = stack.enter_context(Mongod(self._binary, self._folder / "mongod"))
            self._server = self._mongod.uri if self._binary else stack.enter_context(embedded_uri(self._folder))
            self.slack, site = stack.enter_context(LocalSlack()), stack.enter_context(Site())
            self._team = stack.enter_context(Team(self._server + "soak", site, self._folder))
            self.database = self._team.database
            for source in SOURCES:
                self._open(source, site)
            self._start_bot()
            stack.callback(self._stop_bot)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def has_time(self):
        return time.monotonic() < self._deadline

    def pause(self, seconds):
        time.sleep(max(min(seconds, self._deadline - time.monotonic()), 0))

    def wait_for(self, condition):
        """False if the soak's time ran out first."""
        while not (is_so := bool(condition())) and self.has_time():
            time.sleep(0.1)
        return is_so

    # What people do

    def keep_running(self, calm):
        for source in itertools.cycle(SOURCES):
            self._change(source)
            self._ask_for_run(source)
            if calm.wait(RUN_SECONDS):
                return

    def keep_clicking(self, calm):
        """Two of these often go for the same card."""
        chance = random.Random(self._chance.random())
        while not calm.wait(chance.uniform(0.1, 1)) and (user := next(self._reviewers, None)):
            with self.slack.workspace.lock:
                cards = (message.snapshot() for message in reversed(self.slack.messages()) if _answers(message))
                card = next(cards, None)
            if card:
                label = chance.choice(
                    [label for label in _answers(card) if label.startswith("Confirm")] * 2 + _answers(card)
                )
                ack = self.slack.user(user).click(label, card, nth=0)
                self.clicks.append(
                    Click(user, json.loads(ack.envelope["payload"]["actions"][0]["value"])[0], ack.acked)
                )

    def settle(self):
        """With the faults over, let the bot catch up, then run each source once more."""
        self._deadline = time.monotonic() + SETTLE_SECONDS
        self.slack.heal()
        self.wait_for(lambda: self.slack.connections and not self.unfinished("runs"))
        self.last_runs_asked_at = self._team.clock()
        for source in SOURCES:
            self._ask_for_run(source)
        self.wait_for(lambda: len(self.lately_scraped()) == len(SOURCES))
        self.wait_for(lambda: not any(map(self.unfinished, ("runs", "batches", "outbox"))))

    def unfinished(self, collection):
        queries = {"runs": {"occupies": {"$exists": True}}, "batches": {"state": {"$ne": "done"}}}
        return self.database[collection].distinct("_id", queries.get(collection, {"owed": True}))

    def lately_scraped(self):
        return self.database.sources.distinct("_id", {"last_good_at": {"$gte": self.last_runs_asked_at}})

    # What goes wrong

    def kill_bot(self):
        if self._bot.poll() is not None:
            self.exits.append(self._bot.returncode)
        self._bot.kill()
        self._bot.wait()
        self._start_bot()
        return True

    def restart_database(self, kill):
        if self._binary:
            self._mongod.kill() if kill else self._mongod.stop()
            self._mongod.start()
            return True
        pid = self._embedded_pid()
        os.kill(pid, signal.SIGKILL)  # It has no gentler way to stop while it is in use.
        return self.wait_for(lambda: self._embedded_pid() not in (pid, None))  # `embedded_uri` starts it again.

    @contextmanager
    def second_page_broken(self, page):
        """On one of the sites. Yields the requests that have had the broken page."""
        requests = []
        self._broken[page] = self._chance.choice(SOURCES), requests
        try:
            yield requests
        finally:
            del self._broken[page]

    def _embedded_pid(self):
        with suppress(ConnectionFailure), MongoClient(self._server, serverSelectionTimeoutMS=5000) as client:
            return client.admin.command("serverStatus")["pid"]

    def _open(self, source, site):
        courses = [course for course in self.courses if course.source == source]
        self._team.catalogue_holds(*({"name": course.name, "fee": course.fee} for course in courses), source=source)
        site[f"/{source}/"] = lambda _: course_list(self._listed(source)[ON_SECOND_PAGE:], f"/{source}/2")
        site[f"/{source}/2"] = lambda request: self._second_page(source, request)
        settings = {"next": "a.next::attr(href)", "limits": {"seconds": PAGE_SECONDS, "megabytes": 1}}
        self._team.add_source(source, every="1 minute", channel=self.slack.add_channel(_channel(source)), **settings)

    def _second_page(self, source, request):
        for page, (broken, requests) in list(self._broken.items()):
            if broken == source:
                requests.append(request)
                return page()
        return course_list(self._listed(source)[:ON_SECOND_PAGE])

    def _listed(self, source):
        return [
            {"name": course.name, "intake": SEPTEMBER, "fee": course.new_fee or course.fee}
            for course in self.courses
            if course.source == source and course.change != "deleted"
        ]

    def _new_course(self, source, change=""):
        words = ("".join(self._chance.choices(string.ascii_lowercase, k=9)).title() for _ in range(2))
        return Course(source, f"MSc {' '.join(words)}", f"£{self._chance.randrange(10_000, 20_000):,}", change)

    def _change(self, source):
        """The second page's courses never change, and the list never shrinks for long."""
        untouched = [course for course in self.courses if course.source == source and not course.change]
        kind = self._chance.choice(["new", "new", "modified", "deleted"])
        if kind == "new" or len(untouched) == ON_SECOND_PAGE:
            self.courses.append(self._new_course(source, "new"))
        elif kind == "modified":
            untouched[-1].change, untouched[-1].new_fee = kind, f"£{self._chance.randrange(20_000, 30_000):,}"
        elif len(self._listed(source)) >= COURSES:
            untouched[-1].change = kind

    def _ask_for_run(self, source):
        self.slack.user("U0ASKER").command(f"/intake run {source}", channel=_channel(source))

    def _start_bot(self):
        outside = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        env = {name: value for name, value in outside.items() if not name.startswith(("SLACK_", "INTAKE_"))}
        env |= self._team.env | self.slack.env | {"INTAKE_REVIEWERS": ",".join(REVIEWERS)}
        opened = self.slack.connections_opened
        with (self._folder / "serve.log").open("a") as log:
            command = [sys.executable, "-m", "bot.cli", "serve"]
            self._bot = subprocess.Popen(command, env=env, cwd=self._folder, stdout=log, stderr=log)
        self.wait_for(lambda: self.slack.connections_opened > opened or self._bot.poll() is not None)

    def _stop_bot(self):
        self._bot.kill()
        self._bot.wait()

    def unexpected_exits(self):
        return self.exits + ([] if self._bot.poll() is None else [self._bot.returncode])


def _channel(source):
    return f"C0{source.upper()}"


def _answers(message):
    return [label for label in message.buttons if label.startswith(("Confirm", "Reject"))]
