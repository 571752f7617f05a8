"""Stored observations, the rows that looked-up values came from, and the checks of deleted courses' pages."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from pymongo import IndexModel

from matching.model.evidence import Citation, Observation, PageCheck
from storage.records.table import Table, chunks, with_ids


class Observations(Table[Observation]):
    name = "observations"
    record = Observation
    indexes = (IndexModel([("source", 1), ("is_return", 1)]),)

    def save(self, observations: Iterable[Observation]) -> None:
        """Any that are stored already, by a run that was cut short, are replaced."""
        for chunk in chunks(observations):
            for query in with_ids(one.id for one in chunk):
                self._collection.delete_many(query)
            self._collection.insert_many(map(self._dump, chunk))

    def about(self, source: str, is_wanted: Callable[[str], bool]) -> list[Observation]:
        """Those whose course has a wanted name, the latest first."""
        names = self._collection.find({"source": source}, {"listing.name": 1})
        found = self.get_many(each["_id"] for each in names if is_wanted(each["listing"]["name"]))
        return sorted(found, key=lambda each: (each.at, each.field), reverse=True)

    def between(self, source: str, start: datetime, end: datetime) -> list[Observation]:
        return self._find({"source": source, "at": {"$gte": start, "$lte": end}})

    def of_fields(self, source: str, fields: Iterable[str]) -> list[Observation]:
        return self._find({"source": source, "field": {"$in": sorted(fields)}})

    def standing_returns(self, source: str) -> list[Observation]:
        """The values whose last move was back to where they had been."""
        return self._find({"source": source, "is_return": True, "is_latest": True})

    def supersede(self, ids: Iterable[str]) -> None:
        self._set_all(ids, {"is_latest": False})

    def expire(self, before: datetime, sources: Sequence[str]) -> None:
        """A value's latest change stays for as long as its source does, since most fees change only once a year."""
        self._collection.delete_many({"is_latest": False, "at": {"$lt": before}})
        self._collection.delete_many({"source": {"$nin": sources}, "at": {"$lt": before}})


class Citations(Table[Citation]):
    name = "citations"
    record = Citation
    indexes = (IndexModel("source"),)

    def replace(self, source: str, citations: Iterable[Citation]) -> None:
        """Only those that differ from the source's stored ones are written."""
        stored, latest = set(self._find({"source": source})), {each.id: each for each in citations}
        for query in with_ids(each.id for each in stored if latest.get(each.id) != each):
            self._collection.delete_many(query)
        for chunk in chunks(each for each in latest.values() if each not in stored):
            self._collection.insert_many(map(self._dump, chunk))

    def keep_only(self, sources: Sequence[str]) -> None:
        self._collection.delete_many({"source": {"$nin": sources}})


class PageChecks(Table[PageCheck]):
    name = "page_checks"
    record = PageCheck
    indexes = (IndexModel("source"),)

    def of_source(self, source: str) -> dict[str, PageCheck]:
        """By link."""
        return {check.link: check for check in self._find({"source": source})}

    def answers(self, source: str) -> dict[str, bool]:
        """Whether each page is up, where it gave a clear answer."""
        sightings = {link: check.sighting for link, check in self.of_source(source).items()}
        return {link: sighting.is_up for link, sighting in sightings.items() if sighting.is_up is not None}

    def save(self, check: PageCheck) -> None:
        self._collection.replace_one({"_id": check.id}, self._dump(check), upsert=True)

    def remove(self, ids: Iterable[str]) -> None:
        for query in with_ids(ids):
            self._collection.delete_many(query)

    def expire(self, before: datetime, sources: Sequence[str]) -> None:
        """Those of a source that is still watched go with their findings instead."""
        self._collection.delete_many({"source": {"$nin": sources}, "tried_at": {"$lt": before}})
