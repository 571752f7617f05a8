"""What no user can arrange: a bug at a chosen step, and a limit low enough for a small test to reach.

Each is found by its name in every module that holds it. A worker process sees none of them.
"""

import importlib
import pkgutil
from contextlib import ExitStack, contextmanager
from functools import cache
from unittest.mock import Mock, patch

import pytest

from bot.slack.views.blocks import Post
from matching.errors import IntakeError

PACKAGES = ("bot", "matching", "scraping", "storage")
PROGRAMS = ("__main__", "embedded.server")

STEPS = {
    "opening the database": "open_database",
    "finding the embedded database": "is_available",
    "handing work to a worker": "in_worker",
    "reconciling": "SourceReconciliation",
    "parsing pages": "_parse_together",
    "telling a public address": "is_public",
    "looking at deleted pages": "check_deleted_pages",
    "judging a scrape": "judge_run",
    "reporting a run": "wrap_up",
    "recording a click": "Batches.add",
    "planning a decision": "Planner.plan",
    "reading the history": "history",
    "searching for an alias": "alias_options",
    "drawing the digest": "digest_post",
    "making the doctor's samples": "make_samples",
}
LIMITS = {
    "rows in a sheet": "SHEET_ROWS",
    "ids in a query": "IDS_PER_QUERY",
    "listings in a large source": "LARGE_SOURCE",
    "documents that are read whole": "READ_WHOLE",
    "bytes in an unpacked workbook": "MAX_UNPACKED_BYTES",
    "rows in a batch of compare": "ROWS_IN_A_BATCH",
    "choices in a batch": "MOST_CHOICES",
    "rows in a batch": "WRITES_PER_BATCH",
    "writes in a command": "WRITES_PER_COMMAND",
    "bytes in a batch": "BYTES_OF_WRITES",
    "deleted pages checked in a run": "MOST_PAGES",
    "scheduled threads an hour": "SCHEDULED_THREADS_AN_HOUR",
    "threads for Slack's listeners": "LISTENER_THREADS",
    "seconds between posts": "SECONDS_BETWEEN_POSTS",
    "bytes that a disk must have free": "LEAST_FREE_BYTES",
    "browsers at once": "MOST_BROWSERS",
    "requests by a page": "MOST_REQUESTS",
    "looks at a quiet page": "QUIET_LOOKS",
    "seconds of a turn with a browser": "BROWSER_TURN_SECONDS",
    "seconds to read a page": "PAGE_SECONDS",
    "seconds of a lease": "LEASE_SECONDS",
    "seconds that a group's members are fresh": "FRESH_SECONDS",
    "seconds between polls": "POLL_SECONDS",
    "seconds until a heartbeat is stale": "STALE_SECONDS",
    "milliseconds to reach the database": "CONNECT_TIMEOUT_MS",
    "milliseconds to wait for an election": "ELECTION_TIMEOUT_MS",
}
_results = {}


def refused(words=None):
    """The block must end in a message for the user that matches this pattern."""
    return pytest.raises(IntakeError, match=words)


def refusal_of(act):
    """Its message for the user, or "" if it ends well."""
    try:
        act()
    except IntakeError as error:
        return str(error)
    return ""


def bug_in(step):
    """The step raises ZeroDivisionError."""
    return instead_of(step, lambda *_, **__: 1 / 0)


def refusal_in(step, words):
    def refuse(*_, **__):
        raise IntakeError(words)

    return instead_of(step, refuse)


def invalid_blocks_in(step):
    return instead_of(step, lambda *_: Post("Invalid", [{"type": "section"}]))


def done_once(step):
    """A slow step gives every test the result that the first one got."""
    real = getattr(_holders(STEPS[step])[0], STEPS[step])

    def remembered(*arguments):
        if step not in _results:
            _results[step] = real(*arguments)
        return _results[step]

    return instead_of(step, remembered)


def instead_of(step, stand_in):
    return _replacing(STEPS[step], stand_in)


@contextmanager
def calls_of(step):
    """Yields a mock that counts them. The step is still done."""
    original = next(vars(module)[STEPS[step]] for module in _modules() if STEPS[step] in vars(module))
    with instead_of(step, spy := Mock(wraps=original)):
        yield spy


def limit(name, value):
    return _replacing(LIMITS[name], value)


@contextmanager
def _replacing(name, value):
    name, _, method = name.partition(".")
    with ExitStack() as stack:
        for module in _holders(name):
            owner = getattr(module, name) if method else module
            stack.enter_context(patch.object(owner, method or name, value))
        yield


def _holders(name):
    holders = [module for module in _modules() if name in vars(module)]
    assert holders, f"The product has nothing called {name}. Bring the tables in {__name__} up to date."
    return holders


@cache
def _modules():
    """All of them, since one that was first imported during a replacement would keep it."""
    packages = map(importlib.import_module, PACKAGES)
    found = (each.name for one in packages for each in pkgutil.walk_packages(one.__path__, f"{one.__name__}."))
    return [importlib.import_module(name) for name in found if not name.endswith(PROGRAMS)]
