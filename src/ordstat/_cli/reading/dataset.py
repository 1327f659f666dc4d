"""The way in for files: the columns that a command works on, as the library takes them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ordstat._cli.messages import NO_ROWS, InputError, NoData, blaming, counted, listed, warn
from ordstat._cli.reading import cells, several, source
from ordstat._cli.reading.columns import Choice, TimeColumns, TimeNeed
from ordstat._cli.reading.durations import Notation, notation_of
from ordstat._cli.reading.formats import read_table
from ordstat._cli.reading.number_column import read_numbers, refuse_placeholders
from ordstat._cli.reading.numbers import COMMA, POINT, proven_mark, scan_number
from ordstat._cli.reading.table import Table, convert, is_blank, stacked
from ordstat._cli.reading.time_column import Times, read_time_axis, read_times
from ordstat._cli.reading.time_reader import TimeReader
from ordstat._cli.reading.total_rows import without_totals
from ordstat._cli.settings import MINUTES, Settings


@dataclass(frozen=True)
class Dataset:
    name: str
    values: list[pl.Series]
    labels: list[pl.Series]  # the --group columns, as categories
    time: pl.Series | None
    weights: pl.Series | None
    decimal: str | None  # the decimal mark of the first column of values, if it shows
    choice: Choice
    notations: dict[str, Notation] = field(default_factory=dict)  # of values such as 5:50, by name
    offsets: frozenset[int] = frozenset()  # as in `Times`
    passes_midnight: bool = False
    ascending_times: Sequence[str] = ()  # other columns of times, which run from old to new

    @property
    def chosen(self) -> str | None:
        """The name of the column of values, if the user did not give it."""
        return self.values[0].name if self.choice.is_chosen else None

    @property
    def is_unit_known(self) -> bool:
        """False if values such as 5:50 may be hours or minutes."""
        return all(notation.unit == MINUTES for notation in self.notations.values())

    @property
    def height(self) -> int:
        return len(self.values[0])

    @property
    def keys(self) -> list[pl.Series]:
        """The columns that tell a reader which row is which."""
        return self.labels if self.time is None else [self.time, *self.labels]

    @property
    def group_count(self) -> int:
        return len(self._numbered[1]) if self.labels else 1

    @property
    def groups(self) -> NDArray[np.signedinteger] | None:
        """A number for each row's group, in order of appearance; -1 for none."""
        return self._numbered[0] if self.labels else None

    @property
    def group_labels(self) -> list[pl.Series]:
        return [label.gather(self._numbered[1]).cast(pl.String) for label in self.labels]

    @cached_property
    def _numbered(self) -> tuple[NDArray[np.signedinteger], pl.Series]:
        """The `groups`, and the first row of each."""
        codes, *others = (label.to_physical() for label in self.labels)
        for other in others:
            codes = (codes.cast(pl.UInt64) * 2**32 + other).rank("dense")
        rows = codes.arg_unique()
        rows, firsts = rows.filter(codes[rows].is_not_null()), codes[rows].drop_nulls().to_numpy()
        numbers = np.full(firsts.max(initial=0) + 1, -1, np.min_scalar_type(-1 - len(rows)))
        numbers[firsts] = np.arange(len(rows))
        return pl.Series(numbers).gather(codes).fill_null(-1).to_numpy(), rows


def read_dataset(paths: Sequence[str], settings: Settings, need: TimeNeed) -> Dataset:
    """One table from all the files, so that a cell in any of them settles a column for all."""
    files, parts = several.Files(paths, settings), list[tuple[Table, Choice]]()
    files.each(lambda path: parts.append(_open(path, files, need)))
    table, choice = parts[0]
    with blaming(files.name if parts[1:] else table.name):
        table = _as_one(files.name, parts, settings) if parts[1:] else table
        found = [_values(table, choice, column, settings) for column in choice.values]
        weights = next((_weights(table, choice, i, settings) for i in choice.weights), None)
        labels = [_labels(table, column, choice.missing[column]) for column in choice.groups]
        notations = {values.name: notation for values, notation in found if notation}
        decimal = proven_mark(table.sample(choice.values[0]))
        values = [column for column, _ in found]
        data = Dataset(table.name, values, labels, None, weights, decimal, choice, notations)
        if choice.time:
            axis, offsets, passes_midnight = _time(table, data, choice.time, settings, need)
            data = replace(data, time=axis, offsets=offsets, passes_midnight=passes_midnight)
            ascending = [t.name for t in choice.other_times if _ascends(table, t, settings)]
            data = replace(data, ascending_times=ascending)
    time = data.time
    is_along = time is not None and (need is TimeNeed.REQUIRED or time.dtype.is_numeric())
    keys = [key for key in (time if is_along else None, *labels, weights) if key is not None]
    for key in filter(pl.Series.has_nulls, keys):
        location, rows = (
            table.location(key.is_null().arg_true()[0]),
            counted(key.null_count(), "row"),
        )
        warn(f"{table.name}, {location}: a row with no {key.name} counts nowhere ({rows} in all)")
    return data


def _open(path: str, files: several.Files, need: TimeNeed) -> tuple[Table, Choice]:
    settings, file = files.settings, source.load(path, files.settings.encoding)
    choose = partial(Choice, settings=settings, need=need)
    table = read_table(file, settings, choose)
    if table.cells.is_empty():
        raise NoData(NO_ROWS)
    if table.unread.keys() & (choice := choose(table.titles, table.sample)).needed:
        table = read_table(file, settings)  # the later rows have changed the choice
        choice = choose(table.titles, table.sample)
    files.agree(choice, table.units, table.name)
    table.bad_lines.report()
    cells.warn_of_lists(
        settings.missing, lambda: table.text(choice.values[0]).str.contains(",").any()
    )

    def read(some: Table, column: int) -> pl.Series:
        return _measures(some, choice, column, settings)[0]

    table = without_totals(table, choice, settings.doubtful_rows, read)
    if table.cells.is_empty():
        raise NoData(NO_ROWS)
    return table, choice


def _as_one(name: str, parts: list[tuple[Table, Choice]], settings: Settings) -> Table:
    """The needed columns of all the files, in the places that they have in the first."""
    (first, choice), tables, columns = parts[0], [table for table, _ in parts], {}
    offsets: dict[int, set[int]] = {}
    for role, column in enumerate(choice.needed):
        own = [(table, other.needed[role]) for table, other in parts]
        found = [table.column(i) for table, i in own]
        marks = {proven_mark(table.sample(i)) for table, i in own}
        forms = {(t.suggests_commas, t.is_typed, t.column(i).dtype) for t, i in own}
        # A decimal mark says nothing of a file that has the other, or was saved in another way.
        is_mixed = COMMA in marks and (POINT in marks or len(forms) > 1)
        is_mixed |= len({t.suggests_commas for t in tables}) > 1
        if is_mixed and choice.kind(column) in cells.NUMERIC and column not in choice.groups:
            _refuse_other_units(own)
            found = [read_numbers(*at, choice.missing[column], settings.decimal) for at in own]
        columns[str(column)] = stacked(found, are_labels=column in choice.groups)
        offsets[column] = _offsets_among(own)
    unread = {i: first.sample(i) for i in range(len(first.titles)) if i not in choice.needed}
    whole = replace(first, name=name, cells=pl.DataFrame(columns), unread=unread, parts=tables)
    return replace(whole, offsets=offsets, is_typed=any(table.is_typed for table in tables))


def _offsets_among(columns: list[tuple[Table, int]]) -> set[int]:
    """Those from UTC that stored times have, unless all are in one zone, which they then keep."""
    zones = [getattr(table.column(i).dtype, "time_zone", None) for table, i in columns]
    is_mixed = len(set(zones)) > 1 or any(i in table.offsets for table, i in columns)
    found: set[int] = set()
    for (table, i), zone in zip(columns, zones, strict=True):
        if i in table.offsets:
            found |= table.offsets[i]
        elif zone and is_mixed:
            times = table.column(i).drop_nulls().dt
            found.update((times.base_utc_offset() + times.dst_offset()).unique().dt.total_seconds())
    return found


def _refuse_other_units(columns: list[tuple[Table, int]]) -> None:
    files: dict[str, str] = {}
    for table, column in columns:
        if numeral := next(filter(None, map(scan_number, table.sample(column))), None):
            files.setdefault(f"is in {numeral.unit}" if numeral.unit else "has no unit", table.name)
        if len(files) > 1:
            both = ", and ".join(f"{unit} in {file}" for unit, file in files.items())
            raise InputError(f"column {table.titles[column]} {both}")


def _measures(
    table: Table, choice: Choice, column: int, settings: Settings
) -> tuple[pl.Series, Notation | None]:
    """Numbers or times, and how the times were typed if that says more than their type."""
    title, missing = table.titles[column], choice.missing[column]
    is_typed = table.column(column).dtype.is_temporal()
    if not is_typed and choice.kind(column) not in cells.TEMPORAL:
        return read_numbers(table, column, missing, settings.decimal), None
    notation = None
    if not is_typed and choice.kind(column) is cells.Kind.CLOCK:
        if choice.time:  # the format is that column's
            settings = replace(settings, time_format=None)
        if not settings.clock_unit and not settings.time_format:
            notation = notation_of(table, column, missing)
            settings = replace(settings, clock_unit=notation.unit if notation else None)
    return read_times(table, TimeColumns(title, [column]), missing, settings).alias(title), notation


def _values(
    table: Table, choice: Choice, column: int, settings: Settings
) -> tuple[pl.Series, Notation | None]:
    values, notation = _measures(table, choice, column, settings)
    if values.count() == 0:
        warn(f"{table.name}: column {values.name} has only missing values")
    if values.dtype.is_numeric():
        refuse_placeholders(table, column, values, settings.not_missing)
    return values, notation


def _weights(table: Table, choice: Choice, column: int, settings: Settings) -> pl.Series:
    weights = read_numbers(table, column, choice.missing[column], settings.decimal)
    refuse_placeholders(table, column, weights, settings.not_missing)
    for row in ((weights < 0) | weights.is_infinite()).arg_true().head(1):
        raise table.refusal(row, weights.name, table.text(column)[row], "is negative or infinite")
    return weights


def _time(
    table: Table, data: Dataset, time: TimeColumns, settings: Settings, need: TimeNeed
) -> Times:
    column, missing = time.columns[0], data.choice.missing[time.columns[0]]
    if data.choice.is_coordinate and not table.column(column).dtype.is_temporal():
        numbers = read_numbers(table, column, missing, settings.decimal)
        refuse_placeholders(table, column, numbers, settings.not_missing)
        return Times(numbers)
    is_measured = need is TimeNeed.REQUIRED
    found = read_time_axis(table, time, missing, settings, lambda: data.groups, True, is_measured)
    return found._replace(cells=found.cells.alias(time.name))


def _ascends(table: Table, time: TimeColumns, settings: Settings) -> bool:
    """To judge by a sample, since the column may not have been read."""
    texts = [text for text in table.sample(time.columns[0]) if not is_blank([text])]
    with suppress(InputError):
        (reader := TimeReader(time, settings)).settle_order(texts)
        ticks = [reader.read(text).nanoseconds for text in texts]
        return ticks == sorted(ticks) and ticks[:1] != ticks[-1:]
    return False


def _labels(table: Table, column: int, declared: list[str]) -> pl.Series:
    labels, as_categories = table.column(column), pl.first().cast(pl.Categorical)
    if labels.dtype != pl.Categorical():
        labels = convert(table.text(column), as_categories)
    written = labels.unique(maintain_order=True).drop_nulls().cast(pl.String)
    meant = pl.Series([cells.label_of(text, declared) for text in written], dtype=pl.String)
    if not meant.equals(written):
        labels = convert(table.text(column).replace(written, meant), as_categories)
    distinct = meant.unique(maintain_order=True).drop_nulls()
    folded = distinct.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
    if len(alike := distinct.filter(folded.is_duplicated())):
        warn(f"{table.name}: labels that look alike are separate groups: {listed(alike.to_list())}")
    return labels.alias(table.titles[column])
