"""The columns of a long text in less room: each block's cells become numbers, times or categories.

A column is understood whole, so that a cell anywhere may settle it. It is compacted only if its
first block has settled it already. If a later block does not fit, the file is read again as text.
"""

from dataclasses import replace

import polars as pl

from ordstat._cli.messages import InputError
from ordstat._cli.reading.cells import Kind
from ordstat._cli.reading.columns import Choice
from ordstat._cli.reading.numeric.number_column import has_marks, read_measures
from ordstat._cli.reading.numeric.numbers import POINT, proven_mark
from ordstat._cli.reading.table import Table, convert
from ordstat._cli.reading.temporal.time_column import BulkTimes
from ordstat._cli.reading.temporal.time_reader import TimeReader
from ordstat._cli.reading.temporal.times import NUMERIC_DATE, proven_order


class Misfit(Exception):
    """A block needs the text of those before it."""


class Compactor:
    def __init__(self, first: Table, choice: Choice) -> None:
        """`first` has the cells of the first block."""
        self._first, self._choice = first, choice
        self.samples: dict[int, list[str]] = {}
        """Of the columns that no longer show how they were written."""
        self._marks: dict[int, str | None] = {}
        self._readers: dict[int, TimeReader] = {}
        self._labels: set[int] = set()
        for column in map(int, first.cells.columns):
            if column not in first.unread and first.column(column).dtype == pl.String:
                self._plan(column)

    @property
    def offsets(self) -> dict[int, set[int]]:
        """As in `Table`."""
        readers = self._readers.items()
        return {i: reader.offsets for i, reader in readers if reader.first and reader.first.zoned}

    def compact(self, cells: pl.DataFrame) -> pl.DataFrame:
        block = replace(self._first, cells=cells, locations=cells["line"])
        try:
            found = {str(i): self._typed(block, i) for i in [*self.samples, *self._labels]}
        except InputError:
            raise Misfit from None
        return cells.with_columns(**found)

    def _plan(self, column: int) -> None:
        first, choice = self._first, self._choice
        if column not in choice.as_written and self._can_type(column):
            self.samples[column] = first.sample(column) + _proof_of_order(first.text(column))
        elif column in choice.groups or 4 * first.column(column).n_unique() < first.height:
            self._labels.add(column)

    def _can_type(self, column: int) -> bool:
        """Whether the first block reads as numbers, or as times that have a date and a clock."""
        first, choice = self._first, self._choice
        kind, sample = choice.kind(column), first.sample(column)
        is_time = kind is Kind.DATE or (choice.time and choice.time.columns == [column])
        if kind is Kind.NUMBER:
            proof = () if first.is_typed else sample
            self._marks[column] = choice.settings.decimal or proven_mark(proof)
        elif is_time and all(":" in cell for cell in sample[:1]):
            self._readers[column] = choice.time_reader(column, choice.settings)
        else:
            return False
        try:
            self._typed(first, column)
        except InputError:
            self._readers.pop(column, None)
            return False
        return True

    def _typed(self, block: Table, column: int) -> pl.Series:
        block, missing = block.strict(), self._choice.missing[column]
        if column in self._labels:
            cells = block.column(column)
            is_text = cells.dtype == pl.String
            return convert(cells, pl.first().cast(pl.Categorical)) if is_text else cells
        if column in self._marks:
            mark = self._marks[column]
            if mark == POINT or not has_marks(block, column):
                numbers, unit = read_measures(block, column, missing, mark)
                if not unit.name:
                    return numbers
        else:
            times = BulkTimes(block, missing, self._readers[column]).as_written()
            if times.dtype == pl.Datetime:
                return pl.Series(times)
        raise InputError


def _proof_of_order(cells: pl.Series) -> list[str]:
    """A cell that shows whether the day or the month is first, for the sake of other files."""
    dates = cells.filter(cells.str.extract(NUMERIC_DATE, 0).is_first_distinct()).drop_nulls()
    return [cell for cell in dates if proven_order([cell])][:1]
