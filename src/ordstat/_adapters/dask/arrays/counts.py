"""What one chunk can say about the parts of ranges that lie in it: counts, and one selection."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from ordstat._core.column import Array, Column, Integers, as_ticks
from ordstat._core.missing import MissingPolicy
from ordstat._engines.batch import Batch
from ordstat._engines.block import Block, locate_in
from ordstat._engines.range_index import RangeIndex
from ordstat._inputs.reading import read_values

_MOST_SORTED = 4
"""Up to so many different parts are sorted one by one. For more, an index is cheaper."""


class Counts(NamedTuple):
    """Counts for those rows of a table that some chunks have anything to say about."""

    rows: Integers
    counts: Integers

    def table(self, length: int) -> Integers:
        """The counts for all the rows."""
        table = np.zeros((length, *self.counts.shape[1:]), np.int64)
        table[self.rows] = self.counts
        return table


def add_up(addends: list[Counts]) -> Counts:
    rows = np.unique(np.concatenate([each.rows for each in addends]))
    counts = np.zeros((len(rows), *addends[0].counts.shape[1:]), np.int64)
    for each in addends:
        counts[rows.searchsorted(each.rows)] += each.counts
    return Counts(rows, counts)


class Parts(NamedTuple):
    """The ranges that overlap a chunk, with their bounds within it."""

    rows: Integers
    starts: Integers
    stops: Integers

    @classmethod
    def of(cls, starts: Integers, stops: Integers, offset: int, length: int) -> Parts:
        starts, stops = (np.clip(bounds - offset, 0, length) for bounds in (starts, stops))
        rows = np.flatnonzero(starts < stops)
        return cls(rows, starts[rows], stops[rows])


def count_present(chunk: Array, parts: Parts) -> Integers:
    """How many values each part has."""
    column = read_values(chunk)
    holes = np.flatnonzero(column.missing())
    lacking = holes.searchsorted(parts.stops) - holes.searchsorted(parts.starts)
    return parts.stops - parts.starts - lacking


def count_at_most(chunk: Array, parts: Parts, limits: Array) -> Integers:
    """For each part, how many values are not above each limit in its row.

    The limits are in the widest type of the values' kind.
    """
    column = read_values(chunk)
    counts = np.empty(limits.shape, np.int64)
    if not counts.size:
        return counts
    bounds, kinds = np.unique(np.stack([parts.starts, parts.stops]), axis=1, return_inverse=True)
    is_sorted = (bounds[1] - bounds[0] == len(chunk)) | (bounds.shape[1] <= _MOST_SORTED)
    for kind in np.flatnonzero(is_sorted):
        alike = kinds.ravel() == kind
        counts[alike] = _count_by_sorting(column.part(slice(*bounds[:, kind])), limits[alike])
    rest = ~is_sorted[kinds.ravel()]
    if rest.any():
        each = limits.shape[1]
        batch = _indexed(column, parts.starts[rest].repeat(each), parts.stops[rest].repeat(each))
        found = np.empty(batch.size, np.int64)
        batch.count_at_most(limits[rest].ravel(), found)
        counts[rest] = found.reshape(-1, each)
    return counts


def _count_by_sorting(column: Column, limits: Array) -> Integers:
    """Only the values between the lowest limit and the highest are sorted."""
    values = as_ticks(column.values[~column.missing()] if column.has_missing() else column.values)
    is_above = values > limits.min()
    between = values.compress(is_above & (values <= limits.max()))
    between.sort()
    under = len(values) - np.count_nonzero(is_above)
    return under + between.astype(limits.dtype, copy=False).searchsorted(limits, "right")


def select(chunk: Array, parts: Parts, ranks: Integers) -> Integers:
    """The position in the chunk of the value with a given rank in each part."""
    positions = np.empty(len(ranks), np.int64)
    if len(ranks):
        _indexed(read_values(chunk), parts.starts, parts.stops).positions([ranks], [positions])
    return positions


def _indexed(column: Column, starts: Integers, stops: Integers) -> Batch:
    """The parts on an index of the rows that they span."""
    size = len(starts)
    block = Block(slice(0, len(column.values)), starts, stops, size, slice(0, size)).trimmed()
    index = RangeIndex.build(column.part(block.source), locate=partial(locate_in, block.source))
    return index.batch(block, MissingPolicy())
