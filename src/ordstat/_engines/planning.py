"""Chooses the cheapest way to answer one batch of ranges that no index was built for."""

from __future__ import annotations

from typing import Literal, TypeAlias

import numpy as np

from ordstat._engines import tuning
from ordstat._engines.batch import Bounds
from ordstat._engines.cut import Cut, concatenated_ranges
from ordstat._engines.sliding import spans_per_batch
from ordstat._engines.sorting import is_sorted
from ordstat._values.column import Integers

Method: TypeAlias = Literal["direct", "sliding", "index"]

_VALUES_PER_QUERY = 12  # sorting this many values takes as long as one query of an index


def choose_method(starts: Integers, stops: Integers) -> Method:
    """Direct selection reads each range's own values; the others read all that the ranges span."""
    if not len(starts):
        return "direct"
    extent = int(stops.max() - starts.min())
    total = (stops - starts).sum(dtype=np.float64)
    if total <= extent:
        return "direct"
    if is_sorted(starts) and is_sorted(stops):
        return "sliding"
    index_cost = tuning.current.direct_rounds * extent + _VALUES_PER_QUERY * len(starts)
    return "direct" if total <= index_cost else "index"


def pieces(method: Method, starts: Integers, stops: Integers, layers: int) -> list[slice]:
    """Runs of ranges that make a batch each."""
    ends = np.cumsum(stops - starts) if method == "direct" else stops
    found, first = [], 0
    while first < len(starts):
        size = spans_per_batch(int(stops[first] - starts[first]), layers)
        room = tuning.current.window_batch if method == "direct" else size
        stop = min(first + size, int(np.searchsorted(ends, ends[first] + room)))
        found.append(slice(first, max(stop, first + 1)))
        first = found[-1].stop
    return found


def cut(method: Method, starts: Integers, stops: Integers, piece: slice) -> Cut:
    """One piece's ranges: laid end to end if read directly, or else on the stretch they share."""
    starts, stops = starts[piece], stops[piece]
    if method == "direct" and len(starts) > 1:
        lengths = stops - starts
        source, begins = concatenated_ranges(starts, lengths)
        return Cut(source, Bounds(begins, begins + lengths, len(starts)), piece)
    low, high = int(starts[0]), int(stops[-1])
    return Cut(slice(low, high), Bounds(starts - low, stops - low, len(starts)), piece)
