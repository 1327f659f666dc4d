"""A column of cells as numbers.

Polars converts the cells that are plain numbers, with a unit or without. Each distinct cell that is
left goes through ``NumberReader``, which holds the rules.
"""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import Any, cast

import polars as pl

from ordstat._cli.messages import Ambiguous, InputError
from ordstat._cli.reading.cells import numbers_among
from ordstat._cli.reading.numeric import numbers as grammar
from ordstat._cli.reading.numeric import placeholders
from ordstat._cli.reading.numeric.number_reader import FLAG, NumberReader, Unit, unit_among
from ordstat._cli.reading.numeric.numbers import (
    COMMA,
    EXACT_IN_FLOAT,
    POINT,
    proven_mark,
    scan_number,
)
from ordstat._cli.reading.numeric.placeholders import Placeholders
from ordstat._cli.reading.numeric.units import ratio
from ordstat._cli.reading.table import Table, convert, without_marks
from ordstat._cli.reading.temporal.times import TWO_FIELDS

_FIRST_CELLS = 1000
_DIGITS = r"^(-?[0-9]{1,15}(?:\.[0-9]+)?)(?: ?[^0-9 .,]+)?$"
# The usual spellings of 1 days 02:03:04.5, 2h3m4.5s and P1DT2H3M4.5S, whose rules are in `units`.
_SPELLED = (
    r"^P?(?:([0-9]{1,9})(?: days?,? |D))?T?(?:([0-9]{1,9})[:hH])?([0-9]{1,9})[:mM]"
    r"([0-5]?[0-9])(\.[0-9]{1,18})?[sS]?$"
)
_EUROSTAT = re.compile(
    r"\\(TIME_PERIOD|time)$"
)  # the corner of its tables, whose figures have flags


def read_numbers(table: Table, column: int, missing: list[str], decimal: str | None) -> pl.Series:
    """Where nothing would show a unit that they were converted to."""
    numbers, unit = read_measures(table, column, missing, decimal)
    if unit.is_converted:
        raise InputError(f"column {numbers.name} has several units, which only --column may have")
    return numbers


def read_measures(
    table: Table, column: int, missing: list[str], decimal: str | None, unit: str | None = None
) -> tuple[pl.Series, Unit]:
    """Integers if every cell is one, else floats. Missing cells are null.

    Without a `unit`, they are in their commonest.
    """
    numbers, found = table.column(column), Unit()
    if numbers.dtype == pl.Boolean:
        numbers = numbers.cast(pl.UInt8)
    elif (
        unit
        or not numbers.dtype.is_numeric()
        or numbers.dtype in (pl.Decimal, pl.Int128, pl.UInt128)
    ):
        reader = NumberReader(decimal, unit, table.is_data)
        numbers = _Cells(table, column, missing, reader).numbers()
        decimal, found = reader.mark, reader.column_unit
    elif numbers.dtype.is_float() and numbers.is_nan().any():
        numbers = numbers.fill_nan(None)
    for number in grammar.declared_numbers(missing, decimal):
        # As the column would hold it: -99.9 is another number in float32.
        held = pl.Series([str(number)]).cast(numbers.dtype, strict=False)
        if held[0] is not None:
            numbers = numbers.set((numbers == held).fill_null(False), None)
    return numbers.alias(table.titles[column]), found


def refuse_placeholders(
    table: Table,
    column: int,
    numbers: pl.Series,
    seen: Placeholders,
    is_used: pl.Series | None = None,
) -> None:
    """`seen` may know the column's earlier rows. Only one in a row that `is_used` matters."""

    def short(some: pl.Series) -> list[Any]:  # by way of text, a float32 keeps its short form
        return (some.cast(pl.String).cast(pl.Float64) if some.dtype.is_float() else some).to_list()

    found = short(ends := pl.Series([numbers.min(), numbers.max()], dtype=numbers.dtype))
    twice: list[Any] = []
    if any(map(placeholders.is_placeholder, found)):
        rows = pl.DataFrame({"number": numbers}).with_columns(
            is_used=True if is_used is None else is_used
        )
        counts = rows.drop_nulls().group_by("number").agg(pl.sum("is_used")).sort("number")
        most = placeholders.MOST_AT_AN_END + 1
        counts = pl.concat([counts[:most], counts[most:].tail(most)])
        is_odd = pl.Series(map(placeholders.is_placeholder, short(counts["number"])))
        counts = counts.filter(~is_odd | (counts["is_used"] > 0))
        found = short(ends := counts["number"])
        twice = short(ends.filter(counts["is_used"] > 1))
    if (number := seen.doubtful_after(found + twice)) is not None:
        row = (numbers == ends[found.index(number) :][:1]).arg_true()[0] if number in found else 0
        doubt = str(placeholders.doubt_about(number))
        text = table.text(column)[row].strip() if number in found else placeholders.spelled(number)
        raise table.refusal(row, numbers.name, text, doubt)


def has_marks(table: Table, column: int) -> bool:
    """Whether a cell of text has a point or a comma, which may settle the decimal mark."""
    cells = table.column(column)
    is_text = cells.dtype in (pl.String, pl.Categorical)
    return is_text and _is_marked(table.numerals(column)).any()


def mark_in(table: Table, column: int) -> str | None:
    """The decimal mark that a column of text proves."""
    return proven_mark(_marked(table.numerals(column))) if has_marks(table, column) else None


def _marked(cells: pl.Series) -> Iterator[str]:
    """The cells that may hold a decimal mark. The first few nearly always settle it."""
    yield from cells.head(_FIRST_CELLS).drop_nulls()
    rest = cells.slice(_FIRST_CELLS)
    is_duration = rest.str.contains("[:a-zA-Z] ?[0-9]")
    yield from rest.filter(_is_marked(rest) & ~is_duration).unique(maintain_order=True)


def _is_marked(cells: pl.Series) -> pl.Series:
    return cells.str.contains("[.,]") & ~cells.str.ends_with(grammar.TYPED)


def is_surely_exact(floats: pl.Series) -> bool:
    """Whether no integer was rounded, and nothing overflowed, on the way to these floats."""
    return all(abs(cast("float", x or 0)) < EXACT_IN_FLOAT for x in (floats.min(), floats.max()))


class _Cells:
    def __init__(self, table: Table, column: int, missing: list[str], reader: NumberReader) -> None:
        self.table, self.column, self.missing, self.reader = table, column, missing, reader
        self.cells = table.numerals(column)
        if any(map(_EUROSTAT.search, table.titles)):
            self.cells = self.cells.str.strip_chars().str.replace(FLAG, "")

    def numbers(self) -> pl.Series:
        floats = _floats(self.cells)
        if floats.null_count() > self.cells.null_count() or floats.is_nan().any():
            self.cells = without_marks(self.cells, self.missing)
            floats = _floats(self.cells)
        plain = self.cells
        is_bare = floats.null_count() == plain.null_count() and not self.reader.unit
        if is_bare and (whole := _integers(plain)) is not None:
            return whole
        self.reader.mark = self.reader.mark or self._decimal_mark()
        if self.reader.mark == COMMA:
            plain = plain.set(plain.str.contains(".", literal=True).fill_null(False), None)
            plain = plain.str.replace(",", ".", literal=True)
            floats = _floats(plain)
        odd = self.cells.is_not_null() & ~floats.is_finite().fill_null(False)
        if odd.any() or self.reader.unit:
            plain = self._respelled(plain, odd, floats)
            if (whole := _integers(plain)) is not None:
                return whole
            floats = _floats(plain)
        self._check_exact(plain, floats)
        return floats

    def _decimal_mark(self) -> str:
        """What the column's own cells prove; failing that, what the other columns do."""
        if mark := proven_mark(_marked(self.cells)):
            return mark
        text = next((t for t in _marked(self.cells) if (n := scan_number(t)) and n.ambiguous), None)
        if text is None:
            return POINT
        table = self.table
        samples = [] if table.is_typed else map(table.sample, range(len(table.titles)))
        try:
            return grammar.borrowed_mark(text, numbers_among(samples), table.suggests_commas)
        except InputError as error:
            raise self._refusal(text, str(error)) from None

    def _respelled(self, plain: pl.Series, odd: pl.Series, floats: pl.Series) -> pl.Series:
        """All cells in plain spelling and in one unit. `plain` has them with a decimal point."""
        reader, bare = self.reader, ~odd & (floats != 0).fill_null(False)
        parts = _amounts(plain).with_columns(cell=self.cells)
        examples = parts.filter(odd | bare).group_by("form", maintain_order=True)
        alike = examples.agg(pl.col("cell", "amount").first(), pl.len())
        if reader.unit is None:
            reader.unit = unit_among(alike.select("cell", "len").iter_rows())
        known = alike.drop_nulls().filter(pl.col("form") != "").select("form", "cell")
        exponents = {form: self._exponent(form, cell) for form, cell in known.iter_rows()}
        ends = parts["form"].replace_strict(exponents, default=None, return_dtype=pl.String)
        quick = parts["amount"] + ends
        rest = odd & quick.is_null()
        if reader.unit:
            rest |= bare
        elif bare.any():  # it shows whether they may be seconds
            reader.read(self.cells[floats.set(odd, None).arg_max() or 0])
        return self._cell_by_cell(rest).zip_with(rest, quick.zip_with(odd, plain))

    def _cell_by_cell(self, rest: pl.Series) -> pl.Series:
        """The `rest` of the cells in plain spelling, and nulls for the others."""
        spellings, problems = {}, {}
        others = self.cells.filter(rest).unique(maintain_order=True)
        has_days = others.str.contains("^[0-9]+-[0-9]{2}:").any()  # as ps has, whose 5:10 is m:ss
        for cell in others:
            try:
                is_short = has_days and TWO_FIELDS.fullmatch(cell)
                spellings[cell] = str(self.reader.read(f"0:{cell}" if is_short else cell))
            except InputError as error:
                problems[cell] = str(error)
                if isinstance(error, Ambiguous) or not self.table.bad_lines.are_skipped:
                    raise self._refusal(cell, str(error)) from None
        for cell, problem in islice(problems.items(), 1):
            self.table.skip(self.cells.is_in(list(problems)), self._refusal(cell, problem))
        return self.cells.replace_strict(spellings, default=None, return_dtype=pl.String)

    def _exponent(self, form: str, example: str) -> str | None:
        """The power of ten that takes cells of this form to the column's unit, if one does."""
        numeral, unit = scan_number(example), "s" if "0" in form else form.strip()
        size = ratio(unit, self.reader.unit or "")
        if not size or ("0" not in form and not (numeral and numeral.unit == unit)):
            return None
        if size != Fraction(10) ** (power := round(math.log10(size))):
            return None
        try:
            self.reader.read(example)
        except InputError:
            return None
        return f"e{power}" if power else ""

    def _check_exact(self, plain: pl.Series, floats: pl.Series) -> None:
        big = plain[:0] if is_surely_exact(floats) else plain.filter(floats.abs() >= EXACT_IN_FLOAT)
        for text in big.unique(maintain_order=True):
            try:
                number, _ = grammar.parse_number(text, POINT)
            except InputError as error:
                raise self._refusal(text, str(error), plain) from None
            if float(number) != number:
                problem = "cannot stay exact, because the other cells make this a column of floats"
                raise self._refusal(text, problem, plain)

    def _refusal(self, text: str, problem: str, among: pl.Series | None = None) -> InputError:
        row = (self.cells if among is None else among).index_of(text) or 0
        written = self.cells[row].removesuffix(grammar.TYPED)
        return self.table.refusal(row, self.table.titles[self.column], written, problem)


def _amounts(cells: pl.Series) -> pl.DataFrame:
    """Each cell's form, and where that is usual its amount: before a unit, or in seconds."""
    text = pl.first().str
    amounts = convert(cells, text.extract(_DIGITS))
    forms = cells.str.strip_prefix(amounts)
    if (others := cells.set(amounts.is_not_null(), None)).count():
        days, hours, minutes, seconds, fraction = convert(
            others, text.extract_groups(_SPELLED)
        ).struct.unnest()
        whole = seconds.cast(pl.Int64)
        for part, size in ((days, 86_400), (hours, 3600), (minutes, 60)):
            whole += part.cast(pl.Int64).fill_null(0) * size
        amounts = amounts.fill_null(whole.cast(pl.String) + fraction.fill_null(".0"))
        forms = forms.fill_null(convert(others, text.replace_all("[0-9]+", "0")))
    return pl.DataFrame({"form": forms, "amount": amounts})


def _floats(cells: pl.Series) -> pl.Series:
    return convert(cells, pl.first().cast(pl.Float64, strict=False))


def _integers(cells: pl.Series) -> pl.Series | None:
    for dtype in (pl.Int64, pl.UInt64):
        with suppress(pl.exceptions.InvalidOperationError):
            cells.head(_FIRST_CELLS).cast(dtype)  # fails early for most columns of floats
            return convert(cells, pl.first().cast(dtype))
    return None
