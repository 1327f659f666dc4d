"""``ordstat summary``."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import ordstat
from ordstat._cli.jobs import report
from ordstat._cli.jobs.answers import given, in_flags
from ordstat._cli.jobs.report import to_numpy
from ordstat._cli.jobs.runs import Runs
from ordstat._cli.reading.dataset import Dataset, read_dataset
from ordstat._cli.settings import Settings
from ordstat._cli.writing.progress import progress
from ordstat._cli.writing.tables import write_table
from ordstat._statistics.names import Stat


def run(
    files: tuple[str, ...],
    settings: Settings,
    stats: list[Stat],
    method: str,
    output: Path | None,
    digits: int | None,
    **flags: Any,
) -> None:
    with progress("Reading") as stage:
        data = read_dataset(files, settings, *report.needs_of(stats, settings))
        stage("Summarising")
        answers = []
        for values in data.values:
            all_rows = partial(np.arange, data.height)
            with in_flags(), report.naming_missing_row(data, values, all_rows):
                spans, rows = _groups(data, values, given(**flags))
                answers.append(report.ask(data, values, spans, stats, method, rows))
    columns = [*data.group_labels, *report.answered(data, answers, digits)]
    in_order = np.argsort(report.ranks_by_label(data))[: data.group_count]
    write_table([column.gather(in_order) for column in columns], output, data.chosen)


def _groups(data: Dataset, values: pl.Series, options: dict[str, Any]) -> tuple[Any, Any]:
    """A span for each group, and the rows that its positions stand for."""
    if data.until is not None:
        runs = Runs(data)
        spans = runs.between(values, None, np.arange(data.group_count), options)
        return spans, report.among(runs.rows)
    if data.weights is not None:
        options = options | {"weights": to_numpy(data.weights)}
    if data.groups is None:
        return ordstat.ranges(to_numpy(values), [0], [data.height], **options), None
    groups = np.ma.masked_less(data.groups, 0, copy=False)
    return ordstat.grouped(to_numpy(values), groups, **options), None
