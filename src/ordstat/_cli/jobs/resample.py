"""``ordstat resample``."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ordstat._cli.jobs import report
from ordstat._cli.jobs.answers import given
from ordstat._cli.jobs.bins import Bins, check_lengths
from ordstat._cli.jobs.wording import in_flags
from ordstat._cli.questions import Window
from ordstat._cli.reading.columns import TimeNeed
from ordstat._cli.reading.dataset import read_dataset
from ordstat._cli.settings import Settings
from ordstat._cli.writing.progress import progress
from ordstat._cli.writing.tables import write_table
from ordstat._statistics.names import Stat


def run(
    files: tuple[str, ...],
    settings: Settings,
    every: Window,
    window: Window | None,
    origin: str | None,
    stats: list[Stat],
    method: str,
    output: Path | None,
    digits: int | None,
    plot: Path | None,
    log: bool | None,
    **flags: Any,
) -> None:
    check_lengths(every, window, origin, settings)
    with progress("Reading") as stage:
        need, is_numbered = report.needs_of(stats, settings)
        if every.is_duration:
            need = TimeNeed.REQUIRED
        data = read_dataset(files, settings, need, is_numbered or not every.is_duration)
        stage("Resampling")
        bins = Bins(
            data, every, origin, settings, given(window=window and window.argument, **flags)
        )
        answers = []
        for values in data.values:
            all_rows = partial(np.arange, data.height)
            with in_flags(), report.naming_missing_row(data, values, all_rows):
                buckets = bins.of(values)
                answers.append(report.ask(data, values, buckets, stats, method, bins.order.rows))
        groups, edges = bins.keys(buckets)
        if plot:
            from ordstat._cli.jobs.pictures import DrawnBins, draw_bins

            stage("Drawing")
            drawn = DrawnBins(groups, *bins.edges(), bins.locations())
            draw_bins(plot, log, data, every, drawn, answers)
    columns = [edges, *(label.gather(groups) for label in data.group_labels)]
    columns += report.answered(data, answers, digits)
    in_order = np.argsort(report.ranks_by_label(data)[groups], kind="stable")
    write_table([column.gather(in_order) for column in columns], output, data.chosen, bins.zone)
