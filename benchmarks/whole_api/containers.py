"""A cell's input in each library's container, and answers in one form: a row for each series."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import xarray as xr

from benchmarks.data import Array
from benchmarks.measure import Call, as_floats
from benchmarks.sweep_rivals import SHORTEST_COLUMN, values_at
from benchmarks.whole_api.cells import AXES, OF_A_ROW, WINDOWS, Cell

KEYS = ("t", "g", "row")
VALUES = pl.exclude(KEYS)


class Inputs:
    """Each container is made when a library first asks for it, which is before any timing."""

    def __init__(self, cell: Cell) -> None:
        self.cell = cell
        self.has_times = cell.span in ("windows of time", "time bins")
        self.has_groups = cell.span in ("windows in groups", "groups")
        self.answers_rows = cell.span in WINDOWS or cell.statistic in OF_A_ROW
        is_short = cell.length < SHORTEST_COLUMN and cell.container != "Polars"
        self.is_long = cell.span == "along rows" or (cell.span == "down columns" and is_short)
        """Whether Polars has the series end to end in one column, as sorted groups."""

    @cached_property
    def pandas(self) -> Any:
        cell = self.cell
        index = pd.DatetimeIndex(cell.times) if self.has_times else None
        return (pd.Series if cell.series == 1 else pd.DataFrame)(cell.values, index)

    @cached_property
    def polars(self) -> pl.DataFrame:
        cell, rows = self.cell, self.cell.by_series
        if self.is_long:
            columns = {"x": rows.ravel(), "g": np.arange(cell.size) // cell.length}
            return pl.DataFrame(columns, nan_to_null=True).set_sorted("g")
        columns = {"x" + f"{i or ''}": row for i, row in enumerate(rows)}
        if self.has_times or self.has_groups:
            columns |= {"t": cell.times} if self.has_times else {"g": cell.groups}
        return pl.DataFrame(columns, nan_to_null=True)

    @cached_property
    def xarray(self) -> xr.DataArray:
        cell = self.cell
        dims = ["series", "time"] if cell.axis else ["time", "series"][: cell.values.ndim]
        coordinates: dict[str, Any] = {"time": cell.times} if self.has_times else {}
        if self.has_groups:
            coordinates["g"] = "time", cell.groups
        return xr.DataArray(cell.values, coordinates, dims)

    def on_array(self, function: Callable[[Array], Array]) -> Call:
        """A call of NumPy's kind, which has to start from the cell's container and end in one."""
        cell = self.cell
        if cell.container == "pandas":
            frame = self.pandas
            return lambda: _in_pandas(function(frame.to_numpy()))
        if cell.container == "xarray":
            labelled = self.xarray
            return lambda: xr.DataArray(function(labelled.to_numpy()))
        if cell.container == "Polars":
            table, shape = self.polars.select(VALUES), cell.values.shape
            return lambda: _in_polars(function(table.to_numpy().reshape(shape)))
        values = cell.values
        return lambda: function(values)

    def read(self, answer: Any) -> Array:
        """Any library's answer as floats. Polars' buckets are put in order here."""
        if isinstance(answer, pl.DataFrame):
            answer = answer.sort("g") if "g" in answer.columns else answer
            return as_floats(answer.select(VALUES).to_numpy()).T.reshape(self.cell.series, -1)
        if isinstance(answer, pd.Series | pd.DataFrame):
            answer = answer.astype(float)
        elif isinstance(answer, pl.Series):
            answer = answer.to_numpy()
        found = as_floats(answer)
        return (found if self.cell.axis else found.T).reshape(self.cell.series, -1)

    def values_at(self, positions: Array, *, within_spans: bool) -> Array:
        """Libraries break ties differently, so positions are compared by their values."""
        cell, rows = self.cell, self.cell.by_series
        positions = np.where(positions >= 0, positions, np.nan)
        if within_spans and cell.span not in AXES:
            positions += self._starts()
            rows = rows[:, cell.groups.argsort(kind="stable")] if self.has_groups else rows
        return values_at(rows, positions)

    def _starts(self) -> Array:
        cell = self.cell
        if cell.span == "windows of rows":
            return np.maximum(0, np.arange(cell.length) - cell.rows + 1)
        ticks, reach = cell.times.view(np.int64), cell.rows * 1_000_000
        if cell.span == "windows of time":
            return ticks.searchsorted(ticks - reach, "right")
        buckets = np.sort(cell.groups) if self.has_groups else ticks // reach
        return np.flatnonzero(np.diff(buckets, prepend=-1))


def _in_pandas(answer: Array) -> Any:
    if not np.ndim(answer):
        return answer
    return (pd.Series if answer.ndim == 1 else pd.DataFrame)(answer, copy=False)


def _in_polars(answer: Array) -> Any:
    return pl.Series(np.atleast_1d(answer))
