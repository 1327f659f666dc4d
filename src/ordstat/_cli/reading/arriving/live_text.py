"""A text that is still being written: its format, and its lines as cells."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from itertools import chain, islice
from typing import Any

from ordstat._cli.messages import NO_ROWS, BadLines, InputError, NoData, name_of
from ordstat._cli.reading.columns import Choice
from ordstat._cli.reading.files import source
from ordstat._cli.reading.keyed import records
from ordstat._cli.reading.keyed.sniff_records import sniff_records
from ordstat._cli.reading.named import has_named
from ordstat._cli.reading.summaries.totals import Origin
from ordstat._cli.reading.text import body
from ordstat._cli.reading.text.header import SAMPLE_ROWS
from ordstat._cli.reading.text.rows import Lines
from ordstat._cli.reading.text.sniff import Layout, is_settled, sample_of, sniff
from ordstat._cli.settings import Settings

FEWEST_IN_BULK = 500


def are_many(lines: Sequence[object]) -> bool:
    return len(lines) >= FEWEST_IN_BULK and find_spec("polars") is not None


class LiveText:
    """It is open once its lines show a row of data."""

    def __init__(self, path: str, settings: Settings) -> None:
        self.name, self._settings = name_of(path), settings
        self.left_out = BadLines(self.name, is_live=True, are_skipped=settings.skip_bad_lines)
        self._layout: Layout | None = None
        self._format: records.RecordFormat | None = None
        self._needed: dict[int, str] = {}
        self._blocks = body.numbered(source.arriving(path, settings.encoding))
        self.titles, self.samples = self._open()
        layout, form = self._layout, self._format
        if not any(self.samples) and not settings.columns:
            raise NoData(NO_ROWS)
        self.units: list[str] = layout.shape.units if layout else []
        self.origin = form.origin if form else Origin.SHEET if layout else Origin.LOG
        self.is_typed = bool(form and form.is_typed)
        self.suggests_commas = bool(layout and layout.separator == ";")

    def walk(
        self,
        choice: Choice,
        columns: list[int],
        take_frame: Callable[[Any, Any], bool],
        take_rows: Callable[[list[body.Cells]], None],
    ) -> None:
        """Hand over some `columns` of the rows that are there, before each wait for more.

        Many rows are offered as a frame, with the cells of the first if only they show its text.
        """
        self._needed = needed = {i: self.titles[i] for i in columns}
        names, pattern = list(map(str, needed)), self._settings.pattern

        def take_block(block: bytes, lines: range) -> bool:
            if not are_many(lines):
                return False
            from ordstat._cli.reading.keyed import record_table
            from ordstat._cli.reading.text import delimited, logs

            frame = top = None
            if pattern:
                frame, unmatched = logs.read_block(pattern, block, lines, names)
                if is_taken := take_frame(frame, None):
                    unmatched.add_to(self.left_out, pattern)
                return is_taken
            if self._layout:
                frame = delimited.read_block(self._layout, block, lines, names)
            elif form := self._format:
                labels = choice.as_written
                frame = record_table.read_block(form, needed, self.samples, labels, block, lines)
                if frame is not None:  # only its text shows whether the first number is whole
                    top = next(self._rows([(lines[0], block[: block.index(b"\n")].decode())]))[1]
            return frame is not None and take_frame(frame, top)

        first_line = self._layout.shape.first_line if self._layout else 1
        body.walk(self._blocks, first_line, take_block, self._rows, take_rows)

    def table(self, frame: Any) -> Any:
        """A frame of its rows as a `Table`."""
        from ordstat._cli.reading.table import Table

        return Table(
            self.name, self.titles, frame.drop("line"), frame["line"],
            is_typed=self.is_typed, suggests_commas=self.suggests_commas,
        )  # fmt: skip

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
        self.left_out.refuse_all()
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
            yield from body.matching_rows(lines, settings.pattern, self.left_out)
        elif self._layout:
            yield from body.data_rows(lines, self._layout, settings.doubtful_rows, self.left_out)
        elif self._format:
            yield from self._format.rows(lines, self._needed, self.left_out)
