"""A query: the caller's values together with a set of spans, waiting for a statistic."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from ordstat._containers.container import Container
from ordstat._evaluate.evaluator import evaluate
from ordstat._evaluate.gaps import filled, repeated
from ordstat._spans.buckets import BucketSet
from ordstat._spans.span_set import Labels, SpanSet
from ordstat._statistics.outliers import Hampel, split_layers
from ordstat._statistics.statistic import Result, Statistic
from ordstat._values.column import Column
from ordstat._values.missing import MissingPolicy

if TYPE_CHECKING:
    from ordstat._statistics.aggregate import Aggregate


class Answerer(Protocol):
    """A query of any kind: on values in memory, on an index, or on a Dask array."""

    @property
    def labels(self) -> Labels: ...

    def answer(self, statistic: Statistic) -> Any:
        """The answers, as the caller's kind of object."""

    def answer_per_column(self, make: Callable[[Any], Statistic], given: Any, name: str) -> Any:
        """The same for a statistic made from a parameter, of which each column has its own."""

    def aggregate(self, aggregate: Aggregate) -> Any:
        """The same for several statistics."""


class Query(NamedTuple):
    """Spans along an axis of some columns in memory. With `pads`, each has a constant edge."""

    container: Container
    columns: list[Column]
    spans: SpanSet
    policy: MissingPolicy
    axis: int
    threads: int | None
    pads: list[Column] | None = None
    fill_value: Any = None

    @property
    def labels(self) -> Labels:
        return self.spans.labels

    def answer(self, statistic: Statistic) -> Any:
        results = self.results([statistic] * len(self.columns))
        return self.container.wrap(results, statistic, self.spans.labels, self.axis)

    def answer_per_column(self, make: Callable[[Any], Statistic], given: Any, name: str) -> Any:
        asked = list(map(make, self.container.for_each_column(given, name, self.labels, self.axis)))
        return self.container.wrap(self.results(asked), asked[0], self.labels, self.axis)

    def aggregate(self, aggregate: Aggregate) -> Any:
        results = (self.results([each] * len(self.columns)) for each in aggregate.statistics)
        return self.container.wrap_named(aggregate.named(results), self.labels, self.axis)

    def filter(self, test: Hampel) -> list[Any]:
        """The four results of the Hampel filter."""
        layers = [result.values for result in self.results([test] * len(self.columns))]
        fields = zip(*map(split_layers, self.columns, layers), strict=True)
        return [self.container.wrap(list(each), test, self.labels, self.axis) for each in fields]

    def results(self, statistics: list[Statistic]) -> list[Result]:
        """Of one statistic for each column."""
        _, columns, spans, policy, axis, threads, pads, fill_value = self
        results = []
        for i, column in enumerate(columns):
            result = evaluate(
                statistics[i], column, spans, policy, axis, threads, pads[i] if pads else None
            )
            results.append(
                result
                if fill_value is None
                else filled(result, statistics[i], fill_value, column.zone)
            )
        return results


class RowQuery(NamedTuple):
    """Buckets whose answers are repeated for each of their rows."""

    query: Query
    buckets: BucketSet

    @property
    def labels(self) -> Labels:
        return self.query.labels

    def answer(self, statistic: Statistic) -> Any:
        (results,) = self._results([statistic])
        return self.query.container.wrap(results, statistic, self._rows(), self.query.axis)

    def answer_per_column(self, make: Callable[[Any], Statistic], given: Any, name: str) -> Any:
        """A parameter may differ from row to row, and then each row has to be asked."""
        if np.isscalar(given):
            return self.answer(make(given))
        return self.query._replace(spans=self.buckets.for_each_row).answer_per_column(
            make, given, name
        )

    def aggregate(self, aggregate: Aggregate) -> Any:
        named = aggregate.named(self._results(aggregate.statistics))
        return self.query.container.wrap_named(named, self._rows(), self.query.axis)

    def _rows(self) -> Labels:
        return Labels((self.buckets.order.length,), range(self.buckets.order.length))

    def _results(self, statistics: list[Statistic]) -> Iterator[list[Result]]:
        query, buckets = self.query, self.buckets.bucket_of_rows()
        axis = query.axis - query.columns[0].values.ndim  # layers come before the values' own axes
        for statistic in statistics:
            results = query.results([statistic] * len(query.columns))
            yield [
                repeated(result, statistic, buckets, result.values.ndim + axis)
                for result in results
            ]
