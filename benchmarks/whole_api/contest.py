"""For one cell: ordstat's call, those of the peers that could be the fastest, and their check."""

import timeit
from collections.abc import Callable, Mapping
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np
import polars as pl

import ordstat
from benchmarks.data import Array
from benchmarks.measure import OURS, OUTCLASSED, Call, Check, agree
from benchmarks.sweep_rivals import bottleneck_ranks
from benchmarks.whole_api import array_peers, frame_peers
from benchmarks.whole_api.cells import AXES, BINS, LARGEST, TRIMMED, WINDOWS, Cell
from benchmarks.whole_api.containers import VALUES, Inputs

TRIAL_DIVISOR, TRIAL_SECONDS = 20, 0.003
COMPUTED = (
    "median",
    "quantile",
    "iqr",
    "mad",
    "robust_zscore",
    "trimmed_mean",
    "sum_largest",
    "mean",
    "sum",
    "share_below",
    "winsorize",
    "sigma_clip",
)
PARTS = {"largest": LARGEST - 1, "sigma_clip": "median"}
"""Of these statistics all parts are worked out, and one is compared."""
# Peers interpolate by other formulas, round their sums, and work in the precision of the input.
ROUNDING = {"float32": 1e-3, "float64": 1e-9, "int32": 1e-9, "int64": 1e-9}


def our_call(inputs: Inputs, threads: int = 1) -> Call:
    cell = inputs.cell
    arguments = {
        "quantile": [cell.q],
        "trimmed_mean": [TRIMMED],
        "sum_largest": [LARGEST],
        "count_below": [cell.limit],
        "share_below": [cell.limit],
        "largest": [LARGEST],
        "winsorize": [TRIMMED],
        "qcut": [BINS],
    }
    ask = methodcaller(cell.statistic, *arguments.get(cell.statistic, []))
    statistic = (lambda x: _compared_part(cell, ask(x))) if cell.statistic in PARTS else ask
    if cell.container == "Polars":
        return _in_expression(inputs, statistic, threads)
    values = {"NumPy": lambda: cell.values, "pandas": lambda: inputs.pandas}.get(
        cell.container, lambda: inputs.xarray
    )()
    options: dict[str, Any] = {"dim": "time"} if cell.container == "xarray" else {"axis": cell.axis}
    if inputs.has_times and cell.container == "NumPy":
        options["by"] = cell.times
    if inputs.has_groups:
        options["groups"] = "g" if cell.container == "xarray" else cell.groups
    makers: dict[str, Callable[..., Any]] = {
        "windows of time": partial(ordstat.rolling, window=cell.seconds),
        "groups": ordstat.grouped,
        "time bins": partial(ordstat.resample, every=cell.seconds),
    }
    rows = partial(ordstat.rolling, window=cell.rows, min_count=1)
    spans = ordstat.along if cell.span in AXES else makers.get(cell.span, rows)
    return lambda: statistic(spans(values, threads=threads, **options))


def _compared_part(cell: Cell, answers: Any) -> Any:
    part = PARTS[cell.statistic]
    if isinstance(answers, pl.Expr):
        return answers.struct.field(str(part)).name.keep()
    is_by_row = cell.container == "pandas" and cell.span == "down columns"
    return answers.loc[part] if is_by_row else answers[part]


def _in_expression(inputs: Inputs, statistic: Callable[[Any], Any], threads: int) -> Call:
    """As for Polars' own, the expression is built beforehand."""
    cell = inputs.cell
    x = pl.col("x") if inputs.is_long or cell.series == 1 else VALUES
    if cell.span not in WINDOWS:
        return frame_peers.in_buckets(inputs, statistic(ordstat.along(x, threads=threads)))
    window, by = (cell.seconds, "t") if inputs.has_times else (cell.rows, None)
    rolled = statistic(ordstat.rolling(x, window, by=by, min_count=1, threads=threads))
    return partial(inputs.polars.select, rolled.over("g") if inputs.has_groups else rolled)


def peers_of(inputs: Inputs, wanted: Callable[[str], bool] = bool) -> dict[str, Call]:
    functions = array_peers.functions(inputs.cell)
    peers = {name: inputs.on_array(function) for name, function in functions if wanted(name)}
    for name, make in (
        ("pandas", frame_peers.pandas_call),
        ("Polars", frame_peers.polars_call),
        ("xarray", frame_peers.xarray_call),
    ):
        if wanted(name) and (call := make(inputs)):
            peers[name] = call
    return peers


def outclassed(cell: Cell) -> set[str]:
    """The peers that are far behind another on a small part of the input."""
    calls = peers_of(Inputs(cell.shrunk(TRIAL_DIVISOR)))
    times = {name: min(timeit.repeat(call, number=1, repeat=2)) for name, call in calls.items()}
    too_slow = max(TRIAL_SECONDS, OUTCLASSED * min(times.values()))
    return {name for name, seconds in times.items() if seconds > too_slow}


def calls_and_check(cell: Cell, left_out: set[str]) -> tuple[dict[str, Call], Check]:
    inputs = Inputs(cell)
    calls = {OURS: our_call(inputs), **peers_of(inputs, lambda name: name not in left_out)}

    def check(answers: Mapping[str, Any]) -> None:
        relative = ROUNDING[cell.dtype] if cell.statistic in COMPUTED else 0.0
        usual = 1.0 if cell.statistic == "robust_zscore" else np.nanmean(np.abs(cell.by_series))
        ours = _read(inputs, OURS, answers[OURS])
        for name in answers.keys() - {OURS}:
            theirs = _read(inputs, name, answers[name])
            mine = ours[:, -theirs.shape[1] :] if cell.span == "windows of rows" else ours
            if cell.statistic in (
                "sum_largest",
                "largest",
                "sum",
                "count_below",
            ):  # of what there is
                theirs = np.where(np.isnan(mine), np.nan, theirs)
            elif cell.statistic == "count":
                theirs = np.nan_to_num(theirs)
            agree({OURS: mine, name: theirs}, tolerance=relative * usual, relative=relative)

    return calls, check


def _read(inputs: Inputs, library: str, answer: Any) -> Array:
    """An answer by ordstat's conventions. Positions give way to their values."""
    cell, found = inputs.cell, inputs.read(answer)
    is_moving = library == "Bottleneck" and cell.span in WINDOWS
    if cell.statistic.startswith("arg"):
        is_query = library == OURS and cell.container == "Polars" and cell.span not in WINDOWS
        found = np.arange(cell.length) - found if is_moving else found  # it counts back
        return inputs.values_at(found, within_spans=library == "Polars" or is_query)
    if cell.statistic == "rank" and is_moving:
        counts = np.cumsum(~np.isnan(cell.by_series), axis=1)
        counts[:, cell.rows :] = counts[:, cell.rows :] - counts[:, : -cell.rows]
        return bottleneck_ranks(found, counts)
    is_padded = library == array_peers.PADDED and cell.span in WINDOWS
    return found[:, cell.rows - 1 - cell.length :] if is_padded else found
