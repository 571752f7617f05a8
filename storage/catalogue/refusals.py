"""Why MongoDB refuses a request, or would refuse a new document, and what would put that right."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from pymongo.collection import Collection

from storage.catalogue.mapping import CatalogueMapping
from storage.catalogue.rows import USUAL_IDS
from storage.connection import DatabaseAddress, DatabaseRefusal, Document, in_servers_words, is_unauthorized
from storage.writes import overlap

Index = Mapping[str, Any]


def why_refused(error: DatabaseRefusal, own: DatabaseAddress, team: DatabaseAddress, mapping: CatalogueMapping) -> str:
    """`own` is the bot's database, and `team` the one that holds the catalogue."""
    if not is_unauthorized(error.details):
        return in_servers_words(error)
    needs, role = f"the readWrite role on {own.name!r}", "readWrite" if mapping.allow_writes else "read"
    if team.uri != own.uri:
        needs += f", and the one in INTAKE_CATALOGUE_URI needs {role} on {team.name!r}"
    elif team != own:
        needs += f", and {role} on {team.name!r}"
    return f"MongoDB refused a request. The user in MONGODB_URI needs {needs}."


def why_write_refused(fault: Mapping[str, Any], collection: Collection[Document], advice: Mapping[str, str]) -> str:
    """As the end of a sentence. The advice is that of `clashes`."""
    if is_unauthorized(fault):
        return (
            f"the bot's MongoDB user may not write to {collection.full_name}; "
            f"give it the readWrite role on “{collection.database.name}”"
        )
    message = fault.get("errmsg", "")
    for index, fix in advice.items():
        if f"index: {index} " in message:
            return f"MongoDB refused the write, because of the unique index {index}: {fix}"
    return f"MongoDB refused the write: {message[:200]}"


def clashes(mapping: CatalogueMapping, indexes: Iterable[Index]) -> dict[str, str]:
    """The advice for each unique index that would refuse a new document, by its name."""
    unique = (index for index in indexes if index.get("unique") and "_id" not in index["key"])
    return {index["name"]: _advice(mapping, index) for index in unique if _would_refuse(mapping, index)}


def _would_refuse(mapping: CatalogueMapping, index: Index) -> bool:
    keys, fields = set(index["key"]), mapping.fields
    if keys.intersection([*mapping.element_id, *(f"{step}.{name}" for step in mapping.steps for name in USUAL_IDS)]):
        return False
    if keys.intersection([*mapping.computed_as("slug"), *(counter.into for counter in mapping.new_id)]):
        return False
    intake_paths = {fields.intake, fields.intake_month, fields.intake_year}
    left_out_of_copies = {path for path in _paths(index) if any(overlap(path, other) for other in mapping.never_copy)}
    # With arrays, another intake is another element of the same document.
    has_copies = fields.holds("intake") and not mapping.each
    refuses_copies = has_copies and keys.isdisjoint(intake_paths) and not _skips(index, left_out_of_copies)

    written = [*fields.paths(), *mapping.defaults, *mapping.computed]
    left_out_of_new = {path for path in _paths(index) if not any(overlap(path, other) for other in written)}
    refuses_new = keys.isdisjoint([fields.name, *chain(*fields.values.values())]) and not _skips(index, left_out_of_new)
    return refuses_copies or refuses_new


def _paths(index: Index) -> set[str]:
    return {*index["key"], *index.get("partialFilterExpression", ())}


def _skips(index: Index, missing: set[str]) -> bool:
    """Whether it leaves out a document that lacks these fields. To any other index, all such documents are equal."""
    if index.get("sparse"):
        return missing.issuperset(index["key"])
    return not missing.isdisjoint(index.get("partialFilterExpression", ()))


def _advice(mapping: CatalogueMapping, index: Index) -> str:
    fields, keys = mapping.fields, list(index["key"])
    unmapped = [key for key in keys if key not in fields.paths()]
    if not unmapped:
        intake = fields.intake or " and ".join(filter(None, (fields.intake_month, fields.intake_year)))
        return f"each intake gets a document of its own, so add {intake or fields.name} to the index"
    key = unmapped[0]
    advice = f"to give each new document its own {key}, put “computed: {{{key}: slug}}” in the mapping"
    if key in mapping.reset_on_copy:
        return f"{advice}, and take it out of reset_on_copy"
    if _skips(index, {key}) and key not in (*mapping.never_copy, *mapping.defaults):
        return f"{advice}, or “never_copy: [{key}]” to give it none"
    return advice
