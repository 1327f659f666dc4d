"""Which rows the windows of each chunk need, where that is known before anything is computed."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

import numpy as np

from ordstat._adapters.dask.arrays.graph import Graph, Key
from ordstat._adapters.dask.arrays.halo import Halo, HeldWindows, Runs, joined, rows_of
from ordstat._core.column import Array
from ordstat._engines.block import PAD
from ordstat._spans.span_set import Rows, SpanSet
from ordstat._spans.windows.edges import PADDED, fold
from ordstat._spans.windows.options import WindowOptions
from ordstat._spans.windows.window_set import RowWindow, WindowSet


class Overlap:
    """How the windows along an axis are shared out among its chunks."""

    def __init__(self, axis: int, chunks: tuple[int, ...], answered: Rows) -> None:
        self.axis = axis
        self.answered = answered
        self.offsets = [0, *accumulate(chunks)]
        """Chunk i has the rows [offsets[i], offsets[i + 1])."""
        firsts = [bisect_left(answered, offset) for offset in self.offsets]
        self.shares = {i: answered[a:b] for i, (a, b) in enumerate(pairwise(firsts)) if a < b}
        """The rows that get an answer, for each chunk that has any."""

    def halos(self, graph: Graph, lines: list[list[Key]]) -> list[list[Key]]:
        """For each line of chunks along the axis, a task for each share that sets its `Halo`."""
        raise NotImplementedError

    def fetch(self, graph: Graph, line: list[Key], held: Runs) -> list[Key]:
        """The rows of some runs. A part of a chunk is cut out before it travels."""
        parts = []
        for run in held.runs:
            first = bisect_right(self.offsets, run.start) - 1
            for i in range(first, bisect_left(self.offsets, run.stop)):
                low, high = self.offsets[i : i + 2]
                start, stop = max(run.start, low) - low, min(run.stop, high) - low
                if stop - start == high - low:
                    parts.append(line[i])
                else:
                    parts.append(
                        graph.add(rows_of, line[i], axis=self.axis, start=start, stop=stop)
                    )
        return parts


class NoOverlap(Overlap):
    """The axis is not cut, so any windows will do."""

    def __init__(self, axis: int, chunks: tuple[int, ...], windows: WindowSet) -> None:
        super().__init__(axis, (sum(chunks),), windows.rows)
        self._windows = windows

    def halos(self, graph: Graph, lines: list[list[Key]]) -> list[list[Key]]:
        windows, held = graph.constant(self._windows), Runs([range(self.offsets[-1])])
        return [[graph.add(_halo, line, windows, held=held, axis=self.axis)] for line in lines]


class RowOverlap(Overlap):
    """Windows of rows, under any edge rule."""

    def __init__(self, axis: int, chunks: tuple[int, ...], options: WindowOptions) -> None:
        super().__init__(axis, chunks, options.bind(sum(chunks)).rows)
        self._options = options

    def halos(self, graph: Graph, lines: list[list[Key]]) -> list[list[Key]]:
        halos: list[list[Key]] = [[] for _ in lines]
        for rows in self.shares.values():
            assert isinstance(rows, range)
            held = Runs(self._runs_under(rows))
            length = self.offsets[-1]
            windows = HeldWindows(self._options.bind(length, rows=rows), held, length)
            for found, line in zip(halos, lines, strict=True):
                parts = self.fetch(graph, line, held)
                found.append(graph.add(_halo, parts, windows=windows, held=held, axis=self.axis))
        return halos

    def _runs_under(self, rows: range) -> Iterator[range]:
        """The rows that these windows cover, and those that pad them. Never none at all."""
        window, length = self._options.window, self.offsets[-1]
        assert isinstance(window, RowWindow)
        start, stop = rows[0] - window.before, rows[-1] + window.after + 1
        yield range(min(max(start, 0), length - 1), max(min(stop, length), 1))
        if self._options.edges not in PADDED:
            return
        for outside in (range(start, min(stop, 0)), range(max(start, length), stop)):
            # Padding repeats within twice the length, and a run of it has few breaks.
            padding = outside.start + np.arange(min(len(outside), 2 * length))
            source = np.unique(fold(padding, length, self._options.edges))
            for run in np.split(source, np.flatnonzero(np.diff(source) > 1) + 1):
                if len(run) and run[0] != PAD:
                    yield range(run[0], run[-1] + 1)


def _halo(parts: list[Array], windows: SpanSet, held: Runs, axis: int) -> Halo:
    return Halo.of(joined(parts, axis), windows, held)
