"""What drafting gives: a source file, how it did in a trial, and the questions that only a person can settle."""

from dataclasses import dataclass
from typing import Any, NamedTuple

WELL = 0.8
ESSENTIAL = ("intake", "fee")
"""A site may well not show a code or a campus. A draft that lacks one of these needs a look."""
DECLINED = "a person chose not to read it"
_ROW = "row for "


def row_topic(course: str) -> str:
    """What the question of a course's row in a lookup goes by, where other questions have a field's name."""
    return _ROW + course.replace("|", " ")[:120].strip()


def is_row_topic(topic: str) -> bool:
    return topic.startswith(_ROW)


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


class Trial(NamedTuple):
    """What reviewers would be asked about the sampled courses, if the draft were run."""

    courses: int
    agreeing: int
    findings: tuple[str, ...] = ()
    """Each kind with its count, such as "3 fees rose"."""
    faults: tuple[str, ...] = ()
    """Why the draft must not be used as it is."""

    @property
    def summary(self) -> str:
        courses = f"{self.courses:,} course{'' if self.courses == 1 else 's'}"
        agreeing = f"{self.agreeing:,} agree{'s' if self.agreeing == 1 else ''}"
        return f"{courses}: {', '.join((agreeing, *self.findings))}"


class Example(NamedTuple):
    course: str
    value: str
    quote: str
    """The words around the value."""


class Option(NamedTuple):
    """One way of reading a field, with what it reads for two courses."""

    locator: Any
    """As a source file has it."""
    examples: tuple[Example, ...]
    is_on_list: bool = False
    """It reads the list's items, and not the courses' own pages."""
    link: Any = None
    """The locator of the link to each course's page, for a file that has none."""


class CourseLink(NamedTuple):
    name: str
    url: str = ""


class Question(NamedTuple):
    """About a field that is unsure or unread, or about which of a lookup's rows is a course's."""

    field: str
    noun: str
    why: str
    options: tuple[Option, ...]
    """The likeliest first. There may be none."""
    course: CourseLink
    """The one whose value a person may type instead."""


class Typed(NamedTuple):
    """One course's value, as a person read it on the site."""

    course: CourseLink
    value: str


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
    trial: Trial | None = None
    """None if no known course was found, so that there was nothing to reconcile."""
    questions: tuple[Question, ...] = ()
    corrections: tuple[Question, ...] = ()
    """About fields that are sure or settled. Nobody is asked, but a person who sees a wrong value can open one."""

    @property
    def finds_most(self) -> bool:
        return self.found >= WELL * self.known > 0

    @property
    def objections(self) -> list[str]:
        """Why it is not ready, in sentences."""
        reasons = [*(self.trial.faults if self.trial else ()), *self.doubts]
        if not self.known:
            reasons.append(
                "the catalogue has no listing of this source to compare. Check its name, or its catalogue value."
            )
        elif self.found and not self.finds_most:
            reasons.append(f"only {self.found:,} of the catalogue's {self.known:,} courses were found.")
        reasons += [
            f"{field.noun}: {field.agreement}."
            for field in self.fields
            if not field.agrees_well and field.left_out != DECLINED and (field.name in ESSENTIAL or not field.left_out)
        ]
        return [reason[0].upper() + reason[1:] for reason in reasons]

    @property
    def is_ready(self) -> bool:
        """It can be added with no further look."""
        return self.trial is not None and not self.objections
