"""Sums and means of the values between two ranks. They are exact, and rounded once."""

from __future__ import annotations

from typing import Any

import numpy as np

from ordstat._core.column import FLOAT64, INT64, UINT64, Array, DType, interpolated_type
from ordstat._core.units import Unit
from ordstat._engines.batch import Batch, Gaps
from ordstat._engines.block import IntOrArray
from ordstat._inputs.arguments import integers, one_share
from ordstat._statistics.statistic import KernelGives, PassQuestion, Primitive, Statistic


class TooLargeError(OverflowError, ValueError):
    """An exact answer does not fit its type."""


def sum_type(dtype: DType) -> DType:
    return {"f": FLOAT64, "u": UINT64, "m": dtype}.get(dtype.kind, INT64)


def too_large_sum(dtype: DType) -> TooLargeError:
    return TooLargeError(f"a sum overflows {dtype}; convert the values to float to have it rounded")


class _Adding(Statistic):
    answers_empty = is_sum = True

    def with_unit(self, answers: Any, unit: Unit | None) -> Any:
        if unit and str(unit.of_differences()) != str(unit):
            raise TypeError(
                f"values in {unit} cannot be added, since their zero is arbitrary: convert them, "
                "or subtract a level first"
            )
        return super().with_unit(answers, unit)

    def result_type(self, dtype: DType) -> DType:
        if dtype.kind == "M":
            raise TypeError(f"values of type {dtype} cannot be added; mean averages them")
        return sum_type(dtype)


class Sum(_Adding):
    title = cache_key = "sum"
    needs = ("totals",)
    takes_weights = is_one_pass = True

    def pass_for(self, parameter: Any) -> PassQuestion:
        return "sum"

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        if not batch.totals(outs[0]):
            raise too_large_sum(outs.dtype)
        return [False]


class ExtremeSum(_Adding):
    name = "k"
    needs = ("sums",)
    has_own_gaps = True

    def __init__(self, k: Any, *, largest: bool) -> None:
        self.parameters = integers(k, "k")
        if (self.parameters < 0).any():
            raise ValueError(f"k is a number of values, and cannot be {self.parameters.min()}")
        self.largest, self.title = largest, "sum_largest" if largest else "sum_smallest"
        self.cache_key = self._cache_key_of()

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        for layer, k in enumerate(parameters):
            first, stop = (batch.counts - k, batch.counts) if self.largest else (0, k)
            if not batch.sums(first, stop, outs[layer], mean=False):
                raise too_large_sum(outs.dtype)
        return [k > batch.counts for k in parameters]


class Mean(Statistic):
    needs: tuple[Primitive, ...] = ("means",)
    takes_weights = is_one_pass = True
    cache_key = "mean"
    kernel_gives: KernelGives | None = "means"

    def result_type(self, dtype: DType) -> DType:
        return interpolated_type(dtype)

    def pass_for(self, parameter: Any) -> PassQuestion:
        return "mean"

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        out = outs[0]
        means = out if out.itemsize == 8 else np.empty(batch.size, FLOAT64)
        gaps = self._find(batch, means)
        if means is not out:
            out[:] = means
        return [gaps]

    def _find(self, batch: Batch, means: Array) -> Gaps:
        batch.means(means)
        return batch.counts == 0


class TrimmedMean(Mean):
    title = cache_key = "trimmed_mean"
    needs = ("sums",)
    takes_weights = is_one_pass = False
    kernel_gives = None

    def __init__(self, lower: Any, upper: Any) -> None:
        self.lower = one_share(lower, "lower")
        self.upper = self.lower if upper is None else one_share(upper, "upper")
        if self.lower + self.upper >= 1:
            raise ValueError(
                f"lower={self.lower} and upper={self.upper} must add up to less than 1"
            )

    def kept_ranks(self, counts: IntOrArray) -> tuple[IntOrArray, IntOrArray]:
        return _floor(self.lower * counts), counts - _floor(self.upper * counts)

    def _find(self, batch: Batch, means: Array) -> Gaps:
        first, stop = self.kept_ranks(batch.counts)
        batch.sums(first, stop, means, mean=True)
        return first >= stop


def _floor(amount: float | Array) -> IntOrArray:
    return int(amount) if isinstance(amount, float) else amount.astype(INT64)
