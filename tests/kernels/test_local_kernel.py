"""No argument, and no other thread, may lead the kernel of `local` out of bounds."""

import numpy as np
import pytest

from ordstat._engines.local.tiles import NO_CELL, Reach
from ordstat._engines.tuning import Tuning
from tests.awkward import extremes
from tests.kernels.direct import series
from tests.kernels.test_safety import HUGE, REFUSALS, rewritten

SIDE = 40
SHAPE = SIDE, SIDE


def kernel_for(kernels, half, footprint=None, cuts=(0, 9, SIDE), step=1, **changes):
    """For square windows that shrink. The changes apply to the last axis."""
    beyond = np.full(half, NO_CELL)
    reach = Reach(SIDE, beyond, 0, SIDE, beyond, half, 2 * half + 1)
    axes = [(reach, np.array([0, SIDE]), SIDE), (reach._replace(**changes), np.array(cuts), step)]
    return kernels.LocalKernel("f", 8, False, axes, footprint, Tuning())


def positions(kernels, kernel, values, wanted, *, mask=None, method="walk", out=None):
    out = np.zeros(SHAPE, np.int64) if out is None else out
    mark, layers = series(kernels, np.array([-1])), [(wanted, out, None)]
    kernel.select(values, mask, None, layers, "positions", False, method, mark, 1)
    return out


@pytest.mark.parametrize(
    "changes",
    [
        {"head": np.array([SIDE])},
        {"tail": np.array([-3])},
        {"start": -1},
        {"stop": SIDE + 1},
        {"width": 0},
        {"width": HUGE},
        {"length": 0},
        {"cuts": (0, 9)},
        {"cuts": (1, SIDE)},
        {"cuts": (0, 9, 9, SIDE)},
        {"cuts": (0, HUGE, SIDE)},
        {"step": HUGE},
        {"footprint": np.ones((3, 2), bool)},
        {"footprint": np.zeros((3, 3), bool)},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_windows_that_do_not_fit_are_refused(kernels, changes):
    with pytest.raises(REFUSALS):
        kernel_for(kernels, 1, **changes)


def test_arrays_and_tables_that_do_not_fit_are_refused(kernels):
    kernel, values, ranks = kernel_for(kernels, 4), np.zeros(SHAPE), np.zeros(SHAPE, np.int64)
    places = np.zeros(9, np.int64), np.zeros(9, np.int64), np.zeros(9)
    for changes in (
        {"values": values[1:]},
        {"values": values.astype("f4")},
        {"mask": np.zeros(SIDE, bool)},
        {"wanted": ranks[:, 1:]},
        {"wanted": kernels.RankTable((1, 0.5, places), 9, "positions")},
        {"wanted": kernels.RankTable((10, 0.5, tuple(x[:0] for x in places)), 9, "positions")},
        {"out": np.broadcast_to(0, SHAPE)},
        {"method": "network"},
    ):
        with pytest.raises(REFUSALS):
            positions(kernels, kernel, **{"values": values, "wanted": ranks} | changes)
    for corners, offsets in ([0], [SIDE**2]), ([-1], [1]), ([SIDE**2 - 1], [1]), ([0, 1], [0]):
        with pytest.raises(REFUSALS):
            kernels.list_windows(values, np.array(corners), np.array(offsets), np.zeros(1), 8)


@pytest.mark.parametrize(("half", "method"), [(1, "network"), (4, "walk"), (4, "bisection")])
def test_rewriting_the_input_during_calls_keeps_positions_inside_their_windows(
    kernels, half, method
):
    values, mask, ranks = np.zeros(SHAPE), np.zeros(SHAPE, bool), np.zeros(SHAPE, np.int64)
    pools = np.r_[extremes("float64"), np.nan], [0, 0, 1], [-1, 0, 5, 60, HUGE]
    kernel = kernel_for(kernels, half)
    with rewritten(*zip((x.ravel() for x in (values, mask, ranks)), pools, strict=True)):
        for _ in range(50):
            found = positions(kernels, kernel, values, ranks, mask=mask, method=method)
            distances = np.abs(np.divmod(found, SIDE) - np.indices(SHAPE)).max(axis=0)
            assert ((found == -1) | (distances <= half)).all()
