"""Exports the catalogue as a file that reads back as the same listings, and its changes as lines of JSON."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import orjson
from bson import Binary, DBRef
from bson.binary import UUID_SUBTYPE

from matching.errors import BadInput
from matching.fields.field import Field
from matching.fields.registry import Fields
from matching.model.listing import Listing
from matching.rules import Rules
from storage.catalogue.bulk import Stored, stored_listings
from storage.catalogue.collection import Catalogue

SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl")

_FIRST_FIELDS = ("url", "campus", "study_mode", "duration", "fee")
"""Programs may read these columns by their places, so declaring a field does not move them."""
_FORMULA = re.compile(r"'*\s*[-=+@]")


def exported_listings(
    catalogue: Catalogue, rules: Callable[[str], Rules], source: str
) -> tuple[list[Listing], list[str]]:
    """The catalogue, and a line for each document that could not be read."""
    stored, unreadable = stored_listings(catalogue, rules)
    wanted = [one for one in stored if source.casefold() in ("", one.listing.source.casefold())]
    if source and not wanted:
        raise BadInput(f"The catalogue has no listing of a source called “{source}”.")
    clashing = _clashing_ids(wanted)
    return [
        one.listing._replace(id=one.sheet_id)
        if one.sheet_id and (one.listing.source, one.sheet_id) not in clashing
        else one.listing
        for one in wanted
    ], unreadable


def export_listings(listings: Sequence[Listing], suffix: str, fields: Fields) -> bytes:
    match suffix.lower():
        case ".csv":
            return _delimited(_columns(listings, fields), ",")
        case ".tsv":
            return _delimited(_columns(listings, fields), "\t")
        case ".xlsx":
            return _workbook(_columns(listings, fields), fields)
        case ".json":
            return b"[\n" + b",\n".join(_json(listing, fields) for listing in listings) + b"\n]\n"
        case ".jsonl":
            return b"".join(_json(listing, fields) + b"\n" for listing in listings)
    raise BadInput(f"The file's name must end in one of {', '.join(SUFFIXES)}.")


def json_line(values: Mapping[str, object]) -> bytes:
    """MongoDB's own types, such as an ObjectId or a decimal, become text."""
    return orjson.dumps(values, default=_as_text, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z)


def _clashing_ids(stored: Sequence[Stored]) -> set[tuple[str, str]]:
    """Within a source of one sheet, only the intakes of one course may share an id. These came from several sheets."""
    named = {(one.listing.source, one.sheet_id, one.listing.name) for one in stored}
    names = Counter((source, sheet_id) for source, sheet_id, _ in named)
    intakes = Counter((one.listing.source, one.sheet_id, one.listing.intake) for one in stored)
    return {key[:2] for counts in (names, intakes) for key, count in counts.items() if count > 1}


def _as_text(value: object) -> object:
    if isinstance(value, DBRef):
        return dict(value.as_doc())
    if isinstance(value, Binary) and value.subtype == UUID_SUBTYPE:
        return str(value.as_uuid())
    return value.hex() if isinstance(value, bytes) else str(value)


def _texts(listing: Listing, fields: Fields) -> dict[str, str]:
    own = {"id": listing.id, "source": listing.source, "name": listing.name, "intake": listing.intake}
    return own | {name: listing.value(name) for name in dict.fromkeys((*_FIRST_FIELDS, *fields.names))}


def _json(listing: Listing, fields: Fields) -> bytes:
    return orjson.dumps(_texts(listing, fields) | {"aliases": listing.aliases, "active": listing.active})


def _columns(listings: Sequence[Listing], fields: Fields) -> dict[str, list[str]]:
    """Each alias has a column of its own, so that no mark within a name can split it."""
    rows = [_texts(listing, fields) for listing in listings]
    columns = {header: [row[header] for row in rows] for header in _texts(Listing(), fields)}
    for at in range(max([2, *(len(listing.aliases) for listing in listings)])):
        columns[f"alias_{at + 1}"] = [each.aliases[at] if at < len(each.aliases) else "" for each in listings]
    return columns | {"active": ["yes" if listing.active else "no" for listing in listings]}


def _delimited(columns: dict[str, list[str]], separator: str) -> bytes:
    text = io.StringIO()
    # Quoted, so that a program that also splits on semicolons finds no formula in "a;=b".
    writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL)
    writer.writerow(columns)
    writer.writerows(zip(*(map(_never_a_formula, values) for values in columns.values()), strict=True))
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to know UTF-8.


def _never_a_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _workbook(texts: dict[str, list[str]], fields: Fields) -> bytes:
    from storage.workbook.book import Book
    from storage.workbook.cells import MAX_CHARACTERS, Column, is_overlong

    columns = []
    for header, values in texts.items():
        for listing_id, value in zip(texts["id"], values, strict=True):
            if is_overlong(value):
                raise BadInput(
                    f"The {header} of listing {listing_id} is over the {MAX_CHARACTERS:,} characters that "
                    "Excel holds in a cell. Export to .csv or .json, which lose nothing."
                )
        cells = [_cell(fields[header], text) for text in values] if header in fields else values
        columns.append(Column(header, cells, has_links=header in fields.links))
    book = Book()
    book.add_table("Listings", columns)
    return book.to_bytes()


def _cell(field: Field, text: str) -> int | str:
    """Only a whole number is sure to read back as the text that it was."""
    return int(text) if re.fullmatch("[1-9][0-9]{0,11}", text) and field.as_cell(text) is not None else text
