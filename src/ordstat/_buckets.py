"""One answer for each bucket of rows: groups, bins and whole series."""

from __future__ import annotations

from functools import partial
from typing import Any, TypeAlias, get_args

from ordstat._containers.container import Container
from ordstat._deferred.call import maker
from ordstat._deferred.query import query_on
from ordstat._methods import QuerySpans, RowSpans
from ordstat._query import Answerer, BucketQuery, Query, container_for
from ordstat._signatures import Layers, Positions, Values, gives_buckets
from ordstat._spans.binning import read_binning
from ordstat._spans.bins import BinOptions, Empty, Side, bins_of
from ordstat._spans.buckets import WHOLE_SERIES, BucketSet, groups_of, whole_series
from ordstat._spans.options import Length, is_duration, read_coordinates, read_row_window
from ordstat._statistics.statistic import Statistic
from ordstat._values.arguments import LAST, check_threads, choice, either, flag, integer
from ordstat._values.column import Array, Column, Integers
from ordstat._values.errors import about
from ordstat._values.keys import Key, names_of
from ordstat._values.missing import MissingPolicy, NanPolicy, read_policy
from ordstat._values.reading import refuse_lazy
from ordstat._values.times import with_zone

Axis: TypeAlias = int | str


class Buckets(QuerySpans[Values, Positions, Layers], RowSpans[Values, Positions, Layers]):
    """One span for each group, bin or whole series, from `grouped`, `resample` or `along`.

    The rows are put in order once. Nothing else is computed until a statistic is called.
    """

    __slots__ = ()
    _query: Any

    @property
    def labels(self) -> Any:
        """The keys of the buckets, in the order of their answers: an array, or one for each key.

        Zoned times are `datetime` objects in their zone.

        >>> grouped([5, 1, 4], ["b", "a", "b"]).labels
        array(['a', 'b'], dtype='<U1')
        """
        arrays = tuple(
            x.unit.attach(x.values.copy()) if x.unit else with_zone(x.values.copy(), x.zone)
            for x in label_columns(self)
        )
        return arrays[0] if len(arrays) == 1 else arrays

    def _require_own_row(self, statistic: Statistic) -> None:
        raise ValueError(f"agg has one answer for each bucket; call {statistic.title}() itself")

    def _answer_own_row(self, statistic: Statistic) -> Any:
        if self._settings.get("window") is not None:
            raise ValueError(
                f"{statistic.title} needs one span for each row, and a window makes them overlap"
            )
        return self._query.answer_own_row(statistic)


def label_columns(buckets: Buckets[Any, Any, Any]) -> list[Column]:
    """The labels of each key, with zoned times as NumPy's in UTC."""
    return [key.column() for key in buckets._query.labels.keys or ()]  # noqa: SLF001


@gives_buckets
@maker
def grouped(
    values: Any,
    groups: Any,
    *,
    window: int | tuple[int, int] | None = None,
    center: bool = False,
    per_row: bool = False,
    weights: Any = None,
    min_count: int = 1,
    axis: Axis = LAST,
    dim: Axis | None = None,
    nan_policy: NanPolicy = "omit",
    threads: int | None = None,
) -> Buckets[Array, Integers, Array]:
    """One span for each distinct label, in sorted order.

    Args:
        values: A list, an array or a container of numbers or times. It is not copied.
        groups: A label for each row, or a name; or for several keys, a tuple of arrays or a list
            of names. A row with a missing key is in no group.
        window: With this, a group pools the windows of all its rows, as `rolling` has them.
        center: Put each row in the middle of its window.
        per_row: Give each row its group's answer.
        dim: Another name for `axis`. Its other options are as in `rolling`.

    Cost: O(n) to put the rows in order, and O(1) for each value for a quantile.

    >>> grouped([5, 1, 4, 2], ["b", "a", "b", "a"]).median()
    array([1.5, 4.5])
    >>> grouped([5, 1, 4, 2], ["b", "a", "b", "a"]).rank()
    array([2., 1., 1., 2.])
    """
    if groups is None:
        raise TypeError("groups must be labels or names, not None; `along` takes whole series")
    if flag(center, "center") and window is None:
        raise about(ValueError("center=True needs a window"), "center", "window")
    reach = None if window is None else read_row_window(window, center)
    policy, threads = read_policy(min_count, nan_policy), check_threads(threads)
    given = {"groups": groups, "weights": weights}
    container = container_for(values, given, nan_policy)
    number = container.axis_of_keys(either(axis, dim), given)
    keys = container.read_groups(groups, number)
    buckets = groups_of(container.length(number), keys, reach)
    make = partial(_query, buckets, weights, policy, number, threads, flag(per_row, "per_row"))
    settings = {"window": window} | _settings(container, number, keys, policy)
    return Buckets(query_on(container, buckets.spans.labels, make), settings)


@gives_buckets
@maker
def resample(
    values: Any,
    every: Length,
    *,
    by: Any = None,
    window: Length | None = None,
    groups: Any = None,
    origin: Any = None,
    closed: Side = "left",
    label: Side = "left",
    empty: Empty = "drop",
    weights: Any = None,
    min_count: int = 1,
    axis: Axis = LAST,
    dim: Axis | None = None,
    nan_policy: NanPolicy = "omit",
    threads: int | None = None,
) -> Buckets[Array, Integers, Array]:
    """One span for each bin of rows, times or numbers, sorted by group and then by bin.

    Args:
        values: A list, an array or a container of numbers or times. It is not copied.
        every: A number of rows; or with `by` or the object's own times, a length such as "1min"
            or "1mo". Along zoned times, days and months follow the local calendar.
        by: Times or numbers, in any order. A row whose entry is missing is in no bin.
        window: Make each span this long, and end it where its bin ends.
        groups: Labels or names, as for `grouped`. Each group has its own bins.
        origin: One of the edges: by default 0, or 1 January 1970, or for weeks a Monday.
        closed: The edge that belongs to a bin, "left" or "right".
        label: The edge that labels it.
        empty: "drop" or "keep" the spans that have no rows.
        dim: Another name for `axis`. Its other options are as in `rolling`.

    Cost: O(n) if `by` is in order, and O(1) for each value for a quantile. Empty bins cost
    nothing unless they are kept.

    >>> bins = resample([5, 1, 4, 2], 10, by=[3, 8, 31, 35])
    >>> bins.labels, bins.max()
    (array([ 0, 30]), array([5, 4]))
    """
    counts_rows = not is_duration(every, "every") and by is None
    options = BinOptions(
        window,
        choice(closed, "closed", get_args(Side)),
        choice(label, "label", get_args(Side)),
        choice(empty, "empty", get_args(Empty)),
    )
    policy, threads = read_policy(min_count, nan_policy), check_threads(threads)
    given = {"by": by, "groups": groups, "weights": weights}
    container = container_for(values, given, nan_policy)
    number = container.axis_of_keys(either(axis, dim), given, times=not counts_rows)
    if counts_rows:
        for name, rows in (("every", every), ("window", window), ("origin", origin)):
            if rows is not None:
                integer(rows, name)
    else:
        coordinates = container.read_by(by, every, "every", number)
        refuse_lazy(coordinates.values, "by")
        coordinates = read_coordinates(coordinates, (every, every if window is None else window))
        by = Key(container.name_of_by(by, number), coordinates)
    keys = [] if groups is None else container.read_groups(groups, number)
    binning = partial(read_binning, every=every, window=window, origin=origin, closed=closed)
    buckets = bins_of(container.length(number), by, keys, binning, options)
    make = partial(_query, buckets, weights, policy, number, threads, False)
    settings = {"every": every, "window": window, "by": by and names_of([by])}
    settings |= _settings(container, number, keys, policy)
    return Buckets(query_on(container, buckets.spans.labels, make), settings)


@maker
def along(
    values: Any,
    axis: Axis | tuple[Axis, ...] | None = LAST,
    *,
    weights: Any = None,
    min_count: int = 1,
    dim: Axis | tuple[Axis, ...] | None = None,
    nan_policy: NanPolicy = "omit",
    threads: int | None = None,
) -> Buckets[Any, Any, Any]:
    """Each whole series along an axis, a tuple of axes, or all of them (None), as one span.

    This is the job of `numpy.nanquantile`. Along several axes, a position counts as
    `numpy.ravel` would. `dim` is another name for `axis`; its other options are as in `rolling`.
    Cost: O(1) for each value for a quantile.

    >>> along([[5, 1, 4], [2, np.nan, 8]], axis=1).median()
    array([4., 5.])
    """
    policy, threads = read_policy(min_count, nan_policy), check_threads(threads)
    container, axis = container_for(values, {"weights": weights}, nan_policy), either(axis, dim)
    make = partial(_query_along, weights, policy, axis, threads)
    settings = {"axis": axis, "min_count": policy.min_count}
    return Buckets(query_on(container, WHOLE_SERIES, make), settings)


def _settings(
    container: Container, axis: int, keys: list[Key], policy: MissingPolicy
) -> dict[str, Any]:
    name = container.name_of_axis(axis)
    return {"axis": name, "groups": names_of(keys), "min_count": policy.min_count}


def _query(
    buckets: BucketSet,
    weights: Any,
    policy: MissingPolicy,
    axis: int,
    threads: int | None,
    per_row: bool,
    container: Container,
) -> Answerer:
    columns = container.weighted_columns(weights, (axis,))
    return _answerer(
        Query(container, columns, buckets.spans, policy, axis, threads), buckets, per_row
    )


def _query_along(
    weights: Any, policy: MissingPolicy, axis: Any, threads: int | None, container: Container
) -> Answerer:
    container, columns, number = container.as_series_along(axis, weights)
    buckets = whole_series(columns[0].values.shape[number])
    return _answerer(Query(container, columns, buckets.spans, policy, number, threads), buckets)


def _answerer(query: Query, buckets: BucketSet, per_row: bool = False) -> Answerer:
    if not query.container.is_lazy:
        return BucketQuery(query, buckets, per_row)
    from ordstat._dask.lazy_buckets import LazyBucketQuery

    container, (column,), _, policy, axis, threads, *_ = query
    return LazyBucketQuery(container, column, buckets, policy, axis, threads, per_row=per_row)
