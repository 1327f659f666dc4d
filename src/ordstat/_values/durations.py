"""Lengths of time, as exact numbers of seconds, and of months where the calendar counts."""

from __future__ import annotations

import re
from datetime import timedelta
from fractions import Fraction
from typing import Any, Protocol, TypeAlias

import numpy as np

from ordstat._values.column import DType
from ordstat._values.errors import about
from ordstat._values.foreign import library_of, reader_of


class Offset(Protocol):
    """One of pandas' offsets, such as `Hour(2)` or `DateOffset(months=1)`."""

    @property
    def n(self) -> int: ...
    @property
    def kwds(self) -> dict[str, Any]: ...


Duration: TypeAlias = "str | timedelta | np.timedelta64[Any] | Offset"

DAY = 86400
LONGEST_MONTH = 31 * DAY

_SECONDS = {
    "W": Fraction(7 * DAY),
    "D": Fraction(DAY),
    "h": Fraction(3600),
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
    return is_offset or isinstance(given, str | timedelta | np.timedelta64)


def seconds_in(duration: Duration, name: str = "window") -> Fraction:
    """The length of a duration such as "1h30min". A day is 24 hours.

    >>> seconds_in("1.5min")
    Fraction(90, 1)
    """
    months, seconds = months_and_seconds(duration, name)
    if months:
        raise about(ValueError(f"{name}={duration!r}: {_VARYING}"), name)
    return seconds


def months_and_seconds(duration: Duration, name: str) -> tuple[int, Fraction]:
    """The same where the calendar may count.

    >>> months_and_seconds("1y2d", "window")
    (12, Fraction(172800, 1))
    """
    if isinstance(duration, timedelta):
        nanoseconds = getattr(duration, "nanoseconds", 0)  # pandas' Timedelta has them
        microseconds = (duration.days * DAY + duration.seconds) * 10**6 + duration.microseconds
        return 0, Fraction(microseconds * 1000 + nanoseconds, 10**9)
    if not isinstance(duration, np.timedelta64):
        return _added_up(duration, name)
    if np.isnat(duration):
        raise ValueError(f"{name} must be a length of time, not {duration!r}")
    if np.datetime_data(duration.dtype)[0] in ("M", "Y"):
        return int(duration.astype("m8[M]").astype(np.int64)), Fraction(0)
    return 0, int(duration.astype(np.int64)) * tick_of(duration.dtype, f"{name}={duration!r}")


def counts_weeks(duration: Duration) -> bool:
    """Whether it is given in weeks alone."""
    if isinstance(duration, np.timedelta64):
        return np.datetime_data(duration.dtype)[0] == "W"
    words = () if isinstance(duration, timedelta) else _terms_of(duration, "every")
    return {_UNITS.get(word.lower()) for _, word in words} == {"W"}


def may_mean_months(duration: Any) -> bool:
    """Whether it is under a day's worth of "m", which are minutes here and months elsewhere."""
    terms = _terms_of(duration, "window") if isinstance(duration, str) else []
    return len(terms) == 1 and terms[0][1] == "m" and 0 < abs(terms[0][0]) * 60 < DAY


def tick_of(dtype: DType, name: str) -> Fraction:
    """The seconds in one unit of a datetime64 or timedelta64 type."""
    unit, count = np.datetime_data(dtype)
    if unit not in _SECONDS:
        raise ValueError(f"{name}: {'it has no unit' if unit == 'generic' else _VARYING}")
    return _SECONDS[unit] * count


def _terms_of(duration: str | Offset, name: str) -> list[tuple[Fraction, str]]:
    """Amounts with the words for their units. A word alone, such as "h", is one of that unit."""
    if not isinstance(duration, str):
        return list(reader_of("pandas").terms_of(duration, name))
    text = duration.strip()
    sign, text = -1 if text.startswith("-") else 1, text.removeprefix("-")
    text = f"1{text}" if text.isalpha() else text
    terms, at = [], 0
    while term := re.compile(_TERM).match(text, at):
        amount, word = term.groups()
        if re.fullmatch(_UNCLEAR, word):
            message = f"{name}={duration!r} is unclear; write it as in '1min', '1mo', '1q' or '1y'"
            raise about(ValueError(message), name)
        if word.lower() not in _MONTHS and word.lower() not in _UNITS:
            break
        terms.append((sign * Fraction(amount), word))
        at = term.end()
    if not at or at < len(text):
        message = f"{name}={duration!r} is not a duration such as '250ms', '15min', '6h' or '7d'"
        raise about(ValueError(message), name)
    return terms


def _added_up(duration: str | Offset, name: str) -> tuple[int, Fraction]:
    months, seconds = Fraction(0), Fraction(0)
    for amount, word in _terms_of(duration, name):
        if word.lower() in _MONTHS:
            months += amount * _MONTHS[word.lower()]
        else:
            seconds += amount * _SECONDS[_UNITS[word.lower()]]
    if months.denominator > 1 or abs(months) > _MOST_MONTHS:
        message = (
            f"{name}={duration!r} must be a whole number of months, and at most a million years"
        )
        raise about(ValueError(message), name)
    return int(months), seconds
