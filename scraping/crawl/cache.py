"""Keeps what was parsed from each page, so that an unchanged page is neither downloaded nor parsed again."""

import hashlib
import threading
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import orjson

from scraping.config.source import Source
from scraping.extract.locators import Row
from scraping.web.fetcher import Request
from scraping.web.page import Page
from scraping.web.secrets import Echoes

MAX_ENTRY_BYTES = 8_000_000
BATCH_BYTES = 30_000
"""Entries are saved once they come to this much, which takes about a hundred detail pages."""


@dataclass
class ParsedPage:
    """What is read from a page, in plain values that can leave a worker and be kept."""

    url: str
    """Where the last redirect led."""
    rows: list[Row] = field(default_factory=list)
    links: Sequence[str] = ()
    """To the lists of an index, to other sitemaps, or to the style sheets that one imports."""
    total: int | None = None
    onward: str = ""
    """The next link or cursor."""
    is_cut_off: bool = False
    batches: int = 1
    warnings: Sequence[str] = ()
    headings: Sequence[str] = ()
    likeness: int = 0
    """How well a detail page names its course."""
    css: str = ""
    next_url: str = ""
    """From a `Link: rel=next` header. It can change while the page does not, so the reader fills it in."""
    public_ids: Sequence[str] = ()
    """What looks like a key in the source, and is spelt out in the page's links. The reader fills it in."""


class PageCache(Protocol):
    def get_many(self, keys: Sequence[str]) -> dict[str, bytes]: ...

    def put_many(self, entries: Mapping[str, bytes]) -> None: ...


class CacheEntry(NamedTuple):
    parsed: ParsedPage
    page_digest: str
    validators: dict[str, str]
    downloaded_in: int
    """The number of the run, if it has validators."""
    sheet_links: list[str]
    sheets_digest: str


class ScrapeCache:
    """One source's. An entry serves only while the code, the source and the page are as they were.

    It serves whether or not it has the words around its values: those matter only for a value that has changed.
    """

    def __init__(self, pages: PageCache, source: Source, secrets: Echoes, release: str) -> None:
        self._pages, self._name, self._secrets = pages, source.name, secrets
        self._basis = _digest(release, source.model_dump_json(), [repr(field) for field in source.declared])
        self._loaded: dict[str, bytes] = {}
        self._unsaved: dict[str, bytes] = {}
        self._lock = threading.RLock()

    def load(self, pages: Iterable[tuple[Request, object]]) -> None:
        """Gets at once the entries that will be asked for. A call to the database costs as much as a download."""
        keys = [self._key(request, about) for request, about in pages]
        self._loaded = dict.fromkeys(keys, b"") | self._pages.get_many(keys)

    def save(self) -> None:
        with self._lock:
            if self._unsaved:
                self._pages.put_many(self._unsaved)
                self._unsaved = {}

    def get(self, request: Request, about: object) -> CacheEntry | None:
        if entry := self._get(self._key(request, about)):
            with suppress(zlib.error, ValueError, TypeError):
                basis, parsed, *rest = orjson.loads(zlib.decompress(entry))
                if basis == self._basis:
                    return CacheEntry(ParsedPage(**parsed), *rest)
        return None

    def put(self, request: Request, about: object, kept: CacheEntry) -> None:
        self._put(self._key(request, about), [self._basis, *kept])

    def recall(self, topic: str) -> dict[str, Any]:
        """What earlier scrapes learnt of the site. It outlasts a new release, and an edit of the source."""
        with suppress(zlib.error, ValueError):
            return dict(orjson.loads(zlib.decompress(self._get(_digest(self._name, topic)))))
        return {}

    def remember(self, topic: str, learnt: dict[str, Any]) -> None:
        self._put(_digest(self._name, topic), learnt)

    def _get(self, key: str) -> bytes:
        """Blank if there is none."""
        entry = self._unsaved.get(key, self._loaded.pop(key, None))
        return self._pages.get_many([key]).get(key, b"") if entry is None else entry

    def _put(self, key: str, value: object) -> None:
        with suppress(orjson.JSONEncodeError):  # A page can state half a character.
            text = orjson.dumps(value)
            # Markup or compression may have kept a secret from being seen in the reply.
            if not self._secrets.are_in(text) and len(entry := zlib.compress(text, 1)) <= MAX_ENTRY_BYTES:
                self._save_later(key, entry)

    def _save_later(self, key: str, entry: bytes) -> None:
        with self._lock:
            self._unsaved[key] = entry
            if sum(map(len, self._unsaved.values())) >= BATCH_BYTES:
                self.save()

    def _key(self, request: Request, about: object) -> str:
        return _digest(self._name, request.url, request.body, about)


def digest_of_page(page: Page) -> str:
    return _digest(page.url, page.content_type, page.batches, hashlib.sha256(page.body).hexdigest())


@lru_cache(maxsize=256)
def digest_of_sheets(sheets: tuple[str, ...]) -> str:
    return _digest(sheets)


def recall_names(rows: list[Row], source: Source, cache: PageCache) -> list[Row]:
    """The rows, with each unknown one under the names that its page last gave, so that it can still be matched."""
    key = hashlib.sha256(orjson.dumps(["names", source.name])).hexdigest()
    before = orjson.loads(cache.get_many([key]).get(key, b"{}"))
    recalled: list[Row] = []
    for row in rows:
        names = before.get(row.get("url", "")) if "note" in row else None
        recalled += [row | {"name": name} for name in names] if names else [row]
    now: dict[str, dict[str, None]] = {}
    for row in recalled:
        if "url" in row and "name" in row:
            now.setdefault(row["url"], {})[row["name"]] = None
    if now != before and len(entry := orjson.dumps(now)) <= MAX_ENTRY_BYTES:
        cache.put_many({key: entry})
    return recalled


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
