"""NumPy's medians and quantiles: those that pass NaN on, and those that skip it."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ordstat._adapters import is_quantity
from ordstat._core.column import ORDERED_CHARS, Array, Column
from ordstat._core.missing import MissingPolicy
from ordstat._core.units import Unit
from ordstat._inputs.reading import read_values
from ordstat._statistics.quantiles import Method
from ordstat._statistics.statistic import Result, Statistic
from ordstat.compat._lines import (
    OMIT,
    PROPAGATE,
    Axes,
    have_nan,
    kept_shape,
    lines_of,
    read_axes,
    reduce_lines,
)
from ordstat.compat._quantiles import (
    plain_quantile,
    read_shares,
    unusable_weights,
    weighted_quantile,
    with_weights,
)
from ordstat.compat._statistics import MEDIAN

_NO_VALUE: Any = getattr(np, "_NoValue", False)
_NUMPY = dict(vars(np))
"""NumPy's own functions, even once a user has patched `numpy` with these."""


def median(
    a: ArrayLike,
    axis: Any = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Any:
    """As `numpy.median`: the median along some axes. A series that has a NaN gives NaN.

    Masked values are left out, as in `numpy.ma.median`. The input is never changed.
    Cost: O(1) for each value.

    >>> median([[5, 1, 4], [2, np.nan, 8]], axis=1)
    array([ 4., nan])
    """
    return _median("median", PROPAGATE, a, axis, out, keepdims)


def quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Any = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> Any:
    """As `numpy.quantile`, by any of its methods. A series that has a NaN gives NaN.

    Masked values are left out. The input is never changed. Cost: O(1) for each value and `q`.

    >>> quantile([5, 1, 4], [0.25, 0.5])
    array([2.5, 4. ])
    """
    return _quantile("quantile", PROPAGATE, 1, a, q, axis, out, method, keepdims, weights)


def percentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Any = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: Method = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> Any:
    """As `numpy.percentile`: the `quantile` of `q / 100`.

    >>> percentile([5, 1, 4], 25)
    np.float64(2.5)
    """
    return _quantile("percentile", PROPAGATE, 100, a, q, axis, out, method, keepdims, weights)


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
    return _median("nanmedian", OMIT, a, axis, out, keepdims)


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
    """As `numpy.nanquantile`: quantiles without NaN, NaT and masked values.

    A series that has no other values gives NaN and a `RuntimeWarning`. The input is never changed.
    Cost: O(1) for each value and `q`.

    >>> nanquantile([5, 1, np.nan, 4], [0.25, 0.5])
    array([2.5, 4. ])
    """
    return _quantile("nanquantile", OMIT, 1, a, q, axis, out, method, keepdims, weights)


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
    return _quantile("nanpercentile", OMIT, 100, a, q, axis, out, method, keepdims, weights)


def _median(name: str, policy: MissingPolicy, a: Any, axis: Any, out: Any, keepdims: Any) -> Any:
    given, column = _read(a, policy)
    if column is None:
        return _NUMPY[name](given, axis=axis, out=out, **_given(keepdims))
    axes = read_axes(axis, column.values.ndim)
    answers = _reduce(MEDIAN, policy, given, column, axes, keepdims)
    if out is None:
        return answers
    if policy is PROPAGATE and out.shape != answers.shape:
        raise ValueError(f"out has the shape {out.shape}, and the medians {answers.shape}")
    return _fill(out, answers)


def _quantile(
    name: str,
    policy: MissingPolicy,
    whole: int,
    a: Any,
    q: Any,
    axis: Any,
    out: Any,
    method: str,
    keepdims: Any,
    weights: Any,
) -> Any:
    given, column = _read(a, policy)
    if column is None or _is_exact(q):
        options = _given(keepdims) | ({} if weights is None else {"weights": weights})
        if column is None or column.mask is None:
            return _NUMPY[name](given, q, axis=axis, out=out, method=method, **options)
    axes, shares = read_axes(axis, column.values.ndim), read_shares(q, whole)
    if weights is None:
        statistic = plain_quantile(shares, method, column.values, axes, type(q) in (int, float))
    elif method != "inverted_cdf":
        raise ValueError(f"Only method 'inverted_cdf' supports weights. Got: {method}.")
    else:
        column = with_weights(column, np.asarray(weights), axes, policy)
        statistic = weighted_quantile(shares, column)
    answers = _reduce(statistic, policy, given, column, axes, keepdims)
    if out is None:
        return answers
    if policy is PROPAGATE and not np.can_cast(answers.dtype, out.dtype, "same_kind"):
        raise TypeError(f"Cannot cast quantiles of {answers.dtype} to an out of {out.dtype}")
    return _fill(out, answers)


def _given(keepdims: Any) -> dict[str, Any]:
    """Another library's function may lack the option, so it gets it only if the caller gave it."""
    return {} if keepdims is False or keepdims is _NO_VALUE else {"keepdims": keepdims}


def _is_exact(q: Any) -> bool:
    """Whether `q` has fractions, decimals or long floats, with which NumPy computes in kind."""
    return type(q) not in (int, float) and not is_quantity(q) and np.asarray(q).dtype.char in "Og"


def _read(a: Any, policy: MissingPolicy) -> tuple[Any, Column | None]:
    """The array that NumPy would see, and its column unless the call is left to NumPy.

    That is so for a type or a class whose rules ordstat does not know. But a mask is always
    heeded here, unless the class has functions of its own, since NumPy would ignore it.
    """
    given = a if hasattr(type(a), "__array_function__") else np.asanyarray(a)
    is_nested = given is not a and isinstance(a, list | tuple) and given.ndim > 1
    if is_nested and any(map(np.ma.isMaskedArray, a)):
        given = np.ma.stack(a)
    if type(given) is np.ndarray or type(given) is np.memmap:
        is_ours = given.dtype.char in ORDERED_CHARS and (given.size or policy is OMIT)
        return given, Column(np.asarray(given)) if is_ours else None
    if not isinstance(given, np.ma.MaskedArray):
        if not is_quantity(given):
            return given, None
        has_own_mask = policy is PROPAGATE and hasattr(given, "mask")
        is_real = np.dtype(getattr(given, "dtype", object)).char in ORDERED_CHARS
        if not is_real or has_own_mask:
            return given, None
    column = read_values(given, "a")
    return given, column if column.values.size or policy is OMIT else None


def _reduce(
    statistic: Statistic,
    policy: MissingPolicy,
    given: Any,
    column: Column,
    axes: Axes,
    keepdims: Any,
) -> Any:
    lines, layers = lines_of(column, axes), statistic.parameters.shape
    if not lines.values.size:
        means = np.asarray(np.nanmean(lines.values, -1))  # gaps, with NumPy's type and warning
        result = Result(np.broadcast_to(means, layers + means.shape).copy())
    else:
        result = reduce_lines(statistic, lines, policy)
        if policy is OMIT or lines.weights is not None:
            for _ in range(_count_empty(result, lines, policy)):
                warnings.warn("All-NaN slice encountered", RuntimeWarning, stacklevel=4)
    is_spoiled = policy is PROPAGATE and not result.values.ndim and (x := result.values[()]) != x
    if is_spoiled and lines.mask is None and lines.values.dtype.kind == "f":
        result = Result(result.values.astype(lines.values.dtype.name))  # NumPy gives the NaN itself
    keeps_mask = policy is PROPAGATE and isinstance(given, np.ma.MaskedArray)
    if keeps_mask:
        are_masked = np.zeros(result.values.shape, bool)
        are_masked[...] = lines.mask is not None and lines.mask.all(axis=-1)
        result = Result(result.values, are_masked if are_masked.any() else None)
    if keepdims is not _NO_VALUE and keepdims:
        shape = kept_shape(column.values.shape, axes)
        result = result.map(lambda array: array.reshape((*layers, *shape)))
    answers = result.plain()
    if keeps_mask and result.values.ndim:
        answers = np.ma.asarray(answers)
    elif column.weights is not None and result.gaps is None and not is_spoiled:
        answers = result.values  # with weights, NumPy gives even one answer as an array
    return answers if column.measure is None else _as_quantity(answers, column.unit, given)


def _fill(out: Any, answers: Any) -> Any:
    if np.ma.is_masked(answers) and not hasattr(out, "mask"):
        if out.dtype.kind != "f":
            raise ValueError("a series has only masked values, so out must be floats or be masked")
        answers = np.ma.filled(answers.astype(out.dtype), np.nan)
    out[...] = answers
    return out


def _as_quantity(answers: Any, unit: Unit | None, given: Any) -> Any:
    """As NumPy gives them: an `Angle` stays one, and a table's column has no unit to pass on."""
    assert unit is not None
    if isinstance(given, np.ndarray) and not isinstance(given, type(unit.sample)):
        return answers
    quantity = unit.attach(answers)
    is_subclass = isinstance(given, np.ndarray) and issubclass(type(given), type(quantity))
    if not is_subclass or hasattr(given, "mask"):
        return quantity
    like = given.ravel()[:1] if given.size else given
    return np.full_like(like, quantity, quantity.dtype, shape=quantity.shape)


def _count_empty(result: Result, lines: Column, policy: MissingPolicy) -> int:
    """How many series NumPy warns of. It raises if a gap can only be due to the weights."""
    values = result.values
    if result.gaps is None and not values.ndim and (answer := values[()]) == answer:
        return 0
    gaps = Column(values, result.gaps).missing()
    if not np.count_nonzero(gaps):
        return 0
    are_empty = lines.missing().all(axis=-1)
    if lines.weights is not None:
        are_explained = are_empty
        if policy is PROPAGATE:
            are_explained = have_nan(lines) | (lines.mask is not None and lines.mask.all(axis=-1))
            are_explained &= lines.weights.any(axis=-1)
        if (gaps & ~are_explained).any():
            raise unusable_weights()
    return int(np.count_nonzero(are_empty)) if policy is OMIT else 0
