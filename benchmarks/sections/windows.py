"""Sliding windows against Bottleneck, SciPy, Polars, pandas and DuckDB."""

import itertools
import os
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from benchmarks import data
from benchmarks.measure import NS_A_VALUE, OURS, Call, Scale, agree, naming, race
from benchmarks.results import Result, Section
from benchmarks.rivals import calls_for
from ordstat._engines import native

USUAL_WIDTHS = (5, 21, 101, 1_001, 10_001, 100_001)
OURS_ON_AVX2 = f"{OURS} on AVX2"
ROUNDING = 1e-12  # libraries interpolate between two values of about 1 by different formulas


def _grid(
    scale: Scale,
    works: Sequence[str],
    shapes: Sequence[str],
    dtypes: Sequence[str],
    *,
    also_avx2: bool = False,
) -> Iterator[Result]:
    n = scale.size(data.MILLION)
    for work, shape, dtype in itertools.product(works, shapes, dtypes):
        values = data.series(shape, n, dtype)
        case = f"{work}, {shape}, {dtype}"
        for width in scale.widths(USUAL_WIDTHS, n):
            calls = calls_for(work, values, width)
            if also_avx2:
                calls[OURS_ON_AVX2] = partial(_on_avx2, calls[OURS])
            with naming(f"{case}, w = {width}"):
                times = race(calls, partial(agree, skip=width - 1), rounds=scale.rounds, per=n)
            on_avx2 = times.pop(OURS_ON_AVX2, None)
            yield Result.of(case, NS_A_VALUE, times, width=width)
            if on_avx2 is not None:
                yield Result.of(f"{case}, AVX2", NS_A_VALUE, times | {OURS: on_avx2}, width=width)


def _on_avx2(call: Call) -> object:
    native.use("avx2")
    try:
        return call()
    finally:
        native.use("avx512")


def _rolling(scale: Scale) -> Iterator[Result]:
    # If ORDSTAT_KERNELS names a set, the whole run stays on that one.
    also_avx2 = "avx512" in native.available() and not os.environ.get("ORDSTAT_KERNELS")
    works = ["median", "8th percentile"]
    return _grid(scale, works, data.USUAL_SHAPES, data.DTYPES, also_avx2=also_avx2)


def _statistics(scale: Scale) -> Iterator[Result]:
    n, width = scale.size(data.MILLION), 1_001
    rng = data.generator().spawn(1)[0]
    noise = data.series("noise", n)
    gappy = np.where(rng.random(n) < 0.05, np.nan, noise)

    for case, work, inputs, tolerance in [
        ("median, 5% missing", "median with gaps", (gappy, width), ROUNDING),
        ("five quantiles", "five quantiles", (noise, width), ROUNDING),
        ("rank", "rank", (noise, width), 0),
        ("MAD", "MAD", (noise, width), 0),
        ("running maximum of noise", "running maximum", (noise,), 0),
        ("running maximum of a rising trend", "running maximum", (noise + np.arange(n),), 0),
    ]:
        check = partial(agree, skip=width - 1, tolerance=tolerance)
        times = race(calls_for(work, *inputs), check, rounds=scale.rounds, per=n)
        yield Result.of(case, NS_A_VALUE, times)

    repeating = data.series("periodic", n)
    check = partial(agree, skip=720)
    times = race(calls_for("median", repeating, 721), check, rounds=scale.rounds, per=n)
    yield Result.of("median of a sine, over two periods (w = 721)", NS_A_VALUE, times)


ROLLING = Section(
    "rolling",
    "Rolling median and 8th percentile",
    "1M values on one thread, against the fastest of Bottleneck's `move_median`, SciPy's "
    "`rank_filter` and Polars. Bottleneck has no percentile. The percentile is the element that "
    '`method="lower"` picks. On a machine with AVX-512, the rows marked AVX2 have those kernels '
    "instead, against the same times of the peers.",
    _rolling,
)
SHAPES = Section(
    "shapes",
    "Other shapes of data",
    "The same median, on float64 data that is very easy or very hard for some method.",
    partial(
        _grid,
        works=["median"],
        shapes=[shape for shape in data.SHAPES if shape not in data.USUAL_SHAPES],
        dtypes=["float64"],
    ),
)
STATISTICS = Section(
    "statistics",
    "Other statistics",
    "1M float64 of noise on one thread, with w = 1,001 unless a row says otherwise.",
    _statistics,
)
