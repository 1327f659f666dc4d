"""The way in for live input: the rows that have arrived, a batch at a time.

What a file's end would settle needs a flag here.
"""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from ordstat._cli.messages import InputError, NoData, Tally, quoted, warn
from ordstat._cli.reading.body import Cells, Lines, data_rows, lone_row, matching_rows, walk
from ordstat._cli.reading.cells import label_of, warn_of_lists
from ordstat._cli.reading.columns import TimeNeed, choose_columns
from ordstat._cli.reading.header import SAMPLE_ROWS, TOTAL_LABEL, warn_of_total
from ordstat._cli.reading.live_columns import LiveNumbers, LiveTimes
from ordstat._cli.reading.records import (
    looks_like_json,
    parse_records,
    plain_columns,
    record_rows,
    samples_of,
)
from ordstat._cli.reading.rows import ALIGNED, SPACES, UNSPLIT
from ordstat._cli.reading.several import require_same_time
from ordstat._cli.reading.sniff import Layout, sample_of, sniff
from ordstat._cli.reading.source import arriving, lines_of, name_of
from ordstat._cli.settings import Settings

Columns = dict[int, Sequence[str]]

_NO_PLAIN_ROW = re.compile(r'\n(?:[^\w"\[/+.-]|//)')  # such as a comment, or an empty row


class Batch(NamedTuple):
    """Some rows, column by column. None is a missing cell."""

    lines: Sequence[int]
    times: list[Any]  # nanoseconds, or coordinates; empty if there is no such column
    labels: list[list[str | None]]
    values: list[list[Any]]


class LiveTable:
    """A text that is still being written. It is open once its lines show a row of data."""

    def __init__(
        self, path: str, settings: Settings, need: TimeNeed, skips: bool, before: "LiveTable | None"
    ) -> None:
        """It `skips` bad lines or refuses them. `before` is the file that it continues."""
        settings = settings.naming(before.values, before.groups) if before else settings
        self.name, self._settings, self._skips = name_of(path), settings, skips
        self._left_out = Tally(self.name, "left out", is_live=True)
        self._layout: Layout | None = None
        self._blocks = arriving(path, settings.encoding)
        self.titles, samples = self._open()
        if not any(samples) and not settings.columns:
            raise NoData("it has no rows of data")
        choice = choose_columns(self.titles, samples.__getitem__, settings)
        self._needed = {i: self.titles[i] for i in sorted({0} | choice.needed(need))}
        self._groups = {column: choice.missing[column] for column in choice.groups}
        self.values = [self.titles[column] for column in choice.values]
        self.groups = [self.titles[column] for column in choice.groups]
        self.time = time = choice.the_time(need, self.name)
        self.is_coordinate = bool(time and time.is_coordinate(settings, need))
        warn_of_lists(settings.missing, ("," in cell for c in choice.values for cell in samples[c]))
        self._values = [
            LiveNumbers(self.titles[c], c, choice.missing[c], samples[c], settings, self.name)
            for c in choice.values + (time.columns if time and self.is_coordinate else [])
        ]
        self.times = None
        if time and not self.is_coordinate:
            first = time.columns[0]
            self.times = LiveTimes(time, choice.missing[first], samples[first], settings, self.name)
        if before:
            require_same_time(before.time and before.time.name, time and time.name, before.name)
        if before and before.times and self.times:
            self.times.reader.first = before.times.reader.first
        self._may_have_totals = 0 not in choice.values + (time.columns if time else [])
        self._totals: set[str] = set()

    def follow(self, answer: Callable[[Batch], None]) -> None:
        """Hand over the rows that are there before each wait for more."""
        first_line = self._layout.shape.first_line if self._layout else 1
        in_bulk, take = partial(self._take_block, answer), partial(self._take_rows, answer)
        try:
            walk(self._blocks, first_line, in_bulk, self._rows, take)
        finally:
            self._left_out.report()

    def _open(self) -> tuple[list[str], list[list[str]]]:
        """The titles, and a sample of each column."""
        settings, seen, lines = self._settings, [], list[str]()
        blocks = self._blocks
        for block in blocks:
            seen.append(block)
            self._blocks, lines = chain(seen, blocks), lines + lines_of(block)
            if settings.pattern:
                numbered = enumerate(lines, 1)
                found = [row for _, row in matching_rows(numbered, settings.pattern, Tally("", ""))]
                if found:
                    return list(settings.pattern.groupindex), list(
                        map(list, zip(*found[:SAMPLE_ROWS], strict=True))
                    )
                if len(lines) < SAMPLE_ROWS:
                    continue
                break
            top = lines[:SAMPLE_ROWS]
            if looks_like_json("\n".join(top)) or (self._skips and any(map(looks_like_json, top))):
                records = samples_of(
                    r for n, line in enumerate(top, 1) for r in self._records(n, line)
                )
                return list(records), list(records.values())
            sample = sample_of(lines, settings)
            if any(map(str.strip, sample[settings.header_line or 0 :])) and (
                len(sample) < len(lines) or sniff(sample, settings).shape.body
            ):
                break
        if settings.pattern and any(lines):
            raise InputError(
                f"line 1: {quoted(lines[0])} does not match --pattern, nor do the next"
            )
        self._layout = sniff(sample_of(lines, settings), settings)
        shape = self._layout.shape
        for remark in shape.remarks:
            warn(f"{self.name}, {remark}")
        rows = [row.cells + [""] * len(shape.names) for row in reversed(shape.body)]
        return shape.names, [[cells[i] for cells in rows] for i in range(len(shape.names))]

    def _records(self, number: int, line: str) -> list[dict[str, str]]:
        with suppress(InputError):  # it is refused when its turn comes
            return parse_records(line, number)
        return []

    def _rows(self, lines: Lines) -> Iterator[Cells]:
        layout = self._layout
        if self._settings.pattern:
            yield from matching_rows(lines, self._settings.pattern, self._left_out)
        elif layout and not self._skips:
            yield from data_rows(lines, layout, self.name)
        else:
            for line in lines:
                try:
                    yield from (
                        lone_row(*line, layout) if layout else record_rows([line], self._needed)
                    )
                except InputError as error:
                    self._refuse(error)

    def _refuse(self, error: InputError) -> None:
        if not self._skips:
            raise error
        self._left_out.add(error)

    def _take_block(self, answer: Callable[[Batch], None], block: bytes, lines: range) -> bool:
        if self._settings.pattern:
            return False
        if self._layout:
            columns = _plain_columns(block.decode(), len(lines), self._layout)
        else:
            found = plain_columns(block, len(lines), list(self._needed.values()))
            columns = dict(zip(self._needed, found, strict=True)) if found else None
        try:
            batch = columns and self._batch(lines, columns)
        except InputError:
            return False
        if batch:
            answer(batch)
        return bool(batch)

    def _take_rows(self, answer: Callable[[Batch], None], rows: list[Cells]) -> None:
        """If there is a bad one among them, each half in turn."""
        columns: Columns = {i: [cells[i] for _, cells in rows] for i in self._needed}
        try:
            batch = self._batch([line for line, _ in rows], columns)
        except InputError as error:
            if len(rows) == 1:
                return self._refuse(error)
        else:
            return answer(batch)
        self._take_rows(answer, rows[: len(rows) // 2])
        return self._take_rows(answer, rows[len(rows) // 2 :])

    def _batch(self, lines: Sequence[int], columns: Columns) -> Batch:
        """A refusal names the first of the `lines`."""
        place = f"line {lines[0]}"
        values = [column.read(columns, place) for column in self._values]
        times = values.pop() if self.is_coordinate else []
        times = self.times.read(columns, place) if self.times else times
        labels = []
        for column, declared in self._groups.items():
            meant = {text: label_of(text, declared) for text in set(columns[column])}
            labels.append(list(map(meant.__getitem__, columns[column])))
        for text in set(columns[0]) - self._totals if self._may_have_totals else ():
            if TOTAL_LABEL.match(text):
                self._totals.add(text)
                warn_of_total(self.name, f"line {lines[columns[0].index(text)]}", quoted(text))
        return Batch(lines, times, labels, values)


def _plain_columns(text: str, count: int, layout: Layout) -> Columns | None:
    """The columns of `count` lines, if each is simply a row."""
    separator, shape, width = layout.separator, layout.shape, len(layout.shape.names)
    is_repeated = shape.header and f"\n{shape.header.text}\n" in "\n" + text
    if is_repeated or _NO_PLAIN_ROW.search("\n" + text):
        return None
    lines = text.split("\n")[:-1]
    if separator == UNSPLIT:
        return None if '"' in text else {0: lines}
    rows: list[list[str]] = []
    if separator == SPACES and not any(mark in text for mark in '"(['):
        rows = list(map(str.split, lines))
    elif separator not in ALIGNED:
        with suppress(csv.Error):
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    is_regular = len(rows) == count and set(map(len, rows)) == {width}
    return dict(enumerate(zip(*rows, strict=True))) if is_regular else None
