"""Answers as Arrow's arrays, chunked arrays, tables and record batches."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]

from ordstat._adapters.arrow.read import takeable, zone_of
from ordstat._containers.table_writer import Heading, TableWriter, in_known_unit, with_nulls
from ordstat._core.column import Array
from ordstat._spans.span_set import Rows
from ordstat._statistics.statistic import Result
from ordstat._time.zones import name_of


def heading_of(name: Any, arrow_type: Any, style: str) -> Heading:
    """What answers inherit from a column of this type."""
    is_wide_date = pa.types.is_date64(arrow_type)
    return Heading(name, f"{style} date64" if is_wide_date else style, zone_of(arrow_type))


def build(result: Result, heading: Heading) -> Any:
    """An Arrow array of answers, with nulls in the gaps."""
    values, nulls = with_nulls(result)
    values = in_known_unit(values, ("s", "ms", "us", "ns"))
    array = pa.array(values, mask=nulls)
    if "date64" in heading.style and pa.types.is_date32(array.type):
        return array.cast(pa.date64())
    if heading.zone is None or values.dtype.kind != "M":
        return array
    return array.view(pa.timestamp(array.type.unit, name_of(heading.zone)))


class ArrowWriter(TableWriter):
    library = "pyarrow"
    array = staticmethod(build)

    @staticmethod
    def texts(labels: Array) -> Any:
        try:
            return pa.array(labels)
        except pa.ArrowException as error:
            raise TypeError(f"groups must be labels that Arrow can hold: {error}") from None

    def _take(self, part: Any, rows: Rows) -> Any:
        if isinstance(rows, range) and rows.step == 1:
            return part.slice(rows.start, len(rows))
        return takeable(part).take(np.asarray(rows, np.int64))

    def _series(self, array: Any, heading: Heading) -> Any:
        if self.labels.keys:
            return self._frame([array], [heading.name or "values"])
        return pa.chunked_array([array]) if "chunked" in heading.style else array

    def _frame(self, arrays: list[Any], names: list[Any]) -> Any:
        kind = pa.RecordBatch if isinstance(self.table.original, pa.RecordBatch) else pa.Table
        columns = list(self._with_keys(arrays, names))
        return kind.from_arrays([x for x, _ in columns], names=[name for _, name in columns])
