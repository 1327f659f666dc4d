"""The kernel for regular windows, called directly: no argument may lead it out of bounds."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from ordstat._engines.tuning import Tuning
from tests.awkward import LAYOUTS, extremes, seeded
from tests.engines.forced import KERNELS
from tests.kernels.direct import SHAPES, blank, series, shaped
from tests.kernels.test_safety import HUGE, REFUSALS, rewritten

LINES, LENGTH, WIDTH = 3, 40, 5


def places(low, high=None, fraction=0.0, *, fewest=1, share=0.0):
    high = low if high is None else high
    return fewest, share, (np.array(low), np.array(high), np.full(len(low), fraction))


ZEROS, EXTREME = [0] * WIDTH, (1, 0.0, None)


def minimum(kernels, **changes):
    """The minimum of the last five rows, or of as many as there are."""
    arguments = {
        "kind": "f", "item_size": 8, "axis": 1, "lines": LINES, "length": LENGTH,
        "first_start": 1 - WIDTH, "step": 1, "size": LENGTH, "width": WIDTH, "own": WIDTH - 1,
        "head": None, "tail": None, "propagates": False, "layers": [places(ZEROS)],
        "gives": "values", "tuning": Tuning(),
    }  # fmt: skip
    return kernels.WindowKernel(**arguments | changes)


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.__name__)
@pytest.mark.parametrize("batch", [1, 7, LENGTH, 2 * LENGTH, 999])
@pytest.mark.parametrize("layer", [places(ZEROS), EXTREME], ids=["table", "extreme"])
@pytest.mark.parametrize("axis", [0, 1])
def test_any_strides_and_any_blocks_give_the_same_answers(kernels, layout, batch, layer, axis):
    values = shaped("noise", LINES * LENGTH).reshape(LINES, LENGTH)
    padded = np.pad(values, [(0, 0), (WIDTH - 1, 0)], "edge")
    given = layout(values if axis else values.T.copy())
    given = given if given.dtype.isnative else given.astype(float)
    tuning = Tuning(window_batch=batch, cached_batch=batch, min_tile=1)
    window = minimum(kernels, axis=axis, layers=[layer], tuning=tuning)
    out = blank((LINES, LENGTH), float)
    for block in reversed(range(window.blocks)):
        assert window.run(given, None, None, out, None, block, block + 1)[:2] == (False, False)
    assert np.array_equal(out, sliding_window_view(padded, WIDTH, axis=1).min(axis=2))


@pytest.mark.parametrize("batch", [1, 7, 999])
@pytest.mark.parametrize(
    "layer", [places([0] * 3, fewest=3), (3, 0.0, None)], ids=["table", "extreme"]
)
@pytest.mark.parametrize(("outer", "inner"), [(1, 3), (2, 5), (3, 16)])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_interleaved_answers_lie_as_in_a_c_array(kernels, batch, layer, outer, inner, dtype):
    shape = outer, LENGTH, inner
    values = shaped("noise", np.prod(shape)).reshape(shape).astype(dtype)
    window = minimum(
        kernels,
        item_size=values.itemsize,
        lines=outer * inner,
        first_start=0,
        layers=[layer, layer],
        tuning=Tuning(window_batch=batch, cached_batch=batch, min_tile=1),
        interleaved=inner,
    )
    out = blank((2, *shape), dtype)
    for block in reversed(range(window.blocks)):
        window.run(values, None, None, out, None, block, block + 1)
    padded = np.pad(values, [(0, 0), (0, WIDTH - 1), (0, 0)], "edge")
    expected = sliding_window_view(padded, WIDTH, axis=1).min(axis=3)
    expected[:, -2:] = np.nan
    assert np.array_equal(out, [expected, expected], equal_nan=True)
    with pytest.raises(REFUSALS):
        window.run(values, None, None, out, np.zeros(out.shape, bool), 0, 1)


@pytest.mark.parametrize("gives", ["ages", "signed ranks", "averaged"])
@pytest.mark.parametrize("lines", [1, 16])
def test_rewriting_the_input_spoils_only_the_ages_ranks_or_averages(kernels, gives, lines):
    length, width = 20_000 // lines, 600
    values, out = np.zeros((lines, length)), blank((lines, length), float)
    window = minimum(
        kernels,
        lines=lines,
        length=length,
        size=length,
        width=width,
        own=width - 1,
        first_start=1 - width,
        layers=[places([0] * width) if gives == "averaged" else EXTREME],
        gives=gives,
    )
    pool = np.r_[extremes("float64"), np.nan, seeded("rewriting").random(200)]
    with rewritten((values.ravel(), pool)):
        for _ in range(20):
            window.run(values, None, None, out, None, 0, window.blocks)
    values[:] = 1
    window.run(values, None, None, out, None, 0, window.blocks)
    assert (out == (gives == "averaged")).all()


PADS = {"head": np.zeros(WIDTH - 1, np.int64), "tail": np.zeros(0, np.int64)}


@pytest.mark.parametrize(
    "changes",
    [
        *(
            {name: n}
            for name in ("lines", "length", "step", "size", "width")
            for n in (0, -1, HUGE)
        ),
        {"first_start": HUGE},
        {"first_start": -HUGE},
        {"item_size": 2},
        {"gives": "sums"},
        {"gives": "ranks", "own": WIDTH},
        {"gives": "ranks", "own": -1},
        {"gives": "ranks", "layers": [EXTREME] * 2},
        {"gives": "signed ranks", "step": 2},
        {"gives": "ages"},
        {"gives": "ages", "layers": [EXTREME], "step": 2},
        {"gives": "ages", "layers": [EXTREME], "first_start": 2 - WIDTH},
        {"gives": "ages", "layers": [EXTREME]} | PADS,
        *({"interleaved": n} for n in (0, -1, 2, HUGE)),
        {"layers": []},
        {"layers": [places([0, 0, 0, 0, WIDTH])]},
        {"layers": [places([0, 2, 0, 0, 0])]},
        {"layers": [places([0, 1, 1, 1, 1], ZEROS)]},
        {"layers": [places([-1] * WIDTH)]},
        {"layers": [places(ZEROS, [0, 1, 1, 1, 1], 0.5)]},
        {"layers": [places(ZEROS)[:2]]},
        {"layers": [places(ZEROS[1:])]},
        {"layers": [places(ZEROS, ZEROS[1:])]},
        {"layers": [places([0, *ZEROS], fewest=0)]},
        *({"layers": [places(ZEROS, share=share)]} for share in (-1.0, 2.0, np.nan)),
        PADS | {"head": np.zeros(1, np.int64)},
        PADS | {"head": np.full(WIDTH - 1, LENGTH)},
        PADS | {"tail": None},
    ],
    ids=lambda changes: ",".join(changes),
)
def test_a_window_that_makes_no_sense_is_refused(kernels, changes):
    minimum(kernels, **PADS)
    with pytest.raises(REFUSALS):
        minimum(kernels, **changes)


def test_arrays_that_do_not_match_the_window_are_refused(kernels):
    window, shape = minimum(kernels), (LINES, LENGTH)
    right = [np.zeros(shape), None, None, blank(shape, float), None, 0, window.blocks]
    window.run(*right)
    for argument, wrong in [
        (0, np.zeros(LINES * LENGTH)),
        (0, np.zeros(shape[::-1])),
        (0, np.zeros((2, LENGTH))),
        (0, np.zeros(shape, np.float32)),
        (1, np.zeros((2, LENGTH), bool)),
        (1, np.zeros(shape)),
        (2, series(kernels, np.zeros(1, np.int8))),
        (2, series(kernels, np.zeros(0))),
        (3, blank(LENGTH, float)),
        (3, blank(shape[::-1], float).T),
        (3, np.broadcast_to(blank(shape, float), shape)),
        (4, np.zeros(LENGTH, bool)),
        (5, -1),
        (6, window.blocks + 1),
    ]:
        with pytest.raises(REFUSALS):
            window.run(*right[:argument], wrong, *right[argument + 1 :])


def is_made_of(answers, pool):
    """Whether each answer is a value of the pool, whole or torn."""
    found, given = (floats.view(np.uint8).reshape(-1, 8) for floats in (answers, pool))
    return all(np.isin(found[:, byte], given[:, byte]).all() for byte in range(8))


@pytest.mark.parametrize("positions", [False, True])
@pytest.mark.parametrize("layer", [places(ZEROS), EXTREME], ids=["table", "extreme"])
def test_rewriting_the_input_during_a_call_spoils_only_answers(kernels, positions, layer):
    length = 20_000
    values, mask = np.zeros(length), np.zeros(length, bool)
    window = minimum(
        kernels,
        axis=0,
        lines=1,
        length=length,
        size=length,
        layers=[layer],
        gives="positions" if positions else "values",
        **PADS,
    )
    # The ordinary values differ in one byte, so that tearing can make few values that are new.
    pool = np.r_[extremes("float64"), np.nan, 1 + np.arange(200) / 4096]
    with rewritten((values, pool), (mask, [0] * 200 + [1])):
        for _ in range(50):
            out = blank(length, np.int64 if positions else float)
            window.run(values, mask, None, out, None, 0, window.blocks)
            if positions:
                assert ((out >= -1) & (out < length)).all()
            else:
                assert is_made_of(out[out == out], pool)


@pytest.mark.parametrize(
    ("fewest", "order", "expected"),
    [(WIDTH, "C", "extremes"), (WIDTH, "F", "line extremes"), (1, "C", "line extremes")],
)
def test_narrow_full_windows_are_compared_where_their_rows_lie(kernels, fewest, order, expected):
    values = np.asarray(shaped("noise", 9 * LENGTH).reshape(9, LENGTH), order=order)
    window, out = minimum(kernels, lines=9, layers=[(fewest, 0.0, None)]), blank((9, LENGTH), float)
    used = window.run(values, None, None, out, None, 0, window.blocks)[2]
    assert used == 1 << KERNELS.index(expected)
    padded = np.pad(values, [(0, 0), (WIDTH - 1, 0)], "edge")
    minima = sliding_window_view(padded, WIDTH, axis=1).min(axis=2)
    assert np.array_equal(out[:, fewest - 1 :], minima[:, fewest - 1 :])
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
