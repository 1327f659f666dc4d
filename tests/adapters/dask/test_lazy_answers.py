"""Lazy answers against the slow reference, on random data, options and chunkings."""

from functools import partial

import dask
import dask.array as da
import numpy as np
import pytest
import xarray as xr

import ordstat
from tests import awkward, reference, reference_local, reference_weights
from tests.api import bucket_trials, checks, local_trials, trials
from tests.awkward import pick, seeded

NOT_ON_RANGES = ("mad", "mean", "sum", "sum_smallest", "sum_largest", "trimmed_mean")


def chunked(rng, array):
    """The array in uneven chunks, some of them empty."""

    def sizes(length):
        cuts = np.sort(rng.integers(0, length + 1, pick(rng, [0, 1, 3, 6])))
        return tuple(np.diff([0, *cuts, length]).tolist())

    return da.from_array(array, tuple(map(sizes, array.shape)), asarray=False, name=False)


def never(*args, **options):
    raise AssertionError("something was computed too early")


class Computed:
    """Lazy spans, whose statistics are built without a scheduler and then computed."""

    def __init__(self, spans, prepare=lambda argument: argument):
        self.spans, self.prepare = spans, prepare

    def __getattr__(self, name):
        def ask(*args, **options):
            with dask.config.set(scheduler=never):
                lazy = getattr(self.spans, name)(*map(self.prepare, args), **options)
            if isinstance(lazy, dict):
                return {field: computed(each) for field, each in lazy.items()}
            return computed(lazy)

        return ask


def computed(lazy):
    found = lazy.compute(scheduler="sync")
    assert lazy.shape == np.shape(found)
    assert found is np.ma.masked or lazy.dtype == found.dtype
    if np.ma.isMaskedArray(lazy._meta) and not found.mask.any():
        return found.data  # answers that could have gaps are masked in every chunk
    return found


def check_windows(rng, function, values, window, *, rank, **options):
    options.pop("groups", None)
    if "by" in options:
        options["by"] = np.sort(options["by"])
    expected = reference.rolling(
        values, window, **{k: v for k, v in options.items() if k != "threads"}
    )
    if "by" in options and rng.random() < 0.5:
        options["by"] = chunked(rng, options["by"])
    with dask.config.set(scheduler=never):
        spans = ordstat.rolling(chunked(rng, values), window, **options)
    checks.check_all(rng, Computed(spans, partial(sometimes_lazy, rng)), expected, rank=rank)


def sometimes_lazy(rng, given):
    is_array = isinstance(given, np.ndarray) and given.ndim
    return chunked(rng, given) if is_array and rng.random() < 0.5 else given


def check_buckets(rng, function, values, *args, rank, threads=None, **options):
    expected = reference_weights.weighted(checks.MAKERS[function], values, *args, **options)
    with dask.config.set(scheduler=never):
        spans = getattr(ordstat, function)(chunked(rng, values), *args, **options)
    if expected.labels:
        checks.check_labels(spans, expected, binned=function == "resample")
    questions = list(checks.questions(rng, expected, rank=rank))
    for i in rng.choice(len(questions), 6, replace=False):
        name, given, settings = questions[i]
        lazy = Computed(spans, partial(sometimes_lazy, rng) if "quantile" not in name else np.copy)
        checks.check(lazy, expected, name, *given, **settings)
    if values.dtype.kind != "M" and rng.random() < 0.3:
        checks.check_sigma_clip(rng, Computed(spans), expected)


@pytest.mark.parametrize("trial", bucket_trials.TRIALS, ids=lambda trial: trial.__name__)
def test_buckets_match_the_reference_for_any_chunking(trial, monkeypatch):
    monkeypatch.setattr(bucket_trials, "check_call", check_buckets)
    for attempt in range(12):
        trial(seeded("dask", trial.__name__, attempt), 24)


@pytest.mark.parametrize("edges", trials.EDGES)
def test_windows_of_rows_match_the_reference_for_any_chunking(edges, monkeypatch):
    monkeypatch.setattr(trials, "check_call", check_windows)
    for attempt in range(6):
        trials.row_windows(seeded("dask", edges, attempt), 24, edges)


def test_windows_along_sorted_coordinates_match_the_reference(monkeypatch):
    monkeypatch.setattr(trials, "check_call", check_windows)
    monkeypatch.setattr(
        trials, "coordinates", lambda rng, size, place: place(rng.integers(0, 30, size))
    )
    for attempt in range(30):
        trials.coordinate_windows(seeded("dask", attempt), 24)


@pytest.mark.parametrize("window", [(2, 0), (3, 3), (-1, 9), (12, -2)])
def test_lazy_coordinates_hand_on_rows_across_long_and_short_chunks(window):
    rng = seeded("dask", window)
    values, by = rng.integers(0, 4, 60), np.sort(rng.integers(0, 50, 60))
    lazy = da.from_array(values, ((20, 1, 1, 15, 2, 18, 3),))
    found = ordstat.rolling(lazy, window, by=da.from_array(by, 7)).argkth(0)
    checks.same(found.compute(), ordstat.rolling(values, window, by=by).argkth(0))


@pytest.mark.parametrize("unit", ["M", "D", "h", "s", "ms", "ns"])
@pytest.mark.parametrize("form", [str, object])
def test_times_given_as_text_keep_their_unit(unit, form):
    times = np.arange(6).astype(f"M8[{unit}]")
    window = np.timedelta64(40, "D") if unit == "M" else np.timedelta64(2, unit)
    values = da.from_array(np.array([5, 1, 4, 2, 8, 7]), 2)
    found = ordstat.rolling(values, window, by=times.astype(str).astype(form)).kth(-1)
    assert found.compute().tolist() == [5, 5, 4, 4, 8, 8]


@pytest.mark.parametrize("dtype", awkward.DTYPES)
def test_ranges_match_the_reference_for_any_chunking(dtype):
    for attempt in range(3):
        rng = seeded("dask", dtype, attempt)
        values = awkward.array(rng, awkward.length(rng, 40), dtype)
        bounds = trials.bounds(rng, len(values)) if attempt else (0, len(values))
        rules = trials.range_rules(rng)
        if values.dtype.kind not in "mM" and attempt == 2:
            rules["fill_value"] = trials.fill_value(rng)
        expected = reference.ranges(values, *bounds, **rules)
        spans = Computed(ordstat.ranges(chunked(rng, values), *bounds, **rules))
        for name, args, options in checks.questions(rng, expected):
            if name not in NOT_ON_RANGES:
                checks.check(spans, expected, name, *args, **options)


@pytest.mark.parametrize("ranks", [2, 40])
@pytest.mark.parametrize("dtype", ["i2", ">u4", "i8", "u8", "f2", "f4", ">f8", "m8[ns]"])
def test_chunks_that_drop_values_between_passes_keep_the_answers(dtype, ranks):
    """Random bits, of which few share their first digit, each with near and equal neighbours."""
    rng = seeded("remnants", dtype, ranks)
    size = np.dtype(dtype).itemsize
    bits = rng.choice(np.frombuffer(rng.bytes(1_500 * size), f"u{size}"), 6_000)
    bits ^= rng.integers(0, 2, len(bits), bits.dtype)
    values = bits.view(np.dtype(dtype).newbyteorder("=")).astype(dtype)
    values[values != values] = 0
    values = np.ma.array(values, mask=rng.random(len(values)) < 0.1)
    bounds = [0, 700, 2_100], [6_000, 4_500, 2_900]
    ks = np.r_[0, rng.integers(-600, 600, ranks - 1)][:, None]
    lazy = ordstat.ranges(da.from_array(values, 2_000, asarray=False), *bounds)
    for name in ("kth", "argkth"):
        found = getattr(lazy, name)(ks).compute(scheduler="sync")
        checks.same(found, getattr(ordstat.ranges(values, *bounds), name)(ks))


@pytest.mark.parametrize("dtype", ["float32", "int64", "datetime64[ns]"])
def test_hampel_gives_the_answers_it_gives_in_memory(dtype):
    rng = seeded("dask", dtype)
    values = awkward.array(rng, (30, 3), dtype)
    found = dask.compute(*ordstat.hampel(chunked(rng, values), 7, axis=0))
    for got, wanted in zip(found, ordstat.hampel(values, 7, axis=0), strict=True):
        assert got.dtype == wanted.dtype
        checks.same(got, wanted)


def test_an_uncut_axis_takes_groups_unsorted_coordinates_and_expanding_windows():
    rng = seeded("dask")
    values, by, groups = rng.random((4, 20)), rng.permutation(20), rng.integers(0, 3, 20)
    for call in (
        lambda x: ordstat.rolling(x, 5, by=by, groups=groups, step=2).argkth(0),
        lambda x: ordstat.expanding(x).median(),
    ):
        checks.same(call(da.from_array(values, (1, -1))).compute(), call(values))


def test_the_fields_of_hampel_have_the_attributes_that_they_have_in_memory():
    heights = xr.DataArray(np.arange(9.0), dims="time", attrs={"units": "m"})
    for lazy, eager in zip(
        *(ordstat.hampel(x, 3) for x in (heights.chunk(3), heights)), strict=True
    ):
        xr.testing.assert_identical(lazy.compute(), eager)


@pytest.mark.parametrize("chunk_size", ["128MiB", "1KiB", "100B"])
@pytest.mark.parametrize("options", [{}, {"window": 5, "center": True}])
def test_groups_that_are_scattered_over_many_chunks_match_the_reference(options, chunk_size):
    rng = seeded("scattered", chunk_size, len(options))
    values = np.ma.MaskedArray(rng.integers(0, 9, (2, 90, 3)), rng.random((2, 90, 3)) < 0.05)
    days = np.arange(90) % 30
    expected = checks.MAKERS["grouped"](values, days, axis=1, **options)
    with dask.config.set({"array.chunk-size": chunk_size}):
        lazy = da.from_array(values, (1, 4, 3), asarray=False)
        spans = Computed(ordstat.grouped(lazy, days, axis=1, **options))
        checks.check(spans, expected, "quantile", 0.9)
        checks.check(spans, expected, "argkth", 1)
        checks.check(spans, expected, "rank")


@pytest.mark.parametrize("seed", range(24))
def test_local_windows_are_exact_at_any_chunking(seed):
    rng = seeded("lazy local", seed)
    values = awkward.array(rng, local_trials.grid(rng, 30))
    options, rank = local_trials.window_options(rng, values)
    with dask.config.set(scheduler=never):
        spans = ordstat.local(chunked(rng, values), **options)
    expected = reference_local.local(values, **options)
    checks.check_all(rng, Computed(spans, partial(sometimes_lazy, rng)), expected, rank=rank)
