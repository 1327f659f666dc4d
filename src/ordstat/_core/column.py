"""The one form in which values travel through the library."""

from __future__ import annotations

import math
from collections.abc import Callable
from datetime import tzinfo
from functools import lru_cache
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ordstat._core.units import Unit

Array: TypeAlias = NDArray[Any]
Integers: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
DType: TypeAlias = np.dtype[Any]
Measure: TypeAlias = tzinfo | Unit | None
"""What values are measured in: the zone of times, which are stored in UTC, or a unit."""

FLOAT64: DType = np.dtype(np.float64)
INT64: DType = np.dtype(np.int64)
UINT64: DType = np.dtype(np.uint64)
ORDERED_CHARS = "?bBhHiIlLqQefdmM" + "g" * (np.dtype("g").itemsize == 8)
"""NumPy's codes of the types that have an exact order here."""
NOT_A_TIME = -(2**63)


class Column:
    """An array, and which of its entries are missing beyond its own NaN and NaT."""

    __slots__ = ("mask", "measure", "values", "weights", "weights_unit")

    def __init__(
        self,
        values: Array,
        mask: Array | None = None,
        measure: Measure = None,
        weights: Array | None = None,
        weights_unit: str = "",
    ) -> None:
        self.values = values
        self.mask = mask
        """Of the same shape, one byte an entry, nonzero where the entry is missing."""
        self.measure = measure
        self.weights = weights
        """Of the same shape: uint64 for repetitions, or else floats."""
        self.weights_unit = weights_unit
        """Its name. It cancels in every statistic but a sum."""

    @property
    def zone(self) -> tzinfo | None:
        return self.measure if isinstance(self.measure, tzinfo) else None

    @property
    def unit(self) -> Unit | None:
        return self.measure if isinstance(self.measure, Unit) else None

    def plain(self) -> Array:
        """As an array, which is masked if the column has a mask."""
        return self.values if self.mask is None else np.ma.array(self.values, mask=self.mask)

    def part(self, key: Any) -> Column:
        """The entries that a NumPy index picks."""
        return self.map(itemgetter(key))

    def map(self, move: Callable[[Array], Array]) -> Column:
        """With the values, the mask and the weights all moved in the same way."""
        mask, weights = self.mask, self.weights
        return Column(
            move(self.values),
            None if mask is None else move(mask),
            self.measure,
            None if weights is None else move(weights),
            self.weights_unit,
        )

    def along_last(self, axes: tuple[int, ...]) -> Column:
        """With these axes merged into one that comes last, in the order of `numpy.ravel`."""
        shape = self.values.shape
        if axes == (len(shape) - 1,):
            return self
        others = [axis for axis in range(len(shape)) if axis not in axes]
        merged = *(shape[axis] for axis in others), math.prod(shape[axis] for axis in axes)
        return self.map(lambda array: array.transpose((*others, *axes)).reshape(merged))

    def mirrored(self) -> Column:
        """With values of the same type in the opposite order."""
        values = self.values
        if values.dtype.kind in "mM":  # NaT is its own negative
            values = np.negative(as_ticks(values)).view(in_native_order(values.dtype))
        else:
            values = -values if values.dtype.kind == "f" else ~values
        return Column(np.asarray(values), self.mask, self.measure, self.weights)

    def missing(self) -> Mask:
        """Where entries are missing, for whatever reason."""
        values = self.values
        absent: Mask = (
            values != values if values.dtype.kind in "fmM" else np.zeros(values.shape, bool)
        )
        return absent if self.mask is None else absent | (self.mask != 0)

    def has_missing(self) -> bool:
        """Whether any entry is missing, found without a temporary array."""
        if self.mask is not None and self.mask.any():
            return True
        if self.values.dtype.kind not in "fmM" or not self.values.size:
            return False
        lowest = as_ticks(self.values).min()  # NaN wins, and so does NaT's tick
        return bool(lowest != lowest if self.values.dtype.kind == "f" else lowest == NOT_A_TIME)

    def item(self, position: int, dtype: DType) -> Any:
        """One value in the given type; a missing one as NaN, NaT or `numpy.ma.masked`."""
        if self.mask is None or not self.mask[position]:
            value = self.values[position]
            return value if self.values.dtype == dtype else value.astype(dtype)
        mark = gap_mark(dtype)
        return np.ma.masked if mark is None else mark


@lru_cache(maxsize=64)
def gap_mark(dtype: DType) -> Any:
    """NaN or NaT in this type, or None for a type that has no such value."""
    if dtype.kind not in "fmM":
        return None
    return np.array("nan" if dtype.kind == "f" else "NaT", dtype)[()]


def as_ticks(values: Array) -> Array:
    """Times as integers, which NumPy compares several times as quickly; numbers as they are."""
    dtype = values.dtype
    return values.view(INT64.newbyteorder(dtype.byteorder)) if dtype.kind in "mM" else values


def in_native_order(dtype: DType) -> DType:
    """A type in this machine's byte order."""
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def kernel_type(dtype: DType) -> DType:
    """The type in which the kernels read values of this type."""
    return FLOAT64 if dtype.char == "e" else in_native_order(dtype)


def difference_type(dtype: DType) -> DType:
    """The type of a distance between two interpolated values."""
    return (
        np.dtype(dtype.str.replace("M8", "m8")) if dtype.kind == "M" else interpolated_type(dtype)
    )


def interpolated_type(dtype: DType) -> DType:
    """The type of a value that lies between two values."""
    return FLOAT64 if dtype.kind in "biu" else dtype


def widest_type(dtype: DType) -> DType:
    """The 64-bit type that holds every value of this one. Times count as their ticks."""
    return (
        FLOAT64
        if dtype.kind == "f"
        else UINT64
        if dtype.kind == "u" and dtype.itemsize == 8
        else INT64
    )


def require_ordered(dtype: DType, name: str) -> None:
    """Refuse a type that has no exact order here."""
    if dtype.char not in ORDERED_CHARS:
        raise TypeError(
            f"{name} must be integers, booleans, floats of up to 64 bits, datetimes or timedeltas, "
            f"not {dtype}"
        )
