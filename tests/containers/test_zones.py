"""Zoned times are instants, and keep their zone."""

from datetime import timedelta

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr

import ordstat
from tests.versions import needs

# The clocks go forward between the second and the third.
HOURS = pd.date_range("2024-03-31", periods=4, freq="h", tz="Europe/Oslo", unit="us")
MAKERS = [pd.Series, lambda x: pl.Series(pa.array(x)), pa.array]
MAKERS.append(pytest.param(xr.DataArray, marks=needs(xarray="2025.6")))
MAKERS.append(lambda x: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(x))))


@pytest.mark.parametrize("make", MAKERS)
def test_selected_times_keep_their_zone(make):
    times = make(HOURS)
    found = ordstat.rolling(times, 1).kth(0)
    assert found.equals(times)
    assert getattr(found, "dtype", None) == getattr(times, "dtype", None)
    for index in (ordstat.Index(times), ordstat.MutableIndex(times)):
        for time in (index[:].kth(-1), index[3]):
            time = time.as_py() if isinstance(time, pa.Scalar) else time
            assert (time, time.utcoffset()) == (HOURS[3], timedelta(hours=2))


@pytest.mark.parametrize("make", MAKERS)
def test_windows_and_bounds_go_by_instants(make):
    assert ordstat.rolling([1, 2, 3, 4], "2h", by=make(HOURS)).count().tolist() == [1, 2, 2, 2]
    index = ordstat.Index([1, 2, 3, 4], by=make(HOURS))
    assert index.between("2024-03-31 03:00", None).argkth(0) == 2
    assert index.between(make(HOURS.tz_convert("Asia/Tokyo")), None).count().tolist() == [
        4,
        3,
        2,
        1,
    ]


@pytest.mark.parametrize("zone", ["UTC", "+05:30", "-03:00", "dateutil/Europe/Oslo"])
def test_every_kind_of_zone_is_kept_and_reads_local_bounds(zone):
    times = pd.date_range("2024-07-01", periods=3, freq="h", tz=zone)
    series = pd.Series(times, times)
    pd.testing.assert_series_equal(ordstat.rolling(series, "1h").median(), series)
    assert ordstat.Index(series).between("2024-07-01 01:00", None).kth(0) == times[1]


@pytest.mark.parametrize(
    ("zone", "time"),
    [
        ("+05:00", pd.Timestamp.min),
        ("-05:00", pd.Timestamp.max),
        ("UTC", "2262-04-11T23:00:00.000000001-05:00"),
        ("UTC", "1677-09-21T01:00:00.000000001+05:00"),
    ],
)
def test_a_time_that_leaves_its_type_on_the_way_to_utc_is_refused(zone, time):
    times = pd.Series(HOURS.tz_convert(zone).as_unit("ns"))
    with pytest.raises(ValueError, match=r"start=.*(1677|2262)"):
        ordstat.Index(times, by=times).between(time, None)
    with pytest.raises(ValueError, match=r"value=.*(1677|2262)"):
        ordstat.MutableIndex(times)[0] = time


def test_a_local_time_that_occurs_twice_is_the_first():
    times = pd.date_range("2024-10-27 01:30", periods=4, freq="h", tz="Europe/Oslo")
    assert times.hour.tolist() == [1, 2, 2, 3]
    assert ordstat.Index([1, 2, 3, 4], by=times).between("2024-10-27 02:30", None).argkth(0) == 1


def test_the_first_and_last_times_are_bounds_where_they_fit():
    west, east = (
        ordstat.Index([1, 2, 3, 4], by=HOURS.tz_convert(zone)) for zone in ("-05:00", "+05:00")
    )
    assert west.between(pd.Timestamp.min, None).count() == 4
    assert east.between(None, pd.Timestamp.max).count() == 4


def test_one_polars_time_keeps_its_nanoseconds():
    times = pl.Series([1001, 5]).cast(pl.Datetime("ns", "Europe/Oslo"))
    assert ordstat.Index(times)[:].kth(-1) == pd.Timestamp(1001, tz="Europe/Oslo")


def test_an_arrow_scalar_is_a_value():
    times = pa.array(HOURS)
    assert ordstat.Index(times)[:].count_below(times[2]) == 2
