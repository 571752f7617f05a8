"""Ctrl-C either cancels a command that writes, or says that it did not."""

import signal
import time

import pytest

from tests.cli.test_apply import filled_in
from tests.support.catalogues import run_with, titled, use_courses
from tests.support.mortal import start_mortal
from tests.support.team import SOURCE

pytestmark = pytest.mark.slow

DEARER = {"name": "MSc Law", "fee": "£19,000"}


def fee(team):
    return titled(team, "MSc Law")["fees"]["intl"]


def interrupt_once_recorded(team, *words):
    """The caller holds the source's lease, so the command is waiting for it."""
    process, deadline = team.start(*words), time.monotonic() + 100
    while not team.database.batches.find_one({"state": "requested"}):
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.05)
    time.sleep(0.2)
    process.send_signal(signal.SIGINT)
    assert "too late to cancel" in process.stderr.readline()
    return process


def to_apply(team):
    use_courses(team, "MSc Law")
    team.site_lists(DEARER)
    return "apply", filled_in(team, {"MSc Law": ("confirm", None)})


def to_undo(team):
    use_courses(team, "MSc Law")
    run_with(team, DEARER)
    return "undo", team.decide("MSc Law", "confirm").batches[0]


def to_write_pending(team):
    use_courses(team, "MSc Law", allow_writes=False)
    run_with(team, DEARER)
    team.decide("MSc Law", "confirm")
    use_courses(team)
    return "pending", "--write"


@pytest.mark.parametrize(("command", "expected"), [(to_apply, 19000), (to_undo, 18000), (to_write_pending, 19000)])
def test_a_command_that_has_recorded_its_decisions_finishes_and_says_so(team, command, expected):
    words = command(team)
    with team.source_is_busy():
        process = interrupt_once_recorded(team, *words)

    out, _ = process.communicate(timeout=100)

    assert (process.returncode, "1 decision" in out, fee(team)) == (0, True, expected)


def test_a_second_interrupt_stops_the_wait_and_says_that_nothing_is_cancelled(team):
    words = to_apply(team)
    with team.source_is_busy():
        process = interrupt_once_recorded(team, *words)
        process.send_signal(signal.SIGINT)
        _, err = process.communicate(timeout=100)

    assert (process.returncode, "not cancelled" in err, fee(team)) == (130, True, 18000)
    team.recover()
    assert fee(team) == 19000


@pytest.mark.parametrize(
    ("after", "status", "told", "added"), [("leases", 130, "Nothing was changed", 0), ("listings", 0, "too late", 2)]
)
def test_an_import_is_cancelled_until_it_writes(team, capfd, after, status, told, added):
    (team.folder / "courses.csv").write_text("name\nMSc Law\nMA Dance\n")

    process = start_mortal(team, after, "import", "courses.csv", "--source", SOURCE, MORTAL_SIGNAL="SIGINT")

    assert (process.wait(100), told in capfd.readouterr().err, len(team.active())) == (status, True, added)


def test_undo_on_a_removed_source_says_why_not_without_a_traceback(team):
    words = to_undo(team)
    team.intake("source", "remove", SOURCE)

    assert "has been removed" in team.intake(*words, status=1).out
    assert fee(team) == 19000
