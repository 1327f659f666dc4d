"""The tables of several files as one."""

from bisect import bisect_right
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate

import polars as pl

from ordstat._cli.messages import BadLines, InputError
from ordstat._cli.reading.cells import NUMERIC
from ordstat._cli.reading.columns import Choice
from ordstat._cli.reading.numeric.number_column import read_measures
from ordstat._cli.reading.numeric.numbers import COMMA, POINT, proven_mark
from ordstat._cli.reading.table import Table, marked_as_typed, stacked
from ordstat._cli.reading.temporal.time_column import BulkTimes
from ordstat._cli.reading.temporal.time_reader import TimeReader
from ordstat._cli.reading.temporal.times import proven_order
from ordstat._cli.settings import Settings

Part = tuple[Table, Choice]
Pieces = list[tuple[Table, int]]  # of a column: one in each file


def joined(name: str, parts: list[Part], settings: Settings) -> Table:
    """The columns that are understood, in the places that they have in the first file."""
    (first, choice), tables = parts[0], [table for table, _ in parts]
    columns, offsets, written = {}, {}, {}
    for role, column in enumerate(choice.roles):
        own = [(table, other.roles[role]) for table, other in parts]
        if any(i in table.written for table, i in own):
            written[column] = [cell for table, i in own for cell in table.sample(i)]
            if any(table.column(i).dtype == pl.Datetime for table, i in own):
                own = _as_times(own, choice.time_reader(column, settings), choice.missing[column])
        columns[str(column)] = _one_column(own, choice, column)
        offsets[column] = _offsets_among(own)
    starts = [0, *accumulate(table.height for table in tables)]
    places = [replace(table, cells=pl.DataFrame()) for table in tables]

    def locate(row: int) -> str:
        part = bisect_right(starts, row) - 1
        return f"{places[part].location(row - starts[part])} of {places[part].name}"

    bad_lines = BadLines(name, are_skipped=settings.skip_bad_lines)
    for table in reversed(tables):
        bad_lines.count += table.bad_lines.count
        if first_bad := table.bad_lines.first:
            bad_lines.first = f"in {table.name}, {first_bad}"
    skipped = [
        table.is_skipped().arg_true() + start
        for table, start in zip(tables, starts, strict=False)
        if table.skipped
    ]
    return replace(
        first,
        name=name,
        cells=pl.DataFrame(columns),
        locations=range(starts[-1]),
        locate=locate,
        unread={i: first.sample(i) for i in range(len(first.titles)) if i not in choice.roles},
        written=written,
        offsets=offsets,
        is_typed=any(table.is_typed for table in tables),
        bad_lines=bad_lines,
        skipped=skipped,
    )


def carried_by(parts: list[Part]) -> list[pl.Series]:
    """The columns that only go into the output. A file that lacks one has gaps there."""
    found: list[dict[tuple[str, int], pl.Series]] = []
    for table, choice in parts:
        titles = table.titles
        found.append(
            {(titles[i], titles[:i].count(titles[i])): table.as_stored(i) for i in choice.kept}
        )
    columns = []
    for key, example in {key: cells for own in found for key, cells in own.items()}.items():
        pieces = [
            own.get(key, example.clear(t.height)) for own, (t, _) in zip(found, parts, strict=True)
        ]
        columns.append((stacked(pieces, are_labels=True) if pieces[1:] else example).alias(key[0]))
    return columns


def _one_column(own: Pieces, choice: Choice, column: int) -> pl.Series:
    found = [table.column(i) for table, i in own]
    marks = {proven_mark(table.sample(i)) for table, i in own}
    forms = {(t.suggests_commas, t.is_typed, t.column(i).dtype) for t, i in own}
    # A decimal mark says nothing of a file that has the other, or was saved in another way.
    is_mixed = COMMA in marks and (POINT in marks or len(forms) > 1)
    is_mixed |= len({table.suggests_commas for table, _ in own}) > 1
    if is_mixed and choice.kind(column) in NUMERIC and column not in choice.groups:
        found = [_with_points(*at, choice.missing[column], choice.settings.decimal) for at in own]
    return stacked(found, are_labels=column in choice.groups)


def _as_times(own: Pieces, reader: TimeReader, missing: list[str]) -> Pieces:
    """The text of short files as times, to go with those of long ones that were compacted."""
    orders = {proven_order(table.sample(i)): table.name for table, i in own if i in table.written}
    if (
        not reader.order
        and len(proven := [f"{o} in {file}" for o, file in orders.items() if o]) > 1
    ):
        raise InputError(f"the order of the dates is {', and '.join(proven)}")
    reader.settle_order(cell for table, i in own for cell in table.sample(i))

    def read(table: Table, column: int) -> Table:
        with suppress(InputError):  # it is refused with the whole column
            if table.column(column).dtype != pl.Datetime:
                reader.time, reader.offsets = reader.time._replace(columns=[column]), set()
                times = BulkTimes(table.strict(), missing, reader).as_written()
                offsets = (
                    {column: reader.offsets} if getattr(times.dtype, "time_zone", None) else {}
                )
                cells = table.cells.with_columns(times.alias(str(column)))
                return replace(table, cells=cells, offsets=offsets)
        return table

    return [(read(table, i), i) for table, i in own]


def _offsets_among(columns: Pieces) -> set[int]:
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


def _with_points(table: Table, column: int, missing: list[str], decimal: str | None) -> pl.Series:
    """A column whose decimal mark is its file's own, as numbers or as text that has none."""
    numbers, unit = read_measures(table, column, missing, decimal)
    return marked_as_typed(numbers.cast(pl.String)) + unit.name if unit.name else numbers
