"""One batch of ranges, with no index to keep."""

from __future__ import annotations

from functools import partial
from typing import Any

from ordstat._containers.container import Container
from ordstat._containers.labelled import matched_together
from ordstat._deferred.call import maker
from ordstat._deferred.query import query_on
from ordstat._methods import QuerySpans
from ordstat._query import Answerer, Query, container_for
from ordstat._signatures import Layers, Positions, Values, gives_ranges
from ordstat._spans.intervals import Intervals, read_intervals
from ordstat._values.arguments import LAST, check_threads, either
from ordstat._values.column import Array, Integers
from ordstat._values.missing import MissingPolicy, NanPolicy, read_policy


class Ranges(QuerySpans[Values, Positions, Layers]):
    """Ranges of a sequence, from `ranges` or an index.

    Nothing is computed until a statistic is called.
    """

    __slots__ = ()

    def __init__(self, query: Answerer, policy: MissingPolicy, axis: Any = 0) -> None:
        shape = query.labels.shape
        super().__init__(query, {"shape": shape, "axis": axis, "min_count": policy.min_count})


@gives_ranges
@maker
def ranges(
    values: Any,
    starts: Any,
    stops: Any,
    *,
    weights: Any = None,
    min_count: int = 1,
    axis: int | str = LAST,
    dim: str | None = None,
    nan_policy: NanPolicy = "omit",
    threads: int | None = None,
) -> Ranges[Array, Integers, Array]:
    """The half-open ranges `[starts[i], stops[i])`, on which any statistic can be called.

    The shape of the bounds takes the place of `axis` in the answers.
    Each call takes the cheapest way: it reads a few short ranges directly, slides through bounds
    that only advance, and builds an index for the rest or for many `k`, `q` or limits at once.
    To ask often, keep an `Index`.
    Bounds that are reversed or outside the data are refused. The options are those of `rolling`.
    Cost: at most O(n log n) for the call, and O(log n) for each range.

    >>> ranges([9, 2, 7, 4, 5], [0, 3, 1], [5, 4, 3]).median()
    array([5. , 4. , 4.5])
    """
    container = container_for(values, {"weights": weights}, nan_policy)
    number = container.axis_of_keys(either(axis, dim), {"weights": weights})
    policy = read_policy(min_count, nan_policy)
    starts, stops = matched_together(starts=starts, stops=stops)
    spans = read_intervals(starts, stops, container.length(number))
    make = partial(_query, spans, (starts, stops), weights, policy, number, check_threads(threads))
    return Ranges(query_on(container, spans.labels, make), policy, container.name_of_axis(number))


def _query(
    spans: Intervals,
    bounds: tuple[Any, Any],
    weights: Any,
    policy: MissingPolicy,
    axis: int,
    threads: int | None,
    container: Container,
) -> Answerer:
    if container.is_lazy:
        from ordstat._dask.lazy_ranges import LazyRangeQuery

        return LazyRangeQuery(container.for_ranges(*bounds), spans, weights, policy)
    columns = container.weighted_columns(weights, (axis,))
    return Query(container.for_ranges(*bounds), columns, spans, policy, axis, threads)
