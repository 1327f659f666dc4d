"""The calls of `grouped`, `resample` and `along` as plain data."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial
from operator import attrgetter
from typing import Any, Self, get_args

from ordstat._containers.container import Container
from ordstat._core.errors import bad_value
from ordstat._inputs.arguments import check_threads, choice, flag, integer, read_policy
from ordstat._inputs.keys import Key, names_of
from ordstat._inputs.reading import refuse_lazy
from ordstat._query.call import Call, Layout, WindowCall
from ordstat._spans.buckets.binning import read_binning
from ordstat._spans.buckets.bins import BinOptions, Empty, Side, bins_of
from ordstat._spans.buckets.bucket_set import BucketSet, groups_of, one_bucket, whole_series
from ordstat._spans.windows.options import is_duration, lengths_in, read_coordinates
from ordstat._spans.windows.window_set import WindowSet
from ordstat._statistics.statistic import Question, is_of_own_row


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
class GroupCall(BucketCall):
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

    @property
    def length(self) -> Any:
        return self.window

    @property
    def lengths(self) -> list[Any]:
        return [] if self.window is None else lengths_in(self.window)

    def with_lengths(self, change: Callable[[Any], Any]) -> Self:
        changed = tuple(map(change, self.lengths)) or (None,)
        return replace(self, window=changed if len(changed) > 1 else changed[0])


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


_FIELDS = attrgetter(*(field.name for field in fields(BucketCall)))
