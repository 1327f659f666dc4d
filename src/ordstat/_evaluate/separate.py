"""Runs a statistic on spans that share no rows, as most buckets do, where they lie."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TypeAlias

from ordstat._engines import native, tuning
from ordstat._engines.block import Block, as_rows
from ordstat._engines.choice import Engine
from ordstat._evaluate.lines import Lines, batch_of, cells_of
from ordstat._evaluate.output import Output
from ordstat._evaluate.regular import bucket_kernel
from ordstat._evaluate.threads import run_all
from ordstat._spans.span_set import SpanSet
from ordstat._values.missing import MissingPolicy

_Task: TypeAlias = tuple[int, int, range]
"""The first and the stop of a block's spans, and some lines."""

_SIDE_BY_SIDE = 16
"""Lines that interleave are read so many at a time, which fill a cache line and a vector."""


def run_separate(
    output: Output,
    engine: Engine,
    lines: Lines,
    spans: SpanSet,
    policy: MissingPolicy,
    threads: int | None,
) -> None:
    """Blocks go straight to a kernel if it can take the statistic, and are batches otherwise."""
    native.require_width(spans.longest())
    kernel = bucket_kernel(output.statistic, output.layout, lines.column, spans, policy)
    block_of = lru_cache(maxsize=2)(lambda first, stop: spans.block(first, stop).trimmed())

    def fill(task: _Task) -> None:
        first, stop, chosen = task
        block = block_of(first, stop)
        if kernel is None:
            batch = batch_of(engine, lines, chosen, block, policy)
            output.fill(batch, cells_of(block, chosen, spans.size))
            return
        values = lines.column.values, lines.column.mask, chosen.start, len(chosen)
        bounds = as_rows(block.source), first, block.starts, block.stops
        output.note(policy, *kernel.run(*values, *bounds, output.values, output.gaps))

    arrays_for_each_span = 1 if kernel else 4 * max(1, output.layout.axes.layers)
    most_spans = max(1, tuning.current.window_batch // arrays_for_each_span)
    run_all(fill, list(_tasks(lines, spans, most_spans, block_of)), threads)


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
