"""Remembers which course each detail page named, so that a page that fails can still say which course is unknown."""

import hashlib

import orjson

from scraping.config.source import Source
from scraping.extract.locators import Row
from scraping.reading.cache import MAX_ENTRY_BYTES, PageCache


def recall_names(rows: list[Row], source: Source, cache: PageCache) -> list[Row]:
    """The rows, with each unknown one under the names that its page last gave."""
    key = hashlib.sha256(orjson.dumps(["names", source.name])).hexdigest()
    before = orjson.loads(cache.get(key) or b"{}")
    recalled: list[Row] = []
    for row in rows:
        names = before.get(row.get("url", "")) if "note" in row else None
        recalled += [row | {"name": name} for name in names] if names else [row]
    now: dict[str, dict[str, None]] = {}
    for row in recalled:
        if "url" in row and "name" in row:
            now.setdefault(row["url"], {})[row["name"]] = None
    if now != before and len(entry := orjson.dumps(now)) <= MAX_ENTRY_BYTES:
        cache.put(key, entry)
    return recalled
