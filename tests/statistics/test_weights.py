from fractions import Fraction
from itertools import compress

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ordstat
from tests import reference_weights
from tests.api.checks import MAKERS, check, refusing, same
from tests.awkward import seeded
from tests.reference import METHODS
from tests.reference_weights import SCALE_FREE
from tests.versions import needs

Q = np.concatenate([np.linspace(0, 1, 41), np.arange(8) / 7])
SPANS = {
    "along": lambda x, w: ordstat.along(x, weights=w),
    "grouped": lambda x, w: ordstat.grouped(x, np.zeros(len(x)), weights=w),
    "resample": lambda x, w: ordstat.resample(x, len(x), weights=w),
    "rolling": lambda x, w: ordstat.rolling(x, len(x), min_count=1, edges="valid", weights=w),
    "ranges": lambda x, w: ordstat.ranges(x, [0], [len(x)], weights=w),
    "Index": lambda x, w: ordstat.Index(x, weights=w)[:],
}


@pytest.fixture(params=SPANS)
def weighted(request):
    """`weighted(values, weights)(statistic, ...)` answers for all the values, on each span."""

    def weighted(values, weights):
        spans = SPANS[request.param](values, weights)
        return lambda name, *args: np.squeeze(getattr(spans, name)(*args))

    return weighted


@pytest.mark.parametrize("dtype", ["float64", "int64", "timedelta64[ms]"])
@needs(numpy="2.1")
def test_whole_weights_are_numpys_repeats_to_the_last_bit(weighted, dtype):
    rng = seeded("repeats", dtype)
    values, weights = rng.normal(0, 1e6, 41).astype(dtype), rng.integers(0, 5, 41)
    repeats = np.repeat(values, weights)
    for ask in weighted(values, weights), weighted(values, weights.astype(np.float32)):
        for method in METHODS:
            assert_array_equal(ask("quantile", Q, method), np.quantile(repeats, Q, method=method))
        for name in "min", "max", "median", "mean", "iqr", "mad":
            assert ask(name) == getattr(ordstat.along(repeats), name)(), name


def test_other_weights_agree_with_numpys_inverted_cdf(weighted):
    rng = seeded("inverted")
    values, weights = rng.normal(size=200), rng.random(200) * (rng.random(200) < 0.8)
    wanted = np.quantile(values, Q, weights=weights, method="inverted_cdf")
    ask = weighted(values, weights)
    assert_array_equal(ask("quantile", Q, "inverted_cdf"), wanted)
    assert_array_equal(values[ask("argquantile", Q, "inverted_cdf")], wanted)


def test_the_mean_is_numpys_average_where_that_is_exact(weighted):
    values, weights = seeded("average").integers(0, 99, (2, 50)) / 8
    assert weighted(values, weights)("mean") == np.average(values, weights=weights)


def test_the_mean_does_not_overflow_or_lose_a_small_term(weighted):
    assert weighted([1e308, 1e308], [1e300, 0.5])("mean") == 1e308
    assert weighted([1e300, 3.0, -1e300], [0.25, 0.5, 0.25])("mean") == 1.5
    assert weighted([3e-300, 3e-300], [1e-300, 5e-324])("mean") == 3e-300


def test_the_repeats_are_never_built(weighted):
    ask = weighted([1, 2, 4], [10**15, 1, 10**15 + 1])
    assert (ask("median"), ask("quantile", 0.5, "lower"), ask("argquantile", 0.5)) == (3, 2, 1)


def test_a_tenth_of_ten_equal_weights_is_exactly_the_first(weighted):
    ask, tenths = weighted(np.arange(10), [0.1] * 10), np.arange(1, 10) / 10
    same(ask("quantile", tenths, "inverted_cdf"), np.arange(9))
    same(ask("quantile", tenths, "averaged_inverted_cdf"), np.arange(9) + 0.5)


def test_the_smallest_weight_decides_between_two_large_ones(weighted):
    assert weighted([1, 2, 9], [1e300, 5e-324, 1e300])("median") == 2
    assert weighted([1, 9, 20], [1e300, 1e300, 5e-324])("median") == 9


def test_a_weight_that_has_left_the_window_leaves_no_trace():
    values, weights = [0, 1, 2, 3, 4], [1e300, 1e-300, 1e-300, 3e-300, 1e-300]
    same(ordstat.rolling(values, 2, weights=weights).median(), [np.nan, 0, 1.5, 3, 3])
    same(ordstat.Index(values, weights=weights).ranges([1, 2], [3, 4]).median(), [1.5, 3])


def test_a_value_of_weight_zero_is_counted_but_is_never_an_answer(weighted):
    ask = weighted([-np.inf, 5, 2, 2, 5, np.inf], [0, 0, 0, 1, 1, 0])
    found = [ask(name) for name in ("count", "min", "argmin", "max", "argmax", "mean")]
    assert found == [6, 2, 3, 5, 4, 3.5]
    same(ask("quantile", [0, 1], "averaged_inverted_cdf"), [2, 5])


def test_a_span_whose_weights_are_all_zero_has_no_answer(weighted):
    ask = weighted([1.0, 2.0], [0, 0])
    assert (ask("count"), ask("argmax")) == (2, -1)
    assert np.isnan([ask(name) for name in ("min", "median", "mean", "iqr", "mad")]).all()


def test_a_missing_weight_makes_its_value_missing(weighted):
    ask = weighted([1, 2, 3], [1, 2, None])
    assert (ask("count"), ask("max"), ask("quantile", 0.25)) == (2, 2, 1.5)


def test_one_weight_that_is_not_whole_limits_the_methods_of_every_span():
    spans = ordstat.ranges([1, 2, 3], [0], [2], weights=[1, 1, 0.5])
    for method in METHODS.keys() - SCALE_FREE:
        with refusing(method, "inverted_cdf"):
            spans.quantile(0.5, method)
    same(spans.iqr(), ordstat.ranges([1, 2, 3], [0], [2]).iqr())


def test_whole_weights_beyond_2_to_the_53_serve_only_methods_that_ignore_their_scale(weighted):
    assert weighted([1, 3], [2**52, 2**52])("quantile", 0.5) == 2
    for weights in [2**53, 1, 2**53], [1e300, 1, 1e300], np.uint64([2**64 - 1, 1, 2**64 - 1]):
        ask = weighted([1, 2, 9], weights)
        assert [ask("quantile", 0.5, method) for method in SCALE_FREE] == [2, 2]
        assert ask("median") == 2
        with refusing("weights"):
            ask("quantile", 0.25)


@pytest.mark.parametrize("weight", [-1, -1e-300, np.inf, -np.inf])
def test_a_negative_or_infinite_weight_is_refused(weighted, weight):
    with refusing("weights", weight):
        weighted([1, 2, 3], [1, weight, 1])("median")


@pytest.mark.parametrize("name", ["k2", "at:k2", "trim10"])
def test_agg_refuses_a_statistic_with_no_weighted_meaning(weighted, name):
    with refusing("weights"):
        weighted([1, 2, 3], [1, 2, 1])("agg", ["median", name])


def test_weights_are_not_changed(weighted):
    values, weights = np.array([3.0, np.nan, 1.0, 2.0]), np.array([0.5, 2.0, np.nan, 0.0])
    before = values.tobytes(), weights.tobytes()
    weighted(values, weights)("agg", ["median", "mean", "mad", "at:max"])
    assert (values.tobytes(), weights.tobytes()) == before


@pytest.mark.parametrize("width", [1_500, 3_500, 60_000])
def test_the_mad_of_wide_weighted_windows_is_that_of_the_repeats(width):
    """A trend takes the answers to one end of a tile's tree of totals, and dips fill the other."""
    rng = seeded("wide mad", width)
    values, weights = np.cumsum(rng.integers(-50, 99, 2 * width)), rng.integers(0, 4, 2 * width)
    values[::70] = -(10**9)
    found = ordstat.rolling(values, width, weights=weights, edges="valid").mad()
    for start in rng.integers(0, width, 12):
        repeats = np.repeat(values[start : start + width], weights[start : start + width])
        assert found[start] == np.median(np.abs(repeats - np.median(repeats)))


@pytest.mark.parametrize("kind", ["whole", "tenths", "floats"])
@pytest.mark.parametrize("function", ["along", "grouped"])
def test_many_quantiles_at_once_match_the_reference(function, kind):
    rng = seeded("many", function, kind)
    values = np.where(rng.random(60) < 0.1, np.nan, rng.integers(0, 20, 60))
    weights = rng.integers(0, 4, 60) * {"whole": 1, "tenths": 1, "floats": rng.random(60)}[kind]
    weights = weights / 10 if kind == "tenths" else weights
    keys = [rng.integers(0, 20, 60)] if function == "grouped" else []
    spans = getattr(ordstat, function)(values, *keys, weights=weights)
    expected = reference_weights.weighted(MAKERS[function], values, *keys, weights=weights)
    for q in rng.permutation(Q), np.array([0.75, 0, 0.5, 1, 0.25]):
        check(spans, expected, "argquantile", q, method="inverted_cdf")
        for method in METHODS if kind == "whole" else SCALE_FREE:
            check(spans, expected, "quantile", q, method=method)


@pytest.mark.parametrize("kind", ["whole", "decimals", "any", "far apart"])
def test_shares_and_sums_are_exact_and_rounded_once(weighted, kind):
    rng = seeded("shares", kind)
    values, counts = rng.normal(0, 1e6, 700), rng.integers(0, 1000, 700)
    weights = {
        "whole": counts,
        "decimals": counts / 100,
        "any": rng.random(700),
        "far apart": rng.random(700) * 2.0 ** rng.integers(-300, 300, 700),
    }[kind]
    exact = [Fraction(str(x) if kind == "decimals" else x) for x in weights.tolist()]
    ask, limit = weighted(values, weights), values[3]
    for inclusive, are_low in (False, values < limit), (True, values <= limit):
        share = sum(compress(exact, are_low)) / sum(exact)
        assert ask("share_below", limit, inclusive) == float(share)
    assert ask("sum") == float(sum(Fraction(x) * w for x, w in zip(values, exact, strict=True)))


def test_overlapping_spans_can_each_have_their_own_limit():
    rng = seeded("own limits")
    values, weights = rng.integers(0, 50, 300), rng.integers(1, 9, 300)
    found = ordstat.rolling(values, 100, weights=weights).share_below(values)[99:]
    spans = [slice(stop - 100, stop) for stop in range(100, 301)]
    wanted = [weights[x] @ (values[x] < values[x][-1]) / weights[x].sum() for x in spans]
    assert_array_equal(found, wanted)


def test_a_weighted_sum_of_integers_is_exact_or_refused(weighted):
    assert weighted([2**61 + 1, 1], [3, 4])("sum") == 3 * 2**61 + 7
    assert weighted([-(2**62)], [2])("sum") == -(2**63)
    assert weighted(np.array([2**63 - 1, 1], "u8"), [2, 1])("sum") == 2**64 - 1
    for values in [2**62], np.array([2**63], "u8"), np.array([-(2**62)], "m8[s]"):
        with pytest.raises(OverflowError):
            weighted(values, [2])("sum")
    with refusing("whole weights", "float"):
        weighted([1, 2], [0.5, 1])("sum")


def test_a_weighted_sum_need_not_fit_where_there_is_no_answer():
    sums = ordstat.ranges([2**62, 1, 2], [0, 1], [1, 3], weights=[9, 1, 1], min_count=2).sum()
    assert sums.tolist() == [None, 3]
