"""Series and frames of pandas, Polars and Arrow as columns, and the arguments that name them."""

from __future__ import annotations

import copy
import reprlib
from datetime import tzinfo
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from ordstat._containers.container import Axes, Container, Several, axis_among, is_name, unwrap
from ordstat._containers.labelled import is_labelled, unmatched
from ordstat._spans.directory import Directory
from ordstat._spans.span_set import Labels
from ordstat._values import stored
from ordstat._values.arguments import Unnamed
from ordstat._values.column import Column, Integers
from ordstat._values.foreign import library_of
from ordstat._values.reading import read_column, read_values, shown


class Field(NamedTuple):
    """What answers inherit from a column."""

    name: Any
    style: str = ""
    """Which of its library's ways to store a type it uses, such as "nullable"."""
    zone: tzinfo | None = None


class NamedColumns(Container):
    """One named column, or several."""

    def __init__(self, fields: list[Field], original: Any = None) -> None:
        self._fields = fields
        self._original = original
        self._parts: list[Any] = []
        """A frame's columns, as its library has them."""
        self._whole: NamedColumns | None = None
        """The frame that these columns were picked from."""
        self._keys: dict[int, Any] = {}
        """A frame's columns that label the rows, by number. They pass through to the answers."""
        self._unnamed_keys: set[int | None] = set()
        """Those of them that were given as series. They are values if they alone are picked."""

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
        container.is_frame, container._parts = True, parts
        named = [
            (name, key)
            for name, given in keys.items()
            for key in (container.several(given, len(frame)) if name == "groups" else [given])
        ]
        numbers = {container._number_of(key) for _, key in named}
        given = {container._column_equal_to(key) for name, key in named if name != "weights"}
        if len((numbers | given) - {None}) < len(parts):
            container._unnamed_keys, numbers = given - numbers, numbers | given
        container._keys = {i: part for i, part in enumerate(parts) if i in numbers}
        for name, key in named:
            if is_name(key):
                container.look_up(key, name, 0)  # a misspelt name is the first thing to say
        if not container.value_names():
            raise ValueError("values has no column left beside those named as keys or weights")
        return container

    @classmethod
    def restored(cls, description: dict[str, Any]) -> Self:
        zone = stored.load_zone(description["zone"])
        return cls([Field(description["name"], description["style"], zone)])

    @cached_property
    def columns(self) -> list[Column]:  # type: ignore[override]
        return [
            self._read(part, i, f"column {self._fields[i].name!r}")
            for i, part in enumerate(self._parts)
            if i not in self._keys
        ]

    def length(self, axis: int) -> int:
        return len(self._original)

    def pick(self, names: Any) -> Container:
        wanted = picked_names(names)
        for name in wanted:
            if name not in self._names_in(self._original):
                raise KeyError(f"{name!r} is not one of the columns {self._listed()}")
        keys = Several(name for name in wanted if self._number_of(name) in self._keys)
        if len(keys) == len(wanted):
            keys = Several(x for x in keys if self._number_of(x) not in self._unnamed_keys)
        if len(keys) == len(wanted):
            raise ValueError(f"{names!r} picks no values, beside those named as keys or weights")
        part = self._original[names] if is_one_name(names) else self._select(wanted)
        picked: Any = unwrap(part, {"groups": keys})
        return picked.as_picked(self._whole or self, names)  # type: ignore[no-any-return]

    def as_picked(self, whole: NamedColumns, names: Any) -> Self:
        self._whole = whole
        if not self.is_frame:
            self._fields[0] = self._fields[0]._replace(name=names)  # Arrow's columns have none
        return self

    def _select(self, names: list[Any]) -> Any:
        return self._original[names]

    def _listed(self) -> str:
        return reprlib.repr([field.name for field in self._fields])

    def weighted_columns(self, given: Any, axes: tuple[int, ...]) -> list[Column]:
        return super().weighted_columns(self.own_weights(given, dimensions=2), axes)

    def own_weights(self, given: Any, dimensions: int) -> Any:
        """Those of the picked columns, from a frame or an array of so many dimensions or more."""
        if self._whole is None:
            return given
        names, own = self._whole.value_names(), self.value_names()
        shape = np.shape(given) if isinstance(given, list | tuple | np.ndarray) else ()
        if len(shape) >= dimensions and shape[-1] == len(names):
            numbers = list(map(names.index, own))
            return np.asanyarray(given)[..., numbers if self.is_frame else numbers[0]]
        return given[own[0]] if self._whole.is_frame_like(given) and not self.is_frame else given

    def require_no_dates(self) -> None:
        if not self._whole:
            types = (column.values.dtype for column in self.columns)
            require_no_dates(dict(zip(self.value_names(), types, strict=True)))

    def _read(self, part: Any, number: int, name: str) -> Column:
        """One column of values. Times held as objects show their zone only now."""
        column = read_values(part, name)
        field = self._fields[number]
        self._fields[number] = field._replace(zone=field.zone or self._own_zone(column))
        return column

    def _own_zone(self, column: Column) -> tzinfo | None:
        """The column's zone, as the library would hold it."""
        return column.zone

    def _names_in(self, frame: Any) -> Any:
        """The names of a frame's columns."""
        return frame.columns

    def _value_numbers(self) -> list[int]:
        return [i for i in range(len(self._fields)) if i not in self._keys]

    def _number_of(self, key: Any) -> int | None:
        if not self.is_frame or not (is_name(key) or isinstance(key, tuple)):
            return None
        numbers = [i for i, field in enumerate(self._fields) if field.name == key]
        if len(numbers) > 1:
            raise ValueError(f"{len(numbers)} columns are named {key!r}")
        return numbers[0] if numbers else None

    def _column_equal_to(self, key: Any) -> int | None:
        """The frame's column that a key is, if it was given as a series and not by its name."""
        return None

    def has_name(self, given: Any) -> bool:
        return self._number_of(given) is not None

    def leaves_values(self, keys: Any) -> bool:
        return not self.is_frame or any(field.name not in keys for field in self._fields)

    def is_frame_like(self, given: Any) -> bool:
        return self.is_frame and isinstance(given, type(self._original))

    def look_up(self, given: Any, name: str, axis: int | None) -> Any:
        if self._whole:
            return self._whole.look_up(given, name, axis)
        number = self._number_of(given)
        if number is not None:
            return self._keys[number]
        if self.is_frame and is_name(given):
            raise ValueError(f"{name}={given!r} is not one of the columns {self._listed()}")
        return super().look_up(given, name, axis)

    def worked_out(self, given: Any) -> Any:
        """A parameter as it is, or the values of an expression on the frame."""
        return given

    def axis_number(self, axis: Any) -> int:
        if isinstance(axis, str) and axis in ("index", "rows"):
            return 0
        if self.is_frame and axis == -1 and not isinstance(axis, Unnamed):
            raise ValueError(
                "axis=-1 is unclear for a frame, whose last axis lies across its columns: give "
                "axis=0 or none to go down the rows, or for `along` axis=1 to go across"
            )
        if self.is_frame and axis not in (0, -1, -2):
            raise ValueError(f"axis={axis!r}: a frame rolls down its rows; transpose it first")
        return 0 if self.is_frame and axis == -2 else axis_among(axis, 1)

    def for_each_column(
        self, given: Any, name: str, labels: Labels | None = None, axis: Axes = 0
    ) -> list[Any]:
        """A frame, or an array of the answers' shape, gives each column its own parameters."""
        names, given = self.value_names(), self.worked_out(given)
        if self.is_frame_like(given) or self._has_own_column(given):
            if absent := [each for each in names if each not in self._names_in(given)]:
                raise ValueError(f"{name} is a frame without the column {absent[0]!r}")
            rows = self._rows_by_keys(given, name, labels)
            if rows is not None:
                return [read_column(given[each], name).part(rows) for each in names]
            if is_labelled(given):
                given = self._along_spans(given, name, labels, 0)
            elif labels and not labels.shape and len(given) == 1:  # as `along` itself answers
                return [read_column(given[each], name).part((0, ...)) for each in names]
            return [given[each] for each in names]
        if self.is_frame:
            shape = (*self._answers_shape(labels), len(names))
            if isinstance(given, np.ndarray) and given.shape == shape:
                return list(given.T)
            if isinstance(given, list | tuple) and len(shape) == 1 and np.shape(given) == shape:
                return list(given)
        return super().for_each_column(given, name, labels)

    def _has_own_column(self, given: Any) -> bool:
        """Whether this is a frame of the series' library, with a column of the series' name."""
        kind: type = type(given)
        is_frame = library_of(kind) == self.library and hasattr(kind, "columns")
        return is_frame and self._fields[0].name in self._names_in(given)

    def _axes_after(self, axis: Axes) -> int:
        return 0

    def _rows_by_keys(self, frame: Any, name: str, labels: Labels | None) -> Integers | None:
        """Each bucket's row in a frame of parameters, if that has the keys among its columns."""
        if labels is None or not labels.keys or not labels.shape[0]:
            return None
        keys = labels.key_names(self.value_names())
        if absent := [key for key in keys if key not in self._names_in(frame)]:
            values = (self._whole or self).value_names()
            if not is_labelled(frame) and any(x not in values for x in self._names_in(frame)):
                raise ValueError(
                    f"{name} is a frame with other keys than the buckets, and lacks {absent[0]!r}: "
                    "name its key columns as theirs, or drop them to match by position"
                )
            return None
        directory = Directory(Column(np.empty(0)), [key.column() for key in labels.keys])
        buckets = directory.find(tuple(frame[key] for key in keys))
        counts = np.bincount(buckets[buckets >= 0], minlength=labels.shape[0])
        if (counts != 1).any():
            bucket = np.flatnonzero(counts != 1)[:1]
            label = " and ".join(shown(key.take(bucket).column()) for key in labels.keys)
            cause = f"it has {counts[bucket[0]]} rows for the keys {label}"
            raise unmatched(name, "the buckets", cause)
        return np.argsort(buckets)[len(buckets) - len(counts) :]

    def _answers_shape(self, labels: Labels | None) -> tuple[int, ...]:
        return (self.length(0),) if labels is None or labels.rows is not None else labels.shape

    def column_labels(self) -> Any:
        """The names of the columns of values, as a pandas index."""
        import pandas as pd  # only a labelled argument asks, so it is loaded

        return pd.Index(self.value_names())

    def value_names(self) -> list[Any]:
        return [self._fields[i].name for i in self._value_numbers()]

    def _without_data(self, *bounds: Any) -> Self:
        if len(self.columns) == 1:
            return type(self)([self._fields[self._value_numbers()[0]]])
        if any(np.ndim(each) > 1 for each in bounds):
            raise ValueError("on a frame, starts and stops can have only one dimension")
        return copy.copy(self)

    def describe(self) -> dict[str, Any]:
        name, style, zone = self._fields[0]
        return stored.description(self.library, name, style=style, zone=stored.store_zone(zone))


def require_no_dates(types: dict[Any, Any]) -> None:
    """Refuse to roll columns of these names and types, if some are dates and others numbers."""
    dates = [name for name, dtype in types.items() if dtype.kind == "M"]
    if dates and any(dtype.kind not in "mM" for dtype in types.values()):
        raise ValueError(
            f"the column {dates[0]!r} holds times, which may label the rows or be values like the "
            "numbers beside them: pick the columns to roll, as in rolling(...)[['a', 'b']], "
            f"or give by={dates[0]!r} with a duration"
        )


def is_one_name(names: Any) -> bool:
    """Whether this picks one column. A tuple is a name, as in pandas."""
    return isinstance(names, str | tuple) or not np.iterable(names)


def picked_names(names: Any) -> list[Any]:
    return [names] if is_one_name(names) else list(names)
