"""Chooses how to read one field: the sturdiest of the ways that agree best with what is known."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from matching.fields.field import Field
from matching.fields.kinds.date import Date
from matching.fields.kinds.money import Money
from scraping.config.schema import Locator
from scraping.detect.lists.evidence import sample
from scraping.extract.facts.qualifiers import audience_in
from scraping.extract.vocabulary import plain
from scraping.learn.agreement import Agreement, Fit, ValueRead
from scraping.learn.candidates.candidate import AS_IT_WAS, BY_POSITION, LocatorCandidate
from scraping.learn.candidates.propose import propose
from scraping.learn.example import Example

PROPOSERS = 4
"""How many of the examples that hold the value are asked for ways to read it."""
MOST_CANDIDATES = 250
MOST_LAYOUTS = 3
AS_GOOD = 0.5
"""A difference in score that is too small to outweigh a sturdier selector."""
NEARLY_ALL = 0.8


class ChosenLocator(NamedTuple):
    locator: Locator | None
    """None for a value that the source reads with no selector, as from schema.org data."""
    agreement: Agreement
    doubt: str = ""


class NoChoice(NamedTuple):
    reason: str
    fitting: int = 0


class _Trial(NamedTuple):
    candidate: LocatorCandidate
    agreement: Agreement


def choose(
    field: Field,
    examples: Sequence[Example],
    present: Sequence[Locator] = (),
    allowed: Callable[[Locator], bool] = bool,
) -> ChosenLocator | NoChoice:
    """`present` are the ways that the source has already, which win unless another agrees better."""
    without = [example for example in examples if example.course and not example.wordings(field)]
    examples = [example for example in examples if example.wordings(field)]
    if len(examples) < 2:
        return NoChoice("too few of the courses that were found have a known value to compare")
    kept = [LocatorCandidate(locator, AS_IT_WAS, is_labelled=True) for locator in present]
    trials = _try(field, examples, kept)
    if not any(trial.agreement.count(Fit.SAME) == len(examples) for trial in trials):
        trials = _try(field, examples, kept + _proposals(field, examples, allowed))
    if not trials:
        return NoChoice(f"the known values were not found for {len(examples)} courses")
    best = _with_other_layouts(field, examples, _best(trials), allowed)
    agreement = best.agreement
    if not agreement.is_supported:
        reason = f"the best reading agrees with only {agreement.fitting} of {len(examples)} courses"
        return NoChoice(reason, agreement.fitting)
    if _is_on_every_page(field, best, without):
        return NoChoice(f"“{agreement.example[:60]}” is also read for courses that are not known to have it")
    doubt = ""
    if rivals := _rivals(field, best, trials):
        both = " and ".join(f"“{text[:60]}”" for text in rivals)
        if agreement.count(Fit.SAME) < agreement.fitting / 4:
            return NoChoice(f"the known values are out of date, and both {both} could be this year's", len(examples))
        if audience_in(rivals[0]) == audience_in(rivals[1]):
            doubt = f"pages state both {both}. The first agrees, but the second may be a later year's"
    if best.candidate.cost >= BY_POSITION:
        doubt = "it is read by its place on the page, since nothing names it"
    return ChosenLocator(best.candidate.locator, agreement, doubt)


def _proposals(field: Field, examples: Sequence[Example], allowed: Callable[[Locator], bool]) -> list[LocatorCandidate]:
    """The sturdiest first, and of those the ones that several examples proposed."""
    found: dict[Locator, LocatorCandidate] = {}
    votes: Counter[Locator] = Counter()
    proposers = 0
    for example in dict.fromkeys([*sample(examples, PROPOSERS), *sample(examples, 3 * PROPOSERS)]):
        own = {
            each.locator: each
            for each in sorted(propose(example, field), key=lambda each: -each.cost)
            if allowed(each.locator)
        }
        found = own | found
        votes.update(own.keys())
        if (proposers := proposers + bool(own)) == PROPOSERS:
            break
    return sorted(found.values(), key=lambda each: each.cost - 2 * votes[each.locator])[:MOST_CANDIDATES]


def _try(field: Field, examples: Sequence[Example], candidates: Sequence[LocatorCandidate]) -> list[_Trial]:
    """The sturdiest first. Most of the rest soon show that they cannot do better, and are not read on every page."""
    trials: list[_Trial] = []
    leader: _Trial | None = None
    for candidate in sorted(candidates, key=lambda each: each.cost):
        if not _could_matter(field, examples, candidate, leader):
            continue
        trial = _Trial(candidate, Agreement.of([example.read(field, candidate.locator) for example in examples]))
        if trial.agreement.fitting and _is_about_the_course(field, trial):
            trials.append(trial)
            leader = _best(trials)
    return trials


def _could_matter(
    field: Field, examples: Sequence[Example], candidate: LocatorCandidate, leader: _Trial | None
) -> bool:
    """Whether it might beat the leader, or be its rival. It is read first where the leader does worst."""
    if leader is None:
        return True
    pairs = sorted(zip(examples, leader.agreement.readings, strict=True), key=lambda pair: pair[1].worth)
    example, ours = pairs[-1]
    if _is_rival_reading(field, ours, example.read(field, candidate.locator)):
        return True
    possible = float(len(examples))
    for example, _ in pairs:
        possible -= 1 - example.read(field, candidate.locator).worth
        if possible <= leader.agreement.score + AS_GOOD:
            return False
    return True


def _is_rival_reading(field: Field, ours: ValueRead, theirs: ValueRead) -> bool:
    return ours.fits and theirs.fit is Fit.LATER and theirs.rise > 0 and field.is_change(ours.text, theirs.text)


def _is_about_the_course(field: Field, trial: _Trial) -> bool:
    """Where most courses are full-time, any "Full-time" on the page agrees. So what never varies needs a label."""
    candidate, agreement = trial
    stated = [reading for reading in agreement.readings if reading.fit is not Fit.BLANK]
    if len({field.key(reading.text) for reading in stated}) > 1:
        return True
    is_named = any(word[:5] in plain(str(candidate.locator)) for word in plain(field.label).split())
    is_rare = isinstance(field.kind, Money | Date) and agreement.count(Fit.SAME) > 0
    return (candidate.is_labelled or is_named or is_rare) and agreement.fitting >= NEARLY_ALL * len(stated)


def _is_on_every_page(field: Field, best: _Trial, without: Sequence[Example]) -> bool:
    """Some sites hold "Applications closed" in every page, and show it on a few. `without` have no known value."""
    keys = {field.key(reading.text) for reading in best.agreement.readings if reading.fits}
    if len(keys) > 1 or len(without) < len(best.agreement.readings):
        return False
    return all(field.key(example.read(field, best.candidate.locator).text) in keys for example in without)


def _best(trials: Sequence[_Trial]) -> _Trial:
    top = max(trial.agreement.score for trial in trials)
    return min((each for each in trials if each.agreement.score >= top - AS_GOOD), key=lambda each: each.candidate.cost)


def _with_other_layouts(
    field: Field, examples: Sequence[Example], best: _Trial, allowed: Callable[[Locator], bool]
) -> _Trial:
    """Sites often lay out some courses, such as one faculty's, in another way."""
    for _ in range(MOST_LAYOUTS - 1):
        blank = [each for each, read in zip(examples, best.agreement.readings, strict=True) if not read.text]
        trials = _try(field, blank, _proposals(field, blank, allowed)) if len(blank) > 1 else []
        trials = [each for each in trials if each.agreement.is_supported]
        if not trials or (other := _best(trials).candidate).cost >= BY_POSITION:
            break
        first = best.candidate.locator
        locator = Locator(first=(*(first.first if first.first and not first.pattern else [first]), other.locator))
        agreement = Agreement.of([example.read(field, locator) for example in examples])
        best = _Trial(best.candidate._replace(locator=locator), agreement)
    return best


def _rivals(field: Field, best: _Trial, trials: Sequence[_Trial]) -> tuple[str, str] | None:
    """Two values from one page, if another reading is always just above the known values too."""
    for _, agreement in trials:
        pairs = zip(best.agreement.readings, agreement.readings, strict=True)
        unlike = [(ours.text, theirs.text) for ours, theirs in pairs if _is_rival_reading(field, ours, theirs)]
        if len(unlike) >= NEARLY_ALL * best.agreement.fitting:
            return unlike[0]
    return None
