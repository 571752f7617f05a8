"""A document as rows: one for each element of its arrays, with the fields of its course, as `$unwind` gives them.

A dotted path reaches any field of a row, so the rest of the bot deals with rows alone. A flat document is its own only
row. The document is level 0, and each step on the way to the elements is a level deeper.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import bson

from storage.catalogue.mapping import CatalogueMapping
from storage.connection import Document
from storage.writes import ABSENT, Element, FieldValues, is_same, value_at, with_value, without

ROW = "$row"
"""Holds a row's Origin. No mapping can name such a field."""
USUAL_IDS = ("_id", "id")

Positions = tuple[int | None, ...]
"""An index for each level that is an array. They hold for one copy of a document in memory, and never in MongoDB."""


class Origin(NamedTuple):
    id: str
    """The document's, followed by a name for each element. It does not depend on the elements' order."""
    positions: Positions
    is_vacant: bool = False
    """The row stands for a course, or a campus, whose array is empty or missing. It is no listing."""
    is_blocked: bool = False
    """It is vacant, and something other than a list of sub-documents stands where its elements belong."""


class Removed(dict[str, Any]):
    """An element that has been taken out of a working copy. It keeps the others' positions, and is no row."""


def origin_of(row: Document) -> Origin:
    return row.get(ROW) or Origin(str(row["_id"]), ())


def is_vacant(row: Document) -> bool:
    return ROW in row and row[ROW].is_vacant


class Layout:
    def __init__(self, mapping: CatalogueMapping) -> None:
        self._mapping, self.steps = mapping, mapping.steps
        self._names = [step.rpartition(".")[2] for step in self.steps]
        fields, levels = mapping.fields, range(len(self.steps) + 1)
        # These seldom change, so an element that they single out keeps its name when its values are written.
        steady = [fields.name, *fields.intake_paths, *self._paths_of("campus", "study_mode")]
        self._steady = [self._own(steady, level) for level in levels]
        self._keys = [self._own([*steady, *self._paths_of("code", "duration")], level) for level in levels]
        self._ids = [self._id_names(level) for level in levels]

    def level_of(self, path: str) -> int:
        return sum(path.startswith(f"{step}.") for step in self.steps)

    def within(self, path: str, level: int) -> str:
        """The path as seen from inside that level."""
        return path.removeprefix(f"{self.steps[level - 1]}.") if level else path

    def id_paths(self, level: int) -> list[str]:
        """The fields that may identify an element of the level, the best first."""
        return [f"{self.steps[level - 1]}.{name}" for name in self._ids[level]]

    def rows(self, document: Document) -> list[Document]:
        if not self.steps:
            return [document]
        return [self.row(document, origin) for origin in self.origins(document)]

    def origins(self, document: Document) -> list[Origin]:
        return list(self._origins(document, str(document["_id"]), ()))

    def row(self, document: Document, origin: Origin) -> Document:
        if not self.steps:
            return document
        row = self.unwound(document, origin.positions)
        if origin.is_vacant:
            row = with_value(row, self.steps[len(origin.positions)], ABSENT)
        return row | {ROW: origin}

    def unwound(self, document: Document, positions: Positions) -> Document:
        """With one element in place of each array, as far as the positions go."""
        for step, position in zip(self.steps, positions, strict=False):
            if position is not None:
                document = with_value(document, step, value_at(document, step)[position])
        return document

    def nested(self, row: Document, arrays: Sequence[str]) -> Document:
        """The row with an array of one element at each of these paths."""
        document = without(row, [ROW])
        for array in reversed(arrays):
            document = with_value(document, array, [value_at(document, array, {})])
        return document

    def with_value(self, document: Document, positions: Positions, path: str, value: Any, level: int = 0) -> Document:
        """A copy of the document with one row's field set, or removed if the value is ABSENT."""
        if level == min(len(positions), self.level_of(path)):
            return with_value(document, self.within(path, level), value)
        name, position = self._names[level], positions[level]
        held = document[name]
        if position is None:
            return document | {name: self.with_value(held, positions, path, value, level + 1)}
        element = self.with_value(held[position], positions, path, value, level + 1)
        element = Removed(element) if isinstance(held[position], Removed) else element
        return document | {name: [*held[:position], element, *held[position + 1 :]]}

    def arrays_in(self, documents: Sequence[Document]) -> list[str]:
        """The steps that are arrays, which is any that these documents do not show to be a plain sub-document."""
        found = {
            (level, position is None)
            for document in documents
            for origin in self.origins(document)
            for level, position in enumerate(origin.positions)
        }
        plain = {level for level, is_plain in found if is_plain and (level, False) not in found}
        return [step for level, step in enumerate(self.steps) if level not in plain or step == self.steps[-1]]

    def elements_at(self, document: Document, positions: Positions) -> tuple[Element, ...] | None:
        """What finds these elements wherever they move. None if another is the same in every field."""
        elements = []
        for level, position in enumerate(positions, 1):
            if position is not None:
                array = self.steps[level - 1]
                held = _elements(value_at(self.unwound(document, positions[: level - 1]), array))
                marks = self._marks(held.pop(position), list(held.values()), level)
                if marks is None:
                    return None
                elements.append(Element(array, marks))
        return tuple(elements)

    def find(self, document: Document, elements: Sequence[Element]) -> list[Positions]:
        """Wherever MongoDB would find them."""
        found: list[Positions] = [()]
        for array, marks in elements:
            plain = (None,) * (self.steps.index(array) - len(found[0])) if found else ()
            found = [
                (*outer, *plain, position)
                for outer in found
                for position, element in _elements(value_at(self.unwound(document, outer), array)).items()
                if _has_marks(element, marks)
            ]
        return found

    def _origins(self, container: Document, row_id: str, positions: Positions) -> Iterator[Origin]:
        level = len(positions)
        if level == len(self.steps):
            yield Origin(row_id, positions)
            return
        held = container.get(self._names[level])
        if isinstance(held, dict):
            yield from self._origins(held, row_id, (*positions, None))
        elif elements := _elements(held):
            for position, name in self._element_names(elements, level + 1).items():
                yield from self._origins(elements[position], f"{row_id}/{name}", (*positions, position))
        else:
            yield Origin(row_id, positions, is_vacant=True, is_blocked=held not in (None, []))

    def _element_names(self, elements: dict[int, Document], level: int) -> dict[int, str]:
        """Each one's id, or else a digest of as little of its content as tells it from the others."""
        names = {position: self._first_name(element, level) for position, element in elements.items()}
        if len(set(names.values())) == len(names):
            return names
        for paths in (self._keys[level], self._all_fields(elements.values(), level)):
            counts = Counter(names.values())
            names |= {at: _digest(name, elements[at], paths) for at, name in names.items() if counts[name] > 1}
        seen: Counter[str] = Counter()
        for position, name in names.items():
            seen[name] += 1
            names[position] = f"{name}~{seen[name]}" if seen[name] > 1 else name
        return names

    def _first_name(self, element: Document, level: int) -> str:
        if name := self._id_of(element, level):
            own = value_at(element, name)
            return own.hex() if isinstance(own, bytes) else str(own)
        # An element that lists several intakes is the same element when it gains or loses one.
        paths = [path for path in self._steady[level] if not isinstance(value_at(element, path), list)]
        return _digest("", element, paths)

    def _marks(self, element: Document, others: Sequence[Document], level: int) -> FieldValues | None:
        own_id = self._id_of(element, level)
        for paths in ([own_id] if own_id else self._keys[level], self._all_fields([element, *others], level)):
            marks = tuple((path, value_at(element, path)) for path in paths)
            if marks and not any(_has_marks(other, marks) for other in others):
                return marks
        return None if others else ()

    def _id_of(self, element: Document, level: int) -> str:
        return next((name for name in self._ids[level] if value_at(element, name) is not None), "")

    def _id_names(self, level: int) -> list[str]:
        mapping = self._mapping
        named = self._own([*mapping.element_id, *(counter.into for counter in mapping.new_id)], level)
        mapped = self._own(mapping.fields.paths(), level)
        return named or [name for name in USUAL_IDS if name not in mapped]

    def _all_fields(self, elements: Iterable[Document], level: int) -> list[str]:
        """Without the array inside them and what is computed, which change when the element itself does not."""
        computed = (path.partition(".")[0] for path in self._own(self._mapping.computed, level))
        names = {name for element in elements for name in element} - {*computed, *self._names[level : level + 1]}
        return sorted(name for name in names if name and "." not in name and not name.startswith("$"))

    def _own(self, paths: Iterable[str], level: int) -> list[str]:
        return [self.within(path, level) for path in paths if self.level_of(path) == level]

    def _paths_of(self, *fields: str) -> list[str]:
        return [path for field in fields for path in self._mapping.fields.values.get(field, ())]


def _elements(held: Any) -> dict[int, Document]:
    items = enumerate(held) if isinstance(held, list) else ()
    return {position: item for position, item in items if isinstance(item, dict) and not isinstance(item, Removed)}


def _has_marks(element: Document, marks: FieldValues) -> bool:
    """To MongoDB, a missing field equals null, and a list equals each of its items."""
    pairs = ((value_at(element, path), mark) for path, mark in marks)
    return all(is_same(held, mark) or (isinstance(held, list) and mark in held) for held, mark in pairs)


def _digest(name: str, element: Document, paths: Sequence[str]) -> str:
    content = {path: value for path in paths if (value := value_at(element, path)) is not None}
    return blake2b(name.encode() + bson.encode(content), digest_size=5).hexdigest()
