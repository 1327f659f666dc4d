"""Argument checks that remember which number failed, so that a reader can name its line."""

import operator
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Integers: TypeAlias = NDArray[np.int64]

INT64 = np.iinfo(np.int64)
QUERY_LENGTH = 3


class OutOfRange(ValueError):
    """The number at ``offset`` in the flattened ``argument`` is outside its limits."""

    def __init__(self, message: str, argument: str = "", offset: int = 0) -> None:
        super().__init__(message)
        self.argument = argument
        self.offset = offset


def check_count(argument: str, value: int, limit: int, why: str) -> None:
    """Refuse a ``value`` that is not an integer from 1 to ``limit``."""
    try:
        operator.index(value)
    except TypeError:
        raise TypeError(f"{argument} must be an integer, not {value!r}") from None
    if not 1 <= value <= limit:
        raise OutOfRange(_outside(argument, value, 1, limit, why), argument)


def check_column(
    queries: Integers, column: int, name: str, low: int | Integers, high: int | Integers, why: str
) -> None:
    """Refuse the first query whose ``column`` is outside ``low`` to ``high``."""
    values, low, high = np.broadcast_arrays(queries[:, column], low, high)
    outside = (values < low) | (values > high)
    if outside.any():
        row = int(outside.argmax())
        message = _outside(name, values[row], low[row], high[row], why)
        raise OutOfRange(f"query {row + 1}: {message}", "queries", row * QUERY_LENGTH + column)


def as_sequence(argument: str, values: ArrayLike) -> Integers:
    """``values`` as one or more int64 in a row."""
    array = _as_integers(argument, values)
    if array.ndim != 1 or array.size == 0:
        raise ValueError(f"{argument} must be a row of integers, not of shape {array.shape}")
    return array


def as_queries(queries: ArrayLike) -> Integers:
    """``queries`` as int64, a row for each."""
    array = _as_integers("queries", queries)
    if array.shape != (0,) and array.shape[1:] != (QUERY_LENGTH,):
        raise ValueError(f"queries must be rows of three integers, not of shape {array.shape}")
    return array.reshape(-1, QUERY_LENGTH)


def _as_integers(argument: str, values: ArrayLike) -> Integers:
    if hasattr(values, "mask") and np.ma.is_masked(values):  # np.ma is slow to import
        raise ValueError(f"{argument} has masked entries, and every number is needed")
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{argument} has rows of different lengths") from None
    if array.dtype.kind in "mM":
        raise TypeError(f"{argument} must hold integers, not {array.dtype}")
    if not np.can_cast(array.dtype, np.int64):
        # Look at the caller's own objects: NumPy turns [-1, 2**63] into floats.
        array = np.asarray(values, dtype=object)
        for value in array.flat:
            if not isinstance(value, int | np.integer):
                raise TypeError(f"{argument} must hold integers, not {value!r}")
            if not INT64.min <= value <= INT64.max:
                raise ValueError(f"{argument} holds {value}, which is beyond int64")
    return array.astype(np.int64, copy=False)


def _outside(name: str, value: int, low: int, high: int, why: str) -> str:
    return f"{name} is {value}, but must be from {low} to {high} ({why})"
