"""Answers for a page, from its scored candidates: by a label, under some names, or wherever a fact is best stated."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from matching.fields.field import Field
from matching.fields.qualifiers import lacks_year
from matching.fields.registry import BUILT_IN
from matching.fields.vocabulary import INTERNATIONAL, audiences_in, currency_in, year_in
from matching.lazy import cached_property
from scraping.extract.answers import LONGEST_FACT, MOST_VALUES, Answer, best_of, first_statement, wording_of
from scraping.extract.candidates import (
    Candidate,
    audience_in,
    candidates_in,
    could_hold,
    has_currency,
    is_free_text,
    qualifiers_of,
    quick_test,
    with_unit,
)
from scraping.extract.score import CONTRADICTIONS, ENOUGH, Scored, Scorer, Sign, place_signs
from scraping.extract.topics import has, name_key, names_fact, topic_of, unknown_words
from scraping.extract.years import EntryYears
from scraping.page.blocks import OPENING, Block, PageBlocks, Region
from scraping.page.data import json_blocks, other_blocks, record_blocks
from scraping.page.outline import Line, Rank, is_pointer
from scraping.page.schema_org import course_facts
from scraping.page.text import lines_of, text_of

MOST_LINES = 400
"""That are weighed for one field."""
MOST_LEAD_WORDS = 4

_DASH = re.compile(r" [-–—] ")


class PageFacts:
    """Of a page, of one item on a `page`, or of a JSON value."""

    def __init__(self, node: Any, page: "PageFacts | None" = None, *, is_json: bool = False) -> None:
        self._node = node
        self._page: PageBlocks | None = None if is_json else PageBlocks(node, page._page if page else None)
        self._outer = page
        self._scored: dict[tuple[str, bool], list[Scored]] = {}
        self._name_keys: dict[Candidate, set[str]] = {}

    @property
    def lines(self) -> list[Line]:
        return self._page.lines if self._page else []

    def find(self, field: Field, under: Sequence[str] = (), *, with_hidden: bool = False) -> Answer:
        """Nothing if the best score is low. `under` says where to look, and then any score will do."""
        answer = self._best(field, under, with_hidden)
        return self._with_years(answer) if field.kind.name == "intake" else answer

    def _best(self, field: Field, under: Sequence[str], with_hidden: bool) -> Answer:
        def readable(is_thorough: bool) -> list[Scored]:
            scored = self.scored(field, is_thorough=is_thorough)
            return [each for each in scored if with_hidden or each.candidate.block.region is not Region.HIDDEN]

        if not under:
            answer = best_of(field, [each for each in readable(False) if each.score >= ENOUGH], self.title)
            return [] if field.name == "fee" and _lacks_international_fee(answer, self.scored(field)) else answer
        wanted = set(map(name_key, under))
        for is_thorough in (False, True):
            named = [each for each in readable(is_thorough) if wanted <= self.name_keys(each.candidate)]
            if own := [each for each in named if CONTRADICTIONS.isdisjoint(each.signs)]:
                return best_of(field, own, self.title)
        return []

    def scored(self, field: Field, *, is_thorough: bool = False) -> list[Scored]:
        """The candidates in the page's order. Only a thorough search has those that could never score enough."""
        if (field.name, is_thorough) not in self._scored:
            scorer = Scorer(field, self.title)
            lines = self.lines if is_thorough or not is_free_text(field) else self._lines_near_names(field)
            is_possible = quick_test(field)
            blocks = self._blocks_of(islice((line for line in lines if is_possible(line.text)), MOST_LINES))
            shown = scorer.score_all(each for block in blocks for each in candidates_in(block, field))
            # Data often leaves out the currency that the page shows.
            best = max(shown, key=lambda each: each.score, default=None)
            currency = currency_in(best.candidate.value) if best and best.score >= ENOUGH else ""
            data = [(block, currency) for block in self._record]
            data += [(block, "") for block in (self._other_blocks if is_thorough else ())]
            self._scored[field.name, is_thorough] = shown + [
                scorer.score(each)
                for block, usual in data
                if is_possible(block.text)
                for each in candidates_in(block, field, usual)
            ]
        return self._scored[field.name, is_thorough]

    def name_keys(self, candidate: Candidate) -> set[str]:
        if candidate not in self._name_keys:
            self._name_keys[candidate] = set(map(name_key, names_of(candidate)))
        return self._name_keys[candidate]

    def labelled(self, labels: Sequence[str], *, with_hidden: bool = False) -> Answer:
        """What stands under the first of the labels that has a value, in the page's own words, whatever its kind."""
        passes = (False, True) if with_hidden else (False,)
        answers = (self._under_label(label, is_hidden) for is_hidden in passes for label in labels)
        return next(filter(None, answers), [])

    def labels(self) -> list[str]:
        """Every text that heads another, in the page's order."""
        return list(dict.fromkeys(label for block in self._blocks_of(self.lines) for label in block.labels))

    def with_audiences(self, elements: Sequence[HtmlElement]) -> list[str]:
        """The texts of several elements. If they are fees in different audiences' panels, each says whose it is."""
        texts = list(map(text_of, elements))
        if not (self._page and len(texts) <= MOST_VALUES and all(map(has_currency, texts))):
            return texts
        lines = [line for line in map(self._page.line_in, elements) if line]
        fees = [each for block in self._blocks_of(lines) for each in candidates_in(block, BUILT_IN["fee"])]
        return (
            [wording_of(fees)] if len(fees) == len(texts) and any(each.qualifiers.audience for each in fees) else texts
        )

    def dated(self, intakes: Sequence[tuple[str, HtmlElement]]) -> str:
        """Intakes that a selector has read from elements, with their years. Blank if the page gives none."""
        lines = [(text, self._page.line_in(element)) for text, element in intakes[:MOST_VALUES] if self._page]
        found = [Candidate(text, self._blocks_of([line])[0]) for text, line in lines if line]
        dated = self._with_years(found) if len(found) == len(intakes) else []
        return wording_of(dated) if any(each.qualifiers.year for each in dated) else ""

    def _with_years(self, intakes: Answer) -> Answer:
        return [
            replace(each, qualifiers=each.qualifiers._replace(year=self._year_for(each)), kind="intake")
            for each in intakes
        ]

    def _year_for(self, intake: Candidate) -> str:
        """In data, a year stands beside its month. An item may stand under a heading of its page."""
        if not lacks_year(intake.value):
            return ""
        if not (self._years and (line := intake.block.line)):
            return intake.qualifiers.year
        words = f"{intake.before} {intake.after}"
        year = ("" if unknown_words(words) else year_in(words)) or self._years.year_for(intake.value, intake.block)
        return year or (self._outer._year_over(intake.value, line.element) if self._outer else "")

    def _year_over(self, intake: str, in_item: HtmlElement) -> str:
        line = self._page.line_in(in_item) if self._page else None
        block = self._blocks_of([line])[0] if line else None
        return self._years.year_for(intake, block, is_in_item=True) if self._years else ""

    @cached_property
    def _years(self) -> EntryYears | None:
        return EntryYears(self._page) if self._page else None

    def _under_label(self, label: str, is_hidden: bool) -> Answer:
        key = name_key(label)
        blocks = [
            block
            for block in self._blocks_near(key)
            if (block.region is Region.HIDDEN) == is_hidden and Sign.ELSEWHERE not in place_signs(block, self.title)
        ]
        if names_fact("fee", label) and (fees := self._amounts_under(label, blocks)):
            return fees
        stated = [block for block in blocks if _is_labelled(block, key) and _states_a_value(block)]
        stated = stated or [block for block in blocks if key == name_key(block.above) and _states_a_value(block)]
        values = [_as_written(block, block.text) for block in stated]
        values = values or [each for block in blocks if (each := _loosely_under(block, key))]
        if values and has_currency(values[0].value):
            return self._amounts_under(label, [each.block for each in values]) or first_statement(values)
        is_intake = names_fact("intake", label)
        return self._with_years(first_statement(values)) if is_intake else first_statement(values)

    def _amounts_under(self, label: str, blocks: Sequence[Block]) -> Answer:
        """Each says whose it is. Under a heading such as "Fees", side charges and prose are left out."""
        fee, key = BUILT_IN["fee"], name_key(label)
        scorer = Scorer(fee, self.title)
        is_tuition = scorer.is_named_by(label)
        blocks = [block for block in blocks if any(key in _keys_of(name) for name in (*block.names, block.above))]
        scored = [
            scorer.score(each) for block in blocks for each in candidates_in(block, fee) if has_currency(each.value)
        ]
        amounts = [
            each.candidate
            for each in scored
            if (is_tuition and each.score >= ENOUGH)
            or (_is_labelled(each.candidate.block, key) and _states_a_value(each.candidate.block))
            if not (is_tuition and Sign.OTHER_THING in each.signs)
        ]
        # Beside fees that say whose they are, one that does not is a headline, unless it is set out just as they are.
        whose = {each.value: each.block.labels for each in amounts if each.qualifiers.audience}
        peers = [each for each in amounts if any(each.qualifiers) and each.block.labels in whose.values()]
        kept = [each for each in amounts if each.qualifiers.audience or (each in peers and each.value not in whose)]
        stated = first_statement(kept or amounts)
        if len(stated) > 1 and len({each.block for each in stated}) == 1 and _is_one_line_of_fees(stated, key):
            return [_as_written(stated[0].block, stated[0].block.text)]
        if audience_in(label):  # It was asked for, so it needs no repeating.
            return [replace(each, qualifiers=each.qualifiers._replace(audience="")) for each in stated]
        return stated

    def _blocks_near(self, key: str) -> list[Block]:
        if self._page is None or self._node.tag == "tr":  # A row's labels are outside it.
            return self._blocks_of(self.lines) or self._record
        labels = [line for line in islice(self._lines_naming(key), 20) if not (line.is_link and line.rank > Rank.TERM)]
        near = {each.number: each for line in labels for each in self._page.around(line)}
        lines = (near[number] for number in sorted(near))
        return self._blocks_of(line for line in lines if _could_be_value(line.text))

    def _lines_near_names(self, field: Field) -> list[Line]:
        """The opening, and the lines that the field's names could label."""
        if self._page is None or self._node.tag != "html":
            return self.lines
        names = topic_of(field).names
        start = self._page.title.number if self._page.title else 0
        labels = [
            line
            for line in self.lines
            if (len(line.text) < 60 or field.name in line.text.lower()) and has(names, line.text)
        ]
        near = {
            *self.lines[start : start + OPENING + 1],
            *(each for line in labels for each in self._page.around(line)),
        }
        return [line for line in self.lines if line in near]

    def _blocks_of(self, lines: Iterable[Line]) -> list[Block]:
        return list(map(self._page.block, lines)) if self._page else []

    def _lines_naming(self, key: str) -> Iterator[Line]:
        """Working out a line's keys is slow, so only those that have the key's longest word are asked."""
        word = max(key.split(), key=len, default="")
        return (line for line, text in self._short_lines if word in text and key in _keys_of(line.text))

    @cached_property
    def _short_lines(self) -> list[tuple[Line, str]]:
        return [(line, line.text.casefold()) for line in self.lines if len(line.text) <= LONGEST_FACT]

    @cached_property
    def title(self) -> str:
        if self._page is None:
            return ""
        return self._page.title.text if self._page.title else self._page.name_in_head

    @cached_property
    def stated_courses(self) -> list[dict[str, str]]:
        """What HTML says in schema.org terms."""
        return course_facts(self._node)

    @cached_property
    def _record(self) -> list[Block]:
        if self._page is None:
            return json_blocks(self._node, Region.RECORD)
        return record_blocks(self._node, [self.title, self._page.name_in_head], self.stated_courses)

    @cached_property
    def _other_blocks(self) -> list[Block]:
        return other_blocks(self._node) if self._page else []


def names_of(candidate: Candidate) -> list[str]:
    """All that `under` can name: its labels and sections, the words before it, its qualifiers, marks, and its place."""
    block = candidate.block
    lead = re.split(r"[\d;]", candidate.before)[-1].split()[-MOST_LEAD_WORDS:]
    leads = [" ".join(lead[start:]) for start in range(len(lead))]
    names = [
        *block.labels,
        block.above,
        *leads,
        *candidate.qualifiers.option,
        candidate.qualifiers.period,
        *block.sections,
        *block.marks,
        *block.outer_marks,
    ]
    return [name for name in names if name_key(name)] + [f"place {block.place}"] * bool(block.place)


@lru_cache(maxsize=20_000)
def _keys_of(label: str) -> frozenset[str]:
    """A label also goes by its part before a dash, and without a note such as "(per year)"."""
    keys = {name_key(label), name_key(_DASH.split(label)[0])}
    short, _, note = label.partition("(")
    if note and not unknown_words(note):
        keys.add(name_key(short))
    return frozenset(keys - {""})


def _could_be_value(text: str) -> bool:
    """Prose is one only for the amounts in it."""
    return len(text) <= LONGEST_FACT or _DASH.search(text) is not None or could_hold(BUILT_IN["fee"], text)


def _is_labelled(block: Block, key: str) -> bool:
    """Directly, or with nothing between but words such as "Overseas"."""
    if any(key in _keys_of(label) for label in block.labels):
        return True
    for name in block.names:
        if key in _keys_of(name):
            return True
        if not any(qualifiers_of(Block("", Region.BODY, (name,)))):
            break
    return False


def _lacks_international_fee(answer: Answer, scored: Sequence[Scored]) -> bool:
    """The page seems to give one beside the fees that were read, in words that leave it in doubt."""

    def is_international(fee: Candidate) -> bool:
        return any(each.meaning == INTERNATIONAL for each in audiences_in(fee.qualifiers.audience))

    if not answer or any(is_international(each) or not each.qualifiers.audience for each in answer):
        return False
    return any(each.name and is_international(each.candidate) and not each.candidate.is_side_charge for each in scored)


def _is_one_line_of_fees(fees: Answer, key: str) -> bool:
    """Its closing words, such as "for all students", may be about each amount, and parting them would lose that."""
    block = fees[0].block
    is_whole = len(candidates_in(block, BUILT_IN["fee"])) == len(fees) and _is_labelled(block, key)
    return is_whole and bool(audiences_in(block.text)) and not any(each.qualifiers.audience for each in fees)


def _states_a_value(block: Block) -> bool:
    """It is not prose, a label of its own, or a pointer such as "See key dates"."""
    line, text = block.line, block.text
    if line is None:
        return True
    is_sentence = text.endswith((".", "!")) and text.count(" ") > 6 and not re.search(r"\d", text)
    is_label = line.reach and (line.rank != Rank.PLAIN or any(qualifiers_of(Block("", Region.BODY, (text,)))))
    is_further_link = line.is_link and not _opens_its_value(line)
    points_away = is_further_link or (is_pointer(text) and (line.is_link or block.place > 1))
    return not (len(text) > LONGEST_FACT or is_sentence or is_label or text.endswith(":") or points_away)


def _opens_its_value(line: Line) -> bool:
    """It is the first line in its cell, or else under its heading."""
    if line.cell is not None:
        return line.text in next(lines_of(line.cell), "")
    return line.heading is None or line.number == line.heading.number + 1


def _loosely_under(block: Block, key: str) -> Candidate | None:
    """After a dash, as in "Duration - 2 years", or further down in the label's section, with a label of its own."""
    label, *value = _DASH.split(block.text, 1)
    if value and name_key(label) == key:
        return _as_written(Block(value[0], block.region, (label,), block.names, line=block.line), value[0])
    inner = block.line.heading if block.line else None
    outer = inner.heading if inner and inner.text.endswith((":", "：")) else None
    is_under = key in map(name_key, block.labels[1:]) or bool(
        outer and outer.rank <= Rank.TERM and name_key(outer.text) == key
    )
    return _as_written(block, f"{inner.text} {block.text}") if inner and is_under and _states_a_value(block) else None


def _as_written(block: Block, text: str) -> Candidate:
    return Candidate(with_unit(text, block.labels), block, qualifiers=qualifiers_of(block))
