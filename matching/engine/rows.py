"""Both sides' listings as one set of numbered rows, one for each intake."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from matching.engine.courses import number_names
from matching.engine.numbering import Flags, Ints, Objects, combine, differ, expand, number, number_many, objects
from matching.fields.kinds.intake import NO_INTAKE, read_intakes, without_year
from matching.fields.values import match_value
from matching.lazy import cached_property
from matching.model.listing import Listing
from matching.model.rules import Rules
from matching.model.table import ListingTable
from matching.names.lexicon import lexicon

# `Listing._make`, without a Python call for each row.
_as_listing = partial(tuple.__new__, Listing)


class Names(NamedTuple):
    """The names under which rows can match. A row has its own, and one more for each alias."""

    row: Ints
    course: Ints
    """Equal for the same source and name key."""
    order: Ints
    is_alias: Flags

    def where(self, chosen: Flags | Ints) -> "Names":
        return Names(self.row[chosen], self.course[chosen], self.order[chosen], self.is_alias[chosen])


class Rows:
    """The site's rows come first. Every array here is indexed by row."""

    def __init__(self, site: ListingTable, catalogue: ListingTable, rules: Rules) -> None:
        self.rules = rules
        self._tables = site, catalogue
        self._cells: dict[str, Objects] = {}
        self._numbered: dict[str, tuple[Ints, list[str]]] = {}
        cell, texts = number(self._chained("intake"))
        read = [read_intakes(text, rules) or (NO_INTAKE,) for text in texts]
        lengths = np.fromiter(map(len, read), np.int64)
        intake, self.intakes = number(chain.from_iterable(read))
        self.intake = intake[expand(cell, lengths)]
        self.origin = np.repeat(np.arange(len(cell)), lengths[cell])
        """The row's place in the two tables, laid end to end."""
        self.on_site: Flags = self.origin < len(site)
        self.active = self.filled("active")
        self.source = self.numbers("source")[0]
        self._number_names()

    def __len__(self) -> int:
        return len(self.origin)

    def has(self, field: str, *, on_both_sides: bool = False) -> bool:
        return (all if on_both_sides else any)(field in table.columns for table in self._tables)

    def cells(self, field: str, rows: Ints) -> Objects:
        """The rows' values as they were written."""
        return self._all_cells(field)[self.origin[rows]]

    def differ(self, field: str, one: Ints, other: Ints) -> Flags:
        """Whether the two rows of each pair are written differently."""
        if field in self._numbered:
            numbers = self._numbered[field][0]
            return np.not_equal(numbers[one], numbers[other])
        return differ(self._all_cells(field), self.origin[one], self.origin[other])

    def filled(self, field: str) -> Flags:
        if not self.has(field):
            return np.full(len(self), bool(Listing._field_defaults[field]))
        return np.fromiter(map(bool, self._chained(field)), bool)[self.origin]

    def numbers(self, field: str, rows: Ints | None = None) -> tuple[Ints, list[str]]:
        """The values as they were written, numbered."""
        if rows is not None:
            return number(self.cells(field, rows).tolist())
        if field not in self._numbered:
            numbers, texts = number(self._chained(field))
            self._numbered[field] = numbers[self.origin], texts
        return self._numbered[field]

    def meanings(self, field: str, rows: Ints | None = None) -> Ints:
        """Numbers that are equal where the values mean the same, and 0 for a blank."""
        numbers, texts = self.numbers(field, rows)
        return number(["", *(match_value(field, text, self.rules) for text in texts)])[0][1:][numbers]

    def listings(self, rows: Ints, fields: Collection[str] = Listing._fields) -> Iterator[Listing]:
        """Fields that are not asked for are left blank."""
        columns = (
            self.column(field, rows) if field in fields else [default] * len(rows)
            for field, default in Listing._field_defaults.items()
        )
        return map(_as_listing, zip(*columns, strict=True))

    def column(self, field: str, rows: Ints) -> list[Any]:
        """One field of the rows' listings."""
        if field == "intake":
            return list(self._intake_names[self.intake[rows]].tolist())
        if not self.has(field):
            return [Listing._field_defaults[field]] * len(rows)
        return list(self.cells(field, rows).tolist())

    def join_courses(self, renamed: Mapping[int, int]) -> None:
        """Give the site's rows the catalogue's course, where an alias or `renamed` says that they are one."""
        if not (self._aliases or renamed):
            return
        own = set(self.course[~self.on_site & self.active].tolist())
        aliases = {(alias, course) for alias, course in self._aliases if alias not in own and alias != course}
        counts = Counter(alias for alias, _ in aliases)
        joined = {**renamed, **{alias: course for alias, course in aliases if counts[alias] == 1}}
        rows = np.flatnonzero(self.on_site & self.named & np.isin(self.course, list(joined)))
        self.course[rows] = [joined[course] for course in self.course[rows].tolist()]

    def course_months(self) -> Ints:
        """Equal for a course's rows in the same month or term, whatever the year."""
        return combine(self.course, number(map(without_year, self.intakes))[0][self.intake])

    def names_of(self, courses: Iterable[int]) -> Names:
        """The rows of these courses, as if they all wrote their course's name alike."""
        rows = np.flatnonzero(np.isin(self.course, list(courses)))
        return Names(rows, self.course[rows], np.zeros_like(rows), np.zeros(len(rows), bool))

    def shown_keys(self, rows: Ints) -> list[str]:
        return list(self._shown_keys[self._order[rows]])

    @cached_property
    def _shown_keys(self) -> Objects:
        return self._read.shown_keys()

    @cached_property
    def name_length(self) -> Ints:
        return np.fromiter(map(len, self._chained("name")), np.int64)[self.origin]

    @cached_property
    def _intake_names(self) -> Objects:
        return objects(map(str, self.intakes))

    def _all_cells(self, field: str) -> Objects:
        if field not in self._cells:
            self._cells[field] = objects(self._chained(field))
        return self._cells[field]

    def _chained(self, field: str) -> Iterator[str]:
        return chain.from_iterable(table.column(field) for table in self._tables)

    def _number_names(self) -> None:
        """Rows and their aliases are numbered together: an alias is one more name of its row."""
        aliased = np.flatnonzero(self.filled("aliases") & ~self.on_site)
        aliases = self.cells("aliases", aliased).tolist() if len(aliased) else []
        names, texts = number_many(objects(chain(self._chained("name"), *aliases)))
        cells = sum(map(len, self._tables))
        names = np.concatenate([names[:cells][self.origin], names[cells:]])
        read = number_names(texts, lexicon(self.rules))
        owner = np.concatenate([np.arange(len(self)), np.repeat(aliased, list(map(len, aliases)))])
        course = combine(self.source[owner], read.course[names] + 1)
        named = read.course[names] >= 0
        own = slice(len(self))
        self.course, self.named, self.weight = course[own].copy(), named[own], read.weight[names[own]]
        self._aliases = set(zip(course[len(self) :].tolist(), course[owner[len(self) :]].tolist(), strict=True))
        self._read, self._order = read, read.order[names[own]]
        is_alias = np.arange(len(owner)) >= len(self)
        self.names = Names(owner, course, read.order[names], is_alias).where(named & self.active[owner])
