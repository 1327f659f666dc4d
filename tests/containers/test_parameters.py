"""Parameters that carry labels, or have a frame's shape, go to the right columns and cells."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from ordstat import rolling

FRAME = pd.DataFrame({"a": [1, 2], "b": [40, 50]})


def test_a_series_labelled_by_the_columns_gives_each_its_own():
    found = rolling(FRAME, 2, min_count=1).count_below(FRAME.median()[::-1])
    assert found.to_dict("list") == {"a": [1, 1], "b": [1, 1]}


@pytest.mark.parametrize("kind", [np.array, lambda k: pd.DataFrame(k, columns=["a", "b"])])
def test_parameters_of_the_frames_shape_go_cell_by_cell(kind):
    found = rolling(FRAME, 2, min_count=1).kth(kind([[0, 0], [1, 0]]))
    assert found.to_dict("list") == {"a": [1, 2], "b": [40, 40]}


@pytest.mark.parametrize("store", [np.array, lambda rows: da.from_array(np.array(rows), chunks=1)])
def test_a_data_array_broadcasts_by_name(store):
    values = xr.DataArray(store([[1.0, 2], [3, 4]]), dims=("t", "b"))
    found = rolling(values, 1, axis="t").count_below(values.mean("b"), inclusive=True)
    assert found.values.tolist() == [[1, 0], [1, 0]]
