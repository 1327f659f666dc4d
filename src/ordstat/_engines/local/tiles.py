"""Hands windows of several dimensions to their kernel, with the axes in the order that suits it."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ordstat._core.column import Array, Column, Integers, Mask
from ordstat._engines import native, tuning
from ordstat._engines.local.shapes import Method, cuts_along, tile_shape

if TYPE_CHECKING:
    from ordstat._kernels.portable import RankTable, Series

NO_CELL = -2
"""What a window that shrinks finds beyond an edge. The constant of one that is padded is `PAD`."""


class Reach(NamedTuple):
    """Window i along an axis covers `width` of these sources from the i-th on.

    They are the indices in `head`, those from `start` to `stop`, and those in `tail`.
    """

    length: int
    head: Integers
    start: int
    stop: int
    tail: Integers
    before: int
    """How far into a window its own cell is."""
    width: int

    @property
    def windows(self) -> int:
        return len(self.head) + self.stop - self.start + len(self.tail) - self.width + 1

    def short(self) -> tuple[int, int]:
        """How many windows the first edge cuts short, and how many the last."""
        head, tail = (len(x) if len(x) and x[0] == NO_CELL else 0 for x in (self.head, self.tail))
        return head, tail

    def own_cells(self) -> slice:
        first = self.start + self.before - len(self.head)
        return slice(first, first + self.windows)


def count_cells(widths: Sequence[int], footprint: Mask | None) -> int:
    """How many cells a window has where no edge cuts it. A box has no footprint."""
    return math.prod(widths) if footprint is None else int(np.count_nonzero(footprint))


def steps_of(shape: Sequence[int]) -> tuple[int, ...]:
    """What a step along each axis adds to a flat index in C order."""
    return tuple(accumulate(shape[:0:-1], operator.mul, initial=1))[::-1]


def flat_indices(shape: Sequence[int], steps: Sequence[int]) -> Integers:
    """The flat indices of a box at the start of an array that has these steps."""
    return np.ravel(
        sum(np.ix_(*(np.arange(n) * step for n, step in zip(shape, steps, strict=True))))
    )


class Layer(NamedTuple):
    """One answer for each window. The arrays have the windows' shape."""

    wanted: RankTable | Integers
    """Its place for each count, or its rank in each window."""
    out: Array
    gaps: Mask | None = None


class Tiles:
    """The kernel for some windows, on arrays like `values`. It holds none of their data."""

    def __init__(
        self,
        values: Array,
        reaches: Sequence[Reach],
        footprint: Mask | None,
        steps: Sequence[int],
        method: Method,
        item_size: int,
    ) -> None:
        """A position is the sum of a cell's indices, each times its axis' step.

        Tiles are shaped for items of this size: that of the values, or 8 for positions and counts.
        """
        order, sizes = list(range(values.ndim)), tuning.current
        if method in ("walk", "bisection") or not is_packed(
            values
        ):  # rows then lie along the windows
            order.sort(key=lambda i: reaches[i].width > 1)
        self._order = None if order == sorted(order) else order
        reaches = [reaches[i] for i in order]
        windows, widths = [x.windows for x in reaches], [x.width for x in reaches]
        shape = tile_shape(method, windows, widths, item_size, footprint is None, sizes)
        cuts = [
            cuts_along(method, reach.windows, most, reach.short(), is_last=i == order[-1])
            for i, reach, most in zip(order, reaches, shape, strict=True)
        ]
        self.count = math.prod(len(each) - 1 for each in cuts)
        self.nbytes = sum(8 * (2 * x.width + len(y)) for x, y in zip(reaches, cuts, strict=True))
        self._method = method
        self._kernel = native.kernels.LocalKernel(
            values.dtype.kind,
            values.itemsize,
            not values.dtype.isnative,
            [
                (reach, np.array(x, np.int64), steps[i])
                for i, reach, x in zip(order, reaches, cuts, strict=True)
            ],
            footprint,  # moving axes of the width 1 leaves its cells in their order
            sizes,
        )

    def select(
        self,
        column: Column,
        pad: Column | None,
        layers: list[Layer],
        gives: str,
        gap_mark: Series,
        *,
        propagates: bool = False,
        threads: int = 1,
    ) -> bool:
        """Fills the layers, and returns whether they have gaps."""
        if order := self._order:
            layers = [
                Layer(*(x.transpose(order) if isinstance(x, np.ndarray) else x for x in layer))  # type: ignore[arg-type]
                for layer in layers
            ]
        inputs, options = self._inputs(column, pad), (propagates, self._method)
        return self._kernel.select(*inputs, layers, gives, *options, gap_mark, threads)

    def count_values(
        self, column: Column, pad: Column | None, limits: Array | None, out: Integers
    ) -> None:
        """How many values each window has that are not above its limit, if there are limits."""
        if order := self._order:
            limits, out = None if limits is None else limits.transpose(order), out.transpose(order)
        self._kernel.count(*self._inputs(column, pad), limits, out)

    def _inputs(
        self, column: Column, pad: Column | None
    ) -> tuple[Array, Array | None, Series | None]:
        if order := self._order:
            column = column.map(lambda array: array.transpose(order))
        return column.values, column.mask, None if pad is None else native.series_of(pad)


def is_packed(values: Array) -> bool:
    """Whether the rows along the last axis are long, or follow one another without a break."""
    length, size = values.shape[-1], values.itemsize
    return length >= 16 or values.strides[-2:] == (length * size, size)
