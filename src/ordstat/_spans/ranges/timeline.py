"""Finds the rows whose coordinates lie in given intervals."""

from __future__ import annotations

from typing import Any

import numpy as np

from ordstat._core.column import Array, Column, DType, Integers, Mask, as_ticks
from ordstat._engines import native
from ordstat._engines.grouping import is_sorted
from ordstat._inputs.arguments import shared_shape
from ordstat._inputs.converting import exceeds, floors, read_like
from ordstat._spans.coordinates import as_coordinates, keys_of
from ordstat._spans.row_order import RowOrder, order_rows


class Timeline:
    """Rows in the order of their group's number and their coordinate, which must not change."""

    def __init__(self, by: Column, groups: Column | None = None) -> None:
        self.by = native.for_kernels(as_coordinates(by))
        self.order = _order_of(self.by, groups)
        self._keys = keys_of(self.order.arranged(self.by.values))
        firsts = self.order.row_of_each_group()
        self.labels = (
            np.zeros_like(firsts) if groups is None else groups.values[firsts].astype(np.int64)
        )
        """The label of each group, which rise. Only groups that have a row here count."""

    def arrays(self) -> list[Array | None]:
        """Those that grow with the number of rows."""
        return [self._keys, self.order.offsets, self.labels, *self.order.arrays()]

    def between(self, start: Any, stop: Any, label: Integers) -> tuple[Integers, Integers]:
        """The sorted indices of each half-open interval in a group. None is an open end."""
        low, high = self.bounds(start, stop, label)
        offsets, (group, is_known) = self.order.offsets, self.group_of(label)
        starts = offsets[:-1][group] if low is None else self.first_from(low, group)
        stops = offsets[1:][group] if high is None else self.first_from(high, group)
        return starts, np.where(is_known, stops, starts)

    def bounds(self, start: Any, stop: Any, label: Integers) -> tuple[Column | None, Column | None]:
        """The ends of some intervals, unless they are reversed or their shapes do not agree."""
        low = None if start is None else self.read(start, "start")
        high = None if stop is None else self.read(stop, "stop")
        if low is not None and high is not None:
            _refuse_reversed(low, high)
        bounds = {name: end.values for name, end in (("start", low), ("stop", high)) if end}
        shared_shape(**bounds, groups=label)
        return low, high

    def group_of(self, label: Integers) -> tuple[Integers, Mask]:
        """The number in `order` of each label's group, and whether it has one."""
        group = np.minimum(self.labels.searchsorted(label), len(self.order.offsets) - 2)
        return group, np.append(self.labels, -2)[group] == label

    def read(self, given: Any, name: str) -> Column:
        """Bounds of any type that can be compared with the coordinates."""
        return self._read_as(given, self.by.values.dtype, name)

    def _read_as(self, given: Any, dtype: DType, name: str) -> Column:
        column = read_like(given, dtype, self.by.measure, name)
        if column.has_missing():
            raise ValueError(f"{name}={given!r} has a missing value")
        return column

    def first_from(self, bounds: Column, group: Integers, *, strictly: bool = False) -> Integers:
        """The sorted index of a group's first row at each bound, or `strictly` beyond it.

        Groups are numbered as in `order`, and broadcast against the bounds.
        """
        last = floors(bounds, self.by.values.dtype)  # of the coordinates that come before
        last = last if strictly else last.strictly_below()
        keys = keys_of(last.values.ravel()).reshape(last.values.shape)
        lows, highs = self.order.offsets[:-1][group], self.order.offsets[1:][group]
        is_highest = keys == np.iinfo(np.int64).max
        needles, lows, highs = np.broadcast_arrays(keys + ~is_highest, lows, highs)
        found = np.empty(needles.shape, np.int64)
        native.kernels.search_sorted(
            self._keys, needles.flatten(), lows.flatten(), highs.flatten(), found.reshape(-1)
        )
        return np.where(last.none, lows, np.where(is_highest, highs, found))


def _order_of(by: Column, groups: Column | None) -> RowOrder:
    """Rows that come group by group, each in order, need no sorting."""
    length, ticks = len(by.values), as_ticks(by.values)
    if (
        groups
        and length
        and not (by.has_missing() or groups.has_missing())
        and is_sorted(groups.values)
    ):
        firsts = np.flatnonzero(groups.values[1:] != groups.values[:-1]) + 1
        are_early = ticks[1:] < ticks[:-1]
        are_early[firsts - 1] = False
        if not are_early.any():
            return RowOrder(length, np.concatenate([[0], firsts, [length]]))
    return order_rows(length, by, groups)


def _refuse_reversed(low: Column, high: Column) -> None:
    shared_shape(start=low.values, stop=high.values)
    reversed_ = exceeds(low, high)
    if reversed_.any():
        first, last = (
            np.broadcast_to(x.values, reversed_.shape)[reversed_].flat[0] for x in (low, high)
        )
        raise ValueError(f"the interval from start={first} to stop={last} is reversed")
