"""One group's window in ``ordstat stream``.

A row on its own goes through ``ordstat.Stream``. Many rows that are waiting go through
``ordstat.rolling``, with the window's rows in front of them, which gives the same answers.
"""

from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import ordstat
from ordstat._cli.jobs.answers import ask, ask_one
from ordstat._cli.questions import Window
from ordstat._cli.reading.live import Arrival
from ordstat._cli.reading.moments import SECOND
from ordstat._cli.reading.numbers import EXACT_IN_FLOAT
from ordstat._engines.ring import PER_SECOND
from ordstat._spans.clock import read_time
from ordstat._spans.trailing import Trailing
from ordstat._statistics.names import Stat
from ordstat._values.errors import warning_once

FEWEST_AT_ONCE = 16
_REREAD_PER_ROW = 100  # reading so many of the window's rows again costs as much as one push


@dataclass(frozen=True)
class Question:
    """What is asked of every row."""

    window: Window
    is_coordinate: bool  # the window is a length along a column of numbers
    options: dict[str, Any]
    stats: list[Stat]
    method: str

    @property
    def is_along(self) -> bool:
        """Whether the window is measured along times or numbers, and not in rows."""
        return self.window.is_duration or self.is_coordinate


class Entry(NamedTuple):
    row: int
    at: Any  # nanoseconds, or a coordinate
    arrival: Arrival


# For each column in turn, the answer to each statistic. That to ``at:`` is an Entry.
Answers = tuple[Any, ...]


class GroupWindow:
    """A stream for each column, and the rows that may still be in their window."""

    def __init__(self, question: Question, column_count: int) -> None:
        self._question = question
        window, size = question.window, question.window.argument
        # A Stream measures its window in time, and takes a coordinate for a number of seconds.
        size = f"{window}s" if question.is_coordinate else size
        self._streams = [ordstat.Stream(size, **question.options) for _ in range(column_count)]
        self._window = Trailing.read(size, question.options.get("closed", "right"))
        self._entries: deque[Entry] = deque()
        self._forgotten = 0

    def push(self, entry: Entry) -> Answers:
        question = self._question
        at = entry.at if question.is_coordinate else None
        at = np.datetime64(entry.at, "ns") if question.window.is_duration else at
        for stream, value in zip(self._streams, entry.arrival.values, strict=True):
            stream.push(np.ma.masked if value is None else value, at=at)
        self._remember([entry])
        answers = []
        for stream in self._streams:
            found = ask_one(stream, question.stats, question.method)
            for stat, answer in zip(question.stats, found, strict=True):
                is_place = stat.at and answer is not None
                answers.append(self._entries[answer - self._forgotten] if is_place else answer)
        return tuple(answers)

    def extend(self, entries: list[Entry]) -> list[Answers] | None:
        """What pushing each would answer. None, with nothing changed, if pushing is the way."""
        question, old = self._question, len(self._entries)
        if question.is_coordinate or len(entries) < max(FEWEST_AT_ONCE, old / _REREAD_PER_ROW):
            return None
        every = [*self._entries, *entries]
        by = np.array([e.at for e in every], "M8[ns]") if question.window.is_duration else None
        try:
            columns = [self._column(every, number) for number in range(len(self._streams))]
            answers = [found for column in columns for found in self._roll(column, by, every)]
        except (ValueError, IndexError, OverflowError):  # `push` can tell which row is at fault
            return None
        for stream, column in zip(self._streams, columns, strict=True):
            stream.extend(column[old:], at=None if by is None else by[old:])
        self._remember(entries)
        return list(zip(*answers, strict=True))

    def _column(self, every: list[Entry], number: int) -> NDArray[Any]:
        """The values in the stream's type. Answers change where that does, so it must not."""
        cells = [entry.arrival.values[number] for entry in every]
        missing = np.array([cell is None for cell in cells])
        values = np.array([0 if cell is None else cell for cell in cells])
        dtype = self._streams[number].dtype
        has_type = not missing[: len(self._entries)].all()
        may_round = dtype.kind == "f" and np.abs(values, dtype=float).max() >= EXACT_IN_FLOAT
        if not has_type or may_round or not np.can_cast(values.dtype, dtype):
            raise ValueError("these values may change the stream's type")
        return np.ma.masked_array(values.astype(dtype), missing)

    def _roll(
        self, column: NDArray[Any], by: NDArray[Any] | None, every: list[Entry]
    ) -> list[list[Any]]:
        """For each statistic, the answers of the rows that are new."""
        question = self._question
        timed: dict[str, Any] = {} if by is None else {"by": by, "duplicates": "arrival"}
        with warning_once(None):  # these are only some of the times
            spans = ordstat.rolling(column, question.window.argument, **timed, **question.options)
        answers = []
        found = ask(spans, question.stats, question.method)
        for stat, array in zip(question.stats, found, strict=True):
            cells = array[len(self._entries) :].tolist()
            if stat.at:
                answers.append([None if at < 0 else every[at] for at in cells])
            else:
                answers.append([cell if cell == cell else None for cell in cells])
        return answers

    def _remember(self, entries: list[Entry]) -> None:
        kept = self._entries
        kept.extend(entries)
        rows = self._window.rows
        oldest = 0 if rows else self._window.oldest_time(self._time_of(kept[-1]))
        while len(kept) > rows if rows else self._time_of(kept[0]) < oldest:
            kept.popleft()
            self._forgotten += 1

    def _time_of(self, entry: Entry) -> int:
        """In the unit of a stream's times."""
        if self._question.is_coordinate:
            return read_time(entry.at).values[0]
        return int(entry.at) * (PER_SECOND // SECOND)
