"""What the series and frames of pandas, Polars and Arrow have in common."""

from __future__ import annotations

import math
import reprlib
from datetime import tzinfo
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from ordstat._containers.container import Container, axis_among, is_name, layer_labels
from ordstat._spans.span_set import Labels, Rows
from ordstat._statistics.statistic import Result, Statistic
from ordstat._values import stored
from ordstat._values.column import Array, Column, Mask
from ordstat._values.reading import read_values


class Field(NamedTuple):
    """What answers inherit from a column."""

    name: Any
    style: str = ""
    """Which of its library's ways to store a type it uses, such as "nullable"."""
    zone: tzinfo | None = None


class Tabular(Container):
    """One named column, or several. Subclasses take theirs apart and build new ones."""

    library: ClassVar[str]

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
        cls, frame: Any, parts: list[Any], fields: list[Field], keys: tuple[Any, ...]
    ) -> Self:
        if not parts:
            raise ValueError("values is a frame without columns")
        container = cls(fields, frame)
        container._is_frame = True
        numbers = {container._number_of(key) for key in keys}
        container._keys = {i: part for i, part in enumerate(parts) if i in numbers}
        for key, name in zip(keys, ("by", "groups"), strict=False):
            container.look_up(key, name, 0)  # a misspelt name is the first thing to say
        container.columns = [
            container._read(part, i, f"column {fields[i].name!r}")
            for i, part in enumerate(parts)
            if i not in numbers
        ]
        if not container.columns:
            raise ValueError("values has no column left beside those named by `by` and `groups`")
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

    def _series(self, array: Any, field: Field, rows: Rows | None) -> Any:
        """A series for some of the original's rows, or else for ranges."""
        raise NotImplementedError

    def _frame(self, arrays: list[Any], names: list[Any], rows: Rows | None) -> Any:
        """The same for a frame."""
        raise NotImplementedError

    def _layered(
        self, layers: list[list[Any]], labels: list[Any], name: str, rows: Rows | None
    ) -> Any:
        """One frame for all the layers, each of which has an array for every field."""
        if not self._is_frame:
            return self._frame([array for (array,) in layers], list(map(str, labels)), rows)
        named = [(self._fields[i].name, layer[i]) for i in self._keys for layer in layers[:1]]
        for label, layer in zip(labels, layers, strict=True):
            named += [(f"{self._fields[i].name}_{label}", layer[i]) for i in self._value_numbers()]
        return self._frame([array for _, array in named], [title for title, _ in named], rows)

    def _value_numbers(self) -> list[int]:
        return [i for i in range(len(self._fields)) if i not in self._keys]

    def _number_of(self, key: Any) -> int | None:
        if not self._is_frame or not (is_name(key) or isinstance(key, tuple)):
            return None
        numbers = [i for i, field in enumerate(self._fields) if field.name == key]
        if len(numbers) > 1:
            raise ValueError(f"{len(numbers)} columns are named {key!r}")
        return numbers[0] if numbers else None

    def look_up(self, given: Any, name: str, axis: int) -> Any:
        number = self._number_of(given)
        if number is not None:
            return self._keys[number]
        if self._is_frame and is_name(given):
            names = reprlib.repr([field.name for field in self._fields])
            raise ValueError(f"{name}={given!r} is not one of the columns {names}")
        if self._names_columns(given):
            raise ValueError(
                f"{name}={given!r} is a list of columns, and only one can be named: "
                "give its name alone, or combine several into one column of labels"
            )
        return super().look_up(given, name, axis)

    def _names_columns(self, given: Any) -> bool:
        """Whether this is a list of a frame's columns that cannot be a label for each row."""
        return (
            self._is_frame
            and isinstance(given, list)
            and 0 < len(given) != len(self._original)
            and all(self._number_of(each) is not None for each in given)
        )

    def axis_number(self, axis: Any) -> int:
        if isinstance(axis, str) and axis in ("index", "rows"):
            return 0
        if self._is_frame and axis not in (0, -1):
            raise ValueError(f"axis={axis!r}: a frame rolls down its rows; transpose it first")
        return axis_among(axis, 1)

    def for_each_column(self, given: Any, name: str) -> list[Any]:
        """A frame, or an array of the frame's shape, gives each column its own parameters."""
        names = self._value_names()
        if self._is_frame and isinstance(given, type(self._original)):
            if absent := [each for each in names if each not in self._names_in(given)]:
                raise ValueError(f"{name} is a frame without the column {absent[0]!r}")
            return [given[each] for each in names]
        shape = (len(self.columns[0].values), len(names))
        if self._is_frame and isinstance(given, np.ndarray) and given.shape == shape:
            return list(given.T)
        return super().for_each_column(given, name)

    def _value_names(self) -> list[Any]:
        return [self._fields[i].name for i in self._value_numbers()]

    def for_ranges(self, *bounds: Any) -> Self:
        return type(self)([self._fields[self._value_numbers()[0]]])

    def describe(self) -> dict[str, Any]:
        name, style, zone = self._fields[0]
        return stored.description(self.library, name, style=style, zone=stored.store_zone(zone))

    def wrap(self, results: list[Result], statistic: Statistic, labels: Labels, axis: int) -> Any:
        if len(labels.shape) == 1:
            return self._tabulate(results, statistic, labels.shape[0], labels.rows)
        (result,) = results
        if result.values.ndim == 1 and result.values.dtype.kind == "M" and self._fields[0].zone:
            return self._array(result, self._fields[0])  # NumPy would drop the zone
        return self.wrap_value(result.plain())

    def wrap_value(self, value: Any) -> Any:
        if not isinstance(value, np.datetime64) or self.gives_plain_scalars:
            return value
        return self._zoned(value, self._fields[0])

    def _zoned(self, time: np.datetime64[Any], field: Field) -> Any:
        """The library's scalar for a time in the field's zone."""
        return self._array(Result(np.array([time])), field)[0]

    def _tabulate(
        self, results: list[Result], statistic: Statistic, spans: int, rows: Rows | None
    ) -> Any:
        shape = results[0].values.shape
        if shape == (spans,) and not self._is_frame:
            (field,) = self._fields
            return self._series(self._array(results[0], field), field, rows)
        is_stretched = shape[-1] != spans  # by several k for a single row
        count = math.prod(shape if is_stretched else shape[:-1])
        kept = {i: self._take(part, rows) for i, part in self._keys.items() if rows is not None}
        layers = []
        for layer in range(count):
            arrays = kept | {
                i: self._array(_layer(each, (count, spans), layer), self._fields[i])
                for i, each in zip(self._value_numbers(), results, strict=True)
            }
            layers.append([arrays[i] for i in range(len(self._fields))])
        if shape != (spans,):
            labels = layer_labels(statistic, count, 0 if is_stretched else 1)
            return self._layered(layers, labels, statistic.name, rows)
        return self._frame(layers[0], [field.name for field in self._fields], rows)


def _layer(result: Result, table: tuple[int, int], layer: int) -> Result:
    gaps = None if result.gaps is None else result.gaps.reshape(table)[layer]
    return Result(result.values.reshape(table)[layer], gaps)


def with_nulls(result: Result) -> tuple[Array, Mask | None]:
    """Answers side by side in memory, and where a library that has nulls should put them."""
    column = Column(np.ascontiguousarray(result.values), result.gaps)
    return column.values, column.missing() if column.has_missing() else None


def refuse_type(column: Any, name: str) -> TypeError:
    """The error for a column that holds no values with an exact order."""
    held = column.dtype if hasattr(column, "dtype") else column.type
    return TypeError(
        f"{name} must be numbers or times that one NumPy type holds exactly, not {held}"
    )
