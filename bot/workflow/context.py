"""What every use case works with."""

import threading
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import partial
from hashlib import blake2b
from zoneinfo import ZoneInfo

from bot.release import code_digest
from matching.fields.registry import Fields
from scraping.crawl.scraper import Scraper
from storage.catalogue.collection import Catalogue
from storage.catalogue.refusals import why_refused
from storage.connection import DatabaseDown, DatabaseRefusal, is_outage, recognising_outages
from storage.records.store import Store

__all__ = ["Context", "DatabaseDown", "DatabaseRefusal", "Reviewers", "digest_of", "is_outage", "recognising_outages"]


@dataclass(frozen=True)
class Reviewers:
    listed: Sequence[str] = ()
    """The ids of people and of user groups."""
    groups_of: Callable[[str], Set[str] | None] = lambda user: None
    """The user groups that someone is in, if Slack will say."""

    def includes(self, user: str) -> bool | None:
        """None if that cannot be said, as in a terminal that has no such setting."""
        if user in self.listed:
            return True
        if not any(each.startswith("S") for each in self.listed):
            return False if self.listed else None
        groups = self.groups_of(user)
        return None if groups is None else not groups.isdisjoint(self.listed)


@dataclass(frozen=True, eq=False)
class Context:
    store: Store
    catalogue: Catalogue
    scraper: Scraper
    timezone: ZoneInfo
    fields: Fields
    channel: str = ""
    """Where scheduled runs and the digest are reported."""
    reviewers: Reviewers = field(default_factory=Reviewers)
    has_workers: bool = False
    """Whether heavy work goes to child processes."""
    release: str = field(default_factory=code_digest)
    now: Callable[[], datetime] = field(default=partial(datetime.now, UTC))
    message_owed: threading.Event = field(default_factory=threading.Event)
    run_wanted: threading.Event = field(default_factory=threading.Event)

    def catalogue_settings(self) -> str:
        """A digest of the mapping and the fields. What Confirm writes depends on both."""
        return digest_of(self.catalogue.mapping.model_dump_json(), *self.fields)

    def why_failed(self, error: DatabaseDown | DatabaseRefusal) -> str:
        return why_failed(error, self.store, self.catalogue)

    def today(self) -> date:
        return self.now().astimezone(self.timezone).date()


def why_failed(error: DatabaseDown | DatabaseRefusal, store: Store, catalogue: Catalogue) -> str:
    if isinstance(error, DatabaseRefusal) and not is_outage(error):
        return why_refused(error, store.address(), catalogue.address(), catalogue.mapping)
    return store.why_down()


def digest_of(*parts: object) -> str:
    """A short name for plain values, the same in every process and release."""
    return blake2b("\x1f".join(map(str, parts)).encode(errors="replace"), digest_size=10).hexdigest()
