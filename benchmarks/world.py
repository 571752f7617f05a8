"""A generated estate on loopback: its sites, its database, a local Slack, and the real `intake` command."""

import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import yaml
from pymongo import MongoClient

from benchmarks.generate import FIELDS, Columns, write_csv
from storage.embedded.client import embedded_uri
from tests.support.mongo import Mongod
from tests.support.site import Site
from tests.support.slack.local import LocalSlack

REVIEWER = "U0BENCH"
PER_PAGE = 500
FACTS = FIELDS[4:]


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of the bot's CPU), peak {self.peak_mib:,.0f} MiB"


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
        self._env = outside | self.slack.env | {"MONGODB_URI": uri, "INTAKE_DATA_DIR": str(self.folder)}
        self._env |= {"INTAKE_ALLOW_HOSTS": "127.0.0.1", "INTAKE_REVIEWERS": REVIEWER}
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
            (self.folder / "sources.yml").write_text(yaml.safe_dump_all(sources[start : start + 1000]))
            self.intake("source", "add", "sources.yml")
        write_csv(catalogue, self.folder / "catalogue.csv")
        return self.intake("import", "catalogue.csv")

    def intake(self, *words: str) -> Usage:
        start = time.perf_counter()
        return self._usage(self._start(*words), start)

    @contextmanager
    def serving(self) -> Iterator[list[Usage]]:
        """Yields a list that holds the bot's usage once it has stopped."""
        process, usage = self._start("serve"), []
        try:
            self.slack.wait_for(lambda: self.slack.connections, timeout=120)
            start = time.perf_counter()
            yield usage
        finally:
            process.terminate()
        usage.append(self._usage(process, start))

    def wait_for_runs(self, count: int) -> None:
        while self.database.runs.estimated_document_count() < count or self.database.runs.find_one(
            {"occupies": {"$gt": ""}}
        ):
            time.sleep(1)
        assert not self.database.runs.find_one({"status": {"$ne": "ok"}}), "a run was not ok"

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

    def _usage(self, process: subprocess.Popen[bytes], start: float) -> Usage:
        # A child's own rusage starts from its parent's peak, so the kernel's figure for the process is read instead.
        peak_kib = done = 0
        while not done:
            if found := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                peak_kib = int(found[1])
            time.sleep(0.02)
            done, status, used = os.wait4(process.pid, os.WNOHANG)
        process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode == 0, (self.folder / "log").read_text()[-3000:]
        return Usage(time.perf_counter() - start, used.ru_utime + used.ru_stime, peak_kib / 1024)
