"""Points in time, as exact numbers of nanoseconds."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from ordstat._cli.messages import InputError
from ordstat._values.times import LAST_SECOND
from ordstat._values.wall_clock import WallClock
from ordstat._values.zones import zone_named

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
_LATEST_LINE = 300  # seconds; a smaller step back is no change of the clocks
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


def local_offsets(shown: Ticks, zone: str, before: float | None = None) -> tuple[Ticks, Any]:
    """In seconds: how far ahead of UTC some local times are, and whether the clocks skip each.

    They come oldest first, after the instant `before`. The hour that is there twice begins again
    where they step back; if they never do and are all there is, where one repeats.
    """
    clock = wall_clock(zone, shown, SECOND)
    instants = clock.instants(shown)
    again = shown - clock.offsets[(clock.changes + clock.offsets[1:]).searchsorted(shown, "right")]
    is_skipped, twice = clock.shows(instants) != shown, np.flatnonzero(again > instants)
    for row in twice.tolist():
        if instants[row] < (instants[row - 1] if row else before or -np.inf) - _LATEST_LINE:
            instants[row] = again[row]
    if before is None and (instants[twice] != again[twice]).all():
        repeats = np.delete(twice, np.unique(shown[twice], return_index=True)[1])
        instants[repeats] = again[repeats]
    return shown - instants, is_skipped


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


def nanoseconds_in(length: timedelta) -> int:
    return length // timedelta(microseconds=1) * 1000
