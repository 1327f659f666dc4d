"""Each row against the quantiles of its own span: clipped to two of them, or binned by many."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ordstat._core.column import INT64, UINT64, Array, Column, DType, as_ticks
from ordstat._engines.batch import Batch, Gaps, interpolate
from ordstat._engines.weighted import WeightedBatch
from ordstat._inputs.arguments import one_share
from ordstat._statistics.quantiles import Quantile, place_in
from ordstat._statistics.statistic import Place, Statistic, count_of_layers

_EDGES_AT_ONCE = 1 << 21
"""Of all the spans of a batch together, which bounds their memory."""


class _ByQuantiles(Statistic):
    is_of_row = takes_weights = True

    def __init__(self, q: Any, method: str) -> None:
        self._quantiles = Quantile(q, method)
        self.cache_key = self._quantiles.cache_key and (self.title, self._quantiles.cache_key)
        self.needs = self._quantiles.needs * min(len(q), 1000)

    def check_weights(self, *, are_whole: bool) -> None:
        self._quantiles.check_weights(are_whole=are_whole)


class Winsorize(_ByQuantiles):
    title = "winsorize"

    def __init__(self, lower: Any, upper: Any, method: str) -> None:
        lower = one_share(lower, "lower")
        upper = lower if upper is None else one_share(upper, "upper")
        if lower + upper > 1 or (lower < upper and math.isclose(lower + upper, 1)):
            raise ValueError(
                f"lower={lower} and upper={upper} are the shares that are clipped at each end, and "
                "leave nothing between them: winsorize(0.05) clips to the quantiles 0.05 and 0.95"
            )
        super().__init__([lower, max(lower, 1 - upper)], method)

    def result_type(self, dtype: DType) -> DType:
        return self._quantiles.result_type(dtype)

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        limits, own = np.empty((2, batch.size), outs.dtype), batch.own_rows()
        self._quantiles.answer(batch, self._quantiles.parameters.tolist(), limits)
        batch.clip_to_edges(limits, outs[0])
        return [own.mask is not None and _missing(own)]


class Qcut(_ByQuantiles):
    """A quantile is below one of its span's values exactly if the value at its lower rank is."""

    title = "qcut"
    gives = "counts"
    has_own_gaps = True

    def __init__(self, n: Any, method: str) -> None:
        self._bins = count_of_layers(n, "n", at_least=1)
        super().__init__(np.arange(1, self._bins) / self._bins, method)

    def result_type(self, dtype: DType) -> DType:
        return INT64

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        own, qs, method = batch.own_rows(), self._quantiles.parameters, self._quantiles.method
        # A row of weight 0 can lie between two ranks, and a quantile beside an infinity is that.
        needs_both = isinstance(batch, WeightedBatch) or (
            batch.dtype.kind == "f" and bool((own.values == np.inf).any())
        )
        outs[0], together = 0, max(1, _EDGES_AT_ONCE // batch.size)
        for first in range(0, len(qs), together):
            some = qs[first : first + together].tolist()
            places = [self._without_rounding(place_in(batch, q, method)) for q in some]
            batch.count_edges_below(_edges(batch, places, needs_both=needs_both), outs[0])
        return [_missing(own)]

    def _without_rounding(self, place: Place) -> Place:
        """A true place is a multiple of 1 / (24 n). One that is nearly whole is therefore whole."""
        if place.is_one_rank() or not isinstance(place.low, int | np.ndarray):
            return place
        is_up, is_down = (x < 1 / (48 * self._bins) for x in (1 - place.fraction, place.fraction))
        fraction = np.where(is_up | is_down, 0.0, place.fraction)
        low, high = place.low + is_up, place.high - (is_down & (place.high > place.low))
        return Place(low, high, fraction if fraction.ndim else float(fraction))


def _missing(own: Column) -> Gaps:
    return own.has_missing() and own.missing()


def _edges(batch: Batch, places: list[Place], *, needs_both: bool) -> Array:
    """For each place and span, a value of the span's type that its rows exceed as they do it."""
    if not needs_both:
        edges = np.empty((len(places), batch.size), batch.dtype)
        batch.values([place.low for place in places], list(edges))
        return edges
    sides = np.empty((2 * len(places), batch.size), batch.dtype)
    batch.values([rank for place in places for rank in place[:2]], list(sides))
    return np.array(list(map(_floor_between, sides[::2], sides[1::2], (x[2] for x in places))))


def _floor_between(low: Array, high: Array, fraction: float | Array) -> Array:
    """An interpolated value, rounded so that it stays under a finite `high` that is above `low`."""
    if low.dtype.kind != "f":
        start, stop = (as_ticks(side).astype(UINT64) for side in (low, high))
        ticks: Array = start + ((stop - start) * fraction).astype(UINT64)
        return ticks.astype(as_ticks(low).dtype).view(low.dtype)
    interpolate(low, high, fraction, edges := np.empty_like(low))
    with np.errstate(over="ignore"):
        under = np.maximum(low, np.nextafter(high, -np.inf))
    return np.fmin(edges, np.where(high == np.inf, high, under), out=edges)
