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
from ordstat._statistics.quantiles import Median
from ordstat._statistics.spread import NORMAL_MAD, MedianAbsoluteDeviation, as_mad
from ordstat._statistics.statistic import Field, Fields, Statistic
from ordstat._time.durations import is_duration_type, seconds_in, tick_of

NORMAL_SCALE = round(1 / NORMAL_MAD, 4)
"""Hampel's test takes a standard deviation to be so many MADs: 1.4826, as it was published."""
_EXACT = 2**51
"""Up to this size, floats hold twice the difference of two integers."""


class RobustZScore(Statistic):
    title = cache_key = "robust_zscore"
    gives, is_of_row = "ranks", True
    needs = ("deviations",)

    def result_type(self, dtype: DType) -> DType:
        return FLOAT64

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        (low, high), own, scores = batch.middles(), batch.own_rows(), outs[0]
        with np.errstate(all="ignore"):
            if batch.dtype.kind == "f":
                medians = _medians(batch, low.astype(FLOAT64), high.astype(FLOAT64), FLOAT64)
                # Less -0.0, either zero is 0.0. An infinity is also 0 from itself.
                rows = batch.for_rows(np.where(medians == 0, -0.0, medians))
                np.subtract(own.values, rows, out=scores)
                if np.isinf(medians).any():
                    scores[own.values == rows] = 0
            else:
                _twice_the_difference(batch, own.values, out=scores)
            scores /= batch.for_rows(batch.deviations() / NORMAL_MAD)
        if own.mask is not None or batch.dtype.kind in "mM":
            np.copyto(scores, np.nan, where=own.missing())
        return [False]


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
        median[:] = _medians(batch, *batch.middles(), median.dtype)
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
                distances = _twice_the_difference(batch, own, out=np.empty(batch.size))
                verdict[:] = np.abs(distances, out=distances) > limits
        return [False] * 3


def _medians(batch: Batch, low: Array, high: Array, dtype: DType) -> Array:
    medians = np.empty(batch.size, dtype)
    interpolate(low, high, 0.5 * (batch.counts % 2 == 0), medians)
    return medians


def _twice_the_difference(batch: Batch, own: Array, *, out: Array) -> Array:
    """Of whole numbers from their median. They are subtracted before anything is rounded."""
    low, high = batch.middles()
    if own.dtype.kind in "biu" and all(
        int(x.min()) > -_EXACT and int(x.max()) < _EXACT for x in (own, low, high)
    ):
        np.multiply(own, 2.0, out=out)
        out -= batch.for_rows(np.add(low, high, dtype=FLOAT64))
        return out
    low, high = batch.for_rows(low), batch.for_rows(high)
    is_under = own <= low
    own, low, high = (x.astype(INT64, copy=False).view(UINT64) for x in (own, low, high))
    np.add(2.0 * np.where(is_under, low - own, own - high), high - low, out=out)
    return np.negative(out, out=out, where=is_under & (out > 0))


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
