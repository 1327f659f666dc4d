"""A query: the caller's values together with a set of spans, waiting for a statistic."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from ordstat._containers.container import Container
from ordstat._evaluate.evaluator import evaluate
from ordstat._evaluate.gaps import filled, repeated
from ordstat._evaluate.threads import run_all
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
        container, columns, spans, policy, axis, threads, pads, fill_value = self
        if len(columns) == 1 and spans.regular and not pads and fill_value is None:
            results = [
                evaluate(statistic, columns[0], spans, policy, axis, threads)
            ]  # a short call
        else:
            (results,) = self.results([statistic])
        return container.wrap(results, statistic, spans.labels, axis)

    def answer_per_column(self, make: Callable[[Any], Statistic], given: Any, name: str) -> Any:
        asked = list(map(make, self.container.for_each_column(given, name, self.labels, self.axis)))
        results = [self._results(i, (statistic,))[0] for i, statistic in enumerate(asked)]
        return self.container.wrap(results, asked[0], self.labels, self.axis)

    def aggregate(self, aggregate: Aggregate) -> Any:
        named = aggregate.named(self.results(aggregate.statistics))
        return self.container.wrap_named(named, self.labels, self.axis)

    def filter(self, test: Hampel) -> list[Any]:
        """The four results of the Hampel filter."""
        layers = [result.values for result in self.results([test])[0]]
        fields = zip(*map(split_layers, self.columns, layers), strict=True)
        return [self.container.wrap(list(each), test, self.labels, self.axis) for each in fields]

    def results(self, statistics: list[Statistic]) -> list[list[Result]]:
        """For each statistic, those of each column."""
        by_column = (self._results(i, statistics) for i in range(len(self.columns)))
        return list(map(list, zip(*by_column, strict=True)))

    def _results(self, number: int, statistics: Sequence[Statistic]) -> list[Result]:
        """Of one column. The statistics share a copy of it, if the spans want one."""
        _, columns, spans, policy, axis, threads, pads, fill_value = self
        as_given, pad = (columns[number], spans), pads[number] if pads else None
        arranged, results = None, []
        for statistic in statistics:
            if statistic.gives == "positions":  # which have to be the caller's
                rows = as_given
            else:
                rows = arranged = arranged or spans.arranged(
                    columns[number], partial(run_all, threads=threads)
                )
            result = evaluate(statistic, *rows, policy, axis, threads, pad)
            results.append(
                result
                if fill_value is None
                else filled(result, statistic, fill_value, rows[0].zone)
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
        query, buckets = self.query, self.buckets.group_of_rows()
        axis = query.axis - query.columns[0].values.ndim  # layers come before the values' own axes
        for statistic, results in zip(statistics, query.results(statistics), strict=True):
            yield [repeated(each, statistic, buckets, each.values.ndim + axis) for each in results]
