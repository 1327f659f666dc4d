"""Logs that --pattern cuts up.

Polars cuts up the lines that the pattern's `one_pass` form matches, and Python searches the others.
Together they give the same rows as ``matching_rows``.
"""

import re
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import polars as pl

from ordstat._cli.messages import Tally
from ordstat._cli.reading.files.source import Source
from ordstat._cli.reading.summaries.totals import Origin
from ordstat._cli.reading.table import Choose, Table, convert
from ordstat._cli.reading.text.body import matching_rows
from ordstat._cli.reading.text.gathering import Bulk, gather, lines_of
from ordstat._cli.reading.text.one_pass import one_pass


class Unmatched(NamedTuple):
    """The lines of a block in which the pattern is not found, other than blank ones."""

    first: list[tuple[int, str]]  # after its number, if there is one
    lines: int

    def add_to(self, tally: Tally, pattern: re.Pattern[str]) -> None:
        list(matching_rows(self.first, pattern, tally))
        tally.count += self.lines - len(self.first)


def read_log(source: Source, pattern: re.Pattern[str], choose: Choose | None) -> Table:
    tally = Tally(source.name, "left out")

    def in_bulk(block: bytes, lines: range, names: list[str]) -> Bulk:
        return partial(finish, *_in_one_pass(pattern, block, lines, names))

    def finish(found: pl.DataFrame, missed: pl.DataFrame) -> pl.DataFrame:
        cells, unmatched = _with_searched(pattern, found, missed)
        unmatched.add_to(tally, pattern)
        return cells

    by_line = partial(matching_rows, pattern=pattern, unmatched=tally)
    table = Table(source.name, list(pattern.groupindex), origin=Origin.LOG)
    table = gather(table, source, choose, by_line, in_bulk)
    if table.cells.is_empty():
        tally.refuse_all()
    tally.report()
    return table


def read_block(
    pattern: re.Pattern[str], block: bytes, lines: range, names: list[str]
) -> tuple[pl.DataFrame, Unmatched]:
    """The named columns of the lines that match, with their numbers as "line", and the rest."""
    return _with_searched(pattern, *_in_one_pass(pattern, block, lines, names))


def _groups(pattern: re.Pattern[str], names: list[str]) -> dict[str, int]:
    return {name: list(pattern.groupindex.values())[int(name)] for name in names}


def _in_one_pass(
    pattern: re.Pattern[str], block: bytes, lines: range, names: list[str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The cells of the lines that Polars can match, and the lines that it cannot."""
    rows, groups = lines_of(block).with_row_index("line", lines.start), _groups(pattern, names)
    captures = rows.select(g0=pl.repeat(None, len(rows)))
    with suppress(pl.exceptions.ComputeError, RecursionError):  # the pattern is too large
        regex = one_pass(pattern, tuple(groups.values()))
        captures = convert(rows["text"], pl.first().str.extract_groups(regex)).struct.unnest()
    is_found = captures["g0"].is_not_null()
    cells = {name: pl.coalesce(f"^g{group}$", pl.lit("")) for name, group in groups.items()}
    return captures.select(rows["line"], **cells).filter(is_found), rows.filter(~is_found)


def _with_searched(
    pattern: re.Pattern[str], cut: pl.DataFrame, rows: pl.DataFrame
) -> tuple[pl.DataFrame, Unmatched]:
    """The cells that are `cut` already, and those that Python finds in the other `rows`."""
    if rows.is_empty():
        return cut, Unmatched([], 0)
    texts, groups = rows["text"].to_list(), _groups(pattern, cut.columns[1:])
    matches = list(map(pattern.search, texts))
    is_found, found = pl.Series(list(map(bool, matches))), list(filter(None, matches))
    cells = {name: [match[group] or "" for match in found] for name, group in groups.items()}
    frame = pl.DataFrame(cells, dict.fromkeys(cells, pl.String))
    left_out = [i for i in (~is_found).arg_true().to_list() if texts[i].strip()]
    unmatched = Unmatched([rows.row(i) for i in left_out[:1]], len(left_out))
    frame.insert_column(0, rows["line"].filter(is_found))
    return cut.merge_sorted(frame, "line"), unmatched
