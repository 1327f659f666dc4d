"""The reference's calendar, from `datetime` and `zoneinfo` alone.

An instant is a number of nanoseconds since 1970 in UTC. A reading is what a local clock shows,
counted in the same way. Without a zone the two are equal.
"""

import calendar
import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

SECOND = 10**9
MINUTE, HOUR, DAY = 60 * SECOND, 3600 * SECOND, 86400 * SECOND
FIXED = {"ns": 1, "us": 10**3, "ms": 10**6, "s": SECOND, "min": MINUTE, "m": MINUTE, "h": HOUR}
FIXED |= {"d": DAY, "w": 7 * DAY}
MONTHS = {"mo": 1, "q": 3, "y": 12}
EPOCH = datetime(1970, 1, 1)


class Length(NamedTuple):
    months: int
    fixed: object
    """An exact number: nanoseconds, along times."""
    units: frozenset = frozenset()
    """Those that it was written in."""
    days: int = 0
    """How many days of `fixed` were written as days or weeks, and so follow the clock."""


def parse(text):
    parts = [(int(count), unit) for count, unit in re.findall(r"(\d+)([a-z]+)", text)]
    return Length(
        sum(count * MONTHS[unit] for count, unit in parts if unit in MONTHS),
        sum(count * FIXED[unit] for count, unit in parts if unit not in MONTHS),
        frozenset(unit for _, unit in parts),
        sum(count * FIXED[unit] // DAY for count, unit in parts if unit in ("d", "w")),
    )


def as_datetime(nanoseconds):
    """To the second."""
    return EPOCH + timedelta(seconds=int(nanoseconds // SECOND))


def in_nanoseconds(delta):
    return delta // timedelta(seconds=1) * SECOND


def reading_at(instant, zone):
    local = as_datetime(instant).replace(tzinfo=UTC).astimezone(zone or UTC)
    return instant + in_nanoseconds(local.utcoffset())


def instant_of(reading, zone):
    """A reading that occurs twice is the first, and a skipped one has the earlier offset."""
    local = as_datetime(reading).replace(tzinfo=zone or UTC, fold=0)
    return reading - in_nanoseconds(local.utcoffset())


def add_months(reading, months):
    """A day past the month's end becomes its last."""
    date = as_datetime(reading)
    year, month = divmod(12 * date.year + date.month - 1 + int(months), 12)
    day = min(date.day, calendar.monthrange(year, month + 1)[1])
    return reading + in_nanoseconds(date.replace(year, month + 1, day) - date)


def moved(instant, length, times, zone):
    """The instant plus `times` the length: months and days on the local clock, then the rest."""
    if length.months:
        instant = instant_of(add_months(reading_at(instant, zone), times * length.months), zone)
    days = int(times * length.days) * DAY
    reading = reading_at(instant, zone) + days
    if reading_at(instant + days, zone) != reading:
        instant = instant_of(reading, zone) - days
    return instant + times * length.fixed
