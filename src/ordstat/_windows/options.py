"""Reads the arguments that shape a window, and refuses combinations that have no meaning."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias, get_args

from ordstat._values.arguments import choice, flag, integer
from ordstat._values.column import DType
from ordstat._values.durations import DURATION_TYPES, Duration, seconds_in
from ordstat._windows.coordinates import length_along
from ordstat._windows.shapes import Reach, RowWindow

Length: TypeAlias = "float | Duration"
Window: TypeAlias = "Length | tuple[Length, Length]"
Closed: TypeAlias = Literal["right", "left", "both", "neither"]
Duplicates: TypeAlias = Literal["together", "arrival"]
_CLOSED, _DUPLICATES = get_args(Closed), get_args(Duplicates)


def is_duration(window: Any) -> bool:
    """Whether a window is given in time. A duration that cannot be read raises."""
    if type(window) is int:
        return False
    lengths = window if _is_pair(window) else [window]
    return bool([seconds_in(length) for length in lengths if isinstance(length, DURATION_TYPES)])


def read_row_window(window: Any, center: bool, closed: str, duplicates: str) -> RowWindow:
    """A window of rows."""
    _check_words(window, center, closed, duplicates)
    for name, value, default in (
        ("closed", closed, "right"),
        ("duplicates", duplicates, "together"),
    ):
        if value != default:
            raise ValueError(
                f"{name}={value!r} applies to windows along `by`; "
                "for rows, window=(before, after) sets both ends"
            )
    if not _is_pair(window):
        width = integer(window, "window", at_least=1)
        return RowWindow(width // 2, (width - 1) // 2) if center else RowWindow(width - 1, 0)
    shape = RowWindow(*(integer(length, "window") for length in window))
    if shape.width() < 1:
        raise ValueError(f"window={window!r} ends before it begins")
    return shape


def read_reach(window: Any, dtype: DType, center: bool, closed: str, duplicates: str) -> Reach:
    """A window along coordinates of the given type."""
    _check_words(window, center, closed, duplicates)
    if _is_pair(window):
        before, after = (length_along(length, dtype) for length in window)
        if before + after < 0:
            raise ValueError(f"window={window!r} ends before it begins")
        reach = Reach(before, after, closed_left=True, closed_right=True)
    else:
        length = length_along(window, dtype)
        if length <= 0:
            raise ValueError(f"window must be above zero, not {window!r}")
        before, after = (length / 2, length / 2) if center else (length, length * 0)
        reach = Reach(before, after, closed in ("left", "both"), closed in ("right", "both"))
    if duplicates == "arrival" and reach.after > 0:
        raise ValueError(
            "duplicates='arrival' ends a window at its row, so it cannot go with center=True "
            f"or a window that looks ahead (window={window!r})"
        )
    return reach._replace(ends_at_row=duplicates == "arrival")


def _is_pair(window: Any) -> bool:
    if not isinstance(window, (tuple, list)):
        return False
    if len(window) != 2:
        raise ValueError(f"window={window!r} must be one length or a pair (before, after)")
    return True


def _check_words(window: Any, center: bool, closed: str, duplicates: str) -> None:
    flag(center, "center")
    choice(closed, "closed", _CLOSED)
    choice(duplicates, "duplicates", _DUPLICATES)
    if _is_pair(window) and (center or closed != "right"):
        clash = "center=True" if center else f"closed={closed!r}"
        raise ValueError(f"{clash} cannot go with window={window!r}, which sets both ends itself")
