"""Runs a statistic on spans that share no rows, as most buckets do, where they lie."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TypeAlias

from ordstat._core.column import Column
from ordstat._core.missing import MissingPolicy
from ordstat._engines import tuning
from ordstat._engines.block import Block, as_rows
from ordstat._evaluate.lines import Lines, batch_of, cells_of
from ordstat._evaluate.output import Output
from ordstat._evaluate.plan import BucketPlan, Plan
from ordstat._evaluate.threads import run_all
from ordstat._spans.span_set import SpanSet

_Task: TypeAlias = tuple[int, int, range]
"""The first and the stop of a block's spans, and some lines."""

_SIDE_BY_SIDE = 16
"""Lines that interleave are read so many at a time, which fill a cache line and a vector."""


def run_separate(
    output: Output,
    plan: Plan,
    column: Column,
    spans: SpanSet,
    policy: MissingPolicy,
    axis: int,
    threads: int | None,
) -> None:
    """Blocks go straight to the plan's kernel if it has one, and are batches otherwise."""
    lines, kernel = Lines(column, axis, None), plan.kernel if isinstance(plan, BucketPlan) else None

    def fill(block: Block, first: int, chosen: range) -> None:
        if kernel is None:
            batch = batch_of(plan.engine, lines, chosen, block, policy)
            output.fill(batch, cells_of(block, chosen, spans.size))
            return
        values = lines.column.values, lines.column.mask, chosen.start, len(chosen)
        bounds = as_rows(block.source), first, block.starts, block.stops
        output.note(policy, *kernel.run(*values, *bounds, output.values, output.gaps))

    arrays_for_each_span = 1 if kernel else 4 * max(1, output.layout.axes.layers)
    most_spans = max(1, tuning.current.window_batch // arrays_for_each_span)
    is_small = 0 < 4 * column.values.size <= tuning.current.window_batch
    if is_small and spans.coverage and 0 < spans.size * lines.count <= most_spans:
        return fill(spans.whole_block, 0, range(lines.count))  # not worth cutting up
    block_of = lru_cache(maxsize=2)(lambda first, stop: spans.block(first, stop).trimmed())
    tasks = list(_tasks(lines, spans, most_spans, block_of))
    return run_all(lambda task: fill(block_of(*task[:2]), task[0], task[2]), tasks, threads)


def _tasks(
    lines: Lines, spans: SpanSet, most_spans: int, block_of: Callable[[int, int], Block]
) -> Iterator[_Task]:
    size, first = tuning.current.window_batch, 0
    most_rows = size // min(lines.count, _SIDE_BY_SIDE) if lines.interleave else size
    while first < spans.size and lines.count:
        stop, together = min(first + most_spans, spans.block_stop(first, most_rows)), 1
        if lines.count > 1:
            rows = max(1, block_of(first, stop).source_length())
            # Lines that interleave share their cache lines, which is worth a larger block.
            together = max(size // rows, min(_SIDE_BY_SIDE, 4 * size // rows) * lines.interleave)
            together = max(1, min(together, most_spans // (stop - first)))
            together -= together % _SIDE_BY_SIDE if together > _SIDE_BY_SIDE else 0
        yield from ((first, stop, chosen) for chosen in lines.in_runs(together))
        first = stop
