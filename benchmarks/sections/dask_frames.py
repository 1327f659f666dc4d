"""A latency report on a Parquet folder that is several times as large as a cluster's memory."""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import ordstat
from benchmarks.dask_cluster import WORKERS, cluster, peak_megabytes
from benchmarks.measure import OURS, Scale, WrongAnswer, agree
from benchmarks.results import Result, Section
from benchmarks.sections.windows import ROUNDING

MEMORY_LIMIT, BUFFER = 900 * 10**6, "32 MiB"
FILES, ROWS_EACH, ROWS_A_MINUTE, ENDPOINTS = 720, 500_000, 30_000, 20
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


def _timed(job: Callable[[Any], Any], files: list[Path]) -> tuple[Any, float, float]:
    """The answers, the seconds, and a worker's peak, on a new cluster."""
    import dask
    import dask.dataframe as dd
    import distributed  # noqa: F401  # its defaults have to be there before some are changed

    buffers = {f"distributed.p2p.{kind}.buffer": BUFFER for kind in ("comm", "storage")}
    with dask.config.set(buffers), cluster(MEMORY_LIMIT) as client:
        started = time.perf_counter()
        answers = job(dd.read_parquet(list(map(str, files))))
        return answers, time.perf_counter() - started, max(client.run(peak_megabytes).values())


def _require_same(ours: Any, theirs: Any) -> None:
    if not ours.index.equals(theirs.index):
        raise WrongAnswer("the bins are not those of pandas")
    agree({OURS: ours, PEER: theirs}, tolerance=ROUNDING)


def _report(scale: Scale) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as name:
        _write_log(Path(name), max(scale.size(FILES), 4), scale.size(ROWS_EACH))
        files = sorted(Path(name).iterdir())
        size, some = sum(file.stat().st_size for file in files), files[: len(files) // 12 + 1]
        (ours, our_time, _), (theirs, their_time, _) = _timed(_ours, some), _timed(_theirs, some)
        _require_same(ours, theirs)
        whole, seconds, peak = _timed(_ours, files)
    complete = theirs[theirs.index.get_level_values("t") < theirs.index.levels[1].max()]
    if len(complete):
        _require_same(whole.loc[complete.index], complete)
    memory = {"the workers' memory": WORKERS * MEMORY_LIMIT / 1e6}
    yield Result("the folder", "MB", size / 1e6, memory, baseline=True)
    yield Result("the report", "s", seconds)
    yield Result("a worker's peak", "MB", peak, {"limit": MEMORY_LIMIT / 1e6}, baseline=True)
    yield Result("the report on a twelfth of the files", "s", our_time, {PEER: their_time})


DASK_FRAMES = Section(
    "dask-frames",
    "Dask frames",
    f"p50 and p99 by minute and endpoint, of {FILES * ROWS_EACH // 10**6}M synthetic requests to "
    f"{ENDPOINTS} endpoints in {FILES} Parquet files. In memory they would take 2.5 times the "
    f"folder's size. There are {WORKERS} worker processes with one thread, "
    f"{MEMORY_LIMIT // 10**6} MB and shuffle buffers of {BUFFER} each, and each job runs once. "
    "Dask's `groupby` has no quantile, so the peer shuffles by endpoint and minute and calls "
    "pandas on each partition.",
    _report,
)
