"""Reading the times of one column in turn: what one cell settles holds for the rest."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from ordstat._cli.messages import InputError
from ordstat._cli.reading.numeric.numbers import parse_number
from ordstat._cli.reading.temporal import sequence, time_formats, times
from ordstat._cli.reading.temporal.moments import DAY, SECOND, TIME_UNITS, Moment, Ticks
from ordstat._cli.settings import Settings
from ordstat._time.zones import changes_clocks, zone_named

_WHICH_DAY = (
    "goes back, so its day is unclear: sort the rows, join a date with --by DATE,TIME, "
    "or take the times as one day's with --time-unit h:mm"
)
_WITHOUT_YEAR = {  # as syslog, klog and log15 write them
    "[A-Z][a-z]{2} +[0-9]{1,2} [0-9:]{8}": "%b %d %H:%M:%S",
    r"[0-9]{4} [0-9:]{8}\.[0-9]+": "%m%d %H:%M:%S.%f",
    r"[0-9-]{5}\|[0-9:]{8}\.[0-9]+": "%m-%d|%H:%M:%S.%f",
}
_WHICH_YEAR = "goes back by months, so its year is unclear: sort the rows and the files by time"


class TimeColumns(NamedTuple):
    """The columns that spell the time, and how their cells are joined."""

    name: str
    columns: list[int]
    template: str = "{}"
    counted: bool = False  # plain numbers: Unix times, or a coordinate such as depth
    order: str | None = None


class TimeReader:
    """A column has one order of day and month. All its times have a date, or a zone, or none."""

    def __init__(self, time: TimeColumns, settings: Settings, is_data: bool = True):
        self.time, self.settings = time, settings
        if changes_clocks(zone_named(settings.timezone)):
            time_formats.require_year(settings, "the clocks of --timezone depend")
        self._flags = "--time-format, --missing and --no-time" if is_data else "--time-format"
        self.order, self.unit = time.order or settings.date_order, settings.time_unit
        self.first: Moment | None = None
        self.offsets: set[int] = set()  # from UTC, that the times were written with
        self._is_year_placed = bool(self.order or settings.time_format)
        self._may_have_year_first = False
        self._first_year = settings.first_year
        self._dial: sequence.Dial | None = None
        self._newest: dict[Any, tuple[int, bool]] = {}

    @property
    def knows_order(self) -> bool:
        return bool(self.settings.time_format or (self.order and self._is_year_placed))

    def settle_order(self, texts: Iterable[str]) -> None:
        """Take the order of day, month and year from the next times, unless it is known."""
        if self.knows_order:
            return
        dates = list(dict.fromkeys(re.findall(times.NUMERIC_DATE, "\n".join(texts))))
        self.order = self.order or times.proven_order(dates)
        if dates and not self._is_year_placed:
            self._may_have_year_first = times.may_have_year_first(dates, self.order or "dmy")
            self._is_year_placed = not self._may_have_year_first

    def read(self, text: str) -> Moment:
        if self.settings.time_format:
            moment = time_formats.parse_formatted(text, self.settings)
        else:
            moment = self._from_number(text) if self.time.counted else self._from_text(text)
        self.first = self.first or moment
        for feature, field in (("date", "dated"), ("time zone", "zoned")):
            if (has := getattr(moment, field)) != getattr(self.first, field):
                raise InputError(f"has {'a' if has else 'no'} {feature}, unlike the times above it")
        self.offsets.add(moment.offset)
        return moment

    @property
    def lacks_day(self) -> bool:
        """Whether the times are times of day. With a unit, they are elapsed times."""
        form, first = self.settings.time_format, self.first
        is_undated = not time_formats.has_day(form) if form else bool(first and not first.dated)
        return is_undated and not self.settings.clock_unit

    @property
    def lacks_year(self) -> bool:
        return time_formats.lacks_year(self.settings)

    def in_sequence(self, ticks: Ticks, tick: int, groups: Ticks | None) -> Ticks:
        """A file's times, gone on past midnight or into the next year if they lack those."""
        if self.lacks_year:
            turns = sequence.years_dial(tick).turns(ticks, groups, _WHICH_YEAR)
            return self._in_years(ticks, turns, tick)
        is_elapsed = not self.settings.time_format and (
            ticks.min() < 0 or ticks.max() > DAY // tick
        )
        if is_elapsed or (ticks[:-1] <= ticks[1:]).all():
            return ticks
        return ticks + sequence.days_dial(tick).turns(ticks, groups, _WHICH_DAY) * (DAY // tick)

    def next_in_sequence(self, ticks: list[Any], labels: list[list[Any]]) -> list[Any]:
        """Reads the next times of live input, in nanoseconds, and in --timezone."""
        first, zone = self.first, self.settings.timezone
        is_local = zone and first and first.dated and not first.zoned
        if not (is_local or self.lacks_day or self.lacks_year):
            return ticks
        rows = [row for row, tick in enumerate(ticks) if tick is not None]
        if not rows:
            return ticks
        shown = np.array([ticks[row] // SECOND for row in rows])
        labelled = list(zip(*labels, strict=True)) or [()] * len(ticks)
        groups = [labelled[row] for row in rows]
        try:
            seconds = self._next_turned(shown, groups)
        except sequence.Unsettled as error:
            raise sequence.Unsettled(rows[error.row], str(error)) from None
        if zone and is_local:
            local = sequence.LocalTimes(seconds, zone)
            local.settle_next(groups, self._newest)
            seconds = local.instants
        moves = iter((seconds - shown).tolist())
        return [None if tick is None else tick + next(moves) * SECOND for tick in ticks]

    def _next_turned(self, seconds: Ticks, groups: list[Any]) -> Ticks:
        if not (self.lacks_day or self.lacks_year):
            return seconds
        make = sequence.years_dial if self.lacks_year else sequence.days_dial
        self._dial = self._dial or make(SECOND)
        turns = self._dial.next_turns(seconds, groups)
        if self.lacks_year:
            return self._in_years(seconds, turns, SECOND)
        return seconds + turns * self._dial.period

    def _in_years(self, ticks: Ticks, turns: Ticks, tick: int) -> Ticks:
        self._first_year = self._first_year or sequence.first_year_for(ticks, turns, tick)
        return sequence.in_years(ticks, self._first_year + turns, tick)

    def _from_text(self, text: str) -> Moment:
        self.order = self.order or times.proven_order([text])
        if self._may_have_year_first and (date := re.search(times.NUMERIC_DATE, text)):
            orders = [self.order] if self.order else ["dmy", "mdy"]
            raise times.doubt_of_order(date[0], [*orders, "ymd"])
        try:
            return times.parse_time(text, self.order, self.settings)
        except times.NotADate as error:
            if date := re.search(times.NUMERIC_DATE, text):
                if self.order:
                    raise InputError(f"{error} in the column's order, {self.order}") from None
                if times.fits(date[0], "ymd"):
                    raise InputError(f"{error}, unless with --date-order ymd") from None
            for shape, form in _WITHOUT_YEAR.items():
                if re.fullmatch(shape, text.strip()):
                    raise InputError(f"has no year; add --time-format '{form}'") from None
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
