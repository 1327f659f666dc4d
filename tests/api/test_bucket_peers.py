"""Buckets agree with NumPy, pandas, Polars and SciPy wherever they define the same thing.

As in test_peers.py, the data is whole numbers and the quantiles are eighths, so all is exact.
"""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

import ordstat
from tests.awkward import CLOCK_CHANGES, seeded
from tests.reference import METHODS
from tests.versions import needs

SIZE = 240
WHOLE = seeded("whole").integers(-40, 40, SIZE).astype(float)
HOLED = np.where(seeded("holes").random(SIZE) < 0.1, np.nan, WHOLE)
FRAME = pd.DataFrame(
    {
        "site": seeded("sites").choice(np.array(["b", "a", "B", "ä", "a b", None]), SIZE),
        "floor": seeded("floors").choice([-1.5, 0.0, 10.0, 2.0, np.nan], SIZE),
        "load": HOLED,
    }
)
MINUTES = {"15min": 15, "30min": 30, "1h": 60, "3h": 180, "1d": 1440, "2d": 2880, "7d": 10080}
MINUTES |= {"1w": 10080, "2w": 20160, "1mo": 43200, "5mo": 216000, "1q": 129600, "1y": 525600}
PANDAS_RULES = {"1d": "D", "1w": "W-MON", "1mo": "MS", "1q": "QS", "1y": "YS"}
NO_MIDNIGHT = ("2017-10-15T03:00", "2024-03-10T05:00")
TWO_MIDNIGHTS = "2020-11-01T05:00"
around_each_change = pytest.mark.parametrize(("zone", "change"), CLOCK_CHANGES)


def times_around(zone, change, every):
    """Unsorted times on the quarter hour: some over ten bins, and all those near the change."""
    rng, reach = seeded(zone, change, every), MINUTES[every] // 3
    quarters = np.concatenate([rng.integers(-reach, reach, SIZE - 24), np.arange(-12, 12)])
    instants = np.datetime64(change, "us") + rng.permutation(quarters) * np.timedelta64(15, "m")
    # Zone databases differ on the years to come, and Polars has its own.
    instants = np.minimum(instants, np.datetime64("2025-11-20"))
    return pd.DatetimeIndex(instants, tz="UTC").tz_convert(zone)


def assert_bins(ours, labels, counts, medians, every):
    assert_array_equal(pd.to_datetime(ours.labels, utc=True).tz_convert(None), labels, every)
    assert_array_equal(ours.count(), counts, every)
    assert_array_equal(ours.median(), medians, every)


def assert_polars_bins(ours, groups, every):
    load = pl.col("load")
    theirs = groups.agg(count=load.count(), median=load.median()).sort("time")
    assert_bins(ours, *(column.to_numpy() for column in theirs), every)


def polars_frame(times):
    return pl.DataFrame({"time": pl.Series(times), "load": HOLED}).fill_nan(None).sort("time")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("axis", [0, 1, -1, (0, 2), (2, 1), None], ids=str)
@needs(numpy="2.1")
def test_whole_series_agree_with_nanquantile(axis, method):
    cube, q = HOLED.reshape(5, 8, 6), [0, 0.125, 0.3, 0.5, 1]
    wanted = np.nanquantile(cube, q, axis=axis, method=method)
    assert_array_equal(ordstat.along(cube, axis).quantile(q, method), wanted, strict=True)


@pytest.mark.parametrize("axis", [0, 1, 2, None])
def test_extremes_means_and_their_positions_agree_with_numpy(axis):
    cube = HOLED.reshape(5, 8, 6) // 16
    for name in "min", "max", "argmin", "argmax", "mean", "median":
        wanted = getattr(np, f"nan{name}")(cube, axis=axis)
        assert_array_equal(getattr(ordstat.along(cube, axis), name)(), wanted, name, strict=True)


@pytest.mark.parametrize("scale", [1.0, 0.3, 7, "normal"])
@pytest.mark.parametrize("axis", [0, 1, None])
def test_the_scaled_mad_agrees_with_scipy(axis, scale):
    table = HOLED.reshape(15, 16)
    wanted = stats.median_abs_deviation(table, axis=axis, scale=scale, nan_policy="omit")
    assert_array_equal(ordstat.along(table, axis).mad(scale=scale), wanted)


def test_robust_zscores_agree_with_scipy():
    table = HOLED.reshape(15, 16)
    mad = stats.median_abs_deviation(table, axis=0, scale="normal", nan_policy="omit")
    wanted = (table - np.nanmedian(table, axis=0)) / mad
    assert_array_equal(ordstat.along(table, 0).robust_zscore(), wanted)


@pytest.mark.parametrize("keys", ["site", "floor", ["site", "floor"], ["floor", "site"]], ids=str)
def test_groups_agree_with_pandas(keys):
    frame = FRAME[[*np.atleast_1d(keys), "load"]]
    ours, theirs = ordstat.grouped(frame, keys), frame.groupby(keys)
    for name, *args in ["count"], ["min"], ["max"], ["mean"], ["median"], ["quantile", 0.375]:
        found, wanted = (getattr(each, name)(*args) for each in (ours, theirs))
        pd.testing.assert_frame_equal(found, wanted, check_exact=True)
    assert_array_equal(ours.argmin(), theirs.idxmin())
    assert_array_equal(ours.argmax(), theirs.idxmax())


@pytest.mark.parametrize("keys", [["site"], ["site", "floor"]], ids=str)
def test_answers_for_each_row_agree_with_pandas(keys):
    groups, theirs = tuple(FRAME[key] for key in keys), FRAME.groupby(keys).load
    found = ordstat.grouped(FRAME.load, groups, per_row=True).median()
    pd.testing.assert_series_equal(found, theirs.transform("median"), check_exact=True)
    for method in "average", "min", "max":
        for pct in False, True:
            found = ordstat.grouped(FRAME.load, groups).rank(method, pct=pct)
            pd.testing.assert_series_equal(found, theirs.rank(method, pct=pct), check_exact=True)


def test_windows_within_several_keys_agree_with_pandas():
    theirs = FRAME.groupby(["site", "floor"]).load.rolling(4, min_periods=2).median()
    found = ordstat.rolling(FRAME, 4, min_count=2, groups=["site", "floor"]).median()
    assert_array_equal(found.load, theirs.droplevel([0, 1]).reindex(FRAME.index))


@pytest.mark.parametrize("keys", [["site"], ["floor", "site"]], ids=str)
def test_groups_agree_with_polars(keys):
    frame, load = pl.from_pandas(FRAME).select(*keys, "load"), pl.col("load")
    theirs = frame.drop_nulls(keys).group_by(keys)
    theirs = theirs.agg(load_max=load.max(), load_p25=load.quantile(0.25, "linear")).sort(keys)
    assert ordstat.grouped(frame, keys).agg(["max", "p25"]).equals(theirs)


def test_pooled_days_of_the_year_are_those_of_xclims_recipe():
    """It lays each day's window side by side, and takes the quantile over years and windows."""
    years, days = 6, 40
    padded = np.pad(HOLED, 2, constant_values=np.nan)
    windows = np.lib.stride_tricks.sliding_window_view(padded, 5).reshape(years, days, 5)
    wanted = np.nanquantile(windows, 0.9, axis=(0, 2), method="median_unbiased")
    ours = ordstat.grouped(HOLED, np.arange(SIZE) % days, window=5, center=True)
    assert_array_equal(ours.quantile(0.9, "median_unbiased"), wanted)


@around_each_change
@needs(polars="2.0")
def test_bins_agree_with_polars_group_by_dynamic(zone, change):
    """Polars' hours drift off the times of day where the clocks change by half an hour."""
    lengths = ["15min", "30min", "7d", "1w", "2w", "1mo", "5mo", "1q", "1y"]
    lengths += ["1h"] * (zone != "Australia/Lord_Howe") + ["1d", "2d"] * (change not in NO_MIDNIGHT)
    for every in lengths:
        times = times_around(zone, change, every)
        for closed, label in ("left", "left"), ("right", "right"):
            options = {"closed": closed, "label": label}
            theirs = polars_frame(times).group_by_dynamic(
                "time", every=every.replace("min", "m"), **options
            )
            assert_polars_bins(ordstat.resample(HOLED, every, by=times, **options), theirs, every)


@around_each_change
@needs(polars="2.0")
def test_bins_agree_with_polars_truncate(zone, change):
    """Where midnight comes twice, `truncate` cuts the day in two, unlike `group_by_dynamic`."""
    for every in ["30min", "1h", "1w"] + ["1d", "2d", "1mo"] * (change != TWO_MIDNIGHTS):
        times = times_around(zone, change, every)
        theirs = polars_frame(times).group_by(pl.col("time").dt.truncate(every.replace("min", "m")))
        assert_polars_bins(ordstat.resample(HOLED, every, by=times), theirs, every)


@around_each_change
@needs(pandas="3.0")
def test_bins_with_the_empty_ones_kept_agree_with_pandas(zone, change):
    for every in ["15min", *PANDAS_RULES]:
        times = times_around(zone, change, every)
        theirs = pd.Series(HOLED, times).resample(
            PANDAS_RULES.get(every, every), closed="left", label="left"
        )
        counts, ours = theirs.count(), ordstat.resample(HOLED, every, by=times, empty="keep")
        assert_bins(ours, counts.index.to_numpy("M8[us]"), counts, theirs.median(), every)


@pytest.mark.parametrize("first", ["2024-03-28", "2024-07-01", "2024-10-24"])
@pytest.mark.parametrize("every", ["2h", "6h", "12h", "24h"])
@needs(polars="2.0")
def test_bins_of_several_hours_keep_their_length_as_in_pandas_and_polars(first, every):
    times = pd.date_range(first, periods=SIZE, freq="h", tz="Europe/Oslo", unit="us")
    ours, theirs = ordstat.resample(HOLED, every, by=times), pd.Series(HOLED, times).resample(every)
    assert_bins(
        ours, theirs.count().index.to_numpy("M8[us]"), theirs.count(), theirs.median(), every
    )
    assert_polars_bins(ours, polars_frame(times).group_by_dynamic("time", every=every), every)


@pytest.mark.parametrize("label", ["left", "right"])
@pytest.mark.parametrize("closed", ["left", "right"])
def test_bins_from_an_origin_within_groups_agree_with_pandas(closed, label):
    times = times_around(None, "2024-02-29T23:00", "3h").where(np.arange(SIZE) % 17 > 0)
    frame = FRAME[["site", "load"]].assign(time=times)
    options = {"closed": closed, "label": label, "origin": pd.Timestamp("2024-05-01 00:15")}
    theirs = (
        frame.dropna(subset="time").set_index("time").groupby("site").resample("45min", **options)
    )
    ours = ordstat.resample(frame, "45min", by="time", groups="site", empty="keep", **options)
    pd.testing.assert_series_equal(ours.median().load, theirs.load.median(), check_exact=True)


def test_a_window_of_bins_agrees_with_a_period_in_polars():
    times = times_around("Asia/Kolkata", "2024-02-29T18:30", "3h")
    theirs = polars_frame(times).group_by_dynamic(
        "time", every="1h", period="5h", offset="-4h", label="right"
    )
    theirs = theirs.agg(pl.col("load").count(), median=pl.col("load").median())
    theirs = theirs.filter(pl.col("time") <= times.max().floor("h") + pd.Timedelta("1h"))
    ours = ordstat.resample(HOLED, "1h", window="5h", by=times, label="right")
    assert_bins(ours, *(column.to_numpy() for column in theirs), "1h")


def test_bins_of_rows_are_the_rows_of_a_reshaped_array():
    ours = ordstat.resample(HOLED, 16)
    assert_array_equal(ours.labels, np.arange(0, SIZE, 16))
    assert_array_equal(ours.quantile(0.375), np.nanquantile(HOLED.reshape(-1, 16), 0.375, axis=1))
