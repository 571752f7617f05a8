"""JSON as pages hold it: written by hand or by a template, and often not quite JSON."""

import html
import json
import re
from typing import Any

import pyjson5

from scraping.page.text import text_of, tidy
from scraping.page.tree import NestedTooDeeply, parse_html

_START = re.compile(r"[\[{]")
_BETWEEN_VALUES = re.compile(r"[\s,;]*(?=[\[{])")
_TAG = re.compile(r"</(?:a|b|del|div|em|h\d|i|li|p|s|small|span|strong|sup|td)>|<br ?/?>", re.IGNORECASE)
_DEEPEST = 200


def json_values(text: str) -> list[Any]:
    """The value that starts at the first bracket, and any that directly follow it. Empty if there is none.

    JavaScript's quotes, comments and last commas are allowed, and so are line breaks in strings.
    """
    start = _START.search(text)
    if not start:
        return []
    if "&quot;" in text[start.start() : start.start() + 40]:
        text, start = html.unescape(text[start.start() :]), None
    values: list[Any] = []
    position = start.start() if start else 0
    while gap := _BETWEEN_VALUES.match(text, position):
        try:
            value, position = json.JSONDecoder(strict=False).raw_decode(text, gap.end())
        except (ValueError, RecursionError):
            return values + _as_javascript(text[gap.end() :])
        values.append(value)
    return values


def _as_javascript(text: str) -> list[Any]:
    for attempt in (text, tidy(text)):  # A line break may end a comment, or stand in a string.
        try:
            return [pyjson5.decode(attempt, maxdepth=_DEEPEST, some=True)]
        except (pyjson5.Json5Exception, ValueError):
            continue
    return []


def plain_text(string: str) -> str:
    """Content systems leave tags and entities in the strings of their JSON, and some escape them twice."""
    if ";" in string and not _TAG.search(string):
        string = html.unescape(string)
    if _TAG.search(string):
        try:
            return text_of(parse_html(string.encode(errors="replace").decode()))
        except NestedTooDeeply:
            return ""
    return html.unescape(string) if ";" in string else string
