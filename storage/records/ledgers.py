"""What is remembered of each source's values from one refresh to the next, to tell when each was last verified.

A ledger is one document of digests. It holds no time for the values that agree, which is the time of the source's
last good run, so a run that finds nothing changed has nothing to write here.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Set
from datetime import datetime
from hashlib import blake2b
from typing import NamedTuple

import bson
from pymongo.database import Database

from storage.connection import Document

DIGEST_BYTES = 6
LARGEST_LEDGER = 15_000_000
"""Bytes. That is over a million values; a larger source keeps its counts, but not when each value was verified."""


class Ledger(NamedTuple):
    snapshot: str = ""
    """The scrape that it was worked out from."""
    agreeing: Set[bytes] = frozenset()
    """A digest of each value, with its wording."""
    verified_earlier: Mapping[bytes, datetime] = {}
    read: Set[bytes] = frozenset()
    """A digest of each listing's field that a run has read, unless it has since been reported lost."""
    lost: Set[bytes] = frozenset()
    """Those of `read` that this scrape missed."""


def ledger_digest(*parts: str) -> bytes:
    return blake2b("\x1f".join(parts).encode(errors="replace"), digest_size=DIGEST_BYTES).digest()


def pack_ledger(ledger: Ledger) -> bytes:
    by_time = defaultdict(list)
    for digest, at in ledger.verified_earlier.items():
        by_time[at].append(digest)
    return bson.encode(
        {
            "snapshot": ledger.snapshot,
            "agreeing": b"".join(ledger.agreeing),
            "verified_earlier": [(at, b"".join(digests)) for at, digests in by_time.items()],
            "read": b"".join(ledger.read),
            "lost": b"".join(ledger.lost),
        }
    )


class Ledgers:
    def __init__(self, database: Database[Document]) -> None:
        self._collection, self._options = database.value_ledgers, database.codec_options

    def save(self, source: str, packed: bytes) -> None:
        ledger = packed if len(packed) <= LARGEST_LEDGER else None
        self._collection.replace_one({"_id": source}, {"ledger": ledger}, upsert=True)

    def get(self, source: str) -> Ledger:
        found = self._collection.find_one({"_id": source})
        if not (found and found["ledger"]):
            return Ledger()
        stored = bson.decode(found["ledger"], self._options)
        earlier = {digest: at for at, digests in stored["verified_earlier"] for digest in _split(digests)}
        return Ledger(
            stored["snapshot"], _split(stored["agreeing"]), earlier, _split(stored["read"]), _split(stored["lost"])
        )

    def keep_only(self, sources: Collection[str]) -> None:
        for source in set(self._collection.distinct("_id")) - set(sources):
            self._collection.delete_one({"_id": source})


def _split(digests: bytes) -> set[bytes]:
    return {digests[at : at + DIGEST_BYTES] for at in range(0, len(digests), DIGEST_BYTES)}
