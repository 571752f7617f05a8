"""Keys, matching and differences as one would do them with other tools. Each returns how many pairs it found."""

import re
import sys
from itertools import combinations

import pandas as pd

KEY = ["source", "key", "intake"]
OPTIONAL = ["campus", "study_mode", "duration"]
COMPARED = ["url", *OPTIONAL, "fee"]
_WORD = re.compile(r"\w+")


def _keyed(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(key=["".join(sorted(_WORD.findall(name.lower()))) for name in table["name"].tolist()])


def _merged(site: pd.DataFrame, catalogue: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The pairs, and what is left of each side."""
    site, catalogue, found = _keyed(site), _keyed(catalogue), []
    for fields in (fields for size in (3, 2, 1, 0) for fields in combinations(OPTIONAL, size)):
        pairs = site.merge(catalogue, on=[*KEY, *fields], suffixes=("", "_old"))
        differs = [pairs[field] != pairs[f"{field}_old"] for field in COMPARED if field not in fields]
        found.append(pairs[["source", "name", "key", "id", "id_old"]].assign(modified=sum(differs) > 0))
        site, catalogue = site[~site["id"].isin(pairs["id"])], catalogue[~catalogue["id"].isin(pairs["id_old"])]
    return pd.concat(found), site, catalogue


def with_pandas(site: pd.DataFrame, catalogue: pd.DataFrame) -> int:
    return len(_merged(site, catalogue)[0])


def with_datacompy(site: pd.DataFrame, catalogue: pd.DataFrame) -> int:
    from datacompy import PandasCompare

    sides = (_keyed(table).drop(columns=["id", "name"]) for table in (site, catalogue))
    return len(PandasCompare(*sides, join_columns=KEY).intersect_rows)


def with_splink(site: pd.DataFrame, catalogue: pd.DataFrame) -> int:
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on

    settings = SettingsCreator(
        link_type="link_only",
        unique_id_column_name="id",
        blocking_rules_to_generate_predictions=[block_on(*KEY)],
        additional_columns_to_retain=COMPARED,
    )
    database = DuckDBAPI()
    linker = Linker([database.register(_keyed(table)) for table in (site, catalogue)], settings, log_level=None)
    pairs = linker.inference.deterministic_link().as_pandas_dataframe()
    return len(pairs.assign(modified=sum(pairs[f"{field}_l"] != pairs[f"{field}_r"] for field in COMPARED) > 0))


if __name__ == "__main__":
    # The least that could stand in for `intake compare --json`: no values read, no suggestions and no groups.
    pd.concat(_merged(*map(pd.read_csv, sys.argv[1:]))).to_json(sys.stdout, orient="records")
