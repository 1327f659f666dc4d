"""Lengths of time, as exact numbers of seconds, and of months where the calendar counts."""

from __future__ import annotations

import re
from datetime import timedelta
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from ordstat._values.column import DType
from ordstat._values.errors import about

Duration: TypeAlias = "str | timedelta | np.timedelta64[Any]"
DURATION_TYPES = (str, timedelta, np.timedelta64)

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
    if isinstance(duration, str):
        return _parse(duration, name)
    if isinstance(duration, timedelta):
        nanoseconds = getattr(duration, "nanoseconds", 0)  # pandas' Timedelta has them
        microseconds = (duration.days * DAY + duration.seconds) * 10**6 + duration.microseconds
        return 0, Fraction(microseconds * 1000 + nanoseconds, 10**9)
    if np.isnat(duration):
        raise ValueError(f"{name} must be a length of time, not {duration!r}")
    if np.datetime_data(duration.dtype)[0] in ("M", "Y"):
        return int(duration.astype("m8[M]").astype(np.int64)), Fraction(0)
    return 0, int(duration.astype(np.int64)) * tick_of(duration.dtype, f"{name}={duration!r}")


def counts_weeks(duration: Duration) -> bool:
    """Whether it is given in weeks alone."""
    if isinstance(duration, str):
        return {_UNITS.get(word.lower()) for _, word in re.findall(_TERM, duration)} == {"W"}
    return isinstance(duration, np.timedelta64) and np.datetime_data(duration.dtype)[0] == "W"


def tick_of(dtype: DType, name: str) -> Fraction:
    """The seconds in one unit of a datetime64 or timedelta64 type."""
    unit, count = np.datetime_data(dtype)
    if unit not in _SECONDS:
        raise ValueError(f"{name}: {'it has no unit' if unit == 'generic' else _VARYING}")
    return _SECONDS[unit] * count


def _parse(text: str, name: str) -> tuple[int, Fraction]:
    terms = text.strip().removeprefix("-")
    months, seconds, at = Fraction(0), Fraction(0), 0
    while term := re.compile(_TERM).match(terms, at):
        amount, word = term.groups()
        if re.fullmatch(_UNCLEAR, word):
            message = f"{name}={text!r} is unclear; write it as in '1min', '1mo', '1q' or '1y'"
            raise about(ValueError(message), name)
        if word.lower() in _MONTHS:
            months += Fraction(amount) * _MONTHS[word.lower()]
        elif word.lower() in _UNITS:
            seconds += Fraction(amount) * _SECONDS[_UNITS[word.lower()]]
        else:
            break
        at = term.end()
    if not at or at < len(terms):
        message = f"{name}={text!r} is not a duration such as '250ms', '15min', '6h' or '7d'"
        raise about(ValueError(message), name)
    if months.denominator > 1 or months > _MOST_MONTHS:
        message = f"{name}={text!r} must be a whole number of months, and at most a million years"
        raise about(ValueError(message), name)
    sign = 1 if terms == text.strip() else -1
    return sign * int(months), sign * seconds
