"""Finds each listing's rows in a lookup, by the keys that match a site with the catalogue.

A false join is a false match, so only exact keys count, and rows that disagree give nothing.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from rapidfuzz import fuzz, process

from matching.fields.field import Field
from matching.fields.kinds.words import load_of
from matching.fields.reading.durations import read_duration
from matching.fields.vocabulary import FULL_TIME, MODE, PART_TIME, fold_in_place, mode_of, periods_in
from matching.model.listing import Listing
from matching.names.key import name_key, name_words
from matching.names.shape import is_same_name
from matching.names.wordlists import WordRole, role_of
from matching.rules import Rules
from matching.text import fold, plain_words
from scraping.extract.answers import wording_of
from scraping.extract.candidates import Candidate
from scraping.extract.locators import Row
from scraping.lookups.entries import BAND_WORDS, Entry
from scraping.lookups.names import alternatives, awards_in, with_award, without_asides
from scraping.lookups.values import Value
from scraping.page.blocks import Block, Region

NEAR = 80
"""Out of 100. A row whose name is this like a course's is worth showing to a person."""
MOST_NEAR = 3

_LOADS = frozenset((FULL_TIME, PART_TIME))
_BAND_FILLER = re.compile(rf"{BAND_WORDS}|fees?|tuition|level|english|language|based|programmes?|programs?|courses?")

Offer = tuple[Entry, Value]


class Joined(NamedTuple):
    """What a listing's rows give for one field."""

    wording: str
    entries: Sequence[Entry]


class Index:
    """One lookup's entries, for one source's listings."""

    def __init__(
        self,
        entries: Sequence[Entry],
        listed: Sequence[Row],
        rules: Rules,
        aliases: Mapping[str, Sequence[str]] = {},
        links: Mapping[str, str] = {},
    ) -> None:
        """By a course's name, `aliases` are its others in the catalogue, and `links` the row that a person chose."""
        self._rules, self._code = rules, rules.fields["code"].key
        self._aliases = {name_key(name, rules): others for name, others in aliases.items()}
        self._links = {name_key(name, rules): row for name, row in links.items()}
        self._entries = [each for entry in entries for each in _for_each_award(entry)]
        self._by_name: list[dict[str, list[tuple[str, Entry]]]] = [defaultdict(list) for _ in range(3)]
        self._by_code: dict[str, list[Entry]] = defaultdict(list)
        self._by_band: list[dict[str, list[Entry]]] = [defaultdict(list), defaultdict(list)]
        self._courses_by_code: dict[str, set[str]] = defaultdict(set)
        self._listed: dict[str, list[Row]] = {}
        for row in listed:
            self._courses_by_code[self._code(row.get("code", ""))].add(self._key(row["name"]))
            self._listed.setdefault(self._key(row["name"]), []).append(row)
        for entry in self._entries:
            self._add(entry)
        # A table may go by other codes than the site, such as national ones.
        self._shares_codes = any(code in self._by_code for code in self._courses_by_code if code)

    def rows_of(self, row: Row) -> list[Entry]:
        """By a person's link, or else its code, its name and its aliases. A row may lead on to its band's rows."""
        link = self._links.get(name_key(row["name"], self._rules), "")
        return [each for entry in self._named(link) or self._by_keys(row) for each in self._priced(entry)]

    def rows_of_band(self, band: str) -> list[Entry]:
        """A band's whole name comes before a part of one."""
        return next((index[key] for key in _band_keys(band) for index in self._by_band if key in index), [])

    def near_misses(self, names: Iterable[str]) -> dict[str, list[Entry]]:
        """For each name, the likeliest rows that give something and are no other listed course's."""
        spare: dict[str, Entry] = {}
        unjoined = set(map(self._key, names := list(names)))
        for entry in (each for each in self._entries if each.names and (each.values or each.band)):
            if (key := self._key(entry.names[-1])) in unjoined or not self._is_listed(entry):
                spare.setdefault(key, entry)
        nearest = partial(process.extract, scorer=fuzz.token_sort_ratio, limit=MOST_NEAR, score_cutoff=NEAR)
        near = {name: nearest(self._key(name), list(spare)) for name in names}
        return {name: [spare[key] for key, _, _ in found] for name, found in near.items() if found}

    def offers(self, row: Row, entries: Sequence[Entry], field: Field, column: str) -> list[Offer]:
        """The entries' values that are for the listing's study mode and campus."""
        offers = [
            (entry, value)
            for entry in entries
            for value in entry.values
            if (value.field, value.column) == (field.name, column) and entry.gives(value, field)
        ]
        ours = _modes_in(_study_mode(row))
        offers = [each for each in offers if not self._is_anothers(each, row, field)]
        offers = _fitting(offers, ours & _LOADS, lambda each: _modes_of(each) & _LOADS)
        offers = _fitting(offers, ours - _LOADS, lambda each: _modes_of(each) - _LOADS)
        places = self._rules.fields["campus"].read
        here = places(row.get("campus", ""))
        offers = _fitting(
            offers,
            here.meaning if here else frozenset(),
            lambda each: (
                there.meaning if (there := places(each[0].campus or each[1].qualifiers.campus)) else frozenset()
            ),
        )
        length = self._rules.fields["duration"].match_key
        as_long = [each for each in offers if length(each[0].duration) == self._length(row) != ""]
        # Beside "Part-time", "Part-time (36 months)" is a variant that a listing would have to name.
        usual = _fitting(offers, frozenset(), lambda each: frozenset(each[0].duration.split()))
        return [(entry, _as_worded(entry, value, ours)) for entry, value in as_long or usual]

    def _by_keys(self, row: Row) -> list[Entry]:
        code, aliases = self._code(row.get("code", "")), self._aliases.get(name_key(row["name"], self._rules), ())
        names = (row["name"], *(alias for alias in aliases if self._key(alias) not in self._listed))
        named = next(filter(None, map(self._named, names)), [])
        if code not in self._by_code:
            return [entry for entry in named if not (code and entry.codes and self._shares_codes)]
        return [entry for entry in named if entry in self._by_code[code]] if named else self._renamed(row["name"], code)

    def _is_anothers(self, offer: Offer, row: Row, field: Field) -> bool:
        """Whether it is rather for another way of taking the course than the listing's."""
        entry, value = offer
        ours, theirs = _modes_in(_study_mode(row)), _modes_of(offer)
        # "MSc Art (online)" is not a name of MSc Art.
        if not _modes_in_name(entry) - _LOADS <= ours | {"in-person"}:
            return True
        twins = [each for each in self._listed.get(self._key(row["name"]), ()) if each is not row]
        modes = [_modes_in(_study_mode(each)) for each in twins]
        if ours & _LOADS == {PART_TIME} and theirs & _LOADS != {PART_TIME} and _is_for_a_time(value, field):
            return any(each & _LOADS != {PART_TIME} for each in modes)
        if ours - _LOADS == {"online"} and "online" not in theirs and any("online" not in each for each in modes):
            return True
        length, stated = self._length(row), self._rules.fields["duration"].match_key(entry.duration)
        alike = {self._length(each) for each, own in zip(twins, modes, strict=True) if own == ours}
        return bool(length) and length != stated and stated in alike

    def _length(self, row: Row) -> str:
        aside = without_asides(row["name"])[1]
        return self._rules.fields["duration"].match_key(row.get("duration") or (aside if read_duration(aside) else ""))

    def _add(self, entry: Entry) -> None:
        for name in entry.names:
            bare = without_asides(name)[0]
            self._by_name[0][name_key(bare, self._rules)].append((bare, entry))
            for each in alternatives(bare):
                self._by_name[1][name_key(each, self._rules)].append((each, entry))
        possible = [
            with_award(without_asides(name)[0], award) for name in entry.names[-1:] for award in entry.possible_awards
        ]
        # Where the site has both an MA and an MSc in the subject, nothing says which the row is.
        if len(listed := [name for name in possible if self._key(name) in self._listed]) == 1:
            self._by_name[2][self._key(listed[0])].append((listed[0], entry))
        for code in filter(None, dict.fromkeys(map(self._code, entry.codes))):
            self._by_code[code].append(entry)
        for place, key in enumerate(_band_keys(entry.band or "".join(entry.names[-1:])) if entry.values else ()):
            self._by_band[place > 0][key].append(entry)

    def _key(self, name: str) -> str:
        return name_key(without_asides(name)[0], self._rules)

    def _named(self, name: str) -> list[Entry]:
        """A row of its own comes before one that it shares with other awards, and that before one with no award."""
        bare, key = without_asides(name)[0], self._key(name)
        for index in self._by_name if key else ():
            if found := [entry for text, entry in index.get(key, ()) if is_same_name(bare, text, self._rules)]:
                stated = name_key(name, self._rules)
                exact = [entry for entry in found if stated in (name_key(each, self._rules) for each in entry.names)]
                return list(dict.fromkeys(exact if exact and name != bare else found))
        return []

    def _renamed(self, name: str, code: str) -> list[Entry]:
        """The rows with its code but another name."""
        coded = [entry for entry in self._by_code[code] if not self._is_listed(entry)]
        keys = {self._key(entry.names[-1]) for entry in coded if entry.names}
        claimants = [course for course in self._courses_by_code[code] if course not in self._by_name[0]]
        is_shared = len(keys) > 1 or len(claimants) > 1 or len(coded) < len(self._by_code[code])
        return [entry for entry in coded if not entry.names or self._could_be(name, entry.names[-1], is_shared)]

    def _is_listed(self, entry: Entry) -> bool:
        return any(self._key(name) in self._listed for name in entry.names)

    def _could_be(self, one: str, other: str, is_code_shared: bool) -> bool:
        """Their awards agree, and their subjects have a word in common. With a shared code, the row has every word."""
        ours, theirs = (
            {word for word in name_words(each, self._rules) if role_of(word) is WordRole.PLAIN} for each in (one, other)
        )
        awards = sorted((awards_in(one), awards_in(other)), key=len)
        is_akin = ours <= theirs if is_code_shared else bool(ours & theirs)
        return is_akin and (not awards[0] or awards[0] == awards[1])

    def _priced(self, entry: Entry) -> list[Entry]:
        if entry.values or not entry.band:
            return [entry]
        return [
            each._replace(study_mode=entry.study_mode or each.study_mode, quote=f"{entry.quote} → {each.quote}")
            for each in self.rows_of_band(entry.band)
        ] or [entry]


def aliases_by_name(catalogue: Iterable[Listing]) -> dict[str, list[str]]:
    """For each name that a course goes by, its others."""
    aliases: dict[str, list[str]] = defaultdict(list)
    for names in dict.fromkeys((listing.name, *listing.aliases) for listing in catalogue if listing.aliases):
        for name in names:
            aliases[name] += [other for other in names if other != name]
    return dict(aliases)


def joined(offers: Sequence[Offer], field: Field) -> Joined | None:
    """None if there are none, or if two differ and nothing says how."""
    keys = defaultdict(set)
    for _, value in offers:
        keys[value.qualifiers if field.kind.name == "money" else value.qualifiers.option].add(field.key(value.text))
    is_one_row = len({entry for entry, _ in offers}) == 1 and field.kind.name not in ("money", "number")
    if not offers or not (is_one_row or all(len(each) == 1 for each in keys.values())):
        return None
    candidates = [
        Candidate(value.text, Block(value.text, Region.BODY), qualifiers=value.qualifiers, kind=value.kind)
        for _, value in offers
    ]
    return Joined(wording_of(candidates), list(dict.fromkeys(entry for entry, _ in offers)))


def _for_each_award(entry: Entry) -> Iterable[Entry]:
    """A row with a column for each award is a row for each."""
    awards = dict.fromkeys(value.qualifiers.award for value in entry.values if value.qualifiers.award)
    if not (awards and entry.names):
        return [entry]
    name = entry.names[-1]
    parts = alternatives(name) or [name]
    return [
        entry._replace(
            names=tuple(with_award(part, award) for part in parts if awards_in(part) <= awards_in(award)),
            codes=(),
            values=tuple(value for value in entry.values if value.qualifiers.award == award),
        )
        for award in awards
    ]


def _fitting(offers: list[Offer], ours: frozenset[str], theirs: Callable[[Offer], frozenset[str]]) -> list[Offer]:
    """For each audience, those that say what the listing does, or else those that say nothing on the point."""
    agreeing = [each for each in offers if ours and theirs(each) and (ours <= theirs(each) or theirs(each) <= ours)]
    silent = [each for each in offers if not theirs(each)]
    if not ours:
        audiences = {value.qualifiers.audience for _, value in silent}
        return [each for each in offers if not theirs(each) or each[1].qualifiers.audience not in audiences]
    audiences = {value.qualifiers.audience for _, value in agreeing}
    return agreeing + [each for each in silent if each[1].qualifiers.audience not in audiences]


def _as_worded(entry: Entry, value: Value, own_modes: frozenset[str]) -> Value:
    """It says full-time or part-time where the listing leaves that open. The rest has been settled by the join."""
    load = "" if len(own_modes & _LOADS) == 1 else load_of(" ".join(_modes_of((entry, value)) & _LOADS))
    return value._replace(qualifiers=value.qualifiers._replace(mode=load.capitalize(), award="", campus=""))


def _is_for_a_time(value: Value, field: Field) -> bool:
    """Whether it would differ for someone who studies at half the pace."""
    periods = {each.meaning for each in periods_in(value.qualifiers.period)} or {field.period}
    return field.kind.name == "duration" or (field.kind.name == "money" and periods <= {"", "year", "semester", "term"})


def _study_mode(row: Row) -> str:
    return f"{row.get('study_mode', '')} {without_asides(row['name'])[1]}"


def _modes_of(offer: Offer) -> frozenset[str]:
    """The row's own words come before a section's, but a column's settle a row that allows both."""
    entry, value = offer
    stated = _modes_in(entry.study_mode) | _modes_in_name(entry)
    own = _modes_in(value.qualifiers.mode)
    return (stated - _LOADS or own - _LOADS) | (own & _LOADS or stated & _LOADS)


def _modes_in_name(entry: Entry) -> frozenset[str]:
    return _modes_in(without_asides("".join(entry.names[-1:]))[1])


def _modes_in(text: str) -> frozenset[str]:
    return frozenset(map(mode_of, MODE.finditer(fold_in_place(text))))


def _band_keys(text: str) -> list[str]:
    """ "Band 2 (Laboratory)" goes by its whole name, then by "2" and "laboratory"."""
    parts = [text, *re.split(r"[():]| [–-] ", text)]
    keys = (" ".join(word for word in plain_words(fold(part)) if not _BAND_FILLER.fullmatch(word)) for part in parts)
    return list(dict.fromkeys(filter(None, keys)))
