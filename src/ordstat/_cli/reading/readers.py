"""Reading the cells of one column in turn: what one cell settles holds for the rest."""

import re
from dataclasses import dataclass

from ordstat._cli.messages import InputError, quoted
from ordstat._cli.reading.columns import TimeColumns
from ordstat._cli.reading.moments import TIME_UNITS, Moment, epoch_unit, from_epoch
from ordstat._cli.reading.numbers import parse_number, proven_mark, scan_number
from ordstat._cli.reading.times import (
    NUMERIC_DATE,
    NotADate,
    parse_formatted,
    parse_time,
    proven_order,
)
from ordstat._cli.settings import Settings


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

    def __init__(self, time: TimeColumns, settings: Settings, is_data: bool = True) -> None:
        self._counted, self._settings = time.counted, settings
        self._flags = "--time-format, --missing and --no-time" if is_data else "--time-format"
        self.order = time.order or settings.date_order
        self.unit = settings.time_unit
        self.first: Moment | None = None

    def read(self, text: str) -> Moment:
        if self._settings.time_format:
            moment = parse_formatted(text, self._settings.time_format)
        else:
            moment = self._from_number(text) if self._counted else self._from_text(text)
        self.first = self.first or moment
        for feature, has, had in [
            ("date", moment.dated, self.first.dated),
            ("time zone", moment.zoned, self.first.zoned),
        ]:
            if has != had:
                raise InputError(f"has {'a' if has else 'no'} {feature}, unlike the times above it")
        return moment

    def _from_text(self, text: str) -> Moment:
        self.order = self.order or proven_order([text])
        try:
            return parse_time(text, self.order)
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
