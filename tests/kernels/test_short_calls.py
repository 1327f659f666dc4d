"""What the drop-ins call to keep a short call short: remembered kernels, and one whole series."""

import gc
import weakref

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from ordstat._engines.tuning import SHRUNK, Tuning
from tests.awkward import LAYOUTS, seeded
from tests.engines.forced import KERNELS
from tests.kernels.direct import SHAPES, blank, in_order, series, shaped
from tests.kernels.test_safety import HUGE, REFUSALS
from tests.kernels.test_window_kernel import EXTREME, LENGTH, LINES, WIDTH, minimum

STATISTIC = object()
VALUES = shaped("noise", LINES * LENGTH).reshape(LINES, LENGTH)
ASKED = 1000, None, -1


@pytest.fixture(autouse=True)
def _nothing_remembered(kernels):
    kernels.forget()
    yield
    kernels.forget()


def missed(*arguments):
    return arguments


def remember(kernels, statistic=STATISTIC, values=VALUES, asked=ASKED, empty=np.empty):
    kernel = minimum(kernels, layers=[EXTREME])
    kernels.remember(statistic, values, *asked, kernel, empty, blank(VALUES.shape, float))


def minima(values):
    return sliding_window_view(np.pad(values, [(0, 0), (WIDTH - 1, 0)], "edge"), WIDTH, 1).min(2)


def is_remembered(kernels, statistic):
    return isinstance(kernels.repeat(missed, statistic, VALUES, *ASKED), np.ndarray)


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.__name__)
def test_a_repeated_call_answers_new_values_in_a_new_array(kernels, layout):
    remember(kernels)
    other = layout(-VALUES)
    other = other if other.dtype is VALUES.dtype else other.astype(float)
    first = kernels.repeat(missed, STATISTIC, VALUES, *ASKED)
    second = kernels.repeat(missed, STATISTIC, other, int("1000"), None, -1)
    assert np.array_equal(first, minima(VALUES))
    assert np.array_equal(second, minima(-VALUES))


@pytest.mark.parametrize(
    ("place", "other"),
    [
        (0, object()),
        (1, None),
        (1, VALUES.tolist()),
        (1, np.ma.array(VALUES)),
        (1, VALUES.view(np.int64)),
        (1, VALUES.astype("f4")),
        (1, VALUES.astype(VALUES.dtype.newbyteorder())),
        (1, VALUES.T),
        (1, VALUES[:, 1:]),
        (1, VALUES[..., None]),
        (1, VALUES.ravel()),
        (1, np.array(1.0)),
        (2, 1001),
        (2, 1000.0),
        (2, None),
        (3, 1),
        (4, 1),
        (4, np.int64(-1)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_any_other_call_is_handed_on_as_it_came(kernels, place, other):
    remember(kernels)
    arguments = [STATISTIC, VALUES, *ASKED]
    arguments[place] = other
    assert list(map(id, kernels.repeat(missed, *arguments))) == list(map(id, arguments))


def test_only_the_last_sixteen_calls_are_held(kernels):
    statistics = [{number} for number in range(20)]
    for statistic in statistics:
        remember(kernels, statistic)
    assert [is_remembered(kernels, each) for each in statistics] == [False] * 4 + [True] * 16
    held = list(map(weakref.ref, statistics[:-1]))
    del statistics
    assert [each() is not None for each in held] == [False] * 4 + [True] * 15


def test_neither_values_nor_answers_are_held(kernels):
    values = VALUES.copy()
    remember(kernels, values=values)
    held = weakref.ref(values), weakref.ref(kernels.repeat(missed, STATISTIC, values, *ASKED))
    del values
    assert [each() for each in held] == [None, None]


def test_a_call_that_is_forgotten_while_it_runs_still_ends_well(kernels):
    def empty(shape, dtype):
        kernels.forget()
        gc.collect()
        return np.empty(shape, dtype)

    remember(kernels, empty=empty)
    assert np.array_equal(kernels.repeat(missed, STATISTIC, VALUES, *ASKED), minima(VALUES))
    assert not is_remembered(kernels, STATISTIC)


@pytest.mark.parametrize(
    "changes",
    [
        {"values": VALUES[:, 1:]},
        {"values": VALUES.astype("f4")},
        {"empty": lambda shape, dtype: np.empty(3)},
        {"empty": lambda shape, dtype: np.empty(shape, "f4")},
        {"empty": lambda shape, dtype: None},
        {"empty": lambda: None},
    ],
)
def test_arrays_that_do_not_fit_the_kernel_are_refused(kernels, changes):
    def call():
        remember(kernels, **changes)
        kernels.repeat(missed, STATISTIC, changes.get("values", VALUES), *ASKED)

    with pytest.raises(REFUSALS):
        call()


def test_only_a_kernel_can_be_remembered(kernels):
    with pytest.raises(REFUSALS):
        kernels.remember(STATISTIC, VALUES, *ASKED, object(), np.empty, VALUES)
    assert not is_remembered(kernels, STATISTIC)


@pytest.mark.parametrize(
    ("fewest", "order", "expected"),
    [(WIDTH, "C", "extremes"), (WIDTH, "F", "line extremes"), (1, "C", "line extremes")],
)
def test_narrow_full_windows_are_compared_where_their_rows_lie(kernels, fewest, order, expected):
    values = np.asarray(shaped("noise", 9 * LENGTH).reshape(9, LENGTH), order=order)
    window, out = minimum(kernels, lines=9, layers=[(fewest, 0.0, None)]), blank((9, LENGTH), float)
    used = window.run(values, None, None, out, None, 0, window.blocks)[2]
    assert used == 1 << KERNELS.index(expected)
    assert np.array_equal(out[:, fewest - 1 :], minima(values)[:, fewest - 1 :])
    assert np.isnan(out[:, : fewest - 1]).all()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("windows", [1, 2, 3, 4, 5, 9])
def test_few_windows_are_ranked_without_reading_beyond_the_line(kernels, shape, windows):
    width = 21
    values = shaped(shape, width + windows - 1)
    sizes = {"axis": 0, "lines": 1, "length": len(values), "first_start": 0, "size": windows}
    window = minimum(
        kernels,
        kind=values.dtype.kind,
        item_size=values.itemsize,
        width=width,
        own=width - 1,
        layers=[EXTREME],
        gives="ranks",
        **sizes,
    )
    out, own = blank(windows, float), values[width - 1 :]
    window.run(values, None, None, out, None, 0, window.blocks)
    below = (sliding_window_view(values, width) < own[:, None]).sum(axis=1)
    assert np.array_equal(out, np.where(own == own, below + 1, np.nan), equal_nan=True)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("tuning", [Tuning(), Tuning(**SHRUNK)], ids=["usual", "shrunk"])
@pytest.mark.parametrize("size", [5, 30, 700])
def test_a_whole_series_gives_the_values_of_any_ranks(kernels, shape, tuning, size):
    rng, values = seeded(shape, size), shaped(shape, size)
    for mask in None, rng.random(size) < 0.2:
        whole = kernels.Sliding(series(kernels, values, mask), tuning)
        order = in_order(values, np.zeros(size, bool) if mask is None else mask, 0, size)
        assert whole.count_in_whole() == len(order)
        for asked in (0,), (1,), (2, 3, 1), (16,), (2, 40):
            ranks, out = rng.integers(0, len(order), asked), blank(asked, values.dtype)
            whole.select_in_whole(ranks, out)
            assert out.tobytes() == values[order[ranks]].tobytes()


@pytest.mark.parametrize(
    ("ranks", "out"),
    [
        ([-1], blank(1, float)),
        ([0, 9], blank(2, float)),
        ([HUGE], blank(1, float)),
        ([0, 1], blank(1, float)),
        ([0], blank(1, "f4")),
        ([0, 1], blank(4, float)[::2]),
        (np.zeros(2, "i4"), blank(2, float)),
    ],
)
def test_a_whole_series_refuses_ranks_and_outputs_that_do_not_fit(kernels, ranks, out):
    whole = kernels.Sliding(series(kernels, np.arange(9.0)), Tuning())
    with pytest.raises(REFUSALS):
        whole.select_in_whole(np.asarray(ranks), out)
    assert (out == 99).all()
