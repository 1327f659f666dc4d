"""The way in for live input: the rows that have arrived, a batch at a time.

A few rows are read cell by cell, which needs no Polars. Many that are waiting are read as a file's
are. What a file's end would settle needs a flag here.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import chain, islice
from typing import Any, NamedTuple, NoReturn

from ordstat._cli import messages
from ordstat._cli.messages import NO_ROWS, BadLines, InputError, NoData, name_of
from ordstat._cli.reading import body, cells, numbers, placeholders, records, source
from ordstat._cli.reading.columns import Choice, TimeNeed
from ordstat._cli.reading.header import SAMPLE_ROWS
from ordstat._cli.reading.live_numbers import LiveNumbers
from ordstat._cli.reading.live_totals import LiveTotals
from ordstat._cli.reading.named import has_named
from ordstat._cli.reading.numbers import TYPED
from ordstat._cli.reading.rows import Lines
from ordstat._cli.reading.sequence import Unsettled
from ordstat._cli.reading.several import Files
from ordstat._cli.reading.sniff import Layout, is_settled, sample_of, sniff
from ordstat._cli.reading.sniff_records import sniff_records
from ordstat._cli.reading.time_reader import TimeReader
from ordstat._cli.reading.totals import Origin

FEWEST_IN_BULK = 500


class Batch(NamedTuple):
    """Some rows, column by column. None is a missing cell."""

    lines: Sequence[int]
    times: list[Any]  # nanoseconds, or coordinates; empty if there is no such column
    labels: list[list[str | None]]
    values: list[list[Any]]

    def part(self, rows: slice) -> "Batch":
        labels, values = ([column[rows] for column in each] for each in (self.labels, self.values))
        return Batch(self.lines[rows], self.times[rows], labels, values)


class LiveTable:
    """A text that is still being written. It is open once its lines show a row of data."""

    def __init__(self, path: str, files: Files, need: TimeNeed, before: Any):
        """`before` is the table that it continues, if any."""
        self.name, self._settings = name_of(path), (settings := files.settings)
        self._left_out = BadLines(self.name, is_live=True, are_skipped=settings.skip_bad_lines)
        self._layout: Layout | None = None
        self._format: records.RecordFormat | None = None
        self._blocks = body.numbered(source.arriving(path, settings.encoding))
        self.titles, self._samples = titles, samples = self._open()
        if not any(samples) and not settings.columns:
            raise NoData(NO_ROWS)
        self._choice = choice = Choice(titles, samples.__getitem__, settings, need)
        files.agree(choice, self._layout.shape.units if self._layout else (), self.name)
        origin = (
            self._format.origin if self._format else Origin.SHEET if self._layout else Origin.LOG
        )
        self._is_typed = bool(self._format and self._format.is_typed)
        self._totals = LiveTotals(self.name, choice, settings.doubtful_rows, origin)
        needed = sorted({0, *choice.needed, *self._totals.rules.label_columns})
        self._needed = {i: titles[i] for i in needed}
        self.chosen = titles[choice.values[0]] if choice.is_chosen else None
        self.values, self.groups = ([titles[i] for i in c] for c in (choice.values, choice.groups))
        self.time, self.is_coordinate = (time := choice.time), choice.is_coordinate
        cells.warn_of_lists(settings.missing, lambda: "," in "".join(samples[choice.values[0]]))
        self._marks = {i: cells.missing_marks(choice.missing[i]) for i in self._needed}
        self.form = origin, bool(self._layout and self._layout.separator == ";")
        """A decimal mark holds for the next file only if that was saved in the same way."""
        borrow = partial(
            numbers.borrowed_mark,
            others=[] if self._is_typed else cells.numbers_among(samples),
            suggests_commas=self.form[1],
        )
        self.numbers = [
            LiveNumbers(
                i, [] if self._is_typed else samples[i], choice.missing[i], settings, borrow
            )
            for i in choice.values + (time.columns if time and self.is_coordinate else [])
        ]
        for own, earlier in zip(self.numbers, before.numbers if before else [], strict=False):
            own.mark = own.mark or (earlier.mark if self.form == before.form else None)
            own.unit = earlier.unit
            own.placeholders = earlier.placeholders
        self.times: TimeReader | None = None
        if time and not self.is_coordinate:
            self.times = before.times if before else TimeReader(time, settings)
            self.times.time = time
            self.times.settle_order(samples[time.columns[0]])

    def follow(self, answer: Callable[[Batch], None]) -> None:
        """Hand over the rows that are there before each wait for more."""
        self._answer, first_line = answer, self._layout.shape.first_line if self._layout else 1
        try:
            body.walk(self._blocks, first_line, self._take_block, self._rows, self._take_rows)
            self._totals.finish()
        finally:
            self._left_out.report()

    def _open(self) -> tuple[list[str], list[list[str]]]:
        """The titles, and a sample of each column."""
        settings, blocks, seen, lines = self._settings, self._blocks, [], list[str]()
        for block in blocks:
            seen.append(block)
            self._blocks, lines = chain(seen, blocks), lines + source.lines_of(block[0])
            if pattern := settings.pattern:
                if any(map(pattern.search, lines)):
                    break
                list(self._rows(zip(seen.pop()[1], lines, strict=True)))  # they are only counted
                lines.clear()
            elif self._has_settled(lines):
                break
        if found := self._first_records(lines):
            samples = records.samples_of(found)
            return list(samples), list(samples.values())
        if self._format:  # its first bad line says more than that it has no rows
            list(self._format.records(enumerate(lines, 1), BadLines()))
            raise NoData(NO_ROWS)
        self._left_out.refuse_all()
        _, shape, *_ = self._layout = sniff(sample_of(lines, settings), settings)
        shape.check()
        width, rows = len(shape.names), list[list[str]]()
        with suppress(InputError):  # it is refused when its turn comes
            below = islice(enumerate(lines, 1), shape.first_line - 1, None)
            top = self._layout.rows(
                islice(below, SAMPLE_ROWS), BadLines(are_skipped=settings.skip_bad_lines)
            )
            rows.extend(r.cells for r in top if not r.comment and r.cells not in shape.heading)
        rows = [row for row in rows if len(row) == width] or [row.cells for row in shape.body]
        return shape.names, [["".join(row[i : i + 1]) for row in rows] for i in range(width)]

    def _has_settled(self, lines: list[str]) -> bool:
        """Whether these first lines show the format, and the columns that the flags name."""
        self._format = form = sniff_records(lines, self._settings)
        if form is None:
            return is_settled(lines, self._settings)
        found = self._first_records(lines) if form.is_settled else []
        keys = list(records.samples_of(found))  # a log's first record may only say it has started
        return bool(found) and (len(lines) >= SAMPLE_ROWS or has_named(self._settings, keys))

    def _first_records(self, lines: list[str]) -> list[records.Record]:
        """Of lines that name their own cells, or that --pattern names them for."""
        found = self._format.good_records(lines) if self._format else iter(())
        if pattern := self._settings.pattern:
            found = (match.groupdict("") for match in map(pattern.search, lines) if match)
        return list(islice(found, SAMPLE_ROWS))

    def _rows(self, lines: Lines) -> Iterator[body.Cells]:
        settings = self._settings
        if settings.pattern:
            yield from body.matching_rows(lines, settings.pattern, self._left_out)
        elif self._layout:
            yield from body.data_rows(lines, self._layout, settings.doubtful_rows, self._left_out)
        elif self._format:
            yield from self._format.rows(lines, self._needed, self._left_out)

    def _take_block(self, block: bytes, lines: range) -> bool:
        if self._settings.pattern or not _are_many(lines):
            return False
        from ordstat._cli.reading import delimited, record_table

        frame = None
        if self._layout:
            frame = delimited.read_block(self._layout, block, lines, list(map(str, self._needed)))
        elif form := self._format:
            labels = self._choice.groups
            frame = record_table.read_block(form, self._needed, self._samples, labels, block, lines)
            if frame is not None:  # only its text shows whether the first number is whole
                line = lines[0], block[: block.index(b"\n")].decode()
                return self._take_frame(frame, next(self._rows([line]))[1])
        return frame is not None and self._take_frame(frame)

    def _take_rows(self, rows: list[body.Cells]) -> None:
        if _are_many(rows):
            from ordstat._cli.reading.gathering import frame_of

            if not self._take_frame(frame_of(rows, list(map(str, self._needed)))):
                self._take_rows(rows[: len(rows) // 2])
                self._take_rows(rows[len(rows) // 2 :])
            return
        run: list[body.Cells] = []
        for line, row in rows:
            if self._totals.is_suspect(row) or (not run and self._totals.may_follow(row)):
                self._read_rows(run)
                run, accept = [], partial(self._read_rows, [(line, row)])
                self._totals.hold(line, row, self.numbers[0].mark, accept)
            else:
                run.append((line, row))
        self._read_rows(run)

    def _read_rows(self, rows: list[body.Cells]) -> None:
        found, firsts = [], []
        if rows:
            self._totals.release(is_last=False)
        try:
            for line, row in rows:
                try:
                    found.append((line, *self._read_row(f"line {line}", row)))
                    firsts.append(self._totals.rules.first_label(row))
                except InputError as error:
                    self._left_out.refuse(error)
        finally:  # a bad line comes after the rows above it
            if found:
                self._hand_over(firsts, *map(list, zip(*found, strict=True)))

    def _read_row(self, location: str, row: Any) -> list[Any]:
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
            raise messages.bad_cell(location, title, text.removesuffix(TYPED), str(error)) from None
        return found + [row[column].removesuffix(TYPED) for column in self._choice.groups]

    def _take_frame(self, frame: Any, top: Any = None) -> bool:
        """Unless a row has to be met at its line: a bad one, a total, or the first with a float."""
        from ordstat._cli.reading import number_column, table, time_column, total_rows

        if frame.is_empty():
            return True
        found = table.Table(self.name, self.titles, frame.drop("line"), frame["line"])
        found = replace(found, is_typed=self._is_typed)
        missing, columns = self._choice.missing, list[list[Any]]()
        if total_rows.suspects_in(found, self._totals.rules, self._choice):
            return False
        self._totals.release(is_last=False)
        try:
            top = top or {i: frame.item(0, str(i)) or "" for i in self._needed}
            self._read_row(found.location(0), top)  # it has to agree with the rows before it
            for column in self.numbers:
                at = column.position
                if column.mark is None and number_column.has_marks(found, at):
                    return False
                series = number_column.read_numbers(found, at, missing[at], column.mark)
                is_new = column.unit is None or (series.dtype.is_float() and not column.has_floats)
                if is_new and series.count():
                    return False
                for row in series.is_not_null().arg_true().head(1):  # it shows the unit of all
                    cell = frame.item(row, str(at))
                    column.read(cell if isinstance(cell, str) else "0")
                if column.has_floats and not series.dtype.is_float():
                    series *= 1.0
                    if not number_column.is_surely_exact(series):
                        return False
                columns.append(series.to_list())
            if self.time and self.times:
                marks = missing[self.time.columns[0]]
                columns.append(time_column.BulkTimes(found, marks, self.times).nanoseconds())
        except InputError:
            return False
        labels = (found.text(i).fill_null("").to_list() for i in self._choice.groups)
        ends = (frame.row(row, named=True) for row in (0, max(0, len(frame) - 2), -1))
        texts = ({i: str(row[str(i)] or "") for i in self._needed} for row in ends)
        firsts = list(map(self._totals.rules.first_label, texts))
        self._hand_over(firsts, frame["line"].to_list(), *columns, *labels)
        return True

    def _hand_over(self, firsts: list[str], lines: list[int], *columns: list[Any]) -> None:
        """The columns are in the order of `_read_row`. `firsts` are as in `holds_last`."""
        values, rest = list(columns[: len(self.values)]), list(columns[len(self.values) :])
        times = rest.pop(0) if self.time else []
        for i, position in enumerate(self._choice.groups):
            meant = {t: cells.label_of(t, self._choice.missing[position]) for t in set(rest[i])}
            rest[i] = list(map(meant.__getitem__, rest[i]))
        batch = Batch(lines, times, rest, values)
        for column, found in zip(self.numbers, columns, strict=False):
            if (number := column.placeholders.doubtful_after(found)) is not None:
                self._refuse_placeholder(batch, column, found, number)
        last = partial(self._send, batch.part(slice(-1, None)))
        is_held = self._totals.holds_last(lines, firsts, values, last)
        self._send(batch.part(slice(-1)) if is_held else batch)

    def _refuse_placeholder(
        self, batch: Batch, column: LiveNumbers, found: list[Any], number: Any
    ) -> NoReturn:
        """After the rows above it. One that came earlier shows only now to lie far out."""
        row = found.index(number) if number in found else 0
        self._send(batch.part(slice(row)))
        location = f"line {batch.lines[row]}" + ("" if number in found else " or above")
        doubt = str(placeholders.doubt_about(number))
        raise messages.bad_cell(
            location, self.titles[column.position], placeholders.spelled(number), doubt
        )

    def _send(self, batch: Batch) -> None:
        if not batch.lines:
            return
        try:
            times = self.times.next_in_sequence(batch.times, batch.labels) if self.times else None
        except Unsettled as error:
            self._send(batch.part(slice(error.row)))
            raise InputError(f"line {batch.lines[error.row]}: its time {error}") from None
        self._answer(batch._replace(times=times or batch.times))


def _are_many(lines: Sequence[object]) -> bool:
    return len(lines) >= FEWEST_IN_BULK and find_spec("polars") is not None
