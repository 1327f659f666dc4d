"""The windows of ``ordstat stream``: one for each group, and the rule for lines that come late."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, repeat
from typing import Any

import numpy as np

import ordstat
from ordstat._cli.jobs.answers import asker
from ordstat._cli.messages import InputError, Tally, warn
from ordstat._cli.questions import Window
from ordstat._cli.reading.live import Batch
from ordstat._cli.reading.numbers import INT64
from ordstat._spans.trailing import Trailing
from ordstat._statistics.names import Stat
from ordstat._stream import push_in_nanoseconds

Labels = tuple[str | None, ...]


@dataclass(frozen=True)
class Question:
    """What is asked of every window."""

    window: Window
    is_coordinate: bool  # the window is a length along a column of numbers
    options: dict[str, Any]
    stats: list[Stat]
    method: str
    column_count: int

    @property
    def is_along(self) -> bool:
        """Whether the window is measured along times or numbers, and not in rows."""
        return self.window.is_duration or self.is_coordinate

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
        self.pushed = 0
        """The time of the last row that it took, where periods need that."""
        window = question.window
        # A Stream measures its window in time, and takes a coordinate for a number of seconds.
        size = f"{window}s" if question.is_coordinate else window.argument
        self.streams = [
            ordstat.Stream(size, **question.options) for _ in range(question.column_count)
        ]
        self.reach = Trailing.read(size, question.options.get("closed", "right")).reach
        self._pushes: list[Callable[[Any, Any], None]] = [
            partial(push_in_nanoseconds, stream) if window.is_duration else stream.push
            for stream in self.streams
        ]
        self.push = self._pushes[0] if len(self.streams) == 1 else self._push_each
        self.asks = [
            partial(self._place_of, ask) if stat.at else ask
            for stream in self.streams
            for stat in question.stats
            for ask in [asker(stream, stat, question.method)]
        ]
        self._places: deque[tuple[Any, Any]] = deque()
        self._forgotten = 0
        self._question = question

    def remember(self, place: Any, at: Any) -> None:
        """Keep where a row stands for as long as it may be in the window."""
        places, question = self._places, self._question
        at = at if question.is_along else self._forgotten + len(places)
        reach = self.reach / 10**9 + 1 if question.is_coordinate else self.reach
        places.append((place, at))
        while at - places[0][1] > max(reach, 0):
            places.popleft()
            self._forgotten += 1

    def _push_each(self, values: tuple[Any, ...], at: Any) -> None:
        for push, value in zip(self._pushes, values, strict=True):
            push(value, at)

    def _place_of(self, ask: Callable[[], Any]) -> Any:
        position = ask()
        return (
            None
            if position is None or position < 0
            else self._places[position - self._forgotten][0]
        )


class Feeds(dict[Labels, Feed | None]):
    """Each group's feed by its labels, or None if one of them is missing."""

    def __init__(self, question: Question, late: str | None, spell: Callable[[Any], str]) -> None:
        self._question, self._rule, self._spell = question, late, spell
        self.late = Tally("", "")
        self.floor: float = -math.inf
        """Times before this are late in every group."""
        self._doubted = False

    def __missing__(self, labels: Labels) -> Feed | None:
        self[labels] = None if None in labels else Feed(self._question, labels)
        return self[labels]

    def start(self, file: str) -> None:
        fate = "late and left out" if self._rule == "drop" else "late and taken as the newest"
        self.late = Tally(file, fate, is_live=True)

    def admit(self, batch: Batch) -> Iterator[tuple[int, Feed | None, Any, Any]]:
        """Each row that is not dropped: its index, its feed if it counts, what to push and when."""
        columns = [
            [np.ma.masked if v is None else v for v in column] if None in column else column
            for column in batch.values
        ]
        values = columns[0] if len(columns) == 1 else zip(*columns, strict=True)
        feeds = (
            map(self.__getitem__, zip(*batch.labels, strict=True))
            if batch.labels
            else repeat(self[()])
        )
        last = INT64.stop if self._question.window.is_duration else math.inf
        self.floor = max(self.floor, INT64.start + 1) if last != math.inf else self.floor
        for i, feed, value, at in zip(count(), feeds, values, batch.times or repeat(0)):
            if feed is None or at is None or not feed.newest <= at < last or at < self.floor:
                place = f"line {batch.lines[i]}"
                if feed is None or (at is None and self._rule):
                    self._doubt(f"{place}: a row with no time or no group counts nowhere")
                    feed = None
                elif at is not None and (at := self._late(place, at, feed, last)) is None:
                    continue
            else:
                feed.newest = at
            yield i, feed, value, at

    def _late(self, place: str, at: Any, feed: Feed, last: float) -> Any:
        """The time at which a late row counts, if it does."""
        if last != math.inf and not INT64.start < at < last:
            problem = "is outside 1678 to 2262, the years that a stream reaches"
            raise InputError(f"{place}: {self._spell(at)} {problem}")
        problem = f"{place}: the time goes back to {self._spell(at)}" if not self.late.count else ""
        if self._rule == "error":
            raise InputError(f"{problem}; --late clamp or --late drop goes on")
        if self._rule is None:
            self._doubt(f"{problem}; ordstat rolling takes times in any order")
            feed.newest = at
            return at
        self.late.add(problem)
        if self._rule == "drop":
            return None
        feed.newest = max(feed.newest, self.floor)
        return feed.newest

    def _doubt(self, message: str) -> None:
        if not self._doubted:
            warn(f"{self.late.file}, {message}")
        self._doubted = True
