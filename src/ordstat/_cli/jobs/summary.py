"""``ordstat summary``."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ordstat._cli.jobs import report
from ordstat._cli.jobs.answers import given
from ordstat._cli.jobs.runs import Runs
from ordstat._cli.jobs.wording import in_flags
from ordstat._cli.reading.dataset import read_dataset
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
        answers, runs, options = [], Runs(data) if settings.until else None, given(**flags)
        all_rows, all_groups = partial(np.arange, data.height), np.arange(data.group_count)
        for values in data.values:
            with in_flags(), report.naming_missing_row(data, values, all_rows):
                if runs:
                    answers.append(runs.ask(values, None, all_groups, stats, method, options))
                else:
                    spans = report.by_group(data, values, options)
                    answers.append(report.ask(data, values, spans, stats, method))
    columns = [*data.group_labels, *report.answered(data, answers, digits)]
    in_order = report.groups_by_label(data)
    write_table([column.gather(in_order) for column in columns], output, data.chosen)
