"""Polars: Series and DataFrame. Arrow need not be installed."""

from __future__ import annotations

from datetime import tzinfo
from typing import Any

import numpy as np
import polars as pl

from ordstat._containers.tabular import Field, Tabular, refuse_frame, with_nulls
from ordstat._statistics.sheet import Answers
from ordstat._values.column import Column
from ordstat._values.reading import read_column
from ordstat._values.zones import name_of, zone_named
from ordstat._windows.arrangement import Rows, as_key

_WHOLE = (pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64)
_TIMES = (pl.Date, pl.Datetime, pl.Duration)


def read(given: Any, name: str) -> Column | None:
    if isinstance(given, pl.DataFrame):
        raise refuse_frame(name)
    if isinstance(given, pl.LazyFrame | pl.Expr):
        raise TypeError(
            f"{name} is a Polars {type(given).__name__}, which holds no data yet; "
            "collect the frame, and give it or its columns"
        )
    if not isinstance(given, pl.Series):
        return None
    dtype = given.dtype
    if dtype.is_float() or dtype in _TIMES:  # nulls become NaN and NaT
        return Column(given.to_numpy(), None, _zone_of(dtype))
    if dtype not in _WHOLE and dtype != pl.Boolean:
        return read_column(np.fromiter(given.to_list(), object, len(given)), name)
    if not given.null_count():
        return Column(given.to_numpy())
    return Column(given.fill_null(strategy="zero").to_numpy(), given.is_null().to_numpy())


def read_groups(given: Any) -> Column | None:
    if not isinstance(given, pl.Series):
        return None
    if given.dtype == pl.String or given.dtype == pl.Struct:
        return read(given.rank("dense"), "groups")
    is_coded = given.dtype in (pl.Categorical, pl.Enum)
    return read(given.to_physical() if is_coded else given, "groups")


def contain(values: Any, keys: tuple[Any, ...]) -> Polars | None:
    if isinstance(values, pl.DataFrame):
        parts = values.get_columns()
        return Polars.of_frame(values, parts, list(map(_field, parts)), keys)
    return Polars.of_series(values, _field(values)) if isinstance(values, pl.Series) else None


def restore(description: dict[str, Any]) -> Polars:
    return Polars.restored(description)


def _zone_of(dtype: Any) -> tzinfo | None:
    return zone_named(getattr(dtype, "time_zone", None))


def _field(series: pl.Series) -> Field:
    return Field(series.name, zone=_zone_of(series.dtype))


class Polars(Tabular):
    library = "polars"

    def _array(self, answers: Answers, field: Field) -> pl.Series:
        values = np.ascontiguousarray(answers.values)
        if values.dtype.kind == "f":
            return pl.Series(values, nan_to_null=True)
        if values.dtype == "m8[D]":  # a distance between dates
            values = values.astype("m8[ms]")
        series, nulls = pl.Series(values), with_nulls(answers)[1]
        if nulls is not None:
            series = series.set(pl.Series(nulls), None)
        if values.dtype.kind == "M" and field.zone is not None:
            series = series.dt.replace_time_zone("UTC").dt.convert_time_zone(name_of(field.zone))
        return series

    def _zoned(self, time: np.datetime64[Any], field: Field) -> Any:
        """Polars' scalar is a `datetime`, so a time that needs nanoseconds stays NumPy's."""
        return super()._zoned(time, field) if time == time.astype("M8[us]") else time

    def _take(self, part: Any, rows: Rows) -> Any:
        return part[as_key(rows)]

    def _series(self, array: Any, field: Field, rows: Rows | None) -> Any:
        return array.alias(field.name)

    def _frame(self, arrays: list[Any], names: list[Any], rows: Rows | None) -> Any:
        return pl.DataFrame([array.alias(name) for array, name in zip(arrays, names, strict=True)])
