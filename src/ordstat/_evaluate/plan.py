"""All that can be settled before a value is read. Plans are kept, so a repeated call skips this."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np

from ordstat._engines import native, tuning
from ordstat._engines.choice import Engine, RegularWork, Workload, choose_engine
from ordstat._engines.range_index import BatchMaker
from ordstat._evaluate.output import OutputLayout
from ordstat._spans.edges import PADDED, padding_of
from ordstat._spans.span_set import FixedWindow, SpanSet
from ordstat._statistics.statistic import Statistic
from ordstat._values.column import Array, Column, DType
from ordstat._values.missing import MissingPolicy

if TYPE_CHECKING:
    from ordstat._kernels import portable

Item = TypeVar("Item")
_Places: TypeAlias = tuple[Array, Array, Array]
"""By count: low ranks, high ranks and fractions. A low rank of -1 stands for no answer."""

_ON_AN_INDEX = Engine("whole", "wavelet")  # or whichever structure the index has
_BYTES_KEPT, _PLAN_BYTES, _ENTRY_BYTES = 4 << 20, 2048, 24


class Plan:
    """How a call is answered. A regular window has its kernel here, with the table of places."""

    def __init__(
        self,
        layout: OutputLayout,
        engine: Engine,
        kernel: portable.WindowKernel | None = None,
        nbytes: int = _PLAN_BYTES,
    ) -> None:
        self.layout, self.engine, self.kernel = layout, engine, kernel
        self.kernel_blocks = kernel.blocks if kernel else 0
        self.nbytes = nbytes + (layout.parameters.nbytes if layout.axes.per_span else 0)


class _Kept(dict[Hashable, Item]):
    """A cache of a few megabytes. Once it is full, it starts again."""

    nbytes = 0

    def keep(self, key: Hashable, item: Item, nbytes: int) -> None:
        if nbytes > _BYTES_KEPT // 16:
            return
        if self.nbytes + nbytes > _BYTES_KEPT:
            self.clear()
            self.nbytes = 0
        self[key] = item
        self.nbytes += nbytes


_plans = _Kept[Plan]()
_tables = _Kept[list[_Places]]()  # series of different lengths share these, though not their plans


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
        key = values.values.shape, axis, spans, policy, tuning.current, native.kernels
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
            OutputLayout(statistic, values.dtype, values.zone, each, span_axes), _ON_AN_INDEX
        )

    dtype, shape = values.values.dtype, values.values.shape
    before, length, after = shape[:axis], shape[axis], shape[axis + 1 :]
    layout = OutputLayout(statistic, dtype, values.zone, before + each + after, span_axes)
    regular = None
    if spans.regular and _has_one_table(statistic, layout, values.values):
        regular = _Regular(statistic, layout.parameters, spans.regular, policy, shape, axis)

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
    )
    engine = choose_engine(work, tuning.current, native.kernels.vector_bytes)
    if regular and engine.split == "regular":
        return Plan(layout, engine, *regular.kernel(dtype, on_lanes=engine.kernel == "lanes"))
    return Plan(layout, engine)


def spans_per_block(width: int, layers: int = 1) -> int:
    """How many windows of about this width make a block: a whole number of tiles' worth."""
    native.require_width(width)
    sizes = tuning.current
    tile = native.kernels.Sliding.tile_size(width, sizes.min_tile, sizes.cached_tile)
    per_tile = tile - width + 1
    return per_tile * max(1, sizes.window_batch // max(1, layers) // per_tile)


def lines_per_block(rows: int, layers: int) -> int:
    """How many series make a block, if each brings so many rows or spans."""
    return max(1, tuning.current.window_batch // max(1, layers) // max(1, rows))


def _has_one_table(statistic: Statistic, layout: OutputLayout, values: Array) -> bool:
    """Whether a table of places by count serves every span, on values that need no conversion."""
    return (
        statistic.has_place
        and not layout.axes.per_span
        and layout.axes.layers * values.size > 0
        and values.dtype == native.kernel_type(values.dtype)
    )


class _Regular:
    """A statistic on a fixed window, in the terms of the kernel that takes both whole."""

    def __init__(
        self,
        statistic: Statistic,
        parameters: list[Any],
        window: FixedWindow,
        policy: MissingPolicy,
        shape: tuple[int, ...],
        axis: int,
    ) -> None:
        self._statistic, self._parameters, self._window = statistic, parameters, window
        self._policy, self._axis, self._length = policy, axis, shape[axis]
        self._lines = math.prod(shape) // self._length
        self._is_padded = window.edges in PADDED
        self._most = window.width if self._is_padded else min(window.width, self._length)
        self._counts = range(policy.min_count, self._most + 1)

    def work(self) -> RegularWork:
        width, ranks = self._window.width, []
        for parameter in self._parameters if self._statistic.gives == "values" else []:
            place, is_gap = self._statistic.place(width, parameter)
            if not is_gap:
                ranks += (
                    [int(place.low)] if place.is_one_rank() else [int(place.low), int(place.high)]
                )
        return RegularWork(width, len(self._counts), ranks, self._lines)

    def kernel(self, dtype: DType, *, on_lanes: bool) -> tuple[portable.WindowKernel, int]:
        """The kernel, and about how many bytes it holds."""
        (starts, width, _), layers = self._window, len(self._parameters)
        padding = padding_of(self._window, self._length) if self._is_padded else ()
        head, tail = padding or (None, None)
        per_block = -(-spans_per_block(self._most, layers) // starts.step)
        rows = starts[-1] - starts[0] + self._most
        kernel = native.kernels.WindowKernel(
            kind=dtype.kind,
            item_size=dtype.itemsize,
            axis=self._axis,
            lines=self._lines,
            length=self._length,
            first_start=starts.start,
            step=starts.step,
            size=len(starts),
            width=width,
            head=head,
            tail=tail,
            min_count=self._policy.min_count,
            propagates=self._policy.nan_policy != "omit",
            layers=self._table(),
            gives_positions=self._statistic.gives == "positions",
            interpolates=self._statistic.interpolates,
            on_lanes=on_lanes,
            lines_per_block=lines_per_block(rows, layers) if per_block >= len(starts) else 1,
            spans_per_block=per_block,
            sizes=native.tile_sizes(),
        )
        entries = layers * len(self._counts) + sum(map(len, padding))
        return kernel, _PLAN_BYTES + _ENTRY_BYTES * entries

    def _table(self) -> list[_Places]:
        key = self._statistic.key, self._counts
        table = _tables.get(key)
        if table is None:
            table = list(map(self._places_by_count, self._parameters))
            if self._statistic.key is not None:
                _tables.keep(
                    key, table, _PLAN_BYTES + _ENTRY_BYTES * len(table) * len(self._counts)
                )
        return table

    def _places_by_count(self, parameter: Any) -> _Places:
        counts = self._counts
        low, high = np.full((2, len(counts)), -1)
        fractions = np.zeros(len(counts))
        if counts:
            each = counts.start if len(counts) == 1 else np.arange(counts.start, counts.stop)
            (low[:], high[:], fractions[:]), gaps = self._statistic.place(each, parameter)
            low[gaps] = -1
        return low, high, fractions
