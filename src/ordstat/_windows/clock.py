"""The times of a stream, as whole attoseconds: exact in every unit, and never out of range."""

from __future__ import annotations

import math
import reprlib
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import Any

import numpy as np

from ordstat._values.column import Column
from ordstat._values.converting import read_like
from ordstat._values.durations import tick_of
from ordstat._values.reading import read_column
from ordstat._windows.coordinates import as_coordinates

PER_SECOND = 10**18
_MICROSECOND = timedelta(microseconds=1)
_EPOCH = datetime(1970, 1, 1)


def attoseconds(seconds: Fraction) -> int:
    return math.ceil(seconds * PER_SECOND)


def read_time(at: Any) -> int:
    """One time. A number is so many seconds, and a float is rounded to the nanosecond."""
    if type(at) is float and math.isfinite(at):
        return int(at) * PER_SECOND + round(math.fmod(at, 1) * 10**9) * 10**9
    if type(at) is int:
        return at * PER_SECOND
    if type(at) is datetime:
        epoch = _EPOCH.replace(tzinfo=UTC) if at.tzinfo else _EPOCH
        return (at - epoch) // _MICROSECOND * 10**12
    column = read_column(at, "at")
    if column.values.ndim:
        raise TypeError(f"at must be one time, not {reprlib.repr(at)}")
    return read_times(column.part(None))[0]


def read_times(column: Column) -> list[int]:
    """The same for a series of times."""
    if column.values.dtype.kind in "UO":
        column = read_like(column, np.dtype("M8[ns]"), None, "at")
    values = as_coordinates(column).values
    unusable = column.missing() | np.isinf(values)
    if unusable.any():
        raise ValueError(f"at={values[unusable][0]} is no time: a stream needs one for every value")
    if values.dtype.kind in "mM" and values.size:
        tick = attoseconds(tick_of(values.dtype, "at"))
        return [ticks * tick for ticks in values.astype(np.int64).tolist()]
    return [read_time(number + 0) for number in values.tolist()]
