"""Inputs of the kinds that have broken other libraries, with answers worked out from the rules."""

import numpy as np
import pytest
from numpy import inf, nan

from ordstat import Index, hampel, ranges, rolling
from tests.api.checks import same
from tests.reference import plain


def test_infinities_are_ordinary_values():
    same(rolling([-inf, 2, inf, inf, 7, -inf], 3).median(), [nan, nan, 2, inf, inf, 7])


def test_an_infinite_neighbour_with_no_weight_leaves_a_quantile_alone():
    same(Index([-inf, 1, 6, 9, inf])[:].quantile([0.25, 0.75]), [1, 9])


def test_nan_is_left_out_of_a_window():
    same(rolling([2, 10, nan, 4, nan], 3, center=True, min_count=1).median(), [6, 6, 7, 4, 4])


def test_positions_skip_over_missing_values():
    same(Index([7, nan, nan, 5, 6]).ranges([0] * 4, [5] * 4).argkth([0, 1, 2, 3]), [3, 4, 0, -1])


def test_what_lies_under_a_mask_is_not_seen():
    assert Index(np.ma.array([-99, 4, -99, 8, 6], mask=[1, 0, 1, 0, 0]))[:].median() == 6


def test_propagate_spoils_only_the_windows_that_hold_the_hole():
    spans = rolling([2, 4, nan, 6, 8, 9], 2, min_count=1, nan_policy="propagate")
    same(spans.median(), [2, 3, nan, nan, 7, 8.5])


def test_min_count_is_met_again_after_a_long_hole():
    values = [1, 2] + [nan] * 30 + [8, 2, 4]
    same(rolling(values, 6, min_count=2).median()[-4:], [nan, nan, 5, 4])


def test_min_count_applies_to_time_windows():
    same(rolling([1, 5, 2, 8], 3, by=[0, 2, 20, 21], min_count=2).median(), [nan, 3, nan, 5])


def test_a_centred_window_may_be_longer_than_the_data():
    same(rolling([9, 2, 6, 4], 11, center=True, min_count=1).median(), [5] * 4)


@pytest.mark.parametrize("edges", ["reflect", "mirror", "nearest", "wrap"])
def test_one_value_fills_a_padded_window(edges):
    same(rolling([-3], 10, center=True, edges=edges).median(), [-3])


@pytest.mark.parametrize("window", [10**14, 2**63 - 1, (2**62, 0)])
def test_a_vast_window_allocates_nothing(window):
    same(rolling([8, 2, 3], window, min_count=1).median(), [8, 5, 3])


def test_nearest_rounds_a_half_to_the_even_place():
    same(Index([1, 2, 3, 4, 5])[:].quantile([0.125, 0.375, 0.7], method="nearest"), [1, 3, 4])


def test_closest_observation_stays_inside_the_span():
    same(Index([9, 4, 6, 5])[:].quantile([0, 1], method="closest_observation"), [4, 9])


def test_small_integers_do_not_wrap_when_interpolated():
    same(rolling(np.int8([-128, 127, 125]), 2, edges="valid").median(), [-0.5, 126])


def test_large_integers_do_not_pass_through_floats():
    assert plain(rolling([2**60 + 3, 2**60 + 1, 2**60 + 2], 2).kth(-1)) == [
        None,
        2**60 + 3,
        2**60 + 2,
    ]


def test_the_largest_floats_do_not_overflow_when_interpolated():
    same(rolling([1.5e308, 1.5e308, -1.5e308], 2).median(), [nan, 1.5e308, 0])


def test_big_endian_values_are_ordered_by_value():
    assert Index(np.array([512, 3, 255], ">u2"))[:].argkth(-1) == 0


def test_the_two_zeros_tie():
    spans = rolling([-0.0, 0.0, -0.0, -0.0], 3, min_count=1)
    same(spans.argkth(0), [0, 0, 0, 1])
    same(spans.argkth(-1), [0, 1, 2, 3])


@pytest.mark.usefixtures("every_path")
def test_values_one_bit_apart_are_told_apart_in_a_long_window():
    values = [2 + 2**-50, 2 + 2**-51, 2.0, -1e300] * 300
    same(rolling(values, 400, edges="valid").argkth(100)[:5], [2, 2, 2, 6, 6])


def test_rows_at_one_time_share_a_window_unless_taken_by_arrival():
    values, by = [4, 8, 2, 6], [3, 7, 7, 7]
    same(rolling(values, 2, by=by).median(), [4, 6, 6, 6])
    same(rolling(values, 2, by=by, duplicates="arrival").median(), [4, 8, 5, 6])


def test_rows_at_one_time_each_have_their_own_rank():
    same(rolling([5, 9, 1, 5], 1, by=[2, 2, 2, 2]).rank(), [2.5, 4, 1, 2.5])


def test_unsorted_times_are_answered_in_input_order():
    same(rolling([7, 1, 3, 9], 2, by=[9, 3, 8, 2]).median(), [5, 5, 3, 9])


def test_a_duration_is_converted_to_the_unit_of_the_times():
    by = np.array([0, 59_999_999, 119_999_999], "M8[us]")
    same(rolling([2, 4, 10], "1min", by=by).median(), [2, 3, 10])


def test_a_window_closed_on_the_left_leaves_its_own_time_out():
    same(rolling([3, 5, 9, 1], 3, by=[0, 3, 4, 20], closed="left").median(), [nan, 3, 5, nan])


def test_ranges_may_come_in_any_order():
    same(ranges([6, 1, 8, 3], [2, 0, 3, 1], [4, 4, 3, 2]).median(), [5.5, 4.5, nan, 1])


def test_a_window_never_crosses_groups():
    spans = rolling([1, 50, 3, 70, 5], 2, min_count=1, groups=list("xyxyx"))
    same(spans.median(), [1, 50, 2, 60, 4])


def test_mad_is_measured_from_each_windows_own_median():
    same(rolling(np.arange(0, 70, 10), 5, edges="valid").mad(), [10, 10, 10])


def test_a_spike_on_a_slope_is_the_only_outlier():
    same(np.flatnonzero(hampel([10, 12, 14, -90, 18, 20, 22], 5).outliers), [3])


def test_a_huge_value_leaves_no_trace_in_later_sums():
    same(rolling([-1e200, 0.5, 0.25, 4], 2).sum_smallest(2)[2:], [0.75, 4.25])


def test_two_thirds_of_nine_values_is_six():
    assert Index([9, 1, 8, 2, 7, 3, 6, 4, 5])[:].trimmed_mean(2 / 3, 0) == 8


def test_a_transposed_array_rolls_along_its_last_axis():
    values = np.arange(8).reshape(2, 2, 2).transpose(2, 1, 0)
    same(rolling(values, 2, edges="valid").median(), [[[2], [4]], [[3], [5]]])


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: rolling([8, 4], 0), ValueError),
        (lambda: ranges([8, 4, 1, 3], [3], [2]), ValueError),
        (lambda: Index([8, 4])[:].quantile(95), ValueError),
        (lambda: Index([8, 4, 1, 3])[1:].kth(3), IndexError),
    ],
    ids=["empty window", "reversed range", "percent for a share", "k beyond the span"],
)
def test_a_slip_in_an_argument_is_refused(call, error):
    with pytest.raises(error):
        call()
