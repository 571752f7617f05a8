"""A write to one of the team's documents, and the dotted paths of its fields, such as `fees.intl`."""

from collections.abc import Iterable
from typing import Any, Final, NamedTuple

from storage.connection import Document

ABSENT: Final = object()


FieldValues = tuple[tuple[str, Any], ...]


class Element(NamedTuple):
    """One element of an array, known by its id or its content, since another writer may move it."""

    array: str
    marks: FieldValues
    """Paths inside the element, with values that no other element has together."""


class Place(NamedTuple):
    """Where a write goes in a document that has arrays."""

    document: Any
    before: tuple[Element, ...]
    """The elements that lead to its fields, the outermost first."""
    after: tuple[Element, ...]
    """The same, by the marks that the write leaves them with."""
    array: str = ""
    """The array that gains or loses an element, which is then the write's only value."""
    position: int | None = None
    """Where a lost element stood. It is only a wish for where to put it back."""


class Write(NamedTuple):
    """One change to one row, in the collection's own fields and types. An absent field is not listed."""

    id: Any
    """The row's. A flat document's is its own `_id`."""
    before: FieldValues
    after: FieldValues
    inserts: bool = False
    place: Place | None = None

    @property
    def document_id(self) -> Any:
        return self.place.document if self.place else self.id

    @property
    def adds_document(self) -> bool:
        return self.inserts and not (self.place and self.place.array)

    def inverse(self) -> "Write":
        place = self.place and self.place._replace(before=self.place.after, after=self.place.before)
        return self._replace(before=self.after, after=self.before, place=place)

    def element_of(self, path: str) -> dict[str, Any] | None:
        """The marks of the elements in which the field lies, as the write leaves them and by their whole paths."""
        elements = [each for each in (self.place.after if self.place else ()) if path.startswith(f"{each.array}.")]
        return {f"{array}.{name}": mark for array, marks in elements for name, mark in marks} if elements else None

    def changes(self) -> list[tuple[str, Any, Any]]:
        """(path, before, after), with None for what is absent. What is added has one for each of its own fields."""
        before, after = dict(self.before), dict(self.after)
        if self.place and (array := self.place.array):
            before, after = (
                {f"{array}.{name}": value for name, value in side.get(array, {}).items()} for side in (before, after)
            )
        changes = ((path, before.get(path), after.get(path)) for path in after | before)
        return [(path, old, new) for path, old, new in changes if path != "_id" and old != new]


def is_same(one: Any, other: Any) -> bool:
    # NaN is not equal to itself.
    return bool(one == other) or repr(one) == repr(other)


def value_at(document: Document, path: str | None, default: Any = None) -> Any:
    if path is None:
        return default
    if "." not in path:
        return document.get(path, default)
    value: Any = document
    for part in path.split("."):
        if not isinstance(value, dict) or part not in value:
            return default
        value = value[part]
    return value


def with_value(document: Document, path: str, value: Any) -> Document:
    """A copy with the field set, or removed if the value is ABSENT. The original is left as it was."""
    head, _, rest = path.partition(".")
    if rest:
        inner = document.get(head)
        if not isinstance(inner, dict) and value is ABSENT:
            return document
        value = with_value(inner if isinstance(inner, dict) else {}, rest, value)
    if value is ABSENT:
        return {key: item for key, item in document.items() if key != head}
    return type(document)({**document, head: value})


def without(document: Document, paths: Iterable[str]) -> Document:
    for path in paths:
        document = with_value(document, path, ABSENT)
    return document


def overlap(one: str, other: str) -> bool:
    """Whether they are the same field, or one lies inside the other."""
    return f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")


def after_write(document: Document, write: Write) -> Document:
    """A copy of the document as the write would leave it."""
    for path, value in (dict.fromkeys(dict(write.before), ABSENT) | dict(write.after)).items():
        document = with_value(document, path, value)
    return document


def settable_path(document: Document, path: str) -> str:
    """The path cut at the first step that is not a sub-document: MongoDB cannot set a field inside null."""
    head, _, rest = path.partition(".")
    inner = document.get(head)
    return f"{head}.{settable_path(inner, rest)}" if rest and isinstance(inner, dict) else head
