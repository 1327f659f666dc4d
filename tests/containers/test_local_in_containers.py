"""`local` gives each container back, with the answers that its plain array gets."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pint
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from astropy.nddata import CCDData
from numpy.testing import assert_array_equal

import ordstat
from tests.api.checks import refusing
from tests.awkward import seeded

CUBE = seeded("sst").normal(15, 5, (2, 6, 8)).round(1)
CUBE[:, 2, 3:5] = np.nan
COORDINATES = {"time": [0, 1], "lat": np.arange(6) * 10, "lon": np.arange(8) * 45}
SST = xr.DataArray(CUBE, COORDINATES, name="sst", attrs={"units": "degC"})
FRAME = pd.DataFrame(CUBE[0], list("uvwxyz"), list("abcdefgh"))
SIZE = {"lon": 5, "lat": 3}


@pytest.mark.parametrize("chunks", [None, 1, {"lat": 4, "lon": 3}])
def test_xarray_takes_sizes_and_edges_by_dimension(chunks):
    values = SST if chunks is None else SST.chunk(chunks)
    found = ordstat.local(values, SIZE, edges={"lon": "wrap"}).median()
    wanted = ordstat.local(CUBE, (1, 3, 5), edges=("shrink", "shrink", "wrap")).median()
    assert (found.chunks is None) == (chunks is None)
    xr.testing.assert_identical(found.compute(), SST.copy(data=wanted))


@pytest.mark.parametrize("chunks", [None, 2])
def test_whole_windows_keep_their_own_labels(chunks):
    values = SST if chunks is None else SST.chunk(chunks)
    windows, plain = (
        ordstat.local(values, SIZE, edges="valid"),
        ordstat.local(CUBE, (1, 3, 5), edges="valid"),
    )
    inner = SST[:, 1:-1, 2:-2]
    found = windows.quantile([0.1, 0.9])
    assert found.dims == ("quantile", *SST.dims)
    xr.testing.assert_identical(
        found[1].drop_vars("quantile").compute(), inner.copy(data=plain.quantile(0.9))
    )
    assert_array_equal(windows.agg(["at:max"])["at:max"], plain.argmax())
    limits = SST.isel(time=0, lon=slice(None, None, -1)).T.fillna(0)
    assert_array_equal(windows.count_below(limits), plain.count_below(inner[0].fillna(0).values))


def test_a_footprint_with_dimensions_is_matched_by_their_names():
    marks = np.array([[1, 0, 0], [1, 1, 0]], bool)
    wanted = ordstat.local(CUBE, footprint=marks.T, axis=(1, 2)).max()
    footprint = xr.DataArray(marks, dims=("lon", "lat"))
    assert_array_equal(ordstat.local(SST, footprint=footprint).max(), wanted)
    assert_array_equal(ordstat.local(SST, footprint=footprint, dim=("lat", "lon")).max(), wanted)
    assert_array_equal(ordstat.local(SST, footprint=marks, dim=("lon", "lat")).max(), wanted)


def test_each_variable_of_a_dataset_is_filtered_along_the_dimensions_that_it_has():
    names = xr.DataArray(list("abcdefgh"), dims="lon")
    ocean = xr.Dataset({"sst": SST, "turned": SST.T, "zonal": SST[0, :, 0], "names": names})
    ocean["depth"] = "time", [3, 4]
    found = ordstat.local(ocean, SIZE, edges={"lon": "valid"}).median()
    wanted = ordstat.local(SST, SIZE, edges={"lon": "valid"}).median()
    assert_array_equal(found.sst, wanted)
    assert_array_equal(found.turned, wanted.T)
    assert_array_equal(found.zonal, ordstat.local(CUBE[0, :, 0], 3).median())
    assert (found.names.values.tolist(), found.depth.values.tolist()) == (list("cdef"), [3, 4])
    assert_array_equal(ordstat.local(ocean, 3)["turned"].min(), ordstat.local(CUBE.T, 3).min())


def test_a_dataset_needs_names_for_what_differs_among_its_dimensions():
    ocean = xr.Dataset({"sst": SST, "zonal": SST[0, :, 0]})
    with refusing("no order"):
        ordstat.local(ocean, (1, 3, 3))
    with refusing("footprint lies along", "zonal"):
        ordstat.local(ocean, footprint=np.eye(3), dim=("lat", "lon")).max()


def test_a_frame_is_an_array_of_rows_by_columns():
    plain = ordstat.local(CUBE[0], 3)
    pd.testing.assert_frame_equal(
        ordstat.local(FRAME, 3).median(), pd.DataFrame(plain.median(), FRAME.index, FRAME.columns)
    )
    for frame in FRAME, pl.from_pandas(FRAME), pa.Table.from_pandas(FRAME, preserve_index=False):
        found = ordstat.local(frame, 3).argmin()
        assert type(found) is type(frame)
        assert_array_equal(np.array([found[name] for name in FRAME]).T, plain.argmin())


def test_a_frame_keeps_the_labels_of_whole_windows_and_matches_limits_by_them():
    windows, inner = ordstat.local(FRAME, 3, edges="valid"), FRAME.iloc[1:-1, 1:-1].fillna(0)
    found = windows.count_below(FRAME.fillna(0).iloc[::-1, ::-1])
    wanted = ordstat.local(CUBE[0], 3, edges="valid").count_below(inner.to_numpy())
    pd.testing.assert_frame_equal(found, pd.DataFrame(wanted, inner.index, inner.columns))
    assert_array_equal(windows.agg(["min", "max"])["b", "max"], windows.max()["b"])


def test_columns_can_be_picked_only_if_no_window_crosses_them():
    down = ordstat.local(FRAME, 3, axis=0)
    pd.testing.assert_frame_equal(down[["c", "a"]].max(), down.max()[["c", "a"]])
    pd.testing.assert_series_equal(down["c"].max(), down.max()["c"])
    with refusing("across columns", "of the answers"):
        ordstat.local(FRAME, 3)["c"]
    with refusing("unclear"):
        ordstat.local(FRAME, 3, axis=-1)


def test_a_dataset_copies_its_footprint():
    footprint = np.eye(3, dtype=bool)
    windows = ordstat.local(SST.to_dataset(), footprint=footprint, dim=("lat", "lon"))
    wanted, footprint[0] = windows.max(), True
    xr.testing.assert_identical(windows.max(), wanted)


def test_a_series_keeps_its_labels():
    found = ordstat.local(FRAME["a"], footprint=[1, 0, 1], edges="valid").max()
    wanted = np.maximum(CUBE[0, :-2, 0], CUBE[0, 2:, 0])
    pd.testing.assert_series_equal(found, pd.Series(wanted, list("vwxy"), name="a"))


def test_units_and_the_mask_of_an_image_count():
    lengths = pint.UnitRegistry().Quantity(CUBE[0], "m")
    found = ordstat.local(lengths, 3).median()
    assert found.units == lengths.units
    assert_array_equal(found.magnitude, ordstat.local(CUBE[0], 3).median())
    image = CCDData(np.nan_to_num(CUBE[0], nan=999), mask=np.isnan(CUBE[0]), unit="adu")
    assert_array_equal(ordstat.local(image, 3).max(), ordstat.local(CUBE[0], 3).max())


@pytest.mark.parametrize(
    ("lazy", "way_out"),
    [
        (pl.col("a"), "collect"),
        (pl.from_pandas(FRAME).lazy(), "collect"),
        (dd.from_pandas(FRAME, 2), "to_dask_array"),
    ],
    ids=["expression", "lazy frame", "Dask frame"],
)
def test_lazy_frames_are_refused_with_a_way_out(lazy, way_out):
    with pytest.raises(TypeError, match=way_out):
        ordstat.local(lazy, 3)


def test_a_task_reads_only_the_chunks_around_its_own():
    def blank(block_id=None):
        read.append(block_id)
        return np.zeros((4, 4))

    read = []
    lazy = da.map_blocks(blank, chunks=((4,) * 6,) * 2, meta=np.empty((0, 0)))
    found = ordstat.local(lazy, 3, edges=("wrap", "shrink")).median()
    found.blocks[0, 0].compute(scheduler="sync")
    assert sorted(read) == [(row, column) for row in (0, 1, 5) for column in (0, 1)]
