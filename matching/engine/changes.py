"""Which data points of the matched pairs have changed."""

import numpy as np

from matching.engine.numbering import Flags, Ints, combine, examples
from matching.engine.rows import Rows
from matching.fields.values import is_change
from matching.model.listing import DATA_POINTS


def changed_fields(rows: Rows, site: Ints, catalogue: Ints) -> dict[str, Flags]:
    """For each data point, which of the pairs it changed in. Each distinct pair of wordings is read once."""
    return {field: _changed(rows, field, site, catalogue) for field in DATA_POINTS if rows.has(field)}


def _changed(rows: Rows, field: str, site: Ints, catalogue: Ints) -> Flags:
    changed: Flags = rows.differ(field, site, catalogue)
    site, catalogue = site[changed], catalogue[changed]
    values = [(field, catalogue), (field, site)]
    if field == "duration":
        values += [("study_mode", site), ("study_mode", catalogue)]
    cases = combine(*(rows.numbers(*value)[0] for value in values))
    example = examples(cases)
    verdicts = (
        is_change(field, old, new, rows.rules, next(filter(None, modes), ""))
        for old, new, *modes in zip(*(rows.cells(name, side[example]) for name, side in values), strict=True)
    )
    changed[changed.copy()] = np.fromiter(verdicts, bool)[cases]
    return changed
