"""Batches of spans that share no rows. No statistic of those needs a structure."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ordstat._core.column import Array, Column, Integers
from ordstat._core.missing import MissingPolicy
from ordstat._engines import native, tuning
from ordstat._engines.batch import Batch
from ordstat._engines.block import Block, IntOrArray, as_rows, locate_in

if TYPE_CHECKING:
    from ordstat._kernels.portable import Pass, Sliding

_ANY_LIMIT = np.zeros(1)


class PassBatch(Batch):
    """Answers in one pass over the values, where they lie: counts, means and extremes.

    The pass also counts the values, so `counts` and `gaps` are known only after it.
    """

    finds_extremes = True

    def __init__(
        self,
        column: Column,
        lines: range,
        block: Block,
        policy: MissingPolicy,
        threads: int,
        groups: Array | None = None,
    ) -> None:
        """The spans of some lines along the last axis. With `groups`, they give only the sizes."""
        values, self._column, self._block, self._lines = column.values, column, block, len(lines)
        self.policy, self.dtype, self.gaps = policy, values.dtype, False
        self.size = self.cells = block.size * len(lines)
        self._pass: Pass = native.kernels.Pass(
            values,
            values.dtype.kind,
            values.itemsize,
            column.mask,
            lines.start,
            len(lines),
            as_rows(block.source),
            block.starts,
            block.stops,
            block.size,
            groups,
            threads,
            tuning.current,
        )

    def _run(self, question: Callable[..., None], *arguments: Any) -> None:
        question(*arguments, counts := np.empty(self.size, np.int64))
        self._note_counts(int(counts[0]) if self.size == 1 else counts, complete=False)

    def _lengths(self) -> IntOrArray:
        lengths = self._block.lengths()
        return lengths if isinstance(lengths, int) else np.tile(lengths, self._lines)

    def count(self, out: Integers) -> None:
        self._count()
        out[:] = self.present

    def _count(self) -> None:
        if self._column.mask is None and self.dtype.kind in "biu":
            self._note_counts(self._lengths(), complete=True)
        else:
            self.count_at_most(_ANY_LIMIT, np.empty(self.size, np.int64))

    def count_at_most(self, limits: Array, out: Integers) -> None:
        self._run(self._pass.count_at_most, native.series(limits.ravel()), out)

    def extremes(self, out: Array, *, highest: bool) -> None:
        self._run(self._pass.extremes, highest, out)

    def positions_of_extremes(self, out: Integers, *, highest: bool, last: bool) -> None:
        self._run(self._pass.rows_of_extremes, highest, last, out)
        self._to_positions(out)

    def _to_positions(self, rows: Integers) -> None:
        locate_in(self._block.source, rows)

    def means(self, out: Array) -> None:
        self._run(self._pass.means, out)


class SeparateBatch(PassBatch):
    """Has its values in one piece, and selects in each span. Only the ranks of rows take a sort."""

    def __init__(
        self,
        column: Column,
        block: Block,
        policy: MissingPolicy,
        locate: Callable[[Integers], object],
        threads: int,
    ) -> None:
        column = native.for_kernels(column)
        block = block._replace(source=slice(0, len(column.values)))
        super().__init__(column, range(1), block, policy, threads)
        self._locate, self._series = locate, native.series(column.values, column.mask)
        self._buckets = native.kernels.Buckets(
            self._series, block.starts, block.stops, block.size, threads, tuning.current
        )
        self._count()

    def _to_positions(self, rows: Integers) -> None:
        assert self._locate
        self._locate(rows)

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

    @cached_property
    def _structure(self) -> Sliding:  # type: ignore[override]
        """For the few questions that are answered better by sorting each span."""
        return native.kernels.Sliding(self._series, tuning.current)


class RowsBatch(SeparateBatch):
    """Buckets that lie end to end, with a cell for each of their rows."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.cells = len(self._column.values)

    def for_rows(self, answers: Any) -> Any:
        is_shared = self.size == 1 or not np.ndim(answers)
        return answers if is_shared else answers.repeat(self._block.lengths())

    def own_rows(self) -> Column:
        return self._column

    def ranks(self, tie_share: float, out: Array) -> None:
        self._buckets.ranks(tie_share, out)
