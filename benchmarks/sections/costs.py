"""ordstat against itself: what threads, positions and longer series cost."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

import ordstat
from benchmarks import data
from benchmarks.measure import NS_A_VALUE, OURS, Scale, agree, race
from benchmarks.results import Result, Section
from benchmarks.rivals import RIVALS

SAMPLES = 10


def _threads(scale: Scale) -> Iterator[Result]:
    values = data.series("noise", scale.size(8 * data.MILLION))
    for width in scale.widths([21, 1_001, 100_001], len(values)):
        calls = {
            OURS: ordstat.rolling(values, width, threads=2).median,
            "one thread": ordstat.rolling(values, width, threads=1).median,
        }
        # Both cores must be quiet at once, which is rare: 27 rounds in full, and one when quick.
        times = race(calls, agree, rounds=scale.rounds**3, per=len(values))
        yield Result.of(f"median, w = {width:,}", NS_A_VALUE, times)
    for name in "median", "mad", "rank", "max", "mean":
        calls = {
            label: getattr(ordstat.along(values, threads=threads), name)
            for label, threads in [(OURS, 2), ("one thread", 1)]
        }
        times = race(calls, agree, rounds=scale.rounds**2, per=len(values))
        yield Result.of(f"`{name}` of the whole series", NS_A_VALUE, times)


def _positions(scale: Scale) -> Iterator[Result]:
    for dtype in data.DTYPES:
        values = data.series("noise", scale.size(data.MILLION), dtype)
        for width in scale.widths([101, 1_001, 10_001, 100_001], len(values)):
            calls = {
                name: partial(_middle, statistic, values, width)
                for name, statistic in [(OURS, "argkth"), ("kth", "kth")]
            }
            check = partial(_point_at_the_values, values)
            times = race(calls, check, rounds=scale.rounds, per=len(values))
            yield Result.of(f"noise, {dtype}", NS_A_VALUE, times, baseline=True, width=width)


def _middle(statistic: str, values: data.Array, width: int) -> Any:
    return getattr(ordstat.rolling(values, width, edges="valid", threads=1), statistic)(width // 2)


def _point_at_the_values(values: data.Array, answers: Mapping[str, Any]) -> None:
    agree({**answers, OURS: values[answers[OURS]]})


def _scaling(scale: Scale) -> Iterator[Result]:
    short, long = (_costs_at(scale, scale.size(n * data.MILLION)) for n in (2, 20))
    for (case, unit), cost in long.items():
        yield Result(case, unit, cost, {"2M values": short[case, unit]}, baseline=True)


def _costs_at(scale: Scale, n: int) -> dict[tuple[str, str], float]:
    values = data.series("noise", n)
    costs = {}

    for width in scale.widths([21, 1_001, 100_001], scale.size(2 * data.MILLION)):
        stops = np.linspace(width, n, SAMPLES, dtype=np.int64)
        check = partial(
            _spot_check, values, stops - 1, stops - width, stops, [width // 2] * SAMPLES
        )
        calls = {OURS: RIVALS["median"][OURS](values, width)}
        times = race(calls, check, rounds=scale.rounds, per=n)
        costs[f"rolling median, w = {width:,}", NS_A_VALUE] = times[OURS]

    built: dict[str, Any] = {}
    calls = {OURS: RIVALS["build"][OURS](values), "sort": partial(np.sort, values)}
    times = race(calls, built.update, rounds=scale.rounds, per=n)
    costs["`numpy.sort`, for scale", NS_A_VALUE] = times["sort"]
    costs["building an `Index`", NS_A_VALUE] = times[OURS]

    count = scale.size(500_000)
    starts, stops, ks = data.range_queries(n, count)
    rows = np.arange(SAMPLES)
    check = partial(_spot_check, values, rows, starts[rows], stops[rows], ks[rows])
    calls = {OURS: lambda: built[OURS].ranges(starts, stops).kth(ks)}
    times = race(calls, check, rounds=scale.rounds, per=count)
    costs["range k-th in a batch", "ns a query"] = times[OURS]
    return costs


def _spot_check(
    values: data.Array, rows: Any, starts: Any, stops: Any, ks: Any, answers: Mapping[str, Any]
) -> None:
    """Compare the answers in a few ``rows`` with NumPy's, where peers would take too long."""
    spans = zip(starts, stops, ks, strict=True)
    selected = [np.partition(values[start:stop], k)[k] for start, stop, k in spans]
    agree({OURS: answers[OURS][rows], "numpy.partition": selected})


THREADS = Section(
    "threads",
    "Two threads",
    "8M float64 of noise on two threads, against ordstat on one.",
    _threads,
)
POSITIONS = Section(
    "positions",
    "Positions",
    "What the rolling `argkth` of the middle element costs over its `kth`, on 1M values.",
    _positions,
)
SCALING = Section(
    "scaling",
    "From 2M to 20M values",
    "The cost on 20M float64 of noise, over the cost on 2M. A window's work does not depend on "
    "the length of the series, but a large output is fresh memory that the system has to clear. "
    "An index gains levels and merges, outgrows the caches, and has fewer bits of each key to sort "
    "by, so that more near-ties need a second look.",
    _scaling,
)
