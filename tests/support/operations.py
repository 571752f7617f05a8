"""Helpers for tests of what the bot does by itself."""

import select
import socket
import socketserver
import threading
from contextlib import suppress
from dataclasses import replace

from pymongo.uri_parser import parse_uri

from bot.workflow.runs.scheduler import Scheduler
from tests.support.site import course_list
from tests.support.team import SEPTEMBER, SOURCE

CHANNEL = "C0INTAKE"


class StillClock:
    """Moves only when a test moves it."""

    def __init__(self, moment):
        self.moment = moment

    def __call__(self):
        return self.moment


class Process:
    """What one `intake serve` has of its own, short of Slack."""

    def __init__(self, team, parallel=8, clock=None, **env):
        context = team.new_context(INTAKE_CHANNEL=CHANNEL, **env)
        self.context = replace(context, now=clock or context.now)
        self.scheduler = Scheduler(self.context, parallel)

    def work(self):
        """Tick until nothing more can start."""
        self.scheduler.tick()
        while not self.scheduler.wait(0) or self.context.run_wanted.is_set():
            assert self.scheduler.wait(120)
            self.context.run_wanted.clear()
            self.scheduler.start_runs()


class Gate:
    """Makes a source's page wait until it is opened."""

    def __init__(self, team, source=SOURCE, courses=("MSc Law",)):
        self.reached, self._opened = threading.Event(), threading.Event()
        self._page = course_list([{"name": name, "intake": SEPTEMBER} for name in courses])
        team.university[f"/{source}/"] = self

    def __call__(self, request):
        self.reached.set()
        self._opened.wait(100)
        return self._page

    def open(self):
        self._opened.set()


class Relay(socketserver.ThreadingTCPServer):
    """A loopback way to the tests' database, which can be cut without stopping the server."""

    daemon_threads = True

    def __init__(self, uri):
        super().__init__(("127.0.0.1", 0), None)
        address, self._is_cut = parse_uri(uri), False
        [self._target] = address["nodelist"]
        self.uri = f"mongodb://127.0.0.1:{self.server_address[1]}/{address['database']}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def cut(self):
        self._is_cut = True

    def mend(self):
        self._is_cut = False

    def finish_request(self, near, _):
        host, port = self._target
        with socket.socket(socket.AF_INET if port else socket.AF_UNIX) as far, suppress(OSError):
            far.connect((host, port) if port else host)
            while True:
                for end in select.select([near, far], [], [])[0]:
                    if not (data := end.recv(65_536)) or self._is_cut:
                        return
                    (far if end is near else near).sendall(data)


def steady_source(team, name=SOURCE, **settings):
    """A source whose site and catalogue agree."""
    team.add_source(name, **settings)
    team.catalogue_holds("MSc Law", source=name)
    team.site_lists("MSc Law", source=name)


def statuses(team, source=SOURCE):
    return [run["status"] for run in team.database.runs.find({"source": source}).sort("requested_at")]
