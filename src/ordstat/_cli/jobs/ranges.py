"""``ordstat ranges``."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import ordstat
from ordstat._cli.jobs import report
from ordstat._cli.jobs.answers import given
from ordstat._cli.jobs.bounds import Bounds
from ordstat._cli.jobs.locating import Located, Pairs, locate, pair_with_groups
from ordstat._cli.jobs.range_file import Written, read_ranges
from ordstat._cli.jobs.report import to_numpy
from ordstat._cli.jobs.runs import Runs
from ordstat._cli.jobs.wording import in_flags
from ordstat._cli.messages import Ambiguous, InputError
from ordstat._cli.reading.columns import TimeNeed
from ordstat._cli.reading.dataset import Dataset, read_dataset
from ordstat._cli.reading.selecting.stretch import End
from ordstat._cli.reading.temporal.moments import Moment
from ordstat._cli.settings import Settings
from ordstat._cli.writing.cells import TimeCells
from ordstat._cli.writing.progress import progress
from ordstat._cli.writing.tables import as_text, write_table
from ordstat._statistics.names import Stat


def run(
    files: tuple[str, ...],
    settings: Settings,
    texts: tuple[str, ...],
    ranges_file: str | None,
    closed: str | None,
    stats: list[Stat],
    method: str,
    output: Path | None,
    digits: int | None,
    plot: Path | None,
    log: bool | None,
    **flags: Any,
) -> None:
    if settings.until and closed not in (None, "left"):
        raise InputError(
            "with --until, a range holds its start and not its end; leave out --closed"
        )
    if settings.until and plot:
        raise InputError("--plot draws rows and not runs, so it cannot go with --until")
    if ranges_file == "-" and "-" in files:
        raise InputError("the data and --ranges cannot both be standard input")
    with progress("Reading") as stage:
        written = read_ranges(texts if texts or ranges_file else ("..",), ranges_file, settings)
        bounds = Bounds(written, settings)
        need, locates = report.needs_of(stats, settings)
        if bounds.are_timed.any():
            need = TimeNeed.REQUIRED
        elif plot:
            need = TimeNeed.OPTIONAL
        data = read_dataset(files, settings, need, locates or not bounds.are_timed.all())
        stage("Answering")
        if written.is_bed:
            _check_bed(written, data, closed)
        pairs, names = pair_with_groups(written, data)
        if settings.until:
            answers = _of_runs(data, bounds, pairs, given(**flags), stats, method)
        else:
            spans = locate(bounds, closed or "both", pairs, data)
            answers = [_answers(data, v, spans, given(**flags), stats, method) for v in data.values]
        if plot:
            from ordstat._cli.jobs.pictures import draw_ranges

            stage("Drawing")
            draw_ranges(plot, log, data, spans, answers)
    columns = [column.gather(pairs.ranges) for column in [*names, *_ends(bounds, data)]]
    write_table(
        [*columns, *pairs.labels, *report.answered(data, answers, digits)], output, data.chosen
    )


def _check_bed(written: Written, data: Dataset, closed: str | None) -> None:
    """Its intervals lie on chromosomes, count from 0 and leave out their end."""
    has_more = bool(data.choice.spare)
    if not data.labels and (has_more or written.others[0].drop_nulls().n_unique() > 1):
        raise InputError(f"{data.name}: for a BED file, name the chromosomes' column with --group")
    if has_more and data.time is None:
        raise InputError(f"{data.name}: for a BED file, name the positions' column with --by")
    if closed is None and data.until is None:
        ways = {"--closed left": "from 0", "--closed right": "from 1, as in samtools depth,"}
        raise InputError(
            f"{data.name}: beside a BED file, how it counts positions {Ambiguous(ways)}"
        )


def _answers(
    data: Dataset,
    values: pl.Series,
    spans: Located,
    options: dict[str, Any],
    stats: list[Stat],
    method: str,
) -> report.Answers:
    if data.weights is not None:
        options = options | {"weights": to_numpy(data.weights)[spans.order]}
    with in_flags(), report.naming_missing_row(data, values, spans.covered_rows):
        asked = ordstat.ranges(to_numpy(values)[spans.order], spans.starts, spans.stops, **options)
        return report.ask(data, values, asked, stats, method, report.among(spans.order))


def _of_runs(
    data: Dataset,
    bounds: Bounds,
    pairs: Pairs,
    options: dict[str, Any],
    stats: list[Stat],
    method: str,
) -> list[report.Answers]:
    runs, answers = Runs(data), []
    ends = runs.intervals(bounds)[:, pairs.ranges]
    for values in data.values:
        with in_flags(), report.naming_missing_row(data, values, lambda: runs.rows):
            answers.append(runs.ask(values, ends, pairs.groups, stats, method, options))
    return answers


def _ends(bounds: Bounds, data: Dataset) -> list[pl.Series]:
    """The columns start and end: numbers if every end is one, else text."""
    ends = np.where(bounds.kinds == End.OPEN, None, bounds.values)  # type: ignore[call-overload]
    if data.time is None or not data.time.dtype.is_numeric():
        for side, outermost in zip(ends, (1, data.row_count), strict=True):
            rows = side[~bounds.are_timed]
            side[~bounds.are_timed] = [outermost if row is None else int(row) for row in rows]
    for kind, length in _spellings(bounds) if bounds.are_timed.any() else ():
        alike = (bounds.kinds == kind) & (bounds.lengths == length)
        ends[alike] = _texts(ends[alike].tolist(), kind, length)
    starts, stops = ends.tolist()
    return [pl.Series("start", starts, strict=False), pl.Series("end", stops, strict=False)]


def _spellings(bounds: Bounds) -> list[tuple[int, int]]:
    kinds = np.unique(bounds.kinds).tolist()
    return [(k, n) for k in kinds for n in np.unique(bounds.lengths[bounds.kinds == k]).tolist()]


def _texts(ends: list[Any], kind: int, length: int) -> Any:
    if kind <= End.NUMBER:
        return [None if end is None else str(end) for end in ends]
    like = Moment(0, length, dated=kind != End.CLOCK, zoned=kind == End.INSTANT)
    times = TimeCells(ends, like, None)
    return times.texts() if length > 1 else as_text(times.series()).to_numpy()
