"""Answers one statistic of one set of spans: it finds the plan, and runs that plan's engine."""

from __future__ import annotations

from functools import partial
from typing import Any

from ordstat._core.column import Column, kernel_type
from ordstat._core.missing import MissingPolicy
from ordstat._engines import native, tuning
from ordstat._engines.range_index import BatchMaker
from ordstat._engines.weighted import require_summable
from ordstat._evaluate.blocks import Packed, run_in_order, run_on_index, run_on_one_index
from ordstat._evaluate.choice import Engine, RegularWork, Workload, choose_engine
from ordstat._evaluate.lines import Lines, Work
from ordstat._evaluate.local import evaluate_local
from ordstat._evaluate.output import Output, OutputSpec
from ordstat._evaluate.plan import (
    BucketPlan,
    PassPlan,
    Plan,
    WindowPlan,
    cache,
    counts_in,
    limits_of,
    tabled_layers,
)
from ordstat._evaluate.reordered import answer_reordered, reordering_for
from ordstat._evaluate.separate import run_passes, run_separate
from ordstat._evaluate.threads import count_threads, run_all
from ordstat._spans.local.windows import LocalWindows
from ordstat._spans.span_set import SpanSet
from ordstat._statistics.statistic import Result, Statistic

_ON_AN_INDEX = Engine("whole", "wavelet")  # or whichever structure the index has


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
    if type(spans) is LocalWindows:
        assert isinstance(values, Column)
        return evaluate_local(statistic, values, spans, policy, threads, pad, evaluate)
    if values.weights is not None:
        statistic.check_weights(are_whole=(are_whole := values.weights.dtype.kind != "f"))
        if isinstance(values, Column):
            statistic.check_unit_of_weights(values.weights_unit)
        if "totals" in statistic.needs:  # even if no span has an answer
            dtype = values.values.dtype if isinstance(values, Column) else values.dtype
            require_summable(dtype, are_whole=are_whole)
    plan = _plan_for(statistic, values, spans, policy, axis)
    if statistic.mirror and isinstance(values, Column) and not isinstance(plan, PassPlan):
        statistic, values, pad = statistic.mirror, values.mirrored(), pad and pad.mirrored()
        plan = _plan_for(statistic, values, spans, policy, axis)
    if (
        plan.engine.split in ("rising", "own buckets")
        and isinstance(values, Column)
        and (order := reordering_for(statistic, plan.spec, values, spans, policy))
    ):
        again = partial(evaluate, statistic, policy=policy, axis=axis, threads=threads, pad=pad)
        positions = statistic.gives == "positions"
        return answer_reordered(again, values, order, axis, gives_positions=positions)
    output = Output(plan.spec, statistic)
    if not isinstance(values, Column):
        run_on_index(Work(output, spans, policy, threads), values)
    elif not isinstance(plan, WindowPlan):
        _run_on_lines(Work(output, spans, policy, threads), plan, Lines(values, axis, pad))
    else:
        constant = None if pad is None else native.series_of(pad)
        arrays = values.values, values.mask, constant, output.values, output.gaps
        if plan.blocks == 1 or (threads := count_threads(threads, plan.blocks)) == 1:
            output.note(policy, *plan.kernel.run(*arrays, 0, plan.blocks))
        else:
            run_all(partial(_run_block, output, plan, policy, arrays), range(plan.blocks), threads)
    return output.result()


def _run_on_lines(work: Work, plan: Plan, lines: Lines) -> None:
    spans, split = work.spans, plan.engine.split
    if not spans.size * lines.count:
        return
    if isinstance(plan, PassPlan):
        passed = work._replace(spans=Packed(spans.whole_block)) if split == "packed" else work
        run_passes(passed, plan, lines)
    elif split == "whole":
        run_on_one_index(work, lines)
    elif split in ("separate", "own buckets"):
        run_separate(work, plan, lines)
    else:
        run_in_order(work, plan.engine, lines)


def _run_block(
    output: Output, plan: WindowPlan, policy: MissingPolicy, arrays: Any, i: int
) -> None:
    output.note(policy, *plan.kernel.run(*arrays, i, i + 1))  # type: ignore[call-arg]


def _plan_for(
    statistic: Statistic,
    values: Column | BatchMaker,
    spans: SpanSet,
    policy: MissingPolicy,
    axis: int,
) -> Plan:
    """The plan that an earlier call has left, or else a new one."""
    if isinstance(values, Column):
        dtype = values.values.dtype
        work = values.values.shape, values.weights is None, axis, policy, spans.outline
    else:
        dtype, work = values.dtype, spans.labels.shape  # type: ignore[assignment]
    # Types can be equal and still differ, as long and long long do, or in their metadata.
    is_bare = dtype.metadata is None
    is_bare = is_bare and not (statistic.converts_parameters and values.measure is not None)
    key = statistic.cache_key, dtype, dtype.num, is_bare, work
    plan: Plan | None = cache.get(key)
    if plan is None:
        plan = _make_plan(statistic, values, spans, policy, axis)
        if is_bare and statistic.cache_key is not None:
            cache.put(key, plan, plan.nbytes)
    return plan


def _make_plan(
    statistic: Statistic,
    values: Column | BatchMaker,
    spans: SpanSet,
    policy: MissingPolicy,
    axis: int,
) -> Plan:
    each = spans.labels.shape
    span_axes = range(axis, axis + len(each))
    if not isinstance(values, Column):
        spec = OutputSpec(statistic, values.dtype, values.measure, each, span_axes)
        return Plan(spec, _ON_AN_INDEX)

    array, sizes = values.values, tuning.current
    _, window, coverage, longest, are_own_buckets = spans.outline
    before, length, after = array.shape[:axis], array.shape[axis], array.shape[axis + 1 :]
    spec = OutputSpec(statistic, array.dtype, values.measure, before + each + after, span_axes)
    suits_kernel, regular = _suits_kernel(statistic, spec, values, policy), None
    tabled = tabled_layers(statistic, spec) if suits_kernel else 0
    if window and suits_kernel:
        counts = len(counts_in(window, length, policy)) if tabled else 0
        compared = window.width * window.starts.step if statistic.gives == "ranks" else 0
        regular = RegularWork(counts, compared, array.size // length)
    layers, (extent, total, is_rising) = spec.axes.layers, coverage or (length, None, True)
    work = Workload(
        array.dtype,
        spans.size,
        extent,
        total,
        is_rising,
        ranks=layers * statistic.needs.count("select"),
        limits=layers * statistic.needs.count("count_at_most"),
        sums=layers * statistic.needs.count("sums"),
        regular=regular,
        is_separate=longest is not None,
        finds_positions=statistic.gives == "positions" and not statistic.takes_lowest,
        is_one_pass=statistic.is_one_pass,
        suits_pass=bool(longest or coverage) and _suits_pass(statistic, spec, values),
        shares_limits=not spec.axes.per_span,
        has_weights=values.weights is not None,
        are_own_buckets=are_own_buckets and statistic.is_of_row,
    )
    engine = choose_engine(work, sizes, native.kernels.vector_bytes)
    if window and regular and engine.split == "regular":
        return WindowPlan(statistic, spec, window, policy, array, axis)
    native.require_width(longest or 0)
    if engine.kernel == "pass":
        return PassPlan(statistic, spec, engine, spans.size, policy, array, axis)
    if longest and engine.split == "separate":
        takes_spans = (
            statistic.gives == "values"
            and "select" in statistic.needs
            and not (spec.is_single and statistic.refuses_short)
        )
        is_small = tabled * longest <= max(2 * sizes.short_series, array.size // 16)
        if suits_kernel and takes_spans and is_small and longest <= sizes.window_batch:
            return BucketPlan(statistic, spec, spans.size, longest, policy, array, axis)
    return Plan(spec, engine)


def _suits_kernel(
    statistic: Statistic, spec: OutputSpec, column: Column, policy: MissingPolicy
) -> bool:
    """Whether all spans are asked the same, of values that need no conversion or weights."""
    return (
        statistic.kernel_gives is not None
        and column.weights is None
        and not spec.axes.per_span
        and spec.axes.layers * column.values.size > 0
        and column.values.dtype == kernel_type(column.values.dtype)
        and (statistic.kernel_gives != "counts" or _has_limits(statistic, spec, column, policy))
    )


def _has_limits(
    statistic: Statistic, spec: OutputSpec, column: Column, policy: MissingPolicy
) -> bool:
    """The kernel for windows needs each limit, and leaves a gap where there are no values."""
    limits = limits_of(statistic, spec, column.values.dtype)
    is_complete = limits is not None and all(each.mask is None for each in limits)
    return is_complete and (policy.min_count > 0 or statistic.ignores_gaps)


def _suits_pass(statistic: Statistic, spec: OutputSpec, column: Column) -> bool:
    """Whether a pass can read the values as they are, and gives the answers in their type."""
    dtype = column.values.dtype
    is_extreme = "select" in statistic.needs and statistic.gives == "values"
    return (
        statistic.is_one_pass
        and column.weights is None
        and spec.axes.layers * spec.axes.cells * column.values.size > 0
        and dtype == kernel_type(dtype)
        and not (is_extreme and spec.dtype != dtype)
        and not (spec.is_single and statistic.refuses_short)
        and (statistic.gives not in ("counts", "shares") or bool(limits_of(statistic, spec, dtype)))
    )
