"""The order in which spans visit rows: group by group, and within a group by coordinate.

A row's *position* is its number in the caller's array, and its *sorted index* that in this order.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ordstat._engines.block import IntOrArray, to_array
from ordstat._engines.sorting import group_order, is_sorted, numbered, stable_order
from ordstat._spans.span_set import Rows
from ordstat._values.column import Column, Integers


class RowOrder(NamedTuple):
    length: int
    positions: Integers | None
    """The position at each sorted index, or None if the rows are in order as they come."""
    offsets: Integers
    """Group g has the sorted indices [offsets[g], offsets[g + 1])."""
    grouped: int
    """How many rows are in a group. Those with no label or no coordinate come last."""

    def source(self) -> slice | Integers:
        """The positions of the rows that are in a group."""
        return slice(0, self.grouped) if self.positions is None else self.positions[: self.grouped]

    def group_of(self, index: int) -> int:
        return int(self.offsets.searchsorted(index, "right")) - 1

    def limits(self, indices: Rows) -> tuple[IntOrArray, IntOrArray]:
        """Where the group of each of these sorted indices begins and ends."""
        if len(self.offsets) == 2:
            return 0, self.grouped
        edges = self.offsets[self.group_of(indices[0]) : self.group_of(indices[-1]) + 2]
        if len(edges) == 2:
            return int(edges[0]), int(edges[1])
        sizes = np.diff(np.searchsorted(to_array(indices), edges))
        return np.repeat(edges[:-1], sizes), np.repeat(edges[1:], sizes)


def order_rows(length: int, by: Column | None = None, groups: Column | None = None) -> RowOrder:
    """Rows with equal labels and coordinates keep the order in which they came."""
    order, grouped = None, length
    if by is not None and (by.has_missing() or not is_sorted(by.values)):
        order, grouped = stable_order(by)
    if groups is None or not grouped:
        return RowOrder(length, order, np.array([0, grouped]), grouped)

    labels = _as_numbers(groups)
    labels = labels if order is None else labels.part(order[:grouped])
    if not labels.has_missing() and is_sorted(labels.values):
        changes = np.flatnonzero(labels.values[1:] != labels.values[:-1]) + 1
        return RowOrder(length, order, np.concatenate([[0], changes, [grouped]]), grouped)
    regrouped, offsets = group_order(labels)
    if order is None:
        order = regrouped
    else:
        order[:grouped] = order[regrouped]
    grouped = int(offsets[-1])
    return RowOrder(length, order, offsets if grouped else np.array([0, 0]), grouped)


def _as_numbers(labels: Column) -> Column:
    """Labels of any type as numbers, counted in order of first appearance."""
    values = labels.values
    if values.dtype.kind in "biufmM" and values.itemsize <= 8:
        return labels
    if values.dtype.kind in "SU" and values.itemsize:
        return Column(numbered(values)[0], labels.mask)
    heads = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))
    names = values[heads].tolist()
    try:
        numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    except TypeError as error:
        raise TypeError(f"groups must be labels that can be hashed: {error}") from None
    codes = np.fromiter(map(numbers.__getitem__, names), np.int64, len(names))
    return Column(np.repeat(codes, np.diff(heads, append=len(values))), labels.mask)
