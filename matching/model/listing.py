"""A listing: one course in one intake."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple

DATA_POINTS = ("url", "campus", "study_mode", "duration", "fee")
"""The fields whose change makes a match `modified`."""


KEY_FIELDS = ("campus", "study_mode", "duration")
"""The fields that join name and intake in the match key when both sides have them."""


class Note(StrEnum):
    """Why a listing is not asked about."""

    EXPIRED = "its intake has passed"
    SUPERSEDED = "superseded by a confirmed rollover"
    KEPT = "kept by a reviewer"
    UNKNOWN = "its detail page failed"
    UNSEEN = "it was added after the site was last read"
    UNDATED = "the site lists the course without saying which intakes"


class Listing(NamedTuple):
    """One course in one intake, with every value in its own wording. A blank is the empty string.

    As read, `intake` may name several intakes; reconciliation splits such a row into one listing each,
    and they share its `id`.
    """

    id: str = ""
    source: str = ""
    name: str = ""
    url: str = ""
    intake: str = ""
    campus: str = ""
    study_mode: str = ""
    duration: str = ""
    fee: str = ""
    aliases: tuple[str, ...] = ()
    active: bool = True
    note: str = ""

    @classmethod
    def of(cls, wordings: Mapping[str, Any], **others: Any) -> "Listing":
        """From each field's wording, by the field's name."""
        return cls(**wordings, **others)

    def wordings(self) -> dict[str, str]:
        """The name, the intake and each value, without the blanks."""
        return {field: text for field in ("name", "intake", *DATA_POINTS) if (text := getattr(self, field))}
