"""Answers as the series and frames of pandas, Polars and Arrow."""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import tzinfo
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from ordstat._adapters import library_of
from ordstat._containers.container import layer_labels
from ordstat._core.column import ORDERED_CHARS, Array, Column, Mask
from ordstat._inputs.keys import Key
from ordstat._spans.span_set import Labels, Rows
from ordstat._statistics.statistic import Named, Result, Statistic
from ordstat._time.times import with_zone

if TYPE_CHECKING:
    from ordstat._containers.table import Table


class Heading(NamedTuple):
    """What answers inherit from a column."""

    name: Any
    style: str = ""
    """Which of its library's ways to store a type it uses, such as "nullable"."""
    zone: tzinfo | None = None


class TableWriter:
    """Lays out the answers for one table and its spans. A subclass builds its library's objects."""

    library: ClassVar[str]
    allows_equal_names: ClassVar[bool] = True

    def __init__(self, table: Table, labels: Labels) -> None:
        self.table, self.labels = table, labels

    @staticmethod
    def array(result: Result, heading: Heading) -> Any:
        """One series of answers in the library's own storage."""
        raise NotImplementedError

    @staticmethod
    def texts(labels: Array) -> Any:
        """Labels that are no numbers or times, in the library's own storage."""
        raise NotImplementedError

    def _take(self, part: Any, rows: Rows) -> Any:
        """Some rows of one of the frame's columns."""
        raise NotImplementedError

    def _series(self, array: Any, heading: Heading) -> Any:
        """A series of answers, with the labels of the spans."""
        raise NotImplementedError

    def _frame(self, arrays: list[Any], names: list[Any]) -> Any:
        """A frame of answers, with the labels of the spans."""
        raise NotImplementedError

    @staticmethod
    def own_zone(column: Column) -> tzinfo | None:
        """The column's zone, as the library would hold it."""
        return column.zone

    @classmethod
    def own_labels(cls, key: Key) -> Any:
        """The labels of a key in the library's own storage."""
        kind: type = type(key.labels)
        if library_of(kind) == cls.library:
            return key.labels
        column = key.column()
        if column.values.dtype.char not in ORDERED_CHARS:
            return cls.texts(column.values)
        values = column.values.astype(column.values.dtype.newbyteorder("="))
        return cls.array(Result(values), Heading(None, zone=cls.own_zone(column)))

    @classmethod
    def scalar(cls, value: Any, heading: Heading) -> Any:
        """One of NumPy's scalars as it is, or the library's own for a time that has a zone."""
        if not isinstance(value, np.datetime64) or heading.zone is None:
            return with_zone(value, heading.zone)
        return cls.array(Result(np.array([value])), heading)[0]

    def write(self, results: list[Result], statistic: Statistic) -> Any:
        """One statistic, from its result for each column of values."""
        if len(self.labels.shape) == 1:
            return self._tabulate(results, statistic)
        if self.table.is_frame:
            return self._whole_columns(results, statistic)
        (result,), heading = results, self.table.heading(0)
        if result.values.ndim == 1 and result.values.dtype.kind == "M" and heading.zone:
            return self.array(result, heading)  # NumPy would drop the zone
        return self.scalar(result.plain(), heading)

    def write_stacks(
        self, numbers: list[Sequence[int]], results: list[Result], statistic: Statistic
    ) -> Any:
        """One statistic, from its result for each stack, or None if that takes `write`."""
        if results[0].values.ndim != len(self.labels.shape) + 1:
            return None
        arrays, rows = self._kept_keys(), math.prod(self.labels.shape)
        for each, result in zip(numbers, results, strict=True):
            end_to_end = self.array(result.map(lambda x: x.T.ravel()), self.table.heading(each[0]))
            arrays |= {number: end_to_end.slice(i * rows, rows) for i, number in enumerate(each)}
        order = sorted(arrays)
        return self._frame([arrays[number] for number in order], self.names_of(order))

    def write_named(self, named: Named) -> Any:
        """Several statistics as one frame."""
        parts: list[tuple[int, Any, Any]] = [(i, None, x) for i, x in self._kept_keys().items()]
        for column, i in enumerate(self.table.value_numbers):
            parts += [
                (i, name, self.array(results[column].map(np.ravel), self.table.heading(i)))
                for name, (_, results) in named.items()
            ]
        return self._titled(parts)

    def _whole_columns(self, results: list[Result], statistic: Statistic) -> Any:
        """One span of each column."""
        one_row = [
            each.map(lambda answers: answers.reshape(-1, 1) if answers.ndim else answers[None])
            for each in results
        ]
        return self._tabulate(one_row, statistic)

    def _kept_keys(self) -> dict[int, Any]:
        """The columns that pass through to answers which belong to rows."""
        rows, keys = self.labels.rows, self.table.key_columns
        return {} if rows is None else {i: self._take(part, rows) for i, part in keys.items()}

    def _tabulate(self, results: list[Result], statistic: Statistic) -> Any:
        table, labels = self.table, self.labels
        shape, spans = results[0].values.shape, math.prod(labels.shape)
        if shape == (spans,) and not table.is_frame:
            return self._series(self.array(results[0], table.heading(0)), table.heading(0))
        is_stretched = shape[-1] != spans  # by several k for a single row
        count = math.prod(shape if is_stretched else shape[:-1])
        by_layer = [each.map(lambda answers: answers.reshape(count, spans)) for each in results]
        kept, layers = self._kept_keys(), []
        for layer in range(count):
            arrays = kept | {
                i: self.array(answers.layer(layer), table.heading(i))
                for i, answers in zip(table.value_numbers, by_layer, strict=True)
            }
            layers.append(dict(sorted(arrays.items())))
        if shape != (spans,):
            titles = layer_labels(statistic, count, 0 if is_stretched else len(labels.shape))
            if table.is_frame_like(labels.parameter):  # each column has its own
                titles = list(range(count))
            return self._layered(layers, titles, statistic.name)
        return self._frame(list(layers[0].values()), self.names_of(list(layers[0])))

    def names_of(self, numbers: Sequence[int]) -> Any:
        return [self.table.names[i] for i in numbers]

    def _layered(self, layers: list[dict[int, Any]], titles: list[Any], name: str) -> Any:
        """One frame for all the layers, each of which has an array for each column, by number."""
        first = layers[0] if layers else {}
        parts = [(i, None, array) for i, array in first.items() if i in self.table.key_columns]
        for title, layer in zip(titles, layers, strict=True):
            parts += [(i, title, layer[i]) for i in self.table.value_numbers]
        return self._titled(parts)

    def _titled(self, parts: list[tuple[int, Any, Any]]) -> Any:
        """A frame of arrays that each have a column's number, and a title unless they are keys."""

        def name(number: int, title: Any) -> str:
            own = self.table.names[number]
            return own if title is None else f"{own}_{title}" if self.table.is_frame else str(title)

        names = [name(*part[:2]) for part in parts]
        if len(set(names)) < len(names) and not self.allows_equal_names:
            twice = next(each for each in names if names.count(each) > 1)
            raise ValueError(
                f"two columns of the answers would be named {twice!r}; rename one of the frame's"
            )
        return self._frame([part[2] for part in parts], names)

    def _with_keys(self, arrays: list[Any], names: list[Any]) -> zip[tuple[Any, str]]:
        """The columns of a frame that has no index, with those of the buckets' keys in front."""
        keys = map(self.own_labels, self.labels.keys or ())
        titles = map(str, [*self.labels.key_names(names), *names])
        return zip([*keys, *arrays], titles, strict=True)


def with_nulls(result: Result) -> tuple[Array, Mask | None]:
    """Answers side by side in memory, and where a library that has nulls should put them."""
    column = Column(np.ascontiguousarray(result.values), result.gaps)
    if result.are_indices and column.values.min(initial=0) < 0:  # -1 would be the last row there
        return column.values, column.values < 0
    return column.values, column.missing() if column.has_missing() else None


def in_known_unit(values: Array, units: tuple[str, ...]) -> Array:
    """Times in the first of a library's units, unless they are in one already, or are dates."""
    if values.dtype.kind not in "mM" or values.dtype == "M8[D]":
        return values
    unit = np.datetime_data(values.dtype)[0]
    return values.astype(f"{values.dtype.kind}8[{unit if unit in units else units[0]}]", copy=False)
