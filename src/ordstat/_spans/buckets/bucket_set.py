"""Buckets: one span for each group or bin of rows, and the same spans for each of their rows."""

from __future__ import annotations

import math
from copy import copy
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from ordstat._core.column import Column, Integers
from ordstat._engines.block import Block, IntOrArray, concatenated_ranges
from ordstat._engines.grouping import Runner, in_pieces
from ordstat._inputs.keys import Key
from ordstat._spans.ranges.intervals import Intervals
from ordstat._spans.row_order import RowOrder, group_numbers, order_rows
from ordstat._spans.span_set import Coverage, Labels, Outline, Reordered, Rows, SpanSet
from ordstat._spans.windows.window_set import WindowSet

WHOLE_SERIES = Labels((), keys=())


class OrderedIntervals(Intervals):
    """Ranges of the sorted indices of a row order."""

    def __init__(self, order: RowOrder, starts: Integers, stops: Integers, labels: Labels) -> None:
        super().__init__(slice(0, order.grouped), starts, stops, labels)
        self.order = order

    def block(self, first: int, stop: int) -> Block:
        slots = slice(first, stop)
        return Block(
            self.order.source(), self.starts[slots], self.stops[slots], stop - first, slots
        )

    def arranged(self, column: Column, run: Runner) -> tuple[Column, SpanSet]:
        """Dealing rows out reads memory once. Picking them would fetch a cache line for each."""
        if column.values.ndim > 1 or self.order.group_numbers is None:
            return column, self
        spans = copy(self)
        vars(spans).pop("whole_block", None)
        spans.order, spans.group_numbers = RowOrder(self.order.grouped, self.order.offsets), None
        return column.map(partial(self.order.arranged, run=run)), spans


class Partition(OrderedIntervals):
    """The groups of a row order, which lie end to end; or the parts that some cuts make of them."""

    is_separate = True

    def __init__(self, order: RowOrder, labels: Labels, cuts: Integers | None = None) -> None:
        ends = order.offsets[: math.prod(labels.shape) + 1] if cuts is None else cuts
        super().__init__(order, ends[:-1], ends[1:], labels)
        self.group_numbers = order.group_numbers if cuts is None else None
        self.coverage = Coverage(order.grouped, order.grouped, True)
        self.outline = Outline(labels.shape, None, self.coverage, self.longest())


class BucketSet:
    """The spans of some buckets. `cuts` are the sorted indices between the rows of their own."""

    def __init__(
        self, order: RowOrder, spans: SpanSet, cuts: Integers, *, have_window: bool = False
    ) -> None:
        self.order, self.spans, self._cuts, self._have_window = order, spans, cuts, have_window

    @cached_property
    def for_each_row(self) -> WindowSet:
        """Each row's own bucket, as its window. Bins with a window must have no empty ones."""
        is_cut = len(self._cuts) > len(self.order.offsets)
        order = self.order.cut_at(self._cuts) if is_cut else self.order
        return _RowPools(order, self.spans) if self._have_window else _RowBuckets(order)

    @cached_property
    def bucket_of_rows(self) -> Integers:
        """Each row's bucket, or -1 if it has none."""
        order, groups = self.for_each_row.order, np.full(self.order.length, -1)
        groups[order.source()] = np.repeat(
            np.arange(len(order.offsets) - 1), np.diff(order.offsets)
        )
        return groups


@lru_cache(maxsize=256)
def whole_series(length: int) -> BucketSet:
    """It holds no data, so calls on many short series can share it."""
    order = order_rows(length)
    return BucketSet(order, Partition(order, WHOLE_SERIES), order.offsets)


def buckets_between(offsets: Integers) -> BucketSet:
    """Buckets without keys, on the rows as they come."""
    order = RowOrder(int(offsets[-1]), offsets)
    return BucketSet(order, Partition(order, Labels((len(offsets) - 1,), keys=())), offsets)


@lru_cache(maxsize=256)
def one_bucket(length: int) -> BucketSet:
    """As `whole_series`, but its answers have an axis of one entry."""
    return buckets_between(np.array([0, length]))


def groups_of(length: int, keys: list[Key], windows: WindowSet | None) -> BucketSet:
    """With `windows`, each group pools those of its rows."""
    order = order_rows(length, None, group_numbers(keys, in_order=True))
    rows = order.row_of_each_group()
    labels = Labels((len(rows),), keys=tuple(key.take(rows) for key in keys))
    spans = Partition(order, labels) if windows is None else _Pools(order, windows, labels)
    return BucketSet(order, spans, order.offsets, have_window=windows is not None)


class _Pools(SpanSet):
    """For each group, the windows of all its rows. They are listed one block at a time."""

    is_separate = True

    def __init__(self, order: RowOrder, windows: WindowSet, labels: Labels) -> None:
        self._order, self._windows = order, windows
        self.size, self.labels = labels.shape[0], labels
        self._ends, listed = np.zeros(len(order.offsets), np.int64), 0
        """Where each pool would begin if all were listed, and where the last would end."""
        for piece in in_pieces(order.grouped):
            ends = listed + self._windows_at(piece.start, piece.stop)[1].cumsum()
            groups = slice(*order.offsets.searchsorted([piece.start, piece.stop], "right"))
            self._ends[groups], listed = ends[order.offsets[groups] - piece.start - 1], ends[-1]

    def _windows_at(self, start: int, stop: int) -> tuple[Integers, Integers]:
        """The starts and the lengths of the windows of the rows with these sorted indices."""
        starts, stops = self._windows.bounds_of(self._order.positions_at(np.arange(start, stop)))
        return starts, stops - starts

    def longest(self) -> int:
        return int(np.diff(self._ends).max())

    def block(self, first: int, stop: int) -> Block:
        indices, _ = concatenated_ranges(*self._windows_at(*self._order.offsets[[first, stop]]))
        source = self._windows.order.positions_at(indices)
        ends = self._ends[first : stop + 1] - self._ends[first]
        return Block(source, ends[:-1], ends[1:], stop - first, slice(first, stop))

    def block_stop(self, first: int, rows: int) -> int:
        return max(first + 1, int(self._ends.searchsorted(self._ends[first] + rows, "right")) - 1)


class _RowBuckets(WindowSet):
    def __init__(self, order: RowOrder) -> None:
        super().__init__(order, range(order.length), 1)

    def bounds(self, indices: Rows, lows: IntOrArray, highs: IntOrArray) -> tuple[Rows, Rows]:
        return np.broadcast_to(lows, len(indices)).copy(), np.broadcast_to(
            highs, len(indices)
        ).copy()

    def own_buckets(self) -> SpanSet | None:
        return Partition(self.order, Labels((len(self.order.offsets) - 1,)))

    def _end_of_block(self, index: int, rows: int) -> int:
        """Where a bucket ends, so that none is sorted twice."""
        end = int(self.order.offsets[self.order.group_of(index + rows)])
        return end if end > index else index + rows


class _RowPools(_RowBuckets):
    def __init__(self, order: RowOrder, pools: SpanSet) -> None:
        super().__init__(order)
        self._pools = pools

    def _block_of(self, indices: Rows, slots: slice | Integers) -> Block:
        first, last = map(self.order.group_of, (indices[0], indices[-1]))
        pools = self._pools.block(first, last + 1)
        rows: Any = np.diff(
            np.clip(self.order.offsets[first : last + 2], indices[0], indices[-1] + 1)
        )
        starts, stops = (np.asarray(ends).repeat(rows) for ends in (pools.starts, pools.stops))
        return Block(pools.source, starts, stops, len(indices), slots)

    def _end_of_block(self, index: int, rows: int) -> int:
        return int(self.order.offsets[self._pools.block_stop(self.order.group_of(index), rows)])

    def own_buckets(self) -> SpanSet | None:
        return None

    def reordered(self, *, spaced: bool) -> Reordered | None:
        return None
