"""pandas: Series, DataFrame, Index and extension arrays."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from ordstat._containers.container import is_name
from ordstat._containers.tabular import Field, Tabular, refuse_type, with_nulls
from ordstat._spans.span_set import Rows, as_key
from ordstat._statistics.statistic import Result
from ordstat._values.column import Column
from ordstat._values.foreign.pandas import COLUMNS, MASKED, is_masked, times_in
from ordstat._values.reading import read_values

_LABELLED = (pd.Series, pd.DataFrame)


def contain(values: Any, keys: tuple[Any, ...]) -> Pandas | None:
    if isinstance(values, pd.DataFrame):
        parts = [part for _, part in values.items()]
        return Pandas.of_frame(values, parts, list(map(_field, parts)), keys)
    if not isinstance(values, COLUMNS):
        return None
    return Pandas.of_series(values, _field(values))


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
            raise refuse_type(part, name)
        return super()._read(part, number, name)

    def _row_labels(self) -> Any:
        return self._original.index if isinstance(self._original, _LABELLED) else None

    def look_up(self, given: Any, name: str, axis: int) -> Any:
        index = self._row_labels()
        is_level = is_name(given) and index is not None and given in index.names
        if is_level and self._number_of(given) is None:
            return index.get_level_values(given)
        return super().look_up(given, name, axis)

    def for_each_column(self, given: Any, name: str) -> list[Any]:
        """A Series that is labelled by a frame's columns, such as its medians, has one for each."""
        names = self._value_names()
        if (
            self._is_frame
            and isinstance(given, pd.Series)
            and not given.index.equals(self._original.index)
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
            container.range_labels = labelled[0]
        return container

    def _index(self, rows: Rows | None) -> Any:
        """Never the caller's own object, whose name would change with the answers'."""
        index = self._row_labels()
        if rows is None or index is None:
            return None if self.range_labels is None else self.range_labels.view()
        return index.view() if len(rows) == len(index) else index[as_key(rows)]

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

    def _series(self, array: Any, field: Field, rows: Rows | None) -> Any:
        if isinstance(self._original, pd.Index) and array.dtype != np.float16:
            return pd.Index(array, name=field.name, copy=False)
        if isinstance(self._original, ExtensionArray):
            return pd.Series(array, copy=False).array
        return pd.Series(array, self._index(rows), name=field.name, copy=False)

    def _frame(self, arrays: list[Any], names: Any, rows: Rows | None) -> Any:
        index = self._index(rows)
        frame = pd.DataFrame(dict(enumerate(arrays)), None if arrays else index, copy=False)
        frame.columns = names if isinstance(names, pd.Index) else self._original.columns.view()
        if index is not None:
            frame.index = index
        return frame

    def _layered(
        self, layers: list[list[Any]], labels: list[Any], name: str, rows: Rows | None
    ) -> Any:
        names: Any = pd.Index(labels, name=name)
        if self._is_frame:
            inner = self._original.columns
            repeated = inner.take(np.tile(np.arange(len(inner)), len(labels)))
            levels = map(repeated.get_level_values, range(inner.nlevels))
            names = pd.MultiIndex.from_arrays([names.repeat(len(inner)), *levels])
        return self._frame([array for layer in layers for array in layer], names, rows)
