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


def is_sorted(values: Array) -> bool:
    """Whether no value is below the one before it, found in little memory. All must be present."""
    values = as_ticks(values)
    parts = (values[start : start + _STRIDE + 1] for start in range(0, len(values) - 1, _STRIDE))
    return all((part[1:] >= part[:-1]).all() for part in parts)
