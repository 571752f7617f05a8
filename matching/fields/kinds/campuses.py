"""A list of campuses, without the terms and modes that a site lists under each."""

import re
from functools import lru_cache

from matching.fields.field import Field, Offering, StoredForm, Value
from matching.fields.kinds.words import WordSet
from matching.fields.months import MONTH_NAMES
from matching.fields.vocabulary import FULL_TIME, PART_TIME, SPELLINGS

_PERIOD = r"(?:semester|trimester|term|session|study period|teaching period|quarter|sem)s?"
_SEASON = r"(?:spring|summer|autumn|fall|winter)"
_MONTH = "|".join(MONTH_NAMES) + "|jan|feb|apr|jun|jul|aug|sept?|oct|nov|dec"
# A month by itself counts only where it ends an item, since it may open a name, as in "June Street".
_WHEN = re.compile(
    rf"\b(?:{_PERIOD} ?(?:[1-6]|one|two|three)(?: ?(?:,|&|/|and|or) ?[1-6]\b)*"
    rf"|(?:{_SEASON}|first|second|third|1st|2nd|3rd) ?{_PERIOD}|(?:{_SEASON}|{_MONTH}|(?<=[1-6(])) ?20[2-4]\d(?:/\d\d)?"
    rf"|(?:{_MONTH})(?= ?(?:$|[,;/&)]|and |or |intake|start|entry|only))"
    rf"|(?:(?<=\()|(?<=[:-] )){_SEASON}(?: ?(?:,|/|&|and) ?{_SEASON})*(?=$|[,;)])"
    rf"|{SPELLINGS[FULL_TIME]}|{SPELLINGS[PART_TIME]})(?: (?:intakes?|starts?|entry))?(?: only)?\b",
    re.IGNORECASE,
)
_LEFT_OVER = re.compile(r"[(:,-]? ?\(?\|(?:[\s|,;/&)]|\b(?:and|or)\b)*")


class Campuses(WordSet):
    def read(self, field: Field, wording: str) -> frozenset[str] | None:
        return super().read(field, _places_in(wording))

    def write(self, field: Field, value: Value[frozenset[str]], form: StoredForm, offering: Offering) -> object:
        return super().write(field, Value(_places_in(value.wording), value.meaning), form, offering)


@lru_cache(maxsize=20_000)
def _places_in(wording: str) -> str:
    marked, count = _WHEN.subn("|", wording)
    return "; ".join(filter(None, map(str.strip, _LEFT_OVER.split(marked)))) if count else wording
