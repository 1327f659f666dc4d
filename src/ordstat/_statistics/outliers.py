"""How far a row lies from the median of its span, in MADs: as a score, or as Hampel's test."""

from __future__ import annotations

from typing import Any

import numpy as np

from ordstat._adapters import is_quantity
from ordstat._core.column import (
    FLOAT64,
    INT64,
    UINT64,
    Array,
    Column,
    DType,
    Measure,
    difference_type,
    gap_mark,
    interpolated_type,
)
from ordstat._core.errors import bad_type
from ordstat._core.units import Unit
from ordstat._engines.batch import Batch, Gaps, interpolate
from ordstat._inputs.arguments import finite_number
from ordstat._inputs.reading import as_distance, read_values
from ordstat._statistics.quantiles import Median, place_of
from ordstat._statistics.spread import NORMAL_MAD, MedianAbsoluteDeviation, as_mad
from ordstat._statistics.statistic import Field, Fields, Statistic
from ordstat._time.durations import is_duration_type, seconds_in, tick_of

NORMAL_SCALE = round(1 / NORMAL_MAD, 4)
"""Hampel's test takes a standard deviation to be so many MADs: 1.4826, as it was published."""


class RobustZScore(Statistic):
    title = cache_key = "robust_zscore"
    gives = "ranks"
    needs = ("deviations",)

    def result_type(self, dtype: DType) -> DType:
        return FLOAT64

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        low, high, fraction = _middle_values(batch)
        own, deviations, scores = batch.own_rows(), batch.deviations(), outs[0]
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
    parameters_lead = True

    def __init__(self, n_sigmas: Any, min_mad: Any = 0) -> None:
        self._scale, self._min_mad = finite_number(n_sigmas, "n_sigmas") * NORMAL_SCALE, min_mad
        number: Any
        if is_duration_type(min_mad):
            number = seconds_in(min_mad, "min_mad")
        else:
            number = read_values(min_mad, "min_mad").values[()] if is_quantity(min_mad) else min_mad
        self._is_zero = not finite_number(number, "min_mad")
        self.cache_key = "hampel" if self._is_zero and not is_quantity(min_mad) else None

    def fields(self) -> Fields:
        median, mad = Median(), MedianAbsoluteDeviation()
        fields = {
            "cleaned": Field(self, derive=_cleaned, like=median),
            "outliers": Field(self, derive=_outliers),
            "median": Field(self, layer=0, like=median),
            "mad": Field(self, derive=_mad, like=mad),
        }
        return Fields(fields, is_table=False)

    def result_type(self, dtype: DType) -> DType:
        return interpolated_type(dtype)

    def parameters_for(self, dtype: DType, measure: Measure) -> Array:
        """For each layer, `min_mad` in the unit or the ticks of the values."""
        least = as_distance(
            self._min_mad, measure if isinstance(measure, Unit) else None, "min_mad"
        )
        if self._is_zero:
            return np.zeros(3)
        if (is_duration := is_duration_type(least)) != (dtype.kind in "mM"):
            wanted = "a number" if is_duration else "a duration"
            message = f"min_mad={self._min_mad!r} must be {wanted}, since the values are {dtype}"
            raise bad_type(message, "min_mad")
        least = seconds_in(least, "min_mad") / tick_of(dtype, "values") if is_duration else least
        return np.full(3, float(least))

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        (median, mad, verdict), least = outs, parameters[0]
        low, high, fraction = _middle_values(batch)
        interpolate(low, high, fraction, median)
        own, deviations = batch.own_rows().values, batch.deviations()
        with np.errstate(over="ignore", invalid="ignore"):
            mad[:] = as_mad(deviations, batch.dtype)
            if batch.dtype.kind == "f":
                distances = np.subtract(own, median, dtype=FLOAT64)
                limits = np.maximum(mad, least, out=deviations, dtype=FLOAT64)
                limits *= self._scale
                verdict[:] = np.abs(distances, out=distances) > limits
            else:
                limits = self._scale * np.maximum(deviations, 2 * least)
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


def _outliers(column: Column, layers: Array) -> Array:
    outliers: Array = layers[2] == np.ones((), INT64).astype(layers.dtype)
    return outliers & ~column.missing() if column.has_missing() else outliers


def _cleaned(column: Column, layers: Array) -> Array:
    values = column.values.astype(layers.dtype, copy=False)
    if column.mask is not None:
        values = np.where(column.mask, gap_mark(layers.dtype), values)
    return np.where(_outliers(column, layers), layers[0], values)


def _mad(column: Column, layers: Array) -> Array:
    mad: Array = layers[1].view(difference_type(layers.dtype))
    return mad
