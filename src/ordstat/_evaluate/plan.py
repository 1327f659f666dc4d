"""Plans: all that can be settled before a value is read, and the one cache that holds them.

A kernel can take a statistic whole if each answer lies at a `Place`. The plan then has a *rank
table*, with that place for each number of values that a span can have.
"""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

import numpy as np

from ordstat._core.column import Array, Column, DType
from ordstat._core.missing import MissingPolicy
from ordstat._engines import native, tuning
from ordstat._evaluate.choice import Engine
from ordstat._evaluate.output import OutputSpec
from ordstat._spans.span_set import FixedWindow
from ordstat._spans.windows.edges import PADDED, padding_of
from ordstat._statistics.statistic import Statistic

if TYPE_CHECKING:
    from ordstat._kernels.portable import BucketKernel, PassKernel, Series, WindowKernel

Layer: TypeAlias = tuple[int, float, "tuple[Array, Array, Array] | Series | None"]
"""The fewest values for an answer, the share, and by count from there: two ranks and a fraction.

A layer of counts has its limit instead.
"""
_Item = TypeVar("_Item")

MOST_BYTES = 8 << 20
_BYTES_EACH = 2048
"""About what an item of the cache takes beside its arrays."""
ENTRY_BYTES = 24
_TABLE_STEP = 256
"""The tables of buckets grow in such steps, so that those of nearly one length share theirs."""


class Cache(dict[Hashable, Any]):
    """Plans and rank tables, up to `MOST_BYTES`. Once it is full, it starts again."""

    nbytes = 0

    def put(self, key: Hashable, item: _Item, nbytes: int) -> _Item:
        if nbytes <= MOST_BYTES // 16:
            if self.nbytes + nbytes > MOST_BYTES:
                self.clear()
            self[key] = item
            self.nbytes += nbytes + _BYTES_EACH
        return item

    def clear(self) -> None:
        super().clear()
        self.nbytes = 0


cache = Cache()
tuning.on_change.append(cache.clear)


class Plan:
    """The type and shape of a call's answers, and its engine. It holds no data of the caller's."""

    def __init__(self, spec: OutputSpec, engine: Engine, table_bytes: int = 0) -> None:
        self.spec, self.engine = spec, engine
        self.nbytes = table_bytes + (spec.parameters.nbytes if spec.axes.per_span else 0)


class WindowPlan(Plan):
    """For a fixed window, which one kernel takes whole."""

    def __init__(
        self,
        statistic: Statistic,
        spec: OutputSpec,
        window: FixedWindow,
        policy: MissingPolicy,
        values: Array,
        axis: int,
        interleaved: int = 1,
    ) -> None:
        """It suits arrays like `values`. So many lines have their answers `interleaved`."""
        length, starts = values.shape[axis], window.starts
        policy = MissingPolicy() if statistic.ignores_gaps else policy
        counts = counts_in(window, length, policy)
        padding = padding_of(window, length) if window.edges in PADDED else ()
        head, tail = padding or (None, None)
        assert statistic.kernel_gives is not None
        self.kernel: WindowKernel = native.kernels.WindowKernel(
            kind=values.dtype.kind,
            item_size=values.itemsize,
            axis=axis,
            lines=values.size // length,
            length=length,
            first_start=starts.start,
            step=starts.step,
            size=len(starts),
            width=window.width,
            own=window.own,
            head=head,
            tail=tail,
            propagates=policy.nan_policy != "omit",
            layers=_counting_layers(statistic, spec, counts, values.dtype)
            if statistic.kernel_gives == "counts"
            else rank_table(statistic, spec, counts),
            gives=statistic.kernel_gives,
            tuning=tuning.current,
            interleaved=interleaved,
        )
        self.blocks = self.kernel.blocks
        entries = tabled_layers(statistic, spec) * len(counts) + sum(map(len, padding))
        super().__init__(spec, Engine("regular", "sliding"), ENTRY_BYTES * entries)


class BucketPlan(Plan):
    """For separate spans, whose blocks go straight to one kernel."""

    def __init__(
        self,
        statistic: Statistic,
        spec: OutputSpec,
        size: int,
        longest: int,
        policy: MissingPolicy,
        values: Array,
        axis: int,
    ) -> None:
        """For so many spans in each line of arrays like `values`."""
        counts = counts_up_to(_TABLE_STEP * math.ceil(longest / _TABLE_STEP), policy)
        layers: list[Layer] = []
        for fewest, share, table in rank_table(statistic, spec, counts):
            used = slice(max(0, longest + 1 - fewest))
            places = (
                (table[0][used], table[1][used], table[2][used])
                if isinstance(table, tuple)
                else None
            )
            layers.append((fewest, share, places))
        assert statistic.kernel_gives is not None
        self.kernel: BucketKernel = native.kernels.BucketKernel(
            kind=values.dtype.kind,
            item_size=values.itemsize,
            lines=values.size // values.shape[axis],
            size=size,
            longest=longest,
            propagates=policy.nan_policy != "omit",
            layers=layers,
            gives=statistic.kernel_gives,
            tuning=tuning.current,
        )
        entries = tabled_layers(statistic, spec) * longest
        super().__init__(spec, Engine("separate", "sliding"), ENTRY_BYTES * entries)


class PassPlan(Plan):
    """For separate spans, and a statistic that one pass finds for each layer."""

    def __init__(
        self,
        statistic: Statistic,
        spec: OutputSpec,
        engine: Engine,
        size: int,
        policy: MissingPolicy,
        values: Array,
        axis: int,
    ) -> None:
        """For so many spans in each line of arrays like `values`."""
        fewest = max(policy.min_count, not statistic.answers_empty) * (not statistic.ignores_gaps)
        propagates = policy.nan_policy != "omit" and not statistic.ignores_gaps
        mark = native.series(np.array([0 if spec.mark is None else spec.mark], spec.dtype))
        shape = values.dtype.kind, values.itemsize, values.size // values.shape[axis], size
        limits = limits_of(statistic, spec, values.dtype)
        self.layers: list[tuple[PassKernel, Series | None]] = [
            (
                native.kernels.PassKernel(
                    *shape, statistic.pass_for(each), mark, fewest, propagates, tuning.current
                ),
                native.series_of(limits[layer]) if limits else None,
            )
            for layer, each in enumerate(spec.parameters)
        ]
        """A kernel for each layer, and its limits if it counts."""
        super().__init__(spec, engine)


def plan_in_c_order(
    key: Hashable,
    statistic: Statistic,
    window: FixedWindow,
    min_count: int,
    values: Array,
    axis: int,
) -> WindowPlan:
    """A plan whose answers lie in C order, as the drop-ins' do. It is cached under their own key.

    The values must not be empty, and have to be of a kernel's type.
    """
    spec = OutputSpec(statistic, values.dtype, None, values.shape, range(values.ndim))
    policy, interleaved = MissingPolicy(min_count), math.prod(values.shape[axis + 1 :])
    plan = WindowPlan(statistic, spec, window, policy, values, axis, interleaved)
    return cache.put(key, plan, plan.nbytes)


def tabled_layers(statistic: Statistic, spec: OutputSpec) -> int:
    """How many layers need a rank table. An extreme does not."""
    return sum(map(statistic.needs_places, spec.parameters))


def counts_in(window: FixedWindow, length: int, policy: MissingPolicy) -> range:
    """The numbers of values at which this window has an answer, on so many rows."""
    most = window.width if window.edges in PADDED else min(window.width, length)
    return counts_up_to(most, policy)


def counts_up_to(most: int, policy: MissingPolicy) -> range:
    return range(max(1, min(policy.min_count, most + 1)), most + 1)


def limits_of(statistic: Statistic, spec: OutputSpec, dtype: DType) -> list[Column] | None:
    """Each layer's limits, if a kernel can count up to them."""
    limits = [statistic.limits(parameter, dtype) for parameter in spec.parameters]
    return None if None in limits else cast("list[Column]", limits)


def _counting_layers(
    statistic: Statistic, spec: OutputSpec, counts: range, dtype: DType
) -> list[Layer]:
    return [(counts.start, 0, native.series_of(x)) for x in limits_of(statistic, spec, dtype) or ()]


def rank_table(statistic: Statistic, spec: OutputSpec, counts: range) -> list[Layer]:
    """Each layer's places for these counts. Series of different lengths share it in the cache."""
    key = "rank table", statistic.cache_key, counts.start, counts.stop
    layers: list[Layer] | None = cache.get(key)
    if layers is None:
        layers = [_layer(statistic, parameter, counts) for parameter in spec.parameters]
        if statistic.cache_key is not None:
            cache.put(key, layers, ENTRY_BYTES * tabled_layers(statistic, spec) * len(counts))
    return layers


def _layer(statistic: Statistic, parameter: Any, counts: range) -> Layer:
    share = statistic.share(parameter)
    if not statistic.needs_places(parameter):
        return counts.start, share, None
    low, high = np.zeros((2, len(counts)), np.int64)
    fractions, lacking = np.zeros(len(counts)), np.zeros(len(counts), bool)
    if counts:
        each = counts.start if len(counts) == 1 else np.arange(counts.start, counts.stop)
        (low[:], high[:], fractions[:]), lacking[:] = statistic.place(each, parameter)
    few = int(np.count_nonzero(lacking))  # more values never take an answer away
    return counts.start + few, share, (low[few:], high[few:], fractions[few:])
