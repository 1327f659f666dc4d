"""Days and weeks follow the local calendar, and hours and timedeltas keep their length."""

import pickle
from datetime import timedelta

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest

import ordstat
from ordstat._time.zones import zone_named
from tests.api.checks import refusing, same
from tests.awkward import CLOCK_CHANGES, seeded
from tests.versions import needs

DAILY = pd.Series(1.0, pd.date_range("2024-03-20", "2024-11-10", tz="Europe/Oslo"))
HOURLY = pd.Series(1.0, pd.date_range("2024-03-29", periods=120, freq="h", tz="Europe/Oslo"))
FIXED_DAYS = ["24h", "1440min", timedelta(days=1), pd.Timedelta(days=1), np.timedelta64(1, "D")]


@pytest.mark.parametrize(
    "week", ["7d", "1w", pd.offsets.Day(7), pd.offsets.Week(), pd.DateOffset(days=7)], ids=str
)
def test_a_week_of_daily_values_holds_seven(week):
    assert set(ordstat.rolling(DAILY, week).count()[6:]) == {7}
    assert set(ordstat.rolling(DAILY, week, center=True).count()[3:-3]) == {7}
    assert set(ordstat.rolling(DAILY, (0, week)).count()[:-7]) == {8}
    assert set(ordstat.resample(DAILY, "1d", window=week).count()[6:]) == {7}


@pytest.mark.parametrize("day", FIXED_DAYS, ids=repr)
def test_hours_and_timedeltas_keep_their_length(day):
    assert ordstat.resample(HOURLY, day).count().tolist() == [24] * 5
    assert set(ordstat.rolling(HOURLY, day).count()[23:]) == {24}


@pytest.mark.parametrize("closed", ["right", "left", "both"])
@pytest.mark.parametrize("window", ["1d", "1w", "2d3h"])
@needs(polars="2.0")
def test_windows_of_days_begin_where_polars_offset_by_says(window, closed):
    times = pl.Series(pd.date_range("2024-03-28", "2024-11-06", freq="30min", tz="Europe/Oslo"))
    starts = times.dt.offset_by("-" + window)
    first = times.search_sorted(starts, "right" if closed == "right" else "left").to_numpy()
    wanted = np.arange(len(times)) + (closed != "left") - first
    same(ordstat.rolling(np.ones(len(times)), window, by=times, closed=closed).count(), wanted)


@pytest.mark.parametrize(("zone", "change"), CLOCK_CHANGES)
@pytest.mark.parametrize(("window", "closed"), [("1d", "right"), ("2d", "both"), ("1d2h", "left")])
def test_a_stream_has_the_days_that_rolling_has(zone, change, window, closed):
    rng = seeded(zone, change, window)
    quarters = np.sort(rng.integers(-300, 400, 500)) * np.timedelta64(15, "m")
    times = pd.DatetimeIndex(np.datetime64(change, "s") + quarters, tz="UTC").tz_convert(zone)
    values = rng.random(len(times))
    windows = ordstat.rolling(values, window, by=times, closed=closed, duplicates="arrival")
    stream, found = ordstat.Stream(window, closed=closed), []
    for row, (value, time) in enumerate(zip(values, times, strict=True)):
        if row % 7 == 0:
            stream.advance(time)
        if row % 31 == 0:
            stream = pickle.loads(pickle.dumps(stream))
        stream.push(value, time) if row % 5 else stream.extend([value], [time])
        found.append((stream.count(), stream.argmin()))
    assert found == list(zip(windows.count(), windows.argmin(), strict=True))


def test_times_with_several_offsets_and_no_zone_have_no_local_days():
    texts = [time.isoformat() for time in DAILY.index[:20]]
    for length in "7d", "1mo":
        for call in ordstat.rolling, ordstat.resample:
            with refusing("several UTC offsets", "'24h'"):
                call(np.ones(20), length, by=texts)
    with refusing("several UTC offsets", "'24h'"):
        ordstat.Stream("7d").extend(np.ones(20), at=texts)
    stream = ordstat.Stream("7d")
    stream.push(1.0, pd.Timestamp(texts[0]))
    with refusing("several UTC offsets", "'24h'"):
        stream.push(1.0, pd.Timestamp(texts[-1]))
    assert ordstat.rolling(np.ones(20), "168h", by=texts).count().max() == 8
    assert ordstat.rolling(np.ones(9), "7d", by=texts[:9]).count().max() == 7


@pytest.mark.parametrize(
    "options", [{}, {"empty": "keep"}, {"closed": "right", "window": "2d", "groups": "g"}]
)
@pytest.mark.parametrize("every", ["6h", "24h", "1d"])
def test_a_dask_frame_has_the_same_bins_whichever_side_of_a_change_a_partition_is(every, options):
    frame = HOURLY.rename_axis("t").reset_index(name="v").assign(g=0).drop(range(60, 100))[::-1]
    lazy = dd.from_pandas(frame, 5, sort=False)
    found = ordstat.resample(lazy, every, by="t", **options)["v"].count().compute(scheduler="sync")
    assert found.equals(ordstat.resample(frame, every, by="t", **options)["v"].count())


@pytest.mark.parametrize(
    ("zone", "first"), [("America/Vancouver", "2026-12-01"), ("Europe/Oslo", "2124-07-01")]
)
def test_a_polars_column_has_the_days_of_polars_own_table(zone, first):
    """That table ends in 2099, and may be older than the system's."""
    hours = pl.Series("t", np.datetime64(first, "us") + np.arange(72) * np.timedelta64(1, "h"))
    frame = pl.DataFrame({"t": hours.dt.replace_time_zone(zone), "v": np.arange(72)})
    found = ordstat.resample(frame, "1d", by="t").count()
    assert (found["t"].dt.hour().to_list(), found["v"].to_list()) == ([0] * 3, [24] * 3)
    assert ordstat.Index(frame, by="t").between(None, f"{first} 05:00").count() == 5


def test_a_pytz_zone_has_the_days_of_its_own_table():
    """That table ends in 2037."""
    pytz = pytest.importorskip("pytz")
    hours = pd.date_range("2050-07-01", periods=48, freq="h", tz=pytz.timezone("Europe/Oslo"))
    assert hours[0].utcoffset() != hours[0].tz_convert(zone_named("Europe/Oslo")).utcoffset()
    found = ordstat.resample(pd.Series(1, hours), "1d").count()
    assert (found.index.hour.tolist(), found.tolist()) == ([0, 0], [24, 24])
