"""Reading the numbers of one column in turn: they have one decimal mark, and get one unit."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from ordstat._cli.messages import InputError, quoted
from ordstat._cli.reading.numeric import units
from ordstat._cli.reading.numeric.numbers import POINT, parse_number, proven_mark, scan_number

FLAG = " [bcdefimnprsuz]{1,3}$"  # after a figure of Eurostat's, such as p for provisional
TRUTH = "true/false"  # counts as a unit, so that no number goes with it

_TRUTH = {"false": 0, "true": 1}
_STOPWATCH = re.compile(r"[0-9]+:[0-9]{2}[.,][0-9]+")
_MOST_BARE_SECONDS = 100  # that a stopwatch shows without minutes


class Unit(NamedTuple):
    """That of a column's numbers."""

    name: str = ""
    is_converted: bool = False  # its cells were written in other ways, so the output has to name it

    def number_for(self, text: str, column: str, mark: str | None = None) -> int | float:
        """A number that a user gives to go with the column, such as a limit, in this unit."""
        try:
            number, unit = _with_unit(text, mark)
        except InputError as error:
            raise InputError(f"{quoted(text)} {error}") from None
        if not unit and number and self.is_converted:
            problem = f"needs a unit, as in {text}{self.name}, since column {column} has several"
        elif (converted := _converted(number, unit or self.name, self.name)) is not None:
            return converted
        elif self.name:
            problem = f"cannot be converted to {self.name}, the unit of column {column}"
        else:
            problem = f"has a unit, and the cells of column {column} have none; give a bare number"
        raise InputError(f"{quoted(text)} {problem}")


@dataclass
class NumberReader:
    mark: str | None = None
    unit: str | None = None
    is_data: bool = True  # so that --missing applies
    borrow: Callable[[str], str] | None = None  # a mark for a cell that needs one
    is_converted: bool = False  # as in `Unit`
    _has_minutes = _has_large = False  # among bare numbers

    @property
    def column_unit(self) -> Unit:
        return Unit("s" if self._has_minutes else self.unit or "", self.is_converted)

    def read(self, text: str) -> int | float:
        if self.mark is None and (numeral := scan_number(text)):
            borrow = self.borrow if numeral.ambiguous else None
            self.mark = borrow(text) if borrow else proven_mark([text])
        number, unit = self._as_written(text)
        if not (number or unit or isinstance(number, Fraction)):  # 0 needs no unit
            return number
        if self.unit is None:
            self.unit = "" if _STOPWATCH.fullmatch(text.strip()) else unit
        is_stray = ":" in text and self.unit != "s"  # a time of day among milliseconds
        if unit == self.unit and not isinstance(number, Fraction):
            self._has_large |= not unit and number >= _MOST_BARE_SECONDS
            if not (self._has_large and self._has_minutes):
                return number
        elif (
            not self.unit
            and not self._has_large
            and (_STOPWATCH.fullmatch(text.strip()) or (self._has_minutes and ":" in text))
        ):
            self._has_minutes = self.is_converted = True  # 1:46.70 beside 58.31
            return float(number)
        elif (converted := _converted(number, unit, self.unit)) is not None and not is_stray:
            self.is_converted = True
            return converted
        raise self._unlike(text, unit)

    def _as_written(self, text: str) -> tuple[int | float | Fraction, str]:
        if text in _TRUTH:
            return _TRUTH[text], TRUTH
        try:
            return _with_unit(text, self.mark)
        except InputError as error:
            numeral = scan_number(text)
            if numeral is None and self.is_data:
                way_out = f"(declare it with --missing {quoted(text)})"
                if unknown := re.fullmatch(r"-?[0-9.,]+ ?([^\W\d_]{2}.*)", text.strip()):
                    way_out = f"with a known unit; --pattern can leave {quoted(unknown[1])} out"
                raise _flagged(text) or InputError(f"{error} {way_out}") from None
            if numeral and self.mark and self.mark not in numeral.readings:
                raise InputError(f"{error}, which the column has (see --decimal)") from None
            raise

    def _unlike(self, text: str, unit: str) -> InputError:
        if not self.unit and (flagged := _flagged(text)):
            return flagged
        others = f"are in {self.unit}" if self.unit else "have no unit"
        if self._has_minutes:
            others = "are times such as 1:46.70"
        doubt = "; KB may be 1000 bytes (kB) or 1024 (KiB)" * ("KB" in f"{unit} {self.unit}")
        if {unit, self.unit} <= {"", "K", "M", "G", "T"}:
            doubt = "; K, M and G may go by 1000 or by 1024, so export the plain numbers"
        return InputError(f"is not a number like the others, which {others}{doubt}")


def unit_among(cells: Iterable[tuple[str, int]]) -> str | None:
    """The unit in which a column is read, given some of its cells and how many are like each."""
    counts = Counter[str]()
    for text, count in cells:
        with suppress(InputError):
            number, unit = _with_unit(text, proven_mark([text]) or POINT)
            if (unit or number) and not _STOPWATCH.fullmatch(text.strip()):  # those go with any
                counts[unit] += count
    return units.common_unit(counts) if counts else None


def _with_unit(text: str, mark: str | None) -> tuple[int | float | Fraction, str]:
    """A duration that is spelled out comes as a fraction of seconds."""
    try:
        return parse_number(text, mark)
    except InputError:
        if scan_number(text) or (seconds := units.seconds_in(text)) is None:
            raise
        return seconds, "s"


def _converted(number: int | float | Fraction, unit: str, other: str) -> int | float | None:
    """Rounded once, from the number as it was written."""
    if unit == other and not isinstance(number, Fraction):
        return number
    with suppress(OverflowError, ValueError):
        if ratio := units.ratio(unit, other):
            return float(Fraction(str(number)) * ratio)
    return None


def _flagged(text: str) -> InputError | None:
    flag = re.search(FLAG, text.strip())
    if flag and (numeral := scan_number(text.strip()[: flag.start()])) and not numeral.unit:
        letters = quoted(flag[0].strip())
        return InputError(f"is not a number like the others: {letters} is a flag or a unit")
    return None
