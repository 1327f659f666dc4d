"""Extremes, means, the scaled MAD and z-scores, and a `q` for each span."""

import warnings

import numpy as np
import pytest

import ordstat
from tests.api.checks import same
from tests.reference import NORMAL

TABLE = np.arange(15).reshape(3, 5)


def test_the_first_of_equal_extremes_has_the_position(span_of):
    ask = span_of([0.0, -0.0, -1.0, 0.0, -1.0])
    assert (ask("argmin"), ask("argmax"), ask("argkth", -1)) == (2, 0, 3)


def test_the_mean_is_exact(span_of):
    assert span_of([1e300, 3.0, -1e300])("mean") == 1
    assert span_of([1.5e308] * 3)("mean") == 1.5e308
    assert span_of(np.int64([2**63 - 1, 2**63 - 1, -(2**63), -(2**63)]))("mean") == -0.5


def test_the_mad_of_times_is_scaled_before_it_is_cut_to_ticks(span_of):
    ask = span_of(np.array([0, 3], "M8[s]"))
    same(
        [ask("mad"), ask("mad", scale=0.25), ask("mad", scale="normal")],
        np.array([1, 6, 2], "m8[s]"),
    )


def test_a_zscore_without_spread_is_infinite_or_nan_at_the_median():
    same(ordstat.along([5, 9, 5, 1, 5]).robust_zscore(), [np.nan, np.inf, np.nan, -np.inf, np.nan])


@pytest.mark.parametrize("origin", [0, 2**62, np.datetime64("2024-03-01", "ns")], ids=str)
def test_zscores_do_not_depend_on_where_whole_numbers_start(origin):
    found = ordstat.along(origin + np.array([0, 1, 2, 7])).robust_zscore()
    same(found, np.array([-1.5, -0.5, 0.5, 5.5]) / (1 / NORMAL))


@pytest.mark.parametrize("name", ["quantile", "argquantile"])
def test_a_q_of_two_dimensions_adds_both_and_warns(name):
    ask = getattr(ordstat.rolling(TABLE, 3), name)
    with pytest.warns(ordstat.AmbiguityWarning, match="per_span") as caught:
        found = ask([[0], [0.5], [1]])
    assert [warning.filename for warning in caught] == [__file__]
    same(found, ask([0, 0.5, 1])[:, None])


def test_each_series_can_have_its_own_q_without_a_warning():
    with warnings.catch_warnings(action="error"):
        found = ordstat.rolling(TABLE, 3, edges="valid").quantile([[0], [0.5], [1]], per_span=True)
    same(found, [[0, 1, 2], [6, 7, 8], [12, 13, 14]])


def test_agg_has_the_rank_on_windows():
    found = ordstat.rolling([5, 1, 4, 4], 2).agg(["rank", "max"])
    same(found["rank"], [np.nan, 1, 2, 1.5])
    same(found["max"], np.ma.masked_equal([0, 5, 4, 4], 0))


def test_the_method_of_agg_is_that_of_the_percentiles_and_the_median_alone():
    found = ordstat.along([1, 2, 4, 8]).agg(["p50", "median", "iqr"], method="higher")
    assert found == {"p50": 4, "median": 4, "iqr": 3.25}
