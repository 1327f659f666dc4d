"""The options of `rolling` as one value, which holds no data and can be bound to any rows."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from ordstat._core.column import Column
from ordstat._core.errors import bad_value
from ordstat._core.missing import MissingPolicy
from ordstat._inputs.arguments import choice, flag, integer, read_policy
from ordstat._inputs.reading import is_lazy
from ordstat._spans.coordinates import as_coordinates, in_unit_for, length_along
from ordstat._spans.row_order import RowOrder, order_rows
from ordstat._spans.span_set import Rows
from ordstat._spans.unclear import require_clear_minutes
from ordstat._spans.windows.edges import EDGES, PADDED, PaddedWindows
from ordstat._spans.windows.time_windows import CalendarReach, TimeWindow, TimeWindows
from ordstat._spans.windows.window_set import RowWindow, RowWindows, WindowSet
from ordstat._time.durations import (
    DAY,
    Duration,
    TimeLength,
    is_duration_type,
    read_duration,
    tick_of,
)

Length: TypeAlias = "float | Duration"
Window: TypeAlias = "Length | tuple[Length, Length]"
Closed: TypeAlias = Literal["right", "left", "both", "neither"]
Duplicates: TypeAlias = Literal["together", "arrival"]
_CLOSED, _DUPLICATES = get_args(Closed), get_args(Duplicates)


class WindowOptions(NamedTuple):
    window: RowWindow | TimeWindow
    edges: str
    step: int
    policy: MissingPolicy

    def bind(
        self,
        length: int,
        by: Column | None = None,
        groups: Column | None = None,
        rows: range | None = None,
    ) -> WindowSet:
        """The windows over so many rows. `by` comes from `read_coordinates`.

        If only some `rows` have windows, these stand for what `step` and `edges` would keep.
        """
        return self.bind_to(order_rows(length, by, groups), by, rows)

    def bind_to(self, order: RowOrder, by: Column | None, rows: Rows | None = None) -> WindowSet:
        """The windows over rows whose order is known. `rows` are sorted indices."""
        window = self.window
        indices: Rows = range(order.length) if rows is None else rows
        step = self.step if rows is None else 1
        if isinstance(window, TimeWindow):
            assert by is not None
            return TimeWindows(window, by.values, order, indices, step)
        if self.edges in PADDED:
            return PaddedWindows(window, order, indices, step, self.edges)
        if self.edges == "valid" and rows is None:
            indices = window.uncut_rows(order)
        return RowWindows(window, order, indices, step)


def read_options(
    window: Any,
    by: Column | None,
    center: bool,
    closed: str,
    duplicates: str,
    edges: str,
    step: int,
    min_count: int | None,
    nan_policy: str,
) -> WindowOptions:
    """Check the arguments of `rolling`. Of `by`, only the type and the measure count."""
    choice(edges, "edges", EDGES)
    step = integer(step, "step", at_least=1)
    if by is None:
        rows = read_row_window(window, center, closed, duplicates)
        return WindowOptions(rows, edges, step, read_policy(min_count, nan_policy, rows.width()))
    if edges != "shrink":
        message = f"edges={edges!r} counts rows, so it cannot go with a window along `by`"
        raise bad_value(message, "edges", "by")
    times = read_time_window(window, by, center, closed, duplicates)
    return WindowOptions(times, edges, step, read_policy(min_count, nan_policy))


def is_duration(window: Any, name: str = "window") -> bool:
    """Whether a window is given in time. A duration that cannot be read raises."""
    return type(window) is not int and bool(_durations_in(window, name))


def _durations_in(window: Any, name: str = "window") -> list[TimeLength]:
    return [read_duration(each, name) for each in lengths_in(window) if is_duration_type(each)]


def lengths_in(window: Any) -> list[Any]:
    """The one length of a window, or the two of a pair."""
    return list(window) if _is_pair(window) else [window]


def read_coordinates(by: Column, window: Any) -> Column:
    """`by` as numbers, or as times in a unit of fixed length. A lazy one stays lazy."""
    if is_lazy(by.values):
        dtype = read_coordinates(Column(np.zeros(1, by.values.dtype)), window).values.dtype
        return Column(by.values.astype(dtype))
    if is_duration(window) and by.values.dtype.kind == "f" and by.missing().all():
        return Column(np.full(by.values.shape, "NaT", "M8[s]"))  # a list with no time has no type
    by = as_coordinates(by)
    require_clear_minutes(lengths_in(window), by)
    lengths = _durations_in(window) if by.values.dtype.kind == "M" else []
    if any(each.months or (each.days and by.zone) for each in lengths):
        return in_unit_for(by, [Fraction(DAY if tick_of(by.values.dtype, "by") > 1 else 1)])
    return by


def read_row_window(
    window: Any, center: bool, closed: str = "right", duplicates: str = "together"
) -> RowWindow:
    _check_words(window, center, closed, duplicates)
    for name, value, default in (
        ("closed", closed, "right"),
        ("duplicates", duplicates, "together"),
    ):
        if value != default:
            message = (
                f"{name}={value!r} applies to windows along `by`; "
                "for rows, window=(before, after) sets both ends"
            )
            raise bad_value(message, name, "by")
    if not _is_pair(window):
        width = integer(window, "window", at_least=1)
        return RowWindow.centred(width) if center else RowWindow(width - 1, 0)
    rows = RowWindow(*(integer(length, "window") for length in window))
    if rows.width() < 1:
        raise _reversed(window)
    return rows


def read_time_window(
    window: Any,
    by: Column,
    center: bool,
    closed: str,
    duplicates: str,
) -> TimeWindow:
    """A window along coordinates of this type and measure."""
    _check_words(window, center, closed, duplicates)
    if _is_pair(window):
        before, after = (length_along(each, by) for each in window)
        closed = "both"
    else:
        before, after = length_along(window, by), TimeLength()
        if before.months <= 0 and before.seconds <= 0:
            raise bad_value(f"window must be above zero, not {window!r}", "window")
        if center and before.months % 2:
            message = f"center=True cannot go with window={window!r}: half a month has no length"
            raise bad_value(message, "center")
        if center:
            before = after = before.halved()
    dtype = by.values.dtype
    tick = tick_of(dtype, f"by of type {dtype}") if dtype.kind in "mM" else Fraction(1)
    has_calendar = any(each.months or each.days for each in (before, after))
    times = TimeWindow.closed(before.seconds / tick, after.seconds / tick, closed)._replace(
        ends_at_row=duplicates == "arrival",
        calendar=CalendarReach(before, after, tick, by.zone) if has_calendar else None,
    )
    if sum(times.reach()) < 0:
        raise _reversed(window)
    if times.ends_at_row and times.reach()[1] > 0:
        message = (
            "duplicates='arrival' ends a window at its row, so it cannot go with center=True "
            f"or a window that looks ahead (window={window!r})"
        )
        raise bad_value(message, "duplicates")
    return times


def _reversed(window: Any) -> ValueError:
    return bad_value(f"window={window!r} ends before it begins", "window")


def _is_pair(window: Any) -> bool:
    if not isinstance(window, (tuple, list)):
        return False
    if len(window) != 2:
        message = f"window={window!r} must be one length or a pair (before, after)"
        raise bad_value(message, "window")
    return True


def _check_words(window: Any, center: bool, closed: str, duplicates: str) -> None:
    flag(center, "center")
    choice(closed, "closed", _CLOSED)
    choice(duplicates, "duplicates", _DUPLICATES)
    if _is_pair(window) and (center or closed != "right"):
        name, value = ("center", True) if center else ("closed", closed)
        message = f"{name}={value!r} cannot go with window={window!r}, which sets both ends itself"
        raise bad_value(message, name)
