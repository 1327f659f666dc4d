"""What one task sees of a long axis: a chunk with the rows around it, and its windows."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np

from ordstat._core.column import Array, Column, Integers
from ordstat._engines.block import PAD, Block, shifted
from ordstat._inputs.reading import read_values
from ordstat._spans.span_set import SpanSet
from ordstat._spans.windows.edges import PADDED


class Held(Protocol):
    """Which of the caller's rows a task has."""

    def positions(self, indices: Integers) -> Integers: ...


class Runs:
    """Runs of rows, laid end to end in order. Those that touch or overlap are merged."""

    def __init__(self, runs: Iterable[range]) -> None:
        self.runs: list[range] = []
        for run in sorted(runs, key=lambda run: run.start):
            if self.runs and run.start <= self.runs[-1].stop:
                self.runs[-1] = range(self.runs[-1].start, max(self.runs[-1].stop, run.stop))
            else:
                self.runs.append(run)
        self._starts = np.array([run.start for run in self.runs])
        self._indices = np.cumsum([0, *map(len, self.runs[:-1])])

    def indices(self, positions: Integers) -> Integers:
        """Where the caller's positions lie among the runs."""
        return _moved(positions, self._starts, self._indices)

    def positions(self, indices: Integers) -> Integers:
        """The caller's positions of some rows among the runs."""
        return _moved(indices, self._indices, self._starts)


def _moved(numbers: Integers, origins: Integers, targets: Integers) -> Integers:
    """Numbers moved from their run's origin to its target. Pads and gaps stay as they are."""
    run = origins.searchsorted(numbers, "right") - 1 if len(origins) > 1 else 0
    return np.where(numbers == PAD, PAD, numbers + (targets - origins)[run])


class HeldWindows(SpanSet):
    """Windows on a whole axis, with their rows counted among the runs that a task holds."""

    def __init__(self, windows: SpanSet, held: Runs, length: int) -> None:
        self._windows, self._held = windows, held
        self.size, self.labels = windows.size, windows.labels
        window, run = windows.regular, held.runs[0]
        if window and (window.edges not in PADDED or len(window.uncut(length)) == self.size):
            self.regular = window._replace(
                starts=shifted(window.starts, -run.start), edges="shrink"
            )

    def block(self, first: int, stop: int) -> Block:
        block = self._windows.block(first, stop).trimmed()
        if not isinstance(block.source, slice):
            return block._replace(source=self._held.indices(block.source))
        length = block.source_length()
        start = int(self._held.indices(np.array([block.source.start]))[0]) if length else 0
        return block._replace(source=slice(start, start + length))

    def block_stop(self, first: int, rows: int) -> int:
        return self._windows.block_stop(first, rows)

    def width_at(self, span: int) -> int:
        return self._windows.width_at(span)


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


def rows_of(chunk: Array, axis: int, start: int, stop: int) -> Array:
    """Some rows of a chunk, copied so that they do not keep the chunk alive."""
    return chunk[(slice(None),) * axis + (slice(start, stop),)].copy()


def joined(chunks: list[Array], axis: int) -> Array:
    """Chunks end to end, with their masks if any has one."""
    if len(chunks) == 1:
        return chunks[0]
    join = np.ma.concatenate if any(map(np.ma.isMaskedArray, chunks)) else np.concatenate
    whole: Array = join(chunks, axis)
    return whole
