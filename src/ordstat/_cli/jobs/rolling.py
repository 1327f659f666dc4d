"""``ordstat rolling``."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import ordstat
from ordstat._api.rolling import answered_rows
from ordstat._cli.jobs import report
from ordstat._cli.jobs.answers import given
from ordstat._cli.jobs.chronology import Chronology, time_need
from ordstat._cli.jobs.wording import in_flags
from ordstat._cli.messages import InputError, warn
from ordstat._cli.questions import Window
from ordstat._cli.reading.dataset import Dataset, read_dataset
from ordstat._cli.settings import Settings
from ordstat._cli.writing.progress import progress
from ordstat._cli.writing.tables import write_table
from ordstat._engines.block import to_array
from ordstat._statistics.names import Stat

_NOT_FOR_EXPANDING = ("center", "closed", "duplicates", "edges", "cval")


def run(
    files: tuple[str, ...],
    settings: Settings,
    window: Window,
    stats: list[Stat],
    method: str,
    output: Path | None,
    digits: int | None,
    plot: Path | None,
    log: bool | None,
    center: bool,
    **flags: Any,
) -> None:
    options = given(center=center or None, **flags)
    for name in _NOT_FOR_EXPANDING:
        if name in options and not window.sizes:
            raise InputError(f"--{name} has no meaning for an expanding window")
    with progress("Reading") as stage:
        locates = any(stat.at for stat in stats)
        data = read_dataset(files, settings, time_need(window), locates or not window.is_duration)
        stage("Rolling")
        chronology = Chronology(data, window)
        answers = []
        for values in data.values:
            with in_flags():
                windows = _windows(data, values, chronology, window, options)
                found = report.ask(data, values, windows, stats, method, chronology.rows)
            if chronology.direction == -1:
                found = {stat: [column.reverse() for column in found[stat]] for stat in stats}
            answers.append(found)
            kept = _kept_rows(chronology, windows)
            del windows  # its order of the rows is as long as the file
        _warn_if_unanswered(data, answers, chronology, options)

        numbered = data.time is None or locates
        columns = [report.row_numbers(data)] if numbered else []
        columns += [
            *data.keys,
            *report.kept_columns(data),
            *(report.shown(data, v, v, digits) for v in data.values),
        ]
        if kept is not None:
            columns = [column.gather(kept) for column in columns]
        columns += report.answered(data, answers, digits)
        if plot:
            from ordstat._cli.jobs.pictures import draw_windows

            stage("Drawing")
            draw_windows(plot, log, data, window, answers, slice(None) if kept is None else kept)
    write_table(columns, output)


def _windows(
    data: Dataset,
    values: pl.Series,
    chronology: Chronology,
    window: Window,
    options: dict[str, Any],
) -> ordstat.Windows:
    array, by, groups = chronology.array(values), chronology.by, chronology.groups
    options = options | chronology.weights(data)
    with report.naming_missing_row(data, values, lambda: np.arange(data.height)):
        if window.sizes:
            return ordstat.rolling(array, window.argument, by=by, groups=groups, **options)
        return ordstat.expanding(array, groups=groups, **options)


def _kept_rows(chronology: Chronology, windows: ordstat.Windows) -> report.Rows | None:
    """The file's rows that --step and --edges valid leave, or None if that is all of them."""
    positions = answered_rows(windows)
    if len(positions) == chronology.height:
        return None
    return chronology.rows(np.asarray(to_array(positions)))[:: chronology.direction]


def _warn_if_unanswered(
    data: Dataset,
    answers: list[report.Answers],
    chronology: Chronology,
    options: dict[str, Any],
) -> None:
    if "min_count" in options or chronology.by is not None:
        return
    for values, found in zip(data.values, answers, strict=True):
        columns = [both[0] for stat, both in found.items() if stat.method != "count"]
        if columns and values.count() and not any(column.count() for column in columns):
            warn(
                f"{data.name}: no window of {values.name} has enough values for an answer; "
                "--min-count 1 answers from whatever a window has"
            )
