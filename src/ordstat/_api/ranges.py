"""One batch of ranges, with no index to keep."""

from __future__ import annotations

from typing import Any

from ordstat._api.methods import QuerySpans
from ordstat._api.signatures import Layers, Positions, Values, gives_ranges
from ordstat._core.column import Array, Integers
from ordstat._core.missing import NanPolicy
from ordstat._inputs.arguments import LAST, axis_or_dim, explains_keywords
from ordstat._query.call import RangeCall
from ordstat._query.query import query_on


class Ranges(QuerySpans[Values, Positions, Layers]):
    """Ranges of a sequence, from `ranges` or an index.

    Nothing is computed until a statistic is called.
    """

    __slots__ = ()


@gives_ranges
@explains_keywords
def ranges(
    values: Any,
    starts: Any,
    stops: Any,
    *,
    weights: Any = None,
    min_count: int = 1,
    fill_value: Any = None,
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
    common = None, None, weights, axis_or_dim(axis, dim), min_count, nan_policy, threads
    return Ranges(query_on(values, RangeCall(*common, fill_value, starts, stops)))
