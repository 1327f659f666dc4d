"""Synthetic workloads drawn at random, so that nobody chooses the cases that get measured.

Each property is drawn on its own, with even odds among its choices, except that over half of the
values are float64. Sizes, lengths and widths are log-uniform. No draw is rejected, not even one
whose gaps leave no window with an answer.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from benchmarks.data import Array

SIZES = (30_000, 2_000_000)
LENGTHS = (30, 5_000)
WIDTHS = (3, 20_000)
LAYOUTS = ("one series", "along rows", "down columns")
DTYPES = {"float64": 0.55, "float32": 0.15, "int64": 0.15, "int32": 0.15}
SHAPES = ("noise", "walk", "seasons", "rounded", "skewed")
GAPS = ("no gaps", "rare gaps", "5% gaps", "runs of gaps")
QUANTILES = (0.1, 0.25, 0.75, 0.9, 0.99)
STATISTICS = {
    "quantiles": ("median", "quantile"),
    "extremes": ("kth(0)", "kth(-1)", "argkth(0)", "argkth(-1)", "rank"),
}


@dataclass(frozen=True)
class Workload:
    """A rolling statistic of ``series`` series, each of ``length`` values.

    ``q`` is 0.5 for the median, and None for the extremes. ``seed`` settles the values.
    """

    statistic: str
    q: float | None
    width: int
    min_count: int
    layout: str
    series: int
    length: int
    dtype: str
    shape: str
    gaps: str
    seed: int

    @property
    def size(self) -> int:
        return self.series * self.length

    @property
    def axis(self) -> int:
        return 0 if self.layout == "down columns" else -1

    def __str__(self) -> str:
        statistic = f"quantile({self.q})" if self.statistic == "quantile" else self.statistic
        extent = f"{self.series:,} series of {self.length:,} {self.layout}"
        if self.layout == "one series":
            extent = f"one series of {self.length:,}"
        return (
            f"{statistic}, w = {self.width:,}, min_count = {self.min_count:,}, {extent}, "
            f"{self.dtype} {self.shape}, {self.gaps}"
        )

    def shrunk(self, divisor: int) -> "Workload":
        """The same on about 1 / ``divisor`` of the values: fewer series first, then shorter."""
        size = self.size // divisor
        series = 1 if self.layout == "one series" else max(size // self.length, 2)
        length = min(self.length, size // series)
        width = min(self.width, length)
        min_count = min(self.min_count, width)
        return replace(self, series=series, length=length, width=width, min_count=min_count)

    def values(self) -> Array:
        """A C-ordered array whose series run along `axis`, the same on every call."""
        rows = rows_of(self)
        arranged = {"one series": rows[0], "along rows": rows, "down columns": rows.T}
        return np.ascontiguousarray(arranged[self.layout], self.dtype)


def draw(seed: int, kind: str, count: int) -> list[Workload]:
    """The first ``count`` workloads that ``seed`` gives for a kind in `STATISTICS`."""
    rng = np.random.default_rng([seed, list(STATISTICS).index(kind)])
    return [_workload(rng, kind) for _ in range(count)]


def _workload(rng: np.random.Generator, kind: str) -> Workload:
    statistic, layout = (str(rng.choice(choices)) for choices in (STATISTICS[kind], LAYOUTS))
    dtype, shape, gaps = kind_of_values(rng)
    size = log_uniform(rng, *SIZES)
    length = size if layout == "one series" else log_uniform(rng, *LENGTHS)
    width = log_uniform(rng, WIDTHS[0], min(WIDTHS[1], length))
    return Workload(
        statistic=statistic,
        q={"median": 0.5, "quantile": float(rng.choice(QUANTILES))}.get(statistic),
        width=width,
        min_count=int(rng.choice([1, width])),
        layout=layout,
        series=min(math.ceil(size / length), SIZES[1] // length),
        length=length,
        dtype=dtype,
        shape=shape,
        gaps=gaps,
        seed=int(rng.integers(2**32)),
    )


def kind_of_values(rng: np.random.Generator) -> tuple[str, str, str]:
    """A type, a shape and a kind of gaps. Three in four of the floats have gaps."""
    dtype = str(rng.choice(list(DTYPES), p=list(DTYPES.values())))
    shape, gaps = str(rng.choice(SHAPES)), str(rng.choice(GAPS))
    return dtype, shape, gaps if dtype.startswith("float") else "no gaps"


def rows_of(work: Any) -> Array:
    """The values of a workload or a cell as float64, with a row for each series."""
    rng = np.random.default_rng(work.seed)
    rows = _rows(rng, work.shape, work.series, work.length)
    if work.dtype.startswith("int") and work.shape != "rounded":
        rows = np.round(rows * log_uniform(rng, 100, 100_000))
    if work.gaps != "no gaps":
        rows[_missing(rng, work.gaps, work.size).reshape(rows.shape)] = np.nan
    return rows


def log_uniform(rng: np.random.Generator, least: int, most: int) -> int:
    return int(least * ((most + 1) / least) ** rng.random())


def _rows(rng: np.random.Generator, shape: str, series: int, length: int) -> Array:
    noise: Array = rng.normal(size=(series, length))
    if shape == "walk":
        return noise.cumsum(axis=1)
    if shape == "seasons":
        period, noise_size = 10 ** rng.uniform(1, 4), 10 ** rng.uniform(-3, 0)
        turns = np.arange(length) / period + rng.random((series, 1))
        return np.sin(2 * np.pi * turns) + noise_size * noise
    if shape == "rounded":
        return np.round(noise * rng.uniform(1, 10))
    if shape == "skewed":
        return np.exp(noise * rng.uniform(0.5, 1.5))
    return noise


def _missing(rng: np.random.Generator, gaps: str, size: int) -> Array:
    """Where the gaps are: at least one, and for runs about 5% in stretches of 10 to 1,000."""
    missing = np.zeros(size, bool)
    if gaps == "runs of gaps":
        run = min(log_uniform(rng, 10, 1_000), max(1, size // 20))
        for start in rng.integers(size, size=size // (20 * run)):
            missing[start : start + rng.integers(run // 2, run * 3 // 2 + 1)] = True
    else:
        one_in = 10_000 if gaps == "rare gaps" else 20
        missing[rng.choice(size, max(size // one_in, 1), replace=False)] = True
    return missing
