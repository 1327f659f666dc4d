"""``ordstat outliers``."""

from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

import ordstat
from ordstat._cli.jobs import report
from ordstat._cli.jobs.answers import in_flags
from ordstat._cli.messages import InputError
from ordstat._cli.questions import Window
from ordstat._cli.reading.dataset import Dataset, read_dataset
from ordstat._cli.settings import Settings
from ordstat._cli.writing.cells import answer_name
from ordstat._cli.writing.progress import progress
from ordstat._cli.writing.tables import to_series, write_table
from ordstat._statistics.outliers import NORMAL_SCALE

_FIELDS = {"median": "median", "mad": "mad", "outlier": "outliers", "cleaned": "cleaned"}


def run(
    files: tuple[str, ...],
    settings: Settings,
    window: Window,
    sigmas: float,
    every_row: bool,
    output: Path | None,
    digits: int | None,
    plot: Path | None,
    log: bool,
    threads: int | None,
) -> None:
    if len(window.sizes) != 1:
        raise InputError(f"--window {window}: outliers takes one width, centred on each row")
    with progress("Reading") as stage:
        data = read_dataset(files, settings, report.time_need(window))
        stage("Looking for outliers")
        chronology = report.Chronology(data, window)
        results = []
        for values in data.values:
            with in_flags():
                found = ordstat.hampel(
                    chronology.array(values), window.argument, n_sigmas=sigmas, by=chronology.by,
                    groups=chronology.groups, threads=threads,
                )  # fmt: skip
            arrays = {name: getattr(found, field) for name, field in _FIELDS.items()}
            results.append({n: to_series(n, a[:: chronology.direction]) for n, a in arrays.items()})
        if plot:
            stage("Drawing")
            _draw(plot, log, data, window, sigmas, results)

    several = len(data.values) > 1
    names = ["median", "mad"] + ["outlier"] * (every_row or several) + ["cleaned"] * every_row
    columns = [report.shown(data, values, values, digits) for values in data.values]
    for values, result in zip(data.values, results, strict=True):
        named = (result[n].alias(answer_name(n, values.name, len(data.values))) for n in names)
        columns += [report.shown(data, values, column, digits) for column in named]
    columns = [report.row_numbers(data.height), *data.keys, *columns]
    if not every_row:
        anywhere = np.any([result["outlier"].to_numpy() for result in results], axis=0)
        columns = [column.filter(anywhere) for column in columns]
    write_table(columns, output)


def _draw(
    path: Path,
    log: bool,
    data: Dataset,
    window: Window,
    sigmas: float,
    results: list[dict[str, pl.Series]],
) -> None:
    from ordstat._cli.writing import plots

    axis = report.x_axis(data)
    x = plots.coordinates(axis)
    title = f"{Path(data.name).name}, outliers in a window of {window}"
    count = len(data.values) * data.group_count
    with plots.figure(path, title, axis, count, log, data.is_unit_known) as add:
        for column, _, label, members in islice(report.panels(data), plots.MOST_PANELS):
            values, own_x = data.values[column].filter(members), x[members]
            own = {name: series.filter(members) for name, series in results[column].items()}
            median = plots.coordinates(own["median"])
            reach = sigmas * NORMAL_SCALE * plots.coordinates(own["mad"])
            flagged = own["outlier"].to_numpy()
            panel = add(label, values)
            panel.series(own_x, values)
            panel.band(own_x, median - reach, median + reach, f"within {sigmas:g} sigmas")
            panel.line(own_x, own["median"], "median", 0)
            panel.points(own_x[flagged], values.filter(flagged), f"outliers: {flagged.sum():,}", 1)
