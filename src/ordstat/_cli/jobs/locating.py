"""From ranges as a user writes them to positions that the library takes."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ordstat._cli.jobs.bounds import Bounds
from ordstat._cli.jobs.range_file import Written
from ordstat._cli.jobs.report import Rows, to_numpy
from ordstat._cli.messages import InputError, listed, warn
from ordstat._cli.reading import names
from ordstat._cli.reading.dataset import Dataset
from ordstat._cli.reading.selecting.stretch import ticks_at
from ordstat._cli.reading.temporal.time_column import Times, ends_earlier
from ordstat._core.column import Column
from ordstat._inputs.reading import read_column
from ordstat._spans.ranges.timeline import Timeline


@dataclass(frozen=True)
class Pairs:
    """For each row of the output: its range, its group (-1 if the data lacks it) and its labels."""

    ranges: Rows
    groups: Rows
    labels: list[pl.Series]


@dataclass(frozen=True)
class Located:
    """Span i is the file's rows ``order[starts[i]:stops[i]]``, which are in ``groups[i]``."""

    order: Rows
    starts: Rows
    stops: Rows
    groups: Rows

    def covered_rows(self) -> Rows:
        """The file's rows that lie in any span."""
        size = len(self.order) + 1
        changes = np.bincount(self.starts, minlength=size) - np.bincount(self.stops, minlength=size)
        return self.order[changes.cumsum()[:-1] > 0]


def pair_with_groups(written: Written, data: Dataset) -> tuple[Pairs, list[pl.Series]]:
    """Each range goes with the groups that have its labels, which is all where it has none.

    Also the columns that name the ranges, other than those labels.
    """
    count, labels = len(written.firsts), data.group_labels
    if not labels:
        spare = [data.choice.titles[i] for i in data.choice.spare]
        for name in (c.name for c in written.names if c.name.lower() != "id"):
            if names.matches(name, spare) and not name.startswith("column_"):
                ways = f"add --group {name} to match them, or rename one if they do not"
                raise InputError(f"{data.name}: it has a column {name}, as the ranges do; {ways}")
        return Pairs(np.arange(count), np.zeros(count, np.int64), []), written.names
    keys = list(map(str, range(len(labels))))
    groups = pl.DataFrame(dict(zip(keys, labels, strict=True))).with_row_index("group")
    matching = zip(keys, (_own_labels(written, label, data) for label in labels), strict=True)
    own = {key: column for key, column in matching if column is not None}
    ranges = pl.DataFrame({"range": np.arange(count)}).with_columns(
        **{key: column.str.normalize("NFC").replace("", None) for key, column in own.items()}
    )
    parts = []
    for filled, alike in ranges.group_by(pl.lit(True), *(pl.col(key).is_not_null() for key in own)):
        on = [key for key, is_filled in zip(own, filled[1:], strict=True) if is_filled]
        part = alike.select("range", *on)
        parts.append(part.join(groups, on, "left") if on else part.join(groups, how="cross"))
    pairs = pl.concat(parts, how="diagonal").sort("range", "group")
    if len(unknown := pairs.filter(pl.col("group").is_null())):
        found = unknown.select(pl.concat_str(keys, separator=" ", ignore_nulls=True)).to_series()
        lacking = listed(found.unique(maintain_order=True).to_list())
        warn(f"{data.name}: the ranges name groups that it lacks: {lacking}")
    numbers = pairs["group"].cast(pl.Int64).fill_null(-1).to_numpy()
    shown = [pairs[key].alias(label.name) for key, label in zip(keys, labels, strict=True)]
    taken = {column.name for column in own.values()}
    others = [column for column in written.names if column.name not in taken]
    return Pairs(pairs["range"].to_numpy(), numbers, shown), others


def _own_labels(written: Written, labels: pl.Series, data: Dataset) -> pl.Series | None:
    """The ranges' column of this name. If either has no name, their first, with such labels."""
    groups = [label.name for label in data.labels]
    is_leading = labels.name == groups[0] and not names.matches(
        next((column.name for column in written.others), ""), groups
    )
    for i in names.matches(labels.name, [column.name for column in written.others]):
        return written.others[i]
    for column in written.others:
        is_label = column.is_in(labels.to_list())
        is_unnamed = any(name.startswith("column_") for name in (column.name, labels.name))
        is_first = column is written.others[0]
        if is_first and ((is_unnamed and is_label.any()) or (written.is_bed and is_leading)):
            return column
        short, long = sorted(map(names.simplified, (column.name, labels.name)), key=len)
        is_text = any(column.name == name.name for name in written.names) and short != "id"
        is_alike = len(short) > 2 and long.startswith(short)
        is_alike = is_alike or (is_label.any() if is_text else is_label.all() and short != "id")
        if is_alike and not names.matches(column.name, groups):
            doubt = f"the ranges' column {column.name} may hold their own {labels.name}"
            ways = f"if so, rename it to {labels.name}, and if not, remove it"
            raise InputError(f"{data.name}: {doubt}; {ways}")
    return None


def locate(bounds: Bounds, closed: str, pairs: Pairs, data: Dataset) -> Located:
    """Ranges of rows are cut from the rows in file order, and the others in time order."""
    time, holds = data.time, (closed in ("left", "both"), closed in ("right", "both"))
    has_coordinate = time is not None and time.dtype.is_numeric()
    along = np.asarray(bounds.kinds.any(axis=0)) if has_coordinate else bounds.are_timed
    orders, offset = [], 0
    spans = np.zeros((2, len(pairs.ranges)), np.int64)
    for in_time in np.unique(along):
        chosen, own = np.flatnonzero(along == in_time), along[pairs.ranges] == in_time
        beyond, direction = (False, False), 1
        if not in_time or time is None or data.times is None:
            by, ends = data.rows.to_numpy(), _rows(bounds, chosen, holds, data.row_count)
        else:
            by, direction = to_numpy(time.to_physical()), -1 if ends_earlier(time) else 1
            if has_coordinate:
                beyond = not holds[0], holds[1]
                ends = np.where(bounds.kinds, bounds.values, [[-math.inf], [math.inf]])[:, chosen]
            else:
                ends = _ticks(bounds, chosen, holds, data.times)
        ends = ends[:, chosen.searchsorted(pairs.ranges[own])]
        order, found = _between(by, ends, beyond, pairs.groups[own], data, direction)
        spans[:, own] = found + offset
        orders.append(order)
        offset += len(order)
    return Located(np.concatenate(orders), spans[0], spans[1], pairs.groups)


def _rows(bounds: Bounds, chosen: Rows, holds: tuple[bool, bool], height: int) -> Rows:
    """Half-open positions."""
    inwards = np.array([[not holds[0]], [-(not holds[1])]], object)
    ends = np.where(bounds.kinds, bounds.values + inwards, [[1], [height]])[:, chosen]
    is_doubtful = (ends < 1) | (ends > height) | (np.vectorize(type)(ends) != int)  # noqa: E721
    ends[0] -= 1
    for i in np.flatnonzero(is_doubtful.any(axis=0)):
        ends[:, i] = bounds.one(int(chosen[i])).rows(height, holds)
    return ends.astype(np.int64)


def _ticks(bounds: Bounds, chosen: Rows, holds: tuple[bool, bool], times: Times) -> Rows:
    past = bounds.lengths[:, chosen] * np.array([[not holds[0]], [holds[1]]])
    edges = bounds.values[:, chosen] + past.astype(object)
    return ticks_at(edges, bounds.kinds[:, chosen], times, lambda i: bounds.one(int(chosen[i])))


def _between(
    by: NDArray[Any],
    ends: NDArray[Any],
    beyond: tuple[bool, bool],
    groups: Rows,
    data: Dataset,
    direction: int,
) -> tuple[Rows, Rows]:
    """The rows by group and `by`, and in them the first row at each end, or else `beyond` it.

    `direction` is the order of rows with the same `by`.
    """
    labels = None if data.groups is None else Column(data.groups, data.groups < 0)
    in_order = slice(None, None, direction)
    timeline = Timeline(read_column(by, "by").part(in_order), labels and labels.part(in_order))
    rows = np.arange(data.height)[in_order][timeline.order.source()]
    has_rows = np.isin(groups, timeline.labels)
    numbers = timeline.labels.searchsorted(groups[has_rows])
    found = np.zeros(ends.shape, np.int64)
    for side, end, strictly in zip(found, ends[:, has_rows], beyond, strict=True):
        if has_rows.any():
            column = timeline.read(end.tolist() if end.dtype == object else end, "a range")
            side[has_rows] = timeline.first_from(column, numbers, strictly=strictly)
    return rows, np.maximum.accumulate(found)
