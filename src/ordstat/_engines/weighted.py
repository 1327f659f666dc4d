"""Batches whose values have weights. Their ranks count repeats, or are shares of the weight."""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ordstat._engines import native
from ordstat._engines.batch import Batch
from ordstat._engines.block import Block, IntSequence
from ordstat._values.column import FLOAT64, INT64, UINT64, Array, Column, Integers

if TYPE_CHECKING:
    from ordstat._kernels.portable import _WeightedStructure

MOST_REPEATS = 2**53
"""Beyond this, floats cannot tell where among the repeats a quantile lies."""


class Share(NamedTuple):
    """In place of a rank: the first value at which the weight so far reaches this share."""

    q: float | Array
    exceeds: bool = False
    """Whether it has to pass the share instead."""


class Weighing:
    """A column's weights, with a structure that selects by them."""

    def __init__(self, structure: _WeightedStructure, column: Column, *, complete: bool) -> None:
        """`complete` promises that nothing is missing."""
        assert column.weights is not None
        self.structure, self._column, self._weights = structure, column, column.weights
        self._complete = complete
        self.are_whole = column.weights.dtype == UINT64
        self.zeros = np.count_nonzero(column.weights == 0)

    def totals(self, block: Block) -> Integers:
        """The repeats in each span, if they are at most `MOST_REPEATS`; or else some more.

        Of weights that are not whole, it says only whether a span has any.
        """
        starts, stops = _as_index(block.starts, block.size), _as_index(block.stops, block.size)
        running, coarse = self._running
        totals: Array = running[stops] - running[starts]
        if coarse is not None:
            totals[coarse[stops] - coarse[starts] > MOST_REPEATS >> 32] = MOST_REPEATS + 1
            np.minimum(totals, MOST_REPEATS + 1, out=totals)
        return totals.view(INT64)

    def may_be_too_many(self) -> bool:
        """False if no span can have more than `MOST_REPEATS`."""
        return self._running[1] is not None

    @cached_property
    def _running(self) -> tuple[Array, Array | None]:
        """The running total; and if that may be too much, one of the weights' upper halves."""
        weights = self._weights if self.are_whole else self._weights > 0
        if not self._complete:
            weights = weights * ~self._column.missing()
        are_few = int(weights.max(initial=0)) * len(weights) <= MOST_REPEATS
        return _running_total(weights), None if are_few else _running_total(weights >> 32)


class WeightedBatch(Batch):
    """Its counts are still those of rows. A span whose weights are all 0 is a gap."""

    def __init__(self, weighing: Weighing, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._weighing = weighing
        self.are_whole = weighing.are_whole
        if weighing.zeros and weighing.zeros >= np.min(self.present) and self.gaps is not True:
            self.gaps = self.gaps | (self._totals == 0)

    @cached_property
    def _totals(self) -> Integers:
        return self._weighing.totals(self._block)

    def repeats(self) -> Integers:
        """How many values each span would have, if whole weights were written out."""
        totals = self._totals
        if (
            self._weighing.may_be_too_many()
            and ((totals > MOST_REPEATS) & np.logical_not(self.gaps)).any()
        ):
            raise ValueError(
                "the weights of a span add up to more than 2**53, which is too many repeats for "
                "this method; inverted_cdf and averaged_inverted_cdf have no such limit"
            )
        return totals

    def _select(self, ranks: list[Any], outs: list[Array], positions: bool) -> None:
        """The kernel finds each rank together with the next, which is often wanted too."""
        wanted: list[Any] = []
        sides: list[tuple[int, Any]] = []
        for before, rank in pairwise([None, *ranks]):
            is_upper = _is_just_above(before, rank) if sides and sides[-1][1] is False else None
            if is_upper is None:
                wanted.append(
                    (np.array(rank.q, FLOAT64, ndmin=1),) if isinstance(rank, Share) else rank
                )
            sides.append((len(wanted) - 1, False if is_upper is None else is_upper))
        found = np.empty((len(wanted), 2, self.size), INT64)
        self._weighing.structure.select(
            self._block.starts, self._block.stops, wanted, list(found.reshape(-1, self.size))
        )
        for (pair, is_upper), out in zip(sides, outs, strict=True):
            low, high = found[pair]
            at = (
                high
                if is_upper is True
                else low
                if is_upper is False
                else np.where(is_upper, high, low)
            )
            if positions:
                out[:] = at
            elif len(self._column.values):
                values = self._column.values  # this is twice as quick as `take`
                native.kernels.read_lines(values, values.itemsize, 0, 0, 1, at, out)

    def _find_deviations(self, out: Array) -> None:
        self._weighing.structure.deviations(self._block.starts, self._block.stops, out)


def _running_total(weights: Array) -> Array:
    running = np.zeros(len(weights) + 1, UINT64)
    np.add.accumulate(weights, dtype=UINT64, out=running[1:])
    return running


def _as_index(ends: IntSequence, size: int) -> slice | Integers:
    if isinstance(ends, range):
        return slice(ends.start, ends.stop, ends.step)
    return ends if isinstance(ends, np.ndarray) else np.full(size, ends)


def _is_just_above(low: Any, high: Any) -> Any:
    """Where a rank is the one after another, if it is the same everywhere else; or else None."""
    if isinstance(high, Share):
        return high.exceeds or None
    steps = np.asarray(high - low)
    return steps == 1 if steps.view(UINT64).max() <= 1 else None
