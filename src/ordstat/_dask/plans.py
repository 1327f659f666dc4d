"""Which rows the windows of each chunk need, where that is known before anything is computed."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

import numpy as np

from ordstat._dask.excerpt import Excerpt, Runs, Scene, joined, rows_of
from ordstat._dask.graph import Graph, Key
from ordstat._engines.cut import PAD
from ordstat._values.column import Array
from ordstat._values.reading import read_values
from ordstat._windows.arrangement import Rows
from ordstat._windows.edges import fold, is_padded
from ordstat._windows.layout import Layout
from ordstat._windows.shapes import RowWindow


class Plan:
    """How the windows along an axis are shared out among its chunks."""

    def __init__(self, axis: int, chunks: tuple[int, ...], answered: Rows) -> None:
        self.axis = axis
        self.answered = answered
        self.offsets = [0, *accumulate(chunks)]
        """Chunk i has the rows [offsets[i], offsets[i + 1])."""
        firsts = [bisect_left(answered, offset) for offset in self.offsets]
        self.shares = {i: answered[a:b] for i, (a, b) in enumerate(pairwise(firsts)) if a < b}
        """The rows that get an answer, for each chunk that has any."""

    def scenes(self, graph: Graph, lines: list[list[Key]]) -> list[list[Key]]:
        """For each line of chunks along the axis, a task for each share that sets its `Scene`."""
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


class WholeLines(Plan):
    """The axis is not cut, so any layout will do."""

    def __init__(self, axis: int, chunks: tuple[int, ...], layout: Layout) -> None:
        super().__init__(axis, (sum(chunks),), layout.answered)
        self._layout = layout

    def scenes(self, graph: Graph, lines: list[list[Key]]) -> list[list[Key]]:
        layout, held = graph.constant(self._layout), Runs([range(self.offsets[-1])])
        return [[graph.add(_scene, line, layout, held=held, axis=self.axis)] for line in lines]


class RowPlan(Plan):
    """Windows of rows, under any edge rule."""

    def __init__(self, axis: int, chunks: tuple[int, ...], layout: Layout, edges: str) -> None:
        super().__init__(axis, chunks, layout.answered)
        self._layout = layout
        self._edges = edges

    def scenes(self, graph: Graph, lines: list[list[Key]]) -> list[list[Key]]:
        scenes: list[list[Key]] = [[] for _ in lines]
        for rows in self.shares.values():
            assert isinstance(rows, range)
            held = Runs(self._runs_under(rows))
            layout = Excerpt(self._layout, rows, held)
            for found, line in zip(scenes, lines, strict=True):
                parts = self.fetch(graph, line, held)
                found.append(graph.add(_scene, parts, layout=layout, held=held, axis=self.axis))
        return scenes

    def _runs_under(self, rows: range) -> Iterator[range]:
        """The rows that these windows cover, and those that pad them. Never none at all."""
        window, length = self._layout.window, self.offsets[-1]
        assert isinstance(window, RowWindow)
        start, stop = rows[0] - window.before, rows[-1] + window.after + 1
        yield range(min(max(start, 0), length - 1), max(min(stop, length), 1))
        if not is_padded(self._edges):
            return
        for outside in (range(start, min(stop, 0)), range(max(start, length), stop)):
            # Padding repeats within twice the length, and a run of it has few breaks.
            places = outside.start + np.arange(min(len(outside), 2 * length))
            source = np.unique(fold(places, length, self._edges))
            for run in np.split(source, np.flatnonzero(np.diff(source) > 1) + 1):
                if len(run) and run[0] != PAD:
                    yield range(run[0], run[-1] + 1)


def _scene(parts: list[Array], layout: Layout, held: Runs, axis: int) -> Scene:
    return Scene(read_values(joined(parts, axis)), layout, held)
