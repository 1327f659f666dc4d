"""Recognises Dask's objects, so that none is ever computed by accident."""

from __future__ import annotations

import sys
from typing import Any


def is_lazy(given: Any) -> bool:
    """Whether this is a Dask collection, or an xarray object whose values are one."""
    if "dask" not in sys.modules or not hasattr(type(given), "__dask_graph__"):
        return False
    values = given.variable if hasattr(type(given), "variable") else given
    return values.__dask_graph__() is not None


def refuse_lazy(given: Any, name: str) -> None:
    """Raise if reading this into memory would compute a Dask object."""
    if is_lazy(given):
        raise TypeError(
            f"{name} is a lazy {type(given).__name__}, which would have to be gathered in memory "
            "here: call .compute() on it if it fits. Only rolling, hampel and ranges keep a "
            "Dask array of values lazy"
        )
    if isinstance(given, list | tuple) and "dask" in sys.modules:
        kinds = set(map(type, given))
        if any(kind in (list, tuple) or hasattr(kind, "__dask_graph__") for kind in kinds):
            for item in given:
                refuse_lazy(item, f"an item of {name}")
