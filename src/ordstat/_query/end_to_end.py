"""One call on many series that lie end to end, with the answers that each would get by itself.

Series i has the rows [offsets[i], offsets[i + 1]). Those offsets serve as the buckets of `along`,
and as the groups of `rolling`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ordstat._containers.container import Container
from ordstat._core.column import Array, Column, Integers, as_ticks
from ordstat._engines.block import to_array
from ordstat._inputs.keys import Key
from ordstat._query.call import Call, Layout, WindowCall
from ordstat._query.query import Backend
from ordstat._spans.buckets.bucket_set import buckets_between
from ordstat._spans.row_order import RowOrder, group_numbers, order_rows
from ordstat._spans.span_set import Labels
from ordstat._statistics.statistic import PerSpan, Result, Statistic


def lay_out_each(call: Call, container: Container, offsets: Integers) -> Layout:
    """The spans of `along` or `rolling` on each of the series."""
    if isinstance(call, WindowCall):
        return _windows_of_each(call, container, offsets)
    buckets = buckets_between(offsets)
    return replace(call.lay_out(container), spans=buckets.spans, buckets=buckets)


def offsets_of_answers(labels: Labels, offsets: Integers) -> Integers:
    """Where the answers of each series begin and end."""
    if labels.rows is None:
        return np.arange(len(offsets))
    is_whole = len(labels.rows) == offsets[-1]
    return offsets if is_whole else np.searchsorted(to_array(labels.rows), offsets)


def _windows_of_each(call: WindowCall, container: Container, offsets: Integers) -> Layout:
    options, axis, by, groups, threads, settings = call.read(container)
    order = _order_within(offsets, by, groups)
    spans = options._replace(step=1).bind_to(order, by)
    if options.step > 1:  # which starts anew in each series
        ends = offsets_of_answers(spans.labels, offsets)
        counted = np.arange(spans.size) - ends[:-1].repeat(np.diff(ends))
        rows = np.asarray(to_array(spans.rows))[counted % min(options.step, order.length) == 0]
        spans = options.bind_to(
            order, by, rows if order.is_as_given else np.sort(order.indices[rows])
        )
    return Layout(container, spans, axis, options.policy, threads, settings)


def _order_within(offsets: Integers, by: Column | None, groups: Column | None) -> RowOrder:
    length = int(offsets[-1])
    if groups is None and (by is None or _rises_within(offsets, by)):
        return RowOrder(length, offsets)
    labels = Column(np.arange(len(offsets) - 1).repeat(np.diff(offsets)))
    if groups is not None:
        labels = group_numbers([Key(None, labels), Key(None, groups)])
    return order_rows(length, by, labels)


def _rises_within(offsets: Integers, by: Column) -> bool:
    """Whether the coordinates are complete, and go back only where a series begins."""
    ticks, falls = as_ticks(by.values), np.zeros(len(by.values) + 1, bool)
    np.less(ticks[1:], ticks[:-1], out=falls[1:-1])
    falls[offsets] = False
    return not falls.any() and not by.has_missing()


class EndToEnd(Backend):
    """Gives another backend's results, with positions that count within each series."""

    def __init__(self, inner: Backend, offsets: Integers, ends: Integers) -> None:
        """`ends` are the offsets of the answers."""
        self._inner, self._offsets, self._ends = inner, offsets, ends
        self.container, self.labels, self.axis = inner.container, inner.labels, inner.axis

    def results(self, statistics: Sequence[Statistic]) -> list[list[Result]]:
        found = self._inner.results(statistics)
        return [list(map(self._within_series, statistics, each)) for each in found]

    def results_per_span(self, question: PerSpan) -> tuple[Statistic, list[Result]]:
        statistic, results = self._inner.results_per_span(question)
        return statistic, [self._within_series(statistic, each) for each in results]

    def derived(
        self, derive: Callable[[Column, Array], Array], results: list[Result]
    ) -> list[Result]:
        return self._inner.derived(derive, results)

    def _within_series(self, statistic: Statistic, result: Result) -> Result:
        if statistic.gives == "positions":
            result.values -= self._offsets[:-1].repeat(np.diff(self._ends))
            np.maximum(result.values, -1, out=result.values)
        return result
