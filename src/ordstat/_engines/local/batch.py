"""A box of windows of several dimensions as a batch, on which any statistic can be asked."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cached_property, partial
from typing import Any

import numpy as np

from ordstat._core.column import Array, Column, DType, Integers, Mask, gap_mark, widest_type
from ordstat._core.missing import MissingPolicy
from ordstat._engines import native, tuning
from ordstat._engines.batch import Batch
from ordstat._engines.block import PAD, Block, IntOrArray
from ordstat._engines.local.shapes import Method, method_for
from ordstat._engines.local.tiles import (
    NO_CELL,
    Layer,
    Reach,
    Tiles,
    count_cells,
    flat_indices,
    steps_of,
)
from ordstat._engines.separate import SeparateBatch
from ordstat._engines.sliding import sliding_batch
from ordstat._inputs.converting import Floors


class LocalBatch(Batch):
    """Selections and counts go to the kernels. For the rest, each window's values are listed."""

    finds_extremes = True

    def __init__(
        self,
        column: Column,
        pad: Column | None,
        reaches: Sequence[Reach],
        footprint: Mask | None,
        steps: Sequence[int],
        policy: MissingPolicy,
        locate: Callable[[Integers], object],
    ) -> None:
        """The values have to be of a kernel's type. `steps` are as for `Tiles`."""
        self._pad, self._reaches, self._footprint, self._steps = pad, reaches, footprint, steps
        self._shape, self._widths = zip(*((x.windows, x.width) for x in reaches), strict=True)
        self._cells = count_cells(self._widths, footprint)
        self._is_cut = any(any(reach.short()) for reach in reaches)
        self._complete = not (column.has_missing() or (pad and pad.has_missing()))
        lengths: IntOrArray = self._cells
        if self._is_cut and (self._complete or policy.nan_policy != "omit"):
            lengths = self._count(Column(np.broadcast_to(np.uint8(0), column.values.shape)), None)
        size = math.prod(self._shape)
        block = Block(slice(0, 0), 0, lengths, size, slice(0, size))  # which has only their lengths
        super().__init__(None, column, block, policy, complete=self._complete, locate=locate)

    def _tiles(self, column: Column, method: Method, item_size: int) -> Tiles:
        return Tiles(column.values, self._reaches, self._footprint, self._steps, method, item_size)

    def _count(
        self, column: Column, pad: Column | None, limits: Array | None = None, out: Any = None
    ) -> Integers:
        counts: Integers = np.empty(math.prod(self._shape), np.int64) if out is None else out
        tiles = self._tiles(column, "fold", counts.itemsize)
        tiles.count_values(column, pad, limits, counts.reshape(self._shape))
        return counts

    def _each(self, given: Any) -> Array:
        """One number for all the windows, or one for each, in their shape."""
        given = np.asarray(given)
        return np.broadcast_to(given.reshape(self._shape if given.size > 1 else ()), self._shape)

    def count_present(self) -> IntOrArray:
        return self._count(self._column, self._pad)

    def count_at_most(self, limits: Array, out: Integers) -> None:
        floors, are_too_low = _floors_in(limits, self.dtype)
        self._count(self._column, self._pad, self._each(floors), out)
        if np.any(are_too_low):
            np.copyto(out, 0, where=are_too_low)

    def _select(self, ranks: list[Any], outs: list[Array], positions: bool) -> None:
        wanted = [self._each(np.asarray(each, np.int64)) for each in ranks]
        method = method_for(self._cells, math.prod(self._widths), tuning.current)
        self._find(method, wanted, outs, positions)

    def extremes(self, out: Array, *, highest: bool, positions: bool) -> None:
        table = native.kernels.RankTable((1, float(highest), None), self._cells, "values")
        self._find("fold", [table], [out], positions)
        if positions and self._locate:
            self._locate(out)

    def _find(self, method: Method, wanted: list[Any], outs: list[Array], positions: bool) -> None:
        layers = [Layer(x, out.reshape(self._shape)) for x, out in zip(wanted, outs, strict=True)]
        gives, mark = "positions" if positions else "values", np.zeros(1, outs[0].dtype)
        tiles = self._tiles(self._column, method, mark.itemsize)
        tiles.select(self._column, self._pad, layers, gives, native.series(mark))

    def own_rows(self) -> Column:
        return self._column.part(tuple(map(Reach.own_cells, self._reaches))).map(np.ravel)

    def _around_own(self, *, up_to_own: bool = False) -> Integers:
        own, found, window = self.own_rows(), np.empty((2, self.size), np.int64), self
        if up_to_own:
            cells = np.ones(self._widths, bool) if self._footprint is None else self._footprint
            centre = np.ravel_multi_index([width // 2 for width in self._widths], self._widths)
            earlier = cells & (np.arange(cells.size) <= centre).reshape(cells.shape)
            window = copy(self)
            window._footprint = earlier  # noqa: SLF001
        values, yes = own.values.astype(widest_type(self.dtype)), np.ones(self.size, bool)
        previous = Floors(values, yes, ~yes, ~yes).strictly_below()
        window.count_at_most(previous.values, found[0])
        window.count_at_most(values, found[1])
        found[0, previous.none] = 0
        if not self._complete:
            found[1, own.missing()] = 0
        return found

    def _find_deviations(self, out: Array) -> None:
        for part, batch in self._listed(SeparateBatch):
            out[part] = batch.deviations()

    def means(self, out: Array) -> None:
        for part, batch in self._listed(sliding_batch):
            batch.means(out[part])

    def totals(self, out: Array) -> bool:
        fit = all(batch.totals(out[part]) for part, batch in self._listed(sliding_batch))
        return fit or super().totals(out)  # which leaves out the windows that have no answer

    def _find_sums(self, first: IntOrArray, stop: IntOrArray, out: Array, mean: bool) -> bool:
        firsts, stops = np.full(self.size, first), np.full(self.size, stop)
        return all(
            batch.sums(firsts[part], stops[part], out[part], mean=mean)
            for part, batch in self._listed(SeparateBatch)
        )

    def _listed(self, make: Callable[..., Batch]) -> Iterator[tuple[slice, Batch]]:
        """Some windows at a time, as a batch that is made on their values laid end to end."""
        padded, cells = self._padded, self._cells
        steps = steps_of(padded.values.shape)
        corners, offsets = (flat_indices(shape, steps) for shape in (self._shape, self._widths))
        offsets = offsets if self._footprint is None else offsets[self._footprint.ravel()]
        together = max(1, tuning.current.window_batch // cells)
        for first in range(0, self.size, together):
            part = slice(first, first + together)
            listed = padded.map(partial(_cells_at, corners[part], offsets))
            size, length = len(corners[part]), len(listed.values)
            starts, stops = range(0, length, cells), range(cells, length + 1, cells)
            block = Block(slice(0, length), starts, stops, size, slice(0, size))
            yield part, make(listed, block, MissingPolicy(0), None, 1)

    @cached_property
    def _padded(self) -> Column:
        """The cells under the windows. Where there is none, the value is missing."""
        sources = [np.r_[x.head, x.start : x.stop, x.tail] for x in self._reaches]
        index = np.ix_(*(np.maximum(each, 0) for each in sources))
        values, absent = self._column.values[index], self._column.missing()[index]
        if self._pad is not None:
            for axis, each in enumerate(sources):
                beyond = (slice(None),) * axis + (each == PAD,)
                values[beyond], absent[beyond] = self._pad.values, self._pad.missing()
        for axis, each in enumerate(sources):
            absent[(slice(None),) * axis + (each == NO_CELL,)] = True
        if (mark := gap_mark(self.dtype)) is None:
            return Column(values, absent if absent.any() else None).map(np.ascontiguousarray)
        np.copyto(values, mark, where=absent)
        return Column(np.ascontiguousarray(values))


def _cells_at(corners: Integers, offsets: Integers, array: Array) -> Array:
    listed = np.empty(len(corners) * len(offsets), array.dtype)
    native.kernels.list_windows(array, corners, offsets, listed, array.itemsize)
    return listed


def _floors_in(limits: Array, dtype: DType) -> tuple[Array, Any]:
    """The greatest values of a type that are not above 64-bit limits, and where there is none."""
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            nearest = limits.astype(dtype)
            floors = np.where(nearest > limits, np.nextafter(nearest, -np.inf), nearest)
        return floors + 0.0, False  # which makes -0.0 the higher of the kernels' two zeros
    if dtype.itemsize == 8:
        return limits, False
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return np.clip(limits, low, high).astype(dtype), limits < low
