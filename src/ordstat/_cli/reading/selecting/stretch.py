"""Where the ends of ranges lie along a column of times, and the rows from --from to --to."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ordstat._cli.reading.numeric.numbers import INT64
from ordstat._cli.reading.selecting.range_text import Range
from ordstat._cli.reading.temporal.moments import (
    DAY,
    SECOND,
    TIME_UNITS,
    Moment,
    Ticks,
    own_zone,
    wall_clock,
)
from ordstat._cli.reading.temporal.time_column import Times

_NEXT_DAY = "write 24:05:00 for 00:05 of the next day, or add --time-unit h:mm for all days"


class End(IntEnum):
    OPEN = 0
    NUMBER = 1
    CLOCK = 2  # a time of day
    LOCAL = 3
    INSTANT = 4

    @classmethod
    def of(cls, moment: Moment) -> "End":
        return cls.INSTANT if moment.zoned else cls.LOCAL if moment.dated else cls.CLOCK


def ticks_at(
    edges: NDArray[Any], kinds: NDArray[Any], times: Times, range_at: Callable[[int], Range]
) -> Ticks:
    """Half-open intervals in the column's own unit.

    `edges` has their starts in one row and their stops in another, in nanoseconds as written.
    """
    time = times.cells
    dtype = time.dtype
    zone = dtype.time_zone if isinstance(dtype, pl.Datetime) else None
    has_dates = dtype != pl.Duration

    def refuse(is_wrong: NDArray[Any], problem: str) -> None:
        for i in np.flatnonzero(is_wrong.any(axis=0))[:1].tolist():
            raise range_at(i).refusal(f"column {time.name} {problem}")

    refuse((kinds == End.CLOCK) & has_dates, "has dates, so the range needs them too")
    refuse((kinds > End.CLOCK) & (not has_dates), "has no date")
    refuse((kinds == End.INSTANT) & (not zone), "has no time zone; give it one with --timezone")
    is_local = kinds == End.LOCAL
    if zone and is_local.any():
        zone = own_zone(times.offsets) or zone
        shown, seconds = (edges[is_local] // SECOND).astype(np.int64), time.dt.epoch("s")
        first, last = (cast("int", end or 0) for end in (seconds.min(), seconds.max()))
        near = shown.clip(first - 10**6, last + 10**6)  # further out, the offset does not matter
        ahead = near - wall_clock(zone, near, SECOND).instants(near)
        edges[is_local] -= ahead.astype(object) * SECOND
    if times.passes_midnight:
        last_tick = cast("int", time.dt.total_nanoseconds().max())
        comes_again = (kinds == End.CLOCK) & (edges < DAY) & (edges + DAY <= last_tick)
        refuse(comes_again, f"passes midnight; {_NEXT_DAY}")
    unit = TIME_UNITS[dtype.time_unit][0] if isinstance(dtype, pl.Datetime | pl.Duration) else DAY
    outermost = np.array([[INT64.start + 1], [INT64.stop - 1]], object)
    return np.asarray(np.where(kinds, -(-edges // unit), outermost).clip(*outermost), np.int64)


def is_within(stretch: Range, rows: pl.Series, times: Times | None) -> pl.Series:
    """Whether each row lies in the `stretch`: by its time or coordinate, or else by its number."""
    first, last = ends = stretch.first, stretch.last
    if times and stretch.is_timed:
        start, end = (end if isinstance(end, Moment) else Moment(0) for end in ends)
        edges = np.array([[start.nanoseconds], [end.nanoseconds + end.length]], object)
        kinds = np.array([[End.of(e) if isinstance(e, Moment) else End.OPEN] for e in ends])
        (low,), (high,) = ticks_at(edges, kinds, times, lambda _: stretch).tolist()
        ticks = times.cells.to_physical().cast(pl.Int64)
        return ticks.is_between(low, high, "left").fill_null(False)
    if times and times.cells.dtype.is_numeric():
        along = times.cells
    elif stretch.doubt or any(cast("float", end or 0) % 1 for end in ends):
        raise stretch.refusal(stretch.doubt or "rows have whole numbers; --by names a coordinate")
    else:
        along = rows + 1
    is_inside = along.is_not_null()
    is_inside &= True if first is None else along >= first
    return is_inside & (True if last is None else along <= last)
