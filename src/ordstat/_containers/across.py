"""A frame's columns side by side in one array, for statistics across its rows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ordstat._containers.container import Axes, Container, is_name
from ordstat._containers.labelled import is_labelled, matching
from ordstat._spans.span_set import Labels
from ordstat._statistics.statistic import Named, Result, Statistic
from ordstat._values.column import Column
from ordstat._values.converting import fit
from ordstat._values.reading import read_values
from ordstat._values.weights import weighted

if TYPE_CHECKING:
    from ordstat._containers.tabular import Tabular


class Across(Container):
    def __init__(self, frame: Tabular) -> None:
        super().__init__([_side_by_side(frame.columns, "values")])
        self._frame, self._series = frame, frame.as_one_series()
        self._rows = Labels((frame.length(0),), range(frame.length(0)))

    def axis_number(self, axis: Any) -> int:
        return super().axis_number({"index": 0, "rows": 0, "columns": 1}.get(axis, axis))

    def weighted_columns(self, given: Any, axes: tuple[int, ...]) -> list[Column]:
        """A name or a frame gives each value a weight. A series has one for each column."""
        given = self._frame.own_weights(given, dimensions=1)
        if is_labelled(given) and not self._frame.is_frame_like(given):
            is_foreign = self._frame.library != "pandas"
            names = self._frame.column_labels()
            given = matching().matched(
                given, names, "weights", "the columns", is_foreign=is_foreign
            )
        if is_name(given) or self._frame.is_frame_like(given):
            each = self._frame.for_each_column(self._frame.look_up(given, "weights", 0), "weights")
            given = _side_by_side([read_values(part, "weights") for part in each], "weights")
        return self.columns if given is None else [weighted(self.columns[0], given, axes)]

    def for_each_column(
        self, given: Any, name: str, labels: Labels | None = None, axis: Axes = 0
    ) -> list[Any]:
        given = self._frame.worked_out(given)
        return self._series.for_each_column(given, name, self._rows) if axis == 1 else [given]

    def wrap(self, results: list[Result], statistic: Statistic, labels: Labels, axis: Axes) -> Any:
        if labels.rows is None:
            return self._series.wrap(results, statistic, self._of_answers(labels, axis), 0)
        by_column = results[0].map(np.transpose)
        columns = [by_column.layer(i) for i in range(len(self._frame.columns))]
        return self._frame.wrap(columns, statistic, self._rows, 0)

    def wrap_named(self, named: Named, labels: Labels, axis: Axes) -> Any:
        return self._series.wrap_named(named, self._of_answers(labels, axis), 0)

    def _of_answers(self, labels: Labels, axis: Axes) -> Labels:
        return self._rows if axis == 1 else labels


def _side_by_side(columns: list[Column], name: str) -> Column:
    dtypes = dict.fromkeys(column.values.dtype for column in columns)
    if len({dtype.kind if dtype.kind in "mM" else "" for dtype in dtypes}) > 1:
        raise TypeError(
            f"{name} has columns of {', '.join(map(str, dtypes))}, which have no common order"
        )
    if len({column.zone is None for column in columns}) > 1:
        raise TypeError(f"{name} has columns with and without a time zone, which cannot be mixed")
    dtype, zone = np.result_type(*dtypes), columns[0].zone
    columns = [
        each if each.values.dtype == dtype else fit(each, dtype, zone, name) for each in columns
    ]
    is_masked = any(each.mask is not None and each.mask.any() for each in columns)
    mask = np.stack([each.missing() for each in columns]).T if is_masked else None
    return Column(np.stack([each.values for each in columns]).T, mask, zone)
