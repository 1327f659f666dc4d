"""The times of a stream, as whole attoseconds: exact in every unit, and never out of range."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from fractions import Fraction
from typing import Any, NamedTuple, cast

import numpy as np

from ordstat._core.column import FLOAT64, INT64, NOT_A_TIME, Column
from ordstat._engines import native
from ordstat._engines.decimals import all_as_written
from ordstat._inputs.reading import counting, read_column
from ordstat._spans.coordinates import as_coordinates
from ordstat._structures.ring import NANOSECOND, PER_SECOND, Instants
from ordstat._time.durations import tick_of

_MICROSECOND = timedelta(microseconds=1)
_EPOCH = datetime(1970, 1, 1)
# Pickles hold these words.
NUMBERS, _LENGTHS, _NAIVE, _ZONED = "numbers", "timedeltas", "naive times", "zoned times"
_KINDS = {np.datetime64: _NAIVE, np.timedelta64: _LENGTHS}
_OF_PYTHON = (datetime, timedelta)


def attoseconds(seconds: Fraction) -> int:
    return math.ceil(seconds * PER_SECOND)


_TICKS = {
    dtype: attoseconds(tick_of(dtype, "at"))
    for unit in ("D", "h", "m", "s", "ms", "us", "ns")
    for dtype in (np.dtype(f"M8[{unit}]"), np.dtype(f"m8[{unit}]"))
}
"""The usual types of NumPy's times, which are read without an array."""


class Times(NamedTuple):
    kind: str
    """What they were given as. Times of different kinds have no common zero."""
    values: Sequence[int]
    zone: tzinfo | None = None


def is_plain_time(at: Any) -> bool:
    """Whether it is a time or a length that `read_time` reads without an array."""
    return isinstance(at, _OF_PYTHON) or (type(at) in _KINDS and at.dtype in _TICKS)


def read_time(at: Any) -> Times:
    """One time. A number is so many seconds, and a float is rounded to the nanosecond."""
    if type(at) is int or (type(at) is float and math.isfinite(at)):
        return Times(NUMBERS, [_from_seconds(at)])
    if type(at) is datetime:
        kind, epoch = (_ZONED, _EPOCH.replace(tzinfo=UTC)) if at.tzinfo else (_NAIVE, _EPOCH)
        return Times(kind, [(at - epoch) // _MICROSECOND * 10**12], at.tzinfo)
    if type(at) is timedelta:
        return Times(_LENGTHS, [at // _MICROSECOND * 10**12])
    time: Any = getattr(at, "asm8", at) if isinstance(at, _OF_PYTHON) else at  # that of pandas
    if (kind := _KINDS.get(type(time), "")) and (tick := _TICKS.get(time.dtype)):
        (ticks,) = memoryview(cast("bytes", time)).cast("q")
        if ticks != NOT_A_TIME:
            zone = None if time is at else getattr(at, "tzinfo", None)
            return Times(_ZONED if zone else kind, [ticks * tick], zone)
    column = read_column(at, "at")
    if column.values.ndim:
        raise TypeError(f"at must be one time, not {reprlib.repr(at)}")
    return read_times(column.part(None))


def read_times(column: Column) -> Times:
    """A series of times, each as `read_time` reads it."""
    column = as_coordinates(counting(column, "s", "at"), "at")
    values = column.values
    if column.has_missing() or np.isinf(values).any():
        raise ValueError("at is missing or infinite, and a stream needs a time for every value")
    if not values.size:
        return Times(NUMBERS, [])
    if values.dtype.kind in "biu":
        whole = values if values.dtype.kind == "u" else values.astype(INT64, copy=False)
        return Times(NUMBERS, Instants.counted(whole, PER_SECOND))
    if values.dtype.kind == "f":
        if values.dtype.char in "ef":
            written = all_as_written(values)
            values = np.where(np.isnan(written), values, written)
        seconds, rests = np.require(values, FLOAT64, ["C", "A"]), np.empty(len(values), INT64)
        native.kernels.nanoseconds_in_each(seconds, rests)
        return Times(NUMBERS, Instants.counted(np.trunc(seconds), PER_SECOND, rests))
    tick = attoseconds(tick_of(values.dtype, "at"))
    kind = _LENGTHS if values.dtype.kind == "m" else _ZONED if column.zone else _NAIVE
    return Times(kind, Instants.counted(values.view(INT64), tick), column.zone)


def _from_seconds(seconds: float) -> int:
    rest = native.kernels.nanoseconds_in(seconds) if isinstance(seconds, float) else 0
    return int(seconds) * PER_SECOND + rest * NANOSECOND
