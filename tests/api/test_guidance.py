"""What helps a caller who meant something else: warnings, others' words, `repr` and `help`."""

import pydoc

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr

import ordstat

DAYS = pd.date_range("2024-03-29", periods=4, tz="Europe/Oslo")
FRAME = pd.DataFrame({"t": DAYS[::-1], "g": list("aabb"), "v": [1.0, 2, 3, 4], "w": [1, 2, 3, 4]})
DAILY = pd.Series([1.0, 2, 3, 4], DAYS)
CUBE = xr.DataArray(np.arange(8.0).reshape(4, 2), {"day": DAYS.tz_localize(None), "site": [0, 1]})


def test_a_table_of_q_warns_once_at_the_callers_line_and_gets_every_answer():
    with pytest.warns(ordstat.AmbiguityWarning, match="per_span=True") as caught:
        found = ordstat.along(FRAME[["v", "w"]].to_numpy(), axis=0).quantile([[0, 1]])
    assert [each.filename for each in caught] == [__file__]
    assert found.tolist() == [[[1, 1], [4, 4]]]


@pytest.mark.parametrize(
    ("call", "ours"),
    [
        (lambda: ordstat.rolling(DAILY, 3, min_periods=1), r"rolling\(\).*min_periods.*min_count"),
        (lambda: ordstat.expanding(DAILY, min_periods=1), "min_count"),
        (lambda: ordstat.rolling(pl.col("v"), 3, min_samples=1), "min_count"),
        (lambda: ordstat.Stream(3, min_periods=1), r"Stream\(\).*min_count"),
        (lambda: ordstat.Index(DAILY).ranges(0, 1, min_periods=1), "min_count"),
        (lambda: ordstat.rolling(FRAME, "2d", on="t"), "called by"),
        (lambda: ordstat.resample(FRAME, "2d", on="t"), "called by"),
        (lambda: ordstat.rolling(DAILY, 3).quantile(0.1, interpolation="lower"), "called method"),
        (lambda: ordstat.Index(DAILY)[:].argquantile(0.1, interpolation="lower"), "called method"),
    ],
)
def test_another_librarys_word_gets_an_error_with_ours(call, ours):
    with pytest.raises(TypeError, match=ours):
        call()


@pytest.mark.parametrize(
    ("spans", "shown"),
    [
        (ordstat.rolling([1], 3), "Windows window=3, axis=0, groups=None, min_count=3"),
        (
            ordstat.rolling(FRAME, "2d", by="t", groups=["g", "w"], center=True)["v"],
            "window='2d', center=True, by='t', axis=0, groups=['g', 'w'], min_count=1",
        ),
        (ordstat.expanding(CUBE, dim="day"), "window='expanding', axis='day', groups=None"),
        (ordstat.rolling(pl.col("v"), 5, groups=pl.col("g")), "groups='g', min_count=5"),
        (ordstat.grouped([1], [0], min_count=2), "axis=0, groups=[...], min_count=2"),
        (ordstat.resample(CUBE.to_dataset(name="v"), "2d"), "every='2d', window=None, by='day'"),
        (ordstat.along(CUBE, "day"), "Buckets axis='day', min_count=1"),
        (ordstat.ranges([1, 2], [0, 1], 2), "Ranges shape=(2,), axis=0, min_count=1"),
        (ordstat.Stream("1min", min_count=2), "window='60s', min_count=2"),
    ],
)
def test_a_repr_shows_what_the_spans_are(spans, shown):
    assert shown in repr(spans)


def test_help_opens_with_an_example():
    assert ">>> ordstat.rolling(" in pydoc.render_doc(ordstat)[:500]
