"""Opening a file of any format as a table. The content decides the format, never the name."""

import numpy as np
import polars as pl

from ordstat._cli.messages import InputError
from ordstat._cli.reading.delimited import read_delimited
from ordstat._cli.reading.json_table import read_json
from ordstat._cli.reading.records import looks_like_json
from ordstat._cli.reading.source import Source, format_of, marked_encoding
from ordstat._cli.reading.table import Table
from ordstat._cli.settings import Settings


def read_table(source: Source, settings: Settings) -> Table:
    start = source.start()
    form = format_of(start)
    if form == "xlsx":
        from ordstat._cli.reading.workbook import read_workbook

        return read_workbook(source, settings)
    if settings.sheet is not None:
        raise InputError("--sheet is for xlsx workbooks, and this is not one")
    if form == "text":
        text = start.decode(marked_encoding(start) or "utf-8", "replace")
        if looks_like_json(text):
            return read_json(source, settings)
        return read_delimited(source, settings)
    cells = _read_parquet(source) if form == "parquet" else _read_npy(source)
    return Table(source.name, cells.columns, cells, range(1, cells.height + 1), "row")


def _read_parquet(source: Source) -> pl.DataFrame:
    try:
        return pl.read_parquet(source.content, hive_partitioning=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"it is not a readable Parquet file ({reason})") from None


def _read_npy(source: Source) -> pl.DataFrame:
    try:
        with source.open() as stream:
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
    return pl.DataFrame({name: _from_numpy(column) for name, column in columns.items()})


def _from_numpy(column: np.ndarray) -> pl.Series:
    kind = column.dtype.kind
    if kind in "mM" and np.datetime_data(column.dtype)[0] != "ns":
        return pl.Series(column.astype(f"{kind}8[us]"))
    if kind in "US":
        return pl.Series(column.astype(str))
    if kind not in "biufmM" or column.dtype.itemsize > 8:
        raise InputError(f"it holds {column.dtype} values, which have no order here")
    return pl.Series(column.astype(column.dtype.newbyteorder("="), copy=False))
