"""Batches whose values have weights. Their ranks count repeats, or are shares of the weight."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ordstat._engines import native
from ordstat._engines.batch import Batch
from ordstat._engines.weighing import MOST_REPEATS, Reading, Totals, Weighing
from ordstat._values.column import FLOAT64, INT64, UINT64, Array, Integers


class Share(NamedTuple):
    """In place of a rank: the first value at which the weight so far reaches this share."""

    q: float | Array
    exceeds: bool = False
    """Whether it has to pass the share instead."""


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
        return self._weighing.totals.of(self._block)

    def repeats(self) -> Integers:
        """How many values each span would have, if whole weights were written out."""
        return self._within_limit(self._totals, self._weighing.totals)

    def repeats_where_whole(self) -> Integers | None:
        """Among weights that are not all whole, the `repeats` of the spans whose own are.

        The other spans have 0. Returns None if there are no such spans.
        """
        are_whole = None if self.are_whole else self._weighing.spans_of_whole(self._block)
        if are_whole is None:
            return None
        totals = self._weighing.whole_totals
        return self._within_limit(totals.of(self._block) * are_whole, totals)

    def _within_limit(self, repeats: Integers, totals: Totals) -> Integers:
        if totals.may_be_too_many and ((repeats > MOST_REPEATS) & np.logical_not(self.gaps)).any():
            raise ValueError(
                "the weights of a span add up to more than 2**53, which is too many repeats for "
                "this method; inverted_cdf and averaged_inverted_cdf have no such limit"
            )
        return repeats

    def _fill(
        self, out: Array, find: Callable[[Reading, Array], None], *, rounding_counts: bool = False
    ) -> None:
        """Answer each span, along the last axis, by the reading of the weights that it takes."""
        weighing = self._weighing
        as_written = weighing.spans_as_written(self._block, rounding_counts=rounding_counts)
        find(weighing.as_written if as_written is True else weighing.as_floats, out)
        if not isinstance(as_written, bool):
            find(weighing.as_written, others := np.empty_like(out))
            np.copyto(out, others, where=as_written)

    def _select(self, ranks: list[Any], outs: list[Array], positions: bool) -> None:
        """The kernel finds each rank together with the next, which is often wanted too."""
        wanted: list[Any] = []
        sides: list[tuple[int, Any]] = []
        for before, rank in pairwise([None, *ranks]):
            is_upper = _is_just_above(before, rank) if sides and sides[-1][1] is False else None
            if is_upper is None:
                wanted.append(rank)
            sides.append((len(wanted) - 1, False if is_upper is None else is_upper))

        def select(reading: Reading, out: Array) -> None:
            each = [
                (np.array(x.q, FLOAT64, ndmin=1), reading.may_round) if isinstance(x, Share) else x
                for x in wanted
            ]
            block = self._block
            reading.structure.select(
                block.starts, block.stops, each, list(out.reshape(-1, self.size))
            )

        found = np.empty((len(wanted), 2, self.size), INT64)
        may_round = not self.are_whole and any(np.any(4 * share.q % 1) for share in wanted)
        self._fill(found, select, rounding_counts=may_round)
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
        starts, stops = self._block.starts, self._block.stops
        self._fill(out, lambda reading, to: reading.structure.deviations(starts, stops, to))

    def means(self, out: Array) -> None:
        starts, stops = self._block.starts, self._block.stops
        self._fill(out, lambda reading, to: reading.means.find(starts, stops, to))


def _is_just_above(low: Any, high: Any) -> Any:
    """Where a rank is the one after another, if it is the same everywhere else; or else None."""
    if isinstance(high, Share):
        return high.exceeds or None
    steps = np.asarray(high - low)
    return steps == 1 if steps.view(UINT64).max() <= 1 else None
