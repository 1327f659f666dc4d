"""Records inside a JSON object, as web services return them.

They are the items of an array at any depth, or the rows of arrays that stand side by side. The
columns that the flags name tell which are meant. A name may begin with the keys that lead there.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from ordstat._cli.messages import InputError, listed
from ordstat._cli.reading import names
from ordstat._cli.reading.cells import NUMERIC, column_kind
from ordstat._cli.reading.header import SAMPLE_ROWS
from ordstat._cli.reading.json_text import flat
from ordstat._cli.reading.named import has_values, value_names
from ordstat._cli.reading.records import Record, samples_of
from ordstat._cli.settings import Settings

Path = tuple[str, ...]  # the keys that lead to a value

_DEEPEST = 12
_MOST_PLACES = 200


@dataclass(frozen=True)
class Inner:
    """One place in which the outermost objects hold records."""

    path: Path
    is_parallel: bool  # the object there has an array for each column
    settings: Settings
    inherited: tuple[str, ...] = ()  # columns that the objects around the records give them

    @property
    def name(self) -> str:
        return ".".join(self.path)

    def records(self, values: list[Any]) -> Iterator[Record]:
        typed = self.settings.typed_names
        renamed = {
            n.removeprefix(f"{self.name}."): n for n in typed if n.startswith(f"{self.name}.")
        }
        for value, around in self._reached(values, 0, {}):
            for row in self._rows(value):
                yield {renamed.get(key, key): cell for key, cell in flat(row).items()} | around

    def _reached(self, value: Any, depth: int, around: Record) -> Iterator[tuple[Any, Record]]:
        """What the path leads to, through any arrays on the way."""
        for item in value if isinstance(value, list) else [value]:
            if self.inherited and isinstance(item, dict):
                cells = flat(_without_arrays(item), ".".join(self.path[:depth]))
                own = {n: c for k, c in cells.items() for n in self.inherited if _ends_in(k, n)}
            else:
                own = {}
            if depth == len(self.path):
                yield item, around | own
            elif isinstance(item, dict) and isinstance(item.get(self.path[depth]), dict | list):
                yield from self._reached(item[self.path[depth]], depth + 1, around | own)

    def _rows(self, value: Any) -> Iterable[Any]:
        if isinstance(value, list):
            return [{f"column_{i}": cell for i, cell in enumerate(value, 1)}]
        if not self.is_parallel:
            return [value if self.path else _without_arrays(value)]
        arrays = {key: cells for key, cells in (value or {}).items() if _is_column(cells)}
        wanted = [
            c for k, c in arrays.items() if self._is_value(k) or self._is_value(f"{self.name}.{k}")
        ]
        length = max(map(len, wanted or arrays.values()), default=0)
        arrays = {key: cells for key, cells in arrays.items() if len(cells) == length}
        return (dict(zip(arrays, row, strict=True)) for row in zip(*arrays.values(), strict=True))

    def _is_value(self, key: str) -> bool:
        return has_values(self.settings, [key])


def candidates(values: list[Any], settings: Settings) -> dict[Inner, str]:
    """The places that may be meant, each with a key. None, if it is the `values` themselves."""
    places = dict.fromkeys([((), False), *_places(values, ())])
    if len(places) == 1 and not any(name.startswith(".") for name in settings.columns):
        return {}
    inners = [Inner(*place, settings) for place in islice(places, _MOST_PLACES)]
    samples = {inner: _sample(inner, values) for inner in inners}
    outer = inners[0]
    fitting = [inner for inner in inners if has_values(settings, list(samples[inner]))]
    if not (settings.columns and fitting):
        fitting = [inner for inner in inners if _numeric_keys(samples[inner])]
        if len(values) > 1 and (settings.columns or outer in fitting):
            return {}
        arrays = [inner.path for inner in fitting if inner.path and not inner.is_parallel]
        fitting = [i for i in fitting if i is not outer and not _is_inside(i, arrays)]
    elif outer in fitting and (len(values) > 1 or fitting == [outer]):
        return {outer: ""} if any(key.startswith(".") for key in samples[outer]) else {}

    def lacking(inner: Inner) -> tuple[str, ...]:
        return tuple(n for n in settings.typed_names if not names.matches(n, list(samples[inner])))

    def key_in(inner: Inner) -> str:
        named = [key for key in samples[inner] if has_values(settings, [key])]
        return [*named, *_numeric_keys(samples[inner]), "NAME"][0]

    fewest = min((len(lacking(inner)) for inner in fitting), default=0)
    return {
        replace(
            inner, inherited=tuple(n for n in lacking(inner) if n not in value_names(settings))
        ): key_in(inner)
        for inner in fitting
        if len(lacking(inner)) == fewest
    }


def only(candidates: dict[Inner, str]) -> Inner | None:
    if len(candidates) > 1:
        columns = listed([f"{inner.name}.{key}" for inner, key in candidates.items()])
        raise InputError(f"it holds several sets of records; choose with --column, as in {columns}")
    return next(iter(candidates), None)


def _places(value: Any, path: Path) -> Iterator[tuple[Path, bool]]:
    for item in value[:SAMPLE_ROWS] if isinstance(value, list) else [value]:
        for key, inner in item.items() if isinstance(item, dict) and len(path) < _DEEPEST else ():
            if _is_column(inner):
                yield path, True
            elif inner and isinstance(inner, dict | list):
                yield from [((*path, key), False)] * isinstance(inner, list)
                yield from _places(inner, (*path, key))


def _sample(inner: Inner, values: list[Any]) -> dict[str, list[str]]:
    found = list(islice(inner.records(values), SAMPLE_ROWS))
    return samples_of(found) if any(found) else {}


def _numeric_keys(samples: dict[str, list[str]]) -> list[str]:
    return [key for key, cells in samples.items() if column_kind(cells) in NUMERIC]


def _is_inside(inner: Inner, arrays: list[Path]) -> bool:
    above = inner.path if inner.is_parallel else inner.path[:-1]
    return any(above[: len(path)] == path for path in arrays)


def _is_column(value: Any) -> bool:
    return (
        isinstance(value, list)
        and bool(value)
        and not any(isinstance(v, dict | list) for v in value[:SAMPLE_ROWS])
    )


def _without_arrays(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: _without_arrays(item) for key, item in value.items() if not isinstance(item, list)}


def _ends_in(key: str, name: str) -> bool:
    return f".{key}".endswith(f".{name}")
