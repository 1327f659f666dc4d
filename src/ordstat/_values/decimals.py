"""Short decimals count as they are written: 0.1 is one tenth, and not the float nearest to that.

A float is a short decimal if it is the nearest to one whose digits its type tells apart with room
to spare. That is any of up to 14 digits in float64, and of up to 5 or 6 in float32.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

import numpy as np

from ordstat._values.column import FLOAT64, Array, DType, Mask

_BILLION = 1e9
_POWERS = np.array([float(10**places) for places in range(23)])
"""The powers of ten that a float64 holds exactly."""


def as_written(number: Any) -> Fraction:
    """One finite number, exactly.

    >>> as_written(0.1), as_written(np.float32(0.7)), as_written(2.0**-60) == Fraction(1, 2**60)
    (Fraction(1, 10), Fraction(7, 10), True)
    """
    if not isinstance(number, float | np.floating):
        return Fraction(number.item() if isinstance(number, np.generic) else number)
    if not isinstance(number, np.floating) or number.itemsize > 8:
        number = np.float64(number)
    scale = float(scale_for(abs(number), number.dtype))
    digits = round(float(number) * scale)
    is_short = type(number)(digits / scale) == number
    return Fraction(digits, int(scale)) if is_short else Fraction(float(number))


def scale_for(sizes: Any, dtype: DType, spare_bits: int = 1) -> Any:
    """The power of ten that makes whole numbers of the short decimals with these magnitudes."""
    bits = np.finfo(dtype).nmant - spare_bits
    if isinstance(sizes, float | np.floating):
        return _POWERS[max(0, min(int((bits - math.frexp(sizes)[1]) * math.log10(2)), 22))]
    places = (bits - np.frexp(sizes)[1]) * math.log10(2)
    return _POWERS.take(places.astype(np.intp), mode="clip")


def digits_of(values: Array, scale: Any) -> tuple[Array, Array]:
    """Floats times a scale as whole float64; and the decimals that these are, in the floats' type.

    A float is a short decimal where it equals that.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        digits = np.multiply(values, scale, dtype=FLOAT64)
        np.rint(digits, out=digits)
        return digits, (digits / scale).astype(values.dtype, copy=False)


def nearest_in(decimals: Array, dtype: DType) -> Array:
    """Short decimals in float64 as a narrower type has them, where they are short in that too."""
    if dtype == FLOAT64:
        return decimals
    is_short = digits_of(decimals, scale_for(np.abs(decimals), dtype))[1] == decimals
    with np.errstate(over="ignore"):
        narrow = decimals.astype(dtype)
    return np.where(is_short & np.isfinite(narrow), narrow, decimals)


def moved_as_written(values: Array, shift: Fraction) -> tuple[Array, Mask] | None:
    """Short decimals plus a short decimal, as the nearest floats of their type; and which are such.

    A float64 next to a short decimal counts as one here, since arithmetic leaves 3 * 0.1 there.
    Returns None if the shift is no short decimal.
    """
    size = abs(float(shift))
    if (shift * int(scale_for(size, FLOAT64))).denominator > 1:
        return None
    low, high = float(values.min()), float(values.max())
    smallest, largest = max(size, low, -high), max(size, high, -low)
    scale = scale_for(largest, values.dtype)
    if scale != scale_for(smallest, values.dtype):
        scale = scale_for(np.maximum(np.abs(values, dtype=FLOAT64), size), values.dtype)
    digits, nearest = digits_of(values, scale)
    if values.dtype == FLOAT64:
        is_short = (nearest.view(np.int64) - values.view(np.int64) + 1).view(np.uint64) <= 2
    else:
        is_short = nearest == values
    shifted, written = digits_of(np.array([float(shift)]), scale)
    is_short &= (written == float(shift)) & (scale > 1)
    digits += shifted
    digits /= scale
    with np.errstate(over="ignore"):
        return digits.astype(values.dtype, copy=False), is_short


def in_billionths(weights: Array) -> tuple[Array, Mask, Mask] | None:
    """Weights of up to nine decimals as so many billionths, in uint64.

    Also returns where they are not such, and where they are and no float is exactly that. If there
    are none of the latter, it returns None.
    """
    spare_bits = min(8, np.finfo(weights.dtype).nmant // 3)  # so that few are short by chance
    scale = scale_for(weights.max(initial=0), weights.dtype, spare_bits)
    if scale < _BILLION:
        scale = scale_for(weights, weights.dtype, spare_bits)
    scale = np.minimum(scale, _BILLION)
    digits, nearest = digits_of(weights, scale)
    is_short = nearest == weights
    if not (digits[is_short] / np.broadcast_to(scale, len(digits))[is_short] % 2**-9).any():
        return None
    is_short &= digits < 2**63 / _BILLION * scale
    billionths = np.where(is_short, digits, 0).astype(np.int64) * (_BILLION / scale).astype(
        np.int64
    )
    return billionths.view(np.uint64), ~is_short, billionths // 5**9 * 5**9 != billionths


def rounded_like(limits: Array, dtype: DType) -> Array:
    """Python's floats as they compare with narrower floats in NumPy: rounded to that type."""
    with np.errstate(over="ignore"):
        narrow = limits.astype(dtype)
    return np.where(np.isinf(narrow), limits, narrow)
