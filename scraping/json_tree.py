"""Walks parsed JSON, and spells the way to a value as JMESPath."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple


class Node(NamedTuple):
    value: Any
    path: tuple[str | int, ...] = ()
    """The keys and list positions that lead to it."""
    parent: "Node | None" = None

    @property
    def keys(self) -> list[str]:
        """Its path without the list positions."""
        return [key for key in self.path if isinstance(key, str)]

    @property
    def is_scalar(self) -> bool:
        """Text or a number, and not null, true or false."""
        return type(self.value) in (str, int, float)


def walk(
    value: Any, deepest: int, *, enter: Callable[[Node], bool] = lambda node: True, most_items: int | None = None
) -> Iterator[Node]:
    """The value and all that it holds, in the document's order, as far as paths of `deepest` steps.

    `enter` says whether to go into an object or list that has just been yielded. Of a list, `most_items` are visited.
    """
    waiting = [Node(value)]
    while waiting:
        node = waiting.pop()
        yield node
        if isinstance(node.value, dict | list) and len(node.path) < deepest and enter(node):
            children = [Node(child, (*node.path, key), node) for key, child in _children(node.value, most_items)]
            waiting += reversed(children)


def step(path: str, key: str) -> str:
    """The JMESPath of a key below `path`."""
    name = key if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) else json.dumps(key, ensure_ascii=False)
    return f"{path}.{name}" if path else name


def jmespath_of(node: Node) -> str:
    """It takes every item of a list, unless the list is the top value: such a row's cells go by position."""
    path = ""
    for key in node.path:
        if isinstance(key, str):
            path = step(path, key)
        elif path:
            path += "[]"
        else:
            path = f"[{key}]"
    return path


def _children(value: dict[str, Any] | list[Any], most_items: int | None) -> Iterable[tuple[str | int, Any]]:
    return value.items() if isinstance(value, dict) else enumerate(value[:most_items])
