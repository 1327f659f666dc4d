"""The values of a DataArray as a column or a key."""

from __future__ import annotations

from typing import Any

import numpy as np
import xarray as xr

from ordstat._adapters import is_quantity
from ordstat._adapters.pandas import read as pandas
from ordstat._core.column import Column
from ordstat._inputs.reading import read_column


def read(given: Any, name: str) -> Column | None:
    if isinstance(given, xr.Dataset):
        raise TypeError(
            f"{name} must be one DataArray here, not a Dataset; pick one of its variables"
        )
    return read_column(_data(given), name) if isinstance(given, xr.DataArray) else None


def keep_labels(given: Any) -> Any:
    """Those of pandas, if NumPy's would lose something. Keys are never left to xarray itself."""
    return pandas.keep_labels(_data(given)) if isinstance(given, xr.DataArray) else None


def _data(array: xr.DataArray) -> Any:
    """A NumPy array, a quantity, or the pandas array of a type that NumPy lacks."""
    if is_quantity(array.data):
        return array.data
    if isinstance(array.dtype, np.dtype) or array.ndim != 1:
        return array.values
    return array.variable.to_index()
