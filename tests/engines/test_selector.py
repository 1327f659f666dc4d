"""Which sliding kernel runs when. No answer would reveal a change.

The choice also follows the width of a vector. These cases hold for every instruction set.
"""

import numpy as np
import pytest

import ordstat
from tests.awkward import seeded
from tests.engines.forced import kernels_that_run

RNG = seeded("selector")
NOISE = RNG.normal(size=60_000)
GAPPY = np.where(RNG.random(len(NOISE)) < 0.05, np.nan, NOISE)
RARE_GAPS = np.where(np.arange(len(NOISE)) % 10_000 == 99, np.nan, NOISE)
BYTES = RNG.integers(0, 256, len(NOISE), np.uint8)
TIMES = RNG.exponential(1, len(NOISE)).cumsum()
GROUPS = RNG.integers(0, 50, len(NOISE))


def rolling(values, width, **options):
    return ordstat.rolling(values, width, threads=1, **options)


def whole(values, width, **options):
    return rolling(values, width, edges="valid", **options)


TABLE = {
    "a small median": (lambda: rolling(NOISE, 7).median(), "lanes"),
    "of 100 values": (lambda: rolling(NOISE[:100], 7).median(), "lanes"),
    "an even width": (lambda: rolling(NOISE, 20).median(), "lanes"),
    "a wide median": (lambda: rolling(NOISE, 1001).median(), "tiles"),
    "a wide 99th percentile": (lambda: rolling(NOISE.astype("f4"), 300).quantile(0.99), "lanes"),
    "rounded values, with both zeros": (lambda: rolling(NOISE.round(), 7).median(), "lanes"),
    "uint64": (lambda: rolling(BYTES.astype("u8"), 7).median(), "lanes"),
    "times": (lambda: rolling(BYTES.astype("M8[s]"), 7).median(), "lanes"),
    "byte-swapped": (lambda: rolling(NOISE.astype(">f8"), 5).median(), "lanes"),
    "iqr": (lambda: rolling(NOISE, 21).iqr(), "lanes"),
    "rare gaps": (lambda: whole(RARE_GAPS, 5, min_count=1).median(), "lanes, tiles"),
    "many gaps": (lambda: whole(GAPPY.astype("f4"), 31, min_count=1).median(), "lanes"),
    "gaps that leave no answer": (lambda: rolling(GAPPY, 5).median(), "lanes"),
    "short lines": (
        lambda: rolling(NOISE.astype("f4").reshape(-1, 100), 4, min_count=1).median(),
        "lanes, short spans",
    ),
    "down columns": (lambda: rolling(NOISE.reshape(100, -1), 5, axis=0).median(), "lanes"),
    "windows as long as their lines": (
        lambda: ordstat.expanding(NOISE[:51_200].reshape(-1, 40)).median(),
        "sorted windows",
    ),
    "short lines with two windows in five cut": (
        lambda: rolling(NOISE[:56_320].astype("f4").reshape(-1, 110), 46, min_count=1).median(),
        "sorted windows",
    ),
    "lines whose first windows are short": (
        lambda: ordstat.expanding(NOISE[:3_072].reshape(64, 48)).median(),
        "sorted windows",
    ),
    "groups": (lambda: rolling(NOISE, 5, groups=GROUPS).median(), "lanes"),
    "the maximum in groups": (lambda: rolling(NOISE, 50, groups=GROUPS).kth(-1), "extremes"),
    "a wide minimum": (lambda: rolling(GAPPY, 10_000, min_count=1).kth(0), "extremes"),
    "a wider one": (
        lambda: rolling(GAPPY, 20_000, min_count=1).kth(0),
        "extremes, running extremes",
    ),
    "of all rows so far": (lambda: ordstat.expanding(NOISE).kth(0), "running extremes"),
    "its position": (lambda: rolling(NOISE, 50).argkth(0), "extremes"),
    "of short lines": (
        lambda: rolling(GAPPY.reshape(-1, 100), 9, min_count=1).argkth(-1),
        "line extremes",
    ),
    "other positions": (lambda: rolling(NOISE, 7).argkth(3), "tiles"),
    "a small rank": (lambda: rolling(GAPPY, 21, min_count=1).rank(), "comparisons"),
    "small integers": (lambda: rolling(BYTES, 2001).median(), "histogram"),
    "the same, far from zero": (
        lambda: rolling(BYTES + np.int64(10**15), 2001).median(),
        "histogram",
    ),
    "integers far apart": (lambda: rolling((NOISE * 1e6).astype(int), 2001).median(), "tiles"),
    "short time windows": (lambda: rolling(NOISE, 5, by=TIMES).median(), "short spans"),
    "long time windows": (lambda: rolling(NOISE, 1000, by=TIMES).median(), "tiles"),
    "a small MAD": (lambda: rolling(NOISE, 21).mad(), "short spans"),
    "a wide MAD": (lambda: rolling(NOISE, 101).mad(), "tiles"),
    "a long step": (lambda: rolling(NOISE, 21, step=100).median(), "short spans"),
    "constant values": (lambda: rolling(np.ones(1000), 101).median(), "constant"),
}


@pytest.mark.parametrize(("call", "kernels"), TABLE.values(), ids=TABLE)
def test_the_kernel_follows_from_the_sizes_and_the_values(call, kernels):
    with kernels_that_run() as used:
        call()
    assert used == set(kernels.split(", "))
