"""xarray: DataArray. Its values are read only when they are needed, as they may be lazy."""

from __future__ import annotations

import reprlib
from datetime import tzinfo
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ordstat._containers.container import Container, as_objects, axis_among, layer_labels
from ordstat._spans.span_set import Labels, Rows, as_key
from ordstat._statistics.statistic import Result, Statistic
from ordstat._values import stored
from ordstat._values.column import Column
from ordstat._values.foreign.pandas import times_in
from ordstat._values.reading import read_values


def contain(values: Any, keys: tuple[Any, ...]) -> Xarray | None:
    if not isinstance(values, xr.DataArray):
        return None
    return Xarray(values, values.name, getattr(values.dtype, "tz", None))


def restore(description: dict[str, Any]) -> Xarray:
    return Xarray(None, description["name"], stored.load_zone(description["zone"]))


class Xarray(Container):
    def __init__(self, original: Any, name: Any, zone: tzinfo | None) -> None:
        self._original, self._name, self._zone = original, name, zone
        """For ranges, the original is the DataArray that their bounds came in, if any."""

    @property
    def gives_plain_scalars(self) -> bool:
        return self._zone is None

    @cached_property
    def columns(self) -> list[Column]:  # type: ignore[override]
        return [read_values(self._original)]

    def axis_number(self, axis: Any) -> int:
        dims = self._original.dims
        if not isinstance(axis, str):
            return axis_among(axis, len(dims))
        if axis not in dims:
            raise ValueError(f"axis={axis!r} is not one of the dimensions {dims}")
        return int(dims.index(axis))

    def look_up(self, given: Any, name: str, axis: int) -> Any:
        labels, dim = given, self._original.dims[axis]
        if isinstance(given, str):
            try:
                labels = self._original[given]
            except (KeyError, AttributeError):
                known = reprlib.repr(list(self._original.coords))
                raise ValueError(f"{name}={given!r} is not among the coordinates {known}") from None
        if isinstance(labels, xr.DataArray) and set(labels.dims) & set(self._original.dims) - {dim}:
            raise ValueError(
                f"{name}={labels.name!r} lies along {labels.dims}, "
                f"but the windows slide along {dim!r}; choose that with `axis`"
            )
        return labels

    def for_each_column(self, given: Any, name: str) -> list[Any]:
        """A DataArray that shares a dimension with the values broadcasts by their names."""
        dims = self._original.dims
        if not isinstance(given, xr.DataArray) or not set(given.dims) & set(dims):
            return [given]
        absent = [dim for dim in dims if dim not in given.dims]
        return [given.expand_dims(absent).transpose(..., *dims)]

    def own_times(self, axis: int) -> Column | None:
        index = self._original.indexes.get(self._original.dims[axis])
        return None if index is None else times_in(index)

    def for_ranges(self, *bounds: Any) -> Xarray:
        labelled = next((each for each in bounds if isinstance(each, xr.DataArray)), None)
        return Xarray(labelled, self._name, self._zone)

    def describe(self) -> dict[str, Any]:
        return stored.description("xarray", self._name, zone=stored.store_zone(self._zone))

    def wrap(self, results: list[Result], statistic: Statistic, labels: Labels, axis: int) -> Any:
        if labels.rows is None:
            return self._label_ranges(results[0], statistic, labels.shape)
        return self._label_rows(self._array(results[0]), statistic, axis, labels.rows)

    def _label_rows(self, data: Any, statistic: Statistic, axis: int, rows: Rows) -> Any:
        """An array of answers, which may be lazy, with the original's labels for those rows."""
        like = self._original.isel({self._original.dims[axis]: as_key(rows)})
        if data.shape[data.ndim - like.ndim :] != like.shape:
            raise ValueError(
                f"{statistic.name} would stretch a dimension of the values, of shape {like.shape}, "
                f"to {data.shape}; give it a leading axis of its own"
            )
        result = self._label(data, statistic, like.dims, like.coords)
        if statistic.gives not in ("positions", "counts", "ranks"):  # which have no unit
            result.attrs = dict(like.attrs)
        return result

    def _label_ranges(self, result: Result, statistic: Statistic, shape: tuple[int, ...]) -> Any:
        if not shape and not (self._zone and result.values.ndim):
            return self.wrap_value(result.plain())
        data, like = self._array(result), self._original
        shape = data.shape[data.ndim - len(shape) :]
        if like is not None and like.shape == shape:
            return self._label(data, statistic, like.dims, like.coords)
        return self._label(data, statistic, _numbered("range", len(shape)), {})

    def wrap_value(self, value: Any) -> Any:
        if self._zone is None or not isinstance(value, np.datetime64):
            return value
        return pd.Timestamp(value, tz="UTC").tz_convert(self._zone)

    def _array(self, result: Result) -> Any:
        values = result.values
        if result.gaps is not None:
            return as_objects(values, result.gaps)
        if self._zone is not None and values.dtype.kind == "M" and values.ndim == 1:
            return pd.DatetimeIndex(values, tz="UTC").tz_convert(self._zone)
        return values

    def _label(self, data: Any, statistic: Statistic, dims: tuple[Any, ...], coords: Any) -> Any:
        title = "quantile" if statistic.parameters_lead else statistic.name
        while title in dims or title in coords:
            title += "_"
        leading = _numbered(title, data.ndim - len(dims))
        result = xr.DataArray(xr.Variable(leading + dims, data), coords, leading + dims)
        result.name = self._name
        if len(leading) == 1:
            result.coords[title] = layer_labels(statistic, data.shape[0], len(dims))
        return result


def _numbered(name: str, count: int) -> tuple[str, ...]:
    return (name,) if count == 1 else tuple(f"{name}_{i}" for i in range(count))
