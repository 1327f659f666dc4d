"""Quickselect, weighted spans and means, at sizes that the slow reference cannot reach."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ordstat
from ordstat._engines import tuning
from tests.awkward import seeded
from tests.engines.forced import kernels_that_run
from tests.kernels.direct import blank, series
from tests.kernels.test_safety import REFUSALS

SHAPES = {
    "noise": lambda rng, n: rng.normal(size=n),
    "rising": lambda rng, n: np.arange(n) - n / 2,
    "mostly zeros of either sign": lambda rng, n: rng.normal(size=n) * (rng.random(n) < 0.3),
    "three values": lambda rng, n: rng.integers(0, 3, n) * 100.0,
    "organ pipe": lambda rng, n: abs(np.arange(n) - n // 2) * 1.0,
}


@pytest.mark.parametrize("dtype", ["f8", "f4", "i8", "u4"])
@pytest.mark.parametrize("shape", SHAPES)
def test_quickselect_finds_each_rank_bit_for_bit(every_path, shape, dtype):
    rng = seeded(shape, dtype)
    for length in 33, 65, 97, 700, 40_000:
        values = SHAPES[shape](rng, length)
        values = (abs(values) if dtype == "u4" else values).astype(dtype)
        values = np.ma.array(values, mask=rng.random(length) < 0.05)
        present = np.flatnonzero(~values.mask)
        order = present[np.argsort(values.data[present], kind="stable")]
        for ks in [len(order) // 2], [0, -1], rng.integers(0, len(order), 4), range(0, 29):
            ks = np.array(ks) % len(order)
            with tuning.override(tile_cost=10**9, histogram_cells=0), kernels_that_run() as used:
                found = ordstat.along(values).kth(ks)
                assert_array_equal(ordstat.along(values).argkth(ks[:4]), order[ks[:4]])
            assert found.tobytes() == values.data[order[ks]].tobytes()
            assert "quickselect" in used


def test_many_quantiles_of_one_series_share_their_partitions(every_path):
    values, q = seeded("many q").normal(size=50_000), np.linspace(0, 1, 3_000)
    with kernels_that_run() as used:
        assert_array_equal(ordstat.along(values).quantile(q), np.quantile(values, q))
    assert used == {"quickselect"}


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("axis", [0, 1])
def test_many_groups_of_many_series_match_numpy(axis, threads):
    rng = seeded("many", axis)
    values = rng.normal(size=(9_000, 37)).astype("f4")
    groups = rng.zipf(1.3, len(values)) % 300
    found = ordstat.grouped(values.T.copy() if axis else values, groups, axis=axis, threads=threads)
    wanted = [np.quantile(values[groups == g], [0.1, 0.9], 0, method="lower") for g in found.labels]
    assert_array_equal(found.quantile([0.1, 0.9], "lower"), np.stack(wanted, 1 + axis))


@pytest.mark.parametrize("scale", [1, 0.1, 2.0**-900], ids=["whole", "two words", "any width"])
def test_weighted_medians_of_long_spans_are_those_of_the_repeats(every_path, scale):
    """One weight outside every span decides how wide the sums are, and no answer."""
    rng = seeded("weighted", scale)
    values = rng.integers(0, 3_000, 9_000)
    repeats = np.where(rng.random(len(values)) < 0.002, 5_000, rng.integers(0, 4, len(values)))
    weights = np.r_[scale, repeats[1:]]
    starts, stops = np.sort(rng.integers(1, len(values), (2, 25)), axis=0)
    wide = np.arange(1, 3_000, 97), np.arange(1, 3_000, 97) + 6_000
    slid = ordstat.rolling(values, 6_000, weights=weights, edges="valid")
    for spans, bounds, kept in [
        (
            ordstat.Index(values, weights=weights).ranges(starts, stops),
            (starts, stops),
            slice(None),
        ),
        (slid, wide, wide[0]),
    ]:
        each = [np.repeat(values[a:b], repeats[a:b]) for a, b in zip(*bounds, strict=True)]
        assert_array_equal(spans.median()[kept], list(map(np.median, each)))
        assert_array_equal(spans.mad()[kept], [np.median(abs(x - np.median(x))) for x in each])
        assert_array_equal(spans.mean()[kept], [int(x.sum()) / len(x) for x in each])


@pytest.mark.parametrize("spread", [0, 20, 300])
def test_means_of_long_ranges_are_exact(every_path, spread):
    rng = seeded("means", spread)
    values = rng.normal(size=1_500) * 10.0 ** rng.uniform(-spread, spread, 1_500)
    weights = rng.random(len(values)) * 10.0 ** rng.uniform(-spread, spread, len(values))
    starts, stops = rng.integers(0, 700, 6), rng.integers(701, 1_500, 6)
    for given in None, weights:
        w = np.array([Fraction(1 if given is None else each) for each in weights])
        products = w * np.array(list(map(Fraction, values)))
        wanted = [
            float(sum(products[a:b]) / sum(w[a:b])) for a, b in zip(starts, stops, strict=True)
        ]
        for spans in (
            ordstat.ranges(values, starts, stops, weights=given),
            ordstat.Index(values, weights=given).ranges(starts, stops),
        ):
            assert spans.mean().tolist() == wanted


ROWS = 2_000_000
BUCKETS = {
    "two groups": lambda x, n: ordstat.grouped(x, n["two"], threads=1),
    "many groups": lambda x, n: ordstat.grouped(x, n["many"], threads=1),
    "a bin for each row": lambda x, n: ordstat.resample(x, 1, by=n["rising"], threads=1),
    "bins of shuffled times": lambda x, n: ordstat.resample(x, 60, by=n["many"], threads=1),
    "bins in groups": lambda x, n: ordstat.resample(
        x, 600, by=n["rising"], groups=n["two"], threads=1
    ),
    "pools": lambda x, n: ordstat.grouped(x, n["many"], window=5, threads=1),
}


@pytest.mark.parametrize("make", BUCKETS.values(), ids=BUCKETS)
def test_buckets_take_at_most_two_arrays_beyond_their_answers_and_labels(make):
    rng = seeded("memory")
    values, many = rng.normal(size=ROWS), rng.integers(0, ROWS // 5, ROWS)
    numbers = {"two": many % 2, "many": many, "rising": 3 * np.arange(ROWS)}
    tracemalloc.start()
    try:
        buckets = make(values, numbers)
        medians = buckets.median()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak - medians.nbytes - np.array(buckets.labels).nbytes <= 2 * values.nbytes


def test_wrong_rows_spans_and_weights_are_refused(kernels):
    values, out = np.zeros((2, 6)), blank((2, 2), float)
    sizes = {"kind": "f", "item_size": 8, "lines": 2, "size": 2, "longest": 3}
    options = {"propagates": False, "layers": [(1, 0.0, None)], "tuning": tuning.current}
    kernel = kernels.BucketKernel(**sizes, **options, gives="values")

    def run(values=values, line=0, lines=2, rows=range(6), first=0, starts=(0, 3), stops=(3, 6)):
        kernel.run(
            values, None, line, lines, rows, first, np.array(starts), np.array(stops), out, None
        )

    run(rows=np.array([-1, 0, 1, 2, 10**18, 5]))  # listed rows are clamped
    assert not out.any()
    held, groups = series(kernels, np.zeros(6)), blank(6, np.uint32)
    tiles = kernels.WeightedTiles(held, held, tuning.current, 1)
    for call in [
        lambda: kernels.BucketKernel(**sizes, **options, gives="positions"),
        lambda: run(values=np.zeros((3, 6))),
        lambda: run(values=np.zeros((2, 5))),
        lambda: run(values=np.zeros((2, 0))),
        lambda: run(line=1),
        lambda: run(line=-1),
        lambda: run(first=1),
        lambda: run(rows=range(5)),
        lambda: run(starts=(0, 2), stops=(3, 5)),
        lambda: run(starts=(0, 4), stops=(4, 6)),
        lambda: kernels.read_lines(values, 8, 1, 1, 2, range(2), out),
        lambda: kernels.read_lines(values, 8, 2, 0, 2, range(2), out),
        lambda: kernels.read_lines(values, 8, 1, 0, 2, range(3), out),
        lambda: kernels.deal_rows(np.zeros(5), 8, groups, 0, 6, blank(1), False, blank(6)),
        lambda: kernels.deal_rows(None, 8, groups, 0, 7, blank(1), False, blank(6)),
        lambda: kernels.deal_rows(None, 8, groups, 0, 6, blank(0), True, blank(6)),
        lambda: kernels.WeightedTiles(held, series(kernels, np.zeros(5)), tuning.current, 1),
        lambda: kernels.WeightedTiles(held, series(kernels, np.zeros(6, "f4")), tuning.current, 1),
        lambda: kernels.WeightedTiles(held, held, tuning.current, 1).select(0, 3, [0], [blank(1)]),
        lambda: kernels.Means(held, held, True).find(0, 7, blank(1)),
        lambda: kernels.Means(held, held, True).totals(0, 7, 1, blank(1)),
        lambda: kernels.Means(held, held, True).totals(0, 6, 0, blank(1)),
        lambda: tiles.shares(0, 7, series(kernels, np.zeros(1)), False, blank(1)),
        lambda: tiles.shares(0, 6, held, False, blank(2)),
    ]:
        with pytest.raises(REFUSALS):
            call()


def test_no_bits_of_a_weight_share_or_repeat_lead_out_of_bounds(kernels):
    rng = seeded("bits")
    values, noise = series(kernels, rng.normal(size=300)), np.frombuffer(rng.bytes(2_400), "u8")
    for weights in noise.copy(), noise.view("f8").copy(), np.r_[np.nan, -np.inf, -np.ones(298)]:
        held = series(kernels, weights)
        tree = kernels.WeightedWavelet(kernels.Wavelet(values, 16), held)
        for structure in kernels.WeightedTiles(values, held, tuning.current, 1), tree:
            wanted = [noise[:100].view("i8").copy(), (noise[:100].view("f8").copy(), True)]
            structure.select(range(100), range(200, 300), wanted, list(found := blank((4, 100))))
            assert ((found >= np.arange(100)) & (found < np.arange(200, 300))).all()
            structure.deviations(range(100), range(200, 300), blank(100))
            for limits in noise[:1], noise[:100]:
                each = series(kernels, limits.view("f8").copy())
                structure.shares(range(100), range(200, 300), each, True, blank(100))
        kernels.Means(values, held, True).find(range(100), range(200, 300), blank(100))
