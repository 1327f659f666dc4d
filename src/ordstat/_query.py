"""A query: the caller's values together with a set of spans, waiting for a statistic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from ordstat._containers.container import Container
from ordstat._evaluate.evaluator import evaluate
from ordstat._spans.span_set import Labels, SpanSet
from ordstat._statistics.outliers import Hampel, split_layers
from ordstat._statistics.statistic import Result, Statistic
from ordstat._values.column import Column
from ordstat._values.missing import MissingPolicy


class Answerer(Protocol):
    """A query of any kind: on values in memory, on an index, or on a Dask array."""

    @property
    def labels(self) -> Labels: ...

    def answer(self, statistic: Statistic) -> Any:
        """The answers, as the caller's kind of object."""


class Query:
    """Spans along an axis of some columns in memory. With `pads`, each has a constant edge."""

    __slots__ = ("_axis", "_columns", "_container", "_pads", "_policy", "_spans", "_threads")

    def __init__(
        self,
        container: Container,
        columns: list[Column],
        spans: SpanSet,
        policy: MissingPolicy,
        axis: int,
        threads: int | None,
        pads: list[Column] | None = None,
    ) -> None:
        self._container, self._columns, self._pads = container, columns, pads
        self._spans, self._policy, self._axis = spans, policy, axis
        self._threads = threads

    @property
    def labels(self) -> Labels:
        return self._spans.labels

    def answer(self, statistic: Statistic) -> Any:
        # This is `_each` written out, because a short call would notice its cost.
        spans, axis, pads = self._spans, self._axis, self._pads
        results: list[Result] = []
        for column in self._columns:
            pad = pads[len(results)] if pads else None
            results.append(
                evaluate(statistic, column, spans, self._policy, axis, self._threads, pad)
            )
        return self._container.wrap(results, statistic, spans.labels, axis)

    def answer_per_column(self, make: Callable[[Any], Statistic], given: Any, name: str) -> Any:
        """The same for a statistic made from a parameter, of which each column has its own."""
        asked = list(map(make, self._container.for_each_column(given, name)))
        return self._container.wrap(self._each(asked), asked[0], self.labels, self._axis)

    def filter(self, test: Hampel) -> list[Any]:
        """The four results of the Hampel filter."""
        layers = [result.values for result in self._each([test] * len(self._columns))]
        fields = zip(*map(split_layers, self._columns, layers), strict=True)
        return [self._container.wrap(list(each), test, self.labels, self._axis) for each in fields]

    def _each(self, statistics: list[Statistic]) -> list[Result]:
        pads: Sequence[Column | None] = self._pads or [None] * len(self._columns)
        return [
            evaluate(statistic, column, self._spans, self._policy, self._axis, self._threads, pad)
            for statistic, column, pad in zip(statistics, self._columns, pads, strict=True)
        ]
