"""Synthetic inputs, the same on every run."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

MILLION = 1_000_000
DTYPES = ("float64", "float32", "int32")
USUAL_SHAPES = ("noise", "random walk")
LARGEST_INTEGER = 10**9


def generator() -> np.random.Generator:
    return np.random.default_rng(2024)


def _last_bits(rng: np.random.Generator, n: int, dtype: str) -> Array:
    """Values that share all but their last 12 bits."""
    base = np.full(n, 1 << 29, dtype)
    bits = base.view(f"u{base.itemsize}")
    bits += rng.integers(0, 1 << 12, n, dtype=bits.dtype)
    return base


SHAPES: dict[str, Callable[[np.random.Generator, int, str], Array]] = {
    "noise": lambda rng, n, _: rng.normal(size=n),
    "random walk": lambda rng, n, _: rng.normal(size=n).cumsum(),
    "constant": lambda rng, n, _: np.ones(n),
    "rising": lambda rng, n, _: np.arange(n) / n,
    "falling": lambda rng, n, _: -np.arange(n) / n,
    "few values": lambda rng, n, _: rng.integers(0, 8, n).astype(float),
    "periodic": lambda rng, n, _: np.resize(np.sin(np.arange(360) * np.pi / 180), n),
    "two levels": lambda rng, n, _: np.arange(n) % 2 * 1000 + rng.random(n),
    "last bits": _last_bits,
    "heavy tails": lambda rng, n, _: rng.standard_cauchy(n),
}


def series(shape: str, n: int, dtype: str = "float64") -> Array:
    """n values of one of the `SHAPES`. For integers, the shape is stretched to fill 31 bits."""
    values = SHAPES[shape](generator(), n, dtype)
    if np.dtype(dtype).kind == "i" and values.dtype.kind == "f":
        values = values * (LARGEST_INTEGER / np.abs(values).max())
    return values.astype(dtype, copy=False)


def integers(n: int, below: int = LARGEST_INTEGER) -> Array:
    return generator().integers(0, below, n)


def arrivals(n: int) -> Array:
    """Times that arrive at random, about once a second."""
    microseconds = np.ceil(generator().spawn(1)[0].exponential(1e6, n)).cumsum()
    return microseconds.astype(np.int64).view("datetime64[us]")


def range_queries(n: int, count: int) -> tuple[Array, Array, Array]:
    """Starts, stops and ks for random ranges of n values, none of them empty."""
    rng = generator().spawn(1)[0]
    starts, lasts = np.sort(rng.integers(0, n, (2, count)), axis=0)
    return starts, lasts + 1, rng.integers(0, lasts + 1 - starts)
