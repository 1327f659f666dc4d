"""How windows of several dimensions are cut into tiles. This sees sizes, and no values."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal, TypeAlias

from ordstat._engines.tuning import Tuning

Method: TypeAlias = Literal["fold", "network", "walk", "bisection"]
"""The kernel in cpp/local/ that a tile is shaped for."""

_ROW_BYTES = 256
"""Starting a row costs about as much as working on so many bytes more."""
_WALKED_COLUMNS = 16
"""A walk takes so many windows of a row in one vector."""
_SHORT_RANKS = 30_000
"""In a tile of up to about so many cells, ranks take 16 bits."""
_LARGE_TILE = 1 << 24


def method_for(cells: int, box: int, sizes: Tuning) -> Method:
    """The quickest way to select in windows of so many cells, within a box of so many."""
    if cells <= sizes.network_cells:
        return "network"
    # About the nanoseconds for each window, beside ranking. The fewer ranks are members, the
    # longer is a walk.
    walk = 0.6 * box / math.sqrt(cells)
    bisection = cells * (0.35 if 4 * box <= _SHORT_RANKS else 1.1)
    return "bisection" if cells < box and bisection < walk else "walk"


def tile_shape(
    method: Method,
    windows: Sequence[int],
    widths: Sequence[int],
    item_size: int,
    is_box: bool,
    sizes: Tuning,
) -> list[int]:
    """How many windows a tile takes along each axis, of so many. Its items have that size."""
    box, halos = math.prod(widths), [width - 1 for width in widths]
    if method == "bisection":
        return best_shape(windows, halos, max(min(sizes.flat_tile, _SHORT_RANKS), 4 * box))
    if method != "walk":
        return flat_shape(windows, widths, sizes.flat_tile // item_size, _ROW_BYTES // item_size)
    # A larger tile ranks fewer cells twice, and its walks are longer. Narrow values are quick to
    # rank, and a footprint is slow to walk.
    side = sizes.walked_tile * (0.85 if item_size <= 2 else 1.1) * (1 if is_box else 0.58)
    shape = best_shape(windows, halos, box * max(2, (1 + side / box**0.25) ** 2))
    shape = [size if halo else 1 for size, halo in zip(shape, halos, strict=True)]
    if _WALKED_COLUMNS // 2 < shape[-1] < windows[-1]:
        shape[-1] = _WALKED_COLUMNS * round(shape[-1] / _WALKED_COLUMNS)
    return shape


def flat_shape(windows: Sequence[int], widths: Sequence[int], cached: int, row: int) -> list[int]:
    """A box of `cached` cells, or more if its halos would be most of it.

    Starting a row costs as much as `row` cells do.
    """
    halos = [width - 1 for width in widths]
    halos[-1] = max(halos[-1], min(row, windows[-1] // 2) if cached > 16 * row else 0)
    box, axes = math.prod(halo + 1 for halo in halos), max(2, sum(map(bool, halos)))
    # Five windows wide while that stays in some cache, and two while memory allows.
    roomy = min(box * 5**axes, 16 * cached)
    least = max(min(box * 2**axes, _LARGE_TILE), 2 * math.prod(widths))
    return best_shape(windows, halos, max(cached, roomy, least))


def best_shape(windows: Sequence[int], halos: Sequence[int], budget: float) -> list[int]:
    """The box of windows that covers about so many cells, with the least of them in its halos.

    Its sides are in proportion to the halos. Axes without one take what is left, the last first.
    """
    shape = [1] * len(windows)
    waiting = sorted(
        (i for i, halo in enumerate(halos) if halo), key=lambda i: windows[i] / halos[i]
    )
    for done, i in enumerate(waiting):
        rest = waiting[done:]
        growth = (budget / math.prod(halos[j] for j in rest)) ** (1 / len(rest)) - 1
        shape[i] = max(1, min(windows[i], round(growth * halos[i])))
        budget /= shape[i] + halos[i]
    for i in reversed(range(len(windows))):
        if not halos[i]:
            shape[i] = max(1, min(windows[i], int(budget)))
            budget /= shape[i]
    return shape


def even_cuts(start: int, stop: int, most: int, unit: int = 1) -> list[int]:
    """The starts of parts of nearly one length, at most `most` and a multiple of `unit`."""
    parts = max(1, math.ceil((stop - start) / most))
    length = math.ceil((stop - start) / parts / unit) * unit
    return list(range(start, stop, max(1, min(most, length))))


def cuts_along(
    method: Method, windows: int, most: int, short: tuple[int, int], *, is_last: bool
) -> list[int]:
    """The first window of each tile, and then their number. So many are `short` at either end.

    Tiles of a few short windows are cheap, and spare the others any counting.
    """
    if method in ("walk", "bisection"):
        return [*even_cuts(0, windows, most, _WALKED_COLUMNS if is_last else 1), windows]
    head, tail = short if 8 * sum(short) < windows and max(short) <= most else (0, 0)
    return sorted({0, *even_cuts(head, windows - tail, most), windows - tail, windows})


def halo_factor(widths: Sequence[int], shape: Sequence[int]) -> float:
    """How many cells tiles of this shape hold for each of their windows."""
    return math.prod((size + width - 1) / size for size, width in zip(shape, widths, strict=True))
