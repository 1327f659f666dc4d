"""The statistic that NumPy's `q`, `method` and `weights` come to."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from ordstat._adapters import is_quantity
from ordstat._core.column import FLOAT64, Array, Column, DType, in_native_order
from ordstat._core.missing import MissingPolicy
from ordstat._engines.weighing import MOST_REPEATS
from ordstat._inputs.arguments import choice
from ordstat._inputs.reading import counting, read_column
from ordstat._inputs.weights import weighted
from ordstat._statistics.quantiles import METHODS, Quantile
from ordstat.compat._lines import OMIT, Axes
from ordstat.compat._statistics import NumpyQuantile, WeightedQuantile

_MOST_CACHED_SHARES = 128


def read_shares(q: Any, whole: int) -> Array:
    """`q`, which runs from 0 to `whole`, as shares from 0 to 1.

    A quantity is a share whatever the function, as in astropy: 50 percent is the median.
    """
    if type(q) in (int, float) and 0 <= q <= whole:
        return np.asarray(q if whole == 1 else q / whole)
    if is_quantity(q):
        shares = counting(read_column(q, "q"), "", "q").values
    else:
        shares = np.asarray(q if whole == 1 else np.true_divide(q, whole))
    if shares.dtype.kind not in "biufO":
        raise TypeError(f"q must be real numbers, not {shares.dtype}")
    each = shares.ravel().tolist()
    if each and not (min(each) >= 0 and max(each) <= 1 and sum(each) >= 0):  # the sum finds NaN
        name = "Quantiles" if whole == 1 else "Percentiles"
        raise ValueError(f"{name} must be in the range [0, {whole}]")
    if shares.ndim > 2:
        raise ValueError(f"q must be a scalar or 1d, not of shape {shares.shape}")
    return shares


def _type_of(shares: Array) -> DType:
    return in_native_order(shares.dtype) if shares.dtype.char in "ef" else FLOAT64


def weighted_quantile(shares: Array, column: Column) -> Quantile:
    weights = column.weights
    assert weights is not None
    are_repeats = (
        weights.dtype.kind != "f" and int(weights.max(initial=0)) * weights.size <= MOST_REPEATS
    )
    return _made(WeightedQuantile, shares, _type_of(shares), are_repeats)


def plain_quantile(
    shares: Array, method: str, values: Array, axes: Axes, is_weak: bool
) -> Quantile:
    if choice(method, "method", METHODS) == "linear" and shares.dtype.kind in "biu":
        method = "lower"  # NumPy picks an element for a q of 0 or 1, and so keeps the type
    place_type = q_type = _type_of(shares)
    if q_type != FLOAT64:
        length = values.size if axes is None else math.prod(values.shape[i] for i in axes)
        place_type = q_type if length <= 2 ** np.finfo(q_type).nmant else FLOAT64
    return _made(_quantile, shares, method, values.dtype, q_type, place_type, is_weak)


def _quantile(
    q: Array, method: str, dtype: DType, q_type: DType, place_type: DType, is_weak: bool
) -> Quantile:
    """A `q` that is weak, as Python's numbers are, has no say in the type of the answers."""
    dtype = in_native_order(dtype)
    keeps_type = dtype.kind in "mM" or (is_weak and dtype.kind == "f")
    result = dtype if keeps_type else np.result_type(dtype, q_type)
    return NumpyQuantile(q, method, place_type, dtype, result)


def _made(make: Callable[..., Quantile], shares: Array, *options: Hashable) -> Quantile:
    """`make(q, *options)`, or what an earlier call got from it."""
    q = shares.astype(FLOAT64)
    if q.size > _MOST_CACHED_SHARES:
        return make(q, *options)
    return _cached(make, q.tobytes(), q.shape, *options)


@lru_cache(maxsize=256)
def _cached(
    make: Callable[..., Quantile], q: bytes, shape: tuple[int, ...], *options: Hashable
) -> Quantile:
    return make(np.frombuffer(q).reshape(shape), *options)


def with_weights(column: Column, weights: Array, axes: Axes, policy: MissingPolicy) -> Column:
    shape = column.values.shape
    if weights.shape != shape:
        if axes is None:
            raise TypeError("Axis must be specified when shapes of a and weights differ.")
        if weights.shape != tuple(shape[axis] for axis in axes):
            raise ValueError(
                "Shape of weights must be consistent with shape of a along specified axis."
            )
    with suppress(ValueError):  # a weight is negative or infinite
        if (found := weighted(column, weights, axes or ())).mask is column.mask:  # or NaN
            return found
    if np.any(weights < 0):
        raise ValueError("Weights must be non-negative.")
    if weights.shape == shape and policy is OMIT:
        weights = np.where(column.missing(), 0, weights)
    if not np.isfinite(weights.astype(FLOAT64)).all():
        raise unusable_weights()
    return weighted(column, weights, axes or ())


def unusable_weights() -> ValueError:
    return ValueError("Weights included NaN, inf or were all zero.")
