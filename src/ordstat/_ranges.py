"""One batch of ranges, with no index to keep."""

from __future__ import annotations

from functools import partial
from typing import Any

from ordstat._containers import unwrap
from ordstat._containers.container import Container
from ordstat._dask import unwrap_lazily
from ordstat._engines.threads import check_threads
from ordstat._intervals.bounds import RangeList, read_ranges
from ordstat._intervals.searching import answer_once
from ordstat._intervals.spans import Ranges
from ordstat._signatures import gives_ranges
from ordstat._statistics.rules import NanPolicy
from ordstat._statistics.statistic import Statistic
from ordstat._values.column import Array, Column, Integers


@gives_ranges
def ranges(
    values: Any,
    starts: Any,
    stops: Any,
    *,
    min_count: int = 1,
    nan_policy: NanPolicy = "omit",
    threads: int | None = None,
) -> Ranges[Array, Integers, Array]:
    """The half-open ranges `[starts[i], stops[i])`, on which any statistic can be called.

    Each call takes the cheapest way: it reads a few short ranges directly, slides through bounds
    that only advance, and otherwise builds an index. To ask often, keep an `Index`.
    Bounds that are reversed or outside the data are refused. The options are those of `rolling`.
    Cost: at most O(n log n) for the call, and O(log n) for each range.

    >>> ranges([9, 2, 7, 4, 5], [0, 3, 1], [5, 4, 3]).median()
    array([5. , 4. , 4.5])
    """
    lazy = unwrap_lazily(values, nan_policy)
    container = lazy or unwrap(values)
    column = container.series("ranges")
    wanted = read_ranges(starts, stops, len(column.values), min_count, nan_policy)
    threads = check_threads(threads)
    if lazy:
        from ordstat._dask.ranges import answer_lazily

        return Ranges(partial(answer_lazily, lazy, (starts, stops)), wanted)
    return Ranges(partial(_ask, column, container.for_ranges(starts, stops), threads), wanted)


def _ask(
    column: Column,
    container: Container,
    threads: int | None,
    statistic: Statistic,
    wanted: RangeList,
) -> Any:
    answers = answer_once(statistic, column, wanted, threads)
    return container.wrap_ranges(answers, statistic, wanted.shape)
