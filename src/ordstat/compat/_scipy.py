"""SciPy's rank filters, for windows that lie along one axis."""

from __future__ import annotations

import math
import operator
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ordstat._core.column import ORDERED_CHARS, Array, Column, DType, in_native_order, kernel_type
from ordstat._engines import native
from ordstat._evaluate.plan import WindowPlan, cache, plan_in_c_order
from ordstat._spans.windows.edges import PADDED
from ordstat._spans.windows.options import read_options
from ordstat.compat._statistics import ScaledRank

_EDGES = {edges: edges for edges in sorted(PADDED)} | {
    "grid-constant": "constant",
    "grid-mirror": "reflect",
    "grid-wrap": "wrap",
}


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
    """As `scipy.ndimage.median_filter`, for a window that lies along one axis.

    Of an even number of values it takes the upper middle one. NaN is skipped. Other windows raise
    `NotImplementedError`. Cost: as for `ordstat.rolling`.

    >>> median_filter([[5, 1, 4, 2], [0, 9, 3, 6]], (1, 3))
    array([[5, 4, 2, 2],
           [0, 3, 6, 6]])
    """
    return _filter(input, _middle, size, footprint, output, mode, cval, origin, axes)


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

    def rank_among(width: int) -> int:
        share = percentile + 100.0 if percentile < 0 else percentile
        if share < 0 or share > 100:
            raise RuntimeError(f"invalid percentile {percentile}: it must be from -100 to 100")
        return width - 1 if share == 100 else int(float(width) * share / 100.0)

    return _filter(input, rank_among, size, footprint, output, mode, cval, origin, axes)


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
    """As `scipy.ndimage.rank_filter`, for the windows that `median_filter` takes.

    Where NaN leaves `count` of `width` values, the rank is `int((rank + 0.5) * count / width)`.

    >>> rank_filter([5, 1, np.nan, 2], -1, 3)
    array([5., 5., 2., 2.])
    """
    rank = operator.index(rank)
    return _filter(input, lambda _: rank, size, footprint, output, mode, cval, origin, axes)


def medfilt(volume: ArrayLike, kernel_size: ArrayLike | None = None) -> Array:
    """As `scipy.signal.medfilt`: a `median_filter` of odd size, with zeros beyond the edges.

    >>> medfilt([5, 1, 4, 2])
    array([1, 4, 2, 2])
    """
    values = np.atleast_1d(np.asarray(volume))
    if values.dtype.kind not in "iu" and values.dtype.char not in "fd":
        raise ValueError(f"dtype={values.dtype} is not supported by medfilt")
    given = np.asarray(3 if kernel_size is None else kernel_size).tolist()
    sizes = _for_each(given, values.ndim, "kernel_size")
    if any(size % 2 != 1 for size in sizes):
        raise ValueError(f"Each element of kernel_size should be odd, not {given}")
    if any(map(operator.gt, sizes, values.shape)):
        message = "kernel_size exceeds volume extent: the volume will be zero-padded."
        warnings.warn(message, stacklevel=2)
    return _filter(values, _middle, sizes, None, None, "constant", 0, 0, None)


def _middle(width: int) -> int:
    return width // 2


def _filter(
    given: ArrayLike,
    rank_among: Callable[[int], int],
    size: Any,
    footprint: Any,
    output: Any,
    mode: Any,
    cval: Any,
    origin: Any,
    axes: Any,
) -> Array:
    if size is not None and footprint is not None:
        warnings.warn("ignoring size because footprint is set", UserWarning, stacklevel=3)
    values = np.asarray(given)
    if values.dtype.kind == "c":
        raise TypeError("Complex type not supported")
    axes = _read_axes(axes, values.ndim)
    sizes = _read_sizes(size, footprint, len(axes))
    befores = list(map(_rows_before, sizes, _for_each(origin, len(axes), "origin")))
    width = math.prod(sizes)
    rank = _checked_rank(rank_among(width), width)
    modes = _read_modes(mode, len(axes), is_extreme=rank in (0, width - 1))
    if values.dtype.char not in ORDERED_CHARS or values.dtype.kind in "mM":
        raise RuntimeError(f"Unsupported array type {values.dtype}")
    out = _read_output(output, values)
    if width != max(sizes, default=1):
        raise _needs_scipy(f"a window of size {tuple(sizes)}")
    if width == 1 or not values.size:
        out[...] = values
    else:
        i = sizes.index(width)
        _fill(out, values, axes[i], rank, (befores[i], width - 1 - befores[i]), modes[i], cval)
    return out


def _fill(
    out: Array, values: Array, axis: int, rank: int, reach: tuple[int, int], edges: str, cval: Any
) -> None:
    pad = native.series_of(_read_pad(cval, values.dtype)) if edges == "constant" else None
    values = values.astype(kernel_type(values.dtype), copy=False)
    key = rank, values.dtype, values.shape, reach, edges, axis
    plan: WindowPlan | None = cache.get(key)
    if plan is None:
        options = read_options(reach, None, False, "right", "together", edges, 1, 1, "omit")
        window = options.bind(values.shape[axis]).regular
        assert window is not None
        plan = plan_in_c_order(key, ScaledRank(rank, window.width), window, 1, values, axis)
    is_direct = (
        out.dtype == values.dtype and out.flags.carray and not np.may_share_memory(out, values)
    )
    found = out if is_direct else np.empty(values.shape, values.dtype)
    plan.kernel.run(values, None, pad, found, None, 0, plan.blocks)
    if not is_direct:
        out[...] = found


def _needs_scipy(what: str) -> NotImplementedError:
    return NotImplementedError(
        f"{what} needs SciPy: ordstat's filters take unbroken windows along one axis, "
        "such as size=(1, 5), or size=5 with axes=-1"
    )


def _is_sequence(given: Any) -> bool:
    return type(given) is not int and not isinstance(given, str) and bool(np.iterable(given))


def _for_each(given: Any, axes: int, name: str) -> list[Any]:
    each = list(given) if _is_sequence(given) else [given] * axes
    if len(each) != axes:
        raise RuntimeError(
            f"sequence argument must have length equal to input rank: {name} has {len(each)} "
            f"entries for {axes} axes"
        )
    return each


def _read_axes(given: Any, ndim: int) -> list[int]:
    if given is None:
        return list(range(ndim))
    listed: Any = [given] if np.isscalar(given) else given
    if not isinstance(listed, Iterable):
        raise ValueError(f"axes must be an integer, iterable of integers, or None, not {given!r}")
    axes = list(map(operator.index, listed))
    for axis in axes:
        if not -ndim <= axis < ndim:
            raise ValueError(f"specified axis: {axis} is out of range")
    axes = [axis % ndim for axis in axes]
    if len(set(axes)) < len(axes):
        raise ValueError(f"axes must be unique, not {given!r}")
    return axes


def _read_sizes(size: Any, footprint: Any, axes: int) -> list[int]:
    if footprint is not None:
        footprint = np.asarray(footprint, bool)
        if footprint.ndim != axes:
            raise RuntimeError(f"footprint.ndim ({footprint.ndim}) must match len(axes) ({axes})")
        if not footprint.all():
            raise _needs_scipy("a footprint with holes")
        size = footprint.shape
    elif size is None:
        raise RuntimeError("no footprint or filter size provided")
    sizes = list(map(operator.index, _for_each(size, axes, "size")))
    if (least := min(sizes, default=1)) < 1:
        raise (ValueError if least else RuntimeError)(f"size must be at least 1, not {size!r}")
    return sizes


def _rows_before(size: int, origin: Any) -> int:
    before = size // 2 + operator.index(origin)
    if not 0 <= before < size:
        raise ValueError(f"invalid origin {origin}: a window of {size} must hold its own row")
    return before


def _checked_rank(rank: int, width: int) -> int:
    if not -width <= rank < width:
        raise RuntimeError(f"rank not within filter footprint size: {rank} of {width}")
    return rank % width


def _read_modes(mode: Any, axes: int, *, is_extreme: bool) -> list[str]:
    if _is_sequence(mode) and not is_extreme:
        raise RuntimeError("A sequence of modes is not supported by non-separable rank filters")
    modes = _for_each(mode, axes, "mode")
    for each in modes:
        if not isinstance(each, str) or each not in _EDGES:
            raise RuntimeError(f"boundary mode not supported: {each!r}; use {', '.join(_EDGES)}")
    return [_EDGES[each] for each in modes]


def _read_output(output: Any, values: Array) -> Array:
    if output is None:
        return np.empty(values.shape, in_native_order(values.dtype))
    if isinstance(output, type | np.dtype | str):
        if isinstance(output, str) and not np.issubdtype(output, np.number):
            raise RuntimeError(f"output must have numeric dtype, not {output!r}")
        return np.empty(values.shape, output)
    out = np.asarray(output)
    if out.shape != values.shape:
        raise RuntimeError(f"output shape not correct: {out.shape} for {values.shape}")
    return out


def _read_pad(cval: Any, dtype: DType) -> Column:
    """The nearest value of the type; for integers, towards zero. NaN is missing in any type."""
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            return Column(np.array([float(cval)], dtype))
    if cval != cval:
        return Column(np.zeros(1, dtype), np.ones(1, bool))
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    number = cval.item() if isinstance(cval, np.generic | np.ndarray) else cval
    return Column(np.array([int(min(max(number, low), high))], dtype))
