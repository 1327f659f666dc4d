"""The window of a stream: which of the rows so far it covers."""

from __future__ import annotations

import math
import operator
from bisect import bisect_left
from collections.abc import Sequence
from datetime import tzinfo
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from ordstat._core.column import Array, Column, Mask
from ordstat._core.errors import bad_value
from ordstat._inputs.arguments import choice, integer
from ordstat._spans.windows.options import read_time_window
from ordstat._spans.windows.time_windows import TimeWindow
from ordstat._structures.clock import attoseconds
from ordstat._structures.ring import NANOSECOND, PER_SECOND, Instants, Ring
from ordstat._time.durations import DAY, TimeLength, is_duration_type, read_duration
from ordstat._time.wall_clock import day_corrections
from ordstat._time.zones import changes_clocks, is_mixed, shared_zone

Late: TypeAlias = Literal["error", "clamp", "drop"]


class PushRules(NamedTuple):
    """What the native `push` needs to know about a stream."""

    reach: int
    """How many rows or nanoseconds before the newest the window still covers."""
    late: str
    takes_seconds: bool
    takes_missing: bool


class _Season(NamedTuple):
    """Times, in attoseconds, whose windows of local days are equally long."""

    start: float
    stop: float
    correction: int
    """How much later a window starts than if its days had 24 hours."""
    floor: float
    """The least sum of a later time and its correction, since a window's start can go back."""


_ALWAYS = _Season(-math.inf, math.inf, 0, math.inf)


class Trailing:
    """The last so many rows, or else a length of time in attoseconds.

    So many `days` of that length follow the clock of the `zone`, which is that of the first time.
    """

    def __init__(
        self,
        rows: int | None,
        length: int,
        closed: str,
        late: str = "error",
        days: int = 0,
        zone: tzinfo | None = None,
    ) -> None:
        self.rows, self.length, self.closed, self.late = rows, length, closed, late
        self.days, self.zone = days, zone
        ends = TimeWindow.closed(Fraction(length), Fraction(0), closed)
        self.holds_own_row = ends.closed_right
        self._furthest_back = length if ends.closed_left else length - 1
        self._season = None if changes_clocks(zone) else _ALWAYS

    @classmethod
    def read(cls, window: Any, closed: str, late: str = "error") -> Trailing:
        choice(late, "late", get_args(Late))
        if is_duration_type(window):
            seconds = read_time_window(
                window, Column(np.empty(0, "m8[s]")), False, closed, "arrival"
            )
            days = read_duration(window, "window").days
            return cls(None, attoseconds(seconds.before), closed, late, days)
        rows = integer(window, "window", at_least=1)
        for name, given, default in (("closed", closed, "right"), ("late", late, "error")):
            if not isinstance(given, str) or given != default:
                message = f"{name}={given!r} applies to a duration, not to {rows} rows"
                raise bad_value(message, name)
        return cls(rows, 0, closed)

    def in_zone(self, zone: tzinfo | None) -> Trailing:
        """The window of a stream whose first time has this zone."""
        if not self.days:
            return self
        return Trailing(self.rows, self.length, self.closed, self.late, self.days, zone)

    def check_zone(self, zone: tzinfo | None) -> None:
        """Refuse a time whose zone leaves it unclear what the window's days are."""
        if self.zone and zone:
            shared = zone if is_mixed(zone) else shared_zone([self.zone, zone])
            TimeLength(days=self.days).in_zone(shared, "window")

    def reach(self, now: int | None = None) -> int:
        """That of `PushRules`, until `steady_until`; negative if the window never holds a row."""
        if self.rows:
            return min(self.rows - 1, 2**64 - 1)
        back = self._furthest_back - self._season_of(now).correction
        return min(back // NANOSECOND, 2**64 - 1)

    def steady_until(self, now: int | None) -> float:
        """Before this time the window keeps its present length, and no row outside it is kept."""
        season = self._season_of(now)
        return min(season.stop, season.floor - season.correction)

    def _season_of(self, now: int | None) -> _Season:
        season = self._season
        if now is None or self.zone is None:
            return _ALWAYS
        if season is None or not season.start <= now < season.stop:
            first = now // PER_SECOND
            cuts, corrections = (
                [each * PER_SECOND for each in found.tolist()]
                for found in day_corrections(self.zone, -self.days, first, first + 31 * DAY)
            )
            stop = min([*cuts, (first + 30 * DAY) * PER_SECOND])
            floor = min(map(operator.add, cuts, corrections[1:]), default=math.inf)
            self._season = season = _Season(first * PER_SECOND, stop, corrections[0], floor)
        return season

    def start_row(self, ring: Ring) -> int:
        """Where the window starts. The ring has earlier rows if that is about to go back."""
        now = ring.now
        if now is None or now < self.steady_until(now):
            return ring.start
        return _first_from(ring, now + self._season_of(now).correction - self._furthest_back)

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

    def in_order(
        self, ring: Ring, given: Sequence[int], what: str | None = None
    ) -> tuple[Instants, slice | Mask]:
        """The times at which new rows count, by the rule for late ones, and which rows they are.

        `what` names a single time in the error.
        """
        now, times = ring.now, Instants.of(given)
        first = int(now is not None and times[0] < now)
        times = times.after(now) if now is not None and first else times
        goes_back = times.ticks[1:] < times.ticks[:-1]
        if not np.count_nonzero(goes_back):
            return times, slice(None)
        if self.late == "error":
            i = int(goes_back.argmax())
            raise ValueError(
                f"at goes backwards: {what or f'the time of value {ring.stop + i + 1 - first}'} is "
                f"{(times[i] - times[i + 1]) / PER_SECOND:g} s before the latest so far; "
                "a Stream with late='clamp' or late='drop' takes such times"
            )
        ticks, rows = counted_times(self.late, times.ticks[0], times.ticks[first:])
        return Instants(times.scale, ticks), rows

    def first_row(self, ring: Ring, count: int, times: Sequence[int]) -> int:
        """The first row to keep once `count` more rows have come, at these rising times.

        With no rows, the one time is that of the clock.
        """
        if not times:
            return max(ring.start, ring.stop + count - self.rows) if self.rows else ring.start
        season = self._season_of(times[-1])
        oldest = int(min(times[-1] + season.correction, season.floor)) - self._furthest_back
        if count and times[0] < oldest:
            return ring.stop + bisect_left(times, oldest)
        return _first_from(ring, oldest)

    def end_row(self, ring: Ring) -> int:
        """Where the window stops: before the clock's time, if that end is open."""
        now = None if self.holds_own_row else ring.now
        return ring.stop if now is None else _first_from(ring, now)


def counted_times(late: str, clock: Any, times: Array) -> tuple[Array, slice | Mask]:
    """The rule for late values, from this time on: when new rows count, and which of them do.

    A late one counts at the latest time so far ("clamp"), or not at all ("drop").
    """
    latest = np.maximum.accumulate(np.concatenate([np.array([clock], times.dtype), times]))[1:]
    if late == "clamp":
        return latest, slice(None)
    punctual = times == latest
    return times[punctual], punctual


def _first_from(ring: Ring, time: int) -> int:
    """The first row whose time is not before this one. It is usually among the oldest."""
    low, stop, stride = ring.start, ring.stop, 1
    while low + stride <= stop and ring.time_at(low + stride - 1) < time:
        low, stride = low + stride, 2 * stride
    high = min(stop, low + stride - 1)
    return bisect_left(range(high), time, low, high, key=ring.time_at)
