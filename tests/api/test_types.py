"""Type checkers know what a call returns, whichever libraries are installed."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("mypy", reason="needs the lint extra")
pytest.importorskip("pandas-stubs", reason="needs the lint extra")

SOURCE = Path(__file__).parents[2] / "src"

PLAIN = """
from typing import Any, assert_type
import numpy as np
from numpy.typing import NDArray
import ordstat

Array = NDArray[Any]
Integers = NDArray[np.int64]

def plain(x: Array, floats: NDArray[np.float64], index: ordstat.Index) -> None:
    assert_type(ordstat.rolling(x, 3).median(), Array)
    assert_type(ordstat.rolling(values=floats, window=3).argkth(0), Integers)
    assert_type(ordstat.expanding([1, 2]).quantile([0.1, 0.9]), Array)
    assert_type(ordstat.ranges(range(5), [0], [2]).count(), Integers)
    assert_type(ordstat.hampel(x, 3).cleaned, Array)
    assert_type(ordstat.Index(x).ranges([0], [2]).argkth(0), Integers)
    assert_type(ordstat.MutableIndex([1, 2]).ranges([0], [2]).median(), Array)
    assert_type(index[0:2].argkth(0), int)
    assert_type(ordstat.Stream(3).count(), int)
    windows: ordstat.Windows = ordstat.rolling(x, 3)
    typed: ordstat.Ranges[Array, Integers, Array] = ordstat.ranges(x, [0], [2])
    assert_type(typed.argkth(0), Integers)
    assert_type(index[0:2], ordstat.Slice)
    every: list[ordstat.Spans] = [windows, typed, index[0:2], ordstat.Stream(3)]
    assert_type(ordstat.hampel(x, 3), ordstat.Filtered[Array])
    bare: ordstat.Filtered = ordstat.hampel(x, 3)
    ordstat.MutableIndex(dtype=float).append(1.0)
    # Under --strict, an ignore that is not needed is an error.
    ordstat.rolling(x, 3, centre=True)  # type: ignore[call-overload]
    ordstat.rolling(x, 3, edges="mirrored")  # type: ignore[call-overload]
    ordstat.ranges(x, [0], [2]).rank()  # type: ignore[attr-defined]
"""

POLARS = """
import polars as pl

def polars(series: pl.Series, frame: pl.DataFrame) -> None:
    assert_type(ordstat.rolling(series, 3).median(), pl.Series)
    assert_type(ordstat.rolling(series, 3).quantile([0.1, 0.9]), pl.DataFrame)
    assert_type(ordstat.rolling(frame, "1h", by="time").argkth(0), pl.DataFrame)
    assert_type(ordstat.ranges(series, [0], [2]).kth(0), pl.Series)
    assert_type(ordstat.hampel(frame, 3).outliers, pl.DataFrame)
    assert_type(ordstat.Index(series).ranges([0], [2]).median(), pl.Series)
    assert_type(ordstat.rolling(pl.col("x"), 3, groups=pl.col("g")).quantile(0.1), pl.Expr)
    assert_type(ordstat.grouped(frame.lazy(), "g").median(), pl.LazyFrame)
    assert_type(ordstat.hampel(pl.col("x"), 3).cleaned, pl.Expr)
"""

OTHERS = """
import dask.array as da
import dask.dataframe as dd
import pandas as pd
import xarray as xr

def pandas(
    series: "pd.Series[Any]", whole: "pd.Series[int]", frame: pd.DataFrame, index: "pd.Index[Any]"
) -> None:
    assert_type(ordstat.rolling(series, 3).median(), "pd.Series[Any]")
    assert_type(ordstat.expanding(whole).median(), "pd.Series[Any]")
    assert_type(ordstat.rolling(series, "1h").quantile([0.1, 0.9]), pd.DataFrame)
    assert_type(ordstat.rolling(frame, 3, groups="site").rank(), pd.DataFrame)
    assert_type(ordstat.rolling(index, 3).median(), "pd.Index[Any]")
    assert_type(ordstat.ranges(series, [0], [2]).argkth(0), "pd.Series[Any]")
    assert_type(ordstat.hampel(series, 3).cleaned, "pd.Series[Any]")
    assert_type(ordstat.Index(series).ranges([0], [2]).median(), "pd.Series[Any]")
    assert_type(ordstat.MutableIndex(whole).ranges([0], [2]).count(), "pd.Series[Any]")

def arrays(array: xr.DataArray, lazy: da.Array) -> None:
    assert_type(ordstat.rolling(array, 3, axis="time").quantile([0.1, 0.9]), xr.DataArray)
    assert_type(ordstat.ranges(array, [0], [2]).median(), xr.DataArray)
    assert_type(ordstat.hampel(array, 3).mad, xr.DataArray)
    assert_type(ordstat.resample(array.to_dataset(), "1d", dim="time").median(), xr.Dataset)
    ordstat.rolling(lazy, 3).median().compute()
    ordstat.grouped(lazy, [0, 1]).median().compute()

def frames(lazy: dd.DataFrame, series: dd.Series) -> None:
    ordstat.rolling(lazy, 3, groups="g")["x"].median().compute()
    ordstat.resample(series, "1h").median().compute()
"""


@pytest.mark.parametrize(
    ("program", "absent"),
    [(PLAIN + POLARS + OTHERS, []), (PLAIN + POLARS, ["pandas", "xarray", "dask", "pyarrow"])],
    ids=["every library", "only Polars"],
)
def test_calls_have_the_type_of_their_container(program, absent, tmp_path, request):
    (tmp_path / "user.py").write_text(program)
    # A module that is skipped is Any, just as one that is not installed.
    skipped = "".join(
        f"[mypy-{name}.*]\nfollow_imports = skip\nfollow_imports_for_stubs = True\n"
        for name in absent
    )
    (tmp_path / "mypy.ini").write_text(f"[mypy]\nstrict = True\nfollow_imports = silent\n{skipped}")
    cache = getattr(request.config, "cache", None)
    folder = cache.mkdir(f"mypy-without-{len(absent)}") if cache else tmp_path / "cache"
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "--cache-dir", folder, "user.py"],
        cwd=tmp_path,
        env=os.environ | {"MYPYPATH": str(SOURCE)},
        capture_output=True,
        text=True,
    )
    assert checked.returncode == 0, checked.stdout + checked.stderr
