"""What the flags say about how to read a file."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """One field for each input flag. What is left at its default is worked out from the file."""

    columns: tuple[str, ...] = ()
    by: str | None = None
    no_time: bool = False
    groups: tuple[str, ...] = ()
    weights: str | None = None
    missing: tuple[str, ...] = ()
    decimal: str | None = None
    date_order: str | None = None
    time_format: str | None = None
    time_unit: str | None = None
    timezone: str | None = None
    pattern: re.Pattern[str] | None = None
    separator: str | None = None
    header_line: int | None = None
    encoding: str | None = None
    sheet: str | None = None
