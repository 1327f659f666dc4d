"""Loads the fastest build of the kernels that this processor can run, and hands arrays to it."""

from __future__ import annotations

import importlib.util
import os
from typing import TYPE_CHECKING

import numpy as np

from ordstat._core.column import Array, Column, DType, Integers, kernel_type
from ordstat._engines import tuning
from ordstat._inputs.arguments import choice
from ordstat._kernels import processor

if TYPE_CHECKING:
    from ordstat._kernels import portable as kernels

__all__ = [
    "available",
    "for_kernels",
    "kernels",
    "private_copy",
    "require_length",
    "require_width",
    "series",
    "series_of",
    "use",
]

_COPIED_AT_ONCE = 1 << 20  # Ctrl-C has to wait for one copy to end


def available() -> list[str]:
    """The instruction sets that have been built and can run here, slowest first."""
    supported = {
        "portable": True,
        "avx2": processor.can_run_avx2,
        "avx512": processor.can_run_avx512,
    }
    return [
        name
        for name, can_run in supported.items()
        if can_run and importlib.util.find_spec(f"ordstat._kernels.{name}")
    ]


def _fastest() -> str:
    if not (names := available()):
        raise ImportError(
            "ordstat was built only for an instruction set that this processor lacks "
            "(install it again without the CMake option ORDSTAT_KERNELS)"
        )
    return names[-1]


def use(name: str) -> None:
    """Switch instruction sets. Objects that were built before must not be used afterwards."""
    choice(name, "ORDSTAT_KERNELS", available())
    globals()["kernels"] = importlib.import_module(f"ordstat._kernels.{name}")
    tuning.note_change()


def for_kernels(column: Column) -> Column:
    """The column flat, contiguous, aligned and in a kernel's type; copied only if it is not yet."""
    values, mask, weights = column.values, column.mask, column.weights
    return Column(
        _flat(values, kernel_type(values.dtype)),
        None if mask is None else mask.ravel(),
        column.measure,
        None if weights is None else _flat(weights, weights.dtype),
    )


def as_rows(source: slice | Integers) -> range | Integers:
    """A source as the kernels take it."""
    return (
        range(source.start, source.stop)
        if isinstance(source, slice)
        else np.ascontiguousarray(source, np.int64)
    )


def _flat(array: Array, dtype: DType) -> Array:
    array = (array if array.dtype == dtype else array.astype(dtype, order="C")).ravel()
    return array if array.flags.aligned else array.copy()


def private_copy(column: Column) -> Column:
    """A copy of the column in the form of `for_kernels`, which shares no memory with the caller."""
    values, mask = column.values, column.mask
    mask = mask.copy() if mask is not None and mask.any() else None
    copy = np.empty(values.shape, kernel_type(values.dtype))
    for start in range(0, len(values), _COPIED_AT_ONCE):
        copy[start : start + _COPIED_AT_ONCE] = values[start : start + _COPIED_AT_ONCE]
    return Column(
        copy, mask, column.measure, None if column.weights is None else column.weights.copy()
    )


def series(values: Array, mask: Array | None = None) -> kernels.Series:
    """A kernel's view of arrays from `for_kernels`."""
    return kernels.Series(values, values.dtype.kind, values.itemsize, mask)


def series_of(column: Column) -> kernels.Series:
    """A kernel's view of any column, which is copied if it has to be."""
    column = for_kernels(column)
    return series(column.values, column.mask)


def require_length(length: int, what: str) -> None:
    """Refuse what a kernel's 32-bit ranks cannot count."""
    if length > kernels.max_length:
        raise ValueError(f"{what} can hold at most {kernels.max_length:,} values, not {length:,}")


def require_width(width: int) -> None:
    require_length(width, "a window or range")


use(os.environ.get("ORDSTAT_KERNELS") or _fastest())
