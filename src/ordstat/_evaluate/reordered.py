"""Answers windows on a copy of the values that has each group's rows together, in their order.

Moving all the rows at once reads and writes memory in a few straight runs. Picking them out for
each block would fetch every cache line many times.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ordstat._core.column import Column, Integers, gap_mark
from ordstat._core.missing import MissingPolicy
from ordstat._engines import tuning
from ordstat._engines.grouping import put_rows, take_rows
from ordstat._evaluate.output import OutputSpec
from ordstat._spans.span_set import Reordered, SpanSet
from ordstat._statistics.statistic import Result, Statistic

# The answers are copied too, so many series or layers are reordered only if they are short.
_FEW_ARRAYS = 4
_FEW_ANSWERS = 1 << 24


def reordering_for(
    statistic: Statistic,
    spec: OutputSpec,
    column: Column,
    spans: SpanSet,
    policy: MissingPolicy,
) -> Reordered | None:
    """The order to copy the values into, if that is worth it."""
    rows, answers = spans.size, column.values.size * spec.axes.layers
    most = max(_FEW_ARRAYS * rows, _FEW_ANSWERS)
    if spec.axes.per_span or not tuning.current.min_reordered <= rows <= answers <= most:
        return None
    spaced = (
        statistic.kernel_gives is not None
        and policy.nan_policy == "omit"
        and column.weights is None
    )
    return spans.reordered(spaced=spaced)


def answer_reordered(
    evaluate: Callable[[Column, SpanSet], Result],
    column: Column,
    order: Reordered,
    axis: int,
    *,
    gives_positions: bool,
) -> Result:
    slots, spans = order
    found = evaluate(_moved(column, slots, spans.size, axis), spans)
    axis += found.values.ndim - column.values.ndim  # layers come before the column's own axes
    result = found.map(lambda answers: take_rows(answers, slots, axis))
    if gives_positions:
        positions = np.full(spans.size + 1, -1)  # the last is for the gaps
        result.values = put_rows(np.arange(len(slots)), slots, positions)[result.values]
    return result


def _moved(column: Column, slots: Integers, length: int, axis: int) -> Column:
    shape = (*column.values.shape[:axis], length, *column.values.shape[axis + 1 :])
    has_spaces, mark = length > len(slots), gap_mark(column.values.dtype)
    values = np.empty_like(column.values, shape=shape)
    if has_spaces:  # what lies under a mask should not widen the range of integers
        values[...] = column.values.flat[0] if mark is None else mark
    mask = None
    if column.mask is not None or (has_spaces and mark is None):
        mask = put_rows(column.missing(), slots, np.ones_like(values, bool), axis)
    weights = column.weights
    if weights is not None:
        weights = put_rows(weights, slots, np.empty_like(values, weights.dtype), axis)
    return Column(put_rows(column.values, slots, values, axis), mask, column.measure, weights)
