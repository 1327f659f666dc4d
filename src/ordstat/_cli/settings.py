"""What the flags say about how to read a file."""

import re
from dataclasses import dataclass

from ordstat._cli.reading.selecting.condition import Condition

HOURS, MINUTES = CLOCK_UNITS = "h:mm", "m:ss"


@dataclass(frozen=True)
class Settings:
    """The input flags. What is left at its default is worked out from the file."""

    columns: tuple[str, ...] = ()
    by: str | None = None
    no_time: bool = False
    groups: tuple[str, ...] = ()
    weights: str | None = None
    until: str | None = None
    keep: tuple[str, ...] = ()
    keeps_all: bool = False  # as `top` does with its rows
    where: Condition | None = None
    first: str = ""  # --from
    last: str = ""  # --to
    missing: tuple[str, ...] = ()
    not_missing: tuple[str, ...] = ()
    doubtful_rows: str | None = None
    skip_bad_lines: bool = False
    decimal: str | None = None
    date_order: str | None = None
    first_year: int | None = None
    time_format: str | None = None
    time_unit: str | None = None  # of times that are written as numbers
    clock_unit: str | None = None  # of times such as 5:50; --time-unit gives both
    timezone: str | None = None
    pattern: re.Pattern[str] | None = None
    separator: str | None = None
    header_line: int | None = None
    has_worded_header: bool = False  # or none: a first row of numbers is data
    encoding: str | None = None
    sheet: str | None = None

    @property
    def selects(self) -> bool:
        """Whether they leave rows out by what those hold."""
        return bool(self.where or self.first or self.last)

    @property
    def tested_names(self) -> list[str]:
        """What --where calls columns."""
        return [use.name for use in self.where.uses] if self.where else []

    @property
    def typed_names(self) -> list[str]:
        """What the flags may call columns. A text with commas is one name, or several."""
        flags = filter(None, [*self.columns, *self.groups, self.by, self.weights, self.until])
        named = [name for text in [*flags, *self.keep] for name in (text, *text.split(","))]
        return named + self.tested_names
