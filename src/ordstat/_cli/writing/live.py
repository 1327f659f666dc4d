"""Writing answers one row at a time."""

import csv
import io
import sys
from pathlib import Path
from typing import Any

from ordstat._cli.messages import printable
from ordstat._cli.writing.cells import distinct, inert, shown

_NARROWEST = 10


class LiveWriter:
    """Aligned columns on a terminal and CSV in a pipe. A file is written when the input ends."""

    def __init__(self, output: Path | None) -> None:
        self._output = output
        self._aligned = sys.stdout.isatty()
        self._names: list[str] = []
        self._widths: list[int] = []
        self._kept: list[list[Any]] = []
        self._pending = io.StringIO()
        self._csv = csv.writer(self._pending, lineterminator="\n")

    def start(self, names: list[str]) -> None:
        self._names = distinct(names)
        if not self._output and not self._aligned:
            self._csv.writerow(map(inert, self._names))

    def write(self, row: list[Any]) -> None:
        if self._output:
            self._kept.append(row)
        elif self._aligned:
            self._write_aligned([printable(shown(cell)) for cell in row])
        else:
            self._csv.writerow(inert(cell) if isinstance(cell, str) else cell for cell in row)

    def flush(self) -> None:
        encoding = sys.stdout.encoding if self._aligned else "utf-8"
        text = self._pending.getvalue()
        self._pending.seek(0)
        self._pending.truncate()
        sys.stdout.buffer.write(text.encode(encoding, "replace"))
        sys.stdout.buffer.flush()

    def finish(self) -> None:
        if self._output:
            from ordstat._cli.writing.tables import from_cells, write_table

            cells = ([row[i] for row in self._kept] for i in range(len(self._names)))
            write_table(list(map(from_cells, self._names, cells)), self._output)

    def _write_aligned(self, cells: list[str]) -> None:
        if not self._widths:
            names = [printable(name) for name in self._names]
            self._widths = [
                max(_NARROWEST, len(a), len(b)) for a, b in zip(names, cells, strict=True)
            ]
            self._write_aligned(names)
        self._pending.write("  ".join(map(str.rjust, cells, self._widths)) + "\n")
