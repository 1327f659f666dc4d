"""A Polars Series as a column or a key."""

from __future__ import annotations

from datetime import tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from ordstat._adapters import PERIODS, Numbering
from ordstat._core.column import NOT_A_TIME, Array, Column, Integers
from ordstat._core.errors import refuse_frame, refuse_periods
from ordstat._inputs.reading import read_column
from ordstat._time.zones import changes_clocks, zone_named

_WHOLE = (pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64)
_TIMES = (pl.Date, pl.Datetime, pl.Duration)
_LONG = 50_000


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
    if hasattr(dtype, "ext_name") and dtype.ext_name() == PERIODS:
        raise refuse_periods(name)
    if dtype.is_float() or dtype in _TIMES:
        return Column(_with_nan_for_null(given), None, zone_of(dtype))
    if dtype.is_integer() and dtype not in _WHOLE:  # 128 bits, which a sum or a literal may have
        narrow = given.cast(pl.Int64, strict=False)
        if narrow.null_count() == given.null_count():
            return read(narrow, name)
    if dtype not in _WHOLE and dtype != pl.Boolean:
        return read_column(np.fromiter(given.to_list(), object, len(given)), name)
    if not given.null_count():
        return Column(given.to_numpy())
    filled = given.fill_null(False if dtype == pl.Boolean else 0)
    return Column(filled.to_numpy(), given.is_null().to_numpy())


def _with_nan_for_null(given: pl.Series) -> Array:
    """Floats or times. On a long series, `fill_null` is five times as quick as `to_numpy` alone."""
    if len(given) < _LONG or not given.null_count() or given.dtype == pl.Date:
        return given.to_numpy()
    if given.dtype.is_float():
        return given.fill_null(np.nan).to_numpy()
    ticks = given.to_physical().fill_null(NOT_A_TIME).to_numpy()
    return np.asarray(ticks.view(given.clear().to_numpy().dtype))


def number_labels(labels: Any, numbered: Numbering) -> Column | None:
    if labels.dtype == pl.String:  # hashing and checking takes a fraction of the time of a cast
        numbers, firsts = numbered(labels.hash().to_numpy())
        if labels.gather(firsts).gather(numbers).equals(labels):
            return Column(numbers, labels.is_null().to_numpy() if labels.null_count() else None)
    if labels.dtype == pl.String or labels.dtype == pl.Struct:
        return read(labels.rank("dense"), "groups")
    is_coded = isinstance(labels.dtype, pl.Categorical | pl.Enum | pl.Time)
    return read(labels.to_physical(), "groups") if is_coded else None


def keep_labels(given: Any) -> Any:
    return given if isinstance(given, pl.Series) and given.dtype != pl.Object else None


def take_labels(labels: Any, rows: Integers) -> Any:
    return labels.gather(rows)


def rank_labels(labels: Any) -> Integers:
    return np.argsort(labels.arg_sort().to_numpy())


class PolarsZone(ZoneInfo):
    """A zone by the table that is built into Polars, which may be older than the system's."""

    def offsets_at(self, seconds: Integers) -> Integers:
        """How many seconds it is ahead of UTC at these times."""
        instants = pl.Series(seconds * 1000).cast(pl.Datetime("ms", "UTC"))
        shown = instants.dt.convert_time_zone(self.key).dt.replace_time_zone(None)
        return np.asarray(shown.to_physical().to_numpy() // 1000 - seconds)


def zone_of(dtype: Any) -> tzinfo | None:
    zone = zone_named(getattr(dtype, "time_zone", None))
    return PolarsZone(dtype.time_zone) if changes_clocks(zone) else zone
