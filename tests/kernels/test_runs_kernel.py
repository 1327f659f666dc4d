"""The kernels for runs refuse what is out of bounds, and can be interrupted."""

import numpy as np
import pytest

from ordstat._engines import native
from tests.awkward import seeded
from tests.engines.test_interrupts import interrupted_after
from tests.kernels.direct import blank, series
from tests.kernels.test_safety import REFUSALS


def test_wrong_spans_lengths_and_ends_are_refused(kernels):
    values, ones = series(kernels, np.zeros(6)), series(kernels, np.ones(6, "u8"))
    one, real = series(kernels, np.ones(1, "u8")), series(kernels, np.ones(1))
    runs = kernels.Runs(values, ones, 64, 64)
    overlaps = kernels.Overlaps(runs, one, one, True)
    along_floats = kernels.Overlaps(kernels.Runs(values, values, 64, 64), real, real, True)

    def questions(start, stop, size):
        yield lambda: overlaps.select(start, stop, [0], [blank(size), blank(size)])
        yield lambda: overlaps.deviations(start, stop, blank(size))
        yield lambda: overlaps.shares(start, stop, real, False, blank(size))
        yield lambda: overlaps.count_at_most(start, stop, real, blank(size))
        yield lambda: overlaps.find(start, stop, blank(size))
        yield lambda: overlaps.totals(start, stop, 1, blank(size))
        yield lambda: overlaps.sums(start, stop, 0, 1, False, blank(size))

    def find_overlaps(first, stop, size):
        bounds = blank(6), blank(6), False, blank(2), blank(2)
        kernels.find_overlaps(*bounds, first, stop, *blank((4, size)))

    find_overlaps(6, 6, 2)
    for call in questions(0, 6, 1):
        call()
    for call in [
        *(x for wrong in [(0, 7, 1), (-1, 3, 1), (4, 3, 1), (0, 6, 2)] for x in questions(*wrong)),
        lambda: kernels.Runs(values, one, 64, 64),
        lambda: kernels.Runs(values, series(kernels, np.ones(6, "u4")), 64, 64),
        lambda: kernels.Overlaps(runs, one, ones, True),
        lambda: kernels.Overlaps(runs, real, real, True),
        lambda: kernels.Overlaps(runs, one, real, True),
        lambda: overlaps.count_at_most(0, 6, values, blank(1)),
        lambda: along_floats.sums(0, 6, 0, 1, False, blank(1)),
        lambda: kernels.lengths_of_runs(blank(2), blank(3), False, blank(2)),
        lambda: kernels.lengths_of_runs(blank(2), blank(2), False, blank(1)),
        lambda: find_overlaps(0, 7, 2),
        lambda: find_overlaps(4, 3, 2),
        lambda: find_overlaps(0, 6, 1),
    ]:
        with pytest.raises(REFUSALS):
            call()


@pytest.mark.parametrize("sizes", [(64, 64), (6, 1), (-5, -5), (2**40, 2**40)])
def test_no_bits_of_a_length_share_or_rank_lead_out_of_bounds(kernels, sizes):
    rng = seeded("bits of runs")
    values, noise = series(kernels, rng.normal(size=900)), np.frombuffer(rng.bytes(7_200), "u8")
    spans, ranks = (range(100), range(800, 900)), noise[:100].view("i8").copy()
    for lengths in noise.copy(), noise.view("f8").copy(), np.r_[np.nan, -np.inf, -np.ones(898)]:
        runs = kernels.Runs(values, series(kernels, lengths), *sizes)
        ends = series(kernels, lengths[:100]), series(kernels, lengths[-100:])
        overlaps = kernels.Overlaps(runs, *ends, True)
        overlaps.select(*spans, [ranks, (ranks.view("f8"), True)], list(found := blank((4, 100))))
        assert ((found >= np.arange(100)) & (found < np.arange(800, 900))).all()
        overlaps.deviations(*spans, blank(100))
        overlaps.shares(*spans, series(kernels, ranks.view("f8")), False, blank(100))
        overlaps.totals(*spans, 1, blank(100))
        if lengths.dtype.kind == "u":
            overlaps.sums(*spans, ranks, ranks[::-1].copy(), True, blank(100))


def test_a_signal_stops_the_kernel_midway_and_leaves_it_usable():
    kernels, size, spans = native.kernels, 1 << 16, 2_000_000
    values, ends = seeded("signal").random(size), series(kernels, np.ones(spans, "u8"))
    runs = kernels.Runs(series(kernels, values), series(kernels, np.ones(size, "u8")), 64, 64)
    overlaps, out = kernels.Overlaps(runs, ends, ends, True), blank(spans, float)
    with interrupted_after(0.05):
        overlaps.deviations(0, size, out)
    assert out[-1] == 99
    one = series(kernels, np.ones(1, "u8"))
    kernels.Overlaps(runs, one, one, True).select(0, size, [0], list(found := blank((2, 1))))
    assert found[0] == values.argmin()
