"""Text, such as a level or an entry grade. The order of its words counts, but their case and accents do not."""

from decimal import Decimal

import regex

from matching.fields.field import Field, Kind, Offering, StoredForm, Value, as_text
from matching.text import fold, plain_words, says_nothing

# A sign can be all that tells two grades or scores apart: A*AA and AAA, B+ and B-, 6.5 and 65.
_PIECE = regex.compile(r"\d+(?:[.,:]\d+)+|[\p{L}\p{M}\p{N}]+|[*+#%<>≤≥\p{Sc}]|(?<=\w)-(?!\w)")


class Text(Kind[str]):
    name = "text"

    def read(self, field: Field, wording: str) -> str | None:
        folded = fold(wording).replace("&", " and ")
        return None if says_nothing(folded) else " ".join(_PIECE.findall(folded))

    def key(self, meaning: str) -> str:
        return meaning


class Code(Text):
    """A course's code. Spaces and punctuation do not count, nor do the leading zeros that a spreadsheet drops."""

    def read(self, field: Field, wording: str) -> str | None:
        folded = fold(wording).strip()
        if says_nothing(folded):
            return None
        pieces = plain_words(folded.removesuffix(".0") if folded[:-2].isdecimal() else folded)
        # A mark between two digits stays, because 1.11 and 11.1 are different codes.
        code = regex.sub(r"(?<!\d) | (?!\d)", "", " ".join(pieces))
        return (code.lstrip("0") if code.isdecimal() else code) or None

    def write(self, field: Field, value: Value[str], form: StoredForm, offering: Offering) -> object:
        if isinstance(form.example, Decimal) and value.meaning.isdecimal():
            return Decimal(value.meaning)
        return as_text(value.wording, form)
