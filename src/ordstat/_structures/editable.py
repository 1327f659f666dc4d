"""A sequence that can be edited, with a grid over it from the first range question on."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ordstat._core.column import Array, Column, Integers
from ordstat._engines import native, tuning
from ordstat._structures.no_fast_path import NO_ROUTE

if TYPE_CHECKING:
    from ordstat._kernels.portable import Grid, Slots

LIVE, WITHDRAWN, BLANK = 0, 1, 2
"""An entry's state. A blank one has no value to restore, and can be withdrawn as well."""


class Editable:
    """Values and their states, by slot, with slots to spare. It takes one caller at a time.

    The arrays and the slots are the truth, and the grid only follows them. It is detached while an
    edit is under way, so whatever interrupts the edit, the next question finds a right grid or
    builds a new one.
    """

    def __init__(self, column: Column) -> None:
        """Takes over a column from `private_copy`."""
        self.values = column.values
        self.states = column.missing() * np.uint8(BLANK)
        self.slots = _plain_slots(len(self.values), len(self.values))
        self._grid: Grid | None = None
        self.route = NO_ROUTE
        """The owner's route to the grid, which is closed whenever that is detached."""

    def column(self) -> Column:
        """The values by slot, with all but the live ones hidden."""
        return Column(self.values, self.states)

    def in_order(self) -> tuple[Array, Array]:
        """The values and the states by position. They may be views."""
        used: slice | Array = slice(self.slots.length)
        if not self.slots.is_plain:
            used = np.empty(self.slots.length, np.int32)
            self.slots.list(used)
        return self.values[used], self.states[used]

    def slots_of(self, positions: Integers) -> Integers:
        found = np.array(positions, order="C")
        self.slots.to_slots(found)
        return found

    def grid(self) -> Grid:
        if self._grid is None:
            self.drop_grid()
            if not self.slots.is_plain:
                self._lay_out(*self.in_order())
            series, bucket = native.series(self.values, self.states), 2 * _block(len(self.values))
            self._grid = native.kernels.Grid(series, self.slots, bucket, tuning.current.sort_piece)
        return self._grid

    def drop_grid(self) -> None:
        self.route.is_open, self.route, self._grid = False, NO_ROUTE, None

    def write_one(self, slot: int, value: Any, state: int) -> None:
        grid = self._grid and self._detach()
        if grid is not None:
            grid.hide(slot)
        self.values[slot], self.states[slot] = value, state
        if grid is not None and grid.show(slot):
            self._attach(grid)

    def write(self, slots: Integers, values: Any, states: Any) -> None:
        """Where a slot repeats, its last value counts."""
        if self._are_many(len(slots)):
            self.drop_grid()
        grid = self._grid and self._detach()
        if grid is not None:
            for slot in slots.tolist():
                grid.hide(slot)
        self.values[slots], self.states[slots] = values, states
        if grid is not None and all(map(grid.show, slots.tolist())):
            self._attach(grid)

    def insert(self, position: int, value: Any, state: int) -> None:
        if (slot := self.slots.next_slot) < 0:
            self._lay_out(*self.in_order(), more=1)
            slot = self.slots.next_slot
        self.values[slot], self.states[slot] = value, state
        grid = self._grid and self._detach()
        if grid is None:
            self.slots.insert(position)
        elif grid.insert(position):
            self._attach(grid)

    def extend(self, values: Array, states: Array) -> None:
        length, count = self.slots.length, len(values)
        if self._are_many(count) or (self._grid is None and self.slots.is_plain):
            if not self.slots.is_plain or length + count > len(self.values):
                self._lay_out(*self.in_order(), more=count)
            self.drop_grid()
            tail = slice(length, length + count)
            self.values[tail], self.states[tail] = values, states
            self.slots.extend(count)
            return
        try:
            for i in range(count):
                self.insert(length + i, values[i], states[i])
        except BaseException:
            self.drop_grid()
            for position in reversed(range(length, self.slots.length)):
                self.slots.erase(position)
            raise

    def erase(self, positions: Sequence[int] | Integers) -> None:
        """The positions have to rise."""
        length, count = self.slots.length, len(positions)
        if not count:
            return
        if self._are_many(count) or 2 * (length + tuning.current.min_block) < len(self.values):
            values, states = self.in_order()
            key: Any = positions
            key = slice(key.start, key.stop, key.step) if isinstance(key, range) else key
            self._lay_out(np.delete(values, key), np.delete(states, key))
            return
        if count > 1 and positions[0] == length - count:
            positions = positions[::-1]  # from the end, so that plain slots stay so
        elif count > 1:
            positions = [position - gone for gone, position in enumerate(positions)]
        grid = self._grid and self._detach()
        deque(map((grid or self.slots).erase, positions), 0)  # one call, which no signal can divide
        if grid is not None:
            self._attach(grid)

    def _detach(self) -> Grid | None:
        grid, self._grid, self.route.is_open = self._grid, None, False
        return grid

    def _attach(self, grid: Grid) -> None:
        self._grid, self.route.is_open = grid, True

    def _are_many(self, edits: int) -> bool:
        """Whether starting afresh is cheaper than so many edits."""
        return edits * edits > 256 * self.slots.length

    def _lay_out(self, kept_values: Array, kept_states: Array, more: int = 0) -> None:
        """New arrays, in order. A quarter more room keeps memory low, and appends O(1) each."""
        length = len(kept_values)
        native.require_length(length + more, "a MutableIndex")
        self.drop_grid()
        capacity = min(
            (length + more) * 5 // 4 + tuning.current.min_block, native.kernels.max_length
        )
        values, states = np.zeros(capacity, self.values.dtype), np.zeros(capacity, np.uint8)
        values[:length], states[:length] = kept_values, kept_states
        self.values, self.states, self.slots = values, states, _plain_slots(length, capacity)

    def check(self) -> None:
        """Raise if an invariant is broken."""
        used = self.slots_of(np.arange(self.slots.length))
        assert len(np.unique(used)) == len(used), "two entries share a slot"
        assert self._grid is None or self._grid.is_sound(), "the grid does not match the values"


def _block(capacity: int) -> int:
    return max(tuning.current.min_block, math.isqrt(capacity))


def _plain_slots(length: int, capacity: int) -> Slots:
    return native.kernels.Slots(length, capacity, _block(capacity))
