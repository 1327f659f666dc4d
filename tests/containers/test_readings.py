"""Arguments that could be read in two ways on a frame, and labels of another type."""

from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import ordstat

NAMED = pd.DataFrame({"a": [1.0, 3, 5, 7], "b": [2.0, 4, 6, 8]}, pd.date_range("2024", periods=4))


@pytest.mark.parametrize(
    "ask",
    [
        lambda frame: ordstat.grouped(frame, [0, 0, 1, 1]).count_below(pd.Series([2, 6])),
        lambda frame: ordstat.ranges(frame, [0, 2], [2, 4]).kth(pd.Series([0, -1])),
        lambda frame: ordstat.rolling(frame, 2).count_below(pd.Series([0, 0, 100, 100])),
        lambda frame: ordstat.rolling(frame, 2, weights=pd.Series([1, 1, 2, 2])).median(),
    ],
)
def test_columns_named_by_numbers_do_not_change_what_a_series_means(ask):
    named = NAMED.reset_index(drop=True)
    assert ask(named.set_axis([0, 1], axis=1)).set_axis(["a", "b"], axis=1).equals(ask(named))


def test_levels_are_keys_in_a_frame_with_as_many_rows_as_keys():
    frame = pd.DataFrame({"a": ["x", "x"], "b": [1, 1], "v": [1, 2]}).set_index(["a", "b"])
    assert ordstat.grouped(frame, ["a", "b"]).max().v.to_dict() == {("x", 1): 2}
    assert ordstat.grouped(frame.reset_index(), ["a", "b"]).max().v.to_dict() == {("x", 1): 2}
    assert ordstat.grouped(frame[:1], ["a"]).max().v.to_dict() == {"x": 1}


@pytest.mark.parametrize("kind", [list, np.array])
def test_whole_columns_each_take_their_own_parameter(kind):
    columns = ordstat.along(NAMED)
    assert columns.quantile(kind([0, 1.0]), per_span=True).to_dict() == {"a": 1, "b": 8}
    assert columns.kth(kind([0, -1])).to_dict() == {"a": 1, "b": 8}


def test_weights_that_are_labelled_by_the_columns_follow_their_names():
    across = ordstat.along(NAMED, axis=1, weights=pd.Series({"b": 0, "a": 1}))
    assert across.median().tolist() == NAMED.a.tolist()


def test_a_period_names_a_group():
    months = pd.period_range("2024-01", periods=2, freq="M")
    assert (
        ordstat.Index([1, 2], by=[0, 0], groups=months).between(0, 1, groups=months[1]).max() == 2
    )


NOON = pd.to_datetime(["2024-01-01 12:00"] * 2).as_unit("ns")
FAR = np.array(["9999-12-31"] * 2, "M8[us]")
REFUSED = {
    "with and without a time zone": lambda: ordstat.along(
        pd.DataFrame({"n": NOON, "z": NOON.tz_localize("Europe/Oslo")}), axis=1
    ).max(),
    r"fill_value=datetime.*\[ns\]": lambda: ordstat.rolling(
        NOON, 2, fill_value=datetime(9999, 12, 31)
    ).max(),
    r"fill_value=.*\[us\]": lambda: ordstat.rolling(
        FAR, 2, fill_value=np.datetime64("2000", "ns")
    ).max(),
    "fill_value=1e.300.*float32": lambda: ordstat.rolling(
        np.ones(2, "f4"), 2, fill_value=1e300
    ).max(),
    "groups are numbers.*text": lambda: ordstat.Index([1], by=[0], groups=pl.Series(["1"])).between(
        0, 1, groups=[1]
    ),
    "at: needs method='inverted_cdf'": lambda: ordstat.along([1], weights=[0.5]).agg("at:p50"),
    "labels that Arrow can hold": lambda: ordstat.grouped(pa.array([1]), pd.cut([1], [0, 2])).max(),
    "named 'a_max'": lambda: ordstat.rolling(
        pl.DataFrame({"a_max": [1], "a": [2]}), 1, groups="a_max"
    ).agg("max"),
    "groups is a Polars Expr": lambda: ordstat.grouped(pl.Series([1]), pl.col("e")),
}


@pytest.mark.parametrize("words", REFUSED)
def test_what_has_no_one_reading_is_refused(words):
    with pytest.raises((TypeError, ValueError), match=words):
        REFUSED[words]()
