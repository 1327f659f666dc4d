"""JSON Lines, and a JSON array of records. Only the needed keys become columns.

Polars reads a block that has one record on every line. Any other goes through ``parse_records``.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial, reduce
from itertools import islice
from typing import Any

import polars as pl

from ordstat._cli.messages import InputError
from ordstat._cli.reading.header import SAMPLE_ROWS
from ordstat._cli.reading.number_column import is_surely_exact
from ordstat._cli.reading.records import parse_records, record_rows, samples_of
from ordstat._cli.reading.source import Source
from ordstat._cli.reading.table import SAMPLE, Choose, Table, gather, is_blank

_TYPES = {"-?[0-9]+": pl.Int64, "-?[0-9]+[.eE]?[-+eE0-9]*": pl.Float64, "true|false": pl.Boolean}


def read_json(source: Source, choose: Choose | None) -> Table:
    is_array = next(filter(str.strip, source.lines())).lstrip().startswith("[")
    array = parse_records("\n".join(source.lines()), 1) if is_array else []

    def records() -> Iterator[dict[str, str]]:
        lines = enumerate([] if is_array else source.lines(), 1)
        yield from array or (record for n, text in lines for record in parse_records(text, n))

    def sampled(count: int | None) -> tuple[list[str], list[list[str]], set[int]]:
        keys, samples = map(list, zip(*samples_of(islice(records(), count)).items(), strict=True))
        needed = choose(keys, samples.__getitem__).needed if choose else range(len(keys))
        return keys, samples, set(needed)

    try:
        keys, samples, chosen = sampled(SAMPLE_ROWS if choose else None)
        chosen.update(islice((i for i, cells in enumerate(samples) if is_blank(cells)), SAMPLE))
    except InputError:  # the later records may settle it
        keys, samples, chosen = sampled(None)
    titles = {i: keys[i] for i in sorted({0} | chosen)}
    unread = {i: cells for i, cells in enumerate(samples) if i not in titles}
    if is_array:
        cells = {str(i): [record.get(title) for record in array] for i, title in titles.items()}
        frame = pl.DataFrame(cells, dict.fromkeys(cells, pl.String))
        return Table(source.name, keys, frame, range(1, len(array) + 1), "record", unread)
    by_line, in_bulk = partial(record_rows, titles=titles), partial(read_block, titles, samples)
    return gather(Table(source.name, keys, unread=unread), source, None, by_line, in_bulk)


def read_block(
    titles: dict[int, str], samples: list[list[str]], block: bytes, lines: range, *_: object
) -> pl.DataFrame | None:
    """Polars refuses what does not fit a column's type, and wider types are then tried."""
    # A dot is part of a key, or else leads into a nested record.
    paths = {i: [t] if f'"{t}"'.encode() in block else t.split(".") for i, t in titles.items()}
    if not all(f'"{key}"'.encode() in block for path in paths.values() for key in path[1:]):
        return None
    plain = {i: _type_of(samples[i]) for i in titles}
    floats = {i: pl.Float64 if dtype == pl.Int64 else dtype for i, dtype in plain.items()}
    for types in (plain, floats, dict.fromkeys(plain, pl.String)):
        with suppress(pl.exceptions.PolarsError, OSError, TypeError):
            found = pl.read_ndjson(block, schema=_schema(paths, types))
            cells = {
                str(i): reduce(lambda record, key: record.struct[key], keys[1:], found[keys[0]])
                for i, keys in paths.items()
            }
            is_exact = all(is_surely_exact(c) for c in cells.values() if c.dtype == pl.Float64)
            is_whole = is_exact and len(found) == len(lines)
            return pl.DataFrame(cells).with_row_index("line", lines.start) if is_whole else None
    return None


def _type_of(cells: list[str]) -> Any:
    fitting = (t for form, t in _TYPES.items() if all(re.fullmatch(form, c) for c in cells))
    return next(fitting, pl.String)


def _schema(paths: dict[int, list[str]], types: dict[int, Any]) -> dict[str, Any]:
    schema = {path[0]: types[i] for i, path in paths.items()}
    for key in {path[0] for path in paths.values() if path[1:]}:
        inner = {i: path[1:] for i, path in paths.items() if path[0] == key and path[1:]}
        schema[key] = pl.Struct(_schema(inner, types))
    return schema
