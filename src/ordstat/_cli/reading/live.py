"""Reading rows one at a time, as they arrive. What a file's end would settle needs a flag here."""

import math
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from ordstat._cli.messages import InputError, bad_cell, quoted, warn
from ordstat._cli.reading.body import Cells, data_rows
from ordstat._cli.reading.cells import missing_marks, warn_of_lists
from ordstat._cli.reading.columns import TimeNeed, choose_columns
from ordstat._cli.reading.header import SAMPLE_ROWS, TOTAL_LABEL, warn_of_total
from ordstat._cli.reading.moments import Moment
from ordstat._cli.reading.numbers import declared_numbers, proven_mark, warn_if_stand_in
from ordstat._cli.reading.readers import NumberReader, TimeReader
from ordstat._cli.reading.records import looks_like_json, parse_records
from ordstat._cli.reading.sniff import sample_of, sniff
from ordstat._cli.reading.source import arriving, decode_lines, name_of
from ordstat._cli.reading.times import proven_order
from ordstat._cli.settings import Settings


class Arrival(NamedTuple):
    line: int
    time: Moment | int | float | None
    labels: tuple[str, ...]
    values: list[int | float | None]


class LiveTable:
    """The rows of a text that is still being written."""

    def __init__(self, path: str, settings: Settings, need: TimeNeed) -> None:
        self.name, self._settings = name_of(path), settings
        self._batches = decode_lines(arriving(path), self.name, settings.encoding)
        self._waiting: Callable[[], None] = lambda: None
        self.titles, sample, self._rows = self._open()
        if not sample and not settings.columns:
            raise InputError("it has no rows of data")
        self._choice = choice = choose_columns(
            self.titles, lambda column: [cells[column] for _, cells in sample], settings
        )
        self.values = [self.titles[column] for column in choice.values]
        self.groups = [self.titles[column] for column in choice.groups]
        self.time = choice.the_time(need, self.name)
        warn_of_lists(settings.missing, ("," in row[c] for _, row in sample for c in choice.values))
        self._marks = {column: missing_marks(marks) for column, marks in choice.missing.items()}
        self._numbers = {
            column: NumberReader(settings.decimal or proven_mark(row[column] for _, row in sample))
            for column in range(len(self.titles))
        }
        self._declared = {
            c: declared_numbers(choice.missing[c], self._numbers[c].mark) for c in choice.values
        }
        self._extremes: dict[int, tuple[float, float]] = {}
        self.is_coordinate = bool(self.time and self.time.is_coordinate(settings, need))
        if self.time:
            self._times = TimeReader(self.time, settings)
            first = self.time.columns[0]
            self._times.order = self._times.order or proven_order(row[first] for _, row in sample)

    def arrivals(self, waiting: Callable[[], None]) -> Iterator[Arrival]:
        """Each row in turn. `waiting` is called before each wait for more input."""
        self._waiting = waiting
        totals = set()
        for line, cells in self._rows:
            labels = tuple(cells[column] for column in self._choice.groups)
            values = [self._value(line, cells, column) for column in self._choice.values]
            time = self._time(line, cells)
            if TOTAL_LABEL.match(cells[0]) and cells[0] not in totals:
                totals.add(cells[0])
                warn_of_total(self.name, f"line {line}", quoted(cells[0]))
            yield Arrival(line, time, labels, values)

    def _later_lines(self) -> Iterator[str]:
        self._waiting()
        for batch in self._batches:
            yield from batch
            self._waiting()

    def _open(self) -> tuple[list[str], list[Cells], Iterator[Cells]]:
        """Wait until the lines so far show a row of data, and take the layout from them."""
        lines: list[str] = []
        for batch in self._batches:
            lines += batch
            if looks_like_json("\n".join(lines[:SAMPLE_ROWS])):
                return self._open_records(lines)
            sample = sample_of(lines, self._settings)
            skipped = self._settings.header_line or 0
            if any(map(str.strip, sample[skipped:])) and (
                len(sample) < len(lines) or sniff(sample, self._settings).shape.body
            ):
                break
        return self._open_table(lines)

    def _open_table(self, lines: list[str]) -> tuple[list[str], list[Cells], Iterator[Cells]]:
        layout = sniff(sample_of(lines, self._settings), self._settings)
        shape, width = layout.shape, len(layout.shape.names)
        for remark in shape.remarks:
            warn(f"{self.name}, {remark}")
        header = shape.header.cells if shape.header else None
        found = data_rows(chain(lines, self._later_lines()), layout, self.name)
        rows = (row for row in found if row[1] != header)  # a rotated log says its header again
        sample = [(row.line, (row.cells + [""] * width)[:width]) for row in shape.body]
        return shape.names, sample, rows

    def _open_records(self, lines: list[str]) -> tuple[list[str], list[Cells], Iterator[Cells]]:
        first = [r for n, line in enumerate(lines[:SAMPLE_ROWS], 1) for r in parse_records(line, n)]
        titles = list(dict.fromkeys(key for record in first for key in record))
        numbered = enumerate(chain(lines, self._later_lines()), 1)
        records = ((n, record) for n, line in numbered for record in parse_records(line, n))
        rows = ((n, [record.get(title, "") for title in titles]) for n, record in records)
        return titles, [(0, [record.get(t, "") for t in titles]) for record in first], rows

    def _value(self, line: int, cells: list[str], column: int) -> int | float | None:
        text = cells[column]
        if text.strip().lower() in self._marks[column]:
            return None
        try:
            number = self._numbers[column].read(text)
        except InputError as error:
            raise bad_cell(f"line {line}", self.titles[column], text, str(error)) from None
        if number in self._declared.get(column, ()):
            return None
        low, high = self._extremes.get(column, (math.inf, -math.inf))
        if not low <= number <= high:
            self._extremes[column] = min(low, number), max(high, number)
            if column in self._choice.values:
                warn_if_stand_in(str(number), self.titles[column], self.name)
        return number

    def _time(self, line: int, cells: list[str]) -> Moment | int | float | None:
        if self.time is None:
            return None
        if self.is_coordinate:
            return self._value(line, cells, self.time.columns[0])
        if any(cells[c].strip().lower() in self._marks[c] for c in self.time.columns):
            return None
        text = self.time.template.format(*(cells[column] for column in self.time.columns))
        try:
            return self._times.read(text)
        except InputError as error:
            raise bad_cell(f"line {line}", self.time.name, text, str(error)) from None
