"""What holds for the series of every library. The answers for plain lists are the reference."""

import subprocess
import sys
from collections import deque
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import xarray as xr

import ordstat
from ordstat._containers.container import unwrap
from tests.api.checks import refusing
from tests.containers.libraries import LIBRARIES, numpy_items

PATTERN = [5, 1, None, 4, 4, None, None, None, 9, 2, 0, 7]
VALUES = {
    "i1": lambda n: n - 128,
    "i8": lambda n: 2**63 - 1 - n,
    "u8": lambda n: 2**64 - 1 - n,
    "f4": lambda n: n / 4,
    "f8": lambda n: n / 3,
    "?": lambda n: n > 3,
    "M8[us]": lambda n: datetime(2024, 3, 1) + timedelta(hours=n),
    "m8[ms]": lambda n: timedelta(seconds=n),
}
LARGE = ("i8", "u8")
TIMES = [datetime(2024, 3, 1, hour) for hour in (3, 0, 1, 7)]


@pytest.fixture(params=LIBRARIES.values(), ids=LIBRARIES)
def library(request):
    return request.param


@pytest.mark.parametrize("dtype", VALUES)
def test_every_kind_of_span_answers_exactly_and_in_kind(library, dtype):
    items = [None if n is None else VALUES[dtype](n) for n in PATTERN]
    filled = np.array([VALUES[dtype](n or 0) for n in PATTERN], dtype)
    plain = np.ma.array(filled, mask=[n is None for n in PATTERN])
    series = library.series(items, dtype)
    bounds = [0, 5, 3], [12, 8, 9]
    for spans in (
        lambda x: ordstat.rolling(x, 3, min_count=1),
        lambda x: ordstat.rolling(x, 2, edges="valid", step=2),
        lambda x: ordstat.expanding(x, min_count=3),
        lambda x: ordstat.ranges(x, *bounds),
        lambda x: ordstat.Index(x).ranges(*bounds),
        lambda x: ordstat.MutableIndex(x).ranges(*bounds),
    ):
        for name, *arguments in (["kth", -1], ["argkth", 0], ["count"], ["median"], ["iqr"]):
            expected = getattr(spans(plain), name)(*arguments)
            if isinstance(series, xr.DataArray):
                if dtype in LARGE and np.ma.is_masked(expected):
                    with refusing("float64", "fill_value"):
                        getattr(spans(series), name)(*arguments)
                    continue
            elif name == "argkth":
                expected = np.ma.masked_less(expected, 0)
            found = getattr(spans(series), name)(*arguments)
            assert isinstance(found, pa.Array if isinstance(series, pa.Array) else type(series))
            assert library.items(found) == numpy_items(expected)


@pytest.mark.parametrize("dtype", VALUES)
def test_a_window_of_one_gives_the_series_back(library, dtype):
    series = library.series([None if n is None else VALUES[dtype](n) for n in PATTERN], dtype)
    if isinstance(series, xr.DataArray) and series.dtype == object:  # which has no masks
        gap = VALUES[dtype](0)
        found = ordstat.rolling(series, 1, fill_value=np.array(gap, dtype)[()]).kth(0)
        assert found.dtype.kind == np.dtype(dtype).kind
        assert found.values.tolist() == [gap if x is None else x for x in series.values]
        return
    found = ordstat.rolling(series, 1).kth(0)
    assert found.equals(series)
    assert getattr(found, "dtype", None) == getattr(series, "dtype", None)


def test_empty_and_wholly_missing_series_have_only_gaps(library):
    for items in ([], [None] * 3):
        found = ordstat.rolling(library.series(items, "i8"), 2, min_count=1).kth(0)
        assert library.items(found) == items


def test_hampel_answers_in_kind(library):
    found = ordstat.hampel(library.series([1, 2, 40, 3, 4, None], "i8"), 3)
    assert library.items(found.cleaned) == [1, 2, 3, 3, 4, None]
    assert library.items(found.outliers) == [False, False, True, False, False, False]


def test_a_stream_takes_series_of_values_and_times(library):
    stream = ordstat.Stream("7h")
    values = library.series([0, 2**62 + 1, None, 2**62 + 2], "i8")
    stream.extend(values, at=library.series(sorted(TIMES), "M8[us]"))
    assert (stream.count(), stream.kth(0)) == (2, 2**62 + 1)


def test_by_and_groups_may_be_series_with_nulls(library):
    by = library.series([*TIMES, None], "M8[us]")
    assert ordstat.rolling([1, 2, 3, 4, 5], "3h", by=by).count().tolist() == [2, 1, 2, 1, 0]
    groups = library.series([2**62, 2**62 + 1, None, 2**62], "i8")
    assert ordstat.expanding([1, 2, 3, 4], groups=groups).kth(0).tolist() == [1, 2, None, 1]


def test_text_labels_make_groups():
    labels = ["b", "a", None, "b", "a"]
    for groups in (
        pd.Series(labels),
        pd.Series(labels, dtype=object),
        pd.Series(labels, dtype="category"),
        pd.Index(labels),
        pd.Series(labels, dtype=pd.ArrowDtype(pa.string())),
        pl.Series(labels),
        pl.Series(labels, dtype=pl.Categorical),
        pl.Series(labels, dtype=pl.Enum(["a", "b"])),
        pa.array(labels),
        pa.array(labels, pa.string_view()),
        pa.chunked_array([pa.array(part).dictionary_encode() for part in (labels[:1], labels[1:])]),
        xr.DataArray(np.array(labels, object)),
    ):
        found = ordstat.expanding([1, 2, 3, 4, 5], groups=groups).kth(0)
        assert found.tolist() == [1, 2, None, 1, 2]


def test_bounds_and_parameters_may_be_series(library):
    big = 2**62
    values = [big + 2, big, big + 1, big + 3]
    spans = ordstat.ranges(values, library.series([0, 1], "i4"), library.series([4, 3], "u1"))
    assert spans.kth(library.series([-1, 0], "i8")).tolist() == [big + 3, big]
    assert spans.count_below(library.series([big + 1, None], "i8")).tolist() == [1, None]
    assert spans.quantile(library.series([0.0], "f8"), "lower").tolist() == [[big, big]]
    starts, stops = (library.series(part, "M8[us]") for part in (TIMES[1:3], [TIMES[0], TIMES[3]]))
    assert ordstat.Index(values, by=TIMES).between(starts, stops).argkth(0).tolist() == [1, 2]
    with pytest.raises(TypeError, match="starts must be integers"):
        ordstat.ranges(values, library.series([0, None], "i8"), 4)


def test_edits_may_be_series(library):
    slots = ordstat.MutableIndex([1, 2, 3])
    slots[library.series([0, 2], "i8")] = library.series([2**62 + 1, None], "i8")
    assert (slots[:].count(), slots[:].kth(-1)) == (2, 2**62 + 1)


def test_one_span_gives_numpy(library):
    span = ordstat.Index(library.series([3, None, 1], "i8"))[:]
    assert (type(span.kth(0)), type(span.argkth(0))) == (np.int64, int)
    assert span.quantile([0, 1]).tolist() == [1, 3]


@pytest.mark.parametrize("make", [pl.Series, pa.array, lambda x: pa.array(x, pa.date64())])
def test_dates_stay_dates_and_lie_durations_apart(make):
    days = make([date(2024, 3, 5), None, date(2024, 3, 1)])
    windows = ordstat.rolling(days, 3, min_count=2)
    assert windows.median().equals(make([None, None, date(2024, 3, 3)]))
    assert pl.Series(windows.mad()).to_list() == [None, None, timedelta(days=2)]
    assert ordstat.rolling([1, 2, 3], "5d", by=days).count().tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    "view",
    [
        lambda x: pd.Series(x, copy=False),
        lambda x: pd.DataFrame(x.reshape(-1, 2), copy=False),
        lambda x: pd.Series(pd.arrays.IntegerArray(x, x % 2 == 0), copy=False),
        lambda x: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(x, mask=x % 2 == 0))),
        lambda x: pd.DatetimeIndex(x, dtype="M8[ns, Europe/Oslo]", copy=False),
        lambda x: pl.Series(x),
        lambda x: pl.Series(x).cast(pl.Datetime("us", "Europe/Oslo")),
        lambda x: pa.array(x, mask=x % 2 == 0).slice(3),
        lambda x: pa.table({"x": x}),
        lambda x: xr.DataArray(x.reshape(2, -1)).T,
    ],
)
def test_values_are_not_copied(view):
    memory = np.arange(20)
    assert np.shares_memory(unwrap(view(memory)).columns[0].values, memory)


@pytest.mark.parametrize("make", [pd.Series, pl.Series, pa.array, xr.DataArray])
def test_text_is_refused(make):
    with pytest.raises(TypeError, match="values must be"):
        ordstat.rolling(make(["1", "2"]), 2)


def test_no_library_is_imported_before_its_object_is_met():
    program = """
import sys, ordstat
import ordstat.compat
heavy = set("astropy bottleneck cftime dask pandas pint polars pyarrow scipy xarray".split())
ordstat.rolling([1, 2], 2, by=[0, 1], groups=["a", "b"]).median()
assert not heavy & set(sys.modules)
import polars
ordstat.rolling(polars.DataFrame({"x": [1, None], "g": ["a", "b"]}), 2, groups="g").kth(0)
frame = polars.LazyFrame({"x": [1, None]})
ordstat.rolling(frame, 2).max().select(ordstat.rolling(polars.col("x"), 2).max()).collect()
assert heavy & set(sys.modules) == {"polars"}
import astropy.units
ordstat.rolling([1, 2] * astropy.units.m, 2).count_below(1 * astropy.units.km)
assert heavy & set(sys.modules) == {"polars", "astropy"}
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("encode", [pc.dictionary_encode, pc.run_end_encode])
def test_an_encoded_arrow_array_keeps_the_type_of_its_values(encode):
    values = pa.array([7, 5, 5, None, 1], pa.int8())
    assert ordstat.rolling(encode(values)[1:], 1).kth(0).equals(values[1:])


@pytest.mark.parametrize(
    "make", [lambda x: pd.Series(x, dtype="Int64"), pl.Series, pa.array, deque]
)
def test_a_list_of_series_keeps_its_integers_and_nulls(make):
    rows = [[2**60 + 1, None], [2, 3]]
    assert ordstat.rolling(list(map(make, rows)), 1).kth(0).tolist() == rows
    assert ordstat.rolling([[rows[1], make(rows[0])]], 1).kth(0).tolist() == [rows[::-1]]
    with pytest.raises(TypeError, match="holds exactly"):
        ordstat.rolling([make([2**60 + 1, 1]), [0.5, 3]], 1)
