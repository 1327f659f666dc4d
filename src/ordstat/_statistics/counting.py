"""Statistics that count values."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import numpy as np

from ordstat._core.column import FLOAT64, INT64, Array, Column, DType, Measure, widest_type
from ordstat._engines.batch import Batch, Gaps, Ties
from ordstat._inputs.arguments import choice, flag
from ordstat._inputs.converting import floors, read_like
from ordstat._statistics.statistic import Gives, KernelGives, PassQuestion, Statistic

RankMethod: TypeAlias = Literal["average", "min", "max", "ordinal", "dense"]
_TIES: dict[str, Ties] = {
    "average": 0.5,
    "min": 0.0,
    "max": 1.0,
    "ordinal": "ordinal",
    "dense": "dense",
}


class Count(Statistic):
    gives = "counts"
    ignores_gaps = takes_weights = is_one_pass = True
    cache_key = "count"
    kernel_gives = "counts"

    def result_type(self, dtype: DType) -> DType:
        return INT64

    def limits(self, parameter: Any, dtype: DType) -> Column:
        widest = widest_type(dtype)
        return Column(np.array([np.inf if widest == FLOAT64 else np.iinfo(widest).max], widest))

    def pass_for(self, parameter: Any) -> PassQuestion:
        return "count"

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        outs[0][:] = batch.present
        return [False]


class CountBelow(Statistic):
    title = "count_below"
    name = "value"
    gives: Gives = "counts"
    kernel_gives: KernelGives | None = "counts"
    needs = ("count_at_most",)
    is_one_pass = converts_parameters = answers_empty = has_own_gaps = True

    def __init__(self, value: Any, inclusive: bool) -> None:
        self.value = value
        self.inclusive = flag(inclusive, "inclusive")
        if type(value) in (int, float) or isinstance(value, np.integer | np.floating):
            self.cache_key = self.title, type(value).__name__, value, self.inclusive

    def result_type(self, dtype: DType) -> DType:
        return INT64

    def given(self) -> Any:
        return self.value

    def parameters_for(self, dtype: DType, measure: Measure) -> Array:
        """For each value, the greatest that counts, whether none can, and whether it is missing."""
        found = floors(read_like(self.value, dtype, measure, "value"), dtype)
        found = found if self.inclusive else found.strictly_below()
        fields = [("limit", found.values.dtype), ("none", bool), ("missing", bool)]
        parameters = np.empty(found.values.shape, fields)
        parameters["limit"], parameters["none"] = found.values, found.none
        parameters["missing"] = found.missing
        return parameters

    def limits(self, parameter: Any, dtype: DType) -> Column | None:
        limit, none, missing = _parts_of(parameter)
        mask = np.array(missing, ndmin=1)
        if (none & ~mask).any():
            return None
        return Column(np.array(limit, widest_type(dtype), ndmin=1), mask if mask.any() else None)

    def pass_for(self, parameter: Any) -> PassQuestion:
        return "count at most"

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        gaps = []
        for layer, (limit, none, missing) in enumerate(map(_parts_of, parameters)):
            batch.count_at_most(np.array(limit, widest_type(batch.dtype)), outs[layer])
            if none is not False:
                np.copyto(outs[layer], 0, where=none)
            gaps.append(missing)
        return gaps


class ShareBelow(CountBelow):
    """The share of the values, or of their weight, that `CountBelow` counts."""

    title = "share_below"
    gives, kernel_gives = "shares", None
    takes_weights, answers_empty = True, False
    is_of_the_rest = False

    def result_type(self, dtype: DType) -> DType:
        return FLOAT64

    def pass_for(self, parameter: Any) -> PassQuestion:
        return "share above" if self.is_of_the_rest else "share at most"

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        gaps, above = [], self.is_of_the_rest
        for out, (limit, none, missing) in zip(outs, map(_parts_of, parameters), strict=True):
            batch.shares(np.array(limit, widest_type(batch.dtype)), out, above=above)
            if none is not False:
                np.copyto(out, float(above), where=none)
            gaps.append(missing | (batch.counts == 0))
        return gaps


class ShareOfTheRest(ShareBelow):
    """One less that share, rounded once."""

    title = "share above"
    is_of_the_rest = True


def _parts_of(given: Any) -> tuple[Any, Any, Any]:
    """One layer of `CountBelow`'s parameters, which is a tuple if all spans share it."""
    return given if isinstance(given, tuple) else (given["limit"], given["none"], given["missing"])


class Rank(Statistic):
    title = "rank"
    gives, is_of_row = "ranks", True
    needs = ("ranks",)

    def __init__(self, method: str = "average", pct: bool = False) -> None:
        self.ties, self.pct = _TIES[choice(method, "method", _TIES)], flag(pct, "pct")
        if not isinstance(self.ties, str):
            self.kernel_gives = "percent ranks" if self.pct else "ranks"
        self.cache_key = self.title, self.pct, self.ties

    def result_type(self, dtype: DType) -> DType:
        return FLOAT64

    def share(self, parameter: Any) -> float:
        return float(self.ties)

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        batch.ranks(self.ties, outs[0])
        if self.pct:
            highest = batch.highest_of_rows(outs[0]) if self.ties == "dense" else batch.counts
            outs[0] /= batch.for_rows(np.maximum(highest, 1))
        return [False]
