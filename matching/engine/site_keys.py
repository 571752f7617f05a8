"""A site listing's identity from one run to the next, which no row number or fee change disturbs."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from hashlib import blake2b

import numpy as np

from matching.engine.numbering import Ints, objects
from matching.engine.rows import Rows
from matching.fields.values import match_value, normalise
from matching.model.listing import KEY_FIELDS


def site_keys(rows: Rows) -> list[str]:
    """The key of each site row. Rows that agree on every key field are told apart by as little as it takes."""
    site = np.flatnonzero(rows.on_site)

    def normalised(field: str, chosen: Ints) -> list[str]:
        numbers, texts = rows.numbers(field, chosen)
        return list(objects(match_value(field, text, rows.rules) for text in texts)[numbers])

    def worded(*fields: str) -> Callable[[Ints], list[str]]:
        return lambda chosen: list(map(_digest, zip(*(rows.cells(field, chosen) for field in fields), strict=True)))

    columns = [
        normalised("name", site),
        rows.column("intake", site),
        *(normalised(field, site) for field in KEY_FIELDS),
    ]
    keys = ["|".join(values) for values in zip(*columns, strict=True)]
    nameless = site[~rows.named[site]]
    for row, url in zip(nameless.tolist(), rows.cells("url", nameless), strict=True):
        keys[row] += normalise("url", url)
    sets = _same_key(site[rows.active[site]].tolist(), [*zip(rows.source[site].tolist(), keys, strict=True)])
    for read in (
        lambda chosen: normalised("url", chosen),
        worded("name"),
        worded("url", *KEY_FIELDS),
        lambda chosen: normalised("fee", chosen),
        worded("intake", "fee"),
    ):
        members = [row for rows_alike in sets for row in rows_alike]
        values = dict(zip(members, read(np.array(members, np.int64)), strict=True))
        for rows_alike in sets:
            if len({values[row] for row in rows_alike}) > 1:
                for row in rows_alike:
                    keys[row] += f"|{values[row]}"
        sets = [smaller for rows_alike in sets for smaller in _same_key(rows_alike, keys)]
    return keys


def _same_key(rows: list[int], keys: Sequence[object]) -> list[list[int]]:
    alike = defaultdict(list)
    for row in rows:
        alike[keys[row]].append(row)
    return [members for members in alike.values() if len(members) > 1]


def _digest(values: tuple[str, ...]) -> str:
    return blake2b(ascii(values).encode(), digest_size=8).hexdigest()
