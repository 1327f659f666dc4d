import pickle
from datetime import datetime
from itertools import product

import numpy as np
import pytest

from ordstat import Index, MutableIndex, ranges
from tests.api.checks import same

VALUES = [30, 10, 50, 20, 40]
DAYS = np.array(["2024-03-04", "2024-03-01", "NaT", "2024-03-08", "2024-03-04"], "M8[D]")

both_kinds = pytest.mark.parametrize("kind", [Index, MutableIndex])


@both_kinds
def test_slices_follow_pythons_rules(kind):
    index, ends = kind(VALUES), [None, -(10**30), -6, -5, -2, 0, 1, 4, 5, 6, 10**30]
    for start, stop in product(ends, ends):
        part = VALUES[start:stop]
        assert index[start:stop].count() == len(part)
        if part:
            assert index[start:stop].argkth(0) == VALUES.index(min(part))


@both_kinds
def test_a_slice_with_a_step_is_refused(kind):
    with pytest.raises(ValueError, match="step"):
        kind(VALUES)[::2]


@both_kinds
def test_one_position_reads_one_value(kind):
    index = kind(VALUES)
    assert (len(index), index[1], index[-1]) == (5, 10, 40)
    with pytest.raises(IndexError, match="5"):
        index[5]


@both_kinds
def test_a_single_span_gives_scalars(kind):
    span = kind(np.int16(VALUES))[1:]
    assert type(span.kth(0)) is np.int16
    assert type(span.median()) is np.float64
    for whole in [span.count(), span.argkth(0), span.argquantile(0.5), span.count_below(30)]:
        assert type(whole) is int


@both_kinds
@pytest.mark.parametrize("statistic", ["kth", "argkth"])
@pytest.mark.parametrize(("stop", "k"), [(3, 2), (3, -3), (3, [0, 2]), (3, 10**30), (0, 0)])
def test_k_beyond_the_count_of_a_single_span_is_an_index_error(kind, statistic, stop, k):
    with pytest.raises(IndexError, match=r"\bk\b"):
        getattr(kind([1, np.nan, 2])[:stop], statistic)(k)


@both_kinds
def test_an_empty_span_gives_gaps(kind):
    span = kind(VALUES)[2:2]
    assert np.isnan([span.median(), span.iqr(), span.mad(), span.trimmed_mean(0.1)]).all()
    assert span.quantile(0.5, method="lower") is np.ma.masked
    assert span.sum_largest(1) is np.ma.masked
    assert span.argquantile(0.5) == -1


@both_kinds
def test_bounds_broadcast_against_each_other(kind):
    same(kind(VALUES).ranges([[0], [2]], [3, 4, 5]).kth(0), [[10, 10, 10], [50, 20, 20]])


@both_kinds
def test_later_changes_to_the_array_do_not_reach_the_index(kind):
    values = np.ma.array(VALUES, mask=[0, 1, 0, 0, 0])
    index = kind(values)
    values[:] = 0
    assert (index[:].kth(0), index[:].argkth(-1), index[:].sum_largest(2)) == (20, 2, 90)


@both_kinds
def test_a_table_is_refused(kind):
    with pytest.raises(ValueError, match="values"):
        kind(np.zeros((2, 3)))


def test_later_changes_to_the_coordinates_do_not_reach_the_index():
    by = np.arange(5)
    index = Index(VALUES, by=by)
    by[:] = 0
    assert index.between(2, 4).median() == 35


@pytest.mark.parametrize("convert", [str, np.datetime64, datetime.fromisoformat])
def test_between_is_half_open_and_reports_the_callers_positions(convert):
    span = Index(VALUES, by=DAYS).between(convert("2024-03-01"), convert("2024-03-08"))
    assert span.argkth([0, 1, 2]).tolist() == [1, 0, 4]
    assert span.count() == 3


def test_between_takes_bounds_finer_than_the_coordinates():
    assert Index(VALUES, by=DAYS).between("2024-03-01T00:00:01", "2024-03-08T00:00:01").count() == 3
    same(Index(VALUES, by=range(5)).between([0.5, -np.inf], [2.5, np.inf]).count(), [2, 5])


def test_between_takes_bounds_that_the_coordinates_type_cannot_hold():
    assert Index(VALUES, by=DAYS.astype("M8[ns]")).between("1000-01-01", "9999-01-01").count() == 4
    assert Index(VALUES, by=np.arange(5, dtype="u1")).between(-7, 1000).count() == 5


def test_between_needs_coordinates():
    with pytest.raises((ValueError, TypeError), match="by"):
        Index(VALUES).between(0, 2)


@pytest.mark.parametrize("bounds", [("2024-03-08", "2024-03-01"), ("soon", "2024-03-01"), (1, 2)])
def test_between_refuses_reversed_or_unreadable_bounds(bounds):
    with pytest.raises((ValueError, TypeError), match="start"):
        Index(VALUES, by=DAYS).between(*bounds)


@both_kinds
def test_raise_concerns_only_the_values_inside_the_ranges(kind):
    index = kind([1, np.nan, 3])
    assert index.ranges([2], [3], nan_policy="raise").median().tolist() == [3]
    with pytest.raises(ValueError, match="missing"):
        index.ranges([1], [3], nan_policy="raise").median()


def test_ranges_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(ranges([5, 1, 4], [0], [2]))).kth(0).tolist() == [1]


@pytest.mark.parametrize("by", [5, [1], [[1, 2]]])
def test_by_needs_an_entry_for_each_value(by):
    with pytest.raises(ValueError, match="one entry for each of the 2 rows"):
        Index([1, 2], by=by)
