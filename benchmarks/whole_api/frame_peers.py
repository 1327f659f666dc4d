"""A cell as pandas, Polars and xarray do it, each in its own container. None means it cannot."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import polars as pl

from benchmarks.measure import Call
from benchmarks.whole_api.array_peers import NORMAL_MAD
from benchmarks.whole_api.cells import AXES, BINS, LARGEST, TRIMMED, WINDOWS, Cell
from benchmarks.whole_api.containers import VALUES, Inputs

MOST_XARRAY_BUCKETS = 200  # it loops over them in Python
_ALIKE = ("median", "min", "max", "count", "mean", "sum")


def pandas_call(inputs: Inputs) -> Call | None:
    cell, name, frame = inputs.cell, inputs.cell.statistic, inputs.pandas
    axis = {"axis": cell.axis} if cell.span in AXES and cell.series > 1 else {}
    spans: Callable[[Any], Any] = {
        "windows of rows": lambda x: x.rolling(cell.rows, min_periods=1),
        "windows of time": lambda x: x.rolling(cell.seconds),
        "groups": lambda x: x.groupby(cell.groups),
        "time bins": lambda x: x.groupby(pd.Grouper(freq=cell.seconds, origin="epoch")),
    }.get(cell.span, lambda x: x)
    if cell.span == "windows in groups":  # it is several times as slow as Polars
        return None
    if name in (*_ALIKE, "rank"):
        return lambda: getattr(spans(frame), name)(**axis)
    if name == "quantile":
        return lambda: spans(frame).quantile(cell.q, **axis)
    if name == "iqr":
        return lambda: (x := spans(frame)).quantile(0.75, **axis) - x.quantile(0.25, **axis)
    if name == "count_below":
        return lambda: spans(frame < cell.limit).sum(**axis)
    if name == "share_below":
        return lambda: spans(frame < cell.limit).sum(**axis) / spans(frame).count(**axis)
    if name.startswith("arg") and cell.span == "groups" and not cell.has_gaps:
        return lambda: getattr(spans(frame), f"idx{name[3:]}")()
    if name == "mad" and cell.span in ("groups", "time bins"):
        return lambda: spans((frame - spans(frame).transform("median")).abs()).median()
    return None


def xarray_call(inputs: Inputs) -> Call | None:
    cell, name, array = inputs.cell, inputs.cell.statistic, inputs.xarray
    if name not in _ALIKE:
        return None
    if cell.span in AXES:
        return partial(getattr(array, name), "time")
    if cell.span in WINDOWS or cell.length // cell.rows > MOST_XARRAY_BUCKETS:
        return None  # its windows are Bottleneck's
    if cell.span == "groups":
        return lambda: getattr(array.groupby("g"), name)()
    return lambda: getattr(array.resample(time=cell.seconds, origin="epoch"), name)()


def polars_call(inputs: Inputs) -> Call | None:
    cell, frame = inputs.cell, inputs.polars
    if cell.statistic == "sigma_clip":
        return None
    if cell.span not in WINDOWS:
        return in_buckets(inputs, _of_a_span(cell))
    if (moving := _moving(cell)) is not None:
        return partial(frame.select, moving.over("g") if inputs.has_groups else moving)
    by, period = ("t", cell.seconds) if inputs.has_times else ("row", f"{cell.rows}i")
    frame, each = frame.with_row_index("row"), _of_a_span(cell)
    each = each.last() if cell.statistic == "robust_zscore" else each
    return lambda: frame.rolling(by, period=period).agg(each)


def in_buckets(inputs: Inputs, expression: pl.Expr) -> Call:
    """Polars' query for an expression of one span, be it its own or ordstat's."""
    cell, frame = inputs.cell, inputs.polars
    if cell.span == "time bins":
        if inputs.answers_rows:
            return partial(frame.select, expression.over(pl.col("t").dt.truncate(cell.seconds)))
        return lambda: frame.group_by_dynamic("t", every=cell.seconds).agg(expression)
    if "g" not in frame.columns:
        return partial(frame.select, expression)
    if inputs.answers_rows:
        return partial(frame.select, expression.over("g"))
    return lambda: frame.group_by("g").agg(expression)


def _of_a_span(cell: Cell) -> pl.Expr:
    x, name = VALUES, cell.statistic
    mad, cut = (x - x.median()).abs().median(), (x.count() * TRIMMED).floor().cast(pl.UInt32)
    expressions = {
        "quantile": x.quantile(cell.q, "linear"),
        "iqr": x.quantile(0.75, "linear") - x.quantile(0.25, "linear"),
        "mad": mad,
        "robust_zscore": (x - x.median()) / (mad / NORMAL_MAD),
        "trimmed_mean": x.sort(nulls_last=True).slice(cut, x.count() - 2 * cut).mean(),
        "sum_largest": x.top_k(LARGEST).cast(pl.Float64).sum(),
        "argmin": x.arg_min(),
        "argmax": x.arg_max(),
        "count_below": (x < _limit(cell)).sum(),
        "share_below": (x < _limit(cell)).mean(),
        "sum": _wide(cell).sum(),
        "largest": x.top_k(LARGEST).min(),
        "winsorize": _clipped(cell, partial(x.quantile, interpolation="linear")),
        "qcut": _bin_of(x.rank("min"), x.count()),
    }
    return expressions[name] if name in expressions else getattr(x, name)()


def _moving(cell: Cell) -> pl.Expr | None:
    def roll(x: pl.Expr, name: str, **options: Any) -> Any:
        if cell.span == "windows of time":
            return getattr(x, f"rolling_{name}_by")("t", cell.seconds, **options)
        return getattr(x, f"rolling_{name}")(window_size=cell.rows, min_samples=1, **options)

    x, name = VALUES, cell.statistic
    quantile = partial(roll, x, "quantile", interpolation="linear")
    makers: dict[str, Callable[[], pl.Expr]] = {
        "quantile": lambda: quantile(quantile=cell.q),
        "iqr": lambda: quantile(quantile=0.75) - quantile(quantile=0.25),
        "count": lambda: roll(x.is_not_null().cast(pl.UInt32), "sum"),
        "count_below": lambda: roll((x < _limit(cell)).cast(pl.UInt32), "sum"),
        "share_below": lambda: roll((x < _limit(cell)).cast(pl.Float64), "mean"),
        "sum": lambda: roll(_wide(cell), "sum"),
        "winsorize": lambda: _clipped(cell, quantile),
        "qcut": lambda: _bin_of(roll(x, "rank", method="min"), makers["count"]()),
    }
    makers |= {each: partial(roll, x, each) for each in ("median", "min", "max", "mean", "rank")}
    return makers[name]() if name in makers else None


def _wide(cell: Cell) -> pl.Expr:
    return VALUES.cast(pl.Float64 if cell.dtype.startswith("float") else pl.Int64)


def _clipped(cell: Cell, quantile: Callable[..., pl.Expr]) -> pl.Expr:
    """Polars would round the limits to the type of integers."""
    x = VALUES if cell.dtype.startswith("float") else VALUES.cast(pl.Float64)
    return x.clip(quantile(quantile=TRIMMED), quantile(quantile=1 - TRIMMED))


def _bin_of(rank: pl.Expr, count: pl.Expr) -> pl.Expr:
    """By ranks, which is quicker than Polars' `qcut`, and allows edges that coincide."""
    below, last = rank.cast(pl.Int64) - 1, count.cast(pl.Int64) - 1
    return ((below * BINS - 1) // last.clip(1)).clip(0)


def _limit(cell: Cell) -> float:
    return int(cell.limit) if cell.dtype.startswith("int") else cell.limit
