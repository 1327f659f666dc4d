"""The calendars of climate models, against cftime's own arithmetic and xarray's bins."""

from datetime import timedelta

import cftime
import numpy as np
import pytest
import xarray as xr
from xarray.testing import assert_equal

import ordstat
from tests.awkward import seeded

pytestmark = pytest.mark.parametrize(
    ("calendar", "year"),
    [("noleap", 1999), ("360_day", 1), ("all_leap", 2400), ("julian", 1899), ("standard", 850)],
)


@pytest.fixture
def series(calendar, year):
    rng = seeded(calendar)
    start = cftime.datetime(year, 1, 1, calendar=calendar)
    hours = np.sort(rng.choice(24 * 800, 400, replace=False)).tolist()
    times = [start + timedelta(hours=hour) for hour in hours]
    return xr.DataArray(rng.integers(0, 50, 400).astype(float), {"time": times}, name="tas")


def months_before(time, months):
    year, month = divmod(time.year * 12 + time.month - 1 - months, 12)
    first = time.replace(year=year, month=month + 1, day=1)
    return first.replace(day=min(time.day, first.daysinmonth))


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize(
    ("window", "start_of"),
    [("9d12h", lambda t: t - timedelta(9.5)), ("1mo", lambda t: months_before(t, 1))],
)
def test_windows_follow_the_calendar(series, window, start_of, lazy):
    times, values = series.time.values, series.values
    expected = [np.median(values[(times > start_of(t)) & (times <= t)]) for t in times]
    found = ordstat.rolling(series.chunk(70) if lazy else series, window).median()
    assert found.values.tolist() == expected
    assert found.indexes["time"].equals(series.indexes["time"])


@pytest.mark.parametrize(
    ("ours", "theirs"), [("D", "D"), ("1mo", "MS"), ("1q", "QS"), ("1y", "YS")]
)
def test_bins_equal_xarrays_own(series, ours, theirs):
    found = ordstat.resample(series, ours, empty="keep").median()
    assert_equal(found, series.resample(time=theirs).median())
    assert found.indexes["time"].calendar == series.indexes["time"].calendar


def test_weeks_begin_on_the_calendars_mondays(series):
    assert {day.dayofwk for day in ordstat.resample(series, "1w").labels} == {0}


def test_an_origin_is_a_date_of_the_calendar(series, year):
    december = cftime.datetime(year, 12, 1, calendar=series.time.dt.calendar)
    expected = series.resample(time="QS-DEC").max()[1:]
    for origin in (december, f"{year:04}-12-01"):
        assert_equal(ordstat.resample(series, "3mo", origin=origin).max()[1:], expected)


@pytest.mark.parametrize("key", ["time.dayofyear", "time.season", "time"])
def test_groups_equal_xarrays_own(series, key):
    assert_equal(ordstat.grouped(series, key).max(), series.groupby(key).max(...))


def test_an_index_and_a_stream_take_such_times(series, year):
    february = series.sel(time=f"{year + 1:04}-02")
    span = ordstat.Index(series).between(f"{year + 1:04}-02", f"{year + 1:04}-03-01 00:00")
    assert (span.count(), span.median()) == (len(february), np.median(february))
    stream = ordstat.Stream("20d")
    stream.extend(series[:-1])
    stream.push(series.values[-1], at=series.time.values[-1])
    assert stream.median() == ordstat.rolling(series, "20d").median()[-1]


def test_dates_that_the_calendar_lacks_are_refused(series):
    index = ordstat.Index(series)
    with pytest.raises(ValueError, match=r"start='2001-02-31' is not a date of the \w+ calendar"):
        index.between("2001-02-31", None)
    with pytest.raises(TypeError, match="mixes the calendars"):
        index.between(cftime.DatetimeProlepticGregorian(2001, 1, 1), None)
