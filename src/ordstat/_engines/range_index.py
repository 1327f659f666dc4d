"""Values with a structure over them that answers any of their ranges."""

from __future__ import annotations

from collections.abc import Callable
from datetime import tzinfo
from typing import TYPE_CHECKING, Protocol

from ordstat._engines import native, tuning
from ordstat._engines.batch import Batch
from ordstat._engines.block import Block
from ordstat._values.column import Column, DType, Integers
from ordstat._values.missing import MissingPolicy

if TYPE_CHECKING:
    from ordstat._kernels.portable import _Structure


class BatchMaker(Protocol):
    """What answers blocks without being shown the values: it has them, or can get at them."""

    dtype: DType
    zone: tzinfo | None
    spans_per_block: int

    def batch(self, block: Block, policy: MissingPolicy) -> Batch: ...


class RangeIndex:
    """A wavelet tree, a grid or a treap, with the column that it reads.

    `dtype` is the type that the caller knows. `complete` and `locate` are as for a `Batch`.
    """

    def __init__(
        self,
        structure: _Structure,
        column: Column,
        dtype: DType,
        zone: tzinfo | None,
        *,
        complete: bool = False,
        locate: Callable[[Integers], object] | None = None,
    ) -> None:
        self.structure, self.column = structure, column
        self.dtype, self.zone = dtype, zone
        self.spans_per_block = tuning.current.range_batch
        self._complete, self._locate = complete, locate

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
        dtype = column.values.dtype if dtype is None else dtype
        return cls(tree, held, dtype, held.zone, complete=not held.has_missing(), locate=locate)

    def batch(self, block: Block, policy: MissingPolicy) -> Batch:
        """The block's source has to be the whole column."""
        return Batch(
            self.structure, self.column, block, policy, complete=self._complete, locate=self._locate
        )
