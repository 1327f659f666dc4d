"""Each sliding kernel, on inputs that fill its vectors, against a stable sort of every window."""

import itertools

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import ordstat
from ordstat._engines import tuning
from tests import awkward, reference
from tests.api import trials
from tests.api.checks import check, same
from tests.awkward import pick, seeded
from tests.engines.forced import FORCED, kernels_that_run

pytestmark = pytest.mark.usefixtures("every_path")

DTYPES = ["f8", "f4", "i8", "i4", "u8", "u4", "i2", "u1", "M8[ns]"]
SHAPES = [(1, 700), (3, 150), (8, 16), (19, 37), (35, 70)]


class Sorted:
    """Every window of each line in order: positions by value, then by position, missing last."""

    def __init__(self, lines, before, after, min_count, step, nan_policy):
        self.values = np.ma.getdata(lines)
        missing = np.ma.getmaskarray(lines) | (self.values != self.values)
        keys = np.unique(self.values, return_inverse=True)[1].reshape(lines.shape)
        reach, last = max(abs(before), abs(after)), lines.size
        padded = np.pad(
            np.where(missing, last, keys),
            [(0, 0), (reach, reach)],
            "constant",
            constant_values=last + 1,
        )
        rows = np.arange(0, lines.shape[1], step)
        windows = sliding_window_view(padded, before + after + 1, axis=1)[:, rows + reach - before]
        self.order = np.argsort(windows, kind="stable") + (rows - before)[:, None]
        self.counts = (windows < last).sum(axis=-1)
        self.gaps = self.counts < max(1, min_count)
        if nan_policy == "propagate":
            self.gaps |= (windows == last).any(axis=-1)
        own = keys[:, rows, None]
        ranks = (windows < own).sum(axis=-1) + 1, (windows <= own).sum(axis=-1)
        self.ranks = np.where(self.gaps | missing[:, rows], np.nan, ranks)

    def positions(self, ranks):
        lacks = self.gaps | (ranks < 0) | (ranks >= self.counts)
        found = np.take_along_axis(self.order, np.where(lacks, 0, ranks)[..., None], -1)[..., 0]
        return np.where(lacks, -1, found)

    def assert_values(self, found, positions):
        """Bit for bit, so that a zero has the sign that its position holds."""
        wanted = np.take_along_axis(self.values, np.maximum(positions, 0), 1)
        data, has = np.ma.getdata(found), positions >= 0
        assert np.array_equal(np.ma.getmaskarray(found) | (data != data), ~has)
        assert data[has].tobytes() == wanted[has].astype(data.dtype).tobytes()


def drawn(rng, dtype, shape):
    """Windows along either axis of awkward lines, and the same windows sorted."""
    lines = awkward.array(rng, shape, dtype)
    width = trials.number(rng, 1, pick(rng, [5, 33, min(shape[1] + 3, 130)]))
    before = pick(rng, [width - 1, width - 1, width // 2, trials.number(rng, -2, width + 1)])
    options = {
        "min_count": pick(rng, [1, 1, width, trials.number(rng, 1, width)]),
        "step": pick(rng, [1, 1, 1, 1, 3]),
        "nan_policy": pick(rng, ["omit"] * 4 + ["propagate"]),
    }
    axis = pick(rng, [0, 1])
    given = lines if axis else pick(rng, [lines.T, lines.T.copy(order="C")])
    windows = ordstat.rolling(given, (before, width - 1 - before), axis=axis, **options)
    expected = Sorted(lines, before, width - 1 - before, **options)
    return windows, expected, (lambda found: found if axis else found.T), 0 <= before < width


def ask_extremes(rng, windows, expected, by_line, holds_own):
    for k, ranks in (0, 0 * expected.counts), (-1, expected.counts - 1):
        positions = expected.positions(ranks)
        assert np.array_equal(by_line(windows.argkth(k)), positions)
        expected.assert_values(by_line(windows.kth(k)), positions)


def ask_ranks(rng, windows, expected, by_line, holds_own):
    if holds_own:
        lowest, highest = expected.ranks
        same(by_line(windows.rank()), (lowest + highest) / 2)
        same(by_line(windows.rank("min")), lowest)
        same(by_line(windows.rank("max", pct=True)), highest / np.maximum(expected.counts, 1))


def ask_places(rng, windows, expected, by_line, holds_own):
    k = trials.number(rng, -4, 4)
    ranks = k + expected.counts * (k < 0)
    expected.assert_values(by_line(windows.kth(k)), expected.positions(ranks))
    for q in 0.5, rng.random():
        place = (expected.counts - 1) * q
        low = expected.positions(place.astype(int))
        expected.assert_values(by_line(windows.quantile(q, "lower")), low)
        found = windows.quantile([q, 1 - q])
        with tuning.override(**FORCED["tiles"]):  # which the trials hold to the reference
            assert found.tobytes() == windows.quantile([q, 1 - q]).tobytes()


EXTREMES = ["extremes", "line extremes", "running extremes"]
QUESTIONS = dict.fromkeys(EXTREMES, ask_extremes) | {"comparisons": ask_ranks}


@pytest.mark.parametrize("kernel", FORCED)
def test_a_kernel_is_right_for_every_type_edge_and_gap(every_path, kernel):
    rng, ask = seeded(kernel, every_path), QUESTIONS.get(kernel, ask_places)
    sizes = (
        FORCED[kernel] | {"cached_batch": 1500, "window_batch": 1500}
        if every_path[1]
        else FORCED[kernel]
    )
    with tuning.override(**sizes), kernels_that_run() as used:
        for dtype in DTYPES + DTYPES[:4]:
            for shape in SHAPES:
                ask(rng, *drawn(rng, dtype, shape))
    assert kernel in used


@pytest.mark.parametrize("kernel", FORCED)
def test_every_statistic_matches_the_reference_whichever_kernel_is_preferred(every_path, kernel):
    with tuning.override(**FORCED[kernel]):
        for trial in trials.row_windows, trials.coordinate_windows, trials.one_shot_ranges:
            for attempt in range(3):
                trial(seeded(kernel, every_path, attempt), 48)


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_mad_of_short_spans_matches_the_reference(dtype):
    rng = seeded("mad", dtype)
    for width in 1, 2, 3, 4, 7, 12, 17, 21, 24, 32:
        values = awkward.array(rng, 80, dtype)
        with kernels_that_run() as used:
            check(*(x.rolling(values, width, min_count=1) for x in (ordstat, reference)), "mad")
        assert used <= {"short spans"}


def test_bursts_of_long_time_windows_leave_the_others_to_short_spans():
    rng = seeded("bursts")
    by = np.cumsum(np.where(np.arange(320) // 40 == 4, 0, rng.integers(1, 4, 320)))
    values = rng.normal(size=320)
    with kernels_that_run() as used:
        for statistic in "median", "mad":
            check(*(x.rolling(values, 10, by=by) for x in (ordstat, reference)), statistic)
    assert used == {"short spans", "tiles"}


@pytest.mark.parametrize("kernel", EXTREMES)
@pytest.mark.parametrize("dtype", ["f8", "f4", "i8", "i4"])
def test_a_missing_value_never_takes_the_place_of_the_worst_value_there_is(kernel, dtype):
    rng, ends = seeded(kernel, dtype), awkward.extremes(dtype)
    for worst in ends.min(), ends.max():
        lines = np.ma.array(np.full((9, 40), worst), mask=rng.random((9, 40)) < 0.6)
        lines = lines.filled(np.nan) if dtype[0] == "f" else lines
        with tuning.override(**FORCED[kernel]):
            windows = ordstat.rolling(lines, 5, min_count=1)
            ask_extremes(rng, windows, Sorted(lines, 4, 0, 1, 1, "omit"), lambda x: x, True)


@pytest.mark.parametrize("width", [20, 128, 200])
@pytest.mark.parametrize("too_many", [0, 1])
def test_an_extreme_is_a_gap_from_the_first_missing_value_too_many(width, too_many):
    rng = seeded("too many", width, too_many)
    for min_count, start in itertools.product([1, 9], range(250, 450, 23)):
        lines = rng.normal(size=(1, 900))
        lines[0, start : start + width - min_count + too_many] = np.nan
        windows = ordstat.rolling(lines, width, min_count=min_count, edges="valid")
        spans = sliding_window_view(lines, width, axis=1)
        has_enough = np.isfinite(spans).sum(axis=2) >= min_count
        assert has_enough.all() != too_many
        expected = np.where(has_enough, np.fmax.reduce(spans, axis=2), np.nan)
        np.testing.assert_array_equal(windows.kth(-1), expected)


@pytest.mark.parametrize("dtype", DTYPES)
def test_running_extremes_carry_on_from_piece_to_piece_in_both_directions(dtype):
    rng = seeded("running", dtype)
    for before, after in (1200, 0), (0, 1200), (700, 800), (600, -5):
        options = {
            "min_count": pick(rng, [1, 550]),
            "step": pick(rng, [1, 2]),
            "nan_policy": pick(rng, ["omit", "omit", "propagate"]),
        }
        lines = awkward.array(rng, (1, 1200), dtype)
        expected = Sorted(lines, before, after, **options)
        with tuning.override(**FORCED["running extremes"]):
            windows = ordstat.rolling(lines, (before, after), **options)
            ask_extremes(rng, windows, expected, lambda found: found, True)
            found = windows.quantile([0, 1])
        with tuning.override(**FORCED["tiles"]):
            assert found.tobytes() == windows.quantile([0, 1]).tobytes()


@pytest.mark.parametrize("kernel", ["lanes", "short spans", "histogram"])
@pytest.mark.parametrize("dtype", ["i8", "u8"])
def test_integers_are_narrowed_only_if_they_lie_close_together(kernel, dtype):
    rng, info = seeded(kernel, dtype), np.iinfo(dtype)
    for first in info.min, info.max, info.max // 2, 2**31, 5:
        for far in 3, 2**31 - 1, 2**31, 2**32 - 1, 2**64 - 1:
            pool = [first + step for step in (-far - 1, -far, -1, 0, 1, far)]
            pool = np.array([value for value in pool if info.min <= value <= info.max], dtype)
            values = np.r_[np.array([first], dtype), rng.choice(pool, 99)]
            with tuning.override(**FORCED[kernel]):
                found = ordstat.rolling(values, 5, edges="valid").kth(2)
            assert np.array_equal(found, np.sort(sliding_window_view(values, 5))[:, 2])
