"""Reads ISO 8601 text: one time, or a whole array of times that are written alike."""

from __future__ import annotations

import re
from datetime import date, datetime, timedelta, tzinfo
from typing import Any

import numpy as np

from ordstat._core.column import Array, Column
from ordstat._time.times import Zoned, in_utc
from ordstat._time.zones import shared_zone

# Python's own reader takes any character for the "T", and any fraction for one of a second.
_ISO = r"""(?ax)
    (?P<year>\d{4})
    (?: -(?P<month_alone>\d\d)
      | (?P<dash>-?) (?: (?P<month>\d\d) (?P=dash) (?P<day>\d\d)
                       | W(?P<week>\d\d) (?: (?P=dash) (?P<weekday>\d) )? )
        (?: [Tt_ ] (?P<hour>\d\d)
            (?: (?P<colon>:?) (?P<minute>\d\d)
                (?: (?P=colon) (?P<second>\d\d) (?: [.,] (?P<fraction>\d{1,9}) 0* )? )? )?
            [ ]? (?P<offset> Z | UTC | [+-]\d\d (?: :?[0-5]\d ){0,2} )?
        )?
    )?
"""
LONGEST_TEXT = 48
_MOST_FORMS = 64
_ZERO = ord("0")


def parse_time(text: str, name: str) -> Any:
    """ISO 8601 text, from a year alone down to nanoseconds. Empty text is a missing time."""
    try:
        if not (parts := _match(text)):
            return None
        utc, zone = _at_offset(np.array(_wall_time(parts)), parts["offset"], name)
        return Zoned(utc.flat[0], zone) if zone else utc.flat[0]
    except (ValueError, OverflowError):
        raise ValueError(f"{name}={text!r} is not a time such as '2024-03-01 12:00'") from None


def parse_times(texts: Array, name: str) -> Column | None:
    """What `parse_time` gives for each of a series of texts, or None if it has to see each.

    Texts of one *form* differ only in the digits before their offset. The first of each form is
    read by the rules, and shows NumPy where the others have their fields.
    """
    codes = np.ascontiguousarray(texts).view(np.uint32).reshape(len(texts), -1)
    if codes.max() > 127:
        return None
    codes = codes.astype(np.uint8)
    is_digit = codes - np.uint8(_ZERO) < 10
    forms = _as_text(np.where(is_digit, np.uint8(_ZERO), codes))
    left, found = np.ones(len(texts), bool), []
    try:
        for _ in range(_MOST_FORMS):
            first = int(left.argmax())
            rows, parts = forms == forms[first], _match(str(texts[first]))
            if parts and parts["offset"]:
                offsets = _as_text(codes[:, parts.start("offset") :])
                rows &= offsets == offsets[first]
            if parts:
                end = parts.start("offset") if parts["offset"] else None
                walls = _wall_times(parts, codes[rows][:, np.flatnonzero(is_digit[first, :end])])
                found.append((rows, *_at_offset(walls, parts["offset"], name)))
            if not (left := left & ~rows).any():
                return _joined(found)
    except (ValueError, OverflowError):  # which `parse_time` will put in words
        pass
    return None


def _match(text: str) -> re.Match[str] | None:
    """None for a missing time."""
    if text.strip() in ("", "NaT"):
        return None
    start = len(text) - len(text.lstrip())
    if not (parts := re.compile(_ISO).fullmatch(text, start, len(text.rstrip()))):
        raise ValueError
    return parts


def _wall_time(parts: re.Match[str]) -> np.datetime64[Any]:
    """What a match of `_ISO` says before its offset, in the unit of its last field."""
    if parts["week"]:
        weekday = int(parts["weekday"] or 1)
        day = date.fromisocalendar(int(parts["year"]), int(parts["week"]), weekday).isoformat()
    else:
        day = "-".join(filter(None, parts.group("year", "month_alone", "month", "day")))
    clock = ":".join(filter(None, parts.group("hour", "minute", "second")))
    fraction = "." + parts["fraction"] if parts["fraction"] else ""
    wall = np.datetime64(f"{day}T{clock}{fraction}" if clock else day)
    if wall.astype("M8[Y]") != np.datetime64(day[:4]):
        raise ValueError  # nanoseconds reach only so far
    return wall


def _wall_times(first: re.Match[str], digits: Array) -> Array:
    """The times that have these rows of digits in the place of the first one's."""
    wall = _wall_time(first)
    spelled = np.frombuffer(re.sub(r"\d", "0", str(wall)).encode(), np.uint8)
    slots = np.flatnonzero(spelled == _ZERO)[: digits.shape[1]]
    if first["week"] or len(slots) < digits.shape[1]:
        raise ValueError
    codes = np.tile(spelled, (len(digits), 1))
    codes[:, slots] = digits
    texts = _as_text(codes)
    if wall.dtype == "M8[ns]" and ((texts < b"1678") | (texts > b"2262")).any():
        raise ValueError
    return texts.astype(wall.dtype)


def _at_offset(walls: Array, offset: str | None, name: str) -> tuple[Array, tzinfo | None]:
    """Wall-clock times in UTC, and the zone of their offset, if they have one."""
    if not offset:
        return walls, None
    midnight = datetime.fromisoformat("2000-01-01T00" + offset.replace("UTC", "Z"))
    seconds = (midnight.utcoffset() or timedelta()) // timedelta(seconds=1)
    ahead = np.array(seconds, "m8[s]").astype("m8[s]" if seconds % 60 else "m8[m]")
    return in_utc(walls, ahead, name), midnight.tzinfo


def _joined(found: list[tuple[Array, Array, tzinfo | None]]) -> Column | None:
    """The rows, times and zone of each form as one column, if one type holds them all."""
    zones = [zone for _, _, zone in found if zone]
    if not found or 0 < len(zones) < len(found):
        return None
    missing = ~np.logical_or.reduce([rows for rows, _, _ in found])
    values = np.zeros(len(missing), np.result_type(*(times.dtype for _, times, _ in found)))
    for rows, times, _ in found:
        values[rows] = times
        if times.dtype != values.dtype and (values[rows].astype(times.dtype) != times).any():
            return None
    return Column(values, missing if missing.any() else None, shared_zone(zones) if zones else None)


def _as_text(codes: Array) -> Array:
    return np.ascontiguousarray(codes).view(f"S{codes.shape[1]}").ravel()
