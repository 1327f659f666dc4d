"""Sigma clipping, by the rules of astropy's `sigma_clipped_stats`."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from ordstat._core.column import FLOAT64, INT64, Array, DType
from ordstat._engines.batch import Batch, Gaps
from ordstat._inputs.arguments import FAR, choice, finite_number, integer
from ordstat._statistics.counting import Count
from ordstat._statistics.spread import NORMAL_MAD, MedianAbsoluteDeviation
from ordstat._statistics.statistic import Field, Fields, Statistic

Spread: TypeAlias = Literal["std", "mad"]
_LEVELS = [1, 2, 4, 5]
"""The layers that lie among the values."""
_LONGEST = np.nextafter(2.0**63, 0)
"""The most ticks that a duration and a float can both hold."""


class SigmaClip(Statistic):
    """A layer for each field, all of one type."""

    title = "sigma_clip"
    parameters, parameters_lead = np.zeros(6), True
    needs = ("clipping",)
    counting_layers = 1

    def __init__(self, sigma: Any, maxiters: Any, spread: str) -> None:
        self._sigma = finite_number(sigma, "sigma")
        if not self._sigma:
            raise ValueError(f"sigma must be above 0, not {sigma!r}")
        self._rounds = FAR if maxiters is None else integer(maxiters, "maxiters", at_least=1)
        self._per_mad = (choice(spread, "spread", get_args(Spread)) == "mad") / NORMAL_MAD
        self.cache_key = self.title

    def fields(self) -> Fields:
        fields = {
            "count": Field(self, 0, like=Count(), convert=_as_counts),
            "mean": Field(self, 1),
            "median": Field(self, 2),
            "std": Field(self, 3, like=MedianAbsoluteDeviation()),
            "lower": Field(self, 4),
            "upper": Field(self, 5),
        }
        return Fields(fields, is_table=True)

    def result_type(self, dtype: DType) -> DType:
        if dtype.kind == "M":
            raise TypeError(f"sigma_clip takes numbers or durations, not {dtype}: subtract a time")
        return dtype if dtype.kind == "m" else FLOAT64

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        origins = batch.origins()
        found = batch.sigma_clipped(self._sigma, min(self._rounds, FAR), self._per_mad, origins).T
        if origins.any():
            found[_LEVELS] += origins
        if outs.dtype == FLOAT64:
            outs[...] = found
            return [False] * len(outs)
        outs[...] = np.clip(np.nan_to_num(found), -_LONGEST, _LONGEST).astype(INT64)
        return list(np.isnan(found))


def _as_counts(layer: Array) -> Array:
    """A span without an answer has kept no values."""
    counts = np.fmax(layer, np.zeros((), layer.dtype)).astype(INT64)
    return np.asarray(counts) if isinstance(counts, np.generic) else counts
