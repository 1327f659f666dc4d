"""Bottleneck's order statistics: of moving windows, and of whole series."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, overload

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike

from ordstat._core.column import FLOAT64, Array, Column, interpolated_type, kernel_type
from ordstat._core.missing import MissingPolicy
from ordstat._evaluate.plan import WindowPlan, cache, plan_in_c_order
from ordstat._inputs.arguments import integer
from ordstat._inputs.reading import read_values
from ordstat._spans.span_set import FixedWindow
from ordstat._statistics.counting import Rank
from ordstat._statistics.quantiles import Method, Quantile
from ordstat._statistics.statistic import Statistic
from ordstat.compat._lines import OMIT, PROPAGATE, lines_of, rank_lines, read_axes, reduce_lines
from ordstat.compat._statistics import MEDIAN, Age, SignedRank

_MIN, _MAX = Quantile(0.0, "linear"), Quantile(1.0, "linear")
_ARGMIN, _ARGMAX = Age(highest=False), Age(highest=True)
_RANK, _AVERAGE_RANK = SignedRank(), Rank()
_COMPILED = frozenset(map(np.dtype, ["f8", "f4", "i8", "i4"]))
"""The types that Bottleneck has kernels for. It hands the others to NumPy."""


def median(a: ArrayLike, axis: int | None = None) -> Any:
    """The median along an axis or of all values, as `bottleneck.median`. NaN is passed on.

    One answer is a Python float. It never warns. Cost: O(1) for each value.

    >>> median([[5, 1, 4], [2, np.nan, 8]], axis=1)
    array([ 4., nan])
    """
    return _median(a, axis, PROPAGATE)


def nanmedian(a: ArrayLike, axis: int | None = None) -> Any:
    """The median without NaN along an axis or of all values, as `bottleneck.nanmedian`.

    A series of nothing else gives NaN, with no warning. Cost: O(1) for each value.

    >>> nanmedian([[np.nan, np.nan, np.nan], [2, np.nan, 8]], axis=1)
    array([nan,  5.])
    """
    return _median(a, axis, OMIT)


def rankdata(a: ArrayLike, axis: int | None = None) -> Array:
    """Each value's rank from 1 along an axis or in the flat array, as `bottleneck.rankdata`.

    Equal values get their average. Each NaN gets a rank of its own, after all the numbers.
    Cost: that of a sort.

    >>> rankdata([5, 1, 5, 2])
    array([3.5, 1. , 3.5, 2. ])
    """
    ranks = nanrankdata(a, axis)
    if np.count_nonzero(is_nan := np.isnan(ranks)):
        along = axis or 0
        nans = is_nan.cumsum(along)
        np.copyto(ranks, ranks.shape[along] - nans.take([-1], along) + nans, where=is_nan)
    return ranks


def nanrankdata(a: ArrayLike, axis: int | None = None) -> Array:
    """Each value's rank among those that are not NaN, as `bottleneck.nanrankdata`.

    Equal values get their average, and NaN gets NaN. Cost: that of a sort.

    >>> nanrankdata([5, np.nan, 5, 2])
    array([2.5, nan, 2.5, 1. ])
    """
    values = _numbers(a).ravel() if axis is None else _numbers(a)
    if not values.size:
        return values.astype(FLOAT64)
    along = normalize_axis_index(0 if axis is None else axis, values.ndim)
    return rank_lines(_AVERAGE_RANK, values, along)


def move_median(a: ArrayLike, window: int, min_count: int | None = None, axis: int = -1) -> Array:
    """The median of the last `window` values along an axis, as `bottleneck.move_median`.

    NaN is skipped. A window with fewer than `min_count` values, by default all of them, gives
    NaN. Floats keep their type, and integers give float64. Cost: as for `ordstat.rolling`.

    >>> move_median([5, 1, 4, 2], 3, min_count=2)
    array([nan,  3.,  4.,  2.])
    """
    return _move(MEDIAN, a, window, min_count, axis)


def move_min(a: ArrayLike, window: int, min_count: int | None = None, axis: int = -1) -> Array:
    """The minimum of each window of `move_median`. Cost: O(1) for each value.

    >>> move_min([5, 1, 4, 2], 2)
    array([nan,  1.,  1.,  2.])
    """
    return _move(_MIN, a, window, min_count, axis)


def move_max(a: ArrayLike, window: int, min_count: int | None = None, axis: int = -1) -> Array:
    """The maximum of each window of `move_median`. Cost: O(1) for each value.

    >>> move_max([5, 1, 4, 2], 2)
    array([nan,  5.,  4.,  4.])
    """
    return _move(_MAX, a, window, min_count, axis)


def move_argmin(a: ArrayLike, window: int, min_count: int | None = None, axis: int = -1) -> Array:
    """How many rows ago each window's minimum was, as a float. Of equal ones, the latest counts.

    The windows are those of `move_median`. Cost: O(1) for each value.

    >>> move_argmin([1, 1, 4, 2], 3)
    array([nan, nan,  1.,  2.])
    """
    return _move(_ARGMIN, a, window, min_count, axis)


def move_argmax(a: ArrayLike, window: int, min_count: int | None = None, axis: int = -1) -> Array:
    """How many rows ago each window's maximum was, under the rules of `move_argmin`.

    >>> move_argmax([5, 1, 4, 4], 3)
    array([nan, nan,  2.,  0.])
    """
    return _move(_ARGMAX, a, window, min_count, axis)


def move_rank(a: ArrayLike, window: int, min_count: int | None = None, axis: int = -1) -> Array:
    """Where each value stands in its window, from -1 for the lowest to 1 for the highest.

    The windows are those of `move_median`. Equal values get their average, a value that is alone
    gets 0, and NaN gets NaN. Cost: as for `ordstat.rolling`.

    >>> move_rank([1, 2, 3, 2, 0], 3)
    array([ nan,  nan,  1. , -0.5, -1. ])
    """
    return _move(_RANK, a, window, min_count, axis)


@overload
def move_quantile(
    a: ArrayLike,
    window: int,
    q: ArrayLike,
    min_count: int | None = None,
    axis: int = -1,
    *,
    method: Method = "linear",
) -> Array: ...
@overload
def move_quantile(
    a: ArrayLike,
    window: int,
    min_count: int | None = None,
    axis: int = -1,
    *,
    q: ArrayLike,
    method: Method = "linear",
) -> Array: ...
def move_quantile(
    a: ArrayLike, window: int, *args: Any, q: Any = None, method: str = "linear", **kwargs: Any
) -> Array:
    """A quantile of each window of `move_median`, by any method of `numpy.quantile`.

    Call it as `move_quantile(a, window, q, min_count=None, axis=-1)`, or as
    `move_quantile(a, window, min_count=None, axis=-1, *, q)`. A list of `q` adds a leading axis.
    Cost: that of `move_median`, for each `q`.

    >>> move_quantile([5, 1, 4, 2], 3, 0.25)
    array([nan, nan, 2.5, 1.5])
    """
    if q is None:
        if not args:
            raise TypeError("move_quantile needs q, a number from 0 to 1")
        q, args = args[0], args[1:]
    is_plain = type(q) is float and type(method) is str
    statistic = (_known_quantile if is_plain else _FloatQuantile)(q, method)
    return _move(statistic, a, window, *args, **kwargs)


class _FloatQuantile(Quantile):
    """Even a method that picks an element gives floats, which can hold a gap."""

    def __init__(self, q: Any, method: str) -> None:
        super().__init__(q, method)
        self.interpolates, self.kernel_gives = True, "interpolated"


_known_quantile = lru_cache(maxsize=256)(_FloatQuantile)


def _move(
    statistic: Statistic, a: Any, window: Any, min_count: Any = None, axis: Any = -1
) -> Array:
    """A plan in the cache shows that the same arguments have been checked before."""
    are_plain = type(window) is type(axis) is int and (min_count is None or type(min_count) is int)
    if type(a) is not np.ndarray or not are_plain:
        a, window, axis = np.asarray(a), integer(window, "window"), integer(axis, "axis")
        min_count = None if min_count is None else integer(min_count, "min_count")
        return _move(statistic, a, window, min_count, axis)
    key = statistic, a.dtype, a.shape, window, min_count, axis
    plan: WindowPlan | None = cache.get(key)
    if plan is None:
        fewest, along = _checked(a.shape, window, min_count, axis)
        layers = statistic.parameters
        if a.dtype.kind not in "biuf" or a.dtype != kernel_type(a.dtype) or a.itemsize > 8:
            return _move_converted(statistic, a, window, fewest, along)
        if not a.size * layers.size:
            return np.empty(layers.shape + a.shape, statistic.result_type(a.dtype))
        rows = FixedWindow(
            range(1 - window, a.shape[along] + 1 - window), window, "shrink", window - 1
        )
        plan = plan_in_c_order(key, statistic, rows, fewest, a, along)
    out = np.empty(plan.spec.shape, plan.spec.dtype)
    plan.kernel.run(a, None, None, out, None, 0, plan.blocks)
    return out


def _checked(
    shape: tuple[int, ...], window: int, min_count: int | None, axis: int
) -> tuple[int, int]:
    """`min_count`, and the axis from 0."""
    if min_count is not None and not 0 < min_count <= window:
        raise ValueError(f"min_count must be from 1 to window={window}, not {min_count}")
    if not shape:
        raise ValueError("a moving window needs an array, and not a single value")
    if not -len(shape) <= axis < len(shape):
        raise ValueError(f"axis={axis} is out of bounds for an array of shape {shape}")
    if not 0 < window <= shape[axis]:
        raise ValueError(f"window must be from 1 to the length, {shape[axis]}, not {window}")
    return min_count or window, axis % len(shape)


def _move_converted(
    statistic: Statistic, a: Array, window: int, min_count: int, axis: int
) -> Array:
    """For objects, float16 and the other byte order."""
    column = read_values(a, "a")
    values = column.values
    if values.dtype.kind in "mM" or column.measure is not None:
        raise TypeError(f"a must be numbers, not {a.dtype}; ordstat.rolling takes times")
    values = values.astype(kernel_type(values.dtype))
    if column.mask is not None:
        values = np.where(column.mask, np.nan, values)
    out = _move(statistic, values, window, min_count, axis)
    return out.astype(a.dtype) if a.dtype.kind == "f" else out


def _numbers(a: Any) -> Array:
    values = np.asarray(a)
    if values.dtype.kind not in "biuf" or values.itemsize > 8:
        raise TypeError(f"a must be real numbers of up to 64 bits, not {values.dtype}")
    return values


def _median(a: Any, axis: Any, policy: MissingPolicy) -> Any:
    is_compiled = type(a) is np.ndarray and a.dtype in _COMPILED
    values = a if is_compiled else _numbers(a)
    is_compiled = is_compiled or values.dtype in _COMPILED
    if not is_compiled and values is not a and hasattr(type(a), "__array_function__"):
        raise TypeError(f"the median of a {type(a).__name__} of {values.dtype} needs Bottleneck")
    if axis is not None and is_compiled:
        axis = integer(axis, "axis")
        if not -values.ndim <= axis < values.ndim:
            raise ValueError(f"axis={axis} is out of bounds for an array of shape {values.shape}")
    lines = lines_of(Column(values), None if axis is None else read_axes(axis, values.ndim))
    if values.size:
        answers = reduce_lines(MEDIAN, lines, policy).values
    else:
        answers = np.full(lines.values.shape[:-1], np.nan, interpolated_type(values.dtype).name)
    return answers if answers.ndim else answers.item() if is_compiled else answers[()]
