from fractions import Fraction

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from tests.awkward import extremes, seeded
from tests.kernels.direct import SHAPES, blank, in_order, on_kernel, series, shaped

SIZES = [0, 1, 2, *(2**power + off for power in (3, 4, 5, 6, 7, 9, 11, 13) for off in (-1, 0, 1))]


@pytest.mark.parametrize("shape", SHAPES)
def test_the_sort_is_stable_around_every_threshold(kernels, shape):
    for size in SIZES:
        values, out = shaped(shape, size), blank(size)
        for piece, share in (16, 0.1), (1 << 20, 0):
            mask = seeded(size).random(size) < share
            present = kernels.order(series(kernels, values, mask), piece, out)
            assert np.array_equal(out[:present], in_order(values, mask, 0, size))
            assert np.array_equal(np.sort(out), np.arange(size))


def test_the_sort_sees_a_difference_in_any_one_bit(kernels):
    for bit in range(62):
        values = np.array([1 << bit, 0] * 6 + [-(2**63), 2**62])
        kernels.order(series(kernels, values), 64, out := blank(len(values)))
        assert np.array_equal(out, np.argsort(values, kind="stable"))


@pytest.mark.parametrize("dtype", ["float64", "float32", "int64", "int32", "uint32", "int8"])
def test_lanes_find_every_rank_and_pair_of_ranks(kernels, dtype):
    rng = seeded(dtype)
    pool = np.concatenate([extremes(dtype), rng.integers(-50, 50, 40).astype(dtype)])
    for width in (1, 2, 3, 4, 5, 7, 8, 9, 12, 13, 18, 19, 31, 32, 33):
        for count in (1, 3, 15, 16, 17, 32, 33, 65, 257, 700):
            values = rng.choice(pool, count + width - 1)
            expected = np.sort(sliding_window_view(values, width)).T
            for ranks in (1, 2):
                for rank in range(width - ranks + 1):
                    outs = [blank(count, dtype) for _ in range(ranks)]
                    on_kernel(kernels, series(kernels, values), width, rank, outs)
                    assert np.array_equal(outs, expected[rank : rank + ranks]), (width, count, rank)


def test_lanes_rank_a_nan_last(kernels):
    values = shaped("noise", 2000)
    values[::97] = np.nan
    for width in (3, 7, 21):
        windows = sliding_window_view(values, width)
        out = blank(len(windows), float)
        on_kernel(kernels, series(kernels, values), width, width // 2, [out])
        assert np.array_equal(out, np.sort(windows)[:, width // 2])


@pytest.mark.parametrize("size", [0, 1, 15, 16, 17, 500])
def test_search_sorted_agrees_with_numpy(kernels, size):
    rng = seeded(size)
    keys = np.sort(rng.integers(0, size + 1, size))
    lows, highs = np.sort(rng.integers(0, size + 1, (2, size)), axis=0)
    for needles in (keys - 3, keys + 1, rng.permutation(keys)):
        for low, high in (0, size), (lows, highs):
            kernels.search_sorted(keys, needles, low, high, out := blank(size))
            assert np.array_equal(out, np.clip(np.searchsorted(keys, needles), low, high))


def test_search_sorted_visits_separately_sorted_groups_in_any_order(kernels):
    rng = seeded("groups")
    groups, needles = rng.integers(0, 5, 400), rng.integers(-1, 51, 400)
    keys = np.sort(rng.integers(0, 50, (5, 30)))
    kernels.search_sorted(keys.ravel(), needles, groups * 30, groups * 30 + 30, out := blank(400))
    assert np.array_equal(out, groups * 30 + (keys[groups] < needles[:, None]).sum(axis=1))


def test_integers_survive_text_to_the_ends_of_int64(kernels):
    values = extremes("int64")
    parsed, stopped = kernels.parse_integers(kernels.format_integers(values))
    assert (parsed.tolist(), stopped) == (values.tolist(), -1)
    for word in (2**63, -(2**63) - 1, 2**64 + 1, "-", "+", "1x", "--1", "\0"):
        assert kernels.parse_integers(f"7 {word}".encode())[1] == 2


def test_digits_end_at_any_other_byte_after_any_length(kernels):
    digits = b"9182736450918273645"
    for length in range(1, len(digits) + 1):
        for byte in set(range(256)) - set(digits):
            for room in b"", b" " * 8:
                parsed, stopped = kernels.parse_integers(digits[:length] + bytes([byte]) + room)
                if bytes([byte]).isspace():
                    assert (parsed.tolist(), stopped) == ([int(digits[:length])], -1)
                else:
                    assert stopped == 0


@pytest.mark.parametrize("dtype", ["int8", "int64", "uint64", "float32", "float64", "m8[s]"])
def test_the_average_of_two_values_is_rounded_once(kernels, dtype):
    ends = extremes(dtype)
    ends = ends[np.isfinite(ends)]
    low, high = (each.ravel() for each in np.meshgrid(ends, ends))
    out = blank(len(low), float if ends.dtype.kind in "iu" else dtype)
    is_time = ends.dtype.kind == "m"
    numbers = (low.view("i8"), high.view("i8")) if is_time else (low, high)
    kernels.average(series(kernels, low), high, out)
    pairs = zip(*(each.tolist() for each in numbers), strict=True)
    means = [(int if is_time else float)((Fraction(a) + Fraction(b)) / 2) for a, b in pairs]
    assert np.array_equal(out, np.array(means, out.dtype))
    with pytest.raises(ValueError, match="wrong length"):
        kernels.average(series(kernels, low), high[1:], out)
