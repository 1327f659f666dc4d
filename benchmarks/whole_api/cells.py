"""The cells of the sweep. All are run, each on a synthetic input that is drawn at random."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from benchmarks import workloads
from benchmarks.data import Array
from benchmarks.workloads import log_uniform

STATISTICS = {
    "order": (
        *("median", "quantile", "iqr", "mad"),
        *("rank", "robust_zscore", "trimmed_mean", "sum_largest"),
        *("largest", "winsorize", "qcut", "sigma_clip"),
    ),
    "plain": (
        "min",
        "max",
        "argmin",
        "argmax",
        "count",
        "count_below",
        "share_below",
        "mean",
        "sum",
    ),
}
WINDOWS = ("windows of rows", "windows of time", "windows in groups")
AXES = ("one series", "along rows", "down columns")
SPANS = (*WINDOWS, "groups", "time bins", *AXES)
CONTAINERS = ("NumPy", "pandas", "Polars", "xarray")

SIZES = (100_000, 2_000_000)
COLUMNS = (4, 200)
MOST_EXPRESSIONS = 20
WIDTHS, BUCKETS = (10, 2_000), (20, 10_000)
TRIMMED, LARGEST, BINS = 0.1, 10, 10
OF_A_ROW = ("rank", "robust_zscore", "winsorize", "qcut")
NO_MOVING_PEER = ("mad", "robust_zscore", "trimmed_mean", "sum_largest", "largest")
"""Peers work each window of these out afresh. So their windows and inputs are kept small."""
NARROW, SMALLER = 100, 10


@dataclass(frozen=True)
class Cell:
    """A statistic of ``series`` series of ``length`` values. A span has about ``rows`` of them."""

    statistic: str
    span: str
    container: str
    series: int
    length: int
    rows: int
    q: float
    dtype: str
    shape: str
    gaps: str
    seed: int

    @property
    def size(self) -> int:
        return self.series * self.length

    @property
    def has_gaps(self) -> bool:
        return self.gaps != "no gaps"

    @property
    def axis(self) -> int:
        """Where the series run in `values`."""
        return 1 if self.span == "along rows" else 0

    @property
    def seconds(self) -> str:
        """The length of a window of time, or of a bin."""
        return f"{self.rows}s"

    def __str__(self) -> str:
        statistic = f"quantile({self.q})" if self.statistic == "quantile" else self.statistic
        span = self.span if self.span in AXES else f"{self.span}, about {self.rows:,} rows each"
        return (
            f"{statistic}, {span}, {self.container}, {self.series:,} x {self.length:,} "
            f"{self.dtype} {self.shape}, {self.gaps}"
        )

    def shrunk(self, divisor: int) -> "Cell":
        """The same on about 1 / ``divisor`` of the values."""
        size, series = self.size // divisor, self.series
        if self.span in AXES:
            series = min(series, max(2, size // self.length))
        length = min(self.length, max(BUCKETS[0], size // series))
        return replace(self, series=series, length=length, rows=min(self.rows, length))

    @cached_property
    def by_series(self) -> Array:
        """The values, with a row for each series."""
        return workloads.rows_of(self).astype(self.dtype)

    @cached_property
    def values(self) -> Array:
        """One series, or a C-ordered array whose series run along `axis`."""
        rows = self.by_series
        return rows[0] if self.series == 1 else np.ascontiguousarray(rows if self.axis else rows.T)

    @cached_property
    def limit(self) -> float:
        """What `count_below` counts up to: the middle value."""
        return float(np.nanquantile(self.by_series.ravel()[::7], 0.5, method="lower"))

    @cached_property
    def times(self) -> Array:
        """They arrive at random, about once a second, and leave no bin empty."""
        steps = np.random.default_rng([self.seed, 1]).integers(1, 2_000_000, self.length)
        return steps.cumsum().view("datetime64[us]")

    @cached_property
    def groups(self) -> Array:
        """Codes from 0, in no order. Windows get groups that are ten times as long."""
        count = max(2, self.length // (self.rows * (10 if self.span in WINDOWS else 1)))
        codes = np.random.default_rng([self.seed, 2]).integers(count, size=self.length)
        codes[:count] = np.arange(count)
        return codes


def draw(seed: int, kind: str) -> list[Cell]:
    """A cell for each statistic of a kind in `STATISTICS`, each span and each container."""
    rng = np.random.default_rng([seed, 10 + list(STATISTICS).index(kind)])
    return [
        _cell(rng, statistic, span, container)
        for statistic, span, container in product(STATISTICS[kind], SPANS, CONTAINERS)
        if _has_peer(statistic, span)
    ]


def _has_peer(statistic: str, span: str) -> bool:
    if statistic == "sigma_clip":
        return span in AXES
    rolls_in_groups = statistic not in NO_MOVING_PEER and not statistic.startswith("arg")
    return span != "windows in groups" or rolls_in_groups


def _cell(rng: np.random.Generator, statistic: str, span: str, container: str) -> Cell:
    dtype, shape, gaps = workloads.kind_of_values(rng)
    size, (fewest, most) = log_uniform(rng, *SIZES), WIDTHS if span in WINDOWS else BUCKETS
    is_afresh = statistic in NO_MOVING_PEER or (
        statistic.startswith("arg") and span == "windows of time"
    )
    if span in WINDOWS and is_afresh:
        size, most = size // SMALLER, NARROW
    series = _series(rng, span, container, size)
    length = size // series
    rows = length if span in AXES else log_uniform(rng, fewest, max(fewest, min(most, length // 4)))
    q, seed = float(rng.choice(workloads.QUANTILES)), int(rng.integers(2**32))
    return Cell(statistic, span, container, series, length, rows, q, dtype, shape, gaps, seed)


def _series(rng: np.random.Generator, span: str, container: str, size: int) -> int:
    """A pandas frame is wide, an expression has one column, and an array may be either."""
    if span == "one series":
        return 1
    if span == "down columns" and container == "Polars":
        return log_uniform(rng, 2, MOST_EXPRESSIONS)
    if span in AXES:
        return size // log_uniform(rng, *workloads.LENGTHS)
    is_wide = container == "pandas" or (container != "Polars" and rng.random() < 0.5)
    return log_uniform(rng, *COLUMNS) if is_wide else 1
