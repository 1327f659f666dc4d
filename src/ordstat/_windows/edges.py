"""What a window of rows finds beyond the ends of its group."""

from __future__ import annotations

from typing import Literal, TypeAlias, get_args

import numpy as np

from ordstat._engines.batch import Bounds, spelled_out
from ordstat._engines.cut import PAD, concatenated_ranges
from ordstat._values.column import Integers
from ordstat._windows.arrangement import Arrangement, Rows
from ordstat._windows.shapes import RowWindow

Edges: TypeAlias = Literal["shrink", "valid", "reflect", "mirror", "nearest", "wrap", "constant"]
EDGES = get_args(Edges)

MAX_PADDING = 20_000_000
"""How far a padded window may reach beyond twice the data's length. Padding takes real memory."""


def is_padded(edges: str) -> bool:
    return edges not in ("shrink", "valid")


def check_padding(window: RowWindow, edges: str, length: int) -> None:
    """Refuse a padded window that is out of all proportion to the data."""
    reach, limit = max(window.width(), *map(abs, window)), 2 * length + MAX_PADDING
    if is_padded(edges) and reach > limit:
        raise ValueError(
            f"with edges={edges!r}, a window on {length:,} rows can reach at most {limit:,} rows, "
            f"not {reach:,}; edges='shrink' has no such limit"
        )


def fold(places: Integers, sizes: Integers | int, edges: str) -> Integers:
    """Places outside [0, size) mapped into it, as SciPy's modes do; PAD for a constant."""
    if edges == "constant":
        return np.where((places >= 0) & (places < sizes), places, PAD)
    if edges == "nearest":
        return np.clip(places, 0, sizes - 1)
    if edges == "wrap":
        return places % sizes
    repeats_end = edges == "reflect"  # c b a | a b c, where mirror has c b | a b c
    period = np.maximum(2 * sizes - (0 if repeats_end else 2), 1)
    places = places % period
    return np.where(places < sizes, places, period - places - repeats_end)


def padded(
    arrangement: Arrangement, rows: Rows, window: RowWindow, edges: str
) -> tuple[Integers, Bounds]:
    """The caller's positions under these rows' whole windows, padding included, and the windows."""
    places = np.asarray(spelled_out(rows))
    lows, highs = (np.broadcast_to(limit, len(places)) for limit in arrangement.limits(rows))
    heads = np.flatnonzero(np.diff(lows, prepend=-1))  # the first of the rows in each group
    members = np.diff(heads, append=len(places))
    lengths = places[heads + members - 1] - places[heads] + window.width()
    extended, begins = concatenated_ranges(places[heads] - lows[heads] - window.before, lengths)

    inside = fold(extended, np.repeat((highs - lows)[heads], lengths), edges)
    source = inside + np.repeat(lows[heads], lengths)
    if arrangement.order is not None:
        source = arrangement.order[source]
    source[inside == PAD] = PAD
    starts = places + np.repeat(begins - places[heads], members)
    return source, Bounds(starts, starts + window.width(), len(starts), starts + window.before)
