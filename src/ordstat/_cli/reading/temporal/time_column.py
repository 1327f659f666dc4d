"""A column of cells as times.

``parse_time`` reads one cell and says how it is spelled; Polars then reads all the cells that are
spelled that way. What is left after a few rounds is read cell by cell.
"""

import re
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl

from ordstat._cli.messages import Ambiguous, InputError
from ordstat._cli.reading.cells import TEMPORAL, kind_of
from ordstat._cli.reading.numeric.number_column import read_numbers
from ordstat._cli.reading.numeric.numbers import INT64
from ordstat._cli.reading.table import Table, convert, without_marks
from ordstat._cli.reading.temporal.moments import DAY, SECOND, TIME_UNITS, Moment, Ticks, is_offset
from ordstat._cli.reading.temporal.sequence import LocalTimes, Unsettled
from ordstat._cli.reading.temporal.time_reader import TimeColumns, TimeReader
from ordstat._cli.reading.temporal.times import COMPACT, EARLIEST_YEAR, NUMERIC_DATE, SHORT_YEARS
from ordstat._cli.settings import Settings

Unit = Literal["us", "ns"]

ROUNDS = 8
NANOSECONDS = "[0-9][.,][0-9]{7}"
_DAYS_TO_1904 = 1462
_TOO_FAR = "is outside 1678 to 2262, the years that nanoseconds reach"
_OFFSET_AT_END = r"(?:[+-][0-9:]+|Z)[^0-9]*$"
_WHICH_HOUR = (
    "is there twice in --timezone {}, and the order of the rows does not say which: sort them, "
    "keep sources apart with --group, or take the times as written, without --timezone"
)


class Times(NamedTuple):
    """Dates, datetimes (with a zone, if they are instants) or times of day."""

    cells: pl.Series
    offsets: frozenset[int] = frozenset()  # from UTC, if the times had any and no zone is named
    passes_midnight: bool = False  # so that times of day go on from 24:00


def read_times(table: Table, time: TimeColumns, marks: list[str], settings: Settings) -> pl.Series:
    """Times that are values, and so follow no order."""
    return read_time_axis(table, time, marks, settings, lambda: None, is_axis=False).cells


def read_time_axis(
    table: Table,
    time: TimeColumns,
    marks: list[str],
    settings: Settings,
    groups: Callable[[], Ticks | None],
    is_axis: bool = True,
    is_measured: bool = False,
) -> Times:
    """What their order leaves open is refused only where anything `is_measured` along them."""
    reader = TimeReader(time, settings, table.is_data)
    times = written = BulkTimes(table, marks, reader).as_written()
    is_clock = table.column(time.columns[0]).dtype == pl.Time and not settings.clock_unit
    try:
        if times.count() and (reader.lacks_year or (is_axis and (reader.lacks_day or is_clock))):
            times = _in_sequence(times, reader, groups(), is_measured or reader.lacks_year)
        passes_midnight = times.dtype == pl.Duration and not times.equals(written)
        if isinstance(times.dtype, pl.Datetime):
            times = _in_zone(times, settings.timezone, groups, is_measured)
    except Unsettled as error:
        cell = " ".join(table.text(column)[error.row].strip() for column in time.columns)
        raise table.refusal(error.row, time.name, cell, str(error)) from None
    offsets = reader.offsets | table.offsets.get(time.columns[0], set())
    return Times(times, frozenset(() if settings.timezone else offsets), passes_midnight)


def _in_sequence(times: Any, reader: TimeReader, groups: Ticks | None, is_needed: bool) -> Any:
    ticks, tick = times.to_physical(), TIME_UNITS[times.dtype.time_unit][0]
    rows = ticks.is_not_null().arg_true().to_numpy()
    try:
        own = None if groups is None else groups[rows]
        found = reader.in_sequence(ticks.gather(rows).to_numpy(), tick, own)
    except Unsettled as error:
        if is_needed:
            raise Unsettled(rows[error.row], str(error)) from None
        return times
    return ticks.clone().scatter(rows, found).cast(times.dtype)


def _in_zone(
    times: Any, zone: str | None, groups: Callable[[], Ticks | None], is_measured: bool
) -> Any:
    unit, ticks = times.dtype.time_unit, times.to_physical()
    per_second = SECOND // TIME_UNITS[unit][0]
    if times.dtype.time_zone is not None:
        return times.dt.convert_time_zone(zone) if zone else times
    if zone is None:
        are_days = all((part % (86_400 * per_second) == 0).all() for part in (ticks.head(), ticks))
        return times.cast(pl.Date) if are_days else times
    rows = ticks.is_not_null().arg_true().to_numpy()[:: -1 if ends_earlier(ticks) else 1]
    shown = ticks.gather(rows).to_numpy()
    local = LocalTimes(seconds := shown // per_second, zone)
    for row in np.sort(rows[local.is_skipped])[:1]:
        raise Unsettled(row, f"does not exist in --timezone {zone}: the clocks skip it")
    open_row = local.settle(None if (numbers := groups()) is None else numbers[rows])
    if open_row is not None and is_measured:
        raise Unsettled(rows[open_row], _WHICH_HOUR.format(zone))
    instants = shown + (local.instants - seconds) * per_second
    return ticks.clone().scatter(rows, instants).cast(pl.Datetime(unit, zone))


def as_times(nanoseconds: list[int | None], like: Moment, zone: str | None) -> pl.Series:
    """In microseconds, unless they need more."""
    ticks = pl.Series(nanoseconds, dtype=pl.Int64, strict=False)
    unit: Unit = "ns" if (ticks % 1000 != 0).any() else "us"
    if ticks.has_nulls() and ticks.null_count() > nanoseconds.count(None):  # far from 1970
        ticks, unit = pl.Series([time and time // 1000 for time in nanoseconds]), "us"
    elif unit == "us":
        ticks //= 1000
    named = None if is_offset(zone) else zone  # Polars has no such zones
    dated = pl.Datetime(unit, named or ("UTC" if like.zoned else None))
    return ticks.cast(dated if like.dated else pl.Duration(unit))


def ends_earlier(times: pl.Series) -> bool:
    """Whether the last time is before the first, so that of equal times the later row is older."""
    known = times.drop_nulls().to_physical()
    return len(known) > 0 and bool(known[0] > known[-1])


def spelled_alike(
    cells: pl.Series, example: str, moment: Moment, unit: Unit, first_year: int | None
) -> pl.Series:
    """The ticks of the `cells` that are spelled like `example`, and null for the others."""
    expected, cell = moment.nanoseconds // TIME_UNITS[unit][0], pl.first().str
    do_repeat = cells.head(200).n_unique() < 100  # as whole seconds do in a busy log

    def ticks_of(some: pl.Series, unit: Unit) -> pl.Series:
        read = cell.to_datetime(moment.pattern, time_unit=unit, strict=False, cache=do_repeat)
        if "%y" in moment.pattern:  # which Polars also takes with one digit
            read = pl.when(~cell.contains(r"[^:][-/. ][0-9]([ ,T]+[0-9]+:|$)")).then(read)
        if COMPACT.fullmatch(example):  # only its length shows that a digit is lost
            read = pl.when(cell.len_bytes() == len(example)).then(read)
        return convert(some, read.to_physical())

    # Polars takes "24" for the year 24, has its own century for %y, and lets nanoseconds overflow.
    first, stop = (1678, 2262) if unit == "ns" else (EARLIEST_YEAR, 10_000)
    if "%y" in moment.pattern:
        first = max(first, first_year or SHORT_YEARS.start)
        stop = first_year + 100 if first_year else SHORT_YEARS.stop
    low, high = (np.array([first, stop]) - 1970).astype("M8[Y]").astype("M8[us]").view(np.int64)
    with suppress(pl.exceptions.PolarsError):
        if moment.pattern and moment.dated and ticks_of(pl.Series([example]), unit)[0] == expected:
            ticks = coarse = ticks_of(cells, unit)
            if unit == "ns":  # cells that begin with the example's year need no second look
                is_safe = cells.str.starts_with(example[:4]) & moment.pattern.startswith("%Y")
                coarse = ticks_of(cells.set(is_safe.fill_null(False), None), "us")
            is_far = ((coarse < low) | (coarse >= high)).fill_null(False)
            return ticks.set(is_far, None) if is_far.any() else ticks
    return convert(cells, pl.when(pl.first() == example).then(pl.lit(expected, pl.Int64)))


class BulkTimes:
    unit: Unit = "us"

    def __init__(self, table: Table, missing: list[str], reader: TimeReader) -> None:
        self.table, self.missing, self.reader, self.time = table, missing, reader, reader.time

    def as_written(self) -> Any:
        times = self.table.column(self.time.columns[0])
        if len(self.time.columns) == 1 and times.dtype.is_temporal():
            # Polars gives the last nanosecond that it has for an INT96 time beyond them.
            for row in (times.to_physical().cast(pl.Int64) == INT64.stop - 1).arg_true().head(1):
                too_far = f"column {self.time.name} {_TOO_FAR}"
                raise InputError(f"{self.table.location(row)}: {too_far} (see --no-time and --by)")
            return times.cast(pl.Duration("ns")) if times.dtype == pl.Time else times
        is_counted = self.time.counted and not self.reader.settings.time_format
        return self._from_numbers() if is_counted else self._from_text()

    def nanoseconds(self) -> Any:
        """As a list, for a reader that goes on to other rows."""
        times = self.as_written()
        ticks, tick = times.to_physical(), TIME_UNITS[times.dtype.time_unit][0]
        is_far = (ticks.abs() >= INT64.stop // tick).any()
        return [time and time * tick for time in ticks] if is_far else (ticks * tick).to_list()

    def _from_numbers(self) -> pl.Series:
        table, reader = self.table, self.reader
        numbers = read_numbers(table, self.time.columns[0], self.missing, reader.settings.decimal)
        if table.bad_lines.are_skipped:
            numbers = self._without_strays(numbers)
        for row in (numbers.arg_max() or 0, numbers.arg_min() or 0) if numbers.count() else ():
            self._moment(str(numbers[row]), row)  # if these are times, so is all between
        scale, origin = TIME_UNITS[reader.unit or "s"]
        if reader.unit == "ns":
            return numbers.cast(pl.Int64).cast(pl.Datetime("ns", "UTC"))
        if reader.unit == "excel":
            ticks = (numbers.cast(pl.Float64) * (DAY // 10**6)).round().cast(pl.Int64) * 1000
            origin += _DAYS_TO_1904 * DAY * table.counts_from_1904
            return (ticks + origin // 1000).cast(pl.Datetime("us"))
        wide = numbers.cast(pl.Int64 if numbers.dtype.is_integer() else pl.Float64)
        return (wide * (scale // 1000)).round().cast(pl.Int64).cast(pl.Datetime("us", "UTC"))

    def _without_strays(self, numbers: pl.Series) -> pl.Series:
        """Numbers that are no times in the unit of the middle one are bad cells."""
        ordered = numbers.drop_nulls().unique().sort()
        middle = len(ordered) // 2
        if ordered.is_empty() or self._problem(str(ordered[middle])):
            return numbers
        first = bisect_left(ordered, True, hi=middle, key=lambda x: not self._problem(str(x)))
        stop = bisect_left(ordered, True, lo=middle, key=lambda x: bool(self._problem(str(x))))
        is_bad = ~numbers.is_between(ordered[first], ordered[stop - 1]).fill_null(True)
        self._skip(is_bad, numbers.cast(pl.String))
        return numbers.set(is_bad, None)

    def _from_text(self) -> pl.Series:
        self.cells, *others = parts = list(map(self.table.text, self.time.columns))
        if others or any(kind_of(mark) in TEMPORAL for mark in self.missing):
            bare = (pl.lit(without_marks(part, self.missing)) for part in parts)
            self.cells = pl.select(pl.format(self.time.template, *bare)).to_series()
        top = without_marks(self.cells.head(100), self.missing).drop_nulls()
        longer = self.cells.filter(self.cells.str.len_bytes() > len(next(iter(top), "")))
        if any(some.str.contains(NANOSECONDS).any() for some in (top, longer)):
            self.unit = "ns"
        self._settle_order(top)
        nothing = pl.Series(dtype=pl.Int64).clear
        example = next((text for text in top if not self._is_skipped(text)), None)
        ticks = self._alike(self.cells, example) if example else nothing(len(self.cells))
        if ticks.null_count() > self.cells.null_count():
            self.cells = without_marks(self.cells, self.missing)
            ticks = self._finish(ticks)
        first = self.reader.first or Moment(0)
        zone = "UTC" if first.zoned else None
        return ticks.cast(pl.Datetime(self.unit, zone) if first.dated else pl.Duration(self.unit))

    def _settle_order(self, some: pl.Series) -> None:
        """If `some` cells need an order of day and month, let the whole column decide it."""
        if not self.reader.knows_order and some.str.contains(NUMERIC_DATE).any():
            days = convert(self.cells, pl.first().str.extract(NUMERIC_DATE, 0))
            dated = self.cells.filter(days.is_first_distinct() & days.is_not_null())
            self.reader.settle_order(dated)
            for text in [] if self.reader.knows_order else dated:
                if not self._is_skipped(text.strip()):
                    self._moment(text.strip())  # refuses the first date that the order matters for

    def _finish(self, ticks: pl.Series) -> pl.Series:
        """Fill in the cells that are spelled differently from the first."""
        rows = (ticks.is_null() & self.cells.is_not_null()).arg_true()
        self._settle_order(self.cells.gather(rows))
        for _ in range(ROUNDS):
            if rows.is_empty():
                return ticks
            rest = self.cells.gather(rows)
            example = next(
                (t for t in rest.unique(maintain_order=True) if not self._is_skipped(t)), None
            )
            if example is None:
                break
            found = self._alike(rest, example)
            ticks, rows = ticks.scatter(rows, found), rows.filter(found.is_null())
        rest, tick = self.cells.gather(rows), TIME_UNITS[self.unit][0]
        texts = (text for text in rest.unique(maintain_order=True) if not self._is_skipped(text))
        known = {text: self._moment(text).nanoseconds // tick for text in texts}
        ticks = ticks.scatter(rows, rest.replace_strict(known, default=None, return_dtype=pl.Int64))
        self._skip(ticks.is_null() & self.cells.is_not_null(), self.cells)
        return ticks

    def _alike(self, cells: pl.Series, example: str) -> pl.Series:
        moment = self._moment(example)
        ticks = spelled_alike(cells, example, moment, self.unit, self.reader.settings.first_year)
        if "%#z" in moment.pattern and (offset := re.search(_OFFSET_AT_END, example)):
            others = cells.filter(ticks.is_not_null() & ~cells.str.ends_with(offset[0]))
            for text in others.filter(others.str.extract(_OFFSET_AT_END, 0).is_first_distinct()):
                self._moment(text.strip())  # so that the reader knows every offset
        return ticks

    def _is_skipped(self, text: str) -> bool:
        return self.table.bad_lines.are_skipped and bool(self._problem(text))

    def _problem(self, text: str) -> str:
        """Why a cell is no time. A doubt is no such reason."""
        try:
            self.reader.read(text)
        except InputError as error:
            return "" if isinstance(error, Ambiguous) else str(error)
        return ""

    def _skip(self, is_bad: pl.Series, texts: pl.Series) -> None:
        for row in is_bad.arg_true().head(1):
            error = self.table.refusal(row, self.time.name, texts[row], self._problem(texts[row]))
            self.table.skip(is_bad, error)

    def _moment(self, text: str, row: int | None = None) -> Moment:
        try:
            moment = self.reader.read(text)
            if self.unit == "ns" and moment.nanoseconds not in INT64:
                raise InputError(f"{_TOO_FAR} (see --missing)")
        except InputError as error:
            row = self.cells.str.strip_chars().index_of(text) or 0 if row is None else row
            raise self.table.refusal(row, self.time.name, text, str(error)) from None
        return moment
