"""A statistic of each whole series along some axes."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from ordstat._engines import native, tuning
from ordstat._engines.block import Block
from ordstat._engines.range_index import RangeIndex
from ordstat._evaluate.evaluator import evaluate
from ordstat._evaluate.output import Output, OutputLayout
from ordstat._spans.buckets import whole_series
from ordstat._statistics.statistic import Result, Statistic
from ordstat._values.column import Array, Column, DType, in_native_order
from ordstat._values.missing import MissingPolicy
from ordstat.compat._statistics import AveragedMedian, NumpyQuantile

_POLICY = MissingPolicy()


def along_last(column: Column, axes: tuple[int, ...] | None) -> Column:
    """With these axes, or all of them, as one that comes last."""
    shape = column.values.shape
    if axes == (len(shape) - 1,) or (axes is None and len(shape) == 1):
        return column
    if axes is None:
        return column.map(np.ndarray.ravel)
    others = [axis for axis in range(len(shape)) if axis not in axes]
    merged = *(shape[axis] for axis in others), math.prod(shape[axis] for axis in axes)

    def merge(array: Array) -> Array:
        return array.transpose(*others, *axes).reshape(merged)

    return column.map(merge) if shape else column.map(lambda array: array.reshape(1))


def answer_each(statistic: Statistic, column: Column) -> Result:
    """For the series along the last axis, on one thread.

    A small array is one batch. Cutting it into blocks would take longer than answering it.
    """
    values = column.values
    size, length, shape = values.size, values.shape[-1], values.shape[:-1]
    if (
        size == length
        and isinstance(statistic, (AveragedMedian, NumpyQuantile))
        and (result := _answer_one(statistic, column))
    ):
        return result
    if size > tuning.current.window_batch:
        whole = whole_series(length).spans
        return evaluate(statistic, column, whole, _POLICY, values.ndim - 1, threads=1)
    starts, stops = range(0, size, length), range(length, size + 1, length)
    block = Block(slice(0, size), starts, stops, len(starts), slice(0, len(starts)))
    output = Output(_layout(statistic, values.dtype, shape), statistic)
    output.fill(RangeIndex.sliding(column).batch(block, _POLICY), block.slots)
    return output.result()


def _answer_one(statistic: AveragedMedian | NumpyQuantile, column: Column) -> Result | None:
    """One series needs no batch, unless it has no values and so gaps for answers."""
    native.require_width(column.values.size)
    held = native.for_kernels(column)
    series = native.kernels.Sliding(native.series(held.values, held.mask), tuning.current)
    count = series.count_in_whole()
    if not count:
        return None
    answers = statistic.answer_whole(series, count, held.values.dtype)
    dtype = statistic.result_type(in_native_order(column.values.dtype))
    shape = statistic.parameters.shape + column.values.shape[:-1]
    return Result(answers.astype(dtype, copy=False).reshape(shape))


@lru_cache(maxsize=64)
def _layout(statistic: Statistic, dtype: DType, shape: tuple[int, ...]) -> OutputLayout:
    return OutputLayout(statistic, dtype, None, shape, range(len(shape)))
