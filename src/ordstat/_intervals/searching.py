"""Runs a statistic over ranges: on a structure that exists, or in the cheapest way without one."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ordstat._engines import native, planning, tuning
from ordstat._engines.batch import Batch, Bounds
from ordstat._engines.sliding import SlidingBatch
from ordstat._engines.threads import run_all
from ordstat._intervals.bounds import RangeList
from ordstat._statistics.sheet import Answers, Sheet
from ordstat._statistics.statistic import Statistic
from ordstat._values.column import Column, Integers

if TYPE_CHECKING:
    from ordstat._kernels.portable import _RangeStructure


class Searchable(NamedTuple):
    """A column with the structure that answers its ranges."""

    structure: _RangeStructure
    column: Column
    """As the structure reads it."""
    complete: bool = False
    locate: Callable[[Integers], object] | None = None

    @classmethod
    def indexing(
        cls, column: Column, locate: Callable[[Integers], object] | None = None
    ) -> Searchable:
        """Build a wavelet tree over a column that will not change."""
        column = native.for_kernels(column)
        series = native.series(column.values, column.hidden)
        tree = native.kernels.Wavelet(series, tuning.current.sort_piece)
        return cls(tree, column, not column.has_missing(), locate)

    def answer(self, sheet: Sheet, ranges: RangeList, threads: int | None) -> Answers:
        def fill(piece: slice) -> None:
            starts, stops = ranges.starts[piece], ranges.stops[piece]
            bounds = Bounds(starts, stops, len(starts))
            batch = Batch(
                self.structure,
                self.column,
                bounds,
                ranges.rules,
                complete=self.complete,
                locate=self.locate,
            )
            sheet.fill(batch, piece)

        size = tuning.current.range_batch
        run_all(fill, [slice(i, i + size) for i in range(0, len(ranges.starts), size)], threads)
        return sheet.answers()


def answer_once(
    statistic: Statistic, column: Column, wanted: RangeList, threads: int | None
) -> Answers:
    """A statistic of some ranges of a column, by the cheapest method."""
    sheet = Sheet(statistic, column.values.dtype, column.zone, wanted.shape)
    starts, stops = wanted.starts, wanted.stops
    method = planning.choose_method(starts, stops)
    if method == "index":
        low, high = int(starts.min()), int(stops.max())
        native.require_length(high - low, "an index")
        index = Searchable.indexing(
            column.part(slice(low, high)), lambda at: np.add(at, low, out=at)
        )
        return index.answer(sheet, wanted._replace(starts=starts - low, stops=stops - low), threads)

    def fill(piece: slice) -> None:
        cut = planning.cut(method, starts, stops, piece)
        sheet.fill(
            SlidingBatch(column.part(cut.source), cut.bounds, wanted.rules, cut.locate), piece
        )

    run_all(fill, planning.pieces(method, starts, stops, sheet.layers), threads)
    return sheet.answers()
