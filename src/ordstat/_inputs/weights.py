"""Weights: whole ones as uint64, which stand for repetitions, and any others as their floats."""

from __future__ import annotations

from typing import Any

import numpy as np

from ordstat._core.column import INT64, UINT64, Array, Column, in_native_order
from ordstat._inputs.reading import read_values


def weighted(column: Column, given: Any, axes: tuple[int, ...]) -> Column:
    """The column with a weight for each row along some axes, or for each value."""
    weights, shape = read_values(given, "weights"), column.values.shape
    if weights.values.dtype.kind in "mM":
        raise TypeError(f"weights must be numbers, not {weights.values.dtype}")
    given_shape = weights.values.shape  # of what is broadcast, each entry is checked once
    weights = weights.part((*(slice(None if step else 1) for step in _steps_of(weights)), ...))
    missing = weights.missing() if weights.has_missing() else None
    numbers = _checked(weights.values if missing is None else np.where(missing, 0, weights.values))
    mask = column.mask
    if missing is not None:
        missing = _spread(_stretched(missing, given_shape), shape, axes)
        mask = missing if mask is None else missing | mask
    numbers = _spread(_stretched(numbers, given_shape), shape, axes)
    unit = str(weights.unit or "").removeprefix("dimensionless")
    return Column(column.values, mask, column.measure, numbers, unit)


def _steps_of(weights: Column) -> tuple[int, ...]:
    """0 along the axes on which they are broadcast."""
    return weights.values.strides if weights.mask is None else (1,) * weights.values.ndim


def _stretched(array: Array, shape: tuple[int, ...]) -> Array:
    return array if array.shape == shape else np.broadcast_to(array, shape)


def _checked(weights: Array) -> Array:
    are_floats = weights.dtype.kind == "f"
    for extreme in (weights.min(initial=0), weights.max(initial=0) if are_floats else 0):
        if not 0 <= extreme < np.inf:
            raise ValueError(f"weights must be finite and at least 0, not {extreme}")
    if not are_floats:
        return (
            weights.view(UINT64) if weights.dtype == INT64 else weights.astype(UINT64, copy=False)
        )
    may_be_whole = float(extreme) < 2.0**64 and not (weights.flat[:64] % 1).any()
    if may_be_whole:
        whole = weights.astype(
            INT64 if float(extreme) < 2.0**63 else UINT64
        )  # the former is quicker
        if (whole == weights).all():
            return whole.view(UINT64)
    return weights.astype(in_native_order(weights.dtype), copy=False)


def _spread(array: Array, shape: tuple[int, ...], axes: tuple[int, ...]) -> Array:
    """With an entry for each value, and no copy."""
    if array.shape == shape:
        return array
    rows = tuple(shape[axis] for axis in axes)
    if array.shape == rows:
        others = (1,) * (len(shape) - len(axes))
        array = np.moveaxis(array.reshape(rows + others), range(len(axes)), axes)
    elif (
        array.ndim != len(shape)
        or array.ndim == 1
        or any(size not in (1, full) for size, full in zip(array.shape, shape, strict=True))
    ):
        wanted = f"{rows}" if rows == shape else f"{rows}, for each row, or {shape}, for each value"
        raise ValueError(f"weights must have the shape {wanted}, not {array.shape}")
    return np.broadcast_to(array, shape)
