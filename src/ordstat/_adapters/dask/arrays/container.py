"""A Dask array, bare or inside an xarray object, as a container."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.array.utils import meta_from_array
from dask.utils import parse_bytes

from ordstat._adapters import is_quantity
from ordstat._containers.container import Axes, Container, unwrap
from ordstat._core.column import Array, Column, require_ordered
from ordstat._core.missing import refuse_missing
from ordstat._inputs.keys import Key
from ordstat._inputs.reading import is_lazy, read_values
from ordstat._spans.span_set import Labels
from ordstat._statistics.statistic import Named, Result, Statistic


def read_lazy(given: Any, name: str) -> da.Array:
    """The Dask array in a lazy object, if it is one that can be worked on."""
    array = given.data if _is_labelled(given) else given
    if is_quantity(meta_from_array(array) if isinstance(array, da.Array) else array):
        raise TypeError(
            f"{name} is a lazy quantity, whose unit would be lost: give its .magnitude in pint, "
            "or chunk its .value in astropy"
        )
    if not isinstance(array, da.Array):
        raise TypeError(
            f"{name} is a lazy {type(given).__name__}, and a Dask array is needed here: "
            "take a frame's column with .to_dask_array(lengths=True), or compute it first"
        )
    if any(map(math.isnan, array.shape)):
        raise ValueError(
            f"{name} has chunks of unknown size, so its positions are unknown too: "
            "call .compute_chunk_sizes() first"
        )
    if not isinstance(meta_from_array(array), np.ndarray | np.generic):
        raise TypeError(
            f"{name} must have NumPy chunks, not {type(meta_from_array(array)).__name__}"
        )
    return _without_empty_chunks(array)


def _without_empty_chunks(array: da.Array) -> da.Array:
    if not array.size:
        return da.from_array(np.empty(array.shape, array.dtype), array.shape)  # type: ignore[no-any-return]
    if all(map(all, array.chunks)):
        return array
    for axis, sizes in enumerate(array.chunks):
        array = array.blocks[(slice(None),) * axis + (np.flatnonzero(sizes).tolist(),)]
    return array


def _is_labelled(given: Any) -> bool:
    return hasattr(type(given), "dims") and hasattr(type(given), "data")


def recut(array: Any, cuts: dict[int, Any]) -> Any:
    """With these chunks along some axes. The others shrink if a chunk would become too large."""
    grown = array.rechunk(cuts)
    limit = parse_bytes(dask.config.get("array.chunk-size")) // array.itemsize
    if math.prod(grown.chunksize) <= max(limit, math.prod(array.chunksize)):
        return grown
    return array.rechunk(dict.fromkeys(range(array.ndim), "auto") | cuts)


class LazyContainer(Container):
    """Its one column holds Dask arrays. The labels, if there are any, are left to xarray's."""

    def __init__(self, values: Any, nan_policy: str) -> None:
        array: Any = read_lazy(values, "values")
        require_ordered(array.dtype, "values")
        if nan_policy == "raise":
            array = array.map_blocks(_complete, meta=meta_from_array(array))
        super().__init__([Column(array)])
        self.array = array
        self.is_masked = np.ma.isMaskedArray(meta_from_array(array))
        """Whether the values say that their chunks are masked arrays."""
        self.holds_masks = not _is_labelled(values)
        """Whether the answers may be masked arrays."""
        self._inner = Container(self.columns) if self.holds_masks else unwrap(values)

    def axis_number(self, axis: Any) -> int:
        return self._inner.axis_number(axis)

    def axis_of_keys(self, axis: Any, keys: dict[str, Any], *, times: bool = False) -> int:
        return self._inner.axis_of_keys(axis, keys, times=times)

    def axes_of_groups(self, axis: Any, groups: Any) -> Any:
        return self._inner.axes_of_groups(axis, groups)

    def along_axes(self, given: Any, name: str, axes: tuple[int, ...]) -> Any:
        return self._inner.along_axes(given, name, axes)

    def several(self, given: Any, rows: int) -> list[Any]:
        return self._inner.several(given, rows)

    def name_of_axis(self, axis: int) -> Any:
        return self._inner.name_of_axis(axis)

    def look_up(self, given: Any, name: str, axis: int | None) -> Any:
        return self._inner.look_up(given, name, axis)

    def name_of_by(self, given: Any, axis: int) -> Any:
        return self._inner.name_of_by(given, axis)

    def read_keys(self, given: Any, name: str, axis: int = 0) -> Column:
        """A lazy `by` stays lazy: the column's values are then a Dask array.

        Labels in memory are copied, since the caller may change them before anything is computed.
        """
        given = self.look_up(given, name, axis)
        if is_lazy(given):
            lazy: Any = read_lazy(self._inner.along_rows(given, name, axis), name)
            require_ordered(lazy.dtype, "a lazy `by`")
            return Column(lazy)
        return copy.deepcopy(self._inner.read_keys(given, name, axis))

    def read_groups(self, given: Any, axis: int) -> list[Key]:
        return copy.deepcopy(self._inner.read_groups(given, axis))

    def own_times(self, axis: int) -> Column | None:
        return self._inner.own_times(axis)

    def weighted_columns(self, given: Any, axes: tuple[int, ...]) -> list[Column]:
        (column,) = super().weighted_columns(given, axes)
        values: Any = column.values
        return [column.map(lambda array: array if array is values else _chunked(array, values))]

    def for_merging(self, column: Column, axes: tuple[int, ...]) -> Column:
        """Dask's `reshape` would make large chunks, and leave the other axes as they are."""
        if len(axes) == column.values.ndim:
            return column
        chunks = recut(column.values, dict.fromkeys(axes, -1)).chunks
        return column.map(lambda array: da.rechunk(array, chunks))

    def for_each_column(
        self, given: Any, name: str, labels: Labels | None = None, axis: Axes = 0
    ) -> list[Any]:
        return self._inner.for_each_column(given, name, labels, axis)

    def cropped(self, kept: Sequence[range]) -> Container:
        return self._inner.cropped(kept)

    def for_ranges(self, *bounds: Any) -> LazyContainer:
        container = copy.copy(self)
        container._inner = self._inner.for_ranges(*bounds)  # noqa: SLF001
        return container

    def wrap(self, results: list[Result], statistic: Statistic, labels: Labels, axis: Axes) -> Any:
        return self._inner.wrap(results, statistic, labels, axis)

    def wrap_named(self, named: Named, labels: Labels, axis: Axes) -> Any:
        return self._inner.wrap_named(named, labels, axis)


def unweighted(container: Container, weights: Any, spans: str) -> Any:
    """The Dask array, for spans that take no weights."""
    if weights is not None:
        raise ValueError(
            f"weights cannot go with {spans} on a Dask array, only with grouped, resample and "
            "along: compute the values first"
        )
    return container.columns[0].values


def _chunked(array: Array, like: da.Array) -> Any:
    """A broadcast array, of which each distinct entry is stored once."""
    cuts = [
        (slice(None), sizes) if stride else (slice(1), -1)
        for stride, sizes in zip(array.strides, like.chunks, strict=True)
    ]
    key, chunks = zip(*cuts, strict=True)
    return da.broadcast_to(da.from_array(array[key].copy(), chunks), like.shape, like.chunks)


def as_chunk(result: Result) -> Array:
    """Answers as a chunk: masked where integers have gaps, and never a Python int."""
    chunk: Array = result.values if result.gaps is None else result.plain()
    return chunk if chunk.ndim else chunk[()]


def _complete(chunk: Array, block_info: Any = None) -> Array:
    """The chunk, unless it has a missing value."""
    corner = [start for start, _ in block_info[0]["array-location"]]

    def locate(position: int) -> int:
        index = np.add(np.unravel_index(position, chunk.shape), corner)
        return int(np.ravel_multi_index(tuple(index), block_info[0]["shape"]))

    refuse_missing(read_values(chunk), locate)
    return chunk
