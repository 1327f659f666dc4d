import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_index_equal, assert_series_equal

import ordstat

DAYS = pd.date_range("2024-03-01", periods=6, name="day")


@pytest.fixture
def series():
    return pd.Series([5.0, 1, np.nan, 4, 2, 8], DAYS, name="load")


@pytest.mark.parametrize("window", [2, "3D"])
def test_series_and_frames_equal_pandas_own(series, window):
    assert_series_equal(ordstat.rolling(series, window).median(), series.rolling(window).median())
    frame = pd.concat([series, -series], axis=1).rename_axis(columns="sensor")  # one name, twice
    assert_frame_equal(ordstat.rolling(frame, window).rank(), frame.rolling(window).rank())


def test_by_names_a_column_as_on_does(series):
    frame = series.reset_index().set_axis(list("aabbcc"))
    found = ordstat.rolling(frame, "3D", by="day").median()
    assert_frame_equal(found, frame.rolling("3D", on="day").median())
    found.iloc[0, 0] = DAYS[5]
    assert frame.iloc[0, 0] == DAYS[0]


def test_answers_keep_the_labels_of_their_rows(series):
    found = ordstat.rolling(series, 3, center=True, edges="valid", step=2).count()
    assert_series_equal(found, pd.Series([2, 2], DAYS[1:5:2], name="load"))


def test_integers_become_nullable_only_where_they_have_gaps():
    series = pd.Series([2**62 + 1, 2**62])
    assert_series_equal(ordstat.rolling(series, 1).kth(0), series)
    expected = pd.Series([None, 2**62 + 1], dtype="Int64")
    assert_series_equal(ordstat.rolling(series, 2).kth(1), expected)


def test_several_quantiles_lead_the_columns(series):
    for values in (series, series.to_frame().assign(twice=2 * series)):
        windows = ordstat.rolling(values, 2)
        found = windows.quantile([0.25, 0.5])
        assert found.columns.names[0] == "q"
        assert found[0.25].equals(windows.quantile(0.25))
        assert found[0.5].equals(windows.median())
        assert_index_equal(windows.quantile([]).index, DAYS)


def test_layers_that_vary_by_row_are_numbered(series):
    found = ordstat.expanding(series).count_below([series, series + 10])
    assert found.columns.tolist() == [0, 1]
    assert found.iloc[-1].tolist() == [4, 5]


def test_several_k_for_a_single_row_are_columns():
    found = ordstat.ranges(pd.Series([3, 1, 2]), [0], [3]).kth([0, -1])
    assert found.to_dict("list") == {0: [1], -1: [3]}


@pytest.mark.parametrize(
    "index",
    [
        DAYS.to_period("D"),
        DAYS - DAYS[0],
        DAYS.tz_localize("Asia/Tokyo"),
        DAYS.astype("timestamp[s][pyarrow]"),
        pd.Index(DAYS.date),
        pd.MultiIndex.from_arrays([list("abcdef"), DAYS]),
    ],
)
def test_any_time_index_serves_a_duration(series, index):
    series = series.set_axis(index)
    assert ordstat.rolling(series, "3d").count().tolist() == [1, 2, 2, 2, 2, 3]
    stream = ordstat.Stream("3d")
    stream.extend(series)
    assert stream.median() == 4


def test_levels_and_numbered_columns_have_names(series):
    series.index = pd.MultiIndex.from_arrays([list("ababab"), DAYS], names=["site", "day"])
    found = ordstat.rolling(series, "3d", by="day", groups="site").kth(-1)
    assert found.tolist() == [5, 1, 5, 4, 2, 8]
    frame = pd.DataFrame([[0, 5], [1, 1], [0, 9]])
    assert ordstat.expanding(frame, groups=0).kth(0)[1].tolist() == [5, 1, 5]


def test_ranges_take_the_labels_of_their_bounds(series):
    incidents = pd.DataFrame({"start": [0, 3], "stop": [2, 6]}, index=["fire", "flood"])
    expected = pd.Series([3.0, 4.0], incidents.index, name="load")
    for spans in (
        ordstat.ranges(series, incidents.start, incidents.stop),
        ordstat.Index(series).ranges(incidents.start, incidents.stop),
        ordstat.MutableIndex(series).ranges(incidents.start, [2, 6]),
        ordstat.Index(series).between(
            pd.Series(["2024-03-01", "2024-03-04"], incidents.index), ["2024-03-03", "2024-04-01"]
        ),
    ):
        assert_series_equal(spans.median(), expected)


def test_a_grid_of_ranges_gives_an_array(series):
    assert ordstat.ranges(series, [[0], [3]], [5, 6]).kth(-1).tolist() == [[5, 8], [4, 8]]


def test_an_index_and_an_array_come_back_as_such():
    assert_index_equal(ordstat.expanding(DAYS[::-1]).kth(-1), DAYS[[5] * 6])
    assert ordstat.expanding(pd.array([2, None, 1])).kth(0).equals(pd.array([2, 2, 1]))


def test_subclasses_sparse_and_object_series_are_read():
    class Special(pd.Series):
        pass

    for series in (
        Special([2.0, None, 1.0]),
        pd.Series([2.0, None, 1.0], dtype="Sparse[float]"),
        pd.Series([2, pd.NA, 1], dtype=object),
    ):
        assert ordstat.expanding(series).kth(0).to_dict() == {0: 2, 1: 2, 2: 1}


def test_categories_are_labels_and_not_values():
    sizes = pd.Series(pd.Categorical([10, 30, None, 10], categories=[30, 10], ordered=True))
    assert ordstat.expanding([1, 2, 3, 4], groups=sizes).count().tolist() == [1, 1, 0, 2]
    assert ordstat.rolling([1, 2, 3, 4], 25, by=sizes).count().tolist() == [2, 3, 0, 2]
    with pytest.raises(TypeError, match="not category"):
        ordstat.rolling(sizes, 2)


def test_an_index_ignores_later_changes_to_its_series():
    series = pd.Series([1, 2, 3], dtype="Int64")
    index = ordstat.Index(series)
    series.iloc[:2] = [None, 9]
    assert (index[:].count(), index[:].kth(-1)) == (3, 3)


def test_dates_and_zoned_objects_keep_what_they_hold():
    zoned = pd.Series(DAYS.tz_localize("Asia/Tokyo"))
    wide = pd.Series(DAYS.date, dtype="date64[pyarrow]")
    frame = pd.DataFrame({"zoned": zoned.astype(object), "wide": wide, "day": DAYS.date})
    expected = frame.assign(zoned=zoned, day=DAYS.as_unit("s"))
    assert_frame_equal(ordstat.rolling(frame, 1).kth(0), expected)


def test_a_column_of_objects_passes_through_as_objects():
    frame = pd.DataFrame({"site": pd.Series(["a", "b"], dtype=object), "load": [1, 2]})
    assert_frame_equal(ordstat.rolling(frame, 1, groups="site").kth(0), frame)


def test_half_floats_have_no_nullable_type():
    slots = ordstat.MutableIndex(pd.Series([1, 2], dtype="Int8"), dtype="float16")
    assert_series_equal(slots.ranges([0], [2]).kth(0), pd.Series([1], dtype="float16"))
    assert ordstat.rolling(pd.Series([1, 2], dtype="float16"), 2).median()[1] == 1.5


@pytest.mark.parametrize("make", [pd.Series, pd.DataFrame])
def test_renaming_the_labels_of_an_answer_leaves_those_of_the_input(make):
    values = make([5.0, 1.0, 4.0])
    stops = pd.Series([2, 3])
    for found in (ordstat.rolling(values, 2).median(), ordstat.ranges(values, 0, stops).median()):
        for labels in found.axes:
            labels.name = "renamed"
    assert all(labels.name is None for labels in [*values.axes, stops.index])
