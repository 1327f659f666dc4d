from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import ordstat
from ordstat import compat
from ordstat._statistics.quantiles import METHODS
from tests.awkward import PATTERNS, pick, seeded
from tests.compat.draws import (
    NUMBERS,
    assert_same,
    assert_same_error,
    draw,
    draw_reduction,
    parameters_of,
    with_warnings,
)
from tests.versions import needs

X = np.array([[5.0, 1, np.nan], [2, 8, 7]])
ALL_NAN = RuntimeWarning, "All-NaN slice encountered"
nan, inf = np.nan, np.inf


def assert_as_numpy(name, a, *arguments, **options):
    ours, warned = with_warnings(getattr(compat, name), a, *arguments, **options)
    plain = a.astype(a.dtype.newbyteorder("=")) if isinstance(a, np.ndarray) else a
    theirs, expected = with_warnings(getattr(np, name), plain, *arguments, **options)
    case = np.shape(a), np.asarray(a).dtype, arguments, options
    if ALL_NAN in expected and not ours.ndim:
        ours = ours[()]
    if ALL_NAN in expected and theirs.dtype != ours.dtype:
        # NumPy takes the type from the first series, and gives an empty one the values' own.
        ours = ours.astype(theirs.dtype)
    assert_same(ours, theirs, case)
    assert warned == expected, case


def test_nanmedian_has_numpys_answers_and_warnings(every_path):
    rng = seeded("nanmedian", every_path)
    for _ in range(300):
        a, options = draw_reduction(rng, ["f8", "f8", "f4", "m8[s]", *NUMBERS])
        assert_as_numpy("nanmedian", a, **options)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", ["nanquantile", "nanpercentile"])
@needs(numpy="2.4")
def test_quantiles_have_numpys_answers_and_warnings(name, method):
    rng = seeded(name, method)
    for _ in range(100):
        a, options = draw_reduction(
            rng, ["f8", "f4", "f2", "m8[s]", "M8[D]", "i8", "i2", "u1", "u4"]
        )
        q = (
            rng.integers(0, 101, pick(rng, [(), (), (1,), (3,)]))
            if rng.random() < 0.5
            else rng.uniform(0, 100, pick(rng, [(), 2]))
        )
        q = np.asarray(q / 100 if name == "nanquantile" else q)
        q = pick(rng, [q.tolist(), q.tolist(), q[()], q.astype("f4")[()]])
        assert_as_numpy(name, a, q, method=method, **options)


@pytest.mark.parametrize("q", [0.3, [0.3, 0.9], np.float32(0.3)], ids=str)
@pytest.mark.parametrize("dtype", ["f8", "f4", "f2", "i8"])
@pytest.mark.parametrize(("shape", "axis"), [((150_000,), 0), ((40, 3500), 1), ((7000, 20), 0)])
@needs(numpy="2.4")
def test_large_arrays_agree_too(q, dtype, shape, axis):
    a = draw(seeded(dtype, shape), shape, dtype)
    assert_as_numpy("nanquantile", a, q, axis)
    assert_as_numpy("nanmedian", a, axis)


@pytest.mark.parametrize("q", [0, 1, True, [0, 1], []], ids=str)
@pytest.mark.parametrize("dtype", ["i2", "f4"])
def test_a_whole_q_keeps_the_type_as_in_numpy(q, dtype):
    assert_as_numpy("nanquantile", np.arange(6, dtype=dtype), q)


@pytest.mark.parametrize("method", ["linear", "hazen", "nearest"])
def test_many_quantiles_at_once_agree_too(method, every_path):
    rng = seeded("many", method, every_path)
    for _ in range(25):
        a, options = draw_reduction(rng, ["f8", "f4", "f2", "m8[s]", "i8", "u1"])
        q = rng.random(pick(rng, [7, 40, 200])).astype(pick(rng, ["f8", "f8", "f4"]))
        assert_as_numpy("nanquantile", a, q, method=method, **options)
    q = rng.random((3, 4))
    assert_as_numpy("nanquantile", rng.random(50), q, method=method)
    assert_as_numpy("nanquantile", np.full(5, nan), q, method=method)


@pytest.mark.parametrize(
    "q", [0.3, [0.05, 0.5, 1], np.float32(0.7), np.arange(151) / 150], ids=np.size
)
@pytest.mark.parametrize("method", ["linear", "hazen", "nearest"])
@pytest.mark.parametrize("dtype", ["f8", "f4"])
@needs(numpy="2.4")
def test_series_of_every_length_share_their_places_rightly(q, method, dtype):
    rng = seeded("lengths", method)
    for length in rng.permutation(140) + 1:
        a = rng.normal(size=length).astype(dtype)
        a[1 : 1 + rng.integers(3)] = nan
        assert_as_numpy("nanquantile", a, q, method=method)


def test_all_the_axes_of_q_come_first():
    a, q = seeded("axes of q").random((3, 4, 5)), np.array([[0.1, 0.2], [0.3, 0.4]])
    assert_as_numpy("nanquantile", a, q, axis=1)
    assert_same(compat.nanquantile(a, q, axis=(0, 2)), np.quantile(a, q, axis=(0, 2)))


@needs(numpy="2.4")
def test_weights_give_numpys_answers(every_path):
    rng = seeded("weights", every_path)
    for _ in range(100):
        a, options = draw_reduction(rng, ["f8", "f4", "i4"])
        weights = pick(rng, [rng.integers(1, 4, a.shape), rng.random(a.shape)])
        q = pick(rng, [0, 1.0, 0.28, np.arange(0, 101, 7) / 100, np.float32(0.3), rng.random()])
        assert_as_numpy("nanquantile", a, q, method="inverted_cdf", weights=weights, **options)


def test_a_share_that_whole_weights_meet_exactly_is_met():
    a, q = np.arange(25.0), np.arange(26) / 25
    assert_as_numpy("nanquantile", a, q, method="inverted_cdf", weights=np.ones(25))


def test_weights_may_be_one_for_each_row_zero_or_huge():
    def median(a, weights, axis=None):
        return compat.nanquantile(a, 0.5, axis, method="inverted_cdf", weights=weights).tolist()

    assert median(X, [1, 0, 3], axis=1) == [5, 7]
    assert median([1, 2, 3], [2**62, 2**62 - 1, 2**62]) == 2
    assert median([1, nan, 3], [1, nan, 2]) == 3


def test_extreme_values_get_the_librarys_answers_and_exact_medians():
    rng = seeded("extremes")
    for _ in range(300):
        a = draw(rng, (int(rng.integers(1, 9)),), pick(rng, NUMBERS), PATTERNS, gaps=False)
        low, high = (np.sort(a)[i // 2].item() for i in (len(a) - 1, len(a)))
        is_finite = np.isfinite([float(low), float(high)]).all()
        mean = float((Fraction(low) + Fraction(high)) / 2) if is_finite else low + high
        median = compat.nanmedian(a)
        assert_same(median, median.dtype.type(mean), a)
        found, expected = compat.nanquantile(a, 0.3), ordstat.along(a).quantile(0.3)
        if found.itemsize == 8 or not np.isfinite(expected):
            assert_same(found, expected, a)
        else:
            room = 2 * np.finfo(found.dtype).eps * float(np.abs(a[np.isfinite(a)]).max())
            assert abs(float(found) - float(expected)) <= room + np.finfo(found.dtype).tiny, a


def test_opposite_infinities_give_nan_without_the_warning_for_no_values():
    median, warned = with_warnings(compat.nanmedian, [-inf, inf])
    assert np.isnan(median)
    assert not warned


def test_the_warning_points_at_the_caller():
    for call in (compat.nanmedian, lambda a: compat.nanpercentile(a, 5)):
        with pytest.warns(RuntimeWarning, match="All-NaN") as caught:
            call([nan])
        assert caught[0].filename == __file__


@pytest.mark.parametrize("axis", [None, 0, 1, (0, 1)], ids=str)
@pytest.mark.parametrize("dtype", ["f4", "i4"])
@pytest.mark.parametrize("keepdims", [False, True])
def test_empty_input_gives_numpys_gaps(axis, dtype, keepdims):
    a = np.zeros((0, 3), dtype)
    for name, q in [("nanmedian", ()), ("nanquantile", (0.5,))]:
        ours, warned = with_warnings(getattr(compat, name), a, *q, axis, keepdims=keepdims)
        theirs, expected = with_warnings(getattr(np, name), a, *q, axis, keepdims=keepdims)
        assert_same(ours, theirs)
        assert warned[:1] == expected[:1]


def test_empty_input_still_has_an_answer_for_each_q():
    with pytest.warns(RuntimeWarning, match="empty slice"):
        assert_same(compat.nanquantile([], [0.1, 0.9]), np.array([nan, nan]))


@pytest.mark.parametrize(
    "a", [3, 2.5, np.float32(1), np.array(nan), [1, 2], range(4), pd.Series([1, nan, 4])], ids=type
)
def test_scalars_and_array_likes_are_read_as_numpy_reads_them(a):
    assert_as_numpy("nanmedian", a)
    assert_as_numpy("nanpercentile", a, [10, 50], keepdims=True)


def test_no_axes_at_all_leave_each_value_alone():
    assert_as_numpy("nanmedian", X, axis=())


@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", [None, 0, (1, 0)], ids=str)
@pytest.mark.parametrize("q", [(), (0.3,), ([0.3, 0.6],)], ids=str)
def test_out_is_filled_and_returned(keepdims, axis, q):
    name = "nanquantile" if q else "nanmedian"
    expected = np.asarray(getattr(np, name)(X, *q, axis, keepdims=keepdims), "f4")
    out = np.empty_like(expected)
    assert getattr(compat, name)(X, *q, axis, out, keepdims=keepdims) is out
    assert_same(out, expected)


def test_the_input_stays_even_if_it_may_be_overwritten():
    a = X.copy()
    assert compat.nanmedian(a, overwrite_input=True) == 5
    assert_same(a, X)


def test_masked_values_are_missing():
    a = np.ma.array([[1, 2, 90], [4, 5, 6]], mask=[[0, 0, 1], [1, 1, 1]])
    assert_as_numpy("nanmedian", a.astype(float), axis=1)
    assert compat.nanquantile(a, 1.0) == 2
    with pytest.warns(RuntimeWarning, match="All-NaN"):
        assert compat.nanquantile(a, 1.0, axis=1, method="lower").tolist() == [2, None]


def test_quantities_keep_their_unit():
    units = pytest.importorskip("astropy.units")
    assert compat.nanmedian([1, nan, 4] * units.km) == 2500 * units.m


WEIGHTED = {"method": "inverted_cdf"}


@pytest.mark.parametrize("name", ["nanquantile", "nanpercentile"])
@pytest.mark.parametrize(
    "changes",
    [{"q": q} for q in (-1, 101, nan, [0.5, 200], np.zeros((1, 1, 1)), None)]
    + [{"axis": axis} for axis in (2, -3, (0, 0), 0.5)]
    + [{"method": "middle"}, {"a": X + 0j}, {"weights": np.ones((2, 3))}]
    + [{"axis": 0, "out": np.empty(2)}, WEIGHTED | {"weights": [1, 1], "axis": 1}]
    + [WEIGHTED | {"weights": [1, 1, 1]}]
    + [WEIGHTED | {"weights": np.full((2, 3), weight)} for weight in (-1, 0, nan, inf)],
    ids=lambda changes: ",".join(changes),
)
@pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning")
@needs(numpy="2.4")
def test_mistakes_raise_what_numpy_raises(name, changes):
    assert_same_error(getattr(compat, name), getattr(np, name), **{"a": X, "q": 0.5} | changes)


@pytest.mark.parametrize("name", ["nanmedian", "nanquantile", "nanpercentile"])
@needs(numpy="2.4")
def test_signatures_are_numpys(name):
    assert parameters_of(getattr(compat, name)) == parameters_of(getattr(np, name))
