"""Windows of a length along times, or along any other coordinates."""

from __future__ import annotations

from datetime import tzinfo
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ordstat._core.column import Array, Integers
from ordstat._engines import native
from ordstat._engines.block import IntOrArray, to_array
from ordstat._engines.decimals import shifted_keys
from ordstat._spans.coordinates import first_keys, keys_of
from ordstat._spans.row_order import RowOrder
from ordstat._spans.span_set import Rows, as_key
from ordstat._spans.windows.window_set import WindowSet, moved_within
from ordstat._time.calendars import calendar_of
from ordstat._time.durations import DAY, TimeLength
from ordstat._time.wall_clock import WallClock, add_months, corrected_for_days


class CalendarReach(NamedTuple):
    """The months and the days of a window on either side of a time, on the clock of a zone."""

    before: TimeLength
    after: TimeLength
    tick: Fraction
    """The seconds in a unit of the times. It divides a day, and with a zone a second."""
    zone: tzinfo | None

    def ends_from(self, times: Integers, *, ahead: bool) -> Integers:
        """The times from which the rest of the window is counted, with its days as 24 hours."""
        length, sign = (self.after, 1) if ahead else (self.before, -1)
        times = self.moved(times, sign * length.months)
        if not length.days or self.zone is None:
            return times
        return corrected_for_days(times, sign * length.days, self.zone, 1 // self.tick)

    def moved(self, times: Integers, months: int) -> Integers:
        """So many months later. What would lie beyond the range of the times is put at its end."""
        if not months:
            return times
        per_unit = max(1, 1 // self.tick)  # in whole seconds, nothing overflows on the way
        units, rest = np.divmod(times, per_unit)
        per_day = DAY // (self.tick * per_unit)
        shown = add_months(
            self._clock_near(units).shows(units), months, per_day, calendar_of(self.zone)
        )
        units = self._clock_near(shown).instants(shown)
        limits = np.iinfo(np.int64)
        times = np.where(units <= limits.min // per_unit, limits.min, units * per_unit + rest)
        return np.where(units >= limits.max // per_unit, limits.max, times)

    def _clock_near(self, seconds: Integers) -> WallClock:
        return WallClock(self.zone, int(seconds.min()) - DAY, int(seconds.max()) + DAY)


class TimeWindow(NamedTuple):
    """The coordinates from `before` below a row's to `after` above it, in their own unit."""

    before: Fraction
    after: Fraction
    closed_left: bool
    closed_right: bool
    ends_at_row: bool = False
    """Whether later rows with the same coordinate are left out."""
    calendar: CalendarReach | None = None
    """The months that it reaches besides, and how many of its days follow the local clock."""

    @classmethod
    def closed(cls, before: Fraction, after: Fraction, ends: str) -> TimeWindow:
        """With the ends that the argument `closed` names."""
        return cls(before, after, ends in ("left", "both"), ends in ("right", "both"))

    def reach(self) -> tuple[Fraction, Fraction]:
        """About how far it goes before and after a row, the months included."""
        if self.calendar is None:
            return self.before, self.after
        before, after, tick, _ = self.calendar
        month = 30 * DAY / tick
        return self.before + month * before.months, self.after + month * after.months

    def widened(self) -> TimeWindow:
        """One that starts before the windows of all later rows, and ends after the earlier.

        Only a calendar makes a window's ends go back: by a day at a month's end, and by the clock.
        """
        slack = 0 if self.calendar is None else 2 * DAY / self.calendar.tick
        return self._replace(before=self.before + slack, after=self.after + slack)

    def holds_own_row(self) -> bool:
        before = self.reach()[0]
        return (before > 0 or (before == 0 and self.closed_left)) and self._ends_late()

    def is_trailing(self) -> bool:
        """Whether it reaches no further than the row's coordinate, which later rows may share."""
        return self.reach()[1] <= 0

    def looks_ahead(self) -> bool:
        """Whether it can hold later rows, if only because they share the row's coordinate."""
        return self._ends_late() and not (self.ends_at_row and self.holds_own_row())

    def _ends_late(self) -> bool:
        """Whether the row's own coordinate is not beyond the end."""
        after = self.reach()[1]
        return after > 0 or (after == 0 and self.closed_right)


class TimeWindows(WindowSet):
    def __init__(
        self, window: TimeWindow, by: Array, order: RowOrder, indices: Rows, step: int
    ) -> None:
        super().__init__(order, indices, step)
        self.window = window
        self._keys = keys_of(order.arranged(by))
        self._dtype = by.dtype

    def bounds(self, indices: Rows, lows: IntOrArray, highs: IntOrArray) -> tuple[Rows, Rows]:
        window, own = self.window, self._keys[as_key(indices)]
        calendar = window.calendar
        first = calendar.ends_from(own, ahead=False) if calendar else own
        starts = self._search(first, -window.before, not window.closed_left, lows, highs)
        if (
            window.reach()[1] == 0
            and window.holds_own_row()
            and (window.ends_at_row or self._are_distinct(indices))
        ):
            return starts, moved_within(indices, 1, lows, highs)
        last = calendar.ends_from(own, ahead=True) if calendar else own
        stops = self._search(last, window.after, window.closed_right, lows, highs)
        return starts, np.maximum(to_array(starts), to_array(stops)) if calendar else stops

    def _are_distinct(self, indices: Rows) -> bool:
        keys = self._keys[indices[0] : indices[-1] + 2]
        return bool((keys[1:] != keys[:-1]).all())

    def _search(
        self, own: Integers, shift: Fraction, strict: bool, lows: IntOrArray, highs: IntOrArray
    ) -> Rows:
        if self._dtype.kind == "f":
            needles, beyond = shifted_keys(own, shift, self._dtype, strict=strict), None
        else:
            needles, beyond = first_keys(own, shift, strict=strict)
        found = np.empty(len(own), np.int64)
        native.kernels.search_sorted(self._keys, needles, lows, highs, found)
        return _as_run(found if beyond is None else np.where(beyond, highs, found))


def _as_run(indices: Integers) -> Rows:
    """Consecutive numbers as a range, so that evenly spaced times are as quick as plain rows."""
    run = range(indices[0], indices[-1] + 1)
    return run if len(run) == len(indices) and (indices[1:] > indices[:-1]).all() else indices
