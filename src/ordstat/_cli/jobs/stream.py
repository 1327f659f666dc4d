"""``ordstat stream``."""

from collections import deque
from pathlib import Path
from typing import Any

import numpy as np

import ordstat
from ordstat._cli.jobs.answers import ask_one, given, in_flags
from ordstat._cli.messages import InputError, warn
from ordstat._cli.reading.live import Arrival, LiveTable
from ordstat._cli.reading.source import blaming, name_of
from ordstat._cli.settings import Settings
from ordstat._cli.syntax.columns import TimeNeed
from ordstat._cli.syntax.moments import SECOND, Moment, to_utc
from ordstat._cli.syntax.numbers import INT64
from ordstat._cli.syntax.stats import Stat
from ordstat._cli.syntax.windows import Window
from ordstat._cli.writing.cells import answer_name
from ordstat._cli.writing.live import LiveWriter
from ordstat._values.durations import seconds_in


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
    try:
        with blaming(name_of(file)):
            need = TimeNeed.REQUIRED if window.is_duration else TimeNeed.OPTIONAL
            table = LiveTable(file, settings, need, writer.flush)
            follower = _Follower(table, window, options, stats, method, settings.timezone)
            writer.start(follower.names())
            for row, arrival in enumerate(table, 1):
                writer.write(follower.answer(row, arrival))
    finally:
        writer.flush()
    writer.finish()


class _Group:
    """One group's streams, and the row and time of each value that may still be in the window."""

    def __init__(self, streams: list[Any]) -> None:
        self.streams = streams
        self.rows: deque[tuple[int, Any, Any]] = deque()
        self.forgotten = 0
        self.newest: Any = None


class _Follower:
    def __init__(
        self,
        table: LiveTable,
        window: Window,
        options: dict[str, Any],
        stats: list[Stat],
        method: str,
        zone: str | None,
    ) -> None:
        self.table, self.window, self.options = table, window, options
        self.stats, self.method, self.zone = stats, method, zone
        self.along = window.is_duration or table.is_coordinate
        # A Stream measures its window in time, and takes a coordinate for a number of seconds.
        self.size = f"{window}s" if table.is_coordinate else window.argument
        self.locates = any(stat.at for stat in stats)
        self.groups: dict[tuple[str, ...], _Group] = {}
        self.warned = False

    def names(self) -> list[str]:
        table = self.table
        names = ["row"] if table.time is None or self.locates else []
        names += ([table.time.name] if table.time else []) + table.groups + table.values
        for column in table.values:
            for stat in self.stats:
                names.append(answer_name(stat.name, column, len(table.values)))
                if stat.at and table.time:
                    names.append(
                        f"{names[-1]}:{table.time.name if table.is_coordinate else 'time'}"
                    )
        return names

    def answer(self, row: int, arrival: Arrival) -> list[Any]:
        cells: list[Any] = [row] if self.table.time is None or self.locates else []
        cells += [arrival.time] if self.table.time else []
        cells += [*arrival.labels, *arrival.values]
        if not all(arrival.labels) or (self.along and arrival.time is None):
            self._warn_once(f"line {arrival.line}: a row with no time or no group counts nowhere")
            return cells + [None] * (len(self.names()) - len(cells))
        try:
            with in_flags():
                group = self._push(row, arrival)
                for stream in group.streams:
                    answers = ask_one(stream, self.stats, self.method)
                    for stat, answer in zip(self.stats, answers, strict=True):
                        cells += self._place(group, answer) if stat.at else [answer]
        except InputError as error:
            raise InputError(f"line {arrival.line}: {error}") from None
        return cells

    def _push(self, row: int, arrival: Arrival) -> _Group:
        if arrival.labels not in self.groups:
            streams = [ordstat.Stream(self.size, **self.options) for _ in arrival.values]
            self.groups[arrival.labels] = _Group(streams)
        group = self.groups[arrival.labels]
        at = self._instant(arrival, group)
        along = np.datetime64(at, "ns") if self.window.is_duration else at if self.along else None
        for stream, value in zip(group.streams, arrival.values, strict=True):
            stream.push(np.ma.masked if value is None else value, at=along)
        if self.locates:
            group.rows.append((row, arrival.time, at))
            while self._has_left(group, at):
                group.rows.popleft()
                group.forgotten += 1
        return group

    def _instant(self, arrival: Arrival, group: _Group) -> Any:
        time = arrival.time
        if time is None:
            return None
        at = time.nanoseconds if isinstance(time, Moment) else time
        if isinstance(time, Moment) and self.zone and time.dated and not time.zoned:
            at = to_utc(time.nanoseconds, self.zone)
            if group.newest is not None and at < group.newest:
                at = to_utc(time.nanoseconds, self.zone, again=True)
        if group.newest is not None and at < group.newest:
            problem = f"the time goes back to {time}; ordstat rolling takes times in any order"
            if self.along:
                raise InputError(problem)
            self._warn_once(f"line {arrival.line}: {problem}")
        group.newest = at
        if self.window.is_duration and int(at) not in INT64:
            raise InputError(f"{time} is outside 1678 to 2262, the years that a stream reaches")
        return at

    def _has_left(self, group: _Group, newest: Any) -> bool:
        """Whether the oldest row that is remembered is out of the window."""
        size = self.window.argument
        if not self.along:
            return bool(len(group.rows) > size)
        reach = seconds_in(size) * SECOND if isinstance(size, str) else size
        return bool(newest - group.rows[0][2] > reach)

    def _place(self, group: _Group, position: int | None) -> list[Any]:
        row, time, _ = (None,) * 3 if position is None else group.rows[position - group.forgotten]
        return [row, time] if self.table.time else [row]

    def _warn_once(self, message: str) -> None:
        if not self.warned:
            warn(f"{self.table.name}, {message}")
        self.warned = True
