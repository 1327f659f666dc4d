"""``ordstat stream``."""

from collections import defaultdict
from itertools import cycle
from pathlib import Path
from typing import Any

import ordstat
from ordstat._cli.jobs.answers import given, in_flags
from ordstat._cli.jobs.group_window import Answers, Entry, GroupWindow, Question
from ordstat._cli.messages import InputError, warn
from ordstat._cli.questions import Window
from ordstat._cli.reading.columns import TimeNeed
from ordstat._cli.reading.live import Arrival, LiveTable
from ordstat._cli.reading.moments import Moment, to_utc
from ordstat._cli.reading.numbers import INT64
from ordstat._cli.reading.source import blaming, name_of
from ordstat._cli.settings import Settings
from ordstat._cli.writing.cells import answer_name
from ordstat._cli.writing.live import LiveWriter
from ordstat._statistics.names import Stat

Labels = tuple[str, ...]


def run(
    file: str,
    settings: Settings,
    window: Window,
    stats: list[Stat],
    method: str,
    output: Path | None,
    min_count: int | None,
    **flags: Any,
) -> None:
    if len(window.sizes) != 1:
        raise InputError(f"--window {window}: stream takes one width or duration")
    options = given(min_count=1 if min_count is None else min_count, **flags)
    if window.is_duration or settings.by is None:
        with in_flags():  # refuse a wrong flag now, not when the first line comes
            ordstat.Stream(window.argument, **options)
    writer = LiveWriter(output)
    with blaming(name_of(file)):
        need = TimeNeed.REQUIRED if window.is_duration else TimeNeed.OPTIONAL
        table = LiveTable(file, settings, need)
        question = Question(window, table.is_coordinate, options, stats, method)
        _Follower(table, question, settings.timezone, writer).follow()
    writer.finish()


class _Follower:
    """Gathers the rows that have arrived, and answers them before it waits for more."""

    def __init__(
        self, table: LiveTable, question: Question, zone: str | None, writer: LiveWriter
    ) -> None:
        self.table, self.question, self.zone, self.writer = table, question, zone, writer
        self.along = question.is_along
        self.locates = any(stat.at for stat in question.stats)
        self.is_numbered = table.time is None or self.locates
        self.windows: dict[Labels, GroupWindow] = defaultdict(
            lambda: GroupWindow(question, len(table.values))
        )
        self.newest: dict[Labels, Any] = {}
        self.waiting: list[Entry] = []
        self.warned = False

    def follow(self) -> None:
        self.writer.start(self._names())
        try:
            for row, arrival in enumerate(self.table.arrivals(self._answer_waiting), 1):
                self.waiting.append(Entry(row, self._instant(arrival), arrival))
                if row.bit_count() == 1:  # early batches are small: they settle the values' type
                    self._answer_waiting()
        finally:  # a bad line comes after the answers so far
            self._answer_waiting()

    def _names(self) -> list[str]:
        table = self.table
        names = ["row"] if self.is_numbered else []
        names += ([table.time.name] if table.time else []) + table.groups + table.values
        for column in table.values:
            for stat in self.question.stats:
                names.append(answer_name(stat.name, column, len(table.values)))
                if stat.at and table.time:
                    names.append(
                        f"{names[-1]}:{table.time.name if table.is_coordinate else 'time'}"
                    )
        return names

    def _counts(self, arrival: Arrival) -> bool:
        return all(arrival.labels) and not (self.along and arrival.time is None)

    def _instant(self, arrival: Arrival) -> Any:
        time, place = arrival.time, f"line {arrival.line}"
        if not self._counts(arrival):
            self._warn_once(f"{place}: a row with no time or no group counts nowhere")
            return None
        if time is None:
            return None
        newest = self.newest.get(arrival.labels)
        at = time.nanoseconds if isinstance(time, Moment) else time
        if isinstance(time, Moment) and self.zone and time.dated and not time.zoned:
            at = to_utc(time.nanoseconds, self.zone)
            if newest is not None and at < newest:
                at = to_utc(time.nanoseconds, self.zone, again=True)
        if newest is not None and at < newest:
            problem = f"the time goes back to {time}; ordstat rolling takes times in any order"
            if self.along:
                raise InputError(f"{place}: {problem}")
            self._warn_once(f"{place}: {problem}")
        self.newest[arrival.labels] = at
        if self.question.window.is_duration and int(at) not in INT64:
            problem = "is outside 1678 to 2262, the years that a stream reaches"
            raise InputError(f"{place}: {time} {problem}")
        return at

    def _answer_waiting(self) -> None:
        entries, self.waiting = self.waiting, []
        try:
            known = self._at_once(entries)
            for entry in entries:
                self.writer.write(self._cells(entry, known.get(entry.row) or self._alone(entry)))
        finally:
            self.writer.flush()

    def _at_once(self, entries: list[Entry]) -> dict[int, Answers]:
        """The answers, by row, of the groups that have enough rows waiting."""
        groups = defaultdict(list)
        for entry in entries:
            if self._counts(entry.arrival):
                groups[entry.arrival.labels].append(entry)
        known: dict[int, Answers] = {}
        for labels, members in groups.items():
            with in_flags():
                if answers := self.windows[labels].extend(members):
                    known.update(zip((entry.row for entry in members), answers, strict=True))
        return known

    def _alone(self, entry: Entry) -> Answers:
        if not self._counts(entry.arrival):
            return (None,) * len(self.table.values) * len(self.question.stats)
        try:
            with in_flags():
                return self.windows[entry.arrival.labels].push(entry)
        except InputError as error:
            raise InputError(f"line {entry.arrival.line}: {error}") from None

    def _cells(self, entry: Entry, answers: Answers) -> list[Any]:
        arrival = entry.arrival
        cells = [*self._place(entry), *arrival.labels, *arrival.values]
        if not self.locates:
            return [*cells, *answers]
        for stat, answer in zip(cycle(self.question.stats), answers):
            cells += self._place(answer) if stat.at else [answer]
        return cells

    def _place(self, entry: Entry | None) -> list[Any]:
        """A row's number and its time, as far as the output has them."""
        row, time = (None, None) if entry is None else (entry.row, entry.arrival.time)
        if self.table.time is None:
            return [row]
        return [row, time] if self.is_numbered else [time]

    def _warn_once(self, message: str) -> None:
        if not self.warned:
            warn(f"{self.table.name}, {message}")
        self.warned = True
