"""A cell as NumPy, SciPy and Bottleneck do it. Each function takes the values as an array."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

import bottleneck as bn
import numpy as np
from astropy.stats import sigma_clipped_stats
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, stats

from benchmarks.data import Array
from benchmarks.whole_api.cells import AXES, LARGEST, NO_MOVING_PEER, TRIMMED, Cell

Function: TypeAlias = Callable[[Array], Array]
NORMAL_MAD = float(stats.norm.ppf(0.75))
PADDED = "SciPy"
"""The peer whose first windows are padded, and so cannot be compared."""


def functions(cell: Cell) -> Iterator[tuple[str, Function]]:
    if cell.span in AXES:
        yield from _along(cell, cell.axis)
    elif cell.span == "windows of rows":
        yield from _afresh(cell) if cell.statistic in NO_MOVING_PEER else _moving(cell)
    elif cell.span == "groups" and cell.container == "NumPy" and cell.series == 1:
        yield from _by_codes(cell)


def _along(cell: Cell, axis: int) -> Iterator[tuple[str, Function]]:
    name, gaps = cell.statistic, cell.has_gaps
    quantile = partial(np.nanquantile if gaps else np.quantile, axis=axis)
    medians = {"NumPy": np.nanmedian if gaps else np.median, "Bottleneck": bn.nanmedian}
    if name in ("min", "max", "argmin", "argmax", "mean", "median"):
        if name.startswith("arg") and np.isnan(cell.by_series).all(axis=1).any():
            return  # both refuse a series that has no value
        yield "NumPy", partial(getattr(np, "nan" * gaps + name), axis=axis)
        yield "Bottleneck", partial(getattr(bn, f"nan{name}"), axis=axis)
    elif name == "count":
        yield "NumPy", lambda x: np.count_nonzero(x == x, None if x.ndim == 1 else axis)
    elif name in ("count_below", "share_below"):
        yield "NumPy", partial(_below, cell, axis=axis)
    elif name == "sum":
        yield "NumPy", partial(np.nansum if gaps else np.sum, axis=axis, dtype=_sum_type(cell))
    elif name == "winsorize":
        yield "NumPy", lambda x: np.clip(x, *quantile(x, [TRIMMED, 1 - TRIMMED], keepdims=True))
    elif name == "sigma_clip":
        yield "astropy", lambda x: sigma_clipped_stats(x, axis=axis if x.ndim > 1 else None)[1]
    elif name == "quantile":
        yield "NumPy", partial(quantile, q=cell.q)
    elif name == "iqr":
        yield "NumPy", lambda x: np.subtract(*quantile(x, [0.75, 0.25]))
    elif name in ("mad", "robust_zscore"):
        for library, median in medians.items():
            yield library, partial(_mad if name == "mad" else _zscore, median, axis=axis)
    elif name == "rank":
        policy = "omit" if gaps else "propagate"
        yield "SciPy", partial(stats.rankdata, axis=axis, nan_policy=policy)
        yield "Bottleneck", partial(bn.nanrankdata, axis=axis)
    elif name == "trimmed_mean" and not gaps:
        yield "SciPy", partial(stats.trim_mean, proportiontocut=TRIMMED, axis=axis)
    elif name in ("sum_largest", "largest"):
        reduce = _sum_largest if name == "sum_largest" else _last_of_largest
        yield "NumPy", partial(reduce, np.partition, axis=axis, gaps=gaps)
        yield "Bottleneck", partial(reduce, bn.partition, axis=axis, gaps=gaps)


def _sum_type(cell: Cell) -> type:
    """That of ordstat's sums. A narrower one would lose their last digits."""
    return np.float64 if cell.dtype.startswith("float") else np.int64


def _below(cell: Cell, x: Array, axis: int) -> Array:
    count = partial(np.count_nonzero, axis=None if x.ndim == 1 else axis)
    below: Array = count(x < np.dtype(cell.dtype).type(cell.limit))
    if cell.statistic == "count_below":
        return below
    return np.divide(below, count(x == x) if cell.has_gaps else x.shape[axis])


def _mad(median: Callable[..., Array], x: Array, axis: int) -> Array:
    return median(np.abs(x - np.expand_dims(median(x, axis), axis)), axis)


def _zscore(median: Callable[..., Array], x: Array, axis: int) -> Array:
    distances = x - np.expand_dims(median(x, axis), axis)
    return np.asarray(
        distances / np.expand_dims(median(np.abs(distances), axis) / NORMAL_MAD, axis)
    )


def _largest(partition: Callable[..., Array], x: Array, axis: int, gaps: bool) -> Array:
    first = x.shape[axis] - LARGEST
    parted = partition(np.where(np.isnan(x), -np.inf, x) if gaps else x, first, axis)
    return np.moveaxis(parted, axis, 0)[first:]


def _sum_largest(partition: Callable[..., Array], x: Array, axis: int, gaps: bool) -> Array:
    return np.asarray(_largest(partition, x, axis, gaps).sum(0, dtype=float))


def _last_of_largest(partition: Callable[..., Array], x: Array, axis: int, gaps: bool) -> Array:
    return np.asarray(np.sort(_largest(partition, x, axis, gaps), axis=0)[0])


def _moving(cell: Cell) -> Iterator[tuple[str, Function]]:
    """Bottleneck's `move_mean` and `move_sum` are left out of means and sums, since they drift."""
    name, width = cell.statistic, cell.rows
    if name in ("median", "min", "max", "argmin", "argmax", "rank"):
        yield "Bottleneck", partial(getattr(bn, f"move_{name}"), window=width, min_count=1, axis=0)
    elif name in ("count", "count_below"):
        limit = np.dtype(cell.dtype).type(cell.limit)
        counts = (lambda x: x == x) if name == "count" else (lambda x: x < limit)
        yield "Bottleneck", lambda x: bn.move_sum(counts(x).astype(np.float32), width, 1, 0)
    if name == "median" and width % 2 and cell.series == 1 and not cell.has_gaps:
        yield PADDED, partial(ndimage.median_filter, size=width, origin=width // 2)


def _afresh(cell: Cell) -> Iterator[tuple[str, Function]]:
    """Each window as a row of a view. The first windows, which are short, are left out."""
    if cell.statistic != "robust_zscore":
        for library, function in _along(cell, -1):
            yield library, lambda x, f=function: f(sliding_window_view(x, cell.rows, 0))  # type: ignore[misc]


def _by_codes(cell: Cell) -> Iterator[tuple[str, Function]]:
    name, codes, count = cell.statistic, cell.groups, cell.groups.max() + 1

    def present(x: Array) -> Array:
        return np.bincount(codes, x == x if cell.has_gaps else None)

    def extreme(x: Array) -> Array:
        found = x[:count].copy()
        np.ufunc.at(getattr(np, f"f{name}" if cell.has_gaps else f"{name}imum"), found, codes, x)
        return found

    if name == "count":
        yield "NumPy", present
    elif name == "count_below":
        yield "NumPy", lambda x, limit=cell.limit: np.bincount(codes, x < limit)  # type: ignore[misc]
    elif name == "share_below":
        yield "NumPy", lambda x, limit=cell.limit: np.bincount(codes, x < limit) / present(x)  # type: ignore[misc]
    elif name == "sum":
        yield "NumPy", lambda x: np.bincount(codes, np.nan_to_num(x) if cell.has_gaps else x)
    elif name == "mean" and cell.has_gaps:
        yield "NumPy", lambda x: np.bincount(codes, np.nan_to_num(x)) / present(x)
    elif name == "mean":
        yield "NumPy", lambda x: np.bincount(codes, x) / present(x)
    elif name in ("min", "max"):
        yield "NumPy", extreme
