"""A number, such as an entry score or a count of credits."""

import re
from decimal import Decimal
from itertools import takewhile

from matching.fields.field import Field, Kind, Offering, StoredForm, Value, as_text
from matching.text import fold, says_nothing, without_footnotes, without_pointers

Numbers = tuple[Decimal, ...]

_NUMBER = (
    r"(?:(?<![\w.,-])(?<!\d )-)?(?:[1-9]\d{0,2}(?:,\d{3}){1,4}(?!\d)(?:\.\d{1,9})?"
    r"|\d{1,15}(?:[.,]\d{1,9})?|(?<![\w.])\.\d{1,9})"
)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_OVERALL = re.compile(rf"({_NUMBER}) ?\(?(?:overall|in total)|(?:overall|total)\b[a-z :]{{0,20}}({_NUMBER})")
_PART_SCORE = re.compile(
    rf"{_NUMBER} (?:or (?:above|more|higher) )?(?:in|for) (?:each|all|any|every|writing|reading|listening|speaking)\b"
    rf"|\bno(?:ne|thing)?\b[a-z -]{{0,30}}(?:below|under|(?:less|lower) than) {_NUMBER}"
)
_TIME_OF_ENTRY = re.compile(r"\b20[2-4]\d(?:/\d\d)? (?:entry|intake)|\b(?:for|in|from) 20[2-4]\d(?:/\d\d)?\b")


class Number(Kind[Numbers]):
    name = "number"

    def read(self, field: Field, wording: str) -> Numbers | None:
        """Every number stated, in order. In "6.5 overall, with 6.0 in each part" only the first counts."""
        text = _TIME_OF_ENTRY.sub(" ", " ".join(fold(without_footnotes(wording)).split()))
        # A pointer such as "see website" takes away its own sentence, and not the number in the one before.
        sentences = re.split(r"[.;,] | - ", without_pointers(text))
        text = ", ".join(takewhile(lambda sentence: not says_nothing(sentence), sentences))
        if re.search(r"\d", overall := _PART_SCORE.sub(" ", text)):
            text = overall
        found = [before or after for before, after in _OVERALL.findall(text)] or re.findall(_NUMBER, text)
        return tuple(dict.fromkeys(_decimal(number) for number in found)) or None

    def key(self, meaning: Numbers) -> str:
        return " ".join(f"{number.normalize():f}" for number in meaning)

    def write(self, field: Field, value: Value[Numbers], form: StoredForm, offering: Offering) -> object:
        number = value.meaning[0] if len(value.meaning) == 1 else None
        if isinstance(form.example, Decimal):
            return number
        if number is not None and isinstance(form.example, str) and re.fullmatch(_NUMBER, form.example):
            return f"{number:f}"
        return as_text(value.wording, form)

    def as_cell(self, value: Value[Numbers]) -> Decimal | None:
        return value.meaning[0] if re.fullmatch(_NUMBER, value.wording) else None


def _decimal(number: str) -> Decimal:
    return Decimal(number.replace(",", "" if _THOUSANDS.fullmatch(number) else "."))
