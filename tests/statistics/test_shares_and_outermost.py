"""Shares on either side of a limit, and the n largest or smallest values."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr

import ordstat
from tests.awkward import seeded


def test_each_name_of_a_share_is_rounded_once():
    found = ordstat.along([1, 2, 3, 3, 3, 4, 5, 6, 7, 8]).agg(["lt:3", "le:3", "gt:7", "ge:3.5"])
    assert found == {"lt:3": 0.2, "le:3": 0.5, "gt:7": 0.1, "ge:3.5": 0.5}


@pytest.mark.parametrize(
    ("values", "name", "share"),
    [
        (np.array([2**53, 2**53 + 1]), f"gt:{2**53}", 0.5),
        (np.array([-1.0, 1e-3]), "ge:1E-3", 0.5),
        (np.array([-3, 4], "i1"), "gt:-1000", 1.0),
        (np.array([-np.inf, 4]), "ge:-inf", 1.0),
        (np.array([0.1, 0.2], "f4"), "gt:0.1", 0.5),
        (np.array([100, 400], "m8[ms]"), "gt:300ms", 0.5),
        (np.array(["2024-03-01T09", "2024-03-01T11"], "M8[h]"), "lt:2024-03-01T10:00", 0.5),
    ],
)
def test_the_limit_in_a_name_is_read_as_the_same_argument_would_be(values, name, share):
    for spans in (ordstat.along(values), ordstat.Index(values)[:]):
        assert spans.agg(name)[name] == share
    assert ordstat.rolling(values, 2).agg(name)[name][-1] == share


def test_a_limit_that_does_not_suit_the_values_is_named():
    with pytest.raises(TypeError, match="'300ms' cannot be compared"):
        ordstat.along([1, 2]).agg("gt:300ms")


@pytest.mark.parametrize("n", [3, 10, 200])
@pytest.mark.parametrize("levels", [2, 50, 10**6])
@pytest.mark.parametrize("shape", [(30, 150), (2, 40_000)])
def test_the_earliest_of_equal_values_comes_first_in_long_buckets(n, levels, shape):
    rng = seeded("outermost", n, levels)
    values = np.where(rng.random(shape) < 0.1, np.nan, rng.integers(0, levels, shape))
    spans = ordstat.along(values)
    for found, keys in ((spans.argsmallest(n), values), (spans.arglargest(n), -values)):
        order = np.argsort(keys, kind="stable")[:, :n]
        wanted = np.full((len(values), n), -1)
        is_present = ~np.isnan(np.take_along_axis(keys, order, 1))
        wanted[:, : order.shape[1]] = np.where(is_present, order, -1)
        np.testing.assert_array_equal(found, wanted.T)


def test_the_layers_are_numbered_from_0_in_every_container():
    values, groups = [5, 1, 4, 2], list("aaab")
    table = ordstat.grouped(pd.Series(values), groups).largest(2)
    assert table.to_dict("list") == {0: [5, 2], 1: [4, None]}
    frame = ordstat.grouped(pl.Series(values), groups).arglargest(2)
    assert frame.to_dict(as_series=False) == {"group": ["a", "b"], "0": [0, 3], "1": [2, None]}
    labelled = ordstat.along(xr.DataArray(values, dims="row")).largest(2)
    assert labelled.to_series().to_dict() == {0: 5, 1: 4}


def test_a_single_span_with_too_few_values_has_gaps():
    assert ordstat.Index([2, 7])[:].largest(3).tolist() == [7, 2, None]
    assert ordstat.MutableIndex([7, 2, 7])[:].arglargest(4).tolist() == [0, 2, 1, -1]
