"""Listings held column by column, so that each distinct wording is kept, read and sent to a worker once."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count, repeat
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from matching.model.listing import Listing

Numbers = NDArray[np.intp]
Flags = NDArray[np.bool_]

_PARTS = {name: default for name, default in Listing._field_defaults.items() if name != "values"}


@dataclass(slots=True, eq=False)
class Column:
    codes: Numbers
    """For each row, where its cell is in `distinct`. Equal cells have equal codes."""
    distinct: NDArray[np.object_]

    @classmethod
    def of(cls, cells: Iterable[Hashable]) -> "Column":
        codes: dict[Hashable, int] = defaultdict(count().__next__)
        return cls(np.fromiter(map(codes.__getitem__, cells), dtype=np.intp), np.fromiter(codes, dtype=object))

    @classmethod
    def filled(cls, cell: Hashable, size: int) -> "Column":
        return cls(np.zeros(size, dtype=np.intp), np.fromiter([cell], dtype=object))

    @classmethod
    def joined(cls, columns: Sequence["Column"]) -> "Column":
        """One below the other."""
        shared = cls.of(chain.from_iterable(column.distinct.tolist() for column in columns))
        codes, start = [], 0
        for column in columns:
            codes.append(shared.codes[start + column.codes])
            start += len(column.distinct)
        return cls(np.concatenate(codes), shared.distinct)

    def cells(self) -> list[Any]:
        cells: list[Any] = self.distinct[self.codes].tolist()
        return cells

    def take(self, rows: Numbers | Flags) -> "Column":
        return Column(self.codes[rows], self.distinct)

    def map(self, read: Callable[[Any], Hashable]) -> "Column":
        return Column.of([read(cell) for cell in self.distinct]).take(self.codes)

    def where(self, test: Callable[[Any], object]) -> Flags:
        return np.array([bool(test(cell)) for cell in self.distinct], dtype=bool)[self.codes]

    def trimmed(self) -> "Column":
        """Without the cells that only other rows of its table had."""
        codes, used = pd.factorize(self.codes)
        return Column(codes, self.distinct[used])

    def rows_by_cell(self) -> dict[Any, Numbers]:
        """In the order in which the cells first come."""
        own = self.trimmed()
        ends = np.cumsum(np.bincount(own.codes))
        return dict(zip(own.distinct, np.split(np.argsort(own.codes, kind="stable"), ends), strict=False))


@dataclass(slots=True, eq=False)
class ListingTable:
    """Some rows of a set of columns. Taking fewer rows copies no column."""

    rows: Numbers
    field_names: Sequence[str]
    _parts: dict[str, Column] = field(default_factory=dict)
    _values: dict[str, Column] = field(default_factory=dict)
    _listings: Sequence[Listing] = ()
    """If it was made of listings, those. Their columns are made when they are first needed."""

    @classmethod
    def of(cls, listings: Sequence[Listing]) -> "ListingTable":
        field_names = {name for listing in listings for name in listing.values}
        return cls(np.arange(len(listings)), sorted(field_names), _listings=listings)

    @classmethod
    def of_columns(cls, columns: Mapping[str, Column], field_names: Iterable[str]) -> "ListingTable":
        """Each is named for a field, or for a part of `Listing`. Only the id must be there."""
        values = {name: columns[name] for name in field_names if name in columns}
        parts = {name: column for name, column in columns.items() if name in _PARTS and name not in values}
        return cls(np.arange(len(columns["id"].codes)), list(values), parts, values)

    @classmethod
    def joined(cls, tables: Sequence["ListingTable"], field_names: Sequence[str]) -> "ListingTable":
        parts = {name: Column.joined([table.part(name) for table in tables]) for name in _PARTS}
        values = {name: Column.joined([table.value(name) for table in tables]) for name in field_names}
        return cls.of_columns(parts | values, field_names)

    def __len__(self) -> int:
        return len(self.rows)

    def part(self, name: str) -> Column:
        """One of the parts that every listing has, such as its name or its aliases."""
        if self._listings and name not in self._parts:
            self._parts[name] = Column.of([getattr(listing, name) for listing in self._listings])
        return self._parts[name].take(self.rows) if name in self._parts else Column.filled(_PARTS[name], len(self))

    def value(self, name: str) -> Column:
        """A field's wordings."""
        if name not in self.field_names:
            return Column.filled("", len(self))
        if name not in self._values:
            self._values[name] = Column.of([listing.values.get(name, "") for listing in self._listings])
        return self._values[name].take(self.rows)

    def listings(self) -> list[Listing]:
        if self._listings or not len(self):
            return [self._listings[row] for row in self.rows.tolist()]
        values: list[dict[str, str]] = [{} for _ in range(len(self))]
        for name in self.field_names:
            for own, text in zip(values, self.value(name).cells(), strict=True):
                if text:
                    own[name] = text
        given = {name: self.part(name).cells() for name in self._parts} | {"values": values}
        parts = [given.get(name, repeat(default)) for name, default in Listing._field_defaults.items()]
        return list(map(Listing, *parts))

    def take(self, rows: Numbers | Flags) -> "ListingTable":
        return ListingTable(self.rows[rows], self.field_names, self._parts, self._values, self._listings)

    def trimmed(self) -> "ListingTable":
        """With columns of its own, which hold nothing of the other rows. In this form it is sent to a worker."""
        if self._listings:
            return ListingTable.of(self.listings())
        parts = {name: self.part(name).trimmed() for name in self._parts}
        values = {name: self.value(name).trimmed() for name in self.field_names}
        return ListingTable(np.arange(len(self)), self.field_names, parts, values)

    def without(self, fields: Collection[str]) -> "ListingTable":
        return replace(self, field_names=[name for name in self.field_names if name not in fields])

    def with_source(self, source: str) -> "ListingTable":
        """For comparing. Any listings that it was made of stay as they are."""
        column = Column.filled(source, self.rows.max(initial=-1) + 1)
        return replace(self, _parts={**self._parts, "source": column})
