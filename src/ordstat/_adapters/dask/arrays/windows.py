"""Windows on a Dask array: each chunk borrows the rows that its windows cover."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

import dask.array as da
import numpy as np

from ordstat._adapters.dask.arrays.backend import Chunkwise
from ordstat._adapters.dask.arrays.container import LazyContainer, unweighted
from ordstat._adapters.dask.arrays.graph import Graph
from ordstat._adapters.dask.arrays.overlap import NoOverlap, Overlap, RowOverlap
from ordstat._adapters.dask.arrays.time_overlap import KnownTimeOverlap, LazyTimeOverlap, vetted
from ordstat._core.column import Array, Column
from ordstat._inputs.arguments import FAR
from ordstat._inputs.reading import is_lazy, read_values
from ordstat._query.call import CheckedWindows, WindowCall
from ordstat._spans.span_set import Labels
from ordstat._spans.unclear import may_be_unclear
from ordstat._spans.windows.edges import read_pads
from ordstat._spans.windows.options import WindowOptions
from ordstat._spans.windows.time_windows import TimeWindow
from ordstat._spans.windows.window_set import RowWindow
from ordstat._statistics.statistic import Result

_UNCUT = "Rechunk the values so that this axis is one chunk, and cut the other axes instead"


class LazyWindows(Chunkwise):
    """One window for each row of a Dask array."""

    def __init__(self, lazy: LazyContainer, call: WindowCall, rows: CheckedWindows) -> None:
        options, axis, by, groups, threads, _ = rows
        if by is not None and is_lazy(by.values) and may_be_unclear(call.lengths):
            by = Column(vetted(by.values, call.lengths, cast("TimeWindow", options.window)))
        self._array = array = unweighted(lazy, call.weights, "windows")
        self._options = options
        pad = read_pads(call.cval, lazy.columns)[0] if options.edges == "constant" else None
        self._may_lack_rows = groups is not None or any(
            each and not is_lazy(each.values) and each.has_missing() for each in (by, pad)
        )
        self._overlap = overlap = _overlap_for(options, array.chunks[axis], axis, by, groups)
        labels = Labels((len(overlap.answered),), overlap.answered)
        super().__init__(lazy, lazy, labels, options.policy, axis, threads, pad, call.fill_value)
        sizes = tuple(map(len, overlap.shares.values()))
        self.dtype, self.chunks = (
            array.dtype,
            (*array.chunks[:axis], sizes, *array.chunks[axis + 1 :]),
        )

    def may_have_short_spans(self) -> bool:
        window, edges, _, policy = self._options
        if self._may_lack_rows or not window.holds_own_row():
            return True
        if not isinstance(window, RowWindow):
            return policy.min_count > 1
        fewest = min(window.before + 1, window.after + 1, self._array.shape[self.axis])
        return edges == "shrink" and fewest < policy.min_count

    def derived(
        self, derive: Callable[[Column, Array], Array], results: list[Result]
    ) -> list[Result]:
        values, layers = self._array, cast("Any", results[0].values)
        empty = np.empty(0, values.dtype), np.empty((len(layers), 0), layers.dtype)
        meta, axes = _derived(*empty, derive).reshape((0,) * values.ndim), range(1, layers.ndim)
        inputs = values, tuple(axes), layers, (0, *axes)
        options = {"derive": derive, "meta": meta, "concatenate": True}
        return [Result(da.blockwise(_derived, tuple(axes), *inputs, **options))]

    def halos(self, graph: Graph) -> Array:
        axis = self.axis
        keys = np.moveaxis(graph.read(self._array), axis, -1)
        lines = self._overlap.halos(graph, keys.reshape(-1, keys.shape[-1]).tolist())
        halos = np.fromiter((key for line in lines for key in line), object)
        return np.moveaxis(halos.reshape(*keys.shape[:-1], -1), -1, axis)


def _overlap_for(
    options: WindowOptions,
    chunks: tuple[int, ...],
    axis: int,
    by: Column | None,
    groups: Column | None,
) -> Overlap:
    if by is not None and (len(chunks) > 1 or is_lazy(by.values)):
        _refuse_groups(groups, "along a lazy `by`, or an axis that is cut into chunks")
        if isinstance(by.values, da.Array):
            return LazyTimeOverlap(axis, chunks, options, by.values)
        return KnownTimeOverlap(axis, chunks, options, by)
    if len(chunks) == 1:
        return NoOverlap(axis, chunks, options.bind(sum(chunks), by, groups))
    _refuse_groups(groups, "along an axis that is cut into chunks")
    if isinstance(options.window, RowWindow) and options.window.before >= FAR:
        raise ValueError(
            "an expanding window cannot be lazy along an axis that is cut into chunks: the last "
            f"ones would gather the whole axis on one worker. {_UNCUT}"
        )
    return RowOverlap(axis, chunks, options)


def _refuse_groups(groups: Column | None, where: str) -> None:
    if groups is not None:
        raise ValueError(
            f"groups cannot be followed lazily {where}: a group's previous row could lie in any "
            f"chunk. {_UNCUT}"
        )


def _derived(values: Array, layers: Array, derive: Callable[[Column, Array], Array]) -> Array:
    return derive(read_values(values), layers)
