"""Local clocks and calendars, for whole arrays of times that are counted in ticks since 1970."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import pairwise

import numpy as np

from ordstat._values.calendars import Calendar
from ordstat._values.column import INT64, Integers
from ordstat._values.durations import DAY
from ordstat._values.times import FIRST_SECOND, LAST_SECOND

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SHORTEST_OFFSET = 3 * DAY  # no zone has changed its clocks twice in less
_BEFORE_ZONES, _RULES_SETTLED = (
    int(datetime(year, 1, 1, tzinfo=UTC).timestamp()) for year in (1800, 2100)
)
"""The zone database has no change before the first, and only yearly rules after the second."""
_CYCLE = 146_097 * DAY  # 400 years, after which dates fall on the same weekdays again


class WallClock:
    """A zone's clock between two times. Without a zone, it shows the ticks themselves."""

    def __init__(self, zone: tzinfo | None, first: int, last: int, per_second: int = 1) -> None:
        changes, offsets = (
            _changes(zone, first // per_second, -(-last // per_second)) if zone else ([], [0])
        )
        self.changes: Integers = np.array(changes, INT64) * per_second
        """The instants at which the clock is set."""
        self.offsets: Integers = np.array(offsets, INT64) * per_second
        """How far it is ahead of UTC before the first of them, and after each."""
        self.begins: Integers = np.r_[np.iinfo(INT64).min, self.changes]
        """When each offset comes into force."""

    def period_of(self, instants: Integers) -> Integers | int:
        """Which of the offsets holds."""
        return _pieces(self.changes, instants)

    def shows(self, instants: Integers) -> Integers:
        return instants + self.offsets[self.period_of(instants)]

    def instants(self, shown: Integers) -> Integers:
        """A time that is shown twice, or skipped, goes by the offset before the change."""
        ends = self.changes + np.maximum(self.offsets[:-1], self.offsets[1:])
        return shown - self.offsets[_pieces(ends, shown)]

    def reaches(self, shown: Integers) -> Integers:
        """When it first shows these times, or jumps past them."""
        period = _pieces(self.changes + self.offsets[:-1], shown)
        instants: Integers = np.maximum(shown - self.offsets[period], self.begins[period])
        return instants


def _pieces(cuts: Integers, times: Integers) -> Integers | int:
    """How many cuts lie at or before each time; one number if that is the same for all."""
    if not len(cuts) or not len(times):
        return 0
    first, last = cuts.searchsorted([times.min(), times.max()], "right")
    return int(first) if first == last else cuts.searchsorted(times, "right")


def _changes(zone: tzinfo, first: int, last: int) -> tuple[list[int], list[int]]:
    """In seconds. A placeholder such as the year 9999 must not cost a search of every year."""
    first, last = (min(max(end, FIRST_SECOND), LAST_SECOND) for end in (first, last))
    if not hasattr(zone, "key"):  # not from the zone database
        return _search(zone, first, last)
    first = min(max(first, _BEFORE_ZONES), last)
    settled = max(first, _RULES_SETTLED)
    changes, offsets = _search(zone, first, min(last, settled + _CYCLE))
    cycle = [pair for pair in zip(changes, offsets[1:], strict=True) if pair[0] > settled]
    for shift in range(_CYCLE, last - settled, _CYCLE):
        changes += [at + shift for at, _ in cycle if at + shift <= last]
        offsets += [offset for at, offset in cycle if at + shift <= last]
    return changes, offsets


def _search(zone: tzinfo, first: int, last: int) -> tuple[list[int], list[int]]:
    """Zones do not list their changes, so these are searched for."""

    def offset_at(second: int) -> int:
        offset = (_EPOCH + timedelta(0, second)).astimezone(zone).utcoffset() or timedelta()
        return int(offset.total_seconds())

    changes, offsets = [], [offset_at(first)]
    probes = [*range(first, last, _SHORTEST_OFFSET), last] if zone.utcoffset(None) is None else []
    for start, stop in pairwise(probes):
        if (offset := offset_at(stop)) != offsets[-1]:
            seconds = range(start, stop)
            changes.append(
                start + bisect_left(seconds, True, key=lambda at: offset_at(at) == offset)
            )
            offsets.append(offset)
    return changes, offsets


def month_of(times: Integers, per_day: int, calendar: Calendar) -> Integers:
    """The months since January 1970."""
    return _by_day(calendar.months_of, times // per_day)


def add_months(
    times: Integers, months: int | Integers, per_day: int, calendar: Calendar
) -> Integers:
    """The same time of day, on the same day of another month, or else on its last."""
    first_day = calendar.first_days

    def days_moved(days: Integers) -> Integers:
        month = month_of(days, 1, calendar)
        day = days - first_day(month) + first_day(month + months)
        return np.minimum(day, first_day(month + months + 1) - 1) - days

    days = times // per_day
    return times + per_day * (
        _by_day(days_moved, days) if np.isscalar(months) else days_moved(days)
    )


def _by_day(function: Callable[[Integers], Integers], days: Integers) -> Integers:
    """A calendar is slow, so it is asked once for each day where that is less often."""
    if not len(days) or int(days.max()) - int(days.min()) >= len(days):
        return function(days)
    first = days.min()
    return np.asarray(function(np.arange(first, days.max() + 1)).take(days - first))
