"""Runs a statistic block by block, for spans that may share rows.

A line is one series along the axis. Long lines are cut into blocks, and short ones are laid end to
end, so that every batch is about the same size whatever the array's shape. The blocks are the same
for any number of threads.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np

from ordstat._core.missing import MissingPolicy
from ordstat._engines import native, tuning
from ordstat._engines.block import Block, concatenated_ranges, locate_in, to_array
from ordstat._engines.range_index import BatchMaker, RangeIndex
from ordstat._evaluate.choice import Engine
from ordstat._evaluate.lines import FIRST_LINE, SIDE_BY_SIDE, Lines, Work, batch_of, cells_of
from ordstat._evaluate.output import Output
from ordstat._evaluate.threads import building_threads, run_all
from ordstat._spans.span_set import ListedSpans, SpanSet
from ordstat._spans.windows.edges import PADDED


def run_on_index(work: Work, index: BatchMaker, line: range = FIRST_LINE) -> None:
    """The spans have to count within the index's own rows."""
    (output, spans, policy, threads), size = work, index.spans_per_block
    if spans.size == 1 and line is FIRST_LINE:
        return output.fill(index.batch(spans.block(0, 1), policy), slice(0, 1))

    def fill(first: int) -> None:
        block = spans.block(first, min(first + size, spans.size))
        output.fill(index.batch(block, policy), cells_of(block, line, spans.size))

    return run_all(fill, range(0, spans.size, size), threads)


def run_in_order(work: Work, engine: Engine, lines: Lines) -> None:
    """For spans that move forward, or are packed so that they do."""
    output, spans, policy, threads = work
    if engine.split == "packed" and spans.size > 1:
        spans = Packed(spans.whole_block)

    def block_of(first: int, stop: int) -> Block:
        return spans.block(first, stop).trimmed()

    if lines.count > 1:
        block_of = lru_cache(maxsize=1)(block_of)  # the lines follow one another in each block

    def fill(task: tuple[int, int, range]) -> None:
        first, stop, chosen = task
        block = block_of(first, stop)
        batch = batch_of(engine, lines, chosen, block, MissingPolicy() if block.is_void else policy)
        output.fill(batch, cells_of(block, chosen, spans.size))

    layers, tasks = output.spec.axes.layers, []
    wanted = _mark_short_ends(output, spans, policy, lines)
    side_by_side = min(lines.count, SIDE_BY_SIDE) if lines.interleave else 1
    for first, stop in _split(spans, wanted, lines.length, layers * side_by_side):
        together = _lines_per_block(stop - first, layers) if lines.count > 1 else 1
        if together > 1:  # then the rows under the spans must fit too
            together = min(
                together, _lines_per_block(block_of(first, stop).source_length(), layers)
            )
        tasks += [(first, stop, chosen) for chosen in lines.in_runs(together)]
    is_large = engine.split == "packed" or lines.column.values.size > tuning.current.window_batch
    run_all(fill, tasks, threads if is_large else 1)


def run_on_one_index(work: Work, lines: Lines) -> None:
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


class Packed(ListedSpans):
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
