"""A seeded soak: reviewers click and runs go on, against a real `intake serve`, while everything around it breaks.

    python -m benchmarks.soak --faults 200 --seed 1 [--mongod PATH]

It starts from a database of format 1, whose upgrade is among the things that are interrupted.
The seed fixes which faults come, in what order, and how the sites change. How they interleave is up to the machine.
"""

import argparse
import random
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.soaking.audit import audit, figures
from benchmarks.soaking.faults import UPGRADE, deal
from benchmarks.soaking.world import World


class Report(NamedTuple):
    struck: Counter[str]
    figures: dict[str, int]
    breaches: dict[str, list[str]]
    """For each promise, how it was broken."""
    seconds: float


def soak(world: World, faults: int, gap: float = 4) -> Report:
    """`gap` is the mean time between two faults that kill a process or break the socket."""
    started, struck = time.monotonic(), []
    hands = deal(faults, random.Random(world.seed))

    def inflict(lane, hand):
        pauses = random.Random(f"{world.seed} {lane}")
        for fault in hand:
            world.pause(pauses.uniform(0, 2 * gap if lane in ("machine", "workers") else gap / 4))
            if world.has_time() and fault.strike(world):
                struck.append(fault.name)
                print(f"{time.monotonic() - started:4.0f} s  {len(struck):4}  {fault.name}", file=sys.stderr)

    inflict(UPGRADE, hands.pop(UPGRADE, []))
    world.open_for_business()
    calm = threading.Event()
    with ThreadPoolExecutor(16) as pool:
        work = [pool.submit(task, calm) for task in (world.keep_running, world.keep_clicking, world.keep_clicking)]
        try:
            # On a slow machine a short soak could otherwise be over before there was anything to lose.
            world.wait_for(lambda: any(click.acknowledged for click in world.clicks))
            for lane in [pool.submit(inflict, *dealt) for dealt in hands.items()]:
                lane.result()
        finally:
            calm.set()
        for task in work:
            task.result()
    world.settle()
    return Report(Counter(struck), figures(world), audit(world), time.monotonic() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--mongod", help="a mongod binary; without it, the embedded database is used")
    parser.add_argument("--minutes", type=float, default=30, help="inflict no more faults after this long")
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="intake-soak-"))
    with World(options.seed, folder, options.mongod, options.minutes) as world:
        report = soak(world, options.faults)

    print(f"{report.struck.total()} faults in {report.seconds:.0f} s, seed {options.seed}")
    for name, count in [*sorted(report.struck.items()), *report.figures.items()]:
        print(f"{count:6,}  {name}")
    for promise, breaches in report.breaches.items():
        print(f"{len(breaches):6,}  {promise}", *breaches[:10], sep="\n        ")
    if any(report.breaches.values()) or report.struck.total() < options.faults:
        sys.exit(f"The soak failed, or ran out of time. The bot's log and database are in {folder}.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
