"""Runs the benchmarks and prints each figure: `python -m benchmarks [--quick] [NAME ...]`."""

import argparse
import os
import platform
from importlib import import_module

NAMES = ("start_up", "matching", "scraping", "workbook", "slack", "paced", "estate")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of: {', '.join(NAMES)}")
    parser.add_argument("--quick", action="store_true", help="small inputs, to check that the benchmarks work")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in arguments.names or NAMES:
        print(f"\n## {name}", flush=True)
        for label, figure in import_module(f"benchmarks.{name}").run(arguments.quick):
            print(f"{label}: {figure}", flush=True)


if __name__ == "__main__":
    main()
