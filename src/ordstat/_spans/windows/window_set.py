"""Windows: one span for each row. Here are their common part, and windows that count rows."""

from __future__ import annotations

from bisect import bisect_left
from copy import copy
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from ordstat._core.column import Integers
from ordstat._engines import native, tuning
from ordstat._engines.block import Block, IntOrArray, to_array
from ordstat._engines.grouping import in_pieces
from ordstat._inputs.arguments import FAR
from ordstat._spans.row_order import RowOrder, order_rows
from ordstat._spans.span_set import FixedWindow, Labels, Reordered, Rows, SpanSet


class WindowSet(SpanSet):
    """A window for each of some rows. A subclass says, in `bounds`, what a row's window covers."""

    def __init__(self, order: RowOrder, indices: Rows, step: int) -> None:
        """Of the rows at these sorted indices, every step-th in the caller's order has a window."""
        self.order = order
        self._slots: Integers | None = None
        step = min(step, max(1, order.length))
        self.rows: Rows
        """The position of each answer's row."""
        self._is_whole = len(indices) == order.length and step == 1
        if order.is_as_given:
            kept = indices[::step]
            self._indices = self.rows = (
                kept if isinstance(kept, range) else np.ascontiguousarray(kept)
            )
        elif self._is_whole:
            self._indices = self.rows = range(order.length)
        else:
            assert order.positions is not None
            self._thin_out(np.asarray(to_array(indices)), order.positions, step)
        self.size = len(self.rows)
        self.labels = Labels((self.size,), self.rows)
        self._grouped = (
            self.size
            if order.grouped == order.length
            else bisect_left(self._indices, order.grouped)
        )
        """How many of the windows have a row that is in a group. The others are void."""

    def _thin_out(self, indices: Integers, positions: Integers, step: int) -> None:
        slot_of = np.full(len(positions), -1)
        slot_of[positions[indices]] = 0
        self.rows = np.flatnonzero(slot_of == 0)[::step]
        slot_of[:] = -1
        slot_of[self.rows] = np.arange(len(self.rows))
        slots = slot_of[positions[indices]]
        self._indices, self._slots = indices[slots >= 0], slots[slots >= 0]

    def bounds(self, indices: Rows, lows: IntOrArray, highs: IntOrArray) -> tuple[Rows, Rows]:
        """The starts and stops of these rows' windows, within the limits of each row's group."""
        raise NotImplementedError

    def bounds_of(self, positions: Integers) -> tuple[Integers, Integers]:
        """Without groups, the `bounds` of rows in any order. One without a coordinate has none."""
        starts, stops = self._bounds_by_position[:, positions]
        return starts, stops

    @cached_property
    def _bounds_by_position(self) -> Integers:
        bounds = np.zeros((2, self.order.length), np.int64)
        for piece in in_pieces(self.order.grouped):
            indices = range(piece.start, piece.stop)
            found = map(to_array, self.bounds(indices, 0, self.order.grouped))
            bounds[:, self.order.positions_at(np.r_[piece])] = list(found)
        return bounds

    def block(self, first: int, stop: int) -> Block:
        indices = self._indices[first:stop]
        every = self.order.positions if self._is_whole else self._slots
        slots = slice(first, stop) if every is None else every[first:stop]
        if first >= self._grouped:
            return Block(slice(0, 0), 0, 0, len(indices), slots, is_void=True)
        return self._block_of(indices, slots)

    def _block_of(self, indices: Rows, slots: slice | Integers) -> Block:
        starts, stops = self.bounds(indices, *self.order.limits(indices))
        return Block(self.order.source(), starts, stops, len(indices), slots, own=indices)

    def reordered(self, *, spaced: bool) -> Reordered | None:
        if self.order.is_as_given or not self._is_whole:
            return None
        in_order = copy(self)
        in_order.order = RowOrder(self.order.length, self.order.offsets)
        return Reordered(self.order.indices, in_order)

    def block_stop(self, first: int, rows: int) -> int:
        if first >= self._grouped:
            return self.size
        end = self._end_of_block(int(self._indices[first]), rows)
        return bisect_left(self._indices, end, first + 1, self._grouped)

    def _end_of_block(self, index: int, rows: int) -> int:
        return index + rows


class RowWindow(NamedTuple):
    """The rows from `before` back to `after` ahead, both included."""

    before: int
    after: int

    @classmethod
    def centred(cls, width: int) -> RowWindow:
        return cls(width // 2, (width - 1) // 2)

    def width(self) -> int:
        return self.before + self.after + 1

    def holds_own_row(self) -> bool:
        return self.before >= 0 and self.after >= 0

    def is_trailing(self) -> bool:
        return self.after <= 0

    def within(self, length: int) -> RowWindow:
        """One that covers the same of so many rows, and reaches no further than their number."""
        return RowWindow(*(max(-length, min(length, side)) for side in self))

    def uncut_rows(self, order: RowOrder) -> Rows:
        """The sorted indices of the rows whose window no edge of their group cuts."""
        indices = range(order.grouped)
        before, after = (max(side, 0) for side in self.within(order.grouped))
        if len(order.offsets) == 2:
            return indices[before : len(indices) - after]
        lows, highs = order.limits(indices)
        each = np.arange(len(indices))
        return each[(each - before >= lows) & (each + after < highs)]


class RowWindows(WindowSet):
    """Windows of rows, which shrink at the ends of their group."""

    edges = "shrink"

    def __init__(self, window: RowWindow, order: RowOrder, indices: Rows, step: int) -> None:
        super().__init__(order, indices, step)
        self.window = window
        if window.width() > native.kernels.max_length:
            native.require_width(min(window.width(), int(np.diff(order.offsets).max(initial=0))))
        rows = self.rows
        if isinstance(rows, range) and rows and order.is_as_given and len(order.offsets) == 2:
            before, after = window.within(order.length) if self.edges == "shrink" else window
            starts = range(rows.start - before, rows.stop - before, rows.step)
            self.regular = FixedWindow(starts, before + after + 1, self.edges, before)

    def bounds(self, indices: Rows, lows: IntOrArray, highs: IntOrArray) -> tuple[Rows, Rows]:
        before, after = self.window
        return moved_within(indices, -before, lows, highs), moved_within(
            indices, after + 1, lows, highs
        )

    def bounds_of(self, positions: Integers) -> tuple[Integers, Integers]:
        return cast("tuple[Integers, Integers]", self.bounds(positions, 0, self.order.length))

    def reordered(self, *, spaced: bool) -> Reordered | None:
        return (self._spaced if spaced else None) or super().reordered(spaced=False)

    @cached_property
    def _spaced(self) -> Reordered | None:
        """Each group is followed by as many missing values as a window can reach beyond it."""
        order, sizes = self.order, np.diff(self.order.offsets)
        if not self._is_whole or self.edges != "shrink" or order.grouped < order.length:
            return None
        blocks = max(1, order.length // tuning.current.window_batch)
        if order.is_as_given and len(sizes) <= blocks:
            return None  # most blocks lie within one group, and so are regular as they are
        window = self.window.within(int(sizes.max()))
        space = max(window)
        if 2 * space * (len(sizes) - 1) > order.length:
            return None
        length = order.length + space * (len(sizes) - 1)
        plain = RowWindows(window, order_rows(length), range(length), 1)
        return Reordered(order.spaced(space), plain)


def moved_within(indices: Rows, shift: int, lows: IntOrArray, highs: IntOrArray) -> Rows:
    """Sorted indices plus a shift, held between limits. They stay a range if none is held back."""
    if isinstance(indices, range) and isinstance(lows, int):
        moved = range(indices.start + shift, indices.stop + shift, indices.step)
        if lows <= moved[0] and moved[-1] <= highs:
            return moved
    each: Integers = np.add(to_array(indices), max(-FAR, min(FAR, shift)))
    np.minimum(np.maximum(each, lows, out=each), highs, out=each)
    return each
