"""NumPy's quantiles that skip NaN."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import ArrayLike

from ordstat._adapters import is_quantity
from ordstat._core.column import FLOAT64, Array, Column, DType, in_native_order
from ordstat._core.missing import MissingPolicy
from ordstat._core.units import Unit
from ordstat._engines.weighing import MOST_REPEATS
from ordstat._evaluate.evaluator import evaluate
from ordstat._inputs.arguments import choice
from ordstat._inputs.reading import counting, read_column, read_values
from ordstat._inputs.weights import weighted
from ordstat._spans.buckets.bucket_set import whole_series
from ordstat._statistics.quantiles import METHODS, Method, Quantile
from ordstat._statistics.statistic import Result, Statistic
from ordstat.compat._statistics import AveragedMedian, NumpyQuantile, WeightedQuantile

_MEDIAN, _POLICY = AveragedMedian(), MissingPolicy()
_NO_VALUE: Any = getattr(np, "_NoValue", False)
_MOST_CACHED_SHARES = 128


def nanmedian(
    a: ArrayLike,
    axis: Any = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    keepdims: bool = _NO_VALUE,
) -> Any:
    """As `numpy.nanmedian`: the median along some axes, without NaN, NaT and masked values.

    A series that has no other values gives NaN and a `RuntimeWarning`. The input is never changed.
    Cost: O(1) for each value.

    >>> nanmedian([[5, 1, 4], [2, np.nan, 8]], axis=1)
    array([4., 5.])
    """
    column = _read(a)
    return _reduce(_MEDIAN, column, _read_axes(axis, column), a, out, keepdims)


def nanquantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Any = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = _NO_VALUE,
    *,
    weights: ArrayLike | None = None,
) -> Any:
    """As `numpy.nanquantile`. What `nanmedian` says of gaps and cost holds here too.

    >>> nanquantile([5, 1, np.nan, 4], [0.25, 0.5])
    array([2.5, 4. ])
    """
    shares = _shares_in(q) if is_quantity(q) else np.asarray(q)
    return _reduce(*_asked(a, shares, q, "Quantiles", axis, method, weights), a, out, keepdims)


def nanpercentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Any = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = _NO_VALUE,
    *,
    weights: ArrayLike | None = None,
) -> Any:
    """As `numpy.nanpercentile`: the `nanquantile` of `q / 100`.

    >>> nanpercentile([5, 1, np.nan, 4], 25)
    np.float64(2.5)
    """
    shares = _shares_in(q) if is_quantity(q) else np.asarray(np.true_divide(q, 100))
    return _reduce(*_asked(a, shares, q, "Percentiles", axis, method, weights), a, out, keepdims)


def _shares_in(q: Any) -> Array:
    """A quantity is a share whatever the function, as in astropy: 50 percent is the median."""
    return counting(read_column(q, "q"), "", "q").values


def _read(a: Any) -> Column:
    """What NumPy would hand to the object's own library is read by ordstat's rules."""
    column = read_values(a if hasattr(type(a), "__array_function__") else np.asanyarray(a), "a")
    if column.measure is not None and column.unit is None:
        raise TypeError("a has times with a zone or a calendar, which need ordstat.along")
    return column


def _read_axes(axis: Any, column: Column) -> tuple[int, ...] | None:
    if type(axis) is int:
        return (normalize_axis_index(axis, column.values.ndim),)
    return None if axis is None else normalize_axis_tuple(axis, column.values.ndim)


def _asked(
    a: Any, shares: Array, q: Any, name: str, axis: Any, method: str, weights: Any
) -> tuple[Statistic, Column, tuple[int, ...] | None]:
    column = _read(a)
    axes, is_weak = _read_axes(axis, column), type(q) in (int, float)
    if shares.dtype.kind not in "biufO":
        raise TypeError(f"q must be real numbers, not {shares.dtype}")
    each = shares.ravel().tolist()
    if each and not (min(each) >= 0 and max(each) <= 1 and sum(each) >= 0):  # the sum finds NaN
        raise ValueError(f"{name} must be in the range [0, {1 if name == 'Quantiles' else 100}]")
    if shares.ndim > 2:
        raise ValueError(f"q must be a scalar or 1d, not of shape {shares.shape}")
    if weights is not None:
        if method != "inverted_cdf":
            raise ValueError(f"Only method 'inverted_cdf' supports weights. Got: {method}.")
        column = _weighted(column, np.asarray(weights), axes)
        return _weighted_quantile(shares, column), column, axes
    return _plain_quantile(shares, method, column.values, axes, is_weak), column, axes


def _type_of(shares: Array) -> DType:
    return in_native_order(shares.dtype) if shares.dtype.char in "ef" else FLOAT64


def _weighted_quantile(shares: Array, column: Column) -> Quantile:
    weights = column.weights
    assert weights is not None
    are_repeats = (
        weights.dtype.kind != "f" and int(weights.max(initial=0)) * weights.size <= MOST_REPEATS
    )
    return _made(WeightedQuantile, shares, _type_of(shares), are_repeats)


def _plain_quantile(
    shares: Array, method: str, values: Array, axes: tuple[int, ...] | None, is_weak: bool
) -> Quantile:
    if choice(method, "method", METHODS) == "linear" and shares.dtype.kind in "biu":
        method = "lower"  # NumPy picks an element for a q of 0 or 1, and so keeps the type
    place_type = q_type = _type_of(shares)
    if q_type != FLOAT64:
        length = values.size if axes is None else np.prod([values.shape[i] for i in axes])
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


def _weighted(column: Column, weights: Array, axes: tuple[int, ...] | None) -> Column:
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
    if weights.shape == shape:
        weights = np.where(column.missing(), 0, weights)
    if not np.isfinite(weights.astype(FLOAT64)).all():
        raise _unusable_weights()
    return weighted(column, weights, axes or ())


def _unusable_weights() -> ValueError:
    return ValueError("Weights included NaN, inf or were all zero.")


def _reduce(
    statistic: Statistic,
    column: Column,
    axes: tuple[int, ...] | None,
    given: Any,
    out: Array | None,
    keepdims: Any,
) -> Any:
    lines = column.along_last(tuple(range(column.values.ndim)) if axes is None else axes)
    if lines.values.size:
        spans, last = whole_series(lines.values.shape[-1]).spans, lines.values.ndim - 1
        result = evaluate(statistic, lines, spans, _POLICY, last, threads=1)
        for _ in range(_count_empty(result, lines)):
            warnings.warn("All-NaN slice encountered", RuntimeWarning, stacklevel=3)
    else:
        means = np.asarray(np.nanmean(lines.values, -1))  # gaps, with NumPy's type and warning
        result = Result(np.broadcast_to(means, statistic.parameters.shape + means.shape).copy())
    if keepdims is not _NO_VALUE and keepdims:
        shape = [1 if axes is None or i in axes else n for i, n in enumerate(column.values.shape)]
        result = result.map(lambda array: array.reshape(*statistic.parameters.shape, *shape))
    answers = result.plain()
    if column.weights is not None and result.gaps is None:
        answers = result.values  # with weights, NumPy gives even one answer as an array
    if column.unit is not None:
        answers = _as_quantity(answers, column.unit, given)
    if out is None:
        return answers
    out[...] = answers
    return out


def _as_quantity(answers: Any, unit: Unit, given: Any) -> Any:
    """As NumPy gives them: an `Angle` stays one, and a table's column has no unit to pass on."""
    if isinstance(given, np.ndarray) and not isinstance(given, type(unit.sample)):
        return answers
    quantity = unit.attach(answers)
    is_subclass = isinstance(given, np.ndarray) and issubclass(type(given), type(quantity))
    if not is_subclass or hasattr(given, "mask"):
        return quantity
    like = given.ravel()[:1] if given.size else given
    return np.full_like(like, quantity, quantity.dtype, shape=quantity.shape)


def _count_empty(result: Result, lines: Column) -> int:
    """How many series have no values. Only gaps among the answers are a reason to look."""
    values = result.values
    if result.gaps is None and not values.ndim and (answer := values[()]) == answer:
        return 0
    gaps = Column(values, result.gaps).missing()
    if not np.count_nonzero(gaps):
        return 0
    are_empty = lines.missing().all(axis=-1)
    if lines.weights is not None and (gaps & ~are_empty).any():
        raise _unusable_weights()
    return int(np.count_nonzero(are_empty))
