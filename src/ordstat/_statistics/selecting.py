"""The k-th value, and where it is."""

from __future__ import annotations

from typing import Any

import numpy as np

from ordstat._engines.batch import Batch, Gaps, Whole
from ordstat._statistics.statistic import Statistic
from ordstat._values.arguments import as_given, integers
from ordstat._values.column import INT64, Array, DType


class Selection(Statistic):
    """A statistic whose answer is one element of the span, or that element's position."""

    def result_type(self, dtype: DType) -> DType:
        return INT64 if self.gives_positions else dtype

    def rank(self, counts: Whole, parameter: Any) -> tuple[Whole, Gaps]:
        """The element's rank in spans with so many values, and which of them lack it."""
        raise NotImplementedError

    def answer(self, batch: Batch, parameters: list[Any], outs: list[Array]) -> list[Gaps]:
        ranks, gaps = zip(*(self.rank(batch.counts, each) for each in parameters), strict=True)
        (batch.positions if self.gives_positions else batch.values)(list(ranks), outs)
        return list(gaps)


class Kth(Selection):
    name = "k"

    def __init__(self, k: Any, *, position: bool = False) -> None:
        self.k = k
        self.parameters = integers(k, "k")
        self.gives_positions = position

    def rank(self, counts: Whole, parameter: Any) -> tuple[Whole, Gaps]:
        if isinstance(parameter, int):
            rank = parameter if parameter >= 0 else counts + parameter
        else:
            rank = parameter + (parameter < 0) * counts
        return rank, (rank < 0) | (rank >= counts)

    def check_single(self, count: int) -> None:
        beyond = np.asarray(self.rank(count, self.parameters)[1])
        if beyond.any():
            k = as_given(self.k, beyond.shape, int(beyond.argmax()))
            raise IndexError(f"k={k} is out of range for a span of {count} values")
