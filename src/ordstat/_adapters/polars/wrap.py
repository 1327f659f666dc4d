"""Answers as Polars' Series and DataFrame."""

from __future__ import annotations

from datetime import timedelta
from typing import Any

import numpy as np
import polars as pl

from ordstat._containers.table_writer import Heading, TableWriter, in_known_unit, with_nulls
from ordstat._core.column import Array
from ordstat._spans.span_set import Rows, as_key
from ordstat._statistics.statistic import Result
from ordstat._time.times import with_zone
from ordstat._time.zones import name_of

_HOUR = timedelta(hours=1)


class PolarsWriter(TableWriter):
    library = "polars"
    allows_equal_names = False

    @staticmethod
    def array(result: Result, heading: Heading) -> pl.Series:
        values = np.ascontiguousarray(result.values)
        if values.dtype.kind == "f":
            return pl.Series(values, nan_to_null=True)
        values = in_known_unit(values, ("ms", "us", "ns"))
        series, nulls = pl.Series(values), with_nulls(result)[1]
        if nulls is not None:
            series = series.zip_with(pl.Series(~nulls), pl.Series([None], dtype=series.dtype))
        if values.dtype.kind == "M" and (zone := heading.zone) is not None:
            series = series.dt.replace_time_zone("UTC")
            if not (zone.utcoffset(None) or _HOUR) % _HOUR:  # Polars has no zone like +05:30
                series = series.dt.convert_time_zone(name_of(zone))
        return series

    @staticmethod
    def texts(labels: Array) -> Any:
        return pl.Series(labels if labels.dtype.kind == "U" else labels.tolist(), strict=False)

    @classmethod
    def scalar(cls, value: Any, heading: Heading) -> Any:
        """Polars' scalar is a `datetime`, which would lose nanoseconds."""
        is_time = isinstance(value, np.datetime64) and heading.zone and not np.isnat(value)
        if is_time and value != value.astype("M8[us]"):
            return with_zone(value, heading.zone)
        return super().scalar(value, heading)

    def _take(self, part: Any, rows: Rows) -> Any:
        return part[as_key(rows)]

    def _series(self, array: Any, heading: Heading) -> Any:
        if self.labels.keys:
            return self._frame([array], [heading.name])
        return array.alias(heading.name or "")

    def _frame(self, arrays: list[Any], names: list[Any]) -> Any:
        return pl.DataFrame([array.alias(name) for array, name in self._with_keys(arrays, names)])
