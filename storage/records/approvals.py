"""Standing approvals, and the moves in sites' values that they may cover.

An approval that is withdrawn stays, so that the decisions made under it can be explained.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from matching.questions.routine import Objection, Rise
from storage.records.table import Table

THE_BOT = "the bot"
"""Withdraws the approvals that can no longer stand."""


@dataclass(frozen=True)
class Approval:
    id: str
    by: str
    at: datetime
    source: str
    """Blank for every source."""
    covers: Rise
    withdrawn_by: str = ""
    withdrawn_at: datetime | None = None
    notice: str = ""
    """If the bot withdrew it, what it was and why it ended, for whoever gave it."""
    is_notice_owed: bool = False


class Approvals(Table[Approval]):
    name = "standing_approvals"
    record = Approval

    def standing(self, source: str = "") -> list[Approval]:
        """The latest first. With a source, those that apply to it."""
        scope = {"source": {"$in": ["", source]}} if source else {}
        return self._find({"withdrawn_by": "", **scope}, [("at", -1), ("_id", -1)])

    def withdraw(self, approval_id: str, by: str, now: datetime, notice: str = "") -> bool:
        ending = {"withdrawn_by": by, "withdrawn_at": now, "notice": notice, "is_notice_owed": bool(notice)}
        return self.set(approval_id, {"withdrawn_by": ""}, **ending)

    def owed_a_notice(self) -> list[str]:
        return sorted(self._collection.distinct("_id", {"is_notice_owed": True}))

    def mark_told(self, ids: Sequence[str]) -> None:
        self._set_all(ids, {"is_notice_owed": False})


@dataclass(frozen=True)
class SourceMoves:
    """What a source's runs have seen since its last good one. The next good run uses it up."""

    id: str
    weighed: Mapping[str, int | Objection] = field(default_factory=dict)
    """By a digest of the change: the verified rise in per cent, or why it is none."""
    held: Sequence[str] = ()
    """A digest of each changed value that a held run saw."""


class Moves(Table[SourceMoves]):
    name = "source_moves"
    record = SourceMoves

    def save(self, moves: SourceMoves) -> None:
        self._collection.replace_one({"_id": moves.id}, self._dump(moves), upsert=True)

    def remove(self, source: str) -> None:
        self._collection.delete_one({"_id": source})
