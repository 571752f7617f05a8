"""Holds a scrape whose names are not the source's courses, or whose values changed in a way that real ones do not.

Each course is set against itself, so a list that gains or loses courses is not taken for one whose values moved.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import zip_longest
from typing import NamedTuple

from matching.fields.field import Field, Offering
from matching.fields.kinds.availability import CLOSED, with_stated_availability
from matching.fields.kinds.duration import Duration, single_months
from matching.fields.kinds.flag import Flag
from matching.fields.kinds.intake import Intakes
from matching.fields.kinds.money import Doubt, Money
from matching.fields.kinds.money_periods import has_switched_period
from matching.fields.reading.fees import VARIES
from matching.fields.reading.intakes import NO_INTAKE, read_intakes
from matching.fields.registry import INTAKE, offering_of
from matching.model.evidence import Hold
from matching.model.listing import Listing
from matching.names.key import name_key, name_words
from matching.names.wordlists import WordRole, role_of
from matching.rules import Rules
from scraping.config.source import Source
from scraping.health.holds import A_FEW, Sign, quoted, read_from
from scraping.health.outline import possibly_shifted
from scraping.health.slips import Row, misplaced

SAMPLED_COURSES = 1_000
LARGE_FACTOR = 1.3
FAR_EARLIER_DAYS = 300

KNOWN_SINCE_LAST_RUN = 0.5
KNOWN_TO_THE_CATALOGUE = 0.25
"""Lower, because a catalogue may be old, and may name courses in its own way."""
SAMPLED_NAMES = 200


class _Course(NamedTuple):
    olds: Sequence[Listing]
    news: Sequence[Listing]


class _BeforeAndNow(NamedTuple):
    """One course's value, before and now."""

    old: str
    new: str
    offering: Offering


class _Suspicion(NamedTuple):
    sign: Sign
    pairs: Sequence[_BeforeAndNow | Row]
    what: str
    """What became of the value, to follow "The fee"."""
    why: str = ""


def replaced(before: Sequence[Listing], now: Sequence[Listing], source: Source, *, is_first: bool) -> Iterator[Hold]:
    old, new = _names(before), _names(now)
    if min(len(old), len(new)) <= A_FEW + 1:
        return
    needed = KNOWN_TO_THE_CATALOGUE if is_first else KNOWN_SINCE_LAST_RUN
    if len(set(old) & set(new)) >= needed * min(len(old), len(new)):
        return
    rules = source.rules()
    known_before = _KnownNames([*old, *(alias for listing in before for alias in listing.aliases)], rules)
    strangers = [name for name in _sample(new) if name not in known_before]
    # Either side may be much the longer, so it is enough for one of them to be found in the other.
    if 1 - len(strangers) / len(_sample(new)) >= needed:
        return
    known_now = _KnownNames(new, rules)
    missing = [name for name in _sample(old) if name not in known_now]
    if 1 - len(missing) / len(_sample(old)) >= needed:
        return
    reason = (
        f"Most of the {len(new):,} names{read_from(source, 'name')} are unlike any in "
        f"{'the catalogue' if is_first else 'the last good run'}: it had {quoted(missing[0])}, and the site has "
        f"{quoted(strangers[0])}. This may be another list, or another language."
    )
    yield Hold(Sign.REPLACED, reason, "name", strangers[0])


def implausible(before: Sequence[Listing], now: Sequence[Listing], source: Source, *, is_first: bool) -> Iterator[Hold]:
    """One hold at most for each field."""
    rules = source.rules()
    courses = _same_courses(before, now, rules)
    intake = replace(INTAKE, calendar=rules.calendar)
    against = "the catalogue" if is_first else "the last good run"
    for field in (intake, *rules.fields):
        if found := next(_suspicions_of(field, courses, is_first=is_first), None):
            suspicion, compared = found
            old, new = suspicion.pairs[0][:2]
            reason = (
                f"The {field.noun}{read_from(source, field.name)} {suspicion.what} for {len(suspicion.pairs):,} of "
                f"{compared:,} courses compared with {against}, "
                f"as in {quoted(old)} → {quoted(new)}{f': {suspicion.why}' if suspicion.why else ''}."
            )
            yield Hold(suspicion.sign, reason, field.name, new)


def closed_at_once(before: Sequence[Listing], now: Sequence[Listing], source: Source) -> Iterator[Hold]:
    """A whole list does close at the end of a season. It also seems to when a site-wide notice is read as its own."""
    rules = source.rules()
    if sum(_is_closed(listing, rules) for listing in now) <= A_FEW:
        return
    were_open = [
        news for olds, news in _same_courses(before, now, rules) if not all(_is_closed(old, rules) for old in olds)
    ]
    closed = [news for news in were_open if all(_is_closed(new, rules) for new in news)]
    # The last few open courses of a list that has been closing for weeks are no surprise.
    if len(closed) > max(A_FEW, len(were_open) / 2, len(_names(now)) / 4):
        reason = (
            f"{len(closed):,} of {len(were_open):,} courses that were open now read as closed to applications"
            f"{read_from(source, 'availability')}, such as {quoted(closed[0][0].name)}."
        )
        yield Hold(Sign.CLOSED, reason, "availability")


def may_have_slipped(before: Sequence[Listing], now: Sequence[Listing], field: Field, rules: Rules) -> set[str]:
    """The site's names for the courses whose amounts may be their neighbours', on signs too slight for a hold."""
    rows = [(course, row) for course in _all_courses(before, now, rules) for row in _rows_by_place(field, course)]
    doubtful = possibly_shifted(field, [row for _, row in rows])
    return {listing.name for place in doubtful for listing in rows[place][0].news}


class _KnownNames:
    """A name is known if it has the key of one of these, or only adds words to one or leaves some out."""

    def __init__(self, names: Sequence[str], rules: Rules) -> None:
        self._rules = rules
        self._keys = {name_key(name, rules) for name in names}
        self._words = [set(name_words(name, rules)) for name in names]
        self._places = defaultdict(list)
        for place, words in enumerate(self._words):
            for word in words:
                if role_of(word) is WordRole.PLAIN:
                    self._places[word].append(place)

    def __contains__(self, name: str) -> bool:
        if name_key(name, self._rules) in self._keys:
            return True
        words = set(name_words(name, self._rules))
        sharing_a_subject = {place for word in words for place in self._places.get(word, ())}
        return any(words <= self._words[place] or self._words[place] <= words for place in sharing_a_subject)


def _is_closed(listing: Listing, rules: Rules) -> bool:
    """For every intake that it names, whether a field says so, or its title or intake."""
    intakes = read_intakes(listing.intake, rules.calendar) or [NO_INTAKE]
    stated = (with_stated_availability(listing, intake, rules.calendar) for intake in intakes)
    return all(rules.fields["availability"].key(each.value("availability")) == CLOSED for each in stated)


def _same_courses(before: Sequence[Listing], now: Sequence[Listing], rules: Rules) -> list[_Course]:
    """The courses that both have, in the site's order."""
    return [course for course in _all_courses(before, now, rules) if course.olds and course.news]


def _all_courses(before: Sequence[Listing], now: Sequence[Listing], rules: Rules) -> list[_Course]:
    """In the site's order. One that has gone comes after the course that it used to follow."""
    old, new = _by_name(before), _by_name([listing for listing in now if not listing.note])
    # Keys are slow to work out, and are needed only for the names that are spelt otherwise.
    old_by_key = {name_key(name, rules): old[name] for name in old if name not in new}
    listed = [
        _Course(old.get(name) or (old_by_key and old_by_key.get(name_key(name, rules))) or [], news)
        for name, news in new.items()
    ]
    places = {course.olds[0].name: place for place, course in enumerate(listed) if course.olds}
    placed, place = list(enumerate(listed)), -1
    for name, olds in old.items():
        place = places.get(name, place)
        if name not in places:
            placed.append((place, _Course(olds, [])))
    return [course for _, course in sorted(placed, key=lambda each: each[0])]


def _by_name(listings: Sequence[Listing]) -> dict[str, list[Listing]]:
    by_name = defaultdict(list)
    for listing in listings:
        if listing.name:
            by_name[listing.name].append(listing)
    return by_name


def _pair(field: Field, olds: Sequence[Listing], news: Sequence[Listing]) -> _BeforeAndNow | None:
    """None unless the course had a value and still has a wording. Of several, the most alike stand for it."""
    old = {text: one for text, one in _by_wording(field, olds).items() if _states_a_value(field, text)}
    new = _by_wording(field, news)
    if not old or not new:
        return None
    if kept := next((text for text in new if text in old), None):
        return _BeforeAndNow(kept, kept, offering_of(new[kept], old[kept]))
    text = next((text for text in new if _states_a_value(field, text)), next(iter(new)))
    pairs = [_BeforeAndNow(was, text, _offering(new[text], listing)) for was, listing in old.items()]
    return min(pairs, key=lambda pair: (field.is_change(*pair), bool(_doubt(field, pair))))


def _by_wording(field: Field, listings: Sequence[Listing]) -> dict[str, Listing]:
    texts = (listing.intake if field.name == "intake" else listing.value(field.name) for listing in listings)
    return {text: listing for text, listing in zip(texts, listings, strict=True) if text}


def _offering(new: Listing, old: Listing) -> Offering:
    """With whichever side's duration is a single length."""
    offering = offering_of(new, old)
    return offering if single_months(offering.duration) else offering._replace(duration=old.value("duration"))


def _states_a_value(field: Field, wording: str) -> bool:
    """That a fee varies is something a site does say. "Apply now" is not."""
    return field.is_change("", wording) or (isinstance(field.kind, Money) and field.key(wording) == VARIES)


def _suspicions_of(field: Field, courses: Sequence[_Course], *, is_first: bool) -> Iterator[tuple[_Suspicion, int]]:
    """Those that hold a run, each with how many courses were compared."""
    if field.name == "availability":
        return
    rows = [] if isinstance(field.kind, Flag) else [row for course in courses for row in _rows(field, course)]
    if wrong := misplaced(field, rows):
        yield _Suspicion(Sign.SHUFFLED, wrong, "became another course's"), len(rows)
    pairs = [pair for course in courses[:: len(courses) // SAMPLED_COURSES + 1] if (pair := _pair(field, *course))]
    for suspicion in _suspicions(field, pairs, is_first=is_first):
        if len(suspicion.pairs) > max(A_FEW, len(pairs) / 2):
            yield suspicion, len(pairs)


def _rows(field: Field, course: _Course) -> Iterator[Row]:
    """One for each of its different wordings. Listings that only changed places have not changed."""
    old, new = (list(_by_wording(field, side)) or [""] for side in course)
    kept = [text for text in new if text in old]
    yield from (Row(text, text) for text in kept)
    yield from map(Row, (text for text in old if text not in kept), (text for text in new if text not in kept))


def _rows_by_place(field: Field, course: _Course) -> list[Row]:
    """Its first listing beside its first, and so on, since an amount can slip from one of its own to the next."""
    old, new = ([listing.value(field.name) for listing in side] or [""] for side in course)
    last_of_shorter = min(old, new, key=len)[-1]
    return list(dict.fromkeys(Row(*pair) for pair in zip_longest(old, new, fillvalue=last_of_shorter)))


def _suspicions(field: Field, pairs: Sequence[_BeforeAndNow], *, is_first: bool) -> Iterator[_Suspicion]:
    """The most telling first."""
    reworded = [pair for pair in pairs if pair.old != pair.new]
    unreadable = [pair for pair in reworded if not _states_a_value(field, pair.new)]
    yield _Suspicion(Sign.UNREADABLE, unreadable, "can no longer be read")
    changed = [pair for pair in reworded if field.is_change(*pair)]
    if not changed or isinstance(field.kind, Flag):
        return
    doubts = {pair: _doubt(field, pair) for pair in changed}
    # A catalogue's bare amount may be for any period, but the site's own was for the period that it named.
    if isinstance(field.kind, Money) and not is_first:
        doubts |= {pair: Doubt.PERIOD for pair in changed if has_switched_period(field, *pair)}
    # A catalogue may keep the whole course's fee where the site gives a year's. That is a matter for the cards.
    doubtful = [pair for pair in changed if doubts[pair] and not (is_first and _differs_by_the_years(field, pair))]
    commonest = Counter(doubts[pair] for pair in doubtful).most_common(1)[0][0] if doubtful else ""
    if not field.kind.is_link and not isinstance(field.kind, Intakes):
        yield _Suspicion(Sign.COLLAPSED, _collapsed(field, changed), "became one and the same")
    yield _Suspicion(Sign.DOUBTFUL, sorted(doubtful, key=lambda pair: doubts[pair] != commonest), "changed", commonest)
    if not is_first:
        yield _Suspicion(
            Sign.EARLIER, [pair for pair in changed if _went_back(field, pair)], "went back a year or more"
        )


def _collapsed(field: Field, changed: Sequence[_BeforeAndNow]) -> list[_BeforeAndNow]:
    """Those that came to one value from several. A band of fees that rises together came from one."""
    [(value, _)] = Counter(field.key(pair.new) for pair in changed).most_common(1)
    pairs = [pair for pair in changed if field.key(pair.new) == value]
    origins = Counter(field.key(pair.old) for pair in pairs)
    # Two campuses or deadlines may well merge.
    several = 2 if isinstance(field.kind, Money) else 3
    return pairs if len(origins) >= several and max(origins.values()) <= 0.75 * len(pairs) else []


def _doubt(field: Field, pair: _BeforeAndNow) -> str:
    if isinstance(field.kind, Money):
        return field.doubt(*pair)
    old, new = _size(field, pair.old), _size(field, pair.new)
    if old and new is not None and not _is_near(new / old):
        return Doubt.LARGE_MOVE
    return field.doubt(*pair)


def _differs_by_the_years(field: Field, pair: _BeforeAndNow) -> bool:
    """Loosely, since the two amounts may also be for different years."""
    share, years = field.relative_change(*pair), (single_months(pair.offering.duration) or 0) / 12
    if share is None or not years or not isinstance(field.kind, Money):
        return False
    return _is_near((1 + share) * years) or _is_near((1 + share) / years)


def _is_near(ratio: float) -> bool:
    return 1 / LARGE_FACTOR <= ratio <= LARGE_FACTOR


def _size(field: Field, wording: str) -> float | None:
    if isinstance(field.kind, Duration):
        return single_months(wording)
    cell = field.as_cell(wording)
    return float(cell) if isinstance(cell, Decimal) else None


def _went_back(field: Field, pair: _BeforeAndNow) -> bool:
    """As when an address begins to serve last year's list."""
    if isinstance(field.kind, Intakes):
        old_years, new_years = (
            [intake.year for intake in read_intakes(text, field.calendar) if intake.year] for text in pair[:2]
        )
        return bool(old_years and new_years) and max(new_years) < min(old_years)
    old, new = field.as_cell(pair.old), field.as_cell(pair.new)
    return isinstance(old, date) and isinstance(new, date) and (old - new).days > FAR_EARLIER_DAYS


def _names(listings: Sequence[Listing]) -> list[str]:
    return list(dict.fromkeys(listing.name for listing in listings if listing.name))


def _sample(names: list[str]) -> list[str]:
    return names[:: len(names) // SAMPLED_NAMES + 1]
