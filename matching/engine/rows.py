"""One source's listings as rows: one for each intake, with the keys that it is matched by."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from matching.fields.kinds.availability import CLOSED, OPEN, notices_by_intake, split_title, with_stated_availability
from matching.fields.reading.intakes import NO_INTAKE, Intake, read_intake_cell
from matching.model.listing import Listing
from matching.model.table import Column, Flags, ListingTable, Numbers
from matching.names.key import NameKey, read_name
from matching.names.shape import are_one_course, shape_of
from matching.names.words import lexicon
from matching.rules import Rules


@dataclass(slots=True, eq=False)
class Row:
    listing: Listing
    on_site: bool
    intake: Intake
    name: NameKey
    variant: tuple[str, ...]
    """The match keys of its campus, study mode and duration."""
    code: str
    """Empty if it has none, or one that several courses share."""
    course: str
    """Its name's course, or the catalogue's course that an alias, a kept rule or a code says it is."""
    place: int = 0
    """Where its listing is among those of its side."""
    has_year_of_fee: bool = False
    """The site gives its intake no year, and this is the one that its fee names."""
    code_is_on_both_sides: bool = False
    partner: "Row | None" = None
    matched_on: tuple[str, ...] = ()
    is_open: bool = True
    """It is active, and so far neither matched nor tied."""

    def code_allows(self, other: "Row") -> bool:
        """A row whose code is on the other side is that course, and no other."""
        if self.code == other.code:
            return True
        return not (self.code and other.code) and not (self.code_is_on_both_sides or other.code_is_on_both_sides)


class EqualPairs(NamedTuple):
    """The pairs of the courses that are equal on both sides, which need no rows. They are in the site's order."""

    site: ListingTable
    catalogue: ListingTable
    intakes: Column
    keys: Column
    matched_on: Column
    is_reworded: Flags
    """The site words some value differently, so the pair may be modified."""

    def take(self, rows: Numbers | Flags) -> "EqualPairs":
        return EqualPairs(
            self.site.take(rows),
            self.catalogue.take(rows),
            self.intakes.take(rows),
            self.keys.take(rows),
            self.matched_on.take(rows),
            self.is_reworded[rows],
        )


_NO_TABLE, _NO_COLUMN = ListingTable.of(()), Column.filled("", 0)
NO_PAIRS = EqualPairs(_NO_TABLE, _NO_TABLE, _NO_COLUMN, _NO_COLUMN, _NO_COLUMN, _NO_COLUMN.where(bool))


class IntakeCell(NamedTuple):
    intakes: tuple[tuple[Intake, str], ...]
    """Each with its spelling."""
    is_offered: bool
    """It is not if all of its intakes are called off."""
    has_notice: bool


class RowReader:
    """Reads every key, for rows and for columns.

    A source repeats a few intakes, campuses, modes and durations, so each wording of those is read once.
    """

    def __init__(self, rules: Rules) -> None:
        self._calendar, self.lexicon = rules.calendar, lexicon(rules)
        self.match_keys = {field.name: cache(field.match_key) for field in rules.fields.in_key}
        self.code_key = rules.fields["code"].key
        self._tracks_availability = rules.tracks_availability
        self._cells: dict[str, IntakeCell] = {}

    def rows(self, listing: Listing, place: int = 0, *, on_site: bool) -> Iterator[Row]:
        name, values = read_name(listing.name, self.lexicon), listing.values
        variant = tuple([match_key(values.get(field, "")) for field, match_key in self.match_keys.items()])
        code = self.code_key(values["code"]) if "code" in values else ""
        intakes, is_offered, has_notice = self.cell(listing.intake)
        if not is_offered:
            if on_site:
                return
            listing = listing._replace(active=False)
        bare_name, notice = split_title(listing.name)
        # The site's name may be written to the catalogue, and a notice is no part of it.
        title = bare_name if on_site else listing.name
        for intake, spelled in intakes:
            single = listing
            if (notice or has_notice) and self._tracks_availability:
                single = with_stated_availability(listing, intake, self._calendar)
            if title != listing.name or spelled != listing.intake:
                single = single._replace(name=title, intake=spelled)
            yield Row(single, on_site, intake, name, variant, code, name.key, place, is_open=listing.active)

    def cell(self, cell: str) -> IntakeCell:
        if cell not in self._cells:
            offered, called_off = read_intake_cell(cell, self._calendar)
            intakes = tuple((intake, str(intake)) for intake in offered or called_off or (NO_INTAKE,))
            has_notice = bool(notices_by_intake(cell, self._calendar))
            self._cells[cell] = IntakeCell(intakes, bool(offered or not called_off), has_notice)
        return self._cells[cell]


class Rows:
    """Both sides of one source: its equal pairs, and rows for the rest. A retired row is only ever a suggestion."""

    def __init__(
        self,
        site: Iterable[Listing],
        catalogue: Iterable[Listing],
        rules: Rules,
        equal: EqualPairs = NO_PAIRS,
        reader: RowReader | None = None,
    ) -> None:
        self.rules, self.reader, self.equal = rules, reader or RowReader(rules), equal
        stored = [row for listing in catalogue for row in self.reader.rows(listing, on_site=False)]
        self.site = [
            row
            for place, listing in enumerate(site)
            if listing.active
            for row in self.reader.rows(listing, place, on_site=True)
        ]
        self.catalogue = [row for row in stored if row.listing.active]
        self.retired = [row for row in stored if not row.listing.active and row.name.key]
        self._split_keys = self._keys_of_several_courses()
        if self._split_keys:
            for row in (*self.site, *self.catalogue, *self.retired):
                row.course = self.course_named(row.listing.name)
        self._settle_codes()

    def courses_by_name(self, *, on_site: bool) -> dict[str, str]:
        """Every name of one side's active listings, with its course."""
        equal, rows = (self.equal.site, self.site) if on_site else (self.equal.catalogue, self.catalogue)
        courses = dict(zip(equal.part("name").cells(), self.equal.keys.cells(), strict=True))
        return courses | {row.listing.name: row.course for row in rows}

    def course_named(self, name: str) -> str:
        """The name's key, with its spelling if the source has names with that key whose shapes disagree."""
        key = read_name(name, self.reader.lexicon).key
        return f"{key} {shape_of(name, self.reader.lexicon).spelling}" if key in self._split_keys else key

    def aliases(self, row: Row) -> dict[str, NameKey]:
        """By the courses that they name. An alias that repeats another name of its row adds nothing."""
        own = self.course_named(row.listing.name)
        names = sorted(
            (self.course_named(alias), read_name(alias, self.reader.lexicon)) for alias in row.listing.aliases
        )
        return {course: name for course, name in names if course not in ("", own)}

    def join_courses(self, renamed: Mapping[str, str]) -> None:
        """Give the site's rows the catalogue's course, where an alias or `renamed` says that they are one."""
        own = {row.course for row in self.catalogue}
        aliases = {
            (alias, row.course)
            for row in (*self.catalogue, *self.retired)
            if row.listing.aliases
            for alias in self.aliases(row)
            if alias not in own
        }
        courses_named = Counter(alias for alias, _ in aliases)
        joined = {**renamed, **{alias: course for alias, course in aliases if courses_named[alias] == 1}}
        for row in self.site:
            row.course = joined.get(row.course, row.course)

    def join_codes(self) -> None:
        """Give the site's rows the course that has their code in the catalogue."""
        courses = {row.code: row.course for row in self.catalogue if row.code_is_on_both_sides and row.course}
        for row in self.site:
            row.course = courses.get(row.code, row.course)

    def read_silence_as_open(self, *, site_marks_closures: bool) -> None:
        """A site that marks only its closed courses reopens one by taking the mark away."""
        availability = self.rules.fields["availability"]
        closed = {row.course for row in self.catalogue if availability.key(row.listing.value("availability")) == CLOSED}
        if not closed:
            return
        wordings = {
            *self.equal.site.value("availability").cells(),
            *(row.listing.value("availability") for row in self.site),
        }
        stated = {availability.key(wording) for wording in wordings}
        if OPEN not in stated and (CLOSED in stated or site_marks_closures):
            for row in self.site:
                if row.course in closed and "availability" not in row.listing.values:
                    row.listing = row.listing.with_values({"availability": OPEN})

    def _keys_of_several_courses(self) -> set[str]:
        names: dict[str, set[str]] = defaultdict(set)
        for row in (*self.site, *self.catalogue, *self.retired):
            names[row.name.key].add(row.listing.name)
            for alias in row.listing.aliases:
                names[read_name(alias, self.reader.lexicon).key].add(alias)
        return {key for key, spellings in names.items() if key and not are_one_course(spellings, self.reader.lexicon)}

    def _settle_codes(self) -> None:
        """A code that several courses share, such as a faculty's, says nothing about any of them."""
        on_site, in_catalogue = _courses_by_code(self.site), _courses_by_code(self.catalogue)
        shared = {code for side in (on_site, in_catalogue) for code, courses in side.items() if len(courses) > 1}
        for row in (*self.site, *self.catalogue, *self.retired):
            if row.code in shared:
                row.code = ""
            row.code_is_on_both_sides = row.code in on_site and row.code in in_catalogue


def _courses_by_code(rows: Iterable[Row]) -> dict[str, set[str]]:
    courses = defaultdict(set)
    for row in rows:
        if row.code and row.course:
            courses[row.code].add(row.course)
    return courses
