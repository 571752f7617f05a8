"""A generated estate on loopback: its sites, its database, a local Slack, and the real `intake` command."""

import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from pymongo import MongoClient

from benchmarks.generate import FIELDS, Columns, write_csv
from benchmarks.usage import Usage, measuring
from storage.embedded.client import embedded_uri
from tests.support.mongo import Mongod
from tests.support.site import Site
from tests.support.slack.local import LocalSlack

REVIEWER = "U0BENCH"
PER_PAGE = 500
SETTLE_SECONDS = 3
"""So that starting up is no part of any figure."""
FACTS = FIELDS[4:]


class World:
    """The database is the mongod that TEST_MONGOD names, or else the embedded one."""

    def __enter__(self) -> "World":
        stack = self._stack = ExitStack()
        self.folder = Path(stack.enter_context(TemporaryDirectory()))
        if binary := os.environ.get("TEST_MONGOD"):
            uri, self.server = stack.enter_context(Mongod(binary, self.folder / "mongod")).uri, "mongod"
        else:
            uri, self.server = stack.enter_context(embedded_uri(self.folder)), "the embedded database"
        self.database = stack.enter_context(MongoClient(uri)).intake
        self.site, self.slack = stack.enter_context(Site()), stack.enter_context(LocalSlack())
        self.reviewer = self.slack.user(REVIEWER)
        outside = {name: value for name, value in os.environ.items() if not name.startswith("INTAKE_")}
        self._env = (
            outside | self.slack.env | {"MONGODB_URI": uri if binary else "", "INTAKE_DATA_DIR": str(self.folder)}
        )
        self._env |= {"INTAKE_ALLOW_HOSTS": "127.0.0.0/8", "INTAKE_REVIEWERS": REVIEWER}
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def fill(self, site: Columns, catalogue: Columns) -> Usage:
        """Publish the site's listings, add their sources, and import the catalogue. Returns the import's cost."""
        items = defaultdict(list)
        for _, source, name, url, *facts in zip(*site.values(), strict=True):
            cells = "".join(f'<p class="{field}">{escape(fact)}</p>' for field, fact in zip(FACTS, facts, strict=True))
            items[source].append(f'<li><a href="{url}">{escape(name)}</a>{cells}</li>')
        sources = [self._publish(source, listed) for source, listed in items.items()]
        for start in range(0, len(sources), 1000):
            self.add_sources(yaml.safe_dump_all(sources[start : start + 1000]))
        return self.import_listings(catalogue)

    def add_sources(self, text: str) -> None:
        (self.folder / "sources.yml").write_text(text)
        self.intake("source", "add", "sources.yml")

    def import_listings(self, catalogue: Columns) -> Usage:
        write_csv(catalogue, self.folder / "catalogue.csv")
        return self.intake("import", "catalogue.csv")

    def intake(self, *words: str) -> Usage:
        process = self._start(*words)
        with measuring(process.pid) as usage:
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # Its figures go once it is reaped.
        self._check_end(process)
        return usage

    def draft(self, url: str, name: str) -> str:
        """The source file that the bot learns for a site."""
        command = [sys.executable, "-m", "bot.cli", "source", "detect", url, "--name", name]
        return subprocess.run(
            command, env=self._env, cwd=self.folder, capture_output=True, text=True, check=True
        ).stdout

    @contextmanager
    def serving(self) -> Iterator[None]:
        self._bot = self._start("serve")
        try:
            self.slack.wait_for(lambda: self.slack.connections, timeout=120)
            time.sleep(SETTLE_SECONDS)
            yield
        finally:
            self._bot.terminate()
        self._check_end(self._bot)

    def sweep(self) -> Usage:
        """`/intake run all`, until its last run has been wrapped up."""
        runs = self.database.runs
        expected = runs.estimated_document_count() + self.database.sources.estimated_document_count()
        with measuring(self._bot.pid) as usage:
            self.reviewer.command("/intake run all")
            while runs.estimated_document_count() < expected or runs.find_one({"occupies": {"$gt": ""}}):
                time.sleep(max(0.1, expected / 2000))
        assert not (bad := runs.find_one({"status": {"$ne": "ok"}})), bad["reasons"]
        return usage

    def _publish(self, source: str, items: list[str]) -> dict[str, object]:
        for page, start in enumerate(range(0, len(items), PER_PAGE)):
            onward = f'<a rel="next" href="{page + 1}">Next</a>' if start + PER_PAGE < len(items) else ""
            self.site[f"/{source}/{page}"] = f"<ul>{''.join(items[start : start + PER_PAGE])}</ul>{onward}"
        fields = {"name": "a", "url": "a::attr(href)", **{field: f".{field}" for field in FACTS}}
        paging = {"url": self.site.url(f"/{source}/0"), "next": "a[rel=next]::attr(href)", "delay": 0}
        return {"name": source, "item": "li", "fields": fields, **paging}

    def _start(self, *words: str) -> subprocess.Popen[bytes]:
        with (self.folder / "log").open("w") as log:
            command = [sys.executable, "-m", "bot.cli", *words]
            return subprocess.Popen(command, env=self._env, cwd=self.folder, stdout=log, stderr=log)

    def _check_end(self, process: subprocess.Popen[bytes]) -> None:
        assert process.wait() == 0, (self.folder / "log").read_text()[-3000:]
