"""What one task sees of a long axis: a chunk with the rows around it, and its windows."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from ordstat._adapters.dask.arrays.graph import Graph, Key
from ordstat._core.column import Array, Column, Integers
from ordstat._inputs.reading import read_values
from ordstat._spans.span_set import SpanSet
from ordstat._spans.windows.held import Runs


class Held(Protocol):
    """Which of the caller's rows a task has."""

    def positions(self, indices: Integers) -> Integers: ...


class Halo(NamedTuple):
    """All that it takes to answer one chunk's windows."""

    column: Column
    spans: SpanSet
    """Their positions are those in the column."""
    held: Held
    is_masked: bool
    """Whether the values came as a masked array, even if none is masked."""

    @classmethod
    def of(cls, values: Array, spans: SpanSet, held: Held) -> Halo:
        return cls(read_values(values), spans, held, np.ma.isMaskedArray(values))


def pieces_of(held: Runs, offsets: list[int]) -> Iterator[tuple[int, slice]]:
    """Each chunk that has rows of some runs, and its part. Chunk i begins at `offsets[i]`."""
    for run in held.runs:
        for i in range(bisect_right(offsets, run.start) - 1, bisect_left(offsets, run.stop)):
            low, high = offsets[i : i + 2]
            start, stop = max(run.start, low) - low, min(run.stop, high) - low
            yield i, slice(None) if stop - start == high - low else slice(start, stop)


def cut_out(graph: Graph, chunk: Key, index: tuple[slice, ...]) -> Key:
    """A chunk, or a task for a part of it, which is so cut out before it travels."""
    is_whole = index.count(slice(None)) == len(index)
    return chunk if is_whole else graph.add(_part_of, chunk, index=index)


def _part_of(chunk: Array, index: tuple[slice, ...]) -> Array:
    """A part of a chunk, copied so that it does not keep the chunk alive."""
    return chunk[index].copy()


def rows_of(chunk: Array, axis: int, start: int, stop: int) -> Array:
    """Such a part along one axis."""
    return _part_of(chunk, (slice(None),) * axis + (slice(start, stop),))


def joined(chunks: list[Array], axis: int) -> Array:
    """Chunks end to end, with their masks if any has one."""
    if len(chunks) == 1:
        return chunks[0]
    join = np.ma.concatenate if any(map(np.ma.isMaskedArray, chunks)) else np.concatenate
    whole: Array = join(chunks, axis)
    return whole
