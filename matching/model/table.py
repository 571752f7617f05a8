"""Listings by column: the one form in which the engine takes them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any

from matching.model.listing import Listing


class ListingTable:
    def __init__(self, columns: Mapping[str, Sequence[Any]]) -> None:
        lengths = {len(column) for column in columns.values()}
        if len(lengths) > 1 or not columns.keys() <= set(Listing._fields):
            raise ValueError(f"Columns must be fields of a listing, and of one length: {list(columns)}")
        self.columns = columns
        """Only the columns that were given. The others hold `Listing`'s defaults."""
        self._length = max(lengths, default=0)

    @classmethod
    def of(cls, listings: Iterable[Listing]) -> "ListingTable":
        return cls(dict(zip(Listing._fields, zip(*listings, strict=True), strict=False)))

    @classmethod
    def from_columns(cls, columns: Mapping[str, Sequence[Any]]) -> "ListingTable":
        return cls(dict(columns))

    def column(self, field: str) -> Iterable[Any]:
        return self.columns[field] if field in self.columns else repeat(Listing._field_defaults[field], len(self))

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Listing]:
        return map(Listing, *map(self.column, Listing._fields))
