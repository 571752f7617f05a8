"""Keeps the keys that are typed into a source out of the links that it reads.

A key that the source calls one is in no link. Whatever only looks like one may be a public id, such as a catalogue's.
It is taken for a key where a link merely repeats the request, unless one of the site's web pages spells that link out.
"""

import re
from collections.abc import Iterable
from itertools import islice
from urllib.parse import unquote, unquote_plus, urlsplit

from scraping.config.credentials import addresses_in, holds_credential, holds_key, named_keys, typed_keys
from scraping.config.source import Source

_MOST_SOUGHT = 10
"""Links that are looked for in one page."""
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<")


class KeyedLinks:
    def __init__(self, source: Source) -> None:
        settings = source.model_dump(mode="json", exclude_defaults=True)
        self._keys = named_keys(settings)
        self._ids = [key for key in typed_keys(settings) if key not in self._keys]
        requests = {
            "url": settings.get("url"),
            "job": settings.get("job"),
            "detail": settings.get("detail", {}).get("url"),
        }
        self._starts = {
            (key, _without_scheme(address).partition(key)[0] + key)
            for address in addresses_in(requests)
            for key in self._ids
            if key in address
        }
        """Each address that the source asks for, as far as an id in it."""
        self.public_ids: set[str] = set()

    def ids_published(self, body: bytes, links: Iterable[str]) -> list[str]:
        """Those that the page itself writes in these links. A relative link only inherits one from the address."""
        if not (self._ids and _WEB_PAGE.match(body)):
            return []
        written = (
            (key, re.sub(r"^https?://[^/]*|[&#].*", "", link[: link.index(key) + len(key) + 200]))
            for link in links
            for key in self._ids
            if key in link
        )
        return sorted({key for key, text in islice(written, _MOST_SOUGHT) if text.encode() in body})

    def to_show(self, link: str) -> str:
        """The link without the parameters that carry a key, or "" if one may be elsewhere in it."""
        if not (self._keys or self._ids):
            return link
        parts = urlsplit(link)
        pairs = parts.query.split("&")
        if len(kept := [pair for pair in pairs if not self._is_key_parameter(pair)]) < len(pairs):
            parts = parts._replace(query="&".join(kept))
            link = parts.geturl()
        doubtful = [key for key in self._ids if key not in self.public_ids]
        is_echo = _holds_any(f"{parts.query}#{parts.fragment}", doubtful) or any(
            key in doubtful and _without_scheme(link).startswith(start) for key, start in self._starts
        )
        return "" if is_echo or _holds_any(link, self._keys) else link

    def _is_key_parameter(self, pair: str) -> bool:
        return _holds_any(pair, self._keys) or (_holds_any(pair, self._ids) and holds_credential(f"?{pair}"))


def _holds_any(text: str, keys: Iterable[str]) -> bool:
    """It may stand in an address within an address."""
    spellings = {text, unquote(text), unquote_plus(text), unquote(unquote(text))}
    return any(holds_key(spelling, key) for key in keys for spelling in spellings)


def _without_scheme(address: str) -> str:
    return address.partition("://")[2]
