"""Works out the writes that a decision needs, on working copies. Nothing here changes the database."""

from collections import ChainMap, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from matching.fields.field import Offering
from matching.fields.kinds.intake import SEPARATOR
from matching.fields.registry import offering_of
from matching.model.listing import Listing
from storage.catalogue.mapping import CatalogueMapping
from storage.catalogue.reading import DocumentReader
from storage.catalogue.spelling import Spelling, Unwritable
from storage.connection import Document
from storage.writes import ABSENT, Write, settable_path, value_at, with_value, without


class Editor:
    """Later edits see earlier ones. Each decision's edits end with `keep` or `discard`."""

    def __init__(
        self,
        mapping: CatalogueMapping,
        reader: DocumentReader,
        spelling: Spelling,
        documents: Mapping[str, Document],
        whole: Callable[[Any], Document | None],
        source_forms: Sequence[Any],
    ) -> None:
        self._mapping = mapping
        self._fields = mapping.fields
        self._reader = reader
        self._spelling = spelling
        self._whole = whole
        self._source_forms = source_forms
        self._documents = ChainMap({}, dict(documents))
        self._paths: dict[str, list[str]] = defaultdict(list)

    def __contains__(self, record_id: str) -> bool:
        return record_id in self._documents

    def writes(self) -> tuple[Write, ...]:
        """One write for each document edited since the last `keep` or `discard`."""
        edited, settled = self._documents.maps
        return tuple(_write(settled.get(record), after, self._paths[record]) for record, after in edited.items())

    def edited(self) -> list[tuple[Listing | None, Listing]]:
        """The same documents as listings, before and after, each with all of its intakes. A new one has no before."""
        edited, settled = self._documents.maps
        return [
            (self._as_one_listing(settled[record]) if record in settled else None, self._as_one_listing(after))
            for record, after in edited.items()
        ]

    def keep(self) -> None:
        edited, settled = self._documents.maps
        settled.update(edited)
        self.discard()

    def discard(self) -> None:
        self._documents.maps[0].clear()
        self._paths.clear()

    def listing(self, record_id: str) -> Listing:
        return self.listings(record_id)[0]

    def listings(self, record_id: str) -> list[Listing]:
        return self.listings_in(self._documents[record_id])

    def listings_in(self, document: Document) -> list[Listing]:
        return self._reader.listings(document, "")

    def before_the_edits(self, record_id: str) -> Document:
        """The document as it was at the last `keep` or `discard`. One that has been added since was nothing."""
        return self._documents.maps[1].get(record_id, {})

    def can_gain(self, record_id: str, intake: str) -> bool:
        """Whether the document is of the kind that holds several intakes, and lacks this one."""
        document, path = self._documents[record_id], self._fields.intake
        held = self._reader.intakes(document)
        return bool(path) and intake not in held and (len(held) > 1 or isinstance(value_at(document, path), list))

    def add(self, listing: Listing) -> str:
        document: Document = {}
        source = self._spelling.source(self._source_forms)
        for path, value in {**self._mapping.defaults, self._fields.source: source}.items():
            document = with_value(document, path, value)
        document = with_value(document, self._fields.name, listing.name)
        if aliases := self._spelling.alias_list():
            document = with_value(document, aliases, [])
        return self._insert(document, listing.values, offering_of(listing, listing))

    def copy(self, record_id: str, values: Mapping[str, str], offering: Offering, clear: Sequence[str]) -> str:
        """Add the same course in the offering's intake, with all of the team's other fields."""
        current = self._documents[record_id]
        document = (self._whole(current["_id"]) or {}) | current
        document = without(document, [*self._mapping.never_copy, *self._mapping.computed])
        for path, value in self._mapping.reset_on_copy.items():
            document = with_value(document, path, value)
        record = self._insert(document, values, offering)
        # A field is cleared unless it has just been given the site's value, which took its form from the old one.
        written = self._spelled(values, document, offering)
        paths = (self._fields.values[field][0] for field in clear if self._fields.holds(field))
        self._set(record, {path: ABSENT for path in paths if path not in written})
        return record

    def rename(self, record_id: str, name: str) -> bool:
        """The old name becomes an alias, in place of the new one if that was one. False if there is no room for it."""
        document, old = self._documents[record_id], self.listing(record_id).name
        self._set(record_id, {self._fields.name: name})
        for path in self._fields.alias_paths:
            stored = value_at(document, path)
            if stored == name or (isinstance(stored, list) and name in stored):
                self._set(
                    record_id, {path: old if stored == name else [old if each == name else each for each in stored]}
                )
                return True
        return self.add_alias(record_id, old)

    def change(self, record_id: str, values: Mapping[str, str], offering: Offering) -> None:
        self._set(record_id, self._spelled(values, self._documents[record_id], offering))

    def set_active(self, record_id: str, is_active: bool) -> None:
        # A read-only mapping need not name the field; its decisions are planned again once writes are allowed.
        self._set(
            record_id,
            {(*self._fields.active, "active")[0]: self._spelling.active(is_active, self._documents[record_id])},
        )

    def retire(self, record_id: str, intake: str) -> None:
        if len(self._reader.intakes(self._documents[record_id])) > 1:
            self.swap_intake(record_id, lose=intake, gain="")
        else:
            self.set_active(record_id, False)

    def swap_intake(self, record_id: str, lose: str, gain: str) -> None:
        """Remove one intake, add one, or both. The document's other intakes keep their spelling."""
        document, path = self._documents[record_id], self._fields.intake
        if gain in (held := self._reader.intakes(document)):
            raise Unwritable(f"its document holds {gain} already")
        kept = [intake for intake in held if intake != lose]
        stored = value_at(document, path)
        if not kept and not isinstance(stored, list):
            return self._set(record_id, self._spelling.intake_fields(gain, document))
        if not path:
            raise Unwritable(f"{self._fields.intake_month} holds several months, which must be edited by hand")
        pieces = stored if isinstance(stored, list) else SEPARATOR.split(stored)[::2]
        as_written = {self._reader.intakes_in(piece): piece for piece in pieces}
        items = [
            as_written.get((spelled,)) or self._spelling.intake(intake, document)
            for spelled in (*kept, gain)
            if (intake := self._reader.intake(spelled))
        ]
        items += [piece for piece in pieces if piece and not self._reader.intakes_in(piece)]
        if isinstance(stored, list):
            return self._set(record_id, {path: items})
        separator = SEPARATOR.search(stored)
        return self._set(record_id, {path: (separator[0] if separator else ", ").join(items)})

    def add_alias(self, record_id: str, name: str) -> bool:
        """False if the document has no room. No alias is ever overwritten."""
        document = self._documents[record_id]
        for path in self._fields.alias_paths:
            stored = value_at(document, path)
            if isinstance(stored, list):
                self._set(record_id, {path: [*stored, name]})
                return True
            if not str(stored or "").strip():
                self._set(record_id, {path: [name] if path == self._spelling.alias_list() else name})
                return True
        return False

    def reverse(self, writes: Sequence[Write]) -> None:
        """Put back what the writes changed. An added document is retired, since nothing is ever removed."""
        for write in reversed(writes):
            record_id = str(write.id)
            if record_id not in self._documents:
                raise Unwritable(f"document {record_id} is no longer among this source's listings")
            after, before = dict(write.after), dict(write.before)
            document = without(self._documents[record_id], self._mapping.computed)
            for path in self._fields.paths() if write.inserts else after | before:
                now = value_at(document, path)
                written = value_at(after, path) if write.inserts else after.get(path)
                if now != written and (now or written):
                    raise Unwritable(
                        f"{path} has been edited since: it was set to {_shown(written)} and is now {_shown(now)}"
                    )
            if write.inserts:
                self.set_active(record_id, False)
            else:
                self._set(record_id, {path: before.get(path, ABSENT) for path in after | before})

    def _as_one_listing(self, document: Document) -> Listing:
        listings = self.listings_in(document)
        return listings[0]._replace(intake=", ".join(listing.intake for listing in listings))

    def _spelled(self, values: Mapping[str, str], document: Document, offering: Offering) -> dict[str, Any]:
        spelled = {
            self._fields.values[field][0]: self._spelling.value(field, wording, document, offering)
            for field, wording in values.items()
            if self._fields.holds(field)
        }
        return {path: value for path, value in spelled.items() if value is not ABSENT}

    def _insert(self, document: Document, values: Mapping[str, str], offering: Offering) -> str:
        fields = self._spelled(values, document, offering) | self._spelling.intake_fields(offering.intake, document)
        if self._fields.active:
            fields[self._fields.active[0]] = self._spelling.active(True, document)
        new_id = self._spelling.new_id()
        self._documents[str(new_id)] = {**document, "_id": new_id}
        self._set(str(new_id), fields)
        return str(new_id)

    def _set(self, record_id: str, values: Mapping[str, Any]) -> None:
        for path, value in values.items():
            document = self._documents[record_id]
            if value_at(document, path, ABSENT) == value:
                continue
            parent = settable_path(document, path)
            if parent != path and value_at(document, parent) not in (None, "", []):
                raise Unwritable(f"{path} cannot be set without erasing {parent}, which is not a sub-document")
            self._documents[record_id] = with_value(document, path, value)
            self._paths[record_id].append(path)


def _write(before: Document | None, after: Document, changed: Sequence[str]) -> Write:
    if before is None:
        return Write(after["_id"], (), tuple(after.items()), inserts=True)
    paths = list(dict.fromkeys(settable_path(before, path) for path in changed))
    return Write(before["_id"], _values_at(before, paths), _values_at(after, paths))


def _values_at(document: Document, paths: Sequence[str]) -> tuple[tuple[str, Any], ...]:
    return tuple((path, value) for path in paths if (value := value_at(document, path, ABSENT)) is not ABSENT)


def _shown(value: Any) -> str:
    return "nothing" if value is None else f"“{value}”"
