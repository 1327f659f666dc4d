"""A sequence that can be edited, with a grid over it from the first range question on."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ordstat._engines import native, tuning
from ordstat._values.column import Column, Integers

if TYPE_CHECKING:
    from ordstat._kernels.portable import Grid

LIVE, WITHDRAWN, BLANK = 0, 1, 2
"""An entry's state. A blank one has no value to restore, and can be withdrawn as well."""


class Editable:
    """Values and their states, with spare room at the end. It takes one caller at a time.

    The arrays are the truth, and the grid only follows them. It is detached while an edit is under
    way, so whatever interrupts the edit, the next question finds a right grid or builds a new one.
    """

    def __init__(self, column: Column) -> None:
        """Takes over a column from `private_copy`."""
        self.length = len(column.values)
        self.values = column.values
        self.states = column.missing() * np.uint8(BLANK)
        self._grid: Grid | None = None

    def column(self) -> Column:
        """The values, spare room included, with all but the live ones hidden."""
        return Column(self.values, self.states)

    def grid(self) -> Grid:
        if self._grid is None:
            block = max(tuning.current.min_block, math.isqrt(len(self.values)))
            series = native.series(self.values, self.states)
            self._grid = native.kernels.Grid(series, block, 2 * block, tuning.current.sort_piece)
        return self._grid

    def write_one(self, position: int, value: Any, state: int) -> None:
        grid, self._grid = self._grid, None
        if grid is not None:
            grid.remove(position)
        self.values[position], self.states[position] = value, state
        if grid is not None and grid.insert(position):
            self._grid = grid

    def write(self, positions: Integers, values: Any, states: Any) -> None:
        """Where a position repeats, its last value counts."""
        grid, self._grid = self._grid, None
        if len(positions) > 16 * math.isqrt(self.length):
            grid = None  # building a new one is cheaper
        if grid is not None:
            for position in positions.tolist():
                grid.remove(position)
        self.values[positions], self.states[positions] = values, states
        if grid is not None and all(map(grid.insert, positions.tolist())):
            self._grid = grid

    def append(self, value: Any, state: int) -> None:
        if self.length == len(self.values):
            self._grow()
        try:
            self.write_one(self.length, value, state)
        finally:
            self.length += 1 if self.states[self.length] == state else 0

    def _grow(self) -> None:
        """A quarter more room keeps memory low, and appends O(1) on average."""
        native.require_length(self.length + 1, "a MutableIndex")
        room = min(
            self.length // 4 + tuning.current.min_block, native.kernels.max_length - self.length
        )
        values = np.concatenate([self.values, np.zeros(room, self.values.dtype)])
        states = np.concatenate([self.states, np.full(room, BLANK | WITHDRAWN, np.uint8)])
        self._grid, self.values, self.states = None, values, states

    def check(self) -> None:
        """Raise if an invariant is broken."""
        assert self.states[self.length :].all(), "spare room holds a live value"
        assert self._grid is None or self._grid.is_sound(), "the grid does not match the values"
