"""The table of rivals: for each fixed kind of work, how each library does it.

A rival takes NumPy input, puts it in its library's own container, and returns the call to time.
So no library pays for a conversion. Each imports its library itself, so that a process whose
memory is being watched loads only the one it runs. Windows trail, and all run on one thread.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

import ordstat
from benchmarks.data import Array
from benchmarks.measure import OURS, Call

LOW = 0.08
FIVE = [0.05, 0.25, 0.5, 0.75, 0.95]
HIGH = 0.9
TRIMMED = 0.1
HAMPEL_LIMIT = 3 * 1.4826  # in MADs


def _ordstat(statistic: Callable[[Any], Any], **options: Any) -> Callable[..., Call]:
    def prepare(values: Array, window: int | str, times: Array | None = None) -> Call:
        return lambda: statistic(ordstat.rolling(values, window, by=times, threads=1, **options))

    return prepare


def _ordstat_groups(statistic: Callable[[Any], Any], *, used: bool = False) -> Callable[..., Call]:
    """With ``used``, the windows have given a median before the clock starts."""

    def prepare(values: Array, width: int, labels: Array) -> Call:
        frame = _labelled(values, labels)

        def windows() -> Any:
            return ordstat.rolling(frame["x"], width, groups=frame["g"], min_count=1, threads=1)

        if not used:
            return lambda: statistic(windows())
        kept = windows()
        kept.median()
        return lambda: statistic(kept)

    return prepare


def _polars_groups(*qs: float) -> Callable[..., Call]:
    def prepare(values: Array, width: int, labels: Array) -> Call:
        import polars as pl

        frame, x = _labelled(values, labels), pl.col("x")
        columns = {str(q): x.rolling_quantile(q, "linear", width, min_samples=1) for q in qs}
        if 0.5 in qs:
            columns["0.5"] = x.rolling_median(width, min_samples=1)
        query = [column.over("g").alias(name) for name, column in columns.items()]
        return lambda: frame.select(query).get_columns()

    return prepare


def _polars_maximum_in_groups(values: Array, width: int, labels: Array) -> Call:
    import polars as pl

    frame = _labelled(values, labels)
    return lambda: frame.select(pl.col("x").rolling_max(width, min_samples=1).over("g"))["x"]


def _labelled(values: Array, labels: Array) -> Any:
    import polars as pl

    return pl.DataFrame({"x": values, "g": labels})


def _ordstat_hampel(values: Array, width: int) -> Call:
    return lambda: ordstat.hampel(values, width, threads=1).cleaned


def _on_series(rival: Callable[..., Call]) -> Callable[..., Call]:
    def prepare(values: Array, width: int) -> Call:
        import pandas as pd

        return rival(pd.Series(values), width)

    return prepare


def _bottleneck(**options: Any) -> Callable[..., Call]:
    def prepare(values: Array, width: int) -> Call:
        import bottleneck

        return lambda: bottleneck.move_median(values, width, **options)

    return prepare


def _bottleneck_rank(values: Array, width: int) -> Call:
    import bottleneck

    return lambda: bottleneck.move_rank(values, width)


def _two_medians(values: Array, width: int) -> Call:
    """The usual stand-in for the MAD: each distance is from the median of its own row's window."""
    from bottleneck import move_median

    return lambda: move_median(np.abs(values - move_median(values, width)), width)


def _two_medians_hampel(values: Array, width: int) -> Call:
    from bottleneck import move_median

    def call() -> Array:
        median = move_median(values, width)
        distance = np.abs(values - median)
        return np.where(distance > HAMPEL_LIMIT * move_median(distance, width), median, values)

    return call


def _scipy(q: float) -> Callable[..., Call]:
    def prepare(values: Array, width: int) -> Call:
        from scipy.ndimage import rank_filter

        return lambda: rank_filter(values, int(q * (width - 1)), width, origin=(width - 1) // 2)

    return prepare


def _scipy_reflected(values: Array, width: int) -> Call:
    from scipy.ndimage import median_filter

    return lambda: median_filter(values, width)


def _polars(statistic: Callable[..., Any]) -> Callable[..., Call]:
    def prepare(values: Array, window: int | str, *times: Array) -> Call:
        import polars as pl

        column, by = pl.Series(values, nan_to_null=True), [pl.Series(array) for array in times]
        return lambda: statistic(column, window, *by)

    return prepare


def _pandas(statistic: Callable[[Any], Any]) -> Callable[..., Call]:
    def prepare(values: Array, window: int | str, times: Array | None = None) -> Call:
        import pandas as pd

        column = pd.Series(values, index=times)
        return lambda: statistic(column.rolling(window))

    return prepare


def _duckdb(aggregate: str) -> Callable[..., Call]:
    def prepare(values: Array, width: int) -> Call:
        import duckdb
        import pyarrow as pa

        database = duckdb.connect(config={"threads": 1})
        database.execute("SET enable_progress_bar = false")
        database.from_arrow(pa.table({"i": np.arange(len(values)), "x": values})).create("t")
        query = f"SELECT {aggregate} OVER (ORDER BY i ROWS {width - 1} PRECEDING) FROM t"

        def call() -> Any:
            column = database.sql(query).to_arrow_table().column(0).combine_chunks()
            if pa.types.is_list(column.type):
                return column.flatten().to_numpy().reshape(len(values), -1).T
            return column

        return call

    return prepare


def _ordstat_build(values: Array) -> Call:
    def call() -> Any:
        index = ordstat.Index(values)
        index[1:].kth(0)  # whatever is built on first use belongs to the build
        return index

    return call


def _wavelet_build(values: Array) -> Call:
    from wavelet_matrix import WaveletMatrix

    numbers = values.tolist()  # it builds faster from a list than from an array
    return lambda: WaveletMatrix(numbers)


RIVALS: dict[str, dict[str, Callable[..., Call]]] = {
    "median": {
        OURS: _ordstat(lambda windows: windows.median()),
        "Bottleneck": _bottleneck(),
        "SciPy": _scipy(0.5),
        "Polars": _polars(lambda column, width: column.rolling_median(width)),
    },
    "8th percentile": {
        OURS: _ordstat(lambda windows: windows.quantile(LOW, method="lower")),
        "SciPy": _scipy(LOW),
        "Polars": _polars(lambda column, width: column.rolling_quantile(LOW, "lower", width)),
    },
    "median with gaps": {
        OURS: _ordstat(lambda windows: windows.median(), min_count=1),
        "Bottleneck": _bottleneck(min_count=1),
        "Polars": _polars(lambda column, width: column.rolling_median(width, min_samples=1)),
    },
    "median over time": {
        OURS: _ordstat(lambda windows: windows.median()),
        "pandas": _pandas(lambda windows: windows.median()),
        "Polars": _polars(lambda column, span, times: column.rolling_median_by(times, span)),
    },
    "median in groups": {
        OURS: _ordstat_groups(lambda windows: [windows.median()]),
        "Polars": _polars_groups(0.5),
    },
    "maximum in groups": {
        OURS: _ordstat_groups(lambda windows: windows.kth(-1)),
        "Polars": _polars_maximum_in_groups,
    },
    "two statistics in groups": {
        OURS: _ordstat_groups(lambda windows: [windows.median(), windows.quantile(HIGH)]),
        "Polars": _polars_groups(0.5, HIGH),
    },
    "second statistic in groups": {
        OURS: _ordstat_groups(lambda windows: [windows.quantile(HIGH)], used=True),
        "Polars": _polars_groups(HIGH),
    },
    "median of small integers": {
        OURS: _ordstat(lambda windows: windows.median()),
        "SciPy": _scipy(0.5),
    },
    "short MAD": {
        OURS: _ordstat(lambda windows: windows.mad()),
        "Bottleneck's shortcut": _two_medians,
    },
    "hampel": {OURS: _ordstat_hampel, "Bottleneck's shortcut": _two_medians_hampel},
    "trimmed mean": {
        OURS: _ordstat(lambda windows: windows.trimmed_mean(TRIMMED)),
        "Bottleneck's median": _bottleneck(),
    },
    "short median": {
        OURS: _ordstat(lambda windows: windows.median()),
        "Bottleneck": _bottleneck(),
    },
    "short rank": {OURS: _ordstat(lambda windows: windows.rank()), "Bottleneck": _bottleneck_rank},
    "reflected median": {
        OURS: _ordstat(lambda windows: windows.median(), center=True, edges="reflect"),
        "SciPy": _scipy_reflected,
    },
    "short median of a Series": {
        OURS: _on_series(_ordstat(lambda windows: windows.median())),
        "pandas": _pandas(lambda windows: windows.median()),
    },
    "five quantiles": {
        OURS: _ordstat(lambda windows: windows.quantile(FIVE)),
        "Polars": _polars(
            lambda column, width: [column.rolling_quantile(q, "linear", width) for q in FIVE]
        ),
        "DuckDB": _duckdb(f"quantile_cont(x, {FIVE})"),
    },
    "rank": {
        OURS: _ordstat(lambda windows: windows.rank()),
        "pandas": _pandas(lambda windows: windows.rank()),
        "Polars": _polars(lambda column, width: column.rolling_rank(width)),
    },
    "running maximum": {
        OURS: lambda values: lambda: ordstat.expanding(values, threads=1).kth(-1),
        "NumPy": lambda values: lambda: np.maximum.accumulate(values),
    },
    "MAD": {OURS: _ordstat(lambda windows: windows.mad()), "DuckDB": _duckdb("mad(x)")},
    "build": {OURS: _ordstat_build, "wavelet-matrix": _wavelet_build},
}


def calls_for(work: str, *inputs: Any) -> dict[str, Call]:
    """Each library's call for ``work``, ready to time."""
    return {library: prepare(*inputs) for library, prepare in RIVALS[work].items()}
