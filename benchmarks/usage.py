"""What a process and its workers have cost, as Linux reports it."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

SAMPLE_SECONDS = 0.5


@dataclass
class Usage:
    seconds: float = 0
    cpu_seconds: float = 0
    peak_mib: float = 0

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of the bot's CPU), peak {self.peak_mib:,.0f} MiB"


@contextmanager
def measuring(pid: int) -> Iterator[Usage]:
    """The figures are complete once the block has ended. Memory that the processes share counts once."""
    usage, ended = Usage(), threading.Event()

    def watch_memory() -> None:
        while not ended.wait(SAMPLE_SECONDS):
            usage.peak_mib = max(usage.peak_mib, sum(map(_memory_mib, _family(pid))))

    threading.Thread(target=watch_memory, daemon=True).start()
    start, cpu_before = time.perf_counter(), sum(map(_cpu_seconds, _family(pid)))
    try:
        yield usage
    finally:
        ended.set()
    usage.seconds, usage.cpu_seconds = time.perf_counter() - start, sum(map(_cpu_seconds, _family(pid))) - cpu_before


def _family(pid: int) -> list[int]:
    parents = {int(path.name): _stat(int(path.name))[1] for path in Path("/proc").glob("[0-9]*")}
    family = [pid]
    for member in family:
        family += [child for child, parent in parents.items() if parent == str(member)]
    return family


def _stat(pid: int) -> list[str]:
    """The fields after the program's name, or zeros if the process has just gone."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return ["0"] * 15


def _cpu_seconds(pid: int) -> float:
    """Its own, and that of its children that have ended."""
    return sum(map(int, _stat(pid)[11:15])) / os.sysconf("SC_CLK_TCK")


def _memory_mib(pid: int) -> float:
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) / 1024
    return 0
