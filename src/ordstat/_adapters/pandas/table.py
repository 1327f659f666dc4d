"""A Series or a DataFrame as a container: its columns, its index, and what is matched to them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ordstat._adapters import adapter_module
from ordstat._adapters.pandas.matching import are_equal, covers, is_numbered, matched, span_labels
from ordstat._adapters.pandas.read import COLUMNS, is_masked, time_level, times_in
from ordstat._adapters.pandas.wrap import PandasWriter
from ordstat._containers.container import Axes, is_name
from ordstat._containers.table import Table
from ordstat._containers.table_writer import Heading
from ordstat._core.column import ORDERED_CHARS, Array, Column
from ordstat._inputs.reading import read_values
from ordstat._spans.span_set import Labels


def _row_of_one_block(row: pd.DataFrame) -> Array | None:
    """A frame's one row, if taking it twice shows that pandas holds its columns as one array."""
    first = row.to_numpy()
    return first if np.may_share_memory(first, row.to_numpy()) else None


def contain(values: Any, keys: dict[str, Any]) -> PandasTable | None:
    if isinstance(values, pd.DataFrame):
        return PandasTable.of_frame(values.copy(deep=False), keys)
    if not isinstance(values, COLUMNS):
        return None
    return PandasTable.of_series(values, getattr(values, "name", None), values.dtype)


class PandasTable(Table):
    library = "pandas"
    writer = PandasWriter

    @cached_property
    def types(self) -> Any:
        """Asking a frame for them takes several times as long as a look at one row."""
        width = self.original.shape[1]
        if width > 1 and (row := _row_of_one_block(self.original.iloc[:1])) is not None:
            return [row.dtype] * width
        return self.original.dtypes.to_numpy().tolist()

    def _names_in(self, frame: Any) -> Any:
        return frame.columns.tolist()

    def _known_names(self, frame: Any) -> Any:
        return frame.columns  # which also has the first levels of a MultiIndex

    def _columns_at(self, numbers: Sequence[int]) -> list[Any]:
        if 3 * len(numbers) < self.original.shape[1]:
            return [self.original.iloc[:, i] for i in numbers]
        every = [column for _, column in self.original.items()]  # three times as quick for each
        return [every[i] for i in numbers]

    @staticmethod
    def heading_of(name: Any, dtype: Any, original: Any) -> Heading:
        if isinstance(dtype, pd.ArrowDtype):
            return adapter_module("arrow.wrap").heading_of(name, dtype.pyarrow_dtype, "arrow")  # type: ignore[no-any-return]
        is_nullable = not isinstance(dtype, np.dtype) and is_masked(dtype)
        return Heading(name, "nullable" if is_nullable else "numpy", getattr(dtype, "tz", None))

    def _read(self, part: Any, number: int, name: str) -> Column:
        dtype = part.dtype
        if isinstance(dtype, np.dtype) and dtype.kind != "O":
            return read_values(part.to_numpy(), name)
        if isinstance(dtype, pd.CategoricalDtype | pd.PeriodDtype):
            raise TypeError(f"{name} must be numbers or times, not {dtype}: convert it first")
        return super()._read(part, number, name)

    def has_array(self, dtype: Any) -> bool:
        return isinstance(dtype, np.dtype) and dtype.char in ORDERED_CHARS

    def as_array(self, numbers: Sequence[int], *, may_copy: bool) -> Any:
        frame, is_run = self.original, numbers[-1] - numbers[0] + 1 == len(numbers)
        chosen = slice(numbers[0], numbers[-1] + 1) if is_run else numbers
        if not may_copy and _row_of_one_block(frame.iloc[:1].iloc[:, chosen]) is None:
            return None
        return (frame if len(numbers) == frame.shape[1] else frame.iloc[:, chosen]).to_numpy()

    def row_labels(self, axis: int = 0) -> Any:
        return self.original.index if isinstance(self.original, pd.Series | pd.DataFrame) else None

    def column_labels(self) -> Any:
        return self.original.columns.take(self.value_numbers)

    def _is_level(self, given: Any) -> bool:
        index = self.row_labels()
        return is_name(given) and index is not None and given in index.names

    def _column_equal_to(self, key: Any) -> int | None:
        if not isinstance(key, pd.Series):
            return None
        named = self._numbers_by_name.get(key.name, ())
        return next((i for i in named if self.original.iloc[:, i].equals(key)), None)

    def has_name(self, given: Any) -> bool:
        return self._is_level(given) or super().has_name(given)

    def look_up(self, given: Any, name: str, axis: int | None) -> Any:
        if self._is_level(given) and self._number_of(given) is None and not self._parent:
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
        own, (spans, of) = given.index, span_labels(self, labels, 0)
        if (
            spans is not None
            and len(own) > len((self._parent or self).value_names())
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
        has_others = not covers((self._parent or self).column_labels(), own)
        if has_others and own.dtype.kind in "iu" and spans.dtype.kind in "iu":
            return False  # it has the columns' numbers by chance
        if not covers(own, spans) or not covers(spans, own):
            return not (has_others and covers(own, spans))
        if has_others or len(own) == 1:
            return False
        signs = [
            own.is_(x) or (own.name is not None and own.name == x.name)
            for x in (self.original.columns, spans)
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
