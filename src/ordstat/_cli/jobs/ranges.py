"""``ordstat ranges``."""

from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import ordstat
from ordstat._cli.jobs import report
from ordstat._cli.jobs.answers import ask, given, in_flags
from ordstat._cli.jobs.locating import Located, locate
from ordstat._cli.messages import InputError
from ordstat._cli.questions import refuse_rank
from ordstat._cli.reading.columns import TimeNeed
from ordstat._cli.reading.dataset import Dataset, read_dataset, to_numpy
from ordstat._cli.reading.moments import Moment
from ordstat._cli.reading.range_file import read_ranges
from ordstat._cli.reading.range_text import Range, parse_range
from ordstat._cli.reading.times import proven_order
from ordstat._cli.settings import Settings
from ordstat._cli.writing.progress import progress
from ordstat._cli.writing.tables import write_table
from ordstat._statistics.names import Stat


def run(
    file: str,
    settings: Settings,
    texts: tuple[str, ...],
    ranges_file: str | None,
    stats: list[Stat],
    method: str,
    output: Path | None,
    plot: Path | None,
    **flags: Any,
) -> None:
    refuse_rank(stats)
    if file == ranges_file == "-":
        raise InputError("the data and --ranges cannot both be standard input")
    with progress("Reading") as stage:
        ranges, names = _ranges(texts, ranges_file, settings)
        shows_time = plot or settings.by or any(stat.at for stat in stats)
        need = TimeNeed.OPTIONAL if shows_time else TimeNeed.UNUSED
        data = read_dataset(
            file, settings, TimeNeed.REQUIRED if any(r.timed for r in ranges) else need
        )
        stage("Answering")
        spans = locate(ranges, data)
        answers = [_answers(data, v, spans, given(**flags), stats, method) for v in data.values]
        if plot:
            stage("Drawing")
            _draw(plot, data, spans, answers)

    each_range = np.repeat(np.arange(len(ranges)), data.group_count)
    columns = [column.gather(each_range) for column in [*names, *_ends(ranges, data)]]
    if data.groups is not None:
        numbers, first_rows = np.unique(data.groups, return_index=True)
        each_group = np.tile(first_rows[numbers >= 0], len(ranges))
        columns += [label.gather(each_group) for label in data.labels]
    columns += [column for found in answers for both in found.values() for column in both]
    write_table(columns, output)


def _ranges(
    texts: tuple[str, ...], path: str | None, settings: Settings
) -> tuple[list[Range], list[pl.Series]]:
    order = settings.date_order or proven_order(end for text in texts for end in text.split(".."))
    ranges = [parse_range(text, f"--range {text}", order, settings.decimal) for text in texts]
    if path is None:
        return ranges or [Range()], []
    more, names = read_ranges(path, settings)
    return ranges + more, [name.clear(len(ranges)).append(name) for name in names]


def _answers(
    data: Dataset,
    values: pl.Series,
    spans: Located,
    options: dict[str, Any],
    stats: list[Stat],
    method: str,
) -> dict[Stat, list[pl.Series]]:
    with in_flags(), report.naming_missing_row(data, values, spans.covered_rows):
        asked = ordstat.ranges(to_numpy(values)[spans.order], spans.starts, spans.stops, **options)
        answers = ask(asked, stats, method)
    rows = np.append(spans.order, -1)  # so that -1 stays -1
    return {
        stat: report.answer_columns(data, values, stat, rows[answer] if stat.at else answer)
        for stat, answer in zip(stats, answers, strict=True)
    }


def _ends(ranges: list[Range], data: Dataset) -> list[pl.Series]:
    """The columns start and end: numbers if every end is one, else text."""
    is_along = data.time is not None and data.time.dtype.is_numeric()
    pairs = [(r.first, r.last) for r in ranges]
    for i, found in enumerate(ranges):
        if not found.timed and not is_along:
            start, stop = found.rows(data.height)
            pairs[i] = start + 1, stop
    as_text = any(isinstance(end, Moment) for pair in pairs for end in pair)
    return [
        pl.Series(name, [str(e) if as_text and e is not None else e for e in ends], strict=False)
        for name, ends in zip(("start", "end"), zip(*pairs, strict=True), strict=True)
    ]


def _draw(
    path: Path, data: Dataset, spans: Located, answers: list[dict[Stat, list[pl.Series]]]
) -> None:
    from ordstat._cli.writing import plots

    axis = report.x_axis(data)
    x = plots.coordinates(axis)
    groups = np.arange(len(spans.starts)) % max(1, data.group_count)
    title = f"{Path(data.name).name}, ranges"
    with plots.figure(path, title, axis, len(data.values) * data.group_count) as add:
        for column, group, label, members in islice(report.panels(data), plots.MOST_PANELS):
            values, own = data.values[column], (groups == group) & (spans.starts < spans.stops)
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
