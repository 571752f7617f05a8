"""Study modes, each of which can be said in many ways."""

from functools import lru_cache

from matching.fields.field import Field
from matching.fields.kinds.words import FILLER, WordSet, stated_words
from matching.fields.vocabulary import FULL_TIME, MODE, PART_TIME, mode_of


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
