"""Positions and the bounds of ranges, checked against the length of a sequence."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ordstat._engines.batch import Rules
from ordstat._statistics.rules import read_rules
from ordstat._values.arguments import as_given, integer, integers, shared_shape
from ordstat._values.column import Integers


class RangeList(NamedTuple):
    """Checked ranges: flat bounds, the shape that they came in, and the rules for gaps."""

    starts: Integers
    stops: Integers
    shape: tuple[int, ...]
    rules: Rules
    order: Integers | None = None
    """If given, the bounds count along these positions instead of along the sequence."""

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
    outside = (np.minimum(lows, highs) < 0) | (np.maximum(lows, highs) > length)
    for wrong, cause in (
        (outside, f"is outside the {length} values"),
        (lows > highs, "is reversed"),
    ):
        if wrong.any():
            i = int(wrong.argmax())
            start, stop = as_given(starts, shape, i), as_given(stops, shape, i)
            raise BoundsError(f"range {i}, with starts={start} and stops={stop}, {cause}")
    return RangeList(lows, highs, shape, rules)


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
