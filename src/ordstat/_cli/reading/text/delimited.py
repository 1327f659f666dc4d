"""CSV, TSV and aligned text.

Polars cuts up a regular block. Any other (with comments or notes among the rows, padding around
quotes, rows of other lengths) goes line by line through ``data_rows``, which gives the same cells.
"""

from contextlib import suppress
from functools import partial

import polars as pl

from ordstat._cli.messages import BadLines
from ordstat._cli.reading.cells import has_data, has_text
from ordstat._cli.reading.files.source import Source
from ordstat._cli.reading.table import Choose, Table, by_position, is_empty
from ordstat._cli.reading.text.body import count_of, data_rows
from ordstat._cli.reading.text.gathering import gather
from ordstat._cli.reading.text.notes import without_notes
from ordstat._cli.reading.text.rows import ALIGNED, UNSPLIT
from ordstat._cli.reading.text.shape import Shape
from ordstat._cli.reading.text.sniff import Layout, bare_list, sample_of, sniff
from ordstat._cli.settings import Settings

_UNUSED_CHARACTER = "\x1f"


def read_delimited(source: Source, settings: Settings, choose: Choose | None) -> Table:
    sample = sample_of(source.lines(), settings)
    if settings.columns in ((), ("value",)) and (numbers := bare_list(sample)):
        locations = range(1, len(numbers) + 1)
        return Table(source.name, ["value"], by_position([pl.Series(numbers)]), locations, "item")
    layout = sniff(sample, settings)
    layout.shape.check()
    table = Table(
        source.name,
        layout.shape.names,
        units=layout.shape.units,
        suggests_commas=layout.separator == ";",
        bad_lines=BadLines(source.name, are_skipped=settings.skip_bad_lines),
    )
    by_line = partial(
        data_rows, layout=layout, rule=settings.doubtful_rows, bad_lines=table.bad_lines
    )
    in_bulk = partial(read_block, layout)
    return without_notes(gather(table, source, choose, by_line, in_bulk, layout.shape.first_line))


def read_block(layout: Layout, block: bytes, lines: range, names: list[str]) -> pl.DataFrame | None:
    """Every line as a row, or None if that would not be right."""
    shape, width = layout.shape, len(layout.shape.names)
    separator = _UNUSED_CHARACTER if layout.separator == UNSPLIT else layout.separator
    if separator in ALIGNED or not separator.isascii():
        return None
    has_quotes, separators = b'"' in block, count_of(separator.encode(), block)
    looks_packed = block.startswith(b"x")  # Polars takes x^ and its like for the start of zlib data

    def read(columns: set[int]) -> pl.DataFrame | None:
        with suppress(pl.exceptions.PolarsError):
            cells = pl.scan_csv(
                b"\n" + block if looks_packed else block, skip_lines=int(looks_packed),
                has_header=False, separator=separator,
                schema=dict.fromkeys(map(str, range(width)), pl.String),
                quote_char='"' if has_quotes else None,  # looking for quotes takes time
            ).select(map(str, sorted(columns))).collect()  # fmt: skip
            return cells if cells.height == len(lines) else None
        return None

    # Polars checks the length of a row only if it reads every column.
    is_even = not has_quotes and separators == len(lines) * (width - 1)
    cells = read({*map(int, names), width - 1} if is_even else set(range(width)))
    if cells is not None and cells.width < width and _may_be_blank(cells.to_series(-1)):
        cells = read(set(range(width)))
    if cells is None or _has_comments(cells["0"], block) or _has_words(cells, shape):
        return None
    if has_quotes and any(c.filter(c < "!").str.contains('"').any() for c in cells):
        return None  # Polars keeps the quotes of a cell that has a space before them
    if has_quotes and any((c == separator).any() for c in cells):  # two ditto marks
        return None
    cells = cells.with_row_index("line", lines.start)
    if _may_be_blank(cells.to_series(-1)):
        cells = cells.filter(~is_empty(width))
        if len(cells) < len(lines) and (cells["0"].str.strip_chars() == shape.names[0]).any():
            return None  # below a gap, that may be another header
        texts = cells.drop("line").get_columns() if has_quotes else []
        separators -= sum(int(c.str.count_matches(separator, literal=True).sum()) for c in texts)
        if separators < cells.height * (width - 1):  # a row is short
            return None
    return cells


def _may_be_blank(cells: pl.Series) -> bool:
    return cells.has_nulls() or bool((cells < "!").any())


def _has_words(cells: pl.DataFrame, shape: Shape) -> bool:
    """Whether a row may be a header or a note."""
    data = cells.select(str(i) for i in shape.kinds if str(i) in cells.columns)
    if (
        data.width
        and ((last := data.to_series(-1).fill_null("A")) >= ":").any() | (last < "-").any()
    ):
        rows = data.filter(
            ~pl.any_horizontal(pl.all().str.contains(r"^\s*-?[0-9]").fill_null(False))
        )
        if any(has_text(filter(None, row), shape.marks) for row in rows.unique().iter_rows()):
            return True
    # Titles, and names such as land and 2023, have no words in the columns of data.
    firsts = [row[0] for row in shape.heading if has_data(row) or row != shape.names]
    return bool(firsts) and cells["0"].fill_null("").str.strip_chars().is_in(firsts).any()


def _has_comments(first: pl.Series, block: bytes) -> bool:
    may_have = any(mark in block for mark in b"#/`")  # both tests are far cheaper than a search
    doubtful = first.filter((first < "0") | (first >= "`")) if may_have else first.clear()
    return doubtful.str.contains(r"^\s*(#|//|```)").any()
