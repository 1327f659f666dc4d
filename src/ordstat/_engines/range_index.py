"""Values with a structure over them, which makes batches of their spans."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Protocol

from ordstat._engines import native, tuning
from ordstat._engines.batch import Batch
from ordstat._engines.block import Block
from ordstat._engines.weighted import Weighing, WeightedBatch
from ordstat._values.column import Array, Column, DType, Integers, Measure
from ordstat._values.missing import MissingPolicy

if TYPE_CHECKING:
    from ordstat._kernels.portable import Means, _Structure


class BatchMaker(Protocol):
    """What answers blocks without being shown the values: it has them, or can get at them."""

    dtype: DType
    measure: Measure
    weights: Array | None
    spans_per_block: int

    def batch(self, block: Block, policy: MissingPolicy) -> Batch: ...


class RangeIndex:
    """A wavelet tree, a grid, a treap or tiles, with the column that it reads.

    `dtype` is the type that the caller knows. The options are those of a `Batch`.
    """

    def __init__(
        self,
        structure: _Structure,
        column: Column,
        dtype: DType,
        measure: Measure,
        weighing: Weighing | None = None,
        **options: Any,
    ) -> None:
        self.structure, self.column, self.weights = structure, column, column.weights
        self.dtype, self.measure = dtype, measure
        self.spans_per_block = tuning.current.range_batch
        make = Batch if weighing is None else partial(WeightedBatch, weighing)
        self._batch: Callable[..., Batch] = partial(make, structure, column, **options)

    @classmethod
    def build(
        cls,
        column: Column,
        dtype: DType | None = None,
        locate: Callable[[Integers], object] | None = None,
    ) -> RangeIndex:
        """A wavelet tree over a column that will not change."""
        native.require_length(column.values.size, "an index")
        held = native.for_kernels(column)
        tree = native.kernels.Wavelet(
            native.series(held.values, held.mask), tuning.current.sort_piece
        )
        complete, weighing = not held.has_missing(), None
        if held.weights is not None:
            weighted = native.kernels.WeightedWavelet(tree, native.series(held.weights))
            weighing = Weighing(weighted, held, complete=complete)
        return cls(
            tree,
            held,
            column.values.dtype if dtype is None else dtype,
            held.measure,
            weighing,
            complete=complete,
            locate=locate,
            means=cache(partial(_means_of, held, keeps_totals=True)),
        )

    @classmethod
    def sliding(
        cls, column: Column, locate: Callable[[Integers], object] | None = None
    ) -> RangeIndex:
        """For spans that mostly move forward, or share no rows, so that nothing has to be built."""
        held = native.for_kernels(column)
        series = native.series(held.values, held.mask)
        sliding, weighing = native.kernels.Sliding(series, tuning.current), None
        complete = not sliding.has_missing
        if held.weights is not None:
            tiles = native.kernels.WeightedTiles(
                series, native.series(held.weights), tuning.current
            )
            weighing = Weighing(tiles, held, complete=complete)
        return cls(
            sliding,
            held,
            column.values.dtype,
            held.measure,
            weighing,
            complete=complete,
            locate=locate,
            means=partial(_means_of, held, keeps_totals=False),
        )

    def batch(self, block: Block, policy: MissingPolicy) -> Batch:
        """The block's source has to be the whole column."""
        return self._batch(block, policy)


def _means_of(column: Column, *, keeps_totals: bool) -> Means:
    weights = None if column.weights is None else native.series(column.weights)
    return native.kernels.Means(native.series(column.values, column.mask), weights, keeps_totals)
