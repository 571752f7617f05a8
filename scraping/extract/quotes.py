"""Finds the words around each value on its page, or in the row of a table, to be shown to a reviewer."""

import re
from collections.abc import Callable, Iterable, Sequence

from scraping.extract.locators import HIDDEN_MARK, Row, Scope
from scraping.page.outline import is_figure
from scraping.page.text import BLOCK_TAGS

LONGEST_QUOTE = 300
AROUND = 100
"""Characters on each side of the value."""
LONGEST_TEXT = 200_000
MOST_PLACES = 50

_MARK = "words around "
"""A row carries them under this and the field's name, so that they stay with the value when rows are merged."""
_ADDRESS_MARK = "cited from "
"""The same, for the address of a table that gave the value."""
_WORD = re.compile(r"\d+(?:[,.]\d+)*|[^\W\d]+")
_YEAR = re.compile(r"20\d\d")
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def values_in(row: Row) -> Row:
    return {key: text for key, text in row.items() if not key.startswith((_MARK, _ADDRESS_MARK, HIDDEN_MARK))}


def quotes_in(row: Row) -> dict[str, str]:
    """By field."""
    return {key.removeprefix(_MARK): text for key, text in row.items() if key.startswith(_MARK) and text}


def tables_cited_in(row: Row) -> dict[str, str]:
    """Their addresses, by field."""
    return {key.removeprefix(_ADDRESS_MARK): text for key, text in row.items() if key.startswith(_ADDRESS_MARK)}


def cited(row: Row, field: str, words: str, address: str) -> Row:
    """The row, saying that the field's value is from these words of a table."""
    return row | {_MARK + field: _clipped(words), _ADDRESS_MARK + field: address}


def quote_of_row(cells: Sequence[str], headings: Sequence[Sequence[str]]) -> str:
    """A table's row, with each figure after its column's headings, of which the nearest is given first."""
    parts = (
        f"{' '.join(reversed(names))}: {text}" if names and is_figure(text) and len(text) < 25 else text
        for text, names in zip(cells, headings, strict=True)
        if text
    )
    return _clipped(_CONTROL_CHARACTERS.sub(" ", " · ".join(dict.fromkeys(parts))))


class PageWords:
    """The text of a page, or of one item on it. JSON has none: it was not written for a reader."""

    def __init__(self, scope: Scope, without_secrets: Callable[[str], str]) -> None:
        lines, length = [], 0
        for line in (line for line in scope.facts.lines if not line.is_hidden):
            stands_apart = line.element.tag in BLOCK_TAGS or line.shared < line.depth - 1 or line.reach
            lines.append(f" · {line.text}" if stands_apart else f" {line.text}")
            if (length := length + len(line.text)) > LONGEST_TEXT:
                break
        self._text = _CONTROL_CHARACTERS.sub(" ", without_secrets("".join(lines).lstrip("· "))[:LONGEST_TEXT])
        self._passages: dict[str, list[str]] = {}

    def quote(self, row: Row, fields: Iterable[str]) -> Row:
        """The row, with the words around each of those fields' values."""
        return row | {_MARK + field: self._around(field, row) for field in fields}

    def _around(self, field: str, row: Row) -> str:
        passages = self._passages_with(row[field]) or self._passages_with_parts_of(row[field])
        if len(passages) < 2:
            return "".join(passages)
        own, others = _words_of(f"{field.replace('_', ' ')} {row[field]}"), _words_of(" ".join(values_in(row).values()))
        return max(passages, key=lambda passage: (len(own & (found := _words_of(passage))), len(others & found)))

    def _passages_with_parts_of(self, wording: str) -> list[str]:
        """A value may be put together from several places, as a fee is from a cell and its column's heading."""
        words = _WORD.findall(wording)
        amounts = [word for word in words if word[0].isdigit() and len(word) > 2 and not _YEAR.fullmatch(word)]
        if amounts:
            return self._passages_with(max(amounts, key=len))
        passages = self._passages_with(max(words, key=len, default=""))
        return [passage for passage in passages if _words_of(wording) <= _words_of(passage)]

    def _passages_with(self, wording: str) -> list[str]:
        if wording not in self._passages:
            self._passages[wording] = [self._passage(*span) for span in self._places_of(wording)]
        return self._passages[wording]

    def _places_of(self, wording: str) -> Iterable[tuple[int, int]]:
        """Not those where it is only part of a longer figure or word."""
        text, start = self._text, -1
        for _ in range(MOST_PLACES if wording else 0):
            if (start := text.find(wording, start + 1)) < 0:
                return
            end = start + len(wording)
            if not (_runs_on(text, start) or _runs_on(text, end)):
                yield start, end

    def _passage(self, start: int, end: int) -> str:
        text = self._text
        first = max(start - AROUND, 0)
        last = min(end + AROUND, first + LONGEST_QUOTE - 2, len(text))
        before, after = text[first:start], text[end:last]
        if first:
            before = "…" + before.split(" ", 1)[-1].lstrip("· ")
        if last < len(text):
            after = after.rsplit(" ", 1)[0].rstrip("· ") + "…"
        return before + text[start : min(end, last)] + after


def _clipped(words: str) -> str:
    return words if len(words) <= LONGEST_QUOTE else f"{words[: LONGEST_QUOTE - 1]}…"


def _runs_on(text: str, place: int) -> bool:
    """Whether one figure, or one word in Latin letters, lies on both sides of the place."""
    left, right = text[max(place - 2, 0) : place], text[place : place + 2]
    return bool(re.search(r"\d\|[,.]?\d|\d[,.]\|\d|[A-Za-z]\|[A-Za-z]", f"{left}|{right}"))


def _words_of(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
