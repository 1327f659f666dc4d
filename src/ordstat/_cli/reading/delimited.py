"""CSV, TSV and aligned text.

Polars cuts up a regular file. Anything irregular (comments among the rows, padding around quotes,
rows of other lengths) goes line by line through ``split_rows``, which gives the same cells.
"""

import codecs
import io
from collections.abc import Iterator
from itertools import islice

import numpy as np
import polars as pl

from ordstat._cli.messages import counted, warn
from ordstat._cli.reading.source import Source, decode_lines, line_run, marked_encoding
from ordstat._cli.reading.table import Table, gather, text_schema, tidied
from ordstat._cli.settings import Settings
from ordstat._cli.syntax.cells import Kind, kind_of
from ordstat._cli.syntax.rows import ALIGNED, UNSPLIT, fit, split_rows
from ordstat._cli.syntax.sniff import Layout, sample_of, sniff

_UNUSED_CHARACTER = "\x1f"


def read_delimited(source: Source, settings: Settings) -> Table:
    line_count = None if settings.encoding else _count_plain_lines(source)
    if line_count is None:
        source, line_count = _recoded(source, settings.encoding)
    layout = sniff(sample_of(source.lines(None), settings), settings)
    shape = layout.shape
    for remark in shape.remarks:
        warn(f"{source.name}, {remark}")

    places: pl.Series | range = range(shape.first_line, line_count + 1)
    cells = _read_regular(source, layout, len(places))
    if cells is None:
        cells, places = gather(_read_rows(source, layout), len(shape.names))
    table = Table(source.name, shape.names, cells, places, semicolons=layout.separator == ";")
    if shape.header is None and cells.height == 1 and _is_list(cells.row(0)):
        values = pl.DataFrame({"0": cells.row(0)})
        return Table(source.name, ["value"], values, pl.Series([places[0]] * values.height))
    return tidied(table, shape.header is not None)


def _is_list(row: tuple[str | None, ...]) -> bool:
    return all(kind_of(cell or "") in (Kind.NUMBER, Kind.MISSING) for cell in row)


def _count_plain_lines(source: Source) -> int | None:
    """The number of lines, if this is UTF-8 with LF or CRLF line ends, as Polars needs it."""
    if marked_encoding(source.start()) not in (None, "utf-8-sig"):
        return None
    decoder = codecs.getincrementaldecoder("utf-8")()
    count, run, last = 0, 0, b"\n"
    for chunk in source.chunks():
        run = line_run(run, chunk)
        feeds = np.frombuffer(chunk, np.uint8) == ord("\n")
        count += int(np.count_nonzero(feeds))
        if b"\r" in chunk or last == b"\r":
            returns = np.frombuffer(last + chunk[:-1], np.uint8) == ord("\r")
            if (returns & ~feeds).any():
                return None
        if not chunk.isascii() or decoder.getstate()[0]:
            try:
                if "\ufeff" in decoder.decode(chunk)[1:]:  # files joined end to end
                    return None
            except UnicodeError:
                return None
        last = chunk[-1:]
    return None if decoder.getstate()[0] or last == b"\x1a" else count + (last != b"\n")


def _recoded(source: Source, encoding: str | None) -> tuple[Source, int]:
    content, count = io.BytesIO(), 0
    for lines in decode_lines(source.chunks(), source.name, encoding):
        content.write("\n".join([*lines, ""]).encode(errors="replace"))
        count += len(lines)
    return Source(source.name, content.getvalue()), count


def _read_regular(source: Source, layout: Layout, row_count: int) -> pl.DataFrame | None:
    """Every line as a row, or None if that would not be right."""
    separator = _UNUSED_CHARACTER if layout.separator == UNSPLIT else layout.separator
    if separator in ALIGNED or not separator.isascii() or row_count == 0:
        return None
    width = len(layout.shape.names)
    try:
        cells = pl.read_csv(
            source.content,
            has_header=False,
            separator=separator,
            skip_lines=layout.shape.first_line - 1,
            schema=text_schema(width),
            glob=False,
        )
    except pl.exceptions.PolarsError:
        return None
    if cells.height != row_count:
        return None
    if _has_comments(cells.to_series()) or _has_padded_quotes(cells):
        return None
    if cells.to_series(-1).has_nulls() and _has_short_rows(source, cells, layout, separator):
        return None
    return cells


def _has_comments(first: pl.Series) -> bool:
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


def _read_rows(source: Source, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    shape, width = layout.shape, len(layout.shape.names)
    lines = islice(enumerate(source.lines(None), 1), shape.first_line - 1, None)
    short: list[int] = []
    for row in split_rows(lines, layout.separator):
        if row.comment:
            continue
        if len(row.cells) == width:
            cells = row.cells
        else:
            cells = fit(row, width, layout.separator, shape.header)
            if len(row.cells) < width and layout.separator not in ALIGNED:
                short.append(row.line)
        if '"' in row.text and _swallows_rows(cells, layout.separator):
            warn(f"{source.name}, line {row.line}: a quoted cell runs over what look like rows")
        yield row.line, cells
    if short:
        warn(
            f"{source.name}, line {short[0]}: fewer cells than the table's {width}, so the rest "
            f"count as missing ({counted(len(short), 'such line')})"
        )


def _swallows_rows(cells: list[str], separator: str) -> bool:
    later = (line for cell in cells for line in cell.split("\n")[1:])
    return any(separator in line and any(map(_is_number, line.split(separator))) for line in later)


def _is_number(cell: str) -> bool:
    return kind_of(cell) is Kind.NUMBER
