"""A workbook of plain tables."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from numbers import Integral, Real

from storage.workbook.book import Book
from storage.workbook.cells import Column
from storage.workbook.links import is_web_address

Table = tuple[Sequence[str], Iterable[Sequence[object]]]


def tables_workbook(tables: Mapping[str, Table]) -> bytes:
    """One sheet for each (headers, rows). Numbers and dates stay what they are, and web addresses become links."""
    book = Book()
    for name, (headers, rows) in tables.items():
        columns = list(zip(*rows, strict=True)) or [()] * len(headers)
        book.add_table(
            name,
            [
                Column(header, list(map(plain_value, values)), has_links=any(map(is_web_address, values[:100])))
                for header, values in zip(headers, columns, strict=True)
            ],
        )
    return book.to_bytes()


def plain_value(value: object) -> Hashable:
    match value:
        case str() | None | Decimal():
            return value
        case bool():
            return "yes" if value else "no"
        case _ if value != value:  # NaN and NaT, pandas' blanks.
            return None
        case date():
            return value
        case Integral():
            return int(value)
        case Real():
            return float(value)
    return str(value)
