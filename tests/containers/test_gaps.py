"""A span without an answer never gets something that passes for a value."""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from astropy import units
from astropy.nddata import CCDData

import ordstat
from tests.api.checks import refusing, same

VALUES = [5.0, np.nan, np.nan, 7.0]
MASKED = np.ma.masked_equal([3, 1, 4, 1, 0, 9], 0)


@pytest.mark.parametrize("make", [pd.Series, pl.Series, pa.array])
@pytest.mark.parametrize(
    ("ask", "wanted"),
    [
        (lambda x: ordstat.rolling(x, 1).argmax(), [0, None, None, 3]),
        (lambda x: ordstat.rolling(x, 1).agg(["at:p50"])["at:p50"], [0, None, None, 3]),
        (lambda x: ordstat.grouped(x, [0, 1, None, 0], per_row=True).argmin(), [0, None, None, 0]),
        (lambda x: ordstat.ranges(x, [0, 1], [4, 3]).argkth(-1), [3, None]),
        (lambda x: ordstat.Index(x).ranges([0, 1], [4, 3]).argquantile(0.5), [0, None]),
    ],
)
def test_a_position_that_does_not_exist_is_null(make, ask, wanted):
    found = ask(make(VALUES))
    assert pa.array(found).to_pylist() == wanted


def test_gathering_by_positions_gives_null_in_the_gaps():
    frame, v = pl.DataFrame({"v": [5.0, 1.0, 7.0]}), pl.col("v")
    highest = v.gather(ordstat.rolling(v, 2).argmax())
    assert frame.lazy().select(highest).collect()["v"].to_list() == [None, 5, 7]
    assert frame.select(ordstat.along(v, min_count=4).argmax()).item() is None


def test_positions_of_buckets_are_null_in_frames_lazy_or_not():
    frame = pd.DataFrame({"g": [0, 1, 1, 0], "v": VALUES})
    lazy = ordstat.grouped(dd.from_pandas(frame, 2), "g")["v"].argmax()
    assert lazy.dtype == "Int64"
    for found in ordstat.grouped(frame, "g")["v"].argmax(), lazy.compute(scheduler="sync"):
        assert found.tolist() == [3, pd.NA]
    assert ordstat.along(frame[1:3]).argmax().tolist() == [0, pd.NA]


def test_positions_without_gaps_are_plain_and_numpy_and_xarray_keep_minus_one():
    assert ordstat.expanding(pd.Series(VALUES)).argmax().dtype == np.int64
    assert ordstat.rolling(xr.DataArray(VALUES), 1).argmax().values.tolist() == [0, -1, -1, 3]


@pytest.mark.parametrize("prepare", [lambda x: x, lambda x: x.chunk(2)])
class TestIntegersInXarray:
    @pytest.mark.parametrize("highest", [True, 7, 2**53, 2**62])
    def test_they_are_floats_beside_gaps_where_that_is_exact(self, prepare, highest):
        array = prepare(xr.DataArray([type(highest)(0), highest, highest]))
        found = ordstat.rolling(array, 2).max()
        assert found.dtype == np.float64
        same(found.clip(min=0).values, np.array([np.nan, highest, highest]))

    def test_they_are_refused_where_it_is_not(self, prepare):
        array = prepare(xr.DataArray([1, 2**53 + 1, 3]))
        with refusing(str(2**53 + 1), "fill_value"):
            ordstat.rolling(array, 2).max().compute()
        for options in {"fill_value": 1}, {"min_count": 1}, {"edges": "nearest"}:
            found = ordstat.rolling(array, 2, **options).max()
            assert found.values.tolist() == [1, 2**53 + 1, 2**53 + 1]


@pytest.mark.parametrize(
    "ask",
    [
        lambda x: ordstat.rolling(x, 1).max(),
        lambda x: ordstat.resample(x, 1).min(),
        lambda x: ordstat.grouped(x, range(6), per_row=True).kth(0),
        lambda x: ordstat.along(x[:, None], axis=1).agg(["max"])["max"],
        lambda x: ordstat.rolling(x / 1, 1).count_below(5),
    ],
)
def test_gaps_from_the_data_survive_indexing_on_dask(ask):
    wanted = ask(MASKED)[[0, 4]].tolist()
    assert wanted[1] is None
    told = da.from_array(MASKED, 2, asarray=False)
    assert ask(told)[[0, 4]].compute(scheduler="sync").tolist() == wanted


def test_they_do_so_even_if_dask_was_not_told_of_the_masks():
    parts = [da.from_delayed(dask.delayed(MASKED[i : i + 2]), (2,), int) for i in (0, 2, 4)]
    found = ordstat.rolling(da.concatenate(parts), 1).max()[[0, 4]]
    assert found.compute(scheduler="sync").tolist() == [3, None]


@pytest.mark.parametrize("chunks", [12, 13, 200])
@pytest.mark.parametrize("k", [1, 28])
def test_the_type_of_lazy_answers_does_not_depend_on_their_chunks(chunks, k):
    found = ordstat.grouped(da.arange(200, chunks=chunks), np.arange(200) % 7).kth(k)
    assert type(found._meta) is type(found.compute(scheduler="sync")) is np.ma.MaskedArray


def test_integers_that_can_have_no_gap_get_no_mask_on_dask():
    found = ordstat.rolling(da.arange(6, chunks=2), 2, min_count=1).max()
    assert type(found.compute(scheduler="sync")) is np.ndarray


def test_images_keep_their_masks_and_are_compared_in_one_unit():
    images = [
        CCDData([[1.0, 1.0]], unit="km"),
        CCDData([[9e9, 3000.0]], unit="m", mask=[[True, False]]),
    ]
    assert ordstat.along(images, axis=0).max().tolist() == [[1, 3]]
    assert ordstat.along(images[1], axis=None).count_below(4 * units.km) == 1


@pytest.mark.parametrize(
    ("dtype", "fill", "wanted"), [("u4", -1, "i8"), ("i1", 1000, "i2"), ("u1", 256, "u2")]
)
def test_integers_widen_for_a_fill_value_that_they_cannot_hold(dtype, fill, wanted):
    found = ordstat.rolling(np.array([1, 2], dtype), 2, fill_value=fill).max()
    assert (found.tolist(), found.dtype) == ([fill, 2], wanted)


def test_pandas_missing_value_as_a_fill_value_keeps_the_digits_of_integers():
    found = ordstat.rolling(pd.Series([2**60 + 1, 2], dtype="Int64"), 2, fill_value=pd.NA).sum()
    assert (found.dtype, found.tolist()) == ("Int64", [pd.NA, 2**60 + 3])
