"""The series along one axis of a column, as blocks read them."""

from __future__ import annotations

import math

import numpy as np

from ordstat._engines.block import PAD
from ordstat._engines.grouping import read_lines
from ordstat._values.column import Array, Column, Integers


class Lines:
    """Its column has them along the last axis."""

    def __init__(self, column: Column, axis: int, pad: Column | None) -> None:
        if axis != column.values.ndim - 1:
            column = column.map(lambda array: np.moveaxis(array, axis, -1))
        self.column, self._pad = column, pad
        *others, self.length = column.values.shape
        self.count = math.prod(others)
        *strides, stride = map(abs, column.values.strides)
        self.interleave = self.count > 1 and strides[-1] < stride

    def in_runs(self, size: int) -> list[range]:
        return [range(first, min(first + size, self.count)) for first in range(0, self.count, size)]

    def read(self, chosen: range, source: slice | Integers) -> Column:
        """The values under a block in each chosen line; a view, where one is possible."""

        def read(array: Array) -> Array:
            if not (isinstance(source, slice) and array.flags.c_contiguous):
                return read_lines(array, chosen, source)
            return array.reshape(self.count, self.length)[chosen.start : chosen.stop, source]

        column = self.column.map(read)
        if self._pad is None or isinstance(source, slice):
            return column
        pads = source == PAD
        mask = np.zeros(column.values.shape, bool) if column.mask is None else column.mask
        column.values[..., pads], mask[..., pads] = self._pad.values, self._pad.missing()
        return Column(column.values, mask, column.zone)
