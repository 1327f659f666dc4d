"""CSV, TSV and aligned text.

Polars cuts up a regular file. Anything irregular (comments among the rows, padding around quotes,
rows of other lengths) goes line by line through ``data_rows``, which gives the same cells.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice

import polars as pl

from ordstat._cli.messages import warn
from ordstat._cli.reading.body import data_rows
from ordstat._cli.reading.header import Shape
from ordstat._cli.reading.number_column import is_surely_exact
from ordstat._cli.reading.numbers import POINT, proven_mark
from ordstat._cli.reading.rows import ALIGNED, UNSPLIT
from ordstat._cli.reading.sniff import Layout, bare_list, sample_of, sniff
from ordstat._cli.reading.source import Source
from ordstat._cli.reading.survey import Survey, surveyed
from ordstat._cli.reading.table import Table, gather, text_schema, tidied
from ordstat._cli.settings import Settings

_UNUSED_CHARACTER = "\x1f"
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")


def read_delimited(source: Source, settings: Settings) -> Table:
    source, survey = surveyed(source, settings.encoding)
    sample = sample_of(source.lines(None), settings)
    if settings.columns in ((), ("value",)) and (numbers := bare_list(sample)):
        return Table(
            source.name, ["value"], pl.DataFrame({"0": numbers}), range(1, len(numbers) + 1), "item"
        )
    layout = sniff(sample, settings)
    shape = layout.shape
    for remark in shape.remarks:
        warn(f"{source.name}, {remark}")

    places: pl.Series | range = range(shape.first_line, survey.lines + 1)
    cells = _read_regular(source, layout, survey, settings)
    if cells is None:
        rows = data_rows(source.lines(None), layout, source.name)
        cells, places = gather(rows, len(shape.names))
    table = Table(source.name, shape.names, cells, places, suggests_commas=layout.separator == ";")
    return tidied(table, shape.header is not None)


def _read_regular(
    source: Source, layout: Layout, survey: Survey, settings: Settings
) -> pl.DataFrame | None:
    """Every line as a row, or None if that would not be right."""
    separator = _UNUSED_CHARACTER if layout.separator == UNSPLIT else layout.separator
    row_count = survey.lines - layout.shape.first_line + 1
    if separator in ALIGNED or not separator.isascii() or row_count < 1:
        return None

    def read(schema: Mapping[str, type[pl.DataType]]) -> pl.DataFrame | None:
        with suppress(pl.exceptions.PolarsError):
            cells = pl.read_csv(
                source.content, has_header=False, separator=separator, schema=schema,
                skip_lines=layout.shape.first_line - 1,
                quote_char='"' if survey.quotes else None,  # looking for quotes takes time
            )  # fmt: skip
            return cells if cells.height == row_count and all(map(_is_exact, cells)) else None
        return None

    # Plain numbers are best converted as they are read. If any cell objects, all stay text.
    texts = text_schema(len(layout.shape.names))
    needs_text = survey.quotes or settings.groups or settings.decimal or settings.time_format
    numbers = {} if needs_text else _plain_numbers(layout.shape)
    cells = read(texts | numbers) if numbers else None
    cells = read(texts) if cells is None else cells
    if cells is None or (survey.comment_marks and _has_comments(cells.to_series())):
        return None
    if survey.quotes and _has_padded_quotes(cells):
        return None
    if cells.to_series(-1).has_nulls() and _has_short_rows(source, cells, layout, separator):
        return None
    return cells


def _plain_numbers(shape: Shape) -> dict[str, type[pl.DataType]]:
    """The columns whose sample leaves no doubt about how their numbers are written."""
    types: dict[str, type[pl.DataType]] = {}
    for i, column in enumerate(zip(*(row.cells for row in shape.body), strict=True)):
        cells = list(filter(None, column))
        if cells and i < len(shape.names) and all(map(_PLAIN_NUMBER.fullmatch, cells)):
            if proven_mark(cells) == POINT:
                types[str(i)] = pl.Float64
            elif "." not in "".join(cells):
                types[str(i)] = pl.Int64
    return types


def _is_exact(column: pl.Series) -> bool:
    return column.dtype != pl.Float64 or is_surely_exact(column)


def _has_comments(first: pl.Series) -> bool:
    if first.dtype != pl.String:
        return False
    doubtful = first.filter((first < "0") | (first >= "`"))  # far cheaper than searching them all
    return doubtful.str.contains(r"^\s*(#|//|```)").any()


def _has_padded_quotes(cells: pl.DataFrame) -> bool:
    """Polars keeps the quotes of a cell that has a space before them."""
    padded = (column.filter(column < "!") for column in cells)
    return any(column.str.contains('"', literal=True).any() for column in padded)


def _has_short_rows(source: Source, cells: pl.DataFrame, layout: Layout, separator: str) -> bool:
    above = islice(source.lines(None), layout.shape.first_line - 1)
    found = source.count(separator.encode()) - sum(line.count(separator) for line in above)
    filled = cells.select(pl.any_horizontal(pl.all().is_not_null()).sum()).item()
    return bool(found < filled * (cells.width - 1))
