"""pandas: Series, DataFrame, Index and extension arrays."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import tzinfo
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from ordstat._containers.container import Axes, is_name, layer_labels
from ordstat._containers.named import Field
from ordstat._containers.tabular import Tabular, with_nulls
from ordstat._spans.span_set import Labels, Rows, as_key
from ordstat._statistics.statistic import Named, Result, Statistic
from ordstat._values.column import Array, Column
from ordstat._values.errors import warn_of
from ordstat._values.foreign.pandas import COLUMNS, MASKED, is_masked, time_level, times_in
from ordstat._values.keys import Key
from ordstat._values.reading import read_values

_LABELLED = (pd.Series, pd.DataFrame)


def contain(values: Any, keys: dict[str, Any]) -> Pandas | None:
    if isinstance(values, pd.DataFrame):
        parts = [part for _, part in values.items()]
        container = Pandas.of_frame(values, parts, list(map(_field, parts)), keys)
    elif isinstance(values, COLUMNS):
        container = Pandas.of_series(values, _field(values))
    else:
        return None
    for name, given in keys.items():
        if given is not None:
            container.warn_of_other_index(given, name)
    return container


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
    range_labels: Any = None
    """The index of the Series that the ranges' bounds came in."""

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
        return pd.DatetimeTZDtype(tz=name).tz if name else column.zone

    def _row_labels(self) -> Any:
        return self._original.index if isinstance(self._original, _LABELLED) else None

    def warn_of_other_index(self, given: Any, name: str) -> None:
        index = self._row_labels()
        if index is None or (name == "weights" and self.is_frame and self.names_columns(given)):
            return
        for key in self.several(given, len(index)):
            if isinstance(key, _LABELLED) and disagree(index, key.index):
                warn_of(
                    f"the values and {name} have different indexes, but their rows are matched by "
                    "position. To match by label, pass the latter with .reindex(values.index); "
                    "if position is meant, with .to_numpy()"
                )
                return

    def _is_level(self, given: Any) -> bool:
        index = self._row_labels()
        return is_name(given) and index is not None and given in index.names

    def has_name(self, given: Any) -> bool:
        return self._is_level(given) or super().has_name(given)

    def look_up(self, given: Any, name: str, axis: int | None) -> Any:
        if self._is_level(given) and self._number_of(given) is None and not self._whole:
            return self._row_labels().get_level_values(given)
        return super().look_up(given, name, axis)

    def name_of_by(self, given: Any, axis: int) -> Any:
        index = self._row_labels()
        return index.names[time_level(index)] if given is None else super().name_of_by(given, axis)

    def for_each_column(
        self, given: Any, name: str, labels: Labels | None = None, axis: Axes = 0
    ) -> list[Any]:
        """A Series that is labelled by a frame's columns, such as its medians, has one for each."""
        names = self.value_names()
        if (
            self.is_frame
            and self.names_columns(given)
            and not given.index.equals(self._original.index)
            and not self._fits_answers(given, labels)
        ):
            return [given.loc[each] for each in names]
        return super().for_each_column(given, name, labels, axis)

    def _fits_answers(self, given: Any, labels: Labels | None) -> bool:
        """Whether a Series has an entry for each answer, and has the columns' names by chance."""
        is_counted = pd.api.types.is_integer_dtype(given.index)
        has_others = len(given) > len(self.columns) or (labels is not None and labels.rows is None)
        return given.shape == self._answers_shape(labels) and is_counted and has_others

    def names_columns(self, given: Any) -> bool:
        return isinstance(given, pd.Series) and all(
            each in given.index for each in self.value_names()
        )

    def own_times(self, axis: int) -> Column | None:
        index = self._row_labels()
        return None if index is None else times_in(index)

    def for_ranges(self, *bounds: Any) -> Self:
        container = super().for_ranges(*bounds)
        labelled = [each.index for each in bounds if isinstance(each, pd.Series)]
        if labelled and all(np.size(each) in (1, len(labelled[0])) for each in bounds):
            container.range_labels = labelled[0]
        return container

    def _index(self, labels: Labels) -> Any:
        """Never the caller's own object, whose name would change with the answers'."""
        if labels.keys:
            return self.index_of(labels, [key.name for key in labels.keys])
        index, rows = self._row_labels(), labels.rows
        if rows is None or index is None:
            return None if self.range_labels is None else self.range_labels.view()
        return index.view() if len(rows) == len(index) else index[as_key(rows)]

    def index_of(self, labels: Labels, names: list[Any]) -> Any:
        """The keys of buckets, with a level for each."""
        levels = [pd.Index(self._own_labels(key), tupleize_cols=False) for key in labels.keys or ()]
        if len(levels) > 1:
            return pd.MultiIndex.from_arrays(levels, names=names)
        return levels[0] if isinstance(levels[0], pd.MultiIndex) else levels[0].rename(names[0])

    def _own_labels(self, key: Key) -> Any:
        labels = super()._own_labels(key)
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
        if kind in MASKED and (is_nullable or result.gaps is not None):
            values, nulls = with_nulls(result)
            return MASKED[kind](values, np.zeros(len(values), bool) if nulls is None else nulls)
        if kind == "M" and field.zone is not None:
            return pd.DatetimeIndex(values, tz="UTC").tz_convert(field.zone).array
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

    def _whole_columns(self, results: list[Result], statistic: Statistic) -> Any:
        arrays, names = self._arrays(results), self._names_of(self._value_numbers())
        if not results[0].values.ndim:
            return pd.Series(_joined(arrays), names)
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


def disagree(index: Any, other: Any) -> bool:
    """Whether as many labels differ by more than their type or zone."""
    if len(index) != len(other) or index.equals(other):
        return False
    return bool(index.dtype == other.dtype or not index.astype(object).equals(other.astype(object)))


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
