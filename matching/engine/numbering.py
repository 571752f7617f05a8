"""Turning values into small integers, equal exactly where the values are."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import count
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Objects = NDArray[np.object_]
T = TypeVar("T", bound=Hashable)

BATCH = 2_000


def number(values: Iterable[T]) -> tuple[Ints, list[T]]:
    """Each value's number, and the distinct values that the numbers index."""
    # Not pandas.factorize, which reads a string only up to its first NUL.
    numbers: dict[T, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, values), np.int64), list(numbers)


def number_many(values: Objects) -> tuple[Ints, list[Any]]:
    """`number` for values that are mostly distinct, where a dictionary would outgrow the processor's cache."""
    numbers = combine(np.fromiter(map(hash, values), np.int64))
    places = examples(numbers)
    if differ(values, np.arange(len(values)), places[numbers]).any():
        return number(values)  # Two values share a hash.
    return numbers, values[places].tolist()


def differ(values: Objects, one: Ints, other: Ints) -> Flags:
    """Whether the values at each two places are unequal."""
    unequal = one != other
    for batch in batches(np.flatnonzero(unequal)):
        unequal[batch] = values[one[batch]] != values[other[batch]]
    return np.asarray(unequal)


def batches(places: Ints) -> Iterator[Ints]:
    """Runs short enough for their objects to stay in the processor's cache."""
    return (places[start : start + BATCH] for start in range(0, len(places), BATCH))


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


def expand(items: Ints, lengths: Ints) -> Ints:
    """Where item `i` has `lengths[i]` parts, all stored end to end: the places of the parts of these items."""
    starts: Ints = (np.cumsum(lengths) - lengths)[items]
    counts = lengths[items]
    if (counts == 1).all():
        return starts
    return np.asarray(np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum()))


def objects(values: Iterable[object]) -> Objects:
    return np.fromiter(values, object)
