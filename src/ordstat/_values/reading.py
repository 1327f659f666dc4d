"""Python objects and NumPy arrays as columns, without ever rounding a value on the way."""

from __future__ import annotations

import reprlib
import sys
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any

import numpy as np

from ordstat._values.column import Array, Column, require_ordered
from ordstat._values.laziness import refuse_lazy

_EXACT_IN_FLOAT = 2**53
_TIMES = (date, timedelta, np.datetime64, np.timedelta64)

FOREIGN_READERS: list[Callable[[Any, str], Column | None]] = []
"""Added by the containers: each reads other libraries' columns, and gives None for the rest."""


def read_column(given: Any, name: str) -> Column:
    """Any array-like as a column. What no NumPy type holds exactly stays a Python object."""
    if isinstance(given, Column):
        return given
    if isinstance(given, range) and max(abs(given.start), abs(given.stop)) < _EXACT_IN_FLOAT:
        return Column(np.arange(given.start, given.stop, given.step, dtype=np.int64))
    if isinstance(given, np.ndarray):
        mask = getattr(given, "mask", np.False_)
        column = Column(np.asarray(given), np.asarray(mask) if mask.ndim or mask else None)
        if given.dtype.kind == "T":  # NumPy's variable-width text, which can have missing entries
            column = column._replace(values=column.values.astype(object))
        return _read_objects(column) if column.values.dtype == object else column
    refuse_lazy(given, name)
    for read in FOREIGN_READERS:
        if (foreign := read(given, name)) is not None:
            return foreign
    if isinstance(given, Iterator):
        given = list(given)
    try:
        if _holds_masks(given):
            return _read_objects(Column(np.array(_unmasked(given), dtype=object)))
        values = np.asarray(given)
    except ValueError as error:
        raise ValueError(f"{name} is not a rectangular array: {reprlib.repr(given)}") from error
    if values.dtype == object or _may_be_altered(given, values):
        return _read_objects(Column(np.array(given, dtype=object)))
    return Column(values)


def read_values(given: Any, name: str = "values") -> Column:
    """An array-like of numbers or times as a column, or an error that says why it is not one."""
    column = read_column(given, name)
    if column.values.dtype == object:
        raise TypeError(
            f"{name} must be numbers or times that one NumPy type holds exactly, "
            f"not {reprlib.repr(given)}"
        )
    require_ordered(column.values.dtype, name)
    return column


def _holds_masks(given: Any) -> bool:
    """Whether a list holds masked arrays or `numpy.ma.masked`, whose masks NumPy would drop."""
    if not isinstance(given, list | tuple) or "numpy.ma" not in sys.modules:
        return False
    kinds = set(map(type, given))
    if any(issubclass(kind, np.ma.MaskedArray) for kind in kinds):
        return True
    return bool(kinds & {list, tuple}) and any(map(_holds_masks, given))


def _unmasked(given: Any) -> Any:
    """Nested lists of the same values, with None for the masked ones."""
    if given is np.ma.masked:
        return None
    is_nested = isinstance(given, list | tuple) or (isinstance(given, np.ndarray) and given.ndim)
    return [_unmasked(item) for item in given] if is_nested else given


def _may_be_altered(given: Any, values: Array) -> bool:
    """Whether NumPy may have rounded large integers, or turned numbers into text."""
    if not isinstance(given, list | tuple):
        return False
    if values.dtype.kind == "f":
        sizes = np.abs(values, dtype=np.longdouble if values.itemsize > 8 else np.float64)
        return bool(((sizes >= _EXACT_IN_FLOAT) & (sizes <= 2.0**64)).any())
    return values.dtype.kind == "U" and values.ndim == 1 and set(map(type, given)) != {str}


def _read_objects(column: Column) -> Column:
    items = column.values.ravel().tolist()
    absent = np.fromiter(map(_is_absent, items), bool, len(items)).reshape(column.values.shape)
    if column.hidden is not None:
        absent |= column.hidden
    present, zone = _typed(column.values[~absent].tolist())
    values = np.zeros(absent.shape, present.dtype)
    values[~absent] = present
    return Column(values, absent if absent.any() else None, zone)


def _is_absent(item: Any) -> bool:
    if item is None or item is np.ma.masked:
        return True
    differs = item != item  # pandas' NA answers with itself
    return (
        differs is True
        or differs is np.True_
        or (differs is item and not isinstance(item, bool | np.bool_))
    )


def _typed(items: list[Any]) -> tuple[Array, tzinfo | None]:
    """The items in the plainest type that holds them all exactly."""
    kinds = set(map(type, items))

    def all_are(*types: type) -> bool:
        return all(issubclass(kind, types) for kind in kinds)

    if not items:
        return np.zeros(0), None
    if all_are(*_TIMES):
        zones = [getattr(item, "tzinfo", None) for item in items]
        if any(zones) and not all(zones):
            raise TypeError("times with and without a time zone cannot be mixed")
        return np.array([_as_numpy_time(item) for item in items]), zones[0]
    if all_are(bool, np.bool_):
        return np.array(items), None
    if all_are(int, float, np.integer, np.floating) and np.timedelta64 not in kinds:
        numbers = [item.item() if isinstance(item, np.generic) else item for item in items]
        for dtype in (
            (np.int64, np.uint64, np.float64) if all_are(int, np.integer) else (np.float64,)
        ):
            try:
                values = np.array(numbers, dtype)
            except OverflowError:
                continue
            if values.tolist() == numbers and (
                dtype is not np.float64 or not all_are(int, np.integer)
            ):
                return values, None
    return np.fromiter(items, object, len(items)), None


def _as_numpy_time(item: Any) -> Any:
    if hasattr(item, "to_numpy"):  # pandas' Timestamp and Timedelta keep nanoseconds
        return item.to_numpy()
    if isinstance(item, datetime) and item.tzinfo:
        item = item.astimezone(UTC).replace(tzinfo=None)
    return (
        np.timedelta64(item)
        if isinstance(item, timedelta | np.timedelta64)
        else np.datetime64(item)
    )
