"""Patterns that take one value out of a text that holds more, by the words around it."""

import re
from collections.abc import Iterator

from matching.fields.field import Field
from matching.fields.kinds.money import Money
from matching.fields.kinds.number import Number
from matching.text import fold
from scraping.extract.facts.qualifiers import MONEY, other_words
from scraping.learn.agreement import Fit
from scraping.learn.example import Example

LONGEST_VALUE = 8
"""In words."""
MOST_PLACES = 3
MOST_WORDS_AROUND = 5
ENOUGH_LETTERS = 12

_DIGITS = r"\d(?:\W?\d)*"
_FIGURE = re.compile(r"\d{1,3}(?:[,.' ]\d\d){0,3}(?:[,.' ]\d{3})+(?:[.,]\d\d?)?(?!\d)|\d+(?:[.,]\d+)?")
_SIGN_BEFORE = re.compile(r"(?:[A-Z]{0,3}[$£€¥₹₽₩₺฿]|\b[A-Z]{3}|\bRM|\bRs\.?) ?$")
_UNIT_AFTER = re.compile(r"(?:[.,]-)? ?(?:[$£€¥₹₽₩₺฿]|[A-Z]{3}\b|(?i:euros?|kr|zł|kč|руб)\b|万?[円元원])")
_NAMED_FIGURE = re.compile(r"\b([A-Za-z_]\w{2,40})[\\\"']{0,3} ?[:=] ?[\\\"']{0,3}[$£€]?(\d(?:[,.]?\d){0,12})")
_WORD = re.compile(r"[^\s;|·•,:：()]+")
_PART = re.compile(r"[^;|·•]+")
_SPECIAL = re.compile(r"([\\^$.|?*+()\[\]{}])")


def mentions(example: Example, field: Field, text: str) -> bool:
    """Whether the text, or a part of it, fits what is known."""
    return example.compare(field, text).fits or bool(_places(example, field, text))


def surplus(example: Example, field: Field, text: str) -> int:
    """How many words the text has besides the value and what qualifies it, such as its period."""
    places = _places(example, field, text)
    rest = text[: places[0][0]] + " " + text[places[0][1] :] if places else ""
    return len(other_words(rest)) + len(MONEY.findall(rest))


def patterns_for(example: Example, field: Field, text: str) -> Iterator[tuple[str, float]]:
    """Each with a cost. They may not all work, so the caller tries them."""
    for start, end in _places(example, field, text):
        around = _around_figure if isinstance(field.kind, Money | Number) else _around_words
        for pattern, cost in around(text, start, end):
            # One that fits several places reads the right one only for as long as they keep their order.
            yield pattern, cost + 3 if len(set(re.findall(pattern, text))) > 1 else cost


def words_before(example: Example, field: Field, text: str) -> list[str]:
    """The last word before the value and the last three, by which its sentence can be found."""
    found = []
    for start, _ in _places(example, field, text)[:1]:
        words = re.split(r"[\d'\\]", text[:start])[-1].split()
        found += [" ".join(words[-count:]) for count in (1, 3)]
    return [each for each in dict.fromkeys(found) if sum(map(str.isalpha, each)) > 3 and len(each) < 60]


def in_code(example: Example, field: Field, code: str) -> Iterator[tuple[str, str]]:
    """For a script that is not JSON: the name before each figure that fits, and a pattern that takes the figure."""
    for found in _NAMED_FIGURE.finditer(code):
        if example.compare(field, found[2]).fits:
            outer = re.findall(r"[A-Za-z_]\w*", code[max(found.start() - 40, 0) : found.start()])[-2:]
            for names in ([found[1]], [*outer[-1:], found[1]], [*outer, found[1]]):
                yield found[1], r"\b" + r"\W+".join(names) + rf"\W{{1,8}}({_DIGITS})"


def _around_figure(text: str, start: int, end: int) -> Iterator[tuple[str, float]]:
    part = next(each for each in _PART.finditer(text) if each.end() >= end)[0].strip()
    if len(part) < 70 and part not in (text, text[start:end]):
        # The whole statement keeps its audience and period: "International: £18,500 per year".
        mark = _marks(text)
        mark = mark if mark == ";" else f"[{mark}]"
        yield f"(?:^|{mark}) ?({_with_any_figures(part)}) ?(?:{mark}|$)", 0
    value = _with_any_figures(text[start:end])
    for lead in ["", *_leads(text[:start])]:
        for ending in ["", *_endings(text[end:])]:
            yield f"{lead}({value}){ending}", _looseness(lead, ending)


def _looseness(lead: str, ending: str) -> float:
    """A word or two would also be found in other sentences, and a whole sentence will be reworded."""
    before, after = (len(re.findall(r"(?<!\\)[^\W\d]", side)) for side in (lead, ending))
    is_label = lead.rstrip().endswith((":", "："))
    letters = before + after / 2 + (6 if is_label else 0)
    return 0.2 + 0.12 * max(ENOUGH_LETTERS - letters, 0) + 0.01 * (before + 2 * after)


def _around_words(text: str, start: int, end: int) -> Iterator[tuple[str, float]]:
    """A figure ends by itself. Words run to a mark, or to the words that follow them."""
    mark = _marks(text)
    anything = f"[^{mark}]" if mark else "."
    values = [f"({anything}+)", f"([^{mark}.]+)", f"([^{mark},.]+)"]
    values += [f"({anything}+?){ending}" for ending in _endings(text[end:])]
    for lead in _leads(text[:start]) or ["^"]:
        for number, value in enumerate(values):
            yield lead + value, _looseness(lead, "") + 0.1 * number
    if mark and (before := text[:start].count(mark[0])):
        yield f"^(?:[^{mark[0]}]*[{mark[0]}]){{{before}}}({anything}+)", 2
    for ending in _endings(text[end:]) if mark else []:
        yield f"({anything}+?){ending}", 1.8


def _marks(text: str) -> str:
    """Those that divide the text into parts."""
    return "".join(mark for mark in ";|·•" if mark in text)


def _places(example: Example, field: Field, text: str) -> list[tuple[int, int]]:
    """Where the value stands in the text, the closest fits first."""
    spans = _figures(field, text) if isinstance(field.kind, Money | Number) else _phrases(example, field, text)
    keys = {field.key(wording) for wording in example.wordings(field)}
    ranked = []
    for start, end in spans:
        if (reading := example.compare(field, text[start:end])).fits:
            ranked.append((reading.fit is not Fit.SAME, field.key(reading.text) not in keys, end - start, start, end))
    places: list[tuple[int, int]] = []
    for *_, start, end in sorted(ranked):
        if all(end <= taken[0] or start >= taken[1] for taken in places):
            places.append((start, end))
    return places[:MOST_PLACES]


def _figures(field: Field, text: str) -> Iterator[tuple[int, int]]:
    """An amount of money takes its currency with it."""
    for found in _FIGURE.finditer(text):
        start, end = found.span()
        if isinstance(field.kind, Money):
            if before := _SIGN_BEFORE.search(text, max(start - 6, 0), start):
                start = before.start()
            elif after := _UNIT_AFTER.match(text, end):
                end = after.end()
        yield start, end


def _phrases(example: Example, field: Field, text: str) -> Iterator[tuple[int, int]]:
    """Runs of words around one that the known value has too."""
    wanted = {word for wording in example.wordings(field) for word in _plain_words(wording)}
    if wanted.isdisjoint(_plain_words(text)):
        return
    for part in _PART.finditer(text):
        words = list(_WORD.finditer(text, *part.span()))
        shared = [not wanted.isdisjoint(_plain_words(word[0])) for word in words]
        for first in range(len(words)):
            for last in range(first, min(first + LONGEST_VALUE, len(words))):
                if any(shared[first : last + 1]):
                    yield words[first].start(), words[last].start() + len(words[last][0].rstrip("."))


def _plain_words(text: str) -> set[str]:
    return {word.lstrip("0") or word for word in re.findall(r"\d+|[^\W\d]+", fold(text))}


def _leads(before: str) -> list[str]:
    """The last word before the value, the last two, and so on. A lone sign says nothing."""
    starts = [word.start() for word in re.finditer(r"\S+", before)][::-1][:MOST_WORDS_AROUND]
    leads = [before[start:][-60:] for start in starts if re.search(r"[^\W\d]", before[start:])]
    return [_with_any_figures(lead) for lead in leads]


def _endings(after: str) -> list[str]:
    """The first word after the value, the first two, and the first three."""
    return [_with_any_figures(after[: word.end()][:40]) for word in re.finditer(r"\S+", after[:120])][:3]


def _with_any_figures(text: str) -> str:
    """A pattern for this text with other figures in it, so that no amount or year is written into a source."""
    return _DIGITS.join(_SPECIAL.sub(r"\\\1", piece) for piece in re.split(_DIGITS, text))
