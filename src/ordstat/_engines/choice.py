"""Which engine answers a call. The functions here are pure: they see sizes, and no values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ordstat._engines.tuning import Tuning
from ordstat._values.column import DType

# Costs are counted in the time that a tile takes to sort one value.
_INDEX_QUERY = 12
_WALK = 0.25  # following two more ranks through a tile that is sorted already
_LIMIT = 2  # sorting a value again for one limit, and counting it
_SUM = 1  # this understates a sum, because an index that sums takes over 100 bytes a value


class Engine(NamedTuple):
    split: Literal["regular", "rising", "packed", "whole"]
    """How the spans reach the kernel.

    regular: a fixed window goes to one call with the whole array.
    rising: neighbouring spans make a block, on the rows that they share.
    packed: the rows of each span are copied, and laid end to end.
    whole: all the spans are asked of one structure over all their rows.
    """
    kernel: Literal["lanes", "tiles", "wavelet"]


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
    """The same for sums."""
    regular: RegularWork | None = None


class RegularWork(NamedTuple):
    """A fixed window, and a statistic whose ranks follow from a window's count alone."""

    width: int
    counts: int
    """How many different counts can have an answer."""
    value_ranks: Sequence[int]
    """The ranks whose values a full window needs; none if it needs their positions."""
    lines: int = 1


def choose_engine(work: Workload, sizes: Tuning, vector_bytes: int) -> Engine:
    """The engine that should be quickest."""
    if _suits_one_call(work, sizes):
        assert work.regular is not None
        width, _, ranks, lines = work.regular
        rows, spans = work.extent * lines, work.spans * lines
        on_lanes = lanes_are_quicker(work.dtype, width, ranks, rows, spans, sizes, vector_bytes)
        return Engine("regular", "lanes" if on_lanes else "tiles")

    passes = max(1, _LIMIT * work.limits + _SUM * work.sums) + _WALK * max(0, (work.ranks - 1) // 2)
    queries = _INDEX_QUERY * work.spans * max(1, work.ranks + work.limits + work.sums)

    def index_cost(rows: float) -> float:
        return sizes.direct_rounds * rows + queries

    def kernel_for(rows: float) -> Literal["tiles", "wavelet"]:
        return "tiles" if rows * passes <= index_cost(rows) else "wavelet"

    if work.total is not None and work.total <= work.extent:
        return Engine("packed", kernel_for(work.total))
    if work.total is None or work.is_rising:
        return Engine("rising", kernel_for(work.extent))
    if work.total * passes <= index_cost(work.extent):
        return Engine("packed", "tiles")
    return Engine("whole", "wavelet")


def _suits_one_call(work: Workload, sizes: Tuning) -> bool:
    """That call needs a table of ranks by count. It must be small, at least beside the answers."""
    if work.regular is None:
        return False
    counts, answers = work.regular.counts, work.spans * work.regular.lines
    return counts * work.ranks <= 2 * sizes.short_series or counts <= answers // 2


def lanes_are_quicker(
    dtype: DType,
    width: int,
    ranks: Sequence[int],
    rows: int,
    spans: int,
    sizes: Tuning,
    vector_bytes: int,
) -> bool:
    """Whether lanes beat tiles at finding the values of these ranks in full windows."""
    lane_bytes = _lane_bytes(dtype)
    if not ranks or not lane_bytes or spans < sizes.lane_min_spans:
        return False
    cells = [_cells(width, lowest, highest) for lowest, highest in _in_pairs(ranks)]
    windows = max(
        rows / width, vector_bytes // lane_bytes
    )  # that do not overlap; each lane has one
    is_slow = lane_bytes == 8 and dtype.kind != "f" and vector_bytes < 64  # no quick int64 minimum
    cost = sum(cells) * windows * (2.5 if is_slow else lane_bytes / 8)
    return cost <= sizes.lane_cells * spans and max(cells) <= sizes.lane_memory


def _lane_bytes(dtype: DType) -> int | None:
    """Lanes hold floats, and signed integers of 32 or 64 bits: see cpp/windows/on_lanes.hpp."""
    if dtype.kind == "u" and dtype.itemsize >= 4:
        return 8 if dtype.itemsize == 4 else None
    return max(4, dtype.itemsize)


def _in_pairs(ranks: Sequence[int]) -> list[tuple[int, int]]:
    """One pass of the lanes finds one rank, or two neighbouring ones."""
    pairs: list[tuple[int, int]] = []
    for rank in ranks:
        if pairs and pairs[-1] == (rank - 1, rank - 1):
            pairs[-1] = (rank - 1, rank)
        else:
            pairs.append((rank, rank))
    return pairs


def _cells(width: int, lowest: int, highest: int) -> int:
    """The list entries for `width` windows: about rank * (width - rank), and the lists' ends."""
    return (highest + 3) * (width - lowest + 2)
