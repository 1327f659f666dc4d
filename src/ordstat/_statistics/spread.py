"""How far apart a span's values lie."""

from __future__ import annotations

from typing import Any

import numpy as np

from ordstat._core.column import FLOAT64, INT64, UINT64, Array, DType, Mask, difference_type
from ordstat._engines.batch import Batch, Gaps, interpolate
from ordstat._engines.weighted import WeightedBatch
from ordstat._inputs.arguments import choice, finite_number
from ordstat._statistics.quantiles import place_among, place_in
from ordstat._statistics.statistic import Place, Statistic
from ordstat._statistics.sums import TooLargeError

NORMAL_MAD = 0.6744897501960817
"""The MAD of a normal distribution, in standard deviations."""
_QUARTILES = 0.25, 0.75


class _Spread(Statistic):
    takes_weights = is_distance = True

    def result_type(self, dtype: DType) -> DType:
        return difference_type(dtype)


class MedianAbsoluteDeviation(_Spread):
    needs = ("deviations",)
    cache_key = "mad"

    def __init__(self, scale: Any = 1.0) -> None:
        is_normal = isinstance(scale, str) and choice(scale, "scale", ["normal"])
        self.scale = NORMAL_MAD if is_normal else finite_number(scale, "scale")
        if not self.scale:
            raise ValueError(f"scale must be above 0, not {scale!r}")

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        deviations, empty = batch.deviations(), batch.counts == 0
        with np.errstate(over="ignore", invalid="ignore"):
            if self.scale == 1:
                outs[0][:] = as_mad(deviations, batch.dtype)
                return [empty]
            scaled = (deviations if batch.dtype.kind == "f" else deviations / 2) / self.scale
            if batch.dtype.kind in "mM":
                _require_fit(scaled >= 2**63, batch.gaps | empty, "a scaled MAD", outs[0])
                scaled = scaled.astype(INT64)
            outs[0][:] = scaled
        return [empty]


def _require_fit(too_large: Mask, gaps: Gaps, what: str, out: Array) -> None:
    if (too_large & ~np.asarray(gaps)).any():
        raise TooLargeError(f"{what} does not fit in {out.dtype}")


def as_mad(deviations: Array, dtype: DType) -> Array:
    """What `Batch.deviations` found, no longer doubled. Times are rounded down."""
    if dtype.kind == "f":
        return deviations
    return deviations // 2 if dtype.kind in "mM" else deviations / 2


class InterquartileRange(_Spread):
    needs = ("select",) * 4
    cache_key = "iqr"

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        out = outs[0]
        self._find(batch, *(place_in(batch, q, "linear") for q in _QUARTILES), out=out)
        repeats = batch.repeats_where_whole() if isinstance(batch, WeightedBatch) else None
        if repeats is not None:  # a fractional weight in another span must not change these
            places = (place_among(repeats, q, "linear") for q in _QUARTILES)
            self._find(batch, *places, out=(linear := np.empty_like(out)))
            np.copyto(out, linear, where=repeats > 0)
        return [batch.counts == 0]

    def _find(self, batch: Batch, first: Place, third: Place, *, out: Array) -> None:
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
        if is_time:
            ticks = np.subtract(high.view(INT64), low.view(INT64), out=out.view(INT64))
            _require_fit(ticks < 0, batch.gaps | (batch.counts == 0), "an interquartile range", out)
        else:
            with np.errstate(over="ignore", invalid="ignore"):
                out[:] = np.where(high == low, 0, high - low)
