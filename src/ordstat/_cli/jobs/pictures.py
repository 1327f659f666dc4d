"""What each command draws for --plot."""

from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ordstat._cli.jobs import report
from ordstat._cli.jobs.locating import Located
from ordstat._cli.questions import Window
from ordstat._cli.reading.dataset import Dataset
from ordstat._cli.writing import plots
from ordstat._statistics.names import Stat
from ordstat._statistics.outliers import NORMAL_SCALE


def draw_windows(
    path: Path,
    log: bool,
    data: Dataset,
    window: Window,
    answers: list[dict[Stat, list[pl.Series]]],
    kept: report.Rows | slice,
) -> None:
    levels, quantiles, others = _by_panel(list(answers[0]))
    axis = report.x_axis(data)
    x = plots.coordinates(axis)
    each = 1 + len(others)
    title = f"{Path(data.name).name}, window {window}"
    count = len(data.values) * data.group_count * each
    with plots.figure(path, title, axis, count, log, data.is_unit_known) as add:
        shown = islice(_panels(data), max(1, plots.MOST_PANELS // each))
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


class DrawnBins(NamedTuple):
    groups: report.Rows
    starts: pl.Series
    ends: pl.Series
    locations: pl.Series  # of the data's rows along the bins


def draw_bins(
    path: Path,
    log: bool,
    data: Dataset,
    every: Window,
    bins: DrawnBins,
    answers: list[dict[Stat, list[pl.Series]]],
) -> None:
    groups, axis, title = bins.groups, bins.locations, f"{Path(data.name).name}, every {every}"
    starts, ends = plots.coordinates(bins.starts), plots.coordinates(bins.ends)
    x = plots.coordinates(axis)
    levels, quantiles, others = _by_panel(list(answers[0]))
    each = 1 + len(others)
    count = len(data.values) * data.group_count * each
    with plots.figure(path, title, axis, count, log, data.is_unit_known) as add:
        shown = islice(_panels(data), max(1, plots.MOST_PANELS // each))
        for column, group, label, members in shown:
            values, own = data.values[column], groups == group
            lines = {stat: found[0].filter(own) for stat, found in answers[column].items()}
            panel, edges = add(label, values), (starts[own], ends[own])
            panel.series(x[members], values.filter(members))
            for low, high in pairwise(quantiles):
                panel.step_band(*edges, *map(plots.coordinates, (lines[low], lines[high])))
            for number, stat in enumerate(levels):
                panel.steps(*edges, lines[stat], stat.name, number)
            for stat in others:
                add(f"{stat.name} of {label}", lines[stat]).steps(*edges, lines[stat], stat.name, 0)


def draw_ranges(
    path: Path, log: bool, data: Dataset, spans: Located, answers: list[dict[Stat, list[pl.Series]]]
) -> None:
    axis = report.x_axis(data)
    x = plots.coordinates(axis)
    title = f"{Path(data.name).name}, ranges"
    count = len(data.values) * data.group_count
    with plots.figure(path, title, axis, count, log, data.is_unit_known) as add:
        for column, group, label, members in islice(_panels(data), plots.MOST_PANELS):
            values = data.values[column]
            own = (spans.groups == group) & (spans.starts < spans.stops)
            first, last = x[spans.order[spans.starts[own]]], x[spans.order[spans.stops[own] - 1]]
            panel = add(label, values)
            panel.series(x[members], values.filter(members))
            panel.shade(first, last)
            drawn = [stat for stat in answers[column] if stat.at or stat.is_level]
            for number, stat in enumerate(drawn):
                answer = answers[column][stat][0].filter(own)
                if stat.at:
                    rows = answer.drop_nulls().to_numpy() - 1
                    panel.points(x[rows], values.gather(rows), stat.name, number)
                else:
                    panel.levels(first, last, answer, stat.name, number)


def draw_outliers(
    path: Path,
    log: bool,
    data: Dataset,
    window: Window,
    sigmas: float,
    results: list[dict[str, pl.Series]],
) -> None:
    axis = report.x_axis(data)
    x = plots.coordinates(axis)
    title = f"{Path(data.name).name}, outliers in a window of {window}"
    count = len(data.values) * data.group_count
    with plots.figure(path, title, axis, count, log, data.is_unit_known) as add:
        for column, _, label, members in islice(_panels(data), plots.MOST_PANELS):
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


def _by_panel(stats: list[Stat]) -> tuple[list[Stat], list[Stat], list[Stat]]:
    """Those that lie among the values, their quantiles in order, and those that need a panel."""
    levels = [stat for stat in stats if stat.is_level]
    quantiles = sorted((s for s in levels if s.share is not None), key=lambda s: s.share or 0)
    return levels, quantiles, [stat for stat in stats if not stat.is_level and not stat.at]


def _panels(data: Dataset) -> Iterator[tuple[int, int, str, NDArray[np.bool_]]]:
    """For each column and group: their numbers, a label, and which rows belong to it."""
    for column, values in enumerate(data.values):
        for group in range(data.group_count):
            members = (
                np.ones(data.height, bool) if data.groups is None else np.equal(data.groups, group)
            )
            labels = ", ".join(label[int(members.argmax())] for label in data.labels)
            yield column, group, f"{values.name} ({labels})" if labels else values.name, members
