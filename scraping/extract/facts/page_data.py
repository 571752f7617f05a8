"""Facts in the JSON from which a page's script draws it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from scraping.extract import vocabulary as words
from scraping.extract.facts.amounts import names_side_charge
from scraping.extract.facts.outline import Outline
from scraping.extract.facts.qualifiers import CURRENCY, MONEY, mode_in, nearest, other_words, with_unit, worded_amount
from scraping.extract.values import could_be
from scraping.extract.vocabulary import has_word, plain
from scraping.page.scripts import json_values, plain_text
from scraping.page.text import short_text, tidy

DEEPEST_RECORD = 12
DEEPEST_FACT = 4
MOST_VALUES = 16

Record = dict[str, Any]

_ASSIGNMENT = re.compile(r"\s*(?:(?:var|let|const) )?[\w$.\[\]'\"]{1,80}\s*=\s*[\[{]")
_VALUE_KEY = re.compile(r"value|amount|name|label|title|text|display(?: \w+)?|date|month|rendered")
_NOT_ITS_OWN = re.compile(r"related|similar|modules?|units|requirements?|contacts?|provider|institution|events?|seo")


def course_record(outline: Outline) -> Record:
    """The record that has the page's title as its name, and the most keys."""
    titles = [outline.name_in_head, "" if outline.title is None else short_text(outline.title, 200) or ""]
    wanted = {frozenset(other_words(title)) for title in titles} - {frozenset()}
    named = [
        record for data in _data(outline) for record in _records(data, DEEPEST_RECORD) if _is_named(record, wanted)
    ]
    return max(named, key=len, default={})


def fact_in(record: Record, field: str, currency: str = "") -> str:
    """`currency` is the one that the page shows, for a record that gives none."""
    found = []
    for keys, text, beside in _leaves(record, []):
        named = [key for key in keys if not _VALUE_KEY.fullmatch(key)]
        if not any(has_word(words.FIELD_WORDS[field], key) for key in named) or _is_anothers(keys):
            continue
        if field == "fee":
            text = _fee(text, keys[::-1], [*beside, currency])
        elif not named or not (has_word(words.FIELD_WORDS[field], named[-1]) or mode_in(named[-1])):
            continue
        elif field == "duration":
            text = _duration(text, keys[::-1], beside)
        if text and could_be(field, text):
            found.append(re.sub(r"(?<=\d)T\d.*", "", text))
    return "; ".join(list(dict.fromkeys(found))[:MOST_VALUES])


def _data(outline: Outline) -> Iterator[Any]:
    for script in outline.scope.iter("script"):
        text, kind = script.text or "", script.get("type", "")
        if kind.endswith("/json"):
            yield json_values(text)
        elif "json" not in kind and (start := _ASSIGNMENT.match(text)):
            yield json_values(text[start.end() - 1 :])


def _records(data: Any, depth: int) -> Iterator[Record]:
    if isinstance(data, dict):
        yield data
    if depth and isinstance(data, dict | list):
        for child in data.values() if isinstance(data, dict) else data:
            yield from _records(child, depth - 1)


def _is_named(record: Record, wanted: set[frozenset[str]]) -> bool:
    names = [text for key, text in record.items() if isinstance(text, str) and words.NAME.search(key.lower())]
    return len(record) > 2 and any(frozenset(other_words(name[:200])) in wanted for name in names)


def _leaves(value: Any, keys: list[str]) -> Iterator[tuple[list[str], str, list[str]]]:
    """Each value with the keys that lead to it, and the short texts beside it, such as its currency."""
    if not isinstance(value, dict) or len(keys) >= DEEPEST_FACT:
        return
    beside = [str(each) for each in islice(value.values(), 10) if isinstance(each, str | int) and len(str(each)) < 40]
    if not keys:  # Beside a course's own keys stand all its other facts.
        beside = [text for text in beside if CURRENCY.fullmatch(text)]
    for key, child in value.items():
        for each in child[:MOST_VALUES] if isinstance(child, list) else [child]:
            if type(each) in (str, int, float):
                text = tidy(plain_text(str(each)[:1000])).removesuffix(".0")
                yield (
                    [*keys, plain(key)],
                    text,
                    [plain(other) if other.islower() else other for other in beside if other != str(each)],
                )
            else:
                yield from _leaves(each, [*keys, plain(key)])


def _is_anothers(keys: list[str]) -> bool:
    return any(has_word(words.OTHER_FACT, key) or has_word(_NOT_ITS_OWN, key) for key in keys)


def _fee(text: str, keys: list[str], beside: list[str]) -> str:
    """A bare number is left out unless its currency is known: it may be in pence, or an id."""
    if any(map(names_side_charge, keys + beside)) or re.search(
        r"\b(?:year|cents|pence|credits)$", keys[0].replace("per year", "")
    ):
        return ""
    text = with_unit(text, [name.upper() for name in keys + beside])
    periods = [
        f"per {name.lower()}" for name in beside if name.lower() in ("year", "semester", "term", "credit", "month")
    ]
    if not (MONEY.search(text) and re.search("[1-9]", text)):
        return ""
    # Under a fee, a key such as "russian" says whose it is.
    keys = [f"{key.title()} students" if re.fullmatch(r"\w+(?:ian|ish|ese)", key) else key for key in keys]
    return worded_amount(text, keys + beside + periods)


def _duration(text: str, keys: list[str], beside: list[str]) -> str:
    text = with_unit(text, keys + [f"{name.removesuffix('s')}s" for name in beside])
    mode = nearest(mode_in, keys + beside)
    return f"{text} {mode}" if mode and mode not in text else text
