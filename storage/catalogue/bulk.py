"""The whole catalogue at once: for import, export and the doctor."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from matching.fields.kinds.intake import NO_INTAKE, read_intakes
from matching.model.listing import Listing
from matching.model.rules import Rules
from storage.catalogue.collection import Catalogue
from storage.catalogue.reading import DocumentReader, Unreadable, text_of
from storage.connection import Document

CHUNK = 2_000


class Stored(NamedTuple):
    listing: Listing
    document_id: Any
    sheet_id: str
    """The id that it had in the sheet it was imported from."""


def stored_listings(catalogue: Catalogue, rules: Callable[[str], Rules]) -> tuple[list[Stored], list[str]]:
    """Every listing, and a line for each document that cannot be read."""
    stored, unreadable = [], []
    for source, document in catalogue.documents():
        own = document if catalogue.is_default else {}
        try:
            for listing in DocumentReader(catalogue.mapping, rules(source)).listings(document, source):
                # Wording that names no intake, such as "Any time", is not compared but is not lost either.
                listing = listing if listing.intake else listing._replace(intake=text_of(own.get("intake_term")))
                stored.append(Stored(listing, document["_id"], text_of(own.get("id"))))
        except Unreadable as cause:
            unreadable.append(f"{document['_id']}: {cause}")
    return stored, unreadable


def insert_listings(catalogue: Catalogue, listings: Sequence[Listing]) -> Iterator[int]:
    """Add single-intake listings to the default catalogue, yielding how many are in so far."""
    for start in range(0, len(listings), CHUNK):
        catalogue.insert(
            [_document(listing, catalogue.mapping.fields.values) for listing in listings[start : start + CHUNK]]
        )
        yield min(start + CHUNK, len(listings))


def overwrite_listings(catalogue: Catalogue, pairs: Sequence[tuple[Stored, Listing]]) -> None:
    """A blank erases nothing, aliases are only added to, and what a reviewer retired stays retired."""
    catalogue.overwrite(
        (
            old.document_id,
            dict(row.values)
            | {
                "aliases": list(dict.fromkeys(old.listing.aliases + row.aliases)),
                "active": old.listing.active and row.active,
            },
        )
        for old, row in pairs
    )


def _document(listing: Listing, fields: Iterable[str]) -> Document:
    year, month, term = next(iter(read_intakes(listing.intake)), NO_INTAKE._replace(term=listing.intake))
    return {
        **({"id": listing.id} if listing.id else {}),
        "source": listing.source,
        "name": listing.name,
        "intake_month": month,
        "intake_year": year,
        **({"intake_term": term} if term else {}),
        **{field: listing.values.get(field) for field in fields},
        "aliases": list(listing.aliases),
        "active": listing.active,
    }
