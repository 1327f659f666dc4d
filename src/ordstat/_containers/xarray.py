"""xarray: DataArray. Its values are read only when they are needed, as they may be lazy."""

from __future__ import annotations

import reprlib
from datetime import tzinfo
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ordstat._containers.container import Axes, Container, as_objects, axis_among, layer_labels
from ordstat._containers.pandas import Pandas
from ordstat._spans.span_set import Labels, as_key
from ordstat._statistics.statistic import Named, Result, Statistic
from ordstat._values import stored
from ordstat._values.column import Column
from ordstat._values.foreign.pandas import times_in
from ordstat._values.reading import read_values


def contain(values: Any, keys: dict[str, Any]) -> Xarray | None:
    if not isinstance(values, xr.DataArray):
        return None
    return Xarray(values, values.name, getattr(values.dtype, "tz", None))


def restore(description: dict[str, Any]) -> Xarray:
    return Xarray(None, description["name"], stored.load_zone(description["zone"]))


class Xarray(Container):
    def __init__(self, original: Any, name: Any, zone: tzinfo | None, bounds: Any = None) -> None:
        self._original, self._name, self._zone = original, name, zone
        """Ranges of one series keep no original."""
        self._bounds = bounds
        """The DataArray that the bounds of ranges came in, if any."""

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

    def length(self, axis: int) -> int:
        return int(self._original.shape[axis])

    def describe_axis(self, axis: int) -> str:
        return f"axis={self._original.dims[axis]!r}"

    def axis_of_keys(self, axis: Any, keys: dict[str, Any], *, times: bool = False) -> int:
        dims, last = self._original.dims, self.axis_number(axis)
        if axis != -1:
            return last
        each = [
            (name, key)
            for name, given in keys.items()
            for key in self.several(given, self.length(last))
        ]
        arrays = [self.look_up(key, name, None) for name, key in each]
        found = {
            dim
            for array in arrays
            if isinstance(array, xr.DataArray)
            for dim in array.dims
            if dim in dims
        }
        if not found and times and keys["by"] is None:
            found = {dim for i, dim in enumerate(dims) if self.own_times(i)}
        return int(dims.index(found.pop())) if len(found) == 1 else last

    def has_name(self, given: Any) -> bool:
        return isinstance(given, str) and (
            given in self._original.coords or given.partition(".")[0] in self._original.coords
        )

    def look_up(self, given: Any, name: str, axis: int | None) -> Any:
        labels, dims = given, self._original.dims
        if isinstance(given, str):
            try:
                labels = self._original[given]
            except (KeyError, AttributeError):
                known = reprlib.repr(list(self._original.coords))
                raise ValueError(f"{name}={given!r} is not among the coordinates {known}") from None
        if (
            axis is not None
            and isinstance(labels, xr.DataArray)
            and set(labels.dims) & set(dims) - {dims[axis]}
        ):
            raise ValueError(
                f"{name}={labels.name!r} lies along {labels.dims}, "
                f"but the spans lie along {dims[axis]!r}; choose that with `axis`"
            )
        return labels

    def name_of_by(self, given: Any, axis: int) -> Any:
        return super().name_of_by(given, axis) or self._original.dims[axis]

    def for_each_column(
        self, given: Any, name: str, labels: Labels | None = None, axis: Axes = 0
    ) -> list[Any]:
        """A DataArray that shares a dimension with the answers broadcasts by their names."""
        if not isinstance(given, xr.DataArray) or self._original is None:
            return [given]
        is_rows = labels is None or labels.rows is not None
        dims = self._original.dims if labels is None or is_rows else self._frame_of(labels, axis)[0]
        if not set(given.dims) & set(dims):
            return [given]
        absent = [dim for dim in dims if dim not in given.dims]
        return [given.expand_dims(absent).transpose(..., *dims)]

    def own_times(self, axis: int) -> Column | None:
        index = self._original.indexes.get(self._original.dims[axis])
        return None if index is None else times_in(index)

    def for_ranges(self, *bounds: Any) -> Xarray:
        labelled = next((each for each in bounds if isinstance(each, xr.DataArray)), None)
        original = (
            self._original if self._original is not None and self._original.ndim > 1 else None
        )
        return Xarray(original, self._name, self._zone, labelled)

    def describe(self) -> dict[str, Any]:
        return stored.description("xarray", self._name, zone=stored.store_zone(self._zone))

    def wrap(self, results: list[Result], statistic: Statistic, labels: Labels, axis: Axes) -> Any:
        if self._original is None:
            return self._label_ranges(results[0], statistic, labels.shape)
        data, (dims, coords, shape) = self._array(results[0]), self._frame_of(labels, axis)
        if data.shape[data.ndim - len(dims) :] != shape:
            raise ValueError(
                f"{statistic.name} would stretch a dimension of the answers, of shape {shape}, "
                f"to {data.shape}; give it a leading axis of its own"
            )
        result = self._label(data, statistic, dims, coords)
        if statistic.gives not in ("positions", "counts", "ranks"):  # which have no unit
            result.attrs = dict(self._original.attrs)
        return result

    def wrap_named(self, named: Named, labels: Labels, axis: Axes) -> Any:
        arrays = super().wrap_named(named, labels, axis)
        return xr.Dataset(
            {name: np.nan if each is np.ma.masked else each for name, each in arrays.items()}
        )

    def _frame_of(self, labels: Labels, axis: Axes) -> tuple[tuple[Any, ...], Any, tuple[int, ...]]:
        """The dimensions, the coordinates and the shape of one layer of answers."""
        original, axes = self._original, axis if isinstance(axis, tuple) else (axis,)
        if labels.rows is not None:
            like = original.isel({original.dims[axes[0]]: as_key(labels.rows)})
            return like.dims, like.coords, like.shape
        gone = {original.dims[i] for i in axes}
        others = [dim for dim in original.dims if dim not in gone]
        kept = original.coords.to_dataset().drop_dims(gone, errors="ignore").coords
        own_dims, own = self._coordinates_of(labels, {*others, *kept})
        dims = (*others[: min(axes)], *own_dims, *others[min(axes) :])
        sizes = dict(original.sizes) | dict(zip(own_dims, labels.shape, strict=True))
        return dims, kept.assign(own), tuple(sizes[dim] for dim in dims)

    def _coordinates_of(self, labels: Labels, taken: set[Any]) -> tuple[tuple[Any, ...], Any]:
        """The dimensions of the spans of one series, and their coordinates."""
        if labels.keys:
            names = labels.key_names(taken)
            index = Pandas([]).index_of(labels, names)
            if not isinstance(index, pd.MultiIndex):
                return (names[0],), {names[0]: index}
            dim = _unused("group", {*taken, *names})
            return (dim,), xr.Coordinates.from_pandas_multiindex(index, dim)
        like = self._bounds
        if like is not None and like.shape == labels.shape and not taken & set(like.dims):
            return like.dims, like.coords
        return _numbered(_unused("range", taken), len(labels.shape)), {}

    def _label_ranges(self, result: Result, statistic: Statistic, shape: tuple[int, ...]) -> Any:
        if not shape and not (self._zone and result.values.ndim):
            return self.wrap_value(result.plain())
        data = self._array(result)
        labels = Labels(data.shape[data.ndim - len(shape) :])
        return self._label(data, statistic, *self._coordinates_of(labels, set()))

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
        title = _unused("quantile" if statistic.name == "q" else statistic.name, {*dims, *coords})
        leading = _numbered(title, data.ndim - len(dims))
        result = xr.DataArray(xr.Variable(leading + dims, data), coords, leading + dims)
        result.name = self._name
        if len(leading) == 1:
            result.coords[title] = layer_labels(statistic, data.shape[0], len(dims))
        return result


def _unused(name: str, taken: set[Any]) -> str:
    return _unused(f"{name}_", taken) if name in taken else name


def _numbered(name: str, count: int) -> tuple[str, ...]:
    return (name,) if count == 1 else tuple(f"{name}_{i}" for i in range(count))
