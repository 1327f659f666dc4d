"""Several axes of an array as one, for statistics of whole series."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ordstat._containers.container import Axes, Container
from ordstat._spans.span_set import Labels
from ordstat._statistics.statistic import Named, Result, Statistic
from ordstat._values.column import Array, Column


class Merged(Container):
    """Its one column has those axes as its last. Answers go back through the inner container."""

    def __init__(self, inner: Container, column: Column, axes: tuple[int, ...]) -> None:
        self._inner, self._axes, self._last = inner, axes, range(-len(axes), 0)
        self.is_lazy, self.holds_masks = inner.is_lazy, inner.holds_masks
        self.is_masked = inner.is_masked
        self._sizes = tuple(column.values.shape[axis] for axis in axes)
        super().__init__([inner.for_merging(column, axes).map(self._merge)])

    def _merge(self, array: Array) -> Array:
        array = np.moveaxis(array, self._axes, self._last)
        return array.reshape(*array.shape[: -len(self._axes)], math.prod(self._sizes))

    def _split(self, array: Array) -> Array:
        return np.moveaxis(array.reshape(*array.shape[:-1], *self._sizes), self._last, self._axes)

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
