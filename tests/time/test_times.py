"""Times in every unit and spelling are compared exactly, and never altered on the way in."""

from collections import deque
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
import pytz
from dateutil import tz

from ordstat import Index, MutableIndex, Stream, hampel, resample, rolling
from ordstat._time.times import alike_times, times_array

X = np.array([5.0, 1, 4, 2, 8, 7])
HOURS = pd.date_range("2024-03-31", periods=6, freq="h", unit="ns")
MONTHS = np.array(["2024-01", "2024-03", "2024-05", "2024-07", "2024-09"], "M8[M]")


def test_a_spread_of_months_is_in_months():
    assert repr(Index(MONTHS)[:].iqr()) == repr(np.timedelta64(4, "M"))
    assert repr(Index(MONTHS)[:].mad()) == repr(np.timedelta64(2, "M"))
    assert hampel(MONTHS, 3).mad.dtype == "m8[M]"


@pytest.mark.parametrize(
    ("limit", "below"), [("2024", 0), ("2025", 5), ("2024-03-01", 1), ("2024-03-02", 2)]
)
def test_months_are_compared_with_other_units(limit, below):
    assert Index(MONTHS)[:].count_below(limit) == below


def test_only_a_first_of_the_month_fits_among_months():
    slots = MutableIndex(MONTHS)
    slots[0] = np.datetime64("2024-02-01")
    assert slots[0] == np.datetime64("2024-02")
    with pytest.raises(ValueError, match="does not fit"):
        slots[0] = np.datetime64("2024-02-02")


@pytest.mark.parametrize("zone", [None, "Europe/Oslo", "America/New_York"])
@pytest.mark.parametrize(
    ("start", "stop", "count"),
    [
        (np.datetime64("2020-01-01T00:00:00.000000001"), "9999-12-31", 6),
        ("0001-01-01", "9999-12-31", 6),
        (datetime.min, datetime.max, 6),
        ("20240330", "20240402", 6),
        (" 2024-03-30 01:00 ", "2024-04-01 10:00", 6),
    ],
)
def test_bounds_far_from_the_data_and_in_other_units(zone, start, stop, count):
    by = HOURS.tz_localize("UTC").tz_convert(zone)
    assert Index(X, by=by).between(start, stop).count() == count


@pytest.mark.parametrize("suffix", ["", "Z", "+00:00"])
def test_text_keeps_its_nanoseconds(suffix):
    by = HOURS.tz_localize("UTC")
    assert Index(X, by=by).between(f"2024-03-31T00:00:00.000000001{suffix}", None).count() == 5


def test_an_offset_in_text_is_applied():
    assert (
        Index(X, by=HOURS.tz_localize("UTC")).between("2024-03-31 05:30+02:30", None).count() == 3
    )


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("20240301", "2024-03-01"),
        ("20240301T10", "2024-03-01T10"),
        ("20240301T1005", "2024-03-01T10:05"),
        ("2024-03-01t1005", "2024-03-01T10:05"),
        ("2024-03-01_10:05", "2024-03-01T10:05"),
        ("20240301T100530.123456789", "2024-03-01T10:05:30.123456789"),
        ("2024-03-01 10:05:30,123456789000", "2024-03-01T10:05:30.123456789"),
        ("20240301T1005-0530", "2024-03-01T15:35"),
        ("20240301T10+05", "2024-03-01T05"),
        ("2024-03-01T10:05+00:19:32", "2024-03-01T09:45:28"),
        ("2024-03-01 10:05 UTC", "2024-03-01T10:05"),
        ("2024-W09-5T10:05Z", "2024-03-01T10:05"),
        ("2024W095", "2024-03-01"),
        ("2025-W01", "2024-12-30"),
    ],
)
def test_text_has_the_meaning_that_iso_8601_gives_it(text, utc):
    around = np.datetime64(utc, "ns") + np.array([-1, 0, 1], "m8[ns]")
    assert Index(pd.DatetimeIndex(around, tz="UTC"))[:].count_below(text) == 1


@pytest.mark.parametrize(
    "text",
    [
        *["soon", "2024-13-01", "2024-0301", "202403", "2024-W54", "2024-03T10"],
        *["3000-01-01T00:00:00.000000001", "30000101T000000.000000001"],
        *["2024-03-01+05:00", "2024-03-01-05:00", "20240301+0500", "2024-03-01Z", "2024030110050"],
        *["2024-03-01T10:05.5", "2024-03-01T10.5", "20240301T1005,5", "2024-03-01T10:05:00:5"],
        *["2024-03-01T10:05:00.0000000001", "2024-03-01T10:0500", "2024-03-01T25"],
        *["2024-03-01T10+99:00", "2024-03-01T10+24", "2024-03-01T10+05:75", "2024-03-01T10+05.5"],
    ],
)
def test_text_that_is_no_time_is_refused(text):
    with pytest.raises(ValueError, match="start"):
        Index(X, by=HOURS).between(text, None)


@pytest.mark.parametrize("zone_of", [pytz.timezone, tz.gettz, ZoneInfo])
@pytest.mark.parametrize("first", ["2024-01-01", "2023-08-01"])
@pytest.mark.parametrize(
    "form", [pd.DatetimeIndex, list, pd.DatetimeIndex.to_pydatetime, lambda by: by.astype(object)]
)
def test_a_zone_follows_the_seasons_wherever_the_times_start(zone_of, first, form):
    utc = [first, "2024-02-01 11:00", "2024-07-01 10:00", "2024-07-01 11:00", "2024-07-01 22:30"]
    by = form(pd.DatetimeIndex(utc, tz="UTC").tz_convert(zone_of("Europe/Oslo")))
    index = Index(np.arange(5), by=by)
    assert index.between("2024-02-01 11:30", "2024-02-01 12:30").kth(0) == 1
    assert index.between("2024-07-01 11:30", "2024-07-01 12:30").kth(0) == 2
    assert Index(by)[:].count_below(datetime(2024, 7, 1, 12, 30)) == 3
    assert list(resample(np.arange(5), "1d", by=by).count())[-2:] == [2, 1]


def test_a_reversed_interval_is_refused_across_units():
    with pytest.raises(ValueError, match="reversed"):
        Index(X, by=HOURS).between("9999-12-31", HOURS[0])


def test_a_long_duration_is_compared_with_nanoseconds():
    assert Index(np.array([1, 2], "m8[ns]"))[:].count_below("200000d") == 2


def test_text_serves_as_by():
    text = [str(hour) for hour in HOURS]
    np.testing.assert_array_equal(rolling(X, "2h", by=text).kth(0), [5, 1, 1, 2, 2, 7])


@pytest.mark.parametrize("dtype", [float, np.int32])
def test_coordinates_that_had_to_be_converted_are_not_read_again(dtype):
    by = np.arange(6, dtype=dtype)
    windows = rolling(X, 2, by=by)
    by += 100
    assert windows.count().tolist() == [1, 2, 2, 2, 2, 2]


def test_a_row_without_a_time_has_no_answer_even_if_empty_windows_have():
    counts = rolling(X[:3], 2, by=[1, None, 2], min_count=0).count_below(9)
    assert counts.tolist() == [1, None, 2]


@pytest.mark.parametrize(
    "items",
    [
        [datetime(3000, 1, 1), HOURS[0]],
        [np.datetime64("3000-01-01"), np.datetime64(1, "ns")],
        [np.array(["3000-01-01"], "M8[D]"), np.array([1], "M8[ns]")],
        [datetime(2000, 1, 1), timedelta(1)],
        [timedelta.max, timedelta(1)],
        [np.timedelta64(1, "s"), 5],
        deque([2**53 + 1, 0.5]),
    ],
)
def test_a_list_that_no_type_holds_exactly_is_refused(items):
    with pytest.raises(TypeError, match="holds exactly"):
        rolling(items, 1)


@pytest.mark.parametrize(
    ("items", "dtype"),
    [
        (deque([2**63 + 1, 1]), "u8"),
        ([np.int64(-1), np.uint64(3)], "i8"),
        ([np.datetime64("2024-01-01"), np.datetime64(1, "s")], "M8[s]"),
    ],
)
def test_a_mixed_list_gets_the_type_that_holds_it(items, dtype):
    found = rolling(items, 1).kth(0)
    assert found.dtype == dtype
    assert list(found) == list(items)


@pytest.mark.parametrize(
    ("first", "second"),
    [(datetime(2024, 1, 1, tzinfo=ZoneInfo("Europe/Oslo")), "2024-01-01 05:30"), (5, HOURS[0])],
)
def test_a_stream_refuses_times_of_another_kind(first, second):
    stream = Stream("1h")
    stream.push(1, first)
    with pytest.raises(TypeError, match="so far"):
        stream.push(2, second)
    stream.extend([])
    assert stream.count() == 1


@pytest.mark.parametrize(
    "times",
    [
        [datetime.min, datetime.max],
        [datetime(2024, 10, 27, 2, 30, fold=i, tzinfo=ZoneInfo("Europe/Oslo")) for i in (0, 1)],
        [datetime(1, 1, 1, tzinfo=tz.tzoffset(None, 3600 * i)) for i in (1, 2)],
        [timedelta(-(10**8), 0, 1), timedelta(5)],
        list(HOURS.tz_localize("Asia/Tokyo")),
        list(HOURS - HOURS[1]),
    ],
)
def test_times_of_one_class_are_read_as_any_others(times):
    (found, zone), (wanted, wanted_zone) = alike_times(times), times_array(times)
    assert (found.dtype, found.tolist()) == (wanted.dtype, wanted.tolist())
    assert repr(zone) == repr(wanted_zone)


@pytest.mark.parametrize(
    "times",
    [
        [timedelta.max],
        [timedelta(microseconds=-(2**63))],
        [pd.NaT],
        [HOURS[0], HOURS[0].as_unit("s")],
        [HOURS[0], HOURS[0].tz_localize("UTC")],
        [datetime.min, None],
    ],
)
def test_times_that_need_care_are_not_read_the_quick_way(times):
    assert alike_times(times) == (None, None)
