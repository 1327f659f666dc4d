"""Reading the times of one column in turn: what one cell settles holds for the rest."""

import calendar
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from itertools import pairwise
from typing import Any

import numpy as np

from ordstat._cli.messages import InputError, warn
from ordstat._cli.reading import moments, times
from ordstat._cli.reading.columns import TimeColumns
from ordstat._cli.reading.moments import DAY, EPOCH, SECOND, TIME_UNITS, Moment
from ordstat._cli.reading.numbers import parse_number
from ordstat._cli.settings import Settings

_FIRST_YEAR = 1900  # of times that have none, as in strptime


class TimeReader:
    """A column has one order of day and month. All its times have a date, or a zone, or none."""

    def __init__(self, time: TimeColumns, settings: Settings, file: str, is_data: bool = True):
        self.time, self.settings, self._file = time, settings, file
        self._flags = "--time-format, --missing and --no-time" if is_data else "--time-format"
        self.order, self.unit = time.order or settings.date_order, settings.time_unit
        self.first: Moment | None = None
        self._dates: list[str] = []  # the latest, if it is all numbers
        self._year, self._month, self._years_skipped = _FIRST_YEAR, 0, 0
        self._newest = -np.inf  # in seconds

    def settle(self, texts: list[str]) -> None:
        """Look ahead. Times without a year start in one that leaves room for their 29 February."""
        self.settle_order(texts)
        if self.first is None and (form := self.settings.time_format) and not times.has_year(form):
            for text in texts:
                with suppress(InputError):
                    self._from_format(text, form)
            self._year, self._month = _FIRST_YEAR + self._years_skipped, 0

    def settle_order(self, texts: Iterable[str]) -> None:
        """Take the order from the next times. 24/03/01 and 24/03/02 may have their year first."""
        if self.time.order or self.settings.date_order or self.settings.time_format:
            return
        dates = self._dates + re.findall(times.NUMERIC_DATE, "\n".join(texts))
        self.order, self._dates = self.order or times.proven_order(dates), dates[-1:]
        moved = (b for a, b in pairwise(dates) if a != b and a[:-2] == b[:-2])
        if self.order != "ymd" and any(not b[-3].isdigit() and times.fits(b, "ymd") for b in moved):
            apart = f"the dates in column {self.time.name} are read as a year or more apart"
            warn(f"{self._file}: {apart}; if the year comes first in them, add --date-order ymd")

    def read(self, text: str) -> Moment:
        if self.settings.time_format:
            moment = self._from_format(text, self.settings.time_format)
        else:
            moment = self._from_number(text) if self.time.counted else self._from_text(text)
        self.first = self.first or moment
        for feature, field in (("date", "dated"), ("time zone", "zoned")):
            if (has := getattr(moment, field)) != getattr(self.first, field):
                raise InputError(f"has {'a' if has else 'no'} {feature}, unlike the times above it")
        return moment

    def in_utc(self, ticks: list[Any]) -> list[Any]:
        """The next times of live input, in nanoseconds, as instants if --timezone makes them so."""
        zone, first = self.settings.timezone, self.first
        if not (zone and first and first.dated and not first.zoned and any(ticks)):
            return ticks
        shown = np.array([tick // SECOND for tick in ticks if tick is not None])
        offsets, _ = moments.local_offsets(shown, zone, self._newest)
        self._newest, ahead = shown[-1] - offsets[-1], iter((offsets * SECOND).tolist())
        return [None if tick is None else tick - next(ahead) for tick in ticks]

    def _from_format(self, text: str, form: str) -> Moment:
        """Times without a year go on into the next after December."""
        moment = times.parse_formatted(text, form, self.settings.timezone)
        if times.has_year(form):
            return moment
        day = EPOCH + timedelta(moment.nanoseconds // DAY)
        self._year += {(12, 1): 1, (1, 12): -1}.get((self._month, day.month), 0)
        self._month = day.month
        while (day.month, day.day) == (2, 29) and not calendar.isleap(self._year):
            self._year, self._years_skipped = self._year + 1, self._years_skipped + 1
        shift = moments.nanoseconds_in(day.replace(self._year) - day)
        return moment._replace(nanoseconds=moment.nanoseconds + shift)

    def _from_text(self, text: str) -> Moment:
        self.order = self.order or times.proven_order([text])
        try:
            return times.parse_time(text, self.order, self.settings.timezone)
        except times.NotADate as error:
            if self.order and re.search(times.NUMERIC_DATE, text):
                raise InputError(f"{error} in the column's order, {self.order}") from None
            raise InputError(f"{error} (see {self._flags})") from None

    def _from_number(self, text: str) -> Moment:
        """Unix times from 1973 to 2286 show their unit, since no two units overlap there."""
        number, _ = parse_number(text, self.settings.decimal)
        fitting = (u for u in ("s", "ms", "us", "ns") if 1e17 <= number * TIME_UNITS[u][0] < 1e19)
        unit = self.settings.time_unit or next(fitting, None)
        self.unit = self.unit or unit
        if unit is None or unit != self.unit or not abs(number * TIME_UNITS[unit][0]) < 2e20:
            raise InputError(f"is no date or Unix time (see --time-unit {'|'.join(TIME_UNITS)})")
        scale, origin = TIME_UNITS[unit]
        ticks = round(Decimal(str(number)) * scale, -6 if unit == "excel" else 0)
        return Moment(int(ticks) + origin, zoned=unit != "excel")
