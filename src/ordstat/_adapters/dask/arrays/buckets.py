"""Buckets of a Dask array. Their keys are in memory, so the rows of each are known beforehand.

Dask gathers the rows of a few whole buckets into each chunk, and the evaluator does the rest.
"""

from __future__ import annotations

from functools import cached_property, partial
from typing import Any, NamedTuple

import dask.array as da
import numpy as np

from ordstat._adapters.dask.arrays.backend import Chunkwise, Maker
from ordstat._adapters.dask.arrays.container import LazyContainer, recut
from ordstat._adapters.dask.arrays.graph import Graph
from ordstat._adapters.dask.arrays.halo import Halo, Runs
from ordstat._adapters.dask.arrays.ranges import can_count, count_lazily
from ordstat._core.column import Array, Column, Integers
from ordstat._engines.block import Block, to_array
from ordstat._inputs.reading import is_lazy, read_values
from ordstat._query.call import Layout
from ordstat._spans.ranges.intervals import Intervals, read_intervals
from ordstat._spans.span_set import Labels, ListedSpans, SpanSet
from ordstat._statistics.statistic import Question, Statistic, is_of_own_row


class LazyBuckets(Chunkwise):
    """The column holds Dask arrays. With `per_row`, each row has its bucket as its span."""

    def __init__(
        self, lazy: LazyContainer, layout: Layout, column: Column, *, per_row: bool
    ) -> None:
        assert layout.buckets is not None
        self._spans = layout.buckets.for_each_row if per_row else layout.spans
        labels = self._spans.labels._replace(keys=layout.spans.labels.keys)
        super().__init__(lazy, layout.container, labels, layout.policy, layout.axis, layout.threads)
        self._layout, self._column, self._per_row = layout, column, per_row
        self.dtype = column.values.dtype
        self._array: Any = column.values

    def for_question(self, question: Question) -> LazyBuckets:
        if self._per_row or not is_of_own_row(question):
            return self
        return LazyBuckets(self.lazy, self._layout, self._column, per_row=True)

    def may_have_short_spans(self) -> bool:
        fewest = min((np.min(block.lengths()) for block in self._blocks), default=1)
        return self._column.weights is not None or bool(fewest < max(1, self.policy.min_count))

    def lazily(
        self, statistic: Statistic, make: Maker | None = None, each: Column | None = None
    ) -> Any:
        array, weights = self._array, self._column.weights
        if weights is not None:
            statistic.check_weights(are_whole=weights.dtype.kind != "f")
        is_one_series = array.ndim == 1 and not self.labels.shape and array.npartitions > 1
        is_known = weights is None and not (each and is_lazy(each.values))
        if is_one_series and is_known and can_count(statistic):
            return count_lazily(
                array, read_intervals(0, len(array), len(array)), statistic, self.policy
            )
        if not self._per_row or not array.size:
            return super().lazily(statistic, make, each)

        # Rows are answered bucket by bucket, and then go back to their places.
        axis, rows = self.axis - array.ndim, [block.slots for block in self._blocks]
        if each and each.values.ndim >= -axis and each.values.shape[axis] == self._spans.size:
            each = each.map(partial(_gathered, sources=rows, axis=axis))
        answers = super().lazily(statistic, make, each)
        order = np.r_[*rows]
        if (np.diff(order) < 0).any():
            answers = _gathered(answers, [np.argsort(order)], axis)
        if answers.shape[axis:] != array.shape[axis:]:
            return answers
        return answers.rechunk({axis: array.chunks[self.axis]})

    @cached_property
    def _blocks(self) -> list[Block]:
        """Each has about as many rows as a chunk, unless one bucket has more."""
        spans, blocks, first = self._spans, [], 0
        rows = max(1, *self._array.chunks[self.axis])
        if self._per_row:  # whose blocks would otherwise end inside a bucket
            rows = max(rows, self._layout.spans.longest())
        while first < spans.size:
            stop = spans.block_stop(first, rows)
            blocks.append(spans.block(first, stop).trimmed())
            first = stop
        return blocks

    @cached_property
    def _in_blocks(self) -> Column:
        """With the rows under each block as one chunk. Dask is kept from chunks without rows."""
        if not self._array.shape[self.axis] or not self._blocks:
            return self._column
        blocks = [x if x.source_length() else x._replace(source=slice(0, 1)) for x in self._blocks]
        column = self._column.map(
            partial(_gathered, sources=[x.source for x in blocks], axis=self.axis)
        )
        sizes = tuple(block.source_length() for block in blocks)
        chunks = recut(column.values, {self.axis: sizes}).chunks
        return column.map(lambda array: array.rechunk(chunks))  # type: ignore[attr-defined]

    @cached_property
    def chunks(self) -> Any:  # type: ignore[override]
        chunks = self._in_blocks.values.chunks  # type: ignore[attr-defined]
        own = (tuple(block.size for block in self._blocks),) if self.labels.shape else ()
        return chunks[: self.axis] + own + chunks[self.axis + 1 :]

    def halos(self, graph: Graph) -> Array:
        column: Any = self._in_blocks
        arrays = {name: getattr(column, name) for name in ("values", "mask", "weights")}
        parts = {name: graph.read(array) for name, array in arrays.items() if array is not None}
        blocks = list(map(graph.constant, self._blocks))
        halos = np.empty(column.values.numblocks, object)
        for index in np.ndindex(halos.shape):
            keys: list[Any] = [grid[index] for grid in parts.values()]
            halos[index] = graph.add(
                _halo,
                keys,
                blocks[index[self.axis]],
                names=list(parts),
                per_row=self._per_row,
                is_whole=not self.labels.shape,
            )
        return halos if self.labels.shape else halos.squeeze(self.axis)


def _gathered(array: Any, sources: list[slice | Integers], axis: int) -> Any:
    """The rows of some sources, end to end. Runs of rows are sliced, which moves less."""
    slices = [source for source in sources if isinstance(source, slice)]
    if len(slices) < len(sources):
        return _taken(array, np.r_[*sources], axis % array.ndim)
    runs = slices[:1]
    for run in slices[1:]:
        touches = run.start == runs[-1].stop
        runs.append(slice(runs.pop().start, run.stop) if touches else run)
    before = (slice(None),) * (axis % array.ndim)
    return np.concatenate([array[*before, run] for run in runs], axis)


def _taken(array: Any, rows: Integers, axis: int) -> Any:
    """Dask drops masks as it joins pieces, unless they all have one."""
    if not is_lazy(array):
        return array.take(rows, axis)
    meta = np.empty((0,) * array.ndim, array.dtype)
    taken = da.take(array.map_blocks(np.ma.asarray, meta=meta), rows, axis)
    return taken.map_blocks(_masked_if_needed, meta=meta)


def _masked_if_needed(chunk: Array) -> Array:
    return chunk if np.ma.is_masked(chunk) else np.asarray(chunk)


class _Picked(NamedTuple):
    """The caller's rows that a task holds, in any order."""

    rows: Integers

    def positions(self, indices: Integers) -> Integers:
        return np.append(self.rows, np.int64(-1))[indices]


class _OwnBuckets(ListedSpans):
    """The spans of one block, which give each row its bucket."""

    def __init__(self, block: Block) -> None:
        rows, slots = slice(0, block.source_length()), slice(0, block.size)
        super().__init__(block._replace(source=rows, slots=slots))
        self._starts = np.broadcast_to(to_array(block.starts), block.size)

    def block_stop(self, first: int, rows: int) -> int:
        """Where a bucket ends, so that none is sorted twice."""
        return int(
            self._starts.searchsorted(self._starts[min(first + rows, self.size) - 1], "right")
        )


def _halo(
    parts: list[Array], block: Block, names: list[str], per_row: bool, is_whole: bool
) -> Halo:
    given = dict(zip(names, parts, strict=True))
    column = read_values(given["values"])
    column.weights = given.get("weights")
    if "mask" in given:
        column.mask = given["mask"] | column.missing()
    source = block.source
    spans: SpanSet
    if per_row:
        spans = _OwnBuckets(block)
    else:
        starts, stops = (
            np.array(to_array(x), np.int64, ndmin=1) for x in (block.starts, block.stops)
        )
        labels = Labels(() if is_whole else (block.size,))
        spans = Intervals(slice(0, block.source_length()), starts, stops, labels)
    held = (
        Runs([range(source.start, source.stop)]) if isinstance(source, slice) else _Picked(source)
    )
    return Halo(column, spans, held, np.ma.isMaskedArray(given["values"]))
