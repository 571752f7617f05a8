"""The bot's process, and the processes that it starts."""

import os
import subprocess
import sys
from contextlib import suppress

import psutil


class BotProcess:
    def __init__(self, folder, settings):
        outside = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        self._env = {name: value for name, value in outside.items() if not name.startswith(("SLACK_", "INTAKE_"))}
        self._env |= settings
        self._folder, self._process = folder, None
        self._exits, self._orphans = [], []

    def start(self, *module_and_arguments):
        command = [sys.executable, "-m", *(module_and_arguments or ["bot.cli"]), "serve"]
        with (self._folder / "serve.log").open("a") as log:
            self._process = subprocess.Popen(command, env=self._env, cwd=self._folder, stdout=log, stderr=log)

    def status(self):
        """None while it runs."""
        return self._process.poll()

    def kill(self):
        if self._process:
            self._exits = self.unexpected_exits()
            self._orphans += self.descendants()
            self._process.kill()
            self._process.wait()
            self._process = None

    def forget(self):
        """It has ended, and was meant to."""
        self._process = None

    def descendants(self):
        """Its workers, and the processes that look after them."""
        process = self._process
        with suppress(psutil.NoSuchProcess):
            if process and process.poll() is None:
                return [child for child in psutil.Process(process.pid).children(recursive=True) if _is_alive(child)]
        return []

    def busy_workers(self):
        busy = []
        for child in self.descendants():
            with suppress(psutil.NoSuchProcess):
                if child.status() == psutil.STATUS_RUNNING and not child.children():
                    busy.append(child)
        return busy

    def unexpected_exits(self):
        return self._exits + ([] if self.status() is None else [self.status()])

    def orphans(self):
        """Those that have outlived a bot that was killed."""
        return [orphan for orphan in self._orphans if _is_alive(orphan)]


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
