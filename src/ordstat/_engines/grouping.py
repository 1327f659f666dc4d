"""Puts rows in order: sorts them, numbers their groups, deals them out and moves their values."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import pairwise, product
from typing import Any, TypeAlias

import numpy as np

from ordstat._core.column import Array, Column, Integers, as_ticks
from ordstat._engines import native, tuning

Positions: TypeAlias = Array
"""Of int32, which is enough for all that can be sorted."""

Runner: TypeAlias = Callable[[Callable[[Any], None], list[Any]], None]
"""Does some work for each of some tasks, perhaps on several threads."""

_PARTS = 8


def in_pieces(length: int, size: int | None = None) -> list[slice]:
    """Slices that cover so many rows, by default short enough to stay in cache."""
    size = size or 2 * tuning.current.cached_batch
    if 0 < length <= size:
        return [slice(0, length)]
    return [slice(start, min(length, start + size)) for start in range(0, length, size)]


def stable_order(column: Column) -> tuple[Positions, int]:
    """The positions by value, then by position, missing ones last; and how many are present.

    Sorting takes three arrays, so a long series is first dealt out to a few parts by value.
    """
    values, missing = as_ticks(column.values), column.missing()
    native.require_length(len(values), "an array that has to be sorted")
    cuts = []
    if len(values) > tuning.current.window_batch:
        step = math.isqrt(len(values)) | 1
        sample = np.sort(values[::step][~missing[::step]])
        cuts = list(sample[:: len(sample) // _PARTS + 1][1:])
    parts = np.zeros(len(values), np.uint8)
    for piece, cut in product(in_pieces(len(values), tuning.current.window_batch), cuts):
        parts[piece] += (values[piece] >= cut).view(np.uint8)
    parts[missing] = len(cuts) + 1
    ends = np.cumsum([0, *(np.count_nonzero(parts == part) for part in range(len(cuts) + 1))])
    positions = deal_rows(None, parts.astype(np.uint32), ends)
    del parts, missing
    for start, stop in pairwise(ends):
        rows, order = positions[start:stop], np.empty(stop - start, np.int64)
        part = native.series_of(Column(pick_rows(values, rows)))
        native.kernels.order(part, tuning.current.sort_piece, order)
        rows[:] = pick_rows(rows, order)
    return positions, int(ends[-1])


def pick_rows(values: Array, rows: Array) -> Array:
    """`values[rows]` of one series of numbers or times, at twice the speed. -1 is the last row."""
    out = np.empty(len(rows), values.dtype)
    for piece in in_pieces(len(rows)):
        listed = np.ascontiguousarray(rows[piece], np.int64)
        native.kernels.read_lines(values, values.itemsize, 0, 0, 1, listed, out[piece])
    return out


def deal_rows(
    values: Array | None, groups: Array, firsts: Integers, run: Runner | None = None
) -> Array:
    """The rows' values, or else their positions, by group, given where each group begins.

    With `run`, two threads take half of the rows each, and fill the groups from both ends.
    """
    rows, dtype = len(groups), np.dtype(np.int32) if values is None else values.dtype
    out = np.empty(rows, dtype)
    halves = [(0, rows, firsts, False)]
    if run and rows > tuning.current.window_batch:
        halves = [
            (0, rows // 2, firsts, False),
            (rows // 2, rows, np.append(firsts[1:], rows), True),
        ]

    def deal(half: tuple[int, int, Integers, bool]) -> None:
        native.kernels.deal_rows(values, dtype.itemsize, groups, *half, out)

    (run or _run_in_turn)(deal, halves)
    return out


def _run_in_turn(work: Callable[[Any], None], tasks: list[Any]) -> None:
    for task in tasks:
        work(task)


def is_sorted(values: Array) -> bool:
    """Whether no value is below the one before it, found in little memory. All must be present."""
    for piece in in_pieces(len(values) - 1, 4 * tuning.current.window_batch):
        some = native.series_of(Column(values[piece.start : piece.stop + 1]))
        if not native.kernels.is_sorted(some):
            return False
    return True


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


def first_rows(groups: Array, count: int) -> Integers:
    """The first row of each of so many groups. Higher numbers are of rows that are in none."""
    native.kernels.first_rows(groups, rows := np.empty(count, np.int64))
    return rows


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
    order = _memory_order(out)
    _move_rows(values.transpose(order), out.transpose(order), slots, order.index(axis), True)
    return out


def take_rows(values: Array, slots: Integers, axis: int) -> Array:
    """The rows in these slots."""
    order = _memory_order(values)
    values, axis = values.transpose(order), order.index(axis)
    out = np.empty((*values.shape[:axis], len(slots), *values.shape[axis + 1 :]), values.dtype)
    _move_rows(values, out, slots, axis, False)
    return out.transpose(np.argsort(order))


def _memory_order(array: Array) -> list[int]:
    """The axes, from the one with the longest stride."""
    return sorted(range(array.ndim), key=lambda axis: -array.strides[axis])


def _move_rows(source: Array, target: Array, slots: Integers, axis: int, to_slots: bool) -> None:
    if source.size and target.size:
        lines = math.prod(source.shape[:axis])
        native.kernels.move_rows(_bytes_of(source), _bytes_of(target), slots, lines, to_slots)


def read_lines(array: Array, chosen: range, rows: slice | Integers) -> Array:
    """A copy of some rows of some of the series along the last axis, which count as in C."""
    each = native.as_rows(rows)
    out = np.empty((len(chosen), len(each)), array.dtype)
    native.kernels.read_lines(
        array, array.itemsize, array.ndim - 1, chosen.start, len(chosen), each, out
    )
    return out


def _bytes_of(array: Array) -> Array:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)
