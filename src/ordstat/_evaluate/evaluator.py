"""One statistic of one set of spans. Only short calls of drop-ins pass `evaluate` by."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ordstat._engines import native
from ordstat._engines.range_index import BatchMaker
from ordstat._evaluate.blocks import run_blocks, run_on_index
from ordstat._evaluate.lines import Lines
from ordstat._evaluate.output import Output
from ordstat._evaluate.plan import plan_for
from ordstat._evaluate.reordered import answer_reordered, reordering_for
from ordstat._evaluate.separate import run_separate
from ordstat._evaluate.threads import count_threads, run_all
from ordstat._spans.span_set import SpanSet
from ordstat._statistics.statistic import Result, Statistic
from ordstat._values.column import Column
from ordstat._values.missing import MissingPolicy

if TYPE_CHECKING:
    from ordstat._kernels import portable


def evaluate(
    statistic: Statistic,
    values: Column | BatchMaker,
    spans: SpanSet,
    policy: MissingPolicy,
    axis: int = 0,
    threads: int | None = None,
    pad: Column | None = None,
) -> Result:
    """The answers for each series along an axis of a column, or for the one series of an index.

    `pad` is the value that spans find where their source says `PAD`, in the column's type.
    """
    if values.weights is not None:
        statistic.check_weights(are_whole=values.weights.dtype.kind != "f")
    if statistic.mirror and isinstance(values, Column):
        statistic, values, pad = statistic.mirror, values.mirrored(), pad and pad.mirrored()
    plan = plan_for(statistic, values, spans, policy, axis)
    if (
        plan.kernel is None
        and isinstance(values, Column)
        and (order := reordering_for(statistic, plan.layout, values, spans, policy))
    ):
        again = partial(evaluate, statistic, policy=policy, axis=axis, threads=threads, pad=pad)
        positions = statistic.gives == "positions"
        return answer_reordered(again, values, order, axis, gives_positions=positions)
    output = Output(plan.layout, statistic)
    if not isinstance(values, Column):
        run_on_index(output, values, spans, policy, threads)
    elif plan.engine.split == "separate":
        run_separate(output, plan.engine, Lines(values, axis, pad), spans, policy, threads)
    elif plan.kernel is None:
        run_blocks(output, plan.engine, values, spans, policy, axis, threads, pad)
    elif plan.kernel_blocks == 1 or (threads := count_threads(threads, plan.kernel_blocks)) == 1:
        _run_regular(output, plan.kernel, values, policy, pad, 0, plan.kernel_blocks)
    else:
        run = partial(_run_regular, output, plan.kernel, values, policy, pad)
        run_all(run, range(plan.kernel_blocks), threads)
    return output.result()


def _run_regular(
    output: Output,
    kernel: portable.WindowKernel,
    column: Column,
    policy: MissingPolicy,
    pad: Column | None,
    first_block: int,
    blocks: int = 1,
) -> None:
    """One thread gives the kernel the whole array at once. Several take its blocks in turn."""
    constant = None if pad is None else native.series_of(pad)
    found = kernel.run(
        column.values,
        column.mask,
        constant,
        output.values,
        output.gaps,
        first_block,
        first_block + blocks,
    )
    output.note(policy, *found)
