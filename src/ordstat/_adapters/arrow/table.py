"""An array, a table or a record batch as a container."""

from __future__ import annotations

from typing import Any

import pyarrow as pa  # type: ignore[import-untyped]

from ordstat._adapters import PERIODS
from ordstat._adapters.arrow.read import COLUMNS, FRAMES
from ordstat._adapters.arrow.wrap import ArrowWriter, heading_of
from ordstat._containers.table import Table
from ordstat._containers.table_writer import Heading


def contain(values: Any, keys: dict[str, Any]) -> ArrowTable | None:
    if isinstance(values, FRAMES):
        return ArrowTable.of_frame(_with_periods_known(values), keys)
    return ArrowTable.of_series(values, _heading(values)) if isinstance(values, COLUMNS) else None


def _heading(column: Any, name: str | None = None) -> Heading:
    return heading_of(name, column.type, "chunked" if isinstance(column, pa.ChunkedArray) else "")


class ArrowTable(Table):
    library = "pyarrow"
    writer = ArrowWriter

    def _names_in(self, frame: Any) -> Any:
        return frame.column_names

    def _column_at(self, number: int) -> Any:
        return self.original.column(number)

    def _heading_at(self, number: int) -> Heading:
        return _heading(self._column_at(number), self.names[number])

    def _select(self, names: list[Any]) -> Any:
        return self.original.select(names)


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
