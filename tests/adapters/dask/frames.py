"""A synthetic request log, and calls that a Dask frame has to answer as pandas' does."""

import numpy as np
import pandas as pd

import ordstat
from tests.awkward import seeded

ROWS, RNG = 400, seeded("log")
LOG = pd.DataFrame(
    {
        "t": pd.to_datetime(RNG.integers(0, 900, ROWS) ** 2, unit="s", utc=True),
        "endpoint": pd.array(RNG.choice(["a", "b", "c", None], ROWS), "string[pyarrow]"),
        "zone": RNG.choice([-0.0, 0.0, 1.5, np.nan], ROWS),
        "ms": np.where(RNG.random(ROWS) < 0.1, np.nan, RNG.integers(0, 20, ROWS)),
        "size": 2**60 + RNG.integers(0, 5, ROWS),
        "share": np.r_[0.5, RNG.integers(0, 4, ROWS - 1)],
    },
    pd.RangeIndex(ROWS, name="line") * 2,
)
LOG["t"] = LOG.t.dt.tz_convert("Europe/Oslo").mask(RNG.random(ROWS) < 0.02)
BOTH = ["ms", "size"]

BUCKET_CALLS = [
    lambda f: ordstat.resample(f, "1h", by="t", groups="endpoint")["ms"].agg(
        ["count", "p50", "p99"]
    ),
    # Positions among floats could have gaps, so Dask declares them nullable.
    lambda f: (
        ordstat.resample(f, "1d", by="t", closed="right")[BOTH].argmax().astype({"ms": "Int64"})
    ),
    lambda f: ordstat.resample(f, "2h", by="t", empty="keep")[BOTH].agg(["count", "max", "at:min"]),
    lambda f: ordstat.resample(
        f.ms, "3h", by=f.t, groups=f.zone, empty="keep", label="right"
    ).mad(),
    lambda f: ordstat.resample(f, "1h", by="t", window="5h", groups="endpoint")["ms"].median(),
    lambda f: ordstat.resample(f, 7, groups="endpoint")["ms"].argkth([[0], [-1]]).astype("Int64"),
    lambda f: ordstat.resample(f, 2.5, by="ms")["size"].min(),
    lambda f: ordstat.grouped(f, ["endpoint", "zone"])[BOTH].quantile([0.1, 0.9], "lower"),
    lambda f: ordstat.grouped(f, "zone", weights="share")["ms"].iqr(),
    lambda f: ordstat.grouped(f, "endpoint", weights="share")["ms"].iqr(),
    lambda f: ordstat.grouped(f[["ms"]], (f.endpoint, f.t.dt.day)).mean(),
    lambda f: ordstat.grouped(f.ms, "line").max(),
    lambda f: ordstat.grouped(f.ms, "line").count_below(3),
    lambda f: ordstat.grouped(f, "ms", min_count=18)["size"].max(),
    lambda f: ordstat.grouped(f, "endpoint")["t"].median(),
    lambda f: ordstat.grouped(f, "endpoint")["ms"].agg(["sum", "gt:10", "le:3"]),
    lambda f: ordstat.grouped(f, "zone", weights="share")["ms"].share_below(7),
    lambda f: ordstat.resample(f, "1h", by="t")["ms"].largest(3),
    lambda f: ordstat.resample(f, "1h", by="t")["ms"].arglargest(2).astype("Int64"),
    lambda f: ordstat.resample(f, "1h", by="t")["size"].smallest(2),
    lambda f: ordstat.grouped(f, "endpoint")["ms"].sigma_clip(1.2),
    lambda f: ordstat.resample(f, "2h", by="t", empty="keep")["ms"].sigma_clip(),
    lambda f: ordstat.resample(f, "2h", by="t", empty="keep", fill_value=-1)[BOTH].max(),
]
ROW_CALLS = [
    lambda f: ordstat.rolling(f, 5, groups="endpoint")["ms"].quantile(0.05),
    lambda f: ordstat.rolling(f, "6h", by="t", groups=["endpoint", "zone"])[["t", *BOTH]].argmin(),
    lambda f: ordstat.rolling(f, 4, groups="zone", center=True)[BOTH].agg(["max", "count"]),
    lambda f: ordstat.rolling(f.ms, 3, groups=f.endpoint, edges="valid").median(),
    lambda f: ordstat.rolling(f.ms, (9, -1), groups=f.zone, min_count=1).count_below(f.share),
    lambda f: ordstat.expanding(f[["endpoint", "ms"]], groups="endpoint").rank(),
    lambda f: ordstat.hampel(f[["endpoint", "ms"]], 5, 1, groups="endpoint").outliers,
    lambda f: ordstat.grouped(f, "endpoint", per_row=True)["size"].kth(1),
    lambda f: ordstat.resample(f, "1d", by="t")["ms"].robust_zscore(),
    lambda f: ordstat.grouped(f, "endpoint")[BOTH].winsorize(0.1, method="lower"),
    lambda f: ordstat.resample(f, "1d", by="t")["ms"].qcut(4),
    lambda f: ordstat.grouped(f, "zone")["ms"].rank("dense"),
    lambda f: ordstat.rolling(f, 5, groups="endpoint")["ms"].argmax(ago=True),
    lambda f: ordstat.resample(f, "2h", by="t", empty="keep", per_row=True)["ms"].median(),
    lambda f: ordstat.resample(f, 4, groups="zone", window=9, per_row=True)["ms"].sum(),
    lambda f: ordstat.grouped(f, "zone", per_row=True)["ms"].agg(["rank", "count"]),
]


def assert_same(found, expected, **options):
    is_series = isinstance(expected, pd.Series)
    check = pd.testing.assert_series_equal if is_series else pd.testing.assert_frame_equal
    check(found, expected, check_exact=True, **options)
