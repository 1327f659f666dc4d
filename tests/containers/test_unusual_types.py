"""Types and objects that the libraries hand over less often, and the messages for unfit ones."""

import uuid
from datetime import UTC, datetime
from decimal import Decimal
from enum import Enum
from uuid import UUID

import duckdb
import numpy as np
import pandas as pd
import pint
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import xarray as xr
from astropy.time import Time

import ordstat
from ordstat import compat

KEYS = list("baba")
VALUES = [1.0, 2.0, 3.0, 6.0]


def viewed_categories(ordered):
    names = pa.array(["a", "b"], pa.string_view())
    return pa.DictionaryArray.from_arrays(
        pa.array([1, 0, 1, 0], pa.uint32()), names, ordered=ordered
    )


ARROW_KEYS = {
    "text views": lambda: pa.array(KEYS, pa.string_view()),
    "views of bytes": lambda: pa.array([key.encode() for key in KEYS], pa.binary_view()),
    "categories of views": lambda: viewed_categories(False),
    "ordered categories of views": lambda: viewed_categories(True),
    "runs": lambda: pc.run_end_encode(pa.array(KEYS)),
}
if hasattr(pa, "decimal64"):
    ARROW_KEYS["short decimals"] = lambda: pa.array(
        [Decimal(2), Decimal(1)] * 2, pa.decimal64(5, 2)
    )
    ARROW_KEYS["UUIDs"] = lambda: pa.array(
        [uuid.UUID(int=i).bytes for i in (2, 1, 2, 1)], pa.uuid()
    )


@pytest.mark.parametrize("kind", ARROW_KEYS)
def test_arrow_keys_that_arrow_cannot_take_or_sort(kind):
    table = pa.table({"key": ARROW_KEYS[kind](), "v": VALUES})
    keys = table["key"].to_pylist()
    assert ordstat.grouped(table, "key").median().to_pydict() == {
        "key": [keys[1], keys[0]],
        "v": [4.0, 2.0],
    }
    stepped = ordstat.rolling(table, 2, groups="key", step=2).median()
    assert stepped.to_pydict() == {"key": keys[::2], "v": [None, 2.0]}


@pytest.mark.parametrize(("zone", "bins"), [("utc", 1), ("dateutil/Europe/Oslo", 2)])
def test_zone_names_that_pandas_writes_to_arrow(zone, bins):
    times = pa.array([12 * 3600, 23 * 3600], pa.timestamp("s", zone))
    assert len(ordstat.resample([1, 2], "1d", by=times).count()) == bins


def test_polars_gets_utc_for_an_offset_that_it_has_no_zone_for():
    frame = pl.DataFrame({"t": ["2024-01-01T03:00+05:30"], "v": [1]})
    found = ordstat.resample(frame, "1d", by="t").max()
    assert found.rows() == [(datetime(2023, 12, 31, 18, 30, tzinfo=UTC), 1)]


class Variable:
    """Like netCDF4's, which is no array but gives a masked one."""

    def __array__(self, dtype=None, copy=None):
        return np.ma.masked_equal([5.0, -9999, 4, 2], -9999)


def test_the_mask_of_an_array_like_is_kept():
    assert ordstat.along(Variable()).min() == 2
    assert compat.nanmedian(Variable()) == 4


def test_a_spread_of_power_levels_is_in_decibels():
    assert ordstat.along(pint.Quantity([5.0, 1, 4, 2], "dBm")).iqr() == pint.Quantity(2.5, "dB")


@pytest.mark.parametrize("make", [list, pl.Series, pa.array, lambda x: pd.Series(x, dtype="Int64")])
def test_a_missing_parameter_is_named(make):
    windows = ordstat.rolling([1, 2, 3], 2)
    with pytest.raises(TypeError, match=r"k must be integers, not \[0, None, 1\]: entry 1 is miss"):
        windows.kth(make([0, None, 1]))
    with pytest.raises(ValueError, match=r"q must be from 0 to 1, not \[1, None\]: entry 1 is"):
        windows.quantile(make([1, None]))


@pytest.mark.parametrize("make", [list, pd.Series, pd.DataFrame, pl.Series, pa.array])
def test_decimals_are_refused_with_a_way_out(make):
    with pytest.raises(TypeError, match=r"Decimal\('1.5'\).*convert them to floats"):
        ordstat.rolling(make([Decimal("1.5"), None]), 2).median()


TABLE = pd.DataFrame({"key": KEYS, "v": VALUES}, pd.date_range("2024", periods=4))


@pytest.mark.parametrize(
    "given",
    [
        TABLE.groupby("key"),
        TABLE.groupby("key")["v"],
        TABLE.resample("2D"),
        TABLE.rolling(2),
        pl.DataFrame({"key": KEYS}).group_by("key"),
        TABLE.v.to_xarray().groupby("index.year"),
    ],
    ids=lambda given: type(given).__name__,
)
def test_an_object_that_awaits_its_statistic_is_refused_with_a_way_out(given):
    with pytest.raises(TypeError, match="give the data that it was made from"):
        ordstat.rolling(given, 2)


def test_astropys_times_are_refused_with_a_way_out():
    with pytest.raises(TypeError, match=r"by is astropy's Time: give a Time's \.datetime64"):
        ordstat.rolling([1, 2], "2d", by=Time(["2024-01-01", "2024-01-02"]))


def test_a_polars_time_answer_may_have_gaps():
    times = pl.Series([3, 1, 2]).cast(pl.Datetime("ms", "Europe/Oslo"))
    assert ordstat.rolling(times, 2).min().to_list() == [None, times[1], times[1]]


class Colour(str, Enum):  # noqa: UP042  # unlike StrEnum's, its `str` is not its value
    RED, GREEN = "red", "green"


@pytest.mark.parametrize("make", [np.array, pd.Series, pl.Series, pa.array, xr.DataArray])
def test_labels_of_a_subclass_of_str_each_have_their_group(make):
    groups = ordstat.grouped(make([1, 2, 3]), [Colour.RED, Colour.GREEN, Colour.RED])
    found = groups.max()
    assert groups.labels.tolist() == ["green", "red"]
    if isinstance(found, pl.DataFrame | pa.Table):
        found = pa.table(found)[1]
    assert np.asarray(found).tolist() == [2, 3]


def test_such_a_label_finds_its_rows():
    labels = [Colour.RED, Colour.GREEN, Colour.RED]
    assert ordstat.rolling([1, 2, 3], 2, groups=labels).count().tolist() == [1, 1, 2]
    for given in labels, ["red", "green", "red"]:
        index = ordstat.Index([1, 2, 3], by=[0, 1, 2], groups=given)
        assert index.between(None, None, groups=Colour.RED).count() == 2


@pytest.mark.parametrize("labels", [["a", "a\0"], [b"a", b"a\0"]])
def test_labels_keep_the_nuls_at_their_end(labels):
    assert ordstat.grouped([1, 2], labels).labels.tolist() == labels


def test_periods_outside_pandas_are_refused_as_values_and_times():
    table = pa.table(pd.DataFrame({"p": pd.period_range("2024", periods=2, freq="M"), "v": [1, 2]}))
    note = {"ARROW:extension:name": "pandas.period", "ARROW:extension:metadata": '{"freq": "M"}'}
    unknown = pa.table(
        [[648, 649], [1, 2]], pa.schema([pa.field("p", "int64", metadata=note), ("v", "int64")])
    )
    frames = [table, unknown] + ([pl.from_arrow(table)] if hasattr(pl, "Extension") else [])
    for frame in frames:
        with pytest.raises(TypeError, match=r"periods.*to_timestamp"):
            ordstat.along(frame).max()
        with pytest.raises(TypeError, match=r"periods.*to_timestamp"):
            ordstat.rolling(frame, 2, by="p")
    assert ordstat.grouped(table, "p").max().equals(table)


@pytest.mark.parametrize("ordered", [False, True])
def test_dictionary_chunks_may_have_null_among_their_entries(ordered):
    entries = ["a", None], [None, "b"]
    chunks = pa.chunked_array(
        pa.DictionaryArray.from_arrays([0, 1], x, ordered=ordered) for x in entries
    )
    assert ordstat.grouped([1, 2, 3, 4], chunks).max().tolist() == [1, 4]
    keys = pd.Series(pd.arrays.ArrowExtensionArray(chunks))
    assert ordstat.grouped(pd.Series([1, 2, 3, 4]), keys).max().to_dict() == {"a": 1, "b": 4}


def test_uuids_in_pandas_are_keys():
    ids = pa.array([UUID(int=i).bytes for i in (2, 1, 2)], pa.uuid())
    found = ordstat.grouped(
        pd.Series([1, 2, 3]), pd.Series(pd.arrays.ArrowExtensionArray(ids))
    ).max()
    assert list(zip(found.index, found, strict=True)) == [(UUID(int=1), 2), (UUID(int=2), 3)]


def test_what_cannot_be_read_or_sorted_is_refused_in_our_own_words():
    with pytest.raises(TypeError, match=r"DuckDBPyRelation.*pyarrow\.table"):
        ordstat.along(duckdb.sql("select 1 as a"))
    for keys in pa.array([(1, 2, 3)], pa.month_day_nano_interval()), pa.array([[1]]):
        for given in keys, pd.Series(pd.arrays.ArrowExtensionArray(keys)):
            with pytest.raises(TypeError, match="groups must be labels"):
                ordstat.grouped([1], given)
