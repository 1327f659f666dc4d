"""A batch of spans over one structure: the few questions that every statistic is made of."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, cast

import numpy as np

from ordstat._engines import native
from ordstat._values.column import FLOAT64, UINT64, Array, Column, Integers, Mask

if TYPE_CHECKING:
    from ordstat._kernels.portable import _Structure, _WindowStructure

Whole: TypeAlias = int | Integers
"""One integer for all the spans, or one for each."""
Numbers: TypeAlias = int | range | Integers
"""The same, or a progression."""
Gaps: TypeAlias = bool | Mask
"""Which spans have no answer: all, none, or those marked."""


def spelled_out(numbers: Numbers) -> Whole:
    """A progression as an array."""
    if isinstance(numbers, range):
        return np.arange(numbers.start, numbers.stop, numbers.step, dtype=np.int64)
    return numbers


def picked(numbers: Numbers, spans: Integers) -> Whole:
    """The numbers of some of the spans."""
    if isinstance(numbers, range):
        return numbers.start + numbers.step * spans
    return numbers if isinstance(numbers, int) else numbers[spans]


class Bounds(NamedTuple):
    """Span i is [starts[i], stops[i]). For windows, own[i] is the position of its own row."""

    starts: Numbers
    stops: Numbers
    size: int
    own: Numbers = -1

    def lengths(self) -> Whole:
        starts, stops = self.starts, self.stops
        if isinstance(starts, range) and isinstance(stops, range) and starts.step == stops.step:
            return stops.start - starts.start
        lengths = spelled_out(stops) - spelled_out(starts)
        return int(lengths[0]) if self.size == 1 and not isinstance(lengths, int) else lengths


class Rules(NamedTuple):
    """When a span goes without an answer."""

    min_count: int = 1
    nan_policy: str = "omit"


class Batch:
    """Spans, and the structure that can order the values in them.

    Answers for the spans in `gaps` may be anything.
    """

    def __init__(
        self,
        structure: _Structure,
        column: Column,
        bounds: Bounds,
        rules: Rules,
        *,
        complete: bool = False,
        locate: Callable[[Integers], object] | None = None,
    ) -> None:
        """`complete` promises that nothing is missing.

        `locate` turns positions in the column into the caller's, in place.
        """
        self._structure = structure
        self._column = column
        self._bounds = bounds
        self._locate = locate
        self.size = bounds.size
        self.dtype = column.values.dtype
        self.present: Whole = bounds.lengths() if complete else self._count()
        """How many values each span has."""
        self.counts = self.present
        """The same for the spans that have an answer, as one integer if they all agree."""
        self.gaps: Gaps = False
        self._apply(rules, complete)

    def _count(self) -> Whole:
        counts = np.empty(self.size, np.int64)
        self._structure.count(self._bounds.starts, self._bounds.stops, counts)
        return int(counts[0]) if self.size == 1 else counts

    def _apply(self, rules: Rules, complete: bool) -> None:
        present = self.present
        fewest, most = (
            (present, present)
            if isinstance(present, int)
            else (int(present.min()), int(present.max()))
        )
        if most < rules.min_count:
            self.gaps = True
        elif fewest < rules.min_count:
            self.gaps = present < rules.min_count
        if rules.nan_policy != "omit" and not complete:
            has_holes = present < self._bounds.lengths()
            if rules.nan_policy == "raise" and np.any(has_holes):
                raise ValueError("nan_policy='raise', and a value in one of the spans is missing")
            self.gaps = True if self.gaps is True else self.gaps | has_holes
        if most <= max(fewest, rules.min_count):
            self.counts = most

    def positions(self, ranks: list[Whole], outs: list[Integers]) -> None:
        """The caller's positions of the values with these ranks."""
        self._structure.select(self._bounds.starts, self._bounds.stops, list(ranks), outs, True)
        if self._locate:
            for out in outs:
                self._locate(out)

    def values(self, ranks: list[Whole], outs: list[Array]) -> None:
        """The values with these ranks."""
        self._structure.select(self._bounds.starts, self._bounds.stops, list(ranks), outs, False)

    def own_values(self) -> Array:
        """The value in each window's own row."""
        return self._column.values.take(spelled_out(self._bounds.own), mode="clip")

    def count_at_most(self, limits: Array, out: Integers) -> None:
        """How many values are not above a limit, given in the widest type of the values' kind."""
        limits = np.ascontiguousarray(limits)
        self._structure.count_at_most(
            self._bounds.starts, self._bounds.stops, native.series(limits), out
        )

    def standing(self) -> tuple[Integers, Integers]:
        """How many values are below each window's own, and how many are not above it.

        Both are 0 where its own is missing.
        """
        below, through = np.empty(self.size, np.int64), np.empty(self.size, np.int64)
        starts, stops, _, own = self._bounds
        cast("_WindowStructure", self._structure).standing(starts, stops, own, below, through)
        return below, through

    def deviations(self) -> Array:
        """The median absolute deviation of floats; twice that, exactly, of integers and times."""
        out = np.empty(self.size, FLOAT64 if self.dtype.kind == "f" else UINT64)
        self._structure.deviations(self._bounds.starts, self._bounds.stops, out)
        return out

    def sums(self, first: Whole, stop: Whole, out: Array, *, mean: bool) -> bool:
        """Sums, or means, of the ranks [first, stop). Returns whether they all fit their type."""
        if self.gaps is not False:
            first = np.where(self.gaps, -1, np.broadcast_to(first, self.size))  # asks for nothing
        starts, stops = self._bounds[:2]
        return self._structure.sums(starts, stops, first, stop, mean, out) < 0


def interpolate(low: Array, high: Array, fractions: Any, out: Array) -> None:
    """The values that lie these fractions of the way from low to high."""
    native.kernels.interpolate(native.series(low), high, fractions, out)
