"""Folding away the differences in text that never carry meaning."""

import html
import re
import unicodedata
from collections.abc import Sequence

import regex

LONGEST_VALUE = 5_000
"""In characters. Anything longer is a page of text, and is not read as a fee or as intakes."""

_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cf}\N{ARABIC TATWEEL}™®©]")
# In other scripts, such as Thai, Devanagari and kana, a mark makes a different letter.
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}е])\p{Mn}+|\N{COMBINING ACUTE ACCENT}")
_PLAIN_FORMS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "♯": "#"}
    | dict.fromkeys("’‘ʼ", "'")
    | dict.fromkeys("‐‑‒–—−", "-")
)
_TAG = re.compile(r"</?(?:(br|p|div)|b|i|em|strong|span)(?: [^<>]{0,200})?/?>", re.IGNORECASE)
_DIGIT = re.compile(r"[^\D0-9]")
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
_PLACEHOLDER = re.compile(
    r"(?:n ?a|nan|null|none|nil|tb[acd]|unknown|other|not (?:available|applicable|specified|stated|known)|to be \w+"
    r"|coming soon|various|varies|k a|keine angaben?|n v t|a definir|por (?:definir|confirmar)|未定|待定|미정|ไม่ระบุ)?"
)
_REFERRAL = re.compile(
    r"\b(?:(?<!\bam )see(?= )|contact(?= (?!learning|study|and|or\b))|please|visit|refer to|enquire|inquire"
    r"|on request|web ?site|siehe|voir|consultar)\b"
)
_FOOTNOTE = re.compile(r"[¹²³⁰⁴-⁹*†‡]|\[\d\]")
_ASIDE = re.compile(r"\([^()]*\)")


def fold(text: str) -> str:
    """Lower case, without accents, width, ligatures, invisible characters, HTML entities or tags."""
    if "<" in text:
        text = _TAG.sub(lambda tag: " " if tag[1] else "", text)
    if "&" in text:
        text = re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), text)
    if text.isascii():
        return text.lower()
    text = _INVISIBLE.sub("", text.replace("´", "'"))
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold()))
    text = _DIGIT.sub(lambda digit: str(int(digit[0])), text)
    return unicodedata.normalize("NFC", text).translate(_PLAIN_FORMS)


def without_footnotes(text: str) -> str:
    """This comes before folding, which would turn "6.5¹" into 6.51."""
    return _FOOTNOTE.sub(" ", text)


def plain_words(folded: str) -> list[str]:
    return _WORD.findall(folded)


def without_pointers(folded: str) -> str:
    """In "York (see map)" the pointer is only an aside."""
    return _ASIDE.sub(lambda aside: " " if _REFERRAL.search(aside[0]) else aside[0], folded)


def says_nothing(folded: str) -> bool:
    """A blank, a placeholder such as "TBC", or a pointer such as "see website"."""
    folded = without_pointers(folded)
    return bool(_PLACEHOLDER.fullmatch(" ".join(plain_words(folded))) or _REFERRAL.search(folded))


def list_items(text: str) -> list[str]:
    """The items of a list. Commas part them only where nothing stronger does, as they do not in "Perth, WA; Sydney"."""
    items = re.split(r"[;|\n]" if re.search(r"[;|\n]", text) else ",", text)
    return [item.strip() for item in items if item.strip()]


def common_ends(one: Sequence[str], other: Sequence[str]) -> tuple[int, int]:
    """How many items both begin with, and how many of the rest both end with."""
    start, end, shorter = 0, 0, min(len(one), len(other))
    while start < shorter and one[start] == other[start]:
        start += 1
    while end < shorter - start and one[-1 - end] == other[-1 - end]:
        end += 1
    return start, end
