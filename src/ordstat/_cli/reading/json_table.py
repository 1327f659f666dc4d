"""JSON Lines, and a JSON array of records. Only the needed keys become columns.

Polars reads a block that has one record on every line. Any other goes through ``parse_records``.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import islice
from typing import Any

import polars as pl

from ordstat._cli.messages import InputError
from ordstat._cli.reading.header import SAMPLE_ROWS
from ordstat._cli.reading.number_column import is_surely_exact
from ordstat._cli.reading.records import parse_records, record_rows, samples_of
from ordstat._cli.reading.source import Source
from ordstat._cli.reading.table import Choose, Table, gather, is_blank

_TYPES = {
    "(true|false)": pl.Boolean,
    "-?[0-9]+": pl.Int64,
    "-?[0-9]+([.][0-9]+)?([eE][-+]?[0-9]+)?": pl.Float64,
    "(?s).*": pl.String,
}


def read_json(source: Source, choose: Choose | None) -> Table:
    array = None
    if next(filter(str.strip, source.lines())).lstrip().startswith("["):
        array = parse_records("\n".join(source.lines()), 1)

    def records() -> Iterator[dict[str, str]]:
        lines = enumerate(source.lines() if array is None else [], 1)
        yield from array or (record for n, text in lines for record in parse_records(text, n))

    def needed(samples: dict[str, list[str]]) -> set[int]:
        titles = list(samples)
        return choose(titles, lambda i: samples[titles[i]]) if choose else {*range(len(titles))}

    try:
        samples = samples_of(islice(records(), SAMPLE_ROWS if choose else None))
        chosen = needed(samples) | {
            i for i, cells in enumerate(samples.values()) if is_blank(cells)
        }
    except InputError:  # the later records may settle it
        chosen = needed(samples := samples_of(records()))
    titles = {i: title for i, title in enumerate(samples) if i in chosen or i == 0}
    unread = {i: cells for i, cells in enumerate(samples.values()) if i not in titles}
    if array is not None:
        cells = {str(i): [record.get(title) for record in array] for i, title in titles.items()}
        frame = pl.DataFrame(cells, dict.fromkeys(cells, pl.String))
        return Table(source.name, list(samples), frame, range(1, len(array) + 1), "record", unread)
    table = Table(source.name, list(samples), unread=unread)
    in_bulk = _Blocks(titles, samples).read
    return gather(table, source.blocks(), None, lambda lines: record_rows(lines, titles), in_bulk)


class _Blocks:
    """Polars refuses what does not fit a column's type. Wider types are then tried, and kept."""

    def __init__(self, titles: dict[int, str], samples: dict[str, list[str]]) -> None:
        self.titles = titles
        plain = {title: _type_of(samples[title]) for title in titles.values()}
        floats = {title: pl.Float64 if t == pl.Int64 else t for title, t in plain.items()}
        self.attempts = [plain, floats, dict.fromkeys(plain, pl.String)]

    def read(self, block: bytes, lines: range, _: list[str]) -> pl.DataFrame | None:
        # A dot is part of a key, or else leads into a nested record.
        paths = {
            title: [title]
            if "." not in title or f'"{title}"'.encode() in block
            else title.split(".")
            for title in self.titles.values()
        }
        if not all(f'"{key}"'.encode() in block for path in paths.values() for key in path):
            return None
        columns = [
            reduce(
                lambda record, key: record.struct[key],
                paths[title][1:],
                pl.nth(0).struct[paths[title][0]],
            ).alias(str(i))
            for i, title in self.titles.items()
        ]
        for number, types in enumerate(self.attempts):
            with suppress(pl.exceptions.PolarsError, OSError, TypeError):
                found = pl.read_ndjson(block, schema=_schema(paths, types))
                cells = found.to_struct().to_frame().select(columns)
                del self.attempts[:number]
                is_exact = all(is_surely_exact(c) for c in cells if c.dtype == pl.Float64)
                is_whole = is_exact and cells.height == len(lines)
                return cells.with_row_index("line", lines.start) if is_whole else None
        return None


def _type_of(cells: list[str]) -> Any:
    fitting = (t for form, t in _TYPES.items() if all(re.fullmatch(form, cell) for cell in cells))
    return next(fitting) if cells else pl.Int64


def _schema(paths: dict[str, list[str]], types: dict[str, Any]) -> dict[str, Any]:
    schema = {path[0]: types[title] for title, path in paths.items()}
    for key in {path[0] for path in paths.values() if path[1:]}:
        inner = {title: path[1:] for title, path in paths.items() if path[0] == key and path[1:]}
        schema[key] = pl.Struct(_schema(inner, types))
    return schema
