from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest

from ordstat import resample, rolling
from tests.api.checks import same


@pytest.mark.parametrize(
    ("window", "nanoseconds"),
    [
        ("7ns", 7),
        ("40us", 40_000),
        ("250ms", 250 * 10**6),
        ("3s", 3 * 10**9),
        ("15min", 900 * 10**9),
        ("6h", 6 * 3600 * 10**9),
        ("1.5h", 5400 * 10**9),
        ("7d", 7 * 86_400 * 10**9),
        (timedelta(days=1, microseconds=1), 86_400 * 10**9 + 1000),
        (np.timedelta64(2, "W"), 14 * 86_400 * 10**9),
        (np.timedelta64(3, "10ms"), 30 * 10**6),
    ],
    ids=str,
)
def test_a_duration_is_exact_to_the_nanosecond(window, nanoseconds):
    by = np.array([0, nanoseconds - 1, nanoseconds], "M8[ns]")
    same(rolling([1, 2, 3], window, by=by).kth(0), [1, 1, 2])


@pytest.mark.parametrize("window", ["1mo", "2y", np.timedelta64(1, "M"), np.timedelta64(1, "Y")])
def test_months_and_years_are_refused_along_times_that_have_no_date(window):
    with pytest.raises(ValueError, match=r"(?is)window.*(month|year)"):
        rolling([1], window, by=np.array([0], "m8[D]"))


@pytest.mark.parametrize(
    "window", ["", "hh", "5", "5 parsecs", "0s", "-3s", timedelta(0), np.timedelta64("NaT", "s")]
)
def test_a_duration_that_is_unreadable_or_not_positive_is_refused(window):
    with pytest.raises(ValueError, match="window"):
        rolling([1], window, by=np.array([0], "M8[s]"))


def test_a_pair_of_durations_includes_both_ends():
    by = np.array([0, 60, 90, 91], "M8[s]")
    same(rolling([1, 2, 3, 4], ("1min", "30s"), by=by).count(), [1, 3, 3, 3])


def test_a_duration_longer_than_the_times_can_count_takes_every_earlier_row():
    by = np.array(["1700-01-01", "2000-01-01", "2260-01-01"], "M8[ns]")
    same(rolling([1, 2, 3], "400000d", by=by).count(), [1, 2, 3])


def test_times_counted_in_months_are_their_first_days():
    by = np.array(["2023-01", "2023-02", "2023-03"], "M8[M]")
    same(rolling([1, 2, 3], "30d", by=by).count(), [1, 1, 2])


def test_zoned_times_are_instants():
    noon = datetime(2024, 3, 1, 12, tzinfo=UTC)
    later = (noon + timedelta(minutes=30)).astimezone(timezone(timedelta(hours=-8)))
    same(rolling([1, 2], "1h", by=[noon, later]).count(), [1, 2])


def test_a_duration_over_no_rows_gives_no_answers():
    same(rolling([], "2s", by=[]).median(), [])


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("D", "1d"),
        ("h", "1h"),
        ("W", "1w"),
        ("min", "1min"),
        (pd.offsets.Hour(2), "2h"),
        (pd.offsets.Day(3), "3d"),
        (pd.offsets.Week(2), "2w"),
        (pd.offsets.Milli(9_000_000), "2h30min"),
        (pd.DateOffset(months=1), "1mo"),
        (pd.DateOffset(2, years=1, months=1), "2y2mo"),
        (pd.DateOffset(weeks=1), "1w"),
        (pd.DateOffset(hours=1.5), "90min"),
        (pd.DateOffset(), "1d"),
    ],
)
def test_offsets_and_units_without_a_number_are_durations(given, meant):
    hours = np.random.default_rng(0).geometric(0.01, 400).cumsum() // 3
    series = pd.Series(np.arange(400.0), pd.to_datetime(hours, unit="h", utc=True))
    series = series.tz_convert("Europe/Oslo")
    for call in (rolling, resample):
        assert call(series, given).count().equals(call(series, meant).count())


@pytest.mark.parametrize(
    "offset",
    [
        pd.offsets.MonthEnd(),
        pd.offsets.BusinessDay(),
        pd.offsets.Week(weekday=2),
        pd.DateOffset(month=1),
        pd.DateOffset(days=1, normalize=True),
    ],
)
def test_an_offset_that_moves_to_certain_dates_is_refused(offset):
    with pytest.raises(ValueError, match=r"window=.*is no length of time.*'1mo'"):
        rolling([1], offset, by=np.array([0], "M8[s]"))


@pytest.mark.parametrize("window", ["M", "MS", "QE"])
def test_an_unclear_unit_is_refused_without_a_number_too(window):
    with pytest.raises(ValueError, match="is unclear"):
        rolling([1], window, by=np.array([0], "M8[s]"))
