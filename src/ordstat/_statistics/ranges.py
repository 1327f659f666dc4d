"""Ranges as spans: their bounds, and how a statistic is run over them on a structure."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ordstat._engines import native, tuning
from ordstat._engines.batch import Batch, Bounds, Rules
from ordstat._engines.threads import run_all
from ordstat._statistics.rules import read_rules
from ordstat._statistics.sheet import Answers, Sheet
from ordstat._values.arguments import as_given, integer, integers, shared_shape
from ordstat._values.column import Column, Integers

if TYPE_CHECKING:
    from ordstat._kernels.portable import _RangeStructure


class RangeList(NamedTuple):
    """Checked ranges: flat bounds, the shape that they came in, and the rules for gaps."""

    starts: Integers
    stops: Integers
    shape: tuple[int, ...]
    rules: Rules

    @classmethod
    def one(cls, start: int, stop: int) -> RangeList:
        return cls(np.array([start]), np.array([stop]), (), Rules())


def read_ranges(
    starts: Any, stops: Any, length: int, min_count: int | None, nan_policy: str
) -> RangeList:
    """Copy and check the bounds of ranges in a sequence of the given length."""
    rules = read_rules(min_count, nan_policy)
    lows, highs = integers(starts, "starts"), integers(stops, "stops")
    shape = shared_shape(starts=lows, stops=highs)
    lows, highs = (np.broadcast_to(bounds, shape).ravel() for bounds in (lows, highs))
    for wrong, cause in (
        (
            (lows < 0) | (np.maximum(lows, highs) > length) | (highs < 0),
            f"is outside the {length} values",
        ),
        (lows > highs, "is reversed"),
    ):
        if wrong.any():
            i = int(wrong.argmax())
            start, stop = as_given(starts, shape, i), as_given(stops, shape, i)
            raise BoundsError(f"range {i}, with starts={start} and stops={stop}, {cause}")
    return RangeList(lows, highs, shape, rules)


class BoundsError(IndexError, ValueError):
    """A range is reversed, or reaches outside the data."""


def slice_bounds(key: slice, length: int) -> tuple[int, int]:
    """A slice as a range, by Python's rules."""
    start, stop, step = key.indices(length)
    if step != 1:
        raise ValueError(f"a span is a run of neighbours, so its step must be 1, not {key.step}")
    return start, stop if stop > start else start


def position_in(key: Any, length: int) -> int:
    """One position, where negative ones count from the end."""
    position = key if type(key) is int else integer(key, "position")
    if not -length <= position < length:
        raise IndexError(f"position {position} is out of range for {length} values")
    return position + length if position < 0 else position


def positions_in(keys: Any, length: int) -> Integers:
    """The same for an array of positions."""
    positions = integers(keys, "positions")
    outside = (positions < -length) | (positions >= length)
    if outside.any():
        position_in(int(as_given(keys, positions.shape, int(outside.argmax()))), length)
    return np.where(positions < 0, positions + length, positions)


class Searchable(NamedTuple):
    """A column with the structure that answers its ranges."""

    structure: _RangeStructure
    column: Column
    """As the structure reads it."""
    complete: bool = False
    locate: Callable[[Integers], object] | None = None

    @classmethod
    def indexing(
        cls, column: Column, locate: Callable[[Integers], object] | None = None
    ) -> Searchable:
        """Build a wavelet tree over a column that will not change."""
        column = native.for_kernels(column)
        series = native.series(column.values, column.hidden)
        tree = native.kernels.Wavelet(series, tuning.current.sort_piece)
        return cls(tree, column, not column.has_missing(), locate)

    def answer(self, sheet: Sheet, ranges: RangeList, threads: int | None) -> Answers:
        def fill(piece: slice) -> None:
            starts, stops = ranges.starts[piece], ranges.stops[piece]
            bounds = Bounds(starts, stops, len(starts))
            batch = Batch(
                self.structure,
                self.column,
                bounds,
                ranges.rules,
                complete=self.complete,
                locate=self.locate,
            )
            sheet.fill(batch, piece)

        size = tuning.current.range_batch
        run_all(fill, [slice(i, i + size) for i in range(0, len(ranges.starts), size)], threads)
        return sheet.answers()
