"""Windows on a whole axis, for a task or a block that holds only the rows under them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import accumulate

import numpy as np

from ordstat._core.column import Integers
from ordstat._engines.block import PAD, Block, shifted
from ordstat._spans.span_set import SpanSet
from ordstat._spans.windows.edges import PADDED, fold
from ordstat._spans.windows.window_set import RowWindow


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
        self._indices = np.array([0, *accumulate(map(len, self.runs[:-1]))])
        self.length = sum(map(len, self.runs))

    def index(self, position: int) -> int:
        """Where one of the caller's positions lies among the runs."""
        return sum(len(range(run.start, min(run.stop, position))) for run in self.runs)

    def indices(self, positions: Integers) -> Integers:
        """Where the caller's positions lie among the runs."""
        return _moved(positions, self._starts, self._indices)

    def positions(self, indices: Integers) -> Integers:
        """The caller's positions of some rows among the runs."""
        return _moved(indices, self._indices, self._starts)


def _moved(numbers: Integers, origins: Integers, targets: Integers) -> Integers:
    """Numbers moved from their run's origin to its target. Pads and gaps stay as they are."""
    run = origins.searchsorted(numbers, "right") - 1 if len(origins) > 1 else 0
    return np.where(numbers < 0, numbers, numbers + (targets - origins)[run])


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
        start = self._held.index(block.source.start) if length else 0
        return block._replace(source=slice(start, start + length))

    def block_stop(self, first: int, rows: int) -> int:
        return self._windows.block_stop(first, rows)

    def width_at(self, span: int) -> int:
        return self._windows.width_at(span)


def runs_under(rows: range, window: RowWindow, edges: str, length: int) -> Iterator[range]:
    """The rows that the windows of some rows cover, and those that pad them. Never none at all."""
    start, stop = rows[0] - window.before, rows[-1] + window.after + 1
    yield range(min(max(start, 0), length - 1), max(min(stop, length), 1))
    if edges not in PADDED:
        return
    for outside in filter(None, (range(start, min(stop, 0)), range(max(start, length), stop))):
        # Padding repeats within twice the length, and a run of it has few breaks.
        padding = outside.start + np.arange(min(len(outside), 2 * length))
        source = np.unique(fold(padding, length, edges))
        for run in np.split(source, np.flatnonzero(np.diff(source) > 1) + 1):
            if run[0] != PAD:
                yield range(run[0], run[-1] + 1)
