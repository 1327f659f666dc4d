"""SciPy's grey morphology with flat structures, which is made of minimum and maximum filters."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ordstat._core.column import Array
from ordstat.compat._filtering import filtered, read_window


def grey_erosion(
    input: ArrayLike,
    size: Any = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """As `scipy.ndimage.grey_erosion` with a flat structure: a `minimum_filter`.

    >>> grey_erosion([5, 1, 4, 2], 2)
    array([5, 1, 1, 2])
    """
    footprint = _flat_footprint(size, footprint, structure)
    values, window = read_window(input, size, footprint, origin, axes, is_extreme=True)
    return filtered(values, window, 0, output, mode, cval)


def grey_dilation(
    input: ArrayLike,
    size: Any = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """As `scipy.ndimage.grey_dilation` with a flat structure: the mirrored window's maximum.

    >>> grey_dilation([5, 1, 4, 2], 2)
    array([5, 4, 4, 2])
    """
    footprint = _flat_footprint(size, footprint, structure)
    values, window = read_window(input, size, footprint, origin, axes, is_extreme=True)
    return filtered(values, window.mirrored(), -1, output, mode, cval)


def grey_opening(
    input: ArrayLike,
    size: Any = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """As `scipy.ndimage.grey_opening` with a flat structure: an erosion, then a dilation.

    >>> grey_opening([1, 9, 2, 5, 6], 2)
    array([1, 2, 2, 5, 5])
    """
    footprint = _flat_footprint(size, footprint, structure)
    values, window = read_window(input, size, footprint, origin, axes, is_extreme=True)
    eroded = filtered(values, window, 0, None, mode, cval)
    return filtered(eroded, window.mirrored(), -1, output, mode, cval)


def grey_closing(
    input: ArrayLike,
    size: Any = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """As `scipy.ndimage.grey_closing` with a flat structure: a dilation, then an erosion.

    >>> grey_closing([7, 1, 8, 5, 4], 2)
    array([7, 7, 8, 5, 4])
    """
    footprint = _flat_footprint(size, footprint, structure)
    values, window = read_window(input, size, footprint, origin, axes, is_extreme=True)
    dilated = filtered(values, window.mirrored(), -1, None, mode, cval)
    return filtered(dilated, window, 0, output, mode, cval)


def _flat_footprint(size: Any, footprint: Any, structure: Any) -> Any:
    """The footprint, or that of a structure of zeros."""
    if structure is None:
        if size is None and footprint is None:
            raise ValueError("size, footprint, or structure must be specified")
        return footprint
    if np.any(structure):
        raise NotImplementedError(
            "a structure that is not all zeros needs SciPy: it adds heights to the values, and "
            "ordstat only selects among them. Give a flat shape as footprint=..."
        )
    if footprint is not None and np.shape(footprint) != np.shape(structure):
        raise RuntimeError("structure array has incorrect shape")
    return np.ones(np.shape(structure), bool) if footprint is None else footprint
