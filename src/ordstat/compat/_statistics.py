"""Statistics as the other libraries define them, where that is not as ordstat does."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ordstat._core.column import FLOAT64, INT64, Array, DType, interpolated_type
from ordstat._engines import native
from ordstat._engines.batch import Batch, Gaps, interpolate
from ordstat._engines.block import IntOrArray
from ordstat._engines.weighted import WeightedBatch
from ordstat._statistics.counting import Rank
from ordstat._statistics.quantiles import Median, Quantile, place_of
from ordstat._statistics.statistic import Place, Statistic
from ordstat._statistics.sums import TrimmedMean

_FEW_LAYERS = 6
"""Up to so many quantiles are quicker one by one."""


def _float_type(dtype: DType) -> DType:
    return dtype if dtype.kind == "f" else FLOAT64


class AveragedMedian(Median):
    """Two middle values are added and halved, which can round otherwise than interpolation."""

    def __init__(self) -> None:
        super().__init__()
        self.kernel_gives = "averaged"

    def place(self, counts: IntOrArray, parameter: Any) -> tuple[Place, Gaps]:
        return Place((counts - 1) // 2, counts // 2, (1 - counts % 2) / 2), counts == 0

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        place, gaps = self.place(batch.counts, 0.5)
        low, high = np.empty(batch.size, batch.dtype), np.empty(batch.size, batch.dtype)
        batch.values([place.low, place.high], [low, high])
        native.kernels.average(native.series(low), high, outs[0])
        return [gaps]


MEDIAN = AveragedMedian()


class Age(Quantile):
    """How many rows ago the latest minimum or maximum of a regular window was."""

    def __init__(self, *, highest: bool) -> None:
        super().__init__(float(highest), "lower", position=True)
        self.kernel_gives = "ages"

    def result_type(self, dtype: DType) -> DType:
        return _float_type(dtype)


class SignedRank(Rank):
    """A row's average rank in a regular window, scaled to lie from -1 to 1."""

    def __init__(self) -> None:
        super().__init__()
        self.cache_key = self.kernel_gives = "signed ranks"

    def result_type(self, dtype: DType) -> DType:
        return _float_type(dtype)


class ScaledRank(Statistic):
    """A rank among `width` values. Among fewer, the one that lies at the same share of them."""

    needs = ("select",)
    kernel_gives = "values"

    def __init__(self, rank: int, width: int) -> None:
        self._rank, self._width = rank, width
        self.cache_key = self._cache_key_of(rank, width)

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


class _Places(NamedTuple):
    """Where quantiles lie, with a row for each layer, and a column for each span or one for all."""

    ranks: Array
    """One rank for each layer and then, unless the method picks, the other.

    The first is the lower. In narrow floats it is the nearer, from which NumPy's arithmetic starts.
    """
    fractions: Array
    """Of the way from the lower to the higher."""
    steps: Array
    """Of the way from the first to the other."""


class NumpyQuantile(Quantile):
    """Quantiles in NumPy's arithmetic, which rounds at each step if the values or `q` are narrow.

    Places are computed in `q_type`, and answers in `result`. All the layers are done at once.
    """

    def __init__(self, q: Any, method: str, q_type: DType, values: DType, result: DType) -> None:
        super().__init__(q, method)
        self._q_type, self._result, self.is_one_pass = q_type, result, False
        self._gap_type = values if values.kind == "f" else result
        self._is_narrow = self.interpolates and self._gap_type.itemsize < 8
        self.cache_key = self._cache_key_of(method, q_type, values, result)
        if self._is_narrow or q_type != FLOAT64:
            self.kernel_gives = None
        self.neighbours = _Neighbours(self) if self.cache_key and not self.kernel_gives else None
        """The values that `from_neighbours` takes, if no kernel can give the answers themselves."""

    def result_type(self, dtype: DType) -> DType:
        return self._result if self.interpolates else dtype

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        if self.kernel_gives and len(outs) <= _FEW_LAYERS and batch.size > 1:
            return super().answer(batch, parameters, outs)
        counts = batch.counts
        if isinstance(counts, int) and self.cache_key:
            places = _cached_places(self, counts)
        else:
            places = self.places(counts)
        outs[...] = self._from_values(batch.table_of_values(places.ranks), places)
        return [counts == 0] * len(outs)

    def from_neighbours(self, found: Array, count: int) -> Array:
        """The answers of series with so many values each."""
        answers = self._from_values(found.reshape(len(found), -1), _cached_places(self, count))
        dtype = self.result_type(found.dtype)
        return answers.astype(dtype, copy=False).reshape(self.parameters.shape + found.shape[1:])

    def places(self, counts: IntOrArray, layers: slice = slice(None)) -> _Places:
        q = self.parameters.reshape(-1, 1)[layers].astype(self._q_type)
        low, high, fraction = place_of(np.array(counts, self._q_type), q, self.method)
        fractions = steps = np.asarray(fraction)
        if self._is_narrow:
            is_upper = fractions >= 0.5
            low, high = np.where(is_upper, high, low), np.where(is_upper, low, high)
            steps = np.abs(fractions - is_upper).astype(self._result)
        return _Places(np.concatenate((low, high)) if self.interpolates else low, fractions, steps)

    def _from_values(self, found: Array, places: _Places) -> Array:
        """The answers, given a row of values for each row of ranks."""
        if not self.interpolates:
            return found
        first, second = found[: len(found) // 2], found[len(found) // 2 :]
        if not self._is_narrow:
            return _interpolated(first, second, places.fractions)
        with np.errstate(all="ignore"):
            gap = np.subtract(second, first, dtype=self._gap_type, casting="unsafe")
            answers: Array = gap * places.steps
            answers += first
        if np.count_nonzero(is_finite := np.isfinite(answers)) < answers.size:
            low, high = np.minimum(first, second), np.maximum(first, second)
            careful = _interpolated(low.astype(FLOAT64), high.astype(FLOAT64), places.fractions)
            np.copyto(answers, careful, where=~is_finite)
        return answers


class _Neighbours(Statistic):
    """The values at the ranks of `NumpyQuantile.places`, a layer each."""

    needs = ("select",)
    kernel_gives = "values"
    parameters_lead = True

    def __init__(self, quantile: NumpyQuantile) -> None:
        self._quantile, self.cache_key = quantile, ("neighbours", quantile.cache_key)
        self.parameters = np.arange(quantile.parameters.size * (1 + quantile.interpolates))

    def result_type(self, dtype: DType) -> DType:
        return dtype

    def place(self, counts: IntOrArray, parameter: Any) -> tuple[Place, Gaps]:
        side, layer = divmod(parameter, self._quantile.parameters.size)
        ranks = self._quantile.places(counts, slice(layer, layer + 1)).ranks[side]
        rank = ranks.item() if isinstance(counts, int) else ranks
        return Place(rank, rank), counts == 0

    def share(self, parameter: Any) -> float:
        shares = self._quantile.parameters
        return float(shares.flat[parameter % shares.size])


_cached_places = lru_cache(maxsize=256)(NumpyQuantile.places)


def _interpolated(low: Array, high: Array, fractions: Array) -> Array:
    out, each = np.empty(low.shape, interpolated_type(low.dtype)), np.empty(low.shape)
    each[...] = fractions
    interpolate(low.ravel(), high.ravel(), each.ravel(), out.ravel())
    return out


class WeightedQuantile(Quantile):
    """NumPy compares `q` with rounded shares of the total. So does this, if weights are repeats."""

    def __init__(self, q: Any, q_type: DType, are_repeats: bool) -> None:
        super().__init__(q, "inverted_cdf")
        self._q_type, self._are_repeats = q_type, are_repeats

    def place_in(self, batch: Batch, parameter: Any) -> tuple[Place, Gaps]:
        if not self._are_repeats:
            return super().place_in(batch, parameter)
        assert isinstance(batch, WeightedBatch)
        totals = np.maximum(batch.repeats(), 1.0)
        totals = totals[0] if batch.size == 1 else totals  # a scalar's arithmetic is quicker
        repeats = np.rint(totals * parameter)
        is_enough = (repeats / totals).astype(self._q_type, copy=False) >= parameter
        rank = np.array(np.maximum(repeats - is_enough, 0.0), INT64, ndmin=1)
        return Place(rank, rank), batch.counts == 0


class CutMean(TrimmedMean):
    """SciPy's trimmed mean, which takes any share that cuts no more values than a series has."""

    def __init__(self, share: Any) -> None:
        self._share = share

    def kept_ranks(self, counts: IntOrArray) -> tuple[IntOrArray, IntOrArray]:
        cut = self._share * counts
        first = int(cut) if isinstance(counts, int) else cut.astype(INT64)
        if np.any((2 * first > counts) | (first < 0)):
            raise ValueError(f"Proportion too big, or below 0: {self._share}")
        return first, counts - first
