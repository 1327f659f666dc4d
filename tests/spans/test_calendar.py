"""Windows and bins that follow the calendar and the local clock."""

import numpy as np
import pandas as pd
import pytest

import ordstat
from tests.api.checks import refusing, same
from tests.awkward import CLOCK_CHANGES, seeded


def local(zone, *times):
    """From times that carry their offsets."""
    return pd.to_datetime(list(times), utc=True, format="ISO8601").tz_convert(zone)


def quarters(zone, first, count):
    return pd.date_range(local(zone, first)[0], periods=count, freq="15min")


def bins(times, every, **options):
    """Each bin's label on the local clock, with its offset, and its count."""
    counts = ordstat.resample(pd.Series(1, times), every, **options).count()
    return dict(zip(counts.index.strftime("%d %H:%M%z"), counts.tolist(), strict=True))


def test_a_window_of_a_month_can_start_before_that_of_an_earlier_row():
    times = ["2024-02-29T12:00", "2024-03-30T23:00", "2024-03-31T01:00"]
    same(ordstat.rolling([1, 10, 100], "1mo", by=times).median(), [1, 10, 10])


def test_a_year_before_a_leap_day_is_the_last_of_february():
    times = np.array(["2023-02-28", "2023-03-01", "2024-02-29"], "M8[D]")
    same(ordstat.rolling([1, 2, 3], "1y", by=times).min(), [1, 1, 2])
    same(ordstat.rolling([1, 2, 3], "1y", by=times, closed="both").min(), [1, 1, 1])


@pytest.mark.parametrize(
    ("end", "start"),
    [
        ("2024-11-27T02:30+01:00", "2024-10-27T02:30+02:00"),
        ("2024-05-31T02:30+02:00", "2024-03-31T02:30+01:00"),
    ],
    ids=["repeated", "skipped"],
)
def test_a_start_at_a_change_of_the_clocks_has_the_earlier_offset(end, start):
    (end,), (start,) = local("Europe/Oslo", end), local("Europe/Oslo", start)
    times = pd.DatetimeIndex([start - pd.Timedelta("1s"), start, end])
    window = f"{end.month - start.month}mo"
    assert ordstat.rolling([0, 1, 2], window, by=times, closed="both").min()[-1] == 1


def test_days_follow_the_clock_and_hours_keep_their_length():
    hours = pd.date_range("2024-03-30", "2024-04-01 23:00", freq="h", tz="Europe/Oslo")
    assert set(ordstat.rolling(pd.Series(1, hours), "24h").count()[24:]) == {24}
    assert set(ordstat.rolling(pd.Series(1, hours), "1d").count()[27:50]) == {23}
    assert list(bins(hours, "1d").values()) == [24, 23, 24]
    assert list(bins(hours, "1d", window="2d").values()) == [24, 47, 47]
    assert list(bins(hours, "1d", window="36h").values()) == [24, 36, 36]
    assert list(bins(hours, "1d", window="24h").values()) == [24, 24, 24]
    assert list(bins(hours, "12h", window="1d").values()) == [12, 24, 23, 23, 24, 23]


@pytest.mark.parametrize(("zone", "change"), CLOCK_CHANGES)
def test_windows_of_months_start_where_a_date_offset_of_pandas_does(zone, change):
    rng = seeded(zone, change)
    noons = np.datetime64(change, "D") + rng.integers(-70, 70, 150) + np.timedelta64(12, "h")
    times = pd.DatetimeIndex(noons + rng.integers(-2, 3, 150).astype("m8[h]")).tz_localize(zone)
    for months in 1, 3:
        starts = times - pd.DateOffset(months=months)
        wanted = [
            ((start < times) & (times <= end)).sum()
            for start, end in zip(starts, times, strict=True)
        ]
        same(ordstat.rolling(np.ones(150), f"{months}mo", by=times).count(), wanted)


def test_the_hour_that_is_repeated_in_autumn_makes_two_hourly_bins():
    found = bins(quarters("Europe/Oslo", "2024-10-27T01:00+02:00", 16), "1h")
    assert found == {"27 01:00+0200": 4, "27 02:00+0200": 4, "27 02:00+0100": 4, "27 03:00+0100": 4}


def test_bins_that_do_not_divide_an_hour_keep_their_length_when_the_clocks_change():
    found = bins(quarters("Europe/Oslo", "2024-03-31T00:00+01:00", 20), "2h")
    assert found == {"31 00:00+0100": 8, "31 03:00+0200": 8, "31 05:00+0200": 4}
    found = bins(quarters("Europe/Oslo", "2024-10-27T02:15+02:00", 7), "45min")
    assert found == {"27 02:15+0200": 3, "27 02:00+0100": 3, "27 02:45+0100": 1}


def test_with_an_origin_such_bins_do_not_depend_on_the_earliest_time():
    summer = quarters("Europe/Oslo", "2024-07-01T01:00+02:00", 4)
    assert bins(summer, "6h") == {"01 00:00+0200": 4}
    assert bins(summer, "6h", origin="2024-01-01") == {"01 01:00+0200": 4}


def test_a_day_whose_time_of_day_is_skipped_begins_at_the_jump():
    times = quarters("Europe/Oslo", "2024-03-31T01:00+01:00", 8)
    for window in None, "1d":
        found = bins(times, "1d", origin="2024-01-01 02:30", window=window)
        assert found == {"30 02:30+0100": 4, "31 03:00+0200": 4}


def test_an_origin_that_was_itself_skipped_keeps_its_time_of_day():
    times = quarters("America/Sao_Paulo", "2017-10-20T00:00-02:00", 8)
    assert bins(times, "1d", origin="2017-10-15") == {"20 00:00-0200": 8}


def test_bins_keep_their_times_of_day_when_the_clocks_change_by_half_an_hour():
    found = bins(quarters("Australia/Lord_Howe", "2024-04-07T00:00+11:00", 14), "1h")
    assert found == {"07 00:00+1100": 4, "07 01:00+1100": 6, "07 02:00+1030": 4}
    found = bins(quarters("Australia/Lord_Howe", "2024-10-06T01:00+10:30", 10), "1h")
    assert found == {"06 01:00+1030": 4, "06 02:30+1100": 2, "06 03:00+1100": 4}


def test_a_day_without_a_midnight_begins_at_its_first_instant():
    found = bins(quarters("America/Sao_Paulo", "2017-10-14T23:00-03:00", 100), "1d")
    assert found == {"14 00:00-0300": 4, "15 01:00-0200": 92, "16 00:00-0200": 4}


def test_a_day_with_two_midnights_begins_at_the_first():
    found = bins(quarters("America/Havana", "2020-10-31T23:00-04:00", 108), "1d")
    assert found == {"31 00:00-0400": 4, "01 00:00-0400": 100, "02 00:00-0500": 4}


@pytest.mark.parametrize(
    "origin",
    [
        "2024-01-01 06:00",
        np.datetime64("2030-07-01T06"),
        pd.Timestamp("2024-07-01 04:00", tz="UTC"),
    ],
    ids=str,
)
def test_days_begin_at_the_origins_local_time_of_day(origin):
    found = bins(quarters("Europe/Oslo", "2024-03-30T06:00+01:00", 96), "1d", origin=origin)
    assert found == {"30 06:00+0100": 92, "31 06:00+0200": 4}


def test_months_from_an_origin_on_the_31st_return_to_it():
    days = np.arange("2024-02-01", "2024-05-02", dtype="M8[D]")
    found = ordstat.resample(np.ones(len(days)), "1mo", by=days, origin="2024-01-31")
    edges = np.array(["2024-01-31", "2024-02-29", "2024-03-31", "2024-04-30"], "M8[D]")
    np.testing.assert_array_equal(found.labels, edges)
    same(found.count(), [28, 31, 30, 2])


def test_weeks_begin_on_monday_and_seven_days_on_the_weekday_of_1970():
    day = pd.DatetimeIndex(["2024-03-06"], tz="UTC")
    assert bins(day, "1w") == {"04 00:00+0000": 1}
    assert bins(day, "7d") == {"29 00:00+0000": 1}


@pytest.mark.parametrize(
    ("call", "length", "options", "words"),
    [
        (ordstat.rolling, "1M", {}, ["window", "1M"]),
        (ordstat.rolling, "1mo", {"center": True}, ["center", "1mo"]),
        (ordstat.rolling, "1q", {"center": True}, ["center", "1q"]),
        (ordstat.resample, "1M", {}, ["every", "1M"]),
        (ordstat.resample, "1mo1d", {}, ["every", "1mo1d"]),
        (ordstat.resample, "1d", {"window": "1M"}, ["window", "1M"]),
    ],
)
def test_a_length_that_the_calendar_cannot_give_is_refused(call, length, options, words):
    with refusing(*words):
        call([1, 2], length, by=np.array([0, 1], "M8[D]"), **options)


@pytest.mark.parametrize("call", [ordstat.rolling, ordstat.resample])
@pytest.mark.parametrize("by", [np.array([0, 1], "m8[D]"), [0, 1]], ids=["durations", "numbers"])
def test_months_need_dates(call, by):
    with pytest.raises((ValueError, TypeError), match="1mo"):
        call([1, 2], "1mo", by=by)
