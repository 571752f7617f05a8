"""Decides when to ask a site whether a page has changed, in place of downloading it.

Many sites answer "not modified" wrongly: their ETag is a constant, their date never moves, or they went back to an
older file. So a validator is sent only once it is proven: it has moved with a change, or it is a digest of the page.
Every third run downloads the page all the same, and a validator that has missed a change is never used again.
"""

import hashlib
import re
from email.utils import parsedate_tz

from scraping.crawl.cache import CacheEntry, ScrapeCache
from scraping.extract.quotes import values_in

MOST_RUNS = 2
"""How many runs in a row may go without downloading a page."""

_DIGEST = re.compile(r"[0-9a-f]{32}")


class Validators:
    """What one source's site has shown of them. Its lists may be files and its other pages not, so each kind counts."""

    def __init__(self, cache: ScrapeCache) -> None:
        self._cache = cache
        remembered = cache.recall("validators")
        self.run: int = remembered.get("run", 0) + 1
        self._work: dict[str, bool] = remembered.get("work", {})
        """By kind of page and header. One is absent until it is proven, or has missed a change."""
        self._are_in_use = bool(remembered)

    def to_send(self, kept: CacheEntry, kind: str) -> dict[str, str]:
        proven = {name: value for name, value in kept.validators.items() if self._work.get(f"{kind} {name}")}
        return proven if 0 < self.run - kept.downloaded_in <= MOST_RUNS else {}

    def learn(self, before: CacheEntry | None, now: CacheEntry, kind: str, body: bytes) -> None:
        """Only a change to what was read counts, since many pages carry a clock or a token."""
        self._are_in_use = self._are_in_use or bool(now.validators)
        if f"{kind} If-None-Match" not in self._work and _is_digest_of(body, now.validators.get("If-None-Match", "")):
            self._work.setdefault(f"{kind} If-None-Match", True)
        if before and before.page_digest != now.page_digest and _as_read(before) != _as_read(now):
            for name in before.validators.keys() & now.validators.keys():
                has_moved = _has_moved(name, before.validators[name], now.validators[name])
                self._work[f"{kind} {name}"] = has_moved and self._work.get(f"{kind} {name}", True)

    def remember(self) -> None:
        if self._are_in_use:
            self._cache.remember("validators", {"run": self.run, "work": self._work})


def _as_read(entry: CacheEntry) -> object:
    """Without the words around its values, which only some scrapes ask for."""
    parsed = entry.parsed
    return list(map(values_in, parsed.rows)), list(parsed.links), parsed.css


def _is_digest_of(body: bytes, tag: str) -> bool:
    """Such an ETag cannot stay as it is when the page changes."""
    digests = (hashlib.new(name, body, usedforsecurity=False).hexdigest() for name in ("md5", "sha1", "sha256"))
    stated = _DIGEST.search(tag)
    return stated is not None and any(digest.startswith(stated[0]) for digest in digests)


def _has_moved(header: str, before: str, now: str) -> bool:
    if header == "If-Modified-Since":
        return (parsedate_tz(now) or ())[:6] > (parsedate_tz(before) or ())[:6]
    return now != before
