"""Answers as pandas' Series, DataFrame, Index and extension arrays."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import tzinfo
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from ordstat._adapters import adapter_module
from ordstat._containers.container import layer_labels
from ordstat._containers.table_writer import Heading, TableWriter, with_nulls
from ordstat._core.column import Array, Column
from ordstat._inputs.keys import Key
from ordstat._spans.span_set import Labels, Rows, as_key
from ordstat._statistics.statistic import Named, Result, Statistic
from ordstat._time.zones import shown_zone

MASKED: dict[str, Any] = {
    "b": pd.arrays.BooleanArray,
    "i": pd.arrays.IntegerArray,
    "u": pd.arrays.IntegerArray,
    "f": pd.arrays.FloatingArray,
}


def index_of(labels: Labels, names: list[Any] | None = None) -> Any:
    """The keys of buckets as an index with a level for each, by default under their own names."""
    keys = labels.keys or ()
    names = names or [key.name for key in keys]
    levels = list(map(_level_of, map(PandasWriter.own_labels, keys), names))
    return pd.MultiIndex.from_arrays(levels, names=names) if len(levels) > 1 else levels[0]


def _level_of(labels: Any, name: Any) -> Any:
    if type(labels) is np.ndarray and labels.dtype.kind == "M":
        return pd.DatetimeIndex(labels, copy=False, name=name)
    if type(labels) is np.ndarray:
        return pd.Index(labels, name=name, tupleize_cols=False)
    index = pd.Index(labels, tupleize_cols=False)
    return index if isinstance(index, pd.MultiIndex) else index.rename(name)


def zoned_index(times: Array, zone: tzinfo) -> pd.DatetimeIndex:
    """A series of NumPy's times in UTC, as pandas holds them in a zone."""
    return pd.DatetimeIndex(times, tz="UTC").tz_convert(zone)


def timestamps(times: Array, zone: tzinfo) -> Array:
    """NumPy's times in UTC as an array of `Timestamp` objects in a zone."""
    return np.asarray(zoned_index(times, zone), object)


class PandasWriter(TableWriter):
    library = "pandas"

    @staticmethod
    def array(result: Result, heading: Heading) -> Any:
        values, kind = result.values, result.values.dtype.kind
        if heading.style.startswith("arrow"):
            return pd.arrays.ArrowExtensionArray(
                adapter_module("arrow.wrap").build(result, heading)
            )
        is_nullable = heading.style == "nullable" and values.dtype != np.float16
        if kind in MASKED and (is_nullable or result.gaps is not None or result.are_indices):
            values, nulls = with_nulls(result)
            if is_nullable or nulls is not None:
                return MASKED[kind](values, np.zeros(len(values), bool) if nulls is None else nulls)
        if kind == "M" and heading.zone is not None:
            return zoned_index(values, heading.zone).array
        return values

    @staticmethod
    def texts(labels: Array) -> Any:
        return labels

    @staticmethod
    def own_zone(column: Column) -> tzinfo | None:
        """pandas 2 takes a name for pytz's zone, which it holds unequal to `zoneinfo`'s."""
        name = getattr(column.zone, "key", None)
        return pd.DatetimeTZDtype(tz=name).tz if name else column.zone and shown_zone(column.zone)

    @classmethod
    def own_labels(cls, key: Key) -> Any:
        """No index can hold float16."""
        labels = super().own_labels(key)
        return labels.astype(np.float32) if labels.dtype == np.float16 else labels

    def _index(self) -> Any:
        """Never the caller's own object, whose name would change with the answers'."""
        if self.labels.keys:
            return index_of(self.labels)
        index, rows, bounds = self.table.row_labels(0), self.labels.rows, self.table.bounds
        if rows is None or index is None:
            return bounds.index.view() if isinstance(bounds, pd.Series) else None
        return index.view() if len(rows) == len(index) else index[as_key(rows)]

    def _take(self, part: Any, rows: Rows) -> Any:
        return part.iloc[as_key(rows)].reset_index(drop=True).copy()

    def _series(self, array: Any, heading: Heading) -> Any:
        like = self.table.original if self.labels.keys is None else None
        if isinstance(like, pd.Index) and array.dtype != np.float16:
            return pd.Index(array, name=heading.name, copy=False)
        if isinstance(like, ExtensionArray):
            return pd.Series(array, copy=False).array
        return pd.Series(array, self._index(), name=heading.name, copy=False)

    def _frame(self, arrays: list[Any], names: Any) -> Any:
        return _frame_of(arrays, names, self._index())

    def names_of(self, numbers: Sequence[int]) -> Any:
        columns = self.table.original.columns
        return columns.view() if len(numbers) == len(columns) else columns.take(numbers)

    def _levels_of(self, numbers: list[int]) -> list[Any]:
        names = self.table.original.columns.take(numbers)
        return list(map(names.get_level_values, range(names.nlevels)))

    def _layered(self, layers: list[dict[int, Any]], titles: list[Any], name: str) -> Any:
        names: Any = pd.Index(titles, name=name)
        if self.table.is_frame:
            levels = self._levels_of([number for layer in layers for number in layer])
            names = pd.MultiIndex.from_arrays([names.repeat(list(map(len, layers))), *levels])
        return self._frame([array for layer in layers for array in layer.values()], names)

    def _titled(self, parts: list[tuple[int, Any, Any]]) -> Any:
        numbers, titles, arrays = map(list, zip(*parts, strict=True))
        names: Any = pd.Index([title or "" for title in titles])
        if self.table.is_frame:
            names = pd.MultiIndex.from_arrays([*self._levels_of(numbers), names])
        return self._frame(arrays, names)

    def _arrays(self, results: list[Result]) -> list[Any]:
        """The answers of one span, for each column."""
        pairs = zip(results, self.table.value_numbers, strict=True)
        return [self.array(each.map(np.ravel), self.table.heading(i)) for each, i in pairs]

    def _whole_columns(self, results: list[Result], statistic: Statistic) -> Any:
        arrays, names = self._arrays(results), self.names_of(self.table.value_numbers)
        if not results[0].values.ndim:
            return pd.Series(_joined(arrays), names)
        if self.table.is_frame_like(self.labels.parameter):
            return _frame_of(arrays, names, self.labels.parameter.index.view())
        return _frame_of(arrays, names, _layer_index(statistic, results[0].values.size))

    def write_stacks(
        self, numbers: list[Sequence[int]], results: list[Result], statistic: Statistic
    ) -> Any:
        """Arrays that need no mask or zone become blocks of the frame as they are."""
        table, dimensions = self.table, results[0].values.ndim
        if any(x.gaps is not None or (x.are_indices and (x.values < 0).any()) for x in results):
            return None
        if not all(table.has_array(table.types[each[0]]) for each in numbers):
            return None
        if not self.labels.shape and dimensions == 1 and len(results) == 1:
            return pd.Series(results[0].values, self.names_of(numbers[0]), copy=False)
        if not self.labels.shape and dimensions == 1:
            parts: list[Any] = [pd.Series(each.values, copy=False) for each in results]
            joined = _joined(parts).take(np.argsort(np.concatenate(numbers)))
            return pd.Series(joined, self.names_of(table.value_numbers), copy=False)
        if dimensions != 2:
            return None
        kept = self._kept_keys()
        first = results[0].values
        index = self._index() if self.labels.shape else _layer_index(statistic, len(first))
        if len(results) == 1 and not kept:
            return pd.DataFrame(first, index, self.names_of(numbers[0]), copy=False)
        parts = [*(pd.DataFrame(each.values, copy=False) for each in results), *kept.values()]
        order = [*(i for each in numbers for i in each), *kept]
        frame = pd.concat(parts, axis=1, ignore_index=True).iloc[:, np.argsort(order)]
        return _labelled(frame, self.names_of(sorted(order)), index)

    def write_named(self, named: Named) -> Any:
        if self.labels.shape:
            return super().write_named(named)
        by_name = (self._arrays(results) for _, results in named.values())
        columns, index = list(map(_joined, zip(*by_name, strict=True))), pd.Index(list(named))
        if self.table.is_frame:
            return _frame_of(columns, self.names_of(self.table.value_numbers), index)
        return pd.Series(columns[0], index, name=self.table.heading(0).name)


def _layer_index(statistic: Statistic, count: int) -> Any:
    return pd.Index(layer_labels(statistic, count, 0), name=statistic.name)


def _frame_of(arrays: list[Any], names: Any, index: Any) -> Any:
    frame = pd.DataFrame(dict(enumerate(arrays)), None if arrays else index, copy=False)
    return _labelled(frame, names, index)


def _labelled(frame: Any, names: Any, index: Any) -> Any:
    frame.columns = names
    if index is not None:
        frame.index = index
    return frame


def _joined(arrays: Sequence[Any]) -> Any:
    """End to end, in their common type; or as objects, if that would round any."""
    if all(type(x) is np.ndarray and x.dtype.kind in "iuf" for x in arrays):
        numbers = np.concatenate(arrays)
        if not (np.abs(numbers, dtype=float) >= 2**53).any():
            return numbers
    parts = list(map(pd.Series, arrays))
    joined = pd.concat(parts, ignore_index=True)
    if all(part.dtype == joined.dtype for part in parts):
        return joined.array
    exact = pd.concat([part.astype(object) for part in parts], ignore_index=True)
    return (joined if joined.dropna().tolist() == exact.dropna().tolist() else exact).array
