"""Times or numbers that rows are placed along, as int64 keys that keep their order."""

from __future__ import annotations

import math
import sys
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from ordstat._core.column import (
    FLOAT64,
    INT64,
    UINT64,
    Array,
    Column,
    Integers,
    Mask,
    as_ticks,
    in_native_order,
)
from ordstat._core.errors import bad_type, bad_value
from ordstat._engines.decimals import as_written
from ordstat._inputs.converting import read_like, times_from_text
from ordstat._inputs.reading import as_distance, require_exact
from ordstat._time.calendars import ModelCalendar
from ordstat._time.durations import (
    TimeLength,
    is_duration_type,
    read_duration,
    seconds_in,
    tick_of,
)
from ordstat._time.times import in_fixed_units

_LOWEST, _HIGHEST = -(2**63), 2**63 - 1
_UNITS = ("D", "s", "ms", "us", "ns", "ps", "fs", "as")


def as_coordinates(by: Column, name: str = "by") -> Column:
    """Numbers, or times in a unit of fixed length. Text is read as times."""
    if by.values.dtype.kind in "UO":
        present = by.values[~by.missing()]
        calendar = ModelCalendar.of(present[0]) if len(present) else None
        kinds = set(map(type, present)) if present.dtype == object else ()
        if calendar or all(issubclass(kind, str) for kind in kinds):
            by = (
                read_like(by, np.dtype("M8[s]"), calendar, name)
                if calendar or not len(present)
                else times_from_text(by, np.dtype("M8[s]"), name)
            )
    require_exact(by, name)
    values = by.values.astype(in_native_order(by.values.dtype), copy=False)
    return Column(in_fixed_units(values), by.mask, by.measure)


def length_along(length: Any, by: Column, name: str = "window") -> TimeLength:
    """A length along coordinates of this type and measure."""
    dtype = by.values.dtype
    length = as_distance(length, by.unit, name) if dtype.kind not in "mM" else length
    length = length[()] if isinstance(length, np.ndarray) else length
    is_duration = is_duration_type(length)
    if dtype.kind in "mM":
        if is_duration and dtype.kind == "M":
            return read_duration(length, name).in_zone(by.zone, name)
        if is_duration:
            return TimeLength(fixed=seconds_in(length, name))
        if isinstance(length, Real) and length == 0:
            return TimeLength()
        message = f"{name}={length!r}: along times, give text such as '6h', or a timedelta"
        raise bad_type(message, name)
    if is_duration or not isinstance(length, Real) or isinstance(length, bool):
        message = f"{name}={length!r} must be a number, since by holds {dtype} and not times"
        raise bad_type(message, name)
    number: Any = length
    if not abs(number.item() if isinstance(number, np.generic) else number) <= sys.float_info.max:
        raise bad_value(f"{name}={length!r} must be finite", name)
    return TimeLength(fixed=as_written(number))


def span_of(by: Column) -> Array:
    """The lowest and the highest coordinate, or zeros if there are none."""
    values = as_ticks(by.values)
    values = values[~by.missing()] if by.has_missing() else values
    ends = np.array([values.min(), values.max()] if len(values) else [0, 0], values.dtype)
    return ends.view(by.values.dtype)


def in_unit_for(by: Column, lengths: list[Fraction]) -> Column:
    """Times in a unit in which these seconds, and their zone's offsets, are whole ticks."""
    dtype = by.values.dtype
    lengths = [*lengths, tick := tick_of(dtype, "by"), Fraction(by.zone is not None)]
    for finer in (dtype, *(np.dtype(f"{dtype.kind}8[{unit}]") for unit in _UNITS)):
        step = tick_of(finer, "by")
        if all(
            x.numerator * step.denominator % (x.denominator * step.numerator) == 0 for x in lengths
        ):
            if finer == dtype:
                return by
            if max(map(abs, keys_of(span_of(by)).tolist())) * tick / step > _HIGHEST:
                raise ValueError(
                    f"these lengths need times in {finer}, and `by` does not fit in that"
                )
            return Column(by.values.astype(finer), by.mask, by.zone)
    raise ValueError("a length is finer than any unit of time")


def keys_of(values: Array) -> Integers:
    """Integers that order as the values do. Neighbouring values get neighbouring keys."""
    if values.dtype.kind == "f":
        bits = values.astype(FLOAT64, copy=False).view(INT64)
        return np.where(bits < 0, _LOWEST - bits, bits)
    if values.dtype == UINT64:
        return values.view(INT64) ^ _LOWEST
    return np.require(as_ticks(values), INT64, ["C", "A"])


def first_keys(keys: Integers, shift: Fraction, *, strict: bool) -> tuple[Integers, Mask | None]:
    """The lowest key at each of these whole coordinates plus a shift, or `strict`ly beyond it.

    Also gives, if it can happen, where that lies above every possible key.
    """
    step = math.floor(shift) + 1 if strict else math.ceil(shift)
    if abs(step) > _HIGHEST - _LOWEST:
        return np.full_like(keys, _LOWEST), np.full(keys.shape, step > 0)
    wrapped = np.int64((step - _LOWEST) % 2**64 + _LOWEST)
    if int(keys.min()) + step < _LOWEST:
        return np.maximum(keys, _LOWEST - step) + wrapped, None
    return keys + wrapped, keys > _HIGHEST - step if int(keys.max()) + step > _HIGHEST else None
