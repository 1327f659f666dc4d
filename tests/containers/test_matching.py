"""Arguments that have labels are matched by them, in every call and container."""

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr

import ordstat
from tests.api.checks import refusing, same
from tests.awkward import seeded

RNG = seeded("matching")
FRAME = pd.DataFrame(
    {
        "t": pd.to_datetime(RNG.permutation(12), unit="h"),
        "g": list("abc") * 4,
        "h": [0, 1] * 6,
        "v": RNG.permutation(12) * 1.0,
        "w": RNG.integers(1, 9, 12),
    }
)
SORTED = FRAME.sort_values("t")
LIMITS = pd.Series({"c": 3.0, "a": 9.0, "b": 6.0})
BELOW = [int((FRAME.v[FRAME.g == g] < LIMITS[g]).sum()) for g in "abc"]
CUBE = xr.DataArray(
    RNG.permutation(12).reshape(4, 3) * 1.0,
    {"time": pd.date_range("2024-01-01", periods=4), "site": list("abc")},
    name="v",
)


def pushed(values, keys):
    stream = ordstat.Stream("100h", late="drop")
    stream.extend(values, at=keys.t)
    return stream.count()


BY_ROW = [
    lambda v, keys: ordstat.grouped(v, keys.g).median(),
    lambda v, keys: ordstat.grouped(v, (keys.g, keys.h.to_xarray())).max(),
    lambda v, keys: ordstat.grouped(v.to_frame(), keys.g, weights=keys.w).mean(),
    lambda v, keys: ordstat.grouped(v, keys.g, per_row=True).count_below(keys.w),
    lambda v, keys: ordstat.rolling(v, "3h", by=keys.t, groups=keys.h).max(),
    lambda v, keys: ordstat.rolling(v, 3).count_below(keys.w),
    lambda v, keys: ordstat.rolling(v, 3, step=2).kth(keys.h),
    lambda v, keys: ordstat.rolling(v.to_frame(), 3).count_below(
        keys[["w"]].set_axis(["v"], axis=1)
    ),
    lambda v, keys: ordstat.expanding(v, weights=keys.w).quantile(keys.w / 10, per_span=True),
    lambda v, keys: ordstat.resample(v, "4h", by=keys.t).median(),
    lambda v, keys: ordstat.along(v, weights=keys.w).mean(),
    lambda v, keys: ordstat.along(pd.concat([v, -v], axis=1), axis=1).count_below(keys.w),
    lambda v, keys: ordstat.ranges(v, [0, 3], [5, 9], weights=keys.w).mean(),
    lambda v, keys: ordstat.hampel(v, 3, groups=keys.g).median,
    lambda v, keys: (
        ordstat.Index(v, by=keys.t, groups=keys.g).between(None, None, groups="a").max()
    ),
    lambda v, keys: ordstat.grouped(v.to_xarray(), keys.g).max(),
    pushed,
]


@pytest.mark.parametrize("call", BY_ROW)
@pytest.mark.parametrize("rows", [slice(None), slice(2, None)], ids=["all", "filtered"])
def test_a_series_is_matched_to_the_rows_by_label(call, rows):
    values = SORTED.v.iloc[rows]
    found, wanted = call(values, FRAME), call(values, SORTED.iloc[rows])
    assert found.equals(wanted) if hasattr(found, "equals") else found == wanted


def test_sorted_values_keep_their_own_groups():
    assert ordstat.grouped(SORTED.v, FRAME.g).median().equals(FRAME.groupby("g").v.median())


def test_equal_indexes_need_no_look_up_even_if_labels_repeat_or_types_differ():
    repeating = FRAME.set_axis([0, 0, 1] * 4)
    wanted = FRAME.groupby("g").v.max()
    assert ordstat.grouped(repeating.v, repeating.g.copy()).max().equals(wanted)
    assert (
        ordstat.grouped(FRAME.v, FRAME.g.set_axis(FRAME.index.astype("Int64"))).max().equals(wanted)
    )
    timed = FRAME.set_index("t").tz_localize("Europe/Oslo")
    assert ordstat.grouped(timed.v, timed.g.tz_convert("UTC")).max().equals(wanted)


def test_levels_are_matched_by_their_names():
    limits = FRAME.groupby(["h", "g"]).v.max()
    assert ordstat.grouped(FRAME, ["g", "h"])["v"].count_below(limits).tolist() == [1] * 6


@pytest.mark.parametrize(
    ("values", "groups", "cause"),
    [
        (FRAME.v, FRAME.g[1:], "lacks the label 0"),
        (FRAME.set_index("t").v, FRAME.g, "lacks the label"),
        (FRAME.v, pd.concat([FRAME.g, FRAME.g[:1]]), "0 repeats in groups"),
        (FRAME.v.set_axis([0, 1] * 6), FRAME.g, "0 repeats in the values"),
    ],
)
def test_labels_that_are_missing_or_repeat_are_refused(values, groups, cause):
    with refusing("groups", cause, r"\.to_numpy\(\)"):
        ordstat.grouped(values, groups)


def test_bare_values_or_keys_are_matched_by_position():
    wanted = ordstat.grouped(SORTED.v.to_numpy(), FRAME.g.to_numpy()).max()
    same(ordstat.grouped(SORTED.v.to_numpy(), FRAME.g).max(), wanted)
    same(ordstat.grouped(SORTED.v, FRAME.g.to_numpy()).max().to_numpy(), wanted)
    same(ordstat.grouped(CUBE, pd.Series(list("xxyy")), dim="time").count().values[:, 0], [2, 2])


@pytest.mark.parametrize(
    "ask",
    [
        lambda limits: ordstat.grouped(FRAME.v, FRAME.g).count_below(limits),
        lambda limits: ordstat.grouped(FRAME[["g", "v"]], "g").count_below(limits).v,
        lambda limits: ordstat.grouped(FRAME[["g", "v"]], "g").count_below(limits.to_frame("v")).v,
        lambda limits: ordstat.grouped(FRAME.v.to_numpy(), list(FRAME.g)).count_below(limits),
        lambda limits: ordstat.grouped(FRAME[["v", "v"]].to_numpy(), FRAME.g, axis=0).count_below(
            limits
        )[:, 1],
        lambda limits: ordstat.grouped(pl.from_pandas(FRAME), "g")["v"].count_below(limits)["v"],
        lambda limits: (
            ordstat.grouped(pl.from_pandas(FRAME).lazy(), "g")["v"]
            .count_below(limits)
            .collect()["v"]
        ),
        lambda limits: ordstat.grouped(FRAME.to_xarray(), "g")["v"].count_below(limits),
        lambda limits: ordstat.grouped(FRAME.to_xarray().v.chunk(5), FRAME.g).count_below(
            limits.rename_axis("g").to_xarray()
        ),
    ],
)
def test_a_limit_for_each_group_is_matched_to_the_groups(ask):
    assert np.asarray(ask(LIMITS)).tolist() == BELOW
    with refusing("value", "lacks the label 'a'"):
        ask(LIMITS.rename({"a": "z"}))


def test_a_q_or_k_for_each_bucket_is_matched_to_the_buckets():
    groups, by_group = ordstat.grouped(FRAME.v, FRAME.g), FRAME.groupby("g").v
    wanted = [by_group.max()["a"], by_group.min()["b"], by_group.min()["c"]]
    assert groups.quantile(pd.Series({"c": 0, "b": 0, "a": 1}), per_span=True).tolist() == wanted
    assert groups.kth(pd.Series({"c": 0, "b": 0, "a": -1, "unused": 0})).tolist() == wanted
    bins = ordstat.resample(FRAME.v, "4h", by=FRAME.t)
    assert bins.count_below(bins.max()[::-1]).tolist() == [3, 3, 3]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.from_pandas, pa.table])
def test_a_frame_of_limits_is_matched_by_its_key_columns(make):
    groups = ordstat.grouped(make(FRAME[["g", "v"]]), "g")
    limits = LIMITS.rename_axis("g").reset_index(name="v")
    assert np.asarray(groups.count_below(make(limits))["v"]).tolist() == BELOW
    with refusing("value", "0 rows for the keys", "'c'"):
        groups.count_below(make(limits[1:].reset_index(drop=True)))


def test_a_series_by_column_is_matched_to_the_columns():
    frame = pd.DataFrame({"a": [1.0, 2], "b": [3.0, 4], "c": [5.0, 6]})
    weights = pd.Series({"c": 5, "b": 0, "a": 1, "unused": 9})
    assert ordstat.along(frame, axis=1, weights=weights).median().tolist() == [5, 6]
    assert ordstat.along(frame).count_below(frame.max()[::-1]).tolist() == [1, 1, 1]
    with refusing("weights", "lacks the label 'a'"):
        ordstat.along(frame, axis=1, weights=weights.drop("a")).median()
    with refusing("value", "lacks the label 'a'"):
        ordstat.along(frame).count_below(weights.drop("a"))


def test_on_a_square_frame_a_series_goes_with_the_axis_that_it_came_from():
    square = pd.DataFrame([[1.0, 5], [3, 2]], list("ab"), list("ab"))
    windows = ordstat.expanding(square)
    assert windows.count_below(square.max()).to_numpy().tolist() == [[1, 0], [1, 1]]
    assert windows.count_below(square["a"]).to_numpy().tolist() == [[0, 0], [1, 1]]
    with refusing("both the columns and the values"):
        windows.count_below(pd.Series({"a": 1, "b": 2}))


@pytest.mark.parametrize("labelled", [pd.Series, lambda x: pd.Series(x).to_xarray()])
@pytest.mark.parametrize("values", [np.arange(10), pd.Series(range(10)), xr.DataArray(range(10))])
def test_bounds_are_matched_to_one_another_and_parameters_to_them(labelled, values):
    starts, stops = labelled({"x": 0, "y": 5}), labelled({"y": 9, "x": 3})
    index = ordstat.Index(values, by=np.arange(10))
    for spans in (
        ordstat.ranges(values, starts, stops),
        ordstat.MutableIndex(values).ranges(starts, stops),
        index.ranges(starts, stops),
        index.between(starts, stops),
    ):
        assert np.asarray(spans.max()).tolist() == [2, 8]
        assert np.asarray(spans.kth(labelled({"y": 0, "x": -1}))).tolist() == [2, 5]
    with refusing("stops", "starts", "lacks the label 'x'"):
        index.ranges(starts, labelled({"y": 9, "z": 3}))


def test_the_groups_of_intervals_and_the_values_of_edits_are_matched_too():
    index = ordstat.Index([1, 2, 3, 4], by=[0, 1, 0, 1], groups=list("aabb"))
    found = index.between(pd.Series({"x": 0, "y": 1}), 2, groups=pd.Series({"y": "b", "x": "a"}))
    assert found.min().tolist() == [1, 4]
    slots = ordstat.MutableIndex([0, 0])
    slots[pd.Series({"x": 0, "y": 1})] = pd.Series({"y": 8, "x": 7})
    assert (slots[0], slots[1]) == (7, 8)


def test_bounds_of_xarray_broadcast_by_their_dimensions():
    starts = xr.DataArray([[0, 1], [2, 3]], dims=("a", "b"))
    found = ordstat.ranges(xr.DataArray(range(9)), starts, (starts + 2).T).max()
    assert found.equals(starts + 1)


@pytest.mark.parametrize("prepare", [lambda x: x, xr.DataArray.chunk, xr.DataArray.to_dataset])
@pytest.mark.parametrize(
    "call",
    [
        lambda x, turn: ordstat.along(x, "site", weights=turn(CUBE[0] + 1)).mean(),
        lambda x, turn: ordstat.along(x, "time", weights=turn(CUBE + 1).T).mean(),
        lambda x, turn: ordstat.along(x, "site", weights=turn(CUBE[0] + 1).to_series()).mean(),
        lambda x, turn: ordstat.along(x, "time").count_below(turn(CUBE[0])),
        lambda x, turn: ordstat.rolling(x, 2, dim="time").count_below(turn(CUBE)),
        lambda x, turn: ordstat.grouped(x, turn(CUBE.time.dt.day > 1)).max(),
        lambda x, turn: ordstat.resample(x, "2d").count_below(
            turn(ordstat.resample(CUBE, "2d").median())
        ),
    ],
)
def test_a_data_array_is_matched_along_each_dimension(prepare, call):
    def reversed_(array):
        return array.isel(dict.fromkeys(array.dims, slice(None, None, -1)))

    assert call(prepare(CUBE), reversed_).identical(call(prepare(CUBE), lambda array: array))


def test_coordinates_that_are_missing_are_refused():
    with refusing("weights", "along 'site'", "lacks the label 'a'", "to_numpy"):
        ordstat.along(CUBE, "site", weights=CUBE[0].assign_coords(site=list("zbc")))


@pytest.mark.parametrize("prepare", [lambda x: x, xr.DataArray.chunk])
def test_a_parameter_keeps_a_dimension_of_its_own_and_its_coordinates(prepare):
    limits = xr.DataArray(
        [2.0, 5, 8], {"level": ["low", "mid", "high"], "code": ("level", [1, 2, 3])}, "level"
    )
    for given in limits, limits + CUBE[0].drop_vars("time"), CUBE:
        found = ordstat.along(prepare(CUBE), dim="time").count_below(given)
        wanted = (CUBE.rename(time="row") < given).sum("row")
        assert found.dims[-1] == "site"
        xr.testing.assert_equal(found.compute(), wanted.transpose(*found.dims))
    assert ordstat.rolling(CUBE, 1, dim="time").count_below(limits).dims == ("level", *CUBE.dims)


ROWS = pd.DataFrame({"g": [1, 1, 1, 2, 2, 2], "v": [1.0, 2, 3, 10, 20, 30]})
HOURS = pd.Series([1.0, 2, 3, 4], pd.date_range("2024", periods=4, freq="12h", name="time"))
KEYED = pl.DataFrame({"g": ["b", "a"], "v": [1.0, 3], "limit": [2.0, 5]})


@pytest.mark.parametrize(
    "ask",
    [
        lambda: ordstat.grouped(ROWS, "g")["v"].count_below(ROWS.groupby("g").v.transform("max")),
        lambda: ordstat.grouped(ROWS, "g").count_below(ROWS[["v"]]),
        lambda: ordstat.resample(HOURS, "1d").count_below(HOURS),
        lambda: ordstat.resample(xr.DataArray(HOURS), "1d").count_below(xr.DataArray(HOURS)),
        lambda: ordstat.grouped(KEYED, "g")["v"].count_below(pl.col("limit")),
        lambda: ordstat.grouped(KEYED.lazy(), "g")["v"].count_below(pl.col("limit")).collect(),
        lambda: KEYED.select(ordstat.grouped(pl.col("v"), "g").count_below(pl.col("limit"))),
    ],
)
def test_a_limit_for_each_row_is_not_taken_for_one_for_each_bucket(ask):
    with refusing("an entry for each row"):
        ask()


def test_a_frame_of_limits_needs_the_keys_of_the_buckets_and_serves_a_picked_column():
    limits = KEYED.select("g", v="limit")
    groups = ordstat.grouped(KEYED, "g")
    assert groups["v"].count_below(limits)["v"].to_list() == [1, 1]
    assert ordstat.grouped(KEYED["v"], KEYED["g"]).count_below(limits)["v"].to_list() == [1, 1]
    with refusing("lacks 'g'"):
        groups[["v"]].count_below(limits.rename({"g": "site"}))


def test_levels_are_matched_by_name_even_if_only_some_have_one():
    index = pd.MultiIndex.from_product([[0, 1], [0, 1]], names=["a", "b"])
    values = pd.Series([1.0, 2, 3, 4], index)
    limits = (values + 0.5).swaplevel().rename_axis(["b", None])
    assert ordstat.rolling(values, 1).count_below(limits).tolist() == [1, 1, 1, 1]


@pytest.mark.filterwarnings("error")
def test_dates_are_matched_to_the_buckets_that_they_made():
    days = HOURS.index.date
    found = ordstat.grouped(HOURS, days).count_below(HOURS.groupby(days).median()[::-1])
    assert found.tolist() == [1, 1]


@pytest.mark.parametrize("make", [np.asarray, xr.DataArray])
def test_a_numbered_series_that_has_just_the_buckets_labels_goes_with_them(make):
    groups = ordstat.grouped(make(np.arange(12.0).reshape(6, 2)), [0, 0, 0, 1, 1, 1], axis=0)
    assert np.asarray(groups.count_below(pd.Series([100, 0]))).tolist() == [[3, 3], [0, 0]]


def test_each_columns_own_limits_do_not_name_the_answers_of_the_others():
    frame = pd.DataFrame({"a": [1.0, 2, 3], "b": [10.0, 20, 30]})
    found = ordstat.along(frame).count_below(frame.quantile([0.5, 1]))
    assert found.to_dict() == {"a": {0.5: 1, 1: 2}, "b": {0.5: 1, 1: 2}}
    polars = pl.from_pandas(frame)
    assert ordstat.along(polars).count_below(polars.median()).to_dicts() == [{"a": 1, "b": 1}]
    assert ordstat.along(polars).count_below(polars[1:]).columns == ["a_0", "b_0", "a_1", "b_1"]


@pytest.mark.parametrize(
    "make", [lambda f: f, lambda f: dd.from_pandas(f, 2), lambda f: xr.Dataset(f)]
)
@pytest.mark.parametrize(
    "ask",
    [
        lambda x, key: ordstat.grouped(x, key).count(),
        lambda x, key: ordstat.rolling(x, 2, groups=key).median(),
    ],
)
def test_a_key_that_is_one_of_the_columns_is_as_good_as_its_name(make, ask):
    frame = make(ROWS)
    found, wanted = dask.compute(ask(frame, frame["g"]), ask(frame, "g"))
    assert found.equals(wanted)


def test_a_column_is_still_summarised_if_it_is_picked_or_only_made_a_key():
    assert ordstat.grouped(ROWS, ROWS.g)["g"].max().tolist() == [1, 2]
    lazy = dd.from_pandas(ROWS, 2)
    for frame in (ROWS, lazy):
        (found,) = dask.compute(ordstat.rolling(frame, 1, groups=frame.g % 2).rank())
        assert found.g.tolist() == [1] * 6


@pytest.mark.parametrize("key", [pd.Grouper(freq="D"), {0: "a"}, len])
def test_what_only_pandas_takes_as_a_key_is_refused_by_name(key):
    with pytest.raises(TypeError, match="groups must be labels or names"):
        ordstat.grouped(HOURS, key)


def test_a_dimension_that_could_be_meant_in_two_ways_is_refused():
    cube = xr.DataArray(np.arange(12.0).reshape(6, 2), {"x": [10, 20]}, ("time", "x"))
    starts = xr.DataArray([0, 2], {"x": [10, 20]})
    with refusing("the bounds lie along 'x'"):
        ordstat.ranges(cube, starts, starts + 3, dim="time").max()
    with refusing("rename its dimension"):
        ordstat.along(cube, dim="time", weights=xr.DataArray(np.ones(6), dims="member"))
