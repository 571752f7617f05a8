"""A listing: one course in one intake."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple


class Note(StrEnum):
    """Why a listing is not asked about."""

    EXPIRED = "its intake has passed"
    SUPERSEDED = "superseded by a confirmed rollover"
    KEPT = "kept by a reviewer"
    UNKNOWN = "its detail page failed"
    UNSEEN = "it was added after the site was last read"
    UNDATED = "the site lists the course without saying which intakes"
    YEARLESS = "the catalogue keeps this month without a year"


class Listing(NamedTuple):
    """One course in one intake, with everything in its own wording.

    As read, `intake` may name several intakes. Reconciliation splits such a row into one listing for each,
    and they share its `id`.
    """

    id: str = ""
    source: str = ""
    name: str = ""
    intake: str = ""
    values: Mapping[str, str] = {}
    """Each field's wording, by the field's name. Blanks are left out."""
    aliases: tuple[str, ...] = ()
    active: bool = True
    note: str = ""
    page: str = ""
    """Its link, where that is not among the values because the source or the catalogue has no `url`."""

    @classmethod
    def of(cls, wordings: Mapping[str, str], **others: Any) -> "Listing":
        """From the name, the intake and each field's wording."""
        values = {field: text for field, text in wordings.items() if text and field not in ("name", "intake")}
        return cls(name=wordings.get("name", ""), intake=wordings.get("intake", ""), values=values, **others)

    @property
    def url(self) -> str:
        return self.value("url")

    @property
    def link(self) -> str:
        """Where a reviewer can see it."""
        return self.url or self.page

    @property
    def place(self) -> tuple[str, str, str]:
        """Tells it from every other listing on its side."""
        return self.source, self.id, self.intake

    def value(self, field: str) -> str:
        return self.values.get(field, "")

    def wordings(self) -> dict[str, str]:
        """The name, the intake and each value, without the blanks."""
        given = {"name": self.name, "intake": self.intake, **self.values}
        return {field: text for field, text in given.items() if text}

    def with_values(self, values: Mapping[str, str]) -> "Listing":
        """A copy with these values in place of its own. A blank removes one."""
        return self._replace(values={field: text for field, text in {**self.values, **values}.items() if text})

    def content(self) -> tuple[str, str, tuple[tuple[str, str], ...]]:
        """All that it says, in a form that can be sorted and hashed."""
        return self.name, self.intake, tuple(sorted(self.values.items()))
