"""Each library's series, built from Python values and read back by that library alone."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import xarray as xr


class Library(NamedTuple):
    series: Callable
    """From a list, with None for a null, and a NumPy type."""
    items: Callable
    """Back to such a list."""


def arrow(items, dtype):
    return pa.array(items, pa.from_numpy_dtype(np.dtype(dtype)))


def sliced(items, dtype):
    """Its buffers, validity bits included, begin in the middle of a byte."""
    return arrow([None] * 11 + items + [None], dtype).slice(11, len(items))


def chunked(items, dtype):
    return pa.chunked_array([sliced(part, dtype) for part in (items[:2], [], items[2:])])


def nullable(items, dtype):
    kind = np.dtype(dtype)
    if kind.kind in "mM":
        return pd.Series(np.array(items, kind))
    return pd.Series(items, dtype=pd.array(np.zeros(0, kind)).dtype)


def pandas_items(series):
    return [None if pd.isna(item) else item for item in series.tolist()]


def data_array(items, dtype):
    holds_nulls = np.dtype(dtype).kind in "fmM" or None not in items
    return xr.DataArray(np.array(items, dtype if holds_nulls else object), dims="row")


LIBRARIES = {
    "pandas nullable": Library(nullable, pandas_items),
    "pandas on Arrow": Library(
        lambda *given: pd.Series(pd.arrays.ArrowExtensionArray(chunked(*given))), pandas_items
    ),
    "Polars": Library(lambda *given: pl.Series(chunked(*given)), pl.Series.to_list),
    "Arrow": Library(arrow, pa.Array.to_pylist),
    "Arrow sliced": Library(sliced, pa.Array.to_pylist),
    "Arrow chunked": Library(chunked, pa.ChunkedArray.to_pylist),
    "xarray": Library(data_array, lambda array: pandas_items(array.to_series())),
}


def numpy_items(answers):
    """NumPy's answers as such a list."""
    return [None if item != item else item for item in answers.tolist()]
