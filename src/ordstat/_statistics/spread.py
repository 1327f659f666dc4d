"""How far apart a span's values lie."""

from __future__ import annotations

from typing import Any

import numpy as np

from ordstat._engines.batch import Batch, Gaps, interpolate
from ordstat._statistics.quantiles import place_of
from ordstat._statistics.statistic import Statistic
from ordstat._statistics.sums import TooLargeError
from ordstat._values.column import FLOAT64, INT64, UINT64, Array, DType, difference_type


class _Spread(Statistic):
    def result_type(self, dtype: DType) -> DType:
        return difference_type(dtype)


class MedianAbsoluteDeviation(_Spread):
    needs = ("deviations",)
    key = "mad"

    def answer(self, batch: Batch, parameters: list[Any], outs: list[Array]) -> list[Gaps]:
        with np.errstate(over="ignore"):
            outs[0][:] = as_mad(batch.deviations(), batch.dtype)
        return [batch.counts == 0]


def as_mad(deviations: Array, dtype: DType) -> Array:
    """What `Batch.deviations` found, no longer doubled. Times are rounded down."""
    if dtype.kind == "f":
        return deviations
    return deviations // 2 if dtype.kind in "mM" else deviations / 2


class InterquartileRange(_Spread):
    needs = ("select",) * 4
    key = "iqr"

    def answer(self, batch: Batch, parameters: list[Any], outs: list[Array]) -> list[Gaps]:
        first, third = (place_of(batch.counts, q, "linear") for q in (0.25, 0.75))
        found = [np.empty(batch.size, batch.dtype) for _ in range(4)]
        batch.values([first.low, first.high, third.low, third.high], found)
        if batch.dtype.kind in "biu":
            # Measured from the lowest of the four, large integers lose nothing as floats.
            found = [values.astype(UINT64) - found[0].astype(UINT64) for values in found]
        elif batch.dtype.kind == "f":
            found = [values.astype(FLOAT64, copy=False) for values in found]
        is_time = batch.dtype.kind in "mM"
        low, high = (np.empty(batch.size, batch.dtype if is_time else FLOAT64) for _ in range(2))
        interpolate(found[0], found[1], first.fraction, low)
        interpolate(found[2], found[3], third.fraction, high)
        empty = batch.counts == 0
        if is_time:
            ticks = np.subtract(high.view(INT64), low.view(INT64), out=outs[0].view(INT64))
            if ((ticks < 0) & ~np.asarray(batch.gaps | empty)).any():
                raise TooLargeError(f"an interquartile range does not fit in {outs[0].dtype}")
        else:
            with np.errstate(over="ignore", invalid="ignore"):
                outs[0][:] = np.where(high == low, 0, high - low)
        return [empty]
