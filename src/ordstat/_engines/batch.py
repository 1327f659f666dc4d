"""A block with its values at hand: the few questions that every statistic is made of."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, cast

import numpy as np

from ordstat._core.column import FLOAT64, INT64, UINT64, Array, Column, Integers, Mask, as_ticks
from ordstat._core.missing import MissingPolicy, missing_error
from ordstat._engines import native, tuning
from ordstat._engines.block import Block, IntOrArray, first_of, shifted, to_array

if TYPE_CHECKING:
    from ordstat._kernels.portable import Means, Series, _Structure, _WindowStructure

Gaps: TypeAlias = bool | Mask
"""Which spans have no answer: all, none, or those marked."""
Ties: TypeAlias = float | Literal["ordinal", "dense"]
"""How equal values rank. A number is the share of the way from the first of them to the last."""


class Batch:
    """The spans of a block, and the structure that can order the values in them.

    Answers for the spans in `gaps` may be anything.
    """

    finds_extremes = False
    """Whether it has `extremes`, which is quicker than selecting them."""
    _middles: tuple[Array, Array] | None = None
    _answers_rows = False
    _threads = 1
    """So many may share each long span."""

    def __init__(
        self,
        structure: _Structure | None,
        column: Column,
        block: Block,
        policy: MissingPolicy,
        *,
        complete: bool = False,
        locate: Callable[[Integers], object] | None = None,
        means: Callable[[], Means] | None = None,
    ) -> None:
        """`complete` promises that nothing is missing.

        `locate` turns positions in the column into the caller's, in place. `means` gives a
        structure that finds those without sorting.
        """
        if structure is not None:  # or else a subclass answers in its own way
            self._structure = structure
        self._column = column
        self._block = block
        self._locate, self._means = locate, means
        self.policy = policy
        self.size = self.cells = block.size
        """How many spans it has, and how many answers in each layer."""
        self.dtype = column.values.dtype
        self.present: IntOrArray = block.lengths() if complete else self.count_present()
        """How many values each span has."""
        self.counts = self.present
        """How many values the spans with an answer have, as one integer if they all agree."""
        self.gaps: Gaps = False
        self._apply(policy, complete)

    def count_present(self) -> IntOrArray:
        counts = np.empty(self.size, np.int64)
        self._structure.count(self._block.starts, self._block.stops, counts)
        return int(counts[0]) if self.size == 1 else counts

    def _apply(self, policy: MissingPolicy, complete: bool) -> None:
        present = self.present
        fewest, most = (
            (present, present)
            if isinstance(present, int)
            else (present.item(present.argmin()), present.item(present.argmax()))
        )
        if most < policy.min_count:
            self.gaps = True
        elif fewest < policy.min_count:
            self.gaps = present < policy.min_count
        if policy.nan_policy != "omit" and not complete:
            has_holes = present < self._block.lengths()
            if policy.nan_policy == "raise" and np.any(has_holes):
                raise missing_error()
            self.gaps = True if self.gaps is True else self.gaps | has_holes
        if most <= max(fewest, policy.min_count):
            self.counts = most

    def extremes(self, out: Array, *, highest: bool, positions: bool) -> None:
        """The value of the lowest or the highest rank, or the caller's position of that."""
        raise NotImplementedError

    def positions(self, ranks: list[Any], outs: list[Integers]) -> None:
        """The caller's positions of the values with these ranks."""
        self._select(ranks, outs, True)
        if self._locate:
            for out in outs:
                self._locate(out)

    def values(self, ranks: list[Any], outs: list[Array]) -> None:
        """The values with these ranks."""
        self._select(ranks, outs, False)

    def table_of_values(self, ranks: Integers) -> Array:
        """For each row of ranks, with one for all spans or one for each, a row of their values."""
        found = np.empty((len(ranks), self.size), self.dtype)
        if self.size == 1 and len(ranks) > 16 + self.present // 64:  # so many pay for one sort
            start, stop = first_of(self._block.starts), first_of(self._block.stops)
            self._structure.select(start, stop, [ranks.ravel()], [found.ravel()], False)
        else:
            rows = [found[row] for row in range(len(found))]
            self.values(ranks.ravel().tolist() if ranks.shape[1] == 1 else [*ranks], rows)
        return found

    def _select(self, ranks: list[Any], outs: list[Array], positions: bool) -> None:
        self._structure.select(self._block.starts, self._block.stops, list(ranks), outs, positions)

    def middles(self) -> tuple[Array, Array]:
        """The values on either side of each median. For an odd count they are the same."""
        if self._middles is None:
            low, counts = np.empty(self.size, self.dtype), self.counts
            if isinstance(counts, int) and counts % 2:
                self.values([counts // 2], [high := low])
            else:
                ranks = [(counts - (counts > 0)) // 2, counts // 2]
                self.values(ranks, [low, high := np.empty_like(low)])
            self._middles = low, high
        return self._middles

    def answer_each_row(self) -> None:
        """Takes its spans as buckets that lie end to end, with a cell for each of their rows."""
        self._answers_rows, self.cells = True, len(self._column.values)

    def for_rows(self, answers: Any) -> Any:
        """Something of each span, for each of the `own_rows`."""
        is_as_it_is = not self._answers_rows or self.size == 1 or not np.ndim(answers)
        return answers if is_as_it_is else answers.repeat(self._block.lengths())

    def highest_of_rows(self, numbers: Array) -> Array:
        """For each bucket, the highest of its rows' numbers that is not NaN."""
        starts = np.broadcast_to(to_array(self._block.starts), self.size)
        return np.fmax.reduceat(np.append(numbers, np.nan), starts)

    def own_rows(self) -> Column:
        """Each window's own row, or each row of the buckets. A stream's wrap around its column."""
        if self._answers_rows:
            return self._column
        own, length = self._block.own, len(self._column.values)
        if isinstance(own, range) and own.start >= 0 and own[-1] < length:
            return self._column.part(slice(own.start, own.stop, own.step))
        return self._column.part(np.broadcast_to(to_array(own), self.size) % length)

    def count_at_most(self, limits: Array, out: Integers) -> None:
        """How many values are not above a limit, given in the widest type of the values' kind."""
        limits = np.ascontiguousarray(limits)
        self._structure.count_at_most(
            self._block.starts, self._block.stops, native.series(limits), out
        )

    def shares(self, limits: Array, out: Array, *, above: bool) -> None:
        """The share of the values that are not above such a limit, or else that are `above` it."""
        self.count_at_most(limits, counts := np.empty(self.size, np.int64))
        part = np.subtract(self.counts, counts, out=counts) if above else counts
        with np.errstate(invalid="ignore", divide="ignore"):
            np.divide(part, self.counts, out=out)

    def count_edges_below(self, edges: Array, out: Integers) -> None:
        """Adds how many edges lie below each of the `own_rows`. Span i's rise along `[:, i]`."""
        native.kernels.count_edges_below(*self._with_own_rows(edges), out)

    def clip_to_edges(self, edges: Array, out: Array) -> None:
        """Each of the `own_rows`, held between two such edges, in their type."""
        native.kernels.clip_to_edges(*self._with_own_rows(edges), out)

    def _with_own_rows(self, edges: Array) -> tuple[Series, IntOrArray, int, Series]:
        own = native.series_of(Column(self.own_rows().values.astype(edges.dtype, copy=False)))
        lengths = self._block.lengths() if self._answers_rows else 1
        return own, lengths, self.size, native.series(edges.ravel())

    def ranks(self, ties: Ties, out: Array) -> None:
        """The rank from 1 of each of the `own_rows`, or NaN if it is missing.

        Only buckets have dense ranks.
        """
        below, through = self._around_own()
        if isinstance(ties, str):  # the row is the last of the equal values up to it
            lower, equal = self._around_own(up_to_own=True)
            np.add(below, equal - lower, out=out)
        else:
            below += 1
            np.multiply(through - below, ties, out=out)
            out += below
        np.copyto(out, np.nan, where=through == 0)

    def _around_own(self, *, up_to_own: bool = False) -> Integers:
        """How many values are below each own row's, and how many not above: 0 if it is missing."""
        stops = shifted(self._block.own, 1) if up_to_own else self._block.stops
        found, starts, own = np.empty((2, self.size), np.int64), self._block.starts, self._block.own
        cast("_WindowStructure", self._structure).rank_of_row(starts, stops, own, *found)
        return found

    def ages(self, find_positions: Callable[[Batch], list[Gaps]], out: Integers) -> list[Gaps]:
        """How many rows before each window's own those lie whose positions are put in `out`."""
        block, unlocated = self._block, copy(self)
        own, starts = to_array(block.own), to_array(block.starts)
        has_later = np.asarray(to_array(block.stops) - own > 1)
        if has_later.any() and (has_later & np.logical_not(self.gaps) & (self.present > 0)).any():
            raise ValueError(
                "ago=True counts rows back, but these windows also hold later rows that have the "
                "same time: give duplicates='arrival', which ends each window at its own row"
            )
        unlocated._locate = None  # noqa: SLF001
        gaps = find_positions(unlocated)
        if np.any(own >= len(self._column.values)):
            out[:] = starts + (out - starts) % max(1, len(self._column.values))  # as in a ring
        np.subtract(own, out, out=out)
        return gaps

    def origins(self) -> Array:
        """For each span its lower middle value, if float64 would round integers near it; else 0."""
        ticks, far = as_ticks(self._column.values), 2**52
        if ticks.dtype.kind == "f" or -far <= ticks.min(initial=0) <= ticks.max(initial=0) <= far:
            return np.zeros(self.size, INT64)
        middles = as_ticks(self.middles()[0])
        return middles * ((self.counts > 0) & ((middles > far) | (middles < -far)))

    def sigma_clipped(self, sigma: float, rounds: int, per_mad: float, origins: Array) -> Array:
        """For each span, the count, mean, median and std of what is kept, and the two bounds.

        They are of the values less the span's origin.
        """
        block, found = self._block, np.empty((self.size, 6))
        series = native.series_of(self._column)
        rules = sigma, rounds, per_mad, origins.view(INT64), tuning.current
        native.kernels.sigma_clip(series, block.starts, block.stops, *rules, self._threads, found)
        return found

    def deviations(self) -> Array:
        """The median absolute deviation of floats; twice that, exactly, of integers and times."""
        out = np.empty(self.size, FLOAT64 if self.dtype.kind == "f" else UINT64)
        self._find_deviations(out)
        return out

    def _find_deviations(self, out: Array) -> None:
        self._structure.deviations(self._block.starts, self._block.stops, out)

    def means(self, out: Array) -> None:
        """The mean of each span, as a float64 or a time."""
        is_dense = len(self._column.values) < 4 * self.size
        if self._means is None or is_dense:  # sorting a few rows for each costs less than dividing
            self.sums(0, self.counts, out, mean=True)
        else:
            self._means().find(self._block.starts, self._block.stops, out)

    def totals(self, out: Array) -> bool:
        """The sum of each span. Returns whether they all fit their type."""
        return self.sums(0, self.counts, out, mean=False)

    def sums(self, first: IntOrArray, stop: IntOrArray, out: Array, *, mean: bool) -> bool:
        """Sums, or means, of the ranks [first, stop). Returns whether they all fit their type."""
        if self.gaps is not False:
            first = np.where(self.gaps, -1, np.broadcast_to(first, self.size))  # asks for nothing
        return self._find_sums(first, stop, out, mean)

    def _find_sums(self, first: IntOrArray, stop: IntOrArray, out: Array, mean: bool) -> bool:
        starts, stops = self._block.starts, self._block.stops
        return self._structure.sums(starts, stops, first, stop, mean, out) < 0


def interpolate(low: Array, high: Array, fractions: Any, out: Array) -> None:
    """The values that lie these fractions of the way from low to high."""
    native.kernels.interpolate(native.series(low), high, fractions, out)
