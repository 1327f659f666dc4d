"""Python objects and NumPy arrays as columns, without ever rounding a value on the way."""

from __future__ import annotations

import reprlib
import sys
from collections.abc import Iterator, Mapping, ValuesView
from contextlib import suppress
from datetime import tzinfo
from functools import lru_cache
from numbers import Number
from operator import countOf
from typing import Any

import numpy as np

from ordstat._adapters import adapter_for, is_quantity, library_of
from ordstat._core.column import ORDERED_CHARS, Array, Column, Measure, require_ordered
from ordstat._core.units import Unit
from ordstat._time.times import TIME_TYPES, alike_times, times_array
from ordstat._time.zones import shared_zone

_EXACT_IN_FLOAT = 2**53
_MASKED, _CONTAINER = "masked", "container"
"""Stand for the types of items that NumPy would read without their mask, unit or zone."""
_UNFINISHED = ("GroupBy", "Resample", "Resampler", "Rolling", "RollingGroupby", "Expanding")
_ARRAY_PROTOCOLS = ("__array__", "__array_interface__", "__array_struct__")
_ARROW_PROTOCOLS = ("__arrow_c_stream__", "__arrow_c_array__")


def read_column(given: Any, name: str) -> Column:
    """Any array-like as a column. What no NumPy type holds exactly stays a Python object."""
    if isinstance(given, Column):
        return given
    if type(given) is np.ndarray and given.dtype.kind not in "OT":
        return Column(given)
    if isinstance(given, range) and max(abs(given.start), abs(given.stop)) < _EXACT_IN_FLOAT:
        return Column(np.arange(given.start, given.stop, given.step, dtype=np.int64))
    if type(given) is not np.ndarray:
        refuse_lazy(given, name)
        if (foreign := adapter_for(given).read(given, name)) is not None:
            return foreign
        kind: type = type(given)
        if library_of(kind) and kind.__name__.endswith(_UNFINISHED):
            raise TypeError(
                f"{name} is a {kind.__name__}, which holds no column: give the data that it "
                "was made from, and its keys as groups= or by="
            )
        if getattr(getattr(given, "units", None), "dimensions", None) is not None:
            return Column(_unyt_as_numbers(given, name))
    if isinstance(given, np.ndarray):
        mask = getattr(given, "mask", np.False_)
        column = Column(np.asarray(given), np.asarray(mask) if mask.ndim or mask else None)
        if given.dtype.kind == "T":  # NumPy's variable-width text, which can have missing entries
            column = Column(column.values.astype(object), column.mask)
        return _read_objects(column) if column.values.dtype == object else column
    if isinstance(given, str | bytes):
        return _read_list([given], name).part((0, ...))
    if _holds_objects(given, name):
        given = list(given)
    if not isinstance(given, list | tuple):
        return read_column(np.asanyarray(given), name)  # a netCDF variable has a mask to give
    times, zone = alike_times(given)
    if times is not None:
        return Column(times, None, zone)
    kinds = _kinds_in(given)
    return _stacked(given, name) if _CONTAINER in kinds else _read_list(given, name, kinds)


def read_values(given: Any, name: str = "values") -> Column:
    """An array-like of numbers or times as a column, or an error that says why it is not one."""
    if type(given) is np.ndarray and given.dtype.char in ORDERED_CHARS:
        return Column(given)
    column = read_column(given, name)
    require_exact(column, name)
    return column


def require_exact(column: Column, name: str) -> None:
    """Refuse a column that holds no numbers or times, and say what would make it one."""
    if column.values.dtype.kind not in "OU":
        return require_ordered(column.values.dtype, name)
    first = next(iter(column.values[~column.missing()][:1].tolist()), None)
    way_out = ""
    if isinstance(first, str):
        way_out = ": convert the text first"
    elif isinstance(first, Number):
        way_out = ": convert them to floats, or scale them to 64-bit integers to keep every digit"
    raise TypeError(
        f"{name} must be numbers or times that one NumPy type holds exactly, "
        f"not {shown(column)}{way_out}"
    )


def shown(column: Column) -> str:
    """Its first entries for a message, on one line whichever library they came from."""
    head = column.part((*[slice(7)] * column.values.ndim, ...))
    values = head.values.astype(str) if head.values.dtype.kind in "mM" else head.values
    return reprlib.repr(np.ma.MaskedArray(values, head.mask is not None and head.mask).tolist())


def in_unit(given: Any, unit: Measure, name: str) -> Any:
    """The bare numbers of a quantity, once converted. Anything else is in that unit already.

    Where there is no unit, only a ratio such as percent can be converted.
    """
    if not isinstance(unit, Unit) and not is_quantity(given) and not isinstance(given, Column):
        return given
    column = read_column(given, name)
    if column.unit is None:
        return given
    if not isinstance(unit, Unit):
        if not column.unit.is_ratio():
            raise TypeError(
                f"{name} has a quantity in {column.unit} beside numbers that have no unit: give "
                "those their unit, or give the quantity as a bare number"
            )
        unit = column.unit.named("")
    if str(column.unit) == str(unit):  # which keeps integers
        return column.plain()[()]
    if column.unit.library != unit.library:
        raise TypeError(f"{name} has a unit of {column.unit.library}, and not of {unit.library}")
    try:
        numbers = unit.numbers_of(column.unit.attach(column.values))
    except (TypeError, ValueError) as error:
        error.add_note(f"{name} is in {column.unit}, which cannot be converted to {unit}")
        raise
    return Column(np.asarray(numbers), column.mask).plain()[()]


def as_distance(given: Any, unit: Unit | None, name: str) -> Any:
    """As `in_unit`, for a distance between values: 1 degree Celsius is then 1 kelvin."""
    if unit is None:
        return in_unit(given, None, name)
    column = read_column(given, name)
    if not column.unit:
        return given
    distance = Column(column.values, column.mask, column.unit.of_differences())
    return in_unit(distance, unit.of_differences(), name)


def counting(column: Column, unit: str, name: str) -> Column:
    """A column whose bare numbers would count the unit of this name, as such numbers."""
    if column.unit is None:
        return column
    return read_column(in_unit(column, column.unit.named(unit) if unit else None, name), name)


def _unyt_as_numbers(given: Any, name: str) -> Array:
    if not given.units.is_dimensionless:
        raise TypeError(
            f"{name} is one of unyt's arrays, whose unit {given.units} would be lost: convert it "
            "with .to_astropy() or .to_pint(), or give its bare numbers with .to_value(unit)"
        )
    return np.asarray(given.to_value("dimensionless"))


def is_lazy(given: Any) -> bool:
    """Whether this is a Dask collection, or an xarray object whose values are one."""
    if "dask" not in sys.modules or not hasattr(type(given), "__dask_graph__"):
        return False
    values = given.variable if hasattr(type(given), "variable") else given
    return values.__dask_graph__() is not None


def refuse_lazy(given: Any, name: str) -> None:
    """Raise if reading this would compute a Dask object, so that none is computed by accident."""
    if is_lazy(given):
        raise TypeError(
            f"{name} is a lazy {type(given).__name__}, which would have to be gathered in memory "
            "here: call .compute() on it if it fits"
        )
    if isinstance(given, list | tuple) and "dask" in sys.modules:
        kinds = set(map(type, given))
        if any(kind in (list, tuple) or hasattr(kind, "__dask_graph__") for kind in kinds):
            for item in given:
                refuse_lazy(item, f"an item of {name}")


def _is_sequence(kind: type) -> bool:
    is_indexed = hasattr(kind, "__len__") and hasattr(kind, "__getitem__")
    return is_indexed and not issubclass(kind, str | bytes | Mapping | np.generic)


def _has_array(given: Any) -> bool:
    return any(hasattr(given, protocol) for protocol in _ARRAY_PROTOCOLS)


def _holds_objects(given: Any, name: str) -> bool:
    """Whether it is like a list, so that NumPy would have to guess one type for its items."""
    kind: type = type(given)
    if any(hasattr(kind, protocol) for protocol in _ARROW_PROTOCOLS) and not _has_array(kind):
        raise TypeError(
            f"{name} is a {kind.__name__}, which ordstat does not read: convert it first, as with "
            "pyarrow.table(...) or polars.DataFrame(...)"
        )
    if isinstance(given, list | tuple) or not _is_sequence(kind):
        return isinstance(given, Iterator | ValuesView)
    with suppress(TypeError), memoryview(given):
        return False
    return not _has_array(given)


@lru_cache(maxsize=256)
def _is_container(kind: Any) -> bool:
    """Whether items of this type have to be read one by one, as a Series or a quantity does."""
    if issubclass(kind, list | tuple | np.generic) or kind in (np.ndarray, np.ma.MaskedArray):
        return False
    is_array = _is_sequence(kind) or _has_array(kind)
    return (is_array and kind is not type(np.ma.masked)) or library_of(kind) in ("astropy", "pint")


def _stacked(given: list[Any] | tuple[Any, ...], name: str) -> Column:
    """A list of containers as one column, in the unit or the zone of the first."""
    items = [read_column(item, name) for item in given]
    telling = [item for item in items if item.measure or not item.missing().all()]
    zones = [item.zone for item in telling if item.zone]
    if 0 < len(zones) < len(telling):
        raise TypeError("times with and without a time zone cannot be mixed")
    unit = telling[0].unit if telling and all(item.unit for item in telling) else None
    rows = [in_unit(item, unit, name) if item.unit else item.plain()[()] for item in items]
    column = _read_list(rows, name)
    return Column(column.values, column.mask, shared_zone(zones) if zones else unit)


def _read_list(
    given: list[Any] | tuple[Any, ...], name: str, kinds: set[Any] | None = None
) -> Column:
    """Nested lists of scalars and of NumPy's own arrays, which are of these `_kinds_in`."""
    try:
        if (plain := _as_they_are(given, kinds or _kinds_in(given))) is not None:
            return Column(plain)
        items = _unmasked(given)
        np.shape(items)  # refuses ragged lists, which an array of objects would take
        values = np.array(items, dtype=object)
    except ValueError as error:
        raise ValueError(f"{name} is not a rectangular array: {reprlib.repr(given)}") from error
    return read_column(values, name)


def _as_they_are(given: list[Any] | tuple[Any, ...], kinds: set[Any]) -> Array | None:
    """NumPy's array of a list, unless it may have dropped a mask, or rounded or recast an item."""
    if _MASKED in kinds:
        return None
    if kinds == {float} and type(given[0]) is float:
        return np.fromiter(given, np.float64, len(given))
    try:
        values = np.asarray(given)
    except OverflowError:  # times of several units
        return None
    if values.dtype == object:
        return None
    if values.dtype.kind == "f":
        has_integers = [issubclass(_scalar_type(kind), int | np.integer) for kind in kinds]
        if not any(has_integers):
            return values
        may_be_rounded = (np.abs(values) >= np.float64(_EXACT_IN_FLOAT)).any()
        return None if all(has_integers) or may_be_rounded else values
    if values.dtype.kind in "SU" and not _keeps_text(given, kinds, values):
        return None
    return values if values.dtype.kind in "biu" or len(kinds) == 1 else None


def _keeps_text(given: Any, kinds: set[Any], values: Array) -> bool:
    """NumPy spells a subclass of `str` by its `__str__`, and cuts off the NULs that end a text."""
    if kinds not in ({str}, {bytes}):
        return all(isinstance(kind, np.dtype) for kind in kinds)
    if values.ndim > 1:
        return True
    return "\0" not in "".join(given) if str in kinds else b"\0" not in b"".join(given)


def _kinds_in(given: list[Any] | tuple[Any, ...]) -> set[Any]:
    """The types in nested lists. Arrays and NumPy's times count as their dtypes."""
    if given and type(given[0]) is float and countOf(map(type, given), float) == len(given):
        return {float}  # in half the time of a set
    kinds: set[Any] = set(map(type, given))
    if kinds <= {int, float, bool, str}:
        return kinds
    if any(map(_is_container, kinds)):
        return {_CONTAINER}
    kinds.clear()
    for item in given:
        if isinstance(item, list | tuple):
            kinds |= _kinds_in(item)
        elif isinstance(item, np.ndarray) and hasattr(item, "mask"):
            kinds.add(_MASKED)
        else:
            kinds.add(item.dtype if isinstance(item, np.ndarray | np.generic) else type(item))
    return kinds


def are_python_numbers(given: Any) -> bool:
    """Whether this is a Python float or lists of them, which have no width of their own."""
    if not isinstance(given, list | tuple):
        return type(given) is float
    kinds = _kinds_in(given)
    return float in kinds and kinds <= {float, int, bool, type(None)}


def _scalar_type(kind: Any) -> Any:
    return kind.type if isinstance(kind, np.dtype) else kind


def _unmasked(given: Any) -> Any:
    """Nested lists of the same values, with None for the masked ones."""
    if given is np.ma.masked:
        return None
    if isinstance(given, np.ndarray) and not given.ndim:
        return _unmasked(given[()])
    return (
        [_unmasked(item) for item in given]
        if isinstance(given, list | tuple | np.ndarray)
        else given
    )


def _read_objects(column: Column) -> Column:
    items = column.values.ravel().tolist()
    if column.mask is None and set(map(type, items)) == {str}:
        return column
    times, zone = alike_times(items if column.mask is None else ())
    if times is not None:
        return Column(times.reshape(column.values.shape), None, zone)
    absent = np.fromiter(map(_is_absent, items), bool, len(items)).reshape(column.values.shape)
    if column.mask is not None:
        absent |= column.mask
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

    values, zone = None, None
    if not items:
        values = np.zeros(0)
    elif all_are(*TIME_TYPES):
        values, zone = times_array(items)
    elif all_are(bool, np.bool_):
        values = np.array(items)
    elif np.timedelta64 not in kinds and all_are(int, float, np.integer, np.floating, np.bool_):
        is_whole = all_are(int, np.integer, np.bool_)
        values = _numbers_array(items, (np.int64, np.uint64) if is_whole else (np.float64,))
    return np.fromiter(items, object, len(items)) if values is None else values, zone


def _numbers_array(items: list[Any], dtypes: tuple[type, ...]) -> Array | None:
    """Numbers in the first of these types that holds them all."""
    numbers = [item.item() if isinstance(item, np.generic) else item for item in items]
    for dtype in dtypes:
        with suppress(OverflowError):
            values: Array = np.array(numbers, dtype)
            if values.tolist() == numbers:
                return values
    return None
