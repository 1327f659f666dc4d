"""What holds for the frames of pandas, Polars and Arrow."""

from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import ordstat

TIMES = [datetime(2024, 3, 1, hour) for hour in range(5)]
COLUMNS = {
    "load": [5, 1, 4, 2, 8],
    "time": TIMES,
    "site": ["a", "b", "a", "b", "a"],
    "heat": [0.5, 1.5, 2.5, 3.5, 4.5],
}


@pytest.fixture(params=[pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch])
def make(request):
    return lambda *names: request.param({name: COLUMNS[name] for name in names or COLUMNS})


def columns_of(frame):
    return frame.to_dict("list") if isinstance(frame, pd.DataFrame) else pa.table(frame).to_pydict()


def test_named_columns_label_the_rows_and_pass_through(make):
    found = ordstat.rolling(make(), "3h", by="time", groups="site").kth(0)
    assert type(found) is type(make())
    assert list(columns_of(found)) == list(COLUMNS)
    assert columns_of(found) == COLUMNS | {
        "load": [5, 1, 4, 1, 4],
        "heat": [0.5, 1.5, 0.5, 1.5, 2.5],
    }


@pytest.mark.parametrize(
    ("options", "sites", "loads"),
    [
        ({"edges": "valid"}, ["a", "b", "a"], [5, 2, 8]),
        ({"edges": "valid", "step": 2}, ["a", "a"], [5, 8]),
        ({"min_count": 1, "step": 3}, ["a", "b"], [5, 2]),
    ],
)
def test_named_columns_follow_the_rows_that_are_kept(make, options, sites, loads):
    found = ordstat.rolling(make("site", "load"), 2, groups="site", **options).kth(-1)
    assert columns_of(found) == {"site": sites, "load": loads}


def test_a_window_longer_than_the_frame_has_no_valid_row(make):
    found = ordstat.rolling(make("site", "load"), 9, groups="site", edges="valid").median()
    assert columns_of(found) == {"site": [], "load": []}


@pytest.mark.parametrize("kind", [pl.DataFrame, pa.table])
def test_several_quantiles_name_their_columns(kind):
    found = ordstat.rolling(kind(COLUMNS), "3h", by="time", groups="site").quantile([0.5, 1])
    assert list(columns_of(found)) == [
        "time", "site", "load_0.5", "heat_0.5", "load_1.0", "heat_1.0"
    ]  # fmt: skip
    assert columns_of(found)["load_1.0"] == [5, 1, 5, 2, 8]
    layers = ordstat.expanding(kind(COLUMNS)["load"]).kth([[0], [-1]])
    assert columns_of(layers) == {"0": [5, 1, 1, 1, 1], "-1": [5, 5, 5, 5, 8]}


def test_a_frame_of_limits_is_matched_by_column_name(make):
    earlier = ordstat.rolling(make("load", "heat"), (2, -1), min_count=1)
    found = earlier.count_below(make("heat", "load"))
    assert {name: counts[1:] for name, counts in columns_of(found).items()} == {
        "load": [0, 1, 1, 2],
        "heat": [1, 2, 2, 2],
    }
    with pytest.raises(ValueError, match="without the column 'heat'"):
        earlier.count_below(make("load"))


def test_hampel_filters_each_column(make):
    found = ordstat.hampel(make("time", "load", "heat"), "3h", 1, by="time")
    assert columns_of(found.cleaned) == {
        "time": TIMES, "load": [5, 4, 2, 2, 8], "heat": COLUMNS["heat"]
    }  # fmt: skip


def test_one_column_beside_its_times_is_a_series(make):
    frame = make("time", "load")
    assert ordstat.Index(frame, by="time").between(TIMES[2], None).argkth(0) == 3
    stream = ordstat.Stream("2h")
    stream.extend(frame, at="time")
    assert stream.median() == 5
    with pytest.raises(ValueError, match="one series of values, not 2 columns"):
        ordstat.Index(frame)


def test_mistakes_are_named(make):
    with pytest.raises(ValueError, match=r"'tiem' is not one of the columns \['load', 'time'"):
        ordstat.rolling(make(), "3h", by="tiem", groups="site")
    with pytest.raises(TypeError, match="column 'site' must be"):
        ordstat.rolling(make(), 2).median()
    with pytest.raises(ValueError, match="rolls down its rows"):
        ordstat.rolling(make("load"), 2, axis=1)
    with pytest.raises(ValueError, match="no column left"):
        ordstat.rolling(make("load"), 2, by="load")
    with pytest.raises(ValueError, match="needs times"):
        ordstat.rolling(make("load"), "3h")
    with pytest.raises(TypeError, match="by must be one column"):
        ordstat.rolling(make("load"), "3h", by=make("time"))
    with pytest.raises(ValueError, match="by='time' is a name"):
        ordstat.rolling(make("load")["load"], "3h", by="time")


@pytest.mark.parametrize(
    "spans",
    [
        lambda frame: ordstat.rolling(frame, 2, groups="site"),
        lambda frame: ordstat.rolling(frame, "2h", by="time", groups=["site"], step=2),
        lambda frame: ordstat.expanding(frame, groups="site", weights=[1, 2, 3, 4, 5]),
        lambda frame: ordstat.grouped(frame, "site", per_row=True),
    ],
)
def test_picking_columns_is_picking_them_from_the_answers(make, spans):
    whole = columns_of(spans(make())[["time", "site", "load", "heat"]].argmax())
    for names in (["heat", "load"], ["site", "load"], ["heat"]):
        assert list(columns_of(spans(make())[names].argmax()).items()) == [
            (name, whole[name]) for name in names
        ]
    one = spans(make())["load"].argmax()
    assert type(one) is type(make()["load"])
    assert pa.array(one).to_pylist() == whole["load"]


def test_columns_that_are_not_picked_may_hold_anything(make):
    expected = ordstat.rolling(make()["heat"], 2, weights=make()["load"]).median()
    assert ordstat.rolling(make(), 2, weights="load")["heat"].median().equals(expected)
    assert ordstat.rolling(make(), 2, weights="load")[["heat"]]["heat"].median().equals(expected)
    assert columns_of(ordstat.ranges(make(), [0], [3])[["load", "heat"]].max()) == {
        "load": [5],
        "heat": [2.5],
    }
    assert ordstat.along(make())["load"].max() == 8
    assert pa.array(ordstat.along(make(), axis=1)[["load", "heat"]].min()).to_pylist() == [
        0.5, 1, 2.5, 2, 4.5
    ]  # fmt: skip


def test_a_picked_column_keeps_its_buckets_and_its_own_weights(make):
    found = ordstat.grouped(make(), "site")["load"].agg(["count", "max"])
    assert columns_of(found)["max"] == [8, 2]
    frame = make("load", "heat")
    assert ordstat.along(frame, weights=frame)["load"].median() == 5


def test_mistakes_in_picking_are_named(make):
    windows = ordstat.rolling(make(), 2, groups="site")
    with pytest.raises(KeyError, match="'lode' is not one of the columns"):
        windows[["heat", "lode"]]
    with pytest.raises(ValueError, match="picks no values"):
        windows["site"]
    with pytest.raises(TypeError, match="only the spans of a frame"):
        windows["load"]["load"]
    with pytest.raises(TypeError, match="call a statistic first"):
        ordstat.rolling([1, 2], 2)[0]


def test_weights_for_each_column_are_picked_with_their_columns(make):
    frame, table = make("load", "heat"), np.array([[1, 0]] * 4 + [[0, 1]])
    across = ordstat.along(frame, axis=1, weights=[1, 5])
    assert pa.array(across[["heat", "load"]].median()).to_pylist() == COLUMNS["heat"]
    down = ordstat.along(frame, weights=table)
    assert (down["load"].max(), down["heat"].min()) == (5, 4.5)


def test_spans_cannot_be_iterated(make):
    with pytest.raises(TypeError, match="not iterable"):
        list(ordstat.rolling(make("load"), 2))
