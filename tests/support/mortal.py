"""The real command, killed by SIGKILL straight after its first insert or update in one collection.

python -m tests.support.mortal COLLECTION serve

MORTAL_SIGNAL names another signal to send.
"""

import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path

from pymongo import monitoring

from storage.records import leases


class Killer(monitoring.CommandListener):
    def __init__(self, collection):
        self._collection, self._fatal = collection, set()

    def started(self, event):
        if event.command_name in ("insert", "update") and event.command[event.command_name] == self._collection:
            self._fatal.add(event.request_id)

    def succeeded(self, event):
        if event.request_id in self._fatal:
            os.kill(os.getpid(), signal.Signals[os.environ.get("MORTAL_SIGNAL", "SIGKILL")])

    def failed(self, event):
        pass


def start_mortal(team, collection, *words, **env):
    return subprocess.Popen(
        [sys.executable, "-m", __name__, collection, *map(str, words)],
        env=os.environ | team.env | env | {"PYTHONPATH": str(Path(__file__).parents[2])},
        cwd=team.folder,
        stdin=subprocess.DEVNULL,
    )


def assert_killed(process):
    try:
        assert process.wait(120) == -signal.SIGKILL
    finally:
        process.kill()


if __name__ == "__main__":
    leases.LEASE_SECONDS = 2  # The next process need not wait long for this one's.
    monitoring.register(Killer(sys.argv.pop(1)))
    runpy.run_module("bot.cli", run_name="__main__")
