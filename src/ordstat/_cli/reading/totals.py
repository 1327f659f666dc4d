"""Totals and notes. Those at the very end are left out, and what only may be one is pointed out."""

import math
import re
from dataclasses import replace

import polars as pl

from ordstat._cli.messages import quoted, warn_of_note, warn_of_total
from ordstat._cli.reading.cells import TEMPORAL, TOTAL, TOTAL_LABEL, Kind, has_data, kind_of
from ordstat._cli.reading.table import Table

_FEWEST_ADDED = 3  # with fewer, a row is their sum by chance too often
_ROUNDING = 1e-3  # a spreadsheet adds up more digits than it saves


def without_footer(table: Table) -> Table:
    cells, end = table.cells, table.cells.height
    starts_with_data = end > 0 and kind_of(cells.item(0, 0) or "").is_data
    while end > 1 and _is_footer(row := [c or "" for c in cells.row(end - 1)], starts_with_data):
        if row[0] and (cells.to_series().head(end - 1) == row[0]).any():
            break  # a label like the others
        end -= 1
        warn_of_note(table.name, table.place(end), row)
    return replace(table, cells=cells[:end], places=table.places[:end])


def _is_footer(cells: list[str], first_column_is_data: bool) -> bool:
    first, *others = [cell.strip() for cell in cells if cell.strip()] or [""]
    statistics = "|min(imum)?|max(imum)?|median|count" * first_column_is_data  # Max may be a person
    if re.fullmatch(rf"({TOTAL}{statistics}):?", first, re.IGNORECASE):
        return bool(others)
    is_note = " " in first and kind_of(first) is Kind.TEXT and first == cells[0].strip()
    return is_note and first_column_is_data and len(cells) > 1 and not has_data(others)


def warn_of_labelled_total(table: Table) -> None:
    """A subtotal among the rows, which only a column of times would refuse."""
    if (first := table.cells.to_series()).dtype == pl.String:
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
    elif (title := table.titles[0]) not in (v.name for v in values):
        gaps = first.fill_null("") == "" if first.dtype == pl.String else first.is_null()
        if gaps[last] and gaps.sum() == 1:
            warn_of_total(table.name, table.place(last), f"the only row with no {title}")


def _ends_in_its_sum(numbers: pl.Series) -> bool:
    above = numbers[:-1].cast(pl.Float64)
    total = float(above.sum())
    is_sum = 0 < abs(total) < math.inf and math.isclose(numbers[-1], total, rel_tol=_ROUNDING)
    return is_sum and (above != 0).sum() >= _FEWEST_ADDED
