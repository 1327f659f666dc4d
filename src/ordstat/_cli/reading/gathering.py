"""Filling a table from the blocks of a text."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import polars as pl

from ordstat._cli.messages import InputError
from ordstat._cli.reading.body import Block, Cells, numbered, walk
from ordstat._cli.reading.compacting import Compactor
from ordstat._cli.reading.rows import Lines
from ordstat._cli.reading.source import Source
from ordstat._cli.reading.table import Choose, Table, stacked


def gather(
    table: Table,
    source: Source,
    choose: Choose | None,
    by_line: Callable[[Lines], Iterator[Cells]],
    in_bulk: Callable[[bytes, range, list[str]], pl.DataFrame | None] = lambda *_: None,
    start: int = 1,
) -> Table:
    """Fill an empty `table` from line `start` on. Soon, only the needed columns are kept.

    `in_bulk` gives at least the named columns of a block, and its line numbers as "line".
    """
    frames: list[pl.DataFrame] = []
    unread, ahead = dict(table.unread), dict[range, Future[pl.DataFrame | None]]()
    compactor: Compactor | None = None

    def kept() -> list[str]:
        return [str(i) for i in range(len(table.titles)) if i not in unread]

    def add(cells: pl.DataFrame) -> None:
        nonlocal compactor
        if len(frames) == 2 and choose:
            top = _joined(table, frames)
            unread.update(unread or top.unneeded(choose))
            with suppress(InputError):  # the later rows may settle it
                if (choice := choose(top.titles, top.sample)).may_compact:
                    compactor = Compactor(replace(top, unread=unread), choice)
            frames[:] = map(compact, frames)
        frames.append(compact(cells))

    def compact(cells: pl.DataFrame) -> pl.DataFrame:
        cells = cells[[name for name in [*kept(), "line"] if name in cells]]
        return compactor.compact(cells) if compactor else cells

    def started() -> Iterator[Block]:
        """Two blocks are cut up at once, since a part of that work takes only one core."""
        waiting: list[Block] = []
        for block, lines in numbered(source.blocks()):
            if lines.start >= start:  # a block with the header in it is cut short first
                ahead[lines] = pool.submit(in_bulk, block, lines, kept())
            waiting.append((block, lines))
            yield from [waiting.pop(0)] if len(waiting) > 2 else []
        yield from waiting

    def take_block(block: bytes, lines: range) -> bool:
        cells = ahead.pop(lines).result() if lines in ahead else in_bulk(block, lines, kept())
        if cells is not None:
            add(cells[[*kept(), "line"]])
        return cells is not None

    with ThreadPoolExecutor(2) as pool:
        walk(started(), start, take_block, by_line, lambda r: add(frame_of(r, kept())))
    table = replace(_joined(table, frames), unread=unread) if frames else table
    if compactor:
        return replace(table, written=compactor.samples, offsets=compactor.offsets)
    return table


def _joined(table: Table, frames: list[pl.DataFrame]) -> Table:
    cells = pl.DataFrame([stacked([f[name] for f in frames]) for name in frames[-1].columns])
    return replace(table, cells=cells.drop("line"), locations=cells["line"])


def frame_of(rows: list[Cells], names: list[str]) -> pl.DataFrame:
    columns = {name: [cells[at] for _, cells in rows] for name in names for at in [int(name)]}
    lines = pl.Series("line", [line for line, _ in rows], pl.get_index_type())
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.String)).hstack([lines])
