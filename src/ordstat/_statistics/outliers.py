"""Hampel's test: a value is an outlier if it lies far from its window's median."""

from __future__ import annotations

import math
from numbers import Real
from typing import Any

import numpy as np

from ordstat._engines.batch import Batch, Gaps, interpolate
from ordstat._statistics.quantiles import place_of
from ordstat._statistics.spread import as_mad
from ordstat._statistics.statistic import Result, Statistic
from ordstat._values.arguments import as_float
from ordstat._values.column import (
    FLOAT64,
    INT64,
    UINT64,
    Array,
    Column,
    DType,
    difference_type,
    gap_mark,
    interpolated_type,
)
from ordstat._values.errors import about

NORMAL_SCALE = 1.4826
"""A normal distribution's standard deviation is this many times its MAD."""


class Hampel(Statistic):
    """Three layers in the median's type: the median, the MAD, and 1 for an outlier or else 0."""

    gives = "outliers"
    needs = ("deviations",)
    key = "hampel"
    parameters = np.arange(3)
    parameters_lead = True

    def __init__(self, n_sigmas: Any) -> None:
        if isinstance(n_sigmas, bool) or not isinstance(n_sigmas, Real):
            raise TypeError(f"n_sigmas must be a number, not {n_sigmas!r}")
        if not 0 <= as_float(n_sigmas) < math.inf:
            message = f"n_sigmas must be finite and at least 0, not {n_sigmas!r}"
            raise about(ValueError(message), "n_sigmas")
        self.scale = float(n_sigmas) * NORMAL_SCALE

    def result_type(self, dtype: DType) -> DType:
        return interpolated_type(dtype)

    def answer(self, batch: Batch, parameters: list[Any], outs: list[Array]) -> list[Gaps]:
        median, mad, verdict = outs
        place = place_of(batch.counts, 0.5, "linear")
        low, high = (np.empty(batch.size, batch.dtype) for _ in range(2))
        if place.is_one_rank():
            batch.values([place.low], [high := low])
        else:
            batch.values([place.low, place.high], [low, high])
        interpolate(low, high, place.fraction, median)
        own, deviations = batch.own_values(), batch.deviations()
        with np.errstate(over="ignore", invalid="ignore"):
            mad[:] = as_mad(deviations, batch.dtype)
            if batch.dtype.kind == "f":
                distances = np.subtract(own, median, dtype=FLOAT64)
                limits = np.multiply(mad, self.scale, out=deviations, dtype=FLOAT64)
                verdict[:] = np.abs(distances, out=distances) > limits
            else:
                verdict[:] = _twice_the_distance(own, low, high) > self.scale * deviations
        return [False] * 3


def _twice_the_distance(own: Array, low: Array, high: Array) -> Array:
    """From the median of whole numbers. They are subtracted before anything is rounded."""
    is_under = own <= low
    own, low, high = (x.astype(INT64, copy=False).view(UINT64) for x in (own, low, high))
    return np.asarray(2.0 * np.where(is_under, low - own, own - high) + (high - low))


def split_layers(column: Column, layers: Any) -> tuple[Result, Result, Result, Result]:
    """The cleaned values, the outliers, the medians and the MADs, from `Hampel`'s answers."""
    median, mad, verdict = layers
    outliers = verdict == np.ones((), INT64).astype(verdict.dtype)
    values = column.values.astype(median.dtype, copy=False)
    if column.mask is not None:
        values = np.where(column.mask, gap_mark(median.dtype), values)
    if column.has_missing():
        outliers &= ~column.missing()
    cleaned = np.where(outliers, median, values)
    mad = mad.view(difference_type(mad.dtype))
    return Result(cleaned), Result(outliers), Result(median), Result(mad)
