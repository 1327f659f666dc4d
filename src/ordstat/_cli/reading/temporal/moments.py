"""Points in time, as exact numbers of nanoseconds."""

from collections.abc import Collection
from datetime import datetime, timedelta, timezone
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from ordstat._cli.messages import Ambiguous, InputError
from ordstat._time.durations import TimeLength
from ordstat._time.times import LAST_SECOND
from ordstat._time.wall_clock import WallClock
from ordstat._time.zones import zone_named

Ticks = NDArray[np.int64]

SECOND = 10**9
DAY = 86_400 * SECOND
EPOCH = datetime(1970, 1, 1)
# For times written as numbers: nanoseconds in one unit, and the time that 0 stands for.
TIME_UNITS = {
    "s": (SECOND, 0),
    "ms": (10**6, 0),
    "us": (10**3, 0),
    "ns": (1, 0),
    "excel": (DAY, -25_569 * DAY),
}
_ZONES = (  # hours from UTC
    dict.fromkeys(["z", "utc", "gmt", "wet"], 0)
    | {"cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3, "jst": 9, "aest": 10}
    | {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
)


class Moment(NamedTuple):
    """A point in time, or a time of day."""

    nanoseconds: int  # since 1970 (UTC if `zoned`), or since midnight if not `dated`
    length: int = 1  # nanoseconds that it covers: a date stands for its whole day
    dated: bool = True
    zoned: bool = False
    pattern: str = ""  # a format with which Polars reads texts that are spelled the same way
    offset: int = 0  # the seconds by which it was written ahead of UTC

    def __str__(self) -> str:
        """In ISO form with a space, which spreadsheets read too."""
        if self.nanoseconds < 0 and not self.dated:
            return f"-{self._replace(nanoseconds=-self.nanoseconds)}"
        seconds, fraction = divmod(self.nanoseconds, SECOND)
        digits = f".{fraction:09}".removesuffix("000").removesuffix("000").removesuffix(".000")
        if not self.dated:
            return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{digits}"
        text = str(np.datetime64(seconds, "s")).replace("T", " ")
        if self.length >= DAY:
            return text[: len("2024-01-31" if self.length == DAY else "2024-01")]
        return text + digits + ("+00:00" if self.zoned else "")


def wall_clock(zone: str, ticks: Ticks, tick: int) -> WallClock:
    """A zone's clock around some times, which count in ticks of so many nanoseconds.

    Every local time goes by Python's zone database. Polars has its own, which may differ.
    """
    first, last = (int(ticks.min()), int(ticks.max())) if len(ticks) else (0, 0)
    return WallClock(zone_named(zone), first - DAY // tick, last + DAY // tick, SECOND // tick)


def named_offset(name: str, zone: str | None, shown: int) -> int:
    """The seconds by which a name such as PST is ahead of UTC, when clocks show `shown`.

    What the name means in `zone`, then or in the other season, comes before its usual meaning.
    """
    for days in (0, 1, -1, 182, -182) if zone else ():
        seconds = min(shown // SECOND + days * 86_400, LAST_SECOND)
        local = (EPOCH + timedelta(seconds=seconds)).replace(tzinfo=ZoneInfo(zone or "UTC"))
        if (local.tzname() or "").lower() == name.lower():
            return nanoseconds_in(local.utcoffset() or timedelta()) // SECOND
    if name.lower() not in _ZONES:
        raise InputError(f"has the zone name {name}; --timezone says which zone that is")
    return _ZONES[name.lower()] * 3600


def is_name_in(name: str, zone: str | None) -> bool:
    """Whether a zone goes by a name such as BST, in winter or in summer."""
    seasons = (datetime(2024, month, 1, tzinfo=ZoneInfo(zone)) for month in (1, 7) if zone)
    return any(name.upper() == season.tzname() for season in seasons)


def is_offset(zone: str | None) -> bool:
    return zone is not None and zone.startswith(("+", "-"))


def offset_in(text: str) -> int:
    """The seconds in an offset such as +05:30."""
    ahead = int(text[1:3]) * 3600 + int(text[3:].lstrip(":") or 0) * 60
    return ahead if text[0] == "+" else -ahead


def own_zone(offsets: Collection[int], length: TimeLength | None = None) -> str | None:
    """The clock that times with these `offsets` were written by, or None if UTC does as well.

    UTC does for bins of a `length` whose edges no offset moves.
    """
    is_fixed = length is not None and not (length.days or length.months)
    if not any(offset % length.fixed if length and is_fixed else offset for offset in offsets):
        return None
    first, *others = (timezone(timedelta(seconds=s)).tzname(None) for s in sorted(offsets))
    if others:
        zones = {"--timezone and their zone": "local", "--timezone UTC": "that of UTC"}
        raise InputError(f"times are in {first} and {others[-1]}, so the clock {Ambiguous(zones)}")
    return first.removeprefix("UTC")


def nanoseconds_in(length: timedelta) -> int:
    return length // timedelta(microseconds=1) * 1000
