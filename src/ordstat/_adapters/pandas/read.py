"""pandas' Series, Index and extension arrays as columns and keys."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from ordstat._adapters import Numbering, adapter_module
from ordstat._adapters.pandas.wrap import MASKED
from ordstat._core.column import Column, Integers
from ordstat._core.errors import bad_value, refuse_frame
from ordstat._inputs.reading import read_column
from ordstat._time.calendars import ModelCalendar
from ordstat._time.zones import standard_zone

COLUMNS = (pd.Series, pd.Index, ExtensionArray)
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
        is_index = isinstance(given, pd.Index)  # whose `to_numpy` is slow for times
        return read_column(np.asarray(given) if is_index else given.to_numpy(), name)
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


def number_labels(labels: Any, numbered: Numbering) -> Column | None:
    if labels.dtype.kind in "biufmM":
        return None
    if isinstance(labels.dtype, pd.ArrowDtype):  # which cannot factorize all that Arrow holds
        arrow = adapter_module("arrow.read")
        return arrow.number_labels(arrow.keep_labels(_in_arrow(labels)), numbered)  # type: ignore[no-any-return]
    try:
        codes = labels.factorize()[0]
    except TypeError as error:
        raise TypeError(f"groups must be labels that can be hashed: {error}") from None
    return Column(codes, codes < 0)


def keep_labels(given: Any) -> Any:
    if not isinstance(given, COLUMNS):
        return None
    if isinstance(given.dtype, pd.ArrowDtype) and _in_arrow(given).num_chunks > 1:
        return pd.arrays.ArrowExtensionArray(
            adapter_module("arrow.read").keep_labels(_in_arrow(given))
        )
    return given


def _in_arrow(given: Any) -> Any:
    return getattr(given, "array", given).__arrow_array__()


def take_labels(labels: Any, rows: Integers) -> Any:
    if isinstance(labels, pd.Series):  # without the work of taking its index too
        return pd.Series(labels.array.take(rows), dtype=labels.dtype)
    return labels.take(rows)


def rank_labels(labels: Any) -> Integers:
    if isinstance(labels.dtype, pd.ArrowDtype):
        arrow = adapter_module("arrow.read")
        return arrow.rank_labels(arrow.keep_labels(_in_arrow(labels)))  # type: ignore[no-any-return]
    return np.asarray(pd.Index(labels).factorize(sort=True)[0], np.int64)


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
        raise bad_value(message, name)
    return [(offset.n * Fraction(str(amount)), word) for word, amount in amounts.items()]


def is_series(given: Any) -> bool:
    return isinstance(given, pd.Series)


def is_masked(dtype: Any) -> bool:
    return dtype.construct_array_type() in MASKED.values()
