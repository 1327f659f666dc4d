"""The k-th value, and where it is."""

from __future__ import annotations

from typing import Any

import numpy as np

from ordstat._core.column import INT64, Array, DType, widest_type
from ordstat._engines.batch import Batch, Gaps
from ordstat._engines.block import IntOrArray
from ordstat._inputs.arguments import as_given, integers
from ordstat._inputs.converting import Floors
from ordstat._statistics.quantiles import Quantile
from ordstat._statistics.statistic import PassQuestion, Place, Statistic


class Kth(Statistic):
    name = "k"
    needs = ("select",)
    refuses_short = True

    def __init__(self, k: Any, *, position: bool = False) -> None:
        self.k, self.title = k, "argkth" if position else "kth"
        self.parameters = integers(k, "k")
        self.gives = self.kernel_gives = "positions" if position else "values"
        self.cache_key = self._cache_key_of(position)
        self.is_one_pass = self.parameters.size == 1 and self.parameters.item() in (0, -1)

    def result_type(self, dtype: DType) -> DType:
        return INT64 if self.gives == "positions" else dtype

    def place(self, counts: IntOrArray, parameter: Any) -> tuple[Place, Gaps]:
        if isinstance(parameter, int):
            rank = parameter if parameter >= 0 else counts + parameter
        else:
            rank = parameter + (parameter < 0) * counts
        return Place(rank, rank), (rank < 0) | (rank >= counts)

    def share(self, parameter: Any) -> float:
        return float(parameter < 0)

    def needs_places(self, parameter: Any) -> bool:
        return parameter not in (0, -1)

    def check_single(self, count: int) -> None:
        ks = self.parameters
        beyond = np.asarray(self.place(count, ks if ks.ndim else ks.item())[1])
        if np.count_nonzero(beyond):
            k = as_given(self.k, beyond.shape, int(beyond.argmax()))
            raise IndexError(f"k={k} is out of range for a span of {count} values")


class FirstMaximum(Statistic):
    """The position of the first of equal maxima, which is the lowest of them in rank."""

    gives = "positions"
    needs = ("select", "count_at_most", "select")
    takes_weights = is_one_pass = True
    mirror = Quantile.extreme(highest=False, position=True)
    cache_key = "argmax"

    def result_type(self, dtype: DType) -> DType:
        return INT64

    def pass_for(self, parameter: Any) -> PassQuestion:
        return "first max"

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        highest, below = np.empty(batch.size, batch.dtype), np.empty(batch.size, INT64)
        batch.values([batch.counts - 1], [highest])
        yes = np.ones(batch.size, bool)
        limits = Floors(highest.astype(widest_type(batch.dtype)), yes, ~yes, ~yes).strictly_below()
        batch.count_at_most(limits.values, below)
        batch.positions([below * ~limits.none], [outs[0]])
        return [batch.counts == 0]
