"""Short decimals count as they are written: the answers are those for whole numbers."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest

import ordstat
from tests.api.checks import same
from tests.awkward import seeded

SCALES = [
    (10, 0, "f8"),
    (10, -500, "f8"),
    (100, 0, "f4"),
    (1000, 1_700_000_000_000, "f8"),
    (10**12, 0, "f8"),
]
LIMITS = np.array([0.1, 0.7, 0.9, 16_777_216], np.float32)


@pytest.mark.parametrize("closed", ["left", "right"])
@pytest.mark.parametrize(("scale", "first", "dtype"), SCALES)
def test_bins_along_decimals_are_those_along_whole_numbers(scale, first, dtype, closed):
    whole = first + np.arange(1000)
    for lengths in {"every": 1}, {"every": 3, "origin": 2}, {"every": 2, "window": 7}:
        scaled = {name: length / scale for name, length in lengths.items()}
        found = ordstat.resample(whole, by=(whole / scale).astype(dtype), closed=closed, **scaled)
        wanted = ordstat.resample(whole, by=whole, closed=closed, **lengths)
        same(found.labels, wanted.labels / scale)
        same(found.kth([[0], [-1]]), wanted.kth([[0], [-1]]))


@pytest.mark.parametrize(
    "options", [{"closed": x} for x in ("left", "right", "both")] + [{"center": True}], ids=str
)
@pytest.mark.parametrize(("scale", "first", "dtype"), SCALES)
def test_windows_along_decimals_are_those_along_whole_numbers(scale, first, dtype, options):
    whole = first + seeded("windows").integers(0, 1000, 700)
    for width in 1, 3, 10, 24:
        by = (whole / scale).astype(dtype)
        found = ordstat.rolling(whole, width / scale, by=by, **options)
        same(found.count(), ordstat.rolling(whole, width, by=whole, **options).count())


@pytest.mark.parametrize("step", [0.1, 0.3, 0.01, 0.05, 1 / 1024])
def test_multiples_that_floats_compute_are_on_the_edges_too(step):
    by = np.arange(1000) * step
    for closed in "left", "right":
        assert set(ordstat.resample(by, step, by=by, closed=closed).count()) == {1}
    assert set(ordstat.rolling(by, round(3 * step, 10), by=by).count()[2:]) == {3}


def test_a_coordinate_that_is_near_an_edge_is_not_on_it():
    by = [0.3 - 1e-13, 0.3 + 1e-13, 0.6]
    same(ordstat.resample([1, 2, 3], 0.1, by=by).labels, [0.2, 0.3, 0.6])
    same(ordstat.rolling([1, 2, 3], 0.3, by=by).min(), [1, 1, 2])


def test_lazy_windows_along_decimals_are_the_same():
    by = np.arange(200) / 10
    for given in by, da.from_array(by, 13):
        counts = ordstat.rolling(da.ones(200, chunks=13), 0.3, by=given).count()
        assert set(counts.compute(scheduler="sync")[2:]) == {3}


@pytest.mark.parametrize("first", [0, 30_000_000, 17_000_000_000])
def test_a_stream_reads_its_seconds_as_they_are_written(first):
    times, pushed, extended = (first + np.arange(50)) / 10, *(ordstat.Stream("300ms") for _ in "ab")
    for row, time in enumerate(times.tolist()):
        pushed.push(1.0, time)
        extended.extend([1.0], [time])
        assert pushed.count() == extended.count() == min(row + 1, 3)


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize(
    "spans",
    [
        lambda x, weights: ordstat.rolling(x, 6, weights=weights),
        lambda x, weights: ordstat.grouped(x, np.arange(300) // 3, weights=weights),
        lambda x, weights: ordstat.Index(x, weights=weights).ranges(range(290), range(10, 300)),
    ],
)
def test_weights_in_tenths_give_the_answers_of_whole_ones(spans, dtype):
    rng = seeded("weights")
    values, whole = rng.random(300), rng.integers(1, 12, 300)
    found, wanted = spans(values, (whole / 10).astype(dtype)), spans(values, whole)
    for name in "median", "mad", "mean":
        same(getattr(found, name)(), getattr(wanted, name)())
    for method in "inverted_cdf", "averaged_inverted_cdf":
        same(found.quantile([0.1, 0.25, 0.9], method), wanted.quantile([0.1, 0.25, 0.9], method))


@pytest.mark.parametrize("other", [0.5, 0.1, 0.000001, 1 / 3, 1e300])
@pytest.mark.parametrize(
    "own", [[1, 1, 1, 1], [0.1, 0.2, 0.3, 0.6], [1 / 3, 1 / 7, 0.1, 0.2], [25] * 4]
)
def test_a_weight_in_one_span_does_not_change_another(own, other):
    values, groups = np.array([1.0, 2, 3, 4, 9]), [0, 0, 0, 0, 1]
    alone = ordstat.along(values[:4], weights=own)
    frame = pd.DataFrame({"v": values, "g": groups, "w": [*own, other]})
    for ask in (
        lambda x: x.iqr(),
        lambda x: x.median(),
        lambda x: x.mad(),
        lambda x: x.mean(),
        lambda x: x.quantile(0.07, "averaged_inverted_cdf"),
    ):
        assert ask(ordstat.grouped(values, groups, weights=frame.w))[0] == ask(alone)
        assert ask(ordstat.Index(values, weights=frame.w)[:4]) == ask(alone)
        lazy = ask(ordstat.grouped(dd.from_pandas(frame, 2), "g", weights="w")["v"])
        assert lazy.compute(scheduler="sync")[0] == ask(alone)


def streamed(values):
    stream = ordstat.Stream(len(values))
    stream.extend(values)
    return stream


@pytest.mark.parametrize("inclusive", [False, True])
@pytest.mark.parametrize("limit", [0.1, 0.7, np.float64(0.7), 1e300, 1e-60], ids=repr)
def test_a_python_float_is_rounded_to_the_type_of_the_values_as_in_numpy(limit, inclusive):
    with np.errstate(over="ignore"):
        wanted = np.sum(limit >= LIMITS if inclusive else limit > LIMITS)
    for spans in (
        ordstat.along(LIMITS),
        ordstat.Index(LIMITS)[:],
        ordstat.MutableIndex(LIMITS)[:],
        streamed(LIMITS),
    ):
        assert spans.count_below(limit, inclusive) == spans.count_below(limit, inclusive) == wanted
        assert spans.count_below([limit], inclusive).tolist() == [wanted]
    lazy = ordstat.rolling(da.from_array(LIMITS, 2), 4)
    assert lazy.count_below(limit, inclusive).compute()[-1] == wanted
    assert lazy.count_below([limit] * 4, inclusive).compute()[-1] == wanted


def test_so_are_literals_of_polars_bounds_and_labels():
    frame = pl.DataFrame({"v": LIMITS})
    assert frame.select(ordstat.along(pl.col("v")).count_below(pl.lit(0.7))).item() == 1
    assert ordstat.along(frame).count_below(pl.lit(0.7)).item() == 1
    index = ordstat.Index([1, 2, 3, 4], by=LIMITS, groups=LIMITS)
    assert index.between(0.7, 0.9, groups=0.7).count() == 1
    assert ordstat.along(LIMITS).count_below(16_777_217) == 4
