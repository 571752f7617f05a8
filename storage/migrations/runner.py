"""Runs the migrations that a database still needs, once, however many processes start and whichever of them dies."""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from matching.errors import BadInput
from matching.rules import Rules
from storage.catalogue.collection import Catalogue
from storage.connection import FORMAT_VERSION, Handle
from storage.migrations.format_2 import to_format_2
from storage.migrations.format_3 import to_format_3
from storage.records.leases import Leases, LeaseUnavailable

log = logging.getLogger(__name__)

LONGEST_WAIT_SECONDS = 3600


def migrate(database: Handle, catalogue: Catalogue, rules_in: Callable[[str], Rules]) -> None:
    """The catalogue is only read. `rules_in` reads a source's rules from its file."""
    # By the format that each one leads to. Each must be safe to run again after stopping at any point.
    migrations: dict[int, Callable[[], None]] = {
        2: partial(to_format_2, database, catalogue, rules_in),
        3: partial(to_format_3, database, catalogue),
    }
    if not _formats_to_reach(database):
        return
    leases = Leases(database)
    with leases.hold("migration", wait=LONGEST_WAIT_SECONDS) as lease, ExitStack() as stack:
        # Another process may have done it all while this one waited.
        if not (versions := _formats_to_reach(database)):
            return
        _make_sure_no_bot_is_serving(leases, stack)
        for version in versions:
            log.info("Moving the database to format %d", version)
            # The version goes up first, so that an earlier release refuses a database that is half moved.
            database.meta.update_one({"_id": "format"}, {"$set": {"version": version, "unfinished": True}})
            migrations[version]()
            lease.renew()
            database.meta.update_one({"_id": "format"}, {"$unset": {"unfinished": ""}})


def _formats_to_reach(database: Handle) -> range:
    stored = database.meta.find_one({"_id": "format"}) or {"version": FORMAT_VERSION}
    first = stored["version"] if stored.get("unfinished") else stored["version"] + 1
    return range(first, FORMAT_VERSION + 1)


def _make_sure_no_bot_is_serving(leases: Leases, stack: ExitStack) -> None:
    """A serving bot always holds this lease, and one of an earlier release would go on writing its own format."""
    try:
        stack.enter_context(leases.hold("outbox:posts", wait=leases.seconds + 1))
    except LeaseUnavailable:
        raise BadInput(
            "The database needs moving to a new format, and an earlier release is still serving from it. "
            "Stop that “intake serve” first."
        ) from None
