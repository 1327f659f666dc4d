"""For a drawn workload, the call of each library that could be the fastest, and their check.

Only a library's own call is timed. Its input is put in its container beforehand, and its answer
is turned into ordstat's convention afterwards, in the check.
"""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np

import ordstat
from benchmarks.data import Array
from benchmarks.measure import OURS, Call, Check, agree, as_floats
from benchmarks.workloads import GAPS, LAYOUTS, Workload

WIDEST_MOVE_RANK = 2_000  # Bottleneck's rank costs O(w) a value
NARROWEST_PANDAS_RANK = 100  # below this, Bottleneck's is several times faster
SHORTEST_COLUMN = 500  # for shorter series, Polars is faster on sorted groups than on columns
WHOLE_WINDOWS_ONLY = ("SciPy", "TA-Lib")  # the one pads the other windows, and the other skips them
# Libraries interpolate by different formulas, and some in the precision of the input.
ROUNDING = {"float32": 1e-5, "float64": 1e-11, "int32": 1e-11, "int64": 1e-11}


class Entry(NamedTuple):
    """A library's call. ``read`` turns its answer into values or ranks, a row for each series."""

    name: str
    call: Call
    read: Callable[[Any], Array]


def calls_and_check(workload: Workload) -> tuple[dict[str, Call], Check]:
    """The calls of ordstat and its peers, ready to time, and the check of their answers."""
    values = workload.values()
    libraries = (_ordstat, _bottleneck, _polars, _scipy, _pandas, _ta_lib)
    entries = [entry for library in libraries for entry in library(workload, values)]

    def check(answers: Mapping[str, Any]) -> None:
        relative = 0.0 if workload.q is None else ROUNDING[workload.dtype]
        # An answer near zero can lie between two values of the usual size.
        absolute = relative and relative * float(np.nanmean(np.abs(values)))
        ours = entries[0].read(answers[OURS])
        for name, _, read in entries[1:]:
            agree(
                {OURS: ours, name: read(answers[name])},
                skip=workload.width - 1 if name in WHOLE_WINDOWS_ONLY else 0,
                tolerance=absolute,
                relative=relative,
                may_be_empty=workload.gaps != "no gaps" and workload.min_count > 1,
            )

    return {entry.name: entry.call for entry in entries}, check


def bottleneck_ranks(scaled: Array, counts: Array | int) -> Array:
    """Ranks from 1, given Bottleneck's from -1 to 1 and the number of values in each window."""
    return np.round((as_floats(scaled) + 1) * (counts - 1)) / 2 + 1


def _by_series(workload: Workload, array: Array) -> Array:
    return np.atleast_2d(np.moveaxis(array, workload.axis, -1))


def values_at(rows: Array, positions: Array) -> Array:
    """Libraries break ties differently, so positions are compared by their values."""
    found = positions >= 0
    taken = np.take_along_axis(rows, np.where(found, positions, 0).astype(np.intp), axis=1)
    return np.where(found, taken, np.nan)


def our_call(workload: Workload, values: Array) -> Call:
    width, min_count, axis = workload.width, workload.min_count, workload.axis
    statistic = {
        "median": methodcaller("median"),
        "quantile": methodcaller("quantile", workload.q),
        "kth(0)": methodcaller("kth", 0),
        "kth(-1)": methodcaller("kth", -1),
        "argkth(0)": methodcaller("argkth", 0),
        "argkth(-1)": methodcaller("argkth", -1),
        "rank": methodcaller("rank"),
    }[workload.statistic]

    def call() -> Any:
        return statistic(ordstat.rolling(values, width, min_count=min_count, axis=axis, threads=1))

    return call


def _ordstat(workload: Workload, values: Array) -> Iterator[Entry]:
    def read(answer: Array) -> Array:
        rows = _by_series(workload, as_floats(answer))
        if workload.statistic.startswith("argkth"):
            return values_at(_by_series(workload, values), rows)
        return rows

    yield Entry(OURS, our_call(workload, values), read)


def _bottleneck(workload: Workload, values: Array) -> Iterator[Entry]:
    import bottleneck

    statistic, width = workload.statistic, workload.width
    if statistic == "quantile" or (statistic == "rank" and width > WIDEST_MOVE_RANK):
        return
    move = {
        "median": bottleneck.move_median,
        "kth(0)": bottleneck.move_min,
        "kth(-1)": bottleneck.move_max,
        "argkth(0)": bottleneck.move_argmin,
        "argkth(-1)": bottleneck.move_argmax,
        "rank": bottleneck.move_rank,
    }[statistic]

    def read(answer: Array) -> Array:
        rows, inputs = _by_series(workload, answer), _by_series(workload, values)
        if statistic.startswith("argkth"):  # it counts back from the window's last row
            return values_at(inputs, np.arange(workload.length) - rows)
        if statistic == "rank":
            counts = np.cumsum(~np.isnan(inputs), axis=1)
            counts[:, width:] = counts[:, width:] - counts[:, :-width]
            return bottleneck_ranks(rows, counts)
        return rows

    yield Entry("Bottleneck", partial(move, values, width, workload.min_count, workload.axis), read)


def _polars(workload: Workload, values: Array) -> Iterator[Entry]:
    import polars as pl

    if workload.statistic.startswith("argkth"):
        return
    methods: dict[str, list[Any]] = {
        "median": ["rolling_median"],
        "quantile": ["rolling_quantile", workload.q, "linear"],
        "kth(0)": ["rolling_min"],
        "kth(-1)": ["rolling_max"],
        "rank": ["rolling_rank"],
    }
    roll = methodcaller(
        *methods[workload.statistic], workload.width, min_samples=workload.min_count
    )
    rows = np.ascontiguousarray(_by_series(workload, values))

    def read(answer: Any) -> Array:
        return as_floats(answer.to_numpy()).T.reshape(rows.shape)

    if workload.length >= SHORTEST_COLUMN:
        wide = pl.DataFrame({f"{i}": row for i, row in enumerate(rows)}, nan_to_null=True)
        yield Entry("Polars", partial(wide.select, roll(pl.all())), read)
        return
    series, row = np.divmod(np.arange(workload.size), workload.length)
    columns = {"x": rows.ravel(), "series": series, "whole": row >= workload.width - 1}
    long = pl.DataFrame(columns, nan_to_null=True).set_sorted("series")
    yield Entry("Polars", partial(long.select, roll(pl.col("x")).over("series")), read)
    if workload.min_count > 1:  # then the windows that reach into another series have no answer
        masked = pl.when("whole").then(roll(pl.col("x")))
        yield Entry("Polars, end to end", partial(long.select, masked), read)


def _scipy(workload: Workload, values: Array) -> Iterator[Entry]:
    from scipy import ndimage

    if workload.gaps != "no gaps":
        return
    width, read = workload.width, partial(_by_series, workload)
    trailing = (width - 1) // 2
    filters = {"kth(0)": ndimage.minimum_filter1d, "kth(-1)": ndimage.maximum_filter1d}
    if workload.statistic in filters:
        call = partial(filters[workload.statistic], values, width, workload.axis, origin=trailing)
        yield Entry("SciPy", call, read)
    elif workload.q is not None and workload.layout == "one series":
        rank = Fraction(str(workload.q)) * (width - 1)
        if rank.denominator == 1:
            call = partial(ndimage.rank_filter, values, int(rank), width, origin=trailing)
            yield Entry("SciPy", call, read)


def _pandas(workload: Workload, values: Array) -> Iterator[Entry]:
    import pandas as pd

    if workload.statistic == "rank" and workload.width >= NARROWEST_PANDAS_RANK:
        frame = pd.DataFrame(_by_series(workload, values).T)
        yield Entry(
            "pandas",
            lambda: frame.rolling(workload.width, workload.min_count).rank(),
            lambda answer: answer.to_numpy().T,
        )


def _ta_lib(workload: Workload, values: Array) -> Iterator[Entry]:
    import talib

    names = {"kth(0)": "MIN", "kth(-1)": "MAX", "argkth(0)": "MININDEX", "argkth(-1)": "MAXINDEX"}
    is_plain = (workload.layout, workload.dtype, workload.gaps) == (LAYOUTS[0], "float64", GAPS[0])
    if is_plain and (name := names.get(workload.statistic)):

        def read(answer: Array) -> Array:
            return values_at(values[None], answer[None]) if "INDEX" in name else answer[None]

        yield Entry("TA-Lib", partial(getattr(talib, name), values, workload.width), read)
