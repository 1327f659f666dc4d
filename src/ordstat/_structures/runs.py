"""What an index of runs keeps: their order, and structures that grow as they are asked."""

from __future__ import annotations

from functools import partial
from typing import Any

from ordstat._core.column import Array, Column, DType, Integers
from ordstat._core.missing import MissingPolicy
from ordstat._engines import tuning
from ordstat._engines.block import locate_in
from ordstat._engines.runs import OverlappedRuns, RunIndex
from ordstat._engines.weighted import require_summable
from ordstat._evaluate.evaluator import evaluate
from ordstat._spans.ranges.runs import Overlaps, RunTimeline
from ordstat._statistics.statistic import Result, Statistic


class KeptRuns:
    """Its columns must not change. `dtype` is the type of the values that the caller knows."""

    def __init__(
        self, column: Column, dtype: DType, by: Column, until: Column, groups: Column | None
    ) -> None:
        self._column, self._dtype = column, dtype
        self._timeline = RunTimeline(by, until, groups)
        self._timelines = {self._timeline.by.values.dtype: self._timeline}
        """In their own type, and in each finer unit of time that bounds have needed."""
        self._indexes: dict[tuple[DType, bool], RunIndex] = {}
        """For each of those, of the values and of their opposites, once they have been needed."""

    def between(self, start: Any, stop: Any, label: Integers) -> Overlaps:
        low, high = self._timeline.bounds(start, stop, label)
        along = self._timeline.unit_for(low, high)
        if along not in self._timelines:
            self._timelines[along] = self._timeline.in_unit(along)
        return self._timelines[along].overlaps(low, high, label)

    def evaluate(
        self, statistic: Statistic, spans: Overlaps, policy: MissingPolicy, threads: int | None
    ) -> Result:
        along, mirror = spans.along, None
        if along.kind not in "iu":
            self._require_meaning(statistic, along)
            mirror = statistic.mirror
        kind = along, mirror is not None
        if kind not in self._indexes:
            timeline = self._timelines.get(along) or self._timeline.in_unit(along)
            source = timeline.order.source()
            column, locate = self._column.part(source), partial(locate_in, source)
            column = column.mirrored() if mirror else column
            self._indexes[kind] = RunIndex(column, timeline.lengths, locate, along)
        types = self._dtype, self._column.measure, tuning.current.range_batch
        runs = OverlappedRuns(self._indexes[kind], spans.heads, spans.tails, *types)
        return evaluate(mirror or statistic, runs, spans, policy, threads=threads)

    def _require_meaning(self, statistic: Statistic, along: DType) -> None:
        """Refuse what counts positions, which only integers have."""
        adds, are_times = "totals" in statistic.needs, along.kind in "mM"
        way_out = "With integers for `by` and `until`, each position counts as a value"
        if adds and (are_times or self._timeline.by.unit):
            raise ValueError(f"a sum of these runs would depend on the unit of `by`. {way_out}")
        try:
            statistic.check_weights(are_whole=False)
            if adds:
                require_summable(self._dtype, are_whole=False)
        except ValueError as error:
            raise ValueError(
                f"runs along {'times' if are_times else 'floats'} have fractional weights, and "
                f"{error}. {way_out}"
            ) from None

    def arrays(self) -> list[Array | None]:
        holders: list[RunTimeline | RunIndex] = [*self._timelines.values(), *self._indexes.values()]
        return [array for holder in holders for array in holder.arrays()]

    @property
    def parts(self) -> list[Any]:
        return [part for index in list(self._indexes.values()) for part in index.parts]
