"""Runs a statistic on spans that share no rows: groups, bins and whole series."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache

from ordstat._core.column import Column, kernel_type
from ordstat._engines import tuning
from ordstat._engines.block import Block, as_rows
from ordstat._engines.separate import PassBatch
from ordstat._evaluate.lines import Lines, Work, batch_of, cells_of
from ordstat._evaluate.plan import BucketPlan, Plan
from ordstat._evaluate.threads import count_threads, run_all
from ordstat._spans.ranges.intervals import Intervals
from ordstat._spans.span_set import SpanSet

_SIDE_BY_SIDE, _SIDE_BY_SIDE_IN_PLACE = 16, 512
"""Lines that interleave are read so many at a time: a cache line's worth, or a page's."""
_LARGER, _LARGER_IN_PLACE = 2, 8
"""No array here has an entry for each row, so a block has so many times the rows of windows."""


def reads_in_place(column: Column, spans: SpanSet) -> bool:
    """Whether a pass can take the rows of groups as they come, with a state for each group."""
    sizes, dtype = tuning.current, column.values.dtype
    return (
        spans.group_numbers is not None
        and 0 < spans.size <= sizes.scattered_groups * bool(sizes.most_passes)
        and column.weights is None
        and dtype == kernel_type(dtype)
    )


def run_separate(work: Work, plan: Plan, lines: Lines) -> None:
    """Blocks go straight to the plan's kernel if it has one."""
    output, spans, policy, threads = work
    kernel, sizes = plan.kernel if isinstance(plan, BucketPlan) else None, tuning.current
    is_pass = plan.engine.kernel == "pass" and kernel is None
    if is_pass and reads_in_place(lines.column, spans) and not lines.interleave:
        return _run_on_groups(work, lines)
    per_line, answers_rows = spans.size, plan.engine.split == "own buckets"
    if answers_rows and (buckets := spans.own_buckets()):
        spans = buckets
        if spans.coverage and spans.coverage.total < per_line:  # some rows are in no bucket
            output.leave_blank(slice(0, per_line), per_line)

    def fill(block: Block, first: int, chosen: range, helpers: int = 1) -> None:
        if kernel is not None:
            values = lines.column.values, lines.column.mask, chosen.start, len(chosen)
            bounds = as_rows(block.source), first, block.starts, block.stops
            output.note(policy, *kernel.run(*values, *bounds, output.values, output.gaps))
        elif not answers_rows or block.source_length():
            batch = batch_of(plan.engine, lines, chosen, block, policy, helpers)
            if answers_rows:
                block = block._replace(slots=block.source, size=block.source_length())
            output.fill(batch, cells_of(block, chosen, per_line))

    arrays_for_each_span = 1 if kernel else 4 * max(1, output.spec.axes.layers)
    most_spans, size = max(1, sizes.window_batch // arrays_for_each_span), lines.column.values.size
    rows = sizes.window_batch
    if plan.engine.kernel in ("pass", "select") and not answers_rows:
        rows *= _LARGER_IN_PLACE if is_pass and lines.suit_kernels else _LARGER
    is_small = size <= min(rows // (1 if is_pass else 4), sizes.shared_values)
    if is_small and spans.coverage and spans.size * lines.count <= most_spans:
        return fill(spans.whole_block, 0, range(lines.count))  # not worth cutting up
    block_of = lru_cache(maxsize=2)(lambda first, stop: spans.block(first, stop).trimmed())
    side = (_SIDE_BY_SIDE_IN_PLACE if is_pass else _SIDE_BY_SIDE) if lines.interleave else 1
    tasks = list(_tasks(lines, spans, (most_spans, rows, side), block_of))
    helpers = max(1, count_threads(threads, size // sizes.shared_values) // max(1, len(tasks)))
    return run_all(lambda x: fill(block_of(*x[:2]), x[0], x[2], helpers), tasks, threads)


def _tasks(
    lines: Lines,
    spans: SpanSet,
    limits: tuple[int, int, int],
    block_of: Callable[[int, int], Block],
) -> Iterator[tuple[int, int, range]]:
    """The first and the stop of each block, and some lines.

    The limits are the most spans in a block, about its rows, and the lines that go side by side.
    """
    (most_spans, size, side), first = limits, 0
    together = min(lines.count, side)
    most_each = max(1, most_spans // together)
    while first < spans.size:
        stop, together = min(first + most_each, spans.block_stop(first, size // together + 1)), 1
        if lines.count > 1:
            rows = max(1, block_of(first, stop).source_length())
            # Lines that interleave share their cache lines, which is worth a larger block.
            copied = side if side == _SIDE_BY_SIDE_IN_PLACE else min(side, 4 * size // rows)
            together = max(1, min(max(size // rows, copied), most_spans // (stop - first)))
            together -= together % side if side < together < lines.count else 0
        yield from ((first, stop, chosen) for chosen in lines.in_runs(together))
        first, together = stop, min(lines.count, side)


def _run_on_groups(work: Work, lines: Lines) -> None:
    """Each batch has all the groups of a few lines."""
    output, spans, policy, threads = work
    assert isinstance(spans, Intervals)
    every, sizes = slice(0, spans.size), tuning.current
    block = Block(slice(0, lines.length), spans.starts, spans.stops, spans.size, every)
    together = min(_LARGER * sizes.window_batch // lines.length, sizes.window_batch // spans.size)
    tasks, size = lines.in_runs(max(1, together)), lines.column.values.size
    helpers = max(1, count_threads(threads, size // sizes.shared_values) // len(tasks))

    def fill(chosen: range) -> None:
        batch = PassBatch(lines.column, chosen, block, policy, helpers, spans.group_numbers)
        output.fill(batch, cells_of(block, chosen, spans.size))

    run_all(fill, tasks, threads)
