"""Values such as 5:50, which are minutes and seconds, or hours and minutes."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from ordstat._cli.messages import Ambiguous, InputError, quoted
from ordstat._cli.reading.numeric.units import seconds_in
from ordstat._cli.reading.table import Table, without_marks
from ordstat._cli.reading.temporal.moments import SECOND
from ordstat._cli.reading.temporal.times import EITHER_UNIT, TWO_FIELDS, parse_time
from ordstat._cli.settings import HOURS, MINUTES, Settings

THREE_FIELDS = r"^-?[0-9]+:[0-9]{2}:[0-9]{2}([.,][0-9]+)?$"


class Notation(NamedTuple):
    """How such values were typed. Shown that way, answers are right in either unit."""

    unit: str  # that they are held in. Unless the column proves minutes, it is hours
    width: int  # of the first field, with its zeros

    def spelled(self, lengths: pl.Series) -> pl.Series:
        ticks = pl.first().dt.total_microseconds()
        size = ticks.abs() if self.unit == MINUTES else (ticks.abs() + 30) // 60
        whole, minutes = size // 10**6, size // (60 * 10**6)

        def field(number: pl.Expr, width: int = 2) -> pl.Expr:
            return number.cast(pl.String).str.zfill(width)

        first = field(minutes, self.width)
        if self.unit == MINUTES:  # as a stopwatch does
            hours = field(minutes // 60, 1) + ":" + field(minutes % 60)
            first = pl.when(minutes < 60).then(first).otherwise(hours)
        fraction = ("." + field(size % 10**6, 6)).str.replace(r"\.?0*$", "")
        sign = pl.when(ticks < 0).then(pl.lit("-")).otherwise(pl.lit(""))
        text = sign + first + ":" + field(whole % 60) + fraction
        return lengths.to_frame().select(text.alias(lengths.name)).to_series()


def are_all_clocks(table: Table, column: int) -> bool:
    """If not, as with 58.31 beside 1:46.70 or 1-02:00:00 beside 00:05:00, they are seconds."""
    cells = table.text(column)
    has_days = cells.str.contains(r"^\s*-?[0-9]+( days?|[-.][0-9]{2}:)").any()
    has_seconds = cells.str.contains(r"^\s*[0-9]{1,2}[.,][0-9]+\s*$").any()
    return not (has_days or (has_seconds and cells.str.contains(":[0-9]{2}[.,]").any()))


def notation_of(table: Table, column: int, missing: list[str]) -> Notation | None:
    """None if no cell has just two fields, or one such as 7:30 pm shows them to be times of day."""
    cells = without_marks(table.text(column), missing)
    is_short = cells.str.contains(f"^{TWO_FIELDS.pattern}$")
    if not is_short.any() or not (is_short | cells.str.contains(THREE_FIELDS)).all():
        return None
    short, long = cells.filter(is_short), cells.filter(~is_short)
    width = 2 if short.str.contains("^-?0[0-9]").any() else 1
    if short.str.contains("[.,]").any():
        return Notation(MINUTES, width)
    if long.is_empty():
        return Notation(HOURS, width)
    # A stopwatch leaves out hours that are 0, and a clock may leave out seconds that are.
    firsts, hours = (c.str.extract("([0-9]+)").cast(pl.Int64) for c in (short, long))
    is_stopwatch = (hours > 0).all() and (hours < 24).all() and (firsts < 60).all()
    is_apart = (hours + 2 < firsts.min()).all() and long.str.contains("^[1-9]:").all()
    has_seconds = (hours < 4).all() or not long.str.ends_with(":00").all()
    if is_stopwatch and (is_apart or (has_seconds and (firsts > 24).any())):
        return Notation(MINUTES, width)
    row = is_short.arg_true()[0]
    raise table.refusal(row, table.titles[column], cells[row], str(Ambiguous(EITHER_UNIT)))


def nanoseconds_in(text: str, notation: Notation | None, settings: Settings) -> int:
    """A length that a user gives to go with a column of durations, such as a limit."""
    if ":" not in text and (seconds := seconds_in(text)) is not None:
        if notation and notation.unit == HOURS:
            raise InputError(f"beside {quoted(text)}, the column {Ambiguous(EITHER_UNIT)}")
        return round(seconds * SECOND)
    with suppress(InputError):
        own = replace(settings, clock_unit=notation.unit) if notation else settings
        if not (moment := parse_time("0:00" if text == "0" else text, None, own)).dated:
            return moment.nanoseconds
    raise InputError(f"{quoted(text)} is no duration, such as 90s or 00:01:30")
