"""Keys of several dimensions, pools by time, and the options that all buckets have."""

import pickle

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from scipy import ndimage

import ordstat
from tests.api.checks import refusing, same
from tests.awkward import seeded

RNG = seeded("regions")
CUBE, ZONES = RNG.integers(0, 50, (3, 4, 5)).astype(float), RNG.integers(0, 3, (4, 5))
MEDIANS = np.array([ndimage.median(frame, ZONES, range(3)) for frame in CUBE])
GRID = {"lat": [10, 20, 30, 40], "lon": np.arange(5)}
MAP = xr.DataArray(CUBE, {"time": [1, 2, 3], **GRID}, name="tas", attrs={"units": "K"})
REGION = xr.DataArray(ZONES, GRID, name="region")
WINTERS = pd.date_range("2001-12-01", "2003-02-28").to_series()[
    lambda t: t.dt.month.isin([12, 1, 2])
]


def test_regions_take_the_place_of_their_first_axis():
    same(ordstat.grouped(CUBE, ZONES, axis=(1, 2)).median(), MEDIANS)
    same(ordstat.grouped(CUBE.T, ZONES, axis=(1, 0)).median(), MEDIANS.T)
    same(ordstat.grouped(da.from_array(CUBE, 2), ZONES, axis=(1, 2)).median().compute(), MEDIANS)


def test_a_key_of_several_dimensions_lies_along_the_last_axes_by_default():
    same(ordstat.grouped(CUBE, ZONES).median(), MEDIANS)
    same(ordstat.grouped(CUBE[0], ZONES).median(), MEDIANS[0])
    same(ordstat.grouped(MAP, ZONES).median().values, MEDIANS)
    with refusing("no order"):
        ordstat.grouped(MAP.to_dataset(), ZONES)


@pytest.mark.parametrize("prepare", [lambda x: x, lambda x: x.chunk(2), lambda x: x.T])
def test_an_xarray_key_is_matched_by_its_dimensions_and_labels(prepare):
    wanted = xr.DataArray(MEDIANS, {"time": [1, 2, 3], "region": [0, 1, 2]}, name="tas")
    named = prepare(MAP).assign_coords(region=REGION)
    for values, key in ((prepare(MAP), REGION.T[::-1, ::-1]), (named, "region")):
        found = ordstat.grouped(values, key).median().compute()
        xr.testing.assert_identical(found.transpose(*wanted.dims), wanted.assign_attrs(units="K"))


def test_each_cell_can_get_the_answer_of_its_region():
    spans = ordstat.grouped(MAP, REGION.where(REGION > 0), per_row=True)
    wanted = MAP.copy(data=MEDIANS[:, ZONES]).where(REGION > 0)
    xr.testing.assert_identical(spans.median(), wanted)
    assert spans.quantile([0.5, 1]).dims == ("quantile", *MAP.dims)
    xr.testing.assert_equal(spans.count_below(MAP.T) + 1, spans.rank("min"))
    xr.testing.assert_equal(spans.agg(["rank", "median"])["median"], wanted)


def test_weights_and_keys_broadcast_over_the_dimensions_that_they_lack():
    area, north = np.cos(np.deg2rad(MAP.lat)), (MAP.lat > 25).rename("north")
    found = ordstat.grouped(MAP, north, dim=("lat", "lon"), weights=area).mean()
    wanted = MAP.sel(lat=[30, 40]).weighted(area[2:]).mean(["lat", "lon"])
    np.testing.assert_allclose(found.sel(north=True), wanted)
    assert ordstat.grouped(MAP, [north, (MAP.lon > 1).rename("east")]).count().shape == (3, 4)


def test_a_dataset_takes_one_of_its_variables_as_the_regions():
    dataset = xr.Dataset({"tas": MAP, "height": MAP[0].drop_vars("time"), "region": REGION})
    found = ordstat.grouped(dataset, "region").median()
    same(found.tas.values, MEDIANS)
    same(found.height.values, MEDIANS[0])


def test_a_variable_is_repeated_along_the_dimensions_of_the_regions_that_it_lacks():
    dataset = xr.Dataset({"tas": MAP, "width": ("lat", [4.0, 3, 2, 1])})
    spans, wanted = ordstat.grouped(dataset, REGION[:, ::-1]), dataset.groupby(REGION).sum().width
    for found in (spans.sum().width, spans["width"].sum(), spans[["width"]].sum().width):
        xr.testing.assert_equal(found, wanted)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ordstat.grouped(CUBE, ZONES, axis=(2, 1)), r"shape \(5, 4\), not \(4, 5\)"),
        (lambda: ordstat.grouped(CUBE, ZONES, window=3), "a window lies along one axis"),
        (lambda: ordstat.grouped(MAP, REGION, dim=("time", "lat")), "lies along.*choose those"),
        (lambda: ordstat.grouped(MAP, REGION[1:]), "matched to the values along 'lat'"),
        (lambda: ordstat.grouped([1, 2], [0, 0], window="5d"), "needs times"),
        (lambda: ordstat.grouped([1, 2], [0, 0], by=[1, 2]), "by needs a window"),
    ],
)
def test_keys_that_do_not_fit_are_refused(call, words):
    with refusing(words):
        call()


def test_a_pool_by_time_does_not_join_february_to_december():
    times = WINTERS.index
    frame = pl.DataFrame({"t": times.to_numpy(), "day": times.day_of_year, "month": times.month})
    labelled = xr.DataArray(times.month, {"time": times})
    rules = {"window": "5d", "center": True}
    for found in (
        ordstat.grouped(WINTERS.dt.month, times.day_of_year, **rules).max()[59],
        ordstat.grouped(labelled, "time.dayofyear", **rules).max().sel(dayofyear=59),
        ordstat.grouped(labelled.chunk(40), "time.dayofyear", **rules).max().sel(dayofyear=59),
        ordstat.grouped(frame, "day", by="t", **rules).max()["month"][58],
        ordstat.grouped(frame.lazy(), "day", by="t", **rules).max().collect()["month"][58],
        frame.select(ordstat.grouped(pl.col("month"), "day", by="t", **rules).max())[58, 0][
            "month"
        ],
    ):
        assert found == 2
    assert (
        ordstat.grouped(WINTERS.dt.month, times.day_of_year, window=5, center=True).max()[59] == 12
    )


def test_the_rows_of_a_frame_can_each_get_their_answer_in_every_cell():
    frame = pd.DataFrame({"a": [1.0, 8], "b": [3.0, 2], "c": [9.0, 5]}, ["x", "y"])
    across = ordstat.along(frame, 1, per_row=True)
    pd.testing.assert_frame_equal(across.median(), frame * 0 + np.array([[3], [5]]))
    pd.testing.assert_frame_equal(across.count_below(frame) + 1.0, frame.rank(axis=1))
    assert across.agg(["min", "rank"])["b"].to_dict("list") == {"min": [1, 2], "rank": [2, 1]}
    pd.testing.assert_frame_equal(ordstat.along(frame, None, per_row=True).max(), frame * 0 + 9)
    pd.testing.assert_frame_equal(ordstat.along(frame, per_row=True).min(), frame * 0 + frame.min())


def test_a_stream_fills_its_gaps_as_rolling_does_and_a_pickle_remembers_it():
    values, stream, found = [5, 1, None, 2, 7], ordstat.Stream(2, fill_value=-1, dtype=int), []
    for value in values:
        stream = pickle.loads(pickle.dumps(stream))
        stream.push(value)
        found.append([stream.max(), stream.max(), stream.sum()])
    assert found == [[-1] * 3, [5, 5, 6], [-1] * 3, [-1] * 3, [7, 7, 9]]


def test_a_fill_value_keeps_the_integers_of_buckets_and_ranges():
    values = xr.DataArray([2**60 + 1, 5], dims="row")
    bins = ordstat.resample(values, 1, by=[0, 2], empty="keep", fill_value=-1)
    assert bins.max().values.tolist() == [2**60 + 1, -1, 5]
    assert ordstat.ranges(values, [0, 1], [1, 1], fill_value=0).min().values.tolist() == [
        2**60 + 1,
        0,
    ]


@pytest.mark.parametrize("rules", [{"min_count": 3}, {"nan_policy": "propagate"}])
def test_hampel_leaves_a_row_as_it_is_if_its_window_has_no_answer(rules):
    values = [1, 1, 1, 50, np.nan, 1, 1, 50, 1, 1]
    assert ordstat.hampel(values, 3, 0.5).outliers.nonzero()[0].tolist() == [3, 7]
    found = ordstat.hampel(values, 3, 0.5, **rules)
    assert found.outliers.nonzero()[0].tolist() == [7]
    assert (found.cleaned[3], np.isnan(found.median[3])) == (50, True)
