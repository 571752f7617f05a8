import os
import signal
from unittest.mock import patch

import pytest
from pymongo import MongoClient

from tests.support.command import Terminal
from tests.support.mongo import empty, server_in
from tests.support.site import Site
from tests.support.slack.local import LocalSlack
from tests.support.team import Team


def pytest_configure():
    # The bot's workers lower their own priority, so other tests would starve them. At the lowest, all are equal.
    os.nice(19)
    # A script's background job ignores Ctrl-C, and so would the commands that the tests start and then interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(("tests/storage/", "tests/migrations/")) and "server" in item.fixturenames:
            item.add_marker(pytest.mark.real_mongodb)


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch, tmp_path_factory):
    """A developer's own tokens and database must never be used by a test."""
    monkeypatch.chdir(tmp_path_factory.getbasetemp())  # Away from any .env file.
    for name in list(os.environ):
        if name.startswith(("SLACK_", "INTAKE_", "MONGODB_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    with patch.dict(os.environ):  # The product passes on the certificate settings of a .env file.
        yield


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with server_in(tmp_path_factory.mktemp("database")) as address:
        yield address


@pytest.fixture
def uri(server):
    """A database with no data."""
    yield server + "tests"
    with MongoClient(server) as client:
        empty(client, kept="tests")


@pytest.fixture
def terminal(tmp_path):
    """For commands that need no database."""
    return Terminal(tmp_path)


@pytest.fixture
def university():
    with Site() as site:
        yield site


@pytest.fixture
def team(uri, university, tmp_path):
    with Team(uri, university, tmp_path) as team:
        yield team


@pytest.fixture
def local_slack():
    with LocalSlack() as slack:
        yield slack


@pytest.fixture
def bot(team, local_slack):
    """The team's bot, serving. Whatever the test does, Slack must have refused nothing."""
    with team.serving(local_slack) as bot:
        yield bot
    assert local_slack.refused == []
