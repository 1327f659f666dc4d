"""Series long enough to cross the real thresholds: many tiles, batches and threads."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ordstat
from tests import awkward, reference
from tests.api.checks import check_all, same
from tests.awkward import seeded


def orders(values, starts, stops):
    """Each range's positions in order of value, from NumPy's stable sort."""
    for start, stop in zip(starts, stops, strict=True):
        yield start + np.argsort(values[start:stop], kind="stable")


@pytest.mark.parametrize("pattern", awkward.PATTERNS)
@pytest.mark.parametrize("dtype", ["float64", "float32", "int64", "int16"])
def test_long_series_match_a_stable_sort_at_sampled_rows(pattern, dtype):
    rng = seeded(pattern.__name__, dtype)
    values = pattern(rng, 40_000, np.dtype(dtype))
    for width in [int(rng.integers(low, 4 * low)) for low in (2, 12, 60, 400, 4000)]:
        spans, k = ordstat.rolling(values, width, edges="valid"), int(rng.integers(width))
        starts = np.append(rng.integers(0, len(values) - width, 12), [0, len(values) - width])
        wanted = [order[k] for order in orders(values, starts, starts + width)]
        assert_array_equal(spans.argkth(k)[starts], wanted)
        assert_array_equal(spans.kth(k), values[spans.argkth(k)])


@pytest.mark.parametrize("pattern", awkward.PATTERNS)
@pytest.mark.parametrize("kind", ["Index", "MutableIndex"])
def test_a_long_index_matches_a_stable_sort(pattern, kind):
    rng = seeded(pattern.__name__, kind)
    values = pattern(rng, 70_000, np.dtype(float))
    starts = rng.integers(0, 60_000, 30)
    stops = starts + rng.integers(1, 10_000, 30)
    ks = rng.integers(0, stops - starts)
    wanted = [order[k] for order, k in zip(orders(values, starts, stops), ks, strict=True)]
    assert_array_equal(getattr(ordstat, kind)(values).ranges(starts, stops).argkth(ks), wanted)


@pytest.mark.parametrize("dtype", ["float64", "int32", "uint64"])
def test_every_statistic_of_wide_windows_matches_the_reference(dtype):
    rng = seeded("wide", dtype)
    values = awkward.array(rng, 6000, dtype)
    options = {"center": True, "min_count": 1, "step": 499}
    expected = reference.rolling(values, 700, **options)
    check_all(rng, ordstat.rolling(values, 700, **options), expected, rank=True)


SIZE = 200_000
STARTS, STOPS = np.sort(seeded("bounds").integers(0, SIZE, (2, 50_000)), axis=0)
JOBS = {
    "narrow": lambda x, **t: ordstat.rolling(x, 9, min_count=1, **t).median(),
    "wide": lambda x, **t: ordstat.rolling(x, 2001, min_count=1, **t).argquantile([0.1, 0.9]),
    "sums": lambda x, **t: ordstat.rolling(x, 301, min_count=1, **t).trimmed_mean(0.1),
    "rows": lambda x, **t: ordstat.rolling(x.reshape(-1, 50), 7, min_count=1, **t).mad(),
    "times": lambda x, **t: ordstat.rolling(x, 40, by=np.arange(SIZE) // 3, **t).rank(),
    "expanding": lambda x, **t: ordstat.expanding(x, **t).argkth(3),
    "ranges": lambda x, **t: ordstat.ranges(x, STARTS, STOPS, **t).argquantile(0.5),
}


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_answers_are_the_same_at_any_thread_count(job):
    rng = seeded("threads")
    values = np.where(rng.random(SIZE) < 0.05, np.nan, rng.integers(0, 50, SIZE) / 7)
    alone = job(values, threads=1)
    for threads in [2, 7]:
        assert_array_equal(job(values, threads=threads), alone, strict=True)


def test_many_short_groups_match_the_rows_of_a_table():
    table = seeded("groups").normal(size=(20, 10_000))
    groups = np.tile(np.arange(10_000), 20)
    wanted = np.sort([table[:-2], table[1:-1], table[2:]], axis=0)[1]
    same(ordstat.rolling(table.ravel(), 3, groups=groups, edges="valid").median(), wanted.ravel())
    same(ordstat.rolling(table, 3, axis=0, edges="valid").median(), wanted)


@pytest.mark.parametrize("pattern", [awkward.ties, awkward.rising, awkward.any_bits])
def test_a_long_sequence_stays_right_through_thousands_of_edits(pattern):
    rng = seeded("edits", pattern.__name__)
    values = awkward.noise(rng, 9000, np.dtype(float))
    index = ordstat.MutableIndex(values)
    index[:].sum_largest(1)
    for value in pattern(rng, 12_000, values.dtype):
        place = int(rng.integers(len(values) + 2000))
        if place >= len(values):
            index.append(value)
            values = np.append(values, value)
        elif place % 5:
            index[place] = values[place] = value
        else:
            index.withdraw(place)
            values[place] = np.nan
    index._check()
    bounds = np.sort(rng.integers(0, len(values), (2, 4)), axis=0)
    check_all(rng, index.ranges(*bounds), reference.ranges(values, *bounds))


@pytest.mark.parametrize("window", [10, 3000])
def test_long_shuffled_groups_along_coordinates_match_a_stable_sort(window):
    rng = seeded("shuffled", window)
    values, groups = rng.integers(0, 100, SIZE), rng.integers(0, 3, SIZE)
    by = rng.integers(0, SIZE // 4, SIZE)
    found = ordstat.rolling(values, window, by=by, groups=groups).argquantile(0.5)
    for row in rng.integers(0, SIZE, 40):
        rows = np.flatnonzero((groups == groups[row]) & (by[row] - window < by) & (by <= by[row]))
        order = rows[np.lexsort([by[rows], values[rows]])]
        assert found[row] == order[(len(order) - 1) // 2]
