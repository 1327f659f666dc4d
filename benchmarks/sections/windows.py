"""Sliding windows against Bottleneck, SciPy, Polars, pandas and DuckDB."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from benchmarks import change_overs, data
from benchmarks.measure import NS_A_VALUE, Scale, WrongAnswer, agree, race
from benchmarks.results import Result, Section
from benchmarks.rivals import calls_for

USUAL_WIDTHS = (5, 21, 101, 1_001, 10_001, 100_001)
SWEPT_WIDTHS = {3, 11, 51, 301, 3_001, *USUAL_WIDTHS}
NEVER_BEHIND = 1
ROUNDING = 1e-12  # libraries interpolate between two values of about 1 by different formulas


def _target(shape: str, width: int) -> int:
    if shape not in data.USUAL_SHAPES or 21 < width < 101:
        return NEVER_BEHIND
    return 10 if width <= 21 else 4


def _grid(
    scale: Scale,
    works: Sequence[str],
    shapes: Sequence[str],
    widths: Sequence[int],
) -> Iterator[Result]:
    n = scale.size(data.MILLION)
    for work, shape, dtype in itertools.product(works, shapes, data.DTYPES):
        values = data.series(shape, n, dtype)
        case = f"{work}, {shape}, {dtype}"
        best: dict[int, dict[str, float]] = {}
        # A slow spell can outlast a race, so the widths are gone through more than once.
        for width in scale.widths(widths, n) * scale.passes:
            check = partial(agree, skip=width - 1)
            try:
                times = race(calls_for(work, values, width), check, rounds=scale.rounds, per=n)
            except WrongAnswer as error:
                raise WrongAnswer(f"{case}, w = {width}: {error}") from error
            before = best.get(width, times)
            best[width] = {name: min(time, before[name]) for name, time in times.items()}
        for width, times in best.items():
            yield Result.of(case, NS_A_VALUE, times, _target(shape, width), width=width)


def _sweep(scale: Scale) -> Iterator[Result]:
    widths = SWEPT_WIDTHS | change_overs.widths_either_side(scale.size(data.MILLION))
    return _grid(scale, ["median"], ["noise"], sorted(widths))


def _statistics(scale: Scale) -> Iterator[Result]:
    n, width = scale.size(data.MILLION), 1_001
    rng = data.generator().spawn(1)[0]
    noise = data.series("noise", n)
    gappy = np.where(rng.random(n) < 0.05, np.nan, noise)
    microseconds = np.ceil(rng.exponential(1e6, n)).cumsum()
    instants = microseconds.astype(np.int64).view("datetime64[us]")

    for case, work, inputs, tolerance, target in [
        ("median, 5% missing", "median with gaps", (gappy, width), ROUNDING, 3),
        ("five quantiles", "five quantiles", (noise, width), ROUNDING, 8),
        ("median, irregular times", "median over time", (noise, "1000s", instants), ROUNDING, 8),
        ("rank", "rank", (noise, width), 0, 8),
        ("MAD", "MAD", (noise, width), 0, 8),
    ]:
        check = partial(agree, skip=width - 1, tolerance=tolerance)
        times = race(calls_for(work, *inputs), check, rounds=scale.rounds, per=n)
        yield Result.of(case, NS_A_VALUE, times, target)

    repeating = data.series("periodic", n)
    check = partial(agree, skip=720)
    times = race(calls_for("median", repeating, 721), check, rounds=scale.rounds, per=n)
    yield Result.of("median of a sine, over two periods (w = 721)", NS_A_VALUE, times)


ROLLING = Section(
    "rolling",
    "Rolling median and 8th percentile",
    "1M values on one thread, against the fastest of Bottleneck's `move_median`, SciPy's "
    "`rank_filter` and Polars. Bottleneck has no percentile. The percentile is the element that "
    '`method="lower"` picks.',
    partial(
        _grid, works=["median", "8th percentile"], shapes=data.USUAL_SHAPES, widths=USUAL_WIDTHS
    ),
)
WIDTHS = Section(
    "widths",
    "Across window widths",
    "The same median, at widths that include both sides of each change of kernel.",
    _sweep,
)
SHAPES = Section(
    "shapes",
    "Other shapes of data",
    "The same median, on data that is very easy or very hard for some method.",
    partial(
        _grid,
        works=["median"],
        shapes=[shape for shape in data.SHAPES if shape not in data.USUAL_SHAPES],
        widths=USUAL_WIDTHS,
    ),
)
STATISTICS = Section(
    "statistics",
    "Other windows and statistics",
    "1M float64 of noise on one thread, with w = 1,001. The time window holds about 1,000 rows, "
    "whose times arrive at random.",
    _statistics,
)
