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
        places = [place_of(batch.counts, q, self.method) for q in parameters]
        ranks: list[Whole] = []
        neighbours: list[list[Array]] = []
        for place, out in zip(places, outs, strict=True):
            wanted = [place.low] if place.is_one_rank() else [place.low, place.high]
            in_place = place.is_one_rank() and out.dtype == batch.dtype
            neighbours.append(
                [out if in_place else np.empty(batch.size, batch.dtype) for _ in wanted]
            )
            ranks += wanted
        batch.values(ranks, [found for pair in neighbours for found in pair])
        for place, pair, out in zip(places, neighbours, outs, strict=True):
            if len(pair) == 2:
                interpolate(pair[0], pair[1], place.fraction, out)
            elif pair[0] is not out:
                out[:] = pair[0]
        return [batch.counts == 0] * len(outs)
