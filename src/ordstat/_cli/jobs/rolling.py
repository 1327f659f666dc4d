"""``ordstat rolling``."""

from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import ordstat
from ordstat._cli.jobs import report
from ordstat._cli.jobs.answers import ask, given, in_flags
from ordstat._cli.messages import InputError, warn
from ordstat._cli.reading.dataset import Dataset, read_dataset
from ordstat._cli.settings import Settings
from ordstat._cli.syntax.stats import Stat
from ordstat._cli.syntax.windows import Window
from ordstat._cli.writing.progress import progress
from ordstat._cli.writing.tables import write_table

_NOT_FOR_EXPANDING = ("center", "closed", "duplicates", "edges", "cval")


def run(
    file: str,
    settings: Settings,
    window: Window,
    stats: list[Stat],
    method: str,
    output: Path | None,
    plot: Path | None,
    center: bool,
    **flags: Any,
) -> None:
    options = given(center=center or None, **flags)
    for name in _NOT_FOR_EXPANDING:
        if name in options and not window.sizes:
            raise InputError(f"--{name} has no meaning for an expanding window")
    with progress("Reading") as stage:
        data = read_dataset(file, settings, report.time_need(window))
        stage("Rolling")
        timeline = report.Timeline(data, window)
        with in_flags():
            answers = [
                _answers(data, v, timeline, window, options, stats, method) for v in data.values
            ]
            kept = _answered_rows(timeline, window, options)
        _warn_if_unanswered(data, answers, timeline, options)

        numbered = data.time is None or any(stat.at for stat in stats)
        columns = [report.row_numbers(data.height)] if numbered else []
        columns += [*data.keys, *data.values]
        if kept is not None:
            columns = [column.gather(kept) for column in columns]
        columns += [column for found in answers for both in found.values() for column in both]
        if plot:
            stage("Drawing")
            _draw(plot, data, window, answers, slice(None) if kept is None else kept)
    ready = {} if kept is not None or data.time_text is None else {int(numbered): data.time_text}
    write_table(columns, output, ready)


def _answers(
    data: Dataset,
    values: pl.Series,
    timeline: report.Timeline,
    window: Window,
    options: dict[str, Any],
    stats: list[Stat],
    method: str,
) -> dict[Stat, list[pl.Series]]:
    if options["nan_policy"] == "raise":
        report.refuse_missing(data, values, np.arange(data.height))
    array, groups = timeline.array(values), timeline.groups
    if window.sizes:
        spans = ordstat.rolling(array, window.argument, by=timeline.by, groups=groups, **options)
    else:
        spans = ordstat.expanding(array, groups=groups, **options)
    columns = {}
    for stat, answer in zip(stats, ask(spans, stats, method), strict=True):
        in_file_order = (timeline.rows(answer) if stat.at else answer)[:: timeline.direction]
        columns[stat] = report.answer_columns(data, values, stat, in_file_order)
    return columns


def _answered_rows(
    timeline: report.Timeline, window: Window, options: dict[str, Any]
) -> report.Rows | None:
    """The rows that --step and --edges valid leave, or None if that is all of them."""
    if options.get("edges") == "valid":
        any_values = np.zeros(timeline.height, np.uint8)
        center, groups = options.get("center", False), timeline.groups
        counts = ordstat.rolling(any_values, window.argument, center=center, groups=groups).count()
        width = sum(map(int, window.sizes)) + len(window.sizes) - 1
        positions = np.flatnonzero(np.ma.filled(counts, 0) == width)
    elif options["step"] != 1:
        positions = np.arange(timeline.height)
    else:
        return None
    return timeline.rows(positions[:: options["step"]])[:: timeline.direction]


def _warn_if_unanswered(
    data: Dataset,
    answers: list[dict[Stat, list[pl.Series]]],
    timeline: report.Timeline,
    options: dict[str, Any],
) -> None:
    if "min_count" in options or timeline.by is not None:
        return
    for values, found in zip(data.values, answers, strict=True):
        columns = [both[0] for stat, both in found.items() if stat.method != "count"]
        if columns and values.count() and not any(column.count() for column in columns):
            warn(
                f"{data.name}: no window of {values.name} has enough values for an answer; "
                "--min-count 1 answers from whatever a window has"
            )


def _draw(
    path: Path,
    data: Dataset,
    window: Window,
    answers: list[dict[Stat, list[pl.Series]]],
    kept: report.Rows | slice,
) -> None:
    from ordstat._cli.writing import plots

    levels = [stat for stat in answers[0] if stat.is_level]
    others = [stat for stat in answers[0] if not stat.is_level and not stat.at]
    quantiles = sorted((s for s in levels if s.share is not None), key=lambda s: s.share or 0)
    axis = report.x_axis(data)
    x = plots.coordinates(axis)
    each = 1 + len(others)
    title = f"{Path(data.name).name}, window {window}"
    with plots.figure(path, title, axis, len(data.values) * data.group_count * each) as add:
        shown = islice(report.panels(data), max(1, plots.MOST_PANELS // each))
        for column, _, label, members in shown:
            values, own = data.values[column], members[kept]
            lines = {stat: found[0].filter(own) for stat, found in answers[column].items()}
            panel, own_x = add(label, values), x[kept][own]
            panel.series(x[members], values.filter(members))
            for low, high in pairwise(quantiles):
                panel.band(own_x, plots.coordinates(lines[low]), plots.coordinates(lines[high]))
            for number, stat in enumerate(levels):
                panel.line(own_x, lines[stat], stat.name, number)
            for stat in others:
                add(f"{stat.name} of {label}", lines[stat]).line(own_x, lines[stat], stat.name, 0)
