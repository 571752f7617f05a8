"""A set of words, whose order does not count. Campuses and study modes are such sets, with words of their own."""

import re
from functools import lru_cache

from matching.fields.field import Field, Kind, Offering, StoredForm, Value, usual_wording
from matching.fields.months import MONTH_NAMES
from matching.fields.vocabulary import FULL_TIME, MODE, PART_TIME, SPELLINGS, mode_of
from matching.text import fold, list_items, plain_words, says_nothing, without_pointers

FILLER = frozenset(("and", "or", "the", "campus", "campuses", "mode", "study"))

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


class WordSet(Kind[frozenset[str]]):
    name = "words"

    def read(self, field: Field, wording: str) -> frozenset[str] | None:
        words = frozenset(stated_words(wording))
        return words - FILLER or words or None

    def key(self, meaning: frozenset[str]) -> str:
        return " ".join(sorted(meaning))

    def describe_change(self, field: Field, old: str, new: str) -> str:
        """By what was added and removed, so that lists which differ otherwise still form a group."""
        added, removed = self._only_in(field, new, old), self._only_in(field, old, new)
        if not old or not (added or removed):
            return super().describe_change(field, old, new)
        if added and removed:
            return super().describe_change(field, removed, added)
        return f"{field.noun} '{added or removed}' {'added' if added else 'removed'}"

    def _only_in(self, field: Field, wording: str, other: str) -> str:
        others = self.read(field, other) or frozenset()
        return ", ".join(
            sorted({item for item in list_items(wording) if not (self.read(field, item) or others) <= others})
        )

    def write(self, field: Field, value: Value[frozenset[str]], form: StoredForm, offering: Offering) -> object:
        if isinstance(form.example, list):
            return list_items(value.wording)
        return usual_wording(field, value, form) if form.holds_text else None


@lru_cache(maxsize=20_000)
def stated_words(wording: str) -> tuple[str, ...]:
    folded = fold(wording)
    return () if says_nothing(folded) else tuple(plain_words(without_pointers(folded).replace("'s", "s")))


class Campuses(WordSet):
    def read(self, field: Field, wording: str) -> frozenset[str] | None:
        return super().read(field, _places_in(wording))

    def write(self, field: Field, value: Value[frozenset[str]], form: StoredForm, offering: Offering) -> object:
        return super().write(field, Value(_places_in(value.wording), value.meaning), form, offering)


@lru_cache(maxsize=20_000)
def _places_in(wording: str) -> str:
    marked, count = _WHEN.subn("|", wording)
    return "; ".join(filter(None, map(str.strip, _LEFT_OVER.split(marked)))) if count else wording


class StudyModes(WordSet):
    """A set of words in which each way of saying a mode is read as that mode."""

    def read(self, field: Field, wording: str) -> frozenset[str] | None:
        return _words(wording) or None


def load_of(wording: str) -> str:
    """Full-time or part-time, if the wording says just one of them."""
    loads = _words(wording) & {FULL_TIME, PART_TIME}
    return next(iter(loads)) if len(loads) == 1 else ""


@lru_cache(maxsize=20_000)
def _words(wording: str) -> frozenset[str]:
    return frozenset(MODE.sub(mode_of, " ".join(stated_words(wording))).split()) - FILLER
