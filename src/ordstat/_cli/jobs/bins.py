"""The bins of --every."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

import ordstat
from ordstat._api.buckets import label_columns
from ordstat._cli.jobs import report
from ordstat._cli.jobs.answers import given
from ordstat._cli.jobs.chronology import Chronology, clock_of
from ordstat._cli.jobs.wording import in_flags
from ordstat._cli.messages import InputError
from ordstat._cli.questions import Window
from ordstat._cli.reading.dataset import Dataset
from ordstat._cli.reading.selecting.range_text import parse_bounds
from ordstat._cli.reading.temporal.moments import Moment
from ordstat._cli.reading.temporal.time_formats import require_year
from ordstat._cli.settings import Settings
from ordstat._cli.writing.tables import to_series


def check_lengths(
    every: Window, window: Window | None, origin: str | None, settings: Settings
) -> None:
    """Refuse a wrong one before any work."""
    for flag, size in (("--every", every), ("--window", window or every)):
        if len(size.sizes) != 1:
            raise InputError(f"{flag} {size}: bins take one length, such as 1min")
        if size.is_duration != every.is_duration:
            raise InputError(
                f"--every {every} and {flag} {size} must both be durations, or neither"
            )
    if every.is_duration:
        with in_flags():
            reach = window.argument if window else None
            ordstat.resample([0], every.argument, by=np.zeros(1, "M8[s]"), window=reach)
    if origin is None and any(length.is_in_weeks for length in every.lengths):
        require_year(settings, "weeks depend")


class Bins:
    """The library's bins for a dataset: along its time or coordinate, or else of its rows."""

    def __init__(
        self,
        data: Dataset,
        every: Window,
        origin: str | None,
        settings: Settings,
        options: dict[str, Any],
    ) -> None:
        options = options | given(origin=_origin(origin, data, settings))
        time = data.time
        along = time is not None and (every.is_duration or time.dtype.is_numeric())
        self.data, self._every, self._time = data, every, time if along else None
        self.zone = None  # the times' own offset, if it moves the edges
        if along and every.is_duration:
            start, reach = options.get("origin"), options.get("window")
            is_local = isinstance(start, str) and not start.endswith("+00:00")
            is_local = is_local or (reach is not None and Window((reach,)).has_days)
            self.zone = clock_of(data, None if is_local else every.lengths[0])
        timed = data if along else replace(data, times=None)
        self.order = Chronology(timed, every, "--every", self.zone)
        self._options = options | self.order.weights(data)
        if not along and options.get("closed") == "right":
            raise InputError("--closed applies to bins of times or numbers, not of rows")
        if not along and isinstance(options.get("origin"), int):
            start = options["origin"]  # rows count from 1
            is_picked = data.picked is not None and data.groups is None
            self._options["origin"] = int(data.positions_of(start)) if is_picked else start - 1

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
        if self.data.groups is None:
            return report.row_numbers(self.data)
        row = pl.int_range(pl.len()).over("group") + 1
        return pl.DataFrame({"group": self.data.groups}).select(row=row).to_series()

    def _in_input(self, positions: report.Rows) -> pl.Series:
        """Their numbers, as in `locations`. An edge beyond the rows goes on from the nearest."""
        if self.data.groups is not None or not self.data.height:
            return pl.Series(positions + 1)
        near = positions.clip(0, self.data.height - 1)
        return self.data.rows.gather(near) + pl.Series(positions - near + 1)

    def keys(self, buckets: Any, label: str | None = None) -> tuple[report.Rows, pl.Series]:
        """Each bin's group, and its edge in the type of the time, or its first or last row."""
        time, (*keys, edges) = self._time, (key.values for key in label_columns(buckets))
        groups = keys[0] if keys else np.zeros(len(edges), np.int64)
        if time is None:
            is_last = (label or self._options.get("label")) == "right"
            return groups, self._in_input(edges - is_last).alias("row")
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
