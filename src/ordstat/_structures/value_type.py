"""The type in which a `MutableIndex` or a `Stream` holds its values."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ordstat._core.column import Column, DType, in_native_order, require_ordered
from ordstat._inputs.converting import convert


def read_dtype(given: Any) -> DType:
    """A `dtype` argument."""
    try:
        dtype = in_native_order(np.dtype(given))
    except TypeError:
        raise TypeError(f"dtype must be a NumPy type, not {given!r}") from None
    require_ordered(dtype, "dtype")
    if dtype.kind in "mM" and np.datetime_data(dtype)[0] == "generic":
        raise ValueError(f"dtype={given!r} needs a unit, as in '{dtype}[ns]'")
    return dtype


def common_type(dtype: DType, new: Column, held: Callable[[], Column]) -> DType:
    """The type for held values and new ones: NumPy's choice, unless that would round any."""
    other = in_native_order(new.values.dtype)
    if other == dtype or ({dtype.kind, other.kind} & set("mM") and dtype.kind != other.kind):
        return dtype
    wider: DType = np.promote_types(dtype, other)
    if wider == dtype:
        return dtype
    for candidate in (
        (dtype, other, wider) if wider.kind not in (dtype.kind, other.kind) else (wider,)
    ):
        if not any(convert(column, candidate)[1].any() for column in (new, held())):
            return candidate
    return dtype
