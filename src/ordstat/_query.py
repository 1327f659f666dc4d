"""A query: the caller's values together with a set of spans, waiting for a statistic."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from ordstat._containers.container import Container, unwrap
from ordstat._evaluate.evaluator import evaluate
from ordstat._evaluate.gaps import filled, repeated
from ordstat._evaluate.threads import run_all
from ordstat._spans.buckets import BucketSet
from ordstat._spans.span_set import Labels, SpanSet
from ordstat._statistics.outliers import Hampel, split_layers
from ordstat._statistics.statistic import Result, Statistic
from ordstat._values.column import Column, Integers
from ordstat._values.missing import MissingPolicy
from ordstat._values.reading import is_lazy, read_values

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


def container_for(values: Any, keys: dict[str, Any], nan_policy: str) -> Container:
    """As `unwrap`, for a call that also takes a Dask array."""
    if type(values) is np.ndarray:  # the shortest way for the commonest
        return Container([read_values(values)])
    if not is_lazy(values):
        return unwrap(values, keys)
    from ordstat._dask.container import LazyContainer

    return LazyContainer(values, nan_policy)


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
    positions: Integers | None = None
    """Where each row lies among the caller's, if these are only some of them."""

    def changed(self, change: Callable[[Query], Query]) -> Query:
        """Queries that hold another one pass this on to it."""
        return change(self)

    @property
    def labels(self) -> Labels:
        return self.spans.labels

    def answer(self, statistic: Statistic) -> Any:
        container, columns, spans, policy, axis, threads, pads, fill_value, positions = self
        is_short = len(columns) == 1 and spans.regular
        if is_short and not pads and fill_value is None and positions is None:
            results = [evaluate(statistic, columns[0], spans, policy, axis, threads)]
        else:
            (results,) = self.results([statistic])
        return container.wrap(results, statistic, spans.labels, axis)

    def answer_per_column(self, make: Callable[[Any], Statistic], given: Any, name: str) -> Any:
        asked = list(map(make, self.container.for_each_column(given, name, self.labels, self.axis)))
        results = [self._results(i, (statistic,))[0] for i, statistic in enumerate(asked)]
        return self.container.wrap(
            results, asked[0], self.labels._replace(parameter=given), self.axis
        )

    def aggregate(self, aggregate: Aggregate) -> Any:
        named = aggregate.named(self.results(aggregate.statistics))
        return self.container.wrap_named(named, self.labels, self.axis)

    def filter(self, test: Hampel) -> list[Any]:
        """The four results of the Hampel filter."""
        tests = enumerate(test.for_unit(column.unit) for column in self.columns)
        layers = [self._results(i, (each,))[0].values for i, each in tests]
        fields = zip(*map(split_layers, self.columns, layers), strict=True)
        return [
            self.container.wrap(list(each), kind, self.labels, self.axis)
            for each, kind in zip(fields, test.fields(), strict=True)
        ]

    def results(self, statistics: list[Statistic]) -> list[list[Result]]:
        """For each statistic, those of each column."""
        by_column = (self._results(i, statistics) for i in range(len(self.columns)))
        return list(map(list, zip(*by_column, strict=True)))

    def _results(self, number: int, statistics: Sequence[Statistic]) -> list[Result]:
        """Of one column. The statistics share a copy of it, if the spans want one."""
        _, columns, spans, policy, axis, threads, pads, fill_value, positions = self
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
            if positions is not None and statistic.gives == "positions":
                result.values = np.append(positions, np.int64(-1))[result.values]
            results.append(filled(result, statistic, fill_value, rows[0].measure))
        return results


class BucketQuery(NamedTuple):
    """With `per_row`, the answer of each bucket is repeated for each of its rows."""

    query: Query
    buckets: BucketSet
    per_row: bool

    @property
    def labels(self) -> Labels:
        return self.query.labels

    def changed(self, change: Callable[[Query], Query]) -> BucketQuery:
        return self._replace(query=change(self.query))

    def answer(self, statistic: Statistic) -> Any:
        if not self.per_row:
            return self.query.answer(statistic)
        (results,) = self._results([statistic])
        return self.query.container.wrap(results, statistic, self._rows(), self.query.axis)

    def answer_per_column(self, make: Callable[[Any], Statistic], given: Any, name: str) -> Any:
        """A parameter may differ from row to row, and then each row has to be asked."""
        if self.per_row and np.isscalar(given):
            return self.answer(make(given))
        query = self._for_each_row() if self.per_row else self.query
        return query.answer_per_column(make, given, name)

    def answer_own_row(self, statistic: Statistic) -> Any:
        return self._for_each_row().answer(statistic)

    def aggregate(self, aggregate: Aggregate) -> Any:
        if not self.per_row:
            return self.query.aggregate(aggregate)
        named = aggregate.named(self._results(aggregate.statistics))
        return self.query.container.wrap_named(named, self._rows(), self.query.axis)

    def _for_each_row(self) -> Query:
        return self.query._replace(spans=self.buckets.for_each_row)

    def _rows(self) -> Labels:
        return Labels((self.buckets.order.length,), range(self.buckets.order.length))

    def _results(self, statistics: list[Statistic]) -> Iterator[list[Result]]:
        query, buckets = self.query, self.buckets.bucket_of_rows()
        axis = query.axis - query.columns[0].values.ndim  # layers come before the values' own axes
        for statistic, results in zip(statistics, query.results(statistics), strict=True):
            yield [repeated(each, statistic, buckets, each.values.ndim + axis) for each in results]
