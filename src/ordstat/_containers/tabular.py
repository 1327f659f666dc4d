"""Answers as the series and frames of pandas, Polars and Arrow."""

from __future__ import annotations

import math
from typing import Any, ClassVar, Self

import numpy as np

from ordstat._containers.across import Across
from ordstat._containers.container import Axes, Container, layer_labels
from ordstat._containers.named import Field, NamedColumns
from ordstat._spans.span_set import Labels, Rows
from ordstat._statistics.statistic import Named, Result, Statistic
from ordstat._values.column import ORDERED_CHARS, Array, Column, Mask
from ordstat._values.foreign import library_of
from ordstat._values.keys import Key
from ordstat._values.times import with_zone


class Tabular(NamedColumns):
    """Subclasses build their library's arrays, series and frames."""

    allows_equal_names: ClassVar[bool] = True

    def _array(self, result: Result, field: Field) -> Any:
        """One series of answers in the library's own storage."""
        raise NotImplementedError

    def _take(self, part: Any, rows: Rows) -> Any:
        """Some rows of one of the frame's columns, in that storage."""
        raise NotImplementedError

    def _texts(self, labels: Array) -> Any:
        """Labels that are no numbers or times, in that storage."""
        raise NotImplementedError

    def _series(self, array: Any, field: Field, labels: Labels) -> Any:
        """A series of answers with these labels."""
        raise NotImplementedError

    def _frame(self, arrays: list[Any], names: list[Any], labels: Labels) -> Any:
        """The same for a frame."""
        raise NotImplementedError

    def _with_keys(
        self, arrays: list[Any], names: list[Any], labels: Labels
    ) -> zip[tuple[Any, str]]:
        """The columns of a frame that has no index, with those of the buckets' keys in front."""
        keys = map(self.own_labels, labels.keys or ())
        titles = map(str, [*labels.key_names(names), *names])
        return zip([*keys, *arrays], titles, strict=True)

    def own_labels(self, key: Key) -> Any:
        """The labels of a key in the library's own storage."""
        kind: type = type(key.labels)
        if library_of(kind) == self.library:
            return key.labels
        column = key.column()
        if column.values.dtype.char not in ORDERED_CHARS:
            return self._texts(column.values)
        values = column.values.astype(column.values.dtype.newbyteorder("="))
        return self._array(Result(values), Field(None, zone=self._own_zone(column)))

    def _layered(
        self, layers: list[dict[int, Any]], titles: list[Any], name: str, labels: Labels
    ) -> Any:
        """One frame for all the layers, each of which has an array for each field, by number."""
        parts = (
            [(i, None, array) for i, array in layers[0].items() if i in self._keys]
            if layers
            else []
        )
        for title, layer in zip(titles, layers, strict=True):
            parts += [(i, title, layer[i]) for i in self._value_numbers()]
        return self._titled(parts, labels)

    def _titled(self, parts: list[tuple[int, Any, Any]], labels: Labels) -> Any:
        """A frame of arrays that each have a field's number, and a title unless they are keys."""

        def name(number: int, title: Any) -> str:
            own = self._fields[number].name
            return own if title is None else f"{own}_{title}" if self.is_frame else str(title)

        names = [name(*part[:2]) for part in parts]
        if len(set(names)) < len(names) and not self.allows_equal_names:
            twice = next(each for each in names if names.count(each) > 1)
            raise ValueError(
                f"two columns of the answers would be named {twice!r}; rename one of the frame's"
            )
        return self._frame([part[2] for part in parts], names, labels)

    def as_series_along(self, axis: Any, weights: Any) -> tuple[Container, list[Column], int]:
        if isinstance(axis, tuple | list) and len(axis) == 1:
            (axis,) = axis
        if self.is_frame and (axis in (None, 1, "columns") or isinstance(axis, tuple | list)):
            return Across(self).as_series_along(axis, weights)
        return super().as_series_along(axis, weights)

    def as_one_series(self) -> Self:
        """For answers that belong to the frame's rows, but to no one of its columns."""
        return type(self)(
            [self._fields[self._value_numbers()[0]]._replace(name=None)], self._original
        )

    def wrap(self, results: list[Result], statistic: Statistic, labels: Labels, axis: Axes) -> Any:
        if len(labels.shape) == 1:
            return self._tabulate(results, statistic, labels)
        if self.is_frame:
            return self._whole_columns(results, statistic, labels)
        (result,) = results
        if result.values.ndim == 1 and result.values.dtype.kind == "M" and self._fields[0].zone:
            return self._array(result, self._fields[0])  # NumPy would drop the zone
        return self.wrap_value(result.plain())

    def wrap_named(self, named: Named, labels: Labels, axis: Axes) -> Any:
        if len(labels.shape) > 1:
            return super().wrap_named(named, labels, axis)
        parts: list[tuple[int, Any, Any]] = [
            (i, None, array) for i, array in self._kept_keys(labels).items()
        ]
        for column, i in enumerate(self._value_numbers()):
            parts += [
                (i, name, self._array(results[column].map(np.ravel), self._fields[i]))
                for name, (_, results) in named.items()
            ]
        return self._titled(parts, labels)

    def wrap_value(self, value: Any) -> Any:
        if not isinstance(value, np.datetime64) or self.gives_plain_scalars:
            return with_zone(value, self._fields[0].zone)
        return self._zoned(value, self._fields[0])

    def _zoned(self, time: np.datetime64[Any], field: Field) -> Any:
        """The library's scalar for a time in the field's zone."""
        return self._array(Result(np.array([time])), field)[0]

    def _whole_columns(self, results: list[Result], statistic: Statistic, labels: Labels) -> Any:
        """One span of each column."""
        one_row = [
            each.map(lambda answers: answers.reshape(-1, 1) if answers.ndim else answers[None])
            for each in results
        ]
        return self._tabulate(one_row, statistic, labels)

    def _kept_keys(self, labels: Labels) -> dict[int, Any]:
        """The columns that pass through to answers which belong to rows."""
        rows = labels.rows
        return {} if rows is None else {i: self._take(part, rows) for i, part in self._keys.items()}

    def _tabulate(self, results: list[Result], statistic: Statistic, labels: Labels) -> Any:
        shape, spans = results[0].values.shape, math.prod(labels.shape)
        if shape == (spans,) and not self.is_frame:
            (field,) = self._fields
            return self._series(self._array(results[0], field), field, labels)
        is_stretched = shape[-1] != spans  # by several k for a single row
        count = math.prod(shape if is_stretched else shape[:-1])
        tables = [each.map(lambda answers: answers.reshape(count, spans)) for each in results]
        kept, layers = self._kept_keys(labels), []
        for layer in range(count):
            arrays = kept | {
                i: self._array(table.layer(layer), self._fields[i])
                for i, table in zip(self._value_numbers(), tables, strict=True)
            }
            layers.append(dict(sorted(arrays.items())))
        if shape != (spans,):
            titles = layer_labels(statistic, count, 0 if is_stretched else len(labels.shape))
            if self.is_frame_like(labels.parameter):  # each column has its own
                titles = list(range(count))
            return self._layered(layers, titles, statistic.name, labels)
        return self._frame(list(layers[0].values()), self._names_of(list(layers[0])), labels)

    def _names_of(self, numbers: list[int]) -> Any:
        return [self._fields[i].name for i in numbers]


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
