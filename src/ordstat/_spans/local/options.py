"""The arguments of `local` that say which cells a window has."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np

from ordstat._core.column import Mask
from ordstat._core.errors import bad_type, bad_value
from ordstat._inputs.arguments import choice, integer
from ordstat._inputs.reading import read_column, shown
from ordstat._spans.local.windows import LocalAxis, LocalWindows
from ordstat._spans.windows.edges import EDGES
from ordstat._spans.windows.window_set import RowWindow


def read_footprint(given: Any, axes: int) -> Mask:
    """A copy of a footprint for so many axes, as booleans."""
    column = read_column(given, "footprint")
    values = column.values
    if values.dtype.kind not in "biuf" or column.has_missing() or (values != (values != 0)).any():
        message = f"footprint must hold only True and False, or 1 and 0, not {shown(column)}"
        raise bad_type(message, "footprint")
    if values.ndim != axes:
        raise bad_value(
            f"footprint has the shape {values.shape}, and the windows lie along {axes} axes: "
            "give it a dimension for each, or choose its axes with `axis`",
            "footprint",
        )
    if not values.any():
        raise bad_value("footprint has no cell that is True", "footprint")
    return values.astype(bool)


def is_sequence(given: Any) -> bool:
    return not isinstance(given, int | str | Mapping | Set) and bool(np.iterable(given))


def one_for_each(given: Any, name: str, axes: int) -> list[Any]:
    """An argument that is one for all the chosen axes, or a sequence of one for each."""
    if not is_sequence(given):
        return [given] * axes
    each = list(given)
    if len(each) != axes:
        raise bad_value(
            f"{name}={reprlib.repr(given)} must have one entry for each of the {axes} axes that "
            "the windows lie along; `axis` chooses those",
            name,
        )
    return each


def read_widths(size: Any, axes: int) -> list[int]:
    size = list(size) if is_sequence(size) else size
    if isinstance(size, list) and any(map(is_sequence, size)):
        raise bad_type("size must be widths; give a window's shape as footprint=...", "size")
    return [integer(each, "size", at_least=1) for each in one_for_each(size, "size", axes)]


def read_edges(edges: Any, axes: int) -> list[str]:
    return [choice(each, "edges", EDGES) for each in one_for_each(edges, "edges", axes)]


def windows_on(
    shape: tuple[int, ...],
    axes: Sequence[int],
    windows: Sequence[RowWindow],
    edges: Sequence[str],
    footprint: Mask | None,
) -> LocalWindows:
    """The windows on an array. The other arguments follow the order of the chosen `axes`."""
    is_box = footprint is None or bool(footprint.all())
    every = list(map(LocalAxis.unchosen, shape))
    for axis, window, word in zip(axes, windows, edges, strict=True):
        if is_box and word in ("shrink", "valid"):  # no more than this can matter
            window = window.within(max(0, shape[axis] - (word == "shrink")))
        every[axis] = LocalAxis.whole(shape[axis], window, word)
    if footprint is not None and not is_box:
        widths = [axis.window.width() for axis in every]
        footprint = np.ascontiguousarray(footprint.transpose(np.argsort(axes))).reshape(widths)
    found = LocalWindows(every, None if is_box else footprint)
    if math.prod(shape):
        found.require_limits()
    return found
