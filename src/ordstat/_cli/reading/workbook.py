"""xlsx workbooks."""

import re
import zipfile
import zlib

import fastexcel
import polars as pl

from ordstat._cli.messages import InputError, listed, quoted, warn
from ordstat._cli.reading import names
from ordstat._cli.reading import source as sources
from ordstat._cli.reading.header import SAMPLE_ROWS, Shape, find_header
from ordstat._cli.reading.rows import Row
from ordstat._cli.reading.source import Source
from ordstat._cli.reading.table import Table, tidied
from ordstat._cli.settings import Settings

MOST_CELLS = 200_000_000  # in the rectangle that a sheet's cells span, which is held whole

_REFERENCE = re.compile(rb"""\sr=["']([A-Z]+)([0-9]+)["']""")
_ERROR_CELL = re.compile(
    rb'r="(\w+)"[^<>]*t="e"[^<>]*>(?:<f[^<>]*(?:>[^<>]*</f)?>)?<v>(#(?!N/A)[^<]+)'
)


def read_workbook(source: Source, settings: Settings) -> Table:
    try:
        _inspect(source)
        book = fastexcel.read_excel(source.content)
        sheet, shape = _choose_sheet(book, source.name, settings)
        cells = _cells(book, sheet)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"it is not a readable xlsx workbook ({reason})") from None
    for remark in shape.remarks:
        warn(f"{source.name}, {remark}")
    # Columns to the right of the sample's last one have no name, and are left out.
    cells = cells[shape.first_line - 1 :, : len(shape.names)]
    places = range(shape.first_line, shape.first_line + cells.height)
    table = Table(source.name, shape.names, cells, places, f"sheet {quoted(sheet)}, row")
    return tidied(table, shape.header is not None)


def _inspect(source: Source) -> None:
    """Hold the workbook to the limits before it is loaded, and report formulas that failed."""
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        parts = archive.infolist()
        if not any(part.filename.startswith("xl/") for part in parts):
            raise InputError("it is a zip archive but no xlsx workbook; unpack it first")
        if sum(part.file_size for part in parts) > sources.LARGEST_UNPACKED:
            raise sources.too_large()
        for part in parts:
            widest, height, failed = b"A", 1, None
            with archive.open(part) as content:  # reading to the end checks the declared size
                while chunk := content.read(2**24):
                    if "worksheets/" in part.filename and (found := _REFERENCE.findall(chunk)):
                        letters, rows = map(set, zip(*found, strict=True))
                        widest = max(widest, *letters, key=lambda name: (len(name), name))
                        height = max(height, *(int(row[:12]) for row in rows))
                        failed = failed or (
                            _ERROR_CELL.search(chunk) if b't="e"' in chunk else None
                        )
            width = sum((code - 64) * 26**i for i, code in enumerate(widest[:5][::-1]))
            if width * height > MOST_CELLS:
                raise InputError(
                    f"a sheet reaches to cell {widest[:5].decode()}{height}, "
                    f"beyond the limit of {MOST_CELLS:,} cells"
                )
            if failed:
                cell, error = (text.decode(errors="replace") for text in failed.groups())
                warn(f"{source.name}: failed formulas, such as {error} in {cell}, count as missing")


def _choose_sheet(book: fastexcel.ExcelReader, name: str, settings: Settings) -> tuple[str, Shape]:
    sheets = book.sheet_names
    if settings.sheet is not None:
        sheets = [sheets[names.find(settings.sheet, sheets, "sheet")]]
    shapes = {}
    for sheet in sheets:
        top = _cells(book, sheet, SAMPLE_ROWS + (settings.header_line or 0))
        rows = [_row(line, cells) for line, cells in enumerate(top.iter_rows(), 1)]
        if filled := [row for row in rows if any(row.cells)]:
            shapes[sheet] = find_header(filled, settings)
    if not shapes:
        raise InputError("it has no data")

    def merit(sheet: str) -> tuple[int, bool]:
        shape = shapes[sheet]
        wanted = sum(bool(names.matches(column, shape.names)) for column in settings.columns)
        return wanted, bool(shape.body)

    best = [sheet for sheet in shapes if merit(sheet) == max(map(merit, shapes))]
    if len(best) > 1:
        warn(f"{name}: reading sheet {quoted(best[0])}; --sheet chooses among {listed(best)}")
    return best[0], shapes[best[0]]


def _row(line: int, cells: tuple[str | None, ...]) -> Row:
    row = Row(line, [(cell or "").strip() for cell in cells])
    is_comment = row.cells[0].startswith("# ") and not any(row.cells[1:])
    return row._replace(cells=[]) if is_comment else row


def _cells(book: fastexcel.ExcelReader, sheet: str, rows: int | None = None) -> pl.DataFrame:
    """A sheet as text. fastexcel's own text cuts numbers to nine decimals, so they are put back."""
    texts, numbers = (
        book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes=dtype).to_polars()
        for dtype in ("string", "float")
    )
    return pl.DataFrame([_exact(text, number) for text, number in zip(texts, numbers, strict=True)])


def _exact(text: pl.Series, number: pl.Series) -> pl.Series:
    shown, stored = pl.col("text"), pl.col("number")
    was_cut = (shown.cast(pl.Float64, strict=False) != stored) | (stored.abs() >= 2.0**63)
    cell = pl.when(was_cut).then(stored.cast(pl.String)).otherwise(shown)
    cells = pl.DataFrame({"text": text, "number": number}).select(cell.alias(text.name)).to_series()
    # A time of day is stored on the day before the calendar starts, and a date as its midnight.
    cells = cells.str.replace("^(1899-12-3[01]|1904-01-01) ", "")
    days = cells.str.strip_suffix(" 00:00:00")
    return cells if days.str.contains("^[0-9-]{10} [0-9]{2}:").any() else days
