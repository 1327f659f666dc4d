"""The arguments that SciPy's filters share, and the windows of `local` that they come to."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike

from ordstat._core.column import (
    ORDERED_CHARS,
    Array,
    Column,
    DType,
    Mask,
    in_native_order,
    kernel_type,
)
from ordstat._core.missing import MissingPolicy
from ordstat._engines import native
from ordstat._engines.local.tiles import count_cells
from ordstat._evaluate.evaluator import evaluate
from ordstat._evaluate.local import goes_as_rows
from ordstat._evaluate.plan import WindowPlan, cache, plan_in_c_order
from ordstat._spans.local.options import is_sequence, windows_on
from ordstat._spans.local.windows import LocalWindows
from ordstat._spans.windows.edges import PADDED
from ordstat._spans.windows.window_set import RowWindow
from ordstat.compat._statistics import ScaledRank

_EDGES = {edges: edges for edges in sorted(PADDED)} | {
    "grid-constant": "constant",
    "grid-mirror": "reflect",
    "grid-wrap": "wrap",
}
_ANY_VALUE = MissingPolicy()
_MOST_CACHED_MARKS = 1 << 12
_scaled_rank = lru_cache(maxsize=256)(ScaledRank)


class Window(NamedTuple):
    """A filter's window, along each of its axes."""

    axes: tuple[int, ...]
    reaches: tuple[RowWindow, ...]
    footprint: Mask | None
    """None for a box."""
    cells: int

    def mirrored(self) -> Window:
        reaches = tuple(RowWindow(after, before) for before, after in self.reaches)
        footprint = None if self.footprint is None else np.flip(self.footprint)
        return Window(self.axes, reaches, footprint, self.cells)


def read_window(
    given: ArrayLike, size: Any, footprint: Any, origin: Any, axes: Any, *, is_extreme: bool = False
) -> tuple[Array, Window]:
    """The values and their window. As in SciPy, the size of an extreme may be any number."""
    if size is not None and footprint is not None:
        warn_of_ignored_size()
    values = np.asarray(given)
    if values.dtype.kind == "c":
        raise TypeError("Complex type not supported")
    axes = _read_axes(axes, values.ndim)
    if footprint is not None:
        size, footprint = _read_footprint(footprint, len(axes), is_extreme)
        if footprint is not None:  # which SciPy takes to have its axes in rising order
            if len(axes) == values.ndim:  # and the other arguments too
                axes.sort()
            footprint = footprint.transpose(list(map(sorted(axes).index, axes)))
            size = footprint.shape
    elif size is None:
        raise RuntimeError("no footprint or filter size provided")
    sizes, origins = for_each(size, len(axes), "size"), for_each(origin, len(axes), "origin")
    if is_extreme and footprint is None:
        origins = [each if width > 1 else 0 for width, each in zip(sizes, origins, strict=True)]
        sizes = [max(1, int(width)) for width in sizes]
    sizes = list(map(operator.index, sizes))
    if (least := min(sizes, default=1)) < 1:
        raise (ValueError if least else RuntimeError)(f"size must be at least 1, not {size!r}")
    cells = count_cells(sizes, footprint)
    return values, Window(tuple(axes), tuple(map(_reach, sizes, origins)), footprint, cells)


def warn_of_ignored_size() -> None:
    """The warning points at the third caller up, which is the user."""
    warnings.warn("ignoring size because footprint is set", UserWarning, stacklevel=4)


def read_line(given: ArrayLike, size: Any, origin: Any, axis: Any) -> tuple[Array, Window]:
    """Likewise, for a window along one axis."""
    values = np.asarray(given)
    axis = normalize_axis_index(axis, values.ndim)
    if size < 1:
        raise RuntimeError(f"incorrect filter size {size}: it must be at least 1")
    return read_window(values, (size,), None, (origin,), axis)


def filtered(values: Array, window: Window, rank: int, output: Any, mode: Any, cval: Any) -> Array:
    """The value of this rank in each window, counted from the highest if it is negative."""
    axes, reaches, footprint, cells = window
    if not -cells <= rank < cells:
        raise RuntimeError(f"rank not within filter footprint size: {rank} of {cells}")
    modes = _read_modes(mode, len(axes))
    if values.dtype.char not in ORDERED_CHARS or values.dtype.kind in "mM":
        raise RuntimeError(f"Unsupported array type {values.dtype}")
    out = _read_output(output, values)
    if not values.size or (cells == 1 and footprint is None):
        found = values.astype(in_native_order(values.dtype), order="C")
    else:
        box = values.shape, axes, reaches, modes
        if footprint is not None and footprint.size > _MOST_CACHED_MARKS:
            windows = windows_on(*box, footprint)
        else:
            windows = _cached_windows(*box, None if footprint is None else footprint.tobytes())
        pad = read_pad(cval, values.dtype) if windows.has_constant else None
        found = _select(values, windows, _scaled_rank(rank % cells, cells), pad)
    if out is None:
        return found
    with np.errstate(all="ignore"):  # SciPy converts without a word
        out[...] = found
    return out


@lru_cache(maxsize=256)
def _cached_windows(
    shape: tuple[int, ...],
    axes: tuple[int, ...],
    reaches: tuple[RowWindow, ...],
    modes: tuple[str, ...],
    marks: bytes | None,
) -> LocalWindows:
    widths = [each.width() for each in reaches]
    footprint = None if marks is None else np.frombuffer(marks, bool).reshape(widths)
    return windows_on(shape, axes, reaches, modes, footprint)


def _select(values: Array, windows: LocalWindows, rank: ScaledRank, pad: Column | None) -> Array:
    if not goes_as_rows(rank, values, windows):
        result = evaluate(rank, Column(values), windows, _ANY_VALUE, 0, 1, pad)
        if result.gaps is not None:
            raise ValueError(f"with cval=nan a window has no value, and {values.dtype} has no NaN")
        return result.values
    # The evaluator would leave the answers of each line side by side, and not in C order.
    dtype, axis = in_native_order(values.dtype), windows.only_axis
    assert axis is not None
    values = values.astype(kernel_type(dtype), copy=False)
    key = rank.cache_key, values.dtype, windows.cache_key
    plan: WindowPlan | None = cache.get(key)
    if plan is None:
        window = windows.axes[axis].as_windows_of_rows().regular
        assert window is not None
        plan = plan_in_c_order(key, rank, window, 1, values, axis)
    found = np.empty(values.shape, values.dtype)
    constant = None if pad is None else native.series_of(pad)
    plan.kernel.run(values, None, constant, found, None, 0, plan.blocks)
    return found.astype(dtype, copy=False)


def for_each(given: Any, axes: int, name: str, error: type[Exception] = RuntimeError) -> list[Any]:
    each = list(given) if is_sequence(given) else [given] * axes
    if len(each) != axes:
        raise error(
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


def _read_footprint(given: Any, axes: int, is_extreme: bool) -> tuple[tuple[int, ...], Mask | None]:
    """Its shape, and itself unless it is a box."""
    footprint = np.asarray(given, bool)
    if not footprint.any():
        raise (ValueError if is_extreme else RuntimeError)("All-zero footprint is not supported.")
    is_box = footprint.all()
    if footprint.ndim != axes and not (is_extreme and is_box):  # whose size is then refused
        raise RuntimeError(f"footprint.ndim ({footprint.ndim}) must match len(axes) ({axes})")
    return footprint.shape, None if is_box else footprint


def _reach(size: int, origin: Any) -> RowWindow:
    before = size // 2 + operator.index(origin)
    if not 0 <= before < size:
        raise ValueError(f"invalid origin {origin}: a window of {size} must hold its own row")
    return RowWindow(before, size - 1 - before)


def _read_modes(mode: Any, axes: int) -> tuple[str, ...]:
    modes = for_each(mode, axes, "mode")
    for each in modes:
        if not isinstance(each, str) or each not in _EDGES:
            raise RuntimeError(f"boundary mode not supported: {each!r}; use {', '.join(_EDGES)}")
    return tuple(map(_EDGES.__getitem__, modes))


def _read_output(output: Any, values: Array) -> Array | None:
    if output is None:
        return None
    if isinstance(output, type | np.dtype | str):
        if isinstance(output, str) and not np.issubdtype(output, np.number):
            raise RuntimeError(f"output must have numeric dtype, not {output!r}")
        return np.empty(values.shape, output)
    out = np.asarray(output)
    if out.shape != values.shape:
        raise RuntimeError(f"output shape not correct: {out.shape} for {values.shape}")
    return out


def read_pad(cval: Any, dtype: DType) -> Column:
    """The nearest value of the type; for integers, towards zero. NaN is missing in any type."""
    dtype = in_native_order(dtype)
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            return Column(np.array(float(cval), dtype))
    if cval != cval:
        return Column(np.zeros((), dtype), np.ones((), bool))
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    number = cval.item() if isinstance(cval, np.generic | np.ndarray) else cval
    return Column(np.array(int(min(max(number, low), high)), dtype))
