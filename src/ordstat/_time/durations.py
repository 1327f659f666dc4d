"""Lengths of time: months and days, which follow a calendar, and exact numbers of seconds."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import timedelta, tzinfo
from fractions import Fraction
from functools import lru_cache
from typing import Any, Protocol, TypeAlias

import numpy as np

from ordstat._adapters import adapter_module, library_of
from ordstat._core.column import DType
from ordstat._core.errors import bad_value
from ordstat._time.zones import changes_clocks, is_mixed


class Offset(Protocol):
    """One of pandas' offsets, such as `Hour(2)` or `DateOffset(months=1)`."""

    @property
    def n(self) -> int: ...
    @property
    def kwds(self) -> dict[str, Any]: ...


HOUR = 3600
DAY = 24 * HOUR
LONGEST_MONTH = 31 * DAY


@dataclass(frozen=True)
class TimeLength:
    """A duration that has been read. Along plain numbers, a length has only the `fixed` part."""

    months: int = 0
    days: int = 0
    """Those written as "d" or "w", which end at the local time of day at which they began."""
    fixed: Fraction = Fraction(0)
    """In seconds."""
    is_in_weeks: bool = False

    @property
    def seconds(self) -> Fraction:
        """All but the months, while the clocks do not change."""
        return self.days * DAY + self.fixed if self.days else self.fixed

    def halved(self) -> TimeLength:
        """Half of an even number of months. Half a day is 12 hours."""
        days = self.days // 2
        return TimeLength(self.months // 2, days, self.seconds / 2 - days * DAY)

    def in_zone(self, zone: tzinfo | None, name: str) -> TimeLength:
        """What it means along times in a zone: a day is 24 hours unless the clocks change."""
        if (self.months or self.days) and is_mixed(zone):
            message = (
                f"{name} counts local days or months, but the times have several UTC offsets and "
                "no time zone: convert them to one zone, or give a fixed length such as '24h'"
            )
            raise bad_value(message, name)
        if not self.days or changes_clocks(zone):
            return self
        return TimeLength(self.months, 0, self.seconds, self.is_in_weeks)


Duration: TypeAlias = "str | timedelta | np.timedelta64[Any] | Offset"

_SECONDS = {
    "W": Fraction(7 * DAY),
    "D": Fraction(DAY),
    "h": Fraction(HOUR),
    "m": Fraction(60),
    "s": Fraction(1),
} | {unit: Fraction(1, 1000**n) for n, unit in enumerate(["ms", "us", "ns", "ps", "fs", "as"], 1)}

_SPELLINGS = {
    "W": "w week weeks",
    "D": "d day days",
    "h": "h hr hrs hour hours",
    "m": "m min mins minute minutes",
    "s": "s sec secs second seconds",
    "ms": "ms millisecond milliseconds",
    "us": "us \N{MICRO SIGN}s \N{GREEK SMALL LETTER MU}s microsecond microseconds",
    "ns": "ns nanosecond nanoseconds",
}
_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
_MONTHS = {
    word: months
    for months, words in {
        1: "mo mon month months",
        3: "q quarter quarters",
        12: "y yr yrs year years",
    }.items()
    for word in words.split()
}
# Patterns are compiled on first use, which keeps the import quick.
_UNCLEAR = r"MS?|(?i:me|[qy][se])"  # a minute in other hands, or pandas' starts and ends
_TERM = r"\s*([0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})\s*([^\W\d_]+)\s*"
_MOST_MONTHS = 12_000_000
_VARYING = "months and years vary in length; give days, such as '30d' or '365d'"


def is_duration_type(given: Any) -> bool:
    kind: type = type(given)
    is_offset = library_of(kind) == "pandas" and hasattr(kind, "kwds")
    return is_offset or isinstance(given, str | timedelta | np.timedelta64 | TimeLength)


def seconds_in(duration: Duration | TimeLength, name: str = "window") -> Fraction:
    """The length of a duration such as "1h30min" where no calendar counts, so a day is 24 hours.

    >>> seconds_in("1.5min")
    Fraction(90, 1)
    """
    length = read_duration(duration, name)
    if length.months:
        raise bad_value(f"{name}={duration!r}: {_VARYING}", name)
    return length.seconds


def read_duration(duration: Duration | TimeLength, name: str) -> TimeLength:
    """The parts of a duration. A timedelta is a fixed length, even one of whole days.

    >>> read_duration("1y2d3h", "window")
    TimeLength(months=12, days=2, fixed=Fraction(10800, 1), is_in_weeks=False)
    """
    if isinstance(duration, TimeLength):
        return duration
    if isinstance(duration, timedelta):
        nanoseconds = getattr(duration, "nanoseconds", 0)  # pandas' Timedelta has them
        microseconds = (duration.days * DAY + duration.seconds) * 10**6 + duration.microseconds
        return TimeLength(fixed=Fraction(microseconds * 1000 + nanoseconds, 10**9))
    if not isinstance(duration, np.timedelta64):
        return _read_text(duration, name) if type(duration) is str else _added_up(duration, name)
    if np.isnat(duration):
        raise ValueError(f"{name} must be a length of time, not {duration!r}")
    unit = np.datetime_data(duration.dtype)[0]
    if unit in ("M", "Y"):
        return TimeLength(int(duration.astype("m8[M]").astype(np.int64)))
    tick = tick_of(duration.dtype, f"{name}={duration!r}")
    return TimeLength(fixed=int(duration.astype(np.int64)) * tick, is_in_weeks=unit == "W")


def may_mean_months(duration: Any) -> bool:
    """Whether it is under a day's worth of "m", which are minutes here and months elsewhere."""
    is_possible = isinstance(duration, str) and duration.rstrip().endswith("m")
    terms = _terms_of(duration, "window") if is_possible else []
    return len(terms) == 1 and terms[0][1] == "m" and 0 < abs(terms[0][0]) * 60 < DAY


@lru_cache(maxsize=64)
def tick_of(dtype: DType, name: str) -> Fraction:
    """The seconds in one unit of a datetime64 or timedelta64 type."""
    unit, count = np.datetime_data(dtype)
    if unit not in _SECONDS:
        raise ValueError(f"{name}: {'it has no unit' if unit == 'generic' else _VARYING}")
    return _SECONDS[unit] * count


def _terms_of(duration: str | Offset, name: str) -> list[tuple[Fraction, str]]:
    """Amounts with the words for their units. A word alone, such as "h", is one of that unit."""
    if not isinstance(duration, str):
        return list(adapter_module("pandas.read").terms_of(duration, name))
    text = duration.strip()
    sign, text = -1 if text.startswith("-") else 1, text.removeprefix("-")
    text = f"1{text}" if text.isalpha() else text
    terms, at = [], 0
    while term := re.compile(_TERM).match(text, at):
        amount, word = term.groups()
        if re.fullmatch(_UNCLEAR, word):
            message = f"{name}={duration!r} is unclear; write it as in '1min', '1mo', '1q' or '1y'"
            raise bad_value(message, name)
        if word.lower() not in _MONTHS and word.lower() not in _UNITS:
            break
        terms.append((sign * Fraction(amount), word))
        at = term.end()
    if not at or at < len(text):
        message = f"{name}={duration!r} is not a duration such as '250ms', '15min', '6h' or '7d'"
        raise bad_value(message, name)
    return terms


def _added_up(duration: str | Offset, name: str) -> TimeLength:
    months, days, seconds, units = Fraction(0), Fraction(0), Fraction(0), set()
    for amount, word in _terms_of(duration, name):
        units.add(unit := _UNITS.get(word.lower()))
        if unit is None:
            months += amount * _MONTHS[word.lower()]
        elif unit in ("W", "D"):
            days += amount * _SECONDS[unit] / DAY
        else:
            seconds += amount * _SECONDS[unit]
    if months.denominator > 1 or abs(months) > _MOST_MONTHS:
        message = (
            f"{name}={duration!r} must be a whole number of months, and at most a million years"
        )
        raise bad_value(message, name)
    return TimeLength(int(months), int(days), seconds + (days - int(days)) * DAY, units == {"W"})


_read_text = lru_cache(maxsize=256)(_added_up)


def in_ticks(seconds: Fraction | int, tick: Fraction) -> int:
    """Rounded down. It takes a tenth of the time of `//` on fractions."""
    return seconds.numerator * tick.denominator // (seconds.denominator * tick.numerator)
