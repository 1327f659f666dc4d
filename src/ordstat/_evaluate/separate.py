"""Runs a statistic on spans that share no rows: groups, bins and whole series."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

import numpy as np

from ordstat._core.column import Column, kernel_type
from ordstat._engines import tuning
from ordstat._engines.block import Block
from ordstat._engines.native import as_rows
from ordstat._evaluate.lines import SIDE_BY_SIDE, Lines, Work, batch_of, cells_of
from ordstat._evaluate.plan import BucketPlan, PassPlan, Plan
from ordstat._evaluate.threads import count_threads, run_all
from ordstat._spans.ranges.intervals import Intervals
from ordstat._spans.span_set import SpanSet
from ordstat._statistics.sums import too_large_sum

_PASSED_TOGETHER = 32
"""A pass takes so many times the rows of another block."""


def reads_in_place(column: Column, spans: SpanSet) -> bool:
    """Whether a pass can take the rows of groups as they come, with a state for each group."""
    sizes, dtype = tuning.current, column.values.dtype
    return (
        spans.group_numbers is not None
        and 0 < spans.size <= sizes.scattered_groups * bool(sizes.most_passes)
        and column.weights is None
        and dtype == kernel_type(dtype)
    )


def run_passes(work: Work, plan: PassPlan, lines: Lines) -> None:
    """A pass needs no memory for its rows, so only very many spans are cut into blocks."""
    (output, spans, policy, threads), column, sizes = work, lines.column, tuning.current
    threads = count_threads(threads, column.values.size // sizes.shared_values)
    groups = spans.group_numbers if reads_in_place(column, spans) and not lines.interleave else None
    blocks: Iterable[tuple[int, Block]]
    if groups is not None and isinstance(spans, Intervals):
        every = slice(0, spans.size)
        blocks = [(0, Block(slice(0, lines.length), spans.starts, spans.stops, spans.size, every))]
    elif (
        spans.is_separate
        and spans.coverage
        and lines.length <= _PASSED_TOGETHER * sizes.window_batch
        and spans.size <= sizes.window_batch
    ):
        blocks = [(0, spans.whole_block)]
    else:
        blocks = _blocks_for_passes(spans)
    for first, block in blocks:
        arrays = column.values, column.mask, 0, lines.count, as_rows(block.source), first
        for layer, (kernel, limits) in enumerate(plan.layers):
            where = block.starts, block.stops, groups, limits, threads
            try:
                output.note(policy, *kernel.run(*arrays, *where, *output.layer(layer)))
            except OverflowError:
                raise too_large_sum(output.spec.dtype) from None


def _blocks_for_passes(spans: SpanSet) -> Iterator[tuple[int, Block]]:
    first, size = 0, tuning.current.window_batch
    while first < spans.size:
        stop = min(first + size, spans.block_stop(first, _PASSED_TOGETHER * size))
        yield first, spans.block(first, stop).trimmed()
        first = stop


def run_separate(work: Work, plan: Plan, lines: Lines) -> None:
    """Blocks go straight to the plan's kernel if it has one."""
    output, spans, policy, threads = work
    kernel, sizes = plan.kernel if isinstance(plan, BucketPlan) else None, tuning.current
    size, per_line = lines.column.values.size, spans.size
    answers_rows = plan.engine.split == "own buckets"
    if answers_rows and (buckets := spans.own_buckets()):
        spans = buckets
        if spans.coverage and spans.coverage.total < per_line:  # some rows are in no bucket
            outside = np.ones(per_line, bool)
            outside[spans.whole_block.source] = False
            output.leave_blank(outside, per_line)

    def fill(block: Block, first: int, chosen: range, blocks: int) -> None:
        if kernel is not None:
            values = lines.column.values, lines.column.mask, chosen.start, len(chosen)
            bounds = as_rows(block.source), first, block.starts, block.stops
            output.note(policy, *kernel.run(*values, *bounds, output.values, output.gaps))
        elif not answers_rows or block.source_length():
            helpers = count_threads(threads, size // sizes.shared_values) // blocks or 1
            batch = batch_of(plan.engine, lines, chosen, block, policy, helpers)
            if answers_rows:
                block = block._replace(slots=block.source, size=block.source_length())
            output.fill(batch, cells_of(block, chosen, per_line))

    arrays_for_each_span = 1 if kernel else 4 * max(1, output.spec.axes.layers)
    most_spans = max(1, sizes.window_batch // arrays_for_each_span)
    is_small = size <= sizes.window_batch // 4 or lines.count == spans.size == 1
    if is_small and spans.coverage and spans.size * lines.count <= most_spans:
        return fill(spans.whole_block, 0, range(lines.count), 1)  # not worth cutting up
    block_of = lru_cache(maxsize=2)(lambda first, stop: spans.block(first, stop).trimmed())
    tasks = list(_tasks(lines, spans, most_spans, block_of))
    return run_all(lambda x: fill(block_of(*x[:2]), x[0], x[2], len(tasks)), tasks, threads)


def _tasks(
    lines: Lines, spans: SpanSet, most_spans: int, block_of: Callable[[int, int], Block]
) -> Iterator[tuple[int, int, range]]:
    """The first and the stop of each block, and some lines."""
    size, first = tuning.current.window_batch, 0
    most_rows = size // min(lines.count, SIDE_BY_SIDE) if lines.interleave else size
    while first < spans.size:
        stop, together = min(first + most_spans, spans.block_stop(first, most_rows)), 1
        if lines.count > 1:
            rows = max(1, block_of(first, stop).source_length())
            # Lines that interleave share their cache lines, which is worth a larger block.
            together = max(size // rows, min(SIDE_BY_SIDE, 4 * size // rows) * lines.interleave)
            together = max(1, min(together, most_spans // (stop - first)))
            together -= together % SIDE_BY_SIDE if together > SIDE_BY_SIDE else 0
        yield from ((first, stop, chosen) for chosen in lines.in_runs(together))
        first = stop
