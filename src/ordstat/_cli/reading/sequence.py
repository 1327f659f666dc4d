"""What only the order of the rows tells about their times: the day, the year, the repeated hour.

Times are counted in ticks, and none is missing.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ordstat._cli.messages import InputError
from ordstat._cli.reading.moments import DAY, SECOND, Ticks, wall_clock
from ordstat._cli.reading.times import LEAP_YEAR

_FIRST_YEAR = 1900  # of times that have none, as in strptime
_LATEST_LINE = 300  # seconds; a smaller step back is no change of the clocks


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

    def next_turns(self, ticks: Ticks) -> Ticks:
        """For live input, which is oldest first. Any other step back stays one."""
        turns = self._forwards(np.r_[self._last, ticks])[0][len(self._last) :] + self._turn
        self._last, self._turn = ticks[-1:], int(turns[-1])
        return turns

    def turns(self, ticks: Ticks, groups: Ticks | None, problem: str) -> Ticks:
        """For a file, which runs forwards or backwards, as a whole or within each group."""
        turns, is_unclear = self._forwards(ticks)
        steps = (np.diff(ticks) + self.period // 2) % self.period - self.period // 2
        if is_unclear.any() and (steps < 0).sum() > (steps > 0).sum():
            turns, is_unclear = (found[::-1] for found in self._forwards(ticks[::-1]))
        if not is_unclear.any():
            return turns - int(min(turns[0], turns[-1]))
        if groups is None:
            raise Unsettled(is_unclear.argmax(), problem)
        for rows in _rows_by_group(groups):
            try:
                turns[rows] = self.turns(ticks[rows], None, problem)
            except Unsettled as error:
                raise Unsettled(rows[error.row], problem) from None
        return turns

    def _forwards(self, ticks: Ticks) -> tuple[Ticks, Any]:
        steps = np.diff(ticks, prepend=ticks[:1])
        is_next, is_previous = steps < -self.period // 2, steps >= self.period - self._slack
        return np.cumsum(is_next) - np.cumsum(is_previous), (steps < -self._slack) & ~is_next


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
        self._is_twice = self._again > self.instants

    def settle(self, groups: Ticks | None) -> int | None:
        """For a whole file. Returns a row that the order leaves open, if there is one."""
        if not self._is_twice.any():
            return None
        everything = [np.arange(len(self._shown))]
        found = map(self._settle_group, everything if groups is None else _rows_by_group(groups))
        return min((row for row in found if row is not None), default=None)

    def settle_next(self, groups: list[Any], newest: dict[Any, int]) -> None:
        """For live input. `newest` has each group's last instant around the repeated hour."""
        if not self._is_twice.any():
            newest.clear()
        for row, group in enumerate(groups) if self._is_twice.any() else ():
            if (
                self._is_twice[row]
                and self.instants[row] < newest.get(group, -np.inf) - _LATEST_LINE
            ):
                self.instants[row] = self._again[row]
            newest[group] = self.instants[row]

    def _settle_group(self, rows: Ticks) -> int | None:
        instants, again, is_twice = self.instants, self._again, self._is_twice[rows]
        twice, unsettled = rows[is_twice], None
        for at in np.flatnonzero(is_twice[1:]).tolist():
            row, limit = rows[at + 1], instants[rows[at]] - _LATEST_LINE
            if instants[row] < limit:
                instants[row] = again[row]
                unsettled = row if unsettled is None and again[row] < limit else unsettled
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


def _rows_by_group(groups: Ticks) -> Iterator[Ticks]:
    order = np.argsort(groups, kind="stable")
    yield from np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
