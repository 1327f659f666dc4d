"""Writing answers: a table on a terminal, CSV in a pipe, or a file."""

import os
import re
import sys
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ordstat._cli.messages import printable, warn
from ordstat._cli.reading.moments import TIME_UNITS
from ordstat._cli.writing.cells import FORMULA, PLAIN_NUMBER, distinct, inert, local_times
from ordstat._cli.writing.files import format_of, replacing, standard_output
from ordstat._cli.writing.progress import progress

_TIME = "%Y-%m-%d %H:%M:%S%.f"


def to_series(name: str, array: NDArray[Any]) -> pl.Series:
    """The library's gaps (NaN, NaT, a mask) become nulls."""
    data = np.ma.getdata(array)
    if data.dtype == "m8[D]":
        data = data.astype("m8[us]")
    series = pl.Series(name, data, nan_to_null=True)
    if np.ma.is_masked(array):
        return series.set(pl.Series(np.ma.getmaskarray(array)), None)
    return series


def from_cells(name: str, cells: list[Any]) -> pl.Series:
    """A column of single answers, with None for a gap."""
    known = np.array([cell for cell in cells if cell is not None])
    array = np.ma.masked_array(np.zeros(len(cells), known.dtype), mask=True)
    array[[cell is not None for cell in cells]] = known
    return to_series(name, array)


def write_table(columns: list[pl.Series], output: Path | None) -> None:
    names = distinct([column.name for column in columns])
    table = pl.DataFrame(dict(zip(names, columns, strict=True))).cast({pl.Categorical: pl.String})
    if output is not None:
        with progress("Writing"), replacing(output) as stream:
            if stream.isatty():  # such as /dev/stdout
                spelled = pl.col(pl.String).map_elements(printable, pl.String)
                table = table.with_columns(spelled).rename(printable)
            _write(table, stream, format_of(output))
    elif standard_output().isatty():
        from ordstat._cli.writing.terminal import show

        show(table, as_text)
    elif sys.stdout.seekable():
        with progress("Writing"):
            _write(table, sys.stdout.buffer, "csv")
    else:  # no progress: the pipe's reader may be printing on the same terminal
        _write(table, sys.stdout.buffer, "csv")


def write_rows(columns: list[pl.Series], stream: IO[bytes]) -> None:
    """More rows of CSV, below a header that has been written."""
    _write(pl.DataFrame({str(i): column for i, column in enumerate(columns)}), stream, "rows")


def as_text(column: pl.Series) -> pl.Series:
    """Times in ISO form with a space, which spreadsheets read too. Other types are kept."""
    if isinstance(column.dtype, pl.Datetime):
        unit, zone = column.dtype.time_unit, column.dtype.time_zone
        if zone is None:
            return column.dt.to_string(_TIME)
        ticks = column.to_physical().fill_null(strategy="min").fill_null(0).to_numpy()
        shown, offsets = local_times(ticks, TIME_UNITS[unit][0], zone)
        local = pl.Series(column.name, shown).cast(pl.Datetime(unit)).dt.to_string(_TIME)
        offsets = offsets if isinstance(offsets, str) else pl.Series(offsets, dtype=pl.String)
        return (local + offsets).set(column.is_null(), None)
    if isinstance(column.dtype, pl.Duration):
        length = pl.first().abs()
        clock = length.to_physical().cast(pl.Datetime(column.dtype.time_unit)).dt
        hours = length.dt.total_hours().cast(pl.String).str.zfill(2)
        sign = pl.when(pl.first().to_physical() < 0).then(pl.lit("-")).otherwise(pl.lit(""))
        text = sign + hours + clock.to_string(":%M:%S%.f")
        return column.to_frame().select(text.alias(column.name)).to_series()
    return column


def _write(table: pl.DataFrame, stream: IO[bytes], form: str) -> None:
    try:
        if form == "parquet":
            table.write_parquet(stream)
        elif form in ("csv", "tsv", "rows"):
            _write_csv(table, stream, "\t" if form == "tsv" else ",", has_header=form != "rows")
        else:
            if any(column.is_infinite().any() for column in table if column.dtype.is_float()):
                warn("JSON has no infinity, so it is written as null; CSV and Parquet keep it")
            pl.DataFrame([as_text(column) for column in table]).write_ndjson(stream)
    except (OSError, pl.exceptions.ComputeError) as error:
        # Polars passes on the system's errors as text.
        if number := re.search(r"os error ([0-9]+)|Errno ([0-9]+)", str(error)):
            code = int(number[1] or number[2])
            raise OSError(code, os.strerror(code)) from None
        raise error if isinstance(error, OSError) else OSError(str(error)) from None


def _write_csv(table: pl.DataFrame, stream: IO[bytes], separator: str, has_header: bool) -> None:
    # The writer formats times much faster than `as_text`, but has one format for them all.
    zones = {dtype.time_zone for dtype in table.dtypes if isinstance(dtype, pl.Datetime)}
    in_bulk = zones in ({None}, {"UTC"})

    def cells(column: pl.Series) -> pl.Series:
        if column.dtype == pl.Datetime and in_bulk:
            return column.dt.replace_time_zone(None)
        return _inert(column) if column.dtype == pl.String else as_text(column)

    columns = list(map(cells, table))
    names = distinct([inert(name) for name in table.columns])
    has_text = pl.String in table.dtypes or re.search(r'[,\t"\r\n]', "".join(names))
    pl.DataFrame(dict(zip(names, columns, strict=True))).write_csv(
        stream,
        include_header=has_header,
        separator=separator,
        datetime_format=_TIME + "+00:00" * (zones == {"UTC"}),
        quote_style="necessary" if has_text else "never",
    )


def _inert(texts: pl.Series) -> pl.Series:
    if not (may_be_formula := texts.str.contains(FORMULA)).any():
        return texts
    return ("'" + texts).zip_with(may_be_formula & ~texts.str.contains(PLAIN_NUMBER), texts)
