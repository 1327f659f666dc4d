"""The order in which spans visit rows: group by group, and within a group by coordinate.

A row's *position* is its number in the caller's array, and its *sorted index* that in this order.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ordstat._adapters import adapter_for
from ordstat._core.column import INT64, Array, Column, Integers
from ordstat._engines import native, tuning
from ordstat._engines.block import IntOrArray, to_array
from ordstat._engines.grouping import (
    Positions,
    Runner,
    count_groups,
    deal,
    deal_rows,
    first_rows,
    in_pieces,
    is_sorted,
    numbered,
    pick_rows,
    put_rows,
    stable_order,
)
from ordstat._inputs.keys import Key
from ordstat._spans.span_set import Rows


class RowOrder:
    """Unless the rows are in order as they come, it is made from their `positions` in order.

    If the rows of each group are in order, the number of each row's group will do.
    """

    def __init__(
        self,
        length: int,
        offsets: Integers,
        *,
        positions: Positions | None = None,
        groups: Array | None = None,
    ) -> None:
        self.length, self.offsets = length, offsets
        """Group g has the sorted indices [offsets[g], offsets[g + 1])."""
        self.grouped = int(offsets[-1])
        """How many rows are in a group. Those with no label or no coordinate come last."""
        self.is_as_given = positions is None and groups is None
        self._positions, self._groups = positions, groups
        if groups is None:
            self.positions = positions

    @cached_property
    def positions(self) -> Positions | None:
        """The position at each sorted index."""
        return None if self._groups is None else deal_rows(None, self._groups, self.offsets)

    def arrays(self) -> list[Array | None]:
        """Those that it holds so far."""
        return [self._positions, self._groups, vars(self).get("positions")]

    def cut_at(self, offsets: Integers) -> RowOrder:
        """This order in smaller groups."""
        return RowOrder(self.length, offsets, positions=self.positions)

    @property
    def group_numbers(self) -> Array | None:
        """Each row's group, if the rows only have to be dealt out to those."""
        return self._groups

    def row_of_each_group(self) -> Integers:
        count = len(self.offsets) - 1 if self.grouped else 0
        if self._groups is None:
            return self.positions_at(self.offsets[:count])
        return first_rows(self._groups, count)

    def positions_at(self, indices: Integers) -> Integers:
        return indices if self.positions is None else self.positions[indices].astype(np.int64)

    @cached_property
    def indices(self) -> Integers:
        """The sorted index of each position."""
        return self.spaced(0)

    def spaced(self, space: int) -> Integers:
        """The sorted index of each position, with so many indices left out after each group."""
        shifts = space * np.arange(len(self.offsets))
        if self._groups is not None:
            return deal(self._groups, self.offsets + shifts)
        indices = np.repeat(shifts, np.diff(self.offsets, append=self.length))
        indices += np.arange(self.length)
        if self._positions is None:
            return indices
        return put_rows(indices, self._positions.astype(np.int64), np.empty_like(indices))

    def arranged(self, values: Array, run: Runner | None = None) -> Array:
        """The values of the rows that are in a group, in this order."""
        if self._groups is None:
            source = self.source()
            return values[source] if isinstance(source, slice) else pick_rows(values, source)
        return deal_rows(values, self._groups, self.offsets, run)[: self.grouped]

    def reader_of(self, values: Array) -> Callable[[slice | Integers], Array]:
        """Gives the values at some sorted indices. They are copied only where that is quick."""
        if (positions := self._positions) is None:
            return self.arranged(values).__getitem__
        return lambda indices: pick_rows(values, positions[indices])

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
    if by is not None and not _is_in_order(by):
        order, grouped = stable_order(by)
    if groups is None or not grouped:
        return RowOrder(length, np.array([0, grouped]), positions=order)

    if groups.values.strides == (0,) and not groups.has_missing():  # one label, broadcast
        return RowOrder(length, np.array([0, grouped]), positions=order)
    labels = as_numbers(groups)
    labels = labels if order is None else labels.part(order[:grouped])
    is_short = length <= tuning.current.short_series  # so that no step has to be saved
    if not is_short and _is_in_order(labels):
        changes = np.flatnonzero(labels.values[1:] != labels.values[:-1]) + 1
        return RowOrder(length, np.concatenate([[0], changes, [grouped]]), positions=order)
    numbers, sizes = count_groups(labels)
    del labels
    offsets = np.zeros(max(2, len(sizes)), np.int64)
    np.add.accumulate(sizes[:-1], out=offsets[1 : len(sizes)])
    if order is None and is_short:
        return RowOrder(length, offsets, positions=deal_rows(None, numbers, offsets))
    if order is None:
        return RowOrder(length, offsets, groups=numbers)
    order[:grouped] = deal_rows(order[:grouped], numbers, offsets)
    return RowOrder(length, offsets, positions=order)


def _is_in_order(column: Column) -> bool:
    """And complete. Among values that are in order, only the first can be NaN or NaT."""
    is_masked = column.mask is not None and column.mask.any()
    first = column.values[:1]
    return not is_masked and is_sorted(column.values) and not np.count_nonzero(first != first)


def group_numbers(keys: list[Key], *, in_order: bool = False) -> Column:
    """A number for each row, which is equal where all its keys are, and missing where any is.

    If `in_order`, the numbers are ordered by the first key, and so on.
    """
    numbers = _numbers_of(keys[0], in_order)
    for key in keys[1:]:
        (major, majors), (minor, minors) = map(count_groups, (numbers, _numbers_of(key, in_order)))
        missing = None
        if majors[-1] or minors[-1]:
            missing = (major == len(majors) - 1) | (minor == len(minors) - 1)
        both = major if len(majors) * len(minors) < 2**32 else major.astype(INT64)
        both *= len(minors)
        both += minor
        numbers = Column(both, missing)
    return numbers


def _numbers_of(key: Key, in_order: bool) -> Column:
    if not isinstance(key.labels, Column) or key.labels.values.dtype.kind not in "biufmM":
        native.require_length(key.shape[0], "groups that have to be numbered")
    own = adapter_for(key.labels).key_labels
    numbers = own.number_labels(key.labels, numbered) if own else None
    if numbers is None:
        labels = key.column()
        if (numbers := as_numbers(labels)) is labels:
            return labels
    if not in_order:
        return numbers
    mask = numbers.mask
    groups, sizes = count_groups(numbers)
    del numbers
    ranks = np.append(key.take(first_rows(groups, len(sizes) - 1)).ranks(), 0)
    for piece in in_pieces(len(groups)):
        groups[piece] = ranks.take(groups[piece])
    return Column(groups, mask)


def as_numbers(labels: Column) -> Column:
    """Numbers and times as they are, and other labels counted in order of first appearance."""
    values = labels.values
    if values.dtype.kind in "biufmM" and values.itemsize <= 8:
        return labels
    if values.dtype.kind in "SU" and values.itemsize:
        return Column(numbered(values)[0], labels.mask)
    heads = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]])[: len(values)])
    names = values[heads].tolist()
    try:
        numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    except TypeError as error:
        raise TypeError(f"groups must be labels that can be hashed: {error}") from None
    codes = np.fromiter(map(numbers.__getitem__, names), np.int64, len(names))
    return Column(np.repeat(codes, np.diff(heads, append=len(values))), labels.mask)
