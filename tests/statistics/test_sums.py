from fractions import Fraction

import numpy as np
import pytest
from numpy import inf, nan

import ordstat
from tests import reference
from tests.api.checks import check, same
from tests.awkward import seeded
from tests.reference import plain

LARGEST = np.finfo(float).max


@pytest.mark.parametrize(
    ("values", "total"),
    [
        ([1e300, 1.0, -1e300], 1),
        ([0.1] * 10, 1),
        ([1.0, 2.0**-53], 1),
        ([1.0, 2.0**-53, 5e-324], 1 + 2**-52),
        ([5e-324] * 3, 1.5e-323),
        ([LARGEST, LARGEST, -LARGEST], LARGEST),
        ([LARGEST, LARGEST], inf),
        ([-inf, 1.0], -inf),
        ([-inf, inf], nan),
        (np.float16([65504, 65504]), 131008),
        (np.int8([127, 127, 127]), 381),
        ([2**63 - 1, 2**63 - 1, -(2**63)], 2**63 - 2),
        (np.uint64([2**63, 2**63 - 1]), 2**64 - 1),
        ([True, False, True], 2),
    ],
    ids=str,
)
def test_a_sum_is_the_exact_sum_rounded_once(span_of, values, total):
    same(span_of(values)("sum_smallest", len(values)), total)
    same(span_of(values)("sum_largest", len(values)), total)


@pytest.mark.parametrize(
    "values", [[2**63 - 1, 1], [-(2**63), -1], np.uint64([2**64 - 1, 1])], ids=str
)
def test_an_integer_sum_that_overflows_is_refused(span_of, values):
    with pytest.raises(OverflowError) as refusal:
        span_of(values)("sum_largest", 2)
    assert isinstance(refusal.value, ValueError)


def test_a_span_with_no_answer_cannot_overflow():
    sums = ordstat.ranges([2**62, 2**62, 1, 1, 1], [0, 2], [2, 5], min_count=3).sum_largest(2)
    assert plain(sums) == [None, 2]


def test_the_sum_of_none_is_zero_and_of_too_many_a_gap(span_of):
    assert span_of([inf, 2.0])("sum_largest", 0) == 0
    assert np.isnan(span_of([1.0, 2.0])("sum_smallest", 3))


def test_values_that_are_cut_off_do_not_reach_the_sum(span_of):
    span = span_of([-inf, 0.25, 1e300, 0.5, -1e300, inf])
    assert span("trimmed_mean", 1 / 3) == 0.375
    assert span("sum_largest", 5) == inf


@pytest.mark.parametrize("value", [LARGEST, 5e-324, 0.1, 2**63 - 1])
def test_the_mean_of_equal_values_is_that_value(span_of, value):
    assert span_of([value] * 7)("trimmed_mean", 0) == float(value)


def test_a_share_is_rounded_down_to_whole_values(span_of):
    span = span_of([1, 2, 4, 8, 16])
    assert span("trimmed_mean", 0.19) == 6.2
    assert span("trimmed_mean", 0.39, 0) == 7.5
    assert span("trimmed_mean", 0, 0.975) == 1


def test_dates_cannot_be_summed(span_of):
    with pytest.raises(TypeError, match="datetime"):
        span_of(np.array([1, 2], "M8[s]"))("sum_smallest", 2)


@pytest.mark.usefixtures("every_path")
@pytest.mark.parametrize("intruder", [1e300, -1e300, inf, -inf])
def test_a_value_outside_a_span_never_changes_its_sum(intruder):
    values = np.array([intruder, 0.1, 0.2, 0.4, intruder])
    edited, stream = ordstat.MutableIndex(values), ordstat.Stream(3)
    edited[:].sum_largest(1)
    edited[0] = edited[4] = 0.0
    for value in values[:4]:
        stream.push(value)
        stream.sum_largest(3)
    sums = [
        ordstat.rolling(values, 3).sum_largest(3)[3],
        ordstat.Index(values)[1:4].sum_largest(3),
        edited[:].sum_largest(3),
        stream.sum_largest(3),
    ]
    assert sums == [0.7000000000000001] * 4


@pytest.mark.parametrize("dtype", ["float64", "float32", "int64", "uint64"])
@pytest.mark.parametrize("sizes", [1, 40, 70, 300], ids=lambda n: f"over {n} powers of two")
def test_sliding_means_are_rounded_once_however_far_apart_the_values_are(dtype, sizes):
    rng = seeded("sliding means", dtype, sizes)
    powers = rng.integers(0, min(sizes, 63 if dtype != "float64" else sizes), 300)
    values = (rng.random(300) * 2.0**powers).astype(dtype)
    values = values if dtype[0] == "u" else values * rng.choice([-1, 1], 300).astype(dtype)
    scales = [2.0**power for power in (0, -1070, -850, 700)] if dtype == "float64" else [1]
    for scale in scales:
        for width, share in (3, 0), (50, 0.1):
            spans = (x.rolling(values * scale, width, min_count=1) for x in (ordstat, reference))
            check(*spans, "trimmed_mean", share)


def test_a_mean_that_lies_halfway_rounds_to_even_and_one_beyond_does_not():
    for total in 2**54 + 2, 2**54 + 6, -(2**54) - 2:
        for nudge in -1, 0, 1:
            values = np.array([total, total, total + nudge])
            found = ordstat.rolling(values, 3).trimmed_mean(0)[-1]
            assert found == float(Fraction(3 * total + nudge, 3))


def test_sums_are_right_when_each_window_asks_for_another_number_of_values():
    rng = seeded("jumping sums")
    values, ks = rng.normal(size=600), rng.integers(0, 100, 600)
    check(*(x.rolling(values, 100) for x in (ordstat, reference)), "sum_smallest", ks)
