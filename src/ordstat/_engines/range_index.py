"""Values with a structure over them, which makes batches of their spans."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ordstat._engines import native, tuning
from ordstat._engines.batch import Batch
from ordstat._engines.block import Block
from ordstat._engines.weighted import Weighing, WeightedBatch
from ordstat._values.column import Array, Column, DType, Integers, Measure
from ordstat._values.missing import MissingPolicy

if TYPE_CHECKING:
    from ordstat._kernels.portable import Means, Wavelet, WeightedWavelet, _Structure


class BatchMaker(Protocol):
    """What answers blocks without being shown the values: it has them, or can get at them."""

    dtype: DType
    measure: Measure
    weights: Array | None
    spans_per_block: int

    def batch(self, block: Block, policy: MissingPolicy) -> Batch: ...


class Image(NamedTuple):
    """The memory of a wavelet tree, and how many of its values are present."""

    words: Array
    present: int


class RangeIndex:
    """A wavelet tree, a grid, a ring window or tiles, with the column that it reads.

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
        self.parts: list[Wavelet | WeightedWavelet | Means] = []
        """The structures that `build` has made so far."""
        self.spans_per_block = tuning.current.range_batch
        make = Batch if weighing is None else partial(WeightedBatch, weighing)
        self._batch: Callable[..., Batch] = partial(make, structure, column, **options)

    @classmethod
    def build(
        cls,
        column: Column,
        dtype: DType | None = None,
        locate: Callable[[Integers], object] | None = None,
        threads: int = 1,
        image: Image | None = None,
    ) -> RangeIndex:
        """A wavelet tree over a column that will not change, or the one that has this image."""
        native.require_length(column.values.size, "an index")
        held = native.for_kernels(column)
        series = native.series(held.values, held.mask)
        tree = (
            native.kernels.Wavelet(series, tuning.current.sort_piece, threads)
            if image is None
            else native.kernels.Wavelet.of_image(series, native.series(image.words), image.present)
        )
        complete, weighing = tree.present == len(held.values), None
        parts: list[Wavelet | WeightedWavelet | Means] = [tree]
        if held.weights is not None:
            parts.append(
                weighted := native.kernels.WeightedWavelet(tree, native.series(held.weights))
            )
            weighing = Weighing(weighted, held, complete=complete)

        @cache
        def means() -> Means:
            parts.append(made := _means_of(held, keeps_totals=True))
            return made

        dtype = column.values.dtype if dtype is None else dtype
        index = cls(
            tree, held, dtype, held.measure, weighing, complete=complete, locate=locate, means=means
        )
        index.parts = parts
        return index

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
