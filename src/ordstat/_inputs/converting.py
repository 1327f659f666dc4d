"""Exact comparisons and conversions between a caller's numbers or times and a column's type."""

from __future__ import annotations

import math
import reprlib
import sys
from datetime import tzinfo
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ordstat._adapters import library_of
from ordstat._core.column import FLOAT64, INT64, Array, Column, DType, Mask, Measure, widest_type
from ordstat._core.errors import bad_type
from ordstat._inputs.reading import are_python_numbers, in_unit, read_column
from ordstat._time.calendars import ModelCalendar
from ordstat._time.durations import tick_of
from ordstat._time.iso import LONGEST_TEXT, parse_time, parse_times
from ordstat._time.times import TIME_TYPES, in_fixed_units, is_calendar, parse_length
from ordstat._time.wall_clock import local_to_utc

_FEWEST_IN_BULK = 16


class Floors(NamedTuple):
    """For each given value, the greatest value of a 64-bit type that is not above it."""

    values: Array
    exact: Mask
    """Where the floor equals what was given."""
    none: Mask
    """Where the type has nothing so low."""
    missing: Mask

    def strictly_below(self) -> Floors:
        """The greatest values that are under those given."""
        if self.values.dtype.kind == "f":
            with np.errstate(over="ignore"):
                lowest, previous = -np.inf, np.nextafter(self.values, -np.inf)
        else:
            lowest = np.iinfo(self.values.dtype).min
            previous = self.values - (self.values != lowest).astype(self.values.dtype)
        none = self.none | (self.exact & (self.values == lowest))
        values = np.where(self.exact, previous, self.values)
        return Floors(values, np.zeros_like(self.exact), none, self.missing)


def read_like(given: Any, dtype: DType, measure: Measure, name: str) -> Column:
    """Read values that are to be compared with a column. Text is read as times, if it holds times.

    A time without a zone is taken to be in the column's zone, and a bare number in its unit. A
    zone or a unit is refused where the column has none, since nothing says what that is in.
    """
    column = read_limits(given, dtype, name)
    if column.unit:
        column = read_column(in_unit(column, measure, name), name)
    if isinstance(measure, ModelCalendar):
        _require_naive(column, measure, name)
        column = measure.read(column, name)
    column = times_from_text(column, dtype, name)
    if not isinstance(measure, tzinfo) and dtype.kind == "M":
        _require_naive(column, None, name)
    if isinstance(measure, tzinfo) and column.zone is None and column.values.dtype.kind == "M":
        column = Column(local_to_utc(column.values, measure, name), column.mask, measure)
    kind = column.values.dtype.kind
    if column.values.dtype == dtype:
        return column
    if column.missing().all():
        return Column(np.zeros(column.values.shape, dtype), np.ones(column.values.shape, bool))
    if kind == "O":
        suits = dtype.kind not in "mM" and all(
            isinstance(item, Real | Decimal) for item in column.values.flat
        )
    else:
        suits = kind == dtype.kind if dtype.kind in "mM" else kind in "biuf"
    if not suits:
        shown = f"={reprlib.repr(column.values.tolist())}"
        shown = f", of {column.values.dtype}," if kind in "mM" else shown
        raise TypeError(f"{name}{shown} cannot be compared with {dtype} values")
    return column


def read_limits(given: Any, dtype: DType, name: str) -> Column:
    """Read what values of a type are compared with. Python's floats take that type, as in NumPy."""
    column = read_column(given, name)
    if dtype.char in "ef" and column.values.dtype == FLOAT64 and are_python_numbers(given):
        with np.errstate(over="ignore"):
            narrow = column.values.astype(dtype)
        return Column(np.where(np.isinf(narrow), column.values, narrow), column.mask)
    return column


def times_from_text(column: Column, dtype: DType, name: str) -> Column:
    """Text as times or lengths, if `dtype` is of those, in the zone that it names itself."""
    if dtype.kind not in "mM" or column.values.dtype.kind not in "UO":
        return column
    texts = (
        _as_texts(column) if dtype.kind == "M" and column.values.size >= _FEWEST_IN_BULK else None
    )
    if texts is not None and (times := parse_times(texts, name)):
        return times.map(lambda array: array.reshape(column.values.shape))
    items = [_as_time(item, dtype, name) for item in column.values.ravel().tolist()]
    objects = np.fromiter(items, object, len(items)).reshape(column.values.shape)
    return read_column(np.ma.array(objects, mask=column.missing()), name)


def _as_texts(column: Column) -> Array | None:
    """Short texts as one series of NumPy's, with empty ones for those that are missing."""
    values = column.values if column.mask is None else np.where(column.mask, "", column.values)
    if values.dtype == object:
        items = values.ravel().tolist()
        if set(map(type, items)) != {str} or "\0" in "".join(items):  # which NumPy would cut off
            return None
        longest = max(map(len, items))
        values = np.array(items, f"U{longest}") if longest <= LONGEST_TEXT else values
    is_short = values.dtype.kind == "U" and values.itemsize <= 4 * LONGEST_TEXT
    return values.ravel() if is_short and values.dtype.isnative else None


def _require_naive(column: Column, calendar: ModelCalendar | None, name: str) -> None:
    if column.zone not in (None, calendar) and not column.missing().all():
        message = (
            f"{name} has a time zone, and the times that it goes with have none: give those their "
            "zone, or leave this one out"
        )
        raise bad_type(message, name)


def _as_time(item: Any, dtype: DType, name: str) -> Any:
    """An item of a list as it would be read alone: text parsed, and a period as its start."""
    if isinstance(item, str):
        return (parse_time if dtype.kind == "M" else parse_length)(item, name)
    kind: type = type(item)
    is_period = library_of(kind) == "pandas" and not isinstance(item, TIME_TYPES)
    return read_column(item, name).values[()] if is_period else item


def floors(column: Column, dtype: DType) -> Floors:
    """The floors of a column from `read_like` in the widest type of `dtype`'s kind."""
    missing = np.asarray(column.missing())
    values, target = column.values, widest_type(dtype)
    if is_calendar(dtype):
        whole = values.astype(dtype)  # rounds down
        exact = np.asarray(whole.astype(values.dtype) == values)
        return Floors(whole.astype(INT64), exact, np.zeros_like(missing), missing)
    scale = Fraction(1)
    if dtype.kind in "mM":
        values, scale = _ticks(values, dtype)
    values = np.where(missing, np.zeros((), values.dtype), values)
    if scale.denominator == 1 and _is_modest(values, scale.numerator, target):
        values = values if scale == 1 else values * scale.numerator
        rounded = np.floor(values) if values.dtype.kind == "f" and target != FLOAT64 else values
        return Floors(
            np.asarray(rounded, target), rounded == values, np.zeros_like(missing), missing
        )
    found = [_floor(x if scale == 1 else x * scale, target) for x in values.ravel().tolist()]
    table = np.array(found, [("floor", target), ("exact", bool), ("none", bool)]).reshape(
        values.shape
    )
    return Floors(table["floor"].copy(), table["exact"], table["none"], missing)


def exceeds(left: Column, right: Column) -> Mask:
    """Where one column from `read_like` is above another, whatever their types."""
    if object in (left.values.dtype, right.values.dtype):
        return np.asarray(left.values.astype(object) > right.values.astype(object))
    floor = floors(left, right.values.dtype)
    limit = right.values.astype(floor.values.dtype)
    is_above = (floor.values > limit) | ((floor.values == limit) & ~floor.exact)
    return np.asarray(is_above & ~floor.none)


def convert(column: Column, dtype: DType) -> tuple[Array, Mask]:
    """A column from `read_like` in another type, and where that changed a value.

    A float may be rounded to a narrower float, as long as it stays finite.
    """
    if column.values.dtype == dtype:
        return column.values, np.zeros(column.values.shape, bool)
    with np.errstate(over="ignore", invalid="ignore"):
        if column.values.dtype.kind == dtype.kind == "f":
            values = column.values.astype(dtype)
            return values, np.isinf(values) & np.isfinite(column.values) & ~column.missing()
        wide = floors(column, dtype)
        values = wide.values.astype(dtype)
        kept = (values.astype(wide.values.dtype) == wide.values) & (values == values)
    return values, ~(wide.exact & kept) & ~wide.missing


def fit(given: Any, dtype: DType, measure: Measure, name: str) -> Column:
    """Values in exactly this type, with every missing one hidden, or an error that names one."""
    column = read_like(given, dtype, measure, name)
    values, changed = convert(column, dtype)
    if changed.any():
        raise ValueError(f"{name} {column.values[changed].flat[0]} does not fit in {dtype}")
    return Column(values, np.asarray(column.missing()), measure)


def _is_modest(values: Array, scale: int, target: DType) -> bool:
    """Whether array arithmetic takes these values to the target type without loss."""
    if values.dtype == object or values.itemsize > 8:
        return False
    if not values.size or (scale == 1 and widest_type(values.dtype) == target):
        return True
    lowest, highest = values.min().item() * scale, values.max().item() * scale
    limit = 2**53 if target == FLOAT64 else 2**63 - 1
    return bool(
        scale <= limit and highest <= limit and lowest >= (0 if target.kind == "u" else -limit)
    )


def _floor(number: Any, target: DType) -> tuple[Any, bool, bool]:
    """One value's floor, whether it is exact, and whether there is none."""
    if isinstance(number, np.generic):
        number = (
            Fraction(*number.as_integer_ratio())
            if isinstance(number, np.longdouble) and np.isfinite(number)
            else number.item()
        )
    if target == FLOAT64:
        if abs(number) == math.inf:
            return float(number), True, False
        floor = float(max(-sys.float_info.max, min(sys.float_info.max, number)))
        floor = math.nextafter(floor, -math.inf) if floor > number else floor
        return floor, floor == number, False
    limits = np.iinfo(target)
    whole = math.floor(max(limits.min, min(limits.max, number)))
    return whole, whole == number, number < limits.min


def _ticks(times: Array, dtype: DType) -> tuple[Array, Fraction]:
    """Times as integers, and how many of `dtype`'s units each one counts."""
    if np.datetime_data(times.dtype) == np.datetime_data(dtype):
        return times.astype(INT64), Fraction(1)
    times = in_fixed_units(times)
    return times.astype(INT64), tick_of(times.dtype, str(times.dtype)) / tick_of(dtype, str(dtype))
