"""Pages kept with their validators, so that an unchanged one is not downloaded again."""

import hashlib
import zlib
from collections.abc import Mapping
from typing import Protocol

import orjson

from scraping.web.page import Page

MAX_ENTRY_BYTES = 8_000_000


class PageCache(Protocol):
    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, value: bytes) -> None: ...


class KeptPages:
    """`headers` are the source's own, with secrets by name only: other headers may get another page."""

    def __init__(self, cache: PageCache | None, headers: Mapping[str, str]) -> None:
        self._cache = cache
        self._headers = sorted(headers.items())

    def get(self, url: str) -> Page | None:
        entry = self._cache.get(self._key(url)) if self._cache is not None else None
        if entry is None:
            return None
        about, _, body = entry.partition(b"\n")
        try:
            return Page(url, zlib.decompress(body), *orjson.loads(about))
        except (zlib.error, orjson.JSONDecodeError):
            return None

    def put(self, page: Page) -> None:
        if self._cache is not None and page.validators:
            about = orjson.dumps([page.content_type, page.validators, page.next_url])
            entry = about + b"\n" + zlib.compress(page.body, 1)
            if len(entry) <= MAX_ENTRY_BYTES:
                self._cache.put(self._key(page.url), entry)

    def _key(self, url: str) -> str:
        return hashlib.sha256(orjson.dumps([url, self._headers])).hexdigest()
