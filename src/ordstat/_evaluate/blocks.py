"""Runs a statistic block by block, for every call that no kernel takes whole.

A line is one series along the axis. Long lines are cut into blocks, and short ones are laid end to
end, so that every batch is about the same size whatever the array's shape. The blocks are the same
for any number of threads.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np

from ordstat._engines import native, tuning
from ordstat._engines.batch import Batch
from ordstat._engines.block import PAD, Block, concatenated_ranges, locate_in, to_array
from ordstat._engines.choice import Engine
from ordstat._engines.grouping import read_lines
from ordstat._engines.range_index import BatchMaker, RangeIndex
from ordstat._evaluate.output import Output
from ordstat._evaluate.threads import run_all
from ordstat._spans.edges import PADDED
from ordstat._spans.span_set import SpanSet
from ordstat._values.column import Array, Column, Integers
from ordstat._values.missing import MissingPolicy

_FIRST_LINE = range(1)
_SIDE_BY_SIDE = 16
"""So many lines fill a vector, and a cache line, when they interleave."""


def run_on_index(
    output: Output,
    index: BatchMaker,
    spans: SpanSet,
    policy: MissingPolicy,
    threads: int | None,
    line: range = _FIRST_LINE,
) -> None:
    """The spans have to count within the index's own rows."""
    size = index.spans_per_block

    def fill(first: int) -> None:
        block = spans.block(first, min(first + size, spans.size))
        output.fill(index.batch(block, policy), _cells(block, line, spans.size))

    run_all(fill, range(0, spans.size, size), threads)


def run_blocks(
    output: Output,
    engine: Engine,
    column: Column,
    spans: SpanSet,
    policy: MissingPolicy,
    axis: int,
    threads: int | None,
    pad: Column | None,
) -> None:
    lines = _Lines(column, axis, pad)
    if not spans.size * lines.count:
        return
    if engine.split == "whole":
        _run_on_one_index(output, lines, spans, policy, threads)
        return
    if engine.split == "packed" and spans.size > 1:
        spans = _Packed(spans.block(0, spans.size))

    def block_of(first: int, stop: int) -> Block:
        return spans.block(first, stop).trimmed()

    if lines.count > 1:
        block_of = lru_cache(maxsize=1)(block_of)  # the lines follow one another in each block

    def fill(task: tuple[int, int, range]) -> None:
        first, stop, chosen = task
        block = block_of(first, stop)
        batch = _batch(engine, lines, chosen, block, MissingPolicy() if block.is_void else policy)
        output.fill(batch, _cells(block, chosen, spans.size))

    layers, tasks = output.layout.axes.layers, []
    wanted = _mark_short_ends(output, spans, policy, lines)
    cuts = (
        _split_separate(spans, lines, layers)
        if engine.split == "separate"
        else _split(spans, wanted, lines.length, layers)
    )
    for first, stop in cuts:
        together = _lines_per_block(stop - first, layers) if lines.count > 1 else 1
        if together > 1:  # then the rows under the spans must fit too
            rows = block_of(first, stop).source_length()
            together = min(
                together, _lines_per_block(rows, 1 if engine.split == "separate" else layers)
            )
        together -= together % _SIDE_BY_SIDE if together > _SIDE_BY_SIDE else 0
        tasks += [(first, stop, chosen) for chosen in lines.in_runs(together)]
    is_large = (
        engine.split in ("packed", "separate") or column.values.size > tuning.current.window_batch
    )
    run_all(fill, tasks, threads if is_large else 1)


def _run_on_one_index(
    output: Output, lines: _Lines, spans: SpanSet, policy: MissingPolicy, threads: int | None
) -> None:
    """For each line, an index of all the rows that its spans cover."""
    whole = spans.block(0, spans.size).trimmed()
    for line in lines.in_runs(1):
        index = RangeIndex.build(
            lines.read(line, whole.source), locate=partial(locate_in, whole.source)
        )
        run_on_index(output, index, _Listed(whole), policy, threads, line)


def _batch(
    engine: Engine, lines: _Lines, chosen: range, block: Block, policy: MissingPolicy
) -> Batch:
    """A block's spans in each of the chosen lines."""
    values, locate = lines.read(chosen, block.source), partial(locate_in, block.source)
    if len(chosen) > 1:
        block, locate = block.repeated(len(chosen)), partial(_locate_in_line, block)
    make = RangeIndex.build if engine.kernel == "wavelet" else RangeIndex.sliding
    return make(values, locate=locate).batch(block, policy)


def _mark_short_ends(output: Output, spans: SpanSet, policy: MissingPolicy, lines: _Lines) -> range:
    """Mark as gaps the windows that an edge leaves under `min_count`, and give the others."""
    window = spans.regular
    if (
        window is None
        or window.edges in PADDED
        or policy.min_count < window.width
        or output.statistic.ignores_gaps
        or (lines.count > 1 and lines.length <= tuning.current.short_series)  # these go end to end
    ):
        return range(spans.size)
    uncut = window.uncut(lines.length)
    output.leave_blank(slice(0, uncut.start), spans.size)
    output.leave_blank(slice(max(uncut.start, uncut.stop), spans.size), spans.size)
    return uncut


def _split(spans: SpanSet, wanted: range, length: int, layers: int) -> Iterator[tuple[int, int]]:
    """The first and the stop of each block, for lines of this length."""
    is_short = length <= tuning.current.short_series
    breaks = [wanted.stop]
    if spans.regular and not is_short:  # windows that no edge cuts are quicker on their own
        uncut = spans.regular.uncut(length)
        breaks += [uncut.start, uncut.stop] if uncut else []
    first = wanted.start
    while first < wanted.stop:
        width = length if is_short else spans.width_at(first)
        stop = min(
            first + _spans_per_block(width, layers),
            spans.block_stop(first, _spans_per_block(width)),
            *(each for each in breaks if each > first),
        )
        yield first, stop
        first = stop


def _split_separate(spans: SpanSet, lines: _Lines, layers: int) -> Iterator[tuple[int, int]]:
    """The same for spans that share no rows. Lines that interleave are read several at a time."""
    size = tuning.current.window_batch
    rows = size // min(lines.count, _SIDE_BY_SIDE) if lines.interleave else size
    first = 0
    while first < spans.size:
        stop = min(first + max(1, size // 4 // max(1, layers)), spans.block_stop(first, rows))
        yield first, stop
        first = stop


def _spans_per_block(width: int, layers: int = 1) -> int:
    """How many windows of about this width make a block: a whole number of tiles' worth."""
    native.require_width(width)
    per_tile = native.kernels.Sliding.tile_size(width, tuning.current) - width + 1
    return per_tile * max(1, tuning.current.window_batch // max(1, layers) // per_tile)


def _lines_per_block(rows: int, layers: int) -> int:
    """How many series make a block, if each brings so many rows or spans."""
    return max(1, tuning.current.window_batch // max(1, layers) // max(1, rows))


class _Listed(SpanSet):
    """The spans of one block."""

    def __init__(self, block: Block) -> None:
        self.size = block.size
        self._whole = block

    def block(self, first: int, stop: int) -> Block:
        return self._whole.part(first, stop)


class _Packed(_Listed):
    """The same with the rows of each span laid end to end, so that nothing between them is read."""

    def __init__(self, block: Block) -> None:
        super().__init__(block)
        self._lengths = np.asarray(block.lengths())
        self._ends = self._lengths.cumsum()

    def block(self, first: int, stop: int) -> Block:
        block = super().block(first, stop)
        if block.size == 1:
            return block
        lengths = self._lengths[first:stop]
        source, begins = concatenated_ranges(np.asarray(to_array(block.starts)), lengths)
        locate_in(block.source, source)
        return Block(source, begins, begins + lengths, block.size, block.slots)

    def block_stop(self, first: int, rows: int) -> int:
        """`rows` leaves room for windows to overlap. These spans do not, so a plain size serves."""
        end = self._ends[first] + tuning.current.window_batch
        return max(first + 1, int(self._ends.searchsorted(end)))

    def width_at(self, span: int) -> int:
        return int(self._lengths[span])


class _Lines:
    """The series along one axis of a column."""

    def __init__(self, column: Column, axis: int, pad: Column | None) -> None:
        if axis != column.values.ndim - 1:
            column = column.map(lambda array: np.moveaxis(array, axis, -1))
        self._column, self._pad = column, pad
        *others, self.length = column.values.shape
        self.count = math.prod(others)
        *strides, stride = map(abs, column.values.strides)
        self.interleave = self.count > 1 and strides[-1] < stride

    def in_runs(self, size: int) -> list[range]:
        return [range(first, min(first + size, self.count)) for first in range(0, self.count, size)]

    def read(self, chosen: range, source: slice | Integers) -> Column:
        """The values under a block in each chosen line; a view, where one is possible."""

        def read(array: Array) -> Array:
            if not (isinstance(source, slice) and array.flags.c_contiguous):
                return read_lines(array, chosen, source)
            return array.reshape(self.count, self.length)[chosen.start : chosen.stop, source]

        column = self._column.map(read)
        if self._pad is None or isinstance(source, slice):
            return column
        pads = source == PAD
        mask = np.zeros(column.values.shape, bool) if column.mask is None else column.mask
        column.values[..., pads], mask[..., pads] = self._pad.values, self._pad.missing()
        return Column(column.values, mask, column.zone)


def _cells(block: Block, lines: range, per_line: int) -> slice | Integers:
    """Where a block's answers in some lines go, among those of all the lines."""
    slots = block.slots
    if isinstance(slots, slice) and (len(lines) == 1 or block.size == per_line):
        return slice(lines[0] * per_line + slots.start, lines[-1] * per_line + slots.stop)
    if lines == _FIRST_LINE:
        return slots
    return np.ravel(np.array(lines)[:, None] * per_line + np.r_[slots])


def _locate_in_line(block: Block, positions: Integers) -> None:
    positions %= max(1, block.source_length())
    locate_in(block.source, positions)
