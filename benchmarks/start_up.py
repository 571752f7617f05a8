"""How long `intake --help` takes."""

import statistics
import subprocess
import sys
import time


def run(quick: bool) -> list[tuple[str, str]]:
    seconds = []
    for _ in range(3 if quick else 20):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "bot.cli", "--help"], check=True, capture_output=True)
        seconds.append(time.perf_counter() - start)
    return [("intake --help", f"{statistics.median(seconds):.2f} s (median of {len(seconds)})")]
