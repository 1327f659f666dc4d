"""How far a row lies from the median of its span, in MADs: as a score, or as Hampel's test."""

from __future__ import annotations

from typing import Any

import numpy as np

from ordstat._engines.batch import Batch, Gaps, interpolate
from ordstat._statistics.quantiles import Median, place_of
from ordstat._statistics.spread import NORMAL_MAD, MedianAbsoluteDeviation, as_mad
from ordstat._statistics.statistic import Result, Statistic
from ordstat._values.arguments import finite_number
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
from ordstat._values.durations import is_duration_type, seconds_in, tick_of
from ordstat._values.errors import about
from ordstat._values.foreign import is_quantity
from ordstat._values.reading import as_distance, read_values
from ordstat._values.units import Unit

NORMAL_SCALE = 1.4826
"""A normal distribution's standard deviation is this many times its MAD."""


class RobustZScore(Statistic):
    title = key = "robust_zscore"
    gives = "ranks"
    needs = ("deviations",)

    def result_type(self, dtype: DType) -> DType:
        return FLOAT64

    def answer(self, batch: Batch, parameters: list[Any], outs: list[Array]) -> list[Gaps]:
        low, high, fraction = _middle_values(batch)
        own, deviations, (scores,) = batch.own_rows(), batch.deviations(), outs
        with np.errstate(all="ignore"):
            if batch.dtype.kind == "f":
                interpolate(low.astype(FLOAT64), high.astype(FLOAT64), fraction, scores)
                distances = np.where(own.values == scores, 0, own.values - scores)
            else:
                distances = _twice_the_distance(own.values, low, high)
                distances[(own.values <= low) & (distances > 0)] *= -1
            np.divide(distances, deviations / NORMAL_MAD, out=scores)
        return [own.missing()]


class Hampel(Statistic):
    """Three layers in the median's type: the median, the MAD, and 1 for an outlier or else 0."""

    gives = "outliers"
    needs = ("deviations",)
    parameters = np.arange(3)
    parameters_lead = True

    def __init__(self, n_sigmas: Any, min_mad: Any = 0) -> None:
        self._n_sigmas, self.scale = n_sigmas, finite_number(n_sigmas, "n_sigmas") * NORMAL_SCALE
        self._given, self._is_duration = min_mad, is_duration_type(min_mad)
        self.min_mad = seconds_in(min_mad, "min_mad") if self._is_duration else min_mad
        if is_quantity(min_mad):
            self.min_mad = read_values(min_mad, "min_mad").values[()]
        finite_number(self.min_mad, "min_mad")
        self.key = "hampel", self._is_duration, not self.min_mad

    def for_unit(self, unit: Unit | None) -> Hampel:
        """The same test of values in this unit."""
        return Hampel(self._n_sigmas, as_distance(self._given, unit, "min_mad"))

    def fields(self) -> tuple[Statistic, ...]:
        """For each result of `split_layers`, a statistic whose answers are of its kind."""
        return Median(), self, Median(), MedianAbsoluteDeviation()

    def result_type(self, dtype: DType) -> DType:
        if self.min_mad and self._is_duration != (dtype.kind in "mM"):
            wanted = "a number" if self._is_duration else "a duration"
            message = f"min_mad={self._given!r} must be {wanted}, since the values are {dtype}"
            raise about(TypeError(message), "min_mad")
        return interpolated_type(dtype)

    def answer(self, batch: Batch, parameters: list[Any], outs: list[Array]) -> list[Gaps]:
        median, mad, verdict = outs
        low, high, fraction = _middle_values(batch)
        interpolate(low, high, fraction, median)
        own, deviations = batch.own_rows().values, batch.deviations()
        least = (
            self.min_mad / tick_of(batch.dtype, "values")
            if self._is_duration and self.min_mad
            else self.min_mad
        )
        with np.errstate(over="ignore", invalid="ignore"):
            mad[:] = as_mad(deviations, batch.dtype)
            if batch.dtype.kind == "f":
                distances = np.subtract(own, median, dtype=FLOAT64)
                limits = np.maximum(mad, float(least), out=deviations, dtype=FLOAT64)
                limits *= self.scale
                verdict[:] = np.abs(distances, out=distances) > limits
            else:
                limits = self.scale * np.maximum(deviations, 2 * float(least))
                verdict[:] = _twice_the_distance(own, low, high) > limits
        return [False] * 3


def _middle_values(batch: Batch) -> tuple[Array, Array, float | Array]:
    """The values on either side of each median, and how far it lies from one to the other."""
    place = place_of(batch.counts, 0.5, "linear")
    low, high = (np.empty(batch.size, batch.dtype) for _ in range(2))
    if place.is_one_rank():
        batch.values([place.low], [high := low])
    else:
        batch.values([place.low, place.high], [low, high])
    return low, high, place.fraction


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
