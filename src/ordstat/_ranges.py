"""One batch of ranges, with no index to keep."""

from __future__ import annotations

import math
from typing import Any

from ordstat._containers.container import unwrap
from ordstat._methods import QuerySpans
from ordstat._query import Answerer, Query
from ordstat._signatures import Layers, Positions, Values, gives_ranges
from ordstat._spans.intervals import read_intervals
from ordstat._values.arguments import check_threads
from ordstat._values.column import Array, Integers
from ordstat._values.missing import NanPolicy, read_policy
from ordstat._values.reading import is_lazy


class Ranges(QuerySpans[Values, Positions, Layers]):
    """Ranges of a sequence, from `ranges` or an index.

    Nothing is computed until a statistic is called.
    """

    __slots__ = ()

    def __init__(self, query: Answerer) -> None:
        self._query = query

    def __repr__(self) -> str:
        count = math.prod(self._query.labels.shape)
        return f"<{count} ordstat ranges: call a statistic, such as .median()>"


@gives_ranges
def ranges(
    values: Any,
    starts: Any,
    stops: Any,
    *,
    weights: Any = None,
    min_count: int = 1,
    axis: int | str = -1,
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
    lazy = None
    if is_lazy(values):
        from ordstat._dask.container import LazyContainer

        lazy = LazyContainer(values, nan_policy)
        lazy.series("ranges on Dask")
    container = lazy or unwrap(values, {"weights": weights})
    number = container.axis_number(axis)
    columns = container.weighted_columns(weights, (number,))
    policy = read_policy(min_count, nan_policy)
    spans = read_intervals(starts, stops, container.length(number))
    threads = check_threads(threads)
    if lazy:
        from ordstat._dask.lazy_ranges import LazyRangeQuery

        return Ranges(LazyRangeQuery(lazy, (starts, stops), spans, policy))
    return Ranges(
        Query(container.for_ranges(starts, stops), columns, spans, policy, number, threads)
    )
