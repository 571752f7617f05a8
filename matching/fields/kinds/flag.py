"""Yes or no."""

import re
from decimal import Decimal

from matching.fields.field import Field, Kind, Offering, Scalar, StoredForm, Value, as_text, usual_wording
from matching.text import fold, without_footnotes

# A collection that writes one word of a pair writes the other for the opposite.
_PAIRS = (
    ("yes", "no"),
    ("true", "false"),
    ("y", "n"),
    ("1", "0"),
    ("ja", "nein"),
    ("wahr", "falsch"),
    ("oui", "non"),
    ("vrai", "faux"),
    ("available", "not available"),
    ("required", "not required"),
    ("да", "нет"),
    ("是", "否"),
    ("✓", "✗"),
    ("✔", "✘"),
    ("✅", "❌"),
)
FLAGS = {word: word == yes for yes, no in _PAIRS for word in (yes, no)}
FLAGS |= dict.fromkeys(("1.0", "x", "si", "sim", "tak", "evet"), True)
FLAGS |= dict.fromkeys(("0.0", "nao", "nee", "nej", "nie", "hayir", "unavailable"), False)


class Flag(Kind[bool]):
    name = "flag"
    pairs: tuple[tuple[str, str], ...] = _PAIRS

    def read(self, field: Field, wording: str) -> bool | None:
        return FLAGS.get(_answer_in(fold(without_footnotes(wording))))

    def key(self, meaning: bool) -> str:
        return self.pairs[0][0 if meaning else 1]

    def write(self, field: Field, value: Value[bool], form: StoredForm, offering: Offering) -> object:
        if isinstance(form.example, bool):
            return value.meaning
        if isinstance(form.example, Decimal):
            return Decimal(value.meaning)
        if isinstance(form.example, str):
            for yes, no in self.pairs:
                if form.example.lower() in (yes, no):
                    return _in_the_case_of(form.example, yes if value.meaning else no)
        return as_text(usual_wording(field, value._replace(wording=_answer_in(value.wording)), form), form)

    def wording_of(self, field: Field, stored: Scalar) -> str:
        return self.key(bool(stored)) if stored in (0, 1) else str(stored)


def _answer_in(wording: str) -> str:
    """A wording such as "Yes, in year 3" opens with its answer."""
    return re.split(r"[,(;:]| [-–—] |\. ", wording, maxsplit=1)[0].strip(" .!")


def _in_the_case_of(example: str, word: str) -> str:
    if example.islower():
        return word
    return word.upper() if example.isupper() else word.capitalize()
