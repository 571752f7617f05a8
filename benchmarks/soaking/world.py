"""The bot in a process of its own, with its database, its Slack, sites that keep changing, and reviewers."""

import itertools
import json
import math
import os
import random
import signal
import time
from contextlib import ExitStack, suppress
from typing import NamedTuple

import psutil
from bson import ObjectId
from pymongo import MongoClient
from pymongo.errors import ConnectionFailure

from benchmarks.soaking.process import BotProcess
from benchmarks.soaking.sites import APPROVED_PERCENT, SOURCES, Sites
from benchmarks.soaking.upgrade import Upgrade
from storage.embedded.client import embedded_uri
from tests.support.catalogues import course, use_courses
from tests.support.format_1 import MADE
from tests.support.mongo import Mongod
from tests.support.site import Site
from tests.support.slack.local import LocalSlack
from tests.support.team import Team

PAGE_SECONDS = 2
RUN_SECONDS = 2.5
SETTLE_SECONDS = 240
MODAL_SECONDS = 10
# Each click is by another person, so that what they were told is plainly about that click.
REVIEWERS = [f"U{number}" for number in range(10_000)]
APPROVER = "U0APPROVER"
UNIVERSITIES = {source: ObjectId(f"{number:024x}") for number, source in enumerate(SOURCES, 1)}


class Click(NamedTuple):
    user: str
    subject: str
    """A finding's id, or a group's."""
    acknowledged: bool


class World:
    def __init__(self, seed, folder, mongod, minutes):
        """`mongod` is a binary, or None for the embedded database. Faults stop after `minutes`."""
        self.seed, self._chance, self._folder, self._binary = seed, random.Random(seed), folder, mongod
        self._deadline, self._reviewers = time.monotonic() + minutes * 60, iter(REVIEWERS)
        self.clicks, self.last_runs_asked_at = [], None
        self.source_files = {}
        """For each source, the files that people have stored or accepted since its site was last redesigned."""

    def __enter__(self):
        with ExitStack() as stack:
            if self._binary:
                self._mongod = stack.enter_context(Mongod(self._binary, self._folder / "mongod"))
            self._server = self._mongod.uri if self._binary else stack.enter_context(embedded_uri(self._folder))
            self.slack, site = stack.enter_context(LocalSlack()), stack.enter_context(Site())
            self._team = team = stack.enter_context(Team(self._server + "soak", site, self._folder))
            self.database, self.sites = team.database, Sites(site, self._chance)
            use_courses(team, sources=MADE["sources"] | {name: str(value) for name, value in UNIVERSITIES.items()})
            reviewers = {"INTAKE_REVIEWERS": ",".join([APPROVER, *REVIEWERS])}
            self.bot = BotProcess(self._folder, team.env | self.slack.env | reviewers)
            stack.callback(self.bot.kill)
            self.upgrade = Upgrade(team, self.bot)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def has_time(self):
        return time.monotonic() < self._deadline

    def pause(self, seconds):
        time.sleep(max(min(seconds, self._deadline - time.monotonic()), 0))

    def wait_for(self, condition, seconds=math.inf):
        """What the condition gave. It is false if those seconds, or the soak's time, ran out first."""
        give_up_at = time.monotonic() + seconds
        while True:
            found = None
            with suppress(ConnectionFailure):  # Another fault may be restarting the database.
                found = condition()
            if found or not self.has_time() or time.monotonic() >= give_up_at:
                return found
            time.sleep(0.1)

    # What people do

    def open_for_business(self):
        """Add the soak's own sources to the upgraded database, start the bot, and approve small fee rises."""
        self._team.collection.insert_many(
            course(each.name, uni={"id": UNIVERSITIES[each.source]}, fees={"intl": each.fee})
            for each in self.sites.courses
        )
        settings = {"next": "a.next::attr(href)", "limits": {"seconds": PAGE_SECONDS, "megabytes": 1}}
        for source in SOURCES:
            self._team.add_source(
                source, every="1 minute", channel=self.slack.add_channel(_channel(source)), **settings
            )
            self.source_files[source] = {self.stored_file(source)}
        first_rise = self.sites.raise_a_fee(SOURCES[0], 2)
        self._start_bot()
        self.wait_for(lambda: self._approve_on_card_of(first_rise.name))
        # A redesign can be mended only from a good scrape.
        self.wait_for(lambda: not self.database.sources.find_one({"last_good_at": None}))

    def keep_running(self, calm):
        for source in itertools.cycle(SOURCES):
            self.sites.change(source)
            self._ask_for_run(source)
            if calm.wait(RUN_SECONDS):
                return

    def keep_clicking(self, calm):
        """Two of these often go for the same card."""
        chance = random.Random(self._chance.random())
        while not calm.wait(chance.uniform(0.1, 1)) and (user := next(self._reviewers, None)):
            if card := self._newest(_answers):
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
        return self.database.sources.distinct(
            "_id", {"_id": {"$in": SOURCES}, "last_good_at": {"$gte": self.last_runs_asked_at}}
        )

    def stored_file(self, source):
        return self.database.sources.find_one({"_id": source})["text"]

    # What goes wrong

    def kill_upgrade(self):
        return self.upgrade.interrupt(self.wait_for)

    def kill_bot(self):
        self.bot.kill()
        self._start_bot()
        return True

    def kill_child(self, candidates):
        """`candidates` lists some of the bot's descendants. No other process is ever touched."""
        while children := self.wait_for(candidates):
            with suppress(psutil.NoSuchProcess):
                random.choice(children).kill()
                return True
        return False

    def redesign_a_site(self):
        """It has struck once a reviewer has accepted a mended source, and that has had a good run."""
        source = self.sites.redesign()
        before, self.source_files[source] = self.wait_for(lambda: self.stored_file(source)), set()
        if not self.wait_for(lambda: self.stored_file(source) != before or self._accept_repair(source)):
            return False
        since = {"_id": source, "last_good_at": {"$gt": self._team.clock()}}
        return bool(self.wait_for(lambda: self.database.sources.find_one(since)))

    def restart_database(self, kill):
        if self._binary:
            self._mongod.kill() if kill else self._mongod.stop()
            self._mongod.start()
            return True
        pid = self._embedded_pid()
        os.kill(pid, signal.SIGKILL)  # It has no gentler way to stop while it is in use.
        return self.wait_for(lambda: self._embedded_pid() not in (pid, None))  # `embedded_uri` starts it again.

    def _embedded_pid(self):
        with suppress(ConnectionFailure), MongoClient(self._server, serverSelectionTimeoutMS=5000) as client:
            return client.admin.command("serverStatus")["pid"]

    def _newest(self, is_wanted, sources=SOURCES):
        """Of the messages in those sources' channels. What is asked about the earlier sources is left alone."""
        channels = {_channel(source) for source in sources}
        with self.slack.workspace.lock:
            messages = (message for message in reversed(self.slack.messages()) if message.channel in channels)
            return next((message.snapshot() for message in messages if is_wanted(message)), None)

    def _approve_on_card_of(self, name):
        """One try. True once the approval is stored."""
        approver = self.slack.user(APPROVER)
        if card := self._newest(lambda message: name in message and _answers(message)):
            approver.select("Approve such changes in advance", card)
            if self._gets_a_form(approver):
                approver.select(f"{APPROVED_PERCENT}%")
                approver.select("All sources")
                approver.submit()
        return self.wait_for(lambda: self.database.standing_approvals.find_one({}), MODAL_SECONDS if card else 0)

    def _accept_repair(self, source):
        """One try, by a reviewer who accepts whatever is offered. It returns nothing, since any step may be lost."""
        if message := self._newest(lambda message: "Compare…" in message.buttons, [source]):
            reviewer = self.slack.user(next(self._reviewers))
            reviewer.click("Compare…", message)
            if self._gets_a_form(reviewer) and (offer := self._team.source(source).offer):
                self.source_files[source].add(offer.text)
                reviewer.submit()
        self.pause(1)

    def _gets_a_form(self, person):
        """False if their window never opens, or shows a refusal."""
        is_loaded = self.wait_for(lambda: person.modal and "Loading" not in person.modal, MODAL_SECONDS)
        return is_loaded and "submit" in person.modal.definition

    def _ask_for_run(self, source):
        self.slack.user("U0ASKER").command(f"/intake run {source}", channel=_channel(source))

    def _start_bot(self):
        opened = self.slack.connections_opened
        self.bot.start()
        self.wait_for(lambda: self.slack.connections_opened > opened or self.bot.status() is not None)


def _channel(source):
    return f"C0{source.upper()}"


def _answers(message):
    return [label for label in message.buttons if label.startswith(("Confirm", "Reject"))]
