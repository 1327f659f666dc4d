"""pandas: Series, DataFrame, Index and extension arrays."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import tzinfo
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from ordstat._containers.container import Axes, is_name, layer_labels
from ordstat._containers.matching import are_equal, covers, is_numbered, matched
from ordstat._containers.named import Field
from ordstat._containers.tabular import Tabular, with_nulls
from ordstat._spans.span_set import Labels, Rows, as_key
from ordstat._statistics.statistic import Named, Result, Statistic
from ordstat._values.column import Array, Column
from ordstat._values.foreign.pandas import (
    COLUMNS,
    MASKED,
    is_masked,
    time_level,
    times_in,
    zoned_index,
)
from ordstat._values.keys import Key
from ordstat._values.reading import read_values
from ordstat._values.zones import shown_zone

_LABELLED = (pd.Series, pd.DataFrame)


def contain(values: Any, keys: dict[str, Any]) -> Pandas | None:
    if isinstance(values, pd.DataFrame):
        parts = [part for _, part in values.items()]
        return Pandas.of_frame(values, parts, list(map(_field, parts)), keys)
    return Pandas.of_series(values, _field(values)) if isinstance(values, COLUMNS) else None


def index_of(labels: Labels, names: list[Any] | None = None) -> Any:
    """The keys of buckets as an index with a level for each, by default under their own names."""
    keys = labels.keys or ()
    names = names or [key.name for key in keys]
    levels = [pd.Index(Pandas([]).own_labels(key), tupleize_cols=False) for key in keys]
    if len(levels) > 1:
        return pd.MultiIndex.from_arrays(levels, names=names)
    return levels[0] if isinstance(levels[0], pd.MultiIndex) else levels[0].rename(names[0])


def restore(description: dict[str, Any]) -> Pandas:
    return Pandas.restored(description)


def _field(column: Any) -> Field:
    name, dtype = getattr(column, "name", None), column.dtype
    if isinstance(dtype, np.dtype):
        return Field(name, "numpy")
    if isinstance(dtype, pd.ArrowDtype):
        from ordstat._containers import arrow

        return arrow.field_of(name, dtype.pyarrow_dtype, "arrow")
    return Field(name, "nullable" if is_masked(dtype) else "numpy", getattr(dtype, "tz", None))


class Pandas(Tabular):
    library = "pandas"

    def _read(self, part: Any, number: int, name: str) -> Column:
        dtype = part.dtype
        if isinstance(dtype, np.dtype) and dtype.kind != "O":
            return read_values(part.to_numpy(), name)
        if isinstance(dtype, pd.CategoricalDtype | pd.PeriodDtype):
            raise TypeError(f"{name} must be numbers or times, not {dtype}: convert it first")
        return super()._read(part, number, name)

    def _own_zone(self, column: Column) -> tzinfo | None:
        """pandas 2 takes a name for pytz's zone, which it holds unequal to `zoneinfo`'s."""
        name = getattr(column.zone, "key", None)
        return pd.DatetimeTZDtype(tz=name).tz if name else column.zone and shown_zone(column.zone)

    def row_labels(self, axis: int = 0) -> Any:
        return self._original.index if isinstance(self._original, _LABELLED) else None

    def column_labels(self) -> Any:
        return self._names_of(self._value_numbers())

    def _is_level(self, given: Any) -> bool:
        index = self.row_labels()
        return is_name(given) and index is not None and given in index.names

    def _column_equal_to(self, key: Any) -> int | None:
        if not isinstance(key, pd.Series):
            return None
        named = (i for i, field in enumerate(self._fields) if field.name == key.name)
        return next((i for i in named if self._parts[i].equals(key)), None)

    def has_name(self, given: Any) -> bool:
        return self._is_level(given) or super().has_name(given)

    def look_up(self, given: Any, name: str, axis: int | None) -> Any:
        if self._is_level(given) and self._number_of(given) is None and not self._whole:
            return self.row_labels().get_level_values(given)
        return super().look_up(given, name, axis)

    def name_of_by(self, given: Any, axis: int) -> Any:
        index = self.row_labels()
        return index.names[time_level(index)] if given is None else super().name_of_by(given, axis)

    def for_each_column(
        self, given: Any, name: str, labels: Labels | None = None, axis: Axes = 0
    ) -> list[Any]:
        """A Series that is labelled by a frame's columns, such as its medians, has one for each."""
        if (
            self.is_frame
            and isinstance(given, pd.Series)
            and self._is_by_column(given, name, labels)
        ):
            each = matched(given, self.column_labels(), name, "the columns")
            return [each.iloc[i] for i in range(len(each))]
        return super().for_each_column(given, name, labels, axis)

    def _is_by_column(self, given: Any, name: str, labels: Labels | None) -> bool:
        """Whether the labels of a Series are the columns', and not those of the rows or spans."""
        own, (spans, of) = given.index, self.span_labels(labels, 0)
        if (
            spans is not None
            and len(own) > len((self._whole or self).value_names())
            and are_equal(own, spans)
        ):
            return False
        columns = self.column_labels()
        if spans is None:  # whole columns, which take a list of limits too; or ranges
            if is_numbered(own) and labels and labels.shape == own.shape:
                return False
            return covers(own, columns) or (not is_numbered(own) and columns.isin(own).any())
        if not covers(own, columns):
            return False
        has_others = not covers((self._whole or self).column_labels(), own)
        if has_others and own.dtype.kind in "iu" and spans.dtype.kind in "iu":
            return False  # it has the columns' numbers by chance
        if not covers(own, spans) or not covers(spans, own):
            return not (has_others and covers(own, spans))
        if has_others or len(own) == 1:
            return False
        signs = [
            own.is_(x) or (own.name is not None and own.name == x.name)
            for x in (self._original.columns, spans)
        ]
        if signs[0] == signs[1] and not is_numbered(own):
            raise ValueError(
                f"{name} has the labels of both the columns and {of}: give a frame or an array "
                "of the answers' shape"
            )
        return bool(signs[0] and not signs[1])

    def own_times(self, axis: int) -> Column | None:
        index = self.row_labels()
        return None if index is None else times_in(index)

    def _index(self, labels: Labels) -> Any:
        """Never the caller's own object, whose name would change with the answers'."""
        if labels.keys:
            return index_of(labels)
        index, rows = self.row_labels(), labels.rows
        if rows is None or index is None:
            return self.bounds.index.view() if isinstance(self.bounds, pd.Series) else None
        return index.view() if len(rows) == len(index) else index[as_key(rows)]

    def own_labels(self, key: Key) -> Any:
        labels = super().own_labels(key)
        return (
            labels.astype(np.float32) if labels.dtype == np.float16 else labels
        )  # no index has it

    def _texts(self, labels: Array) -> Any:
        return labels

    def _array(self, result: Result, field: Field) -> Any:
        values, kind = result.values, result.values.dtype.kind
        if field.style.startswith("arrow"):
            from ordstat._containers import arrow

            return pd.arrays.ArrowExtensionArray(arrow.build(result, field))
        is_nullable = field.style == "nullable" and values.dtype != np.float16
        if kind in MASKED and (is_nullable or result.gaps is not None or result.are_indices):
            values, nulls = with_nulls(result)
            if is_nullable or nulls is not None:
                return MASKED[kind](values, np.zeros(len(values), bool) if nulls is None else nulls)
        if kind == "M" and field.zone is not None:
            return zoned_index(values, field.zone).array
        return values

    def _take(self, part: Any, rows: Rows) -> Any:
        return part.iloc[as_key(rows)].reset_index(drop=True).copy()

    def _series(self, array: Any, field: Field, labels: Labels) -> Any:
        if (
            labels.keys is None
            and isinstance(self._original, pd.Index)
            and array.dtype != np.float16
        ):
            return pd.Index(array, name=field.name, copy=False)
        if labels.keys is None and isinstance(self._original, ExtensionArray):
            return pd.Series(array, copy=False).array
        return pd.Series(array, self._index(labels), name=field.name, copy=False)

    def _frame(self, arrays: list[Any], names: Any, labels: Labels) -> Any:
        return _frame_of(arrays, names, self._index(labels))

    def _names_of(self, numbers: list[int]) -> Any:
        columns = self._original.columns
        return columns.view() if len(numbers) == len(columns) else columns.take(numbers)

    def _levels_of(self, numbers: list[int]) -> list[Any]:
        names = self._original.columns.take(numbers)
        return list(map(names.get_level_values, range(names.nlevels)))

    def _layered(
        self, layers: list[dict[int, Any]], titles: list[Any], name: str, labels: Labels
    ) -> Any:
        names: Any = pd.Index(titles, name=name)
        if self.is_frame:
            levels = self._levels_of([number for layer in layers for number in layer])
            names = pd.MultiIndex.from_arrays([names.repeat(list(map(len, layers))), *levels])
        return self._frame([array for layer in layers for array in layer.values()], names, labels)

    def _titled(self, parts: list[tuple[int, Any, Any]], labels: Labels) -> Any:
        numbers, titles, arrays = map(list, zip(*parts, strict=True))
        names: Any = pd.Index([title or "" for title in titles])
        if self.is_frame:
            names = pd.MultiIndex.from_arrays([*self._levels_of(numbers), names])
        return self._frame(arrays, names, labels)

    def _arrays(self, results: list[Result]) -> list[Any]:
        """The answers of one span, for each column."""
        fields = (self._fields[i] for i in self._value_numbers())
        return [
            self._array(each.map(np.ravel), field)
            for each, field in zip(results, fields, strict=True)
        ]

    def _whole_columns(self, results: list[Result], statistic: Statistic, labels: Labels) -> Any:
        arrays, names = self._arrays(results), self._names_of(self._value_numbers())
        if not results[0].values.ndim:
            return pd.Series(_joined(arrays), names)
        if self.is_frame_like(labels.parameter):
            return _frame_of(arrays, names, labels.parameter.index.view())
        titles = layer_labels(statistic, results[0].values.size, 0)
        return _frame_of(arrays, names, pd.Index(titles, name=statistic.name))

    def wrap_named(self, named: Named, labels: Labels, axis: Axes) -> Any:
        if labels.shape:
            return super().wrap_named(named, labels, axis)
        by_name = (self._arrays(results) for _, results in named.values())
        columns, index = list(map(_joined, zip(*by_name, strict=True))), pd.Index(list(named))
        if self.is_frame:
            return _frame_of(columns, self._names_of(self._value_numbers()), index)
        return pd.Series(columns[0], index, name=self._fields[0].name)


def _frame_of(arrays: list[Any], names: Any, index: Any) -> Any:
    frame = pd.DataFrame(dict(enumerate(arrays)), None if arrays else index, copy=False)
    frame.columns = names
    if index is not None:
        frame.index = index
    return frame


def _joined(arrays: Iterable[Any]) -> Any:
    """End to end, in their common type; or as objects, if that would round any."""
    parts = list(map(pd.Series, arrays))
    joined = pd.concat(parts, ignore_index=True)
    if all(part.dtype == joined.dtype for part in parts):
        return joined.array
    exact = pd.concat([part.astype(object) for part in parts], ignore_index=True)
    return (joined if joined.dropna().tolist() == exact.dropna().tolist() else exact).array
