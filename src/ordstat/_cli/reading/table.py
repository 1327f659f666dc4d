"""A file's cells, before any is understood, and where each one stands."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

import polars as pl

from ordstat._cli.messages import InputError, bad_cell, quoted, warn
from ordstat._cli.reading.cells import MISSING_MARKS, kind_of, missing_marks
from ordstat._cli.reading.header import is_footer

_SAMPLE = 40
_BATCH = 5000


@dataclass(frozen=True)
class Table:
    name: str
    titles: list[str]
    cells: pl.DataFrame  # text, unless a column's type is beyond doubt
    places: pl.Series | range  # the number of each row's line
    place_word: str = "line"
    suggests_commas: bool = False  # decimal ones, as semicolons between the cells do
    is_data: bool = True  # and not an edit log, to which --missing does not apply

    def place(self, row: int) -> str:
        return f"{self.place_word} {self.places[row]}"

    def refusal(self, row: int, title: str, text: str, problem: str) -> InputError:
        return bad_cell(self.place(row), title, text, problem)

    def text(self, column: int) -> pl.Series:
        cells = self.cells.to_series(column)
        if not _is_simple(cells):
            raise InputError(f"column {self.titles[column]} holds {cells.dtype}, not single values")
        return _as_text(cells)

    def sample(self, column: int) -> list[str]:
        """Some cells from the top to the bottom of a column, filled ones if there are any."""
        cells = self.cells.to_series(column)
        if not _is_simple(cells):
            return ["text"]
        found = _spread(cells)
        if all(cell.strip().lower() in MISSING_MARKS for cell in found):
            return _spread(cells.unique(maintain_order=True))
        return found


def _is_simple(cells: pl.Series) -> bool:
    return not cells.dtype.is_nested() and cells.dtype not in (pl.Binary, pl.Object)


def _as_text(cells: pl.Series) -> pl.Series:
    return (cells.to_physical() if cells.dtype == pl.Duration else cells).cast(pl.String)


def _spread(cells: pl.Series) -> list[str]:
    return _as_text(cells.gather_every(len(cells) // _SAMPLE + 1).drop_nulls()).to_list()


def convert(cells: pl.Series, conversion: pl.Expr) -> pl.Series:
    """Apply an expression to one column, on all cores."""
    return cells.to_frame().lazy().select(conversion).collect().to_series()


def without_marks(cells: pl.Series, declared: list[str]) -> pl.Series:
    """Strip each cell, and make it null if it is a missing mark."""
    bare = pl.first().str.strip_chars()
    is_mark = bare.str.to_lowercase().is_in(list(missing_marks(declared)))
    return convert(cells, pl.when(~is_mark).then(bare))


def text_schema(width: int) -> dict[str, type[pl.String]]:
    return dict.fromkeys(map(str, range(width)), pl.String)


def gather(rows: Iterable[tuple[int, list[str]]], width: int) -> tuple[pl.DataFrame, pl.Series]:
    """Pack numbered rows into columns, a batch at a time."""
    rows = iter(rows)
    schema = text_schema(width)
    frames, places = [pl.DataFrame(schema=schema)], pl.Series(dtype=pl.Int64)
    while batch := list(islice(rows, _BATCH)):
        columns = ([cells[i] for _, cells in batch] for i in range(width))
        frames.append(pl.DataFrame(dict(zip(schema, columns, strict=True)), schema))
        places.append(pl.Series([place for place, _ in batch], dtype=pl.Int64))
    return pl.concat(frames, rechunk=True), places


def tidied(table: Table, has_header: bool) -> Table:
    """Leave out what is no row of data: empty rows, the header said again, totals and notes."""
    return _without_footer(_without_empty_rows(table, has_header))


def _without_empty_rows(table: Table, has_header: bool) -> Table:
    cells, first = table.cells, table.cells.to_series()
    if any(column.dtype != pl.String and not column.has_nulls() for column in cells):
        return table  # there is a number in every row
    is_text = first.dtype == pl.String
    if is_text and not (
        first.has_nulls() or (first < "!").any() or (first == table.titles[0]).any()
    ):
        return table
    bare = [pl.col(name).cast(pl.String).str.strip_chars().fill_null("") for name in cells.columns]
    empty = pl.all_horizontal(cell == "" for cell in bare)
    if cells.width == 1 and is_text:  # a quoted empty cell is a missing value
        empty &= (pl.first() != "").fill_null(True)
    named = zip(bare, table.titles, strict=True)
    header = pl.all_horizontal(cell == title for cell, title in named) & has_header
    keep = cells.lazy().select(~(empty | header)).collect().to_series()
    return replace(table, cells=cells.filter(keep), places=_numbered(table.places).filter(keep))


def _without_footer(table: Table) -> Table:
    cells, places = table.cells, table.places
    is_text = cells.dtypes[0] == pl.String
    end = cells.height
    starts_with_data = end > 0 and kind_of(_row_text(cells, 0)[0]).is_data
    while end > 1 and is_footer(row := _row_text(cells, end - 1), starts_with_data):
        if is_text and row[0] and (cells.to_series().head(end - 1) == row[0]).any():
            break  # a label like the others
        end -= 1
        warn(
            f"{table.name}, {table.place_word} {places[end]} ({quoted(' '.join(row).strip())}) "
            "is taken for a total or a note, and left out"
        )
    return replace(table, cells=cells[:end], places=places[:end])


def _row_text(cells: pl.DataFrame, row: int) -> list[str]:
    return ["" if cell is None else str(cell) for cell in cells.row(row)]


def _numbered(places: pl.Series | range) -> pl.Series:
    if isinstance(places, range):
        return pl.int_range(places.start, places.stop, eager=True)
    return places
