"""A Dataset gives a Dataset of what each variable gives."""

import dask
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from xarray.testing import assert_identical

import ordstat
from tests.adapters.dask.test_lazy_answers import never
from tests.awkward import seeded

RNG, DAYS = seeded("dataset"), pd.date_range("2024-01-29", periods=8)
NUMBERS = xr.Dataset(
    {
        "tas": (("time", "site"), RNG.random((8, 3)), {"units": "K"}),
        "rain": (("site", "time"), RNG.random((3, 8))),
        "flow": ("time", [1, np.nan, 4, 1, 5, 9, 2, 6]),
        "height": ("site", [10, 20, 30]),
    },
    {"time": DAYS, "site": list("abc")},
    {"title": "synthetic"},
)
LABELLED = NUMBERS.assign(
    storm=("time", list("xxyyxxzz")),
    time_bnds=(("time", "bnds"), np.c_[DAYS, DAYS + pd.Timedelta("1D")]),
).assign_coords(time=NUMBERS.time.assign_attrs(bounds="time_bnds"))


def test_windows_equal_xarrays_own():
    expected = NUMBERS.rolling(time=3, center=True, min_periods=2).median()
    found = ordstat.rolling(NUMBERS, 3, dim="time", center=True, min_count=2).median()
    assert_identical(found, expected)


@pytest.mark.parametrize("chunks", [None, {"time": 3, "site": 2}])
@pytest.mark.parametrize(
    "call",
    [
        lambda x: ordstat.rolling(x, "3d", step=2).quantile([0.1, 0.9]),
        lambda x: ordstat.rolling(x, (2, -1), dim="time").count_below(x),
        lambda x: ordstat.hampel(x, 3, 1, dim="time").outliers,
        lambda x: ordstat.resample(x, "1mo").argmax(),
        lambda x: ordstat.grouped(x, "time.month").rank(),
        lambda x: ordstat.grouped(x, ["time.month", "time.is_month_end"]).median(),
        lambda x: ordstat.along(x, "time").mad(),
    ],
)
def test_each_variable_gets_the_answers_that_it_gets_alone(call, chunks):
    with dask.config.set(scheduler=never):
        found = call(NUMBERS.chunk(chunks) if chunks else NUMBERS)
    assert bool(found.tas.chunks) == bool(chunks)
    assert found.attrs == NUMBERS.attrs
    assert_identical(found.height.drop_vars(["quantile"], errors="ignore"), NUMBERS.height)
    for name in ("tas", "rain", "flow"):
        assert_identical(found[name].compute(), call(NUMBERS[name]))


def test_keys_text_and_bounds_follow_their_rows_and_are_not_summarised():
    found = ordstat.rolling(LABELLED, 2, groups="storm", step=3).max()
    assert_identical(
        found[["storm", "time_bnds"]], LABELLED[["storm", "time_bnds"]].isel(time=[0, 3, 6])
    )
    found = ordstat.grouped(LABELLED, "storm").max()
    assert list(found) == ["tas", "rain", "flow", "height"]
    assert found.flow.to_series().to_dict() == {"x": 9, "y": 4, "z": 6}
    assert_identical(
        ordstat.grouped(NUMBERS, list("xxyyxxzz"), dim="time").max().rename(group="storm"), found
    )


def test_several_dimensions_are_those_that_each_variable_has():
    assert_identical(ordstat.along(NUMBERS, None).max(), NUMBERS.max(keep_attrs=True))
    found = ordstat.along(NUMBERS, ("site", "time")).count()
    assert {name: int(each) for name, each in found.items()} == {
        "tas": 24, "rain": 24, "flow": 7, "height": 3
    }  # fmt: skip


def test_agg_has_a_variable_for_each_variable_and_name():
    found = ordstat.resample(NUMBERS[["flow", "tas"]], "1mo").agg(["count", "max"])
    assert list(found) == ["flow_count", "flow_max", "tas_count", "tas_max"]
    assert found.flow_max.values.tolist() == [4, 9]


def test_variables_are_picked_as_columns_are():
    months = ordstat.resample(LABELLED, "1mo", weights="flow")
    assert months.labels.astype(str).tolist()[1].startswith("2024-02-01")
    assert_identical(months["tas"].median(), months.median().tas)
    assert_identical(months[["rain", "tas"]].median(), months.median()[["rain", "tas"]])
    with pytest.raises(KeyError, match="'snow' is not one of the variables"):
        months["snow"]


@pytest.mark.parametrize("where", [{}, {"axis": 0}])
def test_a_dimension_has_to_be_named_unless_there_is_one(where):
    with pytest.raises(ValueError, match=r"have no order.*`dim`"):
        ordstat.rolling(NUMBERS, 2, **where)
    found = ordstat.rolling(NUMBERS[["flow"]], 2, **where).max()
    assert_identical(found.flow, ordstat.rolling(NUMBERS.flow, 2).max())


def test_integers_that_are_objects_beside_their_gaps_are_still_values():
    once = xr.Dataset({"b": ("time", np.array([np.nan, 4, 3, 3], object))})
    assert ordstat.rolling(once, 2).max().b.values[2:].tolist() == [4, 3]
    with pytest.raises(TypeError, match=r"(?s)not object.*in the variable 'b'"):
        ordstat.along(once.chunk(2)).max()


def test_weights_and_limits_are_never_laid_along_another_dimension():
    square, by_site = NUMBERS.isel(time=slice(3)), xr.DataArray([1, 1, 9], dims="site")
    found = ordstat.along(square, ["time", "site"], weights=by_site).median()
    assert (found.flow, found.height) == (2.5, 30)
    with pytest.raises(ValueError, match=r"value lies along.*'flow' only along"):
        ordstat.rolling(square, 2, dim="time").count_below(by_site)


def test_what_stands_in_the_way_is_named_and_can_be_left_out():
    odd = xr.Dataset({"wave": NUMBERS.flow * 1j, "flow": NUMBERS.flow, "flow_max": 1})
    whole = ordstat.along(odd, "time")
    assert whole["flow"].max() == 9
    with pytest.raises(TypeError, match="in the variable 'wave'"):
        whole.max()
    with pytest.raises(ValueError, match=r"none of the variables \['flow_max'\]"):
        whole["flow_max"]
    with pytest.raises(ValueError, match="two variables would be named 'flow_max'"):
        whole[["flow", "flow_max"]].agg("max")


def test_the_bounds_of_a_climatology_pass_through():
    bounds = np.array([["1990-01", "2020-02"], ["1990-02", "2020-03"]], "M8[ns]")
    normals = xr.Dataset(
        {"tas": ("time", [1.0, 2.0]), "span": (("time", "nv"), bounds)},
        {"time": ("time", bounds[:, 0], {"climatology": "span"})},
    )
    assert ordstat.rolling(normals, 2, dim="time").max().span.identical(normals.span)
    assert set(ordstat.along(normals, "time").max()) == {"tas"}


def test_a_key_does_not_take_the_place_of_a_variable_of_its_name():
    with pytest.raises(ValueError, match="both named 'flow'"):
        ordstat.grouped(NUMBERS, NUMBERS.flow > 2).median()


@pytest.mark.parametrize("make", [pd.Series, xr.Dataset])
def test_limits_go_to_the_variables_that_they_name(make):
    whole = ordstat.along(NUMBERS[["tas", "rain"]], None)
    found = whole.count_below(make({"rain": 0, "tas": 1}))
    assert (found.tas.item(), found.rain.item()) == (24, 0)
    with pytest.raises(ValueError, match="nothing for the variable 'rain'"):
        whole.count_below(make({"tas": 1}))


def test_answers_keep_only_the_attributes_that_are_true_of_them():
    heat = NUMBERS.tas.assign_attrs(valid_range=[250, 320])
    assert ordstat.along(heat, "time").median().attrs == heat.attrs
    assert ordstat.along(heat, "time").iqr().attrs == {"units": "K"}
    assert ordstat.hampel(heat, 3, dim="time").outliers.attrs == {}


def test_a_part_of_zoned_times_is_the_local_one():
    flow = NUMBERS.flow.assign_coords(time=DAYS.tz_localize("UTC").tz_convert("Europe/Oslo"))
    found = ordstat.grouped(flow, "time.hour").count()
    assert (found.hour.values.tolist(), found.values.tolist()) == ([1], [7])
