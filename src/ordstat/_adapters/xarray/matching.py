"""Labelled arguments that are DataArrays, which are matched along each of their dimensions."""

from __future__ import annotations

from typing import Any

import xarray as xr

from ordstat._adapters.pandas import matching as pandas
from ordstat._adapters.pandas.matching import matched, matched_to_spans, rows_for

__all__ = ["matched", "matched_by_dimension", "matched_to_spans", "matched_together"]


def matched_by_dimension(given: Any, indexes: Any, name: str, of: str) -> Any:
    """A DataArray's entries for these labels, along each dimension that has labels in both."""
    shared = [dim for dim in given.dims if dim in indexes and dim in given.indexes]
    rows = {
        dim: rows_for(indexes[dim], given.indexes[dim], name, f"{of} along {dim!r}")
        for dim in shared
    }
    return given.isel({dim: each for dim, each in rows.items() if each is not None})


def matched_together(arguments: dict[str, Any]) -> dict[str, Any]:
    """Each argument matched to the first. DataArrays broadcast by their dimensions' names."""
    if not all(isinstance(each, xr.DataArray) for each in arguments.values()):
        return pandas.matched_together(arguments)
    indexes, arrays = dict[Any, Any](), []
    for name, array in arguments.items():
        arrays.append(matched_by_dimension(array, indexes, name, next(iter(arguments))))
        indexes = {**array.indexes, **indexes}
    return dict(zip(arguments, xr.broadcast(*xr.align(*arrays, join="override")), strict=True))
