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
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeVar

import pandas as pd

from benchmarks.generate import Columns, listings, strangers, write_csv
from benchmarks.matching_peers import with_datacompy, with_pandas, with_splink
from matching.model.listing import Listing
from matching.reconcile import reconcile

Row = tuple[str, str]
T = TypeVar("T")

PEERS = {"pandas": with_pandas, "datacompy": with_datacompy, "splink": with_splink}
SIDES = ("site.csv", "catalogue.csv")


class Figures(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gib: float
    """The whole process's, input included."""
    found: int

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s ({self.cpu_seconds:.3g} s CPU), {self.peak_gib:.2f} GiB"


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
    _apart(_write, folder, listings, size)
    repeats, label = 1 if size > 10_000 else 7, f"Matching {size:,} a side"
    ours, fastest = _apart(_measure, folder, _as_listings, _match, repeats), float("inf")
    yield f"{label}: Intake Watcher", f"{ours}, {ours.found:,} pairs"
    for peer, work in PEERS.items():
        if find_spec(peer) is None:
            yield f"{label}: {peer}", "skipped, not installed"
            continue
        theirs = _apart(_measure, folder, _as_frame, work, repeats)
        fastest = min(fastest, theirs.seconds)
        yield f"{label}: {peer}", f"{theirs}, {theirs.found:,} pairs"
    yield f"{label}: speed against the fastest peer", f"{fastest / ours.seconds:.1f}x"


def _whole_command(folder: Path, size: int) -> Iterator[Row]:
    _apart(_write, folder, listings, size)
    files = [str(folder / side) for side in SIDES]
    ours = _command_seconds("-c", "from bot.cli.main import main; main()", "compare", *files, "--json")
    plain = _command_seconds("-m", "benchmarks.matching_peers", *files)
    yield (
        f"intake compare --json, {size:,} a side",
        f"{ours:.1f} s, {ours / plain:.2f} times plain pandas ({plain:.1f} s)",
    )


def _strangers(folder: Path, size: int) -> Row:
    _apart(_write, folder, strangers, size)
    label = f"One source of {size:,} where nothing matches, with suggestions"
    return label, str(_apart(_measure, folder, _as_listings, _advise, 1))


def _match(site: list[Listing], catalogue: list[Listing]) -> int:
    return sum(bool(result.site and result.catalogue) for result in reconcile(site, catalogue))


def _advise(site: list[Listing], catalogue: list[Listing]) -> int:
    return sum(len(result.suggestions) for result in reconcile(site, catalogue))


def _as_frame(path: Path, rows: int | None) -> pd.DataFrame:
    return pd.read_csv(path, nrows=rows, keep_default_na=False)


def _as_listings(path: Path, rows: int | None) -> list[Listing]:
    frame = pd.read_csv(path, nrows=rows, keep_default_na=False, dtype=object)
    return [Listing.of(row, id=row.pop("id"), source=row.pop("source")) for row in frame.to_dict("records")]


def _write(folder: Path, generate: Callable[[int], tuple[Columns, Columns]], size: int) -> None:
    for side, columns in zip(SIDES, generate(size), strict=True):
        write_csv(columns, folder / side)


def _measure(folder: Path, load: Callable[[Path, int | None], T], work: Callable[[T, T], int], repeats: int) -> Figures:
    """The best of the repeats, after a warm-up for imports. Each tool starts from its own kind of table, untimed."""
    work(*(load(folder / side, 50) for side in SIDES))
    times = []
    for _ in range(repeats):
        sides = [load(folder / side, None) for side in SIDES]
        start, cpu_start = time.perf_counter(), time.process_time()
        found = work(*sides)
        times.append((time.perf_counter() - start, time.process_time() - cpu_start))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (30 if sys.platform == "darwin" else 20)
    return Figures(*min(times), peak, found)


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
