"""Which intake a value is for, when it names a year."""

import re
from enum import IntEnum, auto

from matching.fields.field import Offering
from matching.fields.months import MONTHS
from matching.fields.reading.intakes import NO_INTAKE, Intake, read_intakes
from matching.text import fold

_ENTRY = re.compile(
    rf"\b(?:(?P<month>{'|'.join(MONTHS)})\.? )?(?P<year>20\d\d(?:[/-](?:20)?\d\d)?) (?:entry|intake|starts?)\b"
    r"(?! (?:date|deadline|requirements?)\b)"
)
_CLAUSE_END = re.compile(r"\s*[;|\n]\s*|(?<=\)),\s+|(?<=[\d)])\.\s+(?=[A-Z])")


class YearFit(IntEnum):
    """How well a value's year suits an intake, from worst to best."""

    OTHER_YEAR = auto()
    POSSIBLE = auto()
    UNDATED = auto()
    EXACT = auto()


def first_intake(text: str) -> Intake:
    return next(iter(read_intakes(text)), NO_INTAKE)


def intake_in(offering: Offering) -> Intake:
    intake = first_intake(offering.intake)
    if not intake.year and (stored := first_intake(offering.stored_intake)).year and stored.fits(intake):
        return stored
    return intake


def academic_year(intake: Intake) -> int | None:
    """The 2027 of 2027/28."""
    return intake.year - 1 if intake.year and intake.month and intake.month < 7 else intake.year


def year_fit(year: str, intake: Intake) -> YearFit:
    """`year` is such as 2028 or 2028/29, or else blank."""
    if not (year and intake.year):
        return YearFit.POSSIBLE if year else YearFit.UNDATED
    start, is_academic = int(year[:4]), len(year) > 4
    if start == (academic_year(intake) if is_academic else intake.year):
        return YearFit.EXACT
    if not is_academic:
        # Some universities count January 2028 as 2027 entry.
        is_possible = start == academic_year(intake)
    elif intake.month:
        # In some countries the academic year starts in the spring.
        is_possible = start == intake.year and intake.month > 2
    else:
        is_possible = start == intake.year - 1
    return YearFit.POSSIBLE if is_possible else YearFit.OTHER_YEAR


def clauses_for(wording: str, offering: Offering) -> str:
    """The wording without the clauses that are about another entry, as "30 June 2028 (2028 entry)" may be."""
    if not (offering.intake and _ENTRY.search(fold(wording))):
        return wording
    clauses = _CLAUSE_END.split(wording)
    kept = [clause for clause in clauses if _is_for(clause, intake_in(offering))]
    return wording if kept == clauses else "; ".join(kept)


def _is_for(clause: str, intake: Intake) -> bool:
    entries = list(_ENTRY.finditer(fold(clause)))
    return not entries or any(_names(entry, intake) for entry in entries)


def _names(entry: re.Match[str], intake: Intake) -> bool:
    if entry["month"] and len(entry["year"]) == 4:
        return intake.month in (None, MONTHS[entry["month"]]) and intake.year in (None, int(entry["year"]))
    return year_fit(entry["year"], intake) is not YearFit.OTHER_YEAR
