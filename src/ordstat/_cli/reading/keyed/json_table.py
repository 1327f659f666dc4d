"""A block of JSON Lines, read by Polars where that gives the same cells as ``Json.records``."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

import polars as pl

from ordstat._cli.reading.keyed.wrapped import Path
from ordstat._cli.reading.numeric.number_column import is_surely_exact

_TYPES = {"-?[0-9]+": pl.Int64, "-?[0-9]+[.eE]?[-+eE0-9]*": pl.Float64}
_STARTS = {'["tf]': pl.String, "-?[0-9]+[.eE]": pl.Float64, "[-0-9]": pl.Int64}
_MOST_DOTS = 5


def read_block(
    titles: dict[int, str],
    samples: list[list[str]],
    labels: Collection[int],
    block: bytes,
    lines: range,
) -> pl.DataFrame | None:
    """With the types of the `samples`, or else those that the block shows. None if neither do."""
    if any(title.count(".") > _MOST_DOTS for title in titles.values()):
        return None
    text = _Text(block)
    paths = {i: text.paths_to(title) for i, title in titles.items()}
    for is_shown in (False, True):
        types = {
            path: text.type_under(path[-1]) if is_shown else _type_of(samples[i])
            for i in titles
            for path in paths[i]
        }
        with suppress(pl.exceptions.PolarsError, OSError, TypeError):
            found = dict(_nodes(pl.read_ndjson(block, schema=_schema(types))))
            cells = {str(i): _joined([found[path] for path in paths[i]]) for i in titles}
            if any(len(column) != len(lines) for column in cells.values()):
                return None
            is_exact = all(text.is_as_written(path, found[path]) for path in types)
            # As floats, the labels 3.10 and 3.1 would be one.
            has_labels = not any(cells[str(i)].dtype.is_float() for i in labels if i in titles)
            if is_exact and has_labels and not text.repeats_keys(found):
                return pl.DataFrame(cells).with_row_index("line", lines.start)
    return None


class _Text:
    """A block, for what Polars' parser does not tell."""

    def __init__(self, block: bytes) -> None:
        self._text = pl.Series([block]).cast(pl.String).str

    def paths_to(self, title: str) -> list[Path]:
        """A dot is part of a key, or else leads into a nested record."""
        paths = list(_splits(title))
        if len(paths) == 1:
            return paths
        keys = {key for path in paths for key in path}
        present = {key for key in keys if self._has(key, "")}
        return [path for path in paths if present.issuperset(path)] or paths[:1]

    def type_under(self, key: str) -> Any:
        return next((t for start, t in _STARTS.items() if self._has(key, start)), pl.Int64)

    def is_as_written(self, path: Path, cells: pl.Series) -> bool:
        """Polars rounds large integers to floats, and spells any value as text if asked to."""
        if cells.dtype == pl.Float64:
            return is_surely_exact(cells)
        if cells.dtype != pl.String:
            return cells.dtype == pl.Int64
        is_nested = cells.str.starts_with("{") | cells.str.starts_with("[")
        may_be_other = is_nested.any() or cells.cast(pl.Float64, strict=False).count()
        return not (may_be_other and self._has(path[-1], r"[-0-9{\[]"))

    def repeats_keys(self, found: dict[Path, pl.Series]) -> bool:
        """Whether a record may have a key twice. Polars would take the first."""
        values = Counter[str]()
        for path, cells in found.items():
            values[path[-1]] += cells.count()
        doubtful = (key for key, count in values.items() if self._count(key) != count)
        return any(self._has(key, rf".*{_key_pattern(key)}") for key in doubtful)

    def _count(self, key: str) -> int:
        """As a regular expression, which Polars finds twice as fast as a literal text."""
        return int(self._text.count_matches(pl.escape_regex(f'"{key}"'))[0])

    def _has(self, key: str, value: str) -> bool:
        return bool(self._text.contains(_key_pattern(key) + value)[0])


def _key_pattern(key: str) -> str:
    """Any character but a letter or a digit of ASCII may be written as an escape."""
    spelled = (c if c.isascii() and c.isalnum() else r'(?:[^"\\]|(?:\\u.{4})+|\\.)' for c in key)
    return rf'"{"".join(spelled)}"[ \t]*:[ \t]*'


def _splits(title: str) -> Iterator[Path]:
    yield (title,)
    for dot in re.finditer(r"\.", title):
        yield from ((title[: dot.start()], *rest) for rest in _splits(title[dot.end() :]))


def _nodes(records: pl.DataFrame, above: Path = ()) -> Iterator[tuple[Path, pl.Series]]:
    for cells in records:
        yield (path := (*above, cells.name)), cells
        if cells.dtype == pl.Struct:
            yield from _nodes(cells.struct.unnest(), path)


def _joined(columns: list[pl.Series]) -> pl.Series:
    """The values under several paths as one column. It is empty if a record has two."""
    filled = [cells for cells in columns if cells.count()] or columns[:1]
    cells = pl.select(pl.coalesce(filled)).to_series() if filled[1:] else filled[0]
    is_one = len({c.dtype for c in filled}) == 1 and cells.count() == sum(c.count() for c in filled)
    return cells if is_one else cells.clear()


def _type_of(cells: list[str]) -> Any:
    fitting = (t for form, t in _TYPES.items() if all(re.fullmatch(form, c) for c in cells))
    return next(fitting, pl.String)


def _schema(types: dict[Path, Any]) -> dict[str, Any]:
    schema = {path[0]: dtype for path, dtype in types.items()}
    for key in {path[0] for path in types if path[1:]}:
        inner = {path[1:]: dtype for path, dtype in types.items() if path[0] == key and path[1:]}
        schema[key] = pl.Struct(_schema(inner))
    return schema
