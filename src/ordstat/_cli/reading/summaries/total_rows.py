"""A whole table without its totals. ``totals`` holds the rules."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from ordstat._cli.messages import InputError
from ordstat._cli.reading.cells import NUMERIC, Kind, kind_of
from ordstat._cli.reading.columns import Choice
from ordstat._cli.reading.numeric.numbers import TYPED, parse_number, scan_number
from ordstat._cli.reading.summaries.sums import (
    FEWEST_ADDED,
    LONGEST_RUN,
    Floats,
    subtotals,
    sums_of,
)
from ordstat._cli.reading.summaries.total_labels import Sign, may_be_name
from ordstat._cli.reading.summaries.totals import MOST_FOOTERS, Suspect, Totals
from ordstat._cli.reading.table import Table, has_total_words

Read = Callable[[Table, int], pl.Series]  # a column as numbers or times

_LONGEST_LABEL = 15


def without_totals(table: Table, choice: Choice, rule: str | None, read: Read) -> Table:
    totals = Totals(table.name, choice, rule, table.origin)
    if not totals.is_active or any(table.column(i).dtype.is_temporal() for i in choice.values):
        return table
    suspects = suspects_in(table, totals, choice)
    if totals.is_unlabelled_too and (rows := _subtotals(table, totals, choice, suspects, read)):
        table = table.without(rows)
        suspects = suspects_in(table, totals, choice)
    end = _end_of_values(table, choice)

    def label_at(row: int) -> str:
        return "".join(_label_at(table, column, row) for column in totals.label_columns[:1])

    above = [label_at(0), label_at(max(0, end - 2))]
    is_apart = totals.is_set_apart(label_at(end - 1), above, list(table.locations[:end][-3:]))
    if not (suspects or is_apart or (totals.is_unlabelled_too and _may_add_up(table, choice, end))):
        return table
    is_named = any(totals.sign_of(*label) is Sign.NAME for label in set(suspects.values()))
    numbers = _numbers(table, choice, list(suspects), read, is_named)

    def suspect(row: int) -> Suspect:
        label = suspects.get(row, (0, label_at(row)))
        return Suspect(
            table.location(row), _text_at(table, totals, choice, row), *label, numbers[row]
        )

    def below(number: int) -> list[Floats]:
        """Up to the next suspect; from the top, all the rows that are none."""
        stop = rows[number + 1] if number + 1 < len(rows) else len(numbers)
        sums = [sums_of(numbers[rows[number] + 1 : stop])]
        return sums if number else [*sums, sums_of(np.delete(numbers, rows, 0))]

    rows, left_out, start, footer = list(suspects), [], 0, end
    while footer - 1 in suspects:
        footer -= 1
    for number, row in enumerate(rows):
        if suspects[row] not in totals.ordinary:
            totals.add(numbers[start:row])
            is_total = totals.is_total(suspect(row), row >= footer, partial(below, number))
            start = row + is_total
            left_out += [row] * is_total
    if start < end:
        totals.add(numbers[start : end - 1])
        if totals.is_last_left_out(suspect(end - 1), above, is_apart):
            return table.without([*left_out, end - 1])
        totals.add(numbers[end - 1 : end])
    if not left_out and totals.is_first_a_total(suspect(0)):
        totals.leave_out(suspect(0))
        return table.without([0])
    return table.without(left_out)


def _subtotals(
    table: Table, totals: Totals, choice: Choice, suspects: dict[int, tuple[int, str]], read: Read
) -> list[int]:
    """The rows without a label that add up their year, month or group, below or above it."""
    counts = Counter(label for _, label in suspects.values())
    names = {label for label in counts if counts[label] > 1 and may_be_name(label)}  # such as N
    summaries = [row for row, (_, label) in suspects.items() if label not in names]

    def floats(some: Table) -> Floats:
        labelled = [row for row in summaries if row < some.cells.height]
        numbers = _floats(_on_trial(some, choice), choice.values[0], labelled, read).copy()
        numbers[labelled] = np.nan
        return numbers

    height = table.cells.height
    if height <= FEWEST_ADDED:
        return []
    top = replace(
        table, cells=table.cells[: 2 * LONGEST_RUN], locations=table.locations[: 2 * LONGEST_RUN]
    )
    try:
        numbers = floats(top)
    except InputError:  # the whole column may settle it, or else refuses it
        return []
    rows, is_proven = subtotals(numbers)
    if rows and len(numbers) < height:
        rows, is_proven = subtotals(numbers := floats(table))
    if not rows and len(numbers) == height:
        rows, is_proven = subtotals(numbers[::-1])
        rows = [height - 1 - row for row in reversed(rows)] * is_proven
    for row in rows[:1]:
        first = Suspect(
            table.location(row), _text_at(table, totals, choice, row), 0, "", numbers[:1]
        )
        if not is_proven:
            totals.is_kept(first, "the total of the rows above")
        totals.announce(first)
    return rows


def _text_at(table: Table, totals: Totals, choice: Choice, row: int) -> str:
    shown = (i for i in sorted({*totals.label_columns, *choice.values}) if str(i) in table.cells)
    return " ".join(_label_at(table, i, row).removesuffix(TYPED) for i in shown).strip()


def _label_at(table: Table, column: int, row: int) -> str:
    cell = table.cells.item(row, str(column))
    return "" if cell is None else str(cell).strip()


def _end_of_values(table: Table, choice: Choice) -> int:
    """Where the rows stop that are not empty in the columns of values."""
    height = table.cells.height
    rows = range(height, max(0, height - MOST_FOOTERS), -1)
    return next((r for r in rows if any(_label_at(table, i, r - 1) for i in choice.values)), height)


def suspects_in(table: Table, totals: Totals, choice: Choice) -> dict[int, tuple[int, str]]:
    """The column and the label of each row that may be a total, in order."""
    found: dict[int, tuple[int, str]] = {}
    for column in totals.label_columns:
        if (cells := table.cells.get_column(str(column), default=None)) is None:
            continue
        if cells.dtype not in (pl.String, pl.Categorical):
            if not (cells.dtype.is_numeric() or cells.dtype.is_temporal()):
                continue
            rows = cells.is_null().arg_true()
        else:
            rows = _rows_with_words(cells.cast(pl.String), choice.kind(column) is Kind.DATE)
        labels = cells.gather(rows).cast(pl.String).fill_null("").str.strip_chars()
        signed = [label for label in labels.unique() if totals.sign_of(column, label)]
        is_signed = labels.is_in(signed)
        pairs = zip(rows.filter(is_signed), labels.filter(is_signed), strict=True)
        for row, label in pairs:
            own = column, label
            found[row] = totals.likeliest([found[row], own]) if row in found else own
    return dict(sorted(found.items()))


def _rows_with_words(cells: pl.Series, has_dates: bool) -> pl.Series:
    """Those that may have a `Sign`: the last ones, empty ones, and those with its words."""
    height, usual = len(cells), len(cells[0] or "")
    footers = pl.int_range(
        max(0, height - MOST_FOOTERS), height, dtype=pl.get_index_type(), eager=True
    )
    rows = None
    if has_dates and usual > _LONGEST_LABEL and kind_of(cells[0]).is_data:
        # Lengths are far quicker to compare than texts are to search.
        rows = (cells.str.len_bytes() != usual).fill_null(True).arg_true()
        cells = cells.gather(rows)
    found = (has_total_words(cells) | (cells < "!")).fill_null(True).arg_true()
    return pl.concat([found if rows is None else rows.gather(found), footers]).unique()


def _may_add_up(table: Table, choice: Choice, end: int) -> bool:
    """A quick test: the first or the last row has to be larger than the few that are next to it."""

    def size(column: int, row: int) -> tuple[float, float]:
        """The least and the most that a cell can mean."""
        numeral = scan_number(_label_at(table, column, row))
        sizes = [abs(float(x)) for x in numeral.readings.values()] if numeral else [0.0]
        return min(sizes), max(sizes)

    if end <= FEWEST_ADDED:
        return False
    between = range(1, end - 1, end // MOST_FOOTERS + 1)
    for column in choice.values:
        most = max(size(column, 0)[1], size(column, end - 1)[1])
        if choice.kind(column) not in NUMERIC or most > 0.99 * sum(
            size(column, r)[0] for r in between
        ):
            return True
    return False


def _numbers(table: Table, choice: Choice, suspects: list[int], read: Read, is_all: bool) -> Floats:
    """The values, and if `is_all` the other columns of numbers after them. Gaps are NaN."""
    columns = [
        _floats(_on_trial(table, choice), column, suspects, read) for column in choice.values
    ]
    for column in map(int, table.cells.columns if is_all else []):
        with suppress(InputError):
            if column and column not in choice.values and choice.kind(column) in NUMERIC:
                columns.append(_floats(table.strict(), column, suspects, read))
    return np.column_stack(columns)


def _on_trial(table: Table, choice: Choice) -> Table:
    """A bad value is a gap for now, if its row may yet be left out."""
    return table.on_trial(skips=choice.settings.skip_bad_lines or choice.settings.selects)


def _floats(table: Table, column: int, suspects: list[int], read: Read) -> Floats:
    def floats(some: Table) -> Floats:
        cells = read(some, column)
        if cells.dtype in (pl.Date, pl.Datetime):  # they have no sum
            return np.full(len(cells), np.nan)
        numbers = cells.dt.total_seconds(fractional=True) if cells.dtype == pl.Duration else cells
        return numbers.cast(pl.Float64).to_numpy()

    with suppress(InputError):
        return floats(table.strict())
    # A total may be spelled unlike the other cells, as with its unit.
    numbers, is_data = np.full(table.cells.height, np.nan), np.ones(table.cells.height, bool)
    is_data[suspects] = False
    numbers[is_data] = floats(table.without(suspects))
    for row in suspects:
        with suppress(InputError):
            numbers[row] = parse_number(_label_at(table, column, row))[0]
    return numbers
