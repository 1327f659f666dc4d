"""The lengths and the origin of `resample`, read along times, whole numbers or floats."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

import numpy as np

from ordstat._spans.bin_edges import BinEdges, EvenEdges, FloatEdges, MonthEdges, ZonedEdges
from ordstat._spans.coordinates import in_unit_for, keys_of, length_along
from ordstat._values.calendars import ModelCalendar, calendar_of
from ordstat._values.column import FLOAT64, INT64, UINT64, Array, Column, Integers
from ordstat._values.converting import read_like
from ordstat._values.durations import DAY, LONGEST_MONTH, counts_weeks, tick_of
from ordstat._values.errors import about
from ordstat._values.times import in_fixed_units
from ordstat._values.wall_clock import WallClock, add_months


class Binning:
    """Bins along whole numbers. Its edges count in int64 that keep the order of `by`.

    Of `by` it has only the lowest and the highest, as `ends`.
    """

    edges: BinEdges
    longest_window: Any
    """No window is longer than this."""

    def __init__(self, ends: Column, every: int, window: int, origin: int) -> None:
        self.ends, self.longest_window = ends, window
        self._require_room(every + window)
        self.edges = EvenEdges(every, (origin - (ends.values.dtype == UINT64) * 2**63) % every)

    def coordinates(self, values: Array) -> Array:
        """Some of `by`, as the edges count."""
        return keys_of(values.astype(self.ends.values.dtype, copy=False))

    def just_below(self, coordinates: Array) -> Array:
        return coordinates - 1

    def window_starts(self, numbers: Integers) -> Array:
        """Where the windows of these bins begin."""
        return np.asarray(self.edges.edge(numbers + 1) - self.longest_window)

    def labels(self, edges: Array) -> Column:
        if self.ends.values.dtype == UINT64:
            return Column(keys_of(edges.view(UINT64)).view(UINT64), None, self.ends.unit)
        return Column(edges, None, self.ends.unit)

    def _require_room(self, room: int) -> tuple[int, int]:
        """The coordinates that lie so far beyond the lowest and the highest, which must exist."""
        lowest, highest = map(int, keys_of(self.ends.values))
        if not -(2**63) < lowest - room < highest + room < 2**63 - 1:
            raise ValueError(
                f"the bins would reach beyond what {self.ends.values.dtype} can hold: "
                "every or window is too long, or `by` lies too near to its type's ends"
            )
        return lowest - room, highest + room


class FloatBinning(Binning):
    def __init__(self, ends: Column, every: float, window: float, origin: float) -> None:
        self.ends, self.longest_window, self.edges = ends, window, FloatEdges(every, origin)
        furthest = max(abs(origin), *map(abs, ends.values.tolist())) + every + window
        if not every >= 16 * math.ulp(2 * furthest):
            raise ValueError(f"floats as large as {furthest:g} cannot mark bins of every={every}")

    def coordinates(self, values: Array) -> Array:
        return values.astype(FLOAT64, copy=False)

    def just_below(self, coordinates: Array) -> Array:
        return np.asarray(np.nextafter(coordinates, -np.inf))

    def labels(self, edges: Array) -> Column:
        return Column(edges, None, self.ends.unit)


class TimeBinning(Binning):
    """Lengths are months and seconds. The origin is in seconds on the clock of `by`."""

    def __init__(
        self,
        ends: Column,
        every: tuple[int, Fraction],
        window: tuple[int, Fraction],
        origin: Fraction,
    ) -> None:
        has_months = bool(every[0] or window[0])
        self.ends = ends = in_unit_for(
            ends, [every[1], window[1], origin, Fraction(has_months * DAY)]
        )
        tick = tick_of(ends.values.dtype, "by")
        self._per_day, self._window = DAY // tick, (window[0], window[1] // tick)
        slack = 2 * DAY * bool(ends.zone)
        self.longest_window = (window[0] * LONGEST_MONTH + window[1] + slack) // tick
        room = (every[0] * LONGEST_MONTH + every[1]) // tick + self.longest_window
        self._clock = WallClock(ends.zone, *self._require_room(room), max(1, 1 // tick))
        self._calendar = calendar_of(ends.zone)
        self._wall: BinEdges = (
            MonthEdges(every[0], origin // tick, self._per_day, self._calendar)
            if every[0]
            else EvenEdges(every[1] // tick, origin % every[1] // tick)
        )
        self._of_days = every[1] % DAY == 0
        self._counts_days = self._of_days and window[1] % DAY == 0
        self.edges = (
            ZonedEdges(self._wall, self._clock, of_days=self._of_days) if ends.zone else self._wall
        )

    def window_starts(self, numbers: Integers) -> Integers:
        (months, ticks), clock = self._window, self._clock
        if not months and not self._counts_days:
            return self.edges.edge(numbers + 1) - ticks
        shown = (
            self._wall.edge(numbers + 1)
            if self._of_days
            else clock.shows(self.edges.edge(numbers + 1))
        )
        shown = add_months(shown, -months, self._per_day, self._calendar) if months else shown
        return clock.reaches(shown - ticks) if self._counts_days else clock.instants(shown) - ticks

    def labels(self, edges: Array) -> Column:
        times, zone = edges.view(self.ends.values.dtype), self.ends.zone
        return (
            Column(zone.dates(times))
            if isinstance(zone, ModelCalendar)
            else Column(times, None, zone)
        )


def read_binning(ends: Column, every: Any, window: Any, origin: Any) -> Binning:
    """From the lowest and the highest of some `as_coordinates`."""
    dtype = ends.values.dtype
    step = _read_length(every, ends, "every")
    reach = (0, Fraction(0)) if window is None else _read_length(window, ends, "window")
    is_weekly = dtype.kind == "M" and counts_weeks(every)
    start = Fraction(calendar_of(ends.zone).first_monday() * DAY if is_weekly else 0)
    start = start if origin is None else _read_origin(origin, ends)
    if dtype.kind in "mM":
        if all(step):
            raise about(ValueError(f"every={every!r} cannot mix months with other units"), "every")
        return TimeBinning(ends, step, reach, start)
    numbers = step[1], reach[1], start
    if dtype.kind != "f" and all(number.denominator == 1 for number in numbers):
        if dtype == UINT64 and ends.values[1] < 2**62:  # so that an edge can lie below 0
            ends = Column(ends.values.view(INT64), None, ends.unit)
        return Binning(ends, *map(int, numbers))
    if dtype.kind != "f" and max(map(abs, ends.values.tolist())) > 2**53:
        raise ValueError(
            f"every={every!r}, window and origin must be whole along integers this large"
        )
    return FloatBinning(ends, *map(float, numbers))


def _read_length(given: Any, ends: Column, name: str) -> tuple[int, Fraction]:
    """Months, and seconds or a plain number."""
    dtype = ends.values.dtype
    months, length = length_along(given, dtype, name, ends.unit)
    if months <= 0 and length <= 0:
        raise about(ValueError(f"{name} must be above zero, not {given!r}"), name)
    return months, length * tick_of(dtype, "by") if dtype.kind in "mM" else length


def _read_origin(given: Any, ends: Column) -> Fraction:
    measure = ends.zone if isinstance(ends.zone, ModelCalendar) else ends.unit
    origin = read_like(given, ends.values.dtype, measure, "origin")
    is_infinite = origin.values.dtype.kind == "f" and np.isinf(origin.values).any()
    if origin.values.ndim or origin.has_missing() or is_infinite:
        raise about(ValueError(f"origin must be one time or number, not {given!r}"), "origin")
    if origin.values.dtype.kind not in "mM":
        return Fraction(origin.values.item())
    time = in_fixed_units(origin.values)
    seconds = int(time.astype(INT64)) * tick_of(time.dtype, "origin")
    zone = ends.zone if origin.zone else None  # one without a zone is what the clock shows already
    return seconds + int(WallClock(zone, math.floor(seconds), math.floor(seconds)).offsets[0])
