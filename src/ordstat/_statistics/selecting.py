"""The k-th value and the n largest or smallest, and where they are."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np

from ordstat._core.column import INT64, Array, DType, widest_type
from ordstat._engines.batch import Batch, Gaps
from ordstat._engines.block import IntOrArray
from ordstat._inputs.arguments import as_given, integers
from ordstat._inputs.converting import Floors
from ordstat._statistics.quantiles import Quantile
from ordstat._statistics.statistic import PassQuestion, Place, Statistic, count_of_layers


class Kth(Statistic):
    name = "k"
    needs = ("select",)
    refuses_short = has_own_gaps = True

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


class Outermost(Kth):
    """A layer for each of the n smallest or largest values, from the extreme inwards."""

    parameters_lead, refuses_short = True, False

    def __init__(self, n: Any, *, largest: bool = False, position: bool = False) -> None:
        """The positions of the largest are those of `FirstOfLargest`."""
        self._numbers = np.arange(count_of_layers(n, "n", at_least=1))
        super().__init__(~self._numbers if largest else self._numbers, position=position)
        self.title = "arg" * position + ("largest" if largest else "smallest")
        self.takes_lowest = position

    def given(self) -> Any:
        return self._numbers

    def check_single(self, count: int) -> None:
        pass


class FirstMaximum(Statistic):
    """The position of the first of equal maxima, which is the lowest of them in rank."""

    gives = "positions"
    needs = ("select", "count_at_most", "select")
    takes_weights = is_one_pass = True
    mirror: Statistic = Quantile.extreme(highest=False, position=True)
    cache_key: Hashable = "argmax"

    def result_type(self, dtype: DType) -> DType:
        return INT64

    def pass_for(self, parameter: Any) -> PassQuestion:
        return "first max"

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        """Layer j is of the j-th largest value."""
        values, ranks = np.empty(outs.shape, batch.dtype), np.empty(outs.shape, INT64)
        batch.values([batch.counts - 1 - j for j in range(len(outs))], list(values))
        yes = np.ones(outs.shape, bool)
        limits = Floors(values.astype(widest_type(batch.dtype)), yes, ~yes, ~yes).strictly_below()
        for j, below in enumerate(ranks):
            batch.count_at_most(limits.values[j], below)
            below *= ~limits.none[j]
            if j:
                np.copyto(below, ranks[j - 1] + 1, where=values[j] == values[j - 1])
        batch.positions(list(ranks), list(outs))
        return [batch.counts <= j for j in range(len(outs))]


class FirstOfLargest(FirstMaximum):
    """The positions of the n largest values, with the earliest of equal ones first."""

    title, name = "arglargest", "k"
    parameters_lead, takes_weights = True, False

    def __init__(self, n: Any) -> None:
        self.mirror = Outermost(n, position=True)
        self.parameters, self.is_one_pass = self.mirror.parameters, self.mirror.is_one_pass
        self.mirror.title = self.title
        self.cache_key = self.title, len(self.parameters)


class RowsAgo(Statistic):
    """How many rows before a window's own the first of its minima or maxima lies."""

    gives = "ages"
    takes_weights = True

    def __init__(self, *, highest: bool) -> None:
        self._extreme = FirstMaximum() if highest else FirstMaximum.mirror
        self.mirror = RowsAgo(highest=False) if highest else None
        self.title = self.cache_key = f"{'argmax' if highest else 'argmin'}(ago=True)"

    def result_type(self, dtype: DType) -> DType:
        return INT64

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        return batch.ages(partial(self._extreme.answer, parameters=[0.0], outs=outs), outs[0])
