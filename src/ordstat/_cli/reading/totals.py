"""Warnings of rows that may be totals. They are counted all the same, since they may not be."""

import math

import polars as pl

from ordstat._cli.messages import quoted
from ordstat._cli.reading.cells import TEMPORAL, kind_of
from ordstat._cli.reading.header import TOTAL_LABEL, warn_of_total
from ordstat._cli.reading.table import Table

_FEWEST_ADDED = 3  # with fewer, a row is their sum by chance too often
_ROUNDING = 1e-3  # a spreadsheet adds up more digits than it saves


def warn_of_labelled_total(table: Table) -> None:
    """A subtotal among the rows, which only a column of times would refuse."""
    first = table.cells.to_series()
    if first.dtype == pl.String:
        for row in first.str.contains(TOTAL_LABEL.pattern).arg_true().head(1):
            warn_of_total(table.name, table.place(row), quoted(first[row].strip()))


def warn_of_unlabelled_total(table: Table, values: list[pl.Series]) -> None:
    """A last row that adds up the others, or is the only one without a first cell."""
    first, last = table.cells.to_series(), table.cells.height - 1
    numbers = [v for v in values if v.dtype.is_numeric() and v[last] is not None]
    if last < _FEWEST_ADDED or not numbers or kind_of(str(first[last])) in TEMPORAL:
        return
    if sums := [column.name for column in numbers if _ends_in_its_sum(column)]:
        warn_of_total(table.name, table.place(last), f"{sums[0]} is the sum of the rows above")
    elif table.titles[0] not in (v.name for v in values) and _ends_in_its_only_gap(first):
        warn_of_total(table.name, table.place(last), f"the only row with no {table.titles[0]}")


def _ends_in_its_sum(numbers: pl.Series) -> bool:
    above = numbers[:-1].cast(pl.Float64)
    total = float(above.sum())
    if not total or math.isinf(total) or not math.isclose(numbers[-1], total, rel_tol=_ROUNDING):
        return False
    return (above != 0).sum() >= _FEWEST_ADDED


def _ends_in_its_only_gap(cells: pl.Series) -> bool:
    def gaps(part: pl.Series) -> int:
        return part.null_count() + (int((part == "").sum()) if part.dtype == pl.String else 0)

    return gaps(cells.tail(1)) == 1 and gaps(cells) == 1
