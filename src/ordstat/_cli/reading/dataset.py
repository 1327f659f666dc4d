"""The way in for files: the columns that a command works on, as the library takes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ordstat._cli.messages import NO_ROWS, NoData, blaming, counted, listed, warn
from ordstat._cli.reading import cells, several, source, totals
from ordstat._cli.reading.columns import Choice, TimeColumns, TimeNeed
from ordstat._cli.reading.formats import read_table
from ordstat._cli.reading.number_column import read_numbers, warn_of_stand_ins
from ordstat._cli.reading.numbers import COMMA, POINT, proven_mark
from ordstat._cli.reading.table import Table, convert, stacked
from ordstat._cli.reading.time_column import read_times
from ordstat._cli.settings import Settings


@dataclass(frozen=True)
class Dataset:
    name: str
    values: list[pl.Series]
    labels: list[pl.Series]  # the --group columns, as categories
    time: pl.Series | None
    weights: pl.Series | None
    decimal: str | None  # the decimal mark of the first column of values, if it shows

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
        values = [_values(table, choice, column, settings) for column in choice.values]
        weights = next((_weights(table, choice, i, settings) for i in choice.weights), None)
        time = choice.time and _time(table, choice, choice.time, settings)
        labels = [_labels(table, column, choice.missing[column]) for column in choice.groups]
    is_along = time is not None and (need is TimeNeed.REQUIRED or time.dtype.is_numeric())
    keys = [key for key in (time if is_along else None, *labels, weights) if key is not None]
    for key in filter(pl.Series.has_nulls, keys):
        place, rows = table.place(key.is_null().arg_true()[0]), counted(key.null_count(), "row")
        warn(f"{table.name}, {place}: a row with no {key.name} counts nowhere ({rows} in all)")
    for (part, _), end in zip(parts, accumulate(len(t.cells) for t, _ in parts), strict=True):
        if all(key[end - 1] is not None for key in keys):  # or else its last row counts nowhere
            totals.warn_of_unlabelled_total(part, [v[end - len(part.cells) : end] for v in values])
    decimal = proven_mark(table.sample(choice.values[0]))
    return Dataset(table.name, values, labels, time, weights, decimal)


def _open(path: str, files: several.Files, need: TimeNeed) -> tuple[Table, Choice]:
    settings, file = files.settings, source.load(path, files.settings.encoding)
    choose = partial(Choice, settings=settings, need=need)
    table = read_table(file, settings, choose)
    if table.cells.is_empty():
        raise NoData(NO_ROWS)
    if table.unread.keys() & (choice := choose(table.titles, table.sample)).needed:
        table = read_table(file, settings)  # the later rows have changed the choice
        choice = choose(table.titles, table.sample)
    files.agree(choice, table.titles, table.name)
    if choice.time is None and 0 not in choice.values:  # those would refuse the label
        totals.warn_of_labelled_total(table)
    return table, choice


def _as_one(name: str, parts: list[tuple[Table, Choice]], settings: Settings) -> Table:
    """The needed columns of all the files, in the places that they have in the first."""
    (first, choice), tables, columns = parts[0], [table for table, _ in parts], {}
    for role, column in enumerate(choice.needed):
        own = [(table, other.needed[role]) for table, other in parts]
        found = [table.column(i) for table, i in own]
        marks = {proven_mark(table.sample(i)) for table, i in own}
        forms = {(table.suggests_commas, table.column(i).dtype) for table, i in own}
        # A decimal comma says nothing of a file that has points, or was saved in another way.
        if COMMA in marks and (POINT in marks or len(forms) > 1) and column not in choice.groups:
            found = [read_numbers(*at, choice.missing[column], settings.decimal) for at in own]
        columns[str(column)] = stacked(found)
    unread = {i: first.sample(i) for i in range(len(first.titles)) if i not in choice.needed}
    return replace(first, name=name, cells=pl.DataFrame(columns), unread=unread, parts=tables)


def _values(table: Table, choice: Choice, column: int, settings: Settings) -> pl.Series:
    title, missing = table.titles[column], choice.missing[column]
    if table.column(column).dtype.is_temporal() or choice.kind(column) in cells.TEMPORAL:
        return read_times(table, TimeColumns(title, [column]), missing, settings).alias(title)
    cells.warn_of_lists(settings.missing, lambda: table.text(column).str.contains(",").any())
    numbers = read_numbers(table, column, missing, settings.decimal)
    if numbers.count() == 0:
        warn(f"{table.name}: column {title} has only missing values")
    warn_of_stand_ins(numbers, table.name)
    return numbers


def _weights(table: Table, choice: Choice, column: int, settings: Settings) -> pl.Series:
    weights = read_numbers(table, column, choice.missing[column], settings.decimal)
    for row in ((weights < 0) | weights.is_infinite()).arg_true().head(1):
        raise table.refusal(row, weights.name, table.text(column)[row], "is negative or infinite")
    return weights


def _time(table: Table, choice: Choice, time: TimeColumns, settings: Settings) -> pl.Series:
    column = time.columns[0]
    if choice.is_coordinate and not table.column(column).dtype.is_temporal():
        return read_numbers(table, column, choice.missing[column], settings.decimal)
    return read_times(table, time, choice.missing[column], settings).alias(time.name)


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
