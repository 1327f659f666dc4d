"""Runs a statistic block by block, for all spans but the fixed windows that a kernel takes whole.

A line is one series along the axis. Long lines are cut into blocks, and short ones are laid end to
end, so that every batch is about the same size whatever the array's shape. The blocks are the same
for any number of threads.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from ordstat._core.column import Array, Column, Integers
from ordstat._core.missing import MissingPolicy
from ordstat._engines import native, tuning
from ordstat._engines.batch import Batch
from ordstat._engines.block import PAD, Block, as_rows, concatenated_ranges, locate_in, to_array
from ordstat._engines.grouping import read_lines
from ordstat._engines.range_index import BatchMaker, RangeIndex, sliding_batch
from ordstat._evaluate.choice import Engine
from ordstat._evaluate.output import Output
from ordstat._evaluate.plan import BucketPlan, Plan
from ordstat._evaluate.threads import building_threads, run_all
from ordstat._spans.span_set import ListedSpans, SpanSet
from ordstat._spans.windows.edges import PADDED

_FIRST_LINE = range(1)
_SIDE_BY_SIDE = 16
"""Lines that interleave are read so many at a time, which fill a cache line and a vector."""


class Work(NamedTuple):
    """What all the blocks of one call share."""

    output: Output
    spans: SpanSet
    policy: MissingPolicy
    threads: int | None


def run_on_index(work: Work, index: BatchMaker, line: range = _FIRST_LINE) -> None:
    """The spans have to count within the index's own rows."""
    (output, spans, policy, threads), size = work, index.spans_per_block
    if spans.size == 1 and line is _FIRST_LINE:
        return output.fill(index.batch(spans.block(0, 1), policy), slice(0, 1))

    def fill(first: int) -> None:
        block = spans.block(first, min(first + size, spans.size))
        output.fill(index.batch(block, policy), _cells_of(block, line, spans.size))

    return run_all(fill, range(0, spans.size, size), threads)


def run_on_lines(work: Work, plan: Plan, lines: Lines) -> None:
    if not work.spans.size * lines.count:
        return
    if plan.engine.split == "whole":
        _run_on_one_index(work, lines)
    elif plan.engine.split == "separate":
        _run_separate(work, plan, lines)
    else:
        _run_in_order(work, plan.engine, lines)


def _run_in_order(work: Work, engine: Engine, lines: Lines) -> None:
    """For spans that move forward, or are packed so that they do."""
    output, spans, policy, threads = work
    if engine.split == "packed" and spans.size > 1:
        spans = _Packed(spans.whole_block)

    def block_of(first: int, stop: int) -> Block:
        return spans.block(first, stop).trimmed()

    if lines.count > 1:
        block_of = lru_cache(maxsize=1)(block_of)  # the lines follow one another in each block

    def fill(task: tuple[int, int, range]) -> None:
        first, stop, chosen = task
        block = block_of(first, stop)
        batch = _batch_of(
            engine, lines, chosen, block, MissingPolicy() if block.is_void else policy
        )
        output.fill(batch, _cells_of(block, chosen, spans.size))

    layers, tasks = output.spec.axes.layers, []
    wanted = _mark_short_ends(output, spans, policy, lines)
    for first, stop in _split(spans, wanted, lines.length, layers):
        together = _lines_per_block(stop - first, layers) if lines.count > 1 else 1
        if together > 1:  # then the rows under the spans must fit too
            together = min(
                together, _lines_per_block(block_of(first, stop).source_length(), layers)
            )
        tasks += [(first, stop, chosen) for chosen in lines.in_runs(together)]
    is_large = engine.split == "packed" or lines.column.values.size > tuning.current.window_batch
    run_all(fill, tasks, threads if is_large else 1)


def _run_on_one_index(work: Work, lines: Lines) -> None:
    """For each line, an index of all the rows that its spans cover."""
    whole = work.spans.whole_block.trimmed()
    for line in lines.in_runs(1):
        index = RangeIndex.build(
            lines.read(line, whole.source),
            locate=partial(locate_in, whole.source),
            threads=building_threads(work.threads, whole.source_length()),
        )
        run_on_index(work._replace(spans=ListedSpans(whole)), index, line)


def _mark_short_ends(output: Output, spans: SpanSet, policy: MissingPolicy, lines: Lines) -> range:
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


def _spans_per_block(width: int, layers: int = 1) -> int:
    """How many windows of about this width make a block: a whole number of tiles' worth."""
    native.require_width(width)
    per_tile = native.kernels.Sliding.tile_size(width, tuning.current) - width + 1
    return per_tile * max(1, tuning.current.window_batch // max(1, layers) // per_tile)


def _lines_per_block(rows: int, layers: int) -> int:
    """How many series make a block, if each brings so many rows or spans."""
    return max(1, tuning.current.window_batch // max(1, layers) // max(1, rows))


class _Packed(ListedSpans):
    """Spans whose rows are laid end to end, so that nothing between them is read."""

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


def _run_separate(work: Work, plan: Plan, lines: Lines) -> None:
    """For spans that share no rows. Blocks go straight to the plan's kernel if it has one."""
    output, spans, policy, threads = work
    kernel = plan.kernel if isinstance(plan, BucketPlan) else None

    def fill(block: Block, first: int, chosen: range) -> None:
        if kernel is None:
            batch = _batch_of(plan.engine, lines, chosen, block, policy)
            output.fill(batch, _cells_of(block, chosen, spans.size))
            return
        values = lines.column.values, lines.column.mask, chosen.start, len(chosen)
        bounds = as_rows(block.source), first, block.starts, block.stops
        output.note(policy, *kernel.run(*values, *bounds, output.values, output.gaps))

    arrays_for_each_span = 1 if kernel else 4 * max(1, output.spec.axes.layers)
    most_spans = max(1, tuning.current.window_batch // arrays_for_each_span)
    is_small = 4 * lines.column.values.size <= tuning.current.window_batch
    if is_small and spans.coverage and spans.size * lines.count <= most_spans:
        return fill(spans.whole_block, 0, range(lines.count))  # not worth cutting up
    block_of = lru_cache(maxsize=2)(lambda first, stop: spans.block(first, stop).trimmed())
    tasks = list(_separate_tasks(lines, spans, most_spans, block_of))
    return run_all(lambda task: fill(block_of(*task[:2]), task[0], task[2]), tasks, threads)


def _separate_tasks(
    lines: Lines, spans: SpanSet, most_spans: int, block_of: Callable[[int, int], Block]
) -> Iterator[tuple[int, int, range]]:
    """The first and the stop of each block of separate spans, and some lines."""
    size, first = tuning.current.window_batch, 0
    most_rows = size // min(lines.count, _SIDE_BY_SIDE) if lines.interleave else size
    while first < spans.size:
        stop, together = min(first + most_spans, spans.block_stop(first, most_rows)), 1
        if lines.count > 1:
            rows = max(1, block_of(first, stop).source_length())
            # Lines that interleave share their cache lines, which is worth a larger block.
            together = max(size // rows, min(_SIDE_BY_SIDE, 4 * size // rows) * lines.interleave)
            together = max(1, min(together, most_spans // (stop - first)))
            together -= together % _SIDE_BY_SIDE if together > _SIDE_BY_SIDE else 0
        yield from ((first, stop, chosen) for chosen in lines.in_runs(together))
        first = stop


class Lines:
    """The series along one axis of a column, which it holds with that axis last."""

    def __init__(self, column: Column, axis: int, pad: Column | None) -> None:
        if axis != column.values.ndim - 1:
            column = column.map(lambda array: np.moveaxis(array, axis, -1))
        self.column, self._pad = column, pad
        shape = column.values.shape
        self.count, self.length = math.prod(shape[:-1]), shape[-1]

    @property
    def interleave(self) -> bool:
        """Whether neighbouring lines lie closer in memory than the rows of one line."""
        strides = self.column.values.strides
        return self.count > 1 and abs(strides[-2]) < abs(strides[-1])

    def in_runs(self, size: int) -> list[range]:
        return [range(first, min(first + size, self.count)) for first in range(0, self.count, size)]

    def read(self, chosen: range, source: slice | Integers) -> Column:
        """The values under a block in each chosen line; a view, where one is possible."""

        def read(array: Array) -> Array:
            if not (isinstance(source, slice) and array.flags.c_contiguous):
                return read_lines(array, chosen, source)
            return array.reshape(self.count, self.length)[chosen.start : chosen.stop, source]

        if self.column.values.ndim == 1 and isinstance(source, slice):
            is_whole = source.stop - source.start == self.length
            return self.column if is_whole else self.column.part(source)
        column = self.column.map(read)
        if self._pad is None or isinstance(source, slice):
            return column
        pads = source == PAD
        mask = np.zeros(column.values.shape, bool) if column.mask is None else column.mask
        column.values[..., pads], mask[..., pads] = self._pad.values, self._pad.missing()
        return Column(column.values, mask, column.measure)


def _batch_of(
    engine: Engine, lines: Lines, chosen: range, block: Block, policy: MissingPolicy
) -> Batch:
    """A block's spans in each of the chosen lines."""
    values, locate = lines.read(chosen, block.source), partial(locate_in, block.source)
    if len(chosen) > 1:
        block, locate = block.repeated(len(chosen)), partial(_locate_in_line, block)
    if engine.kernel == "wavelet":
        return RangeIndex.build(values, locate=locate).batch(block, policy)
    return sliding_batch(values, block, policy, locate)


def _cells_of(block: Block, lines: range, per_line: int) -> slice | Integers:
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
