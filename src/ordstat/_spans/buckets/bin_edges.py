"""The edges of bins, numbered in their order. Bin k is [edge(k), edge(k + 1))."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple, Protocol

import numpy as np

from ordstat._core.column import FLOAT64, INT64, Array, DType, Integers
from ordstat._engines.decimals import held_as
from ordstat._time.calendars import Calendar
from ordstat._time.wall_clock import WallClock, add_months, month_of

_LOWEST = np.iinfo(INT64).min


class BinEdges(Protocol):
    def number(self, coordinates: Array) -> Integers:
        """The bin that holds each."""

    def edge(self, numbers: Integers) -> Array:
        """Where each bin begins."""


class EvenEdges(NamedTuple):
    """Whole numbers or ticks. The origin lies within one bin of 0."""

    every: int
    origin: int

    def number(self, coordinates: Integers) -> Integers:
        return (coordinates - self.origin if self.origin else coordinates) // self.every

    def edge(self, numbers: Integers) -> Integers:
        return numbers * self.every + self.origin


class FloatEdges:
    """Edges at short decimals lie where they are written: the third of 0.1 is 0.3.

    A value is also on an edge if it is what floats make of it, as 3 * 0.1 is, or what a narrower
    type holds for it. So of these, an edge is the one that gives them all to its closed side.
    """

    def __init__(
        self, every: Fraction, origin: Fraction, window: Fraction, dtype: DType, closed: str
    ) -> None:
        self._every, self._origin, self._dtype = float(every), float(origin), dtype
        self._outermost = np.minimum if closed == "left" else np.maximum
        scale = math.lcm(every.denominator, origin.denominator, window.denominator)
        if scale * max(Fraction(1), every, abs(origin), window) >= 2**53:
            scale = 1
        self._scale = float(scale)
        self._step, self._start, self._window = (float(x * scale) for x in (every, origin, window))

    def number(self, coordinates: Array) -> Integers:
        nearest = np.rint((coordinates - self._origin) / self._every)
        return np.asarray(nearest.astype(INT64) - (self.edge(nearest) > coordinates))

    def edge(self, numbers: Array) -> Array:
        return self._widened(self.label(numbers), numbers)

    def label(self, numbers: Array) -> Array:
        """The edges as they are written."""
        return (self._start + numbers * self._step) / self._scale

    def window_start(self, numbers: Integers) -> Array:
        """Where the windows that end at these edges begin."""
        written = (self._start + numbers * self._step - self._window) / self._scale
        return self._widened(written, numbers - self._window / self._step)

    def _widened(self, written: Array, multiples: Array) -> Array:
        if self._scale == 1:
            return written
        computed = self._outermost(written, self._origin + multiples * self._every)
        if self._dtype == FLOAT64:
            return np.asarray(computed)
        return np.asarray(self._outermost(computed, held_as(written, self._dtype)))


class MonthEdges(NamedTuple):
    months: int
    origin: int
    per_day: int
    calendar: Calendar

    def number(self, coordinates: Integers) -> Integers:
        first = month_of(np.array([self.origin]), self.per_day, self.calendar)
        numbers = (month_of(coordinates, self.per_day, self.calendar) - first) // self.months
        if self.origin != int(self.calendar.first_days(first)[0]) * self.per_day:
            numbers -= self.edge(numbers) > coordinates
        return numbers

    def edge(self, numbers: Integers) -> Integers:
        day, time = divmod(self.origin, self.per_day)
        days = add_months(np.full(len(numbers), day), numbers * self.months, 1, self.calendar)
        return days * self.per_day + time


class ZonedEdges:
    """Edges on a wall clock, which is set forward and back now and then.

    A bin begins when the clock shows an edge, or jumps into another bin. Bins of whole days
    begin only the first time.
    """

    def __init__(self, wall: BinEdges, clock: WallClock, *, of_days: bool) -> None:
        self._wall, self._clock = wall, clock
        shown = clock.changes + clock.offsets[1:]
        before, after = wall.number(clock.changes - 1 + clock.offsets[:-1]), wall.number(shown)
        begins = (before != after) | (wall.edge(after) == shown)
        self._shifts = np.cumsum(np.r_[0, (before + begins - after) * (not of_days)])
        """What each period between two changes adds to the numbers on the wall."""
        self._reached = np.r_[_LOWEST, before + self._shifts[:-1]]
        """The last number before each period."""

    def number(self, coordinates: Integers) -> Integers:
        period = self._clock.period_of(coordinates)
        numbers = self._wall.number(coordinates + self._clock.offsets[period])
        return np.asarray(np.maximum(numbers + self._shifts[period], self._reached[period]))

    def edge(self, numbers: Integers) -> Integers:
        period = self._reached[1:].searchsorted(numbers)
        shown = self._wall.edge(numbers - self._shifts[period])
        return np.asarray(
            np.maximum(shown - self._clock.offsets[period], self._clock.begins[period])
        )
