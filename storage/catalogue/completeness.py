"""What a new document would lack. The team's application may rely on any field that is always there."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from storage.catalogue.mapping import MONGOOSE_VERSION, CatalogueMapping, words_in
from storage.catalogue.rows import ROW, is_vacant
from storage.connection import Document
from storage.writes import ABSENT, overlap, value_at

FEWEST_SIBLINGS = 2
_CLASS_NAMES = ("_class", "_cls", "_t", "_type", "__t")
_PARTS = {"currency", "ccy", "period", "per", "term", "frequency", "basis", "year", "unit", "units"}


def usual_paths(rows: Iterable[Document]) -> list[str]:
    """The fields to which every one of these rows gives a value."""
    paths = [list(_filled(row)) for row in rows if not is_vacant(row)]
    if len(paths) < FEWEST_SIBLINGS:
        return []
    common = set(paths[0]).intersection(*paths)
    return [path for path in paths[0] if path in common]


def unmapped_parts(mapping: CatalogueMapping, rows: Sequence[Document]) -> list[str]:
    """The unmapped parts that most of the rows which have a value give it. Rows without that value have no say."""
    parts = []
    for field, paths in mapping.fields.values.items():
        valued = [row for row in rows if value_at(row, paths[0]) not in (None, "")]
        counts = Counter(path for row in valued for path in _filled(row) if _is_a_part(path, value_at(row, path)))
        parts += [path for path, count in counts.items() if count > len(valued) / 2 and part_of(mapping, path) == field]
    return parts


def library_fields(mapping: CatalogueMapping, rows: Sequence[Document]) -> list[tuple[str, Any]]:
    """A library finds its documents by the name of their class, so one that lacks it may never be shown."""
    fields: list[tuple[str, Any]] = []
    for inside in ("", *(f"{step}." for step in mapping.steps)):
        for path in (inside + name for name in _CLASS_NAMES):
            values = [value_at(row, path) for row in rows if not (inside and is_vacant(row))]
            if values and values[0] is not None and values.count(values[0]) == len(values):
                fields.append((path, values[0]))
    return [*fields, (MONGOOSE_VERSION, 0)] if rows and all(MONGOOSE_VERSION in row for row in rows) else fields


def lacking(mapping: CatalogueMapping, row: Document, usual: Sequence[str]) -> list[str]:
    """The usual fields that the row lacks, but for those that the mapping fills in later or lets it lack."""
    excused = [*mapping.computed, *(mapping.optional or ())]
    missing = (path for path in usual if value_at(row, path, ABSENT) is ABSENT)
    return [path for path in missing if not any(overlap(path, other) for other in excused)]


def is_demanded(mapping: CatalogueMapping, path: str) -> bool:
    """Whether a document is refused for lacking a usual field, where otherwise its card only names it.

    A mapped value is missing because the site gives none, which no mapping can mend. A mapping of flat documents that
    has no `optional` is held only to the rest of a value that it writes.
    """
    if path in mapping.fields.paths():
        return False
    is_strict = mapping.each or mapping.new_id or mapping.fields.parts or mapping.optional is not None
    return bool(is_strict or part_of(mapping, path))


def part_of(mapping: CatalogueMapping, path: str) -> str:
    """The field of which an unmapped path looks like a part, as `fee.currency` or `feeYear` does beside the amount."""
    words, parent = set(words_in(path)), path.rpartition(".")[0]
    if words.isdisjoint(_PARTS) or path in mapping.fields.paths():
        return ""
    for field, paths in mapping.fields.values.items():
        if paths[0].rpartition(".")[0] == parent:
            is_grouped = parent and parent not in mapping.steps and words <= _PARTS
            shares_a_name = bool(words - _PARTS) and (words - _PARTS).issubset(words_in(paths[0]))
            if shares_a_name or (field in ("fee", "duration") and is_grouped) or (field, *words) == ("fee", "currency"):
                return field
    return ""


def main_path(mapping: CatalogueMapping, part: str) -> str:
    """That of the amount or number which an unmapped part goes with."""
    field = part_of(mapping, part)
    return mapping.fields.values[field][0] if field else ""


def unmapped_years(mapping: CatalogueMapping, row: Document, parts: Sequence[str]) -> Iterator[str]:
    """The fields whose year a copy of the row would keep, in a field that the mapping does not name.

    The row may have been read without that field, so `parts` says what its siblings have.
    """
    own = (path for path in _filled(row) if _is_a_part(path, value_at(row, path)))
    unread = (path for path in parts if value_at(row, main_path(mapping, path)) is not None)
    for path in (*own, *unread):
        is_copied = not any(overlap(path, other) for other in (*mapping.reset_on_copy, *mapping.never_copy))
        if "year" in words_in(path) and is_copied and (field := part_of(mapping, path)):
            yield field


def in_words(mapping: CatalogueMapping, paths: Iterable[str]) -> str:
    """For reviewers, who know nothing of arrays and dots."""
    names = []
    for path in paths:
        for step in reversed(mapping.steps):
            path = path.removeprefix(f"{step}.")
        names.append(f"“{path.replace('.', ' ')}”")
    return ", ".join(names)


def _is_a_part(path: str, value: Any) -> bool:
    """A field such as `feePerYear` is named like a year, and holds none."""
    words = words_in(path)
    return bool(re.match(r"20\d\d\b", str(value))) if "year" in words else not _PARTS.isdisjoint(words)


def _filled(document: Document, prefix: str = "") -> Iterator[str]:
    """A name that starts with an underscore is a library's own, and only that of a class is needed."""
    for name, value in document.items():
        if name == ROW or (name.startswith("_") and name not in _CLASS_NAMES) or "." in name:
            continue
        if isinstance(value, dict):
            yield from _filled(value, f"{prefix}{name}.")
        elif value not in (None, "", []):
            yield prefix + name
