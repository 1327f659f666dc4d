"""Writing answers as they come."""

import csv
import io
import sys
from pathlib import Path
from typing import Any

import numpy as np

from ordstat._cli.messages import printable
from ordstat._cli.reading import live
from ordstat._cli.reading.moments import DAY
from ordstat._cli.writing.cells import TimeCells, distinct, inert, shown
from ordstat._cli.writing.files import standard_output

_NARROWEST = 10


Cells = list[Any] | TimeCells


class LiveWriter:
    """Aligned columns on a terminal and CSV in a pipe. A file is written when the input ends."""

    def __init__(self, output: Path | None) -> None:
        self._output = output
        self._aligned = not output and standard_output().isatty()
        self._names: list[str] = []
        self._widths: list[int] = []
        self._kept: list[list[Cells]] = []

    def start(self, names: list[str]) -> None:
        self._names = distinct(names)
        if not self._output and not self._aligned:
            self.write([[name] for name in self._names])

    def write(self, columns: list[Cells]) -> None:
        """Some rows, column by column."""
        stream = sys.stdout
        if self._output:
            self._kept.append(columns)
            return
        if self._aligned:
            stream.buffer.write(self._as_aligned(columns).encode(stream.encoding, "replace"))
        elif not _write_in_bulk(columns):
            text = io.StringIO()
            rows = ([inert(c) if isinstance(c, str) else c for c in row] for row in _rows(columns))
            csv.writer(text, lineterminator="\n").writerows(rows)
            stream.buffer.write(text.getvalue().encode("utf-8", "replace"))
        stream.buffer.flush()

    def finish(self) -> None:
        if self._output:
            from ordstat._cli.writing.tables import write_table

            parts = ([columns[i] for columns in self._kept] for i in range(len(self._names)))
            write_table(list(map(_as_series, self._names, parts)), self._output)

    def _as_aligned(self, columns: list[Cells]) -> str:
        rows = [[printable(shown(cell)) for cell in row] for row in _rows(columns)]
        if not self._widths:
            rows.insert(0, list(map(printable, self._names)))
            self._widths = [
                max(_NARROWEST, *map(len, both)) for both in zip(*rows[:2], strict=True)
            ]
        return "".join("  ".join(map(str.rjust, row, self._widths)) + "\n" for row in rows)


def _with_gaps(cells: list[Any]) -> list[Any]:
    """None for each of the library's gaps."""
    return [None if cell is np.ma.masked or cell != cell else cell for cell in cells]


def _rows(columns: list[Cells]) -> Any:
    return zip(
        *(c.texts() if isinstance(c, TimeCells) else _with_gaps(c) for c in columns), strict=True
    )


def _write_in_bulk(columns: list[Cells]) -> bool:
    """Many rows as CSV through Polars, if that has read them and each column has one type."""
    first = columns[0].times if isinstance(columns[0], TimeCells) else columns[0]
    if len(first) < live.FEWEST_IN_BULK or "polars" not in sys.modules:
        return False
    from ordstat._cli.writing.tables import write_rows

    found = list(map(_of_one_type, columns))
    if is_whole := all(column is not None for column in found):
        write_rows(found, sys.stdout.buffer)
    return is_whole


def _of_one_type(cells: Cells) -> Any:
    """A Polars series, or None if the cells have several types."""
    import polars as pl

    if isinstance(cells, TimeCells):
        are_days = cells.like.length >= DAY
        return pl.Series(cells.texts(), dtype=pl.String) if are_days else cells.series()
    types = set(map(type, cells)) - {type(None), type(np.ma.masked)}
    if not types:
        return pl.Series([None] * len(cells), dtype=pl.String)
    if types <= {float, np.float64}:
        return pl.Series(np.fromiter(cells, np.float64, len(cells)), nan_to_null=True)
    if types in ({str}, {int}):
        return pl.Series(cells, dtype=pl.Int128 if int in types else pl.String)
    return _as_series("", [cells]) if len(types) == 1 else None


def _as_series(name: str, parts: list[Cells]) -> Any:
    from ordstat._cli.writing.tables import from_cells

    if parts and isinstance(last := parts[-1], TimeCells):
        times = [time for part in parts for time in part[0]]
        return last._replace(times=times).series().alias(name)
    return from_cells(name, _with_gaps([cell for part in parts for cell in part]))
