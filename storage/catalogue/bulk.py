"""Many listings at once: reading them with their documents, and the writes that an import makes of a sheet's rows."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from bson import ObjectId

from matching.fields.reading.intakes import NO_INTAKE, read_intakes
from matching.model.listing import Listing
from matching.rules import Rules
from storage.catalogue.collection import Catalogue
from storage.catalogue.mapping import IMPORT_UNDONE
from storage.catalogue.reading import DocumentReader
from storage.catalogue.rows import origin_of
from storage.catalogue.values import Unreadable, text_of
from storage.connection import Document
from storage.writes import Write


class Stored(NamedTuple):
    listing: Listing
    document: Document
    sheet_id: str
    """The id that it had in the sheet it was imported from."""


def stored_listings(catalogue: Catalogue, rules: Callable[[str], Rules]) -> tuple[list[Stored], list[str]]:
    """Every listing, and a line for each document that cannot be read."""
    stored, unreadable = [], []
    documents, by_source = list(catalogue.documents()), defaultdict(list)
    for source, document in documents:
        by_source[source].append(document)
    readers = cache(lambda source: DocumentReader(catalogue.mapping, rules(source), by_source[source]))
    for source, document in documents:
        try:
            if not catalogue.is_undone(document):
                stored += stored_in(catalogue, readers(source), document, source)
        except Unreadable as cause:
            unreadable.append(f"{origin_of(document).id}: {cause}")
    return stored, unreadable


def stored_in(catalogue: Catalogue, reader: DocumentReader, document: Document, source: str) -> list[Stored]:
    """One for each of the document's intakes. Raises Unreadable."""
    if (origin := origin_of(document)).is_blocked:
        raise Unreadable(f"{catalogue.mapping.steps[len(origin.positions)]} is not a list of sub-documents")
    own = document if catalogue.is_default else {}
    # Wording that names no intake, such as "Any time", is not compared but is not lost either.
    listings = (
        listing if listing.intake else listing._replace(intake=text_of(own.get("intake_term")))
        for listing in reader.listings(document, source)
    )
    return [Stored(listing, document, text_of(own.get("id"))) for listing in listings]


def adding(catalogue: Catalogue, listing: Listing) -> Write:
    """The write that adds a single-intake listing to the default catalogue."""
    document = {"_id": ObjectId(), **_document(catalogue, listing)}
    return Write(document["_id"], (), tuple(document.items()), inserts=True)


def bringing_back(catalogue: Catalogue, undone: Document, listing: Listing) -> Write:
    """The write that makes a document of an undone import what `adding` would have added."""
    wanted = _document(catalogue, listing)
    write = setting(undone, wanted)
    left_over = [
        (path, undone[path]) for path in ("id", "intake_term", IMPORT_UNDONE) if path in undone.keys() - wanted
    ]
    return write._replace(before=(*write.before, *left_over))


def setting(document: Document, values: Mapping[str, Any]) -> Write:
    changed = [path for path, value in values.items() if path not in document or document[path] != value]
    before = tuple((path, document[path]) for path in changed if path in document)
    return Write(document["_id"], before, tuple((path, values[path]) for path in changed))


def taking_back(write: Write) -> Write:
    """The write that undoes one of an import's. An added document is retired, unless it has been edited since."""
    if not write.inserts:
        return write.inverse()
    added = {path: value for path, value in write.after if path != "_id"}
    return Write(write.id, tuple(added.items()), tuple((added | {"active": False, IMPORT_UNDONE: True}).items()))


def names_of(catalogue: Catalogue, writes: Sequence[Write]) -> list[str]:
    """What to call the document of each of an import's writes, cut short for a message."""
    stored = catalogue.writer().read_back(write.id for write in writes if not write.inserts)
    return [str(stored.get(str(write.id), dict(write.after)).get("name", write.id))[:200] for write in writes]


def intake_fields(intake: str) -> Document:
    year, month, term = next(iter(read_intakes(intake)), NO_INTAKE._replace(term=intake))
    return {"intake_month": month, "intake_year": year, **({"intake_term": term} if term else {})}


def _document(catalogue: Catalogue, listing: Listing) -> Document:
    return {
        **({"id": listing.id} if listing.id else {}),
        "source": listing.source,
        "name": listing.name,
        **intake_fields(listing.intake),
        **{field: listing.values.get(field) for field in catalogue.mapping.fields.values},
        "aliases": list(listing.aliases),
        "active": listing.active,
    }
