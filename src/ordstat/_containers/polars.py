"""Polars: Series and DataFrame. Arrow need not be installed."""

from __future__ import annotations

from collections.abc import Sized
from datetime import timedelta
from typing import Any

import numpy as np
import polars as pl

from ordstat._containers.container import Axes
from ordstat._containers.labelled import one_for_each_row
from ordstat._containers.named import Field
from ordstat._containers.tabular import Tabular, in_known_unit, with_nulls
from ordstat._spans.span_set import Labels, Rows, as_key
from ordstat._statistics.statistic import Result
from ordstat._values.column import Array
from ordstat._values.foreign.polars import zone_of
from ordstat._values.times import with_zone
from ordstat._values.zones import name_of

_HOUR = timedelta(hours=1)


def contain(values: Any, keys: dict[str, Any]) -> Polars | None:
    if isinstance(values, pl.DataFrame):
        parts = values.get_columns()
        return Polars.of_frame(values, parts, list(map(_field, parts)), keys)
    return Polars.of_series(values, _field(values)) if isinstance(values, pl.Series) else None


def restore(description: dict[str, Any]) -> Polars:
    return Polars.restored(description)


def without_literal(given: Any) -> Any:
    """The Python float in an expression such as `pl.lit(0.7)`, which has no width of its own."""
    if not isinstance(given, pl.Expr) or not given.meta.is_literal():
        return given
    found = pl.select(given).to_series()
    is_float = found.dtype == pl.Float64 and len(found) == 1
    return found[0] if is_float and given.meta.eq(pl.lit(found[0])) else given


def _field(series: pl.Series) -> Field:
    return Field(series.name, zone=zone_of(series.dtype))


class Polars(Tabular):
    library = "polars"
    allows_equal_names = False

    def _number_of(self, key: Any) -> int | None:
        is_name = isinstance(key, pl.Expr) and key.meta.is_column()
        return super()._number_of(key.meta.output_name() if is_name else key)

    def several(self, given: Any, rows: int) -> list[Any]:
        has_expression = isinstance(given, list | tuple) and pl.Expr in map(type, given)
        return list(given) if has_expression else super().several(given, rows)

    def look_up(self, given: Any, name: str, axis: int | None) -> Any:
        """A frame works an expression out."""
        if not (self.is_frame and isinstance(given, pl.Expr)) or self._whole:
            return super().look_up(given, name, axis)
        found = self._original.select(given)
        return found.to_series() if found.width == 1 else found

    def worked_out(self, given: Any) -> Any:
        given = without_literal(given)
        return self.look_up(given, "value", 0) if isinstance(given, pl.Expr) else given

    def for_each_column(
        self, given: Any, name: str, labels: Labels | None = None, axis: Axes = 0
    ) -> list[Any]:
        found = self.worked_out(given)
        is_for_buckets = isinstance(given, pl.Expr) and labels and labels.keys
        if is_for_buckets and isinstance(found, Sized) and len(found) == self.length(0) > 1:
            raise one_for_each_row(name)
        return super().for_each_column(found, name, labels, axis)

    def _array(self, result: Result, field: Field) -> pl.Series:
        values = np.ascontiguousarray(result.values)
        if values.dtype.kind == "f":
            return pl.Series(values, nan_to_null=True)
        values = in_known_unit(values, ("ms", "us", "ns"))
        series, nulls = pl.Series(values), with_nulls(result)[1]
        if nulls is not None:
            series = series.zip_with(pl.Series(~nulls), pl.Series([None], dtype=series.dtype))
        if values.dtype.kind == "M" and field.zone is not None:
            series = series.dt.replace_time_zone("UTC")
            if not (field.zone.utcoffset(None) or _HOUR) % _HOUR:  # Polars has no zone like +05:30
                series = series.dt.convert_time_zone(name_of(field.zone))
        return series

    def _zoned(self, time: np.datetime64[Any], field: Field) -> Any:
        """Polars' scalar is a `datetime`, which would lose nanoseconds."""
        is_whole = np.isnat(time) or time == time.astype("M8[us]")
        return super()._zoned(time, field) if is_whole else with_zone(time, field.zone)

    def _take(self, part: Any, rows: Rows) -> Any:
        return part[as_key(rows)]

    def _texts(self, labels: Array) -> Any:
        return pl.Series(labels if labels.dtype.kind == "U" else labels.tolist(), strict=False)

    def _series(self, array: Any, field: Field, labels: Labels) -> Any:
        if labels.keys:
            return self._frame([array], [field.name], labels)
        return array.alias(field.name or "")

    def _frame(self, arrays: list[Any], names: list[Any], labels: Labels) -> Any:
        return pl.DataFrame(
            [array.alias(name) for array, name in self._with_keys(arrays, names, labels)]
        )
