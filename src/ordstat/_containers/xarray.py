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
from ordstat._containers.pandas import Pandas, disagree
from ordstat._spans.span_set import Labels, as_key
from ordstat._statistics.statistic import Named, Result, Statistic
from ordstat._values import stored
from ordstat._values.arguments import Unnamed
from ordstat._values.column import Column, Measure
from ordstat._values.errors import warn_of
from ordstat._values.foreign.pandas import time_level, times_in
from ordstat._values.foreign.quantities import unit_of
from ordstat._values.reading import read_values
from ordstat._values.units import Unit


def contain(values: Any, keys: dict[str, Any]) -> Xarray | None:
    if not isinstance(values, xr.DataArray):
        return None
    return Xarray(values, values.name, getattr(values.dtype, "tz", None) or unit_of(values.data))


def restore(description: dict[str, Any]) -> Xarray:
    return Xarray(None, description["name"], stored.load_measure(description["zone"]))


class Xarray(Container):
    def __init__(self, original: Any, name: Any, measure: Measure, bounds: Any = None) -> None:
        self._original, self._name = original, name
        """Ranges of one series keep no original."""
        self._zone = measure if isinstance(measure, tzinfo) else None
        self._unit = measure if isinstance(measure, Unit) else None
        self._bounds = bounds
        """The DataArray that the bounds of ranges came in, if any."""

    @property
    def gives_plain_scalars(self) -> bool:
        return self._zone is None and self._unit is None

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

    def name_of_axis(self, axis: int) -> Any:
        return self._original.dims[axis]

    def axis_of_keys(self, axis: Any, keys: dict[str, Any], *, times: bool = False) -> int:
        meant = self.axis_meant(keys, times=times) if isinstance(axis, Unnamed) else None
        return self.axis_number(axis if meant is None else meant)

    def axis_to_roll(self, axis: Any, keys: dict[str, Any], times: bool) -> int:
        number = self.axis_of_keys(axis, keys, times=times)
        if isinstance(axis, Unnamed) and self.axis_meant(keys, times=times) is None:
            dims = self._original.dims
            timed = [dim for dim in dims if dim == "time" or self._has_times(dim)]
            if timed and dims[number] not in timed:
                warn_of(
                    f"the windows slide along the last dimension, {dims[number]!r}, and not along "
                    f"{timed[0]!r}; name the one that you mean, as in dim={timed[0]!r}"
                )
        return number

    def axis_meant(self, keys: dict[str, Any], *, times: bool) -> int | None:
        """The one that the keys lie along, or else the one that has the times that are needed."""
        dims, rows = self._original.dims, self.length(self.axis_number(-1))
        arrays = [
            self.look_up(key, name, None)
            for name in ("by", "groups")
            for key in self.several(keys.get(name), rows)
        ]
        found = {dim for each in arrays if isinstance(each, xr.DataArray) for dim in each.dims}
        found &= set(dims)
        if not found and times and keys.get("by") is None:
            found = set(filter(self._has_times, dims))
        return int(dims.index(found.pop())) if len(found) == 1 else None

    def _has_times(self, dim: Any) -> bool:
        index = self._original.indexes.get(dim)
        return index is not None and time_level(index) is not None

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
                f"but the spans lie along {dims[axis]!r}; choose that with `dim`"
            )
        if axis is not None:
            self._warn_of_other_coordinates(labels, name)
        return labels

    def _warn_of_other_coordinates(self, given: Any, name: str) -> None:
        own = self._original.indexes
        for dim in given.dims if isinstance(given, xr.DataArray) else ():
            if dim in own and dim in given.indexes and disagree(own[dim], given.indexes[dim]):
                warn_of(
                    f"the values and {name} have different coordinates along {dim!r}, but are "
                    "matched by position. To match by label, pass the latter with "
                    ".reindex_like(values); if position is meant, with .drop_indexes(...)"
                )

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
        if is_rows:
            self._warn_of_other_coordinates(given, name)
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
        return Xarray(original, self._name, self._zone or self._unit, labelled)

    def describe(self) -> dict[str, Any]:
        return stored.description(
            "xarray", self._name, zone=stored.store_measure(self._zone or self._unit)
        )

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
            return statistic.with_unit(self._zoned(result.plain()), self._unit)
        data = self._array(result)
        labels = Labels(data.shape[data.ndim - len(shape) :])
        return self._label(data, statistic, *self._coordinates_of(labels, set()))

    def wrap_value(self, value: Any) -> Any:
        return self._unit.attach(value) if self._unit else self._zoned(value)

    def _zoned(self, value: Any) -> Any:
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
        result = xr.DataArray(
            xr.Variable(leading + dims, statistic.with_unit(data, self._unit)),
            coords,
            leading + dims,
        )
        result.name = self._name
        if len(leading) == 1:
            result.coords[title] = layer_labels(statistic, data.shape[0], len(dims))
        return result


def _unused(name: str, taken: set[Any]) -> str:
    return _unused(f"{name}_", taken) if name in taken else name


def _numbered(name: str, count: int) -> tuple[str, ...]:
    return (name,) if count == 1 else tuple(f"{name}_{i}" for i in range(count))
