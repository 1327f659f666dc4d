"""The kernel for regular windows, called directly: no argument may lead it out of bounds."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from tests.awkward import LAYOUTS, extremes, seeded
from tests.kernels.direct import blank, series, shaped
from tests.kernels.test_safety import HUGE, REFUSALS, rewritten

LINES, LENGTH, WIDTH = 3, 40, 5


def places(low, high=None, fraction=0.0):
    return np.array(low), np.array(low if high is None else high), np.full(len(low), fraction)


def minimum(kernels, **changes):
    """The minimum of the last five rows, or of as many as there are."""
    arguments = {
        "kind": "f", "item_size": 8, "axis": 1, "lines": LINES, "length": LENGTH,
        "first_start": 1 - WIDTH, "step": 1, "size": LENGTH, "width": WIDTH, "head": None,
        "tail": None, "min_count": 1, "propagates": False, "layers": [places([0] * WIDTH)],
        "gives_positions": False, "interpolates": False, "on_lanes": True, "lines_per_block": 2,
        "spans_per_block": LENGTH, "sizes": (64, 64, 64, 64, 64, 2),
    }  # fmt: skip
    return kernels.WindowKernel(**arguments | changes)


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.__name__)
@pytest.mark.parametrize(("lines", "spans"), [(1, 1), (1, 7), (1, LENGTH), (2, LENGTH), (9, 99)])
@pytest.mark.parametrize("axis", [0, 1])
def test_any_strides_and_any_blocks_give_the_same_answers(kernels, layout, lines, spans, axis):
    values = shaped("noise", LINES * LENGTH).reshape(LINES, LENGTH)
    padded = np.pad(values, [(0, 0), (WIDTH - 1, 0)], "edge")
    given = layout(values if axis else values.T.copy())
    given = given if given.dtype.isnative else given.astype(float)
    window = minimum(kernels, axis=axis, lines_per_block=lines, spans_per_block=spans)
    out = blank((LINES, LENGTH), float)
    for block in reversed(range(window.blocks)):
        assert window.run(given, None, None, out, None, block, block + 1)[:2] == (False, False)
    assert np.array_equal(out, sliding_window_view(padded, WIDTH, axis=1).min(axis=2))


PADS = {"head": np.zeros(WIDTH - 1, np.int64), "tail": np.zeros(0, np.int64)}


@pytest.mark.parametrize(
    "changes",
    [
        *(
            {name: n}
            for name in ("lines", "length", "step", "size", "width")
            for n in (0, -1, HUGE)
        ),
        *({name: n} for name in ("lines_per_block", "spans_per_block") for n in (0, HUGE)),
        {"first_start": HUGE},
        {"first_start": -HUGE},
        {"min_count": -1},
        {"spans_per_block": 7},
        {"item_size": 2},
        {"gives_positions": True},
        {"layers": []},
        {"layers": [places([WIDTH])]},
        {"layers": [places([1], [0])]},
        {"layers": [places([0], [1], 0.5)]},
        {"layers": [places([0])[:2]]},
        {"layers": [places([0], [0, 0])]},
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


@pytest.mark.parametrize("positions", [False, True])
def test_rewriting_the_input_during_a_call_spoils_only_answers(kernels, positions):
    length = 20_000
    values, mask = np.zeros(length), np.zeros(length, bool)
    window = minimum(
        kernels,
        axis=0,
        lines=1,
        length=length,
        size=length,
        spans_per_block=5000,
        lines_per_block=1,
        gives_positions=positions,
        on_lanes=not positions,
        **PADS,
    )
    pool = np.r_[extremes("float64"), np.nan, seeded("rewriting").random(200)]
    out = blank(length, np.int64 if positions else float)
    with rewritten((values, pool), (mask, [0] * 200 + [1])):
        for _ in range(50):
            window.run(values, mask, None, out, None, 0, window.blocks)
            if positions:
                assert ((out >= -1) & (out < length)).all()
            else:
                assert np.isin(out[out == out], np.r_[pool, 0]).all()
