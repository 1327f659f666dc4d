"""Opening a file of any format as a table. The content decides the format, never the name."""

import os
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl

from ordstat._cli.messages import InputError
from ordstat._cli.reading.delimited import read_delimited, read_log
from ordstat._cli.reading.header import SAMPLE_ROWS
from ordstat._cli.reading.json_table import read_json
from ordstat._cli.reading.moments import is_offset, offset_in
from ordstat._cli.reading.names import matches
from ordstat._cli.reading.records import looks_like_json
from ordstat._cli.reading.source import Source
from ordstat._cli.reading.table import Choose, Table, by_position
from ordstat._cli.reading.totals import Origin
from ordstat._cli.settings import Settings


def read_table(source: Source, settings: Settings, choose: Choose | None = None) -> Table:
    """With `choose`, the columns that it does not name may be left unread."""
    form = source.form()
    if settings.sheet is not None and form != "xlsx":
        raise InputError("--sheet is for xlsx workbooks, and this is not one")
    if settings.pattern:
        return read_log(source, settings.pattern, choose)
    if form == "xlsx":
        from ordstat._cli.reading.workbook import read_workbook

        return read_workbook(source, settings)
    if form != "text":
        return _read_parquet(source, settings, choose) if form == "parquet" else _read_npy(source)
    if looks_like_json("\n".join(islice(source.lines(), SAMPLE_ROWS))):
        return read_json(source, settings, choose)
    return read_delimited(source, settings, choose)


def _read_parquet(source: Source, settings: Settings, choose: Choose | None) -> Table:
    os.environ["POLARS_IGNORE_TIMEZONE_PARSE_ERROR"] = "1"  # or it panics at the zone +05:30
    try:
        with source.whole() as stream:
            file = pl.scan_parquet(stream)
            types = file.collect_schema()
            labels = {i for name in settings.groups for i in matches(name, types.names())}
            columns = [_plain(i, dtype, i in labels) for i, dtype in enumerate(types.dtypes())]
            top = file.head(SAMPLE_ROWS).select(columns).collect()
            table = Table(source.name, types.names(), top, location_word="row", is_typed=True)
            unread = table.unneeded(choose)
            cells = file.select(c for i, c in enumerate(columns) if i not in unread).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"it is not a readable Parquet file ({reason})") from None
    offsets = {
        i: {offset_in(zone)} for i, t in enumerate(types.dtypes()) if (zone := _offset_of(t))
    }
    locations = range(1, cells.height + 1)
    return replace(table, cells=cells, locations=locations, unread=unread, offsets=offsets)


def _offset_of(dtype: pl.DataType) -> str | None:
    """The zone of times, if it is one such as +05:30."""
    zone = getattr(dtype, "time_zone", None)
    return zone if is_offset(zone) else None


def _plain(position: int, dtype: pl.DataType, is_label: bool) -> pl.Expr:
    column = pl.nth(position).alias(str(position))
    if _offset_of(dtype):
        return column.dt.convert_time_zone("UTC")  # as a text's times with an offset are shown
    return column.cast(pl.Categorical) if is_label and dtype == pl.String else column


def _read_npy(source: Source) -> Table:
    try:
        with source.whole() as stream:
            array = np.load(stream, allow_pickle=False)
    except Exception as error:  # a damaged header fails in any of the ways that Python source can
        raise InputError(f"it is not a readable npy file ({error})") from None
    if array.dtype.names and array.ndim == 1:
        columns = {name: array[name] for name in array.dtype.names}
    elif array.ndim == 1 or (array.ndim == 2 and 1 in array.shape):
        columns = {"value": array.ravel()}
    elif array.ndim == 2 and array.size:
        columns = {f"column_{i + 1}": column for i, column in enumerate(array.T)}
    else:
        raise InputError(f"its shape is {array.shape}, where a column or a table is wanted")
    cells = by_position(map(_from_numpy, columns.values()))
    return Table(
        source.name, list(columns), cells, range(1, cells.height + 1), "row", origin=Origin.LOG
    )


def _from_numpy(column: np.ndarray) -> pl.Series:
    kind, dtype = column.dtype.kind, column.dtype.newbyteorder("=")
    if kind in "US":
        return pl.Series(column.astype(str))
    if kind not in "biufmM" or dtype.itemsize > 8:
        raise InputError(f"it holds {column.dtype} values, which have no order here")
    column = column.astype(dtype, copy=False)
    if kind not in "mM" or np.datetime_data(dtype) == ("ns", 1):
        return pl.Series(column)
    for unit in ("us", "ns") if np.can_cast(dtype, f"{kind}8[us]", "same_kind") else ():
        with suppress(OverflowError):
            times = column.astype(f"{kind}8[{unit}]")
            if np.array_equal(times.astype(dtype), column, equal_nan=True):
                return pl.Series(times)
    raise InputError(f"neither microseconds nor nanoseconds hold its {dtype} values exactly")
