"""One answer for each bucket, and weights: against the peers, and on two threads."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import ordstat
from benchmarks import data
from benchmarks.data import Array
from benchmarks.measure import NS_A_VALUE, OURS, Call, Check, Scale, agree, naming, race
from benchmarks.results import Result, Section
from benchmarks.sections.windows import ROUNDING

THREE = [0.5, 0.9, 0.99]
YEARS, DAYS, CELLS, POOLED = 30, 365, 400, 5
WEIGHTED_WIDTH = 1_001
SAMPLES = 200
SORT = "`numpy.sort`"

_interpolated_agree = partial(agree, tolerance=ROUNDING)


class Case(NamedTuple):
    name: str
    ours: Callable[[int], Any]
    """Takes the number of threads."""
    peers: dict[str, Call]
    values: int
    check: Check = _interpolated_agree
    on_two_threads: bool = True


def _groups(scale: Scale, noise: Array) -> Iterator[Case]:
    import duckdb
    import polars as pl

    for count in (100, 10_000, 200_000):
        frame = pl.DataFrame(
            {"g": data.integers(len(noise), max(2, scale.size(count))), "x": noise}
        )
        database = duckdb.connect(config={"threads": 1})
        database.from_arrow(frame.to_arrow()).create("t")

        def by_polars(frame: Any = frame, name: str = "median") -> Any:
            return frame.group_by("g").agg(getattr(pl.col("x"), name)())

        def by_duckdb(database: Any = database) -> Any:
            return database.sql("SELECT g, median(x) AS x FROM t GROUP BY g").pl()

        def ours(threads: int, frame: Any = frame, name: str = "median") -> Any:
            return getattr(ordstat.grouped(frame, "g", threads=threads), name)()

        peers = {"Polars": by_polars, "DuckDB": by_duckdb}
        yield Case(f"median, {count:,} shuffled groups", ours, peers, len(noise), _frames_agree)
        for name in ("max", "mean") if count == 10_000 else ():
            mine, peers = partial(ours, name=name), {"Polars": partial(by_polars, name=name)}
            case = f"{name}, {count:,} shuffled groups"
            yield Case(case, mine, peers, len(noise), _frames_agree, on_two_threads=False)


def _frames_agree(answers: Mapping[str, Any]) -> None:
    """With their keys. The peers are not timed while they are put in order."""
    tables = {name: frame.sort(frame.columns[0]) for name, frame in answers.items()}
    _interpolated_agree({name: each.cast(float).to_numpy() for name, each in tables.items()})


def _bins(scale: Scale, noise: Array) -> Iterator[Case]:
    import polars as pl

    frame = pl.DataFrame({"t": data.arrivals(len(noise)), "x": noise})
    quantiles = [pl.col("x").quantile(q, "linear").alias(str(q)) for q in THREE]
    yield Case(
        "three quantiles, bins of about 60 rows",
        lambda threads: ordstat.resample(frame, "1min", by="t", threads=threads).quantile(THREE),
        {"Polars": lambda: frame.group_by_dynamic("t", every="1m").agg(quantiles)},
        len(noise),
        _frames_agree,
    )


def _axes(scale: Scale, noise: Array) -> Iterator[Case]:
    import bottleneck

    holed = np.where(data.generator().spawn(1)[0].random(len(noise)) < 0.05, np.nan, noise)
    for length in (30, 100, 1_000, 100_000, data.MILLION):
        rows = holed[: len(holed) // length * length].reshape(-1, length)
        for axis, layout in ((1, "along rows"), (0, "down columns"))[: len(rows)]:
            values = rows if axis else rows.T.copy()
            peers = {
                "Bottleneck": partial(bottleneck.nanmedian, values, axis),
                SORT: partial(np.sort, values, axis),
            }
            yield Case(
                f"median, series of {length:,}, {layout}",
                lambda threads, x=values, axis=axis: ordstat.along(
                    x, axis, threads=threads
                ).median(),
                peers,
                values.size,
                lambda answers: _interpolated_agree(
                    {k: answers[k] for k in answers.keys() - {SORT}}
                ),
            )


def _pools(scale: Scale, noise: Array) -> Iterator[Case]:
    days = np.arange(YEARS * DAYS) % DAYS
    cube = data.series("noise", len(days) * scale.size(CELLS)).reshape(len(days), -1)

    def loop() -> list[Array]:
        windows = np.arange(len(days)).reshape(YEARS, DAYS, 1) + np.arange(POOLED) - POOLED // 2
        pools = (rows[(rows >= 0) & (rows < len(days))] for rows in windows.swapaxes(0, 1))
        return [np.quantile(cube[rows], 0.9, axis=0) for rows in pools]

    def ours(threads: int) -> Any:
        pools = ordstat.grouped(cube, days, window=POOLED, center=True, axis=0, threads=threads)
        return pools.quantile(0.9)

    case = f"90th percentile by day of the year, {POOLED} days of {YEARS} years, {CELLS} cells"
    yield Case(case, ours, {"NumPy": loop}, cube.size)


def _weights(scale: Scale, noise: Array) -> Iterator[Case]:
    import bottleneck

    sizes = data.generator().spawn(1)[0].lognormal(size=len(noise))
    for kind, weights in ("whole", np.floor(100 * sizes)), ("fractional", sizes):
        yield Case(
            f"rolling median, w = {WEIGHTED_WIDTH:,}, {kind} weights",
            partial(_weighted_median, noise, weights),
            {"Bottleneck, unweighted": partial(bottleneck.move_median, noise, WEIGHTED_WIDTH)},
            len(noise),
            partial(_check_weighted, noise, weights),
        )
    for shares in [0.5], np.arange(1, 1_000) / 1_000:
        yield Case(
            f"weighted quantiles of one series, {len(shares)} of them",
            partial(_weighted_quantiles, noise, sizes, shares),
            {"NumPy": partial(np.quantile, noise, shares, method="inverted_cdf", weights=sizes)},
            len(noise),
        )


def _weighted_quantiles(values: Array, weights: Array, shares: Any, threads: int) -> Any:
    return ordstat.along(values, weights=weights, threads=threads).quantile(shares, "inverted_cdf")


def _weighted_median(values: Array, weights: Array, threads: int) -> Any:
    return ordstat.rolling(values, WEIGHTED_WIDTH, weights=weights, threads=threads).median()


def _check_weighted(values: Array, weights: Array, answers: Mapping[str, Any]) -> None:
    """A sample of the windows. NumPy's method finds the lower middle value from either end."""
    stops = np.linspace(WEIGHTED_WIDTH, len(values), SAMPLES, dtype=np.intp)
    rows = stops[:, None] - np.arange(WEIGHTED_WIDTH) - 1
    lowest, highest = (
        sign
        * np.quantile(sign * values[rows], 0.5, 1, method="inverted_cdf", weights=weights[rows])
        for sign in (1, -1)
    )
    _interpolated_agree({OURS: answers[OURS][stops - 1], "NumPy": (lowest + highest) / 2})


def _cases(scale: Scale) -> Iterator[Case]:
    noise = data.series("noise", scale.size(data.MILLION))
    for cases in (_groups, _bins, _axes, _pools, _weights):
        yield from cases(scale, noise)


def _against_peers(scale: Scale) -> Iterator[Result]:
    for case in _cases(scale):
        calls = {OURS: partial(case.ours, 1), **case.peers}
        with naming(case.name):
            times = race(calls, case.check, rounds=scale.rounds**2, per=case.values)
        sort = times.pop(SORT, None)
        yield Result.of(case.name, NS_A_VALUE, times)
        if sort:
            yield Result(case.name, NS_A_VALUE, times[OURS], {SORT: sort}, baseline=True)


def _on_two_threads(scale: Scale) -> Iterator[Result]:
    for case in _cases(scale):
        if case.on_two_threads:
            calls = {OURS: partial(case.ours, 2), "one thread": partial(case.ours, 1)}
            check = _frames_agree if case.check is _frames_agree else agree
            times = race(calls, check, rounds=scale.rounds**2, per=case.values)
            yield Result.of(case.name, NS_A_VALUE, times)


BUCKETS = Section(
    "buckets",
    "Groups, bins, whole axes and weights",
    "1M float64 of noise on one thread; the days of the year have 4.4M. Groups and bins are in a "
    "Polars frame, and the time includes putting the rows in order. Only ordstat sorts its answers "
    "by their keys. Times arrive at random. Whole series have 5% missing, and are held against "
    "`nanmedian` and against sorting alone. NumPy loops over the days. Weights are log-normal; no "
    "peer has a weighted rolling median.",
    _against_peers,
)
BUCKET_THREADS = Section(
    "bucket-threads",
    "Buckets and weights on two threads",
    "The same work, with `threads=2` against `threads=1`.",
    _on_two_threads,
)
