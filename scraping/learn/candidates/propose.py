"""Finds a known value on its course's page, and proposes every way of reading it from there."""

import re
from collections.abc import Iterator
from itertools import islice

from lxml.html import HtmlElement

from matching.fields.field import Field
from matching.fields.kinds.money import Money
from matching.fields.kinds.number import Number
from scraping.config.schema import Locator
from scraping.config.selectors import MAX_LENGTH
from scraping.detect.css import select, tag_of
from scraping.detect.lists.json_lists import MOST_TRIED, json_places
from scraping.extract.facts.qualifiers import is_label_of
from scraping.extract.locators import find
from scraping.extract.values import FACTS
from scraping.learn.agreement import LONGEST_TEXT, Fit
from scraping.learn.candidates.candidate import (
    BY_FINDING,
    BY_HOOK,
    BY_LABEL,
    BY_NEARBY_TEXT,
    IN_JSON,
    WITH_PATTERN,
    LocatorCandidate,
    selecting,
)
from scraping.learn.candidates.in_json import leaves
from scraping.learn.candidates.patterns import in_code, mentions, patterns_for, surplus, words_before
from scraping.learn.candidates.selectors import selectors_for
from scraping.learn.example import Example
from scraping.page.scripts import json_values
from scraping.page.text import tidy
from scraping.web.addresses import web_link

MOST_PLACES = 10
"""Where one value is looked for on one page. A "1" or a "Yes" can be in hundreds."""
MOST_LEAVES = 20_000
MOST_PATTERNS = 3
MOST_MATCHES = 12
LONGEST_PLAIN_VALUE = 80

_VALUE_ATTRIBUTE = re.compile(r"data-[a-z0-9-]+|content|datetime|value")


def propose(example: Example, field: Field) -> Iterator[LocatorCandidate]:
    """Each of them reads what is known of this one course."""
    if example.scope.is_json:
        starts = _in_record(example, field)
    else:
        starts = _by_wording(example, field) + _in_elements(example, field) + _in_attributes(example, field)
        starts += [] if example.scope.page else _in_scripts(example, field)
    patterns: dict[str, list[tuple[str, float]]] = {}
    for candidate in dict.fromkeys(starts):
        reading = example.read(field, candidate.locator)
        untidiness = _untidiness(example, field, reading.text) if reading.fits else 0
        if reading.fits:
            yield candidate._replace(cost=candidate.cost + untidiness)
        if (
            (reading.fits and not untidiness)
            or candidate.locator.json_path
            or candidate.locator.pattern
            or field.kind.is_link
        ):
            continue
        if reading.text not in patterns:
            patterns[reading.text] = _working_patterns(example, field, reading.text)
        for pattern, cost in patterns[reading.text]:
            locator = candidate.locator.model_copy(update={"pattern": pattern})
            has_label = candidate.is_labelled or bool(re.match(r"[^(]*\w[:：] ?\(", pattern))
            yield LocatorCandidate(locator, candidate.cost + WITH_PATTERN + cost, has_label)


def _untidiness(example: Example, field: Field, text: str) -> float:
    """Words that are no part of a value would show on cards, and may one day hold another figure."""
    return 0.9 * surplus(example, field, text)


def _working_patterns(example: Example, field: Field, text: str) -> list[tuple[str, float]]:
    working = {}
    for pattern, cost in patterns_for(example, field, text):
        if len(pattern) < MAX_LENGTH and example.compare(field, taken := tidy(find(pattern, text))).fits:
            working[pattern] = cost + _untidiness(example, field, taken)
    # The words near a value may be another of this course's facts, so those with the fewest are tried as well.
    best = sorted(working, key=lambda pattern: working[pattern])[:MOST_PATTERNS]
    return [(pattern, working[pattern]) for pattern in dict.fromkeys(best + sorted(working, key=len)[:MOST_PATTERNS])]


def _by_wording(example: Example, field: Field) -> list[LocatorCandidate]:
    found = []
    fact = "fee" if isinstance(field.kind, Money) else field.name
    if fact in FACTS:
        # In a list's item there is little around a value to say what it is, so a name in the markup is safer.
        cost = BY_NEARBY_TEXT if example.scope.page else BY_FINDING
        found.append(LocatorCandidate(Locator.model_validate({"find": fact}), cost, is_labelled=True))
    for label, text, locator in example.labelled:
        if mentions(example, field, text) and not example.is_own_value(label):
            names_it = field.label.casefold() in label.casefold() or (fact in FACTS and is_label_of(fact, label))
            doubt = 0 if names_it else 0.7 + 0.2 * label.count(" ")  # Any short text can pass for a label.
            if re.search(r"\d", label):
                doubt += 3
            if example.own_texts[label.casefold()] > 1:  # Such as "Fee" in each audience's tab.
                doubt += 2.5
            found.append(LocatorCandidate(locator, BY_LABEL + doubt, is_labelled=True))
    return found


def _in_elements(example: Example, field: Field) -> list[LocatorCandidate]:
    """The elements that hold the value, and those around them, whose text may say whose it is."""
    root = example.scope.node
    if field.kind.is_link:
        texts = {
            each: web_link(each.get("href", ""), example.scope.base_url) for each in example.content if each.tag == "a"
        }
    else:
        texts = example.texts
    holders = [element for element, text in texts.items() if mentions(example, field, text)]
    outer = {above for element in holders for above in element.iterancestors()}
    innermost = [element for element in holders if element not in outer or _has_it_itself(example, field, element)]
    innermost.sort(key=lambda element: example.compare(field, texts[element]).fit is not Fit.SAME)
    found: list[LocatorCandidate] = []
    for element in innermost[:MOST_PLACES]:
        found += selectors_for(element, root)
        for words in words_before(example, field, texts[element]):
            found.append(selecting(f"{tag_of(element)}:contains('{words}')", BY_NEARBY_TEXT))
        for above in islice(element.iterancestors(), 2):
            if above in texts and above.find(".//h1") is None:
                found += (each._replace(cost=each.cost + 0.2) for each in selectors_for(above, root))
    return [candidate for candidate in dict.fromkeys(found) if _is_narrow(str(candidate.locator.select), root)]


def _is_narrow(selector: str, root: HtmlElement) -> bool:
    """One such as `div` finds the value only by finding everything."""
    return len(selector) < MAX_LENGTH and len(select(selector, root)) <= MOST_MATCHES


def _has_it_itself(example: Example, field: Field, element: HtmlElement) -> bool:
    return mentions(example, field, tidy(" ".join(element.xpath("text()"))))


def _in_attributes(example: Example, field: Field) -> list[LocatorCandidate]:
    root = example.scope.node
    places = (
        (element, name)
        for element in root.iter("*")
        for name, text in element.items()
        if _VALUE_ATTRIBUTE.fullmatch(name) and len(text) < LONGEST_PLAIN_VALUE and example.compare(field, text).fits
    )
    found = []
    for element, name in islice(places, MOST_PLACES):
        if name.startswith("data-"):
            found.append(selecting(f"[{name}]::attr({name})", BY_HOOK + 1.2))
        for each in selectors_for(element, root):
            selector = str(each.locator.select)
            is_xpath = selector == "." or selector.startswith("./")
            found.append(selecting(f"{selector}/@{name}" if is_xpath else f"{selector}::attr({name})", each.cost + 1.2))
    return found


def _in_record(example: Example, field: Field) -> list[LocatorCandidate]:
    paths = _paths_to_value(example, field, example.scope.node)
    return [selecting(path, BY_HOOK + cost, is_labelled=True) for path, cost in paths]


def _in_scripts(example: Example, field: Field) -> list[LocatorCandidate]:
    found = []
    for place in islice(json_places(example.scope.node), MOST_TRIED):
        for data in json_values(example.scope.text(place))[:1]:
            for path, cost in _paths_to_value(example, field, data):
                found.append(
                    LocatorCandidate(place.model_copy(update={"json_path": path}), IN_JSON + cost + len(path) / 150)
                )
    if found or not isinstance(field.kind, Money | Number):
        return found
    for script in example.scope.node.iter("script"):
        for name, pattern in islice(in_code(example, field, script.text or ""), MOST_PLACES):
            found.append(LocatorCandidate(Locator(select=f"script:contains('{name}')", pattern=pattern), IN_JSON + 2))
    return found


def _paths_to_value(example: Example, field: Field, data: object) -> list[tuple[str, float]]:
    short = (leaf for leaf in islice(leaves(data), MOST_LEAVES) if len(leaf.text) <= LONGEST_TEXT)
    holding = islice((leaf for leaf in short if mentions(example, field, leaf.text)), MOST_PLACES)
    return [(path, cost) for leaf in holding for path, cost in leaf.paths if 0 < len(path) < MAX_LENGTH]
