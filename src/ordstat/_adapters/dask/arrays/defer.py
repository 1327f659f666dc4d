"""Chooses the backend for a call on a Dask array."""

from __future__ import annotations

from typing import Any

from ordstat._adapters.dask.arrays.buckets import LazyBuckets
from ordstat._adapters.dask.arrays.container import LazyContainer
from ordstat._adapters.dask.arrays.local import LazyLocal
from ordstat._adapters.dask.arrays.ranges import LazyRanges
from ordstat._adapters.dask.arrays.windows import LazyWindows
from ordstat._query.call import BucketCall, Call, RangeCall, WindowCall
from ordstat._query.local_call import LocalCall
from ordstat._query.query import BoundQuery, Query


def defer(call: Call, values: Any) -> Query:
    lazy = LazyContainer(values, call.nan_policy)
    if isinstance(call, WindowCall):  # whose rows may be ordered only inside the tasks
        rows = call.read(lazy)
        own = rows.options.window.holds_own_row(), rows.options.window.is_trailing()
        return BoundQuery(LazyWindows(lazy, call, rows), rows.settings, *own)
    layout = call.lay_out(lazy)
    if isinstance(call, LocalCall):
        return BoundQuery(LazyLocal(lazy, call, layout), layout.settings, layout.holds_own_row)
    if isinstance(call, RangeCall):
        return BoundQuery(LazyRanges(lazy, layout, call), layout.settings, False)
    (column,) = layout.container.weighted_columns(call.weights, (layout.axis,))
    per_row = isinstance(call, BucketCall) and call.per_row
    backend = LazyBuckets(lazy, layout, column, call.fill_value, per_row=per_row)
    return BoundQuery(backend, layout.settings, layout.holds_own_row)
