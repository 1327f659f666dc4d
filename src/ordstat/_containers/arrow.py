"""Arrow: arrays, chunked arrays, tables and record batches."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]

from ordstat._containers.named import Field
from ordstat._containers.tabular import Tabular, in_known_unit, with_nulls
from ordstat._spans.span_set import Labels, Rows
from ordstat._statistics.statistic import Result
from ordstat._values.column import Array
from ordstat._values.foreign import PERIODS
from ordstat._values.foreign.arrow import COLUMNS, FRAMES, takeable, zone_of
from ordstat._values.zones import name_of


def contain(values: Any, keys: dict[str, Any]) -> Arrow | None:
    if isinstance(values, FRAMES):
        if any(PERIODS.encode() in (field.metadata or {}).values() for field in values.schema):
            values = _with_periods_known(values)
        fields = list(map(_field, values.columns, values.column_names))
        return Arrow.of_frame(values, values.columns, fields, keys)
    return Arrow.of_series(values, _field(values, None)) if isinstance(values, COLUMNS) else None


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


def restore(description: dict[str, Any]) -> Arrow:
    return Arrow.restored(description)


def field_of(name: Any, arrow_type: Any, style: str) -> Field:
    """What answers inherit from a column of this type."""
    is_wide_date = pa.types.is_date64(arrow_type)
    return Field(name, f"{style} date64" if is_wide_date else style, zone_of(arrow_type))


def build(result: Result, field: Field) -> Any:
    """An Arrow array of answers, with nulls in the gaps."""
    values, nulls = with_nulls(result)
    values = in_known_unit(values, ("s", "ms", "us", "ns"))
    array = pa.array(values, mask=nulls)
    if "date64" in field.style and pa.types.is_date32(array.type):
        return array.cast(pa.date64())
    if field.zone is None or values.dtype.kind != "M":
        return array
    return array.view(pa.timestamp(array.type.unit, name_of(field.zone)))


def _field(column: Any, name: str | None) -> Field:
    return field_of(name, column.type, "chunked" if isinstance(column, pa.ChunkedArray) else "")


class Arrow(Tabular):
    library = "pyarrow"

    def _array(self, result: Result, field: Field) -> Any:
        return build(result, field)

    def _names_in(self, frame: Any) -> Any:
        return frame.column_names

    def _select(self, names: list[Any]) -> Any:
        return self._original.select(names)

    def _take(self, part: Any, rows: Rows) -> Any:
        if isinstance(rows, range) and rows.step == 1:
            return part.slice(rows.start, len(rows))
        return takeable(part).take(np.asarray(rows, np.int64))

    def _texts(self, labels: Array) -> Any:
        try:
            return pa.array(labels)
        except pa.ArrowException as error:
            raise TypeError(f"groups must be labels that Arrow can hold: {error}") from None

    def _series(self, array: Any, field: Field, labels: Labels) -> Any:
        if labels.keys:
            return self._frame([array], [field.name or "values"], labels)
        return pa.chunked_array([array]) if "chunked" in field.style else array

    def _frame(self, arrays: list[Any], names: list[Any], labels: Labels) -> Any:
        kind = pa.RecordBatch if isinstance(self._original, pa.RecordBatch) else pa.Table
        columns = list(self._with_keys(arrays, names, labels))
        return kind.from_arrays(
            [array for array, _ in columns], names=[name for _, name in columns]
        )
