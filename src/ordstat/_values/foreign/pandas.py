"""pandas: Series, Index and extension arrays."""

from __future__ import annotations

from datetime import tzinfo
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from ordstat._values.calendars import ModelCalendar
from ordstat._values.column import Array, Column, Integers
from ordstat._values.errors import about
from ordstat._values.foreign import Numbering, reader_of, refuse_frame
from ordstat._values.reading import read_column
from ordstat._values.zones import standard_zone

COLUMNS = (pd.Series, pd.Index, ExtensionArray)
MASKED: dict[str, Any] = {
    "b": pd.arrays.BooleanArray,
    "i": pd.arrays.IntegerArray,
    "u": pd.arrays.IntegerArray,
    "f": pd.arrays.FloatingArray,
}
_OFFSETS = {
    pd.offsets.Week: "w",
    pd.offsets.Day: "d",
    pd.offsets.Hour: "h",
    pd.offsets.Minute: "min",
    pd.offsets.Second: "s",
    pd.offsets.Milli: "ms",
    pd.offsets.Micro: "us",
    pd.offsets.Nano: "ns",
}


def read(given: Any, name: str) -> Column | None:
    if isinstance(given, pd.DataFrame):
        raise refuse_frame(name)
    if isinstance(given, pd.Period):
        return read_column(given.to_timestamp(), name)
    if not isinstance(given, COLUMNS):
        return None
    dtype: Any = given.dtype
    if isinstance(dtype, np.dtype):
        return read_column(given.to_numpy(), name)
    array: Any = getattr(given, "array", given)
    if isinstance(dtype, pd.ArrowDtype):
        return read_column(_in_arrow(given), name)
    if is_masked(dtype):
        if not (mask := array.isna()).any():
            return Column(array.to_numpy(dtype.numpy_dtype))
        return Column(array._data, mask)  # noqa: SLF001  # pandas' public ways would copy it
    if isinstance(dtype, pd.DatetimeTZDtype):
        return Column(array.to_numpy(f"M8[{dtype.unit}]"), None, standard_zone(dtype.tz))
    if isinstance(dtype, pd.PeriodDtype):
        return read(array.to_timestamp(), name)
    if isinstance(dtype, pd.CategoricalDtype) and len(array.categories):
        column = read_column(array.categories, name).part(array.codes)
        return Column(column.values, array.codes < 0, column.zone)
    return read_column(np.asarray(array), name)


def read_groups(given: Any, numbered: Numbering) -> Column | None:
    if not isinstance(given, COLUMNS) or given.dtype.kind in "biufmM":
        return None
    if isinstance(given.dtype, pd.ArrowDtype):  # which cannot factorize all that Arrow holds
        arrow = reader_of("pyarrow")
        return arrow.read_groups(arrow.keep_labels(_in_arrow(given)), numbered)  # type: ignore[no-any-return]
    try:
        codes = given.factorize()[0]
    except TypeError as error:
        raise TypeError(f"groups must be labels that can be hashed: {error}") from None
    return Column(codes, codes < 0)


def keep_labels(given: Any) -> Any:
    if not isinstance(given, COLUMNS):
        return None
    if isinstance(given.dtype, pd.ArrowDtype) and _in_arrow(given).num_chunks > 1:
        return pd.arrays.ArrowExtensionArray(reader_of("pyarrow").keep_labels(_in_arrow(given)))
    return given


def _in_arrow(given: Any) -> Any:
    return getattr(given, "array", given).__arrow_array__()


def take(labels: Any, rows: Integers) -> Any:
    if isinstance(labels, pd.Series):  # without the work of taking its index too
        return pd.Series(labels.array.take(rows), dtype=labels.dtype)
    return labels.take(rows)


def rank_labels(labels: Any) -> Integers:
    if isinstance(labels.dtype, pd.ArrowDtype):
        arrow = reader_of("pyarrow")
        return arrow.rank_labels(arrow.keep_labels(_in_arrow(labels)))  # type: ignore[no-any-return]
    return np.asarray(pd.Index(labels).factorize(sort=True)[0], np.int64)


def zoned_index(times: Array, zone: tzinfo) -> pd.DatetimeIndex:
    """A series of NumPy's times in UTC, as pandas holds them in a zone."""
    return pd.DatetimeIndex(times, tz="UTC").tz_convert(zone)


def timestamps(times: Array, zone: tzinfo) -> Array:
    """NumPy's times in UTC as an array of `Timestamp` objects in a zone."""
    return np.asarray(zoned_index(times, zone), object)


def time_level(index: Any) -> int | None:
    """The one level of an index that has times."""
    levels = [level for level in range(index.nlevels) if _is_time(index, level)]
    return levels[0] if len(levels) == 1 else None


def times_in(index: Any) -> Column | None:
    level = time_level(index)
    return None if level is None else read(index.get_level_values(level), "the index")


def _is_time(index: Any, level: int) -> bool:
    labels = index.levels[level] if isinstance(index, pd.MultiIndex) else index
    return (
        labels.dtype.kind in "mM"
        or isinstance(labels.dtype, pd.PeriodDtype)
        or (labels.dtype == object and labels.inferred_type == "date")
        or (labels.dtype == object and any(map(ModelCalendar.of, labels[:1])))
    )


def terms_of(offset: Any, name: str) -> list[tuple[Fraction, str]]:
    """An offset's amounts, each with the word for its unit."""
    amounts = {key: value for key, value in offset.kwds.items() if value is not None}
    if type(offset) is pd.DateOffset:
        is_length = all(word.endswith("s") for word in amounts)  # the singular ones set a field
        amounts = amounts or {"days": 1}
    else:
        is_length = type(offset) in _OFFSETS and not amounts
        amounts = {_OFFSETS.get(type(offset)): 1}
    if not is_length or offset.normalize:
        message = (
            f"{name}={offset!r} moves to certain dates, and is no length of time; "
            "give one such as '7d', '1mo' or DateOffset(months=1)"
        )
        raise about(ValueError(message), name)
    return [(offset.n * Fraction(str(amount)), word) for word, amount in amounts.items()]


def is_masked(dtype: Any) -> bool:
    return dtype.construct_array_type() in MASKED.values()
