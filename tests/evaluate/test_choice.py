"""Which engine runs when. All give the same answers, so only these tests notice a change."""

import numpy as np
import pytest

from ordstat._engines.tuning import Tuning
from ordstat._evaluate.choice import RegularWork, Workload, choose_engine

MILLION = 1_000_000
AVX2, AVX512 = 32, 64
F64 = np.dtype("float64")


def window(*, length=MILLION, lines=1, step=1, counts=1, ranks=2, compared=0):
    regular = RegularWork(counts, compared, lines)
    return Workload(F64, length // step, length, ranks=ranks, regular=regular)


def ranges(spans, each, extent, *, is_rising=False, **questions):
    return Workload(F64, spans, extent, spans * each, is_rising, **questions or {"ranks": 1})


def one_range(**questions):
    return ranges(1, MILLION, MILLION, is_rising=True, **questions)


TABLE = {
    "a median": (window(), "regular sliding"),
    "min_count=1": (window(counts=20_001), "regular sliding"),
    "a short expanding window": (window(length=4000, counts=4000), "regular sliding"),
    "many ranks of a few of those": (
        window(length=4000, counts=4000, ranks=100, step=100),
        "rising sliding",
    ),
    "a long expanding window": (window(counts=MILLION), "rising sliding"),
    "of many series": (window(counts=MILLION, lines=9), "regular sliding"),
    "its minimum, which needs no table": (window(counts=0), "regular sliding"),
    "a row's rank among a few": (window(ranks=0, compared=101), "regular sliding"),
    "among many": (window(ranks=0, compared=1001), "rising sliding"),
    "windows along times": (Workload(F64, MILLION, MILLION, ranks=2), "rising sliding"),
    "99 percentiles in each window": (Workload(F64, MILLION, MILLION, ranks=198), "rising sliding"),
    "100 limits in each window": (Workload(F64, MILLION, MILLION, limits=100), "rising sliding"),
    "100 limits in a few windows": (Workload(F64, 1000, MILLION, limits=100), "rising wavelet"),
    "groups": (Workload(F64, 100, MILLION, ranks=2, is_separate=True), "separate select"),
    "99 percentiles of each": (
        Workload(F64, 100, MILLION, ranks=198, is_separate=True),
        "separate select",
    ),
    "the positions of those": (
        Workload(F64, 100, MILLION, ranks=99, is_separate=True, finds_positions=True),
        "separate wavelet",
    ),
    "no ranges": (ranges(0, 0, 0), "packed select"),
    "a few short ranges": (ranges(3, 20, 1500), "packed select"),
    "short ranges that overlap a little": (ranges(200, 10, 1000), "packed select"),
    "long ranges that rise": (ranges(200, 900, 1900, is_rising=True), "rising sliding"),
    "long ranges in any order": (ranges(200, 900, 1900), "whole wavelet"),
    "two ranges that overlap": (ranges(2, MILLION, MILLION), "packed select"),
    "and 100 limits in them": (ranges(2, MILLION, MILLION, limits=100), "whole wavelet"),
    "one median": (one_range(ranks=2), "packed select"),
    "five quantiles": (one_range(ranks=10), "packed select"),
    "30 k": (one_range(ranks=30), "packed wavelet"),
    "10,000 q": (one_range(ranks=20_000), "packed wavelet"),
    "one limit": (one_range(limits=1, is_one_pass=True, suits_pass=True), "packed pass"),
    "100 limits": (one_range(limits=100, is_one_pass=True, suits_pass=True), "packed pass"),
    "1,000 limits": (one_range(limits=1000, is_one_pass=True, suits_pass=True), "packed wavelet"),
    "a maximum": (one_range(ranks=1, is_one_pass=True, suits_pass=True), "packed pass"),
    "a weighted one": (one_range(ranks=1, is_one_pass=True, has_weights=True), "packed sliding"),
    "a row's rank in its group": (
        Workload(F64, MILLION, MILLION, are_own_buckets=True),
        "own buckets select",
    ),
    "20 shared limits in a few windows": (
        Workload(F64, 1000, MILLION, limits=20, shares_limits=True),
        "rising sliding",
    ),
    "20 that differ among them": (Workload(F64, 1000, MILLION, limits=20), "rising wavelet"),
    "three sums": (one_range(sums=3), "packed select"),
    "30 sums": (one_range(sums=30), "packed wavelet"),
    "30 k in each of many tiny ranges": (ranges(20_000, 50, MILLION, ranks=30), "packed select"),
}


@pytest.mark.parametrize("vector_bytes", [16, AVX2, AVX512])
@pytest.mark.parametrize(("work", "engine"), TABLE.values(), ids=TABLE)
def test_the_engine_follows_from_the_sizes(work, engine, vector_bytes):
    assert " ".join(choose_engine(work, Tuning(), vector_bytes)) == engine
