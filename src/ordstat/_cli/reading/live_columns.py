"""The numbers and the times in a batch of live rows. The usual spellings are read in bulk."""

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np

from ordstat._cli.messages import InputError, bad_cell
from ordstat._cli.reading.cells import missing_marks
from ordstat._cli.reading.columns import TimeColumns
from ordstat._cli.reading.moments import SECOND, TIME_UNITS, to_utc, wall_clock
from ordstat._cli.reading.numbers import (
    COMMA,
    EXACT_IN_FLOAT,
    declared_numbers,
    proven_mark,
    warn_if_stand_in,
)
from ordstat._cli.reading.readers import NumberReader, TimeReader
from ordstat._cli.reading.times import NUMERIC_DATE
from ordstat._cli.settings import Settings

_PLAIN_NUMBERS = re.compile("[-+.0-9eE,]*")
_WITHIN_THE_HOUR = re.compile(
    r":(?<=[0-9]:)(?<!24:)([0-5][0-9]):([0-5][0-9](?:\.[0-9]{1,9})?)(?![0-9:.,])"
)
_SURELY_SET_BACK = 300 * SECOND  # a line that is less late than this shows no change of the clocks


def _each(cells: Sequence[str], read: Callable[[str], Any], place: str, title: str) -> list[Any]:
    known = {}
    for text in dict.fromkeys(cells):
        try:
            known[text] = read(text)
        except InputError as error:
            raise bad_cell(place, title, text.strip(), str(error)) from None
    return list(map(known.__getitem__, cells))


class LiveNumbers:
    def __init__(
        self,
        title: str,
        column: int,
        missing: list[str],
        sample: list[str],
        settings: Settings,
        file: str,
    ) -> None:
        self._title, self._column, self._file = title, column, file
        self._marks = missing_marks(missing)
        self._reader = NumberReader(settings.decimal or proven_mark(sample))
        self._declared = set(declared_numbers(missing, self._reader.mark))
        self._gaps: set[str] = set()  # the missing marks that have come, as they were spelled
        self._low, self._high = math.inf, -math.inf

    def read(self, columns: Mapping[int, Sequence[str]], place: str) -> list[Any]:
        cells = columns[self._column]
        numbers = self._plain(cells) or _each(cells, self._one, place, self._title)
        if self._declared:
            numbers = [None if number in self._declared else number for number in numbers]
        known = [number for number in numbers if number is not None]
        for number in (min(known), max(known)) if known else ():
            if not self._low <= number <= self._high:
                self._low, self._high = min(self._low, number), max(self._high, number)
                warn_if_stand_in(str(number), self._title, self._file)
        return numbers

    def _plain(self, cells: Sequence[str]) -> list[Any] | None:
        """JSON's numbers are the plain ones, and its reader keeps integers apart from floats."""
        reader, gaps = self._reader, self._gaps
        text = ",".join([cell for cell in cells if cell not in gaps] if gaps else cells)
        if reader.unit != "" or reader.mark == COMMA or not _PLAIN_NUMBERS.fullmatch(text):
            return None
        with suppress(ValueError):
            numbers = json.loads(f"[{text}]")
            if (
                len(numbers) + sum(map(cells.count, gaps)) == len(cells)
                and max(map(abs, numbers)) < EXACT_IN_FLOAT
            ):
                reader.mark = reader.mark or proven_mark(cells[:10])
                following = iter(numbers)
                return (
                    [None if c in gaps else next(following) for c in cells]
                    if gaps
                    else list(numbers)
                )
        return None

    def _one(self, text: str) -> int | float | None:
        if text.strip().lower() in self._marks:
            self._gaps.add(text)
            return None
        return self._reader.read(text)


class LiveTimes:
    def __init__(
        self,
        time: TimeColumns,
        missing: list[str],
        sample: list[str],
        settings: Settings,
        file: str,
    ) -> None:
        self._time, self._zone, self._marks = time, settings.timezone, missing_marks(missing)
        self._has_clock = "%M:%S" in (settings.time_format or "%M:%S")
        self._previous = -math.inf
        self.reader = TimeReader(time, settings, file)
        self.reader.settle_order(re.findall(NUMERIC_DATE, "\n".join(sample)))
        self.reader.settle_year(sample)

    def read(self, columns: Mapping[int, Sequence[str]], place: str) -> list[Any]:
        """Nanoseconds, which are in UTC if the cells or --timezone give a zone."""
        cells, *others = parts = [columns[column] for column in self._time.columns]
        if others:
            gaps = {text for part in parts for text in set(part) if self._is_missing(text)}
            cells = [
                self._time.template.format(*row) if gaps.isdisjoint(row) else ""
                for row in zip(*parts, strict=True)
            ]
        times = None
        with suppress(InputError, ArithmeticError, TypeError):
            times = self._counted(cells) if self._time.counted else self._by_the_hour(cells)
        return self._in_utc(times or self._each(cells, place))

    def _is_missing(self, text: str) -> bool:
        return text.strip().lower() in self._marks

    def _each(self, cells: Sequence[str], place: str) -> list[Any]:
        def read(text: str) -> int | None:
            return None if self._is_missing(text) else self.reader.read(text).nanoseconds

        self.reader.settle_order(re.findall(NUMERIC_DATE, "\n".join(dict.fromkeys(cells))))
        return _each(cells, read, place, self._time.name)

    def _by_the_hour(self, cells: Sequence[str]) -> list[int] | None:
        """Take out the minutes and seconds. What is left is the same on line after line."""
        parts = _WITHIN_THE_HOUR.split("\n".join(cells))
        hours = ":00:00".join(parts[::3]).split("\n")
        if not self._has_clock or not len(hours) == len(parts) // 3 == len(cells):
            return None
        within = np.array(parts[1::3], float) * 60 + np.array(parts[2::3], float)
        ticks = np.rint(within * SECOND).astype(np.int64).tolist()
        return list(map(int.__add__, self._each(hours, ""), ticks))

    def _counted(self, cells: Sequence[str]) -> list[int] | None:
        if not _PLAIN_NUMBERS.fullmatch("".join(cells)) or not self._marks.isdisjoint(cells):
            return None
        numbers = list(map(Decimal, cells))
        for number in (min(numbers), max(numbers)):  # if these are times, so is all between
            self.reader.read(str(number))
        scale, origin = TIME_UNITS[self.reader.unit or "excel"]
        return None if origin else [round(number * scale) for number in numbers]

    def _in_utc(self, times: list[Any]) -> list[Any]:
        first, zone = self.reader.first, self._zone
        if not (zone and first and first.dated and not first.zoned):
            return times
        known = [time for time in times if time is not None] or [0]
        clock = wall_clock(zone, np.array([min(known) // SECOND, max(known) // SECOND]), SECOND)
        if not len(clock.changes):
            offset = int(clock.offsets[0]) * SECOND
            return [None if time is None else time - offset for time in times]
        for i, time in enumerate(times):
            if time is not None:
                is_again = to_utc(time, zone) < self._previous - _SURELY_SET_BACK
                self._previous = times[i] = to_utc(time, zone, again=is_again)
        return times
