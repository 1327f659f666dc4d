"""JSON Lines, and a JSON array of records.

Polars reads flat records with one on every line. The rest go through ``parse_records``.
"""

from collections.abc import Iterator
from itertools import islice

import polars as pl

from ordstat._cli.reading.number_column import is_surely_exact
from ordstat._cli.reading.records import parse_records
from ordstat._cli.reading.source import Source
from ordstat._cli.reading.survey import surveyed
from ordstat._cli.reading.table import Table
from ordstat._cli.settings import Settings

_BATCH = 5000


def read_json(source: Source, settings: Settings) -> Table:
    source, survey = surveyed(source, settings.encoding)
    if next(filter(str.strip, source.lines(None))).lstrip().startswith("["):
        records = parse_records("\n".join(source.lines(None)), 1)
        return _gathered(source.name, enumerate(records, 1), "record")
    cells = _read_flat(source)
    if cells is not None and cells.height == survey.lines:
        return Table(source.name, cells.columns, cells, range(1, cells.height + 1))
    lines = enumerate(source.lines(None), 1)
    numbered = ((line, record) for line, text in lines for record in parse_records(text, line))
    return _gathered(source.name, numbered, "line")


def _read_flat(source: Source) -> pl.DataFrame | None:
    """Polars rounds, or drops, what does not fit a column's type; such a file gives None."""
    try:
        cells = pl.read_ndjson(source.content, infer_schema_length=None)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        return None
    return cells if cells.width and all(map(_is_faithful, cells)) else None


def _is_faithful(column: pl.Series) -> bool:
    if column.dtype == pl.Float64:
        return is_surely_exact(column)
    return column.dtype in (pl.Int64, pl.String, pl.Boolean, pl.Null)


def _gathered(name: str, records: Iterator[tuple[int, dict[str, str]]], place_word: str) -> Table:
    frames, places = [pl.DataFrame()], pl.Series(dtype=pl.Int64)
    while batch := list(islice(records, _BATCH)):
        keys = dict.fromkeys(key for _, record in batch for key in record)
        columns = {key: [record.get(key) for _, record in batch] for key in keys or ["value"]}
        frames.append(pl.DataFrame(columns, dict.fromkeys(columns, pl.String)))
        places.append(pl.Series([place for place, _ in batch], dtype=pl.Int64))
    cells = pl.concat(frames, how="diagonal", rechunk=True)
    return Table(name, cells.columns, cells, places, place_word)
