"""Writing a run's workbook, beside `DataFrame.to_excel` of the same cells."""

import io
import random
import time
from collections.abc import Callable
from functools import partial

import pandas as pd

from matching.model.listing import Listing
from matching.model.result import Outcome, Result, Suggestion
from storage.workbook.run import run_workbook

SUBJECTS = ("Data", "Marine", "Public", "Applied", "Finance", "Law", "Health", "Design", "History", "Robotics")


def sample_rows(count: int) -> list[tuple[Result, str]]:
    """Seven in ten are matched, and the rest are split evenly. Every name, key and link is different."""
    choose = random.Random(1).choice
    rows = []
    for number in range(count):
        name = f"MSc {choose(SUBJECTS)} and {choose(SUBJECTS)} {number}"
        key = "".join(sorted(name.lower().split()))
        site = Listing(
            id=f"s{number}",
            source=f"university-{number % 400}",
            name=name,
            url=f"https://university-{number % 400}.example/courses/{number}",
            intake=choose(("September 2027", "January 2028", "May 2028")),
            campus=choose(("City", "Harbour", "Online")),
            study_mode=choose(("Full time", "Part time")),
            duration=choose(("1 year", "18 months", "2 years")),
            fee=f"£{choose(range(9_000, 40_000, 50)):,}",
        )
        stored = site._replace(id=f"c{number}")
        match number % 10:
            case 0:
                suggestion = Suggestion(stored._replace(name=f"{name} (Hons)"), 92, "the catalogue adds 'Hons'", {})
                result = Result(Outcome.NEW, site, None, key, suggestions=(suggestion,), plausible=True)
            case 1:
                result = Result(Outcome.DELETED, None, stored, key)
            case 2:
                stored, changes = stored._replace(fee="£8,000"), {"fee": ("£8,000", site.fee)}
                result = Result(Outcome.MODIFIED, site, stored, key, matched_on=("name", "intake"), changes=changes)
            case _:
                result = Result(Outcome.MATCHED, site, stored, key, matched_on=("name", "intake", "campus"))
        rows.append((result, "" if result.outcome is Outcome.MATCHED else f"{number:024x}"))
    return rows


def to_excel(tables: dict[str, pd.DataFrame]) -> None:
    with pd.ExcelWriter(io.BytesIO(), engine="openpyxl") as writer:
        for name, table in tables.items():
            table.to_excel(writer, sheet_name=name, index=False)


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def run(quick: bool) -> list[tuple[str, str]]:
    count = 10_000 if quick else 100_000
    write = partial(run_workbook, "Benchmark", [], sample_rows(count))
    ours = cpu_seconds(write)
    tables = pd.read_excel(io.BytesIO(write()), sheet_name=None, engine="calamine")
    theirs = cpu_seconds(partial(to_excel, tables))
    figure = f"{ours:.2f} s of CPU, {theirs / ours:.1f} times as fast as DataFrame.to_excel ({theirs:.2f} s)"
    return [(f"A workbook of {count:,} rows", figure)]


if __name__ == "__main__":
    for label, figure in run(quick=False):
        print(f"{label}: {figure}")
