"""Time zones by name, and as the standard library's objects, whichever library they came from."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo

_MIXED = "mixed offsets"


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
    path = re.fullmatch(r"tzfile\('(?:.*zoneinfo/)?(\w[\w/+-]*)'\)", repr(zone))  # dateutil
    return path[1] if path else ""


def standard_zone(zone: tzinfo) -> tzinfo:
    """The standard library's zone for one of dateutil that has a name, from the same database.

    pytz has a database of its own, which may be older, so its zones stay as they are.
    """
    if not type(zone).__module__.startswith("dateutil"):
        return zone
    try:
        return zone_named(name_of(zone)) or zone
    except KeyError:  # a file that is not in the system's database
        return zone


def changes_clocks(zone: tzinfo | None) -> bool:
    """Whether a zone has had more than one offset from UTC."""
    return zone is not None and zone.utcoffset(None) is None


def shared_zone(zones: list[tzinfo]) -> tzinfo:
    """The zone of times that each bring their own: the first.

    If that is a mere offset, and others differ from it, the result `is_mixed`.
    """
    first = standard_zone(zones[0])
    offset = first.utcoffset(None)
    if offset is None or all(zone.utcoffset(None) == offset for zone in zones):
        return first
    return timezone(offset, _MIXED)


def is_mixed(zone: tzinfo | None) -> bool:
    """Whether it is the offset of only some of the times, so that it cannot tell local days."""
    return isinstance(zone, timezone) and zone.tzname(None) == _MIXED


def shown_zone(zone: tzinfo) -> tzinfo:
    """The zone as callers get it: without the mark of `shared_zone`, or a table of our making."""
    if is_mixed(zone):
        return timezone(zone.utcoffset(None) or timedelta())
    return (hasattr(zone, "offsets_at") and zone_named(name_of(zone))) or zone
