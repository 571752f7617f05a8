"""Bytes kept in the database: snapshots, workbooks, uploaded sheets, and pages for revalidation."""

from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from datetime import UTC, datetime

import orjson
from bson import ObjectId
from gridfs import GridFSBucket, NoFile
from pymongo import ReplaceOne, WriteConcern
from pymongo.database import Database

from matching.errors import IntakeError
from matching.model.listing import Listing
from storage.connection import Document
from storage.records.table import chunks, with_ids

LARGEST_CACHED_PAGE = 15_000_000

_SNAPSHOT = "snapshot.json"
_UNREAD = "from an earlier scrape"
_PAGES = "its page"
"""No field's name has a space."""


def pack_snapshot(listings: Sequence[Listing], unread: Sequence[Listing] = ()) -> bytes:
    """`unread` is what an earlier scrape said, where this one's pages failed."""
    listings = [*listings, *(listing._replace(note=_UNREAD) for listing in unread)]
    columns = {name: [getattr(listing, name) for listing in listings] for name in ("id", "name", "intake", "note")}
    for field in dict.fromkeys(field for listing in listings for field in listing.values):
        columns[field] = [listing.value(field) for listing in listings]
    if any(listing.page for listing in listings):
        columns[_PAGES] = [listing.page for listing in listings]
    return orjson.dumps(columns)


class Snapshot:
    """A scrape's listings as they are stored: by column, in JSON."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed
        self._wordings: dict[str, list[str]] = orjson.loads(packed)
        self._ids, self._notes = self._wordings.pop("id"), self._wordings.pop("note")
        self._pages = self._wordings.pop(_PAGES, [""] * len(self._ids))
        self.names = self._wordings["name"]

    def listings(self, source: str) -> list[Listing]:
        places = (place for place, note in enumerate(self._notes) if note != _UNREAD)
        return [self._listing(place, source) for place in places]

    def unread(self, source: str) -> list[Listing]:
        places = (place for place, note in enumerate(self._notes) if note == _UNREAD)
        return [self._listing(place, source)._replace(note="") for place in places]

    def _listing(self, place: int, source: str) -> Listing:
        wordings = {field: column[place] for field, column in self._wordings.items()}
        return Listing.of(
            wordings, id=self._ids[place], source=source, note=self._notes[place], page=self._pages[place]
        )


class Files:
    def __init__(self, database: Database[Document]) -> None:
        self._bucket = GridFSBucket(database, "files", chunk_size_bytes=4_000_000)

    def put(self, name: str, data: bytes, now: datetime) -> str:
        return str(self._bucket.upload_from_stream(name, data, metadata={"at": now}))

    def get(self, file_id: str) -> bytes:
        try:
            return self._bucket.open_download_stream(ObjectId(file_id)).read()
        except NoFile:
            raise IntakeError("That file has expired.") from None

    def new_id(self) -> str:
        """It holds the time at which it was made."""
        return str(ObjectId())

    def put_snapshot(self, file_id: str, packed: bytes, now: datetime) -> None:
        self._bucket.upload_from_stream_with_id(ObjectId(file_id), _SNAPSHOT, packed, metadata={"at": now})

    def get_snapshot(self, file_id: str) -> Snapshot:
        return Snapshot(self.get(file_id))

    def remove(self, file_id: str) -> None:
        with suppress(NoFile):
            self._bucket.delete(ObjectId(file_id))

    def expire(self, before: datetime, keep: Set[str]) -> None:
        old: Iterable[ObjectId] = [file._id for file in self._bucket.find({"metadata.at": {"$lt": before}})]
        for file_id in old:
            if str(file_id) not in keep:
                self._bucket.delete(file_id)


class Pages:
    """The scraper's cache. Losing an entry costs one download, so its writes do not wait for the journal."""

    def __init__(self, database: Database[Document]) -> None:
        self._collection = database.pages.with_options(write_concern=WriteConcern(w=1, j=False))

    def get_many(self, keys: Sequence[str]) -> dict[str, bytes]:
        return {page["_id"]: page["value"] for query in with_ids(keys) for page in self._collection.find(query)}

    def put_many(self, entries: Mapping[str, bytes]) -> None:
        writes = (
            ReplaceOne({"_id": key}, {"value": value, "at": datetime.now(UTC)}, upsert=True)
            for key, value in entries.items()
            if len(value) <= LARGEST_CACHED_PAGE
        )
        for chunk in chunks(writes):
            self._collection.bulk_write(chunk, ordered=False)

    def expire(self, before: datetime) -> None:
        self._collection.delete_many({"at": {"$lt": before}})
