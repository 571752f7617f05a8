"""Bytes kept in the database: snapshots, workbooks, uploaded sheets, and pages for revalidation."""

from collections.abc import Iterable, Set
from contextlib import suppress
from datetime import UTC, datetime

from bson import ObjectId
from gridfs import GridFSBucket, NoFile
from pymongo import WriteConcern
from pymongo.database import Database

from matching.errors import IntakeError
from storage.connection import Document
from storage.records.snapshots import Snapshot

LARGEST_CACHED_PAGE = 15_000_000

_SNAPSHOT = "snapshot.json"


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

    def get(self, key: str) -> bytes | None:
        found = self._collection.find_one({"_id": key})
        return found["value"] if found else None

    def put(self, key: str, value: bytes) -> None:
        if len(value) <= LARGEST_CACHED_PAGE:
            self._collection.replace_one({"_id": key}, {"value": value, "at": datetime.now(UTC)}, upsert=True)

    def expire(self, before: datetime) -> None:
        self._collection.delete_many({"at": {"$lt": before}})
