"""Writing answers as they come."""

import json
import math
import sys
from pathlib import Path
from typing import IO, Any

import numpy as np

from ordstat._cli.messages import printable
from ordstat._cli.reading.arriving import live_text
from ordstat._cli.reading.temporal.moments import DAY, is_offset
from ordstat._cli.writing.cells import (
    NO_INFINITY,
    Cells,
    TimeCells,
    csv_field,
    csv_header,
    distinct,
    height_of,
    shown,
    with_gaps,
)
from ordstat._cli.writing.files import (
    SEPARATORS,
    format_of,
    name_column,
    naming_failure,
    replacing,
    standard_output,
)
from ordstat._storage.replacing import is_special

_NARROWEST = 10


def live_writer(output: Path | None) -> "LiveWriter":
    if output is None:
        return _Aligned() if standard_output().isatty() else LiveWriter("csv")
    if format_of(output) == "parquet":
        from ordstat._cli.writing.live_parquet import ParquetFile

        return ParquetFile(output)
    return _TextFile(output)


class LiveWriter:
    """Lines of text on standard output. Its subclasses write elsewhere."""

    path: Path | None = None

    def __init__(self, form: str) -> None:
        self._form, self._names = form, list[str]()

    def start(self, names: list[str], chosen: str | None) -> None:
        """`chosen` is as in `name_column`."""
        self._names = distinct(names)
        name_column(chosen, self.path)
        self._begin()

    def write(self, columns: list[Cells]) -> None:
        """Some rows, column by column."""
        if self._form not in SEPARATORS and (rows := _rows_before_infinity(columns)) is not None:
            self.write([_head(cells, rows) for cells in columns])
            raise ValueError(NO_INFINITY)
        self._put(self._in_bulk(columns) or self._by_line(columns).encode(errors="replace"))

    def close(self) -> None:
        """However the stream has ended."""

    def _begin(self) -> None:
        if self._form in SEPARATORS:
            self._put(csv_header(self._names, SEPARATORS[self._form]))

    def _put(self, lines: bytes) -> None:
        sys.stdout.buffer.write(lines)
        sys.stdout.buffer.flush()

    def _by_line(self, columns: list[Cells]) -> str:
        if separator := SEPARATORS.get(self._form):
            fields = ([_field(cell, separator) for cell in row] for row in _rows(columns))
            return "".join(separator.join(row) + "\n" for row in fields)
        records = (
            dict(zip(self._names, map(_in_json, row), strict=True)) for row in _rows(columns)
        )
        return "".join(
            json.dumps(r, ensure_ascii=False, separators=(",", ":")) + "\n" for r in records
        )

    def _in_bulk(self, columns: list[Cells]) -> bytes | None:
        """Many rows through Polars, if that has read them and each column has one type."""
        if height_of(columns) < live_text.FEWEST_IN_BULK or "polars" not in sys.modules:
            return None
        import polars as pl

        from ordstat._cli.writing.tables import as_lines

        found = dict(zip(self._names, map(_of_one_type, columns), strict=True))
        is_whole = all(column is not None for column in found.values())
        return as_lines(pl.DataFrame(found), self._form) if is_whole else None


class _Aligned(LiveWriter):
    """Columns on a terminal."""

    def __init__(self) -> None:
        super().__init__("aligned")
        self._widths: list[int] = []

    def write(self, columns: list[Cells]) -> None:
        rows = [[printable(shown(cell)) for cell in row] for row in _rows(columns)]
        if not self._widths:
            rows.insert(0, list(map(printable, self._names)))
            self._widths = [
                max(_NARROWEST, *map(len, both)) for both in zip(*rows[:2], strict=True)
            ]
        text = "".join("  ".join(map(str.rjust, row, self._widths)) + "\n" for row in rows)
        self._put(text.encode(sys.stdout.encoding, "replace"))


class _TextFile(LiveWriter):
    """It takes the old file's place when the columns are known, and only ever has whole rows."""

    path: Path

    def __init__(self, path: Path) -> None:
        super().__init__(format_of(path))
        self.path = path
        self._stream: IO[bytes] | None = None
        self._is_terminal = False

    def write(self, columns: list[Cells]) -> None:
        if self._is_terminal:
            columns = [c if isinstance(c, TimeCells) else list(map(_harmless, c)) for c in columns]
        super().write(columns)

    def close(self) -> None:
        if self._stream:
            self._stream.close()

    def _begin(self) -> None:
        if not is_special(self.path):
            with replacing(self.path):
                pass
        with naming_failure(self.path):
            self._stream = self.path.open("ab", buffering=0)
        self._is_terminal = self._stream.isatty()
        if self._is_terminal:
            self._names = list(map(printable, self._names))
        super()._begin()

    def _put(self, lines: bytes) -> None:
        stream, rest = self._stream, memoryview(lines)
        with naming_failure(self.path):
            try:
                while stream and rest:
                    rest = rest[stream.write(rest) :]
            finally:
                if stream and rest and not is_special(self.path):  # the disk is full
                    stream.truncate(stream.tell() - len(lines) + len(rest))


def _rows(columns: list[Cells]) -> Any:
    return zip(
        *(c.texts() if isinstance(c, TimeCells) else with_gaps(c) for c in columns), strict=True
    )


def _rows_before_infinity(columns: list[Cells]) -> int | None:
    lists = (cells for cells in columns if not isinstance(cells, TimeCells))
    ends = -math.inf, math.inf
    return min((cells.index(end) for cells in lists for end in ends if end in cells), default=None)


def _head(cells: Cells, rows: int) -> Cells:
    return (
        cells._replace(times=cells.times[:rows]) if isinstance(cells, TimeCells) else cells[:rows]
    )


def _field(cell: Any, separator: str) -> str:
    return (
        csv_field(cell, separator) if isinstance(cell, str) else "" if cell is None else str(cell)
    )


def _harmless(cell: Any) -> Any:
    return printable(cell) if isinstance(cell, str) else cell


def _in_json(cell: Any) -> Any:
    return cell.item() if isinstance(cell, np.generic) else cell


def _of_one_type(cells: Cells) -> Any:
    """A Polars series, or None if the cells have several types."""
    import polars as pl

    from ordstat._cli.writing.tables import as_text, from_cells

    if isinstance(cells, TimeCells):
        if cells.like.length >= DAY:
            return pl.Series(cells.texts(), dtype=pl.String)
        return as_text(cells.series(), cells.zone) if is_offset(cells.zone) else cells.series()
    types = set(map(type, cells)) - {type(None), type(np.ma.masked)}
    if not types:
        return pl.Series([None] * len(cells), dtype=pl.String)
    if types <= {float, np.float64}:
        return pl.Series(np.fromiter(cells, np.float64, len(cells)), nan_to_null=True)
    if types in ({str}, {int}):
        return pl.Series(cells, dtype=pl.Int128 if int in types else pl.String)
    return from_cells("", with_gaps(cells)) if len(types) == 1 else None
