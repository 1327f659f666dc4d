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
from ordstat._cli.reading.body import matching_rows
from ordstat._cli.reading.gathering import gather
from ordstat._cli.reading.one_pass import one_pass
from ordstat._cli.reading.source import Source
from ordstat._cli.reading.table import Choose, Table, convert
from ordstat._cli.reading.totals import Origin


class Unmatched(NamedTuple):
    """The lines of a block in which the pattern is not found, other than blank ones."""

    first: list[tuple[int, str]]  # after its number, if there is one
    lines: int

    def add_to(self, tally: Tally, pattern: re.Pattern[str]) -> None:
        list(matching_rows(self.first, pattern, tally))
        tally.count += self.lines - len(self.first)


def read_log(source: Source, pattern: re.Pattern[str], choose: Choose | None) -> Table:
    tally = Tally(source.name, "left out")

    def in_bulk(block: bytes, lines: range, names: list[str]) -> pl.DataFrame:
        cells, unmatched = read_block(pattern, block, lines, names)
        unmatched.add_to(tally, pattern)
        return cells

    by_line = partial(matching_rows, pattern=pattern, unmatched=tally)
    table = Table(source.name, list(pattern.groupindex), origin=Origin.LOG)
    table = gather(table, source, choose, by_line, in_bulk, reads_ahead=False)
    if table.cells.is_empty():
        tally.refuse_all()
    tally.report()
    return table


def read_block(
    pattern: re.Pattern[str], block: bytes, lines: range, names: list[str]
) -> tuple[pl.DataFrame, Unmatched]:
    """The named columns of the lines that match, with their numbers as "line", and the rest."""
    groups = {name: list(pattern.groupindex.values())[int(name)] for name in names}
    texts = pl.Series("text", [block[:-1]]).cast(pl.String).str.split("\n").explode()
    rows = texts.to_frame().with_row_index("line", lines.start)
    found, missed = _in_one_pass(pattern, rows, groups)
    if missed.is_empty():
        return found, Unmatched([], 0)
    others, unmatched = _searched(pattern, missed, groups)
    return found.merge_sorted(others, "line"), unmatched


def _in_one_pass(
    pattern: re.Pattern[str], rows: pl.DataFrame, groups: dict[str, int]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The cells of the rows that Polars can match, and the rows that it cannot."""
    captures = rows.select(g0=pl.repeat(None, len(rows)))
    with suppress(pl.exceptions.ComputeError, RecursionError):  # the pattern is too large
        regex = one_pass(pattern, tuple(groups.values()))
        captures = convert(rows["text"], pl.first().str.extract_groups(regex)).struct.unnest()
    is_found = captures["g0"].is_not_null()
    cells = {name: pl.coalesce(f"^g{group}$", pl.lit("")) for name, group in groups.items()}
    return captures.select(rows["line"], **cells).filter(is_found), rows.filter(~is_found)


def _searched(
    pattern: re.Pattern[str], rows: pl.DataFrame, groups: dict[str, int]
) -> tuple[pl.DataFrame, Unmatched]:
    texts = rows["text"].to_list()
    matches = list(map(pattern.search, texts))
    is_found, found = pl.Series(list(map(bool, matches))), list(filter(None, matches))
    cells = {name: [match[group] or "" for match in found] for name, group in groups.items()}
    frame = pl.DataFrame(cells, dict.fromkeys(cells, pl.String))
    left_out = [i for i in (~is_found).arg_true().to_list() if texts[i].strip()]
    unmatched = Unmatched([rows.row(i) for i in left_out[:1]], len(left_out))
    return frame.insert_column(0, rows["line"].filter(is_found)), unmatched
