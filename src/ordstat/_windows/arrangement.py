"""The order in which windows visit rows: group by group, and within a group by coordinate."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ordstat._engines.batch import Whole, spelled_out
from ordstat._engines.sorting import is_sorted, stable_order
from ordstat._values.column import Column, Integers

Rows: TypeAlias = range | Integers
"""Rising places in an arrangement."""


def as_key(rows: Rows) -> Any:
    """Rows as an index that takes no copy, if they are evenly spaced."""
    if not isinstance(rows, range):
        return rows
    return slice(rows.start, rows.stop, rows.step) if rows else slice(0, 0)


class Arrangement(NamedTuple):
    length: int
    order: Integers | None
    """The caller's position at each place, or None if the rows are in order as they come."""
    offsets: Integers
    """Group g has the places [offsets[g], offsets[g + 1]). Rows with no label or time follow."""

    def placed(self) -> int:
        """How many rows are in a group."""
        return self.offsets.item(-1)

    def group_of(self, place: int) -> int:
        return int(self.offsets.searchsorted(place, "right")) - 1

    def limits(self, rows: Rows) -> tuple[Whole, Whole]:
        """Where the group of each of these rows begins and ends."""
        if len(self.offsets) == 2:
            return 0, self.placed()
        edges = self.offsets[self.group_of(rows[0]) : self.group_of(rows[-1]) + 2]
        if len(edges) == 2:
            return int(edges[0]), int(edges[1])
        sizes = np.diff(np.searchsorted(spelled_out(rows), edges))
        return np.repeat(edges[:-1], sizes), np.repeat(edges[1:], sizes)

    def source(self, start: int, stop: int) -> slice | Integers:
        """The caller's positions at the places [start, stop)."""
        return slice(start, stop) if self.order is None else self.order[start:stop]


def arrange(length: int, by: Column | None = None, groups: Column | None = None) -> Arrangement:
    """Rows with equal labels and coordinates keep the order in which they came."""
    order, placed = None, length
    if by is not None and (by.has_missing() or not is_sorted(by.values)):
        order, placed = stable_order(by)
    if groups is None or not placed:
        return Arrangement(length, order, np.array([0, placed]))

    labels = _as_numbers(groups)
    labels = labels if order is None else labels.part(order[:placed])
    if labels.has_missing() or not is_sorted(labels.values):
        regrouped, labelled = stable_order(labels)
        labels = labels.part(regrouped[:labelled])
        if order is None:
            order = regrouped
        else:
            order[:placed] = order[regrouped]
        placed = labelled
    changes = np.flatnonzero(labels.values[1:] != labels.values[:-1]) + 1
    return Arrangement(length, order, np.concatenate([[0], changes, [placed]]))


def _as_numbers(labels: Column) -> Column:
    """Labels of any type as numbers, counted in order of first appearance."""
    values = labels.values
    if values.dtype.kind in "biufmM" and values.itemsize <= 8:
        return labels
    heads = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))
    names = values[heads].tolist()
    try:
        numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    except TypeError as error:
        raise TypeError(f"groups must be labels that can be hashed: {error}") from None
    codes = np.fromiter(map(numbers.__getitem__, names), np.int64, len(names))
    return Column(np.repeat(codes, np.diff(heads, append=len(values))), labels.hidden)
