"""Reading the cells of one column in turn: what one cell settles holds for the rest."""

import calendar
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from ordstat._cli.messages import InputError, quoted, warn
from ordstat._cli.reading.columns import TimeColumns
from ordstat._cli.reading.moments import (
    DAY,
    EPOCH,
    TIME_UNITS,
    Moment,
    epoch_unit,
    from_epoch,
    nanoseconds_in,
)
from ordstat._cli.reading.numbers import parse_number, proven_mark, scan_number
from ordstat._cli.reading.times import (
    NUMERIC_DATE,
    NotADate,
    has_year,
    moves_by_years,
    parse_formatted,
    parse_time,
    proven_order,
)
from ordstat._cli.settings import Settings

_FIRST_YEAR = 1900  # as strptime has it


@dataclass
class NumberReader:
    """A column has one decimal mark and one unit."""

    mark: str | None = None
    unit: str | None = None
    is_data: bool = True  # so that --missing applies

    def read(self, text: str) -> int | float:
        self.mark = self.mark or proven_mark([text])
        try:
            number, unit = parse_number(text, self.mark)
        except InputError as error:
            numeral = scan_number(text)
            if numeral is None and self.is_data:
                raise InputError(f"{error} (declare it with --missing {quoted(text)})") from None
            if numeral and self.mark and self.mark not in numeral.readings:
                raise InputError(f"{error}, which the column has (see --decimal)") from None
            raise
        self.unit = unit if self.unit is None else self.unit
        if unit != self.unit:
            others = f"are in {self.unit}" if self.unit else "have no unit"
            raise InputError(f"is not a number like the others, which {others}")
        return number


class TimeReader:
    """A column has one order of day and month. All its times have a date, or a zone, or none."""

    def __init__(
        self, time: TimeColumns, settings: Settings, file: str, is_data: bool = True
    ) -> None:
        self._time, self._settings, self._file = time, settings, file
        self._flags = "--time-format, --missing and --no-time" if is_data else "--time-format"
        self.order = time.order or settings.date_order
        self.unit = settings.time_unit
        self.first: Moment | None = None
        self._dates: list[str] = []  # the latest, if it is all numbers
        self._year, self._month, self._years_skipped = _FIRST_YEAR, 0, 0  # if the format has none

    def settle_order(self, dates: list[str]) -> None:
        """Take the order from some dates that are all numbers, as they follow each other."""
        self.order = self.order or proven_order(dates)
        is_given = self._time.order or self._settings.date_order
        if not is_given and self.order != "ymd" and moves_by_years([*self._dates, *dates]):
            warn(
                f"{self._file}: the dates in column {self._time.name} are read as a year or more "
                "apart; if the year comes first in them, add --date-order ymd"
            )
        self._dates = dates[-1:] or self._dates

    def settle_year(self, texts: Iterable[str]) -> None:
        """For a format without one: start in the year that makes room for a 29 February."""
        if not has_year(self._settings.time_format or "%Y"):
            for text in texts:
                with suppress(InputError):
                    self._from_format(text, self._settings.time_format or "")
            self._year, self._month = _FIRST_YEAR + self._years_skipped, 0

    def read(self, text: str) -> Moment:
        if self._settings.time_format:
            moment = self._from_format(text, self._settings.time_format)
        else:
            moment = self._from_number(text) if self._time.counted else self._from_text(text)
        self.first = self.first or moment
        for feature, has, had in [
            ("date", moment.dated, self.first.dated),
            ("time zone", moment.zoned, self.first.zoned),
        ]:
            if has != had:
                raise InputError(f"has {'a' if has else 'no'} {feature}, unlike the times above it")
        return moment

    def _from_format(self, text: str, form: str) -> Moment:
        """Times without a year start in 1900, and go on into the next year after December."""
        moment = parse_formatted(text, form, self._settings.timezone)
        if has_year(form):
            return moment
        day = EPOCH + timedelta(moment.nanoseconds // DAY)
        self._year += {(12, 1): 1, (1, 12): -1}.get((self._month, day.month), 0)
        self._month = day.month
        while (day.month, day.day) == (2, 29) and not calendar.isleap(self._year):
            self._year, self._years_skipped = self._year + 1, self._years_skipped + 1
        shift = nanoseconds_in(day.replace(self._year) - day)
        return moment._replace(nanoseconds=moment.nanoseconds + shift)

    def _from_text(self, text: str) -> Moment:
        self.order = self.order or proven_order([text])
        try:
            return parse_time(text, self.order, self._settings.timezone)
        except NotADate as error:
            if self.order and re.search(NUMERIC_DATE, text):
                raise InputError(f"{error} in the column's order, {self.order}") from None
            raise InputError(f"{error} (see {self._flags})") from None

    def _from_number(self, text: str) -> Moment:
        number, _ = parse_number(text, self._settings.decimal)
        unit = self._settings.time_unit or epoch_unit(number)
        self.unit = self.unit or unit
        if unit is None or unit != self.unit:
            units = "|".join(TIME_UNITS)
            raise InputError(f"is not a date or a Unix time (give its --time-unit {units})")
        return from_epoch(number, unit)
