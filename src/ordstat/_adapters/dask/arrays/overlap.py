"""Which rows the windows of each chunk need, where that is known before anything is computed."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate, pairwise

from ordstat._adapters.dask.arrays.graph import Graph, Key
from ordstat._adapters.dask.arrays.halo import Halo, cut_out, joined, pieces_of
from ordstat._core.column import Array
from ordstat._spans.span_set import Rows, SpanSet
from ordstat._spans.windows.held import HeldWindows, Runs, runs_under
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
        """The rows of some runs."""
        before, pieces = (slice(None),) * self.axis, pieces_of(held, self.offsets)
        return [cut_out(graph, line[i], (*before, part)) for i, part in pieces]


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
        window, edges, length = self._options.window, self._options.edges, self.offsets[-1]
        assert isinstance(window, RowWindow)
        for rows in self.shares.values():
            assert isinstance(rows, range)
            held = Runs(runs_under(rows, window, edges, length))
            windows = HeldWindows(self._options.bind(length, rows=rows), held, length)
            for found, line in zip(halos, lines, strict=True):
                parts = self.fetch(graph, line, held)
                found.append(graph.add(_halo, parts, windows=windows, held=held, axis=self.axis))
        return halos


def _halo(parts: list[Array], windows: SpanSet, held: Runs, axis: int) -> Halo:
    return Halo.of(joined(parts, axis), windows, held)
