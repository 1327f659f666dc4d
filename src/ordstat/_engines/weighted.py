"""Batches whose values have weights. Their ranks count repeats, or are shares of the weight."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ordstat._core.column import FLOAT64, INT64, UINT64, Array, DType, Integers, Mask
from ordstat._engines import native, tuning
from ordstat._engines.batch import Batch, Gaps
from ordstat._engines.block import Block, first_of, to_array
from ordstat._engines.weighing import MOST_REPEATS, Reading, Totals, Weighing

_Finder: TypeAlias = Callable[[Reading, Block, Any, Array], None]
"""By a reading, answers some spans, which a NumPy index picks from the batch's, into an array."""


class Share(NamedTuple):
    """In place of a rank: the first value at which the weight so far reaches this share."""

    q: float | Array
    exceeds: bool = False
    """Whether it has to pass the share instead."""

    def of(self, spans: Any) -> Array:
        """The shares of the spans that a NumPy index picks, or one for all."""
        shares = np.array(self.q, FLOAT64, ndmin=1)
        return shares if len(shares) == 1 else np.asarray(shares[spans])


class WeightedBatch(Batch):
    """Its counts are still those of rows. A span that has values, all of weight 0, is a gap."""

    _asks_quarters = False
    """Whether it is `repeated` for shares that are all numbers of quarters."""

    def __init__(self, weighing: Weighing, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._weighing = weighing
        self.are_whole = weighing.are_whole
        if weighing.zeros and weighing.zeros >= np.min(self.present) and self.gaps is not True:
            are_weightless = (self._totals == 0) & (self.present > 0)
            self.gaps = self.gaps | are_weightless if are_weightless.any() else self.gaps

    def is_worth_repeating(self, times: int) -> bool:
        """Whether `repeated` is quicker than so many passes. It never is if spans overlap much."""
        lengths, rows = self._block.lengths(), len(self._column.values)
        total = lengths * self.size if isinstance(lengths, int) else int(lengths.sum())
        are_long = total >= max(tuning.current.short_series, 8 * self.size, rows // 2)
        return total <= rows and (times > 4 or are_long)

    def repeated(self, shares: Array) -> WeightedBatch:
        """With each span once for each share, so that one pass over its rows answers them all."""
        batch, block, times = copy(self), self._block, len(shares)

        def each(given: Any) -> Any:
            return given.repeat(times) if isinstance(given, np.ndarray) else given

        starts, stops = (
            first_of(ends) if self.size == 1 else each(to_array(ends))
            for ends in (block.starts, block.stops)
        )
        vars(batch).pop("_totals", None)
        vars(batch).update(
            {name: each(getattr(self, name)) for name in ("present", "counts", "gaps")},
            size=self.size * times,
            _block=block._replace(starts=starts, stops=stops, size=self.size * times),
            _asks_quarters=all(_is_quarters(Share(q)) for q in shares),
        )
        return batch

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
        return within_limit(repeats, self.gaps) if totals.may_be_too_many else repeats

    def _spans_as_written(self, *, rounding_counts: bool) -> bool | Mask:
        return self._weighing.spans_as_written(self._block, rounding_counts=rounding_counts)

    def _reading(self, *, as_written: bool, which: Any = slice(None)) -> Reading:
        """One of the two readings, for the spans that a NumPy index picks."""
        return self._weighing.as_written if as_written else self._weighing.as_floats

    def _fill(self, out: Array, find: _Finder, *, rounding_counts: bool = False) -> None:
        """Answer each span, along the last axis, by the reading of the weights that it takes."""
        block, as_written = self._block, self._spans_as_written(rounding_counts=rounding_counts)
        if isinstance(as_written, bool):
            return find(self._reading(as_written=as_written), block, slice(None), out)
        usually = bool(2 * np.count_nonzero(as_written) > self.size)
        find(self._reading(as_written=usually), block, slice(None), out)
        some = np.flatnonzero(as_written != usually)
        other = self._reading(as_written=not usually, which=some)
        starts, stops = (np.asarray(to_array(ends))[some] for ends in (block.starts, block.stops))
        answers = np.empty((*out.shape[:-1], len(some)), out.dtype)
        find(other, block._replace(starts=starts, stops=stops), some, answers)
        out[..., some] = answers
        return None

    def _select(self, ranks: list[Any], outs: list[Array], positions: bool) -> None:
        """The kernel finds each rank together with the next, which is often wanted too."""
        wanted: list[Any] = []
        sides: list[tuple[int, Any]] = []
        for before, rank in pairwise([None, *ranks]):
            is_upper = _is_just_above(before, rank) if sides and sides[-1][1] is False else None
            if is_upper is None:
                wanted.append(rank)
            sides.append((len(wanted) - 1, False if is_upper is None else is_upper))

        def select(reading: Reading, spans: Block, which: Any, out: Array) -> None:
            each = [(x.of(which), reading.may_round) if isinstance(x, Share) else x for x in wanted]
            sides = [out[pair, side] for pair in range(len(wanted)) for side in (0, 1)]
            reading.structure.select(spans.starts, spans.stops, each, sides)

        found = np.empty((len(wanted), 2, self.size), INT64)
        may_round = not (self.are_whole or self._asks_quarters or all(map(_is_quarters, wanted)))
        self._fill(found, select, rounding_counts=may_round)
        for (pair, is_upper), out in zip(sides, outs, strict=True):
            low, high = found[pair, 0], found[pair, 1]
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
        self._fill(out, lambda by, at, _, to: by.structure.deviations(at.starts, at.stops, to))

    def means(self, out: Array) -> None:
        self._fill(out, lambda by, at, _, to: by.means.find(at.starts, at.stops, to))

    def shares(self, limits: Array, out: Array, *, above: bool) -> None:
        """The share of the weight whose values are not above a limit, or else are `above` it."""
        limits = np.ravel(limits)

        def find(reading: Reading, spans: Block, which: Any, found: Array) -> None:
            own = native.series(limits if len(limits) == 1 else limits[which])
            reading.structure.shares(spans.starts, spans.stops, own, above, found)

        self._fill(out, find)

    def totals(self, out: Array) -> bool:
        """The sum of each value times its weight. Returns whether they all fit their type."""
        require_summable(self.dtype, are_whole=self.are_whole)
        overflows = []

        def find(reading: Reading, spans: Block, _: Any, found: Array) -> None:
            overflows.append(reading.means.totals(spans.starts, spans.stops, reading.parts, found))

        self._fill(out, find)
        if max(overflows) >= 0 and self.gaps is not False:  # only spans with an answer have to fit
            starts, stops = to_array(self._block.starts), to_array(self._block.stops)
            answered = self._block._replace(
                stops=np.where(np.full(self.size, self.gaps), starts, stops)
            )
            overflows.clear()
            find(self._reading(as_written=False), answered, None, out)
        return max(overflows) < 0


def require_summable(dtype: DType, *, are_whole: bool) -> None:
    """Refuse weights with which a sum of these values would have no exact answer of their type."""
    if not are_whole and dtype.kind in "bium":
        raise ValueError(
            f"a sum of {dtype} values is exact, so it needs whole weights; convert the values to "
            "float to have it rounded"
        )


def within_limit(repeats: Integers, gaps: Gaps) -> Integers:
    """The repeats of some spans, unless one that has an answer has too many."""
    if ((repeats > MOST_REPEATS) & np.logical_not(gaps)).any():
        raise ValueError(
            "the weights of a span add up to more than 2**53, which is too many repeats for "
            "this method; inverted_cdf and averaged_inverted_cdf have no such limit"
        )
    return repeats


def _is_quarters(share: Share) -> bool:
    """Whether it is one number of quarters, whose product with a weight needs no rounding."""
    return isinstance(share.q, float) and (4 * share.q).is_integer()


def _is_just_above(low: Any, high: Any) -> Any:
    """Where a rank is the one after another, if it is the same everywhere else; or else None."""
    if isinstance(high, Share) or isinstance(low, Share):
        return (isinstance(high, Share) and high.exceeds) or None
    steps = np.asarray(high - low)
    return steps == 1 if steps.view(UINT64).max() <= 1 else None
