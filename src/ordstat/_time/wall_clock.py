"""Local clocks and calendars, for whole arrays of times that are counted in ticks since 1970."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache

import numpy as np

from ordstat._core.column import INT64, Array, Integers
from ordstat._time.calendars import Calendar
from ordstat._time.durations import DAY, tick_of
from ordstat._time.times import FIRST_SECOND, LAST_SECOND, in_fixed_units, in_utc
from ordstat._time.zones import changes_clocks

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SHORTEST_OFFSET = 3 * DAY  # no zone has changed its clocks twice in less
_BEFORE_ZONES, _RULES_SETTLED = (
    int(datetime(year, 1, 1, tzinfo=UTC).timestamp()) for year in (1800, 2100)
)
"""The zone database has no change before the first, and only yearly rules after the second."""
_CYCLE = 146_097 * DAY  # 400 years, after which dates fall on the same weekdays again
_ERA = 2**27
"""A zone's changes are searched for and kept so many seconds at a time, which is four years."""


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
        self.begins: Integers = np.concatenate([[-(2**63)], self.changes])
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


def local_to_utc(times: Array, zone: tzinfo, name: str) -> Array:
    """Wall-clock times in UTC. One that occurs twice is taken to be the first."""
    fixed = in_fixed_units(times)  # NumPy's own cast to seconds overflows at the ends of a type
    seconds, ticks = tick_of(fixed.dtype, name).as_integer_ratio()
    walls = fixed.astype(INT64).ravel().tolist()
    shown = [min(max(wall * seconds // ticks, FIRST_SECOND), LAST_SECOND) for wall in walls]
    clock = WallClock(zone, min(shown, default=0) - DAY, max(shown, default=0) + DAY)
    offsets = (whole := np.array(shown, INT64)) - clock.instants(whole)
    return in_utc(times, offsets.view("m8[s]").reshape(times.shape), name)


def day_corrections(zone: tzinfo, days: int, first: int, last: int) -> tuple[Integers, Integers]:
    """How much later than after `days` times 24 hours the clock shows the same time of day again.

    That is 0 unless the clocks change on the way. For times from the second `first` to `last`, it
    returns those at which this changes, and its seconds before the first of them and after each.
    Of a time that is shown twice, the one with the offset that it began with counts, as in Polars.
    """
    step = max(FIRST_SECOND - LAST_SECOND, min(days * DAY, LAST_SECOND - FIRST_SECOND))
    here = WallClock(zone, first, last)
    there = WallClock(zone, first + step - 2 * DAY, last + step + 2 * DAY)
    if not len(here.changes) + len(there.changes):
        return here.changes, here.offsets - there.offsets
    ends = there.changes + np.maximum(there.offsets[:-1], there.offsets[1:])
    cuts = [there.changes - step, *(ends - step - own for own in set(here.offsets.tolist()))]
    starts = np.unique(np.concatenate([[first], here.changes, *cuts]))
    starts = starts[(starts >= first) & (starts <= last)]
    moved, shown = starts + step, here.shows(starts) + step
    corrections = np.where(there.shows(moved) == shown, 0, there.instants(shown) - moved)
    differs = np.flatnonzero(np.diff(corrections)) + 1
    return starts[differs], corrections[np.r_[0, differs]]


_kept_corrections = lru_cache(maxsize=64)(day_corrections)


def corrected_for_days(times: Integers, days: int, zone: tzinfo, per_second: int) -> Integers:
    """The times, moved so that `days` times 24 hours lead on to their own local time of day."""
    first, last = int(times.min()) // per_second, int(times.max()) // per_second
    find = _kept_corrections if _is_from_database(zone) else day_corrections
    cuts, corrections = find(zone, days, first // _ERA * _ERA, (last // _ERA + 1) * _ERA)
    start, stop = cuts.searchsorted([first, last], "right").tolist()
    if start == stop and not corrections[start]:
        return times
    margin = DAY * per_second
    if max(-first, last) + 2 * DAY >= 2**63 // per_second:  # the sum must not wrap around
        times = np.clip(times, margin - 2**63, 2**63 - 1 - margin)
    cuts, corrections = cuts[start:stop] * per_second, corrections[start : stop + 1] * per_second
    if (times[1:] < times[:-1]).any():
        return times + corrections[cuts.searchsorted(times, "right")]
    sizes = np.diff(times.searchsorted(cuts), prepend=0, append=len(times))
    return np.add(moves := corrections.repeat(sizes), times, out=moves)


def _is_from_database(zone: tzinfo) -> bool:
    """Whether it is zoneinfo's or pytz's, which never change and so can be keys of a cache."""
    return hasattr(zone, "key") or hasattr(zone, "zone")


def _pieces(cuts: Integers, times: Integers) -> Integers | int:
    """How many cuts lie at or before each time; one number if that is the same for all."""
    if not len(cuts) or not len(times):
        return 0
    first, last = cuts.searchsorted([times.min(), times.max()], "right")
    return int(first) if first == last else cuts.searchsorted(times, "right")


def _changes(zone: tzinfo, first: int, last: int) -> tuple[list[int], list[int]]:
    """In seconds. A placeholder such as the year 9999 must not cost a search of every year."""
    first, last = (min(max(end, FIRST_SECOND), LAST_SECOND) for end in (first, last))
    if not changes_clocks(zone):
        return [], [int((zone.utcoffset(None) or timedelta()).total_seconds())]
    if not _is_from_database(zone):
        return _search(zone, first, last)
    first = min(max(first, _BEFORE_ZONES), last)
    settled = max(first, _RULES_SETTLED)
    changes, offsets = _known_changes(zone, first, min(last, settled + _CYCLE))
    cycle = [pair for pair in zip(changes, offsets[1:], strict=True) if pair[0] > settled]
    for shift in range(_CYCLE, last - settled, _CYCLE):
        changes += [at + shift for at, _ in cycle if at + shift <= last]
        offsets += [offset for at, offset in cycle if at + shift <= last]
    return changes, offsets


def _known_changes(zone: tzinfo, first: int, last: int) -> tuple[list[int], list[int]]:
    """What `_search` would find, from the eras that it has searched already."""
    length = 8 * _ERA if hasattr(zone, "offsets_at") else _ERA  # which is slow only to call
    eras = [_search_era(zone, at, length) for at in range(first - first % length, last + 1, length)]
    changes = [at for found, _ in eras for at in found]
    offsets = [eras[0][1][0], *(offset for _, found in eras for offset in found[1:])]
    start, stop = bisect_right(changes, first), bisect_right(changes, last)
    return changes[start:stop], offsets[start : stop + 1]


@lru_cache(maxsize=1024)
def _search_era(zone: tzinfo, start: int, length: int) -> tuple[list[int], list[int]]:
    return _search(zone, max(start, FIRST_SECOND), min(start + length, LAST_SECOND))


def _search(zone: tzinfo, first: int, last: int) -> tuple[list[int], list[int]]:
    """Few zones list their changes, so these are narrowed down between probes."""
    probes = np.concatenate([[first], _probes(zone, first, last), [last]])
    offsets = _offsets_at(zone, probes)
    changed = np.flatnonzero(np.diff(offsets)) + 1
    before, after, new = probes[changed - 1], probes[changed], offsets[changed, None]
    parts = 64 if hasattr(zone, "offsets_at") else 3
    step, cuts = int((after - before).max(initial=0)), np.arange(1, parts)
    while step > 1:  # each change lies after `before`, by at most `step`
        step = -(-step // parts)
        inner = np.minimum(before[:, None] + step * cuts, after[:, None])
        before += step * (_offsets_at(zone, inner.ravel()).reshape(inner.shape) != new).sum(1)
    return (before + 1).tolist(), offsets[np.append(0, changed)].tolist()


def _probes(zone: tzinfo, first: int, last: int) -> Integers:
    """Seconds in between, with at most one change from each to the next."""
    listed = getattr(zone, "_utc_transition_times", None)  # pytz
    if listed is None:
        return np.arange(first + _SHORTEST_OFFSET, last, _SHORTEST_OFFSET)
    epoch = _EPOCH.replace(tzinfo=None)
    start, stop = (bisect_right(listed, epoch + timedelta(0, end)) for end in (first, last))
    changes = np.array([(time - epoch).total_seconds() for time in listed[start:stop]], INT64)
    return np.ravel(changes[:, None] - [1, 0])


def _offsets_at(zone: tzinfo, seconds: Integers) -> Integers:
    """A zone that has `offsets_at` is asked that, since its library has a table of its own."""
    if hasattr(zone, "offsets_at"):
        return np.asarray(zone.offsets_at(seconds))
    times = map(_EPOCH.replace(tzinfo=zone).__add__, seconds.astype("m8[s]").tolist())
    offsets = map(datetime.utcoffset, map(zone.fromutc, times))
    return np.array([offset.total_seconds() if offset else 0 for offset in offsets]).astype(INT64)


def month_of(times: Integers, per_day: int, calendar: Calendar) -> Integers:
    """The months since January 1970."""
    return _by_day(calendar.months_of, times // per_day)


def add_months(
    times: Integers, months: int | Integers, per_day: int, calendar: Calendar
) -> Integers:
    """Times moved by whole months. A day that the new month lacks becomes its last."""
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
