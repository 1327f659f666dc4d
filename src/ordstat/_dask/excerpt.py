"""What one task sees of a long axis: a few runs of rows, and the windows that it answers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ordstat._engines.cut import PAD, Cut
from ordstat._values.column import Array, Column, Integers
from ordstat._windows.layout import Layout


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
        self._places = np.cumsum([0, *map(len, self.runs[:-1])])

    def places(self, positions: Integers) -> Integers:
        """Where the caller's positions lie among the runs."""
        return _moved(positions, self._starts, self._places)

    def positions(self, places: Integers) -> Integers:
        """The other way round."""
        return _moved(places, self._places, self._starts)


def _moved(numbers: Integers, origins: Integers, targets: Integers) -> Integers:
    """Numbers moved from their run's origin to its target. Pads and gaps stay as they are."""
    run = origins.searchsorted(numbers, "right") - 1 if len(origins) > 1 else 0
    return np.where(numbers == PAD, PAD, numbers + (targets - origins)[run])


class Excerpt(Layout):
    """Some windows of a layout whose rows are in order, over only the runs that they cover."""

    def __init__(self, whole: Layout, rows: range, held: Runs) -> None:
        super().__init__(whole._arrangement, whole.window, whole._edges, 1)
        self._rows = self.answered = rows
        self._placed = len(rows)
        self._held = held

    def cut(self, piece: slice) -> Cut:
        cut = super().cut(piece)
        if not isinstance(cut.source, slice):
            return cut._replace(source=self._held.places(cut.source))
        start = int(self._held.places(np.array([cut.source.start]))[0]) if cut.length() else 0
        return cut._replace(source=slice(start, start + cut.length()))


class Scene(NamedTuple):
    """All that it takes to answer one chunk's windows."""

    column: Column
    layout: Layout
    """Its positions are those in the column."""
    held: Runs
    """Which of the caller's rows the column has."""


def rows_of(block: Array, axis: int, start: int, stop: int) -> Array:
    """Some rows of a chunk, copied so that they do not keep the chunk alive."""
    return block[(slice(None),) * axis + (slice(start, stop),)].copy()


def joined(blocks: list[Array], axis: int) -> Array:
    """Chunks end to end, with their masks if any has one."""
    if len(blocks) == 1:
        return blocks[0]
    join = np.ma.concatenate if any(map(np.ma.isMaskedArray, blocks)) else np.concatenate
    whole: Array = join(blocks, axis)
    return whole
