"""The way in for files: the columns that a command works on, as the library takes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ordstat._cli.messages import InputError, NoData, counted, listed, warn
from ordstat._cli.reading.cells import TEMPORAL, label_of, warn_of_lists
from ordstat._cli.reading.columns import (
    Choice,
    Sample,
    TimeColumns,
    TimeNeed,
    choose_columns,
    require_same_time,
)
from ordstat._cli.reading.formats import read_table
from ordstat._cli.reading.number_column import read_numbers, warn_of_stand_ins
from ordstat._cli.reading.numbers import proven_mark
from ordstat._cli.reading.several import each_file, name_of_all
from ordstat._cli.reading.source import load
from ordstat._cli.reading.table import Table, convert
from ordstat._cli.reading.time_column import read_times
from ordstat._cli.reading.totals import warn_of_labelled_total, warn_of_unlabelled_total
from ordstat._cli.settings import Settings


@dataclass(frozen=True)
class Dataset:
    name: str
    values: list[pl.Series]
    time: pl.Series | None
    labels: list[pl.Series]  # the --group columns, as categories
    weights: pl.Series | None
    decimal: str | None = None  # the decimal mark of the first column of values, if it shows

    @property
    def height(self) -> int:
        return len(self.values[0])

    @property
    def keys(self) -> list[pl.Series]:
        """The columns that tell a reader which row is which."""
        return self.labels if self.time is None else [self.time, *self.labels]

    @property
    def group_count(self) -> int:
        return 1 if self.groups is None else len(self.group_labels[0])

    @cached_property
    def groups(self) -> NDArray[np.int64] | None:
        """A number for each row's group, in order of appearance; -1 for none."""
        if not self.labels:
            return None
        firsts = self._codes.gather(self._first_rows).to_numpy()
        numbers = np.full(firsts.max(initial=0) + 2, -1)
        numbers[firsts] = np.arange(len(firsts))
        return numbers.take(self._codes.fill_null(len(numbers) - 1).to_numpy())

    @property
    def group_labels(self) -> list[pl.Series]:
        """The labels of each group."""
        return [label.gather(self._first_rows).cast(pl.String) for label in self.labels]

    @cached_property
    def _codes(self) -> pl.Series:
        codes, *others = (label.to_physical() for label in self.labels)
        for other in others:
            codes = (codes.cast(pl.UInt64) * 2**32 + other).rank("dense")
        return codes

    @cached_property
    def _first_rows(self) -> pl.Series:
        rows = self._codes.arg_unique()
        return rows.filter(self._codes.gather(rows).is_not_null())


def read_dataset(paths: Sequence[str], settings: Settings, need: TimeNeed) -> Dataset:
    """One table from all the files. The first says which columns are meant."""
    parts: list[Dataset] = []

    def add(path: str) -> None:
        first = parts[0] if parts else None
        named = settings
        if first:
            values, labels = ([column.name for column in c] for c in (first.values, first.labels))
            named = settings.naming(values, labels, _name(first.weights))
        parts.append(_read(path, named, need))
        if first:
            require_same_time(_name(first.time), _name(parts[-1].time), first.name)

    each_file(paths, add)
    if len(parts) == 1:
        return parts[0]
    columns = zip(*([part.time, part.weights, *part.values] for part in parts), strict=True)
    time, weights, *values = (None if found[0] is None else _joined(found) for found in columns)
    labels = [pl.concat(found) for found in zip(*(part.labels for part in parts), strict=True)]
    return replace(
        parts[0], name=name_of_all(paths), values=[v for v in values if v is not None], time=time,
        labels=labels, weights=weights,
    )  # fmt: skip


def to_numpy(series: pl.Series) -> NDArray[Any]:
    """Nulls become NaN or NaT, or are masked among integers, which so stay exact."""
    if series.dtype.is_integer() and series.has_nulls():
        return np.ma.masked_array(series.fill_null(0).to_numpy(), series.is_null().to_numpy())
    return series.to_numpy()


def common_type(columns: Sequence[pl.Series]) -> Any:
    """The first of their own types, or else a wider one, that holds them all exactly."""

    def family(dtype: Any) -> tuple[bool, ...]:  # no cast makes sense between two of these
        return dtype.is_numeric(), dtype == pl.Duration, getattr(dtype, "time_zone", None) is None

    def fits(column: pl.Series, dtype: Any) -> bool:
        if column.dtype == dtype or family(column.dtype) != family(dtype):
            return bool(column.dtype == dtype) or not column.count()
        return column.cast(dtype, strict=False).cast(column.dtype, strict=False).equals(column)

    types = dict.fromkeys([*(c.dtype for c in columns), pl.Int64(), pl.UInt64(), pl.Float64()])
    return next((dtype for dtype in types if all(fits(c, dtype) for c in columns)), None)


def _name(column: pl.Series | None) -> str | None:
    return None if column is None else column.name


def _joined(parts: Sequence[Any]) -> pl.Series:
    if (dtype := common_type(parts)) is None:
        types = " and ".join(dict.fromkeys(str(part.dtype) for part in parts))
        hint = "; --timezone gives all times a zone" * ("Datetime" in types)
        raise InputError(f"column {parts[0].name} is {types} in different files{hint}")
    return pl.concat([part.cast(dtype) for part in parts])


def _read(path: str, settings: Settings, need: TimeNeed) -> Dataset:
    def needed(titles: list[str], sample: Sample) -> set[int]:
        return choose_columns(titles, sample, settings).needed(need)

    source = load(path, settings.encoding)
    table = read_table(source, settings, needed)
    if table.cells.is_empty():
        raise NoData("it has no rows of data")
    if not {*map(str, needed(table.titles, table.sample))} <= {*table.cells.columns}:
        table = read_table(source, settings)  # the later rows have changed the choice
    choice = choose_columns(table.titles, table.sample, settings)
    warn_of_lists(settings.missing, (_has_commas(table, column) for column in choice.values))
    values = [_values(table, choice, column, settings) for column in choice.values]
    weights = [_weights(table, choice, column, settings) for column in choice.weights]
    time = _time(table, choice, settings, need)
    labels = [_labels(table, column, choice.missing[column]) for column in choice.groups]
    keys = [*labels, time] if time is not None and need is TimeNeed.REQUIRED else labels
    if all(key[-1] is not None for key in keys):  # or else the last row counts nowhere
        warn_of_unlabelled_total(table, values)
    decimal = proven_mark(table.sample(choice.values[0]))
    return Dataset(table.name, values, time, labels, next(iter(weights), None), decimal)


def _has_commas(table: Table, column: int) -> bool:
    return table.text(column).str.contains(",", literal=True).any()


def _values(table: Table, choice: Choice, column: int, settings: Settings) -> pl.Series:
    title, missing = table.titles[column], choice.missing[column]
    if table.column(column).dtype.is_temporal() or choice.kind(column) in TEMPORAL:
        times: pl.Series = read_times(table, TimeColumns(title, [column]), missing, settings)
        return times.alias(title)
    numbers = read_numbers(table, column, missing, settings.decimal)
    if numbers.count() == 0:
        warn(f"{table.name}: column {title} has only missing values")
    warn_of_stand_ins(table, column, numbers)
    return numbers.alias(title)


def _weights(table: Table, choice: Choice, column: int, settings: Settings) -> pl.Series:
    title = table.titles[column]
    weights = read_numbers(table, column, choice.missing[column], settings.decimal)
    for row in ((weights < 0) | weights.is_infinite()).arg_true().head(1):
        raise table.refusal(row, title, table.text(column)[row], "is negative or infinite")
    _warn_of_gaps(table, weights, f"no {title}")
    return weights.alias(title)


def _time(table: Table, choice: Choice, settings: Settings, need: TimeNeed) -> pl.Series | None:
    time = choice.the_time(need, table.name)
    if time is None:
        warn_of_labelled_total(table)
        return None
    column = time.columns[0]
    missing = choice.missing[column]
    if time.is_coordinate(settings, need) and not table.column(column).dtype.is_temporal():
        values = read_numbers(table, column, missing, settings.decimal)
    else:
        values = read_times(table, time, missing, settings)
    if need is TimeNeed.REQUIRED or values.dtype.is_numeric():
        _warn_of_gaps(table, values, f"no {time.name}")
    return values.alias(time.name)


def _labels(table: Table, column: int, declared: list[str]) -> pl.Series:
    labels = convert(table.text(column), pl.first().cast(pl.Categorical))
    written = labels.unique(maintain_order=True).drop_nulls().cast(pl.String)
    meant = pl.Series([label_of(text, declared) for text in written], dtype=pl.String)
    if not meant.equals(written):
        labels = convert(
            table.text(column), pl.first().replace(written, meant).cast(pl.Categorical)
        )
    _warn_of_gaps(table, labels, f"no {table.titles[column]}")
    distinct = meant.unique(maintain_order=True).drop_nulls()
    folded = distinct.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
    if len(alike := distinct.filter(folded.is_duplicated())):
        warn(f"{table.name}: labels that look alike are separate groups: {listed(alike.to_list())}")
    return labels.alias(table.titles[column])


def _warn_of_gaps(table: Table, column: pl.Series, lack: str) -> None:
    for row in column.is_null().arg_true().head(1) if column.has_nulls() else []:
        rows = counted(column.null_count(), "row")
        warn(f"{table.name}, {table.place(row)}: a row with {lack} counts nowhere ({rows} in all)")
