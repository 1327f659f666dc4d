"""The newest rows of a stream, in arrays that wrap around."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ordstat._core.column import INT64, Array, Column, DType, Integers, Measure, kernel_type
from ordstat._engines import native, tuning
from ordstat._engines.range_index import RangeIndex
from ordstat._inputs.converting import fit

if TYPE_CHECKING:
    from ordstat._kernels.portable import RingWindow

NANOSECOND, PER_SECOND = 10**9, 10**18
"""In attoseconds, in which times come and go."""
_START, _STOP, _HAS_CLOCK, _NOW = range(4)
"""The marks of a ring, in the order in which cpp/module/streams.cpp reads them."""


class Scale(NamedTuple):
    """A ring keeps times as ticks from an origin, which is in seconds.

    Nanoseconds are kept in int64, for the kernels. Attoseconds are Python's integers, of any size.
    """

    tick: int = NANOSECOND
    origin: int = 0

    @classmethod
    def of(cls, times: list[int]) -> Scale:
        origin = times[-1] // PER_SECOND
        return near if abs(origin) < 2**63 and (near := cls(origin=origin)).holds(times) else cls(1)

    def holds(self, times: list[int]) -> bool:
        if self.tick == 1:
            return True
        zero = self.origin * PER_SECOND
        furthest = max(zero - min(times), max(times) - zero)
        return furthest < 2**63 * NANOSECOND and not any(time % NANOSECOND for time in times)


class Instants(Sequence[int]):
    """Times in attoseconds, held as an array of ticks on a scale."""

    def __init__(self, scale: Scale, ticks: Array) -> None:
        self.scale, self.ticks, self._zero = scale, ticks, scale.origin * PER_SECOND

    @classmethod
    def of(cls, times: Sequence[int]) -> Instants:
        if isinstance(times, Instants):
            return times
        scale = Scale.of([*times]) if times else Scale()
        ticks = [(time - scale.origin * PER_SECOND) // scale.tick for time in times]
        return cls(scale, np.array(ticks, object if scale.tick == 1 else INT64))

    @classmethod
    def counted(cls, counts: Array, tick: int, nanoseconds: Array | int = 0) -> Instants:
        """So many ticks of this length each, plus up to a second's nanoseconds."""
        low, high = int(counts.min()), int(counts.max())
        if tick % NANOSECOND == 0:
            scale = Scale(origin=low * tick // PER_SECOND)
            if scale.holds([low * tick - tick, high * tick + PER_SECOND]):
                first = low * tick % PER_SECOND // NANOSECOND
                steps = (counts - counts.dtype.type(low)).astype(INT64, copy=False)
                return cls(scale, steps * (tick // NANOSECOND) + (first + nanoseconds))
        rests = np.broadcast_to(nanoseconds, counts.shape).tolist()
        pairs = zip(counts.tolist(), rests, strict=True)
        return cls.of([int(count) * tick + rest * NANOSECOND for count, rest in pairs])

    def __len__(self) -> int:
        return len(self.ticks)

    def __getitem__(self, i: Any) -> Any:
        return self._zero + self.ticks.item(i) * self.scale.tick

    def __iter__(self) -> Iterator[int]:
        return (self._zero + ticks * self.scale.tick for ticks in map(int, self.ticks))

    def part(self, rows: Any) -> Instants:
        return Instants(self.scale, self.ticks[rows])

    def telling(self) -> list[int]:
        """Of rising times, some that a scale holds only if it holds them all."""
        return [self[0], self[-1]] if self and self.scale.tick != 1 else [*self]

    def on(self, scale: Scale) -> Array:
        """The ticks on another scale, which has to hold them."""
        zero = scale.origin * PER_SECOND
        if not self or scale == self.scale:
            return self.ticks
        if scale.tick == self.scale.tick == NANOSECOND:  # the difference may wrap around, and back
            return np.asarray(self.ticks - self.ticks[0] + (self[0] - zero) // NANOSECOND)
        since_zero = self.ticks.astype(object) * self.scale.tick + (self._zero - zero)
        return np.asarray(since_zero // scale.tick)

    def after(self, time: int) -> Instants:
        """With this time in front."""
        scale = self.scale if self.scale.holds([time]) else Scale(1)
        first, ticks = (time - scale.origin * PER_SECOND) // scale.tick, self.on(scale)
        return Instants(scale, np.concatenate([np.array([first], ticks.dtype), ticks]))


class Ring:
    """Holds the rows [start, stop) of a stream, and its clock: row p lies in slot p % size.

    New rows go only into free slots, and are made to count afterwards, in one step, so an
    interrupt never leaves half a change. The ordered window catches up when a question comes.
    """

    def __init__(self, dtype: DType, rows: int, start: int, scale: Scale | None) -> None:
        """An empty ring with room for more than so many rows, which begin at `start`.

        Without a scale, its rows have no times.
        """
        size = 1 << max(tuning.current.min_ring - 1, rows + rows // 8).bit_length()
        native.require_length(size, "a stream's window, rounded up to a power of two,")
        self.dtype, self.size, self._scale = dtype, size, scale
        self.tick, self.origin = scale or Scale()
        self._zero = self.origin * PER_SECOND
        self.fewest = 0 if size <= 2 * tuning.current.min_ring else size // 8
        """The rows that justify so much room."""
        self.values = np.zeros(size, kernel_type(dtype))
        self.mask = np.zeros(size, bool)
        self.times = np.zeros(size if scale else 0, object if self.tick == 1 else np.int64)
        self.marks = np.array([start, start, 0, 0], self.times.dtype)
        self._window: RingWindow | None = None

    @property
    def start(self) -> int:
        return int(self.marks.item(_START))

    @property
    def stop(self) -> int:
        return int(self.marks.item(_STOP))

    @property
    def now(self) -> int | None:
        ticks = int(self.marks.item(_NOW))
        return self._zero + ticks * self.tick if self.marks.item(_HAS_CLOCK) else None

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
            and (not times or not self._scale or self._scale.holds(times))
        ):
            return self
        column, held = self.read(start)
        now = None if times else self.now  # which those times are about to replace
        every = [*held.telling(), *([] if now is None else [now]), *(times or [])]
        ring = Ring(
            dtype, self.stop + count - start, start, Scale.of(every) if every else self._scale
        )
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
        return self._zero + int(self.times.item(position & (self.size - 1))) * self.tick

    def read(self, start: int) -> tuple[Column, Instants]:
        """A copy of the rows from `start` on, and their times if they have any."""
        slots = self.slots(start, self.stop)
        column = Column(self.values[slots].astype(self.dtype, copy=False), self.mask[slots])
        ticks = self.times[slots] if self._scale else self.times
        return column, Instants(Scale(self.tick, self.origin), ticks)

    def add(self, column: Column, times: Instants | None, start: int, now: int | None) -> None:
        """Add rows, drop those before `start`, and set the clock. Enough slots must be free."""
        stop = (first := self.stop) + len(column.values)
        slots = self.slots(first, stop)
        self.values[slots], self.mask[slots] = column.values, column.missing()
        if times:
            self.times[slots] = times.on(Scale(self.tick, self.origin))
        clock = (False, 0) if now is None else (True, (now - self._zero) // self.tick)
        self.marks[:] = start, stop, *clock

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
