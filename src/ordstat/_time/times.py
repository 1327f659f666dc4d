"""Times from Python's objects as NumPy's types, and zoned ones back again."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any, NamedTuple, cast

import numpy as np

from ordstat._adapters import adapter_module
from ordstat._core.column import Array, DType
from ordstat._time.durations import seconds_in
from ordstat._time.zones import shared_zone, shown_zone

_EPOCH, _SECOND, _MICROSECOND = datetime(1970, 1, 1), timedelta(seconds=1), timedelta(0, 0, 1)
FIRST_SECOND, LAST_SECOND = (  # that Python's times reach in any zone
    (day - _EPOCH) // _SECOND for day in (datetime(1, 1, 3), datetime(9999, 12, 29))
)


class Zoned(NamedTuple):
    """A time in UTC, and the zone in which it was given."""

    utc: np.datetime64[Any]
    zone: tzinfo | None


TIME_TYPES = (date, timedelta, np.datetime64, np.timedelta64, Zoned)


def parse_length(text: str, name: str) -> Any:
    """A duration, in the coarsest unit from seconds down that holds it."""
    seconds = seconds_in(text, name)
    for power, unit in enumerate(("s", "ms", "us", "ns")):
        ticks = seconds * 1000**power
        if ticks.denominator == 1 and abs(ticks) < 2**63:
            return np.array(int(ticks), f"m8[{unit}]")[()]
    raise ValueError(f"{name}={text!r} does not fit in a timedelta64")


def alike_times(items: Sequence[Any]) -> tuple[Array | None, tzinfo | None]:
    """As `times_array`, but quick, and only for times of one class that cannot be missing."""
    first = items[0] if items else None
    is_time = isinstance(first, datetime | timedelta) and first == first
    if not is_time or len(set(map(type, items))) > 1:
        return None, None
    zones: list[Any] = [item.tzinfo for item in items] if isinstance(first, datetime) else [None]
    if any(zones) and not all(zones):
        return None, None
    values = None
    with suppress(OverflowError, TypeError):
        if type(first) is datetime:
            epoch = _EPOCH.replace(tzinfo=UTC) if zones[0] else _EPOCH
            values = np.array([(item - epoch) // _MICROSECOND for item in items], "M8[us]")
        elif type(first) is timedelta:
            values = np.array([item // _MICROSECOND for item in items], np.int64).view("m8[us]")
        elif hasattr(first, "asm8") and len({item.unit for item in items}) == 1:  # of pandas
            values = np.array([item.asm8 for item in items], cast("Any", first).asm8.dtype)
    if values is None or np.isnat(values).any():
        return None, None
    return values, shared_zone(zones) if zones[0] else None


def times_array(items: list[Any]) -> tuple[Array | None, tzinfo | None]:
    """Times in one NumPy type, and their zone; None if no one type holds them all exactly."""
    zones = [
        item.zone if isinstance(item, Zoned) else getattr(item, "tzinfo", None) for item in items
    ]
    if any(zones) and not all(zones):
        raise TypeError("times with and without a time zone cannot be mixed")
    times = list(map(_as_numpy, items))
    if any(time is None for time in times) or len({time.dtype.kind for time in times}) > 1:
        return None, None
    try:
        values = np.array(times)
        is_exact = values.dtype != object and all(
            time.dtype == values.dtype or value.astype(time.dtype) == time
            for time, value in zip(times, values, strict=True)
        )
    except (TypeError, OverflowError):  # months beside days, for one
        return None, None
    if not is_exact:
        return None, None
    return values, shared_zone(cast("list[tzinfo]", zones)) if zones[0] else None


def _as_numpy(item: Any) -> Any:
    if isinstance(item, Zoned):
        return item.utc
    if isinstance(item, np.generic):
        return item
    if hasattr(item, "to_numpy"):  # pandas' Timestamp and Timedelta keep nanoseconds
        return item.to_numpy()
    if isinstance(item, timedelta):
        return np.timedelta64(item) if abs(seconds_in(item)) * 10**6 < 2**63 else None
    if isinstance(item, datetime) and item.tzinfo:
        return np.datetime64(item.replace(tzinfo=None)) - np.timedelta64(item.utcoffset())
    return np.datetime64(item)


def with_zone(times: Any, zone: tzinfo | None) -> Any:
    """NumPy's times in UTC as zoned `datetime` objects: one, or an array with None in its gaps.

    Without their zone they would be read as local times if they were passed back. Where one needs
    nanoseconds, all are pandas' `Timestamp`. Anything but times stays as it is.
    """
    if zone is None or not isinstance(times, np.ndarray | np.datetime64) or times.dtype.kind != "M":
        return times
    zone, flat = shown_zone(zone), np.ravel(times)
    is_present = ~np.isnat(flat)
    present, zoned = flat[is_present], np.full(len(flat), None)
    rounded = present.astype("M8[us]")
    if (rounded == present).all():
        seconds = rounded.astype("M8[s]").astype(np.int64)
        if ((seconds < FIRST_SECOND) | (seconds > LAST_SECOND)).any():
            raise ValueError("a zoned time beyond the years 1 to 9999 has no datetime object")
        zoned[is_present] = [x.replace(tzinfo=UTC).astimezone(zone) for x in rounded.tolist()]
    else:
        try:
            zoned[is_present] = adapter_module("pandas.wrap").timestamps(present, zone)
        except ImportError:
            raise ValueError(
                "a zoned time with nanoseconds can only be given as pandas' Timestamp: install "
                "pandas, or cast the times to microseconds"
            ) from None
    return zoned.reshape(times.shape)[()]


def in_utc(walls: Array, offsets: Array, name: str) -> Array:
    """Wall-clock times less their offsets. Past a type's ends, NumPy wraps around or raises."""
    with suppress(OverflowError):
        utc = np.asarray(walls - offsets)
        wrapped = ((utc < walls) != (offsets.astype(np.int64) > 0)) | np.isnat(utc)
        if not (wrapped & ~np.isnat(walls)).any():
            return utc
    present = walls[~np.isnat(walls)]
    furthest = present[np.abs(present.astype(np.int64)).argmax()]
    raise ValueError(f"{name}={furthest} does not fit in {walls.dtype} once it is in UTC")


def is_calendar(dtype: DType) -> bool:
    """Whether these are dates in months or years, whose length varies, or in no unit at all."""
    return dtype.kind == "M" and np.datetime_data(dtype)[0] in ("Y", "M", "generic")


def in_fixed_units(values: Array) -> Array:
    """Calendar dates in days, and anything else as it is."""
    return values.astype("M8[D]") if is_calendar(values.dtype) else values
