"""Where answers go: a table with a row for each layer, and a cell for each span of each series."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ordstat._core.column import (
    Array,
    DType,
    Integers,
    Mask,
    Measure,
    in_native_order,
    kernel_type,
)
from ordstat._core.missing import MissingPolicy, missing_error
from ordstat._engines.batch import Batch, Gaps
from ordstat._statistics.statistic import Result, Statistic


class TableAxes(NamedTuple):
    """The result's axes as the table has them: layers, then series, then the spans of a series."""

    order: tuple[int, ...]
    back: tuple[int, ...] | None
    """The order that undoes `order`, unless that changes nothing."""
    shape: tuple[int, ...]
    layers: int
    cells: int
    per_span: bool
    """Whether the parameters differ from span to span."""


class OutputSpec:
    """The types and the shape of a statistic's answers. Calls and threads can share it."""

    def __init__(
        self,
        statistic: Statistic,
        dtype: DType,
        measure: Measure,
        shape: tuple[int, ...],
        span_axes: range,
    ) -> None:
        """`shape` is that of one layer, and has the spans of a series along `span_axes`."""
        dtype = in_native_order(dtype)
        self.dtype = statistic.result_type(dtype)
        self.kernel_dtype = statistic.result_type(kernel_type(dtype))
        self.mark = 0 if statistic.ignores_gaps else statistic.gap_in(self.dtype)
        """What stands in a gap; None for integers, which need a mask."""
        self.are_indices = statistic.gives in ("positions", "ages", "counts")
        self.is_single = not shape

        given = statistic.parameters_for(dtype, measure)
        aligned, self.shape = result_shape(
            statistic.name, given.shape, statistic.parameters_lead, shape
        )
        self.axes = axes = _axes(aligned, self.shape, shape, span_axes)
        given = given.reshape(aligned).transpose(axes.order)
        self.parameters: Any = (
            np.broadcast_to(given, axes.shape).reshape(axes.layers, axes.cells)
            if axes.per_span
            else given.ravel().tolist()
        )
        """A scalar for each layer, or if `per_span`, an array like the table."""


@lru_cache(maxsize=256)
def result_shape(
    name: str, parameters: tuple[int, ...], leads: bool, spans: tuple[int, ...]
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The shape of the named parameters with as many axes as the result, and the result's.

    Their axes come before the spans' if it `leads`, and are otherwise broadcast against them.
    """
    if not parameters:
        return (1,) * len(spans), spans
    if leads:
        parameters += (1,) * len(spans)
    try:
        shape = np.broadcast_shapes(parameters, spans)
    except ValueError:
        raise ValueError(
            f"{name} has shape {parameters}, which does not broadcast "
            f"against spans of shape {spans}"
        ) from None
    return (1,) * (len(shape) - len(parameters)) + parameters, shape


@lru_cache(maxsize=256)
def _axes(
    parameters: tuple[int, ...], result: tuple[int, ...], spans: tuple[int, ...], span_axes: range
) -> TableAxes:
    if result == spans and span_axes.stop == len(spans):  # nothing has to move
        per_span = math.prod(parameters) != 1
        return TableAxes(tuple(range(len(spans))), None, spans, 1, math.prod(spans), per_span)
    extra = len(result) - len(spans)
    layer_axes = [i for i, n in enumerate(result) if i < extra or n != spans[i - extra]]
    cell_axes = [i for i in range(len(result)) if i not in layer_axes]
    order = (*layer_axes, *sorted(cell_axes, key=lambda i: i - extra in span_axes))
    back = tuple(map(order.index, range(len(order))))
    return TableAxes(
        order,
        back=None if back == tuple(range(len(order))) else back,
        shape=tuple(result[i] for i in order),
        layers=math.prod(result[i] for i in layer_axes),
        cells=math.prod(spans),
        per_span=any(parameters[i] != 1 for i in cell_axes),
    )


class Rectangle(NamedTuple):
    """The same slots in each of some lines."""

    lines: slice
    slots: slice
    per_line: int


Cells: TypeAlias = slice | Rectangle | Integers


def _put(table: Array, cells: Cells, answers: Any) -> None:
    """Along the last axis of a table, which has all the cells."""
    if isinstance(cells, Rectangle):
        part = _part(table, cells)
        part[...] = answers.reshape(part.shape) if np.ndim(answers) else answers
    else:
        table[..., cells] = answers


def _part(table: Array, cells: Cells) -> Array:
    if isinstance(cells, Rectangle):
        return table.reshape(*table.shape[:-1], -1, cells.per_line)[..., cells.lines, cells.slots]
    return table[..., cells]


class Output:
    """The answers of one call. Threads may fill different cells at once."""

    __slots__ = ("gaps", "has_gaps", "spec", "statistic", "values")

    def __init__(self, spec: OutputSpec, statistic: Statistic, may_have_gaps: bool = True) -> None:
        self.spec, self.statistic = spec, statistic
        self.values = np.empty(spec.axes.shape, spec.dtype)
        # Zeroed memory costs little until a gap is written to it.
        self.gaps = np.zeros(spec.axes.shape, bool) if spec.mark is None and may_have_gaps else None
        self.has_gaps = False

    def fill(self, batch: Batch, cells: Cells) -> None:
        """Answer a batch, whose spans are those in the given cells."""
        spec, statistic, axes = self.spec, self.statistic, self.spec.axes
        if spec.is_single and not (batch.policy.is_filling and batch.gaps):
            statistic.check_single(int(batch.present))
        shared = False if statistic.ignores_gaps else batch.for_rows(batch.gaps)
        table = self.values.reshape(axes.layers, axes.cells)
        is_direct = isinstance(cells, slice) and spec.dtype == spec.kernel_dtype
        if is_direct:
            outs = _part(table, cells)
        else:
            outs = np.zeros((axes.layers, batch.cells), spec.kernel_dtype)
        own_gaps: list[Gaps] = [False] * axes.layers
        if shared is not True and axes.layers:
            parameters = spec.parameters
            if axes.per_span:
                parameters = list(
                    np.ascontiguousarray(_part(parameters, cells)).reshape(axes.layers, -1)
                )
            own_gaps = statistic.answer(batch, parameters, outs)
        for layer, own in enumerate(own_gaps):
            if own is shared is False:
                continue
            gaps = shared if own is False else own if shared is False else shared | own
            if gaps is True or (gaps is not False and np.count_nonzero(gaps)):
                self._mark(gaps, outs[layer], layer, cells)
        if not is_direct and axes.layers:
            with np.errstate(over="ignore"):
                _put(table, cells, outs)

    def note(
        self, policy: MissingPolicy, has_gaps: bool, has_missing: bool, _kernels: int = 0
    ) -> None:
        """What a kernel found, which has filled some cells itself."""
        if has_gaps:
            self.has_gaps = True
        if has_missing and policy.nan_policy == "raise":
            raise missing_error()

    def layer(self, number: int) -> tuple[Array, Mask | None]:
        """The cells of one layer, and their gaps if those need an array."""
        values, gaps, layers = self.values, self.gaps, self.spec.axes.layers
        if layers == 1:
            return values, gaps
        gaps = None if gaps is None else gaps.reshape(layers, -1)[number]
        return values.reshape(layers, -1)[number], gaps

    def leave_blank(self, slots: slice | Mask, per_line: int) -> None:
        """Record that the spans in these slots have no answer, in any line."""
        if (not isinstance(slots, slice) or slots.start < slots.stop) and self.values.size:
            self.values.reshape(-1, per_line)[:, slots] = self.spec.mark if self.gaps is None else 0
            if self.gaps is not None:
                self.gaps.reshape(-1, per_line)[:, slots] = self.has_gaps = True

    def _mark(self, gaps: Gaps, out: Array, layer: int, cells: Cells) -> None:
        spec = self.spec
        np.copyto(out, np.zeros((), out.dtype) if spec.mark is None else spec.mark, where=gaps)
        if self.gaps is not None:
            _put(self.gaps.reshape(spec.axes.layers, -1)[layer], cells, gaps)
            self.has_gaps = True

    def result(self) -> Result:
        """The finished table, in the caller's shape."""
        values, gaps = self.values, self.gaps if self.has_gaps else None
        if back := self.spec.axes.back:
            values, gaps = values.transpose(back), None if gaps is None else gaps.transpose(back)
        return Result(values, gaps, self.spec.are_indices)
