"""Statistics with an answer for each row, against pandas and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ordstat
from tests.api.checks import refusing, same
from tests.awkward import seeded


@pytest.mark.parametrize("n", [2, 4, 5, 10, 100])
def test_qcut_is_that_of_pandas(n):
    rng = seeded("qcut", n)
    values, groups = pd.Series(rng.normal(size=6000)), rng.integers(0, 9, 6000)
    sizes = values.groupby(groups).transform("size")
    values = values.mask(np.gcd(sizes - 1, n) > 1)  # older pandas rounds places that are whole
    wanted = values.groupby(groups).transform(
        lambda x: pd.qcut(x, n, labels=False) if x.count() else x
    )
    same(ordstat.grouped(values.to_numpy(), groups).qcut(n), wanted.to_numpy())


@pytest.mark.parametrize("n", [3, 7, 10, 49, 100])
def test_a_value_on_an_edge_goes_to_the_lower_bucket_however_its_share_rounds(n):
    for each in (1, 3, 10):
        found = ordstat.along(np.arange(n * each + 1) * 0.1).qcut(n)
        assert found.tolist() == [0, *np.arange(n).repeat(each)]


def test_edges_that_coincide_leave_buckets_empty():
    assert ordstat.along([0, 0, 0, 0, 0, 0, 7, 9]).qcut(4).tolist() == [0] * 6 + [3, 3]


def test_qcut_tells_apart_integers_that_floats_cannot():
    assert ordstat.along(2**62 + np.arange(4)).qcut(2).tolist() == [0, 0, 1, 1]


def test_many_edges_are_found_in_parts(monkeypatch):
    values = seeded("parts").random((50, 40))
    whole = ordstat.along(values).qcut(30)
    monkeypatch.setattr("ordstat._statistics.rows._EDGES_AT_ONCE", 200)
    same(ordstat.along(values).qcut(30), whole)


def test_a_row_of_no_weight_is_placed_by_the_interpolated_edge():
    assert ordstat.along([0, 4, 6, 10], weights=[1, 0, 0, 1]).qcut(2).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("scale", [1, 2**60, 0.25])
def test_a_row_of_weight_0_is_compared_with_the_exact_quantile(scale):
    values = np.array([0, 6, 2, 3, 4]) * scale + [0, 0, 0, 0, 1]
    assert ordstat.along(values, weights=[1, 1, 0, 0, 0]).qcut(3).tolist() == [0, 2, 0, 1, 2]


def test_whole_weights_cut_as_their_repeats_do():
    values, weights, groups = np.arange(12), np.arange(12) % 5 + 1, np.arange(12) // 4
    repeated = ordstat.grouped(values.repeat(weights), groups.repeat(weights)).qcut(4)
    found = ordstat.grouped(values, groups, weights=weights).qcut(4)
    assert found.repeat(weights).tolist() == repeated.tolist()


def test_winsorize_clips_to_the_quantiles_of_each_group():
    rng = seeded("winsorize")
    values, groups = pd.Series(rng.standard_t(2, 3000)), rng.integers(0, 20, 3000)
    wanted = values.groupby(groups).transform(lambda x: x.clip(*np.quantile(x, [0.01, 1 - 0.2])))
    pd.testing.assert_series_equal(ordstat.grouped(values, groups).winsorize(0.01, 0.2), wanted)


@pytest.mark.parametrize("method", ["ordinal", "dense"])
@pytest.mark.parametrize("levels", [3, 500, 10**9])
@pytest.mark.parametrize("shape", [(40, 20), (2, 5000), (1, 300_000)])
def test_ranks_are_those_of_scipy(method, levels, shape):
    whole = seeded("ranks", levels, shape).integers(0, levels, shape)
    for values in (whole, whole / 7):
        found = ordstat.along(values, threads=2).rank(method)
        np.testing.assert_array_equal(found, stats.rankdata(values, method, axis=1))


def test_dense_percent_ranks_are_those_of_pandas():
    values, groups = pd.Series([3, 1, 3, None, 7, 7]), list("aaaabb")
    found = ordstat.grouped(values, groups).rank("dense", pct=True)
    pd.testing.assert_series_equal(found, values.groupby(groups).rank("dense", pct=True))


def test_rows_ago_count_the_rows_of_the_group_with_those_that_are_missing():
    values = pd.Series([9, 1, None, 5, 2, 3])
    found = ordstat.rolling(values, 3, groups=list("ababab"), min_count=1).argmax(ago=True)
    assert found.tolist() == [0, 0, 1, 0, 2, 1]
    assert ordstat.rolling(values, 2).argmin(ago=True).isna().tolist() == [1, 0, 1, 1, 0, 0]


def test_a_stream_counts_rows_ago_across_the_end_of_its_ring():
    values, stream = seeded("ring").random(300), ordstat.Stream(50, min_count=1)
    found = [stream.push(value) or stream.argmax(ago=True) for value in values]
    assert found == ordstat.rolling(values, 50, min_count=1).argmax(ago=True).tolist()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ordstat.along([1, 2]).winsorize(0.05, 0.96), "shares that are clipped"),
        (lambda: ordstat.along([1, 2]).winsorize(0.05, 0.95), "shares that are clipped"),
        (lambda: ordstat.along([1, 2]).winsorize(5), "lower must be from 0 to 1"),
        (lambda: ordstat.along([1, 2]).qcut(0), "n must be at least 1"),
        (lambda: ordstat.along([1, 2]).qcut(10**9), "n can be at most 1,000,000"),
        (lambda: ordstat.along([1, 2]).largest(10**9), "n can be at most 1,000,000"),
        (lambda: ordstat.rolling([1, 2], 2).rank("dense"), "dense.*buckets"),
        (lambda: ordstat.rolling([1, 2], (2, -1)).qcut(2), "qcut needs a window that includes"),
        (lambda: ordstat.rolling([1, 2], 3, center=True).argmax(ago=True), "ago.*reach ahead"),
        (lambda: ordstat.rolling([1, 2], 1, by=[0, 0]).argmax(ago=True), "duplicates='arrival'"),
        (lambda: ordstat.along([1, 2]).argmin(ago=True), "ago.*trails"),
        (lambda: ordstat.Index([1, 2])[:].argmax(ago=True), "ago.*trails"),
        (lambda: ordstat.along([1, 2]).agg(["rank"]), "per_row=True"),
    ],
)
def test_what_has_no_meaning_is_refused(call, words):
    with refusing(words):
        call()
