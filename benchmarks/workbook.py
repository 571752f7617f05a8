"""The CPU time of writing a run's workbook, at two sizes to show how it grows."""

import random
import time

from matching.fields.registry import BUILT_IN
from matching.model.listing import Listing
from matching.model.result import Outcome, Result, Suggestion
from storage.workbook.run import WorkbookRow, run_workbook

SUBJECTS = ("Data", "Marine", "Public", "Applied", "Finance", "Law", "Health", "Design", "History", "Robotics")


def sample_rows(count: int) -> list[WorkbookRow]:
    """Seven in ten are matched, and the rest are split evenly. Every name, key and link is different."""
    choose = random.Random(1).choice
    rows = []
    for number in range(count):
        name = f"MSc {choose(SUBJECTS)} and {choose(SUBJECTS)} {number}"
        key = "".join(sorted(name.lower().split()))
        wordings = {
            "name": name,
            "url": f"https://university-{number % 400}.example/courses/{number}",
            "intake": choose(("September 2027", "January 2028", "May 2028")),
            "campus": choose(("City", "Harbour", "Online")),
            "study_mode": choose(("Full time", "Part time")),
            "duration": choose(("1 year", "18 months", "2 years")),
            "fee": f"£{choose(range(9_000, 40_000, 50)):,}",
        }
        source = f"university-{number % 400}"
        site = Listing.of(wordings, id=f"s{number}", source=source)
        stored = Listing.of(wordings, id=f"c{number}", source=source)
        match number % 10:
            case 0:
                stored = Listing.of(wordings | {"name": f"{name} (Hons)"}, id=stored.id, source=source)
                suggestion = Suggestion(stored, 92, "the catalogue adds 'Hons'", {})
                result = Result(Outcome.NEW, site, None, key, suggestions=(suggestion,), plausible=True)
            case 1:
                result = Result(Outcome.DELETED, None, stored, key)
            case 2:
                stored = Listing.of(wordings | {"fee": "£8,000"}, id=stored.id, source=source)
                changes = {"fee": ("£8,000", wordings["fee"])}
                result = Result(Outcome.MODIFIED, site, stored, key, matched_on=("name", "intake"), changes=changes)
            case _:
                result = Result(Outcome.MATCHED, site, stored, key, matched_on=("name", "intake", "campus"))
        rows.append(WorkbookRow(result, "" if result.outcome is Outcome.MATCHED else f"{number:024x}"))
    return rows


def measure(count: int) -> tuple[str, str]:
    rows = sample_rows(count)
    start = time.process_time()
    workbook = run_workbook("Benchmark", [], rows, BUILT_IN)
    seconds = time.process_time() - start
    return f"A workbook of {count:,} rows", f"{seconds:.1f} s of CPU, a file of {len(workbook) / 1e6:.1f} MB"


def run(quick: bool) -> list[tuple[str, str]]:
    return [measure(count) for count in ((1_000, 10_000) if quick else (10_000, 100_000))]


if __name__ == "__main__":
    for label, figure in run(quick=False):
        print(f"{label}: {figure}")
