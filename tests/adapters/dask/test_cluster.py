"""On a real cluster of two worker processes."""

import time

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pytest

import ordstat
from benchmarks import dask_cluster
from tests.adapters.dask import frames
from tests.api.checks import same
from tests.awkward import seeded

VALUES = seeded("cluster").integers(0, 5, 6_000)
TIMES = np.sort(seeded("times").integers(0, 3_000, 6_000)).astype("M8[s]")


@pytest.fixture(scope="module")
def client():
    with dask_cluster.cluster(memory_limit=10**9) as client:
        yield client


@pytest.mark.parametrize(
    "job",
    [
        lambda x, t: ordstat.rolling(x, 1_501, center=True, edges="wrap").argkth(700),
        lambda x, t: ordstat.rolling(x, 700).kth(3),
        lambda x, t: ordstat.rolling(x, "10min", by=t, center=True).quantile([0.1, 0.5]),
        lambda x, t: ordstat.rolling(x, (5, -1)).count_below(x),
        lambda x, t: ordstat.hampel(x, 5, 1).cleaned,
        lambda x, t: ordstat.along(x.reshape(60, 100), 0).mad(),
        lambda x, t: ordstat.along(x).argquantile([0.3, 0.9]),
        lambda x, t: ordstat.grouped(x, np.arange(6_000) % 7, window=3).argmax(),
        lambda x, t: ordstat.grouped(x, np.arange(6_000) % 7).rank(),
        lambda x, t: ordstat.resample(x, "1min", by=TIMES, weights=VALUES).median(),
        lambda x, t: ordstat.ranges(x, [0, 10, 777], [6_000, 20, 5_000]).argquantile([0.3, 0.9]),
    ],
)
def test_workers_give_the_answers_found_in_memory(client, job):
    lazy = job(da.from_array(VALUES, 500).persist(), da.from_array(TIMES, 1_100))
    same(client.compute(lazy).result(), job(VALUES, TIMES))


@pytest.mark.parametrize("call", frames.BUCKET_CALLS + frames.ROW_CALLS)
def test_workers_give_a_frame_the_answers_found_in_memory(client, call):
    frames.assert_same(call(dd.from_pandas(frames.LOG, 4)).compute(), call(frames.LOG))


def test_a_job_survives_the_end_of_a_worker(client):
    slow = da.from_array(VALUES, 250).map_blocks(lambda x: time.sleep(0.05) or x, meta=VALUES[:0])
    found = dask_cluster.with_a_worker_ended(client, ordstat.rolling(slow, 400).argkth(200))
    same(found, ordstat.rolling(VALUES, 400).argkth(200))
