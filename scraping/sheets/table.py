"""A sheet's listings, held column by column. In this form they are cheap to divide and to send to another process."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

from matching.model.listing import Listing


@dataclass(frozen=True)
class ListingTable:
    columns: Mapping[str, Sequence[Any]]
    """By the name of a field, or of a part of `Listing`. Only the id is always there."""
    field_names: Sequence[str]

    def __len__(self) -> int:
        return len(self.columns["id"])

    def column(self, name: str) -> Sequence[Any]:
        """One that the table lacks is all blank."""
        return self.columns.get(name) or [Listing._field_defaults.get(name, "")] * len(self)

    def listings(self) -> list[Listing]:
        values: list[dict[str, str]] = [{} for _ in range(len(self))]
        for name in self.field_names:
            for own, text in zip(values, self.columns.get(name, ()), strict=False):
                if text:
                    own[name] = text
        given = {**self.columns, "values": values}
        parts = [given.get(name, repeat(default)) for name, default in Listing._field_defaults.items()]
        return list(map(Listing, *parts))

    def rows_by_source(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, source in enumerate(self.column("source")):
            rows[source].append(row)
        return dict(rows)

    def only(self, rows: Sequence[int]) -> "ListingTable":
        return replace(self, columns={name: [cells[row] for row in rows] for name, cells in self.columns.items()})

    def without(self, fields: Collection[str]) -> "ListingTable":
        return replace(self, columns={name: cells for name, cells in self.columns.items() if name not in fields})

    def with_source(self, source: str) -> "ListingTable":
        return replace(self, columns={**self.columns, "source": [source] * len(self)})


def joined(tables: Sequence[ListingTable]) -> ListingTable:
    names = {name for table in tables for name in table.columns}
    columns = {name: [cell for table in tables for cell in table.column(name)] for name in names}
    return replace(tables[0], columns=columns)
