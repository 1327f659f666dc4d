"""Dask: arrays, also inside a DataArray, and frames. All are lazy, so there is nothing to read."""

from __future__ import annotations

from typing import Any

from ordstat._adapters import Adapter
from ordstat._inputs.reading import is_lazy
from ordstat._query.call import Call
from ordstat._query.query import Query


def defer(call: Call, values: Any) -> Query | None:
    """The two halves are imported apart, since frames need pandas and are slow to load."""
    if {"DataFrame", "Series"} & {base.__name__ for base in type(values).__mro__}:
        from ordstat._adapters.dask.frames.defer import defer
    elif is_lazy(values):
        from ordstat._adapters.dask.arrays.defer import defer
    else:
        return None
    return defer(call, values)


ADAPTER = Adapter(defer=defer)
