"""Filling a table from the blocks of a text."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

import polars as pl

from ordstat._cli.reading.body import Block, Cells, numbered, walk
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

    def kept() -> list[str]:
        if len(frames) == 2 and not unread:
            unread.update(replace(table, cells=frames[0]).unneeded(choose))
        return [str(i) for i in range(len(table.titles)) if i not in unread]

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
        frames.extend([] if cells is None else [cells[[*kept(), "line"]]])
        return cells is not None

    with ThreadPoolExecutor(2) as pool:
        walk(started(), start, take_block, by_line, lambda r: frames.append(frame_of(r, kept())))
    if not frames:
        return table
    cells = pl.DataFrame([stacked([f[name] for f in frames]) for name in frames[-1].columns])
    return replace(table, cells=cells.drop("line"), locations=cells["line"], unread=unread)


def frame_of(rows: list[Cells], names: list[str]) -> pl.DataFrame:
    columns = {name: [cells[at] for _, cells in rows] for name in names for at in [int(name)]}
    lines = pl.Series("line", [line for line, _ in rows], pl.get_index_type())
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.String)).hstack([lines])
