"""The way in for live input: the rows that have arrived, a batch at a time.

A few rows are read cell by cell, which needs no Polars. Many that are waiting are read as a file's
are. What a file's end would settle needs a flag here.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from itertools import chain, islice
from typing import Any, NamedTuple

from ordstat._cli import messages
from ordstat._cli.messages import NO_ROWS, InputError, NoData, Tally, name_of, quoted
from ordstat._cli.reading import body, cells, numbers, records, source
from ordstat._cli.reading.columns import Choice, TimeNeed
from ordstat._cli.reading.header import SAMPLE_ROWS
from ordstat._cli.reading.rows import Lines
from ordstat._cli.reading.several import Files
from ordstat._cli.reading.sniff import Layout, sample_of, sniff
from ordstat._cli.reading.time_reader import TimeReader

FEWEST_IN_BULK = 500


class Batch(NamedTuple):
    """Some rows, column by column. None is a missing cell."""

    lines: Sequence[int]
    times: list[Any]  # nanoseconds, or coordinates; empty if there is no such column
    labels: list[list[str | None]]
    values: list[list[Any]]


class LiveTable:
    """A text that is still being written. It is open once its lines show a row of data."""

    def __init__(self, path: str, files: Files, need: TimeNeed, skips: bool, before: Any):
        """It `skips` bad lines or refuses them. `before` is the table that it continues, if any."""
        self.name, self._skips, self._settings = name_of(path), skips, (settings := files.settings)
        self._left_out = Tally(self.name, "left out", is_live=True)
        self._layout: Layout | None = None
        self._blocks = body.numbered(source.arriving(path, settings.encoding))
        self.titles, self._samples = titles, samples = self._open()
        if not any(samples) and not settings.columns:
            raise NoData(NO_ROWS)
        self._choice = choice = Choice(titles, samples.__getitem__, settings, need)
        files.agree(choice, titles, self.name)
        self._needed = {i: titles[i] for i in sorted({0, *choice.needed})}
        self.values, self.groups = ([titles[i] for i in c] for c in (choice.values, choice.groups))
        self.time, self.is_coordinate = (time := choice.time), choice.is_coordinate
        cells.warn_of_lists(settings.missing, lambda: "," in "".join(samples[choice.values[0]]))
        self._marks = {i: cells.missing_marks(choice.missing[i]) for i in self._needed}
        self.numbers = [
            _Numbers(i, settings.decimal or numbers.proven_mark(samples[i]), choice.missing[i])
            for i in choice.values + (time.columns if time and self.is_coordinate else [])
        ]
        for own, earlier in zip(self.numbers, before.numbers if before else [], strict=False):
            own.mark, own.unit = own.mark or earlier.mark, earlier.unit
        self.times: TimeReader | None = None
        if time and not self.is_coordinate:
            self.times = before.times if before else TimeReader(time, settings, self.name)
            self.times.time = time
            self.times.settle(samples[time.columns[0]])
        self._totals: dict[str, str] = {}

    def follow(self, answer: Callable[[Batch], None]) -> None:
        """Hand over the rows that are there before each wait for more."""
        self._answer, first_line = answer, self._layout.shape.first_line if self._layout else 1
        try:
            body.walk(self._blocks, first_line, self._take_block, self._rows, self._take_rows)
        finally:
            self._left_out.report()

    def _open(self) -> tuple[list[str], list[list[str]]]:
        """The titles, and a sample of each column."""
        settings, blocks, seen, lines = self._settings, self._blocks, [], list[str]()
        for block in blocks:
            seen.append(block)
            self._blocks, lines = chain(seen, blocks), lines + source.lines_of(block[0])
            if found := list(islice(self._records(lines), SAMPLE_ROWS)):
                samples = records.samples_of(found)
                return list(samples), list(samples.values())
            if settings.pattern:  # these lines are only counted
                list(self._rows(zip(seen.pop()[1], lines, strict=True)))
                lines.clear()
            sample = sample_of(lines, settings)
            has_text = any(map(str.strip, sample[settings.header_line or 0 :]))
            if len(sample) < len(lines) or (has_text and sniff(sample, settings).shape.body):
                break
        self._left_out.refuse_all()
        _, shape = self._layout = sniff(sample_of(lines, settings), settings)
        shape.warn(self.name)
        rows = [row.cells + [""] * len(shape.names) for row in reversed(shape.body)]
        return shape.names, [[row[i] for row in rows] for i in range(len(shape.names))]

    def _records(self, lines: list[str]) -> Iterator[dict[str, str]]:
        """Those of the lines that name their own cells: by --pattern, or as JSON."""
        top = lines[:SAMPLE_ROWS]
        if pattern := self._settings.pattern:
            yield from (match.groupdict("") for match in map(pattern.search, lines) if match)
        elif any(map(records.looks_like_json, top if self._skips else ["\n".join(top)])):
            for line in top:
                with suppress(InputError):  # it is refused when its turn comes
                    yield from records.parse_records(line, 0)

    def _rows(self, lines: Lines) -> Iterator[body.Cells]:
        if self._settings.pattern:
            yield from body.matching_rows(lines, self._settings.pattern, self._left_out)
        elif self._layout and not self._skips:
            yield from body.data_rows(lines, self._layout, self.name)
        else:
            for line in lines:
                try:
                    if self._layout:
                        yield from body.lone_row(*line, self._layout)
                    else:
                        yield from records.record_rows([line], self._needed)
                except InputError as error:
                    self._refuse(error)

    def _refuse(self, error: InputError) -> None:
        if not self._skips:
            raise error
        self._left_out.add(error)

    def _take_block(self, block: bytes, lines: range) -> bool:
        if self._settings.pattern or not _are_many(lines):
            return False
        from ordstat._cli.reading import delimited, json_table

        if self._layout:
            frame = delimited.read_block(self._layout, block, lines, list(map(str, self._needed)))
        else:
            frame = json_table.read_block(self._needed, self._samples, block, lines)
        return frame is not None and self._take_frame(frame)

    def _take_rows(self, rows: list[body.Cells]) -> None:
        if _are_many(rows):
            from ordstat._cli.reading.table import frame_of

            if not self._take_frame(frame_of(rows, list(map(str, self._needed)))):
                self._take_rows(rows[: len(rows) // 2])
                self._take_rows(rows[len(rows) // 2 :])
            return
        found = []
        try:
            for line, row in rows:
                try:
                    found.append((line, *self._read_row(f"line {line}", row)))
                except InputError as error:
                    self._refuse(error)
        finally:  # a bad line comes after the rows above it
            if found:
                self._hand_over(*map(list, zip(*found, strict=True)))

    def _read_row(self, place: str, row: Any) -> list[Any]:
        """Its numbers, its time and its labels."""
        found: list[Any] = []
        missing = {i for i, marks in self._marks.items() if row[i].strip().lower() in marks}
        try:
            for column in self.numbers:
                title, text = self.titles[column.position], row[column.position]
                found.append(None if column.position in missing else column.read(text))
            if (time := self.time) and self.times:
                title, text = time.name, time.template.format(*(row[i] for i in time.columns))
                self.times.settle_order([text])
                is_there = missing.isdisjoint(time.columns)
                found.append(self.times.read(text).nanoseconds if is_there else None)
        except InputError as error:
            raise messages.bad_cell(place, title, text, str(error)) from None
        if cells.TOTAL_LABEL.match(row[0]) and self._totals.setdefault(row[0], place) == place:
            messages.warn_of_total(self.name, place, quoted(row[0]))
        return found + [row[column] for column in self._choice.groups]

    def _take_frame(self, frame: Any) -> bool:
        """Unless a cell is bad or turns integers into floats, which has to happen at its line."""
        from ordstat._cli.reading import number_column, table, time_column, totals

        found = table.Table(self.name, self.titles, frame.drop("line"), frame["line"])
        missing, columns = self._choice.missing, list[list[Any]]()
        try:
            for row in frame.head(1).cast(str).fill_null("").iter_rows(named=True):
                # It has to agree with the rows before it.
                self._read_row(found.place(0), {i: row[str(i)] for i in self._needed})
            for column in self.numbers:
                at = column.position
                series = number_column.read_numbers(found, at, missing[at], column.mark)
                if series.dtype.is_float() and not column.has_floats:
                    return False
                columns.append((series * 1.0 if column.has_floats else series).to_list())
            if self.time and self.times:
                marks = missing[self.time.columns[0]]
                columns.append(time_column.BulkTimes(found, marks, self.times).nanoseconds())
        except InputError:
            return False
        if not self.time:
            totals.warn_of_labelled_total(found)
        labels = (found.text(i).fill_null("").to_list() for i in self._choice.groups)
        self._hand_over(frame["line"].to_list(), *columns, *labels)
        return True

    def _hand_over(self, lines: list[int], *columns: list[Any]) -> None:
        """The columns are in the order of `_read_row`."""
        values, rest = list(columns[: len(self.values)]), list(columns[len(self.values) :])
        for column, found in zip(self.numbers, values, strict=False):
            column.warn_of_stand_ins(found, self.titles[column.position], self.name)
        times = rest.pop(0) if self.time else []
        for i, position in enumerate(self._choice.groups):
            meant = {t: cells.label_of(t, self._choice.missing[position]) for t in set(rest[i])}
            rest[i] = list(map(meant.__getitem__, rest[i]))
        self._answer(Batch(lines, self.times.in_utc(times) if self.times else times, rest, values))


def _are_many(lines: Sequence[object]) -> bool:
    return len(lines) >= FEWEST_IN_BULK and find_spec("polars") is not None


class _Numbers(numbers.NumberReader):
    """A live column. After its first float, all its numbers are floats."""

    def __init__(self, position: int, mark: str | None, missing: list[str]) -> None:
        super().__init__(mark)
        self.position, self.has_floats, self._extremes = position, False, list[Any]()
        self._declared = numbers.declared_numbers(missing, mark)

    def read(self, text: str) -> Any:
        number = super().read(text)
        self.has_floats |= isinstance(number, float)
        number = float(number) if self.has_floats and float(number) == number else number
        return None if number in self._declared else number

    def warn_of_stand_ins(self, found: list[Any], title: str, file: str) -> None:
        known = [number for number in self._extremes + found if number is not None]
        self._extremes = [min(known), max(known)] if known else []
        for number in self._extremes:
            numbers.warn_if_stand_in(str(number), title, file)
