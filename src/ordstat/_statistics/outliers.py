"""Hampel's test: a value is an outlier if it lies far from its window's median."""

from __future__ import annotations

import math
from numbers import Real
from typing import Any

import numpy as np

from ordstat._statistics.sheet import Answers
from ordstat._values.column import FLOAT64, Column, gap_mark

NORMAL_SCALE = 1.4826
"""A normal distribution's standard deviation is this many times its MAD."""


def read_sigmas(n_sigmas: Any) -> float:
    if isinstance(n_sigmas, bool) or not isinstance(n_sigmas, Real):
        raise TypeError(f"n_sigmas must be a number, not {n_sigmas!r}")
    if not 0 <= float(n_sigmas) < math.inf:
        raise ValueError(f"n_sigmas must be finite and at least 0, not {n_sigmas!r}")
    return float(n_sigmas)


def find_outliers(
    column: Column, median: Any, mad: Any, n_sigmas: float
) -> tuple[Answers, Answers]:
    """The values with each outlier replaced by its median, and where the outliers are."""
    missing = column.missing()
    values = np.where(missing, gap_mark(median.dtype), column.values.astype(median.dtype))
    with np.errstate(over="ignore", invalid="ignore"):
        if median.dtype.kind == "f":
            distance = abs(values.astype(FLOAT64) - median)
        else:
            distance = abs(values - median).astype(FLOAT64)
        outliers = (distance > n_sigmas * NORMAL_SCALE * mad.astype(FLOAT64)) & (median == median)
    outliers &= ~missing
    return Answers(np.where(outliers, median, values)), Answers(outliers)
