"""Keeps what was read from each page, so that an unchanged page is neither downloaded nor parsed again."""

import hashlib
import zlib
from contextlib import suppress
from typing import NamedTuple, Protocol

import orjson

from scraping.config.source import Source
from scraping.reading.reading import Reading
from scraping.web.fetcher import Request
from scraping.web.page import Page
from scraping.web.secrets import Echoes

MAX_ENTRY_BYTES = 8_000_000


class PageCache(Protocol):
    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, value: bytes) -> None: ...


class Kept(NamedTuple):
    reading: Reading
    page_digest: str
    validators: dict[str, str]

    @property
    def page(self) -> Page:
        """As much of it as is needed to ask whether it has changed."""
        return Page(self.reading.url, b"", validators=self.validators, next_url=self.reading.next_url)


class KeptReadings:
    """One source's. A reading serves only while the code, the source and the page are as they were.

    It serves whether or not it has the words around its values: those matter only for a value that has changed.
    """

    def __init__(self, pages: PageCache, source: Source, secrets: Echoes, release: str) -> None:
        self._pages, self._name, self._secrets = pages, source.name, secrets
        self._basis = _digest(release, source.model_dump_json(), [repr(field) for field in source.declared])

    def get(self, request: Request, about: object) -> Kept | None:
        if entry := self._pages.get(self._key(request, about)):
            with suppress(zlib.error, ValueError):
                basis, reading, page_digest, validators = orjson.loads(zlib.decompress(entry))
                if basis == self._basis:
                    return Kept(Reading(**reading), page_digest, validators)
        return None

    def put(self, request: Request, about: object, kept: Kept) -> None:
        with suppress(orjson.JSONEncodeError):  # A page can state half a character.
            text = orjson.dumps([self._basis, *kept])
            # Markup or compression may have kept a secret from being seen in the reply.
            if self._secrets.hide(text) == text and len(entry := zlib.compress(text, 1)) <= MAX_ENTRY_BYTES:
                self._pages.put(self._key(request, about), entry)

    def _key(self, request: Request, about: object) -> str:
        return _digest(self._name, request.url, request.body, about)


def digest_of_page(page: Page) -> str:
    return _digest(page.url, page.content_type, page.batches, hashlib.sha256(page.body).hexdigest())


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
