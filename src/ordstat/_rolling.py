"""Sliding and expanding windows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

from ordstat._containers import unwrap
from ordstat._containers.container import Container
from ordstat._dask import unwrap_lazily
from ordstat._engines.threads import check_threads
from ordstat._signatures import gives_windows
from ordstat._statistics.outliers import Hampel, split_layers
from ordstat._statistics.rules import NanPolicy, read_rules, refuse_missing
from ordstat._statistics.sheet import Answers
from ordstat._statistics.spans import Layers, Positions, RowSpans, Values
from ordstat._statistics.statistic import Statistic
from ordstat._values.arguments import FAR
from ordstat._values.column import Array, Column, Integers
from ordstat._windows.edges import Edges
from ordstat._windows.options import Closed, Duplicates, Window, is_duration
from ordstat._windows.reading import read_layout
from ordstat._windows.shapes import RowWindow
from ordstat._windows.sweep import Sweep

_EVERYTHING_SO_FAR = (FAR, 0)


class Windows(RowSpans[Values, Positions, Layers]):
    """One window for each row. Nothing is computed until a statistic is called."""

    __slots__ = ("_container", "_sweep")

    def __init__(self, container: Container, sweep: Sweep) -> None:
        self._container = container
        self._sweep = sweep

    def __repr__(self) -> str:
        count = len(self._sweep.layout.answered)
        return f"<{count} ordstat windows: call a statistic, such as .median()>"

    def _holds_own_row(self) -> bool:
        return self._sweep.layout.window.holds_own_row()

    def _answer(self, statistic: Statistic) -> Any:
        return self._wrap(self._each_column(statistic), statistic)

    def _answer_each(self, make: Callable[[Any], Statistic], given: Any, name: str) -> Any:
        asked = list(map(make, self._container.for_each_column(given, name)))
        return self._wrap(list(map(self._sweep.answer, asked, self._container.columns)), asked[0])

    def _each_column(self, statistic: Statistic) -> list[Answers]:
        return [self._sweep.answer(statistic, column) for column in self._container.columns]

    def _filtered(self, test: Hampel) -> list[Any]:
        """The four results of the Hampel filter."""
        found = zip(self._container.columns, self._each_column(test), strict=True)
        fields = zip(*(split_layers(column, each.values) for column, each in found), strict=True)
        return [self._wrap(list(field), test) for field in fields]

    def _wrap(self, answers: list[Answers], statistic: Statistic) -> Any:
        sweep = self._sweep
        return self._container.wrap_windows(answers, statistic, sweep.axis, sweep.layout.answered)


@gives_windows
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
    axis: int | str = -1,
    nan_policy: NanPolicy = "omit",
    threads: int | None = None,
) -> Windows[Array, Integers, Array]:
    """A sliding window for each row, on which any statistic can be called.

    Args:
        values: A list, an array or a container of numbers or times. It is not copied.
        window: The last `window` rows, or `(before, after)` with both ends included. With `by`, a
            length along it, such as 2.5 or "6h": `(t - window, t]`.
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
        groups: Labels, in any order. A window never crosses groups.
        axis: The axis to slide along, or the name of an xarray dimension.
        nan_policy: "omit" missing values, "propagate" them to their windows, or "raise".
        threads: At most so many threads; by default, all the cores that the process may use.

    Cost: O(log^2 w) vector steps for each row. Memory beyond the answers follows the window,
    unless `by` or `groups` have to be sorted.

    >>> rolling([5, 1, 4, 2, 8], 3).median()
    array([nan, nan,  4.,  2.,  4.])
    >>> rolling([5, 1, 4, 2], 2, by=[0, 1, 5, 6]).kth(-1)
    array([5, 5, 4, 4])
    """
    lazy = unwrap_lazily(values, nan_policy)
    container = lazy or unwrap(values, by, groups)
    along = container.axis_number(axis)
    coordinates = None if by is None else container.labels(by, "by", along)
    if coordinates is None and is_duration(window):
        coordinates = container.own_times(along)
        if coordinates is None:
            raise ValueError(
                f"window={window!r} is a duration, so it needs times, and axis={axis!r} has none: "
                "give them as `by`"
            )
    labels = None if groups is None else container.labels(groups, "groups", along)

    def read_sweep(length: int, by: Column | None, groups: Column | None) -> Sweep:
        layout = read_layout(
            length,
            window,
            by=by,
            groups=groups,
            center=center,
            closed=closed,
            duplicates=duplicates,
            edges=edges,
            step=step,
        )
        width = layout.window.width() if isinstance(layout.window, RowWindow) else None
        rules = read_rules(min_count, nan_policy, width)
        sweep = Sweep(layout, along, rules, check_threads(threads))
        if edges == "constant":
            sweep.pad_with(cval, container.columns)
        return sweep

    if lazy:
        from ordstat._dask.windows import LazyWindows

        windows = LazyWindows(lazy, along, read_sweep, coordinates, labels, edges, step)
        return cast("Windows[Array, Integers, Array]", windows)
    sweep = read_sweep(container.columns[0].values.shape[along], coordinates, labels)
    refuse_missing(container.columns, nan_policy)
    return Windows(container, sweep)


@gives_windows
def expanding(
    values: Any,
    *,
    min_count: int = 1,
    step: int = 1,
    groups: Any = None,
    axis: int | str = -1,
    nan_policy: NanPolicy = "omit",
    threads: int | None = None,
) -> Windows[Array, Integers, Array]:
    """For each row, a window of all the rows up to it. The options are those of `rolling`.

    Cost: that of sorting the values about twice.

    >>> expanding([5, 1, 4, 2]).kth(0)
    array([5, 1, 1, 1])
    """
    return rolling(
        values,
        _EVERYTHING_SO_FAR,
        min_count=1 if min_count is None else min_count,
        step=step,
        groups=groups,
        axis=axis,
        nan_policy=nan_policy,
        threads=threads,
    )
