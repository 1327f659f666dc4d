"""The order in time of a file's rows, which windows and bins follow."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ordstat._cli.jobs.report import Rows, to_numpy
from ordstat._cli.jobs.wording import in_flags
from ordstat._cli.messages import Ambiguous, InputError, blaming, warn
from ordstat._cli.questions import Window
from ordstat._cli.reading.columns import TimeNeed
from ordstat._cli.reading.dataset import Dataset
from ordstat._cli.reading.temporal.moments import DAY, SECOND, own_zone
from ordstat._core.column import Column
from ordstat._inputs.reading import read_column
from ordstat._time.durations import TimeLength
from ordstat._time.zones import zone_named

_ROWS_FOR_DIRECTION = 100_000  # where it only orders the rows that have one time
_STRAY_STEPS = 0.01  # the share of steps against a file's direction that clock changes explain


class Chronology:
    """A dataset's rows from oldest to newest, and the arguments that say so to the library."""

    def __init__(
        self, data: Dataset, window: Window, flag: str = "--window", zone: str | None = None
    ) -> None:
        """`zone` is the offset that the times were written with, where bins go by that."""
        time = data.time
        along = time is not None and (window.is_duration or time.dtype.is_numeric())
        along = along and bool(window.sizes)
        if not along and any(isinstance(size, float) for size in window.sizes):
            raise InputError(f"{flag} {window} is not a number of rows, and --by names no numbers")
        with in_flags():
            lengths = window.lengths
        is_short = any(not each.months and 0 < each.seconds * SECOND < DAY for each in lengths)
        if time is not None and time.dtype == pl.Date and is_short:
            for clock in data.choice.spare_clocks[:1]:
                ways = {
                    f"--by {time.name},{clock}": f"that of {clock}",
                    f"--by {time.name}": "none",
                }
                raise InputError(f"{data.name}: the time of day {Ambiguous(ways)}")
            warn(
                f"{data.name}: column {time.name} has no time of day, so {flag} {window} "
                "holds all the rows of a day; --by DATE,TIME joins two columns"
            )
        self.direction = -1 if _is_newest_first(data, flag, warn_of_disorder=not along) else 1
        if time is not None and self.direction == -1 and not along:
            for other in data.ascending_times[:1]:
                ways = {f"--by {time.name}": "newest first", f"--by {other}": "oldest first"}
                raise InputError(f"{data.name}: the order of the rows {Ambiguous(ways)}")
        self.height = data.height
        self.by = None
        if time is not None and along:  # days and months are counted in its zone
            by = read_column(time, "by").part(slice(None, None, self.direction))
            if any(each.days or each.months for each in lengths):
                zone = zone or clock_of(data)
            self.by = Column(by.values, by.mask, zone_named(zone)) if zone else by
        self.groups = None
        if data.groups is not None:
            self.groups = np.ma.masked_less(data.groups[:: self.direction], 0, copy=False)

    def array(self, column: pl.Series) -> NDArray[Any]:
        return to_numpy(column)[:: self.direction]

    def weights(self, data: Dataset) -> dict[str, Any]:
        return {} if data.weights is None else {"weights": self.array(data.weights)}

    def rows(self, positions: Rows) -> Rows:
        """Positions in `array` as positions in the file. -1 stays -1."""
        if self.direction == 1:
            return positions
        return np.where(positions < 0, -1, self.height - 1 - positions)


def clock_of(data: Dataset, length: TimeLength | None = None) -> str | None:
    """As `own_zone` has it."""
    with blaming(data.name):
        return own_zone(data.times.offsets if data.times else (), length)


def time_need(window: Window) -> TimeNeed:
    return TimeNeed.REQUIRED if window.is_duration else TimeNeed.OPTIONAL


def _is_newest_first(data: Dataset, flag: str, warn_of_disorder: bool) -> bool:
    time = data.time
    if time is None or (not time.has_nulls() and time.is_sorted()):
        return False
    rows = pl.DataFrame({"time": time, "group": 0 if data.groups is None else data.groups})
    rows = rows if warn_of_disorder else rows.head(_ROWS_FOR_DIRECTION)
    before = pl.col("time").forward_fill().shift().over("group")
    steps = rows.select(back=pl.col("time") < before, on=pl.col("time") > before)
    back, on = steps.sum().row(0)
    if on < back * _STRAY_STEPS:
        return True
    if back and warn_of_disorder:
        row = data.rows[steps["back"].arg_true()[0]] + 1
        rule = (
            f"a window of rows follows the file's order; a duration, such as {flag} 6h, would not"
        )
        warn(f"{data.name}: the time goes back at row {row}, and {rule}")
    return False
