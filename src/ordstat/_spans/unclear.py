"""Lengths that the times show to be unclear, since their two readings give different answers.

One is "1m" along days, where m may stand for months. The other is a window of months along one
time a month: three months before 30 April is 30 January, so the window holds four month ends.
A `TimeLength` stands for a length that was found clear on all the times, so it passes.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, Literal, NamedTuple

import numpy as np

from ordstat._core.column import Array, Column, Integers, as_ticks
from ordstat._spans.windows.time_windows import TimeWindow
from ordstat._time.calendars import calendar_of
from ordstat._time.durations import (
    DAY,
    HOUR,
    TimeLength,
    is_duration_type,
    may_mean_months,
    read_duration,
    tick_of,
)
from ordstat._time.wall_clock import WallClock, month_of

FEWEST_DAILY = 3
"""Of only a part of the times, so many have to be whole days apart to look like daily data."""
_SAMPLE = 1000
_MOST_DRIFT = 6
"""The last working day of a month lies within so many days of the 31st."""
_FEWEST_DRIFTING = 4
"""Fewer times may lie near one day of the month by chance."""


def may_be_unclear(lengths: list[Any]) -> bool:
    """Whether any times could make one of these lengths unclear."""
    return any(may_mean_months(each) or _months_in(each) for each in lengths)


def _months_in(length: Any) -> int:
    """Those of a length that is given in months alone."""
    if not is_duration_type(length) or isinstance(length, TimeLength):
        return 0
    parts = read_duration(length, "window")
    return 0 if parts.seconds else parts.months


def require_clear_minutes(lengths: list[Any], by: Column) -> None:
    """Refuse a length such as "1m" if no two of the times are less than a day apart."""
    doubtful = list(filter(may_mean_months, lengths))
    if not doubtful or by.values.dtype.kind not in "mM":
        return
    day = (DAY - HOUR) / tick_of(by.values.dtype, "by")  # when the clocks go forward
    for times in _ever_more_of(by):
        if len(times) > 1 and int(_steps(times).min()) < day:
            return
    if len(times) > 1:
        raise minutes_error(doubtful[0])


def minutes_error(length: str) -> ValueError:
    number = length.strip().removesuffix("m").strip() or "1"
    return ValueError(
        f"{length!r} is unclear: m counts minutes, but no two of the times are less than a day "
        f"apart. Write '{number}mo' for months, or '{number}min' for minutes"
    )


def are_whole_days(steps: list[int], tick: Fraction) -> bool:
    """Whether these steps between times are all whole days, give or take a clock change."""
    hours = (step * tick / HOUR for step in steps)
    return all(each >= 23 and each % 24 in (23, 0, 1) for each in hours)


def looks_daily(by: Column) -> bool:
    """Whether a part of the times, such as one group's, shows that all are days."""
    if by.values.dtype.kind not in "mM":
        return False
    steps = _steps(next(_ever_more_of(by))).tolist()
    return len(steps) + 1 >= FEWEST_DAILY and are_whole_days(steps, tick_of(by.values.dtype, "by"))


def require_clear_months(lengths: list[Any], by: Column, window: TimeWindow) -> None:
    """Refuse a window of months that does not hold so many months of monthly times."""
    calendar = window.calendar
    if calendar is None or not any(map(_months_in, lengths)) or not (monthly := _monthly(by)):
        return
    ends = (
        (-calendar.before.months, window.before, not window.closed_left),
        (calendar.after.months, window.after, window.closed_right),
    )
    for months, rest, is_after in ends:
        side: Literal["left", "right"] = "right" if is_after else "left"
        by_days = monthly.times.searchsorted(calendar.moved(monthly.times, months), side)
        by_months = monthly.months.searchsorted(monthly.months + months, side)
        if not rest and (by_days != by_months).any():
            raise _months_error(lengths)


def require_clear_months_of_bins(
    window: Any, by: Column, first_held: Callable[[Array], Integers]
) -> None:
    """Refuse the same of bins. `first_held` gives the first of some times in each one's window."""
    if (months := _months_in(window)) and (monthly := _monthly(by)):
        firsts = first_held(monthly.times.view(by.values.dtype))
        if (firsts < monthly.months.searchsorted(monthly.months - months, "right")).any():
            raise _months_error([window])


def _months_error(lengths: list[Any]) -> ValueError:
    shown = " and ".join(repr(each) for each in lengths if _months_in(each))
    return ValueError(
        f"a window of {shown} is unclear on these monthly times: counted from day to day, it would "
        "hold a month too many or too few, as three months before 30 April is 30 January. Move "
        "each time to the start of its month, or give the window as a number of rows"
    )


def telling_times(by: Column) -> Integers:
    """The rows of a few times that stand for all of them here, the earliest among them."""
    present = np.flatnonzero(~by.missing())
    times, rows = np.unique(as_ticks(by.values)[present], return_index=True)
    closest = int(_steps(times).argmin()) if len(times) > 1 else 0
    return present[np.r_[rows[:_SAMPLE], rows[closest : closest + 2]]]


class _Monthly(NamedTuple):
    """Distinct times in order, and the month of each."""

    times: Integers
    months: Integers


def _monthly(by: Column) -> _Monthly | None:
    """The times, if there is one a month at about the same day, or all are dates at months' ends.

    The ends may differ among groups, as the last days of trading do.
    """
    if by.values.dtype.kind != "M":
        return None
    tick, calendar = tick_of(by.values.dtype, "by"), calendar_of(by.zone)
    per_unit = max(1, 1 // tick)
    for times in _ever_more_of(by):
        if len(times) < 2:
            continue
        if _drift(times, (28 - _MOST_DRIFT - 1) * DAY / tick) * tick > (_MOST_DRIFT + 1) * DAY:
            return None
        units = times // per_unit
        shown = WallClock(by.zone, int(units[0]), int(units[-1])).shows(units)
        days, times_of_day = np.divmod(shown, DAY // (tick * per_unit))
        months = month_of(days, 1, calendar)
        if np.ptp(days - calendar.first_days(months)) > _MOST_DRIFT:
            return None
    if len(times) < 2:
        return None
    are_ends, distinct = calendar.first_days(months + 1) == days + 1, len(np.unique(months))
    if distinct == len(times):
        is_monthly = are_ends.all() or distinct >= _FEWEST_DRIFTING
    else:
        are_dates = distinct >= _FEWEST_DRIFTING and not np.ptp(times_of_day)
        is_monthly = are_dates and len(np.unique(months[are_ends])) > 1
    return _Monthly(times, months) if is_monthly else None


def _drift(times: Integers, pause: Fraction) -> int:
    """The length of the longest run of sorted times that has no such pause."""
    lasts = np.flatnonzero(_steps(times) >= math.ceil(pause))
    lengths = times[np.r_[lasts, -1]] - times[np.r_[0, lasts + 1]]
    return int(lengths.view(np.uint64).max())


def _ever_more_of(by: Column) -> Iterator[Integers]:
    """The distinct times of a sample, which nearly always settles the matter; then all of them."""
    rows = len(by.values)
    sample = np.r_[: _SAMPLE // 2, : rows : rows // _SAMPLE * 2 + 1]
    for some in (by.part(sample), by) if rows > _SAMPLE else (by,):
        ticks = as_ticks(some.values[~some.missing()] if some.has_missing() else some.values)
        yield np.unique(ticks)


def _steps(times: Integers) -> Array:
    return np.diff(times).view(np.uint64)
