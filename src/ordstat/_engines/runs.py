"""Values that each last for a run, and batches of intervals that weigh the runs by their overlap.

Along integers a batch counts positions, as if the runs were written out. Along times and floats it
counts runs, and their overlaps are fractional weights.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ordstat._core.column import FLOAT64, INT64, Array, Column, DType, Integers, Mask, Measure
from ordstat._core.missing import MissingPolicy
from ordstat._engines import native, tuning
from ordstat._engines.batch import Batch
from ordstat._engines.block import Block, IntOrArray
from ordstat._engines.decimals import Billionths, in_billionths
from ordstat._engines.weighing import BILLION, Reading, running_total
from ordstat._engines.weighted import WeightedBatch, within_limit

if TYPE_CHECKING:
    from ordstat._kernels.portable import Overlaps, Runs, Series


class RunIndex:
    """The values of runs in their order, with their lengths. Its structures grow as it is asked."""

    def __init__(
        self, column: Column, lengths: Array, locate: Callable[[Integers], object], along: DType
    ) -> None:
        """`along` is the type of the coordinates, and `locate` is as for a `Batch`."""
        self.column, self.lengths, self.locate = native.for_kernels(column), lengths, locate
        self.are_whole, self.are_floats = along.kind in "iu", along.kind == "f"
        self.complete = not self.column.has_missing()
        self._kernels: dict[bool, Runs] = {}
        self._running: dict[str, Array] = {}

    def kernel(self, *, as_written: bool) -> Runs:
        if as_written not in self._kernels:
            values, sizes = native.series_of(self.column), tuning.current
            lengths = native.series(self.decimals.counts if as_written else self.lengths)
            made = native.kernels.Runs(values, lengths, sizes.fanout, sizes.min_block)
            self._kernels.setdefault(as_written, made)
        return self._kernels[as_written]

    @cached_property
    def decimals(self) -> Billionths:
        return _in_billionths(self.lengths)

    def total(self, name: str, each: Callable[[], Array], starts: Any, stops: Any) -> Array:
        """Over some ranges of runs, the sums of a number for `each`. They are kept under a name."""
        if name not in self._running:
            self._running[name] = running_total(each())
        totals: Array = self._running[name][stops] - self._running[name][starts]
        return totals

    def arrays(self) -> list[Array | None]:
        decimals = vars(self).get("decimals", ())
        return [self.column.values, self.column.mask, *self._running.values(), *decimals]

    @property
    def parts(self) -> list[Runs]:
        return list(self._kernels.values())


def _in_billionths(lengths: Array) -> Billionths:
    found = in_billionths(np.append(lengths, 0.1), FLOAT64)  # which would decline without a tenth
    assert found
    return Billionths(*(each[:-1] for each in found))


@dataclass(slots=True)
class OverlappedRuns:
    """Makes the batches of some intervals. Their `heads` and `tails` are in the order of slots."""

    runs: RunIndex
    heads: Array
    tails: Array
    dtype: DType
    measure: Measure
    spans_per_block: int
    weights: Array | None = None

    def batch(self, block: Block, policy: MissingPolicy) -> Batch:
        return RunBatch(self.runs, block, self.heads[block.slots], self.tails[block.slots], policy)


class RunBatch(WeightedBatch):
    """The runs of a block's spans, of which the first weighs its head and the last its tail."""

    _needs_rows = True

    def __init__(
        self, runs: RunIndex, block: Block, heads: Array, tails: Array, policy: MissingPolicy
    ) -> None:
        self._runs, self._ends, self.are_whole = runs, (heads, tails), runs.are_whole
        self._starts, self._stops = np.asarray(block.starts), np.asarray(block.stops)
        present = self._count(present_only=not runs.complete)
        needs_all = policy.nan_policy != "omit" and not runs.complete
        every = self._count(present_only=False) if needs_all else present
        self._present = int(present[0]) if block.size == 1 else present
        counted = block._replace(starts=0, stops=every)
        Batch.__init__(
            self, None, runs.column, counted, policy, complete=runs.complete, locate=runs.locate
        )
        self._block = block

    def count_present(self) -> IntOrArray:
        return self._present

    def _count(self, *, present_only: bool) -> Integers:
        """How many positions each span covers; or along times and floats, how many runs."""
        runs, (heads, tails) = self._runs, self._ends
        missing = runs.column.missing
        if not self.are_whole:
            rows: Integers = self._stops - self._starts
            if present_only:
                rows -= runs.total("missing", missing, self._starts, self._stops).view(INT64)
            return rows
        if not present_only:
            counts = self._summed("lengths", lambda: runs.lengths, heads, tails)
        else:
            ends = (x * ~self._are_missing(row) for x, row in ((heads, 0), (tails, -1)))
            counts = self._summed("present", lambda: runs.lengths * ~missing(), *ends)
        if (counts.view(INT64) < 0).any():
            raise ValueError("an interval covers 2**63 positions or more, which int64 cannot count")
        return counts.view(INT64)

    def _are_missing(self, end: int) -> Mask:
        """Of the first run of each span, or for -1 of the last. The column must have rows."""
        rows = self._stops - 1 if end else self._starts
        return self._runs.column.map(lambda array: array.take(rows, mode="clip")).missing()

    def _summed(self, name: str, each: Callable[[], Array], heads: Array, tails: Array) -> Array:
        """Each span's sum of a number for `each` run, with these in place of those of its ends."""
        starts = np.minimum(self._starts + 1, self._stops)
        totals = self._runs.total(name, each, starts, np.maximum(starts, self._stops - 1))
        totals += heads * (self._stops > self._starts)
        totals += tails * (self._stops > starts)
        return totals

    def is_worth_repeating(self, times: int) -> bool:
        return False

    def repeats(self) -> Integers:
        return within_limit(np.full(self.size, self.present), self.gaps)

    def repeats_where_whole(self) -> None:
        return None

    @cached_property
    def _written_ends(self) -> list[Billionths]:
        return list(map(_in_billionths, self._ends))

    def _spans_as_written(self, *, rounding_counts: bool) -> bool | Mask:
        if not self._runs.are_floats:
            return False
        whole, (heads, tails) = self._runs.decimals, self._written_ends
        long = self._summed("long", lambda: whole.are_long, heads.are_long, tails.are_long)
        inexact = self._summed(
            "inexact", lambda: whole.are_inexact, heads.are_inexact, tails.are_inexact
        )
        chosen: Mask = (long == 0) & (inexact > 0)
        return bool(chosen.all()) or (bool(chosen.any()) and chosen)

    def _reading(self, *, as_written: bool, which: Any = slice(None)) -> Reading:
        runs = self._runs
        heads, tails = (x.counts for x in self._written_ends) if as_written else self._ends

        def overlaps(first: Series) -> Overlaps:
            kernel, last = runs.kernel(as_written=as_written), native.series(tails[which])
            return native.kernels.Overlaps(kernel, first, last, self._needs_rows)

        may_round = runs.are_whole or (runs.are_floats and not as_written)
        parts = BILLION if as_written else 1
        return Reading(heads[which], overlaps, overlaps, may_round=may_round, parts=parts)

    @property
    def _overlaps(self) -> Any:
        return self._reading(as_written=False).structure

    def _select(self, ranks: list[Any], outs: list[Array], positions: bool) -> None:
        self._needs_rows = positions
        super()._select(ranks, outs, positions)

    def table_of_values(self, ranks: Integers) -> Array:
        found = np.empty((len(ranks), self.size), self.dtype)
        self.values(list(np.broadcast_to(ranks, found.shape).copy()), list(found))
        return found

    def count_at_most(self, limits: Array, out: Integers) -> None:
        limit = native.series(np.ravel(limits))
        self._overlaps.count_at_most(self._starts, self._stops, limit, out)

    def _find_sums(self, first: IntOrArray, stop: IntOrArray, out: Array, mean: bool) -> bool:
        return bool(self._overlaps.sums(self._starts, self._stops, first, stop, mean, out) < 0)
