"""Ranges of a Dask array: the passes over its chunks, as a graph. Only counts travel."""

from __future__ import annotations

import copy
from collections.abc import Callable
from itertools import accumulate
from typing import Any, NamedTuple, TypeAlias, cast

import dask.array as da
import numpy as np

from ordstat._adapters.dask.arrays import radix_select
from ordstat._adapters.dask.arrays.backend import LazyBackend, filled_type
from ordstat._adapters.dask.arrays.container import LazyContainer, as_chunk, unweighted
from ordstat._adapters.dask.arrays.counts import Counts, Parts, add_up, count_at_most, count_present
from ordstat._adapters.dask.arrays.graph import Graph, Key
from ordstat._adapters.dask.arrays.radix_select import Search
from ordstat._adapters.dask.arrays.replay import Job
from ordstat._core.column import INT64, Array, Integers, Mask, in_native_order
from ordstat._core.missing import MissingPolicy
from ordstat._evaluate.output import OutputSpec
from ordstat._inputs.reading import read_values
from ordstat._query.call import Call, Layout
from ordstat._spans.ranges.intervals import Intervals
from ordstat._statistics.statistic import Statistic

_Held: TypeAlias = dict[int, Key]
"""Some chunks, or what is left of them, by their number."""
_Picked: TypeAlias = list[tuple[Integers, Array]]


class LazyRanges(LazyBackend):
    """Ranges of a Dask array. Every statistic gives a Dask array of one chunk."""

    def __init__(self, lazy: LazyContainer, layout: Layout, call: Call) -> None:
        container = lazy.for_ranges(*layout.bounds or ())
        super().__init__(lazy, container, layout.spans.labels, 0, call.fill_value)
        lazy.series("ranges on Dask")
        self._array = unweighted(lazy, call.weights, "ranges")
        self._spans, self._policy = cast("Intervals", layout.spans), layout.policy

    def may_have_short_spans(self) -> bool:
        return bool((self._spans.stops - self._spans.starts < max(1, self._policy.min_count)).any())

    def lazily(self, statistic: Statistic) -> Any:
        if not can_count(statistic):
            raise ValueError(
                "mad, mean, sum, sum_smallest, sum_largest and trimmed_mean cannot be lazy on "
                "ranges of a Dask array: they need more of the values than counts can tell. "
                "Compute the slices that fit in memory, or use kth, quantile, iqr or count_below"
            )
        return count_lazily(self._array, self._spans, statistic, self._policy, self.fill_value)


def can_count(statistic: Statistic) -> bool:
    """Whether counts of the values in each chunk lead to its answers."""
    return set(statistic.needs) <= {"select", "count_at_most"}


def count_lazily(
    array: Any, spans: Intervals, statistic: Statistic, policy: MissingPolicy, fill_value: Any
) -> Any:
    dtype, shape = in_native_order(array.dtype), spans.labels.shape
    if statistic.mirror:
        statistic, array = statistic.mirror, array.map_blocks(_mirrored, meta=np.empty(0, dtype))
    spec = OutputSpec(statistic, dtype, None, shape, range(len(shape)))
    result_type = filled_type(statistic, dtype, fill_value)
    if 0 in spec.shape:
        return da.from_array(np.empty(spec.shape, result_type), chunks=spec.shape)
    # The caller may change a parameter before it is computed.
    job = Job(copy.deepcopy(statistic), spans, policy, dtype, fill_value)
    passes = _Passes(array, job, reads_all=policy.nan_policy == "raise")
    chunks = tuple((size,) for size in spec.shape)
    return passes.graph.array([passes.answer(spec.axes.layers)], chunks, result_type)


def _mirrored(chunk: Array) -> Array:
    return read_values(chunk).mirrored().plain()


class _Passes:
    def __init__(self, array: da.Array, job: Job, *, reads_all: bool) -> None:
        self.graph = Graph()
        self._job = job
        self._job_key = self.graph.constant(job)
        self._chunks = list(self.graph.read(array))
        self._offsets = np.array([0, *accumulate(array.chunks[0])])
        starts, stops = job.ranges.starts, job.ranges.stops
        self._firsts = self._offsets.searchsorted(starts, "right") - 1
        self._ends = self._offsets.searchsorted(stops)
        self._crossing = self._ends - self._firsts > 1
        """Which ranges lie in more than one chunk."""
        self._used = self._chunks_under(starts < stops) or {0: self._chunks[0]}
        self._counted = dict(enumerate(self._chunks)) if reads_all else self._used

    def _chunks_under(self, chosen: Mask) -> _Held:
        size = len(self._offsets)
        opened, closed = (
            np.bincount(x[chosen], minlength=size) for x in (self._firsts, self._ends)
        )
        return {i: self._chunks[i] for i in np.flatnonzero(np.cumsum(opened - closed)).tolist()}

    def _visit(
        self, chunks: _Held, task: Callable[..., Any], *inputs: Key, **options: Any
    ) -> list[Key]:
        """One pass: a task on each of these chunks."""
        return [
            self.graph.add(task, chunk, *inputs, offset=int(self._offsets[i]), **options)
            for i, chunk in chunks.items()
        ]

    def _total(
        self, chunks: _Held, task: Callable[..., Counts], *inputs: Key, **options: Any
    ) -> Key:
        """A pass that counts, and the sum of its counts."""
        return self.graph.reduce(add_up, self._visit(chunks, task, *inputs, **options))

    def answer(self, layers: int) -> Key:
        graph, job = self.graph, self._job_key
        counts = self._total(self._counted, _count, job)
        if not self._job.statistic.needs:
            return graph.add(_finish, job, counts)
        if "count_at_most" in self._job.statistic.needs:
            total = self._total(self._used, _count_below, job, graph.add(_limits, job, counts))
            return graph.add(_finish, job, counts, graph.add(_counts_below, job, total))
        wanted = graph.add(_wanted, job, counts, crossing=self._crossing)
        is_within = self._ends - self._firsts == 1
        search = graph.add(_search, job, wanted, crossing=False)
        within = self._pick(self._chunks_under(is_within), search)
        across = self._pick(*self._narrow(wanted, layers)) if self._crossing.any() else []
        return graph.add(_finish, job, counts, graph.add(_elements, job, wanted, within, across))

    def _pick(self, chunks: _Held, search: Key) -> list[Key]:
        position = self._job.statistic.gives == "positions"
        return self._visit(chunks, radix_select.pick, search, position=position)

    def _narrow(self, wanted: Key, layers: int) -> tuple[_Held, Key]:
        """What is left of the chunks, and searches that each lie within one of them."""
        graph, job, dtype, crossing = self.graph, self._job_key, self._job.dtype, self._crossing
        chunks = self._chunks_under(crossing)
        extents = [range(*self._offsets[i : i + 2]) for i in chunks]
        ranges = int(crossing.sum())
        searches = 2 * layers * ranges  # most quantiles need two ranks
        first, *others = radix_select.digits(dtype, ranges, searches, max(map(len, extents)))

        # The first digits are counted for each range, before any rank is known. Dask can then do
        # that while a chunk is fresh, and has to come back to it only once, for the sieve.
        unranked = graph.add(_unranked, job, crossing=crossing)
        total = self._total(chunks, radix_select.count_digits, unranked, digit=first, dtype=dtype)
        total = graph.add(_for_each_rank, total, wanted, crossing=crossing)
        search = graph.add(_search, job, wanted, crossing=True)
        search = graph.add(radix_select.narrow, search, total, digit=first)
        for digit in others:
            shift = digit.shift + digit.bits
            candidates = self._visit(chunks, radix_select.sieve, search, shift=shift, dtype=dtype)
            chunks = dict(zip(chunks, candidates, strict=True))
            total = self._total(chunks, radix_select.count_digits, search, digit=digit, dtype=dtype)
            search = graph.add(radix_select.narrow, search, total, digit=digit)
        ties = self._visit(chunks, radix_select.count_ties, search, dtype=dtype)
        return chunks, graph.add(radix_select.settle, search, ties, chunks=extents)


class _Wanted(NamedTuple):
    """The ranks that a statistic asks for, a row for each question, and which of them exist."""

    ranks: Integers
    within_chunk: Mask
    crossing: Mask


def _count(chunk: Array, job: Job, offset: int) -> Counts:
    parts = Parts.of(job.ranges.starts, job.ranges.stops, offset, len(chunk))
    return Counts(parts.rows, count_present(chunk, parts))


def _limits(job: Job, counts: Counts) -> Array:
    return job.record(counts.table(job.ranges.size))[0].T


def _count_below(chunk: Array, job: Job, limits: Array, offset: int) -> Counts:
    parts = Parts.of(job.ranges.starts, job.ranges.stops, offset, len(chunk))
    return Counts(parts.rows, count_at_most(chunk, parts, limits[parts.rows]))


def _counts_below(job: Job, total: Counts) -> Integers:
    return total.table(job.ranges.size).T


def _wanted(job: Job, counts: Counts, crossing: Mask) -> _Wanted:
    present = counts.table(len(crossing))
    ranks, gaps = job.record(present)
    exists = (ranks >= 0) & (ranks < present) & np.logical_not(gaps)
    return _Wanted(ranks, exists & ~crossing, exists & crossing)


def _search(job: Job, wanted: _Wanted, crossing: bool) -> Search:
    chosen = wanted.crossing if crossing else wanted.within_chunk
    _, spans = np.nonzero(chosen)
    return Search.begin(job.ranges.starts[spans], job.ranges.stops[spans], wanted.ranks[chosen])


def _unranked(job: Job, crossing: Mask) -> Search:
    starts, stops = job.ranges.starts[crossing], job.ranges.stops[crossing]
    return Search.begin(starts, stops, np.zeros_like(starts))


def _for_each_rank(total: Counts, wanted: _Wanted, crossing: Mask) -> Counts:
    """The counts of the crossing ranges, repeated for each rank that is wanted in them."""
    _, spans = np.nonzero(wanted.crossing[:, crossing])
    return Counts(np.arange(len(spans)), total.table(int(crossing.sum()))[spans])


def _elements(job: Job, wanted: _Wanted, within: _Picked, across: _Picked) -> Array:
    """What the chunks picked, in a table like that of the ranks."""
    table = np.zeros(wanted.ranks.shape, INT64 if job.statistic.gives == "positions" else job.dtype)
    for chosen, picked in ((wanted.within_chunk, within), (wanted.crossing, across)):
        cells = np.flatnonzero(chosen)
        for rows, found in picked:
            table.ravel()[cells[rows]] = found
    return table


def _finish(job: Job, counts: Counts, replies: Array | None = None) -> Array:
    return as_chunk(job.finish(counts.table(job.ranges.size), replies))
