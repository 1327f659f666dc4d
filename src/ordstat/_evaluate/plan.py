"""All that can be settled before a value is read. Plans are kept, so a repeated call skips this."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from ordstat._engines import native, tuning
from ordstat._engines.choice import Engine, Workload, choose_engine
from ordstat._engines.range_index import BatchMaker
from ordstat._evaluate.kept import BYTES_EACH, Kept
from ordstat._evaluate.output import OutputLayout
from ordstat._evaluate.regular import RegularCall, can_take_whole
from ordstat._spans.span_set import SpanSet
from ordstat._statistics.statistic import Statistic
from ordstat._values.column import Column
from ordstat._values.missing import MissingPolicy

if TYPE_CHECKING:
    from ordstat._kernels import portable

_ON_AN_INDEX = Engine("whole", "wavelet")  # or whichever structure the index has


class Plan:
    """How a call is answered. A regular window has its kernel here, with the table of places."""

    def __init__(
        self,
        layout: OutputLayout,
        engine: Engine,
        kernel: portable.WindowKernel | None = None,
        nbytes: int = 0,
    ) -> None:
        self.layout, self.engine, self.kernel = layout, engine, kernel
        self.kernel_blocks = kernel.blocks if kernel else 0
        self.nbytes = (
            BYTES_EACH + nbytes + (layout.parameters.nbytes if layout.axes.per_span else 0)
        )


_plans = Kept[Plan]()


def plan_for(
    statistic: Statistic,
    values: Column | BatchMaker,
    spans: SpanSet,
    policy: MissingPolicy,
    axis: int,
) -> Plan:
    """The plan that an earlier call has left, or else a new one.

    A plan can be kept for a regular window, whose span set holds no data, and for an index, where
    only the shape of the spans matters. For other spans the engine depends on their bounds.
    """
    key: Hashable
    if isinstance(values, Column):
        dtype, can_keep = values.values.dtype, spans.regular is not None
        key = (
            values.values.shape,
            values.weights is None,
            axis,
            spans,
            policy,
            tuning.current,
            native.kernels,
        )
    else:
        dtype, can_keep = values.dtype, True
        key = spans.labels.shape
    # Types can be equal and still differ, as long and long long do, or in their metadata.
    is_bare = dtype.metadata is None
    key = statistic.key, dtype, dtype.num, is_bare, key
    plan = _plans.get(key)
    if plan is None:
        plan = _make_plan(statistic, values, spans, policy, axis)
        if can_keep and is_bare and statistic.key is not None:
            _plans.keep(key, plan, plan.nbytes)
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
        return Plan(
            OutputLayout(statistic, values.dtype, values.measure, each, span_axes), _ON_AN_INDEX
        )

    dtype, shape = values.values.dtype, values.values.shape
    before, length, after = shape[:axis], shape[axis], shape[axis + 1 :]
    layout = OutputLayout(statistic, dtype, values.measure, before + each + after, span_axes)
    regular = None
    if spans.regular and can_take_whole(statistic, layout, values):
        regular = RegularCall(statistic, layout.parameters, spans.regular, policy, shape, axis)

    selects, layers = statistic.needs.count("select"), layout.axes.layers
    extent, total, is_rising = spans.coverage or (length, None, True)
    work = Workload(
        dtype,
        spans.size,
        extent,
        total,
        is_rising,
        ranks=layers * selects,
        limits=layers * statistic.needs.count("count_at_most"),
        sums=layers * statistic.needs.count("sums"),
        regular=regular.work() if regular else None,
        is_separate=spans.is_separate,
        finds_positions=statistic.gives == "positions",
    )
    engine = choose_engine(work, tuning.current, native.kernels.vector_bytes)
    if regular and engine.split == "regular":
        return Plan(layout, engine, *regular.kernel(dtype))
    return Plan(layout, engine)
