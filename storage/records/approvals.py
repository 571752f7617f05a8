"""Stored standing approvals. One that is withdrawn stays, so that the decisions made under it can be explained."""

from datetime import datetime

from matching.model.approval import Approval
from storage.records.table import Table


class Approvals(Table[Approval]):
    name = "standing_approvals"
    record = Approval

    def standing(self) -> list[Approval]:
        """The latest first."""
        return self._find({"withdrawn_by": ""}, [("at", -1), ("_id", -1)])

    def withdraw(self, approval_id: str, by: str, now: datetime) -> bool:
        return self.set(approval_id, {"withdrawn_by": ""}, withdrawn_by=by, withdrawn_at=now)
