"""Calendars: NumPy's, and those of climate models, whose dates are cftime's objects."""

from __future__ import annotations

import re
from dataclasses import astuple, dataclass
from datetime import date, datetime, timedelta, tzinfo
from typing import Any

import numpy as np

from ordstat._core.column import INT64, Array, Column, Integers

_DATE = r"(-?\d{1,6})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d)(?::(\d\d)(?::(\d\d)(\.\d{1,6})?)?)?)?)?)?"


class Calendar:
    """The Gregorian calendar. Days and months count from the first of 1970."""

    def first_monday(self) -> int:
        return 4

    def first_days(self, months: Integers) -> Integers:
        return months.astype("M8[M]").astype("M8[D]").view(INT64)

    def months_of(self, days: Integers) -> Integers:
        return days.astype("M8[D]").astype("M8[M]").view(INT64)


@dataclass(frozen=True)
class ModelCalendar(Calendar, tzinfo):
    """A calendar such as "noleap" or "360_day". Its dates travel as ticks since its own 1970.

    Like a time zone, it says what a clock shows at each tick, so it stands in a zone's place.
    """

    name: str
    has_year_zero: bool

    @classmethod
    def of(cls, item: Any) -> ModelCalendar | None:
        """The calendar of one of cftime's dates."""
        name = getattr(item, "calendar", "") if type(item).__module__.startswith("cftime") else ""
        return cls(name, item.has_year_zero) if name else None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), astuple(self)

    def utcoffset(self, time: datetime | None) -> timedelta:
        return timedelta()

    def dst(self, time: datetime | None) -> timedelta:
        return timedelta()

    def tzname(self, time: datetime | None) -> str:
        return self.name

    def first_monday(self) -> int:
        return int(-self._date(1970).dayofwk % 7)

    def first_days(self, months: Integers) -> Integers:
        distinct, inverse = np.unique(months, return_inverse=True)
        years, rests = np.divmod(distinct + 12 * 1970, 12)
        years -= (years <= 0) & (not self.has_year_zero)
        days = [self._date(*each).toordinal() for each in zip(years, rests + 1, strict=True)]
        return np.asarray(np.array(days, INT64)[inverse] - self._date(1970).toordinal())

    def months_of(self, days: Integers) -> Integers:
        per_month = int(self.first_days(np.array([4800]))[0]) / 4800
        months: Integers = np.floor(days / per_month).astype(INT64)
        while (is_late := self.first_days(months) > days).any():
            months -= is_late
        while (is_early := self.first_days(months + 1) <= days).any():
            months += is_early
        return months

    def read(self, column: Column, name: str) -> Column:
        """Dates of this calendar as ticks. Text and other dates are taken as they are written."""
        if column.measure == self:
            return column
        missing, values = column.missing(), column.values
        items = (values.astype("M8[us]") if values.dtype.kind == "M" else values)[~missing].tolist()
        epoch, tick = self._date(1970), timedelta(microseconds=1)
        ticks = np.full(values.shape, "NaT", "M8[us]")
        ticks[~missing] = [(self._own(item, name) - epoch) // tick for item in items]
        return Column(ticks, None, self)

    def dates(self, ticks: Array) -> Array:
        """Ticks as dates of this calendar."""
        import cftime

        microseconds = ticks.astype("M8[us]").view(INT64)
        unit = "microseconds since 1970-01-01"
        dates = cftime.num2date(microseconds, unit, self.name, has_year_zero=self.has_year_zero)
        return np.asarray(dates, object)

    def _own(self, item: Any, name: str) -> Any:
        calendar = getattr(item, "calendar", None)
        if calendar == self.name:
            return item
        if calendar:
            raise TypeError(f"{name} mixes the calendars {self.name!r} and {calendar!r}")
        written = isinstance(item, str | date) and re.fullmatch(_DATE, str(item).strip(), re.ASCII)
        try:
            if not written:
                raise ValueError
            *fields, fraction = written.groups()
            whole = (int(field) for field in fields if field)
            return self._date(*whole) + timedelta(seconds=float(fraction or 0))
        except ValueError:
            raise ValueError(f"{name}={item!r} is not a date of the {self.name} calendar") from None

    def _date(self, year: int, month: int = 1, day: int = 1, *clock: int) -> Any:
        import cftime

        kind: Any = cftime.datetime
        return kind(year, month, day, *clock, calendar=self.name, has_year_zero=self.has_year_zero)


def calendar_of(zone: tzinfo | None) -> Calendar:
    return zone if isinstance(zone, ModelCalendar) else Calendar()
