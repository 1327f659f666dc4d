"""From the arguments of `rolling` to a layout of windows."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from ordstat._values.arguments import choice, integer
from ordstat._values.column import Column
from ordstat._windows.arrangement import arrange
from ordstat._windows.coordinates import as_coordinates
from ordstat._windows.edges import EDGES, check_padding
from ordstat._windows.layout import Layout
from ordstat._windows.options import is_duration, read_reach, read_row_window
from ordstat._windows.shapes import CoordinateWindow, RowWindow


def read_layout(
    length: int,
    window: Any,
    *,
    by: Column | None,
    groups: Column | None,
    center: bool,
    closed: str,
    duplicates: str,
    edges: str,
    step: int,
) -> Layout:
    """The windows over so many rows."""
    choice(edges, "edges", EDGES)
    step = integer(step, "step", at_least=1)
    require_one_a_row(by, "by", length)
    require_one_a_row(groups, "groups", length)
    if by is None:
        shape = read_row_window(window, center, closed, duplicates)
        check_padding(shape, edges, length)
        if groups is None:
            return _in_order(length, shape, edges, step)
        return Layout(arrange(length, None, groups), shape, edges, step)

    if edges != "shrink":
        raise ValueError(f"edges={edges!r} counts rows, so it cannot go with a window along `by`")
    if is_duration(window) and by.values.dtype.kind == "f" and by.missing().all():
        by = Column(np.full(length, "NaT", "M8[s]"))  # a list with no time in it has no type yet
    by = as_coordinates(by)
    reach = read_reach(window, by.values.dtype, center, closed, duplicates)
    arrangement = arrange(length, by, groups)
    coordinates = by.values[arrangement.source(0, arrangement.placed())]
    return Layout(arrangement, CoordinateWindow.along(coordinates, reach), edges, step)


@lru_cache(maxsize=256)
def _in_order(length: int, window: RowWindow, edges: str, step: int) -> Layout:
    """It holds nothing of the data, so calls on many short series can share it."""
    return Layout(arrange(length), window, edges, step)


def require_one_a_row(labels: Column | None, name: str, length: int) -> None:
    """Refuse `by` or `groups` of the wrong shape."""
    if labels is not None and labels.values.shape != (length,):
        raise ValueError(
            f"{name} must have one entry for each of the {length} rows, "
            f"not the shape {labels.values.shape}"
        )
