"""Batches of spans that share no rows. Their statistics need selections, and no structure."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ordstat._core.column import Array, Column, Integers
from ordstat._core.missing import MissingPolicy
from ordstat._engines import native, tuning
from ordstat._engines.batch import Batch, Ties
from ordstat._engines.block import Block, IntOrArray

if TYPE_CHECKING:
    from ordstat._kernels.portable import Sliding


class SeparateBatch(Batch):
    """Selects in each span on its own. Only the ranks of rows take a sort."""

    def __init__(
        self,
        column: Column,
        block: Block,
        policy: MissingPolicy,
        locate: Callable[[Integers], object],
        threads: int,
    ) -> None:
        """So many threads may share each long span."""
        column, self._threads = native.for_kernels(column), threads
        self._series = native.series(column.values, column.mask)
        self._buckets = native.kernels.Buckets(
            self._series, block.starts, block.stops, block.size, threads, tuning.current
        )
        complete = column.mask is None and column.values.dtype.kind in "biu"
        super().__init__(None, column, block, policy, complete=complete, locate=locate)

    def count_present(self) -> IntOrArray:
        self._buckets.count(counts := np.empty(self.size, np.int64))
        return int(counts[0]) if self.size == 1 else counts

    def _select(self, ranks: list[Any], outs: list[Array], positions: bool) -> None:
        self._buckets.select(list(ranks), outs, positions)

    def _find_deviations(self, out: Array) -> None:
        lengths = self._block.lengths()
        if (lengths if isinstance(lengths, int) else lengths.max()) <= tuning.current.short_span:
            return super()._find_deviations(out)
        low, high = map(native.series, self.middles())
        return self._buckets.deviations(self.counts, low, high, out)

    def _find_sums(self, first: IntOrArray, stop: IntOrArray, out: Array, mean: bool) -> bool:
        is_done = self._buckets.sums(self.counts, first, stop, mean, out)
        return is_done or super()._find_sums(first, stop, out, mean)

    def ranks(self, ties: Ties, out: Array) -> None:
        self._buckets.ranks(ties, out)

    @cached_property
    def _structure(self) -> Sliding:  # type: ignore[override]
        """For the few questions that are answered better by sorting each span."""
        return native.kernels.Sliding(self._series, tuning.current)
