"""A stream's clock: late values, `advance`, and times of every size."""

import pickle
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from astropy import units

import ordstat
from tests.awkward import pick, seeded

START = datetime(2024, 3, 1, tzinfo=UTC)
CLOCKS = {
    "whole seconds": int,
    "seconds": lambda s: 1.7e9 + s,
    "seconds beyond nanoseconds' range": lambda s: 10**18 + s,
    "seconds that leave that range": lambda s: 2**63 // 10**9 - 35 + s,
    "timedeltas": lambda s: timedelta(seconds=s),
    "pandas' times": lambda s: pd.Timestamp(s * 10**9 + 1, tz="Asia/Tokyo"),
    "datetimes": lambda s: START + timedelta(seconds=s),
    "NumPy's times": lambda s: np.datetime64(s, "s"),
    "naive datetimes": lambda s: datetime(2024, 3, 1) + timedelta(seconds=s),
    "pandas' lengths": lambda s: pd.Timedelta(s * 10**9 + 1),
    "NumPy's lengths": lambda s: np.timedelta64(s * 1000, "ms"),
    "picoseconds": lambda s: np.timedelta64(s * 10**12 + 1, "ps"),
}


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("at_once", [False, True])
@pytest.mark.parametrize(("late", "count", "newest"), [("clamp", 4, 4), ("drop", 2, 2)])
def test_a_late_value_counts_as_the_newest_or_is_left_out(late, count, newest, at_once, clock):
    stream, values = ordstat.Stream("20s", late=late), [1, 2, 3, 4, 5]
    times = list(map(CLOCKS[clock], [10, 30, 0, 29, 49]))
    if at_once:
        stream.extend(values, at=times)
    else:
        for value, at in zip(values, times, strict=True):
            stream.push(value, at=at)
            stream.count()
    assert (stream.count(), stream.argmax()) == (count, newest)
    stream = pickle.loads(pickle.dumps(stream))
    stream.advance(CLOCKS[clock](50))
    assert (stream.count(), stream.min()) == (1, 5)


@pytest.mark.parametrize(
    "clock", sorted(CLOCKS.keys() - {"picoseconds", "seconds that leave that range"})
)
def test_times_of_any_size_are_pushed_natively_and_read_as_by_extend(clock, monkeypatch):
    stream = ordstat.Stream("20s")
    stream.extend([1.0], at=[CLOCKS[clock](0)])
    monkeypatch.delattr(ordstat.Stream, "_add")
    for second in range(1, 50):
        stream.push(2.0, at=CLOCKS[clock](second))
        assert stream.count() == min(20, second + 1)


def test_a_clock_can_leap_by_any_amount():
    stream = ordstat.Stream(np.timedelta64(1000 * 366, "D"))
    for at, count in (-(10**40), 1), (0, 1), (9e9, 2), (1.9e10, 3), (4e10, 3), (10**40, 1):
        stream.push(1.0, at=at)
        assert stream.count() == pickle.loads(pickle.dumps(stream)).count() == count


def test_a_dropped_value_has_no_say():
    stream = ordstat.Stream("1min", late="drop", nan_policy="raise")
    stream.push(1, at=10)
    stream.extend([np.nan, 0.5], at=[9, 8])
    stream.push(None, at=0)
    stream.push(1 * units.percent, at=0)
    assert type(stream.max()) is np.int64
    assert (stream.dtype, stream.count()) == (np.int64, 1)


def test_advance_empties_a_window_and_makes_earlier_times_late():
    stream = ordstat.Stream("1min")
    stream.advance(5)
    stream.extend(np.arange(1000.0), at=np.full(1000, 5))
    assert stream.rank() == 1000
    stream.advance(64.999)
    assert stream.rank() == stream.count() == 1000
    stream.advance(65)
    assert stream.count() == 0
    assert np.isnan([stream.median(), stream.rank(), stream.robust_zscore()]).all()
    for late in lambda: stream.push(1, at=64), lambda: stream.advance(64):
        with pytest.raises(ValueError, match=r"goes backwards.* 1 s before.*late='clamp'"):
            late()
    stream.push(7, at=65)
    assert stream.argmin() == 1000


def test_advance_lets_values_into_a_window_that_leaves_out_its_end():
    stream = ordstat.Stream("1min", closed="left")
    stream.push(4, at=0)
    assert stream.count() == 0
    stream.advance(60)
    assert stream.count() == 1


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: ordstat.Stream("1s", late="skip"), ValueError, "one of error, clamp, drop"),
        (lambda: ordstat.Stream(5, late="drop"), ValueError, "applies to a duration"),
        (lambda: ordstat.Stream(5).advance(1), ValueError, "no clock to advance"),
        (lambda: ordstat.Stream("1s").advance(None), ValueError, "missing"),
        (lambda: ordstat.Stream("1s").advance([1, 2]), TypeError, "one time"),
    ],
)
def test_mistakes_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_advance_fixes_the_kind_of_the_times():
    stream = ordstat.Stream("1s", dtype=float)
    stream.advance(START)
    with pytest.raises(TypeError, match="zoned times so far"):
        stream.push(1.0, at=2e9)


@pytest.mark.parametrize("origin", [0, -3, 1.7e9, -9.1e9, 9.3e9, 1.7e12, 2.0**62])
@pytest.mark.parametrize("closed", ["right", "both"])
def test_push_rounds_seconds_as_extend_does(origin, closed):
    steps = seeded(origin).choice([0, 0.5e-9, 1e-9, 1.5e-9, 1e-6, 0.25], 300)
    times, values = (origin + steps.cumsum()).tolist(), list(range(300))
    pushed, extended = (ordstat.Stream("1500ms", closed=closed) for _ in range(2))
    for value, at in zip(values, times, strict=True):
        pushed.push(value, at=at)
        extended.extend(iter([value]), at=[at])  # a list would go to the native writer
        assert pushed.count() == extended.count()
    assert pushed.__getstate__()["times"] == extended.__getstate__()["times"]


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i8", "u8", "f2", "f4", "f8"])
@pytest.mark.parametrize("is_fixed", [False, True])
def test_push_takes_a_value_as_extend_does(dtype, is_fixed):
    def state_after(add):
        stream = ordstat.Stream(2, dtype=dtype if is_fixed else None)
        stream.extend(np.ones(1, dtype))
        try:
            add(stream)
        except (TypeError, ValueError) as error:
            return type(error)
        held = stream.__getstate__()["values"]
        is_kept = held["values"].dtype.kind in "iu"  # push keeps a narrow type for a Python int
        return repr(held["values"].tolist()), held["missing"].tolist(), is_kept or stream.dtype

    edges = [
        sign * 2**bits + d for bits in (7, 8, 53, 63, 64) for sign in (1, -1) for d in (-1, 0, 1)
    ]
    for value in (
        *edges,
        0,
        -0.0,
        0.1,
        np.inf,
        np.nan,
        None,
        True,
        np.ones(1, dtype)[0],
        np.int32(3),
    ):
        pushed = state_after(lambda stream, value=value: stream.push(value))
        assert pushed == state_after(lambda stream, value=value: stream.extend([value])), value
        assert pushed == state_after(lambda stream, value=value: stream.extend(iter([value])))


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("late", ["error", "clamp", "drop"])
def test_extend_keeps_the_rows_that_a_plain_loop_would(clock, late):
    rng, stream = seeded(clock, late), ordstat.Stream("50s", late=late)
    kept, now = [], 0
    for size in rng.choice([1, 3, 20, 45, 150], 14):
        seconds = now + rng.integers(0, 3, size).cumsum()
        seconds -= rng.integers(0, 9, size) * (late != "error") * (rng.random(size) < 0.3)
        values = rng.random(size)
        times = list(map(CLOCKS[clock], seconds.tolist()))
        forms = [list, tuple, np.array] + [pd.Index] * ("pandas" in clock)
        is_mixed = clock == "seconds that leave that range"
        stream.extend(
            pick(rng, forms[:3])(values), at=times if is_mixed else pick(rng, forms)(times)
        )
        for value, second in zip(values, seconds, strict=True):
            now = max(now, second) if kept else second
            kept += [(now, value)] * int(second == now or late == "clamp")
        window = [value for second, value in kept if second > now - 50]
        assert (stream.count(), stream.median()) == (len(window), np.median(window))
        assert stream.argmax() == len(kept) - len(window) + np.argmax(window)


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize(
    ("values", "seconds", "words"),
    [([2.0, 3.0, 4.0], [6, 8, 7], "value 3 is 1 s before"), ([2.0, np.nan], [6, 7], "missing")],
)
def test_a_short_extend_adds_all_its_values_or_none(clock, values, seconds, words):
    stream = ordstat.Stream("20s", nan_policy="raise")
    stream.push(1.0, at=CLOCKS[clock](5))
    with pytest.raises(ValueError, match=words):
        stream.extend(values, at=list(map(CLOCKS[clock], seconds)))
    stream.push(0.0, at=CLOCKS[clock](5))
    assert (stream.count(), stream.max()) == (2, 1)


@pytest.mark.parametrize("clock", [x for x in CLOCKS if "range" not in x and x != "picoseconds"])
def test_a_short_extend_is_native(clock, monkeypatch):
    stream = ordstat.Stream("20s")
    stream.push(1.0, at=CLOCKS[clock](0))
    monkeypatch.delattr(ordstat.Stream, "_add")
    for first in range(1, 200, 10):
        stream.extend(np.ones(10), at=list(map(CLOCKS[clock], range(first, first + 10))))
        assert stream.count() == min(20, first + 10)


def test_a_short_list_of_integers_widens_a_stream_as_a_long_one_does():
    stream = ordstat.Stream(3)
    stream.extend(np.ones(2, np.int8))
    stream.extend([1, 2])
    assert stream.dtype == np.int64
