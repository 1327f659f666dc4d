"""Quantiles, any number of them in one pass."""

from __future__ import annotations

from typing import Any

import numpy as np

from ordstat._engines.batch import Batch, Gaps, Whole, interpolate
from ordstat._statistics.quantile_methods import METHODS, PICKING, place_of
from ordstat._statistics.selecting import Selection
from ordstat._statistics.statistic import Statistic
from ordstat._values.arguments import choice, shares
from ordstat._values.column import Array, DType, interpolated_type


def quantile(q: Any, method: str) -> Statistic:
    """The statistic for a method, which either picks an element or interpolates."""
    picks = choice(method, "method", METHODS) in PICKING
    return PickedQuantile(q, method) if picks else InterpolatedQuantile(q, method)


class _Quantile(Statistic):
    name = "q"
    parameters_lead = True

    def __init__(self, q: Any, method: str) -> None:
        self.parameters = shares(q, "q")
        self.method = method


class PickedQuantile(_Quantile, Selection):
    def __init__(self, q: Any, method: str, *, position: bool = False) -> None:
        if choice(method, "method", METHODS) not in PICKING:
            raise ValueError(
                f"method={method!r} can fall between two elements, so it has no position; "
                f"use one of {', '.join(PICKING)}"
            )
        super().__init__(q, method)
        self.gives_positions = position

    def rank(self, counts: Whole, parameter: Any) -> tuple[Whole, Gaps]:
        return place_of(counts, parameter, self.method).low, counts == 0


class InterpolatedQuantile(_Quantile):
    def result_type(self, dtype: DType) -> DType:
        return interpolated_type(dtype)

    def answer(self, batch: Batch, parameters: list[Any], outs: list[Array]) -> list[Gaps]:
        ranks: list[Whole] = []
        found: list[Array] = []
        pending = []
        for layer, q in enumerate(parameters):
            place, out = place_of(batch.counts, q, self.method), outs[layer]
            is_final = place.is_one_rank() and out.dtype == batch.dtype
            low = high = out if is_final else np.empty(batch.size, batch.dtype)
            ranks.append(place.low)
            found.append(low)
            if not place.is_one_rank():
                high = np.empty(batch.size, batch.dtype)
                ranks.append(place.high)
                found.append(high)
            if not is_final:
                pending.append((low, high, place.fraction, out))
        batch.values(ranks, found)
        for low, high, fraction, out in pending:
            interpolate(low, high, fraction, out)
        return [batch.counts == 0] * len(outs)
