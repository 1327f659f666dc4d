"""Several axes of an array as one, for statistics of whole series and of the regions of a map."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ordstat._containers.container import Axes, Container, name_of
from ordstat._core.column import Array, Column
from ordstat._inputs.keys import Key
from ordstat._inputs.reading import is_lazy, read_column, refuse_lazy
from ordstat._spans.span_set import Labels
from ordstat._statistics.statistic import Named, Result, Statistic


class Merged(Container):
    """Those axes take the place of the first of them. Answers go back through the inner one."""

    def __init__(self, inner: Container, axes: tuple[int, ...]) -> None:
        self._inner, self._axes, self.is_frame = inner, axes, inner.is_frame
        self._sizes, self._shape = tuple(map(inner.length, axes)), inner.shape()
        self.axis = min(axes)
        self._rows = Labels(self._shape[:1], range(self._shape[0]))
        """The labels of answers that have the shape of the values."""

    def length(self, axis: int) -> int:
        return math.prod(self._sizes)

    def name_of_axis(self, axis: int) -> Any:
        return tuple(map(self._inner.name_of_axis, self._axes))

    def pick(self, names: Any) -> Container:
        return self._inner.pick(names)

    def read_groups(self, given: Any, axis: int) -> list[Key]:
        keys = []
        for each in self._inner.several(given, self._sizes[0]):
            labels = self._inner.look_up(each, "groups", None)
            refuse_lazy(labels, "groups")
            column = read_column(self._inner.along_axes(labels, "groups", self._axes), "groups")
            shape = column.values.shape
            if len(shape) != len(self._sizes) or not _stretches(shape, self._sizes):
                raise ValueError(
                    f"groups must have a label for each cell of the axes {self.name_of_axis(0)}, "
                    f"and so the shape {self._sizes}, not {shape}"
                )
            column = column.map(lambda array: np.broadcast_to(array, self._sizes).flatten())
            keys.append(Key(name_of(labels, each), column))
        return keys

    def weighted_columns(self, given: Any, axes: tuple[int, ...]) -> list[Column]:
        (column,) = self._inner.weighted_columns(given, self._axes)
        return [self._merged(self._inner.for_merging(column, self._axes))]

    def _merged(self, column: Column) -> Column:
        """A column whose last axes are those of the values."""
        layers = column.values.ndim - len(self._shape)
        column = column.along_last(tuple(layers + axis for axis in self._axes))
        if layers + self.axis == column.values.ndim - 1:
            return column
        return column.map(lambda array: np.moveaxis(array, -1, layers + self.axis))

    def _split(self, array: Array) -> Array:
        """Undoes `_merged`."""
        array = np.moveaxis(array, self.axis + len(self._axes) - len(self._shape) - 1, -1)
        last, own = range(-len(self._axes), 0), [axis - len(self._shape) for axis in self._axes]
        return np.moveaxis(array.reshape(*array.shape[:-1], *self._sizes), last, own)

    def for_each_column(
        self, given: Any, name: str, labels: Labels | None = None, axis: Axes = 0
    ) -> list[Any]:
        if labels is None or labels.rows is None:
            return self._inner.for_each_column(given, name, labels, self._axes)
        (own,) = self._inner.for_each_column(given, name, self._rows, 0)
        if not np.ndim(own.values if isinstance(own, Column) else own):
            return [own]
        column = Column(getattr(own, "data", own)) if is_lazy(own) else read_column(own, name)
        shape = np.broadcast_shapes(column.values.shape, self._shape)
        merged = self._merged(column.map(lambda array: np.broadcast_to(array, shape)))
        return [merged.values if is_lazy(own) else merged]

    def wrap(self, results: list[Result], statistic: Statistic, labels: Labels, axis: Axes) -> Any:
        if labels.rows is None:
            return self._inner.wrap(results, statistic, labels, self._axes)
        rows = self._rows._replace(parameter=labels.parameter)
        return self._inner.wrap([results[0].map(self._split)], statistic, rows, 0)

    def wrap_named(self, named: Named, labels: Labels, axis: Axes) -> Any:
        if labels.rows is None:
            return self._inner.wrap_named(named, labels, self._axes)
        split = {name: (kind, [each[0].map(self._split)]) for name, (kind, each) in named.items()}
        return self._inner.wrap_named(split, self._rows, 0)


def _stretches(shape: tuple[int, ...], full: tuple[int, ...]) -> bool:
    return all(size in (1, whole) for size, whole in zip(shape, full, strict=True))
