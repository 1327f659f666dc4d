"""Rows that each last from --by up to --until, as those of a bedGraph or a change log do."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

import ordstat
from ordstat._cli.jobs import report
from ordstat._cli.jobs.bounds import Bounds
from ordstat._cli.jobs.report import Rows, to_numpy
from ordstat._cli.messages import InputError, warn
from ordstat._cli.reading.dataset import Dataset
from ordstat._cli.reading.selecting.stretch import End, ticks_at
from ordstat._cli.reading.table import common_type
from ordstat._statistics.names import Stat


class Runs:
    def __init__(self, data: Dataset) -> None:
        if data.times is None or data.until is None:
            raise InputError(
                f"{data.name}: --until gives the ends of runs; name their starts with --by"
            )
        dtype = common_type(ends := [data.times.cells, data.until])
        if dtype is None:
            problem = "must both hold numbers, or times of one kind"
            raise InputError(f"{data.name}: columns {ends[0].name} and {ends[1].name} {problem}")
        starts, stops = (end.cast(pl.Datetime("us") if dtype == pl.Date else dtype) for end in ends)
        groups = np.zeros(data.height, np.int8) if data.groups is None else data.groups
        runs = pl.DataFrame({"group": groups, "start": starts, "stop": stops}).with_row_index("at")
        self._data, self._times = data, data.times._replace(cells=starts)
        self._runs = runs.drop_nulls().filter(pl.col("group") >= 0)
        self.rows = self._runs["at"].to_numpy().astype(np.int64)
        """Those of the data that have a start, an end and a group."""
        self._check()

    def intervals(self, bounds: Bounds) -> NDArray[Any]:
        """Half-open, in the type of the runs. A date still stands for its whole day."""
        starts, kinds = self._times.cells, bounds.kinds
        is_wrong = (kinds == End.NUMBER) if starts.dtype.is_temporal() else (kinds > End.NUMBER)
        for i in np.flatnonzero(is_wrong.any(axis=0))[:1].tolist():
            raise bounds.one(i).refusal(f"with --until, a range lies along column {starts.name}")
        edges = bounds.values.copy()
        if starts.dtype.is_temporal():
            edges[1] += np.where(bounds.lengths[1] > 1, bounds.lengths[1], 0).astype(object)
            edges = ticks_at(edges, kinds, self._times, bounds.one)
        low, high = self._runs["start"].to_physical().min(), self._runs["stop"].to_physical().max()
        ends = np.array(
            np.where(kinds, edges, np.array([[low or 0], [high or 0]], object)).tolist()
        )
        ends = np.maximum.accumulate(ends)
        return ends.astype(to_numpy(starts[:0]).dtype) if starts.dtype.is_temporal() else ends

    def ask(
        self,
        values: pl.Series,
        ends: NDArray[Any] | None,
        groups: Rows,
        stats: list[Stat],
        method: str | None,
        options: dict[str, Any],
    ) -> report.Answers:
        """About an interval in each of the `groups`. Without `ends`, it is the whole group."""
        by, until, own = (to_numpy(self._runs[name]) for name in ("start", "stop", "group"))
        coordinates = [by, until, *([] if ends is None else [ends])]
        if by.dtype.kind == "f" and all(
            (abs(x) < 2**53).all() and not (x % 1).any() for x in coordinates
        ):
            by, until = by.astype(np.int64), until.astype(np.int64)  # as R writes 1e+05
        # Each group that is asked for gets an empty run, so that the index knows it.
        lacking = np.setdiff1d(groups, own)
        by, until = (np.append(x, np.zeros(len(lacking), x.dtype)) for x in (by, until))
        cells = to_numpy(values.gather(self.rows).extend_constant(None, len(lacking)))
        index = ordstat.Index(
            cells,
            by=by,
            until=until,
            groups=np.append(own, lacking),
            threads=options.get("threads"),
        )
        starts, stops = (None, None) if ends is None else ends
        policy = {name: value for name, value in options.items() if name != "threads"}
        spans = index.between(starts, stops, groups=groups, **policy)
        # Only whole positions can be interpolated between.
        method = method or ("linear" if by.dtype.kind in "iu" else "inverted_cdf")
        return report.ask(self._data, values, spans, stats, method, report.among(self.rows))

    def _check(self) -> None:
        """As the library does, but by the file's rows."""
        data, start, stop = self._data, pl.col("start"), pl.col("stop")
        for at in self._runs.filter(stop < start)["at"].head(1):
            raise InputError(f"{data.name}, row {data.rows[at] + 1}: the run ends before it starts")
        runs = self._runs.filter(stop > start).sort("group", "start", maintain_order=True)
        is_after = pl.col("group") == pl.col("group").shift()
        runs = runs.with_columns(before=pl.col("at").shift(), last=stop.shift()).filter(is_after)
        for at, before in runs.filter(start < pl.col("last"))["at", "before"].head(1).iter_rows():
            both = f"the runs of rows {data.rows[before] + 1} and {data.rows[at] + 1} overlap"
            raise InputError(f"{data.name}: {both}; --group keeps chromosomes or sensors apart")
        if (runs["start"] > runs["last"]).any():
            warn(f"{data.name}: what lies between its runs counts nowhere, and not as 0")
