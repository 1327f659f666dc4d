"""From ranges as a user writes them to positions that the library takes."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ordstat._cli.jobs.report import Rows
from ordstat._cli.messages import warn
from ordstat._cli.reading.dataset import Dataset, to_numpy
from ordstat._cli.reading.moments import DAY, TIME_UNITS, Moment, to_utc
from ordstat._cli.reading.range_text import Range
from ordstat._cli.reading.time_column import ends_earlier
from ordstat._spans.timeline import Timeline
from ordstat._values.column import Column
from ordstat._values.reading import read_column


@dataclass(frozen=True)
class Located:
    """Span i is the file's rows ``order[starts[i]:stops[i]]``: each range, once for each group."""

    order: Rows
    starts: Rows
    stops: Rows

    def covered_rows(self) -> Rows:
        """The file's rows that lie in any span."""
        size = len(self.order) + 1
        changes = np.bincount(self.starts, minlength=size) - np.bincount(self.stops, minlength=size)
        return self.order[changes.cumsum()[:-1] > 0]


def locate(ranges: list[Range], data: Dataset) -> Located:
    """Ranges of rows are cut from the rows in file order, and the others in time order."""
    time = data.time
    has_coordinate = time is not None and time.dtype.is_numeric()
    along = np.array(
        [r.timed or (has_coordinate and (r.first, r.last) != (None, None)) for r in ranges]
    )
    orders, offset = [], 0
    bounds = np.zeros((2, len(ranges), data.group_count), np.int64)
    for in_time in np.unique(along):
        chosen = [found for found, kind in zip(ranges, along, strict=True) if kind == in_time]
        if in_time and time is not None:
            order, ends = _in_time(chosen, time, data)
        else:
            starts, stops = np.array([found.rows(data.height) for found in chosen]).T
            order, ends = _between(np.arange(data.height), starts, stops - 1, data)
        bounds[:, along == in_time] = ends + offset
        orders.append(order)
        offset += len(order)
    return Located(np.concatenate(orders), bounds[0].ravel(), bounds[1].ravel())


def _in_time(ranges: list[Range], time: pl.Series, data: Dataset) -> tuple[Rows, Rows]:
    zone = time.dtype.time_zone if isinstance(time.dtype, pl.Datetime) else None
    bounds = [end for found in ranges for end in (found.first, found.last)]
    if zone == "UTC" and any(isinstance(end, Moment) and not end.zoned for end in bounds):
        warn(f"{data.name}: the ranges are taken as UTC; --timezone names another zone")
    firsts, lasts = [], []
    for found in ranges:
        first, last = found.first, found.last
        firsts.append(-math.inf if first is None else _tick(found, first, time, last=False))
        lasts.append(math.inf if last is None else _tick(found, last, time, last=True))
    ticks = time.to_physical()
    return _between(to_numpy(ticks), firsts, lasts, data, -1 if ends_earlier(ticks) else 1)


def _between(
    by: NDArray[Any], firsts: Any, lasts: Any, data: Dataset, direction: int = 1
) -> tuple[Rows, Rows]:
    """The rows by group and `by`, and in them the starts and stops of each range in each group.

    `direction` is the order of rows with the same `by`.
    """
    groups = None if data.groups is None else Column(data.groups, data.groups < 0)
    in_order = slice(None, None, direction)
    timeline = Timeline(read_column(by, "by").part(in_order), groups and groups.part(in_order))
    rows = np.arange(data.height)[in_order][timeline.order.source()]
    present = timeline.labels
    ends = np.zeros((2, len(firsts), data.group_count), np.int64)
    for end, bounds, is_last in ((ends[0], firsts, False), (ends[1], lasts, True)):
        column = timeline.read(bounds, "a range").part((slice(None), None))
        end[:, present] = timeline.first_from(column, np.arange(len(present)), strictly=is_last)
    return rows, np.maximum.accumulate(ends)


def _tick(found: Range, bound: int | float | Moment, time: pl.Series, last: bool) -> float:
    """The first or the last value of the `time` column's own unit that `bound` covers."""
    if not isinstance(bound, Moment):
        return bound
    dtype = time.dtype
    zone = dtype.time_zone if isinstance(dtype, pl.Datetime) else None
    if bound.dated == (dtype == pl.Duration):
        has = "no date" if bound.dated else "dates, so the range needs them too"
        raise found.refusal(f"column {time.name} has {has}")
    if bound.zoned and zone is None:
        raise found.refusal(f"column {time.name} has no time zone; give it one with --timezone")
    edge = bound.nanoseconds + (bound.length if last else 0)
    if zone and not bound.zoned:
        edge = to_utc(edge, zone)
    unit = TIME_UNITS[dtype.time_unit][0] if isinstance(dtype, pl.Datetime | pl.Duration) else DAY
    return -(-edge // unit) - last
