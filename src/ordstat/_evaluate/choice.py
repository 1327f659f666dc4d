"""Which engine answers a call. The functions here are pure: they see sizes, and no values."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from ordstat._core.column import DType
from ordstat._engines.tuning import Tuning

# Costs are counted in the time that a tile takes to sort one value.
_INDEX_QUERY = 12
_WALK = 0.25  # following two more ranks through a tile that is sorted already
_LIMIT = 2  # sorting a value again for one limit, and counting it
_SUM = 1  # this understates a sum, because an index that sums takes over 100 bytes a value
_PASS = 0.1  # a running count up to one limit
_SELECTED_SUM = 0.3  # two selections and a pass

Kernel: TypeAlias = Literal["pass", "select", "sliding", "wavelet"]


class Engine(NamedTuple):
    split: Literal["regular", "separate", "own buckets", "rising", "packed", "whole"]
    """How the spans reach the kernel.

    regular: a fixed window goes to one call with the whole array.
    separate: spans that share no rows make a block, where they lie.
    own buckets: those spans are the buckets of the rows, each of which gets an answer.
    rising: neighbouring spans make a block, on the rows that they share.
    packed: the rows of each span are copied, and laid end to end.
    whole: all the spans are asked of one structure over all their rows.
    """
    kernel: Kernel
    """What answers a block.

    pass: one pass over separate spans, where their values lie.
    select: selections and passes in a copy of each of those spans.
    sliding: cpp/windows/selector.cpp chooses among these kernels, once it has seen the values.
    wavelet: an index.
    """


class Workload(NamedTuple):
    """What a call asks of one series."""

    dtype: DType
    spans: int
    extent: int
    """The rows from the first start to the last stop."""
    total: float | None = None
    """The sum of the spans' lengths. It is None for windows, which stay in their order."""
    is_rising: bool = True
    """Whether no start and no stop lies before the one of the span before."""
    ranks: int = 0
    """How many ranks are asked of each span."""
    limits: int = 0
    """How many limits each span is counted up to. On tiles, each limit sorts them anew."""
    sums: int = 0
    """How many sums are asked of each span. On tiles, each sum sorts them anew."""
    regular: RegularWork | None = None
    is_separate: bool = False
    """Whether the spans follow one another closely, and share no rows."""
    finds_positions: bool = False
    is_one_pass: bool = False
    """Whether each layer is a count, a sum, a mean or an extreme."""
    suits_pass: bool = False
    """Whether the kernel for one pass can also take these values and parameters."""
    shares_limits: bool = False
    """Whether all spans have the same limits, so that a running count serves."""
    has_weights: bool = False
    are_own_buckets: bool = False
    """Whether each span is the bucket of a row, and the statistic is of that row."""


class RegularWork(NamedTuple):
    """A fixed window, and a statistic that the kernel for such windows can take whole."""

    counts: int
    """For how many different counts it needs a rank table."""
    compared: int = 0
    """For a row's rank, the comparisons for each answer."""
    lines: int = 1


def choose_engine(work: Workload, sizes: Tuning, vector_bytes: int) -> Engine:
    """The engine that should be quickest."""
    if _suits_one_call(work, sizes, vector_bytes):
        return Engine("regular", "sliding")
    if work.are_own_buckets:
        return Engine("own buckets", "sliding" if work.has_weights else "select")

    limits = work.limits * (_PASS if work.shares_limits and sizes.most_passes else _LIMIT)
    walks = 0 if work.is_separate and not work.finds_positions else max(0, (work.ranks - 1) // 2)
    passes = max(1, limits + _SUM * work.sums) + _WALK * walks
    queries = _INDEX_QUERY * work.spans * max(1, work.ranks + work.limits + work.sums)

    def index_cost(rows: float) -> float:
        return sizes.direct_rounds * rows + queries

    def kernel_for(rows: float) -> Kernel:
        return "sliding" if rows * passes <= index_cost(rows) else "wavelet"

    def kernel_for_separate(rows: float) -> Kernel:
        if work.suits_pass and max(1, work.limits) <= sizes.most_passes:
            return "pass"
        if work.has_weights or (work.is_one_pass and not work.ranks):
            return kernel_for(rows)
        is_cheap = rows * (_SELECTED_SUM * work.sums + _WALK * walks) <= index_cost(rows)
        return "select" if is_cheap and sizes.copied_span else kernel_for(rows)

    if work.is_separate:
        return Engine("separate", kernel_for_separate(work.extent))
    if work.total is not None and work.total <= work.extent:
        return Engine("packed", kernel_for_separate(work.total))
    if work.total is None or work.is_rising:
        return Engine("rising", kernel_for(work.extent))
    if work.total * passes <= index_cost(work.extent):
        return Engine("packed", kernel_for_separate(work.total))
    return Engine("whole", "wavelet")


def _suits_one_call(work: Workload, sizes: Tuning, vector_bytes: int) -> bool:
    if work.regular is None:
        return False
    counts, compared, lines = work.regular
    if work.is_one_pass and not work.ranks and max(1, work.limits) > sizes.most_passes:
        return False
    if compared:
        return compared * max(4, work.dtype.itemsize) <= sizes.compared_vectors * vector_bytes
    # The rank table must be small, at least beside the answers.
    return counts * work.ranks <= 2 * sizes.short_series or counts <= work.spans * lines // 2
