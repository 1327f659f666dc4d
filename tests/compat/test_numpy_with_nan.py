"""`median`, `quantile` and `percentile`, which pass NaN on."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from ordstat import compat
from ordstat._statistics.quantiles import METHODS
from tests.awkward import pick, seeded
from tests.compat.draws import (
    NUMBERS,
    assert_as,
    assert_same,
    assert_same_error,
    draw,
    draw_reduction,
    parameters_of,
    with_warnings,
)
from tests.versions import needs

X = np.array([[5.0, 1, np.nan], [2, 8, 7]])
CALLS = [("median", ()), ("quantile", (0.25,)), ("percentile", ([25, 50],))]
each_call = pytest.mark.parametrize(("name", "q"), CALLS, ids=[name for name, _ in CALLS])
nan = np.nan


def test_median_has_numpys_answers(every_path):
    rng = seeded("median", every_path)
    for _ in range(300):
        a, options = draw_reduction(rng, ["f8", "f8", "f4", "m8[s]", *NUMBERS])
        assert_as(np, "median", a, **options)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", ["quantile", "percentile"])
@needs(numpy="2.4")
def test_quantiles_have_numpys_answers(name, method):
    rng = seeded("passed on", name, method)
    for _ in range(100):
        a, options = draw_reduction(rng, ["f8", "f4", "f2", "m8[s]", "M8[D]", "i8", "i2", "u1"])
        q = rng.integers(0, 101, pick(rng, [(), (), 1, 3, 9, 140])) * pick(rng, [1, rng.random()])
        q = np.asarray(q / 100 if name == "quantile" else q)
        q = pick(rng, [q.tolist(), q.tolist(), q[()], q.astype("f4")[()]])
        assert_as(np, name, a, q, method=method, **options)


@pytest.mark.parametrize("dtype", ["f8", "f4", "i8"])
@pytest.mark.parametrize("q", [0.3, [0.3, 0.9], [[0.1, 0.2], [0.5, 1]]], ids=np.size)
def test_series_of_every_length_share_their_plans_rightly(dtype, q, every_path):
    rng = seeded("plans", dtype)
    for length in [*rng.permutation(140) + 1, 4096, 4097, 16385, 40_001]:
        a = (rng.normal(size=length) * 1000).astype(dtype)
        assert_as(np, "median", a)
        if dtype != "f4" or np.ndim(q):  # before NumPy 2.4, a lone q became a float32 too
            assert_as(np, "quantile", a, q)


def test_all_orders_of_the_axes_in_memory_agree():
    a = seeded("orders").normal(size=(4, 5, 6, 7))
    for order in (3, 2, 1, 0), (2, 0, 3, 1):
        for axis in None, 0, 2, 3, (0, 3), (2, 1):
            assert_as(np, "median", a.transpose(order), axis)
            assert_as(np, "quantile", a.transpose(order), [0.2, 0.7], axis)


@needs(numpy="2.4")
def test_weights_give_numpys_answers(every_path):
    rng = seeded("weights and NaN", every_path)
    for _ in range(100):
        a, options = draw_reduction(rng, ["f8", "f4", "i4"])
        weights = pick(rng, [rng.integers(1, 4, a.shape), rng.random(a.shape)])
        q = pick(rng, [0, 1.0, 0.28, np.arange(0, 101, 7) / 100, rng.random()])
        assert_as(np, "quantile", a, q, method="inverted_cdf", weights=weights, **options)
    assert_as(np, "quantile", [1, nan], 0.5, method="inverted_cdf", weights=[1, 0])
    assert_as(np, "quantile", X, 0.5, 1, method="inverted_cdf", weights=[0, 0, 1])


@each_call
@pytest.mark.parametrize(
    "a", [3, 2.5, np.float32(1), np.array(nan), [1, 2], range(4), pd.Series([1, nan, 4])], ids=type
)
@needs(numpy="2.4")
def test_scalars_and_array_likes_are_read_as_numpy_reads_them(name, q, a):
    assert_as(np, name, a, *q)


@pytest.mark.parametrize(("shape", "axis"), [(0, None), ((0, 3), 0), ((0, 3), 1)], ids=str)
def test_empty_input_has_numpys_answers_and_warnings(shape, axis):
    assert_as(np, "median", np.zeros(shape), axis)


@each_call
@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", [None, 0, (1, 0)], ids=str)
def test_out_is_filled_and_returned_and_the_input_stays(name, q, keepdims, axis):
    expected, a = np.asarray(getattr(np, name)(X, *q, axis, keepdims=keepdims), "f4"), X.copy()
    out = np.empty_like(expected)
    assert getattr(compat, name)(a, *q, axis, out, True, keepdims=keepdims) is out
    assert_same(out, expected)
    assert_same(a, X)


def test_masked_values_are_left_out_and_nan_is_still_passed_on():
    rng = seeded("masks")
    for _ in range(100):
        shape = pick(rng, [2, 30]), int(rng.integers(1, 20))
        mask = rng.random(shape) < pick(rng, [0, 0.2, 0.9])
        a = np.ma.array(draw(rng, shape, pick(rng, ["f8", "i4"])), mask=mask)
        found, warned = with_warnings(compat.median, a, 1)
        expected = [np.median(line.compressed()) if line.count() else -1.0 for line in a]
        assert_same(found.filled(-1), np.array(expected))
        assert np.array_equal(np.ma.getmaskarray(found), mask.all(axis=1))
        assert not warned


def test_a_series_that_is_all_masked_gives_a_masked_answer():
    a = np.ma.array([[1, 2, nan], [4, 5, 6], [1, nan, 3]], mask=[[0, 0, 1], [1, 1, 1], [1, 0, 0]])
    assert str(compat.percentile(a, [0, 50], 1).tolist()) == "[[1.0, None, nan], [1.5, None, nan]]"
    assert compat.median([a[0], a[1], [3, 4, 5]], 0).tolist() == [2, 3, 5]
    assert compat.median(a[1]) is np.ma.masked
    assert_same(compat.median(a, 1, np.zeros(3)), np.array([1.5, nan, nan]))
    with pytest.raises(ValueError, match="only masked values"):
        compat.median(a, 1, np.zeros(3, int))
    with pytest.raises(TypeError, match="must be integers"):  # NumPy would ignore the mask
        compat.median(a.astype(complex))


class Tagged(np.ndarray):
    def __array_function__(self, function, types, arguments, options):
        return function.__name__


@pytest.mark.parametrize("name", ["median", "quantile", "percentile"])
@pytest.mark.parametrize("prefix", ["", "nan"])
@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_classes_and_types_that_ordstat_does_not_know_go_to_numpy(name, prefix):
    name, q = prefix + name, () if name == "median" else (1,)
    ours, theirs = getattr(compat, name), getattr(np, name)
    assert ours(X.view(Tagged), *q) == name
    assert_same(ours(X.view(np.recarray), *q, 1), theirs(X.view(np.recarray), *q, 1))
    assert_same(ours(X.astype("g"), *q, 1), theirs(X.astype("g"), *q, 1))
    thirds = [Fraction(1, 3), Fraction(2, 3)]
    assert repr(ours(thirds, *q)) == repr(theirs(thirds, *q))


def test_numpy_may_be_patched_with_them(monkeypatch):
    monkeypatch.setattr(np, "median", compat.median)
    assert np.median([1j, 3j]) == 2j


def test_a_q_that_is_a_fraction_is_exact():
    assert compat.quantile([0, 1], Fraction(1, 3)) == Fraction(1, 3)


@each_call
def test_quantities_keep_their_unit_and_astropys_masks_are_heeded(name, q):
    units, masked = map(pytest.importorskip, ["astropy.units", "astropy.utils.masked"])
    for a in X * units.km, masked.Masked(X * units.km, X > 7):
        assert repr(getattr(compat, name)(a, *q, 1)) == repr(getattr(np, name)(a, *q, 1))


WEIGHTED = {"method": "inverted_cdf"}


@pytest.mark.parametrize("name", ["quantile", "percentile"])
@pytest.mark.parametrize(
    "changes",
    [{"q": q} for q in (-1, 101, nan, [0.5, 200], np.zeros((1, 1, 1)), None)]
    + [{"axis": axis} for axis in (2, -3, (0, 0), 0.5)]
    + [{"method": "middle"}, {"a": X + 0j}, {"weights": np.ones((2, 3))}]
    + [{"axis": 0, "out": np.empty(2)}, WEIGHTED | {"weights": [1, 1], "axis": 1}]
    + [WEIGHTED | {"weights": np.full((2, 3), weight)} for weight in (-1, 0, nan, np.inf)],
    ids=lambda changes: ",".join(changes),
)
@pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning")
@needs(numpy="2.4")
def test_mistakes_raise_what_numpy_raises(name, changes):
    assert_same_error(getattr(compat, name), getattr(np, name), **{"a": X, "q": 0.5} | changes)


def test_only_quantiles_are_broadcast_to_fill_out():
    assert_as(np, "quantile", X[1], 0.5, out=np.empty(2))
    assert_same_error(compat.median, np.median, X[1], out=np.empty(2))


def test_quantiles_are_not_cut_to_fit_integers():
    with pytest.raises(TypeError, match="Cannot cast"):
        compat.quantile(X[1], 0.3, out=np.zeros((), int))


@pytest.mark.parametrize("name", ["median", "quantile", "percentile"])
@needs(numpy="2.4")
def test_signatures_are_numpys(name):
    assert parameters_of(getattr(compat, name)) == parameters_of(getattr(np, name))
