"""What a window of rows finds beyond the ends of its group."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from ordstat._core.column import Column, Integers, in_native_order
from ordstat._core.errors import bad_value, note_arguments
from ordstat._engines.block import PAD, Block, concatenated_ranges, to_array
from ordstat._inputs.converting import fit
from ordstat._spans.row_order import RowOrder
from ordstat._spans.span_set import FixedWindow, Rows
from ordstat._spans.windows.window_set import RowWindow, RowWindows

Edges: TypeAlias = Literal["shrink", "valid", "reflect", "mirror", "nearest", "wrap", "constant"]
EDGES = get_args(Edges)
PADDED = frozenset(EDGES) - {"shrink", "valid"}

MAX_PADDING = 20_000_000
"""How far a padded window may reach beyond twice the data's length. Padding takes real memory."""


def read_pads(cval: Any, columns: list[Column]) -> list[Column]:
    """The constant beyond the edges, in the type of each column."""
    if columns[0].weights is not None:
        message = "edges='constant' cannot go with weights, since the constant has none"
        raise bad_value(message, "edges")
    try:
        return [_read_pad(cval, column) for column in columns]
    except (TypeError, ValueError) as error:
        raise note_arguments(error, ("cval",)) from None


def _read_pad(cval: Any, column: Column) -> Column:
    dtype = in_native_order(column.values.dtype)
    is_default = type(cval) is int and cval == 0  # which suits times too
    pad = Column(np.zeros((), dtype)) if is_default else fit(cval, dtype, column.measure, "cval")
    if pad.values.ndim:
        raise TypeError(f"cval must be one value, not {cval!r}")
    return pad


def fold(rows: Integers, sizes: Integers | int, edges: str) -> Integers:
    """Rows outside [0, size) mapped into it, as SciPy's modes do; PAD for a constant."""
    if edges == "constant":
        return np.where((rows >= 0) & (rows < sizes), rows, PAD)
    if edges == "nearest":
        return np.clip(rows, 0, sizes - 1)
    if edges == "wrap":
        return rows % sizes
    repeats_end = edges == "reflect"  # c b a | a b c, where mirror has c b | a b c
    period = np.maximum(2 * sizes - (0 if repeats_end else 2), 1)
    rows = rows % period
    return np.where(rows < sizes, rows, period - rows - repeats_end)


def padding_of(window: FixedWindow, length: int) -> tuple[Integers, Integers]:
    """The positions that its spans find before the first row, and after the last."""
    start, stop = window.starts[0], window.starts[-1] + window.width
    head, tail = np.arange(start, min(stop, 0)), np.arange(max(start, length), stop)
    return fold(head, length, window.edges), fold(tail, length, window.edges)


class PaddedWindows(RowWindows):
    """Windows of rows that keep their width, by repeating their group's rows or a constant."""

    def __init__(
        self, window: RowWindow, order: RowOrder, indices: Rows, step: int, edges: str
    ) -> None:
        extent, limit = max(window.width(), *map(abs, window)), 2 * order.length + MAX_PADDING
        if extent > limit:
            raise ValueError(
                f"with edges={edges!r}, a window on {order.length:,} rows can reach at most "
                f"{limit:,} rows, not {extent:,}; edges='shrink' has no such limit"
            )
        self.edges = edges
        super().__init__(window, order, indices, step)

    def width_at(self, span: int) -> int:
        return self.window.width()

    def _end_of_block(self, index: int, rows: int) -> int:
        """Each group brings a window's worth of padding, so a block has only so many groups."""
        offsets = self.order.offsets
        group = self.order.group_of(index) + max(1, rows // self.window.width())
        return min(index + rows, int(offsets[min(group, len(offsets) - 1)]))

    def _block_of(self, indices: Rows, slots: slice | Integers) -> Block:
        before, width = self.window.before, self.window.width()
        low, high = limits = self.order.limits(indices)
        if isinstance(low, int) and low <= indices[0] - before <= high - width - (
            indices[-1] - indices[0]
        ):
            return super()._block_of(indices, slots)  # one group, and no edge of it is touched

        each = np.asarray(to_array(indices))
        lows, highs = (np.broadcast_to(limit, len(each)) for limit in limits)
        heads = np.flatnonzero(np.diff(lows, prepend=-1))  # the first of the rows in each group
        members = np.diff(heads, append=len(each))
        lengths = each[heads + members - 1] - each[heads] + width
        extended, begins = concatenated_ranges(each[heads] - lows[heads] - before, lengths)

        inside = fold(extended, np.repeat((highs - lows)[heads], lengths), self.edges)
        source = inside + np.repeat(lows[heads], lengths)
        source = self.order.positions_at(source)
        source[inside == PAD] = PAD
        starts = each + np.repeat(begins - each[heads], members)
        return Block(source, starts, starts + width, len(starts), slots, own=starts + before)
