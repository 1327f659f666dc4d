"""Stable sorting, for arranging rows by time and by group."""

from __future__ import annotations

import numpy as np

from ordstat._engines import native, tuning
from ordstat._values.column import Array, Column, Integers, as_ticks

_STRIDE = 1 << 16


def stable_order(column: Column) -> tuple[Integers, int]:
    """The positions by value, then by position, missing ones last; and how many are present."""
    native.require_length(len(column.values), "an array that has to be sorted")
    order = np.empty(len(column.values), np.int64)
    return order, native.kernels.order(native.series_of(column), tuning.current.sort_piece, order)


def group_order(labels: Column) -> tuple[Integers, Integers]:
    """The same order, quicker where labels repeat; and the offsets of the groups in it."""
    native.require_length(len(labels.values), "an array that has to be sorted")
    order = np.empty(len(labels.values), np.int64)
    offsets = native.kernels.group_rows(native.series_of(labels), order)
    if not len(offsets):  # the labels lie too far apart to be counted, so their ranks are
        values = as_ticks(labels.values)
        numbers, firsts = numbered(values + 0.0 if values.dtype.kind == "f" else values)
        ranks = np.empty_like(firsts)
        ranks[stable_order(Column(values[firsts]))[0]] = np.arange(len(firsts))
        missing = labels.missing() if labels.has_missing() else None
        offsets = native.kernels.group_rows(native.series(ranks.take(numbers), missing), order)
    return order, offsets


def numbered(items: Array) -> tuple[Integers, Integers]:
    """Numbers that are equal where the items' bytes are, and the first position of each number."""
    numbers = np.empty(len(items), np.int64)
    as_bytes = np.ascontiguousarray(items).view(np.uint8)
    return numbers, native.kernels.number_items(as_bytes, items.itemsize, numbers)


def is_sorted(values: Array) -> bool:
    """Whether no value is below the one before it, found in little memory. All must be present."""
    values = as_ticks(values)
    parts = (values[start : start + _STRIDE + 1] for start in range(0, len(values) - 1, _STRIDE))
    return all((part[1:] >= part[:-1]).all() for part in parts)
