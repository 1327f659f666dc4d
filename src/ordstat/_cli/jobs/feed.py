"""The windows of ``ordstat stream``: one for each group, and the rule for lines that come late."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import partial
from itertools import count
from typing import Any, cast

import numpy as np

import ordstat
from ordstat._api.stream import push_in_nanoseconds, time_in
from ordstat._cli.jobs.answers import asker
from ordstat._cli.messages import InputError, Tally, warn
from ordstat._cli.questions import Window
from ordstat._cli.reading.arriving.batch import Batch
from ordstat._cli.reading.numeric.numbers import INT64
from ordstat._cli.reading.temporal.moments import DAY
from ordstat._statistics.names import Stat
from ordstat._structures.ring import NANOSECOND
from ordstat._structures.trailing import Trailing, counted_times

Labels = tuple[str | None, ...]


@dataclass(frozen=True)
class Question:
    """What is asked of every window."""

    window: Window
    is_coordinate: bool  # the window is a length along a column of numbers
    options: dict[str, Any]
    stats: list[Stat]
    asked: list[list[Stat]]  # those for each column, with their limits in its unit
    method: str
    zone: tzinfo | None  # whose days the window counts

    @property
    def is_along(self) -> bool:
        """Whether the window is measured along times or numbers, and not in rows."""
        return self.window.is_duration or self.is_coordinate

    @property
    def width(self) -> int:
        """How many answers a window has."""
        return sum(map(len, self.asked))

    @property
    def locates(self) -> bool:
        return any(stat.at for stat in self.stats)


class Feed:
    """One group's stream for each column.

    `push` takes a row's value, or a tuple of several, and its time if the window needs one.
    `asks` give each statistic of each column in turn; that to ``at:`` is what was `remembered`.
    """

    def __init__(self, question: Question, labels: Labels) -> None:
        self.labels, self.newest = labels, -math.inf
        self.pushed = INT64.start  # the time of the last row that it took, where periods need that
        window = question.window
        # A Stream measures its window in time, and takes a coordinate for a number of seconds.
        size = f"{window}s" if question.is_coordinate else window.argument
        self.streams = [ordstat.Stream(size, **question.options) for _ in question.asked]
        trailing = Trailing.read(size, question.options.get("closed", "right"))
        self._window = trailing.in_zone(question.zone)
        self._longest = trailing.reach() + DAY * bool(question.zone)
        self._pushes: list[Callable[[Any, Any], None]] = [
            partial(push_in_nanoseconds, stream, question.zone)
            if window.is_duration
            else stream.push
            for stream in self.streams
        ]
        self.push = self._pushes[0] if len(self.streams) == 1 else self._push_each
        self.asks = [
            partial(self._location_of, ask) if stat.at else ask
            for stream, stats in zip(self.streams, question.asked, strict=True)
            for stat in stats
            for ask in [asker(stream, stat, question.method)]
        ]
        self._locations: deque[tuple[Any, Any]] = deque()
        self._forgotten = 0
        self._question = question

    def remember(self, location: Any, at: Any) -> None:
        """Keep where a row stands for as long as it may be in the window."""
        locations, question = self._locations, self._question
        at = at if question.is_along else self._forgotten + len(locations)
        reach = self._longest / 10**9 + 1 if question.is_coordinate else self._longest
        locations.append((location, at))
        while at - locations[0][1] > max(reach, 0):
            locations.popleft()
            self._forgotten += 1

    def advance(self, end: int) -> bool:
        """End the windows at this time, unless the last row that was pushed would be outside."""
        if end - self.pushed > self._window.reach(end * NANOSECOND):
            return False
        for stream in self.streams:
            stream.advance(time_in(self._question.zone, end))
        return True

    def _push_each(self, values: tuple[Any, ...], at: Any) -> None:
        for push, value in zip(self._pushes, values, strict=True):
            push(value, at)

    def _location_of(self, ask: Callable[[], Any]) -> Any:
        position = ask()
        if position is None or position < 0:
            return None
        return self._locations[position - self._forgotten][0]


Admitted = tuple[int, Feed | None, Any, Any]
"""A row's index in its batch, its feed if it counts, what to push, and when."""


class Feeds(dict[Labels, Feed | None]):
    """Each group's feed by its labels, or None if one of them is missing."""

    def __init__(self, question: Question, late: str | None, spell: Callable[[Any], str]) -> None:
        self._question, self._rule, self._spell = question, late, spell
        self.late = Tally("", "")
        self._ceiling = INT64.stop if question.window.is_duration else math.inf
        self.floor = 1 - self._ceiling
        """Times before this are late in every group."""
        self._doubted = False

    def __missing__(self, labels: Labels) -> Feed | None:
        self[labels] = None if None in labels else Feed(self._question, labels)
        return self[labels]

    def keep_only(self, feeds: Iterable[Feed]) -> None:
        self.clear()
        self.update((feed.labels, feed) for feed in feeds)

    def start(self, file: str) -> None:
        fate = "late and left out" if self._rule == "drop" else "late and taken as the newest"
        self.late = Tally(file, fate, is_live=True)

    def admit(self, batch: Batch) -> Iterator[Admitted]:
        """The rows that are not dropped."""
        columns = [
            [np.ma.masked if v is None else v for v in column] if None in column else column
            for column in batch.values
        ]
        values = columns[0] if len(columns) == 1 else zip(*columns, strict=True)
        times = batch.times or [0] * len(batch.lines)
        labels = zip(*batch.labels, strict=True)
        feeds = list(map(self.__getitem__, labels)) if batch.labels else [self[()]] * len(times)
        rows = zip(count(), feeds, values, times)
        present = set(feeds)
        if None in present or None in times or times != sorted(times):
            return self._one_by_one(rows, batch.lines)
        newest = max(self.floor, *(feed.newest for feed in present if feed))
        if times[0] < newest or times[-1] >= self._ceiling:
            return self._one_by_one(rows, batch.lines)
        for feed, at in dict(zip(feeds, times, strict=True)).items():
            cast("Feed", feed).newest = at
        return rows

    def _one_by_one(self, rows: Iterator[Admitted], lines: Sequence[int]) -> Iterator[Admitted]:
        for i, feed, value, at in rows:
            if feed is None or (at is None and self._rule):
                self._doubt(f"line {lines[i]}: a row with no time or no group counts nowhere")
                feed = None
            elif at is None:
                pass
            elif feed.newest <= at < self._ceiling and at >= self.floor:
                feed.newest = at
            elif (at := self._late(f"line {lines[i]}", at, feed)) is None:
                continue
            yield i, feed, value, at

    def _late(self, location: str, at: Any, feed: Feed) -> Any:
        """The time at which a late row counts, if it does."""
        if self._question.window.is_duration and not abs(at) < self._ceiling:
            problem = "is outside 1678 to 2262, the years that a stream reaches"
            raise InputError(f"{location}: {self._spell(at)} {problem}")
        problem = (
            f"{location}: the time goes back to {self._spell(at)}" if not self.late.count else ""
        )
        if self._rule == "error":
            raise InputError(f"{problem}; --late clamp or --late drop goes on")
        if self._rule is None:
            self._doubt(f"{problem}; ordstat rolling takes times in any order")
            feed.newest = at
            return at
        self.late.add(problem)
        counted, _ = counted_times(self._rule, max(feed.newest, self.floor), np.array([at], object))
        if not len(counted):
            return None
        feed.newest = counted[0]
        return feed.newest

    def _doubt(self, message: str) -> None:
        if not self._doubted:
            warn(f"{self.late.file}, {message}")
        self._doubted = True
