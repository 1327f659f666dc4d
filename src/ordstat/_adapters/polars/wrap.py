"""A Series or a DataFrame as a container, and answers as such objects."""

from __future__ import annotations

from collections.abc import Sequence, Sized
from datetime import timedelta
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from ordstat._adapters.polars.read import zone_of
from ordstat._containers.container import Axes
from ordstat._containers.table import Table
from ordstat._containers.table_writer import Heading, TableWriter, in_known_unit, with_nulls
from ordstat._core.column import Array
from ordstat._core.errors import one_for_each_row
from ordstat._spans.span_set import Labels, Rows, as_key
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


class PolarsTable(Table):
    """A frame works out the expressions among the arguments."""

    library = "polars"
    writer = PolarsWriter

    def _names_in(self, frame: Any) -> Any:
        return frame.columns

    def _columns_at(self, numbers: Sequence[int]) -> list[Any]:
        return list(map(self.original.to_series, numbers))

    @staticmethod
    def heading_of(name: Any, dtype: Any, original: Any) -> Heading:
        return Heading(name, zone=zone_of(dtype))

    @cached_property
    def types(self) -> Any:
        return self.original.dtypes

    def has_array(self, dtype: Any) -> bool:
        return isinstance(dtype, pl.Float64 | pl.Float32)  # only these keep their type beside nulls

    def as_array(self, numbers: Sequence[int], *, may_copy: bool) -> Any:
        if not may_copy:
            return None
        frame = self.original
        return (frame if len(numbers) == frame.width else frame[:, list(numbers)]).to_numpy()

    def _number_of(self, key: Any) -> int | None:
        is_column = isinstance(key, pl.Expr) and key.meta.is_column()
        return super()._number_of(key.meta.output_name() if is_column else key)

    def several(self, given: Any, rows: int) -> list[Any]:
        has_expression = isinstance(given, list | tuple) and pl.Expr in map(type, given)
        return list(given) if has_expression else super().several(given, rows)

    def look_up(self, given: Any, name: str, axis: int | None) -> Any:
        """A frame works an expression out."""
        if not (self.is_frame and isinstance(given, pl.Expr)) or self._parent:
            return super().look_up(given, name, axis)
        found = self.original.select(given)
        return found.to_series() if found.width == 1 else found

    def evaluated(self, given: Any) -> Any:
        given = without_literal(given)
        return self.look_up(given, "value", 0) if isinstance(given, pl.Expr) else given

    def for_each_column(
        self, given: Any, name: str, labels: Labels | None = None, axis: Axes = 0
    ) -> list[Any]:
        found = self.evaluated(given)
        is_for_buckets = isinstance(given, pl.Expr) and labels and labels.keys
        if is_for_buckets and isinstance(found, Sized) and len(found) == self.length(0) > 1:
            raise one_for_each_row(name)
        return super().for_each_column(found, name, labels, axis)


def contain(values: Any, keys: dict[str, Any]) -> PolarsTable | None:
    if isinstance(values, pl.Series):
        return PolarsTable.of_series(values, values.name, values.dtype)
    return PolarsTable.of_frame(values.clone(), keys) if isinstance(values, pl.DataFrame) else None


def without_literal(given: Any) -> Any:
    """The Python float in an expression such as `pl.lit(0.7)`, which has no width of its own."""
    if not isinstance(given, pl.Expr) or not given.meta.is_literal():
        return given
    found = pl.select(given).to_series()
    is_float = found.dtype == pl.Float64 and len(found) == 1
    return found[0] if is_float and given.meta.eq(pl.lit(found[0])) else given
