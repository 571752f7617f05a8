"""Turning values into small integers, equal exactly where the values are."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Objects = NDArray[np.object_]
T = TypeVar("T", bound=Hashable)


def number(values: Iterable[T]) -> tuple[Ints, list[T]]:
    """Each value's number, and the distinct values that the numbers index."""
    # Not pandas.factorize, which reads a string only up to its first NUL.
    numbers: dict[T, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, values), np.int64), list(numbers)


def combine(first: Ints, *others: Ints) -> Ints:
    """One number for each distinct combination of the columns, counted from 0 in order of appearance."""
    for other in others:
        size = int(other.max(initial=0)) + 1
        if int(first.max(initial=0)) >= 2**62 // size:
            first = combine(first)
        first = first * size + other
    return pd.factorize(first)[0]


def examples(numbers: Ints) -> Ints:
    """For each number, one place that holds it."""
    places = np.zeros(numbers.max(initial=-1) + 1, np.int64)
    places[numbers] = np.arange(len(numbers))
    return places


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges `start` to `start + length`, one after another."""
    ends = np.cumsum(lengths)
    return np.repeat(starts - (ends - lengths), lengths) + np.arange(ends[-1] if len(ends) else 0)


def expand(numbers: Ints, lengths: Ints) -> Ints:
    """Where items have `lengths` parts, stored end to end: the places of the parts of the items in `numbers`."""
    return spans((np.cumsum(lengths) - lengths)[numbers], lengths[numbers])


def objects(values: Iterable[object]) -> Objects:
    return np.fromiter(values, object)
