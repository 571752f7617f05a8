"""A team with a database, a university to watch, a clock that tests can move, and every door to the bot."""

import json
import os
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import yaml
from pymongo import MongoClient

from bot.service import Service
from bot.settings import Settings
from bot.wiring import open_context
from bot.workflow.decisions import review
from bot.workflow.decisions.batches import Reviewer
from bot.workflow.findings.queue import QueueFilter, Viewer, queue_for
from bot.workflow.runs.foreground import run_here
from bot.workflow.sources.stored import read_one_source, save_source
from matching.model.decision import Choice
from matching.model.finding import Action
from scraping.health import Acceptance
from tests.support.site import course_list

SOURCE = "northfield"
FIRST, SECOND, VISITOR = "U0FIRST", "U0SECOND", "U0VISITOR"
NEXT_YEAR = datetime.now(UTC).year + 1
SEPTEMBER = f"September {NEXT_YEAR}"
SUBJECTS = (
    "Accounting", "Biology", "Chemistry", "Dance", "Economics", "Film", "Geology", "History", "Italian",
    "Journalism", "Kinesiology", "Law", "Music", "Nursing", "Optometry", "Physics", "Robotics", "Statistics",
)  # fmt: skip


def course_names(count):
    """Distinct, and no two alike but for the order of their words."""
    size = len(SUBJECTS)
    return [
        f"MSc {SUBJECTS[n % size]}"
        + (f" Pathway {chr(ord('A') + n // size % 26)}{n // size // 26}" if n >= size else "")
        for n in range(count)
    ]


class Clock:
    """Runs with real time, and can be moved."""

    def __init__(self):
        self.offset = timedelta()

    def __call__(self):
        return datetime.now(UTC) + self.offset

    def advance(self, **interval):
        self.offset += timedelta(**interval)

    def set(self, moment):
        self.offset = moment - datetime.now(UTC)


@dataclass
class Bot:
    slack: object
    service: Service
    database: object
    first: object
    second: object
    visitor: object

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


class Team:
    def __init__(self, uri, university, folder):
        self.university, self.folder, self.clock = university, folder, Clock()
        self.env = {
            "MONGODB_URI": uri,
            "INTAKE_ALLOW_HOSTS": "127.0.0.1",
            "INTAKE_DATA_DIR": str(folder / "data"),
            "INTAKE_REVIEWERS": f"{FIRST},{SECOND}",
        }
        self._stack = ExitStack()
        self.database = self._stack.enter_context(MongoClient(uri, tz_aware=True)).get_default_database()
        self.collection = self.database.listings
        self.context = self.new_context()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stack.close()

    def settings(self, **env):
        values = self.env | env
        return Settings(
            **{name.removeprefix("INTAKE_").lower() if "INTAKE_" in name else name: values[name] for name in values}
        )

    def new_context(self, **env):
        """What another process would have: its own connections and caches."""
        return replace(self._stack.enter_context(open_context(self.settings(**env))), now=self.clock)

    def use_collection(self, documents=(), **mapping):
        """Point the bot at the team's own collection, `courses`."""
        path = self.folder / "catalogue.yml"
        path.write_text(yaml.safe_dump({"collection": "courses", **mapping}))
        self.env["INTAKE_CATALOGUE"] = str(path)
        self.collection = self.database.courses
        if documents:
            self.collection.insert_many(documents)
        self.context = self.new_context()

    def source_file(self, name=SOURCE, **settings):
        fields = {"name": "h3", "intake": ".start", "fee": ".fee"}
        basics = {"name": name, "url": self.university.url(f"/{name.replace(' ', '-')}/"), "delay": 0}
        return yaml.safe_dump(basics | {"item": "li.course", "fields": fields} | settings)

    def add_source(self, name=SOURCE, **settings):
        text = self.source_file(name, **settings)
        save_source(self.context, read_one_source(text, self.context.fields), "setup", text)

    def site_lists(self, *courses, source=SOURCE):
        """Each course is a name, or a dict with a name, an intake and a fee."""
        listed = [
            {"intake": SEPTEMBER} | ({"name": course} if isinstance(course, str) else course) for course in courses
        ]
        self.university[f"/{source.replace(' ', '-')}/"] = course_list(listed)
        if not self.context.store.sources.get(source):
            self.add_source(source)

    def catalogue_holds(self, *courses, source=SOURCE):
        basics = {"source": source, "intake_month": 9, "intake_year": NEXT_YEAR, "aliases": [], "active": True}
        self.collection.insert_many(basics | ({"name": one} if isinstance(one, str) else one) for one in courses)

    def stored(self, name):
        [document] = self.collection.find({"name": name})
        return document

    def active(self):
        return sorted(self.collection.find({"active": {"$ne": False}}), key=lambda document: str(document["_id"]))

    def run(self, source=SOURCE, **options):
        return run_here(self.context, source, "setup", threading.Event(), lambda step: None, **options)

    def accept(self, held):
        return self.run(held.source, accepts=Acceptance(held.scraped, held.holds))

    def findings(self, state="open"):
        found = self.context.store.findings.get_many(self.database.findings.distinct("_id", {"state": state}))
        return sorted(found, key=lambda finding: (finding.result.listing.name, finding.id))

    def asked(self):
        return [(finding.kind.value, finding.result.listing.name) for finding in self.findings()]

    def finding(self, name):
        [finding] = [finding for finding in self.findings() if finding.result.listing.name == name]
        return finding

    def decide(self, finding, action, target="", by=FIRST):
        finding = self.finding(finding) if isinstance(finding, str) else finding
        return review.decide(
            self.context, Choice(finding.id, finding.fingerprint, Action(action), target), Reviewer(by)
        )

    def undo(self, receipt):
        return review.undo(self.context, receipt.batches[0], Reviewer(SECOND))

    def cards(self):
        return queue_for(self.context, Viewer(FIRST), QueueFilter(everything=True), limit=50).cards

    @contextmanager
    def serving(self, slack, pace=0.0, **env):
        env = slack.env | env
        service = Service(self.settings(**env), self.new_context(**env), pace=pace, ping_seconds=0.5)
        connected = slack.connections
        thread = threading.Thread(target=service.run, daemon=True)
        thread.start()
        try:
            slack.wait_for_connection(connected + 1)
            yield Bot(slack, service, self.database, *map(slack.user, (FIRST, SECOND, VISITOR)))
        finally:
            service.stop()
            thread.join(60)

    def start(self, *words, **env):
        """The real command, in a process of its own."""
        return subprocess.Popen(
            [sys.executable, "-m", "bot.cli", *map(str, words)],
            env={name: value for name, value in (os.environ | self.env | env).items() if value is not None},
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def intake(self, *words, status=0, **env):
        process = self.start(*words, **env)
        process.out, process.err = process.communicate(timeout=150)
        assert process.returncode == status, process.out + process.err
        assert "Traceback" not in process.err
        return process

    def json(self, *words, status=0, **env):
        return json.loads(self.intake(*words, "--json", status=status, **env).out)
