"""Writing answers as they come."""

import csv
import io
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ordstat._cli.messages import printable
from ordstat._cli.reading.moments import Moment
from ordstat._cli.reading.numbers import INT64
from ordstat._cli.writing.cells import by_distinct, distinct, inert, shown, time_texts
from ordstat._cli.writing.files import standard_output

_NARROWEST = 10


class TimeCells(NamedTuple):
    """The arguments of `time_texts`, with None for a missing time."""

    times: list[Any]
    like: Moment
    zone: str | None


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
            self._print([",".join(map(_csv_text, self._names))])

    def write(self, columns: list[Cells]) -> None:
        if self._output:
            self._kept.append(columns)
        elif self._aligned:
            rows = list(zip(*map(_for_a_person, columns), strict=True))
            if not self._widths:
                rows.insert(0, tuple(map(printable, self._names)))
                self._widths = [
                    max(_NARROWEST, *map(len, both)) for both in zip(*rows[:2], strict=True)
                ]
            self._print(["  ".join(map(str.rjust, row, self._widths)) for row in rows])
        else:
            self._print(list(map(",".join, zip(*map(_for_csv, columns), strict=True))))

    def finish(self) -> None:
        if self._output:
            from ordstat._cli.writing.tables import write_table

            parts = ([columns[i] for columns in self._kept] for i in range(len(self._names)))
            write_table(list(map(_as_series, self._names, parts)), self._output)

    def _print(self, lines: list[str]) -> None:
        stream = standard_output()
        encoding = stream.encoding if self._aligned else "utf-8"
        stream.buffer.write("\n".join([*lines, ""]).encode(encoding, "replace"))
        stream.buffer.flush()


def _with_gaps(cells: list[Any]) -> list[Any]:
    """None for each of the library's gaps."""
    return [None if cell is np.ma.masked or cell != cell else cell for cell in cells]


def _times(cells: TimeCells) -> list[str]:
    if None not in cells.times:
        return time_texts(*cells)
    known = [time for time in cells.times if time is not None]
    texts = iter(time_texts(known, cells.like, cells.zone) if known else [])
    return ["" if time is None else next(texts) for time in cells.times]


def _for_a_person(cells: Cells) -> list[str]:
    if isinstance(cells, TimeCells):
        return _times(cells)
    return [printable(shown(cell)) for cell in _with_gaps(cells)]


def _for_csv(cells: Cells) -> list[str]:
    if isinstance(cells, TimeCells):
        return _times(cells)
    types = set(map(type, cells)) - {type(None)}
    if types == {str}:
        texts = {label: _csv_text(label) if label else "" for label in set(cells)}
        return list(map(texts.__getitem__, cells))
    if types <= {float, np.float64}:
        bits = np.array(cells, np.float64).view(np.int64)  # so that -0.0 is not 0.0
        return list(
            by_distinct(bits, lambda b: [repr(x) if x == x else "" for x in b.view(float).tolist()])
        )
    return ["" if cell is None else str(cell) for cell in _with_gaps(cells)]


def _csv_text(text: str) -> str:
    line = io.StringIO()
    csv.writer(line).writerow([inert(text)])
    return line.getvalue().removesuffix("\r\n")


def _as_series(name: str, parts: list[Cells]) -> Any:
    import polars as pl

    from ordstat._cli.writing.tables import from_cells

    if not parts or not isinstance(parts[0], TimeCells):
        return from_cells(name, _with_gaps([cell for part in parts for cell in part]))
    _, like, zone = parts[-1]
    times = [time for part in parts for time in part[0]]
    is_fine = any(t and t % 1000 for t in times) and all(t is None or t in INT64 for t in times)
    ticks = pl.Series(name, times if is_fine else [t and t // 1000 for t in times], pl.Int64)
    unit: Any = "ns" if is_fine else "us"
    return ticks.cast(
        pl.Datetime(unit, zone or ("UTC" if like.zoned else None))
        if like.dated
        else pl.Duration(unit)
    )
