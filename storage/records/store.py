"""Everything that the product keeps for itself, in one database."""

from datetime import datetime
from typing import Any

from pymongo.database import Database

from matching.errors import BadInput
from storage.connection import FORMAT_VERSION, DatabaseAddress, Document, address_of, rights_lacking_to_write, why_down
from storage.records.approvals import Approvals, Moves
from storage.records.batches import Batches, WriteLog
from storage.records.course_indexes import CourseIndexes
from storage.records.decisions import Decisions
from storage.records.drafts import Drafts
from storage.records.evidence import Citations, Observations, PageChecks
from storage.records.files import Files, Pages
from storage.records.findings import Findings, Rosters
from storage.records.leases import Leases
from storage.records.ledgers import Ledgers
from storage.records.outbox import Outbox
from storage.records.runs import Runs
from storage.records.sources import Sources

OWN_COLLECTIONS = (
    "sources", "runs", "findings", "rosters", "batches", "decisions", "outbox",
    "files.files", "files.chunks", "pages", "leases", "write_log",
    "observations", "page_checks", "standing_approvals", "source_moves", "course_indexes", "source_drafts",
    "value_ledgers", "citations",
)  # fmt: skip


class Store:
    def __init__(self, database: Database[Document]) -> None:
        self._database = database
        self.sources = Sources(database)
        self.drafts = Drafts(database)
        self.runs = Runs(database)
        self.findings = Findings(database)
        self.course_indexes = CourseIndexes(database)
        self.ledgers = Ledgers(database)
        self.rosters = Rosters(database)
        self.batches = Batches(database)
        self.decisions = Decisions(database)
        self.write_log = WriteLog(database)
        self.approvals = Approvals(database)
        self.moves = Moves(database)
        self.outbox = Outbox(database)
        self.files = Files(database)
        self.pages = Pages(database)
        self.observations = Observations(database)
        self.citations = Citations(database)
        self.page_checks = PageChecks(database)
        self.leases = Leases(database)

    def prepare(self) -> None:
        """Claim an empty database, and bring the indexes of any database up to date."""
        if not self._is_prepared():
            self._claim()
        for table in (self.sources, self.runs, self.findings, self.batches, self.decisions, self.outbox):
            table.update_indexes()
        self.drafts.update_indexes()
        self.write_log.update_indexes()
        self.observations.update_indexes()
        self.citations.update_indexes()
        self.page_checks.update_indexes()

    def address(self) -> DatabaseAddress:
        return address_of(self._database)

    def why_down(self) -> str:
        return why_down(self._database)

    def close(self) -> None:
        self._database.client.close()

    def server_version(self) -> str:
        return str(self._database.client.server_info()["version"])

    def rights_lacking_to_write(self) -> list[str]:
        return rights_lacking_to_write(self._database.batches)

    def recall(self, name: str) -> Any:
        found = self._database.meta.find_one({"_id": name})
        return found["value"] if found else None

    def remember(self, name: str, value: object) -> None:
        self._database.meta.update_one({"_id": name}, {"$set": {"value": value}}, upsert=True)

    def expire(self, before: datetime) -> None:
        """Drop old run detail. Decisions, open findings and each source's latest snapshot stay."""
        for table in (self.runs, self.findings, self.rosters, self.outbox, self.pages, self.drafts):
            table.expire(before)
        self.batches.expire_fruitless(before)
        for evidence in (self.observations, self.page_checks):
            evidence.expire(before, self.sources.names())
        self.course_indexes.keep_only(self.sources.names())
        self.citations.keep_only(self.sources.names())
        self.ledgers.keep_only(self.sources.names())
        self.files.expire(before, keep={source.snapshot for source in self.sources.all()})

    def _claim(self) -> None:
        used = [name for name in OWN_COLLECTIONS if self._database[name].find_one({}, {"_id": 1})]
        if used and not self._is_prepared():  # Another process may have just done it.
            raise BadInput(
                f"The database {self._database.name!r} has collections of its own that the bot would use: "
                f"{', '.join(used)}. Give the bot another in MONGODB_URI's path, with `?authSource=` naming the "
                "user's database, and name yours under `database` in the mapping."
            )
        self._database.meta.update_one({"_id": "format"}, {"$setOnInsert": {"version": FORMAT_VERSION}}, upsert=True)

    def _is_prepared(self) -> bool:
        return self._database.meta.find_one({"_id": "format"}) is not None
