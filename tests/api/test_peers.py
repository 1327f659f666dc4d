"""Agreement with NumPy, pandas, Polars and SciPy wherever they define the same thing.

Peers round interpolations in their own ways, so most data here is whole numbers and most
quantiles are eighths: every step is then exact, and so is the comparison.
"""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, stats

import ordstat
from ordstat._engines import tuning
from tests.api.trials import CLOSED
from tests.awkward import seeded
from tests.engines.forced import FORCED
from tests.public_data import public_file
from tests.reference import METHODS
from tests.versions import needs

WHOLE = seeded("whole").integers(-40, 40, 600).astype(float)
HOLED = np.where(seeded("holes").random(600) < 0.1, np.nan, WHOLE)
TIMES = np.cumsum(seeded("times").integers(0, 4, 600)).astype("M8[s]").astype("M8[ms]")
RULES = ["linear", "lower", "higher", "midpoint"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dtype", ["float64", "int64", "timedelta64[ms]"])
@needs(numpy="2.1")
def test_quantiles_are_numpys_to_the_last_bit(method, dtype):
    values = seeded(method).normal(0, 1e6, 41).astype(dtype)
    q = np.concatenate([np.linspace(0, 1, 101), np.arange(43) / 42])
    wanted = [np.quantile(values[:stop], q, method=method) for stop in range(1, 42)]
    assert_array_equal(ordstat.expanding(values).quantile(q, method=method).T, wanted)


@pytest.mark.parametrize("center", [False, True])
@pytest.mark.parametrize("window", [4, 7, 150])
def test_row_windows_agree_with_pandas(window, center):
    ours = ordstat.rolling(HOLED, window, center=center, min_count=3)
    theirs = pd.Series(HOLED).rolling(window, center=center, min_periods=3)
    assert_array_equal(ours.median(), theirs.median())
    assert_array_equal(ours.kth(0), theirs.min())
    assert_array_equal(ours.kth(-1), theirs.max())
    for rule in RULES:
        assert_array_equal(ours.quantile(0.375, method=rule), theirs.quantile(0.375, rule))


@pytest.mark.parametrize("method", ["average", "min", "max"])
@pytest.mark.parametrize("pct", [False, True])
def test_trailing_ranks_agree_with_pandas(method, pct):
    """Centred ones differ: pandas ranks a window's last row, not the row that it is centred on."""
    theirs = pd.Series(HOLED).rolling(30, min_periods=3).rank(method, pct=pct)
    assert_array_equal(ordstat.rolling(HOLED, 30, min_count=3).rank(method=method, pct=pct), theirs)


@pytest.mark.parametrize("closed", CLOSED)
def test_time_windows_by_arrival_agree_with_pandas(closed):
    ours = ordstat.rolling(HOLED, "20s", by=TIMES, closed=closed, duplicates="arrival")
    assert_array_equal(
        ours.median(), pd.Series(HOLED, TIMES).rolling("20s", closed=closed).median()
    )


@pytest.mark.parametrize("closed", CLOSED)
def test_centred_time_windows_agree_with_pandas(closed):
    times = np.unique(TIMES)
    values = HOLED[: len(times)]
    theirs = pd.Series(values, times).rolling("20s", center=True, closed=closed)
    ours = ordstat.rolling(values, "20s", by=times, center=True, closed=closed)
    assert_array_equal(ours.median(), theirs.median())


def test_expanding_step_and_groups_agree_with_pandas():
    series, groups = pd.Series(HOLED), seeded("groups").integers(0, 9, 600)
    assert_array_equal(ordstat.expanding(HOLED).median(), series.expanding().median())
    assert_array_equal(
        ordstat.rolling(HOLED, 5, step=7).median(), series.rolling(5, step=7).median()
    )
    theirs = series.groupby(groups).rolling(5).median().droplevel(0).sort_index()
    assert_array_equal(ordstat.rolling(HOLED, 5, groups=groups).median(), theirs)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("window", [4, 7, 150])
def test_row_windows_agree_with_polars(window, rule):
    series = pl.Series(HOLED, nan_to_null=True)
    theirs = series.rolling_quantile(0.625, rule, window_size=window, min_samples=2)
    ours = ordstat.rolling(HOLED, window, min_count=2).quantile(0.625, method=rule)
    assert_array_equal(ours, theirs.to_numpy())


@pytest.mark.parametrize("closed", CLOSED)
def test_time_windows_with_repeated_times_agree_with_polars(closed):
    ends = closed.replace("neither", "none")
    median = pl.col("value").rolling_median_by("time", "20s", closed=ends)
    theirs = pl.DataFrame({"value": WHOLE, "time": TIMES}).select(median).to_series()
    ours = ordstat.rolling(WHOLE, "20s", by=TIMES, closed=closed).median()
    assert_array_equal(ours, theirs.to_numpy())


@pytest.mark.parametrize("edges", ["reflect", "mirror", "nearest", "wrap", "constant"])
@pytest.mark.parametrize("window", [3, 8, 151])
def test_edge_rules_agree_with_scipy(window, edges):
    pad = {"cval": 7.0} if edges == "constant" else {}
    ours = ordstat.rolling(WHOLE, window, center=True, edges=edges, **pad)
    for k in [0, window // 3, window // 2, -1]:
        assert_array_equal(ours.kth(k), ndimage.rank_filter(WHOLE, k, window, mode=edges, **pad))


@pytest.mark.parametrize("window", [5, 12, 101])
def test_spreads_and_trimmed_means_agree_with_scipy(window):
    ours, windows = (
        ordstat.rolling(WHOLE, window, edges="valid"),
        sliding_window_view(WHOLE, window),
    )
    assert_array_equal(ours.iqr(), stats.iqr(windows, axis=1))
    assert_array_equal(ours.mad(), stats.median_abs_deviation(windows, axis=1))
    assert_array_equal(ours.trimmed_mean(0.2), stats.trim_mean(windows, 0.2, axis=1))


@pytest.mark.parametrize("window", [12, 21, 101])
@pytest.mark.parametrize("kernel", ["lanes", "short spans", "tiles"])
def test_a_real_cpu_series_agrees_with_pandas_on_each_kernel(kernel, window):
    series = pd.read_csv(public_file("nab_ec2_cpu_utilization_825cc2.csv"))["value"]
    with tuning.override(**FORCED[kernel]):
        ours = ordstat.rolling(series.to_numpy(), window)
        median, tail, lower = (
            ours.median(),
            ours.quantile(0.95),
            ours.quantile(0.95, method="lower"),
        )
    theirs = series.rolling(window)
    assert_array_equal(lower, theirs.quantile(0.95, "lower"))
    # pandas interpolates by other formulas than NumPy's, which may round the last bit differently.
    assert_allclose(median, theirs.median(), rtol=2**-51)
    assert_allclose(tail, theirs.quantile(0.95), rtol=2**-51)
