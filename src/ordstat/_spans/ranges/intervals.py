"""Ranges with any bounds, and positions, checked against the length of a sequence."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from ordstat._core.column import Integers
from ordstat._engines.block import Block
from ordstat._engines.grouping import in_pieces, is_sorted
from ordstat._inputs.arguments import as_given, integers, shared_shape
from ordstat._spans.span_set import Coverage, Labels, SpanSet


class Intervals(SpanSet):
    """The ranges `source[starts[i]:stops[i]]`, in the order of their labels."""

    def __init__(
        self, source: slice | Integers, starts: Integers, stops: Integers, labels: Labels
    ) -> None:
        self.source, self.starts, self.stops = source, starts, stops
        self.size = len(starts)
        self.labels = labels

    def block(self, first: int, stop: int) -> Block:
        slots = slice(first, stop)
        return Block(self.source, self.starts[slots], self.stops[slots], stop - first, slots)

    def block_stop(self, first: int, rows: int) -> int:
        """Only ranges that rise are cut into such blocks."""
        return max(first + 1, int(self.stops.searchsorted(self.stops[first] + rows)))

    def within(self, length: int) -> Intervals:
        """These ranges, unless the sequence has since become too short for them."""
        if self.size and (stop := self.stops.max()) > length:
            raise BoundsError(f"a range stops at {stop}, and only {length} values are left")
        return self

    def longest(self) -> int:
        longest = 0
        for piece in in_pieces(self.size):
            lengths = self.stops[piece] - self.starts[piece]
            longest = max(longest, lengths.item(lengths.argmax()))
        return longest

    @cached_property
    def coverage(self) -> Coverage:  # type: ignore[override]
        starts, stops = self.starts, self.stops
        extent = int(stops.max() - starts.min()) if self.size else 0
        total = sum(float((stops[i] - starts[i]).sum(dtype=float)) for i in in_pieces(self.size))
        return Coverage(extent, total, is_sorted(starts) and is_sorted(stops))

    @cached_property
    def is_separate(self) -> bool:  # type: ignore[override]
        extent, total, _ = self.coverage
        return 2 * total >= extent and bool((self.starts[1:] >= self.stops[:-1]).all())


class OneInterval(SpanSet):
    """One range of an index or a stream, whose answer is a scalar. A stream's has an `own` row."""

    size = 1
    labels = Labels(())

    def __init__(self, start: int, stop: int, own: int = -1) -> None:
        self._start, self._stop = start, stop
        self._block = Block(slice(0, stop), start, stop, 1, slice(0, 1), own)

    def within(self, length: int) -> OneInterval:
        """What is left of it in so many rows, by Python's slice rules."""
        return self if self._stop <= length else OneInterval(min(self._start, length), length)

    def block(self, first: int, stop: int) -> Block:
        return self._block


def read_intervals(
    starts: Any, stops: Any, length: int, order: Integers | None = None
) -> Intervals:
    """Copy and check the bounds of ranges in so many rows, which `order` may rearrange."""
    lows, highs = integers(starts, "starts"), integers(stops, "stops")
    shape = shared_shape(starts=lows, stops=highs)
    lows, highs = (
        (x if x.shape == shape else np.broadcast_to(x, shape)).ravel() for x in (lows, highs)
    )
    outside = (np.minimum(lows, highs) < 0) | (np.maximum(lows, highs) > length)
    for wrong, cause in (
        (outside, f"is outside the {length} values"),
        (lows > highs, "is reversed"),
    ):
        if wrong.any():
            i = int(wrong.argmax())
            start, stop = as_given(starts, shape, i), as_given(stops, shape, i)
            raise BoundsError(f"range {i}, with starts={start} and stops={stop}, {cause}")
    return Intervals(slice(0, length) if order is None else order, lows, highs, Labels(shape))


class BoundsError(IndexError, ValueError):
    """A range is reversed, or reaches outside the data."""


def refuse_slice(key: slice) -> Exception:
    """The error for a slice that is no range."""
    for name, bound in (("start", key.start), ("stop", key.stop)):
        if bound is not None and not isinstance(bound, int | np.integer):
            return TypeError(
                f"a slice's {name} must be a position, not {bound!r}; "
                "Index.between takes times and other labels"
            )
    return ValueError(f"a span is a run of neighbours, so its step must be 1, not {key.step!r}")


def position_in(position: int, length: int) -> int:
    """One position, where negative ones count from the end."""
    if not -length <= position < length:
        raise IndexError(f"position {position} is out of range for {length} values")
    return position + length if position < 0 else position


def positions_in(positions: Integers, length: int, keys: Any) -> Integers:
    """Positions that were read from these keys, where negative ones count from the end."""
    outside = (positions < -length) | (positions >= length)
    if outside.any():
        position_in(int(as_given(keys, positions.shape, int(outside.argmax()))), length)
    return np.where(positions < 0, positions + length, positions)
