"""Windows on a Dask array: each chunk borrows the rows that its windows cover."""

from __future__ import annotations

from typing import Any

import dask.array as da
import numpy as np

from ordstat._containers.container import Container
from ordstat._dask.container import unweighted
from ordstat._dask.graph import Graph
from ordstat._dask.overlap import NoOverlap, Overlap, RowOverlap
from ordstat._dask.query import ChunkwiseQuery
from ordstat._dask.time_overlap import KnownTimeOverlap, LazyTimeOverlap
from ordstat._spans.edges import read_pads
from ordstat._spans.options import WindowOptions
from ordstat._spans.span_set import Labels
from ordstat._spans.windows import RowWindow
from ordstat._statistics.outliers import Hampel, split_layers
from ordstat._statistics.statistic import Statistic
from ordstat._values.arguments import FAR
from ordstat._values.column import Array, Column
from ordstat._values.reading import is_lazy, read_values

_UNCUT = "Rechunk the values so that this axis is one chunk, and cut the other axes instead"


class LazyWindowQuery(ChunkwiseQuery):
    """One window for each row of a Dask array."""

    def __init__(
        self,
        container: Container,
        options: WindowOptions,
        by: Column | None,
        groups: Column | None,
        weights: Any,
        axis: int,
        threads: int | None,
        cval: Any,
        fill_value: Any,
    ) -> None:
        self._array = array = unweighted(container, weights, "windows")
        self._options = options
        pad = read_pads(cval, container.columns)[0] if options.edges == "constant" else None
        self._may_lack_rows = groups is not None or any(
            each and not is_lazy(each.values) and each.has_missing() for each in (by, pad)
        )
        self._overlap = overlap = _overlap_for(options, array.chunks[axis], axis, by, groups)
        labels = Labels((len(overlap.answered),), overlap.answered)
        super().__init__(container, labels, options.policy, axis, threads, pad, fill_value)
        sizes = tuple(map(len, overlap.shares.values()))
        self.dtype, self.chunks = (
            array.dtype,
            (*array.chunks[:axis], sizes, *array.chunks[axis + 1 :]),
        )

    def may_have_gaps(self, statistic: Statistic) -> bool:
        return self.fill_value is None and super().may_have_gaps(statistic)

    def may_have_short_spans(self) -> bool:
        window, edges, _, policy = self._options
        if self._may_lack_rows or not window.holds_own_row():
            return True
        if not isinstance(window, RowWindow):
            return policy.min_count > 1
        fewest = min(window.before + 1, window.after + 1, self._array.shape[self.axis])
        return edges == "shrink" and fewest < policy.min_count

    def filter(self, test: Hampel) -> list[Any]:
        """The four arrays of the Hampel filter, which share their work."""
        layers, values = self.lazily(test.for_unit(None)), self._array
        empty = np.empty(0, values.dtype), np.empty((3, 0), layers.dtype)
        axes = tuple(range(1, layers.ndim))
        fields = []
        for field in range(4):
            meta = _field(*empty, field).reshape((0,) * values.ndim)
            lazy = da.blockwise(
                _field,
                axes,
                values,
                axes,
                layers,
                (0, *axes),
                field=field,
                meta=meta,
                concatenate=True,
            )
            fields.append(self.wrap(lazy, test))
        return fields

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


def _field(values: Array, layers: Array, field: int) -> Array:
    return split_layers(read_values(values), layers)[field].values
