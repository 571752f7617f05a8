"""Ranks the ways of reading one field, over several of a site's pages or items.

Each way is scored by what the pages say its values are, and by how well they agree with any values that are known.
So detection, learning and repair differ only in what is known.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from matching.fields.field import Field
from matching.fields.months import MONTHS
from matching.model.learning import Example
from matching.text import fold
from scraping.config.schema import Locator
from scraping.errors import PageFailed
from scraping.extract.agreement import Agreement, Fit, ValueRead, compare
from scraping.extract.answers import OPTION_FIELDS, Answer, best_of, is_unclear, options_in, wording_of
from scraping.extract.candidates import Candidate, audience_in
from scraping.extract.facts import names_of
from scraping.extract.locators import Scope, read_rows
from scraping.extract.score import CONTRADICTIONS, ENOUGH, Scored, Sign
from scraping.extract.topics import has, name_key, topic_of, unknown_words, without_year
from scraping.page.blocks import Region

MOST_CHOICES = 3
EXAMPLES = 2
PROPOSING_PAGES = 4
MOST_PROPOSED = 6
"""Of the candidates on one page."""
WORTH_OFFERING = 0.0
"""The least score of a choice that agrees with nothing known."""
NAMING_SIGNS = frozenset({Sign.LABEL, Sign.HEADING, Sign.MARK, Sign.SENTENCE, Sign.SECTION})
TELLING_FIELDS = ("intake", "study_mode", "duration", "fee")
"""Their values can be told by their looks. Any words could be a campus, and any number a score."""
MOST_NAMES = 14
MOST_WAYS = 40
MOST_LAYOUTS = 3
FEWEST_ALIKE = 3
"""So many different pages must share a text before it is taken to be the site's."""
NEARLY_ALL = 0.8
AS_GOOD = 0.5
"""A difference in worth that is too small to outweigh a sturdier way."""
PER_POINT = 0.06
"""What a point of a value's score is worth, where agreeing with a known value is worth 1."""

# A cost says how easily a way breaks, or goes wrong unnoticed, when the site changes a little.
AS_IT_WAS, BY_LABEL, BY_FINDING, BY_WORDS, BY_MARKUP, BY_PLACE = 0.0, 1.0, 1.3, 1.5, 2.0, 8.0


class Sample(NamedTuple):
    """A course's page, or its item in a list."""

    course: str
    scope: Scope
    known: Sequence[str] = ()
    """The field's wording in each of the course's listings, if any is known."""


class Choice(NamedTuple):
    locator: Locator | None
    """None for a value that the source reads with no locator, as from a sheet's column."""
    examples: tuple[Example, ...]
    agreement: Agreement
    """With the known values. It has no readings if none is known."""


class Ranking(NamedTuple):
    choices: tuple[Choice, ...] = ()
    """The best first. No two read the same."""
    is_sure: bool = False
    """The first can be used without asking."""
    doubt: str = ""
    """Why it cannot, or else what a person should check all the same."""

    @property
    def best(self) -> Choice | None:
        return self.choices[0] if self.is_sure else None


def rank(field: Field, samples: Sequence[Sample], present: Locator | None = None) -> Ranking:
    """`present` is how the source reads the field already, which wins unless another way agrees better."""
    is_learning = any(sample.known for sample in samples)
    pages = [_SamplePage(field, sample, is_thorough=is_learning) for sample in samples]
    if not is_learning:
        _mark_shared_text(pages)
        return _detect(field, pages)
    with_value = [page for page in pages if page.sample.known]
    if len(with_value) < 2:
        return Ranking(doubt="too few of the courses that were found have a known value to compare")
    return _learn(field, with_value, [page for page in pages if not page.sample.known], present)


def rank_by_example(field: Field, samples: Sequence[Sample]) -> Ranking:
    """The ways that read just what a person typed, for the one course that has a known value."""
    pages = [_SamplePage(field, sample, is_thorough=True) for sample in samples]
    ways = [(Locator(find=field.name), BY_FINDING), *_ways([page for page in pages if page.sample.known])]
    trials = [trial for locator, cost in ways if (trial := _try(locator, cost, pages)).agreement.count(Fit.SAME)]
    return Ranking(_choices(field, [_best(trials)], pages), is_sure=True) if trials else Ranking()


def alternatives(field: Field, samples: Sequence[Sample], present: Locator | None) -> tuple[Choice, ...]:
    """The present way first, if it reads anything, however unlikely its values look."""
    pages = [_SamplePage(field, sample, is_thorough=False) for sample in samples]
    ways = [present, *(choice.locator for choice in rank(field, samples).choices)]
    return _choices(field, [_try(way, AS_IT_WAS, pages) for way in ways if way], pages)


class _Reading(NamedTuple):
    value: ValueRead
    score: float
    quote: str = ""
    is_named: bool = False
    """The page says what it is."""
    is_partial: bool = False
    """It is the value of only some of the course's listings."""


class _Trial(NamedTuple):
    locator: Locator
    cost: float
    readings: Sequence[_Reading]
    agreement: Agreement

    @property
    def length(self) -> int:
        """Of two ways that mean the same, the longer reads the words around the value too."""
        return sum(len(each.value.text) for each in self.readings)

    @property
    def worth(self) -> float:
        points = sum(min(max(each.score, 0), 10) for each in self.readings if each.value.text)
        return self.agreement.score + PER_POINT * points - sum(each.is_partial for each in self.readings) / 2


class _SamplePage:
    """One sample's candidates for the field, and what each way reads there."""

    def __init__(self, field: Field, sample: Sample, *, is_thorough: bool) -> None:
        self.field, self.sample = field, sample
        self._is_thorough = is_thorough
        self.shared_texts: set[str] = set()
        self._readings: dict[Locator, _Reading] = {}

    @property
    def scored(self) -> list[Scored]:
        return self.sample.scope.facts.scored(self.field, is_thorough=self._is_thorough)

    def read(self, locator: Locator) -> _Reading:
        """As a scrape would."""
        if locator not in self._readings:
            self._readings[locator] = self._read(locator)
        return self._readings[locator]

    def fit_of(self, answer: Answer) -> ValueRead:
        """Several values agree if each is one listing's, as the rows of a table of options are."""
        known = self.sample.known
        whole = compare(self.field, known, self._as_read(wording_of(answer)))
        if whole.fits or len(known) < 2 or len(answer) < 2:
            return whole
        parts = [compare(self.field, known, wording_of([each])) for each in answer]
        is_whole = len({each.text for each in parts}) >= len(set(map(self.field.key, known)))
        latest = max(parts, key=lambda each: each.fit is Fit.LATER)
        return latest._replace(text=whole.text) if is_whole and all(each.fits for each in parts) else whole

    def proposals(self) -> list[Scored]:
        """The best candidates that the page does not call something else. With known values, those that fit them."""
        possible = [each for each in self.scored if CONTRADICTIONS.isdisjoint(each.signs)]
        if self.sample.known:
            possible = [each for each in possible if self._could_be_known(each.candidate)]
        else:
            possible = [each for each in possible if self._is_worth_offering(each)]
        return sorted(possible, key=lambda each: -each.score)[:MOST_PROPOSED]

    def _is_worth_offering(self, scored: Scored) -> bool:
        is_likely = self.field.name in TELLING_FIELDS or not NAMING_SIGNS.isdisjoint(scored.signs)
        return is_likely and scored.score >= WORTH_OFFERING

    def _could_be_known(self, candidate: Candidate) -> bool:
        text = self._as_read(wording_of([candidate]))
        if self.field.kind.name in ("intake", "words"):  # It may be one of several that stand apart.
            words = set(self.field.key(text).replace(",", "").split())
            return any(
                not words.isdisjoint(self.field.key(each).replace(",", "").split()) for each in self.sample.known
            )
        return compare(self.field, self.sample.known, text).fits

    def _as_read(self, text: str) -> str:
        return self.sample.scope.link(Locator(value=text)) if text and self.field.kind.is_link else text

    def _read(self, locator: Locator) -> _Reading:
        scope = self.sample.scope
        if locator.first and not locator.pattern:
            readings = [self.read(each) for each in locator.first]
            return next((each for each in readings if each.value.text), readings[0])
        if not locator.is_plain_fact:
            try:
                [row] = read_rows([scope], {"value": locator}, ["value"] if self.field.kind.is_link else [])
            except PageFailed:
                row = {}
            return _Reading(compare(self.field, self.sample.known, row.get("value", "")), ENOUGH, is_named=True)
        answer = scope.answer(locator)
        if locator.find and self._stays_unclear(answer):
            answer = []
        blocks = {each.block for each in answer}
        scored = [each for each in self.scored if each.candidate.block in blocks] if blocks else []
        best = max(scored, key=lambda each: each.score, default=None)
        is_partial = len(answer) < len(set(map(self.field.key, self.sample.known)))
        if best is None:
            return _Reading(self.fit_of(answer), 0)
        # "Start dates are" opens like a label, and "Our courses are taught at" does not.
        opens_with_name = has(topic_of(self.field).names, " ".join(best.name.split()[:3]))
        is_labelled = (
            opens_with_name or 0 < len(best.name.split()) < 5 or Sign.MARK in best.signs or Sign.ITSELF in best.signs
        )
        if not is_labelled and best.candidate.block.text in self.shared_texts:
            best = best.with_sign(Sign.EVERYWHERE)
        value = self.fit_of(answer)
        if value.fits and (not CONTRADICTIONS.isdisjoint(best.signs) or self._is_outdated(answer)):
            value = value._replace(fit=Fit.OTHER)
        is_named = best.score >= ENOUGH or bool(locator.label) or best.candidate.block.line is None
        return _Reading(value, best.score, best.candidate.quote, is_named, is_partial)

    def _stays_unclear(self, answer: Answer) -> bool:
        """Different amounts are no puzzle if each is in the row of one option."""
        if not is_unclear(answer):
            return False
        others = {name: self.sample.scope.answer(Locator(find=name)) for name in OPTION_FIELDS}
        options = options_in(others | {self.field.name: answer})
        return any(is_unclear(option[self.field.name]) for option in options)

    def _is_outdated(self, answer: Answer) -> bool:
        """Whether the page gives the same fee for a later year."""
        latest = max((each.qualifiers for each in answer), key=lambda each: each.year)
        others = (each.candidate.qualifiers for each in self.scored if CONTRADICTIONS.isdisjoint(each.signs))
        is_dated = self.field.kind.name == "money" and bool(latest.year)
        return is_dated and any(each.option == latest.option and each.year[:4] > latest.year[:4] for each in others)


def _mark_shared_text(pages: Sequence[_SamplePage]) -> None:
    """Copies of one page say nothing about its site."""
    texts = {frozenset(line.text for line in page.sample.scope.facts.lines) for page in pages}
    shared = set(frozenset.intersection(*texts)) if len(texts) >= FEWEST_ALIKE else set()
    for page in pages:
        page.shared_texts = shared


def _detect(field: Field, pages: Sequence[_SamplePage]) -> Ranking:
    """The site's own label, if that reads just what was found. Never for money: another page may add an audience."""
    found = _try(Locator(find=field.name), BY_FINDING, pages)
    sound = [_key_of(field, each) if each.score >= ENOUGH else "" for each in found.readings]
    trials = [found, *(_try(locator, cost, pages) for locator, cost in _ways(pages))]
    usable = [
        trial
        for trial in trials
        if [_key_of(field, each) for each in trial.readings] == sound
        and (trial is found or (field.kind.name != "money" and _is_named_for(field, trial.locator)))
        and all(_figures(ours) <= _figures(theirs) for ours, theirs in zip(trial.readings, found.readings, strict=True))
    ]
    best = min(usable, key=lambda trial: trial.cost, default=None) if any(sound) else None
    ranked = sorted(trials, key=lambda trial: (trial is not best, -trial.worth, trial.length, trial.cost))
    choices = _choices(field, ranked, pages)
    is_close = not best and any(each.score >= ENOUGH for trial in trials for each in trial.readings)
    values = " and ".join(f"“{choice.examples[0].value[:60]}”" for choice in choices[:2])
    return Ranking(choices, best is not None, f"the pages could mean {values}" if is_close and choices else "")


def _learn(
    field: Field, pages: Sequence[_SamplePage], others: Sequence[_SamplePage], present: Locator | None
) -> Ranking:
    """`others` are the pages of courses that have no known value."""
    trials = [_try(present, AS_IT_WAS, pages)] if present else []
    if not any(trial.agreement.count(Fit.SAME) == len(pages) for trial in trials):
        ways = [(Locator(find=field.name), BY_FINDING), *_ways(pages)]
        trials += [_try(locator, cost, pages) for locator, cost in ways]
    agreeing = [trial for trial in trials if trial.agreement.fitting and _is_about_the_course(field, trial)]
    if not agreeing:
        unaided = rank(field, [page.sample._replace(known=()) for page in pages[:PROPOSING_PAGES]])
        return Ranking(unaided.choices, doubt=f"the known values were not found for {len(pages)} courses")
    best = _with_other_layouts(field, pages, _best(agreeing))
    choices = _choices(field, [best, *sorted(trials, key=lambda trial: (-trial.worth, trial.cost))], pages)
    agreement = best.agreement
    if not agreement.is_supported:
        return Ranking(choices, doubt=f"the best reading agrees with only {agreement.fitting} of {len(pages)} courses")
    if _is_on_every_page(field, best, others):
        doubt = f"“{agreement.example[:60]}” is also read for courses that are not known to have it"
        return Ranking(choices, doubt=doubt)
    doubt = "it is read by its place on the page, since nothing names it" if best.cost >= BY_PLACE else ""
    if rivals := _rivals(field, best, agreeing):
        both = " and ".join(f"“{text[:60]}”" for text in rivals)
        if agreement.count(Fit.SAME) < agreement.fitting / 4:
            return Ranking(choices, doubt=f"the known values are out of date, and both {both} could be this year's")
        if audience_in(rivals[0].partition(":")[0]) == audience_in(rivals[1].partition(":")[0]):
            doubt = f"pages state both {both}. The first agrees, but the second may be a later year's"
    return Ranking(choices, True, doubt)


def _key_of(field: Field, reading: _Reading) -> str:
    """Words such as "every month" have no key, and stand for themselves."""
    return field.key(reading.value.text) or reading.value.text


def _figures(reading: _Reading) -> set[str]:
    """A label reads asides too, as in "August (apply by 31 January)", and a key may leave those out."""
    return {word for word in re.findall(r"\d+|[^\W\d]+", fold(reading.value.text)) if word.isdigit() or word in MONTHS}


def _try(locator: Locator, cost: float, pages: Sequence[_SamplePage]) -> _Trial:
    readings = [page.read(locator) for page in pages]
    compared = [each.value for each, page in zip(readings, pages, strict=True) if page.sample.known]
    return _Trial(locator, cost, readings, Agreement.of(compared))


def _best(trials: Sequence[_Trial]) -> _Trial:
    trials = [trial for trial in trials if trial.agreement.is_supported] or trials
    top = max(trial.worth for trial in trials)
    # A source's own selector has no score of its own, so it is held against the others by agreement alone.
    kept = [each for each in trials if each.cost == AS_IT_WAS]
    if kept and kept[0].agreement.score >= max(trial.agreement.score for trial in trials) - AS_GOOD:
        return kept[0]
    return min((trial for trial in trials if trial.worth >= top - AS_GOOD), key=lambda trial: trial.cost)


def _choices(field: Field, ranked: Sequence[_Trial], pages: Sequence[_SamplePage]) -> tuple[Choice, ...]:
    choices: list[Choice] = []
    offered: list[list[str]] = []
    for trial in ranked:
        keys = [_key_of(field, each) for each in trial.readings]
        if not any(keys) or any(
            all(key in ("", other) for key, other in zip(keys, each, strict=True)) for each in offered
        ):
            continue
        read = zip(pages, trial.readings, strict=True)
        examples = [Example(page.sample.course, each.value.text, each.quote) for page, each in read if each.value.text]
        choices.append(Choice(trial.locator, tuple(examples[:EXAMPLES]), trial.agreement))
        offered.append(keys)
    return tuple(choices[:MOST_CHOICES])


def _ways(pages: Sequence[_SamplePage]) -> list[tuple[Locator, float]]:
    """The sturdiest first, and of those the ones that several pages propose."""
    costs: dict[Locator, float] = {}
    votes: Counter[Locator] = Counter()
    step = max(len(pages) // PROPOSING_PAGES, 1)
    proposers = 0
    for page in dict.fromkeys([*pages[::step], *pages]):
        own = dict(way for each in page.proposals() for way in _ways_to(each, page))
        costs |= own
        votes.update(own.keys())
        if (proposers := proposers + bool(own)) == PROPOSING_PAGES:
            break
    return sorted(costs.items(), key=lambda way: way[1] - 3 * votes[way[0]])[:MOST_WAYS]


def _ways_to(scored: Scored, page: _SamplePage) -> Iterator[tuple[Locator, float]]:
    """By its label, and by the fewest of its names that set it apart from the page's other values."""
    field, candidate = page.field, scored.candidate
    block = candidate.block
    if block.line or page.sample.scope.is_json:
        for label in filter(name_key, block.labels):
            yield Locator(label=(without_year(label),)), BY_LABEL + _cost_of(field, label) - BY_WORDS
    costs = {without_year(name): _cost_of(field, name) for name in names_of(candidate)}
    is_shown = block.region is not Region.OTHER_DATA
    rest = [
        (page.sample.scope.facts.name_keys(each.candidate), each)
        for each in page.scored
        if CONTRADICTIONS.isdisjoint(each.signs)
        if not is_shown or each.candidate.block.region is not Region.OTHER_DATA
    ]
    names = sorted(costs, key=lambda name: costs[name])
    names = names[:MOST_NAMES] + [name for name in names[MOST_NAMES:] if costs[name] >= BY_PLACE]
    enough: list[set[str]] = []
    for size in (1, 2, 3):
        for chosen in combinations(names, size):
            keys = set(map(name_key, chosen))
            if any(each <= keys for each in enough):
                continue
            named = [each for own, each in rest if keys <= own]
            answer = best_of(field, named)
            is_apart = len({field.key(each.candidate.value) for each in named}) <= max(
                len(answer), 2 * bool(scored.name)
            )
            is_read = page.fit_of(answer).fits if page.sample.known else candidate in answer and not is_unclear(answer)
            if is_apart and is_read:
                enough.append(keys)
                yield Locator(find=field.name, under=chosen), max(map(costs.__getitem__, chosen)) + 0.6 * (size - 1)
        if len(enough) > (2 if page.sample.known else 0):
            return


def _cost_of(field: Field, name: str) -> float:
    """A name with figures in it, or about looks, was probably made by a tool or will change."""
    if name.startswith("place "):
        return BY_PLACE
    is_telling = has(topic_of(field).names, name) or bool(audience_in(name))
    cost = BY_MARKUP if name.startswith((".", "#", "[")) else BY_WORDS
    cost += 0 if is_telling else 0.5
    if any(map(str.isdigit, name_key(name))):
        cost += 3
    # A word or two would also be found in other sentences, and a whole sentence will be reworded.
    return cost + 0.1 * len(unknown_words(name)) + (1 if len(name) < 4 else 0)


def _is_named_for(field: Field, locator: Locator) -> bool:
    return any(has(topic_of(field).names, label) for label in locator.label)


def _is_about_the_course(field: Field, trial: _Trial) -> bool:
    """Where most courses are full-time, any "Full-time" on the page agrees. So what never varies needs a label."""
    stated = [each for each in trial.readings if each.value.fit is not Fit.BLANK]
    if len({field.key(each.value.text) for each in stated}) > 1:
        return True
    is_rare = field.kind.name in ("money", "date") and trial.agreement.count(Fit.SAME) > 0
    return (is_rare or all(each.is_named for each in stated)) and trial.agreement.fitting >= NEARLY_ALL * len(stated)


def _is_on_every_page(field: Field, best: _Trial, others: Sequence[_SamplePage]) -> bool:
    """Some sites hold "Applications closed" in every page, and show it on a few."""
    keys = {field.key(each.text) for each in best.agreement.readings if each.fits}
    if len(keys) > 1 or len(others) < len(best.readings):
        return False
    return all(field.key(page.read(best.locator).value.text) in keys for page in others)


def _with_other_layouts(field: Field, pages: Sequence[_SamplePage], best: _Trial) -> _Trial:
    """Sites often lay out some courses, such as one faculty's, in another way."""
    for _ in range(MOST_LAYOUTS - 1):
        blank = [page for page, each in zip(pages, best.readings, strict=True) if not each.value.text]
        trials = [_try(locator, cost, blank) for locator, cost in _ways(blank)] if len(blank) > 1 else []
        trials = [each for each in trials if each.agreement.is_supported and _is_about_the_course(field, each)]
        if not trials or (other := _best(trials)).cost >= BY_PLACE:
            break
        first = best.locator.first if best.locator.first and not best.locator.pattern else [best.locator]
        best = _try(Locator(first=(*first, other.locator)), best.cost, pages)
    return best


def _rivals(field: Field, best: _Trial, trials: Sequence[_Trial]) -> tuple[str, str] | None:
    """Two values from one page, if another way always reads just above the known values too."""
    for trial in trials:
        unlike = [
            (ours.text, theirs.text)
            for ours, theirs in zip(best.agreement.readings, trial.agreement.readings, strict=True)
            if ours.fits and theirs.fit is Fit.LATER and theirs.rise > 0 and field.is_change(ours.text, theirs.text)
        ]
        if len(unlike) >= NEARLY_ALL * best.agreement.fitting:
            return unlike[0]
    return None
