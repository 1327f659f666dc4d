"""A statistic of each whole series along some axes."""

from __future__ import annotations

import math
from functools import lru_cache

from ordstat._engines import tuning
from ordstat._engines.block import Block
from ordstat._engines.range_index import RangeIndex
from ordstat._evaluate.evaluator import evaluate
from ordstat._evaluate.output import Output, OutputLayout
from ordstat._spans.buckets import whole_series
from ordstat._statistics.statistic import Result, Statistic
from ordstat._values.column import Array, Column, DType
from ordstat._values.missing import MissingPolicy

_POLICY = MissingPolicy()


def along_last(column: Column, axes: tuple[int, ...] | None) -> Column:
    """With these axes, or all of them, as one that comes last."""
    shape = column.values.shape
    if axes is None:
        return column if len(shape) == 1 else column.map(lambda array: array.reshape(-1))
    others = [axis for axis in range(len(shape)) if axis not in axes]
    merged = *(shape[axis] for axis in others), math.prod(shape[axis] for axis in axes)

    def merge(array: Array) -> Array:
        return array.transpose(*others, *axes).reshape(merged)

    return column.map(merge) if shape else column.map(lambda array: array.reshape(1))


def answer_each(statistic: Statistic, column: Column) -> Result:
    """For the series along the last axis, on one thread.

    A small array is one batch. Cutting it into blocks would take longer than answering it. A
    statistic with a parameter for each span gets the one series as so many spans.
    """
    values = column.values
    size, length, shape = values.size, values.shape[-1], values.shape[:-1]
    if not statistic.parameters_lead:
        shape, spans = statistic.parameters.shape, statistic.parameters.size
        block = Block(slice(0, size), 0, size, spans, slice(0, spans))
    elif size <= tuning.current.window_batch:
        starts, stops = range(0, size, length), range(length, size + 1, length)
        block = Block(slice(0, size), starts, stops, len(starts), slice(0, len(starts)))
    else:
        whole = whole_series(length).spans
        return evaluate(statistic, column, whole, _POLICY, values.ndim - 1, threads=1)
    output = Output(_layout(statistic, values.dtype, shape), statistic)
    output.fill(RangeIndex.sliding(column).batch(block, _POLICY), block.slots)
    return output.result()


@lru_cache(maxsize=64)
def _layout(statistic: Statistic, dtype: DType, shape: tuple[int, ...]) -> OutputLayout:
    return OutputLayout(statistic, dtype, None, shape, range(len(shape)))
