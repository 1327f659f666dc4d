"""Batches of spans that mostly move forward, so that nothing has to be built for them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from ordstat._core.column import Array, Column, Integers
from ordstat._core.missing import MissingPolicy
from ordstat._engines import native, tuning
from ordstat._engines.batch import Batch
from ordstat._engines.block import Block
from ordstat._engines.weighing import Weighing
from ordstat._engines.weighted import WeightedBatch

if TYPE_CHECKING:
    from ordstat._kernels.portable import Means, Series, Sliding, WeightedTiles


class RunningBatch(Batch):
    """Keeps running counts, sums and extremes. All else is answered on sorted tiles."""

    finds_extremes = True
    _structure: Sliding

    def count_at_most(self, limits: Array, out: Integers) -> None:
        if limits.size > 1:
            return super().count_at_most(limits, out)
        block, limit = self._block, native.series(limits.ravel())
        return self._structure.running_counts(block.starts, block.stops, limit, out)

    def means(self, out: Array) -> None:
        self._structure.running_means(self._block.starts, self._block.stops, out)

    def totals(self, out: Array) -> bool:
        block = self._block
        return self._structure.running_sums(block.starts, block.stops, out) or super().totals(out)

    def extremes(self, out: Array, *, highest: bool, positions: bool) -> None:
        block = self._block
        self._structure.running_extremes(block.starts, block.stops, highest, positions, out)
        if positions and self._locate:
            self._locate(out)


def sliding_batch(
    column: Column,
    block: Block,
    policy: MissingPolicy,
    locate: Callable[[Integers], object],
    threads: int,
) -> Batch:
    """So many threads may share a long span that has weights."""
    held, kernels = native.for_kernels(column), native.kernels
    series = native.series(held.values, held.mask)
    sliding = kernels.Sliding(series, tuning.current)
    complete = not sliding.has_missing

    def means(weights: Series | None = None) -> Means:
        return kernels.Means(series, weights, False)

    def tiles(weights: Series) -> WeightedTiles:
        return kernels.WeightedTiles(series, weights, tuning.current, threads)

    make: Callable[..., Batch] = RunningBatch if tuning.current.most_passes else Batch
    if held.weights is not None:
        make = partial(WeightedBatch, Weighing(held, tiles, means, complete=complete))
    return make(sliding, held, block, policy, complete=complete, locate=locate, means=means)
