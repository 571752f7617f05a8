"""The one vocabulary of study modes, for values, durations, sheets' headers and detection."""

import re
from functools import lru_cache

from matching.fields.field import Field
from matching.fields.kinds.words import FILLER, WordSet, stated_words

FULL_TIME, PART_TIME = "full-time", "part-time"

# Each is a pattern over folded text, in which a space stands for any punctuation between two words, or for none.
_SPELLINGS = {
    FULL_TIME: "full time|full(?=\\W+(?:or\\W+|and\\W+)?part time)|f t|vollzeit|temps plein|tiempo completo|voltijd"
    "|heltid|tempo (?:pieno|integral)|denna|prezencni|stacjonarne|全日制",
    PART_TIME: "part time|p t|teilzeit|berufsbegleitend|temps partiel|tiempo parcial|deeltijd|deltid"
    "|tempo (?:parziale|parcial)|externa|niestacjonarne|非全日制",
    "online": "(?:100 |fully )?(?:on line|distance)(?: learning)?|a distan(?:ce|cia|za)",
    "in-person": "in person|on campus|on site|face to face|classroom|presencial|presentiel|очная",
    "blended": "(?:blended|hybrid|mixed|multi modal)(?: learning)?|semi presencial",
    "work-study": "alternance",
}
_MODES = list(_SPELLINGS)
SPELLINGS = {mode: spellings.replace(" ", "[-_/ .]{0,2}") for mode, spellings in _SPELLINGS.items()}
_ANY_MODE = "|".join(f"({spellings})" for spellings in SPELLINGS.values())
MODE = re.compile(rf"(?<![^\W_])(?:{_ANY_MODE})(?![^\W_])")
"""Finds any study mode in folded text. `mode_of` says which one was found."""


class StudyModes(WordSet):
    """A set of words in which each way of saying a mode is read as that mode."""

    def read(self, field: Field, wording: str) -> frozenset[str] | None:
        return _words(wording) or None


def mode_of(found: re.Match[str]) -> str:
    assert found.lastindex
    return _MODES[found.lastindex - 1]


def load_of(wording: str) -> str:
    """Full-time or part-time, if the wording says just one of them."""
    loads = _words(wording) & {FULL_TIME, PART_TIME}
    return next(iter(loads)) if len(loads) == 1 else ""


@lru_cache(maxsize=20_000)
def _words(wording: str) -> frozenset[str]:
    return frozenset(MODE.sub(mode_of, " ".join(stated_words(wording))).split()) - FILLER
