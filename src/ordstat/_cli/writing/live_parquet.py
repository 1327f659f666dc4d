"""A stream's answers as Parquet.

A Parquet file is valid only with its footer, and a column's type may widen up to the last row. So
rows go to the disk in parts as they come, and the parts are joined when the stream ends.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from ordstat._cli.reading.table import stacked
from ordstat._cli.writing.cells import Cells, TimeCells, height_of, with_gaps
from ordstat._cli.writing.files import naming_failure, replacing
from ordstat._cli.writing.live import LiveWriter
from ordstat._cli.writing.tables import as_system_error, from_cells
from ordstat._storage.replacing import is_special

ROWS_IN_PART = 20_000


class ParquetFile(LiveWriter):
    path: Path

    def __init__(self, path: Path) -> None:
        super().__init__("parquet")
        self.path = path
        self._folder: TemporaryDirectory[str] | None = None
        self._parts: list[Path] = []
        self._waiting: list[list[Cells]] = []
        self._rows = 0  # that wait
        self._extremes: list[list[pl.Series]] = []  # of each column in each part

    def write(self, columns: list[Cells]) -> None:
        self._waiting.append(columns)
        self._rows += height_of(columns)
        if self._rows >= ROWS_IN_PART:
            self._store()

    def close(self) -> None:
        if self._folder is None:
            return
        with self._folder:
            if self._waiting or not self._parts:
                self._store()
            types = {
                name: _type_for(parts)
                for name, *parts in zip(self._names, *self._extremes, strict=True)
            }
            for part in self._parts:  # one at a time, since Polars would hold many in memory
                if pl.read_ipc_schema(part) != types:
                    self._save(pl.read_ipc(part.read_bytes()).cast(pl.Schema(types)), part)
            with replacing(self.path) as stream, as_system_error():
                rows = pl.scan_ipc(self._parts, glob=False)
                rows.sink_parquet(stream, row_group_size=ROWS_IN_PART * 5)

    def _begin(self) -> None:
        beside = None if is_special(self.path) else self.path.resolve().parent
        with naming_failure(self.path):
            self._folder = TemporaryDirectory(".part", ".ordstat-", beside)

    def _store(self) -> None:
        waiting, self._waiting, self._rows = self._waiting, [], 0
        columns = ([columns[i] for columns in waiting] for i in range(len(self._names)))
        table = pl.DataFrame(list(map(_as_series, self._names, columns)))
        part = Path(self._folder.name if self._folder else "", str(len(self._parts)))
        self._save(table, part)
        self._parts.append(part)
        self._extremes.append(list(map(_extremes, table)))

    def _save(self, table: pl.DataFrame, part: Path) -> None:
        with naming_failure(self.path), as_system_error(), part.open("wb") as stream:
            table.write_ipc(stream, compression="lz4")


def _extremes(cells: pl.Series) -> pl.Series:
    """A copy, since a slice would keep its whole column in memory."""
    physical = cells.to_physical()
    return pl.Series([physical.min(), physical.max()], dtype=physical.dtype).cast(cells.dtype)


def _type_for(parts: list[pl.Series]) -> pl.DataType:
    parts = [part for part in parts if part.count()] or parts[:1]
    if parts[0].dtype.is_temporal():  # only a part that needs nanoseconds has them
        return min(
            (part.dtype for part in parts), key=lambda t: getattr(t, "time_unit", "") != "ns"
        )
    return stacked(parts).dtype


def _as_series(name: str, parts: list[Cells]) -> pl.Series:
    if parts and isinstance(last := parts[-1], TimeCells):
        times = [time for part in parts for time in part[0]]
        return pl.Series(name, last._replace(times=times).series())
    return from_cells(name, with_gaps([cell for part in parts for cell in part]))
