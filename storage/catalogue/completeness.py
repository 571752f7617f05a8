"""What a new document would lack. The team's application may rely on any field that is always there."""

import re
from collections.abc import Iterable, Iterator, Sequence

from storage.catalogue.mapping import CatalogueMapping, words_in
from storage.catalogue.rows import ROW, is_vacant
from storage.connection import Document
from storage.writes import ABSENT, overlap, value_at

FEWEST_SIBLINGS = 2
_PARTS = {"currency", "ccy", "period", "per", "term", "frequency", "basis", "year", "unit", "units"}


def usual_paths(rows: Iterable[Document]) -> list[str]:
    """The fields to which every one of these rows gives a value."""
    paths = [list(_filled(row)) for row in rows if not is_vacant(row)]
    if len(paths) < FEWEST_SIBLINGS:
        return []
    common = set(paths[0]).intersection(*paths)
    return [path for path in paths[0] if path in common]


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


def unmapped_years(mapping: CatalogueMapping, row: Document) -> Iterator[str]:
    """The fields whose year the row holds in a field that the mapping does not name."""
    for path in _filled(row):
        is_a_year = "year" in words_in(path) and re.match(r"20\d\d\b", str(value_at(row, path)))
        if is_a_year and path not in mapping.reset_on_copy and (field := part_of(mapping, path)):
            yield field


def in_words(mapping: CatalogueMapping, paths: Iterable[str]) -> str:
    """For reviewers, who know nothing of arrays and dots."""
    names = []
    for path in paths:
        for step in reversed(mapping.steps):
            path = path.removeprefix(f"{step}.")
        names.append(f"“{path.replace('.', ' ')}”")
    return ", ".join(names)


def _filled(document: Document, prefix: str = "") -> Iterator[str]:
    """A name that starts with an underscore is a library's own, such as `__v` or `_class`."""
    for name, value in document.items():
        if name == ROW or name.startswith("_") or "." in name:
            continue
        if isinstance(value, dict):
            yield from _filled(value, f"{prefix}{name}.")
        elif value not in (None, "", []):
            yield prefix + name
