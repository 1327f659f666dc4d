"""The way in for live input: the rows that have arrived, a batch at a time.

A few rows are read cell by cell, which needs no Polars. Many that are waiting are read as a file's
are. What a file's end would settle needs a flag here.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from ordstat._cli import messages
from ordstat._cli.messages import Ambiguous, InputError
from ordstat._cli.reading import cells
from ordstat._cli.reading.arriving.batch import Batch
from ordstat._cli.reading.arriving.live_numbers import LiveNumbers
from ordstat._cli.reading.arriving.live_text import LiveText, are_many
from ordstat._cli.reading.arriving.live_totals import LiveTotals
from ordstat._cli.reading.columns import Choice, TimeNeed
from ordstat._cli.reading.files.several import Files
from ordstat._cli.reading.numeric import placeholders
from ordstat._cli.reading.numeric.numbers import TYPED
from ordstat._cli.reading.temporal.sequence import Unsettled
from ordstat._cli.reading.temporal.time_reader import TimeReader
from ordstat._cli.reading.text import body


class LiveTable:
    def __init__(self, path: str, files: Files, need: TimeNeed, before: Any):
        """`before` is the table that it continues, if any."""
        self._text = text = LiveText(path, settings := files.settings)
        self.name, titles, samples = text.name, text.titles, text.samples
        self._choice = choice = Choice(titles, samples.__getitem__, settings, need)
        files.agree(choice, text.units, self.name)
        self._totals = LiveTotals(self.name, choice, settings.doubtful_rows, text.origin)
        self._needed = sorted({0, *choice.needed, *self._totals.rules.label_columns})
        self.chosen = titles[choice.values[0]] if choice.is_chosen else None
        self.values, self.groups, self.kept = (
            [titles[i] for i in columns] for columns in (choice.values, choice.groups, choice.kept)
        )
        self.time, self.is_coordinate = (time := choice.time), choice.is_coordinate
        cells.warn_of_lists(settings.missing, lambda: "," in "".join(samples[choice.values[0]]))
        self._marks = {i: cells.missing_marks(choice.missing[i]) for i in self._needed}
        measures = choice.values + (time.columns if time and self.is_coordinate else [])
        self.numbers = [LiveNumbers(i, text, choice) for i in measures]
        for own, earlier in zip(self.numbers, before.numbers if before else [], strict=False):
            own.go_on_from(earlier)
        self.times: TimeReader | None = None
        if time and not self.is_coordinate:
            self.times = before.times if before else TimeReader(time, settings)
            self.times.time = time
            self.times.settle_order(samples[time.columns[0]])
        self.row_count: int = before.row_count if before else 0
        self._selection = None
        if settings.selects:
            from ordstat._cli.reading.arriving.live_selection import LiveSelection

            self._selection = LiveSelection(text, choice, self.times)

    def follow(self, answer: Callable[[Batch], None]) -> None:
        """Hand over the rows that are there before each wait for more."""
        self._answer = answer
        try:
            self._text.walk(self._choice, self._needed, self._take_frame, self._take_rows)
            self._totals.finish()
        finally:
            self._text.left_out.report()

    def _take_rows(self, rows: list[body.Cells]) -> None:
        if are_many(rows):
            from ordstat._cli.reading.text.gathering import frame_of

            if not self._take_frame(frame_of(rows, list(map(str, self._needed))), None):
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
        if not rows:
            return
        self._totals.release(is_last=False)
        meets = self._selection.meets_rows(rows, self._needed) if self._selection else None
        found, firsts = [], []
        try:
            for line, row in rows:
                self.row_count += 1
                if (is_met := next(meets) if meets else True) is None:
                    continue
                if (cells := self._read_row(f"line {line}", row, is_met)) is not None:
                    found.append((line, self.row_count, is_met, *cells))
                    firsts.append(self._totals.rules.first_label(row))
        finally:  # a bad line comes after the rows above it
            if found:
                self._hand_over(firsts, *map(list, zip(*found, strict=True)))

    def _read_row(self, location: str, row: Any, is_met: bool) -> list[Any] | None:
        """Its numbers, its time, its labels and what is kept, or None if it is left out as bad."""
        found: list[Any] = []
        missing = {i for i, marks in self._marks.items() if row[i].strip().lower() in marks}
        try:
            for column in self.numbers:
                title, text = column.title, row[column.position]
                read = column.read if is_met else column.read_aside
                found.append(None if column.position in missing else read(text))
            if (time := self.time) and self.times:
                title, text = time.name, time.template.format(*(row[i] for i in time.columns))
                self.times.settle_order([text])
                is_there = missing.isdisjoint(time.columns)
                found.append(self.times.read(text).nanoseconds if is_there else None)
        except InputError as error:
            refusal = messages.bad_cell(location, title, text.removesuffix(TYPED), str(error))
            if isinstance(error, Ambiguous):
                raise refusal from None
            self._text.left_out.refuse(refusal)
            return None
        texts = [*self._choice.groups, *self._choice.kept]
        return found + [row[column].removesuffix(TYPED) for column in texts]

    def _take_frame(self, frame: Any, top: Any) -> bool:
        """Unless a row has to be met at its line: a bad one, a total, or the first with a float."""
        from ordstat._cli.reading.summaries import total_rows
        from ordstat._cli.reading.temporal import time_column

        if frame.is_empty():
            return True
        found, choice = self._text.table(frame), self._choice
        if total_rows.suspects_in(found, self._totals.rules, choice):
            return False
        self._totals.release(is_last=False)
        try:
            meets = self._selection.meets(found) if self._selection else None
            first = 0 if meets is None else meets.arg_max() or 0
            for column in self.numbers if meets is None or meets[first] else []:
                at = column.position  # the first cell settles the unit, and if there are floats
                cell = top[at] if top and not first else frame.item(first, str(at))
                if isinstance(cell, str) and cell.strip().lower() not in self._marks[at]:
                    column.read(cell)
            columns = [column.read_many(found, meets) for column in self.numbers]
            if self.time and self.times:
                marks = choice.missing[self.time.columns[0]]
                columns.append(time_column.BulkTimes(found, marks, self.times).nanoseconds())
        except InputError:
            return False
        columns += [found.text(i).fill_null("").to_list() for i in [*choice.groups, *choice.kept]]
        ends = (frame.row(row, named=True) for row in (0, max(0, len(frame) - 2), -1))
        texts = ({i: str(row[str(i)] or "") for i in self._needed} for row in ends)
        firsts = list(map(self._totals.rules.first_label, texts))
        numbers = range(self.row_count + 1, self.row_count + len(frame) + 1)
        self.row_count += len(frame)
        are_met = [] if meets is None else meets.to_list()
        self._hand_over(firsts, frame["line"].to_list(), numbers, are_met, *columns)
        return True

    def _hand_over(
        self, firsts: list[str], lines: list[int], rows: Any, meets: list[bool], *columns: list[Any]
    ) -> None:
        """The columns are in the order of `_read_row`. `firsts` are as in `holds_last`."""
        values, rest = list(columns[: len(self.values)]), list(columns[len(self.values) :])
        times = rest.pop(0) if self.time else []
        for i, position in enumerate([*self._choice.groups, *self._choice.kept]):
            declared = self._choice.missing[position] if i < len(self.groups) else []
            meant = {text: cells.label_of(text, declared) for text in set(rest[i])}
            rest[i] = list(map(meant.__getitem__, rest[i]))
        labels, kept = rest[: len(self.groups)], rest[len(self.groups) :]
        batch = Batch(lines, rows, times, labels, values, kept, meets)
        for column, found in zip(self.numbers, columns, strict=False):
            if not all(meets):
                found = [x if is_met else None for x, is_met in zip(found, meets, strict=True)]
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
        raise messages.bad_cell(location, column.title, placeholders.spelled(number), doubt)

    def _send(self, batch: Batch) -> None:
        if not batch.lines:
            return
        try:
            times = self.times.next_in_sequence(batch.times, batch.labels) if self.times else None
        except Unsettled as error:
            self._send(batch.part(slice(error.row)))
            raise InputError(f"line {batch.lines[error.row]}: its time {error}") from None
        batch = batch._replace(times=times or batch.times)
        self._answer(self._selection.of(batch) if self._selection else batch)
