import os
import resource
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from pymongo import MongoClient
from pymongo.errors import AutoReconnect

from tests.support.faults import instead_of, limit, refused
from tests.support.mongo import embedded

pytest.importorskip("secantus")

USER = """
import sys, pathlib
from tests.support.mongo import embedded
with embedded(pathlib.Path(sys.argv[1])) as uri:
    print(uri, flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def start_user(tmp_path):
    """Start a process, as if in a terminal of its own, that uses the database until its input closes."""
    users = []

    def start():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        users.append(subprocess.Popen([sys.executable, "-c", USER, tmp_path], text=True, process_group=0, **pipes))
        return users[-1]

    yield start
    for user in users:
        with user:
            user.kill()


def uri_of(user):
    return user.stdout.readline().strip()


def server_pid(uri):
    with MongoClient(uri) as client:
        return client.admin.command("serverStatus")["pid"]


def add_note(uri, text):
    with MongoClient(uri, journal=True) as client:
        client.intake.notes.insert_one({"text": text})


def notes(uri):
    with MongoClient(uri) as client:
        return [note["text"] for note in client.intake.notes.find()]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.slow
def test_data_outlives_the_server_whatever_the_folder_is_called(tmp_path):
    data_dir = tmp_path / "Données, 100% Mine" / ("deep" * 30)
    with embedded(data_dir) as uri:
        add_note(uri, "kept")
    assert not (data_dir / "database/db.sock").exists()
    with embedded(data_dir) as uri:
        assert notes(uri) == ["kept"]


def test_the_only_way_in_is_a_socket_in_a_private_folder(tmp_path):
    with embedded(tmp_path / "My data") as uri:
        address = Path(unquote(urlsplit(uri).netloc))
        assert notes(uri) == []
        assert address.is_socket()
        assert stat.S_IMODE(address.parent.stat().st_mode) == 0o700
        assert stat.S_IMODE((tmp_path / "My data").stat().st_mode) == 0o700


def test_users_that_start_at_once_share_one_server(start_user):
    users = [start_user() for _ in range(4)]
    assert len({server_pid(uri_of(user)) for user in users}) == 1


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_server_outlives_the_user_that_started_it(tmp_path, start_user, ending):
    starter = start_user()
    first_pid = server_pid(uri_of(starter))
    with embedded(tmp_path) as uri:
        os.killpg(starter.pid, ending)
        starter.wait()
        assert server_pid(uri) == first_pid


@pytest.mark.slow
def test_the_server_stops_cleanly_when_its_last_user_is_killed(tmp_path, start_user):
    user = start_user()
    with MongoClient(uri_of(user)) as client:
        client.intake.notes.insert_one({"text": "not journaled, so only a clean stop keeps it"})
    user.kill()
    wait_until(lambda: not (tmp_path / "database/db.sock").exists())
    with embedded(tmp_path) as uri:
        assert len(notes(uri)) == 1


def test_a_user_killed_while_starting_the_server_does_not_lock_out_the_next(tmp_path, start_user):
    user = start_user()
    wait_until((tmp_path / "database/server.log").exists)
    user.kill()
    with embedded(tmp_path) as uri:
        assert notes(uri) == []


@pytest.mark.slow
def test_a_server_that_dies_comes_back_at_the_same_address_with_its_journaled_writes(tmp_path):
    with embedded(tmp_path) as uri:
        add_note(uri, "journaled")
        os.kill(server_pid(uri), signal.SIGKILL)
        try:
            found = notes(uri)
        except AutoReconnect:  # it reached the server in its last moment
            found = notes(uri)
        assert found == ["journaled"]


def test_a_server_that_cannot_start_points_to_its_log(tmp_path):
    (tmp_path / "database").mkdir()
    (tmp_path / "database/data").write_text("not a database")
    with refused(r"did not start.*server\.log"), embedded(tmp_path):
        pass


def test_an_unusable_folder_names_the_setting(tmp_path):
    (tmp_path / "file").touch()
    with refused("INTAKE_DATA_DIR"), embedded(tmp_path / "file"):
        pass


def test_without_secantusdb_it_asks_for_a_real_server(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "secantus", None)
    with refused("MONGODB_URI"), embedded(tmp_path):
        pass


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="a limit on the server's files stands for a full disk")
def test_it_comes_back_by_itself_after_a_write_that_the_disk_refused(tmp_path):
    with embedded(tmp_path) as uri:
        add_note(uri, "before")
        resource.prlimit(server_pid(uri), resource.RLIMIT_FSIZE, (1, 1))

        with pytest.raises(AutoReconnect):
            add_note(uri, "refused")
        add_note(uri, "after")

        assert notes(uri) == ["before", "after"]


def test_a_full_disk_is_named(terminal):
    def fail(*_):
        raise AutoReconnect

    with limit("bytes that a disk must have free", 2**62), instead_of("reading the history", fail):
        assert "is full" in terminal.refusal("history")
