"""What only the order of the rows tells about their times: the day, the year, the repeated hour.

Times are counted in ticks, and none is missing.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ordstat._cli.messages import InputError
from ordstat._cli.reading.temporal.moments import DAY, SECOND, Ticks, wall_clock
from ordstat._cli.reading.temporal.time_formats import LEAP_YEAR

_FIRST_YEAR = 1900  # of times that have none, as in strptime
_LATEST_LINE = 300  # seconds; a smaller step back is no change of the clocks
_LEAST_CHANGE = 900  # and one between these two may be either
_MOST_GROUPS = 10_000  # that live input remembers having seen


class Unsettled(InputError):
    """The order does not tell, at this row. The message goes on from the cell."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(problem)
        self.row = int(row)


class Dial:
    """Counts the turns of times that come round again, as those without a day or a year do.

    A step back by more than half a turn leads into the next. One within the `slack` is a late line.
    """

    def __init__(self, period: int, slack: int) -> None:
        self.period, self._slack = period, slack
        self._last: Ticks = np.zeros(0, np.int64)
        self._turn = 0
        self._groups: set[Any] = set()

    def next_turns(self, ticks: Ticks, groups: list[Any]) -> Ticks:
        """For live input, which is oldest first. Any other step back stays one."""
        steps = np.diff(ticks, prepend=self._last if len(self._last) else ticks[:1])
        firsts = dict(zip(groups[::-1], range(len(groups) - 1, -1, -1), strict=True))
        for group in firsts.keys() - self._groups:  # after a long pause, it begins the day again
            steps[firsts[group]] *= steps[firsts[group]] < self._slack - self.period
        self._groups.update(firsts if len(self._groups) < _MOST_GROUPS else ())
        turns = self._forwards(steps, self._turn)[0]
        self._last, self._turn = ticks[-1:], int(turns[-1])
        return turns

    def turns(self, ticks: Ticks, groups: Ticks | None, problem: str) -> Ticks:
        """For a file, which runs forwards or backwards, as a whole or within each group."""
        turns, is_unclear = self._either_way(ticks)
        if groups is not None and (is_unclear.any() or _stand_apart(groups)):
            for rows in _rows_by_group(groups):
                turns[rows], is_unclear[rows] = self._either_way(ticks[rows])
        if is_unclear.any():
            raise Unsettled(is_unclear.argmax(), problem)
        return turns

    def _either_way(self, ticks: Ticks) -> tuple[Ticks, Any]:
        steps = np.diff(ticks, prepend=ticks[:1])
        turns, is_unclear = self._forwards(steps)
        shortest = (steps + self.period // 2) % self.period - self.period // 2
        if (steps < 0).any() and (shortest < 0).sum() > (shortest > 0).sum():
            back_turns, is_also = self._forwards(np.diff(ticks[::-1], prepend=ticks[-1:]))
            if not is_also.any():
                return back_turns[::-1], is_also
        return turns - int(min(0, turns[-1])), is_unclear

    def _forwards(self, steps: Ticks, turn: int = 0) -> tuple[Ticks, Any]:
        is_next = steps < -self.period // 2
        turns = turn + np.cumsum(is_next)
        # Before the first turn, a step of nearly a turn is more likely a pause than a late line.
        is_previous = steps >= self.period - np.where(turns > 0, self._slack, self._slack // 6)
        return turns - np.cumsum(is_previous), (steps < -self._slack) & ~is_next


def days_dial(tick: int) -> Dial:
    return Dial(DAY // tick, 3600 * SECOND // tick)


def years_dial(tick: int) -> Dial:
    return Dial(366 * DAY // tick, 45 * DAY // tick)


def first_year_for(ticks: Ticks, turns: Ticks, tick: int) -> int:
    """A year to start in that leaves room for the first 29 February."""
    leap_turns = turns[_is_leap_day(ticks, tick)]
    return LEAP_YEAR - int(leap_turns[0]) if len(leap_turns) else _FIRST_YEAR


def in_years(ticks: Ticks, years: Ticks, tick: int) -> Ticks:
    """Times in LEAP_YEAR, moved to the same dates of their own years."""
    days = (ticks // (DAY // tick)).astype("M8[D]")
    months = days.astype("M8[M]")
    moved = months + ((years - LEAP_YEAR) * 12).astype("m8[M]")
    new_days = moved + (days - months)
    for row in np.flatnonzero(new_days.astype("M8[M]") != moved)[:1]:
        raise Unsettled(row, f"is no date in {years[row]}; give the year with --first-year")
    return np.asarray(ticks + (new_days - days).astype(np.int64) * (DAY // tick))


def _is_leap_day(ticks: Ticks, tick: int) -> Any:
    return (ticks // (DAY // tick)).astype("M8[D]") == np.datetime64(f"{LEAP_YEAR}-02-29")


class LocalTimes:
    """Times on the clocks of a zone, in seconds and oldest first, as instants.

    The hour that is there twice begins again where they step back. If they never do, and are all
    there is, it does where one repeats. Each group goes through that hour by itself.
    """

    def __init__(self, shown: Ticks, zone: str) -> None:
        clock = wall_clock(zone, shown, SECOND)
        periods = (clock.changes + clock.offsets[1:]).searchsorted(shown, "right")
        self._shown, self._again = shown, shown - clock.offsets[periods]
        self.instants = clock.instants(shown)
        self.is_skipped = clock.shows(self.instants) != shown
        self._is_twice, self._is_near_change = self._again > self.instants, len(clock.changes) > 0

    def settle(self, groups: Ticks | None) -> int | None:
        """For a whole file. Returns a row that the order leaves open, if there is one."""
        if not self._is_twice.any():
            return None
        everything = [np.arange(len(self._shown))]
        found = map(self._settle_group, everything if groups is None else _rows_by_group(groups))
        return min((row for row in found if row is not None), default=None)

    def settle_next(self, groups: list[Any], newest: dict[Any, tuple[int, bool]]) -> None:
        """For live input. `newest` has each group's last instant, and if all were hours apart."""
        if not self._is_near_change:
            newest.clear()
            return
        instants = self.instants.tolist()
        for row, (group, is_twice) in enumerate(zip(groups, self._is_twice.tolist(), strict=True)):
            last, is_hourly = newest.get(group, (None, None))
            if is_twice and last is not None:
                step = instants[row] - last
                if step < -_LATEST_LINE or (step == 0 and is_hourly):
                    self.instants[row] = instants[row] = int(self._again[row])
            is_hourly = not is_twice if last is None else is_hourly and instants[row] >= last + 3600
            newest[group] = instants[row], bool(is_hourly)

    def _settle_group(self, rows: Ticks) -> int | None:
        instants, again, is_twice = self.instants, self._again, self._is_twice[rows]
        twice, unsettled = rows[is_twice], None
        for at in np.flatnonzero(is_twice[1:]).tolist():
            row, limit = rows[at + 1], instants[rows[at]] - _LATEST_LINE
            if instants[row] < limit:
                instants[row] = again[row]
                step_back = self._shown[rows[at]] - self._shown[row]
                if unsettled is None and (
                    again[row] < limit or _LATEST_LINE < step_back < _LEAST_CHANGE
                ):
                    unsettled = row
        if not len(twice) or (instants[twice] == again[twice]).any():
            return unsettled
        repeats = np.delete(twice, np.unique(self._shown[twice], return_index=True)[1])
        others = self._shown[rows[~is_twice]] if len(repeats) else twice[:0]
        usual = len(others) / len(np.unique(others)) if len(others) else 1  # rows for each time
        if usual < 1.01 and len(twice) / 4 < len(repeats) <= len(twice) / 2:
            instants[repeats] = again[repeats]
        elif len(twice) > 1.5 * usual * (len(twice) - len(repeats)):
            return int(repeats[0])
        return None


def _stand_apart(groups: Ticks) -> bool:
    """Whether each group's rows are one run."""
    return len(np.flatnonzero(np.diff(groups))) + 1 == len(np.unique(groups))


def _rows_by_group(groups: Ticks) -> Iterator[Ticks]:
    order = np.argsort(groups, kind="stable")
    yield from np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
