"""The newest rows of a stream, in arrays that wrap around."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING

import numpy as np

from ordstat._engines import native, tuning
from ordstat._engines.range_index import RangeIndex
from ordstat._values.column import Column, DType, Integers, Measure
from ordstat._values.converting import fit

if TYPE_CHECKING:
    from ordstat._kernels.portable import RingWindow

NANOSECOND = 10**9
"""In attoseconds, in which times come and go."""


class Ring:
    """Holds the rows [start, stop) of a stream, and its clock: row p lies in slot p % size.

    New rows go only into free slots, and are made to count afterwards, in one step, so an
    interrupt never leaves half a change. The ordered window catches up when a question comes.
    """

    def __init__(self, dtype: DType, rows: int, start: int, tick: int | None) -> None:
        """An empty ring with room for more than so many rows, which begin at `start`.

        Times are kept as int64 if `tick` is a nanosecond, as Python's integers if it is 1, and
        not at all if it is None.
        """
        size = 1 << max(tuning.current.min_ring - 1, rows + rows // 8).bit_length()
        native.require_length(size, "a stream's window, rounded up to a power of two,")
        self.dtype, self.size, self.tick = dtype, size, tick or NANOSECOND
        self.fewest = 0 if size <= 2 * tuning.current.min_ring else size // 8
        """The rows that justify so much room."""
        self.values = np.zeros(size, native.kernel_type(dtype))
        self.mask = np.zeros(size, bool)
        self.times = np.zeros(size if tick else 0, object if tick == 1 else np.int64)
        self.marks = np.array([start, start, 0, 0], self.times.dtype)
        """The start, the stop, whether the clock has been set, and its ticks."""
        self._window: RingWindow | None = None

    @property
    def start(self) -> int:
        return int(self.marks.item(0))

    @property
    def stop(self) -> int:
        return int(self.marks.item(1))

    @property
    def now(self) -> int | None:
        return int(self.marks.item(3)) * self.tick if self.marks.item(2) else None

    def with_room(
        self, count: int, start: int, dtype: DType, times: list[int] | None = None
    ) -> Ring:
        """This ring or a new one, of this type, for the rows from `start` on and `count` more.

        It can also hold these times.
        """
        if (
            dtype == self.dtype
            and start <= self.stop
            and self.fewest <= self.stop + count - self.start <= self.size
            and (not times or self.tick == 1 or tick_for(times) == NANOSECOND)
        ):
            return self
        column, held = self.read(start)
        now = self.now
        tick = tick_for([*held, *(times or ()), now or 0]) if len(self.times) else None
        ring = Ring(dtype, self.stop + count - start, start, tick)
        ring.add(fit(column, dtype, None, "value"), held, start, now)
        return ring

    def twin(self) -> Ring:
        """A ring with the same arrays, whose additions do not count in this one."""
        twin = copy.copy(self)
        twin.marks = self.marks.copy()
        return twin

    def slots(self, start: int, stop: int) -> Integers:
        return np.arange(start, stop) & (self.size - 1)

    def time_at(self, position: int) -> int:
        return int(self.times.item(position & (self.size - 1))) * self.tick

    def read(self, start: int) -> tuple[Column, list[int]]:
        """A copy of the rows from `start` on, and their times if they have any."""
        slots = self.slots(start, self.stop)
        column = Column(self.values[slots].astype(self.dtype, copy=False), self.mask[slots])
        ticks = self.times[slots].tolist() if len(self.times) else []
        return column, [each * self.tick for each in ticks]

    def add(self, column: Column, times: list[int] | None, start: int, now: int | None) -> None:
        """Add rows, drop those before `start`, and set the clock. Enough slots must be free."""
        stop = (first := self.stop) + len(column.values)
        slots = self.slots(first, stop)
        self.values[slots], self.mask[slots] = column.values, column.missing()
        if times:
            self.times[slots] = [time // self.tick for time in times]
        self.marks[:] = start, stop, now is not None, (now or 0) // self.tick

    def window(self) -> RingWindow:
        if self._window is None:
            series = native.series(self.values, self.mask)
            self._window = native.kernels.RingWindow(series, tuning.current.fanout)
        return self._window

    def index(self, measure: Measure) -> RangeIndex:
        """The rows with their ordered window. A range counts rows from the stream's start."""
        column = Column(self.values, self.mask)
        return RangeIndex(self.window(), column, self.dtype, measure, locate=self._locate)

    def _locate(self, slots: Integers) -> None:
        slots[:] = self.start + ((slots - self.start) & (self.size - 1))

    def check(self) -> None:
        """Raise if an invariant is broken."""
        assert 0 <= self.stop - self.start <= self.size, "the rows overrun the ring"
        assert self._window is None or self._window.is_sound(), "the window is out of order"


def tick_for(times: list[int]) -> int:
    """A nanosecond if int64 can count all these times in that, and else 1."""
    fits = min(times) >= -(2**63) * NANOSECOND and max(times) < 2**63 * NANOSECOND
    return NANOSECOND if fits and not any(time % NANOSECOND for time in times) else 1
