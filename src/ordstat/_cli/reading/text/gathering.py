"""Filling a table from the blocks of a text."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from ordstat._cli.messages import InputError
from ordstat._cli.reading.files.source import Source
from ordstat._cli.reading.table import Choose, Table, stacked
from ordstat._cli.reading.text.body import Block, Cells, numbered, walk
from ordstat._cli.reading.text.compacting import Compactor
from ordstat._cli.reading.text.rows import Lines

Bulk = pl.DataFrame | Callable[[], pl.DataFrame] | None

_BLOCKS_AHEAD = 4  # enough to keep the other threads busy while this one compacts
_FIRST_BLOCKS = 2
_ROWS_AT_ONCE = 100_000  # that are compacted, since each step has a cost of its own


def gather(
    table: Table,
    source: Source,
    choose: Choose | None,
    by_line: Callable[[Lines], Iterator[Cells]],
    in_bulk: Callable[[bytes, range, list[str]], Bulk] = lambda *_: None,
    start: int = 1,
) -> Table:
    """Fill an empty `table` from line `start` on. Soon, only the needed columns are kept.

    `in_bulk` gives at least the named columns of a block, and its line numbers as "line".
    It runs on other threads. Work that Ctrl-C has to stop, it returns as a function.
    """
    filling = _Filling(table, choose)
    kept, ahead = filling.kept, dict[range, Future[Bulk]]()

    def started() -> Iterator[Block]:
        """Two blocks are cut up at once, since a part of that work takes only one core."""
        waiting: list[Block] = []
        for block, lines in numbered(source.blocks()):
            if lines.start >= start:  # a block with the header in it is cut short first
                ahead[lines] = pool.submit(in_bulk, block, lines, kept())
            waiting.append((block, lines))
            yield from [waiting.pop(0)] if len(waiting) > _BLOCKS_AHEAD else []
        yield from waiting

    def take_block(block: bytes, lines: range) -> bool:
        cells = ahead.pop(lines).result() if lines in ahead else in_bulk(block, lines, kept())
        if cells is not None:
            filling.add(cells() if callable(cells) else cells)
        return cells is not None

    with ThreadPoolExecutor(2) as pool:
        walk(started(), start, take_block, by_line, lambda r: filling.add(frame_of(r, kept())))
    return filling.table()


def lines_of(block: bytes) -> pl.DataFrame:
    """One column, "text"."""
    return pl.read_csv(
        b"\n" + block, skip_lines=1,  # or Polars takes x^ and its like for the start of zlib data
        has_header=False, separator="\n", quote_char=None, schema={"text": pl.String},
    ).fill_null("")  # fmt: skip


def frame_of(rows: list[Cells], names: list[str]) -> pl.DataFrame:
    columns = {name: [cells[at] for _, cells in rows] for name in names for at in [int(name)]}
    lines = pl.Series("line", [line for line, _ in rows], pl.get_index_type())
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.String)).hstack([lines])


def _short(lines: pl.Series) -> pl.Series | range:
    numbers = lines.to_numpy()
    is_unbroken = len(lines) and lines[-1] - lines[0] == len(lines) - 1
    is_unbroken = is_unbroken and (numbers[:-1] < numbers[1:]).all()
    return range(lines[0], lines[-1] + 1) if is_unbroken else lines


class _Filling:
    """The first blocks show which columns are needed, and how they can be compacted."""

    def __init__(self, table: Table, choose: Choose | None) -> None:
        self._table, self._choose = table, choose
        self._piles: dict[str, _Pile] = {}
        self._compactor: Compactor | None = None
        self._waiting: list[pl.DataFrame] = []
        self._count = 0  # of blocks

    def kept(self) -> list[str]:
        return [str(i) for i in range(len(self._table.titles)) if i not in self._table.unread]

    def add(self, cells: pl.DataFrame) -> None:
        if self._count == _FIRST_BLOCKS and self._choose:
            top = self.table()
            unread = top.unread or top.unneeded(self._choose)
            self._table, self._piles = replace(self._table, unread=unread), {}
            with suppress(InputError):  # the later rows may settle it
                if (choice := self._choose(top.titles, top.sample)).may_compact:
                    self._compactor = Compactor(replace(top, unread=unread), choice)
            lines = pl.Series(top.locations, dtype=pl.get_index_type())
            self._waiting = [top.cells.with_columns(line=lines)]
        self._waiting.append(cells[[*self.kept(), "line"]])
        self._count += 1
        if sum(map(len, self._waiting)) >= _ROWS_AT_ONCE:
            self._pile()

    def table(self) -> Table:
        self._pile()
        if not self._piles:
            return self._table
        cells = pl.DataFrame({name: pile.whole() for name, pile in self._piles.items()})
        table = replace(self._table, cells=cells.drop("line"), locations=_short(cells["line"]))
        if self._compactor:
            return replace(table, written=self._compactor.samples, offsets=self._compactor.offsets)
        return table

    def _pile(self) -> None:
        blocks, self._waiting = self._waiting, []
        if not blocks:
            return
        names = [*self.kept(), "line"]
        cells = pl.DataFrame({name: stacked([block[name] for block in blocks]) for name in names})
        for column in self._compactor.compact(cells) if self._compactor else cells:
            self._piles.setdefault(column.name, _Pile()).add(column)


class _Pile:
    """A column that grows. Numbers and times go into one buffer, which spares a copy at the end."""

    def __init__(self) -> None:
        self._parts: list[pl.Series] = []
        self._buffer, self._gaps = bytearray(), list[pl.Series]()
        self._like = pl.Series()

    def add(self, cells: pl.Series) -> None:
        if cells.dtype != self._like.dtype:
            self._close()
        if cells.dtype.is_numeric() or cells.dtype.is_temporal():
            self._buffer += cells.to_physical().fill_null(0).to_numpy().data
            self._gaps.append(cells.is_null())
            self._like = cells.clear()
        else:
            self._parts.append(cells)

    def whole(self) -> pl.Series:
        self._close()
        return stacked(self._parts)

    def _close(self) -> None:
        if self._gaps:
            numbers = np.frombuffer(self._buffer, self._like.to_physical().to_numpy().dtype)
            cells, gaps = pl.Series(numbers).cast(self._like.dtype), pl.concat(self._gaps)
            self._parts.append(cells.set(gaps, None) if gaps.any() else cells)
            self._buffer, self._gaps = bytearray(), []
