"""The window of a stream: which of the rows so far it covers."""

from __future__ import annotations

import operator
from bisect import bisect_left
from fractions import Fraction
from typing import Any

import numpy as np

from ordstat._engines.ring import Ring
from ordstat._spans.clock import PER_SECOND, attoseconds
from ordstat._spans.options import read_time_window
from ordstat._spans.time_windows import TimeWindow
from ordstat._values.arguments import integer
from ordstat._values.column import Column
from ordstat._values.durations import is_duration_type
from ordstat._values.errors import about


class Trailing:
    """The last so many rows, or else a length of time in attoseconds."""

    def __init__(self, rows: int | None, length: int, closed: str) -> None:
        self.rows, self.length, self.closed = rows, length, closed
        ends = TimeWindow.closed(Fraction(length), Fraction(0), closed)
        self.holds_own_row = ends.closed_right
        self._furthest_back = length if ends.closed_left else length - 1

    @classmethod
    def read(cls, window: Any, closed: str) -> Trailing:
        if is_duration_type(window):
            seconds = read_time_window(
                window, Column(np.empty(0, "m8[s]")), False, closed, "arrival"
            )
            return cls(None, attoseconds(seconds.before), closed)
        rows = integer(window, "window", at_least=1)
        if not isinstance(closed, str) or closed != "right":
            message = f"closed={closed!r} applies to a duration, not to {rows} rows"
            raise about(ValueError(message), "closed")
        return cls(rows, 0, closed)

    def oldest_time(self, newest: int) -> int:
        """The earliest time that the window of a row at this time covers."""
        return newest - self._furthest_back

    def takes_times(self, at: Any) -> bool:
        """Whether values need times. Raises if `at` is at odds with that."""
        if self.rows is None and at is None:
            raise ValueError("the window is a duration, so every value needs a time: give `at`")
        if self.rows is not None and at is not None:
            raise ValueError(
                f"`at` has no meaning for a window of {self.rows} rows; "
                "give the window as a duration, such as '5min'"
            )
        return self.rows is None

    def first_row(self, ring: Ring, count: int, times: list[int] | None) -> int:
        """Where the window will start once `count` more rows have come, at these times."""
        if not times:
            return max(ring.start, ring.stop + count - self.rows) if self.rows else ring.start
        earlier = [ring.time_at(ring.stop - 1) if ring.stop else times[0], *times[:-1]]
        if any(map(operator.lt, times, earlier)):
            i = list(map(operator.lt, times, earlier)).index(True)
            raise ValueError(
                f"at goes backwards: the time of value {ring.stop + i} is "
                f"{(earlier[i] - times[i]) / PER_SECOND:g} s before that of the last"
            )
        oldest = self.oldest_time(times[-1])
        if times[0] < oldest:
            return ring.stop + bisect_left(times, oldest)
        return _first_from(ring, oldest)

    def end_row(self, ring: Ring) -> int:
        """Where the window stops: before the newest time, if that end is open."""
        if self.holds_own_row or not ring.stop:
            return ring.stop
        return _first_from(ring, ring.time_at(ring.stop - 1))


def _first_from(ring: Ring, time: int) -> int:
    """The first row whose time is not before this one. It is usually among the oldest."""
    low, stride = ring.start, 1
    while low + stride <= ring.stop and ring.time_at(low + stride - 1) < time:
        low, stride = low + stride, 2 * stride
    high = min(ring.stop, low + stride - 1)
    return bisect_left(range(high), time, low, high, key=ring.time_at)
