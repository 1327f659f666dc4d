"""An index over a sequence that does not change."""

from __future__ import annotations

from functools import partial
from typing import Any

from ordstat._containers import described, unwrap
from ordstat._containers.container import Container
from ordstat._engines import native
from ordstat._engines.cut import look_up
from ordstat._engines.threads import check_threads
from ordstat._indexed import Indexed
from ordstat._intervals.bounds import RangeList, read_ranges
from ordstat._intervals.searching import Searchable
from ordstat._intervals.spans import Ranges
from ordstat._signatures import Source_co
from ordstat._statistics.rules import NanPolicy
from ordstat._statistics.sheet import Answers, Sheet
from ordstat._values import stored
from ordstat._values.column import Column
from ordstat._windows.timeline import Timeline


class Index(Indexed[Source_co]):
    """Order statistics of any range of a sequence, in O(log n) each.

    The index has its own copy of the values, and threads may share it. Building takes
    O(n log n) and at most 11 bytes a value beyond that copy. The first sum or trimmed mean adds
    16 bytes a value for each level: 112 up to a million values, and 16 more for each fourfold.

    Args:
        values: One series of numbers or times.
        by: Times or numbers for `between`, in any order; by default the object's own time index.
        threads: At most so many threads for a batch of ranges.

    >>> index = Index([3, 1, 4, 1, 5, 9, 2, 6])
    >>> index[2:7].median()
    np.float64(4.0)
    >>> index.ranges([0, 4], [4, 8]).argkth(-1)
    array([2, 5])
    """

    __module__ = "ordstat"  # the path that pickles name

    def __init__(self, values: Source_co, *, by: Any = None, threads: int | None = None) -> None:
        container = unwrap(values, by)
        column = container.series("Index")
        times = container.own_times(0) if by is None else container.labels(by, "by")
        self._build(column, times, container.for_ranges(), threads)

    def _build(
        self, column: Column, by: Column | None, container: Container, threads: int | None
    ) -> None:
        self._describe(column, container)
        self._length = len(column.values)
        self._threads = check_threads(threads)
        self._timeline = None if by is None else Timeline(by, self._length)
        self._by_position = Searchable.indexing(native.private_copy(column))
        self._by_time: Searchable | None = None
        self._values = self._by_position.column.values
        self._select_one = self._by_position.structure.select_one

    def __len__(self) -> int:
        return self._length

    def between(
        self, start: Any, stop: Any, *, min_count: int = 1, nan_policy: NanPolicy = "omit"
    ) -> Ranges[Any, Any, Any]:
        """The rows with `start <= by < stop`, for one interval or for arrays of them.

        None leaves that end open. A time without a zone is taken to be in the zone of `by`.
        If `by` is not in order, the first statistic builds a second index.

        >>> days = np.array(["2024-03-01", "2024-03-05", "2024-03-08"], "M8[D]")
        >>> Index([4, 9, 20], by=days).between("2024-03-01", "2024-03-08").argkth(-1)
        1
        """
        if self._timeline is None:
            raise ValueError("between needs times or numbers: build the index with `by`")
        starts, stops = self._timeline.places_between(start, stop)
        wanted = read_ranges(starts, stops, self._length, min_count, nan_policy)
        return Ranges(
            partial(self._ask, container=self._container.for_ranges(start, stop)),
            wanted._replace(order=self._timeline.order),
        )

    def _fill(self, sheet: Sheet, ranges: RangeList) -> Answers:
        if ranges.order is None:
            return self._by_position.answer(sheet, ranges, self._threads)
        if self._by_time is None:
            column = self._by_position.column.part(ranges.order)
            self._by_time = Searchable.indexing(column, partial(look_up, ranges.order))
        return self._by_time.answer(sheet, ranges, self._threads)

    def _item(self, position: int) -> Any:
        return self._by_position.column.item(position, self._dtype)

    def _select(self, start: int, stop: int, k: int, position: bool) -> Any:
        found = self._select_one(start, stop, k)
        if found < 0 or not (position or self._is_plain):
            return None
        return found if position else self._values[found]

    def __getstate__(self) -> dict[str, Any]:
        return stored.stamped(
            values=stored.store(self._by_position.column, self._dtype),
            by=None if self._timeline is None else stored.store(self._timeline.by),
            container=self._container.describe(),
            threads=self._threads,
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = stored.checked(state, "Index")
        by = None if state["by"] is None else stored.load(state["by"])
        self._build(
            stored.load(state["values"]), by, described(state["container"]), state["threads"]
        )
