"""Finds the values of given ranks in ranges that span chunks, from counts alone.

Number a type's values in order, from 0. Each pass settles a few more leading bits of the wanted
value's number: every chunk counts its values up to each possible next digit, and the sums show
which digit holds the rank. So the number of passes follows the type's width, whatever the data.
Between passes a chunk drops the values that have other leading bits, so later passes read little.

Once the value is known, each chunk counts how often it holds it. Equal values are ordered by
position, so that tells which chunk has the element and its rank there, and that chunk selects it.
A range within one chunk needs only this last step.
"""

from __future__ import annotations

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ordstat._adapters.dask.arrays.counts import Counts, Parts, count_at_most, select
from ordstat._core.column import UINT64, Array, DType, Integers, as_ticks, widest_type
from ordstat._inputs.reading import read_values

_FEWEST_BITS, _MOST_BITS = 4, 16
_FEWEST_COUNTS, _MOST_COUNTS = 1 << 16, 1 << 21
_LEAST_SHRINKING = 4
"""Positions take room too, so candidates are picked out only if they are so many times fewer."""
_MOST_COMPARED = 8
"""With more intervals than this, it is quicker to search for each value's own."""


class Candidates(NamedTuple):
    """What is left of a chunk once the values that can be no answer are dropped."""

    values: Array
    positions: range | Integers
    """Where they lie in the whole array. They rise."""

    @classmethod
    def of(cls, chunk: Array | Candidates, offset: int) -> Candidates:
        """A chunk that begins at this position has all its values for candidates."""
        return (
            chunk
            if isinstance(chunk, Candidates)
            else cls(chunk, range(offset, offset + len(chunk)))
        )

    def parts(self, starts: Integers, stops: Integers) -> Parts:
        """The ranges that have any of these values, with their bounds among them."""
        positions = self.positions
        if isinstance(positions, range):
            return Parts.of(starts, stops, positions.start, len(positions))
        starts, stops = positions.searchsorted(starts), positions.searchsorted(stops)
        return Parts.of(starts, stops, 0, len(positions))

    def locate(self, indices: Integers) -> Integers:
        """The positions in the whole array of some of the values."""
        positions = self.positions
        return positions.start + indices if isinstance(positions, range) else positions[indices]

    def keeping(self, lows: Array, highs: Array) -> Candidates:
        """One that has at least the values in some intervals, which rise and include both ends."""
        column = read_values(self.values)
        values, is_kept = as_ticks(column.values), np.zeros(len(self.values), bool)
        if len(lows) > _MOST_COMPARED:
            nearest = highs[:-1].searchsorted(values)
            is_kept = (values >= lows[nearest]) & (values <= highs[nearest])
        else:
            for low, high in zip(lows, highs, strict=True):
                is_kept |= (values >= low) & (values <= high)
        is_kept &= ~column.missing()
        if _LEAST_SHRINKING * np.count_nonzero(is_kept) > len(values):
            return self
        indices = np.flatnonzero(is_kept)
        return Candidates(column.values[indices], self.locate(indices))


class Digit(NamedTuple):
    """The bits that one pass settles: so many, above the lowest `shift`."""

    bits: int
    shift: int


def digits(dtype: DType, ranges: int, searches: int, chunk_length: int) -> list[Digit]:
    """As few passes as keep a chunk's counts well below the size of the chunk.

    The first digit is counted for each range, and the others for each search.
    """
    room = min(max(chunk_length // 4, _FEWEST_COUNTS), _MOST_COUNTS)
    first, other = (
        min(max((room // rows).bit_length() - 1, _FEWEST_BITS), _MOST_BITS)
        for rows in (ranges, searches)
    )
    width = 1 if dtype.kind == "b" else 8 * dtype.itemsize
    rest = max(width - first, 0)
    passes = math.ceil(rest / other)
    shifts = [width, *(rest * left // passes for left in range(passes, 0, -1)), 0]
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
    """Counted among the range's values from `numbers` up."""
    numbers: Array
    """The lowest number that the value can still have."""

    @classmethod
    def begin(cls, starts: Integers, stops: Integers, ranks: Integers) -> Search:
        return cls(starts, stops, ranks, np.zeros(len(ranks), UINT64))


def sieve(
    chunk: Array | Candidates, search: Search, offset: int, shift: int, dtype: DType
) -> Candidates:
    """A chunk's values that may still be wanted, while the lowest `shift` bits are open."""
    candidates = Candidates.of(chunk, offset)
    lows = np.unique(search.numbers[candidates.parts(search.starts, search.stops).rows])
    highs = lows + np.uint64((1 << shift) - 1)
    return candidates.keeping(numbered(lows, dtype), numbered(highs, dtype))


def count_digits(
    chunk: Array | Candidates, search: Search, offset: int, digit: Digit, dtype: DType
) -> Counts:
    """How many of a chunk's values lie from each search's number to the end of each digit."""
    ends = np.arange(1 << digit.bits, dtype=UINT64) << np.uint64(digit.shift)
    ends += np.uint64((1 << digit.shift) - 1)
    rows, counts = _count_up_to(Candidates.of(chunk, offset), search, ends, dtype)
    return Counts(rows, counts[:, 1:])


def narrow(search: Search, total: Counts, digit: Digit) -> Search:
    """Settle the first digit that has more values up to its end than the rank."""
    counts = total.table(len(search.ranks))
    chosen = (counts <= search.ranks[:, None]).sum(axis=1)
    return search._replace(
        ranks=search.ranks - np.where(chosen, counts[np.arange(len(chosen)), chosen - 1], 0),
        numbers=search.numbers + (chosen.astype(UINT64) << np.uint64(digit.shift)),
    )


def count_ties(chunk: Array | Candidates, search: Search, offset: int, dtype: DType) -> Counts:
    """Where a chunk holds a value that was found: how many are below it, and how many equal."""
    rows, counts = _count_up_to(Candidates.of(chunk, offset), search, np.zeros(1, UINT64), dtype)
    holds = counts[:, 1] > 0
    return Counts(rows[holds], counts[holds])


def _count_up_to(candidates: Candidates, search: Search, ends: Array, dtype: DType) -> Counts:
    """First the values below each search's number; then those from it to so many numbers on."""
    parts = candidates.parts(search.starts, search.stops)
    lows = search.numbers[parts.rows, None]
    limits = numbered(np.hstack([lows - (lows > 0), lows + ends]), dtype)
    counts = count_at_most(candidates.values, parts, limits)
    counts[lows[:, 0] == 0, 0] = 0
    counts[:, 1:] -= counts[:, :1]
    return Counts(parts.rows, counts)


def settle(search: Search, ties: list[Counts], chunks: list[range]) -> Search:
    """The search with each range cut down to the chunk that has the element."""
    starts, stops, ranks = search.starts.copy(), search.stops.copy(), search.ranks.copy()
    waiting = search.ranks.copy()  # how many equal values come before the element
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
    chunk: Array | Candidates, search: Search, offset: int, position: bool
) -> tuple[Integers, Array]:
    """For searches that each lie within one chunk: which are this chunk's, and their answers."""
    candidates = Candidates.of(chunk, offset)
    parts = candidates.parts(search.starts, search.stops)
    found = select(candidates.values, parts, search.ranks[parts.rows])
    return parts.rows, candidates.locate(found) if position else np.asarray(candidates.values)[
        found
    ]
