"""Makes a field's value of its scored candidates: which belong together, how they are worded, and how they part into
listings.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from lxml.html import HtmlElement

from matching.fields.field import Field
from matching.fields.qualifiers import wordings_of
from matching.fields.reading.durations import read_duration
from matching.fields.registry import BUILT_IN
from matching.text import fold
from scraping.extract.candidates import (
    Candidate,
    has_currency,
)
from scraping.extract.score import CLOSE, Scored, Sign
from scraping.extract.topics import name_key, unknown_words
from scraping.extract.vocabulary import plain
from scraping.page.blocks import Block

MOST_VALUES = 16
LONGEST_FACT = 200
"""A longer line under a label is prose."""
ALSO_STATED = 2.5
"""A fee for another period or year is kept beside the best, if it scores within this."""
OPTION_FIELDS = ("intake", "campus", "study_mode", "duration")

Answer = Sequence[Candidate]
"""The candidates that make up one field's value."""


def best_of(field: Field, scored: Sequence[Scored], title: str = "") -> Answer:
    """The best candidate, with those that belong to the same statement. Nothing if another value is close."""
    if not scored:
        return []
    if field.kind.name == "money":
        return _best_amounts(scored, title)
    best = max(scored, key=lambda each: each.score)
    near = [each for each in scored if each.score > best.score - ALSO_STATED]
    if field.name in ("study_mode", "intake") and len(best.candidate.block.text) < LONGEST_FACT:
        near = [each for each in scored if each in near or each.candidate.block is best.candidate.block]
    statement: Answer = [each.candidate for each in near if _are_one_statement(each, best)]
    if field.kind.name not in ("duration", "number"):  # A course may well have more dates, places and modes.
        return statement
    statement = first_statement(statement)
    statement = statement if field.kind.name == "duration" and best.candidate in statement else [best.candidate]
    rivals = [each.candidate for each in near if each.score > best.score - CLOSE and each.candidate not in statement]
    return [] if any(_contradicts(field, rival, statement) for rival in rivals) else statement


def wording_of(answer: Answer) -> str:
    """Each value once, with the qualifiers that it needs: "Home: £9,535 per year (2027/28); Overseas: £25,000"."""
    kind = next(filter(None, map(_kind_of, answer)), "")
    wordings: dict[str, str] = {}
    for wording in wordings_of(kind, [(each.value, each.qualifiers) for each in answer]):
        wordings.setdefault(plain(wording), wording)
    return "; ".join(list(wordings.values())[:MOST_VALUES])


def options_in(answers: Mapping[str, Answer]) -> list[dict[str, Answer]]:
    """The answers for each way in which the course is offered, if a table or a run of boxes gives several.

    Fields that stand in the same rows are parted by row, so that no listing has one row's campus and another's intake.
    """
    for key in OPTION_FIELDS:
        for boxes in _partitions(answers.get(key, [])):
            inside = {
                name: [[each for each in answer if box in each.block.boxes] for box in boxes]
                for name, answer in answers.items()
            }
            parted = {name: parts for name, parts in inside.items() if sum(map(bool, parts)) > 1}
            if _are_options(boxes, parted):
                if "campus" in parted:  # Each listing names its own.
                    parted = {name: list(map(_without_campus, parts)) for name, parts in parted.items()}
                return _merged([{**answers, **{name: parted[name][at] for name in parted}} for at in range(len(boxes))])
    return [dict(answers)]


def is_unclear(answer: Answer) -> bool:
    """Whether it gives different amounts with nothing to tell them apart."""
    amounts = [each for each in answer if has_currency(each.value) or each.value.replace(",", "").isdigit()]
    return any(
        one.qualifiers == other.qualifiers and _figure(one) != _figure(other) for one, other in combinations(amounts, 2)
    )


def first_statement(values: Answer) -> Answer:
    """The first run of values, and any later ones that are for another audience, mode, year or option."""
    kept: list[Candidate] = []
    for each in values[: MOST_VALUES * 4]:
        is_new = any(each.qualifiers) and each.qualifiers not in [one.qualifiers for one in kept]
        if not kept or is_new or _stand_together(kept[-1].block, each.block):
            kept.append(each)
    return kept


def _kind_of(candidate: Candidate) -> str:
    """A label may be any field's, so what stands under one shows its kind only by its looks."""
    if candidate.kind:
        return candidate.kind
    if has_currency(candidate.value) or re.fullmatch(r"[\d,. ]{4,}", candidate.value):
        return "money"
    return "duration" if read_duration(candidate.value) else ""


def _stand_together(one: Block, other: Block) -> bool:
    """Under one label, or in one column or row of a table."""
    if one.line is None or other.line is None:
        return one.line is other.line and one.labels == other.labels
    if isinstance(one.boxes[0], tuple):
        return not set(one.boxes[:2]).isdisjoint(other.boxes[:2])
    return one.line.heading is other.line.heading and other.line.number - one.line.number < 3


def _are_one_statement(one: Scored, best: Scored) -> bool:
    ours, theirs = one.candidate.block, best.candidate.block
    is_set_alike = ours.line and theirs.line and ours.line.style == theirs.line.style
    if is_set_alike and one.candidate.kind == "date" and one.name and not unknown_words(one.name):
        return True  # An early deadline and a final one.
    if best.name:
        return name_key(one.name) == name_key(best.name) and (ours.line is None) == (theirs.line is None)
    if one.name or ours.line is None or theirs.line is None:
        return ours is theirs
    is_alike = bool(is_set_alike) and Sign.BARE in one.signs and Sign.BARE in best.signs
    return is_alike or (ours is theirs and one.score > best.score - CLOSE)


def _contradicts(field: Field, rival: Candidate, statement: Answer) -> bool:
    alike = [each for each in statement if each.qualifiers.option == rival.qualifiers.option]
    if field.kind.name == "number":
        return any(field.key(each.value) != field.key(rival.value) for each in alike)
    ours = [length for each in alike for length in read_duration(each.value)]
    pairs = [(one, other) for one in ours for other in read_duration(rival.value) if one.mode == other.mode]
    return bool(pairs) and all(
        one.shortest > other.longest + 1 or other.shortest > one.longest + 1 for one, other in pairs
    )


def _best_amounts(scored: Sequence[Scored], title: str) -> Answer:
    """For each audience and mode, the best amount for each period and year."""
    # An MSc's page may also price the PGDip. Of several awards that the title lacks, none is known to be its own.
    awards = {each.candidate.qualifiers.award for each in scored} - {""}
    own = {award for award in awards if set(plain(award).split()) & set(plain(title).split())}
    if own or len(awards) > 1:
        scored = [each for each in scored if each.candidate.qualifiers.award in ("", *own)]
    # Beside fees that say whose they are, one that does not is a headline for just one of them.
    scored = [each for each in scored if each.candidate.qualifiers.audience] or scored
    # Beside any other fee, a monthly one is a way of paying it.
    scored = [each for each in scored if each.candidate.qualifiers.period != "per month"] or scored
    top: dict[object, float] = defaultdict(lambda: float("-inf"))
    for each in scored:
        for slot in (each.candidate.qualifiers.option, each.candidate.qualifiers):
            top[slot] = max(top[slot], each.score)
    best = [each for each in scored if each.score > top[each.candidate.qualifiers] - CLOSE]
    stated = [each for each in best if each.score > top[each.candidate.qualifiers.option] - ALSO_STATED]
    # However it is worded, a later year's fee is kept, or an earlier one would stand for that year too.
    latest = max(each.candidate.qualifiers.year[:4] for each in stated) if stated else ""
    kept = [each.candidate for each in best if each in stated or "" < latest < each.candidate.qualifiers.year[:4]]
    kept = kept[: MOST_VALUES * 4]
    return [each for each in kept if not any(_says_more(other, each) for other in kept)]


def _says_more(one: Candidate, other: Candidate) -> bool:
    """The same amount, with all the other's qualifiers and more."""
    if sum(map(bool, one.qualifiers)) <= sum(map(bool, other.qualifiers)):
        return False
    pairs = zip(one.qualifiers, other.qualifiers, strict=True)
    return all(theirs.casefold() in ours.casefold() for ours, theirs in pairs) and _figure(one) == _figure(other)


def _figure(amount: Candidate) -> str:
    return BUILT_IN["fee"].match_key(amount.value)


def _partitions(answer: Answer) -> list[list[object]]:
    """The ways in which the values stand apart: in rows, in columns, or in boxes of their own."""
    if len({each.qualifiers.audience for each in answer}) > 1 or len(answer) < 2:
        return []
    boxes = [each.block.boxes for each in answer]
    if all(each and isinstance(each[0], tuple) and len(each) > 1 for each in boxes) and answer[0].block.line:
        found = [[each[at] for each in boxes] for at in (0, 1)]
    else:
        shared = set.intersection(*map(set, boxes))
        found = [[next((box for box in reversed(each) if box not in shared), None) for each in boxes]]
    return [distinct for each in found if None not in each and len(distinct := list(dict.fromkeys(each))) > 1]


def _are_options(boxes: Sequence[object], parted: Mapping[str, Sequence[Answer]]) -> bool:
    """A table's rows are, if they hold two fields. Boxes must also be made alike, and each hold all of those fields."""
    if len(parted) < 2 or not isinstance(boxes[0], HtmlElement):
        return len(parted) > 1
    styles = {(box.tag, *box.get("class", "").split()[:1]) for box in boxes if isinstance(box, HtmlElement)}
    is_one_statement = set(parted) == {"duration", "study_mode"}  # As "1 year full-time" is.
    return len(styles) == 1 and not is_one_statement and all(map(all, parted.values()))


def _without_campus(answer: Answer) -> list[Candidate]:
    return [replace(each, qualifiers=each.qualifiers._replace(campus="")) for each in answer]


def _merged(options: list[dict[str, Answer]]) -> list[dict[str, Answer]]:
    """Rows that differ only in their fees are one option."""
    merged: dict[tuple[str, ...], dict[str, Answer]] = {}
    for option in options:
        key = tuple(fold(wording_of(option.get(name, []))) for name in OPTION_FIELDS)
        earlier = merged.get(key, {})
        merged[key] = {name: list(dict.fromkeys([*earlier.get(name, []), *answer])) for name, answer in option.items()}
    return list(merged.values())
