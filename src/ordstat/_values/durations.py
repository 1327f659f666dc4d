"""Lengths of time, as exact numbers of seconds."""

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

_SECONDS = {
    "W": Fraction(604800),
    "D": Fraction(86400),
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
# Patterns are compiled on first use, which keeps the import quick.
_CALENDAR = r"MS?|(?i:me|mo|mon|months?|q[se]?|quarters?|y[se]?|yrs?|years?)"
_TERM = r"\s*([0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})\s*([^\W\d_]+)\s*"
_VARYING = "months and years vary in length; give days, such as '30d' or '365d'"


def seconds_in(duration: Duration, name: str = "window") -> Fraction:
    """The length of a duration such as "1h30min". A day is 24 hours.

    >>> seconds_in("1.5min")
    Fraction(90, 1)
    """
    if isinstance(duration, str):
        return _parse(duration, name)
    if isinstance(duration, timedelta):
        nanoseconds = getattr(duration, "nanoseconds", 0)  # pandas' Timedelta has them
        microseconds = (duration.days * 86400 + duration.seconds) * 10**6 + duration.microseconds
        return Fraction(microseconds * 1000 + nanoseconds, 10**9)
    if np.isnat(duration):
        raise ValueError(f"{name} must be a length of time, not {duration!r}")
    return int(duration.astype(np.int64)) * tick_of(duration.dtype, f"{name}={duration!r}")


def tick_of(dtype: DType, name: str) -> Fraction:
    """The seconds in one unit of a datetime64 or timedelta64 type."""
    unit, count = np.datetime_data(dtype)
    if unit not in _SECONDS:
        raise ValueError(f"{name}: {'it has no unit' if unit == 'generic' else _VARYING}")
    return _SECONDS[unit] * count


def _parse(text: str, name: str) -> Fraction:
    terms = text.strip().removeprefix("-")
    total, at = Fraction(0), 0
    while term := re.compile(_TERM).match(terms, at):
        amount, word = term.groups()
        if re.fullmatch(_CALENDAR, word):
            raise about(ValueError(f"{name}={text!r}: {_VARYING}"), name)
        if word.lower() not in _UNITS:
            break
        total += Fraction(amount) * _SECONDS[_UNITS[word.lower()]]
        at = term.end()
    if not at or at < len(terms):
        message = f"{name}={text!r} is not a duration such as '250ms', '15min', '6h' or '7d'"
        raise about(ValueError(message), name)
    return total if terms == text.strip() else -total
