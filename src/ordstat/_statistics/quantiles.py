"""Quantiles: where one lies among n ordered values, by each of NumPy's 13 methods.

The methods are those of Hyndman and Fan, "Sample Quantiles in Statistical Packages" (1996), and
four variants of the linear one. Each formula keeps NumPy's order of operations, because rounding
decides the rank when a place falls next to a whole number.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np

from ordstat._core.column import INT64, Array, DType, Integers, interpolated_type
from ordstat._engines.batch import Batch, Gaps
from ordstat._engines.block import IntOrArray
from ordstat._engines.weighted import Share, WeightedBatch
from ordstat._inputs.arguments import choice, flag, shares
from ordstat._statistics.statistic import Place, Statistic

PickingMethod: TypeAlias = Literal[
    "lower", "higher", "nearest", "inverted_cdf", "closest_observation"
]
Method: TypeAlias = Literal[
    PickingMethod,
    "linear",
    "midpoint",
    "averaged_inverted_cdf",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "median_unbiased",
    "normal_unbiased",
]
Formula: TypeAlias = Callable[[Any, Any], Any]
"""From counts and q to a place, which counts from 0 and may lie between two ranks."""
_Rounding: TypeAlias = Callable[[Any], Any]


def _plotting_position(alpha: float, beta: float) -> Formula:
    return lambda n, q: n * q + (alpha + q * (1 - alpha - beta)) - 1


def _formulas(
    floor: _Rounding, ceil: _Rounding, nearest: _Rounding
) -> tuple[dict[str, Formula], dict[str, Formula]]:
    """The methods that interpolate, and those that pick an element."""

    def closest_observation(n: Any, q: Any) -> Any:
        place = n * q - 1 - 0.5
        return floor(place) + (place % 2 != 1)

    return {
        "linear": lambda n, q: (n - 1) * q,
        "midpoint": lambda n, q: (floor((n - 1) * q) + ceil((n - 1) * q)) / 2,
        "averaged_inverted_cdf": lambda n, q: ceil(n * q - 1) + ((n * q - 1) % 1 == 0) / 2,
        "interpolated_inverted_cdf": _plotting_position(0, 1),
        "hazen": _plotting_position(0.5, 0.5),
        "weibull": _plotting_position(0, 0),
        "median_unbiased": _plotting_position(1 / 3, 1 / 3),
        "normal_unbiased": _plotting_position(3 / 8, 3 / 8),
    }, {
        "lower": lambda n, q: floor((n - 1) * q),
        "higher": lambda n, q: ceil((n - 1) * q),
        "nearest": lambda n, q: nearest((n - 1) * q),
        "inverted_cdf": lambda n, q: ceil(n * q - 1),
        "closest_observation": closest_observation,
    }


_INTERPOLATING, PICKING = _formulas(np.floor, np.ceil, np.around)
METHODS = _INTERPOLATING | PICKING
INTERPOLATING_IN_ONE, PICKING_IN_ONE = _formulas(math.floor, math.ceil, round)
"""The formulas for one count and one q, where NumPy's functions would take most of the time."""
_SCALE_FREE = ("inverted_cdf", "averaged_inverted_cdf")
"""The methods whose answers stay the same if all weights are doubled."""


class Quantile(Statistic):
    """Any number of quantiles, by a method that either picks an element or interpolates."""

    name = "q"
    takes_weights = True

    def __init__(
        self, q: Any, method: str, *, position: bool = False, per_span: bool = False
    ) -> None:
        self.parameters_lead = not flag(per_span, "per_span")
        self.method = choice(method, "method", METHODS)
        self.interpolates = method not in PICKING
        if position and self.interpolates:
            raise ValueError(
                f"method={method!r} can fall between two elements, so it has no position; "
                f"use one of {', '.join(PICKING)}"
            )
        self.parameters = shares(q, "q")
        self.gives = "positions" if position else "values"
        self.kernel_gives = "interpolated" if self.interpolates else self.gives
        self.needs = ("select", "select") if self.interpolates else ("select",)
        self.cache_key = self._cache_key_of(method, position, per_span)
        is_few = 0 < self.parameters.size <= 1 + self.parameters_lead
        self.is_one_pass = is_few and {*self.parameters.ravel().tolist()} <= {0, 1}

    @staticmethod
    def extreme(highest: bool, *, position: bool = False) -> Quantile:
        return Quantile(float(highest), "inverted_cdf", position=position)

    def check_weights(self, *, are_whole: bool) -> None:
        if not are_whole and self.method not in _SCALE_FREE:
            raise ValueError(
                f"method={self.method!r} takes weights as repetitions, so they must be whole; "
                "for others use inverted_cdf or averaged_inverted_cdf, which ignore their scale"
            )

    def result_type(self, dtype: DType) -> DType:
        if self.gives == "positions":
            return INT64
        return interpolated_type(dtype) if self.interpolates else dtype

    def place(self, counts: IntOrArray, parameter: Any) -> tuple[Place, Gaps]:
        return place_of(counts, parameter, self.method), counts == 0

    def place_in(self, batch: Batch, parameter: Any) -> tuple[Place, Gaps]:
        return place_in(batch, parameter, self.method), batch.counts == 0

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        """With weights, each layer would take a pass over the rows. So they are asked as one."""
        layers = len(parameters)
        has_layers = layers > 1 and isinstance(parameters[0], float)
        if not (
            has_layers and isinstance(batch, WeightedBatch) and batch.is_worth_repeating(layers)
        ):
            return super().answer(batch, parameters, outs)
        q, found = self.parameters.ravel(), np.empty((1, outs.size), outs.dtype)
        super().answer(batch.repeated(q), [np.tile(q, batch.size)], found)
        outs[...] = found.reshape(batch.size, layers).T
        gaps = batch.counts == 0
        return [gaps if np.count_nonzero(gaps) else False] * layers

    def share(self, parameter: Any) -> float:
        return float(parameter)

    def needs_places(self, parameter: Any) -> bool:
        return parameter not in (0, 1)


class Median(Quantile):
    """Two methods agree on it, so it works with any weights."""

    def __init__(self) -> None:
        super().__init__(0.5, "linear")

    def check_weights(self, *, are_whole: bool) -> None:
        pass


def place_in(batch: Batch, q: float | Array, method: str) -> Place:
    """The place of a quantile. Weights that are not whole go by one of the scale-free methods."""
    if not isinstance(batch, WeightedBatch):
        return place_of(batch.counts, q, method)
    is_median = method == "linear" and np.all(q == 0.5)
    if batch.are_whole and method not in _SCALE_FREE and not is_median:
        return place_of(batch.repeats(), q, method)
    low = Share(q)
    return Place(low, low) if method == "inverted_cdf" else Place(low, Share(q, exceeds=True), 0.5)


def place_among(repeats: Integers, q: float, method: str) -> Place:
    """The place of a quantile among so many repeats, as shares in the middle of the two nearest."""
    low, high, fraction = place_of(repeats, q, method)
    totals = np.maximum(repeats, 1)
    return Place(Share((low + 0.5) / totals), Share((high + 0.5) / totals), fraction)


def place_of(counts: IntOrArray, q: float | Array, method: str) -> Place:
    """The place of a quantile in spans with so many values. An empty span gets rank 0."""
    if not isinstance(q, float):
        return _places(counts, q, method)
    if isinstance(counts, int):
        return _place_in_one(counts, q, method)
    fewest, most = int(counts.min()), int(counts.max())
    if 4 * (most - fewest) > len(counts):
        return _places(counts, q, method)
    # Few counts occur, so work each out once.
    table = _places(np.arange(fewest, most + 1), q, method)
    rows = counts - fewest
    low = np.take(table.low, rows, mode="clip")
    if table.is_one_rank():
        return Place(low, low, 0.0)
    return Place(
        low, np.take(table.high, rows, mode="clip"), np.take(table.fraction, rows, mode="clip")
    )


@lru_cache(maxsize=1024)
def _place_in_one(count: int, q: float, method: str) -> Place:
    low, _, fraction = _places(count, q, method)
    rank = int(low)
    return Place(rank, rank + 1 if fraction else rank, float(fraction))


def _places(counts: IntOrArray, q: float | Array, method: str) -> Place:
    place = np.maximum(np.minimum(METHODS[method](counts, q), counts - 1), 0)
    low = place.astype(np.int64)
    fraction = place - low
    return (
        Place(low, low + (fraction > 0), fraction)
        if np.count_nonzero(fraction)
        else Place(low, low, 0.0)
    )
