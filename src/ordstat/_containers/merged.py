"""Several axes of an array as one, for statistics of whole series."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ordstat._containers.container import Axes, Container
from ordstat._core.column import Array, Column
from ordstat._spans.span_set import Labels
from ordstat._statistics.statistic import Named, Result, Statistic


class Merged(Container):
    """Its one column has those axes as its last. Answers go back through the inner container."""

    def __init__(self, inner: Container, axes: tuple[int, ...]) -> None:
        self._inner, self._axes, self.is_frame = inner, axes, inner.is_frame
        self._sizes = tuple(map(inner.length, axes))

    def length(self, axis: int) -> int:
        return math.prod(self._sizes)

    def pick(self, names: Any) -> Container:
        return self._inner.pick(names)

    def weighted_columns(self, given: Any, axes: tuple[int, ...]) -> list[Column]:
        (column,) = self._inner.weighted_columns(given, self._axes)
        return [self._inner.for_merging(column, self._axes).along_last(self._axes)]

    def _split(self, array: Array) -> Array:
        last = range(-len(self._axes), 0)
        return np.moveaxis(array.reshape(*array.shape[:-1], *self._sizes), last, self._axes)

    def for_each_column(
        self, given: Any, name: str, labels: Labels | None = None, axis: Axes = 0
    ) -> list[Any]:
        return self._inner.for_each_column(given, name, labels, self._axes)

    def wrap(self, results: list[Result], statistic: Statistic, labels: Labels, axis: Axes) -> Any:
        if labels.rows is None:
            return self._inner.wrap(results, statistic, labels, self._axes)
        rows = Labels(self._sizes[:1], range(self._sizes[0]))
        return self._inner.wrap([results[0].map(self._split)], statistic, rows, self._axes[0])

    def wrap_named(self, named: Named, labels: Labels, axis: Axes) -> Any:
        return self._inner.wrap_named(named, labels, self._axes)
