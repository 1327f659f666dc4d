"""Runs a statistic over every window of an array, batch by batch."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np

from ordstat._engines import tuning
from ordstat._engines.batch import Rules
from ordstat._engines.cut import PAD, Cut
from ordstat._engines.sliding import SlidingBatch
from ordstat._engines.threads import run_all
from ordstat._statistics.sheet import Answers, Sheet
from ordstat._statistics.statistic import Statistic
from ordstat._values.column import Column, DType, Integers, in_native_order
from ordstat._values.converting import fit
from ordstat._windows.layout import Layout


class Sweep:
    """Windows along one axis of an array. A line is one series along that axis.

    Long lines are cut into pieces, and short ones are laid end to end, so that every batch is
    about the same size whatever the array's shape.
    """

    def __init__(self, layout: Layout, axis: int, rules: Rules, threads: int | None) -> None:
        self.layout = layout
        self.axis = axis
        self.rules = rules
        self.threads = threads
        self._pads: dict[DType, Column] = {}

    def pad_with(self, cval: Any, columns: list[Column]) -> None:
        """Set the constant beyond the edges, which has to fit each column's type."""
        for values, _, zone in columns:
            dtype = in_native_order(values.dtype)
            is_default = type(cval) is int and cval == 0
            pad = Column(np.zeros((), dtype)) if is_default else fit(cval, dtype, zone, "cval")
            if pad.values.ndim:
                raise TypeError(f"cval must be one value, not {cval!r}")
            self._pads[dtype] = pad

    def answer(self, statistic: Statistic, column: Column) -> Answers:
        self.layout.require_width()
        shape = list(column.values.shape)
        shape[self.axis] = len(self.layout.answered)
        sheet = Sheet(statistic, column.values.dtype, column.zone, tuple(shape), self.axis)
        is_large = column.values.size > tuning.current.window_batch
        if len(shape) == 1 and not is_large:
            for piece in self._pieces(sheet, 1):
                self._fill(sheet, column, range(1), piece, None)
            return sheet.answers()
        lines = _along_last_axis(column, self.axis)
        count = math.prod(lines.values.shape[:-1])
        tasks = [
            task
            for piece in self._pieces(sheet, count)
            for task in self._tasks(piece, count, sheet.layers)
        ]
        run_all(
            lambda task: self._fill(sheet, lines, *task), tasks, self.threads if is_large else 1
        )
        return sheet.answers()

    def _pieces(self, sheet: Sheet, lines: int) -> list[slice]:
        """The pieces of a line to work on. Ends that cannot reach `min_count` are left blank."""
        layout, per_line = self.layout, len(self.layout.answered)
        is_long = per_line > tuning.current.short_series
        whole = layout.whole_part() if is_long or lines == 1 else None
        if whole is None:
            return layout.pieces(sheet.layers)
        ends = [slice(0, whole.start)] if whole.start else []
        if whole.stop < per_line:
            ends.append(slice(whole.stop, per_line))
        if layout.shrinks_below(self.rules.min_count) and not sheet.statistic.ignores_gaps:
            for first in range(0, lines * per_line, per_line):
                for end in ends:
                    sheet.leave_blank(slice(first + end.start, first + end.stop))
            return layout.pieces(sheet.layers, whole)
        parts = [whole, *ends] if is_long else [None]  # whole windows are quicker on their own
        return [piece for part in parts for piece in layout.pieces(sheet.layers, part)]

    def _tasks(
        self, piece: slice, lines: int, layers: int
    ) -> list[tuple[range, slice, Cut | None]]:
        """Which lines to take together for a piece. Several share one cut."""
        room = tuning.current.window_batch // max(1, layers)
        if lines == 1 or piece.stop - piece.start >= room // 2:
            return [(range(line, line + 1), piece, None) for line in range(lines)]
        cut = self.layout.cut(piece)
        together = max(1, room // max(cut.length(), cut.bounds.size))
        return [
            (range(lines)[first : first + together], piece, cut)
            for first in range(0, lines, together)
        ]

    def _fill(
        self, sheet: Sheet, lines: Column, chosen: range, piece: slice, cut: Cut | None
    ) -> None:
        cut = cut or self.layout.cut(piece)
        column = self._read(lines, chosen, cut.source)
        per_line, slots = len(self.layout.answered), cut.slots
        rules = self.rules if self.layout.is_placed(piece) else Rules()
        if len(chosen) == 1:
            batch = SlidingBatch(column, cut.bounds, rules, cut.locate)
        else:
            batch = SlidingBatch(
                column, cut.repeated(len(chosen)), rules, partial(_locate_in_line, cut)
            )
        if isinstance(slots, slice) and (len(chosen) == 1 or cut.bounds.size == per_line):
            sheet.fill(
                batch, slice(chosen[0] * per_line + slots.start, chosen[-1] * per_line + slots.stop)
            )
        else:
            sheet.fill(batch, np.add.outer(np.array(chosen) * per_line, np.r_[slots]).ravel())

    def _read(self, lines: Column, chosen: range, source: slice | Integers) -> Column:
        """The values under a cut in each chosen line; a view, where one is possible."""
        key: tuple[Any, ...]
        if lines.values.ndim <= 2:
            key = (slice(chosen.start, chosen.stop), source)[2 - lines.values.ndim :]
        else:
            index = np.unravel_index(np.array(chosen), lines.values.shape[:-1])
            key = (*(i if isinstance(source, slice) else i[:, None] for i in index), source)
        column = lines.part(key)
        if not self._pads or isinstance(source, slice):
            return column
        pad = self._pads[in_native_order(column.values.dtype)]
        pads = source == PAD
        hidden = np.zeros(column.values.shape, bool) if column.hidden is None else column.hidden
        column.values[..., pads], hidden[..., pads] = pad.values, pad.missing()
        return column._replace(hidden=hidden)


def _along_last_axis(column: Column, axis: int) -> Column:
    values, hidden, zone = column
    if axis == values.ndim - 1:
        return column
    return Column(
        np.moveaxis(values, axis, -1),
        None if hidden is None else np.moveaxis(hidden, axis, -1),
        zone,
    )


def _locate_in_line(cut: Cut, positions: Integers) -> None:
    positions %= max(1, cut.length())
    cut.locate(positions)
