"""Which engine runs when. All give the same answers, so only these tests notice a change."""

import numpy as np
import pytest

from ordstat._engines.choice import RegularWork, Workload, choose_engine
from ordstat._engines.tuning import Tuning

MILLION = 1_000_000
AVX2, AVX512 = 32, 64
F64 = np.dtype("float64")


def window(width, ranks=None, dtype="float64", *, length=MILLION, lines=1, step=1, counts=1):
    """A fixed window; by default its median."""
    ranks = sorted({(width - 1) // 2, width // 2}) if ranks is None else ranks
    regular = RegularWork(width, counts, ranks, lines)
    return Workload(np.dtype(dtype), length // step, length, ranks=len(ranks), regular=regular)


def ranges(spans, each, extent, *, is_rising=False, **questions):
    return Workload(F64, spans, extent, spans * each, is_rising, **questions or {"ranks": 1})


def one_range(**questions):
    return ranges(1, MILLION, MILLION, is_rising=True, **questions)


TABLE = {
    "a small median": (window(7), "regular lanes"),
    "a small median of 100 values": (window(7, length=100), "regular lanes"),
    "an even width": (window(20), "regular lanes"),
    "the widest median of float64 on lanes": (window(117), "regular lanes"),
    "and the next": (window(119), "regular tiles"),
    "float32 stays on lanes longer": (window(245, dtype="float32"), "regular lanes"),
    "but not for ever": (window(247, dtype="float32"), "regular tiles"),
    "narrow integers are widened": (window(101, dtype="uint8"), "regular lanes"),
    "times": (window(21, dtype="datetime64[ns]"), "regular lanes"),
    "no lane holds a uint64": (window(7, dtype="uint64"), "regular tiles"),
    "a wide minimum": (window(1001, [0]), "regular lanes"),
    "a minimum too wide for the lanes' lists": (window(10_001, [0]), "regular tiles"),
    "a wide median": (window(1001), "regular tiles"),
    "many ranks": (window(51, range(0, 51, 5)), "regular tiles"),
    "positions": (window(7, []), "regular tiles"),
    "a long step": (window(21, step=100), "regular tiles"),
    "too few windows for lanes": (window(3, length=8), "regular tiles"),
    "many such short series": (window(3, length=8, lines=10_000), "regular lanes"),
    "min_count=1": (window(20_001, counts=20_001), "regular tiles"),
    "a short expanding window": (window(4001, length=4000, counts=4000), "regular tiles"),
    "many ranks of a few of those": (
        window(4001, range(100), length=4000, counts=4000, step=100),
        "rising tiles",
    ),
    "a long expanding window": (window(MILLION + 1, counts=MILLION), "rising tiles"),
    "windows along times": (Workload(F64, MILLION, MILLION, ranks=2), "rising tiles"),
    "99 percentiles in each window": (Workload(F64, MILLION, MILLION, ranks=198), "rising tiles"),
    "100 limits in each window": (Workload(F64, MILLION, MILLION, limits=100), "rising tiles"),
    "100 limits in a few windows": (Workload(F64, 1000, MILLION, limits=100), "rising wavelet"),
    "no ranges": (ranges(0, 0, 0), "packed tiles"),
    "a few short ranges": (ranges(3, 20, 1500), "packed tiles"),
    "short ranges that overlap a little": (ranges(200, 10, 1000), "packed tiles"),
    "long ranges that rise": (ranges(200, 900, 1900, is_rising=True), "rising tiles"),
    "long ranges in any order": (ranges(200, 900, 1900), "whole wavelet"),
    "two ranges that overlap": (ranges(2, MILLION, MILLION), "packed tiles"),
    "and 100 limits in them": (ranges(2, MILLION, MILLION, limits=100), "whole wavelet"),
    "one median": (one_range(ranks=2), "packed tiles"),
    "five quantiles": (one_range(ranks=10), "packed tiles"),
    "30 k": (one_range(ranks=30), "packed wavelet"),
    "10,000 q": (one_range(ranks=20_000), "packed wavelet"),
    "one limit": (one_range(limits=1), "packed tiles"),
    "two limits": (one_range(limits=2), "packed wavelet"),
    "100 limits": (one_range(limits=100), "packed wavelet"),
    "three sums": (one_range(sums=3), "packed tiles"),
    "30 sums": (one_range(sums=30), "packed wavelet"),
    "30 k in each of many tiny ranges": (ranges(20_000, 50, MILLION, ranks=30), "packed tiles"),
}


@pytest.mark.parametrize("vector_bytes", [16, AVX2, AVX512])
@pytest.mark.parametrize(("work", "engine"), TABLE.values(), ids=TABLE)
def test_the_engine_follows_from_the_sizes(work, engine, vector_bytes):
    assert " ".join(choose_engine(work, Tuning(), vector_bytes)) == engine


@pytest.mark.parametrize(("vector_bytes", "kernel"), [(AVX2, "tiles"), (AVX512, "lanes")])
def test_only_avx512_keeps_a_wider_median_of_int64_on_lanes(vector_bytes, kernel):
    assert choose_engine(window(101, dtype="int64"), Tuning(), vector_bytes).kernel == kernel
