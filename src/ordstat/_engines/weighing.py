"""The weights of a column, with the structures that select by them.

Each span is weighed by its own rows alone. If they are all short decimals, it counts them as they
are written. Otherwise it counts the floats that they are.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ordstat._core.column import FLOAT64, INT64, UINT64, Array, Column, Integers, Mask
from ordstat._engines import native
from ordstat._engines.block import Block, IntSequence, to_array
from ordstat._engines.decimals import in_billionths

if TYPE_CHECKING:
    from ordstat._kernels.portable import Means, Series, _Totals, _WeightedStructure

MOST_REPEATS = 2**53
"""Beyond this, floats cannot tell where among the repeats a quantile lies."""
BILLION = 10**9


class Totals:
    """Sums of whole numbers over spans. One above `MOST_REPEATS` is only known to be so."""

    def __init__(self, numbers: Array) -> None:
        self.may_be_too_many = greatest(numbers) * len(numbers) > MOST_REPEATS
        self._numbers = numbers

    @cached_property
    def _running(self) -> Array:
        return running_total(self._numbers)

    @cached_property
    def _coarse(self) -> Array | None:
        return running_total(self._numbers >> 32) if self.may_be_too_many else None

    @cached_property
    def _of_all(self) -> int:
        numbers = self._numbers
        return int(np.count_nonzero(numbers) if numbers.dtype == bool else numbers.sum())

    def of(self, block: Block) -> Integers:
        is_one = block.size == 1 or (type(block.starts) is type(block.stops) is int)
        if is_one and not self.may_be_too_many and block.lengths() == len(self._numbers):
            return np.full(block.size, self._of_all)
        starts, stops = _as_index(block.starts, block.size), _as_index(block.stops, block.size)
        totals: Array = self._running[stops] - self._running[starts]
        if (coarse := self._coarse) is not None:
            totals[coarse[stops] - coarse[starts] > MOST_REPEATS >> 32] = MOST_REPEATS + 1
            np.minimum(totals, MOST_REPEATS + 1, out=totals)
        return totals.view(INT64)


class Reading:
    """One way to count the weights. Its structures are built when they are first needed."""

    def __init__(
        self,
        weights: Array,
        select_by: Callable[[Series], _WeightedStructure],
        average_by: Callable[[Series], _Totals],
        *,
        may_round: bool,
        parts: int = 1,
    ) -> None:
        self._weights, self._select_by, self._average_by = weights, select_by, average_by
        self.may_round = may_round
        """Whether `q` times a span's weight is rounded as NumPy would round it."""
        self.parts = parts
        """So many of its units make a weight of 1."""

    @cached_property
    def structure(self) -> _WeightedStructure:
        return self._select_by(native.series(self._weights))

    @cached_property
    def means(self) -> _Totals:
        return self._average_by(native.series(self._weights))


class Weighing:
    def __init__(
        self,
        column: Column,
        select_by: Callable[[Series], _WeightedStructure],
        average_by: Callable[[Series], Means],
        *,
        complete: bool,
    ) -> None:
        """`complete` promises that nothing is missing."""
        assert column.weights is not None
        self.are_whole = column.weights.dtype == UINT64
        weights = column.weights if self.are_whole else column.weights.astype(FLOAT64, copy=False)
        self._column, self._weights, self._complete = column, weights, complete
        self.zeros = len(weights) - np.count_nonzero(weights)
        self.as_floats = self.as_written = Reading(weights, select_by, average_by, may_round=True)
        self._decimals = None if self.are_whole else in_billionths(weights, column.weights.dtype)
        self._are_mixed = bool(self._decimals and self._decimals.are_long.any())
        """Whether some weights are short decimals, and some are not."""
        if self._decimals:
            self.as_written = Reading(
                self._decimals.counts, select_by, average_by, may_round=False, parts=BILLION
            )

    @property
    def usual(self) -> Reading:
        """The reading that most spans are likely to take."""
        return self.as_floats if self._are_mixed else self.as_written

    def spans_as_written(self, block: Block, *, rounding_counts: bool) -> bool | Mask:
        """Which spans take `as_written`.

        Whole weights, halves and so on are the same either way, but for the rounding of `q`.
        """
        if not self._decimals or (self._are_mixed and self._all_end_long(block)):
            return False
        if not self._are_mixed and not rounding_counts:
            return True
        chosen: Mask = self._long.of(block) == 0 if self._are_mixed else np.ones(1, bool)
        if rounding_counts:
            chosen = chosen & (self._inexact.of(block) > 0)
        return bool(chosen.all()) or (bool(chosen.any()) and chosen)

    def _all_end_long(self, block: Block) -> bool:
        """Whether each span is empty or has a long weight at an end, which is quick to see."""
        assert self._decimals
        starts, stops = to_array(block.starts), to_array(block.stops)
        firsts, lasts = (
            self._decimals.are_long.take(rows, mode="clip") for rows in (starts, stops - 1)
        )
        return bool(np.all(firsts | lasts))

    @cached_property
    def _long(self) -> Totals:
        """Counts the weights that are no short decimals."""
        assert self._decimals
        return Totals(self._decimals.are_long)

    @cached_property
    def _inexact(self) -> Totals:
        """Counts the short decimals that no float is exactly."""
        assert self._decimals
        return Totals(self._decimals.are_inexact)

    @cached_property
    def totals(self) -> Totals:
        """Counts the repeats. Of weights that are not whole, it counts those above 0."""
        return Totals(self._of_present(self._weights if self.are_whole else self._weights > 0))

    def spans_of_whole(self, block: Block) -> Mask | None:
        """Among weights that are not all whole, the spans whose own are, if there are any."""
        if self._fractions is None:
            return None
        are_whole: Mask = self._fractions.of(block) == 0
        return are_whole if are_whole.any() else None

    @cached_property
    def _fractions(self) -> Totals | None:
        weights = self._weights  # none beyond uint64 counts as whole
        is_fraction = (np.floor(weights) != weights) | (weights >= 2.0**64)
        return None if is_fraction.all() else Totals(is_fraction)

    @cached_property
    def whole_totals(self) -> Totals:
        """Counts the repeats in such spans."""
        capped = np.minimum(self._weights, 2.0 * MOST_REPEATS)
        return Totals(self._of_present(capped.astype(UINT64)))

    def _of_present(self, numbers: Array) -> Array:
        return numbers if self._complete else numbers * ~self._column.missing()


def greatest(numbers: Array) -> int:
    """The greatest of some whole numbers, or 0. Among few, `argmax` is quicker than `max`."""
    return int(numbers.item(numbers.argmax())) if numbers.size else 0


def running_total(numbers: Array) -> Array:
    """The sum of the whole numbers before each place, modulo 2**64."""
    running = np.zeros(len(numbers) + 1, UINT64)
    np.add.accumulate(numbers, dtype=UINT64, out=running[1:])
    return running


def _as_index(ends: IntSequence, size: int) -> slice | Integers:
    if isinstance(ends, range):
        return slice(ends.start, ends.stop, ends.step)
    return ends if isinstance(ends, np.ndarray) else np.full(size, ends)
