"""Which rows a bucket has, at the corners that random trials seldom reach."""

import pickle

import numpy as np
import pytest

import ordstat
from tests.api.checks import refusing, same
from tests.awkward import seeded

X = [4.0, 1.0, 3.0, 2.0]
MAKERS = {
    "along": ordstat.along,
    "grouped": lambda values, **rules: ordstat.grouped(values, [0, 1, 0, 1], **rules),
    "resample": lambda values, **rules: ordstat.resample(values, 2, **rules),
}
every_maker = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
STRAY = np.array(["1970-01-01", "2024-03-01T00:00:00.0015", "2024-03-01T00:00:00.001"], "M8[us]")


@every_maker
def test_buckets_are_of_a_public_type_and_can_be_sent_to_another_process(make):
    buckets = make(X, weights=[1, 2, 0, 1])
    assert type(buckets) is ordstat.Buckets
    assert isinstance(buckets, ordstat.Spans)
    same(pickle.loads(pickle.dumps(buckets)).mean(), buckets.mean())


@every_maker
def test_dim_is_another_name_for_axis(make):
    table = np.arange(16).reshape(4, 4)
    same(make(table, dim=0).max(), make(table.T).max().T)


@every_maker
@pytest.mark.parametrize(
    "options",
    [{"values": [1, np.nan, 2, 3]}, {"values": X, "weights": [1, np.nan, 2, 3]}],
    ids=["value", "weight"],
)
def test_nan_policy_raise_waits_for_a_statistic_to_meet_a_missing_value(make, options):
    buckets = make(**options, nan_policy="raise")
    with refusing("nan_policy"):
        buckets.median()


def test_nan_policy_raise_overlooks_a_missing_value_that_is_in_no_span():
    values, keys = [1, np.nan, 2, 3], [0, np.nan, 0, 5]
    same(ordstat.grouped(values, keys, nan_policy="raise").max(), [2, 3])
    same(ordstat.resample(values, 2, by=keys, nan_policy="raise").max(), [2, 3])
    same(ordstat.resample([np.nan, 1, np.nan, 3], 2, window=1, nan_policy="raise").max(), [1, 3])
    with refusing("nan_policy"):
        ordstat.grouped(values, keys, window=2, nan_policy="raise").max()


def test_one_whole_series_is_a_single_span():
    with pytest.raises(IndexError, match="4"):
        ordstat.along(X).kth(4)
    same(ordstat.along([X]).kth(4), [np.nan])
    assert np.isnan(ordstat.along([np.nan]).min())
    assert ordstat.along(np.zeros(0, int)).max() is np.ma.masked


def test_positions_over_several_axes_count_as_ravel_does_in_any_layout():
    cube = np.zeros((2, 3, 4), order="F")
    cube[1, :, 2] = 1
    same(ordstat.along(cube, (0, 2)).argmax(), [6, 6, 6])
    same(ordstat.along(cube, None).argmax(), 14)


@pytest.mark.parametrize("name", ["rank", "robust_zscore"])
@pytest.mark.parametrize("groups", [[0, 0], [np.nan, np.nan]], ids=["rows", "no rows"])
def test_a_row_has_no_place_among_buckets_with_a_window(name, groups):
    for buckets in (
        ordstat.grouped([1, 2], groups, window=2),
        ordstat.resample([1, 2], 1, window=2, groups=groups),
    ):
        with refusing(name, "window"):
            getattr(buckets, name)()


def test_several_keys_without_rows_make_no_buckets():
    buckets = ordstat.grouped([], (np.zeros(0), np.zeros(0, str)))
    assert [len(each) for each in (buckets.max(), *buckets.labels)] == [0, 0, 0]


def test_a_pooled_group_orders_equal_values_window_by_window():
    pooled = ordstat.grouped([7] * 4, [0, 1, 1, 0], window=3, center=True)
    same(pooled.argkth(np.arange(6)[:, None]).T, [[0, 1, 2, 3, -1, -1], [0, 1, 2, 1, 2, 3]])


def test_a_row_whose_value_is_missing_keeps_its_bin():
    bins = ordstat.resample([1, np.nan, 3], 10, by=[0, 10, 30])
    same(bins.labels, [0, 10, 30])
    same(bins.count(), [1, 0, 1])


def test_bins_of_rows_are_labelled_by_row_numbers_within_each_group():
    bins = ordstat.resample([1, 2, 3, 4, 5], 2, groups=list("babbb"), label="right")
    assert [each.tolist() for each in bins.labels] == [["a", "b", "b"], [2, 2, 4]]
    same(bins.argmax(), [1, 2, 4])


def test_a_value_is_on_an_edge_as_it_is_written_or_as_floats_compute_it():
    assert 3 * 0.1 > 0.3 > np.nextafter(0.3, 0)
    assert 43 * 0.1 / 0.1 < 43
    by = [np.nextafter(0.3, 0), 0.3, 3 * 0.1, 43 * 0.1]
    left, right = (ordstat.resample([1, 2, 3, 4], 0.1, by=by, closed=x) for x in ("left", "right"))
    assert (left.labels.tolist(), left.count().tolist()) == ([0.2, 0.3, 4.3], [1, 2, 1])
    assert (right.labels.tolist(), right.count().tolist()) == ([0.2, 4.2], [3, 1])


def test_bins_along_integers_may_have_a_length_that_is_not_whole():
    bins = ordstat.resample(np.arange(6), 2.5, by=np.arange(6))
    same(bins.labels, [0, 2.5, 5])
    same(bins.count(), [3, 2, 1])


def test_bins_do_not_depend_on_where_the_data_begins():
    times = np.sort(seeded("times").integers(0, 10**6, 50)).astype("M8[m]")
    for every in "7h", "5d", "2w", "5mo":
        whole, tail = (ordstat.resample(x, every, by=x).labels for x in (times, times[31:]))
        same(tail, whole[-len(tail) :])


def test_a_stray_time_makes_no_bins_between_it_and_the_others():
    bins = ordstat.resample([1, 2, 4], "1ms", by=STRAY)
    np.testing.assert_array_equal(bins.labels, STRAY[[0, 2]])
    same(bins.median(), [1, 3])
    same(ordstat.resample([1, 2, 4], "1ms", window="3ms", by=STRAY).median(), [1, 1, 1, 3])


@pytest.mark.parametrize("options", [{"empty": "keep"}, {"window": "30d"}], ids=str)
def test_too_many_bins_without_a_row_are_refused(options):
    with refusing(*options, "50,?000,?000"):
        ordstat.resample([1, 2, 4], "1ms", by=STRAY, **options).count()


def test_the_limit_on_empty_bins_is_for_all_groups_together():
    by, groups = np.tile([0, 10**6], 60), np.arange(120) // 2
    with refusing("empty", "50,?000,?000"):
        ordstat.resample(by, 1, by=by, groups=groups, empty="keep").count()


def test_an_index_takes_one_label_for_all_intervals_or_one_for_each():
    sites, floors = np.array(list("abab")), np.array([1, 1, 1, 2])
    index = ordstat.Index(X, by=[0, 0, 1, 1], groups=sites)
    assert index.between(None, None, groups="b").argmax() == 3
    same(index.between([0, 1], None, groups="a").max(), [4, 3])
    same(index.between(0, [2, 2, 2, 2], groups=["b", "c", None, "a"]).count(), [2, 0, 0, 2])
    index = ordstat.Index(X, by=[0, 0, 1, 1], groups=(sites, floors))
    assert index.between(None, None, groups=("b", 1)).argmax() == 1
    same(index.between([0, 0], None, groups=("a", [2, 1])).count(), [0, 2])


def test_an_index_keeps_its_own_copy_of_groups_and_weights():
    groups, weights = np.array([0, 1, 0, 1]), np.array([1.0, 1.0, 3.0, 1.0])
    index = ordstat.Index(X, by=[0, 1, 2, 3], groups=groups, weights=weights)
    groups[:], weights[:] = 5, 1
    assert index.between(None, None, groups=0).mean() == 3.25


@pytest.mark.parametrize(
    ("dtype", "fill_value", "common"),
    [("i1", 0, "i1"), ("u8", 0, "u8"), ("i8", np.nan, "f8"), ("f4", -1.5, "f4"), ("?", True, "?")],
)
def test_a_fill_value_sets_the_type_whether_or_not_there_are_gaps(dtype, fill_value, common):
    for min_count, first in (1, 1), (2, fill_value):
        windows = ordstat.rolling(np.ones(2, dtype), 2, min_count=min_count, fill_value=fill_value)
        assert type(windows.max()) is np.ndarray
        np.testing.assert_array_equal(windows.max(), np.array([first, 1], common), strict=True)
    same(windows.argmax(), [-1, 0])


def test_a_fill_value_also_stands_for_a_nan_that_is_no_gap():
    same(ordstat.rolling([-np.inf, np.inf, 1], 2, fill_value=7).median(), [7, 7, np.inf])


def test_a_time_fills_the_gaps_among_times():
    days, noon = np.array([3, 1], "M8[D]"), np.datetime64("2000-01-01T12")
    found = ordstat.rolling(days, 2, fill_value=noon).min()
    np.testing.assert_array_equal(found, np.array([noon, days[1]]), strict=True)
