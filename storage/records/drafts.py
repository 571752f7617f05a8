"""Drafts that wait for people: to be added as sources, or to have their questions answered."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from pymongo import IndexModel, ReplaceOne

from matching.model.learning import Learnt
from storage.records.table import Table, chunks

BY_NAME = [("name", 1)]


class Site(NamedTuple):
    url: str
    settings: dict[str, str]
    """Keys for its source file. The name is always among them."""

    @property
    def name(self) -> str:
        return self.settings["name"]


class Readiness(StrEnum):
    WAITING = "waiting"
    READY = "ready"
    CHECK = "check"
    CANNOT = "cannot"
    ADDED = "added"


class Drafted(NamedTuple):
    site: Site
    readiness: Readiness
    reason: str = ""
    learnt: Learnt | None = None


@dataclass(frozen=True)
class Draft:
    id: str
    name: str
    """The source's."""
    at: datetime
    drafted: Drafted
    sheets: tuple[str, ...] = ()
    """The uploaded sheets that list its site."""
    earlier: Learnt | None = None
    """As it was before its latest answer."""


class Drafts(Table[Draft]):
    name = "source_drafts"
    record = Draft
    indexes = (IndexModel("name"), IndexModel("sheets"), IndexModel("drafted.readiness"))

    def put(self, drafts: Sequence[Draft]) -> None:
        for chunk in chunks(drafts):
            self._collection.bulk_write([ReplaceOne({"_id": one.id}, self._dump(one), upsert=True) for one in chunk])

    def advance(self, draft: Draft, drafted: Drafted, earlier: Learnt | None, now: datetime) -> bool:
        """False if someone else has changed it since it was read."""
        was = draft.drafted
        file = {"drafted.learnt.text": was.learnt.text} if was.learnt else {}
        unchanged = {"drafted.readiness": was.readiness, **file}
        return self.set(draft.id, unchanged, drafted=drafted, earlier=earlier, at=now)

    def list_in(self, draft_id: str, sheet: str) -> None:
        self._collection.update_one({"_id": draft_id}, {"$addToSet": {"sheets": sheet}})

    def waiting(self, limit: int) -> list[Draft]:
        return self._find({"drafted.readiness": Readiness.WAITING.value}, [("at", 1), *BY_NAME], limit)

    def of_source(self, name: str) -> list[Draft]:
        """The latest first."""
        return self._find({"name": name}, [("at", -1)])

    def of_sheet(self, sheet: str) -> list[Draft]:
        return self._find({"sheets": sheet}, BY_NAME)

    def in_sheet(self, sheet: str, readiness: Readiness, after: str = "", limit: int = 0) -> list[Draft]:
        """`after` is a source's name."""
        query = {"sheets": sheet, "drafted.readiness": readiness.value, "name": {"$gt": after}}
        return self._find(query, BY_NAME, limit)

    def count(self, sheet: str) -> Counter[Readiness]:
        found = self._collection.find({"sheets": sheet}, {"drafted.readiness": 1})
        return Counter(Readiness(each["drafted"]["readiness"]) for each in found)

    def expire(self, before: datetime) -> None:
        self._collection.delete_many({"at": {"$lt": before}})
