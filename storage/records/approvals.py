"""Standing approvals: a reviewer's decisions, made in advance, to confirm one bounded kind of change.

One that is withdrawn stays, so that the decisions made under it can be explained.
"""

from dataclasses import dataclass
from datetime import datetime

from matching.questions.routine import ChangeKind
from storage.records.table import Table


@dataclass(frozen=True)
class Approval:
    id: str
    by: str
    at: datetime
    source: str
    """Blank for every source."""
    covers: ChangeKind
    withdrawn_by: str = ""
    withdrawn_at: datetime | None = None


class Approvals(Table[Approval]):
    name = "standing_approvals"
    record = Approval

    def standing(self) -> list[Approval]:
        """The latest first."""
        return self._find({"withdrawn_by": ""}, [("at", -1), ("_id", -1)])

    def withdraw(self, approval_id: str, by: str, now: datetime) -> bool:
        return self.set(approval_id, {"withdrawn_by": ""}, withdrawn_by=by, withdrawn_at=now)
