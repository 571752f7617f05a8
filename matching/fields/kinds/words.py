"""A set of words, such as a list of campuses. Their order does not count."""

from functools import lru_cache

from matching.fields.field import Field, Kind, Offering, StoredForm, Value, usual_wording
from matching.text import fold, list_items, plain_words, says_nothing, without_pointers

FILLER = frozenset(("and", "or", "the", "campus", "campuses", "mode", "study"))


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
