"""Selected and interpolated values, counts and spreads, on each kind of span."""

import numpy as np
import pytest
from numpy import inf, nan

from tests import awkward
from tests.api.checks import same
from tests.reference import INTERPOLATING, SELECTING, plain


@pytest.mark.parametrize("dtype", awkward.DTYPES)
def test_selected_values_are_exact_and_keep_their_type(span_of, dtype):
    values = np.unique(awkward.extremes(dtype))
    span = span_of(values[::-1])
    for k, value in enumerate(values):
        np.testing.assert_array_equal(span("kth", k), value, strict=True)
    for method in SELECTING:
        np.testing.assert_array_equal(span("quantile", 1, method=method), values[-1], strict=True)


def test_a_selected_zero_keeps_its_sign(span_of):
    span = span_of([0.0, -0.0, -0.0, 0.0])
    assert [np.signbit(span("kth", k)) for k in range(4)] == [False, True, True, False]


@pytest.mark.parametrize("dtype", awkward.DTYPES)
def test_interpolation_never_leaves_its_neighbours(span_of, dtype):
    values = awkward.extremes(dtype)
    values = values[np.isfinite(values)]
    low, high = values.min(), values.max()
    span = span_of(np.array([high, low]))
    for method in INTERPOLATING:
        rising = [low, *span("quantile", np.linspace(0, 1, 17), method=method), high]
        assert np.all(np.array(rising[:-1]) <= np.array(rising[1:]))


def test_times_at_the_ends_of_their_range_interpolate_without_overflow(span_of):
    assert abs(plain(span_of(np.array([-(2**63) + 1, 2**63 - 1], "M8[ns]"))("median"))) <= 1


@pytest.mark.parametrize(
    ("values", "wanted"),
    [([1, inf], inf), ([-inf, 1], -inf), ([inf, inf], inf), ([-inf, inf], nan)],
    ids=str,
)
def test_what_lies_between_infinities(span_of, values, wanted):
    same(span_of(values)("quantile", [0.1, 0.5, 0.9]), [wanted] * 3)


def test_a_list_of_q_keeps_its_order_and_its_repeats(span_of):
    same(span_of([0, 8])("quantile", [1, 0.25, 1, 0]), [8, 2, 8, 0])


@pytest.mark.parametrize(
    ("values", "value", "below", "up_to"),
    [
        (np.int8([-128, 2, 3, 127]), 2.5, 2, 2),
        (np.int8([-128, -3, -2, 127]), -2.5, 2, 2),
        (np.int8([-128, 127]), 1000, 2, 2),
        (np.int8([-128, 127]), -inf, 0, 0),
        (np.uint64([0, 2**64 - 1]), -1, 0, 0),
        (np.uint64([0, 2**64 - 1]), 2.0**64, 2, 2),
        (np.int64([2**53, 2**53 + 1]), 2.0**53, 0, 1),
        (np.float64([2**53, 2**53 + 2]), 2**53 + 1, 1, 1),
        (np.float16([65504, inf]), 1e9, 1, 1),
        (np.float32([1, 2]), np.float64(1 + 2**-40), 1, 1),
        (np.array([-0.0, 0.0]), 0.0, 0, 2),
        (np.array([-inf, inf]), inf, 1, 2),
        (np.array([False, True]), 0.5, 1, 1),
        (np.array([1, 2], "M8[s]"), np.datetime64(1500, "ms"), 1, 1),
    ],
    ids=str,
)
def test_count_below_compares_exactly_across_types(span_of, values, value, below, up_to):
    assert span_of(values)("count_below", value) == below
    assert span_of(values)("count_below", value, inclusive=True) == up_to


@pytest.mark.parametrize(
    ("values", "iqr", "mad"),
    [
        ([1, 2, 4, 8, 16], 6, 3),
        ([1, 2, 4, 9], 3.5, 1.5),
        ([7], 0, 0),
        ([inf, inf, inf], 0, 0),
        ([-inf, 1, 2, 4, inf], 3, 2),
        ([1, 2, inf], inf, 1),
        (np.int8([-128, -128, 127, 127]), 255, 127.5),
        (np.array([0, 4, 8], "M8[s]"), np.timedelta64(4, "s"), np.timedelta64(4, "s")),
    ],
    ids=str,
)
def test_spreads(span_of, values, iqr, mad):
    assert (span_of(values)("iqr"), span_of(values)("mad")) == (iqr, mad)


def test_the_mad_of_large_integers_is_exact(span_of):
    assert span_of([2**62 + 1, 2**62 + 4, 2**62 + 9])("mad") == 3


@pytest.mark.parametrize("dtype", awkward.FLOATS)
def test_a_mad_beyond_the_type_is_infinite_without_a_warning(span_of, dtype):
    top = np.finfo(dtype).max
    assert span_of(np.array([-top, -top, top, inf, inf], dtype))("mad") == inf
