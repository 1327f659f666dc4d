"""Which rows meet --where. The condition sees numbers, times and text as the reader does."""

import re
import unicodedata
from dataclasses import replace

import polars as pl

from ordstat._cli.messages import InputError, quoted
from ordstat._cli.reading.cells import Kind, kind_of
from ordstat._cli.reading.column_kinds import Columns
from ordstat._cli.reading.condition import NUMBER, Condition, Use, Word, in_quotes, is_bare
from ordstat._cli.reading.durations import Notation, are_all_clocks, nanoseconds_in, notation_of
from ordstat._cli.reading.moments import SECOND, TIME_UNITS, Moment, own_zone, wall_clock
from ordstat._cli.reading.number_column import read_measures, refuse_placeholders
from ordstat._cli.reading.number_reader import Unit
from ordstat._cli.reading.numbers import proven_mark, scan_number
from ordstat._cli.reading.placeholders import Placeholders
from ordstat._cli.reading.table import Table, labels_in
from ordstat._cli.reading.time_column import BulkTimes
from ordstat._cli.reading.time_reader import TimeReader
from ordstat._cli.reading.times import parse_time
from ordstat._cli.settings import Settings

View = tuple[pl.Series, list[str]]  # a column, and as SQL the values that it is compared with

_TRUTHS = {"true": True, "false": False}


class Where:
    """It may be asked about one table after another, as a stream's rows come."""

    def __init__(self, condition: Condition, columns: Columns) -> None:
        self._condition, self._columns, self._settings = condition, columns, columns.settings
        self._marks: dict[int, str | None] = {}
        self._units: dict[int, Unit] = {}
        self._placeholders: dict[int, Placeholders] = {}
        self._readers: dict[int, TimeReader] = {}

    def holds(self, table: Table) -> pl.Series:
        frame, held = {"row": pl.repeat(True, table.height, eager=True)}, {}
        replaced: dict[int, str] = {}
        for use in self._condition.uses:
            cells, values = self._view(table, use)
            frame[f"c{use.at}"], held[use.name] = cells, _described(cells.dtype)
            replaced |= {use.at: f"c{use.at}"} | dict(zip(use.values, values, strict=True))
        rows, condition = pl.DataFrame(frame).lazy(), self._condition.sql(replaced)
        try:
            rows.clear().sql(f"select row from self where ({condition})").collect()  # checks it
            meets = rows.sql(f"select row and ({condition}) from self").collect().to_series()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise self._mistake(error, held) from None
        meets = meets.fill_null(False)
        for use in self._condition.uses:
            if (cells := frame[f"c{use.at}"]).dtype.is_numeric():
                column = self._columns.named_in_condition(use.name)
                seen = self._placeholders.setdefault(
                    column, Placeholders(self._settings.not_missing)
                )
                refuse_placeholders(table, column, cells, seen, meets)
        return meets

    def _view(self, table: Table, use: Use) -> View:
        """What the column is compared with says whether 500 is a number or a code."""
        column = self._columns.named_in_condition(use.name)
        values = [self._condition.words[at] for at in use.values]
        kind, dtype = self._columns.kind(column), table.column(column).dtype
        has_numbers = any(word.role == NUMBER for word in values)
        are_numerals = bool(values) and all(scan_number(word.text) for word in values)
        is_time = dtype.is_temporal() or kind is Kind.DATE
        is_time |= kind is Kind.CLOCK and are_all_clocks(table, column)
        is_time |= kind is Kind.NUMBER and self._columns.counts_time(column) and not are_numerals
        if is_time and not use.is_text:
            return self._times(table, column, values)
        if has_numbers and not any(map(_may_be_number, table.sample(column) or ["0"])):
            raise _Mistake(f"column {use.name} holds text, and text goes in single quotes")
        if has_numbers or (kind.is_data and not (use.is_text or use.is_equality)):
            return self._numbers(table, column, values)
        texts = labels_in(table, column, self._columns.missing[column]).cast(pl.String)
        if not values and not use.is_text:
            sample = {cell.strip().lower() for cell in table.sample(column)} - {""}
            if sample and sample <= _TRUTHS.keys():
                return texts.str.to_lowercase().replace_strict(_TRUTHS, default=None), []
            texts = texts.clear(len(texts)).cast(pl.Null) if kind is Kind.MISSING else texts
        return texts, [in_quotes(unicodedata.normalize("NFC", word.text)) for word in values]

    def _numbers(self, table: Table, column: int, values: list[Word]) -> View:
        settings, known = self._settings, self._units.get(column, Unit())
        mark = self._marks.get(column) or settings.decimal or proven_mark(table.sample(column))
        missing = self._columns.missing[column]
        numbers, unit = read_measures(table, column, missing, mark, known.name or None)
        self._marks[column], self._units[column] = mark, unit
        if numbers.dtype.is_integer() and numbers.dtype != pl.UInt64:  # or sums would wrap round
            numbers = numbers.cast(pl.Int64)

        def spelled(word: Word) -> str:
            is_plain = word.role == NUMBER and is_bare(word.text) and not unit.is_converted
            if is_plain or not numbers.count():
                return word.text if is_plain else "null"
            try:
                return str(unit.number_for(word.text, numbers.name))
            except InputError as error:
                raise _Mistake(error) from None

        return numbers, list(map(spelled, values))

    def _times(self, table: Table, column: int, values: list[Word]) -> View:
        """On the clock that ranges go by, or in UTC if the values say their own zone."""
        settings, missing = self._settings, self._columns.missing[column]
        is_clock = self._columns.kind(column) is Kind.CLOCK and not settings.clock_unit
        notation = notation_of(table, column, missing) if is_clock else None
        if column not in self._readers:
            own = replace(settings, clock_unit=notation.unit) if notation else settings
            self._readers[column] = self._columns.time_reader(column, own)
        reader = self._readers[column]
        times = BulkTimes(table, missing, reader).as_written().alias(table.titles[column])
        if not times.count():
            return times, ["null"] * len(values)
        if times.dtype == pl.Duration:
            return times, [_interval(word, notation, settings) for word in values]
        if reader.lacks_year and values:
            raise _Mistake(f"column {times.name} has no year; use --from and --to")
        moments = [_moment(word, reader, times.name) for word in values]
        zone, is_zoned = settings.timezone, any(moment.zoned for moment in moments)
        stored = getattr(times.dtype, "time_zone", None)
        if is_zoned and not (zone or stored):
            raise _Mistake(f"column {times.name} has no time zone; give it one with --timezone")
        if stored and not (is_zoned and all(moment.zoned for moment in moments)):
            offsets = reader.offsets | table.offsets.get(column, set())
            zone = zone or own_zone(offsets) or stored
            times = _on_the_clock(times, zone)
        elif stored:
            times, zone = times.dt.convert_time_zone("UTC").dt.replace_time_zone(None), "UTC"
        return times, [f"timestamp {in_quotes(_shown(moment, zone))}" for moment in moments]

    def _mistake(self, error: BaseException, held: dict[str, str]) -> InputError:
        reason, words = re.split("\n\n|; filter", str(error))[0], self._condition.words
        reason = " ".join(reason.split())
        for at in (use.at for use in self._condition.uses):
            reason = re.sub(rf"\bc{at}\b", words[at].text.replace("\\", r"\\"), reason)
        if "must be of type `Boolean`" in reason:
            reason = "it is not true or false; compare it with something"
        elif "sql parser error" in reason:
            reason = re.sub(r" at Line: .*", "", reason.partition("error: ")[2]).lower()
            return _Mistake(f"it is not SQL: {reason.replace('found: )', 'found: the end')}")
        types = ", ".join(f"{name} holds {kind}" for name, kind in held.items())
        return _Mistake(f"{reason} ({types})" if types else reason)


class _Mistake(InputError):
    def __init__(self, problem: object) -> None:
        super().__init__(f"--where: {problem}")


def _may_be_number(cell: str) -> bool:
    return kind_of(cell) is not Kind.TEXT or cell in _TRUTHS or any(map(str.isdigit, cell[:1]))


def _described(dtype: pl.DataType) -> str:
    return "numbers" if dtype.is_numeric() else "times" if dtype.is_temporal() else "text"


def _moment(word: Word, reader: TimeReader, column: str) -> Moment:
    try:
        moment = parse_time(word.text, reader.settings.date_order, reader.settings)
    except InputError as error:
        raise _Mistake(f"{quoted(word.text)} {error}, and column {column} holds times") from None
    if not moment.dated:
        raise _Mistake(f"{quoted(word.text)} needs a date, or compare it with {column}::time")
    return moment


def _interval(word: Word, notation: Notation | None, settings: Settings) -> str:
    try:
        ticks = nanoseconds_in(word.text, notation, settings)
    except InputError as error:
        raise _Mistake(error) from None
    return f"{'- ' * (ticks < 0)}interval '{abs(ticks)} ns'"


def _on_the_clock(times: pl.Series, zone: str) -> pl.Series:
    unit = getattr(times.dtype, "time_unit", "us")
    ticks = times.to_physical().fill_null(strategy="min").to_numpy()
    shown = pl.Series(wall_clock(zone, ticks, TIME_UNITS[unit][0]).shows(ticks))
    return shown.cast(pl.Datetime(unit)).set(times.is_null(), None)  # type: ignore[arg-type]


def _shown(moment: Moment, zone: str | None) -> str:
    ticks = moment.nanoseconds
    if moment.zoned and zone:
        seconds = pl.Series([ticks // SECOND]).to_numpy()
        ticks += int((wall_clock(zone, seconds, SECOND).shows(seconds) - seconds)[0]) * SECOND
    return str(Moment(ticks))
