"""Windows of several dimensions on a Dask array: each chunk borrows a halo along every axis."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate, pairwise, product

import numpy as np

from ordstat._adapters.dask.arrays.backend import Chunkwise
from ordstat._adapters.dask.arrays.container import LazyContainer
from ordstat._adapters.dask.arrays.graph import Graph, Key
from ordstat._adapters.dask.arrays.halo import Halo, cut_out, joined, pieces_of
from ordstat._core.column import Array
from ordstat._query.call import Layout
from ordstat._query.local_call import LocalCall
from ordstat._spans.local.windows import LocalWindows
from ordstat._spans.windows.edges import read_pads
from ordstat._spans.windows.held import Runs


class LazyLocal(Chunkwise):
    """One window for each cell of a Dask array."""

    def __init__(self, lazy: LazyContainer, call: LocalCall, layout: Layout) -> None:
        spans, array = layout.spans, lazy.array
        assert isinstance(spans, LocalWindows)
        self._spans, self._offsets = spans, [[0, *accumulate(sizes)] for sizes in array.chunks]
        self._shares = [
            [slice(a, b) for a, b in pairwise(bisect_left(axis.rows, x) for x in offsets) if a < b]
            for axis, offsets in zip(spans.axes, self._offsets, strict=True)
        ]
        """Along each axis, the answers of each chunk that has any."""
        self._pad = pad = read_pads(call.cval, lazy.columns)[0] if spans.has_constant else None
        container, policy = lazy.cropped([axis.rows for axis in spans.axes]), layout.policy
        options = policy, 0, layout.threads, pad, call.fill_value
        super().__init__(lazy, container, spans.labels, *options)
        self.dtype = array.dtype
        self.chunks = tuple(tuple(x.stop - x.start for x in each) for each in self._shares)

    def may_have_short_spans(self) -> bool:
        is_short = self._spans.fewest_values() < max(1, self.policy.min_count)
        return is_short or (self._pad is not None and self._pad.has_missing())

    def halos(self, graph: Graph) -> Array:
        chunks = graph.read(self.lazy.array)
        halos = (self._halo(graph, chunks, box) for box in product(*self._shares))
        return np.fromiter(halos, object).reshape(tuple(map(len, self._shares)))

    def _halo(self, graph: Graph, chunks: Array, box: tuple[slice, ...]) -> Key:
        windows, parts = self._spans.part(box), []
        pieces = [
            list(pieces_of(axis.held, offsets))
            for axis, offsets in zip(windows.axes, self._offsets, strict=True)
            if axis.held
        ]
        for piece in product(*pieces):
            number, index = zip(*piece, strict=True)
            parts.append(cut_out(graph, chunks.item(number), index))
        return graph.add(_halo, parts, counts=tuple(map(len, pieces)), windows=windows)


def _halo(parts: list[Array], counts: tuple[int, ...], windows: LocalWindows) -> Halo:
    """The parts come in row-major order, so many along each axis."""
    for axis, count in reversed(list(enumerate(counts))):
        parts = [joined(parts[i : i + count], axis) for i in range(0, len(parts), count)]
    return Halo.of(parts[0], windows, Runs([range(1)]))  # they give the caller's positions
