"""Range queries and edits against the wavelet-matrix package."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks import data
from benchmarks.measure import NS_A_VALUE, Scale, agree, race
from benchmarks.results import Result, Section
from benchmarks.rivals import RIVALS, calls_for


def _ranges(scale: Scale) -> Iterator[Result]:
    yield from _one_index(scale, "1M values", data.integers(scale.size(data.MILLION)))
    yield from _one_index(scale, "10M values", data.integers(scale.size(10 * data.MILLION)))
    narrow = data.integers(scale.size(data.MILLION), below=256)
    yield from _one_index(scale, "1M values below 256", narrow)


def _one_index(scale: Scale, label: str, values: data.Array) -> Iterator[Result]:
    built: dict[str, Any] = {}  # the answers to the queries below are the check on these
    times = race(calls_for("build", values), built.update, rounds=scale.rounds, per=len(values))
    yield Result.of(f"build, {label}", NS_A_VALUE, times)

    for work, case, full_count in [
        ("batch of ranges", "k-th in a batch", 500_000),
        ("single ranges", "one `index[a:b].kth(k)`", 100_000),
    ]:
        count = scale.size(full_count)
        queries = data.range_queries(len(values), count)
        calls = {name: RIVALS[work][name](index, *queries) for name, index in built.items()}
        times = race(calls, agree, rounds=scale.rounds, per=count)
        yield Result.of(f"{case}, {label}", "ns a query", times)


def _edits(scale: Scale) -> Iterator[Result]:
    n, count = scale.size(200_000), scale.size(50_000)
    rng = data.generator().spawn(2)[1]
    values, queries = data.integers(n), data.range_queries(n, count)
    new_values = {
        "random": rng.integers(0, data.LARGEST_INTEGER, count),
        "rising": data.LARGEST_INTEGER + np.arange(count),
        "equal": np.full(count, data.LARGEST_INTEGER // 2),
    }
    for kind, news in new_values.items():
        calls = calls_for("edits", values, rng.integers(0, n, count), news, *queries)
        # One round: a second would write the values that are already there.
        times = race(calls, agree, rounds=1, per=count * 1000)
        yield Result.of(f"{kind} new values", "µs a pair", times)


RANGES = Section(
    "ranges",
    "Range queries",
    "`Index` on its default threads, with random integers below 10^9, random ranges and a random "
    "k for each. A batch has 500,000 queries. `wavelet-matrix` has no batch call, so it answers "
    "them in a Python loop. Its cost follows the bits in a value, and ordstat's the length of the "
    "sequence, so the rows with small values are its best case.",
    _ranges,
)
EDITS = Section(
    "edits",
    "One edit, then one range query",
    "`MutableIndex` against `DynamicWaveletMatrix`, on 200,000 integers, from a Python loop. The "
    "figure is the mean of 50,000 pairs, so it includes any reorganising that edits cause.",
    _edits,
)
