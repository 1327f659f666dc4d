"""The series of a column, and the batches that their blocks become."""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from ordstat._core.column import Array, Column, Integers
from ordstat._core.missing import MissingPolicy
from ordstat._engines.batch import Batch
from ordstat._engines.block import PAD, Block, locate_in
from ordstat._engines.grouping import read_lines
from ordstat._engines.range_index import RangeIndex
from ordstat._engines.separate import SeparateBatch
from ordstat._engines.sliding import sliding_batch
from ordstat._evaluate.choice import Engine
from ordstat._evaluate.output import Cells, Output, Rectangle
from ordstat._spans.span_set import SpanSet

FIRST_LINE = range(1)
SIDE_BY_SIDE = 16
"""Lines that interleave are read so many at a time, which fill a cache line and a vector."""


class Work(NamedTuple):
    """What all the blocks of one call share."""

    output: Output
    spans: SpanSet
    policy: MissingPolicy
    threads: int | None


class Lines:
    """The series along one axis of a column, which it holds with that axis last."""

    def __init__(self, column: Column, axis: int, pad: Column | None) -> None:
        if axis != column.values.ndim - 1:
            order = *range(axis), *range(axis + 1, column.values.ndim), axis
            column = column.map(lambda array: array.transpose(order))
        self.column, self._pad = column, pad
        shape = column.values.shape
        self.count, self.length = math.prod(shape[:-1]), shape[-1]

    @property
    def interleave(self) -> bool:
        """Whether neighbouring lines lie closer in memory than the rows of one line."""
        strides = self.column.values.strides
        return self.count > 1 and abs(strides[-2]) < abs(strides[-1])

    def in_runs(self, size: int) -> list[range]:
        return [range(first, min(first + size, self.count)) for first in range(0, self.count, size)]

    def read(self, chosen: range, source: slice | Integers) -> Column:
        """The values under a block in each chosen line; a view, where one is possible."""

        def read(array: Array) -> Array:
            if not (isinstance(source, slice) and array.flags.c_contiguous):
                return read_lines(array, chosen, source)
            return array.reshape(self.count, self.length)[chosen.start : chosen.stop, source]

        if self.column.values.ndim == 1 and isinstance(source, slice):
            is_whole = source.stop - source.start == self.length
            return self.column if is_whole else self.column.part(source)
        column = self.column.map(read)
        if self._pad is None or isinstance(source, slice):
            return column
        pads = source == PAD
        mask = np.zeros(column.values.shape, bool) if column.mask is None else column.mask
        column.values[..., pads], mask[..., pads] = self._pad.values, self._pad.missing()
        return Column(column.values, mask, column.measure)


def batch_of(
    engine: Engine,
    lines: Lines,
    chosen: range,
    block: Block,
    policy: MissingPolicy,
    threads: int = 1,
) -> Batch:
    """A block's spans in each of the chosen lines. Threads may share each long span."""
    values, locate = lines.read(chosen, block.source), partial(locate_in, block.source)
    if len(chosen) > 1:
        block, locate = (
            block.repeated(len(chosen)),
            partial(_locate_in_line, block),
        )
    if engine.kernel == "wavelet":
        return RangeIndex.build(values, locate=locate).batch(block, policy)
    slides = engine.kernel == "sliding" or not block.source_length()
    batch = (sliding_batch if slides else SeparateBatch)(values, block, policy, locate, threads)
    if engine.split == "own buckets":
        batch.answer_each_row()
    return batch


def cells_of(block: Block, lines: range, per_line: int) -> Cells:
    """Where a block's answers in some lines go, among those of all the lines."""
    slots = block.slots
    if isinstance(slots, slice) and (len(lines) == 1 or block.size == per_line):
        return slice(lines[0] * per_line + slots.start, lines[-1] * per_line + slots.stop)
    if isinstance(slots, slice):
        return Rectangle(slice(lines.start, lines.stop), slots, per_line)
    if lines == FIRST_LINE:
        return slots
    return np.ravel(np.array(lines)[:, None] * per_line + slots)


def _locate_in_line(block: Block, positions: Integers) -> None:
    positions %= max(1, block.source_length())
    locate_in(block.source, positions)
