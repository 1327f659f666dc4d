"""Ranges such as ``100..900`` and ``2014-04-12..2014-04-15``."""

import re
from dataclasses import dataclass

from ordstat._cli.messages import InputError, quoted
from ordstat._cli.reading.numeric.numbers import parse_number, scan_number
from ordstat._cli.reading.temporal.moments import Moment
from ordstat._cli.reading.temporal.times import parse_time
from ordstat._cli.settings import Settings

Bound = int | float | Moment | None

# 100-900 or 100:900, but not the month 2024-03 or the time 19:30.
_OTHER_NOTATION = re.compile(r"(?![0-9]{4}-[01][0-9]$|[0-9]{1,2}:[0-9]{2}$)[0-9]+[-:, ][0-9]+")


@dataclass(frozen=True)
class Range:
    """Both ends are included. None leaves an end open."""

    first: Bound = None
    last: Bound = None
    location: str = ""  # where it was written, for messages
    doubt: str = ""  # why it is no range of rows: 1.000 may be a thousand

    @property
    def is_timed(self) -> bool:
        return isinstance(self.first, Moment) or isinstance(self.last, Moment)

    def refusal(self, problem: str) -> InputError:
        return InputError(f"{self.location}: {problem}")

    def rows(self, count: int, closed: tuple[bool, bool] = (True, True)) -> tuple[int, int]:
        """The half-open positions of this range of rows, in a column of `count` rows.

        An end that is not `closed` may lie just outside them.
        """
        if self.doubt:
            raise self.refusal(self.doubt)
        first = 1 if self.first is None else self._row(self.first, not closed[0], count)
        last = count if self.last is None else self._row(self.last, -(not closed[1]), count)
        return first - 1, last

    def _row(self, bound: int | float | Moment, inwards: int, count: int) -> int:
        if isinstance(bound, Moment):
            raise self.refusal("this takes row numbers, not times")
        if not (1 <= bound <= count or 1 <= bound + inwards <= count) or bound % 1:
            raise self.refusal(f"there is no row {bound}; the rows are 1 to {count}")
        return int(bound) + inwards


def split_range(text: str, location: str) -> tuple[str, str]:
    """The texts of the two ends. A lone row or date is both."""
    first, dots, last = text.partition("..")
    if last.startswith(".") or not text.strip() or _OTHER_NOTATION.fullmatch(text.strip()):
        raise InputError(f"{location}: write a range as FIRST..LAST, such as 100..900")
    return (first, last) if dots else (first, first)


def parse_range(text: str, location: str) -> Range:
    """Read ``FIRST..LAST``, where either end may be left out.

    >>> parse_range("100..", "--range").rows(500)
    (99, 500)
    """
    return parse_bounds(*split_range(text, location), location, Settings())


def parse_bounds(first: str, last: str, location: str, settings: Settings) -> Range:
    start, end = (_parse_bound(text.strip(), location, settings) for text in (first, last))
    found = Range(start, end, location, "" if settings.decimal else _doubt(first) or _doubt(last))
    if isinstance(start, Moment) and isinstance(end, Moment):
        comparable = start.zoned == end.zoned
        backwards = comparable and start.nanoseconds >= end.nanoseconds + end.length
    elif isinstance(start, int | float) and isinstance(end, int | float):
        backwards = start > end
    elif start is None or end is None:
        backwards = False
    else:
        raise found.refusal("one end is a time and the other a number")
    if backwards:
        is_clock = isinstance(end, Moment) and not end.dated
        hint = "; 00:10 of the next day is 24:10:00" * is_clock
        raise found.refusal(found.doubt or f"it ends before it starts{hint}")
    return found


def stretch_of(settings: Settings) -> Range | None:
    """The range from --from to --to."""
    ends = {"--from": settings.first, "--to": settings.last}
    location = " ".join(f"{flag} {text}" for flag, text in ends.items() if text)
    if ".." in location:
        raise InputError(f"{location}: each takes one end, as in --from 100 --to 900")
    return parse_bounds(settings.first, settings.last, location, settings) if location else None


def _doubt(text: str) -> str:
    numeral = scan_number(text)
    return f"{quoted(text.strip())} {numeral.doubt()}" if numeral and numeral.ambiguous else ""


def _parse_bound(text: str, location: str, settings: Settings) -> Bound:
    if not text:
        return None
    try:
        numeral = scan_number(text)
        if numeral and not numeral.unit:
            return parse_number(text, settings.decimal if numeral.ambiguous else None)[0]
        return parse_time(text, settings.date_order, settings)
    except InputError as error:
        problem = str(error).replace("is not a date", "is not a row number or a date")
        raise InputError(f"{location}: {quoted(text)} {problem}") from None
