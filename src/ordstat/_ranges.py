"""One batch of ranges, with no index to keep."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from ordstat._containers import unwrap
from ordstat._engines import native, planning
from ordstat._engines.sliding import SlidingBatch
from ordstat._engines.threads import check_threads, run_all
from ordstat._signatures import gives_ranges
from ordstat._statistics.ranges import RangeList, Searchable, read_ranges
from ordstat._statistics.rules import NanPolicy, refuse_missing
from ordstat._statistics.sheet import Answers, Sheet
from ordstat._statistics.slices import Ranges
from ordstat._statistics.statistic import Statistic
from ordstat._values.column import Array, Column, Integers
from ordstat._values.laziness import is_lazy


@gives_ranges
def ranges(
    values: Any,
    starts: Any,
    stops: Any,
    *,
    min_count: int = 1,
    nan_policy: NanPolicy = "omit",
    threads: int | None = None,
) -> Ranges[Array, Integers, Array]:
    """The half-open ranges `[starts[i], stops[i])`, on which any statistic can be called.

    Each call takes the cheapest way: it reads a few short ranges directly, slides through bounds
    that only advance, and otherwise builds an index. To ask often, keep an `Index`.
    Bounds that are reversed or outside the data are refused. The options are those of `rolling`.

    >>> ranges([9, 2, 7, 4, 5], [0, 3, 1], [5, 4, 3]).median()
    array([5. , 4. , 4.5])
    """
    lazy = None
    if is_lazy(values):
        from ordstat import _dask

        lazy = _dask.LazyContainer(values, nan_policy)
    container = lazy or unwrap(values)
    column = container.series("ranges")
    wanted = read_ranges(starts, stops, len(column.values), min_count, nan_policy)
    threads = check_threads(threads)
    if lazy:
        return Ranges(partial(_dask.answer_lazily, lazy, (starts, stops)), wanted)
    refuse_missing([column], nan_policy)

    def ask(statistic: Statistic, wanted: RangeList) -> Any:
        answers = answer_once(statistic, column, wanted, threads)
        return container.for_ranges(starts, stops).wrap_ranges(answers, statistic, wanted.shape)

    return Ranges(ask, wanted)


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
        cut = planning.CUTTERS[method](starts, stops, piece)
        sheet.fill(
            SlidingBatch(column.part(cut.source), cut.bounds, wanted.rules, cut.locate), piece
        )

    run_all(fill, planning.pieces(method, starts, stops, sheet.layers), threads)
    return sheet.answers()
