"""Runs both cells of each row in the tables of docs/coming-from.md, and compares the answers.

A bare name in a cell takes each of its `CHOICES` in turn. On whole numbers, with quantiles that
are eighths, no library has to round more than once, so the comparison is exact.
"""

import ast
import itertools
import re
from functools import cache
from pathlib import Path

import bottleneck as bn
import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import polars.testing
import pytest
import xarray as xr
from numpy.lib.stride_tricks import sliding_window_view
from pandas.api.indexers import FixedForwardWindowIndexer
from scipy import ndimage, stats

import ordstat
from tests.awkward import seeded
from tests.reference import METHODS
from tests.versions import needs

pytestmark = pytest.mark.filterwarnings(
    "ignore:All-NaN", "ignore:Mean of empty slice", "ignore:After omitting NaNs"
)

PAGE = Path(__file__).parents[2] / "docs" / "coming-from.md"
SIZE = 96
ROUNDING = 8 * np.finfo(float).eps
"""How far apart two answers may be on fractions, which lie between -1 and 1."""

CHOICES = {
    "w": [4, 7],
    "m": [None, 1, 3],
    "c": [False, True],
    "q": [0.375, 0.5],
    "d": ["6h", "h", "D", pd.Timedelta("90min"), pd.offsets.Hour(2)],
    "how": ["linear", "lower", "higher", "midpoint", "nearest"],
    "method": METHODS,
    "ties": ["average", "min", "max"],
    "pct": [False, True],
    "closed": ["right", "left", "both", "neither"],
    "axis": [0, 1],
    "mode": ["reflect", "mirror", "nearest", "wrap", "constant"],
    "policy": ["omit", "propagate"],
    "scale": [1.0, "normal"],
    "share": [0.1, 0.25],
}
POLARS_CHOICES = {"how": CHOICES["how"][:-1], "closed": CHOICES["closed"][:-1]}
NAMES = {"np": np, "pd": pd, "pl": pl, "bn": bn, "ndimage": ndimage, "stats": stats} | {
    "sliding_window_view": sliding_window_view,
    "FixedForwardWindowIndexer": FixedForwardWindowIndexer,
    **{name: getattr(ordstat, name) for name in ordstat.__all__},
}
NEEDS_SORTED_TIMES = re.compile(r"\.rolling\(d\b|\.resample\(time=")
"""The calls that refuse any other times. The rest get shuffled ones, of which some are missing."""


def table_rows():
    """The library, its call and ours. A line of a table that is not two calls is an error."""
    for section in PAGE.read_text("utf-8").split("\n## "):
        library = section.partition("\n")[0]
        for line in re.findall(r"^\|.*", section, re.M):
            if line not in (f"| {library} | ordstat |", "|---|---|"):
                theirs, ours = re.fullmatch(r"\| `([^`]+)` \| `([^`]+)` \|", line).groups()
                yield library, theirs, ours


def values(kind, label, shape):
    """Few distinct values, so that there are ties, and no gaps."""
    rng = seeded(kind, label)
    pool = np.arange(-6.0, 6.0) if kind == "whole" else rng.uniform(-1, 1, 12)
    return rng.choice(pool, shape)


def table(kind, is_sorted):
    """Scattered gaps and a long one, missing labels, a group of only gaps, and equal times."""
    rng = seeded("table")
    a, b = np.where(rng.random((2, SIZE)) < 0.15, np.nan, values(kind, "table", (2, SIZE)))
    g = rng.choice(np.array(["n", "s", "e", None]), SIZE)
    a[40:49], g[42:44] = np.nan, "gaps"
    hours = np.cumsum(rng.choice([0, 0, 1, 1, 2, 3, 13], SIZE))
    time = (np.datetime64("2024-02-25T05") + hours).astype("M8[us]")
    if not is_sorted:
        time = np.where(rng.random(SIZE) < 0.1, np.datetime64("NaT"), rng.permutation(time))
    return pd.DataFrame({"time": time, "g": g, "a": a, "b": b}, index=rng.permutation(SIZE))


def for_pandas(kind, is_sorted):
    df = table(kind, is_sorted)
    starts, stops = np.sort(seeded("ranges").integers(0, SIZE, (2, 12)), axis=0)
    s = df.set_index("time")["a"].rename(None)
    names = {"df": df, "s": s, "starts": [*starts, 5, 41], "stops": [*stops, 5, 47]}
    return [(names, names)]


def for_polars(kind, is_sorted):
    """Half of our gaps are NaN, and all of theirs are null."""
    nulls = pl.from_pandas(table(kind, is_sorted))
    is_odd = pl.int_range(SIZE) % 2 == 1
    numbers = pl.col("a", "b")
    mixed = nulls.with_columns(pl.when(is_odd).then(numbers).otherwise(numbers.fill_null(np.nan)))
    columns = {"x": pl.col("a"), "g": pl.col("g")}
    return [
        tuple(columns | {"df": form(df), "s": df["a"]} for df in (nulls, mixed))
        for form in (pl.DataFrame.clone, pl.DataFrame.lazy)
    ]


def for_xarray(kind, is_sorted):
    df = table(kind, is_sorted)
    ds = xr.Dataset(
        {"both": (("time", "site"), df[["a", "b"]].to_numpy()), "b": ("time", df["b"].to_numpy())},
        {"time": df["time"].to_numpy(), "g": ("time", df["g"].to_numpy()), "site": ["p", "q"]},
    )
    return [({"ds": each},) * 2 for each in (ds, ds["both"])]


def for_dask(kind, is_sorted):
    names = {"ddf": dd.from_pandas(table(kind, is_sorted), npartitions=3, sort=False)}
    return [(names, names)]


def for_arrays(kind, _is_sorted):
    """Along each axis, `x` has lines with and without gaps, and `void` one of only gaps."""
    full = values(kind, "array", (12, 17))
    x = full.copy()
    x[:8, :12][seeded("gaps").random((8, 12)) < 0.25] = np.nan
    void = x.copy()
    void[2], void[:, 3] = np.nan, np.nan
    return [({"x": each, "full": full},) * 2 for each in (x, void)]


INPUTS = {"pandas": for_pandas, "Polars": for_polars, "xarray": for_xarray, "Dask": for_dask}
INPUTS |= dict.fromkeys(["SciPy", "NumPy", "Bottleneck"], for_arrays)


@cache
def inputs(library, kind, is_sorted):
    """Pairs of what the names in their cell and in ours stand for."""
    return INPUTS[library](kind, is_sorted)


def settings(library, cell):
    """Each combination of the choices that a cell names."""
    choices = CHOICES | (POLARS_CHOICES if library == "Polars" else {})
    if re.search(r"expanding|cumulative|_by\(", cell):  # whose default is 1, and not None
        choices = choices | {"m": [1, 3]}
    used = {node.id for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name)}
    names = [name for name in choices if name in used]
    combinations = itertools.product(*(choices[name] for name in names))
    return [dict(zip(names, each, strict=True)) for each in combinations]


def answer(cell, names):
    found = eval(cell, NAMES | names)
    if isinstance(found, pl.Expr):
        found = names["df"].select(found)
    if isinstance(found, pl.LazyFrame):
        return found.collect()
    return found.compute(scheduler="sync") if dask.is_dask_collection(found) else found


def assert_same(ours, theirs, tolerance):
    """In values, labels, names and types, but not in `freq`, which the page says bins lack."""
    assert type(ours) is type(theirs)
    close = {"rtol": 0, "atol": tolerance}
    if isinstance(ours, pd.Series):
        pd.testing.assert_series_equal(ours, theirs, check_freq=False, **close)
    elif isinstance(ours, pd.DataFrame):
        pd.testing.assert_frame_equal(ours, theirs, **close)
    elif isinstance(ours, pl.Series | pl.DataFrame):
        ours, theirs = pl.DataFrame(ours), pl.DataFrame(theirs)
        polars.testing.assert_frame_equal(ours, theirs, rel_tol=0, abs_tol=tolerance)
    elif isinstance(ours, xr.DataArray | xr.Dataset):
        xr.testing.assert_allclose(ours, theirs, **close)
        xr.testing.assert_identical(xr.zeros_like(ours), xr.zeros_like(theirs))
    else:
        np.testing.assert_allclose(ours, theirs, strict=True, **close)


def trials(library, theirs):
    """The statistic, the kind of values and a setting: all on whole numbers, a few on fractions."""
    every = settings(library, theirs)
    yield from (("median", "whole", setting) for setting in every)
    has_stand_ins = "median" in theirs and library != "SciPy"
    for statistic in ["median", "min", "max", "mean"] if has_stand_ins else ["median"]:
        for number in seeded(theirs, statistic).permutation(len(every))[:3]:
            yield statistic, "fractions", every[number]


LATER = {"Polars": needs(polars="2.0"), "NumPy": needs(numpy="2.1")}


@pytest.mark.parametrize(
    ("library", "theirs", "ours"),
    [pytest.param(*row, marks=LATER.get(row[0], ())) for row in table_rows()],
)
def test_both_calls_of_a_row_give_the_same_answer(library, theirs, ours):
    is_sorted = bool(NEEDS_SORTED_TIMES.search(theirs))
    for statistic, kind, setting in trials(library, theirs):
        tolerance = 0 if kind == "whole" or statistic in ("min", "max") else ROUNDING
        for their_names, our_names in inputs(library, kind, is_sorted):
            wanted = answer(theirs.replace("median", statistic), their_names | setting)
            found = answer(ours.replace("median", statistic), our_names | setting)
            try:
                assert_same(found, wanted, tolerance)
            except AssertionError as error:
                error.add_note(f"{statistic} of {kind} values, with {setting}")
                raise


def test_each_library_has_a_table():
    assert {library for library, _, _ in table_rows()} == set(INPUTS)
