"""Finds the values of given ranks in ranges that span chunks, from counts alone.

Number a type's values in order, from 0. Each pass settles a few more leading bits of the wanted
value's number: every chunk counts its values up to each possible next digit, and the sums show
which digit holds the rank. So the number of passes follows the type's width, whatever the data.

Once the value is known, each chunk counts how often it holds it. Equal values are ordered by
position, so that tells which chunk has the element and its rank there, and that chunk selects it.
A range within one chunk needs only this last step.
"""

from __future__ import annotations

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ordstat._dask.tallies import Parts, Tally, count_at_most, select
from ordstat._values.column import UINT64, Array, DType, Integers, widest_type

_FEWEST_BITS, _MOST_BITS = 4, 16
_FEWEST_COUNTS, _MOST_COUNTS = 1 << 16, 1 << 21


class Digit(NamedTuple):
    """The bits that one pass settles: so many, above the lowest `shift`."""

    bits: int
    shift: int


def digits(dtype: DType, searches: int, chunk_length: int) -> list[Digit]:
    """As few passes as keep a chunk's counts well below the size of the chunk."""
    width = 1 if dtype.kind == "b" else 8 * dtype.itemsize
    room = min(max(chunk_length // 4, _FEWEST_COUNTS), _MOST_COUNTS) // searches
    passes = math.ceil(width / min(max(room.bit_length() - 1, _FEWEST_BITS), _MOST_BITS))
    shifts = [width * left // passes for left in range(passes, -1, -1)]
    return [Digit(high - low, low) for high, low in pairwise(shifts)]


def numbered(numbers: Array, dtype: DType) -> Array:
    """The values of a type that have these numbers, in the widest type of its kind."""
    size = dtype.itemsize
    if dtype.kind == "f":
        zero = np.array(np.inf, dtype).view(f"u{size}").astype(UINT64)  # so many lie below 0
        distance = np.minimum(np.maximum(numbers, zero) - np.minimum(numbers, zero), zero)
        sizes = distance.astype(f"u{size}").view(dtype).astype(np.float64)
        return np.asarray(np.where(numbers < zero, -sizes, sizes))
    lowest = 0 if dtype.kind in "bu" else 1 << (8 * size - 1)
    values: Array = (numbers - np.uint64(lowest)).view(widest_type(dtype))
    return values


class Search(NamedTuple):
    """Ranks that are wanted, each in its own range, and what is known about them so far."""

    starts: Integers
    stops: Integers
    ranks: Integers
    numbers: Array
    """The lowest number that the value can still have."""
    below: Integers
    """How many of the range's values have a lower number than that."""

    @classmethod
    def begin(cls, starts: Integers, stops: Integers, ranks: Integers) -> Search:
        return cls(starts, stops, ranks, np.zeros(len(ranks), UINT64), np.zeros_like(ranks))


def count_digits(block: Array, search: Search, offset: int, digit: Digit, dtype: DType) -> Tally:
    """How many of a chunk's values lie at or below the end of each digit."""
    parts = Parts.of(search.starts, search.stops, offset, len(block))
    ends = np.arange(1 << digit.bits, dtype=UINT64) << np.uint64(digit.shift)
    ends += np.uint64((1 << digit.shift) - 1)
    limits = numbered(search.numbers[parts.rows, None] + ends, dtype)
    return Tally(parts.rows, count_at_most(block, parts, limits))


def narrow(search: Search, total: Tally, digit: Digit) -> Search:
    """Settle the first digit that has more values up to its end than the rank."""
    counts = total.table(len(search.ranks))
    chosen = (counts <= search.ranks[:, None]).sum(axis=1)
    return search._replace(
        numbers=search.numbers + (chosen.astype(UINT64) << np.uint64(digit.shift)),
        below=np.where(chosen, counts[np.arange(len(chosen)), chosen - 1], search.below),
    )


def count_ties(block: Array, search: Search, offset: int, dtype: DType) -> Tally:
    """Where a chunk holds a value that was found: how many are below it, and how many equal."""
    parts = Parts.of(search.starts, search.stops, offset, len(block))
    numbers = search.numbers[parts.rows]
    limits = numbered(np.stack([numbers - (numbers > 0), numbers], axis=1), dtype)
    counts = count_at_most(block, parts, limits)
    counts[numbers == 0, 0] = 0
    counts[:, 1] -= counts[:, 0]
    holds = counts[:, 1] > 0
    return Tally(parts.rows[holds], counts[holds])


def settle(search: Search, ties: list[Tally], chunks: list[range]) -> Search:
    """The same search with each range cut down to the chunk that has the element."""
    starts, stops, ranks = search.starts.copy(), search.stops.copy(), search.ranks.copy()
    waiting = search.ranks - search.below  # how many equal values come before the element
    for (rows, counts), chunk in zip(ties, chunks, strict=True):
        below, equal = counts.T
        is_here = (waiting[rows] >= 0) & (waiting[rows] < equal)
        here = rows[is_here]
        starts[here] = np.maximum(starts[here], chunk.start)
        stops[here] = np.minimum(stops[here], chunk.stop)
        ranks[here] = below[is_here] + waiting[here]
        waiting[rows] -= equal
    return Search.begin(starts, stops, ranks)


def pick(
    block: Array, searches: list[Search], offset: int, position: bool
) -> tuple[Integers, Array]:
    """For searches that each lie within one chunk: which are this chunk's, and their answers."""
    starts, stops, ranks, *_ = map(np.concatenate, zip(*searches, strict=True))
    parts = Parts.of(starts, stops, offset, len(block))
    found = select(block, parts, ranks[parts.rows])
    return parts.rows, found + offset if position else np.asarray(block)[found]
