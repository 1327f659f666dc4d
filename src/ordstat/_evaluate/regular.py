"""A statistic as a table of places, for the kernels that take it whole: on a fixed window, or on
separate spans.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ordstat._engines import native, tuning
from ordstat._engines.choice import RegularWork
from ordstat._evaluate.kept import BYTES_EACH, Kept
from ordstat._evaluate.output import OutputLayout
from ordstat._spans.edges import PADDED, padding_of
from ordstat._spans.span_set import FixedWindow, SpanSet
from ordstat._statistics.statistic import Statistic
from ordstat._values.column import Array, Column, DType
from ordstat._values.missing import MissingPolicy

if TYPE_CHECKING:
    from ordstat._kernels import portable

Layer: TypeAlias = tuple[int, float, tuple[Array, Array, Array] | None]
"""The fewest values for an answer, the share, and by count from there: two ranks and a fraction."""

_ENTRY_BYTES = 24
_tables = Kept[list[Layer]]()  # series of different lengths share these, but no plan


def can_take_whole(statistic: Statistic, layout: OutputLayout, column: Column) -> bool:
    """Whether all spans are asked the same, about values that need no conversion or weights."""
    values = column.values
    return (
        statistic.kernel_gives is not None
        and column.weights is None
        and not layout.axes.per_span
        and layout.axes.layers * values.size > 0
        and values.dtype == native.kernel_type(values.dtype)
    )


class RegularCall:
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
        most = window.width if self._is_padded else min(window.width, self._length)
        self._counts = _counts_up_to(most, policy)
        self._tabled = sum(map(statistic.needs_places, parameters))

    def work(self) -> RegularWork:
        starts, width = self._window.starts, self._window.width
        compared = width * starts.step if self._statistic.gives == "ranks" else 0
        return RegularWork(len(self._counts) if self._tabled else 0, compared, self._lines)

    def kernel(self, dtype: DType, interleaved: int = 1) -> tuple[portable.WindowKernel, int]:
        """The kernel, and about how many bytes it holds."""
        starts = self._window.starts
        padding = padding_of(self._window, self._length) if self._is_padded else ()
        head, tail = padding or (None, None)
        table_bytes = _ENTRY_BYTES * self._tabled * len(self._counts)
        assert self._statistic.kernel_gives is not None
        kernel = native.kernels.WindowKernel(
            kind=dtype.kind,
            item_size=dtype.itemsize,
            axis=self._axis,
            lines=self._lines,
            length=self._length,
            first_start=starts.start,
            step=starts.step,
            size=len(starts),
            width=self._window.width,
            own=self._window.own,
            head=head,
            tail=tail,
            propagates=self._policy.nan_policy != "omit",
            layers=_layers(self._statistic, self._parameters, self._counts),
            gives=self._statistic.kernel_gives,
            tuning=tuning.current,
            interleaved=interleaved,
        )
        return kernel, table_bytes + _ENTRY_BYTES * sum(map(len, padding))


def bucket_kernel(
    statistic: Statistic,
    layout: OutputLayout,
    column: Column,
    spans: SpanSet,
    policy: MissingPolicy,
) -> portable.BucketKernel | None:
    """For several separate spans along the last axis, if the table is small beside their rows."""
    if (
        statistic.gives != "values"
        or layout.is_single
        or not can_take_whole(statistic, layout, column)
    ):
        return None
    values, longest = column.values, spans.longest()
    entries = longest * sum(map(statistic.needs_places, layout.parameters))
    if not 0 < longest <= tuning.current.window_batch or entries > max(
        tuning.current.short_series, values.size // 16
    ):
        return None
    assert statistic.kernel_gives is not None
    return native.kernels.BucketKernel(
        kind=values.dtype.kind,
        item_size=values.itemsize,
        lines=values.size // values.shape[-1],
        size=spans.size,
        longest=longest,
        propagates=policy.nan_policy != "omit",
        layers=_layers(statistic, layout.parameters, _counts_up_to(longest, policy)),
        gives=statistic.kernel_gives,
        tuning=tuning.current,
    )


def _counts_up_to(most: int, policy: MissingPolicy) -> range:
    return range(max(1, min(policy.min_count, most + 1)), most + 1)


def _layers(statistic: Statistic, parameters: list[Any], counts: range) -> list[Layer]:
    key = statistic.key, counts.start, counts.stop
    layers = _tables.get(key) or [_layer(statistic, each, counts) for each in parameters]
    if statistic.key is not None and key not in _tables:
        tabled = sum(places is not None for _, _, places in layers)
        _tables.keep(key, layers, BYTES_EACH + _ENTRY_BYTES * tabled * len(counts))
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
