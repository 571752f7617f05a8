"""A number, such as an entry score or a count of credits."""

import re
from decimal import Decimal
from itertools import takewhile

from matching.fields.field import Field, Offering, StoredForm, Value, as_text
from matching.fields.kinds.quantity import Quantity
from matching.fields.reading.years import clauses_for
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


class Number(Quantity[Numbers]):
    name = "number"
    far_factor = 2

    def part_for(self, wording: str, offering: Offering) -> str:
        return clauses_for(wording, offering)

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

    def sizes(self, field: Field, value: Value[Numbers], offering: Offering) -> list[float]:
        return list(map(float, value.meaning))

    def write(self, field: Field, value: Value[Numbers], form: StoredForm, offering: Offering) -> object:
        number = value.meaning[0] if len(value.meaning) == 1 else None
        if isinstance(form.example, Decimal):
            return number
        if number is None:
            return as_text(value.wording, form)
        # Stored words, such as "IELTS" or "%", stay around the number. Those about a second number may be out of date.
        if isinstance(form.example, str) and len(re.findall(_NUMBER, form.example)) == 1:
            is_bare = re.fullmatch(_NUMBER, form.example)
            if is_bare or _words_of(form.example) <= _words_of(value.wording) or not _words_of(value.wording):
                return re.sub(_NUMBER, f"{number:f}", form.example)
        is_sentence = form.example is None and len(value.wording.split()) > 3
        return as_text(f"{number:f}" if is_sentence else value.wording, form)

    def as_cell(self, value: Value[Numbers]) -> Decimal | None:
        return value.meaning[0] if re.fullmatch(_NUMBER, value.wording) else None


def _words_of(wording: str) -> set[str]:
    return set(re.findall(r"[^\W\d]+|%", fold(wording)))


def _decimal(number: str) -> Decimal:
    return Decimal(number.replace(",", "" if _THOUSANDS.fullmatch(number) else "."))
