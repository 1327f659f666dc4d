"""Tiles whose values spread evenly enough to be ranked by counting, each with a trap for it."""

import numpy as np
import pytest

from tests.awkward import extremes, seeded
from tests.kernels.direct import COUNTED, in_order, select, series


def _sprinkled(rng, values, rare):
    """Too few of the rare values for a sample to be put off by them."""
    places = rng.choice(len(values), len(values) // 60, replace=False)
    values[places] = rng.choice(rare, len(places))
    return values


def _clumps(rng, size):
    """Clumps of every size around the reach, each falling, and within one cell."""
    clump = np.repeat(np.arange(size), rng.integers(1, 28, size))[:size]
    return rng.permutation(clump[-1] + 1)[clump] - np.arange(size) * 1e-7


def _one_mark(rng, size):
    """A few neighbouring floats at each level, which no scale tells apart."""
    levels = 1 + rng.integers(0, size // 3 + 1, size) / size
    return levels + rng.integers(0, 3, size) * np.finfo(float).eps


TRAPS = {
    "clumps": _clumps,
    "one mark": _one_mark,
    "outliers": lambda rng, n: _sprinkled(rng, rng.random(n), rng.normal(size=99) * 1e9),
    "float ends": lambda rng, n: _sprinkled(rng, rng.normal(size=n), extremes("float64")),
    "signed zeros": lambda rng, n: _sprinkled(rng, rng.normal(size=n), [0.0, -0.0, np.nan]),
    "rounded": lambda rng, n: rng.normal(size=n).round(1).astype(np.float32),
    "tiny": lambda rng, n: rng.random(n) * 1e-299,
    "vast": lambda rng, n: rng.uniform(-1, 1, n) * 5e307,
    "beyond doubles": lambda rng, n: 2**62 + rng.integers(0, 300 * n, n),
    "beyond int64": lambda rng, n: rng.integers(0, 2**64, n, np.uint64),
    "bytes": lambda rng, n: rng.integers(-128, 128, n, np.int8),
    "times": lambda rng, n: _sprinkled(rng, rng.integers(0, n, n), [-(2**63)]).view("m8[s]"),
}


@pytest.mark.parametrize("trap", TRAPS)
@pytest.mark.parametrize("share_hidden", [0, 0.3])
def test_counting_gives_every_rank_of_a_stable_sort(kernels, trap, share_hidden):
    for size in (2, 13, 63, 64, 65, 200, 1000, 5000, 300_000):
        rng = seeded(trap, size)
        values, mask = TRAPS[trap](rng, size), rng.random(size) < share_hidden
        held = series(kernels, values, mask if share_hidden else None)
        tiles = kernels.Sliding(held, COUNTED)
        # The whole tile shows each rank's position, and its second half each position's rank.
        orders = [in_order(values, mask, start, size) for start in (0, size // 2)]
        starts = np.repeat([0, size // 2], [len(order) for order in orders])
        ranks = np.concatenate([np.arange(len(order)) for order in orders])
        assert np.array_equal(select(tiles, starts, size, [ranks])[0], np.concatenate(orders))
