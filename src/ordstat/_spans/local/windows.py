"""A window around each cell of an array, and the parts into which such windows can be cut."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ordstat._core.column import Array, Integers, Mask
from ordstat._core.missing import MissingPolicy
from ordstat._engines.local.tiles import NO_CELL, Reach, count_cells, steps_of
from ordstat._spans.span_set import Labels, SpanSet
from ordstat._spans.windows.edges import PADDED, fold
from ordstat._spans.windows.held import HeldWindows, Runs, runs_under
from ordstat._spans.windows.options import WindowOptions
from ordstat._spans.windows.window_set import RowWindow

MAX_CELLS = 2**26
"""The most cells in a window's bounding box. A tile has to hold them, in up to 100 bytes each."""
_NOTHING = np.empty(0, np.int64)


class LocalAxis(NamedTuple):
    """The windows along one axis of the whole array."""

    length: int
    window: RowWindow
    edges: str
    rows: range
    """The rows that get an answer."""
    held: Runs | None = None
    """The rows that the values have, if not all."""

    @classmethod
    def whole(cls, length: int, window: RowWindow, edges: str) -> LocalAxis:
        rows = range(length)
        if edges == "valid":
            rows = rows[window.before : max(0, length - window.after)]
        return cls(length, window, edges, rows)

    @classmethod
    def unchosen(cls, length: int) -> LocalAxis:
        return cls.whole(length, RowWindow(0, 0), "shrink")

    def part(self, chosen: slice) -> LocalAxis:
        """Some of the windows, on only the rows that they need."""
        rows = self.rows[chosen]
        held = Runs(runs_under(rows, self.window, self.edges, self.length))
        return self._replace(rows=rows, held=held)

    def reach(self) -> Reach:
        """What the kernels need to know of it."""
        (before, after), rows, length = self.window, self.rows, self.length
        first, end = rows.start - before, rows.stop + after
        start, stop = max(first, 0), min(end, length)
        head, tail = self._beyond(first, start), self._beyond(stop, end)
        if self.held:
            index = self.held.index(start)
            start, stop, length = index, index + stop - start, self.held.length
        return Reach(length, head, start, stop, tail, before, self.window.width())

    def _beyond(self, start: int, stop: int) -> Integers:
        if start == stop:
            return _NOTHING
        if self.edges not in PADDED:
            return np.full(stop - start, NO_CELL, np.int64)
        source = fold(np.arange(start, stop, dtype=np.int64), self.length, self.edges)
        return self.held.indices(source) if self.held else source

    def as_windows_of_rows(self) -> SpanSet:
        options = WindowOptions(self.window, self.edges, 1, MissingPolicy())
        windows = options.bind(self.length, rows=self.rows)
        return HeldWindows(windows, self.held, self.length) if self.held else windows


class LocalWindows(SpanSet):
    """They span all the axes of an array, and have the width 1 along those that were not chosen.

    Their cells do not lie in runs, so they are cut into a `part` where other spans have a `block`.
    """

    def __init__(self, axes: Sequence[LocalAxis], footprint: Mask | None) -> None:
        """A footprint has the windows' widths for its shape. A box has none."""
        self.axes, self.footprint = tuple(axes), footprint
        self.shape = tuple(len(axis.rows) for axis in axes)
        self.widths = tuple(axis.window.width() for axis in axes)
        self.size = math.prod(self.shape)
        self.cells = count_cells(self.widths, footprint)
        self.labels = Labels(self.shape[:1], axes[0].rows)
        self.has_constant = any(x.edges == "constant" and any(x.window) for x in axes)
        wide = [i for i, width in enumerate(self.widths) if width > 1]
        self.only_axis = wide[0] if len(wide) == 1 and footprint is None else None
        """The axis along which they are windows of rows, if they are."""

    @cached_property
    def cache_key(self) -> Hashable:
        """Windows with one key can share a plan. Parts have none."""
        if any(axis.held for axis in self.axes):
            return None
        marks = None if self.footprint is None else np.packbits(self.footprint).tobytes()
        return repr(self.axes), marks  # a string keeps its hash

    def holds_own_cell(self) -> bool:
        own = tuple(axis.window.before for axis in self.axes)
        return self.footprint is None or bool(self.footprint[own])

    def fewest_values(self) -> int:
        """So many values are in every window at least, if no value or constant is missing."""
        is_cut = any(axis.edges == "shrink" and any(axis.window) for axis in self.axes)
        return int(self.holds_own_cell()) if is_cut else self.cells

    def require_limits(self) -> None:
        """Refuse windows that would take too much memory."""
        if self.only_axis is not None:
            self.axes[self.only_axis].as_windows_of_rows()
        elif self.size and (cells := math.prod(self.widths)) > MAX_CELLS:
            raise ValueError(
                f"a window of several dimensions can span at most {MAX_CELLS:,} cells, not the "
                f"{cells:,} of {' x '.join(map(str, self.widths))} that it reaches on these values"
            )

    def part(self, box: Sequence[slice]) -> LocalWindows:
        """The windows of a box of the answers. They count in the cells that `cells_for` gives."""
        return LocalWindows(list(map(LocalAxis.part, self.axes, box)), self.footprint)

    def along(self, number: int, shape: Sequence[int]) -> LocalWindows:
        """Their run along one axis, on an array that has this shape along the others."""
        axes = list(map(LocalAxis.unchosen, shape))
        axes[number] = self.axes[number]
        return LocalWindows(axes, None)

    def cells_for(self, part: LocalWindows, array: Array) -> Array:
        """The cells that a part holds, from those that these windows count in."""
        runs: list[list[slice]] = []
        for axis, own in zip(self.axes, part.axes, strict=True):
            assert own.held
            index = axis.held.index if axis.held else int
            runs.append([slice(i := index(run.start), i + len(run)) for run in own.held.runs])
        array = array[tuple(each[0] if len(each) == 1 else slice(None) for each in runs)]
        for i, each in enumerate(runs):
            if len(each) > 1:
                array = np.concatenate([array[(slice(None),) * i + (run,)] for run in each], i)
        return array

    @cached_property
    def steps(self) -> tuple[int, ...]:
        """What a step along each axis adds to a position."""
        return steps_of([axis.length for axis in self.axes])

    def locate(self, positions: Integers) -> None:
        """Turn positions that count the held rows into the caller's, in place. -1 stays."""
        moves: Integers | int = 0
        for axis, step in zip(self.axes, self.steps, strict=True):
            if axis.held and len(axis.held.runs) == 1:
                moves = moves + step * int(axis.held.runs[0].start)
            elif axis.held:
                indices = positions // step % axis.length
                moves = moves + step * (axis.held.positions(indices) - indices)
        if np.any(moves):
            np.add(positions, moves, out=positions, where=positions >= 0)
