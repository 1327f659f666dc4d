"""Buckets: one span for each group or bin of rows, and the same spans for each of their rows."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from ordstat._engines import native
from ordstat._engines.block import Block, IntOrArray, concatenated_ranges
from ordstat._spans.groups import group_numbers
from ordstat._spans.intervals import Intervals
from ordstat._spans.row_order import RowOrder, order_rows
from ordstat._spans.span_set import Labels, Reordered, Rows, SpanSet
from ordstat._spans.windows import RowWindow, WindowSet
from ordstat._values.column import Integers
from ordstat._values.keys import Key


class BucketSet:
    """The spans of some buckets. Bucket i has the rows of group i of `order`."""

    def __init__(self, order: RowOrder, spans: SpanSet, *, has_window: bool = False) -> None:
        self.order, self.spans = order, spans
        self.has_window = has_window
        """Whether the spans have other rows than their buckets."""

    @classmethod
    def of_order(cls, order: RowOrder, labels: Labels) -> BucketSet:
        ends = order.offsets[: int(np.prod(labels.shape)) + 1]
        return cls(order, Intervals(order.source(), ends[:-1], ends[1:], labels))

    @cached_property
    def for_each_row(self) -> WindowSet:
        """Each row's own bucket, as its window."""
        return _RowPools(self.order, self.spans) if self.has_window else _RowBuckets(self.order)

    def bucket_of_rows(self) -> Integers:
        """A row that is in none gets -1."""
        order, buckets = self.order, np.full(self.order.length, -1)
        buckets[order.source()] = np.repeat(
            np.arange(len(order.offsets) - 1), np.diff(order.offsets)
        )
        return buckets


def whole_series(length: int) -> BucketSet:
    native.require_width(length)
    return BucketSet.of_order(order_rows(length), Labels((), keys=()))


def groups_of(length: int, keys: list[Key], window: RowWindow | None) -> BucketSet:
    order = order_rows(length, None, group_numbers(keys, in_order=True)).listed()
    firsts = order.positions_at(order.offsets[: -1 if order.grouped else 0])
    labels = Labels((len(firsts),), keys=tuple(key.take(firsts) for key in keys))
    if window is None:
        return BucketSet.of_order(order, labels)
    return BucketSet(order, _Pools(order, window.within(length), labels), has_window=True)


class _Pools(SpanSet):
    """For each group, the windows of all its rows. They are listed one block at a time."""

    is_separate = True

    def __init__(self, order: RowOrder, window: RowWindow, labels: Labels) -> None:
        self._order, self._window, self._width = order, window, max(1, window.width())
        self.size, self.labels = labels.shape[0], labels
        native.require_width(int(np.diff(order.offsets).max()) * min(self._width, order.length))

    def block(self, first: int, stop: int) -> Block:
        order, (before, after) = self._order, self._window
        ends = order.offsets[first : stop + 1]
        rows = order.positions_at(np.arange(ends[0], ends[-1]))
        starts, stops = (np.clip(rows + shift, 0, order.length) for shift in (-before, after + 1))
        source, begins = concatenated_ranges(starts, stops - starts)
        bounds = np.append(begins, len(source))[ends - ends[0]]
        return Block(source, bounds[:-1], bounds[1:], stop - first, slice(first, stop))

    def block_stop(self, first: int, rows: int) -> int:
        offsets = self._order.offsets
        return max(first + 1, self._order.group_of(int(offsets[first]) + rows // self._width))


class _RowBuckets(WindowSet):
    def __init__(self, order: RowOrder) -> None:
        super().__init__(order, range(order.length), 1)

    def bounds(self, indices: Rows, lows: IntOrArray, highs: IntOrArray) -> tuple[Rows, Rows]:
        return np.broadcast_to(lows, len(indices)).copy(), np.broadcast_to(
            highs, len(indices)
        ).copy()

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

    def reordered(self, *, spaced: bool) -> Reordered | None:
        return None
