"""Matching against its peers, on generated listings: `python -m benchmarks.matching [--quick]`."""

import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from statistics import median_low
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeVar

import pandas as pd

from benchmarks.generate import Columns, listings, strangers, write_csv
from benchmarks.matching_peers import Found, with_datacompy, with_pandas, with_splink
from matching.model.listing import Listing
from matching.model.result import Result
from matching.reconcile import count_outcomes, reconcile

Row = tuple[str, str]
T = TypeVar("T")

PEERS = {"pandas": with_pandas, "datacompy": with_datacompy, "splink": with_splink}


class Totals(NamedTuple):
    """Shown beside each time, as a check that every tool did the whole job."""

    pairs: int
    changes: int
    new: int
    deleted: int

    def __str__(self) -> str:
        return ", ".join(f"{count:,} {what}" for what, count in self._asdict().items())


class Figures(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gib: float
    """The whole process's, input included."""
    totals: Totals

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s ({self.cpu_seconds:.3g} s CPU), {self.peak_gib:.2f} GiB; {self.totals}"


def run(quick: bool) -> list[Row]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        rows = [row for size in (400, 10_000, 150_000)[: 2 if quick else 3] for row in _against_peers(folder, size)]
        return [
            *rows,
            *_whole_command(folder, 20_000 if quick else 300_000),
            _strangers(folder, 2_000 if quick else 20_000),
        ]


def _against_peers(folder: Path, size: int) -> Iterator[Row]:
    inputs = [_apart(_write, folder, listings, size, seed) for seed in range(1, 2 if size > 10_000 else 8)]
    label = f"Matching {size:,} a side"
    ours, fastest = _apart(_measure, inputs, _as_listings, reconcile), float("inf")
    yield f"{label}: Intake Watcher", str(ours)
    for peer, work in PEERS.items():
        if find_spec(peer) is None:
            yield f"{label}: {peer}", "skipped, not installed"
            continue
        theirs = _apart(_measure, inputs, _as_frame, work)
        fastest = min(fastest, theirs.seconds)
        yield f"{label}: {peer}", str(theirs)
    yield f"{label}: speed against the fastest peer", f"{fastest / ours.seconds:.2f}x"


def _whole_command(folder: Path, size: int) -> Iterator[Row]:
    files = [str(file) for file in _apart(_write, folder, listings, size, 1)]
    ours = _command_seconds("-c", "from bot.cli.main import main; main()", "compare", *files, "--json")
    plain = _command_seconds("-m", "benchmarks.matching_peers", *files)
    yield (
        f"intake compare --json, {size:,} a side",
        f"{ours:.1f} s, {ours / plain:.2f} times plain pandas ({plain:.1f} s)",
    )


def _strangers(folder: Path, size: int) -> Row:
    inputs = [_apart(_write, folder, strangers, size, 1)]
    label = f"One source of {size:,} where nothing matches, with suggestions"
    return label, str(_apart(_measure, inputs, _as_listings, reconcile))


def _totals(found: Found | list[Result]) -> Totals:
    if isinstance(found, Found):
        return Totals(len(found.pairs), sum(map(len, found.changes.values())), len(found.new), len(found.deleted))
    counts, changes = count_outcomes(found), sum(len(result.changes) for result in found)
    return Totals(counts["matched"] + counts["modified"], changes, counts["new"], counts["deleted"])


def _as_frame(path: Path, rows: int | None) -> pd.DataFrame:
    return pd.read_csv(path, nrows=rows, keep_default_na=False)


def _as_listings(path: Path, rows: int | None) -> list[Listing]:
    frame = pd.read_csv(path, nrows=rows, keep_default_na=False, dtype=object)
    return [Listing.of(row, id=row.pop("id"), source=row.pop("source")) for row in frame.to_dict("records")]


def _write(folder: Path, generate: Callable[..., tuple[Columns, Columns]], size: int, seed: int) -> list[Path]:
    files = [folder / f"{side}-{seed}.csv" for side in ("site", "catalogue")]
    for file, columns in zip(files, generate(size, seed=seed), strict=True):
        write_csv(columns, file)
    return files


def _measure(
    inputs: list[list[Path]], load: Callable[[Path, int | None], T], work: Callable[[T, T], Found | list[Result]]
) -> Figures:
    """The median over the inputs. They all differ, so that no tool gains by remembering names.

    Loading each tool's own kind of table is not timed, and nor is a warm-up for imports.
    """
    work(*(load(file, 50) for file in inputs[0]))
    runs = []
    for files in inputs:
        sides = [load(file, None) for file in files]
        start, cpu_start = time.perf_counter(), time.process_time()
        found = work(*sides)
        runs.append((time.perf_counter() - start, time.process_time() - cpu_start, _totals(found)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (30 if sys.platform == "darwin" else 20)
    seconds, cpu_seconds, _ = median_low(runs)
    return Figures(seconds, cpu_seconds, peak, totals=runs[0][2])


def _apart(function: Callable[..., T], *arguments: object) -> T:
    """Call it in a new process, so that no other's memory or caches count."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _command_seconds(*arguments: str) -> float:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return time.perf_counter() - start

    return min(once(), once())


if __name__ == "__main__":
    for label, figure in run("--quick" in sys.argv):
        print(f"{label}: {figure}")
