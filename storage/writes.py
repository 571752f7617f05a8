"""A write to one of the team's documents, and the dotted paths of its fields, such as `fees.intl`."""

from collections.abc import Iterable
from typing import Any, Final, NamedTuple

from storage.connection import Document

ABSENT: Final = object()


FieldValues = tuple[tuple[str, Any], ...]


class Write(NamedTuple):
    """One change to one document, in the collection's own fields and types. An absent field is not listed."""

    id: Any
    before: FieldValues
    after: FieldValues
    inserts: bool = False

    def inverse(self) -> "Write":
        return self._replace(before=self.after, after=self.before)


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
    return {**document, head: value}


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
