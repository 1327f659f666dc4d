"""Times or numbers that rows are placed along, as int64 keys that keep their order."""

from __future__ import annotations

import math
import sys
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from ordstat._values.column import (
    FLOAT64,
    INT64,
    UINT64,
    Array,
    Column,
    DType,
    Integers,
    Mask,
    native,
    require_ordered,
)
from ordstat._values.durations import DURATION_TYPES, seconds_in, tick_of

_LOWEST, _HIGHEST = -(2**63), 2**63 - 1


def as_coordinates(by: Column) -> Column:
    """Check the type of `by`, and give calendar units, which vary in length, in days."""
    dtype = native(by.values.dtype)
    require_ordered(dtype, "by")
    if dtype.kind == "M" and np.datetime_data(dtype)[0] in ("Y", "M", "generic"):
        dtype = np.dtype("M8[D]")
    return by._replace(values=by.values.astype(dtype, copy=False))


def length_along(length: Any, dtype: DType) -> Fraction:
    """A window's length in the units of its coordinates."""
    is_duration = isinstance(length, DURATION_TYPES)
    if dtype.kind in "mM":
        if is_duration:
            return seconds_in(length) / tick_of(dtype, f"by of type {dtype}")
        if isinstance(length, Real) and length == 0:
            return Fraction(0)
        raise TypeError(f"window={length!r} has no unit: along times, give a duration such as '6h'")
    if is_duration or not isinstance(length, Real) or isinstance(length, bool):
        raise TypeError(f"window={length!r} must be a number, since by holds {dtype} and not times")
    number: Any = length.item() if isinstance(length, np.generic) else length
    if not abs(number) <= sys.float_info.max:
        raise ValueError(f"window={length!r} must be finite")
    return Fraction(number)


def keys_of(values: Array) -> Integers:
    """Integers that order as the values do. Neighbouring values get neighbouring keys."""
    if values.dtype.kind == "f":
        bits = values.astype(FLOAT64, copy=False).view(INT64)
        return np.where(bits < 0, _LOWEST - bits, bits)
    if values.dtype == UINT64:
        return values.view(INT64) ^ _LOWEST
    return np.require(
        values.view(INT64) if values.dtype.kind in "mM" else values, INT64, ["C", "A"]
    )


def first_keys(values: Array, shift: Fraction, *, strict: bool) -> tuple[Integers, Mask | None]:
    """The lowest key at each of these sorted values plus a shift, or `strict`ly beyond it.

    Also gives, if it can happen, where that lies above every possible key.
    """
    keys = keys_of(values)
    if values.dtype.kind == "f":
        with np.errstate(over="ignore"):
            moved = keys_of(values.astype(FLOAT64) + float(shift)) + strict
        # Rounding must not swallow a shift that is tiny beside the value.
        if shift:
            moved = np.minimum(moved, keys) if shift < 0 else np.maximum(moved, keys + 1)
        return moved, None
    step = math.floor(shift) + 1 if strict else math.ceil(shift)
    if abs(step) > _HIGHEST - _LOWEST:
        return np.full_like(keys, _LOWEST), np.full(keys.shape, step > 0)
    wrapped = np.int64((step - _LOWEST) % 2**64 + _LOWEST)
    if int(keys.min()) + step < _LOWEST:
        return np.maximum(keys, _LOWEST - step) + wrapped, None
    return keys + wrapped, keys > _HIGHEST - step if int(keys.max()) + step > _HIGHEST else None
