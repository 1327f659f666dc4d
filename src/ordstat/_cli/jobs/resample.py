"""``ordstat resample``."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import ordstat
from ordstat._api.buckets import label_columns
from ordstat._cli.jobs import report
from ordstat._cli.jobs.answers import ask, given, in_flags
from ordstat._cli.jobs.range_text import parse_bounds
from ordstat._cli.messages import InputError
from ordstat._cli.questions import Window, refuse_rank
from ordstat._cli.reading.columns import TimeNeed
from ordstat._cli.reading.dataset import Dataset, read_dataset
from ordstat._cli.reading.moments import Moment
from ordstat._cli.reading.several import in_natural_order
from ordstat._cli.reading.time_formats import require_year
from ordstat._cli.settings import Settings
from ordstat._cli.writing.progress import progress
from ordstat._cli.writing.tables import to_series, write_table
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
    log: bool,
    **flags: Any,
) -> None:
    refuse_rank(stats)
    _check_lengths(every, window)
    if origin is None and any(length.is_in_weeks for length in every.lengths):
        require_year(settings, "weeks depend")
    with progress("Reading") as stage:
        shows_time = settings.by or any(stat.at for stat in stats)
        need = TimeNeed.OPTIONAL if shows_time else TimeNeed.UNUSED
        data = read_dataset(files, settings, TimeNeed.REQUIRED if every.is_duration else need)
        stage("Resampling")
        reach, start = window and window.argument, _origin(origin, data, settings)
        bins = _Bins(data, every, given(window=reach, origin=start, **flags))
        answers = []
        for values in data.values:
            all_rows = partial(np.arange, data.height)
            with in_flags(), report.naming_missing_row(data, values, all_rows):
                buckets = bins.of(values)
                found = dict(zip(stats, ask(buckets, stats, method), strict=True))
            found |= {stat: bins.order.rows(found[stat]) for stat in stats if stat.at}
            answers.append({s: report.answer_columns(data, values, s, found[s]) for s in stats})
        groups, edges = bins.keys(buckets)
        if plot:
            from ordstat._cli.jobs.pictures import DrawnBins, draw_bins

            stage("Drawing")
            drawn = DrawnBins(groups, *bins.edges(), bins.locations())
            draw_bins(plot, log, data, every, drawn, answers)
    columns = [edges, *(label.gather(groups) for label in data.group_labels)]
    columns += report.answered(data, answers, digits)
    in_order = np.argsort(_ranks_by_label(data)[groups], kind="stable")
    write_table([column.gather(in_order) for column in columns], output, data.chosen, bins.zone)


def _check_lengths(every: Window, window: Window | None) -> None:
    """Refuse a wrong one before any work."""
    for flag, size in (("--every", every), ("--window", window or every)):
        if len(size.sizes) != 1:
            raise InputError(f"{flag} {size}: resample takes one length, such as 1min")
        if size.is_duration != every.is_duration:
            raise InputError(
                f"--every {every} and {flag} {size} must both be durations, or neither"
            )
    if every.is_duration:
        with in_flags():
            reach = window.argument if window else None
            ordstat.resample([0], every.argument, by=np.zeros(1, "M8[s]"), window=reach)


class _Bins:
    """The library's bins for a dataset: along its time or coordinate, or else of its rows."""

    def __init__(self, data: Dataset, every: Window, options: dict[str, Any]) -> None:
        time = data.time
        along = time is not None and (every.is_duration or time.dtype.is_numeric())
        self.data, self._every, self._time = data, every, time if along else None
        self.zone = None  # the times' own offset, if it moves the edges
        if along and every.is_duration:
            origin, reach = options.get("origin"), options.get("window")
            is_local = isinstance(origin, str) and not origin.endswith("+00:00")
            is_local = is_local or (reach is not None and Window((reach,)).has_days)
            self.zone = report.clock_of(data, None if is_local else every.lengths[0])
        timed = data if along else replace(data, time=None)
        self.order = report.Chronology(timed, every, "--every", self.zone)
        self._options = options | self.order.weights(data)
        if not along and options.get("closed") == "right":
            raise InputError("--closed applies to bins of times or numbers, not of rows")
        if not along and isinstance(options.get("origin"), int):
            self._options["origin"] -= 1  # rows count from 1

    def of(self, values: pl.Series, **options: Any) -> Any:
        order = self.order
        return ordstat.resample(
            order.array(values), self._every.argument, by=order.by, groups=order.groups,
            **self._options | options,
        )  # fmt: skip

    def edges(self) -> tuple[pl.Series, pl.Series]:
        """Where each bin starts, and where the next would."""
        first, last = (
            self.keys(self.of(self.data.values[0], label=side), side)[1]
            for side in ("left", "right")
        )
        return first, last + 1 if self._time is None else last

    def locations(self) -> pl.Series:
        """Where each row stands along the bins. Rows are counted within their group."""
        if self._time is not None:
            return self._time
        groups = np.zeros(self.data.height) if self.data.groups is None else self.data.groups
        row = pl.int_range(pl.len()).over("group") + 1
        return pl.DataFrame({"group": groups}).select(row=row).to_series()

    def keys(self, buckets: Any, label: str | None = None) -> tuple[report.Rows, pl.Series]:
        """Each bin's group, and its edge in the type of the time, or its first or last row."""
        time, (*keys, edges) = self._time, (key.values for key in label_columns(buckets))
        groups = keys[0] if keys else np.zeros(len(edges), np.int64)
        if time is None:
            is_last = (label or self._options.get("label")) == "right"
            return groups, pl.Series("row", edges + (not is_last))
        if edges.dtype.kind in "mM" and np.datetime_data(edges.dtype)[0] == "s":
            edges = edges.astype(f"{edges.dtype.kind}8[us]")
        series = to_series(time.name, edges)
        if zone := getattr(time.dtype, "time_zone", None):
            series = series.dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
        return groups, series


def _origin(text: str | None, data: Dataset, settings: Settings) -> Any:
    """As the library takes it, which is for a time without a zone on the clock of the data."""
    if text is None:
        return None
    edge = parse_bounds(text, "", "--origin", settings).first
    if not isinstance(edge, Moment):
        return edge
    if not edge.dated and data.time is not None and data.time.dtype != pl.Duration:
        raise InputError(f"--origin {text} needs a date too, as in 2024-01-01T{edge}")
    return str(edge._replace(length=1)) if edge.dated else np.timedelta64(edge.nanoseconds, "ns")


def _ranks_by_label(data: Dataset) -> report.Rows:
    keys = [list(map(in_natural_order, labels)) for labels in zip(*data.group_labels, strict=True)]
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__) or [0])
