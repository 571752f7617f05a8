"""Works out the edits that a decision needs, listing by listing. Nothing here changes the catalogue."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from matching.fields.field import Offering
from matching.fields.kinds.intake import SEPARATOR
from matching.fields.registry import offering_of
from matching.lazy import cached_property
from matching.model.listing import Listing
from matching.names.key import name_key
from matching.names.shape import is_same_name
from matching.rules import Rules
from storage.catalogue import completeness
from storage.catalogue.ids import NewIds
from storage.catalogue.mapping import CatalogueMapping
from storage.catalogue.reading import DocumentReader
from storage.catalogue.retirement import Retirement
from storage.catalogue.reversal import Reversal
from storage.catalogue.rows import ROW, Layout, is_vacant
from storage.catalogue.spelling import Spelling
from storage.catalogue.values import Unreadable, Unwritable
from storage.catalogue.working_copies import WorkingCopies, check_settable
from storage.connection import Document
from storage.records.course_indexes import Habits
from storage.writes import ABSENT, Write, value_at, with_value, without


class Host(NamedTuple):
    """Where a new listing goes: beside this row, in its array of that level. It shares the row's fields outside."""

    record: str
    level: int


class Editor:
    """Later edits see earlier ones. Each decision's edits end with `keep` or `discard`."""

    def __init__(
        self,
        mapping: CatalogueMapping,
        rules: Rules,
        copies: WorkingCopies,
        reader: DocumentReader,
        spelling: Spelling,
        ids: NewIds,
        habits: Habits,
        whole: Callable[[Any], Document | None],
        source_forms: Sequence[Any],
    ) -> None:
        self._mapping, self._fields, self._layout = mapping, mapping.fields, Layout(mapping)
        self._rules, self._copies, self._reader, self._spelling, self._ids = rules, copies, reader, spelling, ids
        self._habits, self._whole, self._source_forms = habits, whole, source_forms
        self._retirement = Retirement(mapping, copies, spelling)
        self.lacking = ""
        """The fields that a new listing would be alone in lacking, in words."""

    def __contains__(self, record: str) -> bool:
        return record in self._copies

    def writes(self) -> tuple[Write, ...]:
        return self._copies.writes()

    def edited(self) -> list[tuple[Listing | None, Listing]]:
        """Each edited row as a listing, before and after, with all of its intakes. A new one has no before."""
        pairs = []
        for record in self._copies.edited():
            before, after = self._copies.settled_row(record), self._as_one_listing(self._copies.row(record))
            if self._copies.is_removed(record):
                after = after._replace(active=False)
            pairs.append((self._as_one_listing(before) if before else None, after))
        return [(before, after) for before, after in pairs if before != after]

    def changes_others(self) -> bool:
        """Whether the edits change a value of a listing that they are not about, since it shares the value."""
        edited = self._copies.edited()
        others = (
            other for record in edited for other in self._copies.listings_sharing(record, 0) if other not in edited
        )
        return any((was := self.settled_listing(each)) and was.values != self.listing(each).values for each in others)

    def stored_id(self, record: str) -> str:
        return self._copies.stored_id(record)

    def new_ids(self) -> tuple[tuple[str, str], ...]:
        return self._copies.new_ids()

    def keep(self) -> None:
        self._copies.keep()
        self.lacking = ""

    def discard(self) -> None:
        self._copies.discard()
        self.lacking = ""

    def listing(self, record: str) -> Listing:
        return self._listings_in(self._copies.row(record))[0]

    def settled_listing(self, record: str) -> Listing | None:
        """As it was at the last `keep` or `discard`."""
        row = self._copies.settled_row(record)
        return self._listings_in(row)[0] if row else None

    def listings_of(self, document_id: Any) -> list[Listing]:
        """As they will be read once the edits are written. Raises Unreadable."""
        return [listing for row in self._copies.rows_of(document_id) for listing in self._reader.listings(row, "")]

    def level_of(self, field: str) -> int:
        """0 for a field of the document's own, and more for each step into its arrays. Parts go by the innermost."""
        paths = (self._fields.name,) if field == "name" else self._fields.values.get(field, ())
        return max(map(self._layout.level_of, paths), default=len(self._layout.steps))

    def is_between(self, field: str) -> bool:
        """Whether it belongs to an outer array's elements, as a campus does to the element that holds its intakes."""
        return self._copies.array_level(self.level_of(field)) > 0 and self.level_of(field) < len(self._layout.steps)

    def sharing(self, record: str, field: str) -> list[str]:
        """The other rows whose value of the field is this row's."""
        return self._copies.listings_sharing(record, self.level_of(field))

    def rows_of_course(self, record: str) -> list[str]:
        """The row, and the others under its name in its document, which may be vacant."""
        return [record, *self._copies.sharing(record, self.level_of("name"))]

    def has_year(self, field: str) -> bool:
        """Whether the value's year is held in a part of its own, in each listing."""
        path = self._fields.parts.get(field, {}).get("year")
        return path is not None and self._layout.level_of(path) == len(self._layout.steps)

    def rows_named(self, name: str) -> list[str]:
        """Those whose documents a new listing of that name might join."""
        if not self._layout.steps:
            return []
        records = self._by_name.get(name_key(name, self._rules), ())
        namesakes = [record for record in records if record in self and self.is_named(record, name)]
        # Where names lie inside an array, a document holds many courses.
        return namesakes or (list(self._copies) if self.level_of("name") else [])

    def is_named(self, record: str, name: str) -> bool:
        return any(is_same_name(name, own, self._rules) for own in self._reader.names(self._copies.row(record)))

    def host(self, record: str, apart: Collection[str]) -> Host | None:
        """The innermost of the row's arrays that can take a listing which differs from it in these fields."""
        row, layout = self._copies.row(record), self._layout
        levels = [self._copies.innermost_array(record), *map(self.level_of, apart)]
        levels += map(layout.level_of, self._fields.intake_paths)
        if not self._retirement.is_active(row, self._retirement.level):
            # Making that flag active would bring back every listing under it.
            levels.append(self._retirement.level)
        level = self._copies.array_level(min(levels))
        return Host(record, level) if level else None

    def can_gain(self, record: str, intake: str) -> bool:
        """Whether the row is of the kind that holds several intakes, and lacks this one."""
        row, path = self._copies.row(record), self._fields.intake
        held = self._reader.intakes(row) if self._is_readable(row) and not self._copies.is_removed(record) else None
        if not path or held is None or intake in held:
            return False
        return len(held) > 1 or isinstance(value_at(row, path), list)

    def add(self, listing: Listing, host: Host | None = None) -> str:
        row: Document = {}
        source = self._spelling.source(self._source_forms)
        given = {**dict(self._habits.library_fields), **self._mapping.defaults, self._fields.source: source}
        for path, value in given.items():
            row = with_value(row, path, value)
        row = with_value(row, self._fields.name, listing.name)
        if aliases := self._spelling.alias_list():
            row = with_value(row, aliases, [])
        offering = offering_of(listing, listing)
        spelled = self._spelled(listing.values, self._copies.row(host.record) if host else row, offering)
        record = self._insert(row, spelled, offering, host)
        self._check_complete(record, host.level if host else 0)
        self._check_whole_values(record, spelled, is_read_whole=not host)
        for name in self._reader.names(self._copies.row(record)) if self._layout.steps else ():
            self._by_name[name_key(name, self._rules)].append(record)
        return record

    def copy(
        self, record: str, values: Mapping[str, str], offering: Offering, clear: Sequence[str], host: Host | None = None
    ) -> str:
        """Add the same course in the offering's intake, with all of the team's other fields."""
        level, original = host.level if host else 0, self._writable_row(record)
        row = original if level else (self._whole(original["_id"]) or {}) | original
        row = without(row, [*self._mapping.never_copy, *self._mapping.computed])
        for path, value in self._mapping.reset_on_copy.items():
            row = with_value(row, path, value)
        self._check_years(original, offering, level)
        # A field is cleared unless it is given the site's value, which takes its form from the old one.
        written = self._spelled(values, row, offering)
        cleared = {path: ABSENT for field in clear for path in self._paths_to_clear(field) if path not in written}
        copy = self._insert(row, written | cleared, offering, host)
        self._check_whole_values(copy, _gained(original, written))
        if self._layout.steps:
            self._by_name[name_key(self.listing(copy).name, self._rules)].append(copy)
        return copy

    def rename(self, record: str, name: str) -> bool:
        """The old name becomes an alias, in place of the new one if that was one. False if there is no room for it."""
        row, old = self._writable_row(record), self.listing(record).name
        if old == name:
            return True
        self._set(record, {self._fields.name: name})
        for path in self._fields.alias_paths:
            stored = value_at(row, path)
            if stored == name or (isinstance(stored, list) and name in stored):
                self._set(record, {path: old if stored == name else [old if each == name else each for each in stored]})
                return True
        return self.add_alias(record, old)

    def change(self, record: str, values: Mapping[str, str], offering: Offering) -> None:
        row = self._writable_row(record)
        spelled = self._spelled(values, row, offering)
        self._check_shared_parts(record, spelled, lambda level: bool(self._copies.listings_sharing(record, level)))
        self._set(record, spelled)
        self._check_whole_values(record, _gained(row, spelled))

    def move(self, record: str, host: Host, values: Mapping[str, str], offering: Offering) -> None:
        """Take the row's own element to another of its document's arrays, with these values."""
        row, innermost = self._writable_row(record), len(self._layout.steps)
        spelled = self._spelled(values, row, offering)
        self._check_shared_parts(host.record, spelled, lambda outer: outer < host.level)
        ids = self._ids.for_row(row, host.level, (), innermost=innermost - 1)
        self._copies.remove(record, innermost)
        self._copies.append(host.record, host.level, _with(row, spelled | ids), record)

    def activate(self, record: str) -> None:
        self._writable_row(record)
        self._retirement.activate(record)

    def retire(self, record: str, intake: str) -> None:
        if len(self._reader.intakes(self._writable_row(record))) > 1:
            self.swap_intake(record, lose=intake, gain="")
        else:
            self._retirement.retire(record)

    def swap_intake(self, record: str, lose: str, gain: str) -> None:
        """Remove one intake, add one, or both. The row's other intakes keep their spelling."""
        row, path = self._writable_row(record), self._fields.intake
        if gain in (held := self._reader.intakes(row)):
            raise Unwritable(f"its document holds {gain} already")
        if any(
            self._copies.listings_sharing(record, self._layout.level_of(each)) for each in self._fields.intake_paths
        ):
            raise Unwritable("the course's other listings share its intakes, which must be edited by hand")
        kept = [intake for intake in held if intake != lose]
        stored = value_at(row, path)
        if not kept and not isinstance(stored, list):
            return self._set(record, self._spelling.intake_fields(gain, row))
        if not path:
            raise Unwritable("its document holds several months, which must be edited by hand")
        pieces = stored if isinstance(stored, list) else SEPARATOR.split(stored)[::2]
        as_written = {self._reader.intakes_in(piece): piece for piece in pieces}
        items = [
            as_written.get((spelled,)) or self._spelling.intake(intake, row)
            for spelled in (*kept, gain)
            if (intake := self._reader.intake(spelled))
        ]
        items += [piece for piece in pieces if piece and not self._reader.intakes_in(piece)]
        if isinstance(stored, list):
            return self._set(record, {path: items})
        separator = SEPARATOR.search(stored)
        return self._set(record, {path: (separator[0] if separator else ", ").join(items)})

    def add_alias(self, record: str, name: str) -> bool:
        """False if the document has no room. No alias is ever overwritten."""
        row = self._copies.row(record)
        if not self._is_readable(row):
            return False
        if name in self._reader.aliases(row):
            return True
        for path in self._fields.alias_paths:
            stored = value_at(row, path)
            if isinstance(stored, list):
                self._set(record, {path: [*stored, name]})
                return True
            if not str(stored or "").strip():
                self._set(record, {path: [name] if path == self._spelling.alias_list() else name})
                return True
        return False

    def reverse(self, writes: Sequence[Write]) -> list[str]:
        """Put back what the writes changed. Returns the rows that they had added, and that are now retired."""
        return Reversal(self._mapping, self._rules.fields, self._copies, self._retirement).reverse(writes)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for record in self._copies:
            for name in self._reader.names(self._copies.row(record)):
                by_name[name_key(name, self._rules)].append(record)
        return by_name

    def _listings_in(self, row: Document) -> list[Listing]:
        """A vacant row is read too, for what it says of its course."""
        if is_vacant(row):
            row = row | {ROW: row[ROW]._replace(is_vacant=False)}
        return self._reader.readable_listings(row, "") or [Listing(str(row["_id"]))]

    def _as_one_listing(self, row: Document) -> Listing:
        listings = self._listings_in(row)
        listing = listings[0]._replace(intake=", ".join(listing.intake for listing in listings))
        return listing if self._mapping.flags else listing._replace(active=self._retirement.is_active(row))

    def _is_readable(self, row: Document) -> bool:
        try:
            self._reader.listings(row, "")
        except Unreadable:
            return False
        return True

    def _writable_row(self, record: str) -> Document:
        row = self._copies.row(record)
        if not self._is_readable(row):
            raise Unwritable("a part of its document cannot be read; “intake doctor” says which, so mend that first")
        return row

    def _spelled(self, values: Mapping[str, str], row: Document, offering: Offering) -> dict[str, Any]:
        held = {field: wording for field, wording in values.items() if self._fields.holds(field)}
        spelled = (self._spelling.value(field, wording, row, offering) for field, wording in held.items())
        return {path: value for by_path in spelled for path, value in by_path.items()}

    def _paths_to_clear(self, field: str) -> list[str]:
        """A currency or a period says nothing by itself, and is the form for the next value."""
        if parts := self._fields.parts.get(field):
            return [parts[part] for part in (self._rules.fields[field].kind.parts[0], "year") if part in parts]
        return list(self._fields.values.get(field, ()))

    def _check_shared_parts(self, record: str, spelled: Mapping[str, Any], is_shared: Callable[[int], bool]) -> None:
        """A course may hold the currency, say, of all its elements' amounts."""
        row = self._copies.row(record)
        for field, parts in self._fields.parts.items():
            for part, path in parts.items():
                level, is_changed = (
                    self._layout.level_of(path),
                    spelled.get(path, ABSENT) not in (ABSENT, value_at(row, path)),
                )
                if is_changed and level < self.level_of(field) and is_shared(level):
                    noun = self._rules.fields.noun(field)
                    raise Unwritable(
                        f"the course's listings share one {part} for their {noun}, and the site gives another"
                    )

    def _insert(self, row: Document, values: Mapping[str, Any], offering: Offering, host: Host | None) -> str:
        level = host.level if host else 0
        if host:
            self._check_shared_parts(host.record, values, lambda outer: outer < level)
        fields = dict(values) | self._spelling.intake_fields(offering.intake, row)
        for flag in self._mapping.flags:
            fields[flag.path] = self._spelling.flag(flag, True, row)
        siblings = [host.record, *self._copies.sharing(host.record, level - 1)] if host else []
        row = _with(row, fields | self._ids.for_row(row, level, [self._copies.row(each) for each in siblings]))
        if not host:
            return self._copies.add_document(row)
        self._writable_row(host.record)
        record = self._copies.append(host.record, level, row)
        self.activate(record)
        return record

    def _check_complete(self, record: str, level: int) -> None:
        usual = [path for path in self._habits.usual_paths if self._layout.level_of(path) >= level]
        paths = completeness.lacking(self._mapping, self._copies.row(record), usual)
        if demanded := [path for path in paths if completeness.is_demanded(self._mapping, path)]:
            raise Unwritable(
                f"it would lack {completeness.in_words(self._mapping, demanded)}, which all the others have; "
                "name each in the mapping, under fields, defaults, computed or optional"
            )
        self.lacking = completeness.in_words(self._mapping, paths)

    def _check_whole_values(self, record: str, written: Collection[str], *, is_read_whole: bool = False) -> None:
        """A row that gains an amount must have the currency, say, that goes with the others' amounts.

        A stored row is read without the top-level fields that the mapping has nothing in.
        """
        mapping, read = self._mapping, {path.partition(".")[0] for path in self._fields.paths()}
        needed = [
            path
            for path in self._habits.unmapped_parts
            if completeness.main_path(mapping, path) in written and (is_read_whole or path.partition(".")[0] in read)
        ]
        if paths := completeness.lacking(mapping, self._copies.row(record), needed):
            raise Unwritable(
                f"it would lack {completeness.in_words(mapping, paths)}, which the others have; "
                "give each in the mapping as a part, as in “fee: {amount: …, currency: …}”"
            )

    def _check_years(self, original: Document, offering: Offering, level: int) -> None:
        """A copy for a later year must not call its fee the old year's."""
        years = [(intake := self._reader.intake(each)) and intake.year for each in self._reader.intakes(original)]
        if (intake := self._reader.intake(offering.intake)) and intake.year and intake.year not in years:
            for field in completeness.unmapped_years(self._mapping, original, self._habits.unmapped_parts):
                if self.level_of(field) >= level:
                    raise Unwritable(
                        f"the copy would keep the year of the old {self._rules.fields.noun(field)}; "
                        f"give that field in the mapping, as “{field}: {{amount: …, year: …}}”"
                    )

    def _set(self, record: str, values: Mapping[str, Any]) -> None:
        for path, value in values.items():
            self._copies.set(record, path, value)


def _gained(row: Document, values: Mapping[str, Any]) -> list[str]:
    return [path for path in values if value_at(row, path) in (None, "")]


def _with(row: Document, values: Mapping[str, Any]) -> Document:
    for path, value in values.items():
        check_settable(row, path, value)
        row = with_value(row, path, value)
    return row
