"""What learning a site gave: a source file, and how well it agrees with what was known."""

from dataclasses import dataclass
from typing import NamedTuple

WELL = 0.8


class FieldReport(NamedTuple):
    name: str
    noun: str
    compared: int = 0
    """How many courses' values."""
    same: int = 0
    later: int = 0
    """Those that look like the known value a year on."""
    example: str = ""
    left_out: str = ""
    """Why the file does not read the field."""

    @property
    def agrees_well(self) -> bool:
        return not self.left_out and self.same + self.later >= WELL * self.compared

    @property
    def agreement(self) -> str:
        if self.left_out:
            return f"left out, because {self.left_out}"
        later = f", and {self.later} more look{'s' if self.later == 1 else ''} a year on" if self.later else ""
        return f"agrees with {self.same} of {self.compared}{later}"


class SampledCourse(NamedTuple):
    """One course as it was known and as the file reads it, by field."""

    name: str
    url: str
    before: dict[str, str]
    after: dict[str, str]
    differing: tuple[str, ...]


@dataclass(frozen=True)
class Learnt:
    text: str
    """The source file."""
    listed: int = 0
    """How many courses the site lists."""
    known: int = 0
    found: int = 0
    """How many of the known courses it lists."""
    missing: tuple[str, ...] = ()
    """The names of the first few that it does not."""
    fields: tuple[FieldReport, ...] = ()
    doubts: tuple[str, ...] = ()
    """What a person should check."""
    courses: tuple[SampledCourse, ...] = ()
    moved_to: str = ""
    """The list's new address, if a repair changed it."""

    @property
    def finds_most(self) -> bool:
        return self.found >= WELL * self.known > 0
