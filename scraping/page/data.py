"""Blocks of the data that a page holds for its scripts, and of a JSON reply. A value's keys are its labels."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from matching.fields.vocabulary import Mention, audiences_in, periods_in
from matching.text import fold, plain_words
from scraping.json_tree import Node, walk
from scraping.page.blocks import Block, Region
from scraping.page.scripts import json_values, plain_text
from scraping.page.text import short_text, tidy

DEEPEST = 12
DEEPEST_IN_RECORD = 6
MOST_ITEMS = 30
MOST_BLOCKS = 20_000
LONGEST_VALUE = 600

_ASSIGNMENT = re.compile(r"[\w$\]]\s*=\s*(?=[\[{])")
_VALUE_KEY = re.compile(r"value|amount|name|label|title|text|display\w*|date|month|rendered", re.IGNORECASE)
_BESIDE = re.compile(r"\D.{0,40}|20\d\d(?:[/-]\d+)?")
_NAME_KEY = re.compile(r"title|name|heading", re.IGNORECASE)
_VALUE_ATTRIBUTE = re.compile(r"data-[a-z0-9-]+|content|datetime|value|href")


def record_blocks(root: HtmlElement, titles: Collection[str], courses: list[dict[str, str]]) -> list[Block]:
    """Of the fullest record that has one of the page's titles as its name, and of its schema.org course."""
    wanted = {_words(title) for title in titles} - {frozenset()}
    nodes = (node for data in _data_in(root) for node in islice(walk(data, DEEPEST), MOST_BLOCKS))
    record: Any = max((node.value for node in nodes if _is_named(node.value, wanted)), key=len, default={})
    blocks = json_blocks(record, Region.RECORD, DEEPEST_IN_RECORD)
    if len({course.get("name") for course in courses}) > 1:
        courses = [course for course in courses if _words(course.get("name", "")) in wanted]
    for course in courses[:MOST_ITEMS]:
        blocks += [Block(text, Region.RECORD, (field,), marks=("schema.org",)) for field, text in course.items()]
    return blocks


def other_blocks(root: HtmlElement) -> list[Block]:
    """Of all its scripts' data and its attributes."""
    blocks = [block for data in _data_in(root) for block in json_blocks(data, Region.OTHER_DATA)]
    for element in root.iter("*"):
        for name, text in element.items():
            if text.startswith(("{", "[{")):
                blocks += json_blocks(json_values(text), Region.OTHER_DATA)
            elif _VALUE_ATTRIBUTE.fullmatch(name) and 0 < len(text) < LONGEST_VALUE:
                words = element.get("name") or element.get("property") or short_text(element, 80)
                marks = (f"[{name}]", *(f".{each}" for each in element.get("class", "").split()[:12]))
                blocks.append(Block(tidy(text), Region.OTHER_DATA, (words,) if words else (), marks=marks))
    return blocks[:MOST_BLOCKS]


def json_blocks(data: Any, region: Region, deepest: int = DEEPEST) -> list[Block]:
    leaves = (node for node in walk(data, deepest, most_items=MOST_ITEMS) if node.is_scalar and node.keys)
    return [_block_of(node, region) for node in islice(leaves, MOST_BLOCKS) if len(str(node.value)) < LONGEST_VALUE]


def _block_of(leaf: Node, region: Region) -> Block:
    """In {"fee": {"amount": 9, "type": "home"}} the label is "fee", and "home" stands beside it like a heading."""
    keys = [_spelt_out(key, "{} students") for key in reversed(leaf.keys)]
    labels = keys[:2] if _VALUE_KEY.fullmatch(keys[0]) else keys[:1]
    holder = leaf.parent
    is_inner = holder is not None and isinstance(holder.value, dict) and bool(holder.keys)
    beside = list(islice(holder.value.items(), 10)) if holder and isinstance(holder.value, dict) else []
    # Beside a course's own keys stand all its other facts, of which only the currency is about another.
    words = [
        _spelt_out(str(value), "per {}")
        for key, value in beside
        if key != leaf.path[-1] and _BESIDE.fullmatch(str(value)) and type(value) in (str, int)
        if is_inner or "curren" in key.lower()
    ]
    text = tidy(plain_text(str(leaf.value)))
    return Block(
        re.sub(r"(?<=-\d\d)T\d.*", "", text) if isinstance(leaf.value, str) else text.removesuffix(".0"),
        region,
        tuple(labels),
        (*words, *keys[len(labels) :]),
        boxes=tuple(leaf.path[:length] for length in range(len(leaf.path), 0, -1)),
    )


def _spelt_out(word: str, phrase: str) -> str:
    """Data says "year" for "per year", and "indian" for "indian students"."""
    wording = phrase.format(word)
    is_qualifier = len(word) < 20 and wording in (each.wording for each in _qualifiers_in(wording))
    return wording if is_qualifier else word


@lru_cache(maxsize=8192)
def _qualifiers_in(wording: str) -> list[Mention]:
    return periods_in(wording) + audiences_in(wording)


def _data_in(root: HtmlElement) -> Iterator[Any]:
    for script in root.iter("script"):
        text, kind = script.text or "", script.get("type", "")
        if "json" in kind:
            yield [] if "ld+json" in kind and "Course" in text else json_values(text)
        else:
            yield from (json_values(text[start.end() :]) for start in islice(_ASSIGNMENT.finditer(text), 5))


def _is_named(value: Any, wanted: set[frozenset[str]]) -> bool:
    if not isinstance(value, dict) or len(value) < 3:
        return False
    names = (text for key, text in value.items() if isinstance(text, str) and _NAME_KEY.search(key))
    return any(_words(name[:200]) in wanted for name in names)


def _words(title: str) -> frozenset[str]:
    return frozenset(plain_words(fold(title)))
