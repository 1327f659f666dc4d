"""What ``ordstat stream`` writes: a row for each line, or for each period and group."""

import threading
import time
from abc import ABC, abstractmethod
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from ordstat._cli.jobs.feed import Feed, Feeds, Question
from ordstat._cli.jobs.periods import Period
from ordstat._cli.jobs.wording import in_flags, with_flags
from ordstat._cli.messages import InputError
from ordstat._cli.reading.arriving.batch import Batch
from ordstat._cli.reading.arriving.live_numbers import LiveNumbers
from ordstat._cli.reading.files.several import in_natural_order
from ordstat._cli.reading.live import LiveTable
from ordstat._cli.reading.temporal.moments import SECOND, Moment, own_zone
from ordstat._cli.writing.cells import Cells, TimeCells, answer_name, rounded
from ordstat._cli.writing.live import LiveWriter
from ordstat._cli.writing.signals import uninterrupted
from ordstat._time.durations import read_duration

_SPARE_FEEDS = 5000
"""So many groups with empty windows are kept, since making a feed costs as much as 100 lines."""


class Output(NamedTuple):
    writer: LiveWriter
    digits: int | None
    zone: str | None
    is_by_arrival: bool  # lines are timed by the clock


class Follower(ABC):
    """Answers the rows that have arrived, before its table waits for more."""

    def __init__(
        self, table: LiveTable, question: Question, late: str | None, output: Output
    ) -> None:
        self.table, self._question, self._output = table, question, output
        self._feeds = Feeds(question, late, self._spelled)
        self._time_name = "time" if output.is_by_arrival else table.time and table.time.name
        self._now, self._zone = 0, output.zone
        self._has_days = question.window.has_days
        self._lock = threading.Lock()  # a period may end while the table waits
        names = self._key_names()
        for column in table.values:
            for stat in question.stats:
                names.append(answer_name(stat.name, column, len(table.values)))
                time = self._time_name and (self._time_name if table.is_coordinate else "time")
                parts = filter(None, [time, *table.kept] if stat.at else [])
                names += [f"{names[-1]}:{part}" for part in parts]
        names += [
            answer_name("unit", column.title, len(table.values)) for column in self._converted
        ]
        output.writer.start(names, None if table.chosen in names else table.chosen)

    def follow(self, table: LiveTable) -> None:
        self.table = table
        self._feeds.start(table.name)
        try:
            table.follow(self._take)
        finally:
            self._feeds.late.report()

    def finish(self) -> None:  # noqa: B027
        """Answer what is still open when the input ends, or the user does."""

    @abstractmethod
    def _key_names(self) -> list[str]:
        """The columns before the answers."""

    @abstractmethod
    def _answer(self, batch: Batch) -> None: ...

    def _take(self, batch: Batch) -> None:
        with self._lock:
            if self._output.is_by_arrival:
                batch = batch._replace(times=[self._clock()] * len(batch.lines))
            if self._has_days and len(self._offsets) > 1:
                own_zone(self._offsets)  # it refuses them
            if batch.lines:
                self._answer(batch)
            if batch.now is not None:
                self._pass_time(batch.now)

    def _pass_time(self, now: int) -> None:  # noqa: B027
        """A line with this time has come, and is not to be answered."""

    @property
    def _converted(self) -> list[LiveNumbers]:
        """The columns whose unit the output names."""
        return [column for column in self.table.numbers if column.shown_unit.is_converted]

    @property
    def _offsets(self) -> set[int]:
        """Those from UTC that the times so far have had, unless --timezone names their clock."""
        return self.table.times.offsets if self.table.times and not self._output.zone else set()

    def _clock(self) -> int:
        """To the millisecond. It stands still while the system's is set back."""
        self._now = max(self._now, time.time_ns() // 10**6 * 10**6)
        return self._now

    def _location(self, batch: Batch, i: int) -> tuple[Any, ...]:
        """A row's number, its time and what is kept of it."""
        return batch.rows[i], batch.times[i] if batch.times else None, *(c[i] for c in batch.kept)

    def _time_cells(self, times: list[Any]) -> Cells:
        if self.table.is_coordinate:
            return times
        like = (self.table.times and self.table.times.first) or Moment(0, zoned=True)
        zone = self._zone if like.dated else None
        return TimeCells(times, Moment(0, zoned=True) if zone else like, zone)

    def _spelled(self, at: Any) -> str:
        cells = self._time_cells([at])
        return str(cells.texts()[0] if isinstance(cells, TimeCells) else at)

    def _to_digits(self, cells: list[Any]) -> list[Any]:
        if self._output.digits is None:
            return cells
        floats = np.array([cell if isinstance(cell, float) else 0.0 for cell in cells])
        near = rounded(floats, self._output.digits).tolist()
        pairs = zip(cells, near, strict=True)
        return [new if isinstance(old, float) else old for old, new in pairs]

    def _write(self, keys: list[Cells], answers: list[Any]) -> None:
        """The `answers` of each row follow those of the row before."""
        columns, width = keys, self._question.width
        for number, stat in zip(range(width), cycle(self._question.stats)):
            found = answers[number::width]
            if not stat.at:
                columns.append(self._to_digits(found))
                continue
            rows, times, *kept = (
                [location and location[part] for location in found]
                for part in range(2 + len(self.table.kept))
            )
            columns += [rows, *([self._time_cells(times)] if self._time_name else []), *kept]
        columns += [[each.column_unit.name] * (len(answers) // width) for each in self._converted]
        if answers:
            self._output.writer.write(columns)


class EachLine(Follower):
    def _key_names(self) -> list[str]:
        names = ["row"] if self._question.locates or not self._time_name else []
        table = self.table
        return [*names, *filter(None, [self._time_name]), *table.groups, *table.kept, *table.values]

    def _answer(self, batch: Batch) -> None:
        question, kept, answers = self._question, list[int](), list[Any]()
        is_along, locates = question.is_along, question.locates
        nothing = [None] * question.width
        try:
            with in_flags():
                for i, feed, value, at in self._feeds.admit(batch):
                    if feed is None:
                        answers += nothing
                    else:
                        try:
                            feed.push(value, at if is_along else None)
                        except (ValueError, TypeError) as error:
                            raise _at_line(batch.lines[i], error) from None
                        if locates:
                            feed.remember(self._location(batch, i), at)
                        for ask in feed.asks:
                            answers.append(ask())
                    kept.append(i)
        finally:  # a bad line comes after the answers so far
            with uninterrupted():
                self._write(self._keys(batch, kept), answers[: len(kept) * len(nothing)])

    def _keys(self, batch: Batch, kept: list[int]) -> list[Cells]:
        def of_kept(cells: list[Any]) -> list[Any]:
            return cells if len(kept) == len(cells) else [cells[i] for i in kept]

        keys: list[Cells] = []
        if self._question.locates or not self._time_name:
            keys.append(of_kept(list(batch.rows)))
        if self._time_name:
            keys.append(self._time_cells(of_kept(batch.times)))
        values = [self._to_digits(of_kept(column)) for column in batch.values]
        return [*keys, *map(of_kept, [*batch.labels, *batch.kept]), *values]


class EachPeriod(Follower):
    """A period is answered once a later line has come, or by the clock once it is over."""

    def __init__(
        self, table: LiveTable, question: Question, late: str | None, output: Output, every: str
    ) -> None:
        super().__init__(table, question, late, output)
        self._every, self._length = every, read_duration(every, "--every")
        # Whole days are measured on the local clock, where they are all equally long.
        self._is_on_the_clock = self._has_days and bool(self._length.days)
        self._holds_end = question.options.get("closed") in ("right", "both")
        self._period: Period | None = None
        self._filled: dict[Feed, None] = {}  # those whose windows may hold a row
        self._starts: list[int] = []
        self._answered: list[Feed] = []
        self._answers: list[Any] = []
        self._is_over = threading.Event()
        self._failure: Exception | None = None  # of the thread that watches the clock

    def follow(self, table: LiveTable) -> None:
        self._is_over.clear()
        if self._output.is_by_arrival:
            threading.Thread(target=self._watch_clock, daemon=True).start()
        try:
            super().follow(table)
        finally:
            with self._lock:
                self._is_over.set()

    def finish(self) -> None:
        if self._failure:
            raise self._failure
        with uninterrupted():
            period, self._period = self._period, None
            if period:
                self._close(period)
                self._flush()

    def _key_names(self) -> list[str]:
        return [str(self._time_name), *self.table.groups]

    def _answer(self, batch: Batch) -> None:
        if self._failure:
            raise self._failure
        is_along, locates = self._question.is_along, self._question.locates
        self._zone = self._output.zone or own_zone(self._offsets, self._length)
        period, is_on_the_clock = self._period, self._is_on_the_clock
        try:
            with in_flags():
                for i, feed, value, at in self._feeds.admit(batch):
                    if feed is None:
                        continue
                    if period is None or at - self._holds_end >= period.end:
                        period = self._move_to(at)
                    if is_on_the_clock:
                        at = max(period.on_the_clock(at), feed.pushed)
                    try:
                        feed.push(value, at if is_along else None)
                    except (ValueError, TypeError) as error:
                        raise _at_line(batch.lines[i], error) from None
                    if locates:
                        feed.remember(self._location(batch, i), at)
                    self._filled[feed], feed.pushed = None, at
        finally:
            self._flush()
        if is_along and len(self._feeds) > 2 * len(self._filled) + _SPARE_FEEDS:
            self._feeds.keep_only(self._filled)

    def _pass_time(self, now: int) -> None:
        if self._period:
            self._move_to(now)
            self._flush()

    def _watch_clock(self) -> None:
        def seconds_left() -> float:
            period = self._period
            return max(0.001, (period.end - time.time_ns()) / SECOND) if period else 0.05

        while not self._failure and not self._is_over.wait(seconds_left()):
            with self._lock:
                try:
                    if self._period and not self._is_over.is_set():
                        self._move_to(self._clock())
                        self._flush()
                except (OSError, ValueError) as error:
                    self._failure = error

    def _move_to(self, at: int) -> Period:
        """Answer the periods before this time."""
        at -= self._holds_end
        with uninterrupted():
            period = self._period = self._period or Period(self._every, self._zone, at)
            while self._filled and at >= period.end:
                self._close(period)
                period.move_to(period.end)
            if at >= period.end:
                period.move_to(at)
        self._feeds.floor = period.start + self._holds_end
        return period

    def _close(self, period: Period) -> None:
        is_along = self._question.is_along
        end = period.on_the_clock(period.end) if self._is_on_the_clock else period.end
        for feed in sorted(self._filled, key=_by_labels):
            if not (feed.advance(end) if is_along else feed.pushed >= period.start):
                del self._filled[feed]
                continue
            self._answers += [ask() for ask in feed.asks]
            self._starts.append(period.start)
            self._answered.append(feed)

    def _flush(self) -> None:
        with uninterrupted():
            labels = map(list, zip(*(feed.labels for feed in self._answered), strict=True))
            keys, answers = [self._time_cells(self._starts), *labels], self._answers
            self._starts, self._answered, self._answers = [], [], []
            self._write(keys, answers)


def _by_labels(feed: Feed) -> list[Any]:
    return [in_natural_order(str(label)) for label in feed.labels]


def _at_line(line: int, error: Exception) -> InputError:
    return InputError(f"line {line}: {with_flags(error)}")
