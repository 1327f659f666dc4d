"""An array, a table or a record batch as a container, and answers as such objects."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]

from ordstat._adapters import PERIODS
from ordstat._adapters.arrow.read import COLUMNS, FRAMES, takeable, zone_of
from ordstat._containers.table import Table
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


class ArrowTable(Table):
    library = "pyarrow"
    writer = ArrowWriter

    def _names_in(self, frame: Any) -> Any:
        return frame.column_names

    def _columns_at(self, numbers: Sequence[int]) -> list[Any]:
        return list(map(self.original.column, numbers))

    @staticmethod
    def heading_of(name: Any, dtype: Any, original: Any) -> Heading:
        is_chunked = isinstance(original, pa.ChunkedArray | pa.Table)
        return heading_of(name, dtype, "chunked" if is_chunked else "")

    @cached_property
    def types(self) -> Any:
        return self.original.schema.types

    def _select(self, names: list[Any]) -> Any:
        return self.original.select(names)


def contain(values: Any, keys: dict[str, Any]) -> ArrowTable | None:
    if isinstance(values, FRAMES):
        return ArrowTable.of_frame(_with_periods_known(values), keys)
    return ArrowTable.of_series(values, None, values.type) if isinstance(values, COLUMNS) else None


def _with_periods_known(frame: Any) -> Any:
    """Until pandas has told Arrow of its periods, they come as bare integers with a note."""
    for i, field in enumerate(frame.schema):
        if PERIODS.encode() in (field.metadata or {}).values() and field.type == pa.int64():
            kind = _Periods(field.metadata.get(b"ARROW:extension:metadata", b""))
            frame = frame.set_column(i, field.name, kind.wrap_array(frame.column(i)))
    return frame


class _Periods(pa.ExtensionType):  # type: ignore[misc]
    def __init__(self, frequency: bytes) -> None:
        self._frequency = frequency
        super().__init__(pa.int64(), PERIODS)

    def __arrow_ext_serialize__(self) -> bytes:
        return self._frequency

    @classmethod
    def __arrow_ext_deserialize__(cls, storage_type: Any, serialized: bytes) -> _Periods:
        return cls(serialized)
