"""Time zones by name, and as the standard library's objects, whichever library they came from."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timezone, tzinfo


def zone_named(name: str | None) -> tzinfo | None:
    """The zone for a name such as "Europe/Oslo", "UTC" or "+05:30"."""
    if not name:
        return None
    if name in ("UTC", "utc"):
        return UTC
    if name[0] in "+-":
        return datetime.fromisoformat(f"2000-01-01T00:00{name}").tzinfo
    from zoneinfo import ZoneInfo  # slow to import, and seldom needed

    return ZoneInfo(name.removeprefix("dateutil/"))


def name_of(zone: tzinfo) -> str:
    """The name that `zone_named` reads, or "" for a zone that has none."""
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)  # zoneinfo, pytz
    if name:
        return str(name)
    offset = zone.utcoffset(None)
    if offset is not None:
        return timezone(offset).tzname(None).removeprefix("UTC") or "UTC"
    path = re.fullmatch(r"(?:.*zoneinfo/)?(\w[\w/+-]*)", getattr(zone, "_filename", ""))  # dateutil
    return path[1] if path else ""


def standard_zone(zone: tzinfo) -> tzinfo:
    """The standard library's zone for one of pytz or dateutil that has a name.

    A pytz zone keeps the offset of the time it came with, so it cannot place any other time.
    """
    if not type(zone).__module__.startswith(("pytz", "dateutil")):
        return zone
    try:
        return zone_named(name_of(zone)) or zone
    except KeyError:  # a file that is not in the system's database
        return zone
