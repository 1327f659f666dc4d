"""Buckets carry their labels, and keys and weights go by name, in every library."""

from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from pandas.testing import assert_frame_equal, assert_index_equal, assert_series_equal
from xarray.testing import assert_identical

import ordstat
from tests.api.checks import refusing, same
from tests.containers.libraries import LIBRARIES
from tests.versions import needs

# The clocks go forward between the second and the third.
TIMES = pd.date_range("2024-03-30 06:00", periods=4, freq="14h", tz="Europe/Oslo", unit="us")
DAYS = pd.DatetimeIndex(["2024-03-30", "2024-03-31", "2024-04-01"], name="time").as_unit("us")
DAYS = DAYS.tz_localize("Europe/Oslo")
FRAME = pd.DataFrame(
    {
        "load": np.int16([5, 1, 4, 2]),
        "site": ["b", "a", "b", "a"],
        "floor": np.uint8([2, 1, 1, 1]),
        "heat": np.float32([0.5, np.nan, 1.5, 2.5]),
        "volume": [1, 3, 2, 1],
        "time": TIMES,
    }
)
TABLES = {
    "Polars": pl.from_pandas,
    "Arrow": lambda frame: pl.from_pandas(frame).to_arrow(),
    "Arrow batch": lambda frame: pl.from_pandas(frame).to_arrow().to_batches()[0],
}
FRAMES = TABLES | {"pandas": lambda frame: frame}
every_table = pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)
every_frame = pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)
every_library = pytest.mark.parametrize("library", LIBRARIES.values(), ids=LIBRARIES)


def columns(table):
    """The names and the items of a frame's columns, in order. pandas' named labels come first."""
    if isinstance(table, pd.DataFrame):
        table = pl.from_pandas(table.reset_index(drop=table.index.names == [None]))
    return list(pl.DataFrame(table).to_dict(as_series=False).items())


def types(table):
    return (
        dict(zip(table.schema.names, table.schema.types, strict=True))
        if hasattr(table.schema, "types")
        else dict(table.schema)
    )


@every_frame
def test_a_frame_gives_its_keys_and_then_the_other_columns(make):
    frame = make(FRAME[["load", "site", "floor", "heat"]])
    found = ordstat.grouped(frame, ["site", "floor"]).max()
    assert type(found) is type(frame)
    wanted = {"site": list("abb"), "floor": [1, 1, 2], "load": [2, 4, 5], "heat": [2.5, 1.5, 0.5]}
    assert columns(found) == list(wanted.items())


@every_frame
def test_a_column_of_weights_is_named_and_not_summarised(make):
    found = ordstat.grouped(make(FRAME[["load", "site", "volume"]]), "site", weights="volume")
    assert columns(found.median()) == [("site", ["a", "b"]), ("load", [1, 4])]


@every_frame
def test_windows_take_several_keys_and_weights_by_name(make):
    frame = make(FRAME[["load", "site", "floor", "volume"]])
    found = ordstat.expanding(frame, groups=["site", "floor"], weights="volume").mean()
    assert columns(found) == [("load", [5, 1, 4, 1.25]), *columns(frame)[1:]]


@every_frame
def test_answers_for_each_row_come_back_as_windows_do(make):
    frame = make(FRAME[["load", "site"]])
    sites = columns(frame)[1]
    assert columns(ordstat.grouped(frame, "site").rank()) == [("load", [2, 1, 1, 2]), sites]
    found = ordstat.grouped(frame, "site", per_row=True).max()
    assert columns(found) == [("load", [5, 2, 5, 2]), sites]


@every_frame
@pytest.mark.parametrize(
    "options", [{"groups": "town"}, {"groups": ["site", "town"]}, {"weights": "town"}], ids=str
)
def test_a_name_that_is_no_column_is_refused(make, options):
    with refusing(*options, "town"):
        ordstat.grouped(make(FRAME[["load", "site"]]), **{"groups": "site"} | options)


@every_table
def test_the_keys_and_the_values_of_a_table_keep_their_types(make):
    frame = make(FRAME.drop(columns="volume"))
    found = ordstat.resample(frame, "1d", by="time", groups=["site", "floor"]).min()
    assert list(types(found)) == ["site", "floor", "time", "load", "heat"]
    assert types(found) == types(frame)
    assert dict(columns(found))["time"] == list(DAYS[[0, 2, 1, 0]])
    assert dict(columns(found))["heat"] == [None, 2.5, 1.5, 0.5]


@every_table
def test_agg_and_several_quantiles_name_the_columns_of_a_table(make):
    buckets = ordstat.grouped(make(FRAME[["load", "heat", "site"]]), "site")
    found = columns(buckets.agg(["count", "at:max"]))
    assert found == [
        ("site", ["a", "b"]),
        ("load_count", [2, 2]),
        ("load_at:max", [3, 0]),
        ("heat_count", [1, 2]),
        ("heat_at:max", [3, 2]),
    ]
    found = dict(columns(buckets.quantile([0.25, 0.5])))
    assert found.keys() == {"site", "load_0.25", "load_0.5", "heat_0.25", "heat_0.5"}
    assert found["load_0.25"] == [1.25, 4.25]


@pytest.mark.parametrize(("make", "kind"), [(pl.Series, pl.DataFrame), (pa.array, pa.Table)])
def test_a_series_gives_a_frame_whose_keys_have_default_names(make, kind):
    load, sites, floors = make([5, 1, 4, 2]), np.array(list("baba")), np.array([2, 1, 1, 1])
    for buckets, names in [
        (ordstat.grouped(load, sites), ["group"]),
        (ordstat.grouped(load, (sites, floors)), ["group_0", "group_1"]),
        (ordstat.resample(load, 2), ["bin"]),
        (ordstat.resample(load, 2, by=floors, groups=sites), ["group", "bin"]),
    ]:
        found = buckets.agg(["p99", "max"])
        assert type(found) is type(buckets.max()) is kind
        assert list(types(found)) == [*names, "p99", "max"]
        assert columns(buckets.max())[:-1] == columns(found)[:-2]


def test_a_polars_series_and_its_key_keep_their_names():
    frame = pl.from_pandas(FRAME)
    found = ordstat.grouped(frame["load"], frame["site"]).max()
    assert columns(found) == [("site", ["a", "b"]), ("load", [2, 5])]


@pytest.mark.parametrize(
    "key",
    [
        pytest.param(
            pl.Series(["low", "high", None, "low"], dtype=pl.Enum(["none", "low", "high"])),
            marks=needs(polars="2.0"),  # before which Arrow was not told of the order
        ),
        pl.Series([date(2024, 3, 1), date(2024, 3, 2), None, date(2024, 3, 1)]),
        pl.Series([False, True, None, False]),
        pl.Series([2**63, 2**64 - 1, None, 2**63], dtype=pl.UInt64),
        pl.Series([1, 2, None, 1]).cast(pl.Datetime("ns", "Asia/Kathmandu")),
        pl.Series([1, 2, None, 1]).cast(pl.Time),
        pl.Series([9, 10, None, 9]).cast(pl.Decimal(5, 2)),
    ],
    ids=lambda key: type(key.dtype).__name__,
)
@pytest.mark.parametrize("make", [pl.DataFrame, pl.DataFrame.to_arrow], ids=["Polars", "Arrow"])
def test_a_key_of_any_type_keeps_its_type_and_order(make, key):
    frame = make(pl.DataFrame({"key": key, "load": [5, 1, 4, 2]}))
    found = ordstat.grouped(frame, "key").min()
    assert types(found) == types(frame)
    assert columns(found) == [("key", key[:2].to_list()), ("load", [2, 1])]


def test_bins_of_dates_are_labelled_by_dates():
    frame = pl.DataFrame({"day": [date(2024, 2, 29), date(2024, 1, 31)], "load": [5, 1]})
    found = ordstat.resample(frame, "1mo", by="day").max()
    assert found.schema == frame.schema
    assert found.rows() == [(date(2024, 1, 1), 1), (date(2024, 2, 1), 5)]


@pytest.mark.parametrize(
    "key",
    [
        pd.Categorical(["low", "high", None, "low"], ["none", "low", "high"], ordered=True),
        pd.Categorical(["low", "high", None, "low"], ["low", "none", "high"]),
        pd.array([2**62, 2**62 + 1, None, 2**62], "Int64"),
        pd.array(["a", "b", None, "a"], "string"),
        pd.array([1, 2, None, 1], "int8[pyarrow]"),
        pd.DatetimeIndex(["2024-03-01", "2024-07-01", None, "2024-03-01"], tz="America/St_Johns"),
        pd.PeriodIndex(["2023-12", "2024-01", None, "2023-12"], freq="M"),
        pd.to_timedelta([-1, 1, None, -1], "s"),
        pd.cut([1, 20, np.nan, 2], [0, 5, 10, 30]),
    ],
    ids=lambda key: str(key.dtype),
)
def test_a_pandas_key_of_any_type_becomes_the_index_that_groupby_gives(key):
    frame = pd.DataFrame({"key": key, "load": [5, 1, 4, 2]})
    wanted = frame.groupby("key", observed=True).min()
    assert_frame_equal(ordstat.grouped(frame, "key").min(), wanted)
    assert_series_equal(ordstat.grouped(frame.load, frame.key).min(), wanted.load)


def test_the_labels_of_a_categorical_are_in_its_own_order():
    key = pd.Categorical(["low", "high", "low"], ["none", "low", "high"])
    assert ordstat.grouped([1, 2, 3], key).labels.tolist() == ["low", "high"]


def test_pandas_keys_may_be_levels_of_the_index_beside_columns():
    frame = FRAME[["site", "floor", "load"]].set_index("site")
    wanted = frame.groupby(["floor", "site"]).max()
    assert_frame_equal(ordstat.grouped(frame, ["floor", "site"]).max(), wanted)
    series = frame.set_index("floor", append=True).load
    assert_series_equal(ordstat.grouped(series, ["floor", "site"]).max(), wanted.load)


def test_pandas_bins_use_the_objects_own_times_and_keep_their_zone():
    buckets = ordstat.resample(FRAME.set_index("time").load, "1d")
    wanted = pd.Series(np.int16([5, 4, 2]), DAYS, name="load")
    assert_series_equal(buckets.max(), wanted, check_freq=False)
    assert list(map(str, buckets.labels)) == list(map(str, DAYS))
    found = ordstat.resample(FRAME.set_index(["site", "time"]).load, "1d", groups="site").max()
    wanted = pd.MultiIndex.from_arrays([list("aabb"), DAYS[[0, 2, 0, 1]]], names=["site", "time"])
    assert_index_equal(found.index, wanted)


def test_an_empty_bin_makes_pandas_integers_nullable():
    found = ordstat.resample(pd.Series([2**62 + 1, 1]), 10, by=[0, 20], empty="keep").max()
    assert_series_equal(found, pd.Series([2**62 + 1, None, 1], [0, 10, 20], "Int64"))


def test_agg_gives_what_pandas_own_does():
    frame, names = FRAME[["load", "heat", "site"]], ["count", "max", "median"]
    assert_frame_equal(ordstat.grouped(frame, "site").agg(names), frame.groupby("site").agg(names))
    found = ordstat.grouped(frame.load, frame.site).agg(names)
    assert_frame_equal(found, frame.groupby("site").load.agg(names))
    found = ordstat.rolling(frame.heat.astype(float), 2, min_count=1).agg(names[1:])
    assert_frame_equal(found, frame.heat.rolling(2, min_periods=1).agg(names[1:]))


def test_along_a_pandas_frame_gives_a_series_by_column_or_by_row():
    frame = FRAME[["load", "heat"]].set_axis(list("wxyz")).astype(float)
    assert_series_equal(ordstat.along(frame).median(), frame.median())
    assert_series_equal(ordstat.along(frame, axis=1).median(), frame.median(axis=1))
    assert_frame_equal(ordstat.along(frame).agg(["min", "max"]), frame.agg(["min", "max"]))
    found = ordstat.along(frame).quantile([0.25, 0.5])
    assert_frame_equal(found, frame.quantile([0.25, 0.5]), check_names=False)
    assert_frame_equal(ordstat.along(frame).rank(), frame.rank())
    assert_frame_equal(ordstat.along(frame, axis=1).rank(), frame.rank(axis=1))
    assert ordstat.along(frame, axis=None).median() == 2


@every_table
def test_along_a_table_gives_one_row_or_a_series(make):
    frame = make(FRAME[["load", "heat"]])
    found = ordstat.along(frame).max()
    assert (types(found), columns(found)) == (types(frame), [("load", [5]), ("heat", [2.5])])
    found = ordstat.along(frame, axis=1).min()
    assert isinstance(found, pl.Series | pa.Array | pa.ChunkedArray)
    assert pl.Series(found).to_list() == [0.5, 1, 1.5, 2]
    assert ordstat.along(frame, axis=None).median() == 2


@every_frame
@pytest.mark.parametrize("axis", [1, None])
def test_columns_that_no_one_type_holds_are_not_mixed(make, axis):
    frame = make(pd.DataFrame({"large": [2**62 + 1], "half": [0.5]}))
    with refusing("values", 2**62 + 1):
        ordstat.along(frame, axis=axis).max()


@every_library
def test_along_a_series_gives_a_scalar(library):
    weights = library.series([1, 1, None, 3], "f8")
    found = ordstat.along(library.series([2**62 + 1, None, 2**62 + 2, 7], "i8"), weights=weights)
    assert (found.max().shape, found.max().dtype) == ((), np.int64)
    assert type(found.max()) is (xr.DataArray if isinstance(weights, xr.DataArray) else np.int64)
    assert (found.max(), found.count(), found.median()) == (2**62 + 1, 2, 7)


@every_library
def test_a_rank_within_groups_is_a_series_of_the_same_kind(library):
    series, keys = (
        library.series([5, 1, None, 2, 3], "i8"),
        library.series([1, 1, 1, None, 0], "i8"),
    )
    assert library.items(ordstat.grouped(series, keys).rank()) == [2, 1, None, None, 1]


@every_library
def test_a_fill_value_leaves_no_nulls(library):
    found = ordstat.rolling(library.series([2**62 + 1, 1, None, 2], "i8"), 2, fill_value=-1).max()
    assert library.items(found) == [-1, 2**62 + 1, -1, -1]
    assert np.asarray(found).dtype == np.int64


@every_frame
def test_a_fill_value_leaves_each_column_its_own_type(make):
    frame = make(FRAME[["load", "heat"]])
    found = ordstat.rolling(frame, 2, fill_value=0).max()
    assert columns(found) == [("load", [0, 5, 4, 4]), ("heat", [0, 0, 0, 2.5])]
    assert [np.asarray(found[name]).dtype for name in ("load", "heat")] == [np.int16, np.float32]


def test_an_index_of_a_pandas_series_takes_its_groups_from_a_level():
    index = ordstat.Index(FRAME.set_index(["site", "time"]).load, groups="site")
    asked = pd.DataFrame({"start": DAYS[:2], "site": ["a", "b"]}, index=["early", "late"])
    found = index.between(asked.start, None, groups=asked.site).max()
    assert_series_equal(found, pd.Series(np.int16([2, 4]), asked.index, name="load"))


@pytest.fixture
def array():
    return xr.DataArray(
        np.random.default_rng(0).integers(0, 9, (6, 4)).astype(float),
        {
            "time": pd.date_range(datetime(2023, 1, 30), periods=6),
            "site": list("wxyz"),
            "volume": ("time", [1, 0, 2, 1, 3, 1]),
            "coast": ("site", list("baba")),
            "depth": ("site", [2, 1, 1, 1]),
            "source": "synthetic",
        },
        ("time", "site"),
        name="height",
        attrs={"units": "m"},
    )


@pytest.mark.parametrize("key", ["coast", "volume", "time.month", "time.dayofyear"])
def test_groups_lie_along_their_key_and_equal_xarrays_own(array, key):
    wanted = array.groupby(key).median(keep_attrs=True)
    assert_identical(ordstat.grouped(array, key).median(), wanted)


@pytest.mark.parametrize("options", [{}, {"dim": "time"}, {"axis": 0}], ids=str)
def test_bins_lie_along_the_times_and_equal_xarrays_own(array, options):
    wanted = array.resample(time="MS").max(keep_attrs=True)
    assert_identical(ordstat.resample(array, "1mo", **options).max(), wanted)


@pytest.mark.parametrize("dim", ["time", "site", ("time", "site")], ids=str)
def test_along_drops_its_dimensions(array, dim):
    cube = array.expand_dims(member=[1, 2])
    assert_identical(ordstat.along(cube, dim=dim).median(), cube.median(dim, keep_attrs=True))
    assert ordstat.along(cube, dim=dim).quantile([0, 1]).dims[:2] == ("quantile", "member")


def test_several_xarray_keys_make_a_dimension_with_a_multiindex(array):
    found = ordstat.grouped(array, ["coast", "depth"]).max()
    assert found.dims == ("time", "group")
    assert found.indexes["group"].names == ["coast", "depth"]
    assert found.indexes["group"].tolist() == [("a", 1), ("b", 1), ("b", 2)]
    same(found.sel(coast="b", depth=2).values, array.sel(site="w").values)


def test_agg_gives_a_dataset_whose_counts_have_no_units(array):
    buckets = ordstat.grouped(array, "coast")
    found = buckets.agg(["count", "p50"])
    assert isinstance(found, xr.Dataset)
    assert list(found) == ["count", "p50"]
    assert_identical(found["p50"], buckets.median().rename("p50"))
    assert found["count"].attrs == {}


def test_xarray_weights_may_name_a_coordinate(array):
    found = ordstat.along(array, dim="time", weights="volume").mean()
    assert_identical(found, array.weighted(array.volume).mean("time", keep_attrs=True))


def test_pooled_days_and_answers_for_each_row_keep_their_dimensions(array):
    found = ordstat.grouped(array, "time.dayofyear", window=3, center=True, dim="time").max()
    assert found.dims == ("dayofyear", "site")
    same(found.values, array.rolling(time=3, center=True, min_periods=1).max().values)
    found = ordstat.grouped(array, "coast", per_row=True).max()
    assert_identical(
        found, array.copy(data=array.groupby("coast").max().sel(coast=array.coast).values)
    )


def test_xarray_keys_that_lie_across_the_axis_are_refused(array):
    with refusing("coast"):
        ordstat.grouped(array, "coast", dim="time")
    with refusing("groups"):
        ordstat.grouped(array, ["coast", "volume"], dim="time")
    with refusing("time.fortnight"):
        ordstat.grouped(array, "time.fortnight")
