"""Sliding and expanding windows."""

from __future__ import annotations

from functools import partial
from typing import Any, cast

from ordstat._containers.container import Container
from ordstat._deferred.call import maker
from ordstat._deferred.query import FrameQuery
from ordstat._evaluate.gaps import check_fill
from ordstat._methods import QuerySpans, RowSpans
from ordstat._query import Answerer, Query, container_for
from ordstat._signatures import Layers, Positions, Values, gives_windows
from ordstat._spans.edges import Edges, read_pads
from ordstat._spans.groups import group_numbers
from ordstat._spans.options import (
    Closed,
    Duplicates,
    Window,
    WindowOptions,
    is_duration,
    lengths_in,
    read_coordinates,
    read_options,
)
from ordstat._spans.span_set import Rows, SpanSet
from ordstat._spans.time_windows import TimeWindow
from ordstat._spans.unclear import may_be_unclear, require_clear_months
from ordstat._statistics.outliers import Hampel
from ordstat._values.arguments import FAR, LAST, check_threads, either
from ordstat._values.column import Array, Column, Integers
from ordstat._values.keys import Key, names_of
from ordstat._values.missing import NanPolicy, refuse_missing
from ordstat._values.reading import is_lazy
from ordstat._values.words import naming_our_words

_EVERYTHING_SO_FAR = (FAR, 0)


class Windows(QuerySpans[Values, Positions, Layers], RowSpans[Values, Positions, Layers]):
    """One window for each row, from `rolling` or `expanding`.

    Nothing is computed until a statistic is called.
    """

    __slots__ = ("_options",)
    _query: Any

    def __init__(self, query: Answerer, settings: dict[str, Any], options: WindowOptions) -> None:
        self._query, self._settings, self._options = query, settings, options

    def _holds_own_row(self) -> bool:
        return self._options.window.holds_own_row()


def filter_windows(windows: Windows, test: Hampel) -> list[Any]:
    """The four results of the Hampel filter, which is no method of windows."""
    return list(windows._query.filter(test))  # noqa: SLF001


def answered_rows(windows: Windows) -> Rows:
    """The positions of the rows that `step` and `edges` leave a window."""
    return cast("Rows", windows._query.labels.rows)  # noqa: SLF001


@gives_windows
@maker
def rolling(
    values: Any,
    window: Window,
    *,
    by: Any = None,
    center: bool = False,
    closed: Closed = "right",
    duplicates: Duplicates = "together",
    min_count: int | None = None,
    edges: Edges = "shrink",
    cval: Any = 0,
    step: int = 1,
    groups: Any = None,
    weights: Any = None,
    fill_value: Any = None,
    axis: int | str = LAST,
    dim: str | None = None,
    nan_policy: NanPolicy = "omit",
    threads: int | None = None,
) -> Windows[Array, Integers, Array]:
    """A sliding window for each row, on which any statistic can be called.

    Args:
        values: A list, an array or a container of numbers or times. It is not copied.
        window: The last `window` rows, or `(before, after)` with both ends included. With `by`, a
            length along it, such as 2.5, "6h" or "1mo": `(t - window, t]`. Along zoned times,
            days and months follow the local calendar.
        by: Times or numbers, in any order. A row whose entry is missing is in no window.
        center: Put the row in the middle: rows `i - w//2` to `i + (w-1)//2`, or half a length
            to each side.
        closed: Which ends of a window along `by` are included.
        duplicates: Rows with one `by` value share a window ("together"), or a trailing window
            ends at its own row ("arrival").
        min_count: Fewest values for an answer: by default the whole width, or 1 along `by`.
        edges: At the ends, "shrink" the window, give only the "valid" whole ones, or pad as
            SciPy's "reflect", "mirror", "nearest", "wrap" and "constant" do.
        cval: The padding for "constant".
        step: Keep only every step-th answer.
        groups: Labels in any order, or several keys as for `grouped`. No window crosses groups.
        weights: A number for each row or value. Whole numbers are repetitions.
        fill_value: What stands in the gaps, other than those of positions.
        axis: The axis to slide along, or the name of an xarray dimension.
        dim: Another name for `axis`.
        nan_policy: "omit" missing values, "propagate" them to their windows, or "raise".
        threads: At most so many threads; by default, all the cores that the process may use.

    Cost: for each row, its share of sorting a few windows' values, which is O(log^2 w) vector
    steps, or O(1) for an extreme. Memory beyond the answers follows the window, unless there are
    `groups` or `by` has to be sorted.

    >>> rolling([5, 1, 4, 2, 8], 3).median()
    array([nan, nan,  4.,  2.,  4.])
    >>> rolling([5, 1, 4, 2], 2, by=[0, 1, 5, 6]).kth(-1)
    array([5, 5, 4, 4])
    """
    given = {"by": by, "groups": groups, "weights": weights}
    container, times = container_for(values, given, nan_policy), is_duration(window)
    number = container.axis_of_keys(axis if dim is None else either(axis, dim), given, times=times)
    settings: dict[str, Any] = {"window": "expanding" if window is _EVERYTHING_SO_FAR else window}
    if center is True:
        settings["center"] = center
    if by is not None or times:
        coordinates = read_coordinates(container.read_by(by, window, "window", number), window)
        settings["by"] = names_of([Key(container.name_of_by(by, number), coordinates)])
        by = coordinates
    keys = None if groups is None else container.read_groups(groups, number)
    groups = keys and group_numbers(keys)
    options = read_options(
        window, by, center, closed, duplicates, edges, step, min_count, nan_policy
    )
    if by is not None and may_be_unclear(lengths_in(window)):
        by = _vetted(by, window, cast("TimeWindow", options.window))
    if threads is not None:
        threads = check_threads(threads)
    if fill_value is not None:
        check_fill(fill_value)
    settings["axis"], settings["groups"] = container.name_of_axis(number), keys and names_of(keys)
    settings["min_count"] = options.policy.min_count

    rest = weights, number, threads, cval, fill_value
    query: Answerer
    if container.is_lazy:
        from ordstat._dask.lazy_windows import LazyWindowQuery

        query = LazyWindowQuery(container, options, by, groups, *rest)
    else:
        spans = options.bind(container.length(number), by, groups)
        query = (
            FrameQuery(container, spans.labels, partial(_query, spans, options, *rest))
            if container.is_frame
            else _query(spans, options, *rest, container)
        )
    return Windows(query, settings, options)


def _vetted(by: Column, given: Any, window: TimeWindow) -> Column:
    """`by`, unless it makes the window unclear. A lazy one finds that out when it is computed."""
    if not is_lazy(by.values):
        require_clear_months(lengths_in(given), by, window)
        return by
    from ordstat._dask.time_overlap import vetted

    return Column(vetted(by.values, lengths_in(given), window))


def _query(
    spans: SpanSet,
    options: WindowOptions,
    weights: Any,
    axis: int,
    threads: int | None,
    cval: Any,
    fill_value: Any,
    container: Container,
) -> Query:
    columns = container.columns if weights is None else container.weighted_columns(weights, (axis,))
    pads = read_pads(cval, columns) if options.edges == "constant" else None
    if options.policy.nan_policy == "raise":
        for column in columns:
            refuse_missing(column)
    if container.is_frame:
        container.require_no_dates()
    return Query(container, columns, spans, options.policy, axis, threads, pads, fill_value)


@gives_windows
@naming_our_words
def expanding(
    values: Any,
    *,
    min_count: int = 1,
    step: int = 1,
    groups: Any = None,
    weights: Any = None,
    fill_value: Any = None,
    axis: int | str = LAST,
    dim: str | None = None,
    nan_policy: NanPolicy = "omit",
    threads: int | None = None,
) -> Windows[Array, Integers, Array]:
    """For each row, a window of all the rows up to it. The options are those of `rolling`.

    Cost: about that of sorting the values.

    >>> expanding([5, 1, 4, 2]).kth(0)
    array([5, 1, 1, 1])
    """
    return rolling(
        values,
        _EVERYTHING_SO_FAR,
        min_count=1 if min_count is None else min_count,
        step=step,
        groups=groups,
        weights=weights,
        fill_value=fill_value,
        axis=axis,
        dim=dim,
        nan_policy=nan_policy,
        threads=threads,
    )
