"""What helps a caller who meant something else: warnings, others' words, `repr` and `help`."""

import pydoc
import warnings

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr

import ordstat

DAYS = pd.date_range("2024-03-29", periods=4, tz="Europe/Oslo")
FRAME = pd.DataFrame({"t": DAYS[::-1], "g": list("aabb"), "v": [1.0, 2, 3, 4], "w": [1, 2, 3, 4]})
SORTED = FRAME.sort_values("t")
DAILY = pd.Series([1.0, 2, 3, 4], DAYS)
CUBE = xr.DataArray(np.arange(8.0).reshape(4, 2), {"day": DAYS.tz_localize(None), "site": [0, 1]})

LAZY = dd.from_pandas(FRAME, 2)
SPARSE = pd.DataFrame({"t": np.array([0, 2000, 1, 4000], "M8[m]"), "v": 1.0})

DOUBTFUL = [
    (
        lambda: ordstat.rolling(SORTED.v, 2, groups=FRAME.g),
        "groups have different indexes.*reindex",
    ),
    (lambda: ordstat.rolling(SORTED.v, "2d", by=FRAME.t), "by have different indexes"),
    (lambda: ordstat.grouped(SORTED[["v"]], (SORTED.w, FRAME.g)), "groups have different indexes"),
    (lambda: ordstat.along(SORTED.v, weights=FRAME.w), "weights have different indexes"),
    (lambda: ordstat.Index(SORTED.v, by=FRAME.t), "by have different indexes"),
    (lambda: ordstat.along(CUBE, weights=CUBE.site[::-1]), "weights have different coordinates"),
    (lambda: ordstat.grouped(CUBE, CUBE.site[::-1]), "groups have different coordinates"),
    (lambda: ordstat.rolling(CUBE.chunk(), 2, dim="day").count_below(CUBE[::-1]), "along 'day'"),
    (lambda: ordstat.rolling(FRAME, 2, groups="g").median(), "column 't' is rolled.*by='t'"),
    (lambda: ordstat.expanding(pl.from_pandas(FRAME[["t", "v"]])).max(), "column 't' is rolled"),
    (
        lambda: ordstat.rolling(pl.from_pandas(FRAME[["t", "v"]]).lazy(), 2).max().collect(),
        "'t' is",
    ),
    (lambda: ordstat.rolling(LAZY, 2, groups="g").max().compute(scheduler="sync"), "'t' is rolled"),
    (lambda: ordstat.rolling(SPARSE.to_xarray(), 2).max(), "'t' is rolled"),
    (lambda: ordstat.rolling(xr.Dataset({"a": CUBE, "b": CUBE}), "1m").max(), "counts minutes"),
    (lambda: ordstat.hampel(pa.table(FRAME[["t", "v"]]), 3), "column 't' is rolled"),
    (lambda: ordstat.rolling(CUBE, 2), "'site', and not along 'day'.*dim='day'"),
    (lambda: ordstat.expanding(CUBE.chunk(day=2)), "not along 'day'"),
    (lambda: ordstat.hampel(xr.DataArray(CUBE.values, dims=("time", "x")), 3), "not along 'time'"),
    (lambda: ordstat.rolling(DAILY, "1m"), "'1m' counts minutes.*'1mo'"),
    (lambda: ordstat.rolling(np.ones(8), ("3m", 0), by=DAYS.repeat(2)), "'3m' counts minutes"),
    (lambda: ordstat.resample(DAILY, "1m"), "'1m' counts minutes"),
    (lambda: ordstat.resample(DAILY, "1d", window="1m"), "'1m' counts minutes"),
]
ORDINARY = [
    lambda: ordstat.rolling(SORTED.v, 2, groups=SORTED.g, weights=SORTED.w.copy()).median(),
    lambda: ordstat.rolling(SORTED.v, 2, groups=FRAME.g.to_numpy()).median(),
    lambda: ordstat.rolling(SORTED.v.to_numpy(), 2, groups=FRAME.g).median(),
    lambda: ordstat.along(FRAME[["v", "w"]][:2], 1, weights=pd.Series({"w": 1, "v": 2})).median(),
    lambda: ordstat.rolling(FRAME, "2d", by="t", groups="g").median(),
    lambda: ordstat.rolling(FRAME, 2)["v"].median(),
    lambda: ordstat.rolling(FRAME, 2)[["t", "v"]].median(),
    lambda: ordstat.rolling(FRAME[["t"]], 2).median(),
    lambda: ordstat.grouped(FRAME, "g").max(),
    lambda: ordstat.grouped(DAILY, DAILY.tz_convert("UTC")).max(),
    lambda: ordstat.grouped(FRAME.v, FRAME.g.set_axis(FRAME.index.astype("Int64"))).max(),
    lambda: (
        ordstat.resample(dd.from_pandas(SPARSE, 2), "1m", by="t").max().compute(scheduler="sync")
    ),
    lambda: ordstat.rolling(CUBE, 2, axis=-1).median(),
    lambda: ordstat.rolling(CUBE, 2, dim="site").median(),
    lambda: ordstat.rolling(CUBE, 2, by="site").median(),
    lambda: ordstat.rolling(CUBE, "2d").median(),
    lambda: ordstat.rolling(CUBE.T, 2).median(),
    lambda: ordstat.rolling(CUBE.drop_vars("day"), 2).median(),
    lambda: ordstat.rolling(DAILY, "1min").median(),
    lambda: ordstat.rolling(DAILY, "2880m").median(),
    lambda: ordstat.rolling(DAILY[:1], "1m").median(),
    lambda: ordstat.rolling(
        np.ones(1_002), "1m", by=np.r_[np.arange(1_001) * 1440, 1].astype("M8[m]")
    ).median(),
]


@pytest.mark.parametrize(("call", "message"), DOUBTFUL)
def test_a_doubtful_call_warns_once_at_the_callers_line_with_the_way_out(call, message):
    with pytest.warns(ordstat.AmbiguityWarning, match=message) as caught:
        call()
    assert [each.filename for each in caught if each.category is ordstat.AmbiguityWarning] == [
        __file__
    ]


@pytest.mark.parametrize("call", ORDINARY)
def test_an_ordinary_call_does_not_warn(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call()
    assert caught == []


@pytest.mark.filterwarnings("ignore::ordstat.AmbiguityWarning")
def test_a_doubtful_call_keeps_its_result():
    assert ordstat.rolling(SORTED.v, 2, groups=FRAME.g).count().tolist() == [1, 2, 1, 2]
    assert ordstat.rolling(SORTED[["t", "v"]], 3).median().t.iloc[2] == DAYS[1]
    assert ordstat.rolling(CUBE, 2).count()[0].values.tolist() == [1, 2]
    assert ordstat.rolling(DAILY, "1m").max().equals(DAILY)


@pytest.mark.parametrize(
    ("call", "ours"),
    [
        (lambda: ordstat.rolling(DAILY, 3, min_periods=1), r"rolling\(\).*min_periods.*min_count"),
        (lambda: ordstat.expanding(DAILY, min_periods=1), "min_count"),
        (lambda: ordstat.rolling(pl.col("v"), 3, min_samples=1), "min_count"),
        (lambda: ordstat.Stream(3, min_periods=1), r"Stream\(\).*min_count"),
        (lambda: ordstat.Index(DAILY).ranges(0, 1, min_periods=1), "min_count"),
        (lambda: ordstat.rolling(FRAME, "2d", on="t"), "called by"),
        (lambda: ordstat.resample(FRAME, "2d", on="t"), "called by"),
        (lambda: ordstat.rolling(DAILY, 3).quantile(0.1, interpolation="lower"), "called method"),
        (lambda: ordstat.Index(DAILY)[:].argquantile(0.1, interpolation="lower"), "called method"),
    ],
)
def test_another_librarys_word_gets_an_error_with_ours(call, ours):
    with pytest.raises(TypeError, match=ours):
        call()


@pytest.mark.parametrize(
    ("spans", "shown"),
    [
        (ordstat.rolling([1], 3), "Windows window=3, axis=0, groups=None, min_count=3"),
        (
            ordstat.rolling(FRAME, "2d", by="t", groups=["g", "w"], center=True)["v"],
            "window='2d', center=True, by='t', axis=0, groups=['g', 'w'], min_count=1",
        ),
        (ordstat.expanding(CUBE, dim="day"), "window='expanding', axis='day', groups=None"),
        (ordstat.rolling(pl.col("v"), 5, groups=pl.col("g")), "groups='g', min_count=5"),
        (ordstat.grouped([1], [0], min_count=2), "axis=0, groups=[...], min_count=2"),
        (ordstat.resample(CUBE.to_dataset(name="v"), "2d"), "every='2d', window=None, by='day'"),
        (ordstat.along(CUBE, "day"), "Buckets axis='day', min_count=1"),
        (ordstat.ranges([1, 2], [0, 1], 2), "Ranges shape=(2,), axis=0, min_count=1"),
        (ordstat.Stream("1min", min_count=2), "window='60s', min_count=2"),
    ],
)
def test_a_repr_shows_what_the_spans_are(spans, shown):
    assert shown in repr(spans)


def test_help_opens_with_an_example():
    assert ">>> ordstat.rolling(" in pydoc.render_doc(ordstat)[:500]
