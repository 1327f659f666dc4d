"""Which engine answers a call. The functions here are pure: they see sizes, and no values."""

from __future__ import annotations

from typing import Literal, NamedTuple

from ordstat._core.column import DType
from ordstat._engines.tuning import Tuning

# Costs are counted in the time that a tile takes to sort one value.
_INDEX_QUERY = 12
_WALK = 0.25  # following two more ranks through a tile that is sorted already
_LIMIT = 2  # sorting a value again for one limit, and counting it
_SUM = 1  # this understates a sum, because an index that sums takes over 100 bytes a value


class Engine(NamedTuple):
    split: Literal["regular", "separate", "rising", "packed", "whole"]
    """How the spans reach the kernel.

    regular: a fixed window goes to one call with the whole array.
    separate: spans that share no rows make a block, where they lie.
    rising: neighbouring spans make a block, on the rows that they share.
    packed: the rows of each span are copied, and laid end to end.
    whole: all the spans are asked of one structure over all their rows.
    """
    kernel: Literal["sliding", "wavelet"]
    """Among the sliding kernels, cpp/windows/selector.cpp chooses once it has seen the values."""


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

    walks = 0 if work.is_separate and not work.finds_positions else max(0, (work.ranks - 1) // 2)
    passes = max(1, _LIMIT * work.limits + _SUM * work.sums) + _WALK * walks
    queries = _INDEX_QUERY * work.spans * max(1, work.ranks + work.limits + work.sums)

    def index_cost(rows: float) -> float:
        return sizes.direct_rounds * rows + queries

    def kernel_for(rows: float) -> Literal["sliding", "wavelet"]:
        return "sliding" if rows * passes <= index_cost(rows) else "wavelet"

    if work.is_separate:
        return Engine("separate", kernel_for(work.extent))
    if work.total is not None and work.total <= work.extent:
        return Engine("packed", kernel_for(work.total))
    if work.total is None or work.is_rising:
        return Engine("rising", kernel_for(work.extent))
    if work.total * passes <= index_cost(work.extent):
        return Engine("packed", "sliding")
    return Engine("whole", "wavelet")


def _suits_one_call(work: Workload, sizes: Tuning, vector_bytes: int) -> bool:
    if work.regular is None:
        return False
    counts, compared, lines = work.regular
    if compared:
        return compared * max(4, work.dtype.itemsize) <= sizes.compared_vectors * vector_bytes
    # The rank table must be small, at least beside the answers.
    return counts * work.ranks <= 2 * sizes.short_series or counts <= work.spans * lines // 2
