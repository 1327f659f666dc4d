"""An index over a sequence that does not change."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ordstat._containers.container import Container, described, unwrap
from ordstat._engines import native
from ordstat._engines.block import locate_in
from ordstat._engines.range_index import RangeIndex
from ordstat._evaluate.evaluator import evaluate
from ordstat._indexed import Indexed, IndexQuery
from ordstat._ranges import Ranges
from ordstat._signatures import Source_co
from ordstat._spans.directory import Directory
from ordstat._spans.intervals import Intervals, read_intervals
from ordstat._spans.span_set import SpanSet
from ordstat._spans.timeline import Timeline
from ordstat._statistics.statistic import Result, Statistic
from ordstat._values import stored
from ordstat._values.arguments import check_threads, require_one_a_row
from ordstat._values.column import Column
from ordstat._values.missing import MissingPolicy, NanPolicy, read_policy
from ordstat._values.words import naming_our_words

if TYPE_CHECKING:
    from ordstat._kernels.portable import Wavelet


class Index(Indexed[Source_co]):
    """Order statistics of any range of a sequence, in O(log n) each.

    The index has its own copy of the values, and threads may share it. Building takes
    O(n log n) and at most 11 bytes a value beyond that copy. The first sum or trimmed mean adds
    16 bytes a value for each level: 112 up to a million values, and 16 more for each fourfold.

    Args:
        values: One series of numbers or times.
        by: Times or numbers for `between`, in any order; by default the object's own time index.
        groups: Labels for `between`, or several keys as for `grouped`.
        weights: A number for each value. They add about 100 bytes a value.
        threads: At most so many threads for a batch of ranges.

    >>> index = Index([3, 1, 4, 1, 5, 9, 2, 6])
    >>> index[2:7].median()
    np.float64(4.0)
    >>> index.ranges([0, 4], [4, 8]).argkth(-1)
    array([2, 5])
    """

    __module__ = "ordstat"  # the path that pickles name

    @naming_our_words
    def __init__(
        self,
        values: Source_co,
        *,
        by: Any = None,
        groups: Any = None,
        weights: Any = None,
        threads: int | None = None,
    ) -> None:
        container = unwrap(values, {"by": by, "groups": groups, "weights": weights})
        container.series("Index")
        (column,) = container.weighted_columns(weights, (0,))
        times = container.own_times(0) if by is None else container.read_keys(by, "by")
        if groups is not None and times is None:
            raise ValueError("groups serve `between`, which needs times or numbers: give `by` too")
        directory = None if groups is None else Directory.of(container.read_groups(groups, 0))
        self._build(column, times, directory, container.for_ranges(), threads)

    def _build(
        self,
        column: Column,
        by: Column | None,
        groups: Directory | None,
        container: Container,
        threads: int | None,
    ) -> None:
        self._describe(column, container)
        self._length = len(column.values)
        self._threads = check_threads(threads)
        if by is not None:
            require_one_a_row(by.values.shape, "by", self._length)
        self._groups = groups
        self._timeline = None if by is None else Timeline(by, groups.numbers if groups else None)
        self._by_position = RangeIndex.build(native.private_copy(column), self._dtype)
        self._others: dict[tuple[bool, bool], RangeIndex] = {(False, False): self._by_position}
        """Those in the order of `by`, or of the opposite values, once they have been needed."""
        self._values = self._by_position.column.values
        self._select_one = cast("Wavelet", self._by_position.structure).select_one

    def __len__(self) -> int:
        return self._length

    @naming_our_words
    def between(
        self,
        start: Any,
        stop: Any,
        *,
        groups: Any = None,
        min_count: int = 1,
        nan_policy: NanPolicy = "omit",
    ) -> Ranges[Any, Any, Any]:
        """The rows with `start <= by < stop`, for one interval or for arrays of them.

        None leaves that end open. A time without a zone is taken to be in the zone of `by`.
        An index with groups needs a label for each interval, or one for all.
        If `by` is not in order, the first statistic builds a second index.

        >>> days = np.array(["2024-03-01", "2024-03-05", "2024-03-08"], "M8[D]")
        >>> Index([4, 9, 20], by=days).between("2024-03-01", "2024-03-08").argkth(-1)
        1
        """
        if self._timeline is None:
            raise ValueError("between needs times or numbers: build the index with `by`")
        if (groups is None) != (self._groups is None):
            has = (
                "has groups, so between needs them too"
                if self._groups
                else "was built without groups"
            )
            raise ValueError(f"this index {has}")
        label = np.array(0) if self._groups is None else self._groups.find(groups)
        starts, stops = self._timeline.between(start, stop, label)
        policy = read_policy(min_count, nan_policy)
        spans = read_intervals(starts, stops, self._length, self._timeline.order.positions)
        container = self._container.for_ranges(start, stop)
        return Ranges(IndexQuery(self, container, spans, policy), policy)

    def _evaluate(self, statistic: Statistic, spans: SpanSet, policy: MissingPolicy) -> Result:
        source = spans.source if isinstance(spans, Intervals) else slice(0, self._length)
        mirror = None if self._by_position.weights is None else statistic.mirror
        kind = not isinstance(source, slice), mirror is not None
        if kind not in self._others:
            column = self._by_position.column.part(source)
            locate = partial(locate_in, source)
            self._others[kind] = RangeIndex.build(
                column.mirrored() if mirror else column, self._dtype, locate
            )
        return evaluate(
            mirror or statistic, self._others[kind], spans, policy, threads=self._threads
        )

    def _item(self, position: int) -> Any:
        return self._by_position.column.item(position, self._dtype)

    def _select(self, start: int, stop: int, k: int, position: bool) -> Any:
        found = self._select_one(start, stop, k)
        if found < 0 or not (position or self._is_plain) or self._by_position.weights is not None:
            return None
        return found if position else self._values[found]

    def __getstate__(self) -> dict[str, Any]:
        return stored.stamped(
            values=stored.store(self._by_position.column, self._dtype),
            by=None if self._timeline is None else stored.store(self._timeline.by),
            container=self._container.describe(),
            threads=self._threads,
            weights=self._by_position.weights,
            groups=self._groups and self._groups.store(),
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = stored.checked(state, "Index")
        column, groups = stored.load(state["values"]), state.get("groups")
        column.weights = state.get("weights")
        by = None if state["by"] is None else stored.load(state["by"])
        self._build(
            column,
            by,
            groups and Directory.load(groups),
            described(state["container"]),
            state["threads"],
        )
