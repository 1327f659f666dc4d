"""Runs, which each last from a start until a stop, and how intervals overlap them."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import numpy as np

from ordstat._core.column import (
    FLOAT64,
    INT64,
    UINT64,
    Array,
    Column,
    DType,
    Integers,
    as_ticks,
    widest_type,
)
from ordstat._engines import native
from ordstat._engines.block import Block
from ordstat._engines.decimals import all_as_written
from ordstat._inputs.converting import convert, fit, floors, read_like
from ordstat._spans.coordinates import as_coordinates, keys_of
from ordstat._spans.ranges.timeline import Timeline
from ordstat._spans.row_order import order_rows
from ordstat._spans.span_set import Labels, SpanSet
from ordstat._time.durations import tick_of
from ordstat._time.times import in_fixed_units

_FINER_UNITS = ("s", "ms", "us", "ns", "ps", "fs", "as")


def read_runs(by: Column, until: Column) -> tuple[Column, Column]:
    """The starts and stops of runs: both integers of one type, both times of one unit, or floats.

    `by` has been read as coordinates. Bare integers stay so if the stops are whole, whatever their
    type. With a unit they measure, and so become floats.
    """
    until = read_like(until, by.values.dtype, by.measure, "until")
    ends = {"by": by, "until": as_coordinates(until, "until")}
    for name, end in ends.items():
        _refuse_unknown(end, name)
    for dtype in [FLOAT64] if by.unit else _types_for(by.values.dtype, ends["until"].values):
        if dtype.kind == "f":
            kept = (x.values.dtype if x.values.dtype.kind == "f" else dtype for x in ends.values())
            starts, stops = map(_exactly, ends.values(), kept, ends)
            break
        (starts, changed), (stops, also) = (_converted(x, dtype) for x in ends.values())
        if not (changed or also):
            break
    else:
        raise ValueError(
            f"by is of {by.values.dtype} and until of {until.values.dtype}, and no one type holds "
            "both: convert one of them"
        )
    return Column(starts, None, by.measure), Column(stops, None, by.measure)


def _refuse_unknown(end: Column, name: str) -> None:
    is_float = end.values.dtype.kind == "f"
    if end.has_missing() or (is_float and not np.isfinite(end.values).all()):
        row = (end.missing() | (is_float and np.isinf(end.values))).argmax()
        raise ValueError(
            f"{name} is missing or infinite in row {row}, so that run has no length: leave the row "
            "out, or give it a start and a stop"
        )


def _types_for(starts: DType, stops: Array) -> list[DType]:
    """The types to try for the coordinates of runs, in order."""
    if starts.kind in "mM":
        return sorted([starts, stops.dtype], key=lambda each: tick_of(each, "by"))
    are_floats = stops.dtype.kind == "f"
    if starts.kind == "f" or (are_floats and (np.floor(stops) != stops).any()):
        return [FLOAT64]
    return ([UINT64, INT64] if starts == UINT64 else [INT64, UINT64]) + [FLOAT64] * are_floats


def _converted(end: Column, dtype: DType) -> tuple[Array, bool]:
    """The values in a type, and whether that has changed any."""
    if end.values.dtype == dtype or (dtype == INT64 and np.can_cast(end.values.dtype, dtype)):
        return end.values.astype(dtype, copy=False), False
    if dtype.kind in "mM":
        times, are_whole = _in_unit(end.values, dtype)
        return times, not are_whole
    values, changed = convert(end, dtype)
    return values, bool(changed.any())


def _in_unit(times: Array, dtype: DType) -> tuple[Array, bool]:
    """Times in another unit, and whether that holds them all exactly."""
    ticks, ratio = as_ticks(times), tick_of(times.dtype, "by") / tick_of(dtype, "by")
    highest = np.iinfo(INT64).max
    if max(ratio.numerator, ratio.denominator) > highest:
        return np.zeros(times.shape, dtype), not ticks.any()
    whole, rest = np.divmod(ticks, ratio.denominator)
    fits = not (rest.any() or (np.abs(whole) > highest // ratio.numerator).any())
    return np.asarray(whole * (ratio.numerator if fits else 0)).view(dtype), fits


def _exactly(end: Column, dtype: DType, name: str) -> Array:
    return end.values if end.values.dtype == dtype else fit(end, dtype, end.measure, name).values


def _widened(values: Array, *narrow: DType) -> Array:
    """As float64, in which the short decimals of these narrower floats stay as they are written."""
    wide = values.astype(FLOAT64, copy=False)
    for dtype in {each for each in (values.dtype, *narrow) if each.char in "ef"}:
        with np.errstate(over="ignore"):
            held = wide.astype(dtype)
        written = all_as_written(held.ravel()).reshape(wide.shape)
        wide = np.where((held == wide) & (written == written), written, wide)
    return wide


class Overlaps(SpanSet):
    """For each interval, the runs `[starts[i], stops[i])` of a `RunTimeline` that it overlaps.

    They are in the order of the runs, which keeps those in cache.
    """

    def __init__(
        self, along: DType, spans: Block, ends: tuple[Array, Array], shape: tuple[int, ...]
    ) -> None:
        self.along = along
        """The type of the timeline's coordinates."""
        self.heads, self.tails = ends
        """How much of its first run each one covers, and of its last; in the caller's order."""
        self._whole, self.size, self.labels = spans, spans.size, Labels(shape)

    def block(self, first: int, stop: int) -> Block:
        return self._whole.part(first, stop)


class RunTimeline(Timeline):
    """Runs from `read_runs` in order, without the empty ones. Overlapping ones are refused."""

    def __init__(self, by: Column, until: Column, groups: Column | None) -> None:
        self._given, self._groups = (by, until), groups
        starts, stops = by.values, until.values
        if starts.dtype.kind == "f":
            starts, stops = _widened(starts), _widened(stops, starts.dtype)
        are_empty = as_ticks(stops) <= as_ticks(starts)
        if has_empty := are_empty.any():
            self._refuse_reversed(as_ticks(stops) < as_ticks(starts))
        super().__init__(Column(starts, are_empty if has_empty else None, by.measure), groups)
        self._stop_keys = keys_of(self.order.arranged(stops))
        self._refuse_overlaps()
        self._runs = self._keys, self._stop_keys, (are_floats := starts.dtype.kind == "f")
        self.lengths = np.empty(len(self._keys), FLOAT64 if are_floats else UINT64)
        """Of the runs in their order: uint64, or along floats float64."""
        native.kernels.lengths_of_runs(*self._runs, self.lengths)
        if are_floats and np.isinf(self.lengths).any():
            row = self.order.positions_at(np.flatnonzero(np.isinf(self.lengths)))[0]
            raise ValueError(f"{self._named(row)} is too long for a float to hold its length")

    def _named(self, row: Any) -> str:
        start, stop = (end.values[row] for end in self._given)
        return f"the run in row {row}, from {start} until {stop},"

    def _refuse_reversed(self, are_reversed: Array) -> None:
        if are_reversed.any():
            raise ValueError(f"{self._named(are_reversed.argmax())} is reversed")

    def _refuse_overlaps(self) -> None:
        early = np.flatnonzero(self._keys[1:] < self._stop_keys[:-1]) + 1
        early = early[~np.isin(early, self.order.offsets)]
        if len(early):
            first, second = self.order.positions_at(early[0] + np.array([-1, 0]))
            way_out = "give `groups`" if self._groups is None else "give them groups of their own"
            raise ValueError(
                f"{self._named(second)} overlaps {self._named(first)[:-1]}. A run leaves out its "
                f"stop, so the next may start there; if they belong to different series, {way_out}"
            )

    def arrays(self) -> list[Array | None]:
        given = [end.values for end in self._given]
        return [*super().arrays(), *given, self.by.values, self._stop_keys, self.lengths]

    def read(self, given: Any, name: str) -> Column:
        return self._read_as(given, self._given[0].values.dtype, name)

    def unit_for(self, *bounds: Column | None) -> DType:
        """The type of the coordinates, or a finer unit of time if these bounds fall between."""
        dtype = self.by.values.dtype
        if dtype.kind not in "mM":
            return dtype
        times = [in_fixed_units(each.values) for each in bounds if each is not None]
        units = [dtype, *(np.dtype(f"{dtype.kind}8[{unit}]") for unit in _FINER_UNITS)]
        own = tick_of(dtype, "by")
        return next(
            unit
            for unit in units
            if not own % (tick := tick_of(unit, "by")) and all(_are_whole(x, tick) for x in times)
        )

    def in_unit(self, dtype: DType) -> RunTimeline:
        """The same runs in the same order, along a finer unit of time."""
        ends = []
        for end in self._given:
            times, fit_in = _in_unit(end.values, dtype)
            if not fit_in:
                raise ValueError(
                    f"these bounds need times in {dtype}, and the runs do not fit in that: round "
                    "the bounds"
                )
            ends.append(Column(times, None, end.measure))
        return RunTimeline(ends[0], ends[1], self._groups)

    def overlaps(self, low: Column | None, high: Column | None, label: Integers) -> Overlaps:
        """Of the intervals between some `bounds`, which need no finer unit than this timeline's."""
        low_keys, high_keys = self._key_at(low, -np.inf), self._key_at(high, np.inf)
        group, is_known = self.group_of(label)
        keys = np.broadcast_arrays(low_keys, np.where(is_known, high_keys, low_keys), group)
        lows, highs, groups = (np.asarray(each, INT64).ravel() for each in keys)
        slots = np.arange(size := len(lows))
        if size > 1:
            slots = order_rows(size, Column(lows), Column(groups)).positions_at(slots)
            lows, highs, groups = lows[slots], highs[slots], groups[slots]
        rows, covered = np.empty((2, size), INT64), np.empty((2, size), self.lengths.dtype)
        limits = self.order.offsets[groups], self.order.offsets[groups + 1]
        native.kernels.find_overlaps(*self._runs, lows, highs, *limits, *rows, *covered)
        heads, tails = np.empty_like(covered)
        heads[slots], tails[slots] = covered
        spans = Block(slice(0, len(self._keys)), rows[0], rows[1], size, slots)
        return Overlaps(self.by.values.dtype, spans, (heads, tails), keys[0].shape)

    def _key_at(self, bounds: Column | None, otherwise: float) -> Integers:
        """The key of each bound. Along integers, that of the first one which is not below it."""
        dtype = self.by.values.dtype
        if dtype.kind == "f":
            given = np.array(otherwise) if bounds is None else bounds.values
            values = _widened(given, self._given[0].values.dtype)
        elif bounds is None:
            limits = np.iinfo(widest_type(dtype))
            values = np.array(limits.min if otherwise < 0 else limits.max, limits.dtype)
        elif dtype.kind in "mM" and (whole := _in_unit(in_fixed_units(bounds.values), dtype))[1]:
            values = whole[0]
        else:
            below, is_exact, is_under_all, _ = floors(bounds, dtype)
            values = below + ~(is_exact | is_under_all | (below == np.iinfo(below.dtype).max))
        return keys_of(np.ravel(values)).reshape(np.shape(values))


def _are_whole(times: Array, tick: Fraction) -> bool:
    """Whether each of some times is a whole number of ticks of so many seconds."""
    divisor = (tick_of(times.dtype, "a bound") / tick).denominator
    ticks = as_ticks(times)
    return not np.any(ticks % divisor if divisor <= np.iinfo(INT64).max else ticks)
