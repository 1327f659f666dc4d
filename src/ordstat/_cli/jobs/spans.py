"""From ranges as a user writes them to positions that the library takes."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from ordstat._cli.jobs.report import Rows
from ordstat._cli.messages import warn
from ordstat._cli.reading.dataset import Dataset
from ordstat._cli.syntax.moments import DAY, TIME_UNITS, Moment, to_utc
from ordstat._cli.syntax.ranges import Range


@dataclass(frozen=True)
class Spans:
    """Span i is the file's rows ``order[starts[i]:stops[i]]``: each range, once for each group."""

    order: Rows
    starts: Rows
    stops: Rows


def locate(ranges: list[Range], data: Dataset) -> Spans:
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
            order, ends = _in_time(chosen, time, data.name)
        else:
            order, ends = np.arange(data.height), np.array([r.rows(data.height) for r in chosen]).T
        order, ends = _by_group(order, ends, data)
        bounds[:, along == in_time] = ends + offset
        orders.append(order)
        offset += len(order)
    return Spans(np.concatenate(orders), bounds[0].ravel(), bounds[1].ravel())


def _by_group(order: Rows, ends: Rows, data: Dataset) -> tuple[Rows, Rows]:
    """Bring each group's rows together, and cut every range once from each group."""
    if data.groups is None:
        return order, ends[..., None]
    stride = len(order) + 1
    keys = np.sort(data.groups[order] * stride + np.arange(len(order)))
    firsts = np.arange(data.group_count) * stride
    return order[keys % stride], np.searchsorted(keys, ends[..., None] + firsts)


def _in_time(ranges: list[Range], time: pl.Series, file: str) -> tuple[Rows, Rows]:
    rows = pl.DataFrame({"tick": time.to_physical()}).with_row_index().drop_nulls()
    if rows.height and rows["tick"][0] > rows["tick"][-1]:
        rows = rows.reverse()  # newest first, also among equal times
    rows = rows.sort("tick", maintain_order=True)
    ticks = rows["tick"].to_numpy()
    zone = time.dtype.time_zone if isinstance(time.dtype, pl.Datetime) else None
    bounds = [end for found in ranges for end in (found.first, found.last)]
    if zone == "UTC" and any(isinstance(end, Moment) and not end.zoned for end in bounds):
        warn(f"{file}: the ranges are taken as UTC; --timezone names another zone")

    def count_below(limit: float, side: Literal["left", "right"]) -> int:
        if ticks.dtype.kind == "f":
            return int(ticks.searchsorted(limit, side))
        if not len(ticks) or not int(ticks[0]) <= limit <= int(ticks[-1]):
            return len(ticks) if len(ticks) and limit > int(ticks[-1]) else 0
        whole = math.ceil(limit) if side == "left" else math.floor(limit)
        return int(ticks.searchsorted(ticks.dtype.type(whole), side))

    ends = np.zeros((2, len(ranges)), np.int64)
    for i, found in enumerate(ranges):
        first = -math.inf if found.first is None else _tick(found, found.first, time, last=False)
        last = math.inf if found.last is None else _tick(found, found.last, time, last=True)
        ends[:, i] = count_below(first, "left"), count_below(last, "right")
    return rows["index"].to_numpy().astype(np.int64), np.maximum.accumulate(ends)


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
