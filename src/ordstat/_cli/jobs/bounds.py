"""The ends of many ranges as arrays.

``parse_bounds`` holds the rules. It reads one end of each spelling and Polars the others, and it
words the refusal of any range that the arrays show to be wrong.
"""

from dataclasses import replace
from itertools import count

import numpy as np
import polars as pl

from ordstat._cli.jobs.range_file import Written
from ordstat._cli.reading.numeric.numbers import COMMA, INT64
from ordstat._cli.reading.selecting.range_text import Range, parse_bounds
from ordstat._cli.reading.selecting.stretch import End
from ordstat._cli.reading.temporal.moments import TIME_UNITS, Moment
from ordstat._cli.reading.temporal.time_column import NANOSECONDS, ROUNDS, Unit, spelled_alike
from ordstat._cli.reading.temporal.times import NUMERIC_DATE, proven_order
from ordstat._cli.settings import Settings


class Bounds:
    """Each array has the first ends in one row, and the last ones in another."""

    def __init__(self, written: Written, settings: Settings) -> None:
        self._written = written
        self.count = len(written.firsts)
        texts = pl.concat([written.firsts, written.lasts])
        dates = texts.str.extract(NUMERIC_DATE, 0).drop_nulls().unique(maintain_order=True)
        self._settings = replace(settings, date_order=settings.date_order or proven_order(dates))
        self.values = np.zeros((2, self.count), object)  # numbers, or nanoseconds
        self.lengths = np.zeros((2, self.count), np.int64)  # of times: a date is its whole day
        self.kinds = np.zeros((2, self.count), np.int8)
        self._read(texts)
        (first, last), (first_kind, last_kind) = self.values, self.kinds
        is_backwards = first > last + np.maximum(self.lengths[1] - 1, 0).astype(object)
        is_mixed = (first_kind == End.NUMBER) != (last_kind == End.NUMBER)
        for row in np.flatnonzero((is_backwards | is_mixed) & self.kinds.all(axis=0)).tolist():
            self.one(row)

    @property
    def are_timed(self) -> np.ndarray:
        return np.asarray((self.kinds > End.NUMBER).any(axis=0))

    def one(self, row: int) -> Range:
        ends = self._written.firsts[row], self._written.lasts[row]
        return parse_bounds(*ends, self._written.location(row), self._settings)

    def _read(self, texts: pl.Series) -> None:
        values, lengths, kinds = (a.reshape(-1) for a in (self.values, self.lengths, self.kinds))
        rows = (texts != "").arg_true()

        def put(found: pl.Series, kind: End, length: int = 0, scale: int = 1) -> pl.Series:
            """Take what was `found` for the rows that are left, and say which are left then."""
            known = rows.filter(found.is_not_null()).to_numpy()
            values[known] = found.drop_nulls().to_numpy().astype(object) * scale
            lengths[known], kinds[known] = length, kind
            return rows.filter(found.is_null())

        rows = put(texts.gather(rows).cast(pl.Int64, strict=False), End.NUMBER)
        if self._settings.decimal != COMMA:
            decimals = texts.gather(rows).str.extract(r"^-?[0-9]{1,15}\.[0-9]+$", 0)
            rows = put(decimals.cast(pl.Float64), End.NUMBER)
        for attempt in count():
            for end_number in rows.head(1) if attempt < ROUNDS else rows:
                side, row = divmod(end_number, self.count)
                end = getattr(self.one(row), "last" if side else "first")
                values[end_number], kinds[end_number] = end, End.NUMBER
                if isinstance(end, Moment):
                    values[end_number], kinds[end_number] = end.nanoseconds, End.of(end)
                    lengths[end_number] = end.length
            if rows.is_empty() or attempt == ROUNDS:
                return
            example, rows = texts[rows[0]], rows[1:]
            if isinstance(end, Moment) and len(rows):
                cells = texts.gather(rows)
                is_fine = cells.str.contains(NANOSECONDS).any() and end.nanoseconds in INT64
                unit: Unit = "ns" if is_fine else "us"
                ticks = spelled_alike(cells, example, end, unit, self._settings.first_year)
                rows = put(ticks, End.of(end), end.length, TIME_UNITS[unit][0])
