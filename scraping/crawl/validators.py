"""Decides when to ask a site whether a page has changed, in place of downloading it.

Many sites answer "not modified" wrongly: their ETag is a constant, their date never moves, or they went back to an
older file. So validators must be seen to move with a change before they are relied on, every third run downloads the
page all the same, and one that has missed a change is never used again.
"""

import time
from email.utils import parsedate_tz

from scraping.crawl.cache import CacheEntry, ScrapeCache
from scraping.extract.quotes import values_in

RUNS_ONCE_PROVEN = 2
"""How many runs in a row may go without downloading a page."""
HOURS_ON_TRUST = 12
"""Until they are proven, validators serve only for one run that follows a download as closely as this."""


class Validators:
    """What one source's site has shown of them. Its lists may be files and its other pages not, so each kind counts."""

    def __init__(self, cache: ScrapeCache) -> None:
        self._cache = cache
        remembered = cache.recall("validators")
        self.run: int = remembered.get("run", 0) + 1
        self._work: dict[str, bool] = remembered.get("work", {})
        """By kind of page and header. One is absent until a page of that kind has changed."""
        self._began = time.time()
        self._runs_on_trust = 1 if self._began - remembered.get("began", 0) < HOURS_ON_TRUST * 3600 else 0
        self._are_in_use = bool(remembered)

    def to_send(self, kept: CacheEntry, kind: str) -> dict[str, str]:
        usable = {name: value for name, value in kept.validators.items() if self._work.get(f"{kind} {name}", True)}
        are_proven = all(self._work.get(f"{kind} {name}") for name in usable)
        most_runs = RUNS_ONCE_PROVEN if are_proven else self._runs_on_trust
        return usable if 0 < self.run - kept.downloaded_in <= most_runs else {}

    def learn(self, before: CacheEntry | None, now: CacheEntry, kind: str) -> None:
        """Only a change to what was read counts, since many pages carry a clock or a token."""
        self._are_in_use = self._are_in_use or bool(now.validators)
        if before and before.page_digest != now.page_digest and _as_read(before) != _as_read(now):
            for name in before.validators.keys() & now.validators.keys():
                has_moved = _has_moved(name, before.validators[name], now.validators[name])
                self._work[f"{kind} {name}"] = has_moved and self._work.get(f"{kind} {name}", True)

    def remember(self) -> None:
        if self._are_in_use:
            self._cache.remember("validators", {"run": self.run, "began": self._began, "work": self._work})


def _as_read(entry: CacheEntry) -> object:
    """Without the words around its values, which only some scrapes ask for."""
    parsed = entry.parsed
    return list(map(values_in, parsed.rows)), list(parsed.links), parsed.css


def _has_moved(header: str, before: str, now: str) -> bool:
    if header == "If-Modified-Since":
        return (parsedate_tz(now) or ())[:6] > (parsedate_tz(before) or ())[:6]
    return now != before
