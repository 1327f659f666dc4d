"""Windows of several dimensions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from ordstat._api.rolling import Windows
from ordstat._api.signatures import gives_windows
from ordstat._core.column import Array, Integers
from ordstat._core.missing import NanPolicy
from ordstat._inputs.arguments import axis_or_dim, explains_keywords
from ordstat._query.local_call import LocalCall
from ordstat._query.query import query_on
from ordstat._spans.windows.edges import Edges


@gives_windows
@explains_keywords
def local(
    values: Any,
    size: int | Sequence[int] | Mapping[Any, int] | None = None,
    *,
    footprint: ArrayLike | None = None,
    axis: int | str | Sequence[int | str] | None = None,
    dim: str | Sequence[str] | None = None,
    edges: Edges | Sequence[Edges] | Mapping[Any, Edges] = "shrink",
    cval: Any = 0,
    min_count: int = 1,
    fill_value: Any = None,
    nan_policy: NanPolicy = "omit",
    threads: int | None = None,
) -> Windows[Array, Integers, Array]:
    """A window around each cell of an image, a volume or any other array.

    A position is a flat index into the whole array, in C order.

    Args:
        values: A list, an array or a container of numbers or times. It is not copied.
        size: The window's width: one for all its axes, one for each, or a dict by axis or
            dimension. A width `w` covers `i - w//2` to `i + (w-1)//2`.
        footprint: Instead of a size, an array that is True in the cells of the window.
        axis: The axes that the window lies along, by number or by xarray's name. By default, all.
        dim: Another name for `axis`.
        edges: At the ends, "shrink" the window, give only the "valid" whole ones, or pad as
            SciPy's "reflect", "mirror", "nearest", "wrap" and "constant" do. It is one word for
            all the axes, one for each, or a dict.
        cval: The padding for "constant".
        min_count: Fewest values for an answer.
        fill_value: What stands in the gaps, other than those of positions.
        nan_policy: "omit" missing values, "propagate" them to their windows, or "raise".
        threads: At most so many threads; by default, all the cores that the process may use.

    Cost: for each cell, a selection takes its share of sorting a tile, and a vector step for
    every 16 cells that enter the window. An extreme or a count of a box takes O(log w) vector
    steps for each axis. The other statistics read the whole window. Memory beyond the answers
    follows the window.

    >>> image = [[1, 2, 3], [4, 99, 6], [7, 8, 9]]
    >>> local(image, 3, edges="nearest").quantile(0.5, "lower")
    array([[2, 3, 3],
           [4, 6, 6],
           [7, 8, 9]])
    """
    by = groups = weights = None
    axis = axis_or_dim(axis, dim, default=None)
    common = by, groups, weights, axis, min_count, nan_policy, threads, fill_value
    return Windows(query_on(values, LocalCall(*common, size, footprint, edges, cval)))
