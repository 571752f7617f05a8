"""Stopping the product dead after a chosen number of writes to its database."""

from pymongo import monitoring

from tests.support.traffic import Death


class Lifeline(monitoring.CommandListener):
    """Lets so many writes through, and nothing after them."""

    writes_left = None

    def started(self, event):
        if self.writes_left is not None and event.command_name in ("insert", "update", "delete"):
            self.writes_left -= 1
            if self.writes_left < 0:
                raise Death

    def succeeded(self, event):
        pass

    failed = succeeded
