import itertools
import math

import numpy as np
import pytest

from tests.awkward import seeded
from tests.kernels.direct import (
    SHAPES,
    STRUCTURES,
    blank,
    exact_sum,
    in_order,
    select,
    series,
    shaped,
)


def check_every_question(kernels, structure, values, mask, starts, stops):
    rng, size = seeded(len(values)), len(starts)
    orders = [in_order(values, mask, *span) for span in zip(starts, stops, strict=True)]
    counts = np.array([len(order) for order in orders])
    structure.count(starts, stops, out := blank(size))
    assert np.array_equal(out, counts)

    ranks = [counts // 2, counts - 1, rng.integers(0, np.maximum(counts, 1))]
    for ks, found in zip(ranks, select(structure, starts, stops, ranks), strict=True):
        expected = [order[k] for order, k in zip(orders, ks, strict=True) if len(order)]
        assert found[counts > 0].tolist() == expected

    limits = rng.choice(values[values == values] if counts.any() else np.zeros(1), size)
    structure.count_at_most(starts, stops, series(kernels, limits), out)
    assert out.tolist() == [(values[o] <= x).sum() for o, x in zip(orders, limits, strict=True)]

    firsts = np.maximum(counts // 2 - 6, 0)
    ends = np.minimum(firsts + 12, counts)
    structure.sums(starts, stops, firsts, ends, True, means := blank(size, float))
    for order, first, end, mean in zip(orders, firsts, ends, means, strict=True):
        run = values[order[first:end]]
        assert mean == float(exact_sum(run) / max(1, len(run)))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", STRUCTURES)
def test_every_structure_answers_as_a_stable_sort_does(kernels, name, shape):
    sizes = [1, 64, 1024] if name == "ring" else [1, 63, 64, 65, 256, 257, 1025, 4097]
    for size in sizes:
        rng, values = seeded(name, size), shaped(shape, size)
        mask = rng.random(size) < size % 2 / 10
        structure = STRUCTURES[name](kernels, series(kernels, values, mask))
        starts, stops = np.sort(rng.integers(0, size + 1, (2, 12)), axis=0)
        starts[0], stops[0] = 0, size
        starts, stops = np.r_[starts, np.sort(starts)], np.r_[stops, np.sort(stops)]
        check_every_question(kernels, structure, values, mask, starts, stops)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("width", [1, 16, 17, 159, 160, 700])
def test_tiles_and_bands_follow_fixed_ranks_from_tile_to_tile(kernels, shape, width):
    values = shaped(shape, 4500)
    starts, stops = range(len(values) - width + 1), range(width, len(values) + 1)
    checked = starts[::23]
    orders = [in_order(values, np.zeros(len(values), bool), at, at + width) for at in checked]
    for name in ("tiles", "tight bands"):
        structure = STRUCTURES[name](kernels, series(kernels, values))
        for ranks in ([0], [width - 1], [width // 2], [(width - 1) // 2, width // 2, width // 9]):
            for k, found in zip(ranks, select(structure, starts, stops, ranks), strict=True):
                answered = [k < len(order) for order in orders]
                assert found[checked][answered].tolist() == [o[k] for o in orders if k < len(o)]


def test_a_wavelet_counts_up_to_every_rank(kernels):
    values = seeded("ranks").permutation(300)
    tree = STRUCTURES["wavelet"](kernels, series(kernels, values))
    tree.count_at_most(1, 299, series(kernels, np.arange(300)), out := blank(300))
    assert out.tolist() == [(values[1:299] <= limit).sum() for limit in range(300)]


@pytest.mark.parametrize("name", ["tiles", "tight bands", "ring"])
def test_rank_of_row_counts_the_lower_and_the_equal(kernels, name):
    values = seeded(name).integers(0, 6, 256)
    structure = STRUCTURES[name](kernels, series(kernels, values))
    below, through = blank(247), blank(247)
    structure.rank_of_row(range(247), range(10, 257), range(4, 251), below, through)
    assert below.tolist() == [(values[i : i + 10] < values[i + 4]).sum() for i in range(247)]
    assert through.tolist() == [(values[i : i + 10] <= values[i + 4]).sum() for i in range(247)]


def test_a_grid_stays_right_while_its_buckets_split_and_empty(kernels):
    rng, values, mask = seeded("edits"), np.zeros(200), np.zeros(200, bool)
    held, slots = series(kernels, values, mask), kernels.Slots(200, 200, 7)
    grid, rebuilt = kernels.Grid(held, slots, 3, 16), 0
    for step in range(1500):
        at = int(rng.integers(200))
        grid.hide(at)
        values[at], mask[at] = step // 9, rng.random() < 0.2
        if not grid.show(at):
            grid, rebuilt = kernels.Grid(held, slots, 3, 16), rebuilt + 1
        if step % 25 == 0:
            assert grid.is_sound()
            starts, stops = np.sort(rng.integers(0, 201, (2, 4)), axis=0)
            check_every_question(kernels, grid, values, mask, starts, stops)
    assert rebuilt


@pytest.mark.parametrize("name", STRUCTURES)
@pytest.mark.parametrize(
    "four",
    [
        [1, 2**-53, 0, 0],
        [1 + 2**-52, 2**-53, 0, 0],
        [1, 2**-53, 5e-324, 0],
        [-1, -(2**-53), 5e-324, 0],
        [1e300, 1, -1e300, 1e-300],
        [5e-324, 5e-324, 0, 0],
        [5e-324, 1e-323, 1.5e-323, 0],
        [2.0**16, math.nextafter(2.0**16, 0), 2.0**-16, -math.nextafter(2.0**-16, 0)],
    ],
)
def test_sums_and_means_are_rounded_once_with_ties_to_even(kernels, name, four):
    values = np.array(four, float)
    structure = STRUCTURES[name](kernels, series(kernels, values))
    for mean in (False, True):
        structure.sums(0, 4, 0, 4, mean, out := blank(1, float))
        assert out[0] == float(exact_sum(values) / (4 if mean else 1))


@pytest.mark.parametrize(
    ("pair", "dtype", "fits"),
    [
        ([2**62, 2**62 - 1], "int64", True),
        ([2**62, 2**62], "int64", False),
        ([-(2**62), -(2**62)], "int64", True),
        ([-(2**62), -(2**62) - 1], "int64", False),
        ([2**63, 2**63 - 1], "uint64", True),
        ([2**63, 2**63], "uint64", False),
    ],
)
def test_an_integer_sum_overflows_exactly_at_the_end_of_its_type(kernels, pair, dtype, fits):
    tree = STRUCTURES["wavelet"](kernels, series(kernels, np.array(pair, dtype)))
    assert tree.sums(0, 2, 0, 2, False, out := blank(1, dtype)) == (-1 if fits else 0)
    assert not fits or out[0] == sum(pair)


def test_a_mean_just_above_a_tie_is_rounded_up(kernels):
    """The first 96 binary places of 1 / count end in a tie, which only the remainder breaks."""
    count = 3124831
    values = np.zeros(count, np.uint8)
    values[-1] = 1
    tiles = STRUCTURES["tiles"](kernels, series(kernels, values))
    tiles.sums(0, count, 0, count, True, out := blank(1, float))
    assert out[0] == 1 / count


def test_a_ring_window_orders_ties_by_position_as_it_wraps_around(kernels):
    ring = seeded("ring").integers(0, 3, 64)
    window = kernels.RingWindow(series(kernels, ring), 6)
    found = select(window, range(300), range(50, 350), [20])[0]
    slots = [np.arange(start, start + 50) % 64 for start in range(300)]
    assert found.tolist() == [at[np.argsort(ring[at], kind="stable")[20]] for at in slots]
    assert window.is_sound()


@pytest.mark.parametrize("fanout", [6, 7, 64])
@pytest.mark.parametrize("shape", ["noise", "falling", "ties", "holes", "int64 ends"])
def test_a_ring_window_stays_balanced_as_it_swells_and_drains(kernels, shape, fanout):
    ring, rng = shaped(shape, 8192), seeded(shape, fanout)
    window, start, stop = kernels.RingWindow(series(kernels, ring), fanout), 0, 0
    for step in range(120):
        swells = step % 60 < 30
        stop = min(stop + int(rng.integers(500 if swells else 20)), start + len(ring))
        start += int(rng.integers(20 if swells else 500))
        start = min(start, stop)
        rows = np.arange(start, stop) % len(ring)
        expected = rows[in_order(ring[rows], np.zeros(len(rows), bool), 0, len(rows))]
        found = blank(len(expected))
        window.select(start, stop, [range(len(expected))], [found], True)
        assert found.tolist() == expected.tolist()
        assert window.is_sound()


def test_a_ring_window_follows_every_move_from_one_span_to_another(kernels):
    ring = shaped("noise", 16)
    window = kernels.RingWindow(series(kernels, ring), 6)
    spans = list(itertools.combinations_with_replacement(range(0, 17, 2), 2))
    for start, stop in itertools.chain.from_iterable(itertools.product(spans, spans)):
        found = blank(stop - start + 1)
        window.select(start, stop, [range(len(found))], [found], True)
        assert found.tolist() == [*(start + ring[start:stop].argsort()), -1]


@pytest.mark.parametrize("size", [4096, 4097, 262_145])
@pytest.mark.parametrize("shape", ["noise", "ties", "holes", "int64 ends", "uint64 ends"])
def test_a_wavelet_tree_adds_up_through_every_stage(kernels, shape, size):
    values, rng = shaped(shape, size), seeded(shape, size)
    tree = kernels.Wavelet(series(kernels, values), 1 << 12, threads=2)
    for start, length in (0, size), (size - 300, 300), (rng.integers(size - 2000), 2000):
        ordered = values[in_order(values, np.zeros(size, bool), start, start + length)]
        first, mean = int(rng.integers(len(ordered) - 1)), blank(1, float)
        stop = min(len(ordered), first + 3000)
        tree.sums(int(start), int(start + length), first, stop, True, mean)
        assert mean[0] == float(exact_sum(ordered[first:stop]) / (stop - first))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_wavelet_tree_is_the_same_on_any_number_of_threads(kernels, shape):
    values = shaped(shape, 600_000)
    one, three = (kernels.Wavelet(series(kernels, values), 1 << 20, threads=n) for n in (1, 3))
    assert np.array_equal(one.image(), three.image())
    order = one.image().view(np.int32)[: len(values)]
    assert np.array_equal(order, np.argsort(values, kind="stable"))
