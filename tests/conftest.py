import os
import signal

import pytest
from pymongo import MongoClient

from storage.connection import FORMAT_VERSION
from storage.embedded.client import embedded_uri
from tests.support.command import Terminal
from tests.support.mongo import Mongod
from tests.support.site import Site
from tests.support.slack.local import LocalSlack
from tests.support.team import Team


def pytest_configure():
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


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A real MongoDB if TEST_MONGOD names its binary, else the embedded one."""
    if binary := os.environ.get("TEST_MONGOD"):
        with Mongod(binary, tmp_path_factory.mktemp("database")) as mongod:
            yield mongod.uri.rstrip("/") + "/"
    else:
        with embedded_uri(tmp_path_factory.mktemp("database")) as address:
            yield address


@pytest.fixture
def uri(server):
    """A database with no data. The bot's own collections are emptied, since making their indexes again is slow."""
    yield server + "tests"
    with MongoClient(server) as client:
        for name in set(client.list_database_names()) - {"tests", "admin", "config", "local"}:
            client.drop_database(name)
        for name in client.tests.list_collection_names():
            if name == "courses":
                client.tests.drop_collection(name)
            else:
                client.tests[name].delete_many(
                    {"$or": [{"_id": {"$ne": "format"}}, {"version": {"$ne": FORMAT_VERSION}}]}
                )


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
