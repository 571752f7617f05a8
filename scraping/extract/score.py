"""How likely a candidate is to be the course's value for a field. Every weight is in the one table below."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from matching.fields.field import Field
from matching.fields.reading.durations import read_duration
from matching.fields.vocabulary import audiences_in, periods_in, year_in
from scraping.extract.candidates import Candidate, has_currency
from scraping.extract.topics import (
    COURSE,
    FACTS,
    HEDGES,
    ITSELF,
    OTHER_COURSES,
    OTHER_THINGS,
    OWN_SUBJECTS,
    SUBJECT,
    Topic,
    has,
    names_any_fact,
    names_fact,
    says,
    topic_of,
    unknown_words,
)
from scraping.extract.vocabulary import SUBJECTS, has_award, plain
from scraping.page.blocks import Block, Region
from scraping.page.outline import Rank


class Sign(Enum):
    LABEL = auto()
    HEADING = auto()
    MARK = auto()
    SENTENCE = auto()
    AUDIENCE = auto()
    EVIDENT = auto()
    ITSELF = auto()
    SECTION = auto()
    OPENING = auto()
    COLUMN = auto()
    BARE = auto()
    BEST_NAME = auto()
    UNKNOWN_WORD = auto()
    PROSE = auto()
    DATA = auto()
    AFTERTHOUGHT = auto()
    REPEATED = auto()
    EVERYWHERE = auto()
    VAGUE = auto()
    DIGRESSION = auto()
    UNSTATED = auto()
    HIDDEN = auto()
    ZERO = auto()
    IMPLAUSIBLE = auto()
    HEDGE = auto()
    OTHER_SECTION = auto()
    OTHER_THING = auto()
    ELSEWHERE = auto()


WEIGHTS = {
    Sign.LABEL: 8.0,  # Its label, column or row names the field.
    Sign.HEADING: 7.5,  # A heading does, and all that stands between says only whose it is.
    # These count only for a value that has neither.
    Sign.MARK: 4.0,  # Its class or icon names the field.
    Sign.SENTENCE: 5.0,  # It stands as such values do: "a two-year course", "starts in May".
    Sign.AUDIENCE: 4.0,  # An amount that says whose it is.
    Sign.EVIDENT: 2.0,  # The value or its sentence can hardly be about anything else.
    Sign.ITSELF: 2.0,  # Its sentence opens with "This course" or the like.
    Sign.SECTION: 2.0,  # A heading further out names the field.
    Sign.OPENING: 2.0,  # It is near the title.
    Sign.COLUMN: 4.0,  # It shows what it is, and every item of a list has one.
    # These count for any.
    Sign.BARE: 2.0,  # Its text says nothing else.
    Sign.BEST_NAME: 1.0,  # "Tuition" rather than "cost".
    Sign.UNKNOWN_WORD: -1.0,  # In its label. For each, up to MOST_UNKNOWN.
    Sign.PROSE: -2.0,  # Among other words that do not say what it is.
    Sign.DATA: -1.5,  # A visitor does not see it.
    Sign.AFTERTHOUGHT: -2.0,  # It follows another value in its sentence, or is a link's words.
    Sign.REPEATED: -4.5,  # Its label heads many values down the page, as each module's cost does.
    Sign.EVERYWHERE: -6.0,  # Every page of the site has it, with no label.
    Sign.VAGUE: -4.0,  # An intake that is only a year, or "a 3-week course" in passing.
    Sign.DIGRESSION: -3.0,  # It is under "Entry requirements" or the like.
    Sign.UNSTATED: -5.5,  # It does not say what the field needs: a currency, or the audience of a "Home fee".
    Sign.HIDDEN: -4.5,
    Sign.ZERO: -2.0,  # A template's amount, which any other should beat. By itself it is read, and gets a caution.
    Sign.IMPLAUSIBLE: -6.0,  # A degree of eight weeks, or a "semester fee" that is too small to be tuition.
    Sign.HEDGE: -4.0,  # Its sentence has "if", "other" or the like, or its subject is not the course.
    Sign.OTHER_SECTION: -6.0,  # It is under "Open days" or the like.
    Sign.OTHER_THING: -8.0,  # Its own label or words call it something else.
    Sign.ELSEWHERE: -12.0,  # It is another course's, or the whole site's.
}
ENOUGH = 6.0
"""Below this there is no answer."""
CLOSE = 1.0
"""Nor is there if another value comes nearer to the best than this."""
MOST_UNKNOWN = 6
MOST_OPTIONS = 8
SHORTEST_DEGREE = 6
"""In months."""
CONTRADICTIONS = frozenset({Sign.OTHER_SECTION, Sign.OTHER_THING, Sign.ELSEWHERE})
"""With one of these, the page itself says that the value is something else."""

_CONJUNCTION = re.compile(r" (?:and|&|und|et|y) |, | ?/ ?")
_INCLUSION = re.compile(r"\b(?:in|ex)cl(?:\.|u[ds]\w+).*", re.IGNORECASE)
_DASH = re.compile(r" [-–—] ")
_NOTE = re.compile(r"\(.*")
_ASIDE = re.compile(r"[(,]|\b(?:in|ex)cl|\bplus\b|\bwith\b")
_LAYOUT = r"justify|items|align|text|flex|self|content|float|col|row|border|grid|duration \d+|^[a-z]{1,2} start"
_SUM = r"^(?:estimated |grand )?total(?: estimated)?(?: costs?| fees)?$"
_CONTACT = re.compile(r"\w@\w|\b(?:e-?mail|(?:tele)?phone|call us)\b", re.IGNORECASE)
_SEMESTER_FEE = r"(?<!tuition.*)semester fees?"
_SHORT_AWARDS = r"\w*(?:cert|dip)\w*|pre|prep\w*|masterclass\w*|mini|micro\w*|mastering|short|summer|modules?"
_STUDY_PERIOD = r"^(?:study period|period of study)$"
_NEAR_WORDS = 12


class Scored(NamedTuple):
    candidate: Candidate
    signs: tuple[Sign, ...]
    score: float
    name: str = ""
    """The label or heading that names the field, if one does."""

    def with_sign(self, sign: Sign) -> "Scored":
        return self._replace(signs=(*self.signs, sign), score=self.score + WEIGHTS[sign])


class Scorer:
    """For one field on one page. The words of the course's own name are never held against a value."""

    def __init__(self, field: Field, title: str) -> None:
        self._field, self._topic = field, topic_of(field)
        self._is_money = field.kind.name == "money"
        self._title = title
        self._is_degree = has_award(title) and not has(_SHORT_AWARDS, title)
        self._title_words = frozenset(unknown_words(title))
        if field.name == "study_mode":  # As in "Duration: 1 year full-time".
            self._topic = self._topic._replace(names=f"{self._topic.names}|durations?|length")

    def score_all(self, candidates: Iterable[Candidate]) -> list[Scored]:
        scored = list(map(self.score, candidates))
        for at in range(1, len(scored) if self._field.name in ("intake", "study_mode") else 0):
            if _is_alternative(scored[at].candidate) and scored[at].candidate.block is scored[at - 1].candidate.block:
                scored[at] = max(
                    scored[at], scored[at - 1]._replace(candidate=scored[at].candidate), key=attrgetter("score")
                )
        headings = defaultdict(set)
        for each in scored:
            if (line := each.candidate.block.line) and each.name and not any(each.candidate.qualifiers.option):
                headings[each.name].add(line.heading)
        is_repeated = {name for name, lines in headings.items() if len(lines) > MOST_OPTIONS}
        return [each.with_sign(Sign.REPEATED) if each.name in is_repeated else each for each in scored]

    def score(self, candidate: Candidate) -> Scored:
        sign, name = self._naming(candidate)
        is_bare = not self._unknown(f"{candidate.before} § {_NOTE.sub('', candidate.after)}")
        is_listed = len(candidate.before.split()) < 5 and "(" not in candidate.before
        is_bare = is_bare and (candidate.is_first or self._is_money or is_listed)
        signs = [sign] if sign else list(self._hints(candidate, is_bare=is_bare))
        is_stated = says(self._topic.sentence, candidate.sentence)
        if is_bare:
            signs.append(Sign.BARE)
        elif not is_stated:
            signs += [Sign.PROSE] * (2 if self._is_money and len(self._unknown(candidate.sentence)) > 3 else 1)
        if any(
            has(self._topic.best_name, each)
            for each in (*candidate.block.labels, name, candidate.before, candidate.value)
        ):
            signs.append(Sign.BEST_NAME)
        signs += [Sign.UNKNOWN_WORD] * min(self._count_unknown(candidate, name), MOST_UNKNOWN)
        signs += self._doubts(candidate, signs[:], is_bare=is_bare)
        if Sign.DIGRESSION in signs and not self._is_money:  # Such a section may come first, and list other degrees.
            signs = [each for each in signs if each not in (Sign.OPENING, Sign.EVIDENT)]
        signs += place_signs(candidate.block, self._title)
        return Scored(candidate, tuple(signs), sum(WEIGHTS[each] for each in signs), name)

    def _naming(self, candidate: Candidate) -> tuple[Sign | None, str]:
        block = candidate.block
        own = [words for words in (candidate.before, candidate.after, block.above) if not self._unknown(words)]
        if self._field.name == "campus":  # "Riverside campus" is a value, and "campus" beside it is no label.
            own = [words for words in own if words != candidate.after]
        # A study period opens with the course's start. One without a year may be the semester of a unit.
        is_dated = self._field.name == "intake" and not candidate.before and year_in(candidate.value)
        for name in (*own, *block.labels):
            if self.is_named_by(name) or (is_dated and has(_STUDY_PERIOD, name)):
                return Sign.LABEL, name
        for name in block.names:
            if self.is_named_by(name):
                return Sign.HEADING, name
            is_qualifier = self._is_money and (names_fact("duration", name) or year_in(name))  # As "2028 entry" is.
            if names_any_fact(name) and not is_qualifier:
                break
            if self._unknown(name) and not _is_only_place(name, self._field):
                break
        return None, ""

    def _hints(self, candidate: Candidate, *, is_bare: bool) -> Iterator[Sign]:
        block, topic = candidate.block, self._topic
        is_stated = says(topic.sentence, candidate.sentence)
        if any(self.is_named_by(mark) and not has(_LAYOUT, mark) for mark in block.marks):
            yield Sign.MARK
        if is_stated:
            yield Sign.SENTENCE
        if self._is_money and candidate.qualifiers.audience:
            yield Sign.AUDIENCE
        is_alone = is_bare and (self._field.name != "campus" or names_fact("campus", candidate.value))
        is_in_section = any(map(self.is_named_by, block.sections))
        is_rate = self._is_money and has("per (?:year|semester|credit)", candidate.qualifiers.period)
        is_evident = is_alone and (topic.is_evident or is_rate or bool(topic.shape and is_in_section))
        if is_stated and says(ITSELF, candidate.sentence):
            yield Sign.ITSELF
        elif is_evident or (is_stated and topic.is_distinctive):
            yield Sign.EVIDENT
        if is_in_section:
            yield Sign.SECTION
        is_priced = self._is_money and is_bare and has_currency(candidate.value)
        if block.region is Region.COLUMN and (is_evident or is_priced):
            yield Sign.COLUMN
        if block.region is Region.OPENING and (is_stated or is_evident or (is_bare and block.marks)):
            yield Sign.OPENING

    def _count_unknown(self, candidate: Candidate, name: str) -> int:
        """In the label that names it, and in a label of its own that does not, such as its row's."""
        block = candidate.block
        labels = _own_labels(block)
        if block.region is Region.COLUMN:
            return 0
        if self._field.name == "campus" and name:
            return 3 * len(self._unknown(name))  # Any words could be a place.
        names_its_test = self._topic.shape and has(self._topic.names, candidate.sentence)
        if (name and not self._is_money) or names_its_test:
            labels = []
        is_sum = self._is_money and any(has(_SUM, label) for label in block.labels)
        return len({word for label in (name, *labels) for word in self._unknown(label)}) + 2 * is_sum

    def _doubts(self, candidate: Candidate, signs: list[Sign], *, is_bare: bool) -> Iterator[Sign]:
        """`signs` are those in its favour."""
        block, topic = candidate.block, self._topic
        is_labelled, is_named = Sign.LABEL in signs, not {Sign.LABEL, Sign.HEADING, Sign.MARK}.isdisjoint(signs)
        before, after = candidate.before.split()[-_NEAR_WORDS:], _ASIDE.split(candidate.after)[0].split()[:4]
        # The kind has judged the words after an amount or a date, which may open another statement.
        # Those after a dash are a lone amount's label.
        is_judged = (self._is_money and (before or not _DASH.match(candidate.after))) or self._field.kind.has_dates
        near = " ".join([*before, "§", *(() if is_judged else after)])
        if self._field.name == "intake" and says(topic.sentence, near) and has("for(?: the)? §", near):
            near = ""  # "Apply for September"
        elif self._field.name == "intake" and says(topic.sentence, own := re.split(r"\d", near)[-1]):
            near = own  # "Apply by 30 June to start in September"
        labels = [
            label
            for label in (block.labels if is_bare and not is_labelled else _own_labels(block))
            if not self.is_named_by(label)
        ]
        is_other_kind = self._is_money and any(map(self._is_other_charge, (near, *block.labels)))
        is_side_charge = candidate.is_side_charge and not topic.is_distinctive and self._is_rival(candidate.sentence)
        if is_side_charge or is_other_kind or any(map(self._is_rival, (near, *labels))):
            yield Sign.OTHER_THING
        elif self._is_in_other_section(block):
            yield Sign.OTHER_SECTION
        elif not is_labelled and any(has(topic.digressions, self._without_title(name)) for name in block.names):
            yield Sign.DIGRESSION
        is_hedged = not is_bare and self._field.name in FACTS and has(HEDGES, " ".join([*before, *after]))
        if is_hedged or self._has_other_subject(candidate, is_labelled=is_labelled):
            yield Sign.HEDGE
        is_link = block.line is not None and block.line.is_link and not is_labelled
        if is_link or not (candidate.is_first or is_bare):
            yield Sign.AFTERTHOUGHT
        if self._field.kind.name == "intake" and year_in(candidate.value) == candidate.value:
            yield Sign.VAGUE
        if self._field.name == "duration":
            yield from self._doubts_of_length(candidate, is_named=is_named)
        if self._is_money:
            yield from self._doubts_of_amount(candidate)
        if self._field.name == "campus" and (_CONTACT.search(block.below) or _is_in_menu(block)):
            yield Sign.OTHER_SECTION

    def _doubts_of_length(self, candidate: Candidate, *, is_named: bool) -> Iterator[Sign]:
        """Modules and placements are counted in weeks."""
        if self._is_degree and all(each.longest < SHORTEST_DEGREE for each in read_duration(candidate.value)):
            yield Sign.IMPLAUSIBLE
        elif has(r"^\w+ weeks?", candidate.value) and not (is_named or says(ITSELF, candidate.sentence)):
            yield Sign.VAGUE

    def _doubts_of_amount(self, candidate: Candidate) -> Iterator[Sign]:
        digits = re.sub(r"[.,]\d\d?\b|\D", "", candidate.value)
        if set(digits) == {"0"}:  # A site that means "free" says so in words.
            yield Sign.ZERO
        elif 0 < len(digits) < 4 and any(
            has(_SEMESTER_FEE, each) for each in (candidate.before, *candidate.block.labels)
        ):
            yield Sign.IMPLAUSIBLE
        elif not has_currency(candidate.value):
            is_shown = candidate.block.line or candidate.block.region is Region.COLUMN
            yield Sign.DIGRESSION if is_shown else Sign.UNSTATED
        if self._field.name in FACTS:
            return
        own = f"{self._field.label} {self._field.audience} per {self._field.period}"
        for mentions_in, said in (
            (audiences_in, candidate.qualifiers.audience),
            (periods_in, candidate.qualifiers.period),
        ):
            wanted, stated = ({each.meaning for each in mentions_in(text)} for text in (own, said))
            if wanted and wanted.isdisjoint(stated):
                yield Sign.UNSTATED

    def _has_other_subject(self, candidate: Candidate, *, is_labelled: bool) -> bool:
        if self._field.name not in ("intake", "campus", "study_mode") or not candidate.is_first:
            return False
        # In "Starting in May, the library will…" the subject follows the value.
        if has(r"^(?:start|beginn|commenc)ing|^from", candidate.before) and len(candidate.after.split()) > 3:
            opening = " ".join(candidate.after.split()[:5])
            return bool(self._unknown(candidate.after)) and not (has(f"{COURSE}|you", opening) or has_award(opening))
        found = None if is_labelled else re.match(SUBJECT, f"{plain(candidate.before)} ")
        return (
            found is not None
            and bool(self._unknown(found[1]))
            and not (has(OWN_SUBJECTS, found[1]) or has_award(candidate.before))
        )

    def _is_in_other_section(self, block: Block) -> bool:
        """The nearest heading that says anything decides. "Welcome party" does not, but "Events" above it does."""
        for name in [name for name in block.names if name not in _own_labels(block)][:3]:
            is_tuition_row = has("cost.of.attendance", name) and any(has("^tuition", each) for each in block.labels)
            if is_tuition_row or self.is_named_by(name) or has("facts|glance|overview|summary|key", name):
                return False
            is_own_rival = self._is_money or block.line is None or self._field.name == "study_mode"
            if self._is_rival(name) if is_own_rival else self._is_other_thing(name):
                return True
        return False

    def is_named_by(self, name: str) -> bool:
        """ "Fees and funding" names the fee, and "Funding for fees" does not."""
        if not has(self._topic.names, name):
            return False
        parts = _CONJUNCTION.split(_INCLUSION.sub("", self._without_title(name)))
        named = [part for part in parts if has(self._topic.names, part)] or [name]
        return any(not (self._is_rival(part) or (self._is_money and self._is_other_charge(part))) for part in named)

    def _is_rival(self, words: str) -> bool:
        return _is_rival(self._topic, self._without_title(_INCLUSION.sub("", words) if "§" not in words else words))

    def _is_other_thing(self, words: str) -> bool:
        return _is_rival(self._topic._replace(rivals=""), self._without_title(words))

    def _is_other_charge(self, words: str) -> bool:
        """Of the many kinds of "lab fee", few are known, but all are alike in shape."""
        kinds = re.findall(
            r"([^\W\d]+) (?:fees?|costs?|charges?)\b|\b(?:costs? of|frais de|fee for) (\w+)", plain(words)
        )
        is_own = has("tuition", words) or (self._topic.is_distinctive and has(self._topic.names, words))
        return (
            bool(kinds)
            and not is_own
            and all(self._unknown(words) and set(kind) & {*self._unknown(words)} for kind in kinds)
        )

    def _unknown(self, words: str) -> list[str]:
        own = plain(self._field.label).split()
        return [word for word in unknown_words(words) if word not in self._title_words and word not in own]

    def _without_title(self, words: str) -> str:
        if self._title_words.isdisjoint(plain(words).split()):
            return words
        # "MSc Insurance fee" is the course's, but "Insurance" alone is a charge even on its page.
        has_name = self._title_words <= set(plain(words).split()) and (len(self._title_words) > 1 or has_award(words))
        return " ".join(word for word in plain(words).split() if word not in self._title_words) if has_name else words


def place_signs(block: Block, title: str) -> Iterator[Sign]:
    """What speaks against a block for any field."""
    if block.region is Region.HIDDEN:
        yield Sign.HIDDEN
    elif block.region is Region.RECORD:
        yield Sign.DATA
    elif block.region is Region.OTHER_DATA:
        yield from (Sign.DATA, Sign.HIDDEN)
    is_among_others = any(has(OTHER_COURSES, name) for name in (*block.names, *block.outer_marks))
    is_anothers = any(_is_another_course(name, title, name in block.links) for name in block.names[:4])
    if block.region is Region.FOOTER or is_among_others or is_anothers:
        yield Sign.ELSEWHERE


def _is_alternative(candidate: Candidate) -> bool:
    """It ends a list, and is as likely as the value before: "full-time (1 year) or part-time (2 years)"."""
    is_joined = not candidate.is_first and has("(?:and|or)$", candidate.before)
    return is_joined and not unknown_words(f"{candidate.before} {candidate.after}")


def _is_rival(topic: Topic, words: str) -> bool:
    is_own = topic.is_distinctive and not topic.rivals and has(topic.names, words)
    return not is_own and (has(topic.rivals, words) or has(OTHER_THINGS, words))


def _own_labels(block: Block) -> list[str]:
    """Without a section's heading, and words that only their place makes a label."""
    heading = block.line.heading if block.line else None
    if heading is None or not (heading.rank < Rank.TERM or heading.rank == Rank.PLAIN):
        return list(block.labels)
    return [label for label in block.labels if not heading.text.startswith(label)]


def _is_in_menu(block: Block) -> bool:
    """A list of links under a heading."""
    line = block.line
    is_listed = line is not None and line.is_link and line.element.getparent().tag == "li"
    return is_listed and line is not None and line.heading is not None and line.heading.rank < Rank.TERM


def _is_only_place(name: str, field: Field) -> bool:
    """A campus's name may stand between "Start dates" and its dates."""
    return field.kind.has_dates and name.count(" ") < 3 and not has(OTHER_THINGS, name)


@lru_cache(maxsize=8192)
def _is_another_course(name: str, title: str, is_link: bool) -> bool:
    """An award and a subject that the page's title lacks. A link to another page needs only one of them."""
    parts = name.split()
    if not title or not 0 < len(parts) < 9 or name.endswith(("?", ".")) or names_fact("fee", name):
        return False
    strange = set(unknown_words(name)) - set(unknown_words(title))
    if is_link and not strange:
        return has_award(name) and not set(plain(name).split()) <= set(plain(title).split())
    # "MBA programme highlights" is about this one, whatever its title.
    is_named_as_one = (has_award(parts[0]) or has_award(parts[-1])) and not has("program(?:me)?|course|degree", name)
    if is_named_as_one and unknown_words(name) and _is_of_other_level(name, title):
        return True
    return bool(strange) and (is_named_as_one or (is_link and bool(SUBJECTS.search(plain(name)))))


def _is_of_other_level(name: str, title: str) -> bool:
    """A degree's page names the diplomas that lead to it, and a diploma's page the degrees that it leads to."""
    ours, theirs = ({has(_SHORT_AWARDS, word) for word in each.split() if has_award(word)} for each in (title, name))
    return bool(ours) and ours.isdisjoint(theirs)
