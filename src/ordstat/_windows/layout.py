"""All the windows along one axis, handed out in cuts of a size that suits the kernels."""

from __future__ import annotations

from bisect import bisect_left

import numpy as np

from ordstat._engines import native, tuning
from ordstat._engines.batch import Bounds, spelled_out
from ordstat._engines.cut import Cut
from ordstat._engines.sliding import require_span, spans_per_batch
from ordstat._values.column import Integers
from ordstat._windows.arrangement import Arrangement, Rows
from ordstat._windows.edges import is_padded, padded
from ordstat._windows.shapes import CoordinateWindow, RowWindow


class Layout:
    """Which rows get an answer, where each answer goes, and what each row's window covers."""

    def __init__(
        self, arrangement: Arrangement, window: RowWindow | CoordinateWindow, edges: str, step: int
    ) -> None:
        self.window = window
        self._arrangement = arrangement
        self._edges = edges
        step = min(step, max(1, arrangement.length))
        rows = self._whole_windows() if edges == "valid" else range(arrangement.length)
        self._rows: Rows
        self._slots: Integers | None = None
        self.answered: Rows
        """The caller's position of the row that each answer belongs to."""
        if arrangement.order is None:
            self._rows = self.answered = rows[::step]
        elif len(rows) == arrangement.length and step == 1:
            self._rows = self.answered = range(arrangement.length)
            self._slots = arrangement.order
        else:
            self._scatter(np.asarray(spelled_out(rows)), arrangement.order, step)
        placed = arrangement.placed()
        self._placed = (
            len(self._rows) if placed == arrangement.length else bisect_left(self._rows, placed)
        )

    def _whole_windows(self) -> Rows:
        assert isinstance(self.window, RowWindow)
        rows = range(self._arrangement.placed())
        before, after = (min(max(reach, 0), len(rows)) for reach in self.window)
        if len(self._arrangement.offsets) == 2:
            return rows[before : len(rows) - after]
        lows, highs = self._arrangement.limits(rows)
        places = np.arange(len(rows))
        return places[(places - before >= lows) & (places + after < highs)]

    def _scatter(self, rows: Integers, order: Integers, step: int) -> None:
        """Keep every step-th of these rows, counting in the caller's order."""
        slot_of = np.full(len(order), -1)
        slot_of[order[rows]] = 0
        self.answered = np.flatnonzero(slot_of == 0)[::step]
        slot_of[:] = -1
        slot_of[self.answered] = np.arange(len(self.answered))
        slots = slot_of[order[rows]]
        self._rows, self._slots = rows[slots >= 0], slots[slots >= 0]

    def whole_part(self) -> slice | None:
        """The windows that no edge touches, if there are any and they make one run of answers."""
        arrangement, window = self._arrangement, self.window
        if (
            arrangement.order is not None
            or len(arrangement.offsets) > 2
            or not isinstance(window, RowWindow)
        ):
            return None
        first = bisect_left(self._rows, window.before)
        stop = bisect_left(self._rows, arrangement.length - window.after)
        return slice(first, stop) if first < stop else None

    def shrinks_below(self, count: int) -> bool:
        """Whether every window that an edge touches has fewer rows than this."""
        window = self.window
        return self._edges == "shrink" and isinstance(window, RowWindow) and count >= window.width()

    def require_width(self) -> None:
        """Refuse windows of too many rows, before any memory is spent on their answers."""
        if isinstance(self.window, RowWindow) and self.window.width() > native.kernels.max_length:
            longest_group = int(np.diff(self._arrangement.offsets).max(initial=0))
            require_span(min(self.window.width(), longest_group))

    def pieces(self, layers: int, part: slice | None = None) -> list[slice]:
        """Runs of the windows, or of a part of them, in arranged order, that make one cut each."""
        first, stop = (part.start, part.stop) if part else (0, len(self._rows))
        found = []
        while first < stop:
            if first < self._placed:
                end = self._end_of_piece(first, min(stop, self._placed), layers)
            else:
                end = min(stop, first + tuning.current.window_batch)
            found.append(slice(first, end))
            first = end
        return found

    def _end_of_piece(self, first: int, stop: int, layers: int) -> int:
        arrangement, row = self._arrangement, int(self._rows[first])
        if arrangement.length <= tuning.current.short_series and not is_padded(self._edges):
            return stop
        width = self._width_at(first)
        size = spans_per_batch(width, layers)
        end = row + size
        if is_padded(self._edges):  # each group brings a window's worth of padding
            group = arrangement.group_of(row) + max(1, size // width)
            end = min(end, int(arrangement.offsets[min(group, len(arrangement.offsets) - 1)]))
        return bisect_left(self._rows, end, first + 1, stop)

    def _width_at(self, index: int) -> int:
        if is_padded(self._edges):
            assert isinstance(self.window, RowWindow)
            return self.window.width()
        row = self._rows[index : index + 1]
        starts, stops = self.window.bounds(row, *self._arrangement.limits(row))
        return int(stops[0] - starts[0])

    def is_placed(self, piece: slice) -> bool:
        """Whether a piece's rows have a time and a group. The others have no window at all."""
        return bool(piece.start < self._placed)

    def cut(self, piece: slice) -> Cut:
        """The windows of one piece, with the positions under them."""
        rows, arrangement = self._rows[piece], self._arrangement
        slots = piece if self._slots is None else self._slots[piece]
        if not self.is_placed(piece):
            return Cut(slice(0, 0), Bounds(0, 0, len(rows)), slots)
        starts, stops = self.window.bounds(rows, *arrangement.limits(rows))
        is_uncut = isinstance(starts, range) and isinstance(stops, range)
        if is_padded(self._edges) and not is_uncut:
            assert isinstance(self.window, RowWindow)
            return Cut(*padded(arrangement, rows, self.window, self._edges), slots)
        low, high = int(starts[0]), int(stops[-1])
        own = _less(rows, low) if self.window.holds_own_row() else -1
        bounds = Bounds(_less(starts, low), _less(stops, low), len(rows), own)
        return Cut(arrangement.source(low, high), bounds, slots)


def _less(numbers: Rows, amount: int) -> Rows:
    if isinstance(numbers, range):
        return range(numbers.start - amount, numbers.stop - amount, numbers.step)
    return numbers - amount if amount else np.ascontiguousarray(numbers)
