"""Values with a structure over them, which makes batches of their spans."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from ordstat._core.column import Array, Column, DType, Integers, Measure
from ordstat._core.missing import MissingPolicy
from ordstat._engines import native, tuning
from ordstat._engines.batch import Batch
from ordstat._engines.block import Block
from ordstat._engines.weighing import Weighing
from ordstat._engines.weighted import WeightedBatch

if TYPE_CHECKING:
    from ordstat._kernels.portable import (
        Means,
        Series,
        Wavelet,
        WeightedWavelet,
        _Structure,
    )


_Part = TypeVar("_Part", "Means", "WeightedWavelet")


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
    """A wavelet tree, a grid or a ring window, with the column that it reads.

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

        def kept(part: _Part) -> _Part:
            parts.append(part)
            return part

        @cache
        def means(weights: Series | None = None) -> Means:
            return kept(native.kernels.Means(series, weights, True))

        def weighted_tree(weights: Series) -> WeightedWavelet:
            return kept(native.kernels.WeightedWavelet(tree, weights))

        if held.weights is not None:
            weighing = Weighing(held, weighted_tree, means, complete=complete)
            _ = weighing.usual.structure  # now, and not at the first question

        dtype = column.values.dtype if dtype is None else dtype
        index = cls(
            tree, held, dtype, held.measure, weighing, complete=complete, locate=locate, means=means
        )
        index.parts = parts
        return index

    def batch(self, block: Block, policy: MissingPolicy) -> Batch:
        """The block's source has to be the whole column."""
        return self._batch(block, policy)
