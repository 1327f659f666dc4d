"""No argument, and no other thread, may lead a kernel out of bounds. Sanitizers sharpen these."""

import threading
from contextlib import contextmanager

import numpy as np
import pytest

from ordstat._engines.tuning import Tuning
from tests.awkward import extremes, seeded
from tests.kernels.direct import COUNTED, STRUCTURES, blank, on_kernel, select, series, shaped

REFUSALS = (ValueError, IndexError, TypeError, OverflowError, BufferError, RuntimeError)
SIZE = 256
HUGE = 2**63 - 1


@pytest.fixture(params=STRUCTURES)
def structure(kernels, request):
    return STRUCTURES[request.param](kernels, series(kernels, shaped("noise", SIZE)))


def test_bounds_outside_the_series_are_refused(structure):
    for starts, stops in [
        (-1, 3),
        (3, 2),
        (0, SIZE + 1),
        (0, HUGE),
        (-HUGE - 1, HUGE),
        (0, 2**64),
        (0, range(SIZE - 1, SIZE + 2)),
        (range(2, -1, -1), 5),
        (range(2), 5),
        (range(0, 3 * 2**62, 2**62), 5),
        (np.array([0, -1, 0]), 5),
        (0, np.array([1, SIZE + 1, 1])),
        (np.zeros(2, np.int64), 5),
        (np.zeros(3, np.int32), 5),
        (None, 5),
    ]:
        with pytest.raises(REFUSALS):
            structure.select(starts, stops, [0], [out := blank(3)], True)
        assert np.array_equal(out, blank(3))


def test_outputs_that_cannot_take_the_answers_are_refused(structure):
    misaligned = np.zeros(25, np.uint8)[1:].view(np.int64)
    read_only = np.broadcast_to(blank(3), 3)
    for out in blank(2), blank(3, np.int32), blank(6)[::2], blank((3, 1)), misaligned, read_only:
        with pytest.raises(REFUSALS):
            structure.select(0, 5, [0, 1], [blank(3), out], True)
    for ranks, outs in ([], []), ([0, 1], [blank(3)]), ([blank(2)], [blank(3)]):
        with pytest.raises(REFUSALS):
            structure.select(0, 5, ranks, outs, True)


def test_a_list_that_shrinks_during_the_call_is_read_as_it_was(structure):
    class Shrinking(np.ndarray):
        def __len__(self):
            outs.clear()
            return 3

    kept = [blank(3).view(Shrinking), blank(3)]
    outs = list(kept)
    structure.select(0, 1, [0, 0], outs, True)
    assert kept[1].tolist() == [0, 0, 0]


@pytest.mark.parametrize("rank", [-HUGE - 1, -1, 200, 2**31, 2**32, HUGE])
def test_a_rank_that_the_span_lacks_gives_no_answer(structure, rank):
    starts, stops = range(50), range(200, 250)
    assert (select(structure, starts, stops, [rank])[0] == -1).all()
    structure.sums(starts, stops, rank, rank, True, out := blank(50, float))
    assert not out.any()


def test_wrong_series_and_sizes_are_refused(kernels):
    values = series(kernels, np.zeros(6))
    slots, edited = kernels.Slots(6, 6, 2), kernels.Slots(6, 6, 2)
    grid, stale = (kernels.Grid(values, each, 2, 16) for each in (slots, edited))
    edited.erase(0)
    image = kernels.Wavelet(values, 16).image()
    for call in [
        lambda: kernels.Series(np.zeros(4, np.int8), "f", 8, None),
        lambda: kernels.Series(np.zeros(4), "f", 0, None),
        lambda: series(kernels, np.zeros(4, np.float16)),
        lambda: series(kernels, np.zeros(4, complex)),
        lambda: series(kernels, np.zeros(4), np.zeros(3, bool)),
        lambda: kernels.RingWindow(values, 6),
        lambda: kernels.RingWindow(series(kernels, np.zeros(0)), 6),
        lambda: kernels.RingWindow(series(kernels, np.zeros(4)), 65),
        lambda: kernels.Slots(6, 6, 0),
        lambda: kernels.Slots(7, 6, 2),
        lambda: kernels.Grid(values, slots, HUGE, 16),
        lambda: kernels.Grid(values, edited, 2, 16),
        lambda: kernels.Grid(values, kernels.Slots(7, 7, 2), 2, 16),
        lambda: slots.extend(1),
        lambda: slots.to_slots(blank(1)),
        lambda: grid.hide(6),
        lambda: grid.show(-1),
        lambda: grid.insert(0),
        lambda: grid.erase(6),
        lambda: stale.hide(0),
        lambda: stale.count(0, 2, blank(1)),
        lambda: kernels.Wavelet.of_image(values, series(kernels, image[1:]), 6),
        lambda: kernels.Wavelet.of_image(values, series(kernels, image), 7),
        lambda: kernels.sum_both_ways(image, blank(512, np.uint64)),
        lambda: grid.count_at_most(0, 6, values, blank(3)),
        lambda: kernels.order(values, 16, blank(5)),
        lambda: on_kernel(kernels, values, 3, 0, [np.zeros(5)]),
        lambda: kernels.number_items(np.zeros(7, np.uint8), 2, blank(3)),
        lambda: kernels.number_items(np.zeros(6, np.uint8), 0, blank(3)),
        lambda: kernels.count_groups(values, blank(5, np.uint32)),
        lambda: kernels.deal(blank(3, np.uint32), blank(0), blank(3)),
        lambda: kernels.deal(blank(2, np.uint32), blank(1), blank(3)),
        lambda: kernels.move_rows(blank(6, "u1"), blank(7, "u1"), blank(3), 1, True),
        lambda: kernels.move_rows(blank(6, "u1"), blank(6, "u1"), blank(4), 1, False),
        lambda: kernels.move_rows(blank(6, "u1"), blank(6, "u1"), blank(3), 0, True),
        lambda: kernels.move_rows(blank(6, "u1"), blank(0, "u1"), blank(3), 1, True),
        lambda: kernels.interpolate(values, np.zeros(5), 0.5, np.zeros(6)),
        lambda: kernels.search_sorted(blank(4), blank(2), 0, 5, blank(2)),
        lambda: kernels.format_integers(blank(4), np.zeros(3, bool)),
    ]:
        with pytest.raises(REFUSALS):
            call()


@pytest.mark.parametrize("size", [-(2**31), -1, 0, 1, 2**31 - 1])
def test_no_threshold_changes_an_answer(kernels, size):
    held = series(kernels, np.arange(300.0))
    for tuning in (
        Tuning(*[size] * len(Tuning._fields)),
        *(Tuning(**{name: size}) for name in Tuning._fields),
    ):
        sliding = kernels.Sliding(held, tuning)
        assert select(sliding, range(201), range(100, 301), [7])[0].tolist() == list(range(7, 208))
        sliding.select(range(281), range(20, 301), [7], [out := blank(281, float)], False)
        assert out.tolist() == list(range(7, 288))


@pytest.mark.parametrize("fraction", [np.nan, -1e300, 1e300, np.inf])
def test_times_stay_between_their_neighbours_whatever_the_fraction(kernels, fraction):
    low, high, out = np.array([0], "m8[s]"), np.array([10], "m8[s]"), blank(1)
    kernels.interpolate(series(kernels, low), high, fraction, out)
    assert 0 <= out[0] <= 10


def versions_of(array, pool, rng):
    """Four fillings from the pool, and two in which some values are torn: they have bytes of two.

    A copy that races with a write tears values too, but only on some processors and addresses.
    """
    whole = rng.choice(pool, (4, len(array))).astype(array.dtype)
    own, other = np.split(whole.view(np.uint8), 2)
    torn = np.where(rng.random(own.shape) < 0.01, other, own).view(array.dtype)
    return np.concatenate([whole, torn])


@contextmanager
def rewritten(*arrays_and_pools):
    """Meanwhile, another thread keeps filling each array from its pool."""
    done = threading.Event()
    rng = seeded("rewritten")
    versions = [(array, versions_of(array, pool, rng)) for array, pool in arrays_and_pools]

    def rewrite():
        while not done.wait(1e-5):
            for array, choices in versions:
                array[:] = choices[rng.integers(len(choices))]

    thread = threading.Thread(target=rewrite)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@pytest.mark.parametrize("name", STRUCTURES)
def test_rewriting_the_input_during_calls_keeps_positions_inside_their_spans(kernels, name):
    size, width = 8192, 300
    values, mask, ranks = np.zeros(size), np.zeros(size, bool), blank(size - width)
    pool = np.r_[extremes("float64"), np.nan, shaped("last bits", 50)]
    starts, stops = np.arange(size - width), np.arange(width, size)
    held = series(kernels, values, mask)
    with rewritten((values, pool), (mask, [0, 0, 0, 1]), (ranks, [-1, 0, 150, width, HUGE])):
        for _ in range(3):
            structure = STRUCTURES[name](kernels, held)
            for found in select(structure, starts, stops, [ranks, 100]):
                assert ((found == -1) | ((starts <= found) & (found < stops))).all()
            few = starts[:500], stops[:500]
            structure.deviations(*few, blank(500))
            structure.sums(*few, ranks[:500], 170, True, blank(500))
            kernels.order(held, 256, order := blank(size))
            assert np.array_equal(np.sort(order), np.arange(size))
            for kernel in "lanes", "short spans":
                on_kernel(kernels, held, 21, 10, [blank(size - 20)], kernel)


def test_rewriting_values_that_serve_as_addresses_is_harmless(kernels):
    size = 20_000
    values, groups = np.zeros(size, np.int64), np.zeros(size, np.uint32)
    held = series(kernels, values)
    with rewritten((values, [*range(50)] * 2000 + [HUGE, -HUGE])):
        for _ in range(30):
            on_kernel(kernels, held, 300, 150, [blank(size - 299)], "histogram")
            assert kernels.count_groups(held, groups).sum() in (0, size)
            kernels.deal(groups, blank(50), slots := blank(size))
            assert slots.min() == 99
            kernels.move_rows(groups.view("u1"), blank(40, "u1"), values, 1, True)


def test_rewriting_values_that_are_being_counted_keeps_positions_inside_their_spans(kernels):
    size, width = 20_000, 3000
    values = shaped("noise", size)
    pool = np.r_[values[:2000], np.nan, np.inf, 1e300]
    starts, stops = np.arange(size - width), np.arange(width, size)
    tiles = kernels.Sliding(series(kernels, values), COUNTED)
    with rewritten((values, pool)):
        for _ in range(50):
            found = select(tiles, starts, stops, [width // 2])[0]
            assert ((starts <= found) & (found < stops)).all()


def test_rewriting_the_bounds_during_a_call_is_refused_or_harmless(structure):
    stops = np.full(2000, SIZE)
    answered = refused = 0
    with rewritten((stops, [SIZE] * 3000 + [HUGE])):
        while min(answered, refused) < 10 and answered + refused < 10**6:
            try:
                structure.select(0, stops, [0], [out := blank(2000)], True)
            except IndexError:
                refused += 1
                continue
            assert (out == shaped("noise", SIZE).argmin()).all()
            answered += 1
    assert min(answered, refused) >= 10
