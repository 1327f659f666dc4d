"""Short decimals count as they are written. `cpp/loops/decimals.hpp` says which floats are such."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ordstat._core.column import FLOAT64, INT64, UINT64, Array, DType, Integers, Mask
from ordstat._engines import native

_PRECISIONS = {2: 10, 4: 23, 8: 52}
"""The stored bits of the floats of each size."""


@lru_cache(maxsize=256, typed=True)
def as_written(number: Any) -> Fraction:
    """One finite number, exactly.

    >>> as_written(0.1), as_written(np.float32(0.7)), as_written(1 / 3) == Fraction(1 / 3)
    (Fraction(1, 10), Fraction(7, 10), True)
    """
    if not isinstance(number, float | np.floating):
        return Fraction(number.item() if isinstance(number, np.generic) else number)
    is_narrow = isinstance(number, np.float32 | np.float16)
    (written,) = all_as_written(np.array([number if is_narrow else float(number)])).tolist()
    return Fraction(repr(written) if written == written else float(number))


def all_as_written(values: Array) -> Array:
    """A series of floats as the float64 of their short decimals, and NaN where they are none."""
    out = np.empty(len(values))
    native.kernels.as_written(
        np.require(values, FLOAT64, ["C", "A"]), _PRECISIONS[values.itemsize], out
    )
    return out


def held_as(decimals: Array, dtype: DType) -> Array:
    """Short decimals in float64 as a narrower type holds them, where they are short in that too."""
    with np.errstate(over="ignore"):
        narrow = decimals.astype(dtype)
    return np.where(all_as_written(narrow) == decimals, narrow, decimals)


def shifted_keys(keys: Integers, shift: Fraction, dtype: DType, *, strict: bool) -> Integers:
    """The lowest key at each of these coordinates plus a shift, or `strict`ly beyond it.

    The keys are those of floats of this type.
    """
    if not shift:
        return keys + strict
    out, precision = np.empty(len(keys), INT64), _PRECISIONS[dtype.itemsize]
    native.kernels.shift_keys(np.ascontiguousarray(keys), float(shift), precision, strict, out)
    return out


class Billionths(NamedTuple):
    """Weights of up to nine decimals, as whole numbers."""

    counts: Array
    are_long: Mask
    """Where a weight is no such decimal, and so has no count."""
    are_inexact: Mask
    """Where it is one, but no float is exactly that."""


def in_billionths(weights: Array, given: DType) -> Billionths | None:
    """From float64 that were given in this type. Returns None if that would change no weight."""
    size = len(weights)
    found = Billionths(np.empty(size, UINT64), np.empty(size, bool), np.empty(size, bool))
    return (
        found
        if native.kernels.count_billionths(weights, _PRECISIONS[given.itemsize], *found)
        else None
    )
