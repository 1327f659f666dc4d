"""Buckets of a Dask array. Their keys are in memory, so the rows of each are known beforehand.

Dask gathers the rows of a few whole buckets into each chunk, and the evaluator does the rest.
"""

from __future__ import annotations

import math
from functools import cached_property, partial
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np
from dask.utils import parse_bytes

from ordstat._adapters.dask.arrays.backend import Chunkwise, Maker
from ordstat._adapters.dask.arrays.container import LazyContainer, recut
from ordstat._adapters.dask.arrays.graph import Graph, Key
from ordstat._adapters.dask.arrays.halo import Halo, Held, joined
from ordstat._adapters.dask.arrays.ranges import can_count, count_lazily
from ordstat._core.column import Array, Column, Integers
from ordstat._engines.block import Block, to_array
from ordstat._engines.native import as_rows
from ordstat._inputs.reading import is_lazy, read_values
from ordstat._query.call import Layout
from ordstat._spans.buckets.bucket_set import buckets_between
from ordstat._spans.ranges.intervals import Intervals, read_intervals
from ordstat._spans.span_set import Labels, ListedSpans, SpanSet
from ordstat._spans.windows.held import Runs
from ordstat._statistics.statistic import Question, Statistic, is_of_own_row

_FEW_CHUNKS, _SMALL_CHUNK_BYTES = 16, 2**24
"""Rows that are scattered over more chunks than that are gathered into blocks of this size.

Each block may take a piece of each chunk, and each piece is a task.
"""


class LazyBuckets(Chunkwise):
    """The column holds Dask arrays. With `per_row`, each row has its bucket as its span."""

    def __init__(
        self, lazy: LazyContainer, layout: Layout, column: Column, fill_value: Any, *, per_row: bool
    ) -> None:
        assert layout.buckets is not None
        self._spans = layout.buckets.for_each_row if per_row else layout.spans
        labels = self._spans.labels._replace(keys=layout.spans.labels.keys)
        options = layout.policy, layout.axis, layout.threads, None, fill_value
        super().__init__(lazy, layout.container, labels, *options)
        self._layout, self._column, self._per_row = layout, column, per_row
        self.dtype = column.values.dtype
        self._array: Any = column.values

    def for_question(self, question: Question) -> LazyBuckets:
        if self._per_row or not is_of_own_row(question):
            return self
        return LazyBuckets(self.lazy, self._layout, self._column, self.fill_value, per_row=True)

    def may_have_short_spans(self) -> bool:
        fewest = min((np.min(block.lengths()) for block in self._blocks), default=1)
        return self._column.weights is not None or bool(fewest < max(1, self.policy.min_count))

    def lazily(
        self, statistic: Statistic, make: Maker | None = None, each: Column | None = None
    ) -> Any:
        array, weights = self._array, self._column.weights
        if weights is not None:
            statistic.check_weights(are_whole=weights.dtype.kind != "f")
            statistic.check_unit_of_weights(self._column.weights_unit)
        is_one_series = array.ndim == 1 and not self.labels.shape and array.npartitions > 1
        is_known = weights is None and not (each and is_lazy(each.values))
        if is_one_series and is_known and can_count(statistic):
            whole = read_intervals(0, len(array), len(array))
            return count_lazily(array, whole, statistic, self.policy, self.fill_value)
        if not self._per_row or not array.size:
            return super().lazily(statistic, make, each)

        # Rows are answered bucket by bucket, and then go back to their places.
        axis, rows = self.axis - array.ndim, [block.slots for block in self._blocks]
        if each and each.values.ndim >= -axis and each.values.shape[axis] == self._spans.size:
            each = each.map(partial(_gathered, sources=rows, axis=axis))
        answers = super().lazily(statistic, make, each)
        order = np.r_[*rows]
        if (np.diff(order) < 0).any():
            ends = np.cumsum(array.chunks[self.axis][:-1], dtype=int)
            answers = _gathered(answers, [*np.split(np.argsort(order), ends)], axis)
        if answers.shape[axis:] != array.shape[axis:]:
            return answers
        return answers.rechunk({axis: array.chunks[self.axis]})

    @cached_property
    def _blocks(self) -> list[Block]:
        """Each has about as many rows as a chunk, unless one bucket has more."""
        array, spans, blocks, first = self._array, self._spans, [], 0
        rows, longest = max(1, *array.chunks[self.axis]), self._layout.spans.longest()
        lines = max(1, math.prod(array.chunksize) // rows)
        if array.numblocks[self.axis] > _FEW_CHUNKS and spans.size and _is_scattered(spans):
            most_bytes = min(_SMALL_CHUNK_BYTES, parse_bytes(dask.config.get("array.chunk-size")))
            rows = max(rows, most_bytes // (lines * array.itemsize))
        while first < spans.size:
            reach = max(rows, longest) if self._per_row else rows  # or it would end inside a bucket
            block = spans.block(first, spans.block_stop(first, reach)).trimmed()
            # Pools share rows, which are gathered once. Their list must not outgrow the values.
            while first + block.size < spans.size and (reach := 2 * reach) <= rows * lines:
                wider = spans.block(first, spans.block_stop(first, reach)).trimmed()
                held = len(as_rows(_distinct(wider.source)))
                if held == wider.source_length() > rows or held > rows + longest:
                    break
                block = wider
            blocks.append(block)
            first += block.size
        return blocks

    @cached_property
    def _in_blocks(self) -> Column:
        """With the rows under each block as one chunk. Dask is kept from chunks without rows."""
        array, axis = self._array, self.axis
        if not array.shape[axis] or not self._blocks:
            return self._column
        sources = [_distinct(x.source) if x.source_length() else slice(0, 1) for x in self._blocks]
        sizes = tuple(len(as_rows(source)) for source in sources)
        shape = (*array.shape[:axis], sum(sizes), *array.shape[axis + 1 :])
        like = da.empty(shape, dtype=array.dtype, chunks=array.chunksize)
        chunks = recut(like.rechunk(_others(array.chunks, axis)), {axis: sizes}).chunks

        def in_blocks(given: Any) -> Any:
            return _gathered(given.rechunk(_others(chunks, axis)), sources, axis).rechunk(chunks)

        return self._column.map(in_blocks)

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
                own_axis=self.axis if self._spans.own_buckets() else None,
                is_whole=not self.labels.shape,
            )
        return halos if self.labels.shape else halos.squeeze(self.axis)


def _is_scattered(spans: SpanSet) -> bool:
    return not isinstance(spans.block(0, 1).source, slice)


def _distinct(source: slice | Integers) -> slice | Integers:
    """The rows of a source in their order, and each once."""
    if isinstance(source, slice):
        return source
    rows = np.sort(source)
    return rows[np.diff(rows, prepend=-1) > 0]


def _others(chunks: Any, axis: int) -> dict[int, Any]:
    return {other: sizes for other, sizes in enumerate(chunks) if other != axis}


def _gathered(array: Any, sources: list[slice | Integers], axis: int) -> Any:
    """The rows of some sources, end to end. Runs of rows are sliced, which moves less."""
    slices = [source for source in sources if isinstance(source, slice)]
    if len(slices) < len(sources):
        return _taken(array, [np.r_[source] for source in sources], axis % array.ndim)
    runs = slices[:1]
    for run in slices[1:]:
        touches = run.start == runs[-1].stop
        runs.append(slice(runs.pop().start, run.stop) if touches else run)
    before = (slice(None),) * (axis % array.ndim)
    return np.concatenate([array[*before, run] for run in runs], axis)


def _taken(array: Any, sources: list[Integers], axis: int) -> Any:
    """With a chunk for each source. Dask's `take` would need more tasks, and drop masks."""
    if not is_lazy(array):
        return array.take(np.concatenate(sources), axis)
    graph, sizes = Graph(), array.chunks[axis]
    given, starts = np.moveaxis(graph.read(array), axis, -1), np.cumsum((0, *sizes))
    taken = np.empty((*given.shape[:-1], len(sources)), object)
    for number, source in enumerate(sources):
        is_sorted = (source[1:] > source[:-1]).all()
        rows, order = (source, None) if is_sorted else np.unique(source, return_inverse=True)
        cuts = rows.searchsorted(starts)
        wanted = {i: rows[cuts[i] : cuts[i + 1]] - starts[i] for i in np.flatnonzero(np.diff(cuts))}
        for index in np.ndindex(given.shape[:-1]):
            pieces: list[Key] = [
                given[*index, i]
                if len(own) == sizes[i]
                else graph.add(_piece, given[*index, i], rows=own, axis=axis)
                for i, own in wanted.items()
            ]
            taken[*index, number] = graph.add(_in_order, pieces, order=order, axis=axis)
    chunks = (*array.chunks[:axis], tuple(map(len, sources)), *array.chunks[axis + 1 :])
    return graph.array([*np.moveaxis(taken, -1, axis).flat], chunks, array.dtype)


def _piece(chunk: Array, rows: Integers, axis: int) -> Array:
    return chunk.take(rows, axis)


def _in_order(pieces: list[Array], order: Integers | None, axis: int) -> Array:
    chunk = joined(pieces, axis)
    chunk = chunk if order is None else chunk.take(order, axis)
    return chunk if np.ma.is_masked(chunk) else np.asarray(chunk)


class _Picked(NamedTuple):
    """The caller's rows that a task holds."""

    rows: Integers

    def positions(self, indices: Integers) -> Integers:
        return np.append(self.rows, np.int64(-1))[indices]


class _OwnPools(ListedSpans):
    """The spans of one block, which give each row its pool, or nothing if it is in no bucket."""

    def __init__(self, block: Block, source: slice | Integers) -> None:
        super().__init__(block._replace(source=source, slots=slice(0, block.size)))
        self._starts = np.broadcast_to(to_array(block.starts), block.size)

    def block_stop(self, first: int, rows: int) -> int:
        """Where a bucket ends, so that none is sorted twice."""
        return int(
            self._starts.searchsorted(self._starts[min(first + rows, self.size) - 1], "right")
        )


def _halo(
    parts: list[Array],
    block: Block,
    names: list[str],
    per_row: bool,
    own_axis: int | None,
    is_whole: bool,
) -> Halo:
    """If the block gives each row its own bucket, the rows lie along `own_axis`."""
    given = dict(zip(names, parts, strict=True))
    column = read_values(given["values"])
    column.weights = given.get("weights")
    if "mask" in given:
        column.mask = given["mask"] | column.missing()
    rows = _distinct(block.source)
    source = (
        slice(0, block.source_length())
        if isinstance(rows, slice)
        else rows.searchsorted(block.source)  # type: ignore[arg-type]
    )
    held: Held = Runs([range(rows.start, rows.stop)]) if isinstance(rows, slice) else _Picked(rows)
    spans: SpanSet
    if own_axis is not None and not block.is_void:
        if not isinstance(block.source, slice):  # the rows are put in the order of their answers
            column, held = column.part((slice(None),) * own_axis + (source,)), _Picked(block.source)
        spans = buckets_between(np.append(np.unique(block.starts), block.size)).for_each_row
    elif per_row:
        spans = _OwnPools(block, source)
    else:
        starts, stops = (
            np.array(to_array(x), np.int64, ndmin=1) for x in (block.starts, block.stops)
        )
        labels = Labels(() if is_whole else (block.size,))
        spans = Intervals(source, starts, stops, labels)
    return Halo(column, spans, held, np.ma.isMaskedArray(given["values"]))
