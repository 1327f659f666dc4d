"""A column of cells as times.

``parse_time`` reads one cell and says how it is spelled; Polars then reads all the cells that are
spelled that way. What is left after a few rounds is read cell by cell.
"""

import re
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl

from ordstat._cli.messages import InputError
from ordstat._cli.reading.cells import TEMPORAL, kind_of
from ordstat._cli.reading.columns import TimeColumns
from ordstat._cli.reading.moments import DAY, TIME_UNITS, Moment, wall_clock
from ordstat._cli.reading.number_column import read_numbers
from ordstat._cli.reading.numbers import INT64
from ordstat._cli.reading.readers import TimeReader
from ordstat._cli.reading.table import Table, convert, without_marks
from ordstat._cli.reading.times import COMPACT, EARLIEST_YEAR, NUMERIC_DATE
from ordstat._cli.settings import Settings

Unit = Literal["us", "ns"]

ROUNDS = 8
_DAYS_TO_1904 = 1462
NANOSECONDS = "[0-9][.,][0-9]{7}"
# Polars takes "24" for the year 24, so it is not believed before this.
_EARLIEST = int(np.datetime64(f"{EARLIEST_YEAR}-01-01", "us").astype(np.int64))


class Times(NamedTuple):
    values: pl.Series  # dates, datetimes (with a zone, if they are instants) or times of day
    text: pl.Series | None = None  # the cells, if they are spelled just as the output would be


def read_times(table: Table, time: TimeColumns, missing: list[str], settings: Settings) -> Times:
    times, text = table.column(time.columns[0]), None
    if len(time.columns) == 1 and times.dtype.is_temporal():
        times = times.cast(pl.Duration("ns")) if times.dtype == pl.Time else times
    elif time.counted and not settings.time_format:
        times = _from_numbers(table, time, missing, settings)
    else:
        times, text = _Cells(table, time, missing, settings).times()
    if settings.timezone and isinstance(times.dtype, pl.Datetime):
        if times.dtype.time_zone is None:
            return Times(_localised(table, time, times, settings.timezone))
        return Times(times.dt.convert_time_zone(settings.timezone))
    days = _days_if_whole(times)
    return Times(times, text) if days is None else Times(days)


def ends_earlier(times: pl.Series) -> bool:
    """Whether the last time is before the first, so that of equal times the later row is older."""
    known = times.drop_nulls()
    return len(known) > 0 and bool(known[0] > known[-1])


def _days_if_whole(times: pl.Series) -> pl.Series | None:
    if isinstance(times.dtype, pl.Datetime) and times.dtype.time_zone is None:
        day = DAY // TIME_UNITS[times.dtype.time_unit][0]
        if all((part.to_physical() % day == 0).all() for part in (times.head(), times)):
            return times.cast(pl.Date)
    return None


def _from_numbers(
    table: Table, time: TimeColumns, missing: list[str], settings: Settings
) -> pl.Series:
    numbers = read_numbers(table, time.columns[0], missing, settings.decimal)
    reader = TimeReader(time, settings, table.name)
    for row in (numbers.arg_max(), numbers.arg_min()):  # if these are times, so is all between
        if row is not None:
            try:
                reader.read(str(numbers[row]))
            except InputError as error:
                raise table.refusal(row, time.name, str(numbers[row]), str(error)) from None
    unit = reader.unit
    scale, origin = TIME_UNITS[unit or "s"]
    if unit == "ns":
        return numbers.cast(pl.Int64).cast(pl.Datetime("ns", "UTC"))
    if unit == "excel":
        ticks = (numbers.cast(pl.Float64) * (DAY // 10**6)).round().cast(pl.Int64) * 1000
        origin += _DAYS_TO_1904 * DAY * table.counts_from_1904
        return (ticks + origin // 1000).cast(pl.Datetime("us"))
    wide = numbers.cast(pl.Int64 if numbers.dtype.is_integer() else pl.Float64)
    return (wide * (scale // 1000)).round().cast(pl.Int64).cast(pl.Datetime("us", "UTC"))


def _localised(table: Table, time: TimeColumns, times: pl.Series, zone: str) -> pl.Series:
    """Local times as instants. Of an hour that is there twice, the older rows are the first."""
    unit: Any = getattr(times.dtype, "time_unit", None)
    shown = times.to_physical().fill_null(strategy="min").fill_null(0).to_numpy()
    clock = wall_clock(zone, shown, TIME_UNITS[unit][0])
    instants = clock.instants(shown)
    for row in np.flatnonzero(clock.shows(instants) != shown)[:1].tolist():
        problem = f"does not exist in --timezone {zone}: the clocks skip it"
        raise table.refusal(row, time.name, str(times[row]), problem)
    again = shown - clock.offsets[(clock.changes + clock.offsets[1:]).searchsorted(shown, "right")]
    rows = np.flatnonzero(again != instants)
    twice = times.gather(rows)
    newer = rows[
        ~(twice.is_last_distinct() if ends_earlier(times) else twice.is_first_distinct()).to_numpy()
    ]
    instants[newer] = again[newer]
    return pl.Series(instants).set(times.is_null(), None).cast(pl.Datetime(unit, zone))


def spelled_alike(
    cells: pl.Series, example: str, moment: Moment, unit: Unit, same_length: bool = False
) -> pl.Series:
    """The ticks of the `cells` that are spelled like `example`, and null for the others."""
    expected = moment.nanoseconds // TIME_UNITS[unit][0]
    if moment.pattern and moment.dated:
        read = _conversion(moment.pattern, example if same_length else "", unit)
        if COMPACT.fullmatch(example):  # only its length shows that a digit is lost
            read = pl.when(pl.first().str.len_bytes() == len(example)).then(read)
        with suppress(pl.exceptions.PolarsError):
            if convert(pl.Series([example]), read)[0] == expected:
                ticks = convert(cells, read)
                if unit == "ns" or (ticks >= _EARLIEST).all():
                    return ticks
                return convert(ticks, pl.when(pl.first() >= _EARLIEST).then(pl.first()))
    return convert(cells, pl.when(pl.first() == example).then(pl.lit(expected, pl.Int64)))


def _conversion(pattern: str, example: str, unit: Unit) -> pl.Expr:
    """Polars is several times slower with a fraction, so one in a fixed place is cut off."""
    cell = pl.first().str
    fraction = re.search(r"([.,])([0-9]{1,9})(Z?)$", example)
    if not (fraction and pattern.endswith("%.f" + fraction[3]) and "%Y" in pattern):
        times = cell.to_datetime(pattern, time_unit=unit, strict=False, cache=False)
        if "%y" in pattern:  # which Polars also takes with one digit
            times = pl.when(~cell.contains(r"[^:][-/. ][0-9]([ ,T]+[0-9]+:|$)")).then(times)
        return times.to_physical()
    mark, digits, zulu = fraction.groups()
    whole = cell.slice(0, fraction.start()).str.to_datetime(
        pattern.partition("%.f")[0], time_unit=unit, strict=False, cache=False
    )
    rest = cell.slice(fraction.start())
    part = rest.str.slice(1, len(digits)).cast(pl.UInt32, strict=False).cast(pl.Int64)
    scale = 10 ** (9 - len(digits)) // TIME_UNITS[unit][0]
    fits = rest.str.starts_with(mark) & rest.str.ends_with(zulu)
    return pl.when(fits).then(whole.to_physical() + part * scale)


class _Cells:
    def __init__(
        self, table: Table, time: TimeColumns, missing: list[str], settings: Settings
    ) -> None:
        self.table, self.time, self.missing = table, time, missing
        self.cells = table.text(time.columns[0])
        if len(time.columns) > 1:
            parts = [without_marks(table.text(column), missing) for column in time.columns]
            self.cells = pl.select(pl.format(time.template, *map(pl.lit, parts))).to_series()
        self.reader = TimeReader(time, settings, table.name, table.is_data)
        self.unit: Unit = "us"
        if settings.time_format:
            self.reader.settle_year(self.cells.unique(maintain_order=True).drop_nulls())

    def times(self) -> Times:
        if any(kind_of(mark) in TEMPORAL for mark in self.missing):
            self.cells = without_marks(self.cells, self.missing)
        top = without_marks(self.cells.head(100), self.missing).drop_nulls()
        self._settle_order(top)
        is_regular = not top.is_empty() and self._all_as_long_as(top[0])
        if not is_regular and (top.is_empty() or top.str.contains("(:[0-9]+|[0-9]{6})[.,]").any()):
            fine = convert(self.cells, pl.first().str.contains(NANOSECONDS))
        else:
            fine = top.str.contains(NANOSECONDS)
        self.unit = "ns" if fine.any() else "us"

        if top.is_empty():
            ticks = pl.Series(dtype=pl.Int64).extend_constant(None, len(self.cells))
        else:
            ticks = self._alike(self.cells, top[0], is_regular)
        if ticks.null_count() > self.cells.null_count():
            self.cells, is_regular = without_marks(self.cells, self.missing), False
            ticks = self._finish(ticks)
        first = self.reader.first or Moment(0)
        if not first.dated:
            return Times(ticks.cast(pl.Duration(self.unit)))
        times = ticks.cast(pl.Datetime(self.unit, "UTC" if first.zoned else None))
        is_output_form = (
            is_regular and first.pattern == "%Y-%m-%d %H:%M:%S" and str(first) == top[0]
        )
        return Times(times, self.cells if is_output_form else None)

    def _all_as_long_as(self, example: str) -> bool:
        is_as_long = pl.first().str.len_bytes() == len(example.encode())
        return bool(convert(self.cells, is_as_long.all()).item())

    def _settle_order(self, some: pl.Series) -> None:
        """If `some` cells need an order of day and month, let the whole column decide it."""
        if self.reader.order is None and some.str.contains(NUMERIC_DATE).any():
            days = convert(self.cells, pl.first().str.extract(NUMERIC_DATE, 0))
            rows = days.is_first_distinct() & days.is_not_null()
            self.reader.settle_order(days.filter(rows).to_list())
            for text in self.cells.filter(rows) if self.reader.order is None else []:
                self._moment(text.strip())  # refuses the first date that the order matters for

    def _finish(self, ticks: pl.Series) -> pl.Series:
        """Fill in the cells that are spelled differently from the first."""
        rows = (ticks.is_null() & self.cells.is_not_null()).arg_true()
        self._settle_order(self.cells.gather(rows))
        for _ in range(ROUNDS):
            if rows.is_empty():
                return ticks
            found = self._alike(self.cells.gather(rows), self.cells[rows[0]])
            ticks, rows = ticks.scatter(rows, found), rows.filter(found.is_null())
        rest = self.cells.gather(rows)
        known = {text: self._ticks(text) for text in rest.unique(maintain_order=True)}
        return ticks.scatter(rows, rest.replace_strict(known, return_dtype=pl.Int64))

    def _alike(self, cells: pl.Series, example: str, same_length: bool = False) -> pl.Series:
        self._ticks(example)  # refuses one that the unit cannot hold
        return spelled_alike(cells, example, self._moment(example), self.unit, same_length)

    def _ticks(self, text: str) -> int:
        nanoseconds = self._moment(text).nanoseconds
        if self.unit == "ns" and nanoseconds not in INT64:
            raise self._refusal(text, "is outside 1678 to 2262, the years that nanoseconds reach")
        return nanoseconds // TIME_UNITS[self.unit][0]

    def _moment(self, text: str) -> Moment:
        try:
            return self.reader.read(text)
        except InputError as error:
            raise self._refusal(text, str(error)) from None

    def _refusal(self, text: str, problem: str) -> InputError:
        row = self.cells.str.strip_chars().index_of(text) or 0
        return self.table.refusal(row, self.time.name, text, problem)
