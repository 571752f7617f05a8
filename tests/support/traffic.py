"""Watching what this process sends to MongoDB, and stepping in just before it is sent."""

import threading
from contextlib import contextmanager

from pymongo import monitoring

WRITES = ("insert", "update", "delete")


class Death(BaseException):
    """Not an Exception, so that nothing in the product can tidy up after it."""


class _Watchers(monitoring.CommandListener):
    def __init__(self):
        self.acts = []

    def started(self, event):
        for act in list(self.acts):
            act(event.command)

    def succeeded(self, event):
        pass

    failed = succeeded


_WATCHERS = _Watchers()
monitoring.register(_WATCHERS)


@contextmanager
def before_each_command(act):
    """`act` gets the command as the server will, in the thread that is sending it."""
    _WATCHERS.acts.append(act)
    try:
        yield
    finally:
        _WATCHERS.acts.remove(act)


def written_to(command):
    """The collection's name, or None if the command is not a write."""
    return next((command[verb] for verb in WRITES if verb in command), None)


@contextmanager
def before_first_write(collection, act):
    seen = []

    def watch(command):
        if written_to(command) == collection and not seen:
            seen.append(command)
            act()

    with before_each_command(watch):
        yield
    assert seen, f"Nothing was written to {collection}"


@contextmanager
def queries_on(collection):
    """Yields a list that gains the filter of each read."""
    filters = []

    def watch(command):
        if command.get("find") == collection:
            filters.append(command["filter"])
        elif command.get("aggregate") == collection:
            filters.append(command["pipeline"][0].get("$match", {}))

    with before_each_command(watch):
        yield filters


@contextmanager
def dying_at(is_fatal):
    """The first write of this thread that `is_fatal` raises Death, and so does every write after it."""
    victim, is_dead = threading.current_thread(), False

    def watch(command):
        nonlocal is_dead
        if threading.current_thread() is victim and written_to(command) and (is_dead or is_fatal(command)):
            is_dead = True
            raise Death

    with before_each_command(watch):
        yield
