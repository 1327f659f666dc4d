"""A batch of spans that move forward: on lanes where those are quicker, and otherwise on tiles."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ordstat._engines import native, tuning
from ordstat._engines.batch import Batch
from ordstat._engines.block import Block, IntOrArray
from ordstat._engines.choice import lanes_are_quicker
from ordstat._values.column import Array, Column, Integers
from ordstat._values.missing import MissingPolicy


class SlidingBatch(Batch):
    def __init__(
        self,
        column: Column,
        block: Block,
        policy: MissingPolicy,
        locate: Callable[[Integers], object] | None = None,
    ) -> None:
        column = native.for_kernels(column)
        series = native.series(column.values, column.mask)
        self._has_missing, self._has_negative_zero, self._is_constant = native.kernels.scan_flags(
            series
        )
        self._sliding = native.kernels.Sliding(series, native.tile_sizes())
        super().__init__(
            self._sliding, column, block, policy, complete=not self._has_missing, locate=locate
        )

    def values(self, ranks: list[IntOrArray], outs: list[Array]) -> None:
        if self._is_constant:
            for out in outs:
                out.fill(self._column.values[0])
        elif width := self._lane_width(ranks):
            starts, stops = self._block.starts, self._block.stops
            self._sliding.select_on_lanes(
                starts, stops, [*ranks], outs, width, self._has_negative_zero
            )
        else:
            super().values(ranks, outs)

    def _lane_width(self, ranks: list[IntOrArray]) -> int | None:
        """The width of the spans that have an answer, if they are alike and lanes are quicker.

        So it is in long groups, and along times that are evenly spaced.
        """
        width = self.counts
        if not isinstance(width, int):
            return None
        fixed = [rank for rank in ranks if isinstance(rank, int) and 0 <= rank < width]
        if len(fixed) < len(ranks) or not lanes_are_quicker(
            self.dtype,
            width,
            fixed,
            len(self._column.values),
            self.size,
            tuning.current,
            native.kernels.vector_bytes,
        ):
            return None
        # A longer span can have as many values, if it has missing ones too.
        return None if self._has_missing and np.max(self._block.lengths()) > width else width
