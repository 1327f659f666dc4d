"""A Dask array, bare or inside an xarray object, as a container."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import dask.array as da
import numpy as np
from dask.array.utils import meta_from_array

from ordstat._containers.container import Axes, Container, as_objects, unwrap
from ordstat._spans.span_set import Labels
from ordstat._statistics.statistic import Result, Statistic
from ordstat._values.column import Array, Column, require_ordered
from ordstat._values.keys import Key
from ordstat._values.missing import refuse_missing
from ordstat._values.reading import is_lazy, read_values

if TYPE_CHECKING:
    from ordstat._statistics.aggregate import Aggregate


def read_lazy(given: Any, name: str) -> da.Array:
    """The Dask array in a lazy object, if it is one that can be worked on."""
    array = given.data if _is_labelled(given) else given
    if not isinstance(array, da.Array):
        raise TypeError(
            f"{name} is a lazy {type(given).__name__}, and only Dask arrays are worked on lazily: "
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
    if not array.size or all(map(all, array.chunks)):
        return array
    for axis, sizes in enumerate(array.chunks):
        array = array.blocks[(slice(None),) * axis + (np.flatnonzero(sizes).tolist(),)]
    return array


def _is_labelled(given: Any) -> bool:
    return hasattr(type(given), "dims") and hasattr(type(given), "data")


class LazyContainer(Container):
    """Its one column is a stand-in, with the array's shape and type but only one zero in memory."""

    def __init__(self, values: Any, nan_policy: str) -> None:
        array = read_lazy(values, "values")
        require_ordered(array.dtype, "values")
        super().__init__([Column(np.broadcast_to(np.zeros((), array.dtype), array.shape))])
        self._labelled = _is_labelled(values)
        self._inner = unwrap(values) if self._labelled else Container(self.columns)
        self.refuses_missing = nan_policy == "raise"
        self.array = (
            array.map_blocks(_complete, meta=meta_from_array(array))
            if self.refuses_missing
            else array
        )

    def axis_number(self, axis: Any) -> int:
        return self._inner.axis_number(axis)

    def read_keys(self, given: Any, name: str, axis: int = 0) -> Column:
        """A lazy `by` stays lazy: the column's values are then a Dask array.

        Labels in memory are copied, since the caller may change them before anything is computed.
        """
        given = self._inner.look_up(given, name, axis)
        if is_lazy(given):
            lazy: Any = read_lazy(given, name)
            require_ordered(lazy.dtype, "a lazy `by`")
            return Column(lazy)
        return copy.deepcopy(self._inner.read_keys(given, name, axis))

    def read_groups(self, given: Any, axis: int) -> list[Key]:
        return copy.deepcopy(self._inner.read_groups(given, axis))

    def describe_axis(self, axis: int) -> str:
        return self._inner.describe_axis(axis)

    def weighted_columns(self, given: Any, axes: tuple[int, ...]) -> list[Column]:
        if given is not None:
            raise ValueError("weights cannot go with a Dask array: compute the values first")
        return self.columns

    def own_times(self, axis: int) -> Column | None:
        return self._inner.own_times(axis)

    def for_each_column(
        self, given: Any, name: str, labels: Labels | None = None, axis: Axes = 0
    ) -> list[Any]:
        return self._inner.for_each_column(given, name)

    def label(
        self,
        lazy: Any,
        statistic: Statistic,
        labels: Labels,
        axis: int,
        *bounds: Any,
        is_filled: bool = False,
    ) -> Any:
        """A lazy array of answers as the caller's kind of object. Ranges give their `bounds`.

        As in memory, one single range has no labels.
        """
        if not self._labelled or not labels.shape:
            return lazy
        may_be_masked = statistic.gives in ("values", "counts") and not statistic.ignores_gaps
        if may_be_masked and not is_filled and lazy.dtype.kind in "biu":
            lazy = lazy.map_blocks(_as_objects, meta=np.empty((0,) * lazy.ndim, object))
        inner = self._inner.for_ranges(*bounds) if bounds else self._inner
        return inner.wrap([Result(lazy)], statistic, labels, axis)

    def label_named(
        self, aggregate: Aggregate, lazies: list[Any], label: Callable[[Any, Statistic], Any]
    ) -> Any:
        """The same for `agg`, from the lazy answers of each of its statistics."""
        named = aggregate.named([Result(lazy)] for lazy in lazies)
        arrays = {
            name: label(result.values, statistic) for name, (statistic, (result,)) in named.items()
        }
        if not all(map(_is_labelled, arrays.values())):
            return arrays
        import xarray as xr

        return xr.Dataset(arrays)


def _as_objects(chunk: Array) -> Array:
    return as_objects(np.asarray(chunk), np.ma.getmaskarray(chunk))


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
