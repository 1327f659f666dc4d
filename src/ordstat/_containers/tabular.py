"""What the series and frames of pandas, Polars and Arrow have in common."""

from __future__ import annotations

import copy
import math
import reprlib
from datetime import tzinfo
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from ordstat._containers.across import Across
from ordstat._containers.container import Axes, Container, axis_among, is_name, layer_labels
from ordstat._spans.span_set import Labels, Rows
from ordstat._statistics.statistic import Named, Result, Statistic
from ordstat._values import stored
from ordstat._values.column import ORDERED_CHARS, Array, Column, Mask
from ordstat._values.foreign import library_of
from ordstat._values.keys import Key
from ordstat._values.reading import read_column, read_values


class Field(NamedTuple):
    """What answers inherit from a column."""

    name: Any
    style: str = ""
    """Which of its library's ways to store a type it uses, such as "nullable"."""
    zone: tzinfo | None = None


class Tabular(Container):
    """One named column, or several. Subclasses take theirs apart and build new ones."""

    library: ClassVar[str]
    allows_equal_names: ClassVar[bool] = True

    def __init__(self, fields: list[Field], original: Any = None) -> None:
        super().__init__([])
        self._fields = fields
        self._original = original
        self._is_frame = False
        self._keys: dict[int, Any] = {}
        """A frame's columns that label the rows, by number. They pass through to the answers."""

    @property
    def gives_plain_scalars(self) -> bool:
        return self._fields[0].zone is None

    @classmethod
    def of_series(cls, series: Any, field: Field) -> Self:
        container = cls([field], series)
        container.columns = [container._read(series, 0, "values")]
        return container

    @classmethod
    def of_frame(
        cls, frame: Any, parts: list[Any], fields: list[Field], keys: dict[str, Any]
    ) -> Self:
        if not parts:
            raise ValueError("values is a frame without columns")
        container = cls(fields, frame)
        container._is_frame = True
        named = [
            (name, key)
            for name, given in keys.items()
            for key in (container.several(given, len(frame)) if name == "groups" else [given])
        ]
        numbers = {container._number_of(key) for _, key in named}
        container._keys = {i: part for i, part in enumerate(parts) if i in numbers}
        for name, key in named:
            if type(key).__name__ == "Expr":
                read_column(key, name)  # which says that it holds no data
            container.look_up(key, name, 0)  # a misspelt name is the first thing to say
        container.columns = [
            container._read(part, i, f"column {fields[i].name!r}")
            for i, part in enumerate(parts)
            if i not in numbers
        ]
        if not container.columns:
            raise ValueError("values has no column left beside those named as keys or weights")
        return container

    @classmethod
    def restored(cls, description: dict[str, Any]) -> Self:
        zone = stored.load_zone(description["zone"])
        return cls([Field(description["name"], description["style"], zone)])

    def _read(self, part: Any, number: int, name: str) -> Column:
        """One column of values. Times held as objects show their zone only now."""
        try:
            column = read_values(part, name)
        except TypeError as error:
            raise refuse_type(part, name) from error
        field = self._fields[number]
        self._fields[number] = field._replace(zone=field.zone or column.zone)
        return column

    def _array(self, result: Result, field: Field) -> Any:
        """One series of answers in the library's own storage."""
        raise NotImplementedError

    def _names_in(self, frame: Any) -> Any:
        """The names of a frame's columns."""
        return frame.columns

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
        keys = map(self._own_labels, labels.keys or ())
        titles = map(str, [*labels.key_names(names), *names])
        return zip([*keys, *arrays], titles, strict=True)

    def _own_labels(self, key: Key) -> Any:
        kind: type = type(key.labels)
        if library_of(kind) == self.library:
            return key.labels
        column = key.column()
        if column.values.dtype.char not in ORDERED_CHARS:
            return self._texts(column.values)
        values = column.values.astype(column.values.dtype.newbyteorder("="))
        return self._array(Result(values), Field(None, zone=column.zone))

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
            return own if title is None else f"{own}_{title}" if self._is_frame else str(title)

        names = [name(*part[:2]) for part in parts]
        if len(set(names)) < len(names) and not self.allows_equal_names:
            twice = next(each for each in names if names.count(each) > 1)
            raise ValueError(
                f"two columns of the answers would be named {twice!r}; rename one of the frame's"
            )
        return self._frame([part[2] for part in parts], names, labels)

    def _value_numbers(self) -> list[int]:
        return [i for i in range(len(self._fields)) if i not in self._keys]

    def _number_of(self, key: Any) -> int | None:
        if not self._is_frame or not (is_name(key) or isinstance(key, tuple)):
            return None
        numbers = [i for i, field in enumerate(self._fields) if field.name == key]
        if len(numbers) > 1:
            raise ValueError(f"{len(numbers)} columns are named {key!r}")
        return numbers[0] if numbers else None

    def has_name(self, given: Any) -> bool:
        return self._number_of(given) is not None

    def leaves_values(self, keys: Any) -> bool:
        return not self._is_frame or any(field.name not in keys for field in self._fields)

    def is_frame_like(self, given: Any) -> bool:
        return self._is_frame and isinstance(given, type(self._original))

    def look_up(self, given: Any, name: str, axis: int | None) -> Any:
        number = self._number_of(given)
        if number is not None:
            return self._keys[number]
        if self._is_frame and is_name(given):
            names = reprlib.repr([field.name for field in self._fields])
            raise ValueError(f"{name}={given!r} is not one of the columns {names}")
        return super().look_up(given, name, axis)

    def as_series_along(self, axis: Any, weights: Any) -> tuple[Container, list[Column], int]:
        if isinstance(axis, tuple | list) and len(axis) == 1:
            (axis,) = axis
        if self._is_frame and (axis in (None, 1, "columns") or isinstance(axis, tuple | list)):
            return Across(self).as_series_along(axis, weights)
        return super().as_series_along(axis, weights)

    def as_one_series(self) -> Self:
        """For answers that belong to the frame's rows, but to no one of its columns."""
        return type(self)(
            [self._fields[self._value_numbers()[0]]._replace(name=None)], self._original
        )

    def axis_number(self, axis: Any) -> int:
        if isinstance(axis, str) and axis in ("index", "rows"):
            return 0
        if self._is_frame and axis not in (0, -1, -2):
            raise ValueError(f"axis={axis!r}: a frame rolls down its rows; transpose it first")
        return 0 if self._is_frame and axis == -2 else axis_among(axis, 1)

    def for_each_column(
        self, given: Any, name: str, labels: Labels | None = None, axis: Axes = 0
    ) -> list[Any]:
        """A frame, or an array of the answers' shape, gives each column its own parameters."""
        names = self.value_names()
        if self.is_frame_like(given):
            if absent := [each for each in names if each not in self._names_in(given)]:
                raise ValueError(f"{name} is a frame without the column {absent[0]!r}")
            return [given[each] for each in names]
        if self._is_frame:
            spans = self._answers_shape(labels)
            is_listed = isinstance(given, list | tuple) and not spans
            if (is_listed or isinstance(given, np.ndarray)) and np.shape(given) == (
                *spans,
                len(names),
            ):
                return list(given if isinstance(given, list | tuple) else given.T)
        return super().for_each_column(given, name)

    def _answers_shape(self, labels: Labels | None) -> tuple[int, ...]:
        return (self.length(0),) if labels is None or labels.rows is not None else labels.shape

    def names_columns(self, given: Any) -> bool:
        """Whether this is a series whose labels include the names of all the columns."""
        return False

    def value_names(self) -> list[Any]:
        return [self._fields[i].name for i in self._value_numbers()]

    def for_ranges(self, *bounds: Any) -> Self:
        if len(self.columns) == 1:
            return type(self)([self._fields[self._value_numbers()[0]]])
        if any(np.ndim(each) > 1 for each in bounds):
            raise ValueError("on a frame, starts and stops can have only one dimension")
        return copy.copy(self)

    def describe(self) -> dict[str, Any]:
        name, style, zone = self._fields[0]
        return stored.description(self.library, name, style=style, zone=stored.store_zone(zone))

    def wrap(self, results: list[Result], statistic: Statistic, labels: Labels, axis: Axes) -> Any:
        if len(labels.shape) == 1:
            return self._tabulate(results, statistic, labels)
        if self._is_frame:
            return self._whole_columns(results, statistic)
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
            return value
        return self._zoned(value, self._fields[0])

    def _zoned(self, time: np.datetime64[Any], field: Field) -> Any:
        """The library's scalar for a time in the field's zone."""
        return self._array(Result(np.array([time])), field)[0]

    def _whole_columns(self, results: list[Result], statistic: Statistic) -> Any:
        """One span of each column."""
        one_row = [
            each.map(lambda answers: answers.reshape(-1, 1) if answers.ndim else answers[None])
            for each in results
        ]
        return self._tabulate(one_row, statistic, Labels(()))

    def _kept_keys(self, labels: Labels) -> dict[int, Any]:
        """The columns that pass through to answers which belong to rows."""
        rows = labels.rows
        return {} if rows is None else {i: self._take(part, rows) for i, part in self._keys.items()}

    def _tabulate(self, results: list[Result], statistic: Statistic, labels: Labels) -> Any:
        shape, spans = results[0].values.shape, math.prod(labels.shape)
        if shape == (spans,) and not self._is_frame:
            (field,) = self._fields
            return self._series(self._array(results[0], field), field, labels)
        is_stretched = shape[-1] != spans  # by several k for a single row
        count = math.prod(shape if is_stretched else shape[:-1])
        tables = [each.map(lambda answers: answers.reshape(count, spans)) for each in results]
        kept, layers = self._kept_keys(labels), []
        for layer in range(count):
            arrays = kept | {
                i: self._array(
                    Result(table.values[layer], None if table.gaps is None else table.gaps[layer]),
                    self._fields[i],
                )
                for i, table in zip(self._value_numbers(), tables, strict=True)
            }
            layers.append(dict(sorted(arrays.items())))
        if shape != (spans,):
            titles = layer_labels(statistic, count, 0 if is_stretched else len(labels.shape))
            return self._layered(layers, titles, statistic.name, labels)
        return self._frame(list(layers[0].values()), self._names_of(list(layers[0])), labels)

    def _names_of(self, numbers: list[int]) -> Any:
        return [self._fields[i].name for i in numbers]


def with_nulls(result: Result) -> tuple[Array, Mask | None]:
    """Answers side by side in memory, and where a library that has nulls should put them."""
    column = Column(np.ascontiguousarray(result.values), result.gaps)
    return column.values, column.missing() if column.has_missing() else None


def in_known_unit(values: Array, units: tuple[str, ...]) -> Array:
    """Times in the first of a library's units, unless they are in one already, or are dates."""
    if values.dtype.kind not in "mM" or values.dtype == "M8[D]":
        return values
    unit = np.datetime_data(values.dtype)[0]
    return values.astype(f"{values.dtype.kind}8[{unit if unit in units else units[0]}]", copy=False)


def refuse_type(column: Any, name: str) -> TypeError:
    """The error for a column that holds no values with an exact order."""
    held = column.dtype if hasattr(column, "dtype") else column.type
    return TypeError(
        f"{name} must be numbers or times that one NumPy type holds exactly, not {held}"
    )
