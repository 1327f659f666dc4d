"""A call with two readings that give different answers is refused, and its neighbours are not."""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr

import ordstat
from tests.api.checks import refusing, same

DAYS = pd.date_range("2024-03-29", periods=4, tz="Europe/Oslo")
FRAME = pd.DataFrame({"t": DAYS[::-1], "g": list("aabb"), "v": [1.0, 2, 3, 4], "w": [1, 2, 3, 4]})
DAILY = pd.Series([1.0, 2, 3, 4], DAYS)
CUBE = xr.DataArray(np.arange(8.0).reshape(4, 2), {"day": DAYS.tz_localize(None), "site": [0, 1]})
MONTH_ENDS = pd.date_range("2023-01-31", periods=18, freq="ME")
MAKERS = [
    lambda x, **options: ordstat.rolling(x, 2, **options).max(),
    lambda x, **options: ordstat.expanding(x, **options).max(),
    lambda x, **options: ordstat.hampel(x, 3, **options),
    lambda x, **options: ordstat.resample(x, 2, **options).max(),
    lambda x, **options: ordstat.grouped(x, [0, 1], **options).max(),
    lambda x, **options: ordstat.along(x, **options).max(),
    lambda x, **options: ordstat.ranges(x, [0], [2], **options).max(),
]

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def in_this_thread():
    with dask.config.set(scheduler="sync"):
        yield


def in_each_container(window, times, maker=ordstat.rolling, **options):
    """Calls that each give the counts of the same spans along these times."""
    frame = pd.DataFrame({"t": times, "g": 0, "v": 1.0})
    naive, polars = pd.DatetimeIndex(times).tz_localize(None).to_numpy(), pl.from_pandas(frame)

    def count(values, **keys):
        return maker(values, window, **options, **keys)

    yield lambda: count(frame.v.to_numpy(), by=frame.t).count()
    yield lambda: count(frame, by="t")["v"].count()
    yield lambda: count(polars.lazy(), by="t")["v"].count().collect()["v"]
    yield lambda: count(dd.from_pandas(frame, 3), by="t", groups="g")["v"].count().compute()
    yield lambda: count(xr.Dataset({"v": ("t", frame.v)}, {"t": naive})).count().v
    yield lambda: count(da.ones(len(frame), chunks=2), by=naive).count().compute()
    if maker is ordstat.rolling:
        yield lambda: polars.select(count(pl.col("v"), by="t").count().over("g"))["v"]
        yield (
            lambda: (
                count(da.ones(len(frame), chunks=2), by=da.from_array(naive, 1)).count().compute()
            )
        )


@pytest.mark.parametrize(
    "call",
    [
        lambda: ordstat.rolling(FRAME, 2, groups="g").median(),
        lambda: ordstat.expanding(pl.from_pandas(FRAME[["t", "v"]])).max(),
        lambda: ordstat.rolling(pl.from_pandas(FRAME[["t", "v"]]).lazy(), 2).max(),
        lambda: ordstat.rolling(dd.from_pandas(FRAME, 2), 2, groups="g").max(),
        lambda: ordstat.rolling(
            xr.Dataset({"t": ("row", CUBE.day.values), "v": ("row", FRAME.v)}), 2
        ).max(),
        lambda: ordstat.hampel(pa.table(FRAME[["t", "v"]]), 3),
    ],
)
def test_a_column_of_dates_is_not_rolled_beside_numbers(call):
    with refusing("column 't'", "pick the columns", "by='t'"):
        call()


def test_dates_are_values_where_they_are_picked_alone_or_summarised():
    assert ordstat.rolling(FRAME, 2)[["t", "v"]].max().t[1] == DAYS[-1]
    assert ordstat.rolling(FRAME[["t"]], 2).max().t[1] == DAYS[-1]
    assert ordstat.rolling(FRAME, "2d", by="t", groups="g").max().t.equals(FRAME.t)
    assert ordstat.grouped(FRAME, "g").max().equals(FRAME.groupby("g").max())


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("array", [CUBE[:2], CUBE[:2].T, CUBE[:2].drop_vars("day").chunk()])
def test_a_data_array_needs_something_that_says_which_dimension_is_meant(make, array):
    with refusing("nothing says which", "dim="):
        make(array)


def test_keys_weights_or_a_duration_say_which_dimension_is_meant():
    for found, wanted in (
        (ordstat.rolling(CUBE, "2d"), ordstat.rolling(CUBE, "2d", dim="day")),
        (ordstat.rolling(CUBE, 2, by="site"), ordstat.rolling(CUBE, 2, by="site", dim="site")),
        (ordstat.grouped(CUBE, list("aabb")), ordstat.grouped(CUBE, list("aabb"), dim="day")),
        (ordstat.along(CUBE, weights=CUBE.site + 1), ordstat.along(CUBE, "site")),
        (ordstat.rolling(CUBE, 2, axis=-1), ordstat.rolling(CUBE, 2, dim="site")),
    ):
        assert found.max().identical(wanted.max())


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_the_last_axis_of_a_frame_is_refused(make, frame):
    with refusing("axis=-1", "axis=0"):
        make(frame({"a": [1.0, 2], "b": [3.0, 4]}), axis=-1)


@pytest.mark.parametrize("maker", [ordstat.rolling, ordstat.resample])
def test_m_is_refused_along_daily_times_and_is_minutes_along_others(maker):
    for call in in_each_container("1m", DAYS, maker):
        with refusing("'1m' is unclear", "'1mo'", "'1min'"):
            call()
    close = pd.to_datetime([0, 30, 200_000, 400_000, 600_000, 800_000], unit="s")
    wanted = maker(np.ones(6), "1min", by=close).count()
    for call in in_each_container("1m", close, maker):
        same(np.asarray(call()), wanted)


def test_m_is_unclear_in_a_pair_and_in_the_window_of_bins():
    with refusing("'3m' is unclear"):
        ordstat.rolling(np.ones(8), ("3m", 0), by=DAYS.repeat(2))
    with refusing("'1m' is unclear"):
        ordstat.resample(DAILY, "1d", window="1m")


def test_m_is_clear_where_any_two_times_are_close_or_it_is_days_long():
    assert ordstat.rolling(DAILY, "2880m").count().tolist() == [1, 2, 2, 3]
    assert ordstat.rolling(DAILY[:1], "1m").count().tolist() == [1]
    late = np.r_[np.arange(2_001) * 1440, 1].astype("M8[m]")
    assert ordstat.rolling(np.ones(2_002), "2m", by=late).count()[-1] == 2


def test_a_quiet_group_under_over_does_not_make_m_unclear():
    times = np.array([0, 30, 1000, 200_000, 999_000], "M8[s]").astype("M8[ms]")
    frame = pl.DataFrame({"t": times, "g": list("aabbb"), "v": 1.0})
    counts = ordstat.rolling(pl.col("v"), "1m", by="t").count().over("g")
    assert frame.select(counts)["v"].to_list() == [1, 2, 1, 1, 1]


def test_a_stream_refuses_m_once_its_times_are_daily():
    with refusing("'1m' is unclear"):
        ordstat.Stream("1m").extend(DAILY)
    stream = ordstat.Stream("1m")
    stream.extend(DAILY[:1])
    stream.push(2.0, DAYS[1])
    with refusing("'1m' is unclear"):
        stream.push(3.0, DAYS[2])
    stream.push(3.0, DAYS[1] + pd.Timedelta("30s"))
    stream.push(4.0, DAYS[3])
    assert stream.argmax() == 3


@pytest.mark.parametrize(
    "times",
    [
        MONTH_ENDS,
        MONTH_ENDS.tz_localize("Asia/Tokyo"),
        pd.date_range("2023-01-01", periods=18, freq="BME"),
        pd.date_range("2023-01-01", periods=18, freq="BMS"),
        MONTH_ENDS - pd.to_timedelta(MONTH_ENDS.day / 2, "D"),
    ],
    ids=["ends", "zoned ends", "last working days", "first working days", "middles"],
)
def test_months_that_would_hold_one_too_many_of_monthly_times_are_refused(times):
    for call in in_each_container("3mo", times):
        with refusing("'3mo'", "monthly", "start of its month", "rows"):
            call()


def test_the_same_holds_for_windows_that_look_ahead_and_for_those_of_bins():
    with refusing("'1mo'", "monthly"):
        ordstat.rolling(np.ones(18), (0, "1mo"), by=MONTH_ENDS)
    options = {"origin": "2023-01-31", "closed": "right"}
    for call in in_each_container("1mo", MONTH_ENDS, ordstat.resample, **options):
        assert np.asarray(call()).tolist() == [1] * 18
    with refusing("'3mo'", "monthly"):
        ordstat.resample(np.ones(18), "1mo", by=MONTH_ENDS, window="3mo", **options)


@pytest.mark.parametrize(
    ("times", "window", "options", "most"),
    [
        (MONTH_ENDS, "3mo", {"closed": "both"}, 4),
        (MONTH_ENDS, "1y", {}, 12),
        (MONTH_ENDS.to_period("M").to_timestamp(), "3mo", {}, 3),
        (MONTH_ENDS.insert(0, pd.Timestamp("2023-01-10")), "3mo", {}, 4),
    ],
)
def test_months_that_are_clear_are_answered(times, window, options, most):
    for call in in_each_container(window, times, **options):
        assert np.asarray(call()).max() == most
    assert ordstat.resample(np.ones(18), "1mo", by=MONTH_ENDS, window="3mo").count().max() == 3


def test_month_ends_are_unclear_even_if_another_group_has_other_ends():
    ends = MONTH_ENDS.append(pd.date_range("2023-01-31", periods=18, freq="BME"))
    groups = [0] * 18 + [1] * 18
    with refusing("unclear on these monthly times"):
        ordstat.rolling(range(36), "3mo", by=ends, groups=groups)
    starts = MONTH_ENDS + pd.Timedelta("1D")
    by = starts.append(starts + pd.Timedelta("2D"))
    assert ordstat.rolling(range(36), "3mo", by=by, groups=groups).count().max() == 3
