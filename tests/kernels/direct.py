"""Hard inputs for the compiled modules, and the obvious answers to compare theirs with."""

from fractions import Fraction

import numpy as np

from ordstat._engines.tuning import SHRUNK, Tuning
from tests.awkward import extremes, seeded
from tests.engines.forced import FORCED

COUNTED = Tuning(min_counted=0, min_tile=4, cached_tile=4, min_band_width=2**31 - 1)
"""Every tile is ranked by counting, if its values allow that."""


def _last_bits(rng, size):
    """Neighbouring floats between two far ones, so that the sort has to cut its keys short."""
    values = 1 + rng.integers(0, 2 * size + 1, size) * np.finfo(float).eps
    values[:2] = [-1e300, 1e300][:size]
    return values


SHAPES = {
    "noise": lambda rng, n: rng.normal(size=n),
    "last bits": _last_bits,
    "two levels": lambda rng, n: rng.normal(size=n) + np.arange(n) % 2 * 1e6,
    "drift": lambda rng, n: rng.normal(size=n).cumsum(),
    "falling": lambda rng, n: np.arange(n, 0, -1, dtype=np.int32),
    "ties": lambda rng, n: rng.integers(0, 3, n).astype(np.uint8),
    "zeros": lambda rng, n: rng.choice(np.array([-0.0, 0.0, 1.0], np.float32), n),
    "holes": lambda rng, n: np.where(rng.random(n) < 0.2, np.nan, rng.normal(size=n)),
    "every scale": lambda rng, n: rng.normal(size=n) * 2.0 ** rng.integers(-1070, 1000, n),
    "int64 ends": lambda rng, n: rng.choice(extremes("int64"), n),
    "uint64 ends": lambda rng, n: rng.choice(extremes("uint64"), n),
}

STRUCTURES = {
    "tiles": lambda kernels, series: kernels.Sliding(series, Tuning()),
    "tight bands": lambda kernels, series: kernels.Sliding(series, Tuning(**SHRUNK)),
    "wavelet": lambda kernels, series: kernels.Wavelet(series, 64),
    "wavelet on threads": lambda kernels, series: kernels.Wavelet(series, 64, threads=3),
    "grid": lambda kernels, series: kernels.Grid(
        series, kernels.Slots(len(series), len(series), 16), 70, 64
    ),
    "ring": lambda kernels, series: kernels.RingWindow(series, 6),
}


def shaped(shape, size):
    return SHAPES[shape](seeded(shape, size), size)


def series(kernels, values, mask=None):
    return kernels.Series(values, values.dtype.kind, values.itemsize, mask)


def in_order(values, mask, start, stop):
    """The positions of a span's present values, by value and then by position."""
    order = start + np.argsort(values[start:stop], kind="stable")
    return order[(values[order] == values[order]) & ~mask[order]]


def exact_sum(values):
    return sum(map(Fraction, values.tolist()))


def blank(size, dtype=np.int64):
    return np.full(size, 99, dtype)


def on_kernel(kernels, held, width, rank, outs, kernel="lanes"):
    """Neighbouring ranks of as many windows as the outputs have room for."""
    starts, stops = range(len(outs[0])), range(width, width + len(outs[0]))
    ranks = list(range(rank, rank + len(outs)))
    kernels.Sliding(held, Tuning(**FORCED[kernel])).select(starts, stops, ranks, outs, False)


def select(structure, starts, stops, ranks):
    """The positions of each of these ranks in each span."""
    outs = [blank(len(starts)) for _ in ranks]
    structure.select(starts, stops, ranks, outs, True)
    return outs
