"""A frame's columns side by side in 2-D arrays, which the evaluator takes in one call each."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from ordstat._adapters import adapter_for, is_quantity, library_of
from ordstat._containers.container import Axes, Container, axis_among, is_name
from ordstat._core.column import Column
from ordstat._inputs.converting import fit
from ordstat._inputs.reading import read_column, read_values
from ordstat._inputs.weights import weighted
from ordstat._spans.span_set import Labels
from ordstat._statistics.statistic import Named, Result, Statistic

if TYPE_CHECKING:
    from ordstat._containers.table import Table


class Stack(NamedTuple):
    """Some columns of a frame, by their rising numbers, as one array of rows by columns."""

    numbers: Sequence[int]
    column: Column


def stacks_of(frame: Table, *, may_copy: bool) -> list[Stack]:
    """All the columns of values, with those of one type side by side where that is possible."""
    stacks = [
        Stack(numbers, Column(array))
        for numbers in _alike_columns(frame)
        if (array := frame.as_array(numbers, may_copy=may_copy)) is not None
    ]
    alike: dict[Any, dict[int, Column]] = {}
    if sum(len(stack.numbers) for stack in stacks) < len(frame.value_numbers):
        rest = sorted(set(frame.value_numbers).difference(*(x.numbers for x in stacks)))
        for i, column in zip(rest, frame.read_each(rest), strict=True):
            kind = column.values.dtype, repr(column.measure), repr(frame.heading(i)[1:])
            alike.setdefault(kind if may_copy else i, {})[i] = column
    stacks += [Stack(list(each), _side_by_side(list(each.values()))) for each in alike.values()]
    return sorted(stacks, key=lambda stack: stack.numbers[0])


def _alike_columns(frame: Table) -> list[Sequence[int]]:
    """The numbers of the columns of each type that the library can give as one array."""
    types = frame.types
    if types.count(types[0]) == len(types):
        return [frame.value_numbers] if frame.has_array(types[0]) else []
    by_type: dict[Any, list[int]] = {}
    for i in frame.value_numbers:
        if frame.has_array(types[i]):
            by_type.setdefault(types[i], []).append(i)
    return list(by_type.values())


class Stacked(Container):
    """For spans down a frame's rows, where all its columns are asked the same."""

    is_frame = True

    def __init__(self, frame: Table, stacks: list[Stack]) -> None:
        super().__init__([stack.column for stack in stacks])
        self._frame, self._numbers = frame, [stack.numbers for stack in stacks]

    def weighted_columns(self, given: Any, axes: tuple[int, ...]) -> list[Column]:
        return self.columns  # which have their weights

    def for_ranges(self, *bounds: Any) -> Container:
        ranges = copy.copy(self)
        ranges._frame = cast("Table", self._frame.for_ranges(*bounds))  # noqa: SLF001
        return ranges

    def require_no_dates(self) -> None:
        self._frame.require_no_dates_in([each[0] for each in self._numbers], self.columns)

    def for_each_column(
        self, given: Any, name: str, labels: Labels | None = None, axis: Axes = 0
    ) -> list[Any]:
        return [given] * len(self.columns)

    def wrap(self, results: list[Result], statistic: Statistic, labels: Labels, axis: Axes) -> Any:
        writer = self._frame.writer(self._frame, labels)
        whole = writer.write_stacks(self._numbers, results, statistic)
        return writer.write(self.by_column(results), statistic) if whole is None else whole

    def wrap_named(self, named: Named, labels: Labels, axis: Axes) -> Any:
        named = {name: (kind, self.by_column(each)) for name, (kind, each) in named.items()}
        return self._frame.wrap_named(named, labels, axis)

    def by_column(self, results: list[Result]) -> list[Result]:
        found = {
            number: by_column.layer(i)
            for numbers, result in zip(self._numbers, results, strict=True)
            for by_column in [result.map(lambda answers: np.moveaxis(answers, -1, 0))]
            for i, number in enumerate(numbers)
        }
        return [found[number] for number in self._frame.value_numbers]


class Across(Container):
    """For statistics across a frame's rows, or of all its values: one stack, of one common type."""

    is_frame = True

    def __init__(self, frame: Table) -> None:
        self._frame = frame
        self._rows = Labels((frame.length(0),), range(frame.length(0)))

    def _is_one_array(self) -> bool:
        return _alike_columns(self._frame) == [self._frame.value_numbers]

    @cached_property
    def _stack(self) -> Stack:
        frame, numbers = self._frame, self._frame.value_numbers
        array = frame.as_array(numbers, may_copy=True) if self._is_one_array() else None
        column = _in_one_type(frame.columns, "values") if array is None else Column(array)
        return Stack(numbers, column)

    def length(self, axis: int) -> int:
        return len(self._frame.value_numbers) if axis else self._frame.length(0)

    def axis_number(self, axis: Any) -> int:
        return axis_among({"index": 0, "rows": 0, "columns": 1}.get(axis, axis), 2)

    def pick(self, names: Any) -> Container:
        return self._frame.pick(names)

    def weighted_columns(self, given: Any, axes: tuple[int, ...]) -> list[Column]:
        """A name or a frame gives each value a weight. A series has one for each column."""
        frame, column = self._frame, self._stack.column
        given = frame.own_weights(given, dimensions=1)
        if (matcher := adapter_for(given).matcher) and not frame.is_frame_like(given):
            names, is_foreign = frame.column_labels(), frame.library != "pandas"
            given = matcher.matched(given, names, "weights", "the columns", is_foreign=is_foreign)
        if is_name(given) or frame.is_frame_like(given):
            each = frame.for_each_column(frame.look_up(given, "weights", 0), "weights")
            given = _in_one_type([read_values(part, "weights") for part in each], "weights")
        return [column if given is None else weighted(column, given, axes)]

    def shape(self) -> tuple[int, ...]:
        return self.length(0), self.length(1)

    def _labels_of_cells(self, labels: Labels | None, axis: Axes) -> Labels | None:
        """If each cell has an answer, the labels of their rows."""
        if labels is None or labels.rows is None:
            return None
        return self._rows._replace(parameter=labels.parameter) if axis else labels

    def for_each_column(
        self, given: Any, name: str, labels: Labels | None = None, axis: Axes = 0
    ) -> list[Any]:
        """For cells, a frame or a series is matched by its labels, and anything else broadcast."""
        kind: type = type(given)
        if (rows := self._labels_of_cells(labels, axis)) is None:
            given, series = self._frame.evaluated(given), self._frame.as_one_series()
            own = self._rows if axis == 1 else labels
            return series.for_each_column(given, name, own) if own and own.shape else [given]
        if not library_of(kind) or is_quantity(given):
            return [given]
        each = self._frame.for_each_column(given, name, rows)
        return [_in_one_type([read_column(part, name) for part in each], name)]

    def wrap(self, results: list[Result], statistic: Statistic, labels: Labels, axis: Axes) -> Any:
        if rows := self._labels_of_cells(labels, axis):
            if self._is_one_array():
                return Stacked(self._frame, [self._stack]).wrap(results, statistic, rows, 0)
            return self._frame.wrap(self._by_column(results[0]), statistic, rows, 0)
        labels = self._rows if axis == 1 else labels
        return self._frame.as_one_series().wrap(results, statistic, labels, 0)

    def wrap_named(self, named: Named, labels: Labels, axis: Axes) -> Any:
        if rows := self._labels_of_cells(labels, axis):
            named = {name: (kind, self._by_column(*each)) for name, (kind, each) in named.items()}
            return self._frame.wrap_named(named, rows, 0)
        labels = self._rows if axis == 1 else labels
        return self._frame.as_one_series().wrap_named(named, labels, 0)

    def _by_column(self, result: Result) -> list[Result]:
        by_column = result.map(lambda answers: np.moveaxis(answers, -1, 0))
        return list(map(by_column.layer, range(self.length(1))))


class Grid(Across):
    """A frame as an array of rows by columns, with an answer for each of its cells."""

    def axis_number(self, axis: Any) -> int:
        if axis == -1:
            raise ValueError(
                "axis=-1 is unclear for a frame: give 0 for its rows, or 1 for its columns"
            )
        return super().axis_number(axis)

    def cropped(self, kept: Sequence[range]) -> Container:
        names = self._frame.value_names()
        if len(kept[1]) == len(names):
            return self
        if not kept[1]:
            raise ValueError(f"no window is whole in a frame of {len(names)} columns")
        return Grid(cast("Table", self._frame.pick(names[kept[1].start : kept[1].stop])))


def _in_one_type(columns: list[Column], name: str) -> Column:
    dtypes = dict.fromkeys(column.values.dtype for column in columns)
    if len({dtype.kind if dtype.kind in "mM" else "" for dtype in dtypes}) > 1:
        raise TypeError(
            f"{name} has columns of {', '.join(map(str, dtypes))}, which have no common order"
        )
    if len({column.zone is None for column in columns}) > 1:
        raise TypeError(f"{name} has columns with and without a time zone, which cannot be mixed")
    dtype, zone = np.result_type(*dtypes), columns[0].zone
    return _side_by_side(
        [each if each.values.dtype == dtype else fit(each, dtype, zone, name) for each in columns]
    )


def _side_by_side(columns: list[Column]) -> Column:
    """Columns of one type as rows by columns. Only a single one is not copied."""
    if len(columns) == 1:
        return columns[0].part((..., None))
    is_masked = any(each.mask is not None and each.mask.any() for each in columns)
    mask = np.array([each.missing() for each in columns]).T if is_masked else None
    return Column(np.array([each.values for each in columns]).T, mask, columns[0].measure)
