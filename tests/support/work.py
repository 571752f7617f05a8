"""Work for the tests to hand to a worker, which must be able to import it."""

import os
import signal
import time

from lxml import etree

from matching.errors import BadInput

PATIENCE = 30


def refuse():
    raise BadInput("no good")


def note_pid_and_spin(path):
    """For hours, inside one call into C."""
    path.with_suffix(".part").write_text(str(os.getpid()))
    path.with_suffix(".part").rename(path)
    etree.fromstring(f"<a>{'<b/>' * 500}</a>").xpath("//*[count(//*[count(//*[count(//*)])])]")


def pid_after(seconds):
    time.sleep(seconds)
    return os.getpid()


def die_once(path):
    if not path.exists():
        path.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return "done"


def wait_for_pid(path):
    deadline = time.monotonic() + PATIENCE
    while not path.exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    return int(path.read_text())


def has_ended(pid):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        try:
            os.kill(pid, 0)
        except ProcessLookupError:
            return True
        time.sleep(0.02)
    return False
