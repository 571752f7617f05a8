"""Helpers for tests of what the bot does by itself."""

import select
import socket
import socketserver
import threading
from contextlib import suppress

from pymongo.uri_parser import parse_uri

from bot.workflow.outbox.digests import owe_digest_if_due
from bot.workflow.runs.scheduler import Scheduler
from tests.support.site import course_list
from tests.support.team import CHANNEL, SEPTEMBER, SOURCE


class Process:
    """What one `intake serve` has of its own, short of Slack. It does nothing until a test says so."""

    def __init__(self, team, parallel=8, channel=CHANNEL):
        self._context, self._parallel = team.new_context(INTAKE_CHANNEL=channel), parallel
        self._digest_schedule = team.settings().digest_schedule()
        self._scheduler = Scheduler(self._context, parallel)

    def tick(self):
        self._scheduler.tick()

    def wait(self, seconds):
        """True once no run is in progress."""
        return self._scheduler.wait(seconds)

    def work(self):
        """Tick until nothing more can start."""
        self.tick()
        while not self.wait(0) or self._context.run_wanted.is_set():
            assert self.wait(120)
            self._context.run_wanted.clear()
            self._scheduler.start_runs()

    def send_digest_if_due(self):
        owe_digest_if_due(self._context, self._digest_schedule)

    def stop(self, grace):
        self._scheduler.stop(grace)

    def restart(self):
        self.stop(grace=60)
        self._scheduler = Scheduler(self._context, self._parallel)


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


def digests(team):
    """Each that was sent, oldest first, as `intake digest --json` gives it, with when it was `sent`."""
    sent = team.database.outbox.find({"topic": "digest"}).sort("created_at")
    return [message["about"]["digest"] | {"sent": message["created_at"]} for message in sent]
