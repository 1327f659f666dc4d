"""Rows by their labels: numbering the groups, dealing rows out to them, and moving their values."""

from __future__ import annotations

import math

import numpy as np

from ordstat._core.column import Array, Column, Integers, as_ticks
from ordstat._engines import native
from ordstat._engines.block import as_rows
from ordstat._engines.sorting import in_pieces, stable_order


def count_groups(labels: Column) -> tuple[Array, Integers]:
    """The number of each row's group in the order of the labels, and the size of each group.

    The rows whose label is missing make a last group, which may be empty.
    """
    native.require_length(len(labels.values), "an array that has to be sorted")
    groups = np.empty(len(labels.values), np.uint32)
    if not len(groups):
        return groups, np.zeros(1, np.int64)
    sizes = native.kernels.count_groups(native.series_of(labels), groups)
    if not len(sizes):  # the labels lie too far apart to be counted, so their ranks are
        values = as_ticks(labels.values)
        numbers, firsts = numbered(values + 0.0 if values.dtype.kind == "f" else values)
        ranks = np.empty(len(firsts), np.int64)
        ranks[stable_order(Column(values[firsts]))[0]] = np.arange(len(firsts))
        for piece in in_pieces(len(numbers)):
            numbers[piece] = ranks.take(numbers[piece])
        missing = labels.missing() if labels.has_missing() else None
        sizes = native.kernels.count_groups(native.series(numbers, missing), groups)
    return groups, sizes


def numbered(items: Array) -> tuple[Integers, Integers]:
    """Numbers that are equal where the items' bytes are, and the first position of each number."""
    numbers = np.empty(len(items), np.int64)
    return numbers, native.kernels.number_items(_bytes_of(items), items.itemsize, numbers)


def deal(groups: Array, firsts: Integers) -> Integers:
    """Consecutive slots for the rows of each group, from that group's first on."""
    slots = np.empty(len(groups), np.int64)
    native.kernels.deal(groups, firsts, slots)
    return slots


def put_rows(values: Array, slots: Integers, out: Array, axis: int = 0) -> Array:
    """`out`, a fresh array, with each row along an axis of the values in its slot."""
    if values.size:
        lines = math.prod(values.shape[:axis])
        native.kernels.move_rows(_bytes_of(values), _bytes_of(out), slots, lines, True)
    return out


def take_rows(values: Array, slots: Integers, axis: int) -> Array:
    """The rows in these slots."""
    order = np.argsort(values.strides, kind="stable")[::-1]  # as they lie in memory
    values, axis = values.transpose(order), order.tolist().index(axis)
    out = np.empty((*values.shape[:axis], len(slots), *values.shape[axis + 1 :]), values.dtype)
    if out.size:
        lines = math.prod(values.shape[:axis])
        native.kernels.move_rows(_bytes_of(values), _bytes_of(out), slots, lines, False)
    return out.transpose(np.argsort(order))


def read_lines(array: Array, chosen: range, rows: slice | Integers) -> Array:
    """A copy of some rows of some of the series along the last axis, which count as in C."""
    each = as_rows(rows)
    out = np.empty((len(chosen), len(each)), array.dtype)
    native.kernels.read_lines(
        array, array.itemsize, array.ndim - 1, chosen.start, len(chosen), each, out
    )
    return out


def _bytes_of(array: Array) -> Array:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)
