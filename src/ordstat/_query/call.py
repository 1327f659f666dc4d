"""A public call as plain data, without its values, and the spans that it comes to on some rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple, Self, cast, get_args

import numpy as np

from ordstat._adapters import matched_together
from ordstat._containers.container import Container, Several
from ordstat._core.column import Column
from ordstat._core.errors import bad_value
from ordstat._core.missing import MissingPolicy
from ordstat._evaluate.gaps import read_fill
from ordstat._inputs.arguments import FAR, check_threads, choice, flag, integer, read_policy
from ordstat._inputs.keys import Key, names_of
from ordstat._inputs.reading import is_lazy, refuse_lazy
from ordstat._spans.buckets.binning import read_binning
from ordstat._spans.buckets.bins import BinOptions, Empty, Side, bins_of
from ordstat._spans.buckets.bucket_set import BucketSet, groups_of, one_bucket, whole_series
from ordstat._spans.ranges.intervals import read_intervals
from ordstat._spans.row_order import group_numbers
from ordstat._spans.span_set import SpanSet
from ordstat._spans.unclear import may_be_unclear, require_clear_months
from ordstat._spans.windows.options import (
    WindowOptions,
    is_duration,
    lengths_in,
    read_coordinates,
    read_options,
)
from ordstat._spans.windows.time_windows import TimeWindow
from ordstat._spans.windows.window_set import WindowSet
from ordstat._statistics.statistic import Question, is_of_own_row

EVERYTHING_SO_FAR = (FAR, 0)
"""The window of `expanding`."""


@dataclass(slots=True)
class Layout:
    """A checked call, with its spans on a container's rows. No value has been read yet."""

    container: Container
    spans: SpanSet
    axis: int
    policy: MissingPolicy
    threads: int | None
    settings: dict[str, Any]
    """The arguments that say what the spans are, for `repr`."""
    holds_own_row: bool = False
    """Whether each row lies in one span that is its own, so that it has a rank there."""
    buckets: BucketSet | None = None
    bounds: tuple[Any, ...] | None = None
    """For ranges, their starts and stops as they were given, which may label the answers."""
    is_trailing: bool = False
    """Whether the spans are windows that reach no further than their row."""


@dataclass(slots=True)
class Call:
    """The arguments that all spans take, as the caller gave them. Each kind adds its own."""

    name: ClassVar[str]
    """The public function's name, for messages."""
    by: Any
    groups: Any
    weights: Any
    axis: Any
    min_count: int | None
    nan_policy: str
    threads: int | None
    fill_value: Any

    def __post_init__(self) -> None:
        if self.fill_value is not None:  # which keeps short calls short
            self.fill_value = read_fill(self.fill_value)

    def lay_out(self, container: Container) -> Layout:
        """Checks the arguments, reads the keys, and finds the spans on the container's rows."""
        raise NotImplementedError

    def plain_arguments(self) -> tuple[Any, ...] | None:
        """Its fields in order, if they hold no data, and its spans follow from a shape alone."""
        return None

    def lay_out_picked(self, layout: Layout, names: Any) -> Layout:
        """The layout for some of a frame's columns. The rows are not put in order again."""
        return replace(layout, container=layout.container.pick(names))

    def answers_rows(self, question: Question) -> bool:
        """Whether each answer belongs to a row, and not to a bucket or a range."""
        return False

    @property
    def length(self) -> Any:
        """`every` for bins, `window` for windows, and otherwise None."""
        return None

    @property
    def lengths(self) -> list[Any]:
        """The lengths of its bins and its windows, where those may be durations."""
        return []

    def with_lengths(self, change: Callable[[Any], Any]) -> Self:
        """With each of its `lengths` changed."""
        return self

    def column_arguments(self) -> dict[str, Any]:
        """The arguments that may name a frame's columns."""
        return {"by": self.by, "groups": self.groups, "weights": self.weights}

    def with_keys(self, change: Callable[[Any, str], Any]) -> Self:
        """With `by`, `weights` and each key of `groups` changed, given itself and that name."""
        changed: dict[str, Any] = {
            name: Several(change(each, name) for each in given)
            if isinstance(given, Several)
            else change(given, name)
            for name, given in self.column_arguments().items()
            if given is not None
        }
        return replace(self, **changed) if changed else self

    def each_key(self) -> list[Any]:
        """`by`, each key of `groups`, and `weights`, where they are given."""
        groups = self.groups if isinstance(self.groups, Several) else [self.groups]
        return [key for key in (self.by, *groups, self.weights) if key is not None]

    def with_several_keys(self, is_name: Callable[[Any], bool]) -> Self:
        """With `groups` marked as several keys, if it is a list of distinct names, or of columns.

        Any other list is one label for each row. `Container.several` decides this from the number
        of rows too, which a lazy object does not know.
        """
        if not isinstance(self.groups, list | tuple):
            return self
        names = [each for each in self.groups if each is None or np.isscalar(each)]
        are_names = len(set(names)) == len(names) and any(map(is_name, names))
        is_several = are_names or len(names) < len(self.groups)
        return replace(self, groups=Several(self.groups)) if is_several else self


class _WithWindow(Call):
    """A call whose lengths are those of its `window`: one, a pair, or none."""

    __slots__ = ()
    window: Any

    @property
    def length(self) -> Any:
        return self.window

    @property
    def lengths(self) -> list[Any]:
        return [] if self.window is None else lengths_in(self.window)

    def with_lengths(self, change: Callable[[Any], Any]) -> Self:
        changed = tuple(map(change, self.lengths)) or (None,)
        return replace(self, window=changed if len(changed) > 1 else changed[0])  # type: ignore[call-arg]


class CheckedWindows(NamedTuple):
    """A call of `rolling` once it is checked and its keys are read, before the rows are ordered."""

    options: WindowOptions
    axis: int
    by: Column | None
    groups: Column | None
    threads: int | None
    settings: dict[str, Any]


@dataclass(slots=True)
class WindowCall(_WithWindow):
    name = "rolling"
    window: Any
    center: bool
    closed: str
    duplicates: str
    edges: str
    cval: Any
    step: int

    def lay_out(self, container: Container) -> Layout:
        options, axis, by, groups, threads, settings = self.read(container)
        spans = options.bind(container.length(axis), by, groups)
        own, trails = options.window.holds_own_row(), options.window.is_trailing()
        return Layout(
            container, spans, axis, options.policy, threads, settings, own, is_trailing=trails
        )

    def plain_arguments(self) -> tuple[Any, ...] | None:
        window = self.window  # a cache tells 1 from 1.0 and True, but not within a pair
        is_rows = type(window) is int or (type(window) is tuple and {*map(type, window)} == {int})
        has_data = not (self.by is self.groups is self.weights is self.fill_value is None)
        return _WINDOW_FIELDS(self) if is_rows and not has_data and type(self.cval) is int else None

    def read(self, container: Container) -> CheckedWindows:
        """The first half of `lay_out`. A Dask array orders its rows only inside its tasks."""
        window, by, times = self.window, None, is_duration(self.window)
        axis = container.axis_of_keys(self.axis, self.column_arguments(), times=times)
        settings: dict[str, Any] = {
            "window": "expanding" if window is EVERYTHING_SO_FAR else window
        }
        if self.center is True:
            settings["center"] = True
        if self.by is not None or times:
            by = read_coordinates(container.read_by(self.by, window, "window", axis), window)
            settings["by"] = names_of([Key(container.name_of_by(self.by, axis), by)])
        keys = None if self.groups is None else container.read_groups(self.groups, axis)
        shape = self.center, self.closed, self.duplicates, self.edges, self.step
        options = read_options(window, by, *shape, self.min_count, self.nan_policy)
        if by is not None and may_be_unclear(self.lengths) and not is_lazy(by.values):
            require_clear_months(self.lengths, by, cast("TimeWindow", options.window))
        settings["axis"], settings["groups"] = container.name_of_axis(axis), keys and names_of(keys)
        settings["min_count"] = options.policy.min_count
        groups = group_numbers(keys) if keys else None
        return CheckedWindows(options, axis, by, groups, check_threads(self.threads), settings)

    def answers_rows(self, question: Question) -> bool:
        return True


@dataclass(slots=True)
class BucketCall(Call):
    per_row: bool

    def answers_rows(self, question: Question) -> bool:
        return bool(self.per_row) or is_of_own_row(question)

    def _layout(
        self, container: Container, buckets: BucketSet, axis: int, settings: dict[str, Any]
    ) -> Layout:
        policy, threads = read_policy(self.min_count, self.nan_policy), check_threads(self.threads)
        settings["min_count"], own = policy.min_count, settings.get("window") is None
        if flag(self.per_row, "per_row"):
            settings["per_row"] = True
        return Layout(container, buckets.spans, axis, policy, threads, settings, own, buckets)


@dataclass(slots=True)
class GroupCall(BucketCall, _WithWindow):
    name = "grouped"
    window: Any
    center: bool

    def lay_out(self, container: Container) -> Layout:
        if self.groups is None:
            raise TypeError("groups must be labels or names, not None; `along` takes whole series")
        if flag(self.center, "center") and self.window is None:
            raise bad_value("center=True needs a window", "center", "window")
        if self.by is not None and self.window is None:
            raise bad_value("by needs a window to lie along it; `resample` makes bins", "by")
        axes = container.axes_of_groups(self.axis, self.groups)
        if isinstance(axes, tuple | list) and len(axes) == 1:
            (axes,) = axes
        if axes is not None and not isinstance(axes, tuple | list):
            axis = container.axis_of_keys(axes, self.column_arguments())
        elif self.window is None:
            container, axis = container.as_series_along(axes, self.weights)
        else:
            raise bad_value(f"a window lies along one axis, and the groups along {axes}", "window")
        windows = None if self.window is None else self._windows(container, axis)
        keys = container.read_groups(self.groups, axis)
        buckets = groups_of(container.length(axis), keys, windows)
        name = container.name_of_axis(axis)
        settings = {"window": self.window, "axis": name, "groups": names_of(keys)}
        return self._layout(container, buckets, axis, settings)

    def _windows(self, container: Container, axis: int) -> WindowSet:
        """Those that `rolling` would give the rows, without groups."""
        common = self.by, None, None, axis, 1, "omit", None, None
        call = WindowCall(*common, self.window, self.center, "right", "together", "shrink", 0, 1)
        options, _, by, *_ = call.read(container)
        if by is not None:
            refuse_lazy(by.values, "by")
        return options.bind(container.length(axis), by)

    def lay_out_picked(self, layout: Layout, names: Any) -> Layout:
        if isinstance(axes := layout.settings["axis"], tuple):
            raise ValueError(f"the groups lie along {axes}: pick {names!r} from the frame instead")
        return Call.lay_out_picked(self, layout, names)


@dataclass(slots=True)
class BinCall(BucketCall):
    name = "resample"
    every: Any
    window: Any
    origin: Any
    closed: str
    label: str
    empty: str

    @property
    def counts_rows(self) -> bool:
        return not is_duration(self.every, "every") and self.by is None

    def lay_out(self, container: Container) -> Layout:
        every, window, origin, by = self.every, self.window, self.origin, None
        options = BinOptions(
            window,
            choice(self.closed, "closed", get_args(Side)),
            choice(self.label, "label", get_args(Side)),
            choice(self.empty, "empty", get_args(Empty)),
            flag(self.per_row, "per_row"),
        )
        axis = container.axis_of_keys(
            self.axis, self.column_arguments(), times=not self.counts_rows
        )
        if self.counts_rows:
            for name, rows in (("every", every), ("window", window), ("origin", origin)):
                if rows is not None:
                    integer(rows, name)
        else:
            times = container.read_by(self.by, every, "every", axis)
            refuse_lazy(times.values, "by")
            times = read_coordinates(times, (every, every if window is None else window))
            by = Key(container.name_of_by(self.by, axis), times)
        keys = [] if self.groups is None else container.read_groups(self.groups, axis)
        read = partial(read_binning, every=every, window=window, origin=origin, closed=self.closed)
        buckets = bins_of(container.length(axis), by, keys, read, options)
        settings = {"every": every, "window": window, "by": by and names_of([by])}
        settings |= {"axis": container.name_of_axis(axis), "groups": names_of(keys)}
        return self._layout(container, buckets, axis, settings)

    @property
    def length(self) -> Any:
        return self.every

    @property
    def lengths(self) -> list[Any]:
        return [self.every] if self.window is None else [self.every, self.window]

    def with_lengths(self, change: Callable[[Any], Any]) -> Self:
        return replace(self, every=change(self.every), window=change(self.window))


class AlongCall(BucketCall):
    name = "along"
    __slots__ = ()

    def lay_out(self, container: Container) -> Layout:
        container, axis = container.as_series_along(self.axis, self.weights)
        buckets = (one_bucket if flag(self.per_row, "per_row") else whole_series)(
            container.length(axis)
        )
        return self._layout(container, buckets, axis, {"axis": self.axis})

    def plain_arguments(self) -> tuple[Any, ...] | None:
        has_data = not (self.weights is self.fill_value is None and self.per_row is False)
        return _FIELDS(self) if isinstance(self.axis, int) and not has_data else None

    def lay_out_picked(self, layout: Layout, names: Any) -> Layout:
        """A series across a frame is as long as it has columns."""
        return self.lay_out(layout.container.pick(names))


@dataclass(slots=True)
class RangeCall(Call):
    name = "ranges"
    starts: Any
    stops: Any

    def lay_out(self, container: Container) -> Layout:
        axis = container.axis_of_keys(self.axis, self.column_arguments())
        policy, threads = read_policy(self.min_count, self.nan_policy), check_threads(self.threads)
        starts, stops = matched_together(starts=self.starts, stops=self.stops)
        spans = read_intervals(starts, stops, container.length(axis))
        settings = settings_of_ranges(spans, container.name_of_axis(axis), policy)
        return Layout(container, spans, axis, policy, threads, settings, bounds=(starts, stops))


def settings_of_ranges(spans: SpanSet, axis: Any, policy: MissingPolicy) -> dict[str, Any]:
    return {"shape": spans.labels.shape, "axis": axis, "min_count": policy.min_count}


_WINDOW_FIELDS = attrgetter(*(field.name for field in fields(WindowCall)))
_FIELDS = attrgetter(*(field.name for field in fields(BucketCall)))
