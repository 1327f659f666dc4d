"""SciPy's rank filters: of `scipy.ndimage`, and the two of `scipy.signal`."""

from __future__ import annotations

import operator
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ordstat._core.column import Array
from ordstat.compat._filtering import filtered, for_each, read_line, read_window


def median_filter(
    input: ArrayLike,
    size: Any = None,
    footprint: ArrayLike | None = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """As `scipy.ndimage.median_filter`.

    Of an even number of values it takes the upper middle one. NaN is skipped.
    Cost: as for `ordstat.local`.

    >>> median_filter([[5, 1, 4, 2], [0, 9, 3, 6]], (1, 3))
    array([[5, 4, 2, 2],
           [0, 3, 6, 6]])
    """
    values, window = read_window(input, size, footprint, origin, axes)
    return filtered(values, window, window.cells // 2, output, mode, cval)


def percentile_filter(
    input: ArrayLike,
    percentile: float,
    size: Any = None,
    footprint: ArrayLike | None = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """As `scipy.ndimage.percentile_filter`: the `rank_filter` of `width * percentile / 100`.

    >>> percentile_filter([5, 1, 4, 2], 80, 3)
    array([5, 5, 4, 4])
    """
    values, window = read_window(input, size, footprint, origin, axes)
    share = percentile + 100.0 if percentile < 0 else percentile
    if share < 0 or share > 100:
        raise RuntimeError(f"invalid percentile {percentile}: it must be from -100 to 100")
    rank = -1 if share == 100 else int(float(window.cells) * share / 100.0)
    return filtered(values, window, rank, output, mode, cval)


def rank_filter(
    input: ArrayLike,
    rank: int,
    size: Any = None,
    footprint: ArrayLike | None = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """As `scipy.ndimage.rank_filter`.

    Where NaN leaves `count` of `width` values, the rank is `int((rank + 0.5) * count / width)`.

    >>> rank_filter([5, 1, np.nan, 2], -1, 3)
    array([5., 5., 2., 2.])
    """
    rank = operator.index(rank)
    values, window = read_window(input, size, footprint, origin, axes)
    return filtered(values, window, rank, output, mode, cval)


def minimum_filter(
    input: ArrayLike,
    size: Any = None,
    footprint: ArrayLike | None = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """As `scipy.ndimage.minimum_filter`. NaN is skipped. Cost: as for `ordstat.local`.

    >>> minimum_filter([[5, 1, 4, 2], [7, 9, 3, 6]], 2)
    array([[5, 1, 1, 2],
           [5, 1, 1, 2]])
    """
    values, window = read_window(input, size, footprint, origin, axes, is_extreme=True)
    return filtered(values, window, 0, output, mode, cval)


def maximum_filter(
    input: ArrayLike,
    size: Any = None,
    footprint: ArrayLike | None = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """As `scipy.ndimage.maximum_filter`. NaN is skipped. Cost: as for `ordstat.local`.

    >>> maximum_filter([5, 1, np.nan, 2], 3)
    array([5., 5., 2., 2.])
    """
    values, window = read_window(input, size, footprint, origin, axes, is_extreme=True)
    return filtered(values, window, -1, output, mode, cval)


def minimum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: int = 0,
) -> Array:
    """As `scipy.ndimage.minimum_filter1d`: a `minimum_filter` along one axis.

    >>> minimum_filter1d([5, 1, 4, 2], 2)
    array([5, 1, 1, 2])
    """
    return filtered(*read_line(input, size, origin, axis), 0, output, mode, cval)


def maximum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: int = 0,
) -> Array:
    """As `scipy.ndimage.maximum_filter1d`: a `maximum_filter` along one axis.

    >>> maximum_filter1d([5, 1, 4, 2], 2)
    array([5, 5, 4, 4])
    """
    return filtered(*read_line(input, size, origin, axis), -1, output, mode, cval)


def medfilt(volume: ArrayLike, kernel_size: ArrayLike | None = None) -> Array:
    """As `scipy.signal.medfilt`: a `median_filter` of odd size, with zeros beyond the edges.

    >>> medfilt([5, 1, 4, 2])
    array([1, 4, 2, 2])
    """
    values = np.atleast_1d(np.asarray(volume))
    if values.dtype.kind not in "iu" and values.dtype.char not in "fd":
        raise ValueError(f"dtype={values.dtype} is not supported by medfilt")
    sizes = _odd_sizes(kernel_size, values.ndim)
    if any(map(operator.gt, sizes, values.shape)):
        message = "kernel_size exceeds volume extent: the volume will be zero-padded."
        warnings.warn(message, stacklevel=2)
    return median_filter(values, sizes, mode="constant")


def medfilt2d(input: ArrayLike, kernel_size: ArrayLike | None = 3) -> Array:
    """As `scipy.signal.medfilt2d`: the `medfilt` of an image.

    >>> medfilt2d([[5.0, 1, 4], [2, 8, 7], [3, 9, 6]])
    array([[0., 2., 0.],
           [2., 5., 4.],
           [0., 3., 0.]])
    """
    values = np.asarray(input)
    if values.dtype.char not in "Bfd":  # as in SciPy, these may have any dimensions
        return medfilt(values, kernel_size)
    if values.ndim != 2:
        raise ValueError(f"medfilt2d takes an image of two dimensions, not of {values.ndim}")
    return median_filter(values, _odd_sizes(kernel_size, 2, ValueError), mode="constant")


def _odd_sizes(kernel_size: Any, axes: int, error: type[Exception] = RuntimeError) -> list[Any]:
    given = np.asarray(3 if kernel_size is None else kernel_size).tolist()
    sizes = for_each(given, axes, "kernel_size", error)
    if any(size % 2 != 1 for size in sizes):
        raise ValueError(f"Each element of kernel_size should be odd, not {given}")
    return sizes
