"""A statistic of each whole series of an array, on one thread."""

from __future__ import annotations

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ordstat._core.column import Array, Column, DType, Mask, gap_mark, kernel_type
from ordstat._core.missing import MissingPolicy
from ordstat._engines import native, tuning
from ordstat._engines.grouping import read_lines
from ordstat._evaluate.evaluator import evaluate
from ordstat._evaluate.output import OutputSpec
from ordstat._evaluate.plan import BucketPlan, cache
from ordstat._spans.buckets.bucket_set import whole_series
from ordstat._statistics.counting import Rank
from ordstat._statistics.statistic import Result, Statistic
from ordstat.compat._statistics import NumpyQuantile

OMIT, PROPAGATE = MissingPolicy(), MissingPolicy(nan_policy="propagate")
_FROM_START = np.zeros(1, np.int64)

Axes = tuple[int, ...] | None
"""The axes of a series, from 0. None stands for all."""


def read_axes(axis: object, ndim: int) -> Axes:
    if type(axis) is int:
        return (normalize_axis_index(axis, ndim),)
    return None if axis is None else normalize_axis_tuple(axis, ndim)  # type: ignore[arg-type]


def lines_of(column: Column, axes: Axes) -> Column:
    """With these axes merged into the last. Their values come in the order that saves a copy."""
    values = column.values
    if axes is None and values.ndim == 1:
        return column
    axes = tuple(range(values.ndim)) if axes is None else axes
    if len(axes) > 1:
        axes = tuple(sorted(axes, key=lambda axis: -abs(values.strides[axis])))
    return column.along_last(axes)


def kept_shape(shape: tuple[int, ...], axes: Axes) -> list[int]:
    """The shape of the answers with `keepdims`."""
    return [1 if axes is None or axis in axes else length for axis, length in enumerate(shape)]


def reduce_lines(statistic: Statistic, lines: Column, policy: MissingPolicy) -> Result:
    """The answers along the last axis, which is not empty. A masked value never propagates."""
    values = lines.values
    if values.ndim > 2 and abs(values.strides[0]) < abs(values.strides[-2]):
        # Lines are read in C order, which in a Fortran array would miss the cache.
        others, layers = values.ndim - 1, statistic.parameters.ndim
        turned = lines.map(lambda array: array.transpose(*reversed(range(others)), others))
        back = *range(layers), *reversed(range(layers, layers + others))
        return reduce_lines(statistic, turned, policy).map(lambda array: array.transpose(back))
    if lines.mask is None and lines.weights is None:
        return _reduce_plain(statistic, values, policy)
    result = _evaluate(statistic, lines, OMIT)
    if policy is PROPAGATE and (mark := gap_mark(values.dtype)) is not None:
        np.copyto(result.values, mark, where=have_nan(lines))
    return result


def have_nan(lines: Column) -> Mask:
    """Which lines have a NaN or a NaT that is not masked."""
    is_nan = Column(lines.values).missing()
    return np.asarray((is_nan if lines.mask is None else is_nan & (lines.mask == 0)).any(axis=-1))


def rank_lines(rank: Rank, values: Array, axis: int) -> Array:
    """The rank of each value along an axis, which is not empty. A NaN is skipped, and gets NaN.

    The lines go to the kernel as one block. A plan would take most of the time of a short call.
    """
    length, size, swapped = values.shape[axis], values.size, values.swapaxes(axis, -1)
    native.require_width(length)
    lines = Column(swapped)
    if not swapped.flags.c_contiguous:
        lines = Column(read_lines(swapped, range(size // length), slice(0, length)))
    ranks = np.empty(lines.values.shape)
    bounds = range(0, size, length), range(length, size + 1, length), size // length
    buckets = native.kernels.Buckets(native.series_of(lines), *bounds, 1, tuning.current)
    buckets.ranks(rank.ties, ranks.ravel())
    return ranks.reshape(swapped.shape).swapaxes(axis, -1)


def _evaluate(statistic: Statistic, lines: Column, policy: MissingPolicy) -> Result:
    shape = lines.values.shape
    return evaluate(statistic, lines, whole_series(shape[-1]).spans, policy, len(shape) - 1, 1)


def _reduce_plain(statistic: Statistic, values: Array, policy: MissingPolicy) -> Result:
    if isinstance(statistic, NumpyQuantile) and statistic.neighbours:
        have_one_count = policy is PROPAGATE or values.dtype.kind in "biu"
        found = _in_one_call(statistic.neighbours, values, policy) if have_one_count else None
        answers = None if found is None else statistic.from_neighbours(found, values.shape[-1])
    else:
        answers = _in_one_call(statistic, values, policy)
    return _evaluate(statistic, Column(values), policy) if answers is None else Result(answers)


def _in_one_call(statistic: Statistic, values: Array, policy: MissingPolicy) -> Array | None:
    """The answers, if one call of a kernel can give them. That halves the time of a short call."""
    # Series of nearly one length share a plan, since a loop over groups has all lengths.
    dtype, length, others = values.dtype, values.shape[-1], values.shape[:-1]
    longest = 1 << ((length - 1) | 63).bit_length()
    key = "lines", statistic.cache_key, policy is PROPAGATE, dtype, dtype.num, others, longest
    plan: BucketPlan | None = cache.get(key)
    if plan is None:
        if not _suits_kernel(statistic, dtype, longest):
            return None
        spec = OutputSpec(statistic, dtype, None, others, range(len(others), len(others)))
        plan = BucketPlan(statistic, spec, 1, longest, policy, values, len(others))
        cache.put(key, plan, plan.nbytes)
    out, lines = np.empty(plan.spec.shape, plan.spec.dtype), values.size // length
    plan.kernel.run(values, None, 0, lines, range(length), 0, _FROM_START, length, out, None)
    return out


def _suits_kernel(statistic: Statistic, dtype: DType, longest: int) -> bool:
    """A long series would need too long a rank table, and one pass is quicker for an extreme."""
    return (
        statistic.kernel_gives is not None
        and statistic.cache_key is not None
        and not statistic.is_one_pass
        and 0 < statistic.parameters.size * longest <= 5 * tuning.current.short_series
        and dtype.kind in "biuf"
        and dtype.metadata is None
        and dtype == kernel_type(dtype)
    )
