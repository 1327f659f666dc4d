"""A Series or a DataFrame as a container. A frame works out the expressions among the arguments."""

from __future__ import annotations

from collections.abc import Sized
from typing import Any

import polars as pl

from ordstat._adapters.polars.read import zone_of
from ordstat._adapters.polars.wrap import PolarsWriter
from ordstat._containers.container import Axes
from ordstat._containers.table import Table
from ordstat._containers.table_writer import Heading
from ordstat._core.errors import one_for_each_row
from ordstat._spans.span_set import Labels


def contain(values: Any, keys: dict[str, Any]) -> PolarsTable | None:
    if isinstance(values, pl.Series):
        return PolarsTable.of_series(values, _heading(values))
    return PolarsTable.of_frame(values, keys) if isinstance(values, pl.DataFrame) else None


def without_literal(given: Any) -> Any:
    """The Python float in an expression such as `pl.lit(0.7)`, which has no width of its own."""
    if not isinstance(given, pl.Expr) or not given.meta.is_literal():
        return given
    found = pl.select(given).to_series()
    is_float = found.dtype == pl.Float64 and len(found) == 1
    return found[0] if is_float and given.meta.eq(pl.lit(found[0])) else given


def _heading(series: pl.Series) -> Heading:
    return Heading(series.name, zone=zone_of(series.dtype))


class PolarsTable(Table):
    library = "polars"
    writer = PolarsWriter

    def _names_in(self, frame: Any) -> Any:
        return frame.columns

    def _column_at(self, number: int) -> Any:
        return self.original.to_series(number)

    def _heading_at(self, number: int) -> Heading:
        return _heading(self._column_at(number))

    def _number_of(self, key: Any) -> int | None:
        is_name = isinstance(key, pl.Expr) and key.meta.is_column()
        return super()._number_of(key.meta.output_name() if is_name else key)

    def several(self, given: Any, rows: int) -> list[Any]:
        has_expression = isinstance(given, list | tuple) and pl.Expr in map(type, given)
        return list(given) if has_expression else super().several(given, rows)

    def look_up(self, given: Any, name: str, axis: int | None) -> Any:
        """A frame works an expression out."""
        if not (self.is_frame and isinstance(given, pl.Expr)) or self._whole:
            return super().look_up(given, name, axis)
        found = self.original.select(given)
        return found.to_series() if found.width == 1 else found

    def worked_out(self, given: Any) -> Any:
        given = without_literal(given)
        return self.look_up(given, "value", 0) if isinstance(given, pl.Expr) else given

    def for_each_column(
        self, given: Any, name: str, labels: Labels | None = None, axis: Axes = 0
    ) -> list[Any]:
        found = self.worked_out(given)
        is_for_buckets = isinstance(given, pl.Expr) and labels and labels.keys
        if is_for_buckets and isinstance(found, Sized) and len(found) == self.length(0) > 1:
            raise one_for_each_row(name)
        return super().for_each_column(found, name, labels, axis)
