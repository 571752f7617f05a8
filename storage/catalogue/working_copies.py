"""Copies of the team's documents that are edited row by row, and the writes that would make the same edits."""

from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from storage.catalogue.rows import Layout, Origin, Positions, Removed, origin_of
from storage.catalogue.values import Unwritable
from storage.connection import Document
from storage.writes import ABSENT, Element, FieldValues, Place, Write, settable_path, value_at

TWINS = "its document holds it twice, with nothing to tell the two apart; take one out by hand"


class _Address(NamedTuple):
    document: str
    origin: Origin


class _Edit(NamedTuple):
    """What becomes one write."""

    record: str
    positions: Positions
    before: Document | None
    after: Document
    paths: tuple[str, ...] = ()
    level: int | None = None
    """The level at which it adds or removes the row, where 0 is the whole document."""
    removes: bool = False
    position: int | None = None


class WorkingCopies:
    """A row keeps the id by which it was first known here. Each decision's edits end with `keep` or `discard`."""

    def __init__(
        self, layout: Layout, documents: Mapping[str, Document], rows: Mapping[str, Document], arrays: Sequence[str]
    ) -> None:
        self.layout, self._steps, self._arrays, self._loaded = layout, layout.steps, arrays, rows
        self._documents = ChainMap({}, dict(documents))
        self._added: ChainMap[str, _Address] = ChainMap({}, {})
        self._edits: list[_Edit] = []
        self._by_document: dict[str, list[str]] = {}
        for record, row in rows.items() if self._steps else ():
            self._by_document.setdefault(str(row["_id"]), []).append(record)

    def __contains__(self, record: str) -> bool:
        return record in self._loaded or record in self._added

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self._loaded, *self._added]))

    def row(self, record: str) -> Document:
        """One that has been removed is as it was last."""
        document, origin = self._address(record)
        return self.layout.row(self._documents[document], origin)

    def settled_row(self, record: str) -> Document | None:
        """As it was at the last `keep` or `discard`."""
        address = self._settled_address(record)
        return self.layout.row(self._documents.maps[1][address.document], address.origin) if address else None

    def is_removed(self, record: str) -> bool:
        return self._lies_in_removed(record, len(self._steps))

    def sharing(self, record: str, level: int) -> list[str]:
        """The other rows that have the same fields as this one at that level, which may be vacant but not removed."""
        document, origin = self._address(record)
        return [
            other
            for other in self._records_in(document)
            if other != record
            and self._address(other).origin.positions[:level] == origin.positions[:level]
            and not self.is_removed(other)
        ]

    def listings_sharing(self, record: str, level: int) -> list[str]:
        return [other for other in self.sharing(record, level) if not self._address(other).origin.is_vacant]

    def find(self, document_id: Any, elements: Sequence[Element], preferred: str) -> str | None:
        """A row that lies in these elements, if just one element has their marks."""
        document = str(document_id)
        found = self.layout.find(self._documents[document], elements) if document in self._documents else []
        if len(found) != 1:
            return None
        records = [
            each
            for each in self._records_in(document)
            if self._address(each).origin.positions[: len(found[0])] == found[0]
        ]
        return min(records, key=lambda each: each != preferred, default=None)

    def edited(self) -> list[str]:
        return list(dict.fromkeys(edit.record for edit in self._edits))

    def set(self, record: str, path: str, value: Any) -> None:
        """ABSENT removes the field."""
        key, origin = self._address(record)
        before, level = self._documents[key], self.layout.level_of(path)
        view = self._view(before, origin.positions, path)
        if value_at(view, path, ABSENT) == value or self._lies_in_removed(record, level):
            return
        check_settable(view, path, value)
        self._documents[key] = after = self.layout.with_value(before, origin.positions, path, value)
        last = next((edit for edit in reversed(self._edits) if str(edit.after["_id"]) == key), None)
        if last and last.record == record and not last.removes and level >= (last.level or 0):
            self._edits[self._edits.index(last)] = last._replace(after=after, paths=(*last.paths, path))
        else:
            self._edits.append(_Edit(record, origin.positions, before, after, (path,)))

    def add_document(self, row: Document) -> str:
        document = self.layout.nested(row, self._arrays)
        return self._add(None, document, (), level=0)

    def append(self, host: str, level: int, row: Document, moved: str = "") -> str:
        """Add the row to an array of the host's document, as a new row or as one just removed from another array."""
        array = self._steps[level - 1]
        element = value_at(self.layout.nested(row, [each for each in self._arrays if each > array]), array, {})
        return self.append_element(host, array, element, moved=moved)

    def append_element(
        self, host: str, array: str, element: Document, position: int | None = None, moved: str = ""
    ) -> str:
        key, origin = self._address(host)
        level = self._steps.index(array) + 1
        outer = origin.positions[: level - 1]
        held = value_at(self.layout.unwound(self._documents[key], outer), array)
        if not isinstance(held, list | None) or not all(isinstance(each, dict | None) for each in held or ()):
            raise Unwritable("its course's document holds something other than a list of sub-documents there")
        if held is None:
            # MongoDB cannot append to null, and Undo must be able to put back what was there.
            self.set(host, array, [])
        before = self._documents[key]
        after = self.layout.with_value(before, outer, array, [*(held or ()), element])
        positions = (*outer, *(None,) * (level - 1 - len(outer)), len(held or ()))
        return self._add(before, after, positions, level, position, moved)

    def remove(self, record: str, level: int) -> None:
        """Take the row's element of that level out of its array."""
        key, origin = self._address(record)
        array, before, position = self._steps[level - 1], self._documents[key], origin.positions[level - 1]
        outer = origin.positions[: level - 1]
        held = value_at(self.layout.unwound(before, outer), array)
        marked = [Removed(each) if at == position else each for at, each in enumerate(held)]
        self._documents[key] = after = self.layout.with_value(before, outer, array, marked)
        place = len(_without_removed(held[:position]))
        self._edits.append(_Edit(record, origin.positions, before, after, level=level, removes=True, position=place))

    def level_to_remove(self, record: str, outermost: int) -> int | None:
        """The outermost level, from that one inwards, at which the row has an element to itself."""
        positions = self._address(record).origin.positions
        for level in range(outermost, len(positions) + 1):
            if positions[level - 1] is not None and not self.listings_sharing(record, level):
                return level
        return None

    def array_level(self, level: int) -> int:
        """The nearest level, from that one outwards, that is an array's. With none it is the document's."""
        return max((at for at in range(1, level + 1) if self._steps[at - 1] in self._arrays), default=0)

    def innermost_array(self, record: str) -> int:
        """The level of the row's own array, unless one further out is vacant or has lost the row."""
        row, depth = self.row(record), len(self._address(record).origin.positions)
        for level, step in enumerate(self._steps, 1):
            if isinstance(value_at(row, step), Removed) or (level > depth and step in self._arrays):
                return level
        return depth

    def value(self, record: str, path: str) -> Any:
        """As MongoDB would hold it, so an array comes whole."""
        key, origin = self._address(record)
        return _without_removed(value_at(self._view(self._documents[key], origin.positions, path), path))

    def writes(self) -> tuple[Write, ...]:
        """Those of the edits since the last `keep` or `discard`, in the order in which they must be made."""
        return tuple(map(self._write, self._edits))

    def stored_id(self, record: str) -> str:
        """The id that the row will have once the edits are written."""
        if not self._steps or record not in self:
            return record
        key, origin = self._address(record)
        return self._ids_in(self._documents[key]).get(origin.positions, record)

    def new_ids(self) -> tuple[tuple[str, str], ...]:
        """(before, after) for each row that gets another id, since the edits change the content that it is known by."""
        edited, settled = self._documents.maps
        pairs: list[tuple[str, str]] = []
        for key in edited.keys() & settled.keys() if self._steps else ():
            old, new = self._ids_in(settled[key]), self._ids_in(edited[key])
            for record in self._records_in(key):
                was, now = self._settled_address(record), self._address(record)
                before, after = was and old.get(was.origin.positions), new.get(now.origin.positions)
                if before and after and before != after:
                    pairs.append((before, after))
        return tuple(sorted(pairs))

    def rows_of(self, document_id: Any) -> list[Document]:
        """As they will be read once the edits are written."""
        return self.layout.rows(_without_removed(self._documents[str(document_id)]))

    def keep(self) -> None:
        self._documents.maps[1].update(self._documents.maps[0])
        self._added.maps[1].update(self._added.maps[0])
        self.discard()

    def discard(self) -> None:
        self._documents.maps[0].clear()
        self._added.maps[0].clear()
        self._edits.clear()

    def _address(self, record: str) -> _Address:
        return self._added.get(record) or self._loaded_address(record)

    def _settled_address(self, record: str) -> _Address | None:
        return self._added.maps[1].get(record) or (self._loaded_address(record) if record in self._loaded else None)

    def _loaded_address(self, record: str) -> _Address:
        return _Address(str(self._loaded[record]["_id"]), origin_of(self._loaded[record]))

    def _records_in(self, key: str) -> list[str]:
        if not self._steps:
            return [key]
        return [each for each in self._by_document.get(key, ()) if each in self and self._address(each).document == key]

    def _ids_in(self, document: Document) -> dict[Positions, str]:
        return {origin.positions: origin.id for origin in self.layout.origins(document) if not origin.is_vacant}

    def _view(self, document: Document, positions: Positions, path: str) -> Document:
        return self.layout.unwound(document, positions[: self.layout.level_of(path)])

    def _lies_in_removed(self, record: str, level: int) -> bool:
        row = self.row(record)
        return any(isinstance(value_at(row, step), Removed) for step in self._steps[:level])

    def _add(
        self,
        before: Document | None,
        after: Document,
        positions: Positions,
        level: int,
        position: int | None = None,
        moved: str = "",
    ) -> str:
        key = str(after["_id"])
        origin = next(each for each in self.layout.origins(after) if each.positions[: len(positions)] == positions)
        record = moved or origin.id
        while record in self and not moved:
            record += "+"
        self._documents[key] = after
        self._added[record] = _Address(key, origin._replace(id=record))
        if record not in (records := self._by_document.setdefault(key, [])):
            records.append(record)
        self._edits.append(_Edit(record, origin.positions, before, after, level=level, position=position))
        return record

    def _write(self, edit: _Edit) -> Write:
        document_id = edit.after["_id"]
        if edit.before is None:
            write = Write(document_id, (), tuple(edit.after.items()), inserts=True)
            before = after = self._elements(edit.after, edit.positions)
        elif edit.level is not None:
            holder, array = edit.before if edit.removes else edit.after, self._steps[edit.level - 1]
            element = _without_removed(value_at(self.layout.unwound(holder, edit.positions[: edit.level]), array))
            elements = self._elements(holder, edit.positions)
            place = Place(document_id, elements, elements, array, edit.position)
            write = Write(edit.record, (), ((array, element),), inserts=not edit.removes, place=place)
            return write.inverse() if edit.removes else write
        else:
            settable = (settable_path(self._view(edit.before, edit.positions, path), path) for path in edit.paths)
            paths = list(dict.fromkeys(settable))
            positions = edit.positions[: max(map(self.layout.level_of, paths))]
            old, new = (self._values(document, positions, paths) for document in (edit.before, edit.after))
            write = Write(document_id, old, new)
            before, after = self._elements(edit.before, positions), self._elements(edit.after, positions)
        return write._replace(id=edit.record, place=Place(document_id, before, after)) if self._steps else write

    def _elements(self, document: Document, positions: Positions) -> tuple[Element, ...]:
        elements = self.layout.elements_at(document, positions)
        if elements is None:
            raise Unwritable(TWINS)
        return elements

    def _values(self, document: Document, positions: Positions, paths: Sequence[str]) -> FieldValues:
        values = ((path, value_at(self._view(document, positions, path), path, ABSENT)) for path in paths)
        return tuple((path, _without_removed(value)) for path, value in values if value is not ABSENT)


def check_settable(row: Document, path: str, value: Any) -> None:
    parent = settable_path(row, path)
    if value is not ABSENT and parent != path and value_at(row, parent) not in (None, "", []):
        raise Unwritable("its document holds something else where that belongs, which would be erased")


def _without_removed(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_removed(item) for item in value if not isinstance(item, Removed)]
    return {name: _without_removed(item) for name, item in value.items()} if isinstance(value, dict) else value
