"""Range queries and edits against the wavelet-matrix package, runs, and saved indexes."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import ordstat
from benchmarks import data
from benchmarks.loop_rivals import QUESTIONS, WAVELET, Question, Rows, as_rows, edits, insertions
from benchmarks.measure import NS_A_VALUE, OURS, Call, Scale, agree, race
from benchmarks.results import Result, Section
from benchmarks.rivals import calls_for


def _ranges(scale: Scale) -> Iterator[Result]:
    yield from _one_index(scale, "1M values", data.integers(scale.size(data.MILLION)))
    yield from _one_index(scale, "10M values", data.integers(scale.size(10 * data.MILLION)))
    narrow = data.integers(scale.size(data.MILLION), below=256)
    yield from _one_index(scale, "1M values below 256", narrow)


def _one_index(scale: Scale, label: str, values: data.Array) -> Iterator[Result]:
    built: dict[str, Any] = {}  # the answers to the queries below are the check on these
    times = race(calls_for("build", values), built.update, rounds=scale.rounds, per=len(values))
    yield Result.of(f"build, {label}", NS_A_VALUE, times)

    index, matrix = built[OURS], built[WAVELET]
    starts, stops, ks = data.range_queries(len(values), scale.size(500_000))
    calls: dict[str, Call] = {
        OURS: lambda: index.ranges(starts, stops).kth(ks),
        WAVELET: partial(QUESTIONS["kth(k)"].theirs, matrix, as_rows(starts, stops, ks)),
    }
    times = race(calls, agree, rounds=scale.rounds, per=len(ks))
    yield Result.of(f"k-th in a batch, {label}", "ns a query", times)

    for name, question in QUESTIONS.items():
        rows = _rows_for(question, values, scale.size(100_000))
        calls = {
            OURS: partial(question.ours, index, rows),
            WAVELET: partial(question.theirs, matrix, rows),
        }
        times = race(calls, agree, rounds=scale.rounds, per=len(rows))
        yield Result.of(f"one `index[a:b].{name}`, {label}", "ns a query", times)


def _rows_for(question: Question, values: data.Array, count: int) -> Rows:
    starts, stops, ks = data.range_queries(len(values), count)
    return as_rows(starts, stops, values[ks] if question.takes_limit else ks)


def _edits(scale: Scale) -> Iterator[Result]:
    n, count = scale.size(200_000), scale.size(50_000)
    rng, values = data.generator().spawn(2)[1], data.integers(n)
    places, others = rng.integers(0, n, (2, count))
    new_values = {
        "random": rng.integers(0, data.LARGEST_INTEGER, count),
        "rising": data.LARGEST_INTEGER + np.arange(count),
        "equal": np.full(count, data.LARGEST_INTEGER // 2),
    }

    def timed(
        case: str, prepare: Callable[..., dict[str, Call]], name: str, changes: Rows
    ) -> Result:
        calls = prepare(values, changes, QUESTIONS[name], _rows_for(QUESTIONS[name], values, count))
        # One round: a second would write the values that are already there.
        return Result.of(case, "µs a turn", race(calls, agree, rounds=1, per=count * 1000))

    for name in QUESTIONS:
        for kind in new_values if name == "median()" else ["random"]:
            changes = as_rows(places, new_values[kind])
            yield timed(f"write, `{name}`: {kind} values", edits, name, changes)
    for kind, changes in {
        "random places and values": as_rows(places, new_values["random"], others),
        "rising values at one spot": as_rows(np.full(count, n // 2), new_values["rising"], others),
    }.items():
        yield timed(f"insert, `median()`, remove: {kind}", insertions, "median()", changes)


def _saved(scale: Scale) -> Iterator[Result]:
    values = data.series("noise", scale.size(10 * data.MILLION))
    time = partial(race, check=agree, rounds=scale.rounds, per=1e6)

    def build(threads: int) -> Any:
        return [ordstat.Index(values, threads=threads)[1:].median()]

    builds: dict[str, Call] = {OURS: lambda: build(2), "one thread": lambda: build(1)}
    yield Result.of("build on two threads", "ms", time(builds))
    with tempfile.TemporaryDirectory() as folder:
        ordstat.Index(values).save(path := Path(folder, "noise.index"))

        def load(mmap: bool) -> Any:
            return [ordstat.Index.load(path, mmap)[1:].median()]

        for case, mmap in ("open a saved index", False), ("the same with `mmap=True`", True):
            yield Result.of(
                case, "ms", time({OURS: partial(load, mmap), "building it": builds[OURS]})
            )


class _Genome(NamedTuple):
    """Runs of coverage along 24 chromosomes, as in a bedGraph."""

    chromosomes: data.Array
    starts: data.Array
    stops: data.Array
    offsets: data.Array
    """Where each chromosome would begin if all were laid end to end, and the last one's end."""

    @classmethod
    def of(cls, runs: int, mean_length: int) -> "_Genome":
        rng, shares = data.generator(), np.linspace(5, 1, 24)
        numbers = np.sort(rng.choice(24, runs, p=shares / shares.sum()))
        ends = np.append(0, rng.geometric(1 / mean_length, runs).cumsum())
        offsets = ends[numbers.searchsorted(np.arange(25))]
        return cls(numbers, ends[:-1] - offsets[numbers], ends[1:] - offsets[numbers], offsets)

    def intervals(self, count: int, longest: int) -> tuple[data.Array, ...]:
        """In no order, from 150 positions long. If some are longer, a few are whole chromosomes."""
        rng, sizes = data.generator().spawn(1)[0], np.diff(self.offsets)
        numbers = rng.choice(24, count, p=sizes / sizes.sum())
        lengths = np.geomspace(150, longest, count).round().astype(int)
        lengths[: count // 2000 * (longest > 150)] = sizes.max()
        lengths = np.minimum(lengths, sizes[numbers])
        starts = rng.integers(0, sizes[numbers] - lengths + 1)
        return numbers, starts, starts + lengths


def _from_runs(genome: _Genome, depth: data.Array, asked: Any, statistic: Any) -> Any:
    numbers, starts, stops = asked
    index = ordstat.Index(
        depth, by=genome.starts, until=genome.stops, groups=genome.chromosomes, threads=1
    )
    return statistic(index.between(starts, stops, groups=numbers))


def _written_out(genome: _Genome, depth: data.Array, asked: Any, statistic: Any) -> Any:
    numbers, starts, stops = asked
    index = ordstat.Index(np.repeat(depth, genome.stops - genome.starts), threads=1)
    return statistic(index.ranges(*(genome.offsets[numbers] + x for x in (starts, stops))))


def _runs(scale: Scale) -> Iterator[Result]:
    statistics = {"median": methodcaller("median"), "share": methodcaller("share_below", 20)}
    for runs, mean_length, kind, longest, name in [
        (5 * data.MILLION, 5, "integers", 150, "median"),
        (5 * data.MILLION, 5, "integers", 100_000, "median"),
        (5 * data.MILLION, 5, "integers", 100_000, "share"),
        (5 * data.MILLION, 5, "distinct floats", 150, "median"),
        (5 * data.MILLION, 5, "distinct floats", 100_000, "median"),
        (5 * data.MILLION, 5, "distinct floats", 100_000, "share"),
        (data.MILLION // 2, 100, "integers", 100_000, "median"),
    ]:
        genome, rng = _Genome.of(scale.size(runs), mean_length), data.generator()
        drift = np.convolve(rng.normal(0, 1.5, len(genome.starts)), np.ones(30), "same")
        depth = abs(30 + drift).astype(int if kind == "integers" else float)
        given = genome, depth, genome.intervals(scale.size(200_000), longest), statistics[name]
        calls: dict[str, Call] = {
            OURS: partial(_from_runs, *given),
            "`np.repeat` and an `Index`": partial(_written_out, *given),
        }
        case = f"{name}, {runs:,} runs of {mean_length}, {kind}, intervals up to {longest:,}"
        yield Result.of(case, "ms", race(calls, agree, rounds=scale.rounds, per=1e6))


RANGES = Section(
    "ranges",
    "Range queries",
    "`Index` on its default threads, with random integers below 10^9, random ranges and a random "
    "k or limit for each. A batch has 500,000 queries. `wavelet-matrix` has no batch call, so it "
    "answers them in a Python loop, and the median of an even count takes it two calls. Its cost "
    "follows the bits in a value, and ordstat's the length of the sequence, so the rows with small "
    "values are its best case.",
    _ranges,
)
RUNS = Section(
    "runs",
    "Intervals on runs",
    "Building an `Index` with `until` and asking it for 200,000 intervals in no order, on one "
    "thread. The runs are read depths along 24 chromosomes, with the mean length that is given. "
    "Intervals are from 150 positions long, and among the longer ones are 100 whole chromosomes.",
    _runs,
)
EDITS = Section(
    "edits",
    "Edits between range queries",
    "`MutableIndex` against `DynamicWaveletMatrix`, on 200,000 integers, from a Python loop. The "
    "figure is the mean of 50,000 turns, so it includes any reorganising that edits cause.",
    _edits,
)
SAVED = Section(
    "saved",
    "Building and opening an index",
    "10M float64 of noise, up to the answer to one question. The saved file is in the system's "
    "cache, and opening it checks every byte.",
    _saved,
)
