"""A column of cells as numbers.

Polars converts the cells that are plain numbers. Each distinct cell that is left goes through
``parse_number``, which holds the rules.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, cast

import polars as pl

from ordstat._cli.messages import InputError
from ordstat._cli.reading import numbers as grammar
from ordstat._cli.reading import placeholders
from ordstat._cli.reading.cells import numbers_among
from ordstat._cli.reading.numbers import COMMA, EXACT_IN_FLOAT, POINT, proven_mark, scan_number
from ordstat._cli.reading.table import Table, convert, without_marks

_FIRST_CELLS = 1000


def read_numbers(table: Table, column: int, missing: list[str], decimal: str | None) -> pl.Series:
    """Integers if every cell is one, else floats. Missing cells are null."""
    numbers = table.column(column)
    if numbers.dtype == pl.Boolean:
        numbers = numbers.cast(pl.UInt8)
    elif not numbers.dtype.is_numeric() or numbers.dtype in (pl.Decimal, pl.Int128, pl.UInt128):
        numbers, decimal = _Cells(table, column, missing).numbers(decimal)
    elif numbers.dtype.is_float() and numbers.is_nan().any():
        numbers = numbers.fill_nan(None)
    for number in grammar.declared_numbers(missing, decimal):
        # As the column would hold it: -99.9 is another number in float32.
        held = pl.Series([str(number)]).cast(numbers.dtype, strict=False)
        if held[0] is not None:
            numbers = numbers.set((numbers == held).fill_null(False), None)
    return numbers.alias(table.titles[column])


def refuse_placeholders(table: Table, column: int, numbers: pl.Series, real: Iterable[str]) -> None:
    def short(some: pl.Series) -> list[Any]:  # by way of text, a float32 keeps its short form
        return (some.cast(pl.String).cast(pl.Float64) if some.dtype.is_float() else some).to_list()

    extremes = pl.Series([numbers.min(), numbers.max()], dtype=numbers.dtype)
    if not any(map(placeholders.is_placeholder, short(extremes))):
        return
    counts = numbers.drop_nulls().alias("number").value_counts().sort("number")
    most = placeholders.MOST_AT_AN_END + 1
    ends = pl.concat([counts[:most], counts[most:].tail(most)])
    found = short(ends["number"])
    twice = short(ends["number"].filter(ends["count"] > 1))
    if (number := placeholders.Placeholders(real).doubtful_after(found + twice)) is not None:
        row = (numbers == ends["number"][found.index(number) :][:1]).arg_true()[0]
        doubt = str(placeholders.doubt_about(number))
        raise table.refusal(row, numbers.name, table.text(column)[row].strip(), doubt)


def has_marks(table: Table, column: int) -> bool:
    """Whether a cell of text has a point or a comma, which may settle the decimal mark."""
    cells = table.column(column)
    return cells.dtype == pl.String and _is_marked(cells).any()


def _is_marked(cells: pl.Series) -> pl.Series:
    return cells.str.contains("[.,]") & ~cells.str.ends_with(grammar.TYPED)


def is_surely_exact(floats: pl.Series) -> bool:
    """Whether no integer was rounded, and nothing overflowed, on the way to these floats."""
    return all(abs(cast("float", x or 0)) < EXACT_IN_FLOAT for x in (floats.min(), floats.max()))


class _Cells:
    def __init__(self, table: Table, column: int, missing: list[str]) -> None:
        self.table, self.column, self.missing = table, column, missing
        self.cells = table.numerals(column)

    def numbers(self, decimal: str | None) -> tuple[pl.Series, str | None]:
        """The numbers, and the decimal mark that they were read with."""
        floats = _floats(self.cells)
        if floats.null_count() > self.cells.null_count() or floats.is_nan().any():
            self.cells = without_marks(self.cells, self.missing)
            floats = _floats(self.cells)
        plain = self.cells
        if floats.null_count() == plain.null_count() and (whole := _integers(plain)) is not None:
            return whole, decimal
        mark = decimal or self._decimal_mark()
        if mark == COMMA:
            plain = plain.set(plain.str.contains(".", literal=True).fill_null(False), None)
            plain = plain.str.replace(",", ".", literal=True)
            floats = _floats(plain)
        odd = self.cells.is_not_null() & ~floats.is_finite().fill_null(False)
        if odd.any():
            plain = self._respelled(odd, mark).zip_with(odd, plain)
            if (whole := _integers(plain)) is not None:
                return whole, mark
            floats = _floats(plain)
        self._check_exact(plain, floats)
        return floats, mark

    def _decimal_mark(self) -> str:
        """What the column's own cells prove; failing that, what the other columns do."""
        if mark := proven_mark(self._marked()):
            return mark
        text = next((t for t in self._marked() if (n := scan_number(t)) and n.ambiguous), None)
        if text is None:
            return POINT
        table = self.table
        samples = [] if table.is_typed else map(table.sample, range(len(table.titles)))
        try:
            return grammar.borrowed_mark(text, numbers_among(samples), table.suggests_commas)
        except InputError as error:
            raise self._refusal(text, str(error)) from None

    def _marked(self) -> Iterator[str]:
        """The cells that may hold a decimal mark. The first few nearly always settle it."""
        yield from self.cells.head(_FIRST_CELLS).drop_nulls()
        rest = self.cells.slice(_FIRST_CELLS)
        yield from rest.filter(_is_marked(rest)).unique(maintain_order=True)

    def _respelled(self, odd: pl.Series, mark: str) -> pl.Series:
        """The `odd` cells in plain spelling. They must agree with the rest on the unit."""
        unit = None if odd.sum() == self.cells.count() else ""
        reader = grammar.NumberReader(mark, unit, self.table.is_data)
        spellings = {}
        for text in self.cells.filter(odd).unique(maintain_order=True):
            try:
                spellings[text] = str(reader.read(text))
            except InputError as error:
                raise self._refusal(text, str(error)) from None
        return self.cells.replace(spellings)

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


def _floats(cells: pl.Series) -> pl.Series:
    return convert(cells, pl.first().cast(pl.Float64, strict=False))


def _integers(cells: pl.Series) -> pl.Series | None:
    for dtype in (pl.Int64, pl.UInt64):
        with suppress(pl.exceptions.InvalidOperationError):
            cells.head(_FIRST_CELLS).cast(dtype)  # fails early for most columns of floats
            return convert(cells, pl.first().cast(dtype))
    return None
