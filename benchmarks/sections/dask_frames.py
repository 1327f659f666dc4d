"""A latency report on a Parquet folder that is several times as large as a cluster's memory."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import ordstat
from benchmarks.dask_cluster import WORKERS, cluster, peak_megabytes
from benchmarks.measure import OURS, Scale, WrongAnswer, agree
from benchmarks.results import Result, Section
from benchmarks.sections.windows import ROUNDING

MEMORY_LIMIT = 500 * 10**6
FILES, ROWS_EACH, ROWS_A_MINUTE, ENDPOINTS = 200, 1_000_000, 30_000, 20
PERCENTILES = {"p50": 0.5, "p99": 0.99}
PEER = "Dask's shuffle and pandas"


def _write_log(folder: Path, files: int, rows: int) -> None:
    """Synthetic requests in order of time. A few endpoints get most of them."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    names = pa.array([f"/api/v1/item{i}" for i in range(ENDPOINTS)])
    shares = 1 / np.arange(1, ENDPOINTS + 1)
    span = rows * 60 * 10**9 // ROWS_A_MINUTE
    for number in range(files):
        rng = np.random.default_rng(number)
        times = np.sort(rng.integers(number * span, (number + 1) * span, rows))
        columns = {
            "t": np.datetime64("2024-03-01", "ns") + times,
            "endpoint": names.take(rng.choice(ENDPOINTS, rows, p=shares / shares.sum())),
            "latency": rng.lognormal(size=rows),
        }
        pq.write_table(pa.table(columns), folder / f"{number:04}.parquet")


def _ours(log: Any) -> Any:
    bins = ordstat.resample(log, "1min", by="t", groups="endpoint")
    return bins["latency"].agg(list(PERCENTILES)).compute()


def _by_pandas(part: Any) -> Any:
    found = part.groupby(["endpoint", "t"]).latency.quantile(list(PERCENTILES.values()))
    return found.unstack().reindex(columns=PERCENTILES.values()).set_axis(list(PERCENTILES), axis=1)


def _theirs(log: Any) -> Any:
    shuffled = log.assign(t=log.t.dt.floor("min")).shuffle(["endpoint", "t"], ignore_index=True)
    return shuffled.map_partitions(_by_pandas).compute().sort_index()


def _report(scale: Scale) -> Iterator[Result]:
    import dask.dataframe as dd

    answers, seconds, peaks = {}, {}, {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _write_log(folder, max(scale.size(FILES), 4), scale.size(ROWS_EACH))
        size = sum(file.stat().st_size for file in folder.iterdir())
        for library, job in ((OURS, _ours), (PEER, _theirs)):
            with cluster(MEMORY_LIMIT) as client:
                started = time.perf_counter()
                answers[library] = job(dd.read_parquet(folder))
                seconds[library] = time.perf_counter() - started
                peaks[library] = max(client.run(peak_megabytes).values())
    if not answers[OURS].index.equals(answers[PEER].index):
        raise WrongAnswer("the bins are not those of pandas")
    agree(answers, tolerance=ROUNDING)
    case = "p50 and p99 by minute and endpoint"
    yield Result.of(case, "s", seconds)
    yield Result(f"{case}: a worker's peak", "MB", peaks[OURS], {"limit": MEMORY_LIMIT / 1e6}, True)
    memory = {"the workers' memory": WORKERS * MEMORY_LIMIT / 1e6}
    yield Result("the folder", "MB", size / 1e6, memory, baseline=True)


DASK_FRAMES = Section(
    "dask-frames",
    "Dask frames",
    f"{FILES * ROWS_EACH // 10**6}M synthetic requests to {ENDPOINTS} endpoints in {FILES} Parquet "
    f"files, on {WORKERS} worker processes with one thread and {MEMORY_LIMIT // 10**6} MB each. "
    "Each job runs once, on a new cluster. Dask's `groupby` has no quantile, so the peer shuffles "
    "by endpoint and minute and calls pandas on each partition.",
    _report,
)
