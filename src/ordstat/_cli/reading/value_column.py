"""A column of values: numbers, or times."""

from dataclasses import replace
from typing import NamedTuple

import polars as pl

from ordstat._cli.reading.cells import TEMPORAL, Kind
from ordstat._cli.reading.columns import Choice
from ordstat._cli.reading.numeric.number_column import read_measures
from ordstat._cli.reading.numeric.number_reader import Unit
from ordstat._cli.reading.table import Table
from ordstat._cli.reading.temporal.durations import Notation, are_all_clocks, notation_of
from ordstat._cli.reading.temporal.time_column import read_times
from ordstat._cli.reading.temporal.time_reader import TimeColumns
from ordstat._cli.settings import Settings


class Values(NamedTuple):
    cells: pl.Series
    unit: Unit = Unit()  # of numbers
    notation: Notation | None = None  # of times such as 5:50


def read_values(table: Table, choice: Choice, column: int, settings: Settings) -> Values:
    title, missing, kind = table.titles[column], choice.missing[column], choice.kind(column)
    is_typed = table.column(column).dtype.is_temporal()
    is_clock = not is_typed and kind is Kind.CLOCK
    if not (is_typed or kind in TEMPORAL) or (is_clock and not are_all_clocks(table, column)):
        return Values(*read_measures(table, column, missing, settings.decimal))
    notation = None
    if is_clock:
        if choice.time:  # the format is that column's
            settings = replace(settings, time_format=None)
        if not settings.clock_unit and not settings.time_format:
            notation = notation_of(table, column, missing)
            settings = replace(settings, clock_unit=notation.unit if notation else None)
    times = read_times(table, TimeColumns(title, [column]), missing, settings)
    return Values(times.alias(title), notation=notation)
