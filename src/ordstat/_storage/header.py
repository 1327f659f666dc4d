"""An object's state as JSON, with its arrays set aside. docs/index-file.md has the format.

Whatever JSON lacks is an object with one key, which names its type. Only the types listed here
are ever made, so reading a file runs none of its code.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from fractions import Fraction
from typing import Any
from uuid import UUID

import numpy as np

from ordstat._core.column import Array
from ordstat._time.zones import name_of, zone_named

_AS_TEXT: dict[type, Callable[[str], Any]] = {
    date: date.fromisoformat,
    time: time.fromisoformat,
    Decimal: Decimal,
    Fraction: Fraction,
    UUID: UUID,
}
_PLAIN_TYPE = re.compile(r"[<>|][biufmMSU]\d+(\[\w+\])?")


def encode(item: Any, arrays: list[Array]) -> Any:
    """Arrays of plain types are added to `arrays`, and stand as their numbers there."""
    if isinstance(item, np.ndarray | np.generic) and not isinstance(item, str):
        array = np.asarray(item)
        if not _PLAIN_TYPE.fullmatch(array.dtype.str):
            return {"objects": encode(array.tolist(), arrays)}
        arrays.append(array.ravel())
        kind = "array" if isinstance(item, np.ndarray) else "scalar"
        return {kind: [len(arrays) - 1, array.dtype.str]}
    if item is None or isinstance(item, str | int | float):
        return item
    if isinstance(item, list | tuple):
        listed = [encode(each, arrays) for each in item]
        return listed if isinstance(item, list) else {"tuple": listed}
    if isinstance(item, dict):
        return {"dict": {key: encode(each, arrays) for key, each in item.items()}}
    if isinstance(item, bytes):
        return {"bytes": item.hex()}
    if isinstance(item, datetime | timedelta) and not _has_nanoseconds(item):
        if isinstance(item, timedelta):
            return {"timedelta": [item.days, item.seconds, item.microseconds]}
        return {"datetime": [item.isoformat(), item.tzinfo and name_of(item.tzinfo)]}
    if type(item) in _AS_TEXT:
        return {type(item).__name__.lower(): str(item)}
    raise TypeError(
        f"a saved index cannot hold the zone {item!r}, which has no name; convert the times to UTC"
        if isinstance(item, tzinfo)
        else f"a saved index cannot hold the label {item!r}, of type {type(item).__name__}; "
        "use numbers, text or times, or else pickle the index"
    )


def _has_nanoseconds(item: datetime | timedelta) -> bool:
    """pandas' subclasses can."""
    return bool(getattr(item, "nanosecond", 0) or getattr(item, "nanoseconds", 0))


def decode(item: Any, arrays: list[Array]) -> Any:
    """What `encode` was given. `arrays` are the bytes of those that it set aside."""
    if isinstance(item, list):
        return [decode(each, arrays) for each in item]
    if not isinstance(item, dict):
        return item
    ((kind, content),) = item.items()
    match kind, content:
        case "array" | "scalar", [int(number), str(dtype)] if _PLAIN_TYPE.fullmatch(dtype):
            array = arrays[number].view(dtype)
            return array if kind == "array" else array[0]
        case "objects", list():
            return np.fromiter(decode(content, arrays), object, len(content))
        case "tuple", list():
            return tuple(decode(content, arrays))
        case "dict", dict():
            return {key: decode(each, arrays) for key, each in content.items()}
        case "bytes", str():
            return bytes.fromhex(content)
        case "timedelta", list():
            return timedelta(*content)
        case "datetime", [str(text), zone]:
            moment = datetime.fromisoformat(text)
            zoned = moment.replace(tzinfo=zone_named(zone)) if zone else moment
            return zoned.replace(fold=int(zoned.utcoffset() != moment.utcoffset()))
    return {each.__name__.lower(): read for each, read in _AS_TEXT.items()}[kind](content)
