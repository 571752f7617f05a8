"""Finds the document that each row of an imported sheet already is, within one source."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.fuzz import token_set_ratio

from matching.fields.kinds.intake import read_intakes
from matching.lazy import cached_property
from matching.model.listing import Listing
from matching.names.key import name_key
from matching.names.shape import is_same_name
from matching.rules import Rules
from matching.text import fold, says_nothing
from storage.catalogue.bulk import Stored

# How alike two names are, out of 100, when one is the other with a slip of the hand or a word left out.
ALIKE = 80
# Rows times documents. So many under one name or code cannot be told apart by anything but their exact values.
MOST_COMPARISONS = 10_000


class Known(NamedTuple):
    stored: Stored
    earlier: Sequence[Listing]
    """What it was before each decision that has changed it."""

    @property
    def versions(self) -> tuple[Listing, ...]:
        return self.stored.listing, *self.earlier

    @property
    def ids(self) -> set[str]:
        """An export gives one or the other."""
        return {self.stored.sheet_id, self.stored.listing.id} - {""}


class RowPairing:
    """Pairs one to one, the surest way first. What is left in `rows` is new."""

    def __init__(self, rows: Iterable[Listing], known: Iterable[Known], rules: Rules) -> None:
        self._rules = rules
        self._key_fields = tuple(field.name for field in rules.fields.in_key)
        self.rows = list(rows)
        self._known = list(known)
        self._sides = (self.rows, [known.stored.listing for known in self._known])
        self.pairs: list[tuple[Known, Listing]] = []

    def pair_unchanged(self) -> None:
        """Rows that name a document's course, intake and variant, as they are now or were before a decision."""
        every_field = self._rules.fields.names
        for by_id, fields in ((True, every_field), (True, ()), (False, every_field), (False, self._key_fields)):
            self._pair_equal(by_id, fields, lambda known: [known.stored.listing])
            self._pair_equal(by_id, fields, lambda known: known.earlier)

    def pair_corrected(self) -> None:
        """Rows that correct a document's name or duration, or say less of it than it holds."""
        if self._ids_name_the_same_courses():
            self._pair_sole(lambda row: row.id, lambda known: known.ids, self._same_intake)
        self._pair_sole(self._code, self._codes, self._same_but_for_duration)
        self._pair_sole(lambda row: name_key(row.name, self._rules), self._names, self._same_under_its_name)

    def _pair_equal(self, by_id: bool, fields: Sequence[str], versions: Callable[[Known], Sequence[Listing]]) -> None:
        if not self.rows:
            return
        waiting = defaultdict(list)
        for place in reversed(range(len(self._known))):
            known = self._known[place]
            for version in versions(known):
                key = self._key(version, fields)
                for known_id in known.ids if by_id else [""]:
                    waiting[known_id, key].append(place)
        taken: dict[int, int] = {}
        for at, row in enumerate(self.rows if waiting else ()):
            places = waiting.get((row.id if by_id else "", self._key(row, fields)), [])
            while places and places[-1] in taken:
                places.pop()
            if places and (by_id or self._same_course(self._known[places[-1]], row)):
                taken[places.pop()] = at
        self._take(taken)

    def _pair_sole(
        self,
        mark_of: Callable[[Listing], str],
        marks_of: Callable[[Known], set[str]],
        fits: Callable[[Known, Listing], bool],
    ) -> None:
        """Pair a row and a document that bear the same mark, where neither fits any other."""
        if not (self.rows and self._known):
            return
        rows, documents = defaultdict(list), defaultdict(list)
        for at, row in enumerate(self.rows):
            rows[mark_of(row)].append(at)
        for place, known in enumerate(self._known):
            for mark in marks_of(known) - {""}:
                documents[mark].append(place)
        fitting = [
            (place, at)
            for mark, places in documents.items()
            if len(places) * len(rows[mark]) <= MOST_COMPARISONS
            for place in places
            for at in rows[mark]
            if fits(self._known[place], self.rows[at])
        ]
        per_document, per_row = Counter(place for place, _ in fitting), Counter(at for _, at in fitting)
        self._take({place: at for place, at in fitting if per_document[place] == per_row[at] == 1})

    def _take(self, taken: dict[int, int]) -> None:
        """`taken` gives the place of each paired document's row."""
        self.pairs += [(self._known[place], self.rows[at]) for place, at in taken.items()]
        paired_rows = set(taken.values())
        self.rows = [row for at, row in enumerate(self.rows) if at not in paired_rows]
        self._known = [known for place, known in enumerate(self._known) if place not in taken]

    def _ids_name_the_same_courses(self) -> bool:
        """Another sheet, or this one after sorting, may count from 1 again. Then an id says nothing of a course."""
        if not (self.rows and self._known):
            return False
        paired = [(known, row) for known, row in self.pairs if row.id and known.stored.sheet_id]
        if any(row.id not in known.ids for known, row in paired):
            return False
        by_id = {known_id: known for known in self._known for known_id in known.ids}
        verdicts = [self._resembles(by_id[row.id], row) for row in self.rows if row.id in by_id]
        return len(paired) + verdicts.count(True) >= verdicts.count(False)

    def _resembles(self, known: Known, row: Listing) -> bool:
        stored, link = known.stored.listing, self._rules.fields["url"].key
        return (
            row.id == stored.id
            or link(row.url) == link(stored.url) != ""
            or token_set_ratio(fold(row.name), fold(stored.name)) >= ALIKE
        )

    def _same_intake(self, known: Known, row: Listing) -> bool:
        """A blank or “TBC” fits any."""
        if says_nothing(fold(row.intake)) or says_nothing(fold(known.stored.listing.intake)):
            return True
        intakes = read_intakes(row.intake, self._rules.calendar)
        return any(intakes == read_intakes(one.intake, self._rules.calendar) for one in known.versions)

    def _same_but_for_duration(self, known: Known, row: Listing) -> bool:
        """Another campus, study mode or code is another listing. So is another duration under another id."""
        has_other_id = bool(row.id and known.stored.sheet_id) and row.id not in known.ids
        if self._codes_differ(known, row):
            return False
        others = (field for field in self._key_fields if field != "duration" or has_other_id)
        return self._same_intake(known, row) and not any(self._clashes(known, row, field) for field in others)

    def _same_under_its_name(self, known: Known, row: Listing) -> bool:
        return self._same_course(known, row) and self._same_but_for_duration(known, row)

    def _same_course(self, known: Known, row: Listing) -> bool:
        """Names with one key can still be two courses, by their codes or by the order of their words."""
        names = (name for one in known.versions for name in (one.name, *one.aliases))
        return not self._codes_differ(known, row) and any(is_same_name(row.name, name, self._rules) for name in names)

    def _codes_differ(self, known: Known, row: Listing) -> bool:
        code, held = self._code(row), self._codes(known)
        return bool(code and held) and code not in held

    def _clashes(self, known: Known, row: Listing, field: str) -> bool:
        key = self._rules.fields[field].match_key
        given, held = key(row.value(field)), {key(version.value(field)) for version in known.versions} - {""}
        return bool(given and held) and given not in held

    def _names(self, known: Known) -> set[str]:
        return {name_key(name, self._rules) for one in known.versions for name in (one.name, *one.aliases)}

    def _code(self, listing: Listing) -> str:
        code = self._rules.fields["code"].key(listing.value("code"))
        return "" if code in self._shared_codes else code

    def _codes(self, known: Known) -> set[str]:
        return set(map(self._code, known.versions)) - {""}

    @cached_property
    def _shared_codes(self) -> set[str]:
        """A code that several courses share, such as a faculty's, counts for nothing."""
        key, shared = self._rules.fields["code"].key, set()
        for side in self._sides:
            courses = {(code, name_key(one.name, self._rules)) for one in side if (code := key(one.value("code")))}
            shared |= {code for code, count in Counter(code for code, _ in courses).items() if count > 1}
        return shared

    def _key(self, listing: Listing, fields: Sequence[str]) -> Hashable:
        rules = self._rules
        values = (rules.fields[field].key(listing.value(field)) for field in fields)
        return name_key(listing.name, rules), read_intakes(listing.intake, rules.calendar), *values
