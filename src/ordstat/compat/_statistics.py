"""Statistics as the other libraries define them, where that is not as ordstat does."""

from __future__ import annotations

from typing import Any

import numpy as np

from ordstat._engines import native
from ordstat._engines.batch import Batch, Gaps, interpolate
from ordstat._engines.block import IntOrArray
from ordstat._engines.weighted import WeightedBatch
from ordstat._statistics.counting import Rank
from ordstat._statistics.quantiles import Median, Quantile, place_of
from ordstat._statistics.statistic import Place, Statistic
from ordstat._values.column import FLOAT64, Array, DType

# What the kernel for regular windows gives only for the statistics here.
_AVERAGED: Any = "averaged"
_AGES: Any = "ages"
_SIGNED_RANKS: Any = "signed ranks"


def _float_type(dtype: DType) -> DType:
    return dtype if dtype.kind == "f" else FLOAT64


def _neighbours(batch: Batch, places: list[Place]) -> Array:
    """For each place, the values on its two sides."""
    found = np.empty((2 * len(places), batch.size), batch.dtype)
    ranks = [rank for place in places for rank in place[:2]]
    batch.values(ranks, list(found))
    return found.reshape(len(places), 2, batch.size)


class AveragedMedian(Median):
    """Two middle values are added and halved, which can round otherwise than interpolation."""

    def __init__(self) -> None:
        super().__init__()
        self.kernel_gives = _AVERAGED

    def answer(self, batch: Batch, parameters: list[Any], outs: list[Array]) -> list[Gaps]:
        place, gaps = self.place(batch.counts, 0.5)
        found = _neighbours(batch, [place])
        native.kernels.average(native.series(found[0, 0]), found[0, 1], outs[0])
        return [gaps]


class Age(Quantile):
    """How many rows ago the latest minimum or maximum of a regular window was."""

    def __init__(self, *, highest: bool) -> None:
        super().__init__(float(highest), "lower", position=True)
        self.kernel_gives = _AGES

    def result_type(self, dtype: DType) -> DType:
        return _float_type(dtype)


class SignedRank(Rank):
    """A row's average rank in a regular window, scaled to lie from -1 to 1."""

    def __init__(self) -> None:
        super().__init__()
        self.key = self.kernel_gives = _SIGNED_RANKS

    def result_type(self, dtype: DType) -> DType:
        return _float_type(dtype)


class ScaledRank(Statistic):
    """A rank among `width` values. Among fewer, the one that lies at the same share of them."""

    needs = ("select",)
    kernel_gives = "values"

    def __init__(self, rank: int, width: int) -> None:
        self._rank, self._width = rank, width
        self.key = self._key_of(rank, width)

    def result_type(self, dtype: DType) -> DType:
        return dtype

    def place(self, counts: IntOrArray, parameter: Any) -> tuple[Place, Gaps]:
        rank = counts * (2 * self._rank + 1) // (2 * self._width)
        return Place(rank, rank), counts == 0

    def share(self, parameter: Any) -> float:
        if self.needs_places(parameter):
            return (self._rank + 0.5) / self._width
        return float(self._rank > 0)

    def needs_places(self, parameter: Any) -> bool:
        return 0 < self._rank < self._width - 1


class NarrowQuantile(Quantile):
    """Quantiles in NumPy's arithmetic, which rounds at each step if the values or `q` are narrow.

    The places are computed in `q_type`, and the answers in `result`.
    """

    def __init__(self, q: Any, method: str, q_type: DType, values: DType, result: DType) -> None:
        super().__init__(q, method)
        self._q_type, self._result = q_type, result
        self._gap_type = values if values.kind == "f" else result
        self.key = self._key_of(method, q_type, values, result)
        if self.interpolates:
            self.kernel_gives = None

    def result_type(self, dtype: DType) -> DType:
        return self._result if self.interpolates else dtype

    def place(self, counts: IntOrArray, parameter: Any) -> tuple[Place, Gaps]:
        if self._q_type == FLOAT64:
            return super().place(counts, parameter)
        each = np.array(counts, self._q_type, ndmin=1)
        place = place_of(each, np.array(parameter, self._q_type), self.method)
        if isinstance(counts, int):
            low, high, fraction = (np.asarray(part).item() for part in place)
            place = Place(low, high, fraction)
        return place, counts == 0

    def place_in(self, batch: Batch, parameter: Any) -> tuple[Place, Gaps]:
        return self.place(batch.counts, parameter)

    def answer(self, batch: Batch, parameters: list[Any], outs: list[Array]) -> list[Gaps]:
        if not self.interpolates:
            return super().answer(batch, parameters, outs)
        places = [self.place(batch.counts, q)[0] for q in parameters]
        for found, place, out in zip(_neighbours(batch, places), places, outs, strict=True):
            self._interpolate(found[0], found[1], place.fraction, out)
        return [batch.counts == 0] * len(outs)

    def _interpolate(self, low: Array, high: Array, fraction: Any, out: Array) -> None:
        if self._gap_type.itemsize == 8:
            return interpolate(low, high, fraction, out)
        is_upper = fraction >= 0.5
        with np.errstate(all="ignore"):
            gap = np.subtract(high, low, dtype=self._gap_type, casting="unsafe")
            np.multiply(gap, np.asarray(fraction - is_upper, out.dtype), out=out, dtype=out.dtype)
            out += np.where(is_upper, high, low).astype(out.dtype, copy=False)
        if not (is_finite := np.isfinite(out)).all():
            careful = np.empty(len(out))
            interpolate(low.astype(FLOAT64), high.astype(FLOAT64), fraction, careful)
            np.copyto(out, careful, where=~is_finite)
        return None


class WeightedQuantile(Quantile):
    """For whole weights. NumPy compares `q` with rounded shares of their total."""

    def __init__(self, q: Any, q_type: DType) -> None:
        super().__init__(q, "inverted_cdf")
        self._q_type = q_type

    def place_in(self, batch: Batch, parameter: Any) -> tuple[Place, Gaps]:
        assert isinstance(batch, WeightedBatch)
        totals = np.maximum(batch.repeats(), 1)
        repeats = np.rint(parameter * totals).astype(np.int64)
        repeats += (repeats / totals).astype(self._q_type) < parameter
        rank = np.maximum(repeats - 1, 0)
        return Place(rank, rank), batch.counts == 0
