"""Writes listings as a file that reads back as the same listings."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

import orjson

from matching.errors import BadInput
from matching.model.listing import DATA_POINTS, Listing

SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl")

_TEXT_FIELDS = ("id", "source", "name", "intake", *DATA_POINTS)
_FORMULA = re.compile(r"'*\s*[-=+@]")


def export_listings(listings: Iterable[Listing], suffix: str) -> bytes:
    match suffix.lower():
        case ".csv":
            return _delimited(list(listings), ",")
        case ".tsv":
            return _delimited(list(listings), "\t")
        case ".xlsx":
            return _workbook(list(listings))
        case ".json":
            return b"[\n" + b",\n".join(map(_json, listings)) + b"\n]\n"
        case ".jsonl":
            return b"".join(_json(listing) + b"\n" for listing in listings)
    raise BadInput(f"The file's name must end in one of {', '.join(SUFFIXES)}.")


def _json(listing: Listing) -> bytes:
    return orjson.dumps({field: getattr(listing, field) for field in (*_TEXT_FIELDS, "aliases", "active")})


def _columns(listings: Sequence[Listing]) -> dict[str, list[str]]:
    """Each alias has a column of its own, so that no mark within a name can split it."""
    columns = {field: [getattr(listing, field) for listing in listings] for field in _TEXT_FIELDS}
    for at in range(max([2, *(len(listing.aliases) for listing in listings)])):
        columns[f"alias_{at + 1}"] = [each.aliases[at] if at < len(each.aliases) else "" for each in listings]
    return columns | {"active": ["yes" if listing.active else "no" for listing in listings]}


def _delimited(listings: Sequence[Listing], separator: str) -> bytes:
    columns = _columns(listings)
    text = io.StringIO()
    # Quoted, so that a program that also splits on semicolons finds no formula in "a;=b".
    writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL)
    writer.writerow(columns)
    writer.writerows(zip(*(map(_never_a_formula, values) for values in columns.values()), strict=True))
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to know UTF-8.


def _never_a_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _workbook(listings: Sequence[Listing]) -> bytes:
    from storage.workbook.book import Book
    from storage.workbook.cells import MAX_CHARACTERS, Column, is_overlong

    columns = {
        header: Column(header, values, has_links=header == "url") for header, values in _columns(listings).items()
    }
    for header, column in columns.items():
        for listing, value in zip(listings, column.values, strict=True):
            if is_overlong(str(value)):
                raise BadInput(
                    f"The {header} of listing {listing.id} is over the {MAX_CHARACTERS:,} characters that "
                    "Excel holds in a cell. Export to .csv or .json, which lose nothing."
                )
    fees = [int(each.fee) if re.fullmatch("[1-9][0-9]{0,11}", each.fee) else each.fee for each in listings]
    book = Book()
    book.add_table("Listings", list((columns | {"fee": Column("fee", fees)}).values()))
    return book.to_bytes()
