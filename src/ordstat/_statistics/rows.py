"""Each row against the quantiles of its own span: clipped to two of them, or binned by many."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

import numpy as np

from ordstat._core.column import INT64, Array, Column, DType, as_ticks
from ordstat._engines.batch import Batch, Gaps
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
        has_weightless = own.weights is not None and not own.weights.all()
        are_floats = batch.dtype.kind == "f"
        needs_both = has_weightless or (are_floats and bool((own.values == np.inf).any()))
        outs[0], together = 0, max(1, _EDGES_AT_ONCE // batch.size)
        for first in range(0, len(qs), together):
            some = qs[first : first + together].tolist()
            places = [self._without_rounding(place_in(batch, q, method)) for q in some]
            lows, highs = _sides(batch, places, both=needs_both)
            if needs_both and are_floats:  # a quantile beside an infinity is that
                lows = np.where(highs == np.inf, highs, lows)
            batch.count_edges_below(np.ascontiguousarray(lows), outs[0])
            for place, low, high in zip(places, lows, highs, strict=True) if has_weightless else ():
                self._discount(own, Place(*map(batch.for_rows, (low, high, place[2]))), outs[0])
        return [_missing(own)]

    def _discount(self, own: Column, values: Place, out: Array) -> None:
        """A row of weight 0 can lie between two ranks' values, and not above their quantile."""
        low, high, fraction = values
        *each, fraction = np.broadcast_arrays(*map(as_ticks, (low, own.values, high)), fraction)
        is_between = (each[0] < each[1]) & (each[1] < each[2]) & (each[0] > -np.inf)
        for row in np.flatnonzero(is_between):
            start, value, stop = (Fraction(x[row].item()) for x in each)
            share = Fraction(round(fraction[row] * 24 * self._bins), 24 * self._bins)
            out[row] -= value <= start + share * (stop - start)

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


def _sides(batch: Batch, places: list[Place], *, both: bool) -> tuple[Array, Array]:
    """For each place and span, the value at its lower rank; and the higher one, or that again."""
    ranks = [rank for place in places for rank in place[: 1 + both]]
    batch.values(ranks, list(sides := np.empty((len(ranks), batch.size), batch.dtype)))
    return (sides[::2], sides[1::2]) if both else (sides, sides)
