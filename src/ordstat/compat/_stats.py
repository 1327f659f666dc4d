"""The order statistics of `scipy.stats`."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike

from ordstat._core.column import (
    FLOAT64,
    ORDERED_CHARS,
    Array,
    Column,
    DType,
    in_native_order,
    interpolated_type,
)
from ordstat._core.missing import MissingPolicy, NanPolicy
from ordstat._inputs.arguments import choice
from ordstat._inputs.reading import read_values
from ordstat._statistics.counting import Rank
from ordstat._statistics.quantiles import Method
from ordstat._statistics.spread import NORMAL_MAD
from ordstat._statistics.statistic import Statistic
from ordstat._statistics.sums import Mean
from ordstat.compat._lines import (
    OMIT,
    PROPAGATE,
    have_nan,
    kept_shape,
    lines_of,
    rank_lines,
    read_axes,
    reduce_lines,
)
from ordstat.compat._numpy import median
from ordstat.compat._quantiles import plain_quantile
from ordstat.compat._statistics import MEDIAN, CutMean

_POLICIES = {"propagate": PROPAGATE, "omit": OMIT, "raise": PROPAGATE}
_RANKS = {method: Rank(method) for method in ("average", "min", "max", "dense", "ordinal")}
_MEAN = Mean()
_SHORT = 16
"""Up to this length, it is quicker to select all the values that a trimmed mean keeps."""


def rankdata(
    a: ArrayLike,
    method: Literal["average", "min", "max", "dense", "ordinal"] = "average",
    *,
    axis: int | None = None,
    nan_policy: NanPolicy = "propagate",
) -> Array:
    """As `scipy.stats.rankdata`: each value's rank from 1 along an axis, or in the flat array.

    Ranks are integers, unless they are averages or there is a NaN. Cost: that of a sort.

    >>> rankdata([5, 1, 5, 2])
    array([3.5, 1. , 3.5, 2. ])
    """
    if method not in _RANKS:
        raise ValueError(f'unknown method "{method}"; use one of {", ".join(_RANKS)}')
    values = np.asarray(a)
    values = values.ravel() if axis is None else values
    dtype = FLOAT64 if method == "average" else np.dtype(int)
    if not values.size:
        return np.empty(values.shape, dtype)
    column = Column(values)
    if values.dtype.char not in ORDERED_CHARS or (
        values.dtype.kind in "mM" and column.has_missing()
    ):
        column = Column(_numbered(values))
    policy = _read_policy(nan_policy, column)
    axis = normalize_axis_index(axis or 0, values.ndim)
    ranks = rank_lines(_RANKS[method], column.values, axis)
    if column.values.dtype.kind != "f" or not np.count_nonzero(is_nan := np.isnan(ranks)):
        return ranks.astype(dtype, copy=False)
    if policy is PROPAGATE:
        np.copyto(ranks, np.nan, where=is_nan.any(axis, keepdims=True))
    return ranks


def _numbered(values: Array) -> Array:
    """Floats in the order that NumPy gives text, objects and the like. NaN and NaT become NaN."""
    numbers, is_present = np.full(values.shape, np.nan), values == values
    numbers[is_present] = np.unique(values[is_present], return_inverse=True)[1]
    return numbers


def median_abs_deviation(
    x: ArrayLike,
    axis: Any = 0,
    center: Callable[..., Any] | None = None,
    scale: Any = 1.0,
    nan_policy: NanPolicy = "propagate",
    *,
    keepdims: bool = False,
) -> Any:
    """As `scipy.stats.median_abs_deviation`: the median distance from the center, over `scale`.

    `center` is called as `center(values, axis=-1)`, and is by default the median.
    `scale="normal"` estimates a standard deviation. Cost: O(1) for each value.

    >>> median_abs_deviation([5, 1, 4, 2, 40])
    np.float64(2.0)
    """
    sample = _read_sample(x, "x", axis, nan_policy, keepdims)
    if center is not None and not callable(center):
        raise TypeError(f"The argument 'center' must be callable, not {center!r}")
    scale = _read_scale(scale, NORMAL_MAD)
    lines = sample.lines
    if not lines.values.size:
        return sample.shaped(sample.blank())
    is_median = center is None or center is np.median or center is median
    centers = sample.reduce(MEDIAN) if is_median else _find_centers(sample, center)
    if is_median and np.isnan(centers).all():
        return sample.shaped(centers / scale)
    distances = lines.values - centers[..., None]
    np.abs(distances, out=distances)
    mask, policy = lines.mask, sample.policy
    if policy is OMIT and not np.isfinite(centers).all():
        # The distance between two infinities is a NaN that is not to be omitted.
        mask, policy = lines.missing(), PROPAGATE
    return sample.shaped(reduce_lines(MEDIAN, Column(distances, mask), policy).values / scale)


def iqr(
    x: ArrayLike,
    axis: Any = None,
    rng: Any = (25, 75),
    scale: Any = 1.0,
    nan_policy: NanPolicy = "propagate",
    interpolation: Method = "linear",
    keepdims: bool = False,
) -> Any:
    """As `scipy.stats.iqr`: the distance between the two percentiles in `rng`, over `scale`.

    `interpolation` is a method of `numpy.quantile`. `scale="normal"` estimates a standard
    deviation. Cost: O(1) for each value.

    >>> iqr([5, 1, 4, 2, 40])
    np.float64(3.0)
    """
    sample = _read_sample(x, "x", axis, nan_policy, keepdims)
    scale = _read_scale(scale, 2 * NORMAL_MAD)
    if len(rng) != 2:
        raise TypeError(f"`rng` must be a two element sequence, not {rng!r}")
    if any(each != each for each in rng):
        raise ValueError("`rng` must not contain NaNs.")
    if min(rng) < 0 or max(rng) > 100:
        raise ValueError(f"Elements of `rng` must be in the range [0, 100], not {rng!r}")
    values = sample.lines.values
    # SciPy too finds the places in the type of the answers.
    shares = np.array([min(rng) / 100, max(rng) / 100], sample.dtype)
    quantiles = plain_quantile(shares, interpolation, values, (values.ndim - 1,), is_weak=False)
    if not values.size:
        return sample.shaped(sample.blank())
    ends = sample.reduce(quantiles)
    answers = np.asarray(ends[1] - ends[0])
    answers /= scale
    return sample.shaped(answers)


def trim_mean(
    a: ArrayLike,
    proportiontocut: float,
    axis: Any = 0,
    *,
    nan_policy: NanPolicy = "propagate",
    keepdims: bool = False,
) -> Any:
    """As `scipy.stats.trim_mean`: the mean without this share of the values at each end.

    The number that is cut is rounded down. The mean is exact, and rounded once.
    Cost: O(1) for each value.

    >>> trim_mean([5, 1, 3, 1, 40], 0.2)
    np.float64(3.0)
    """
    sample = _read_sample(a, "a", axis, nan_policy, keepdims)
    if not sample.lines.values.size:
        return sample.shaped(sample.blank())
    mean, (*others, length) = CutMean(proportiontocut), sample.lines.values.shape
    if others and length <= _SHORT and sample.policy is PROPAGATE and sample.lines.mask is None:
        first, stop = mean.kept_ranks(length)
        if first < stop:
            return sample.shaped(_keeping(sample, first, stop).reduce(_MEAN))
    return sample.shaped(sample.reduce(mean))


def _keeping(sample: _Sample, first: Any, stop: Any) -> _Sample:
    """With only the values of the ranks [first, stop) in each series."""
    if not first:
        return sample
    shares = np.arange(first, stop) / (sample.lines.values.shape[-1] - 1)
    picks = plain_quantile(shares, "nearest", sample.lines.values, None, is_weak=False)
    kept = reduce_lines(picks, sample.lines, PROPAGATE).values
    return sample._replace(lines=Column(np.moveaxis(kept, 0, -1)))


class _Sample(NamedTuple):
    """The arguments that SciPy's reductions share."""

    lines: Column
    policy: MissingPolicy
    dtype: DType
    """That of the answers."""
    kept: list[int] | None
    """Their shape, if the axes are to be kept."""

    def reduce(self, statistic: Statistic) -> Array:
        result = reduce_lines(statistic, self.lines, self.policy)
        answers = result.values.astype(self.dtype, copy=False)
        if result.gaps is not None:
            answers[result.gaps] = np.nan
        return answers

    def blank(self) -> Array:
        return np.full(self.lines.values.shape[:-1], np.nan, self.dtype)

    def shaped(self, answers: Any) -> Any:
        """The answers as the caller gets them, with SciPy's warning if a series had no values."""
        if self._has_too_few(answers):
            message = "One or more sample arguments is too small; their answers will be NaN."
            warnings.warn(message, _small_sample_warning(), stacklevel=3)
        return answers[()] if self.kept is None else np.reshape(answers, self.kept)

    def _has_too_few(self, answers: Any) -> bool:
        """Of several series, SciPy minds one that is all masked only while it omits NaN."""
        lines, omits = self.lines, self.policy is OMIT
        if not lines.values.size:
            return bool(answers.size)
        if not (omits or lines.mask is not None) or not np.isnan(answers).any():
            return False
        if lines.values.ndim > 1 and not (omits and have_nan(lines).any()):
            return False
        return bool(np.all(lines.missing() if omits else lines.mask, axis=-1).any())


def _small_sample_warning() -> type[Warning]:
    """SciPy's own class if it is loaded, as it has to be for a filter to name it."""
    module = sys.modules.get("scipy.stats._axis_nan_policy")
    return getattr(module, "SmallSampleWarning", RuntimeWarning)


def _read_sample(given: Any, name: str, axis: Any, nan_policy: Any, keepdims: bool) -> _Sample:
    """As in SciPy, masked values are left out, and labels and units are dropped."""
    array = np.asanyarray(given)
    column = read_values(np.atleast_1d(np.asarray(array)), name)
    if column.values.dtype.kind in "mM":
        raise TypeError(f"{name} must be numbers, not {array.dtype}; ordstat.along takes times")
    shape, mask = column.values.shape, getattr(array, "mask", None)
    if mask is not None and mask.any():
        mask = np.broadcast_to(mask, shape) | (column.mask is not None and column.mask != 0)
        column = Column(column.values, mask)
    axes = read_axes(axis, len(shape))
    return _Sample(
        lines_of(column, axes),
        _read_policy(nan_policy, column),
        interpolated_type(in_native_order(column.values.dtype)),
        kept_shape(shape, axes) if keepdims else None,
    )


def _read_policy(nan_policy: Any, column: Column) -> MissingPolicy:
    policy = _POLICIES[choice(nan_policy, "nan_policy", _POLICIES)]
    if nan_policy == "raise":
        values = column.values if column.mask is None else column.values[column.mask == 0]
        if Column(values).has_missing():
            raise ValueError("The input contains nan values, and nan_policy='raise'")
    return policy


def _read_scale(scale: Any, normal: float) -> Any:
    if not isinstance(scale, str):
        return scale
    if scale.lower() != "normal":
        raise ValueError(f"{scale} is not a valid scale value; give a number or 'normal'")
    return normal


def _find_centers(sample: _Sample, center: Any) -> Array:
    """The caller's function never sees a missing value, so it may get one series at a time."""
    lines = sample.lines
    if not lines.has_missing():
        return np.asarray(center(lines.values, axis=-1))
    missing, found = lines.missing(), []
    for line in np.ndindex(lines.values.shape[:-1]):
        present = lines.values[line][~missing[line]]
        found.append(center(present, axis=-1) if present.size else sample.dtype.type("nan"))
    return np.reshape(found, lines.values.shape[:-1])
