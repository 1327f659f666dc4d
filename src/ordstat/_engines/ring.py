"""The newest rows of a stream, in arrays that wrap around."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ordstat._engines import native, tuning
from ordstat._engines.range_index import RangeIndex
from ordstat._values.column import Column, DType, Integers, Measure
from ordstat._values.converting import fit

if TYPE_CHECKING:
    from ordstat._kernels.portable import Treap


class Ring:
    """Holds the rows [start, stop) of a stream: row p lies in slot p % size.

    New rows go only into free slots, and are made to count afterwards, in one step, so an
    interrupt never leaves half a change. The tree catches up when a question comes.
    """

    def __init__(self, dtype: DType, rows: int, start: int) -> None:
        """An empty ring with room for more than so many rows, which begin at `start`."""
        size = 1 << max(tuning.current.min_ring - 1, rows + rows // 8).bit_length()
        native.require_length(size, "a stream's window, rounded up to a power of two,")
        self.dtype = dtype
        self.size = size
        self.start = self.stop = start
        self.values = np.zeros(size, native.kernel_type(dtype))
        self.mask = np.zeros(size, bool)
        self.times = np.empty(size, object)
        self._tree: Treap | None = None

    def suits(self, rows: int) -> bool:
        """Whether so many rows fit, and use enough of the room to justify it."""
        return rows <= self.size and (
            8 * rows >= self.size or self.size <= 2 * tuning.current.min_ring
        )

    def with_room(self, count: int, start: int, dtype: DType) -> Ring:
        """This ring or a new one, of this type, for the rows from `start` on and `count` more."""
        if (
            dtype == self.dtype
            and start <= self.stop
            and self.suits(self.stop + count - self.start)
        ):
            return self
        ring = Ring(dtype, self.stop + count - start, start)
        column, times = self.read(start)
        ring.add(fit(column, dtype, None, "value"), times, start)
        return ring

    def slots(self, start: int, stop: int) -> Integers:
        return np.arange(start, stop) & (self.size - 1)

    def time_at(self, position: int) -> Any:
        return self.times[position & (self.size - 1)]

    def read(self, start: int) -> tuple[Column, list[Any]]:
        """A copy of the rows from `start` on, and their times."""
        slots = self.slots(start, self.stop)
        column = Column(self.values[slots].astype(self.dtype, copy=False), self.mask[slots])
        return column, self.times[slots].tolist()

    def add_one(self, value: Any, time: Any, start: int) -> None:
        """Add a present value, and drop the rows before `start`. A slot must be free."""
        slot = self.stop & (self.size - 1)
        self.values[slot], self.mask[slot], self.times[slot] = value, False, time
        self.start, self.stop = start, self.stop + 1

    def add(self, column: Column, times: list[Any] | None, start: int) -> None:
        """The same for several rows."""
        stop = self.stop + len(column.values)
        slots = self.slots(self.stop, stop)
        self.values[slots], self.mask[slots] = column.values, column.missing()
        if times:
            self.times[slots] = times
        self.start, self.stop = start, stop

    def index(self, measure: Measure) -> RangeIndex:
        """The rows with the tree over them. A range counts rows from the stream's start."""
        if self._tree is None:
            self._tree = native.kernels.Treap(native.series(self.values, self.mask))
        return RangeIndex(
            self._tree, Column(self.values, self.mask), self.dtype, measure, locate=self._locate
        )

    def _locate(self, slots: Integers) -> None:
        slots[:] = self.start + ((slots - self.start) & (self.size - 1))

    def check(self) -> None:
        """Raise if an invariant is broken."""
        assert 0 <= self.stop - self.start <= self.size, "the rows overrun the ring"
        assert self._tree is None or self._tree.is_sound(), "the tree is out of order"
