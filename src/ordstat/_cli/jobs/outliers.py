"""``ordstat outliers``."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import ordstat
from ordstat._cli.jobs import report
from ordstat._cli.jobs.chronology import Chronology, time_need
from ordstat._cli.jobs.wording import in_flags
from ordstat._cli.messages import InputError, blaming
from ordstat._cli.questions import Window
from ordstat._cli.reading.dataset import Dataset, read_dataset
from ordstat._cli.reading.temporal.durations import nanoseconds_in
from ordstat._cli.settings import Settings
from ordstat._cli.writing.cells import answer_name
from ordstat._cli.writing.progress import progress
from ordstat._cli.writing.tables import to_series, write_table

_FIELDS = {"median": "median", "mad": "mad", "outlier": "outliers", "cleaned": "cleaned"}


def run(
    files: tuple[str, ...],
    settings: Settings,
    window: Window,
    sigmas: float,
    min_mad: str | None,
    every_row: bool,
    output: Path | None,
    digits: int | None,
    plot: Path | None,
    log: bool | None,
    threads: int | None,
) -> None:
    if len(window.sizes) != 1:
        raise InputError(f"--window {window}: outliers takes one width, centred on each row")
    with progress("Reading") as stage:
        data = read_dataset(files, settings, time_need(window))
        stage("Looking for outliers")
        chronology = Chronology(data, window)
        results, floors = [], [_floor(data, values, min_mad) for values in data.values]
        for values, floor in zip(data.values, floors, strict=True):
            with in_flags():
                found = ordstat.hampel(
                    chronology.array(values), window.argument, n_sigmas=sigmas, by=chronology.by,
                    groups=chronology.groups, min_mad=floor, threads=threads,
                )  # fmt: skip
            arrays = {name: getattr(found, field) for name, field in _FIELDS.items()}
            results.append({n: to_series(n, a[:: chronology.direction]) for n, a in arrays.items()})
        if plot:
            from ordstat._cli.jobs.pictures import draw_outliers

            stage("Drawing")
            bands = [
                found | {"mad": found["mad"].clip(pl.lit(floor))}
                for found, floor in zip(results, floors, strict=True)
            ]
            draw_outliers(plot, log, data, window, sigmas, bands)

    several = len(data.values) > 1
    names = ["median", "mad"] + ["outlier"] * (every_row or several) + ["cleaned"] * every_row
    columns = [report.shown(data, values, values, digits) for values in data.values]
    for values, result in zip(data.values, results, strict=True):
        named = (result[n].alias(answer_name(n, values.name, len(data.values))) for n in names)
        columns += [report.shown(data, values, column, digits) for column in named]
    columns = [report.row_numbers(data), *data.keys, *report.kept_columns(data), *columns]
    columns += report.unit_columns(data, data.height)
    if not every_row:
        anywhere = np.any([result["outlier"].to_numpy() for result in results], axis=0)
        columns = [column.filter(anywhere) for column in columns]
    write_table(columns, output)


def _floor(data: Dataset, values: pl.Series, min_mad: str | None) -> Any:
    with blaming("--min-mad"):
        if values.dtype.is_numeric():
            return report.in_unit(data, values, min_mad or "0")
        notation = data.notations.get(values.name)
        return np.timedelta64(nanoseconds_in(min_mad or "0", notation, data.choice.settings), "ns")
