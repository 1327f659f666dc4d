"""Sliding and expanding windows."""

from __future__ import annotations

from typing import Any, cast

from ordstat._api.methods import QuerySpans, RowSpans
from ordstat._api.signatures import Layers, Positions, Values, gives_windows
from ordstat._core.column import Array, Integers
from ordstat._core.missing import NanPolicy
from ordstat._inputs.arguments import LAST, axis_or_dim, explains_keywords
from ordstat._query.call import EVERYTHING_SO_FAR, WindowCall
from ordstat._query.query import query_on
from ordstat._spans.span_set import Rows
from ordstat._spans.windows.edges import Edges
from ordstat._spans.windows.options import Closed, Duplicates, Window
from ordstat._statistics.statistic import Statistic


class Windows(QuerySpans[Values, Positions, Layers], RowSpans[Values, Positions, Layers]):
    """One window for each row, from `rolling` or `expanding`; or for each cell, from `local`.

    Nothing is computed until a statistic is called.
    """

    __slots__ = ()

    def _holds_own_row(self) -> bool:
        return self._query.holds_own_row

    def _require_trailing(self, statistic: Statistic) -> None:
        if not self._query.is_trailing:
            raise ValueError(
                f"{statistic.title} counts rows back, so it needs windows of `rolling` that do not "
                "reach ahead of their row; without ago, it gives the position"
            )


def answered_rows(windows: Windows) -> Rows:
    """The positions of the rows that `step` and `edges` leave a window."""
    return cast("Rows", windows._query.labels.rows)  # noqa: SLF001


@gives_windows
@explains_keywords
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
    axis = axis if dim is None else axis_or_dim(axis, dim)
    common = by, groups, weights, axis, min_count, nan_policy, threads, fill_value
    call = WindowCall(*common, window, center, closed, duplicates, edges, cval, step)
    return Windows(query_on(values, call))


@gives_windows
@explains_keywords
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
        EVERYTHING_SO_FAR,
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
