"""Finished answers with something else in their gaps, or with gaps for rows that have no span."""

from __future__ import annotations

import reprlib
from typing import Any

import numpy as np

from ordstat._core.column import Column, DType, Integers, Measure
from ordstat._core.errors import bad_type, bad_value
from ordstat._core.units import Unit
from ordstat._inputs.converting import fit, read_like
from ordstat._inputs.reading import as_distance, in_unit, read_column
from ordstat._statistics.statistic import Result, Statistic


def read_fill(fill_value: Any) -> Any:
    """It is None if the gaps stay as they are. Of the missing values, only NaN asks for floats."""
    if fill_value is None:
        return None
    column = read_column(fill_value, "fill_value")
    if column.values.ndim:
        message = f"fill_value must be one value, not {reprlib.repr(fill_value)}"
        raise bad_type(message, "fill_value")
    return None if column.mask is not None and column.mask else fill_value


def filled(result: Result, statistic: Statistic, fill_value: Any, measure: Measure) -> Result:
    """In the type that NumPy gives the answers together with that value."""
    if fill_value is None or statistic.gives in ("positions", "ages") or statistic.ignores_gaps:
        return result
    values, measure = result.values, measure if statistic.gives == "values" else None
    if isinstance(measure, Unit):
        convert = as_distance if statistic.is_distance else in_unit
        fill_value = convert(fill_value, measure, "fill_value")
    fill: Any = read_like(fill_value, values.dtype, measure, "fill_value").values
    if read_column(fill_value, "fill_value").has_missing():
        fill = fill_value if isinstance(fill_value, float | np.floating) else np.nan
        if values.dtype.kind in "mM":
            return result
    elif type(fill_value) in (int, float) or fill.dtype == object:
        fill = fill_value  # Python's numbers do not widen a type of their kind, unless they must
        if type(fill) is int and values.dtype.kind in "iu":
            values = values.astype(_holding(values.dtype, fill), copy=False)
    gaps = np.asarray(Column(values, result.gaps).missing())
    if statistic.counting_layers:
        gaps[: statistic.counting_layers] = False
    try:
        dtype = np.result_type(values, fill)
        if dtype.kind in "mM":  # NumPy would wrap around
            fill, values = (fit(each, dtype, None, "value").values for each in (fill, values))
        with np.errstate(over="raise"):
            fill, values = np.array(fill, dtype), values.astype(dtype, copy=False)
    except (ArithmeticError, TypeError, ValueError):
        message = f"fill_value={fill_value!r} and answers of {values.dtype} fit in no one type"
        raise bad_value(message, "fill_value") from None
    np.copyto(values, fill, where=gaps)
    return Result(values)


def _holding(dtype: DType, number: int) -> DType:
    """A type of integers, or the narrowest wider one if only that holds a number too."""
    if np.iinfo(dtype).min <= number <= np.iinfo(dtype).max:
        return dtype
    is_signed = dtype.kind == "i" or number < 0
    wider = np.result_type(dtype, np.min_scalar_type(min(number, ~number) if is_signed else number))
    return wider if wider.kind in "iu" else dtype


def repeated(result: Result, statistic: Statistic, spans: Integers, axis: int) -> Result:
    """For each row, the answer of its span along an axis; or for the span -1, none."""
    values, gaps = result.values, result.gaps
    if (spans < 0).any():
        mark = statistic.gap_in(values.dtype)
        widths = [(0, int(i == axis)) for i in range(values.ndim)]
        if mark is None and not statistic.ignores_gaps:
            gaps = np.pad(
                np.zeros(values.shape, bool) if gaps is None else gaps, widths, constant_values=True
            )
        values = np.pad(values, widths, constant_values=0 if mark is None else mark)
    return Result(values, gaps, result.are_indices).map(lambda answers: answers.take(spans, axis))
