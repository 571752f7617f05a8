"""How much of what stands under a fact's label is that fact."""

import re
from itertools import takewhile

from scraping.extract import vocabulary as words
from scraping.extract.facts.qualifiers import is_plain, modes_in, other_words
from scraping.extract.facts.statements import modes_offered
from scraping.extract.values import could_be
from scraping.extract.vocabulary import has_word, plain

# What a value says besides the fact: a deadline, the last day, the holidays, or the longest time allowed.
_ASIDES = {
    "intake": re.compile(
        r"(?:[,(]|; | [-–] )[^,;(]{0,40}?\b(?:appl[yi]|deadline|clos(?:es|ing)|ends?\b)[^;]*"
        r"|(?<=20\d\d) (?:to|until|[-–](?= \d\d? )) [\w ,]{3,20}20\d\d",
        re.IGNORECASE,
    ),
    "duration": re.compile(r" ?\((?:incl|max)[^()]{0,80}\)", re.IGNORECASE),
}
_NO_CAMPUS = re.compile(
    r"^(?:please|select|choose|multiple|various|tb[acd]|n/?a|all)\b|^on[- ]campus$|^(?:room|office) \w*\d",
    re.IGNORECASE,
)
_LOWER_CASE_WORD = re.compile(r"\b(?!cent(?:re|er))[a-z]{5,}")


def fitting_part(field: str, value: str) -> str:
    """Blank unless the value opens with a fact of this kind. It ends where another begins, such as a deadline."""
    first, *rest = value.split("; ")
    parts = [first, *takewhile(lambda part: not _heads_another_fact(part), rest)]
    if field in _ASIDES:
        parts = _ASIDES[field].sub("", "; ".join(parts)).split("; ")
    if _fits(field, parts[0]) or (is_plain(parts[0]) and _fits(field, "; ".join(parts[:2]))):
        return "; ".join(part for part in parts if _fits(field, part) or _only_qualifies(field, part))
    return ""


def _heads_another_fact(text: str) -> bool:
    return has_word(words.OTHER_FACT, text) and not re.search(r"\d", text)


def _fits(field: str, text: str) -> bool:
    if field == "study_mode" and (len(other_words(text)) > 2 or not modes_offered(text)):
        return False
    if field == "intake" and ("?" in text or len(other_words(text)) > 5):
        return False
    if field == "campus" and not _is_name_of_place(text):
        return False
    return could_be(field, text)


def _is_name_of_place(text: str) -> bool:
    """Not a prompt, a menu's entry, or a slogan such as "Study in the heart of the city"."""
    if _NO_CAMPUS.search(text) or words.MENU.search(plain(text)):
        return False
    common = [word for word in _LOWER_CASE_WORD.findall(text) if not is_plain(word)]
    return not common or len(common) < sum(word[0].isupper() for word in text.split())


def _only_qualifies(field: str, text: str) -> bool:
    """A line such as "Full-time" between the lengths."""
    return field == "duration" and bool(modes_in(text)) and is_plain(text)
