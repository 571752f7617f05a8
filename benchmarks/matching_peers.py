"""Matching as one would do it with other tools. Each gives the pairs, their changes, and what is left of each side."""

import re
import sys
from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import pandas as pd

KEY = ["source", "key", "intake"]
OPTIONAL = ["campus", "study_mode", "duration"]
COMPARED = ["url", *OPTIONAL, "fee"]
_WORD = re.compile(r"\w+")


class Found(NamedTuple):
    pairs: pd.DataFrame
    """The site's columns end in _l, and the catalogue's in _r."""
    changes: Mapping[str, pd.DataFrame]
    """For each field, both ids and both wordings of the pairs that differ in it."""
    new: pd.DataFrame
    deleted: pd.DataFrame


def with_pandas(site: pd.DataFrame, catalogue: pd.DataFrame) -> Found:
    pairs, new, deleted = _merged(site, catalogue)
    return Found(pairs, _changes(pairs), new, deleted)


def with_datacompy(site: pd.DataFrame, catalogue: pd.DataFrame) -> Found:
    from datacompy import PandasCompare

    # A column that only one side has is carried along, and not compared.
    ours = _keyed(site).rename(columns={"id": "id_l", "name": "name_l"})
    theirs = _keyed(catalogue).rename(columns={"id": "id_r", "name": "name_r"})
    compared = PandasCompare(ours, theirs, join_columns=KEY, df1_name="l", df2_name="r")
    pairs = compared.intersect_rows
    changes = {field: pairs.loc[~pairs[f"{field}_match"], _columns_of(field)] for field in COMPARED}
    return Found(pairs, changes, compared.df1_unq_rows, compared.df2_unq_rows)


def with_splink(site: pd.DataFrame, catalogue: pd.DataFrame) -> Found:
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on

    settings = SettingsCreator(
        link_type="link_only",
        unique_id_column_name="id",
        blocking_rules_to_generate_predictions=[block_on(*KEY)],
        additional_columns_to_retain=COMPARED,
    )
    database = DuckDBAPI()
    tables = [
        database.register(_keyed(table), dataset_display_name=name) for name, table in (("a", site), ("b", catalogue))
    ]
    pairs = Linker(tables, settings, log_level=None).inference.deterministic_link().as_pandas_dataframe()
    return Found(pairs, _changes(pairs), _without(site, pairs["id_l"]), _without(catalogue, pairs["id_r"]))


def _keyed(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(key=["".join(sorted(_WORD.findall(name.lower()))) for name in table["name"].tolist()])


def _merged(site: pd.DataFrame, catalogue: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The pairs, and what is left of each side."""
    site, catalogue, found = _keyed(site), _keyed(catalogue), []
    for fields in (fields for size in (3, 2, 1, 0) for fields in combinations(OPTIONAL, size)):
        pairs = site.merge(catalogue, on=[*KEY, *fields], suffixes=("_l", "_r"))
        found.append(pairs.assign(**{f"{field}_{side}": pairs[field] for field in fields for side in "lr"}))
        site, catalogue = _without(site, pairs["id_l"]), _without(catalogue, pairs["id_r"])
    return pd.concat(found, ignore_index=True), site, catalogue


def _without(table: pd.DataFrame, ids: "pd.Series[str]") -> pd.DataFrame:
    # Where pyarrow is installed, pandas keeps text in a form for which `isin` is many times slower.
    return table[~table["id"].astype(object).isin(ids.astype(object))]


def _changes(pairs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {field: pairs.loc[pairs[f"{field}_l"] != pairs[f"{field}_r"], _columns_of(field)] for field in COMPARED}


def _columns_of(field: str) -> list[str]:
    return ["id_l", "id_r", f"{field}_l", f"{field}_r"]


if __name__ == "__main__":
    # The least that could stand in for `intake compare --json`: no values read, no suggestions and no groups.
    both, *others = _merged(*map(pd.read_csv, sys.argv[1:]))
    both = both[["source", "name_l", "id_l", "id_r", "key"]].assign(modified=both["fee_l"] != both["fee_r"])
    pd.concat([both, *others]).to_json(sys.stdout, orient="records")
