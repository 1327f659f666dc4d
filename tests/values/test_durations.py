from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest

from ordstat import rolling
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
    "window", ["", "h", "5", "5 parsecs", "0s", "-3s", timedelta(0), np.timedelta64("NaT", "s")]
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
