from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import bottleneck as bn
import numpy as np
import pandas as pd
import pytest

import ordstat
from ordstat import compat
from ordstat._statistics.quantiles import METHODS
from ordstat.compat import _bottleneck
from tests.awkward import PATTERNS, pick, seeded
from tests.compat.draws import (
    NUMBERS,
    assert_same,
    assert_same_error,
    draw,
    draw_shape,
    parameters_of,
)

NAMES = ["move_median", "move_min", "move_max", "move_argmin", "move_argmax", "move_rank"]
each_function = pytest.mark.parametrize("name", NAMES)
nan, inf = np.nan, np.inf


def draw_window(rng, length):
    window = int(rng.integers(1, min(length, pick(rng, [4, 12, length])) + 1))
    return window, pick(rng, [None, 1, int(rng.integers(1, window + 1))])


@each_function
def test_answers_are_those_of_bottlenecks_compiled_code(name, every_path):
    rng = seeded(name, every_path)
    for _ in range(200):
        shape, axis = draw_shape(rng)
        a = draw(rng, shape, pick(rng, ["f8", "f8", "f4", "i8", "i4"]))
        a = a.astype(a.dtype.newbyteorder("="), copy=False)
        case = *draw_window(rng, shape[axis]), axis
        ours, theirs = getattr(compat, name)(a, *case), getattr(bn, name)(a, *case)
        if name == "move_rank" and a.dtype.kind == "i":
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=2**-51)
            theirs = bn.move_rank(a.astype(float), *case)
        assert_same(ours, theirs, (shape, a.dtype, case))
        assert ours.flags.c_contiguous


@each_function
@pytest.mark.parametrize(("shape", "axis"), [((40_000,), 0), ((20_000, 3), 0), ((2, 9000, 9), 1)])
@pytest.mark.parametrize("window", [5, 300, 17_000])
def test_long_lines_agree_too(name, shape, axis, window):
    rng = seeded(name, shape, window)
    window = min(window, 600 if name == "move_rank" else shape[axis])
    a = rng.integers(0, 5000, shape).astype(pick(rng, ["f4", "f8"]))
    a[rng.random(shape) < 0.01] = nan
    case = window, window // 2, axis
    assert_same(getattr(compat, name)(a, *case), getattr(bn, name)(a, *case))


@each_function
@pytest.mark.parametrize("dtype", [*NUMBERS, ">f8", ">f4", ">i4", "O"])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_every_type_gives_the_type_that_bottleneck_gives(name, dtype):
    a = seeded(name, dtype).integers(0, 9, (3, 12)).astype(dtype)
    ours = getattr(compat, name)(a, 5)
    assert_same(ours, getattr(bn, name)(a.astype(float) if dtype == "O" else a, 5))


def exact(name, window):
    """The answer for the present values of a window, of which the last is the row's own."""
    present = [x for x in window if x == x]
    if name == "move_rank":
        own = window[-1]
        twice = sum((x < own) + (x <= own) for x in present) - 1
        return nan if own != own else 0 if len(present) == 1 else twice / (len(present) - 1) - 1
    if name == "move_median":
        low, high = (sorted(present)[i // 2] for i in (len(present) - 1, len(present)))
        return (
            low + high if inf in (-low, high, low, -high) else (Fraction(low) + Fraction(high)) / 2
        )
    best = min(present) if name.endswith("min") else max(present)
    return window[::-1].index(best) if "arg" in name else best


@each_function
def test_infinities_and_the_ends_of_each_type_get_exact_answers(name, every_path):
    rng = seeded("exact", name, every_path)
    for _ in range(60):
        shape = pick(rng, [1, 1, 9]), int(rng.integers(1, 40))
        a = draw(rng, shape, pick(rng, ["f8", "f8", "i8", "u8", *NUMBERS]), PATTERNS)
        window, min_count = draw_window(rng, shape[1])
        ours = getattr(compat, name)(a, window, min_count)
        expected = np.full(shape, nan)
        for line, i in np.ndindex(shape):
            values = a[line, max(0, i + 1 - window) : i + 1].tolist()
            if sum(x == x for x in values) >= (min_count or window):
                expected[line, i] = exact(name, values)
        if name == "move_rank" and ours.dtype.char == "f":  # Bottleneck's two steps round twice
            np.testing.assert_allclose(ours, expected, rtol=0, atol=2**-23)
        else:
            assert_same(ours, expected.astype(ours.dtype), (a, window, min_count))


def test_calls_that_come_again_in_any_order_and_thread_get_their_own_answers(every_path):
    rng = seeded("again", every_path)
    calls = [
        (name, (rng.normal(size=shape) * 99).astype(dtype), window, min_count, axis)
        for name in NAMES[:-1]
        for shape in [(300,), (600, 9), (9, 600)]
        for dtype in ["f8", "i8", "f4"]
        for window, min_count, axis in [(3, None, -1), (3, 2, -1), (3, 2, 0), (9, 2, 0)]
    ]

    def wander(seed):
        steps = seeded(seed).integers(-2, 4, 400)
        for name, a, *case in (calls[at % len(calls)] for at in steps.cumsum()):
            assert_same(getattr(compat, name)(a[::-1], *case), getattr(bn, name)(a[::-1], *case))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(wander, range(3)))


def test_a_repeated_call_finds_its_plan(monkeypatch):
    a = np.arange(400.0)
    first = compat.move_max(a, 300), compat.move_quantile(a, 300, 0.25)
    monkeypatch.setattr(_bottleneck, "plan_in_c_order", lambda *_: pytest.fail("it was planned"))
    assert_same(compat.move_max(a + 1, 300), first[0] + 1)
    assert_same(compat.move_quantile(a + 1, 300, 0.25), first[1] + 1)


def test_the_age_of_an_infinity_is_never_that_of_a_nan():
    assert compat.move_argmin([inf, nan], 2, 1).tolist() == [0, 1]
    assert compat.move_argmax([-inf, nan], 2, 1).tolist() == [0, 1]


def test_the_highest_integer_ranks_exactly_one():
    assert compat.move_rank(np.arange(60), 50)[-1] == 1


@each_function
@pytest.mark.parametrize(
    "arguments",
    [(0,), (-1,), (6,), (2.0,), (True,), (None,), ("2",), (2, 0), (2, 3), (2, 1.0), (2, True)]
    + [(2, None, axis) for axis in (1, -2, None, 0.0, False)],
    ids=str,
)
def test_mistakes_raise_what_bottleneck_raises(name, arguments):
    ours, a = getattr(compat, name), np.arange(5.0)
    for known in [(1,), (2,), (2, 1), (2, None, 0)]:  # their kernels must not serve equal keys
        ours(a, *known)
    assert_same_error(ours, getattr(bn, name), a, *arguments)


@each_function
def test_single_values_and_empty_lines_are_refused_but_no_lines_are_not(name):
    ours, theirs = getattr(compat, name), getattr(bn, name)
    assert_same_error(ours, theirs, 1.0, 1)
    assert_same_error(ours, theirs, [], 1)
    assert_same(ours(np.zeros((0, 3), "f4"), 2), theirs(np.zeros((0, 3), "f4"), 2))


@pytest.mark.parametrize("dtype", ["c16", "U2", "M8[s]", "m8[s]"])
def test_values_that_are_not_real_numbers_are_refused(dtype):
    with pytest.raises(TypeError, match="a must be"):
        compat.move_min(np.arange(5).astype(dtype), 2)


@each_function
def test_array_likes_give_plain_arrays(name):
    values = [3.0, 1, nan, 4, 4]
    for a in (values, tuple(values), pd.Series(values), np.ma.masked_equal(values, 1)):
        options = {"a": a, "window": np.int8(2), "min_count": np.array(1), "axis": np.int64(0)}
        assert_same(getattr(compat, name)(**options), getattr(bn, name)(**options))
    assert_same(getattr(compat, name)([3, 1, None, 4, 4], 2, 1), getattr(bn, name)(values, 2, 1))


@each_function
def test_signatures_are_bottlenecks(name):
    assert parameters_of(getattr(compat, name)) == parameters_of(getattr(bn.slow, name))


@pytest.mark.parametrize("method", METHODS)
def test_move_quantile_is_the_rolling_quantile_as_floats(method):
    rng = seeded("move_quantile", method)
    for _ in range(40):
        shape, axis = draw_shape(rng)
        a = draw(rng, shape, pick(rng, ["f8", "f4", "i8", "u1"]))
        window, min_count = draw_window(rng, shape[axis])
        q = pick(rng, [0, 1.0, 0.5, rng.random(), [0.1, 1], [0, 1], []])
        ours = compat.move_quantile(a, window, q, min_count, axis, method=method)
        windows = ordstat.rolling(a, window, min_count=min_count, axis=axis)
        dtype = a.dtype if a.dtype.kind == "f" else float
        assert_same(ours, np.ma.filled(windows.quantile(q, method=method).astype(dtype), nan))


def test_move_quantile_takes_q_third_or_by_name():
    a = seeded("q").normal(size=(30, 2))
    expected = pd.DataFrame(a).rolling(5, min_periods=2).quantile(0.25).to_numpy()
    for found in (
        compat.move_quantile(a, 5, 0.25, 2, 0),
        compat.move_quantile(a, 5, 0.25, min_count=2, axis=0),
        compat.move_quantile(a, 5, 2, 0, q=0.25),
        compat.move_quantile(a=a, window=5, axis=0, min_count=2, q=0.25),
    ):
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-15)
    with pytest.raises(TypeError, match="needs q"):
        compat.move_quantile(a, 5, min_count=2)
    with pytest.raises(ValueError, match="q must be from 0 to 1"):
        compat.move_quantile(a, 5, 2)
    with pytest.raises(ValueError, match="method must be one of"):
        compat.move_quantile(a, 5, 0.5, method="middle")
