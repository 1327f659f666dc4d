"""What stays lazy, what is refused, and how much one task gets to see."""

import dask
import dask.array as da
import numpy as np
import pandas as pd
import pint
import pytest
import xarray as xr
from astropy import units
from dask.callbacks import Callback

import ordstat
from ordstat._adapters.dask.arrays import radix_select
from ordstat._evaluate import evaluator
from tests.adapters.dask.test_lazy_answers import never
from tests.api.checks import same

VALUES = np.array([5.0, 1, 4, 4, 8, 2, 7, 3, 9, 0, 6, 4])
LAZY = da.from_array(VALUES, 4)
ROWS = da.arange(12, chunks=5)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ordstat.Index(LAZY), "values is a lazy"),
        (lambda: ordstat.Index(xr.DataArray(LAZY)), "values is a lazy"),
        (lambda: ordstat.MutableIndex(LAZY), "values is a lazy"),
        (lambda: ordstat.Stream(3).extend(LAZY), "values is a lazy"),
        (lambda: ordstat.Stream(3).push(LAZY[0]), "value is a lazy"),
        (lambda: ordstat.rolling([LAZY, LAZY], 3), "an item of values is a lazy"),
        (lambda: ordstat.rolling(VALUES, 3, by=ROWS), "by is a lazy"),
        (lambda: ordstat.rolling(VALUES, 3).kth(ROWS), "k is a lazy"),
        (lambda: ordstat.rolling(VALUES, 3).count_below(LAZY), "value is a lazy"),
        (lambda: ordstat.rolling(LAZY, ROWS[3]), "window must be an integer"),
        (lambda: ordstat.rolling(LAZY, 3, groups=xr.DataArray(ROWS)), "groups is a lazy"),
        (lambda: ordstat.rolling(LAZY, 3, groups=VALUES), "groups cannot be followed"),
        (lambda: ordstat.rolling(LAZY, 3, by=VALUES), "by must be sorted"),
        (lambda: ordstat.rolling(LAZY, "3h", by=ROWS.astype("M8[h]").astype(str)), "a lazy `by`"),
        (lambda: ordstat.rolling(LAZY[LAZY > 2], 3), "compute_chunk_sizes"),
        (lambda: ordstat.rolling(LAZY.to_dask_dataframe(), 3), "to_dask_array"),
        (lambda: ordstat.grouped(LAZY, ROWS), "groups is a lazy"),
        (lambda: ordstat.resample(LAZY, 3, by=ROWS), "by is a lazy"),
        (lambda: ordstat.along(LAZY, weights=ROWS), "weights is a lazy"),
        (lambda: ordstat.rolling(LAZY, 3, weights=VALUES), "weights cannot go with windows"),
        (lambda: ordstat.along(pint.Quantity(LAZY, "m")), "give its .magnitude"),
        (lambda: ordstat.along(da.from_array(VALUES * units.km, 4)), "chunk its .value"),
        (lambda: ordstat.expanding(LAZY), "gather the whole axis"),
        (lambda: ordstat.ranges(LAZY, ROWS, 12), "starts is a lazy"),
        (lambda: ordstat.ranges(LAZY, 0, 12).mad(), "cannot be lazy"),
    ],
)
def test_what_cannot_be_lazy_is_refused_without_computing(call, cause):
    with dask.config.set(scheduler=never), pytest.raises((TypeError, ValueError), match=cause):
        call()


@pytest.mark.parametrize(
    "job",
    [
        lambda x, given: ordstat.rolling(x, 3, by=given).median(),
        lambda x, given: ordstat.rolling(x, 12, min_count=1).kth(given),
        lambda x, given: ordstat.rolling(x, 3).count_below(given),
        lambda x, given: ordstat.rolling(x, 3).count_below(given[4, ...]),
        lambda x, given: ordstat.grouped(x, given, window=3, weights=given).median(),
        lambda x, given: ordstat.along(x).count_below(given),
        lambda x, given: ordstat.ranges(x, given, 12).count_below(given),
    ],
)
def test_an_argument_that_is_changed_before_compute_changes_no_answer(job):
    given = np.arange(12)
    lazy, wanted = job(LAZY, given), job(VALUES, given)
    given[:] = 0
    same(lazy.compute(), wanted)


def test_a_parameter_may_be_an_iterator():
    assert ordstat.ranges(LAZY, 0, 12).count_below(iter([1, 5])).compute().tolist() == [1, 7]


def test_faults_in_lazy_data_are_raised_on_compute():
    holed = da.where(ROWS == 9, np.nan, LAZY)
    for lazy, cause in [
        (ordstat.rolling(holed, 3, nan_policy="raise").median(), "position 9"),
        (ordstat.ranges(holed, 0, 2, nan_policy="raise").median(), "position 9"),
        (ordstat.rolling(LAZY, 3, by=ROWS % 4).median(), "by must be sorted"),
    ]:
        with pytest.raises(ValueError, match=cause):
            lazy.compute()


@pytest.mark.parametrize(
    "job",
    [
        lambda x: ordstat.rolling(x, "3h", axis="time", step=2).quantile([0.1, 0.5]),
        lambda x: ordstat.rolling(x, 3, axis="time", edges="valid").argkth(-1),
        lambda x: ordstat.rolling(x, 3, by="depth", axis="time").count(),
        lambda x: ordstat.rolling(x.astype(int), 3, axis="time").kth(0),
        lambda x: ordstat.rolling(x, 3, axis="time").count_below([[[2]], [[5]]]),
        lambda x: ordstat.rolling(x, (3, -1), axis="time").count_below(x),
        lambda x: ordstat.hampel(x, 5, axis="time").outliers,
        lambda x: ordstat.along(x, "time").quantile([0.1, 0.5]),
        lambda x: ordstat.along(x, None).argmax(),
        lambda x: ordstat.along(x, ("site", "time"), weights=x.depth).median(),
        lambda x: ordstat.along(x, None).rank(),
        lambda x: ordstat.along(x, "site").count_below(x.isel(site=0, drop=True)),
        lambda x: ordstat.grouped(x.astype(int), "depth").max(),
        lambda x: ordstat.grouped(x, "time.day", per_row=True).count_below(x),
        lambda x: ordstat.resample(x.astype(int), "40min", empty="keep").max(),
        lambda x: ordstat.resample(x, "3h", groups="depth").agg(["p50", "at:max"])["at:max"],
        lambda x: ordstat.ranges(x[:, 0], [0, 3], [12, 9]).quantile([0.1, 0.5]),
    ],
)
def test_xarray_stays_lazy_and_keeps_its_labels(job):
    times = pd.date_range("2024-03-01", periods=12, freq="h")
    coords = {"time": times, "depth": ("time", np.arange(12) // 2)}
    table = xr.DataArray(np.c_[VALUES, -VALUES], coords, ("time", "site"), "level", {"units": "m"})
    with dask.config.set(scheduler=never):
        lazy = job(table.chunk(time=5, site=1).assign_coords(depth=table.depth))
    assert isinstance(lazy.data, da.Array)
    xr.testing.assert_identical(lazy.compute(), job(table))


def test_a_task_uses_one_thread_unless_told_otherwise(monkeypatch):
    asked, count = [], evaluator.count_threads
    monkeypatch.setattr(
        evaluator, "count_threads", lambda n, tasks: asked.append(n) or count(n, tasks)
    )
    for threads in (None, 2):
        ordstat.rolling(da.ones(600_000, chunks=300_000), 5, threads=threads).kth(0).compute()
    assert asked == [1, 1, 2, 2]


@pytest.mark.parametrize("levels", [1, 3, 10**6])
def test_no_task_reads_more_than_one_chunk_of_a_range(levels):
    values = np.random.default_rng(levels).integers(0, levels, 50_000) / 7
    source = da.from_array(values, 5_000).map_blocks(np.copy)
    lazy = ordstat.ranges(source, 123, 49_000).argkth([0, 20_000, -1])
    chunks_read = []

    def note(key, graph, state):
        chunks_read.append(sum(each[0] == source.name for each in state["dependencies"][key]))

    with Callback(pretask=note):
        found = lazy.compute(scheduler="sync", optimize_graph=False)
    same(found, 123 + np.argsort(values[123:49_000], kind="stable")[[0, 20_000, -1]])
    assert max(chunks_read) == 1


def test_no_task_holds_more_than_a_chunk_beside_one_bucket():
    values, sizes = da.from_array(np.arange(6_000.0), 500), []

    def note(key, result, graph, state, worker):
        sizes.append(getattr(getattr(result, "column", None), "values", result))

    for lazy in (
        ordstat.along(values).quantile([0.1, 0.9]),
        ordstat.grouped(values, np.arange(6_000) % 60).mad(),
        ordstat.resample(values, 100, window=100).mad(),
    ):
        with Callback(posttask=note):
            lazy.compute(scheduler="sync", optimize_graph=False)
    assert (
        500
        <= max(x.size for x in sizes if isinstance(x, np.ndarray) and x.dtype.kind == "f")
        <= 600
    )


def test_only_the_first_digits_are_counted_in_whole_chunks(monkeypatch):
    read, count = [], radix_select.count_at_most
    monkeypatch.setattr(
        radix_select,
        "count_at_most",
        lambda block, *rest: read.append(len(block)) or count(block, *rest),
    )
    values = np.random.default_rng(0).random(40_000)
    lazy = ordstat.ranges(da.from_array(values, 10_000), 0, 40_000).quantile([0.5, 0.9], "lower")
    same(lazy.compute(scheduler="sync"), np.quantile(values, [0.5, 0.9], method="lower"))
    assert read[:4] == [10_000] * 4
    assert sum(read[4:]) < 4_000


def test_gaps_stay_when_dask_picks_rows_of_several_chunks():
    lowest = ordstat.rolling(LAZY.astype(int), 3, center=True).min()
    assert lowest[[5, 11]].compute().tolist() == [2, None]
    pairs = ordstat.grouped(LAZY.astype(int), np.arange(1, 13) // 2, min_count=2).min()
    assert pairs[[3, 6]].compute().tolist() == [2, None]
    assert type(ordstat.rolling(ROWS, 3, min_count=1).min().compute()) is np.ndarray


JOBS = [
    lambda: ordstat.rolling(LAZY, 3).median(),
    lambda: ordstat.rolling(LAZY + 1, 3).median(),
    lambda: ordstat.rolling(LAZY, 4).median(),
    lambda: ordstat.rolling(LAZY, 3, min_count=1).median(),
    lambda: ordstat.rolling(LAZY, 3).quantile(0.6),
    lambda: ordstat.rolling(LAZY, 3, by=ROWS).max(),
    lambda: ordstat.rolling(LAZY, 3, by=np.arange(12)).max(),
    lambda: ordstat.rolling(LAZY, 3, by=np.arange(12) * 2).max(),
    lambda: ordstat.rolling(LAZY, 3).count_below(VALUES),
    lambda: ordstat.rolling(LAZY, 3).count_below(VALUES + 2),
    lambda: ordstat.grouped(LAZY, np.arange(12) % 2).mad(),
    lambda: ordstat.grouped(LAZY, np.arange(12) // 6).mad(),
    lambda: ordstat.ranges(LAZY, [0, 1], 9).median(),
    lambda: ordstat.ranges(LAZY, [0, 6], 9).median(),
]


def test_equal_calls_share_their_tasks_and_others_do_not():
    answers = [job() for job in JOBS]
    for answer, job in zip(answers, JOBS, strict=True):
        assert set(answer.dask) == set(job().dask)
    assert len({answer.name for answer in answers}) == len(JOBS)
    for together, answer in zip(dask.compute(*answers), answers, strict=True):
        same(together, answer.compute())


@pytest.mark.parametrize("center", [False, True])
def test_a_lazy_by_is_handed_on_across_many_chunks(center):
    by = np.arange(600) // 3
    values = np.arange(600.0) * 37 % 101
    lazy = ordstat.rolling(da.from_array(values, 2), 9, by=da.from_array(by, 2), center=center)
    found = lazy.argkth(1)
    same(
        found.compute(scheduler="sync"), ordstat.rolling(values, 9, by=by, center=center).argkth(1)
    )
    assert sum(key[0].startswith("running_margins") for key in found.dask) <= 2 * 128


@pytest.mark.parametrize("options", [{}, {"window": 5, "center": True}])
def test_scattered_groups_take_few_tasks_and_respect_the_chunk_size(options):
    cube, days, sizes = da.ones((3_600, 10), chunks=(30, 10)), np.arange(3_600) % 360, []
    assert len(ordstat.grouped(cube, days, axis=0, **options).median().dask) < 150

    def note(key, result, graph, state, worker):
        sizes.append(getattr(getattr(getattr(result, "column", None), "values", result), "size", 0))

    with dask.config.set({"array.chunk-size": 300 * 10 * 8}), Callback(posttask=note):
        lazy = ordstat.grouped(cube, days, axis=0, **options).median()
        lazy.persist(scheduler="sync", optimize_graph=False)
    assert max(sizes) <= (300 + 50) * 10
