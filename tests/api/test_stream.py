from datetime import datetime, timedelta

import numpy as np
import pytest

from ordstat import Stream, rolling
from tests.api.checks import same
from tests.awkward import seeded

NOON = datetime(2024, 3, 1, 12)


def test_an_empty_stream_gives_gaps():
    stream = Stream(3)
    stream.extend([])
    assert (stream.count(), stream.argkth(0)) == (0, -1)
    assert np.isnan(stream.median())


def test_k_is_a_gap_under_min_count_and_an_error_beyond_the_count():
    stream = Stream(5, min_count=2)
    stream.push(7)
    assert stream.kth(0) is np.ma.masked
    stream.push(4)
    assert stream.kth(0) == 4
    with pytest.raises(IndexError, match=r"\bk\b"):
        stream.kth(2)


@pytest.mark.parametrize("chunk", [1, 7, 299, 300, 301, 2000])
def test_any_cut_of_the_data_agrees_with_rolling(chunk):
    values = seeded("cut").integers(0, 40, 4000)
    stream, positions = Stream(300), []
    for start in range(0, len(values), chunk):
        stream.extend(values[start : start + chunk])
        positions.append(stream.argquantile(0.95))
    newest = np.minimum(np.arange(chunk, len(values) + chunk, chunk), len(values)) - 1
    same(positions, rolling(values, 300).argquantile(0.95)[newest])


def test_integers_stay_exact_until_a_float_widens_the_stream():
    stream = Stream(2)
    stream.extend([2**60 + 1, 3])
    assert int(stream.kth(-1)) == 2**60 + 1
    stream.push(0.5)
    assert (stream.kth(0), stream.argkth(0), stream.sum_largest(2)) == (0.5, 2, 3.5)


def test_a_narrow_type_widens_for_a_larger_integer():
    stream = Stream(2)
    stream.push(np.int8(5))
    stream.push(1000)
    same(stream.kth([0, 1]), [5, 1000])


@pytest.mark.parametrize("missing", [None, np.nan, np.ma.masked], ids=["None", "nan", "masked"])
def test_a_missing_value_takes_a_row(missing):
    stream = Stream(2, min_count=1)
    for value in [missing, 1, 9, missing]:
        stream.push(value)
    assert (stream.count(), stream.median(), stream.argkth(0)) == (1, 9, 2)


def test_times_may_come_in_different_types_and_units():
    stream = Stream("5min")
    stream.push(1.0, at=np.datetime64("2024-03-01T12:00"))
    stream.push(2.0, at=NOON + timedelta(minutes=5, microseconds=-1))
    assert stream.count() == 2
    stream.push(3.0, at=np.datetime64("2024-03-01T12:05:00.000000000"))
    assert (stream.count(), stream.argkth(0)) == (2, 1)


@pytest.mark.parametrize(
    ("method", "value", "at"),
    [
        ("push", 9.0, NOON - timedelta(seconds=1)),
        ("push", 9.0, None),
        ("push", 9.0, 17),
        ("push", "nine", NOON + timedelta(hours=1)),
        ("push", np.nan, NOON + timedelta(hours=1)),
        ("extend", [9.0, 9.0], [NOON + timedelta(hours=2), NOON + timedelta(hours=1)]),
        ("extend", [9.0, 9.0], [NOON + timedelta(hours=1)] * 3),
        ("extend", [9.0, np.nan], [NOON + timedelta(hours=1)] * 2),
    ],
)
def test_a_refused_row_changes_nothing(method, value, at):
    stream = Stream("5min", nan_policy="raise")
    stream.push(1.0, at=NOON)
    with pytest.raises((ValueError, TypeError), match=r"\bat\b|value|nan_policy"):
        getattr(stream, method)(value, at=at)
    stream.push(3.0, at=NOON)
    stream._check()
    assert (stream.count(), stream.median(), stream.argkth(-1)) == (2, 2, 1)


@pytest.mark.parametrize(
    ("name", "value"),
    [("window", 0), ("window", "1mo"), ("min_count", -1), ("closed", "ajar"), ("nan_policy", "no")],
)
def test_a_wrong_option_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name}.*{value}"):
        Stream(**{"window": 3, name: value})


@pytest.mark.parametrize("missing", [None, np.nan], ids=str)
def test_a_missing_first_value_does_not_settle_the_type(missing):
    stream = Stream(2, min_count=1)
    stream.push(missing)
    stream.push(2**60 + 1)
    assert int(stream.kth(0)) == 2**60 + 1
