"""The columns that a command works on, as the arrays that the library takes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ordstat._cli.messages import InputError, counted, listed, warn
from ordstat._cli.reading.cells import TEMPORAL, warn_of_lists
from ordstat._cli.reading.columns import Choice, TimeColumns, TimeNeed, choose_columns
from ordstat._cli.reading.formats import read_table
from ordstat._cli.reading.number_column import read_numbers, warn_of_stand_ins
from ordstat._cli.reading.numbers import proven_mark
from ordstat._cli.reading.source import blaming, load, name_of
from ordstat._cli.reading.table import Table, convert
from ordstat._cli.reading.time_column import Times, read_times
from ordstat._cli.reading.totals import warn_of_labelled_total, warn_of_unlabelled_total
from ordstat._cli.settings import Settings


@dataclass(frozen=True)
class Dataset:
    name: str
    values: list[pl.Series]
    time: pl.Series | None
    labels: list[pl.Series]  # the --group columns
    groups: NDArray[np.int64] | None  # a number for each group in order of appearance; -1 for none
    time_text: pl.Series | None = None  # `time` as CSV spells it, if the file had it so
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
        return 1 if self.groups is None else int(self.groups.max()) + 1


def read_dataset(path: str, settings: Settings, need: TimeNeed) -> Dataset:
    with blaming(name_of(path)):
        table = read_table(load(path), settings)
        if table.cells.is_empty():
            raise InputError("it has no rows of data")
        choice = choose_columns(table.titles, table.sample, settings)
        warn_of_lists(settings.missing, (_has_commas(table, column) for column in choice.values))
        values = [_values(table, choice, column, settings) for column in choice.values]
        time, text = _time(table, choice, settings, need) or (None, None)
        labels = [_labels(table, column, choice.missing[column]) for column in choice.groups]
        keys = [*labels, time] if time is not None and need is TimeNeed.REQUIRED else labels
        if all(key[-1] is not None for key in keys):  # or else the last row counts nowhere
            warn_of_unlabelled_total(table, values)
    decimal = proven_mark(table.sample(choice.values[0]))
    return Dataset(table.name, values, time, labels, _group_numbers(labels), text, decimal)


def to_numpy(series: pl.Series) -> NDArray[Any]:
    """Nulls become NaN or NaT, or are masked among integers, which so stay exact."""
    if series.dtype.is_integer() and series.has_nulls():
        return np.ma.masked_array(series.fill_null(0).to_numpy(), series.is_null().to_numpy())
    return series.to_numpy()


def _has_commas(table: Table, column: int) -> bool:
    return table.text(column).str.contains(",", literal=True).any()


def _values(table: Table, choice: Choice, column: int, settings: Settings) -> pl.Series:
    title, missing = table.titles[column], choice.missing[column]
    if table.cells.dtypes[column].is_temporal() or choice.kind(column) in TEMPORAL:
        return read_times(table, TimeColumns(title, [column]), missing, settings).values.alias(
            title
        )
    numbers = read_numbers(table, column, missing, settings.decimal)
    if numbers.count() == 0:
        warn(f"{table.name}: column {title} has only missing values")
    warn_of_stand_ins(table, column, numbers)
    return numbers.alias(title)


def _time(table: Table, choice: Choice, settings: Settings, need: TimeNeed) -> Times | None:
    time = choice.the_time(need, table.name)
    if time is None:
        warn_of_labelled_total(table)
        return None
    column = time.columns[0]
    missing = choice.missing[column]
    if time.is_coordinate(settings, need) and not table.cells.dtypes[column].is_temporal():
        values, text = read_numbers(table, column, missing, settings.decimal), None
    else:
        values, text = read_times(table, time, missing, settings)
    if need is TimeNeed.REQUIRED or values.dtype.is_numeric():
        _warn_of_gaps(table, values, f"no {time.name}")
    return Times(values.alias(time.name), text)


def _labels(table: Table, column: int, declared: list[str]) -> pl.Series:
    """Only an empty label or a declared one is missing: NA may be Namibia."""
    label = pl.first().str.strip_chars().str.normalize("NFC")
    labels = convert(table.text(column), pl.when(~label.is_in(["", *declared])).then(label))
    _warn_of_gaps(table, labels, f"no {table.titles[column]}")
    distinct = labels.unique(maintain_order=True).drop_nulls()
    folded = distinct.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
    if len(alike := distinct.filter(folded.is_duplicated())):
        warn(f"{table.name}: labels that look alike are separate groups: {listed(alike.to_list())}")
    return labels.alias(table.titles[column])


def _group_numbers(labels: list[pl.Series]) -> NDArray[np.int64] | None:
    if not labels:
        return None
    keys = pl.DataFrame({str(i): label for i, label in enumerate(labels)})
    first_row = pl.col("index").first().over(keys.columns)
    labelled = pl.all_horizontal(pl.all().is_not_null())
    numbers = pl.when(labelled).then(first_row).rank("dense").cast(pl.Int64).fill_null(0) - 1
    return keys.with_row_index().select(numbers).to_series().to_numpy()


def _warn_of_gaps(table: Table, column: pl.Series, lack: str) -> None:
    for row in column.is_null().arg_true().head(1) if column.has_nulls() else []:
        rows = counted(column.null_count(), "row")
        warn(f"{table.name}, {table.place(row)}: a row with {lack} counts nowhere ({rows} in all)")
