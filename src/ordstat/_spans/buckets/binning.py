"""The lengths and the origin of `resample`, read along times, whole numbers or floats."""

from __future__ import annotations

import math
from datetime import tzinfo
from fractions import Fraction
from typing import Any

import numpy as np

from ordstat._core.column import FLOAT64, INT64, UINT64, Array, Column, Integers, Measure
from ordstat._core.errors import bad_value
from ordstat._engines.decimals import as_written
from ordstat._inputs.converting import read_like, times_from_text
from ordstat._inputs.reading import read_column, shown
from ordstat._spans.buckets.bin_edges import BinEdges, EvenEdges, FloatEdges, MonthEdges, ZonedEdges
from ordstat._spans.coordinates import in_unit_for, keys_of, length_along
from ordstat._time.calendars import ModelCalendar, calendar_of
from ordstat._time.durations import (
    DAY,
    HOUR,
    LONGEST_MONTH,
    TimeLength,
    in_ticks,
    is_duration_type,
    tick_of,
)
from ordstat._time.times import in_fixed_units
from ordstat._time.wall_clock import WallClock, add_months, corrected_for_days
from ordstat._time.zones import changes_clocks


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

    def first_held(self, values: Array, closed: str) -> Integers:
        """For some of `by` in rising order, the first of them in the window of each one's bin."""
        coordinates = self.coordinates(values)
        coordinates = self.just_below(coordinates) if closed == "right" else coordinates
        return coordinates.searchsorted(self.window_starts(self.edges.number(coordinates)))

    def labelling_edges(self, numbers: Integers) -> Array:
        """Where these bins begin, as `labels` takes it."""
        return self.edges.edge(numbers)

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
    edges: FloatEdges

    def __init__(
        self, ends: Column, every: Fraction, window: Fraction, origin: Fraction, closed: str
    ) -> None:
        self.ends, self.longest_window, step = ends, float(window), float(every)
        furthest = max(abs(float(origin)), *map(abs, ends.values.tolist())) + step + float(window)
        if not step >= 16 * math.ulp(2 * furthest):
            raise ValueError(f"floats as large as {furthest:g} cannot mark bins of every={step}")
        dtype = ends.values.dtype if ends.values.dtype.kind == "f" else FLOAT64
        self.edges = FloatEdges(every, origin, window, dtype, closed)

    def window_starts(self, numbers: Integers) -> Array:
        return self.edges.window_start(numbers + 1)

    def labelling_edges(self, numbers: Integers) -> Array:
        return self.edges.label(numbers)

    def coordinates(self, values: Array) -> Array:
        return values.astype(FLOAT64, copy=False)

    def just_below(self, coordinates: Array) -> Array:
        return np.asarray(np.nextafter(coordinates, -np.inf))

    def labels(self, edges: Array) -> Column:
        return Column(edges, None, self.ends.unit)


class TimeBinning(Binning):
    """The origin is in seconds: on the clock of `by` if the bins follow that, or else in UTC."""

    def __init__(
        self, ends: Column, every: TimeLength, window: TimeLength, origin: Fraction
    ) -> None:
        has_months = bool(every.months or window.months)
        self.ends = ends = in_unit_for(
            ends, [every.seconds, window.seconds, origin, Fraction(has_months * DAY)]
        )
        tick = tick_of(ends.values.dtype, "by")
        self._per_day, self._per_second = in_ticks(DAY, tick), max(1, in_ticks(1, tick))
        self._window, self._window_ticks = window, in_ticks(window.seconds, tick)
        step, first = in_ticks(every.seconds, tick), in_ticks(origin, tick)
        slack = window.months * LONGEST_MONTH + 2 * DAY * bool(ends.zone)
        self.longest_window = self._window_ticks + in_ticks(slack, tick)
        room = step + in_ticks(every.months * LONGEST_MONTH, tick) + self.longest_window
        self._clock = WallClock(ends.zone, *self._require_room(room), self._per_second)
        self._calendar = calendar_of(ends.zone)
        self._wall: BinEdges = (
            MonthEdges(every.months, first, self._per_day, self._calendar)
            if every.months
            else EvenEdges(step, first % step)
        )
        is_on_clock = ends.zone is not None and follows_clock(every)
        self._of_days = is_on_clock and every.seconds % DAY == 0
        self.edges = (
            ZonedEdges(self._wall, self._clock, of_days=self._of_days)
            if is_on_clock
            else self._wall
        )

    def window_starts(self, numbers: Integers) -> Integers:
        window, clock, zone = self._window, self._clock, self.ends.zone
        if self._of_days and (window.months or window.days):  # from the edge as it is written
            shown = self._months_back(self._wall.edge(numbers + 1))
            days = window.days * self._per_day
            return clock.reaches(shown - days) - (self._window_ticks - days)
        ends = self.edges.edge(numbers + 1)
        if window.months:
            ends = clock.instants(self._months_back(clock.shows(ends)))
        if window.days and zone and len(ends):
            ends = corrected_for_days(ends, -window.days, zone, self._per_second)
        return np.asarray(ends - self._window_ticks)

    def _months_back(self, shown: Integers) -> Integers:
        months = self._window.months
        return add_months(shown, -months, self._per_day, self._calendar) if months else shown

    def labels(self, edges: Array) -> Column:
        times, zone = edges.view(self.ends.values.dtype), self.ends.zone
        return (
            Column(zone.dates(times))
            if isinstance(zone, ModelCalendar)
            else Column(times, None, zone)
        )


def follows_clock(every: TimeLength) -> bool:
    """Whether bins of this length keep their local times of day. Others keep their length.

    Those that divide an hour do both, wherever the clocks change by an hour.
    """
    return bool(every.months or every.days or HOUR % every.fixed == 0)


def starts_from_data(every: Any, by: Column) -> bool:
    """Whether bins without an origin depend on the earliest time, for its offset from UTC."""
    if not is_duration_type(every) or not changes_clocks(by.zone):
        return False
    return not follows_clock(_read_length(every, by, "every"))


def first_edge(by: Column, every: Any) -> Column:
    """Where the bin of the one time in `by` begins, as an origin for bins that start from it."""
    binning = read_binning(by.part([0, 0]), every, None, None, "left")
    numbers = binning.edges.number(binning.coordinates(by.values))
    return binning.labels(binning.edges.edge(numbers)).part((0, ...))


def read_binning(ends: Column, every: Any, window: Any, origin: Any, closed: str) -> Binning:
    """From the lowest and the highest of some `as_coordinates`."""
    dtype = ends.values.dtype
    step = _read_length(every, ends, "every")
    reach = TimeLength() if window is None else _read_length(window, ends, "window")
    if dtype.kind in "mM":
        if step.months and step.seconds:
            raise bad_value(f"every={every!r} cannot mix months with other units", "every")
        return TimeBinning(ends, step, reach, _origin_in_time(origin, ends, step))
    first: Any = 0 if origin is None else _one(origin, ends, ends.unit).values[()]
    start = as_written(first)
    numbers = step.fixed, reach.fixed, start
    if dtype.kind != "f" and all(number.denominator == 1 for number in numbers):
        if dtype == UINT64 and ends.values[1] < 2**62:  # so that an edge can lie below 0
            ends = Column(ends.values.view(INT64), None, ends.unit)
        return Binning(ends, *map(int, numbers))
    if dtype.kind != "f" and max(map(abs, ends.values.tolist())) > 2**53:
        raise ValueError(
            f"every={every!r}, window and origin must be whole along integers this large"
        )
    return FloatBinning(ends, *numbers, closed)


def _read_length(given: Any, ends: Column, name: str) -> TimeLength:
    length = length_along(given, ends, name)
    if length.months <= 0 and length.seconds <= 0:
        raise bad_value(f"{name} must be above zero, not {given!r}", name)
    return length


def _origin_in_time(given: Any, ends: Column, every: TimeLength) -> Fraction:
    """As `TimeBinning` takes it. By default it is 1970 at the UTC offset of the earliest time."""
    dtype, zone, is_on_clock = ends.values.dtype, ends.zone, follows_clock(every)
    if given is None:
        is_weekly = dtype.kind == "M" and every.is_in_weeks
        start = Fraction(calendar_of(zone).first_monday() * DAY if is_weekly else 0)
        if is_on_clock or zone is None:
            return start
        return start - _offset_at(_seconds_of(ends.values[0]), zone)
    if is_on_clock and changes_clocks(zone):
        given = times_from_text(read_column(given, "origin"), dtype, "origin")
        if given.zone is None:  # it is what the clock shows already, even if that skips it
            return _seconds_of(_one(given, ends, None).values)
    seconds = _seconds_of(_one(given, ends, zone).values)
    return seconds + _offset_at(seconds, zone) if is_on_clock else seconds


def _one(given: Any, ends: Column, measure: Measure) -> Column:
    """The origin as a time or a number. It is read as written, whatever the type of floats."""
    dtype = ends.values.dtype
    origin = read_like(given, FLOAT64 if dtype.kind == "f" else dtype, measure, "origin")
    is_infinite = origin.values.dtype.kind == "f" and np.isinf(origin.values).any()
    if origin.values.ndim or origin.has_missing() or is_infinite:
        raise bad_value(f"origin must be one time or number, not {shown(origin)}", "origin")
    return origin


def _seconds_of(time: Any) -> Fraction:
    fixed = in_fixed_units(time)
    return int(fixed.astype(INT64)) * tick_of(fixed.dtype, "origin")


def _offset_at(seconds: Fraction, zone: tzinfo | None) -> int:
    return int(WallClock(zone, math.floor(seconds), math.floor(seconds)).offsets[0])
