"""The spans that lazy values offer."""

from __future__ import annotations

from functools import partial
from typing import Any

from ordstat._dask.container import LazyContainer
from ordstat._dask.ranges import answer_lazily
from ordstat._dask.windows import LazyWindows, SweepReader
from ordstat._intervals.bounds import RangeList
from ordstat._intervals.spans import Ranges
from ordstat._values.column import Column


class LazyValues(LazyContainer):
    def windows(
        self,
        axis: int,
        read_sweep: SweepReader,
        by: Column | None,
        groups: Column | None,
        edges: str,
        step: int,
    ) -> Any:
        return LazyWindows(self, axis, read_sweep, by, groups, edges, step)

    def ranges(self, starts: Any, stops: Any, wanted: RangeList) -> Ranges[Any, Any, Any]:
        return Ranges(partial(answer_lazily, self, (starts, stops)), wanted)
