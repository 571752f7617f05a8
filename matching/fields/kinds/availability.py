"""Whether a listing is open to applications: as a field of its own, or as wording in a title or an intake."""

import re
from functools import lru_cache
from typing import NamedTuple

from matching.fields.field import Calendar, Field, Offering, StoredForm, Value
from matching.fields.kinds.flag import Flag
from matching.fields.reading.intake_labels import says_called_off
from matching.fields.reading.intakes import NO_INTAKE, Intake, read_intakes
from matching.model.listing import Listing
from matching.text import fold

OPEN, CLOSED = "open", "closed"

_APPLICATIONS = r"(?:applications?|admissions?|enrol+ments?|registrations?|recruitment|entry|intakes?)"
_IS = r"(?:(?:is|are|has|have|been|now|currently|temporarily) )*"
_TAKING = r"(?:recruiting|enrolling|(?:accepting|taking|admitting) (?:new )?(?:applications|applicants|students))"
_OPEN_TO = rf"(?:to|for) (?:new )?(?:{_APPLICATIONS}|applicants|students|entrants)"
_SAYS_CLOSED = re.compile(
    rf"\b(?:(?:not|no longer) (?:currently |yet )?(?:{_TAKING}|open\b(?: {_OPEN_TO})?)"
    rf"|no (?:new|further) {_APPLICATIONS}"
    rf"|(?:{_APPLICATIONS} )?{_IS}(?:closed(?! (?:on|by|after|from)\b)|suspended|paused)(?: {_OPEN_TO})?"
    r"|(?:course|programme|program|intake) (?:is )?(?:now )?full(?![- ]?time)|fully booked|deadline (?:has )?passed"
    r"|(?:bewerbung(?:sfrist)? )?(?:geschlossen|abgelaufen)|(?:candidatures|inscriptions) (?:closes|fermees)"
    r"|(?:inscripcion|matricula|admision) cerrada)\b"
)
# "Applications open 1 October" and "open day" do not say that they are open now.
_SAYS_OPEN = re.compile(
    rf"\b(?:{_APPLICATIONS} {_IS}open(?: now)?|(?:now |currently )?(?:{_TAKING}|open(?: {_OPEN_TO})?)|apply now)\b"
    r"(?! ?(?:on|in|from|soon|days?|evenings?|:|\d\d?\b|[a-z]+ \d))"
)
_FOR_ENTRY = re.compile(r"\b(?:for|in|the|this|next|year|academic|entry|intakes?|starts?|and|new|applicants)\b|[\W\d]")
_SETS_A_PART_OFF = re.compile(r"[-–—|:,*(\[]")
_TITLE_PART = re.compile(r"[(\[]([^()\[\]]*)[)\]]|(?:\s[-–—|]\s|[:,*]\s?)((?:(?!\s[-–—|]\s)[^()\[\]:,|*]){1,80})\**$")
_CLAUSE_END = re.compile(r"[;|\n]|\.\s(?=[A-Z])|(?<=\))[,\s]+|(?<=[\da-z]{4}),\s(?!\d{4})")


class Availability(Flag):
    """True means open. A catalogue listing that says nothing is taken to be open."""

    belongs_to_an_intake = True
    pairs = ((OPEN, CLOSED), *Flag.pairs)

    def read(self, field: Field, wording: str) -> bool | None:
        folded = fold(wording)
        # In a title or an intake "full" may be "full time", and a cancelled intake is not offered at all.
        says_open = False if folded.strip(" .") == "full" or says_called_off(folded) else _says_open(folded)
        return super().read(field, wording) if says_open is None else says_open

    def is_change(self, field: Field, old: Value[bool] | None, new: Value[bool], offering: Offering) -> bool:
        return new.meaning != (old is None or old.meaning)

    def describe_change(self, field: Field, old: str, new: str) -> str:
        return "open to applications again" if self.read(field, new) else "closed to applications"

    def write(self, field: Field, value: Value[bool], form: StoredForm, offering: Offering) -> object:
        return super().write(field, Value(self.key(value.meaning), value.meaning), form, offering)


class Notice(NamedTuple):
    """Wording in a title or an intake that says whether applications are open."""

    wording: str
    is_open: bool

    @property
    def as_value(self) -> str:
        return OPEN if self.is_open else CLOSED


def split_title(title: str) -> tuple[str, Notice | None]:
    """The course's name, and its notice. Only a part that is set off counts, so "Closed Loop Control" has none."""
    return _without_notice(title) if _SETS_A_PART_OFF.search(title) else (title, None)


def with_stated_availability(listing: Listing, intake: Intake, calendar: Calendar) -> Listing:
    """The listing with the availability that its title or intake states for this intake, unless it has its own."""
    if "availability" in listing.values:
        return listing
    in_title = split_title(listing.name)[1]
    notices = notices_by_intake(listing.intake, calendar)
    notice = notices.get(intake) or notices.get(NO_INTAKE)
    if not notice and in_title and _covers(in_title, intake, calendar):
        notice = in_title
    return listing.with_values({"availability": notice.as_value}) if notice else listing


@lru_cache(maxsize=20_000)
def _without_notice(title: str) -> tuple[str, Notice | None]:
    for part in _TITLE_PART.finditer(title):
        if notice := _as_notice((part[1] or part[2] or "").strip()):
            name = " ".join(f"{title[: part.start()]} {title[part.end() :]}".split()).strip(" -–—|:,*")
            return (name, notice) if name else (title, None)
    return title, None


def _says_open(folded: str) -> bool | None:
    if _SAYS_CLOSED.search(folded):
        return False
    return True if _SAYS_OPEN.search(folded) else None


@lru_cache(maxsize=20_000)
def _as_notice(wording: str) -> Notice | None:
    """The part must say nothing else, apart from which entry it is about."""
    folded = fold(wording)
    is_open = _says_open(folded)
    # "(Open)" is a kind of degree.
    if is_open is None or folded == OPEN:
        return None
    rest = _FOR_ENTRY.sub(" ", (_SAYS_OPEN if is_open else _SAYS_CLOSED).sub(" ", folded))
    return Notice(wording, is_open) if all(read_intakes(word) for word in rest.split()) else None


def _covers(notice: Notice, intake: Intake, calendar: Calendar) -> bool:
    """A course that is "suspended for 2027" is not closed in 2028."""
    named = read_intakes(notice.wording, calendar)
    return not named or any(intake.fits(each) for each in named)


@lru_cache(maxsize=20_000)
def notices_by_intake(cell: str, calendar: Calendar) -> dict[Intake, Notice]:
    """A notice is about the intakes in its own clause, or else in the clause before it, or else about all of them."""
    notices: dict[Intake, Notice] = {}
    named: list[Intake] = []
    for clause in _CLAUSE_END.split(cell):
        named = list(read_intakes(clause, calendar)) or named
        if (is_open := _says_open(fold(clause))) is not None:
            about = [each for each in read_intakes(cell, calendar) if any(each.fits(other) for other in named)]
            notices |= dict.fromkeys(about or [NO_INTAKE], Notice(clause, is_open))
    return notices
