"""pandas: Series, DataFrame, Index and extension arrays."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from ordstat._containers.container import is_name
from ordstat._containers.libraries import adapter_named
from ordstat._containers.tabular import Field, Tabular, refuse_frame, refuse_type, with_nulls
from ordstat._statistics.sheet import Answers
from ordstat._values.column import Column
from ordstat._values.reading import read_column, read_values
from ordstat._values.zones import standard_zone
from ordstat._windows.arrangement import Rows, as_key

_COLUMNS = (pd.Series, pd.Index, ExtensionArray)
_LABELLED = (pd.Series, pd.DataFrame)
_MASKED: dict[str, Any] = {
    "b": pd.arrays.BooleanArray,
    "i": pd.arrays.IntegerArray,
    "u": pd.arrays.IntegerArray,
    "f": pd.arrays.FloatingArray,
}


def read(given: Any, name: str) -> Column | None:
    if isinstance(given, pd.DataFrame):
        raise refuse_frame(name)
    if not isinstance(given, _COLUMNS):
        return None
    dtype: Any = given.dtype
    if isinstance(dtype, np.dtype):
        return read_column(given.to_numpy(), name)
    array: Any = getattr(given, "array", given)
    if isinstance(dtype, pd.ArrowDtype):
        return read_column(array.__arrow_array__(), name)
    if _is_masked(dtype):
        # pandas has no public way to these two that does not copy.
        return Column(array._data, array._mask if array._mask.any() else None)
    if isinstance(dtype, pd.DatetimeTZDtype):
        return Column(array.to_numpy(f"M8[{dtype.unit}]"), None, standard_zone(dtype.tz))
    if isinstance(dtype, pd.PeriodDtype):
        return read(array.to_timestamp(), name)
    if isinstance(dtype, pd.CategoricalDtype) and len(array.categories):
        column = read_column(array.categories, name).part(array.codes)
        return column._replace(hidden=array.codes < 0)
    return read_column(np.asarray(array), name)


def read_groups(given: Any) -> Column | None:
    if not isinstance(given, _COLUMNS) or given.dtype.kind in "biufmM":
        return None
    try:
        codes = given.factorize()[0]
    except TypeError as error:
        raise TypeError(f"groups must be labels that can be hashed: {error}") from None
    return Column(codes, codes < 0)


def contain(values: Any, keys: tuple[Any, ...]) -> Pandas | None:
    if isinstance(values, pd.DataFrame):
        parts = [part for _, part in values.items()]
        return Pandas.of_frame(values, parts, list(map(_field, parts)), keys)
    if not isinstance(values, _COLUMNS):
        return None
    return Pandas.of_series(values, _field(values))


def restore(description: dict[str, Any]) -> Pandas:
    return Pandas.restored(description)


def times_in(index: Any) -> Column | None:
    """An index's times, or those of its one level that has any."""
    levels = [index.get_level_values(i) for i in range(index.nlevels) if _is_time(index, i)]
    return read(levels[0], "the index") if len(levels) == 1 else None


def _is_time(index: Any, level: int) -> bool:
    labels = index.levels[level] if isinstance(index, pd.MultiIndex) else index
    return (
        labels.dtype.kind in "mM"
        or isinstance(labels.dtype, pd.PeriodDtype)
        or (labels.dtype == object and labels.inferred_type == "date")
    )


def _is_masked(dtype: Any) -> bool:
    return dtype.construct_array_type() in _MASKED.values()


def _field(column: Any) -> Field:
    name, dtype = getattr(column, "name", None), column.dtype
    if isinstance(dtype, np.dtype):
        return Field(name, "numpy")
    if isinstance(dtype, pd.ArrowDtype):
        arrow: Any = adapter_named("pyarrow")
        field: Field = arrow.field_of(name, dtype.pyarrow_dtype, "arrow")
        return field
    return Field(name, "nullable" if _is_masked(dtype) else "numpy", getattr(dtype, "tz", None))


class Pandas(Tabular):
    library = "pandas"
    _range_labels: Any = None
    """The index of the Series that the ranges' bounds came in."""

    def _read(self, part: Any, place: int, name: str) -> Column:
        dtype = part.dtype
        if isinstance(dtype, np.dtype) and dtype.kind != "O":
            return read_values(part.to_numpy(), name)
        if isinstance(dtype, pd.CategoricalDtype | pd.PeriodDtype):
            raise refuse_type(part, name)
        return super()._read(part, place, name)

    def _row_labels(self) -> Any:
        return self._source.index if isinstance(self._source, _LABELLED) else None

    def _look_up(self, given: Any, name: str, axis: int) -> Any:
        index = self._row_labels()
        is_level = is_name(given) and index is not None and given in index.names
        if is_level and self._place_of(given) is None:
            return index.get_level_values(given)
        return super()._look_up(given, name, axis)

    def for_each_column(self, given: Any, name: str) -> list[Any]:
        """A Series that is labelled by a frame's columns, such as its medians, has one for each."""
        names = self._value_names()
        if (
            self._is_frame
            and isinstance(given, pd.Series)
            and not given.index.equals(self._source.index)
            and all(each in given.index for each in names)
        ):
            return [given.loc[each] for each in names]
        return super().for_each_column(given, name)

    def own_times(self, axis: int) -> Column | None:
        index = self._row_labels()
        return None if index is None else times_in(index)

    def for_ranges(self, *bounds: Any) -> Self:
        container = super().for_ranges()
        labelled = [each.index for each in bounds if isinstance(each, pd.Series)]
        if labelled and all(np.size(each) in (1, len(labelled[0])) for each in bounds):
            container._range_labels = labelled[0]
        return container

    def _index(self, rows: Rows | None) -> Any:
        """Never the caller's own object, whose name would change with the answers'."""
        index = self._row_labels()
        if rows is None or index is None:
            return None if self._range_labels is None else self._range_labels.view()
        return index.view() if len(rows) == len(index) else index[as_key(rows)]

    def _array(self, answers: Answers, field: Field) -> Any:
        values, kind = answers.values, answers.values.dtype.kind
        if field.style.startswith("arrow"):
            arrow: Any = adapter_named("pyarrow")
            return pd.arrays.ArrowExtensionArray(arrow.build(answers, field))
        is_nullable = field.style == "nullable" and values.dtype != np.float16
        if kind in _MASKED and (is_nullable or answers.gaps is not None):
            values, nulls = with_nulls(answers)
            return _MASKED[kind](values, np.zeros(len(values), bool) if nulls is None else nulls)
        if kind == "M" and field.zone is not None:
            return pd.DatetimeIndex(values, tz="UTC").tz_convert(field.zone).array
        return values

    def _take(self, part: Any, rows: Rows) -> Any:
        return part.iloc[as_key(rows)].reset_index(drop=True).copy()

    def _series(self, array: Any, field: Field, rows: Rows | None) -> Any:
        if isinstance(self._source, pd.Index) and array.dtype != np.float16:
            return pd.Index(array, name=field.name, copy=False)
        if isinstance(self._source, ExtensionArray):
            return pd.Series(array, copy=False).array
        return pd.Series(array, self._index(rows), name=field.name, copy=False)

    def _frame(self, arrays: list[Any], names: Any, rows: Rows | None) -> Any:
        index = self._index(rows)
        frame = pd.DataFrame(dict(enumerate(arrays)), None if arrays else index, copy=False)
        frame.columns = names if isinstance(names, pd.Index) else self._source.columns.view()
        if index is not None:
            frame.index = index
        return frame

    def _layered(
        self, layers: list[list[Any]], labels: list[Any], name: str, rows: Rows | None
    ) -> Any:
        names: Any = pd.Index(labels, name=name)
        if self._is_frame:
            inner = self._source.columns
            repeated = inner.take(np.tile(np.arange(len(inner)), len(labels)))
            levels = map(repeated.get_level_values, range(inner.nlevels))
            names = pd.MultiIndex.from_arrays([names.repeat(len(inner)), *levels])
        return self._frame([array for layer in layers for array in layer], names, rows)
