"""Series and frames of pandas, Polars and Arrow as columns, and the arguments that name them."""

from __future__ import annotations

import copy
import reprlib
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from ordstat._adapters import adapter_for, library_of
from ordstat._containers.container import Axes, Container, Several, axis_among, is_name, unwrap
from ordstat._containers.stacks import Across, Grid, Stacked, stacks_of
from ordstat._containers.table_writer import Heading, TableWriter
from ordstat._core.column import Array, Column, Integers
from ordstat._core.errors import unmatched
from ordstat._inputs.arguments import DefaultAxis
from ordstat._inputs.reading import read_column, read_values, shown
from ordstat._inputs.weights import weighted
from ordstat._spans.span_set import Labels
from ordstat._statistics.statistic import Named, Result, Statistic
from ordstat._storage import stored
from ordstat._structures.directory import Directory


class Table(Container):
    """A series, or a frame. Its columns go by number, and none is touched before it is needed.

    A library's subclass says how to get at a frame's columns, and has a `writer` for the answers.
    """

    writer: ClassVar[type[TableWriter]]

    def __init__(self, original: Any, heading: Heading | None = None) -> None:
        """Only a series is given its heading. The answers of an index have no original."""
        self.original, self.is_frame = original, heading is None
        self._headings = {} if heading is None else {0: heading}
        self._parent: Table | None = None
        """The frame that these columns were picked from."""
        self.key_columns: dict[int, Any] = {}
        """A frame's columns that label the rows, by number. They pass through to the answers."""
        self._unnamed_keys: set[int | None] = set()
        """Those of them that were given as series. They are values if they alone are picked."""
        self.value_numbers: Sequence[int] = [0]
        """The numbers of the other columns."""

    @classmethod
    def of_series(cls, series: Any, name: Any, dtype: Any) -> Self:
        table = cls(series, cls.heading_of(name, dtype, series))
        table.columns = [table._read(series, 0, "values")]
        return table

    @classmethod
    def of_frame(cls, frame: Any, keys: dict[str, Any]) -> Self:
        """The columns are read later, so a frame that can be changed has to be a shallow copy."""
        table, every = cls(frame), range(frame.shape[1])
        if not every:
            raise ValueError("values is a frame without columns")
        named = [
            (name, key)
            for name, given in keys.items()
            if given is not None
            for key in (table.several(given, len(frame)) if name == "groups" else [given])
        ]
        numbers = {table._number_of(key) for _, key in named}
        given = {table._column_equal_to(key) for name, key in named if name != "weights"}
        if len((numbers | given) - {None}) < len(every):
            table._unnamed_keys, numbers = given - numbers, numbers | given
        chosen = sorted(number for number in numbers if number is not None)
        table.key_columns = dict(zip(chosen, table._columns_at(chosen), strict=True))
        table.value_numbers = (
            [i for i in every if i not in table.key_columns] if table.key_columns else every
        )
        for name, key in named:
            if is_name(key):
                table.look_up(key, name, 0)  # a misspelt name is the first thing to say
        if not table.value_numbers:
            raise ValueError("values has no column left beside those named as keys or weights")
        return table

    @classmethod
    def restored(cls, description: dict[str, Any]) -> Self:
        zone = stored.load_zone(description["zone"])
        return cls(None, Heading(description["name"], description["style"], zone))

    def _names_in(self, frame: Any) -> list[Any]:
        """The names of a frame's columns, in their order."""
        raise NotImplementedError

    def _known_names(self, frame: Any) -> Collection[Any]:
        """The names by which a frame's columns can be picked, in a form that is quick to search."""
        return set(self._names_in(frame))

    def _columns_at(self, numbers: Sequence[int]) -> list[Any]:
        """Some of the frame's columns, as its library has them."""
        raise NotImplementedError

    @staticmethod
    def heading_of(name: Any, dtype: Any, original: Any) -> Heading:
        """That of a column of this type, in a series or a frame."""
        raise NotImplementedError

    def _select(self, names: list[Any]) -> Any:
        return self.original[names]

    def _column_equal_to(self, key: Any) -> int | None:
        """The frame's column that a key is, if it was given as a series and not by its name."""
        return None

    @property
    def types(self) -> list[Any]:
        """The library's type of each of the frame's columns."""
        raise NotImplementedError

    def has_array(self, dtype: Any) -> bool:
        """Whether the library can give several columns of this type as one NumPy array."""
        return False

    def as_array(self, numbers: Sequence[int], *, may_copy: bool) -> Array | None:
        """Columns of such a type as one array, unless that takes a copy which is not allowed."""
        raise NotImplementedError

    @cached_property
    def names(self) -> list[Any]:
        """The names of all the columns."""
        return self._names_in(self.original) if self.is_frame else [self.heading(0).name]

    def value_names(self) -> list[Any]:
        return [self.names[i] for i in self.value_numbers]

    def column_labels(self) -> Any:
        """The names of the columns of values, for a labelled argument to be matched to."""
        return self.value_names()

    def heading(self, number: int) -> Heading:
        if number not in self._headings:
            self._headings[number] = self.heading_of(
                self.names[number], self.types[number], self.original
            )
        return self._headings[number]

    @property
    def gives_plain_scalars(self) -> bool:
        return self.heading(0).zone is None

    @cached_property
    def columns(self) -> list[Column]:  # type: ignore[override]
        return self.read_each(self.value_numbers)

    def read_each(self, numbers: Sequence[int]) -> list[Column]:
        parts = zip(self._columns_at(numbers), numbers, strict=True)
        return [self._read(part, i, f"column {self.names[i]!r}") for part, i in parts]

    def _read(self, part: Any, number: int, name: str) -> Column:
        """One column of values. Times held as objects show their zone only now."""
        column = read_values(part, name)
        if column.zone and not (heading := self.heading(number)).zone:
            self._headings[number] = heading._replace(zone=self.writer.own_zone(column))
        return column

    def stacked(self, weights: Any, *, most_copied: int) -> Container | None:
        if len(self.value_numbers) == 1:
            return None
        if weights is not None:
            weights, *others = self._weights_for_each_column(weights, 0)
            if any(each is not weights for each in others):
                return None
            weights = read_values(weights, "weights")
            if weights.values.shape != (self.length(0),):
                return None
        stacks = stacks_of(self, may_copy=self.length(0) * len(self.value_numbers) <= most_copied)
        if weights is not None:
            stacks = [x._replace(column=weighted(x.column, weights, (0,))) for x in stacks]
        return Stacked(self, stacks)

    def plain_shape(self, axis: Any) -> tuple[int, ...] | None:
        if not isinstance(axis, DefaultAxis):
            return None
        return (len(self.original),) if self.is_frame else self.columns[0].values.shape

    def length(self, axis: int) -> int:
        return len(self.original)

    def pick(self, names: Any) -> Container:
        if not self.is_frame:
            return super().pick(names)
        wanted, known = picked_names(names), self._known_names(self.original)
        for name in wanted:
            if name not in known:
                raise KeyError(f"{name!r} is not one of the columns {reprlib.repr(self.names)}")
        keys = Several(name for name in wanted if self._number_of(name) in self.key_columns)
        if len(keys) == len(wanted):
            keys = Several(x for x in keys if self._number_of(x) not in self._unnamed_keys)
        if len(keys) == len(wanted):
            raise ValueError(f"{names!r} picks no values, beside those named as keys or weights")
        part = self.original[names] if is_one_name(names) else self._select(wanted)
        picked: Any = unwrap(part, {"groups": keys})
        return picked.as_picked(self._parent or self, names)  # type: ignore[no-any-return]

    def as_picked(self, parent: Table, names: Any) -> Self:
        self._parent = parent
        if not self.is_frame:
            self._headings[0] = self.heading(0)._replace(name=names)  # Arrow's columns have none
        return self

    def _weights_for_each_column(self, given: Any, axis: int) -> list[Any]:
        return super()._weights_for_each_column(self.own_weights(given, dimensions=2), axis)

    def own_weights(self, given: Any, dimensions: int) -> Any:
        """The picked columns' weights, from a frame or an array of so many dimensions or more."""
        if self._parent is None:
            return given
        names, own = self._parent.value_names(), self.value_names()
        shape = np.shape(given) if isinstance(given, list | tuple | np.ndarray) else ()
        if len(shape) >= dimensions and shape[-1] == len(names):
            number_of = {name: number for number, name in enumerate(names)}
            numbers = [number_of[name] for name in own]
            return np.asanyarray(given)[..., numbers if self.is_frame else numbers[0]]
        return given[own[0]] if self._parent.is_frame_like(given) and not self.is_frame else given

    def require_no_dates(self) -> None:
        self.require_no_dates_in(self.value_numbers, self.columns)

    def require_no_dates_in(self, numbers: Sequence[int], columns: list[Column]) -> None:
        """`require_no_dates` for columns that have been read. Picked ones are meant as values."""
        if not self._parent and len(columns) > 1:
            pairs = zip(numbers, columns, strict=True)
            require_no_dates({self.names[i]: column.values.dtype for i, column in pairs})

    @cached_property
    def _numbers_by_name(self) -> dict[Any, list[int]]:
        numbers: dict[Any, list[int]] = {}
        for number, name in enumerate(self.names):
            numbers.setdefault(name, []).append(number)
        return numbers

    def _number_of(self, key: Any) -> int | None:
        if not self.is_frame or not (is_name(key) or isinstance(key, tuple)):
            return None
        try:
            numbers = self._numbers_by_name.get(key, ())
        except TypeError:  # a tuple of arrays, which are several keys
            return None
        if len(numbers) > 1:
            raise ValueError(f"{len(numbers)} columns are named {key!r}")
        return numbers[0] if numbers else None

    def has_name(self, given: Any) -> bool:
        return self._number_of(given) is not None

    def leaves_values(self, keys: Any) -> bool:
        return not self.is_frame or any(name not in keys for name in self.names)

    def is_frame_like(self, given: Any) -> bool:
        return self.is_frame and isinstance(given, type(self.original))

    def look_up(self, given: Any, name: str, axis: int | None) -> Any:
        if self._parent:
            return self._parent.look_up(given, name, axis)
        number = self._number_of(given)
        if number is not None:
            return self.key_columns[number]
        if self.is_frame and is_name(given):
            known = reprlib.repr(self.names)
            raise ValueError(f"{name}={given!r} is not one of the columns {known}")
        return super().look_up(given, name, axis)

    def evaluated(self, given: Any) -> Any:
        """A parameter as it is, or the values of an expression on the frame."""
        return given

    def axis_number(self, axis: Any) -> int:
        if isinstance(axis, str) and axis in ("index", "rows"):
            return 0
        if self.is_frame and axis == -1 and not isinstance(axis, DefaultAxis):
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
        names, given = self.value_names(), self.evaluated(given)
        if self.is_frame_like(given) or self._has_own_column(given):
            known = self._known_names(given)
            if absent := [each for each in names if each not in known]:
                raise ValueError(f"{name} is a frame without the column {absent[0]!r}")
            rows = self._rows_by_keys(given, name, labels)
            if rows is not None:
                return [read_column(given[each], name).part(rows) for each in names]
            if matcher := adapter_for(given).matcher:
                given = matcher.matched_to_spans(self, given, name, labels, 0)
            elif labels and not labels.shape and len(given) == 1:  # as `along` itself answers
                return [read_column(given[each], name).part((0, ...)) for each in names]
            return [given[each] for each in names]
        if self.is_frame:
            shape = (*self._answers_shape(labels), len(names))
            if isinstance(given, np.ndarray) and given.shape == shape:
                return list(given.T)
            if isinstance(given, list | tuple) and len(shape) == 1 and np.shape(given) == shape:
                return list(given)
        return super().for_each_column(given, name, labels) * len(names)

    def _has_own_column(self, given: Any) -> bool:
        """Whether this is a frame of the series' library, with a column of the series' name."""
        kind: type = type(given)
        is_frame = library_of(kind) == self.library and hasattr(kind, "columns")
        return is_frame and self.heading(0).name in self._known_names(given)

    def axes_after(self, axis: Axes) -> int:
        return 0

    def _rows_by_keys(self, frame: Any, name: str, labels: Labels | None) -> Integers | None:
        """Each bucket's row in a frame of parameters, if that has the keys among its columns."""
        if labels is None or not labels.keys or not labels.shape[0]:
            return None
        keys, known = labels.key_names(self.value_names()), self._known_names(frame)
        if absent := [key for key in keys if key not in known]:
            others = set(self._names_in(frame)).difference((self._parent or self).value_names())
            if others and not adapter_for(frame).matcher:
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

    def as_series_along(self, axis: Any, weights: Any) -> tuple[Container, int]:
        if isinstance(axis, tuple | list) and len(axis) == 1:
            (axis,) = axis
        if self.is_frame and (axis in (None, 1, "columns") or isinstance(axis, tuple | list)):
            return Across(self).as_series_along(axis, weights)
        return super().as_series_along(axis, weights)

    def axes_of_groups(self, axis: Any, groups: Any) -> Any:
        return axis

    def as_grid(self) -> Container:
        return Grid(self) if self.is_frame else self

    def as_one_series(self) -> Self:
        """For answers that belong to the frame's rows, but to no one of its columns."""
        return type(self)(self.original, self.heading(self.value_numbers[0])._replace(name=None))

    def _without_data(self, *bounds: Any) -> Self:
        if len(self.value_numbers) == 1:
            _ = self.original is None or self.columns  # which may find the zone
            return type(self)(None, self.heading(self.value_numbers[0]))
        if any(np.ndim(each) > 1 for each in bounds):
            raise ValueError("on a frame, starts and stops can have only one dimension")
        return copy.copy(self)

    def describe(self) -> dict[str, Any]:
        name, style, zone = self.heading(0)
        return stored.description(self.library, name, style=style, zone=stored.store_zone(zone))

    def wrap(self, results: list[Result], statistic: Statistic, labels: Labels, axis: Axes) -> Any:
        return self.writer(self, labels).write(results, statistic)

    def wrap_named(self, named: Named, labels: Labels, axis: Axes) -> Any:
        if len(labels.shape) > 1:
            return super().wrap_named(named, labels, axis)
        return self.writer(self, labels).write_named(named)

    def wrap_value(self, value: Any) -> Any:
        return self.writer.scalar(value, self.heading(0))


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
