"""Parquet and Arrow files, whose columns keep their types."""

import os
from dataclasses import replace

import polars as pl

from ordstat._cli.messages import InputError
from ordstat._cli.reading.header import SAMPLE_ROWS
from ordstat._cli.reading.moments import is_offset, offset_in
from ordstat._cli.reading.names import matches
from ordstat._cli.reading.source import Source
from ordstat._cli.reading.table import Choose, Table
from ordstat._cli.settings import Settings

FORMS = ("parquet", "arrow", "arrow stream")


def read_columnar(source: Source, settings: Settings, choose: Choose | None) -> Table:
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
