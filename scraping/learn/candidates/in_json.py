"""JMESPaths to every value of a JSON record."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

from scraping.json_tree import step

DEEPEST = 12
LONGEST_LIST = 30
MOST_PATHS = 8

_TELLING = re.compile(r"[^\W\d](?:[^\W\d]|[ /()-]){0,40}")


class Leaf(NamedTuple):
    text: str
    paths: list[tuple[str, float]]
    """The ways to it, each with a cost."""


def leaves(value: Any, paths: list[tuple[str, float]] | None = None, depth: int = 0) -> Iterator[Leaf]:
    paths = sorted(paths or [("", 0)], key=lambda path: path[1])[:MOST_PATHS]
    if depth > DEEPEST:
        return
    if isinstance(value, dict):
        for key, child in value.items():
            # A key with a number in it is often the course's own id.
            ways = [(f"{path}.*" if path else "*", cost + 1) for path, cost in paths if re.search(r"\d", key)]
            extra_cost = 1.5 if ways else 0
            ways += [(step(path, key), cost + extra_cost) for path, cost in paths]
            yield from leaves(child, ways, depth + 1)
    elif isinstance(value, list):
        if value and all(type(each) is str for each in value):
            yield Leaf(", ".join(value), paths)
        for number, child in enumerate(value[:LONGEST_LIST]):
            picks = [("[]", 0.1), *_filters(child), (f"[{number}]", 4)]
            yield from leaves(
                child, [(path + pick, cost + more) for path, cost in paths for pick, more in picks], depth + 1
            )
    elif type(value) in (str, int, float):
        yield Leaf(str(value), paths)


def _filters(record: Any) -> list[tuple[str, float]]:
    """Ways to pick the record from its list by what it says of itself, such as its audience."""
    if not isinstance(record, dict):
        return []
    words = [(key, text) for key, text in record.items() if isinstance(text, str) and _TELLING.fullmatch(text)]
    tests = [f"{step('', key)}=='{text}'" for key, text in words[:4]]
    pairs = [(f"[?{one} && {other}]", 0.5) for one, other in combinations(tests, 2)]
    return [(f"[?{test}]", 0.3) for test in tests] + pairs
