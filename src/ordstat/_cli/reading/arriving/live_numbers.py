"""The numbers of a column of live input."""

import re
from contextlib import suppress
from functools import partial
from typing import Any

from ordstat._cli.messages import InputError, quoted, warn
from ordstat._cli.reading.arriving.live_text import LiveText
from ordstat._cli.reading.cells import numbers_among
from ordstat._cli.reading.columns import Choice
from ordstat._cli.reading.numeric import numbers, placeholders
from ordstat._cli.reading.numeric.number_reader import NumberReader, Unit, unit_among

_BARE = "^[-+0-9., ]+$"


class LiveNumbers(NumberReader):
    """A live column. After its first float, all its numbers are floats."""

    def __init__(self, position: int, text: LiveText, choice: Choice) -> None:
        settings, sample = choice.settings, text.samples[position]
        others = [] if text.is_typed else numbers_among(text.samples)
        super().__init__(
            settings.decimal or numbers.proven_mark([] if text.is_typed else sample),
            borrow=partial(
                numbers.borrowed_mark, others=others, suggests_commas=text.suggests_commas
            ),
        )
        self.position, self.title, self.has_floats = position, text.titles[position], False
        self.placeholders = placeholders.Placeholders(settings.not_missing)
        self._missing, self.form = choice.missing[position], (text.origin, text.suggests_commas)
        self._declared = numbers.declared_numbers(self._missing, self.mark)
        self._may_convert = position in choice.values
        trial = NumberReader(self.mark or numbers.POINT, unit_among((cell, 1) for cell in sample))
        for cell in sample:
            with suppress(InputError):
                trial.read(cell)
        self.shown_unit = trial.column_unit
        """That of the first lines. The output names it if they were converted."""
        # Under --where, most of those lines may measure something else.
        self._is_unit_open, self._is_bare = (
            bool(settings.where),
            trial.unit == "" and not trial.is_converted,
        )
        if trial.is_converted and not self._is_unit_open:
            self.unit = trial.unit

    def go_on_from(self, earlier: "LiveNumbers") -> None:
        """A decimal mark holds for the next file only if that was saved in the same way."""
        self.mark = self.mark or (earlier.mark if self.form == earlier.form else None)
        self.unit, self.shown_unit = earlier.unit, earlier.shown_unit
        self.placeholders = earlier.placeholders

    def limit(self, text: str) -> int | float:
        """As `Unit.number_for`. A limit with a unit settles that of the column."""
        if (own := unit_among([(text, 1)])) and not self._is_bare:
            self.unit = self.unit or (own if self._is_unit_open else self.shown_unit.name or own)
            return Unit(self.unit).number_for(text, self.title)
        return self.shown_unit.number_for(text, self.title)

    def read(self, text: str) -> Any:
        was_converted, number = self.is_converted, super().read(text)
        if self.is_converted:
            if not self._may_convert:
                raise InputError("has another unit, which only --column may have")
            if not (was_converted or self.shown_unit.is_converted):
                others = f"{quoted(text.strip())} and its like are converted"
                warn(f"column {self.title} is shown in {self.column_unit.name}; {others}")
        self.has_floats |= isinstance(number, float)
        number = float(number) if self.has_floats and float(number) == number else number
        return None if number in self._declared else number

    def read_aside(self, text: str) -> Any:
        """In a row that is not wanted. It may be anything, but a number may be part of a total."""
        with suppress(InputError):
            if re.match(_BARE, text):
                self.mark = self.mark or numbers.proven_mark([text])
                return numbers.parse_number(text, self.mark)[0]
        return None

    def read_many(self, table: Any, is_wanted: Any) -> list[Any]:
        """In bulk. It raises if a cell has to be read in its turn, as the first float has."""
        from ordstat._cli.reading.numeric.number_column import (
            has_marks,
            is_surely_exact,
            read_measures,
        )

        at, wanted = self.position, table if is_wanted is None else table.only(is_wanted)
        if self.mark is None and has_marks(table, at):
            raise InputError
        found, unit = read_measures(wanted, at, self._missing, self.mark, self.unit)
        is_new = self.unit is None or unit.is_converted > self.is_converted
        if (is_new and found.abs().max()) or (
            found.dtype.is_float() > self.has_floats and found.count()
        ):
            raise InputError
        if (
            self.has_floats
            and not found.dtype.is_float()
            and not is_surely_exact(found := found * 1.0)
        ):
            raise InputError
        if is_wanted is None:
            return list(found.to_list())
        others = table.text(at).cast(float, strict=False).filter(~is_wanted)
        own, aside = iter(found.to_list()), iter(others.to_list())
        return [next(own if each else aside) for each in is_wanted.to_list()]
