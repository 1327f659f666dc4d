"""What the commands on a whole file share: the order of its rows, and columns of answers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ordstat._cli.jobs.answers import in_flags
from ordstat._cli.messages import Ambiguous, InputError, blaming, warn
from ordstat._cli.questions import Window
from ordstat._cli.reading.columns import TimeNeed
from ordstat._cli.reading.dataset import Dataset
from ordstat._cli.reading.moments import DAY, SECOND, own_zone
from ordstat._cli.writing.cells import answer_name, rounded
from ordstat._cli.writing.tables import to_series
from ordstat._core.column import Column
from ordstat._core.errors import arguments_of
from ordstat._inputs.reading import read_column
from ordstat._statistics.names import Stat
from ordstat._time.durations import TimeLength
from ordstat._time.zones import zone_named

Rows = NDArray[np.int64]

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
        return own_zone(data.offsets, length)


def to_numpy(series: pl.Series) -> NDArray[Any]:
    """Nulls become NaN or NaT, or are masked among integers, which so stay exact."""
    if series.dtype.is_integer() and series.has_nulls():
        return np.ma.masked_array(series.fill_null(0).to_numpy(), series.is_null().to_numpy())
    return series.to_numpy()


def time_need(window: Window) -> TimeNeed:
    return TimeNeed.REQUIRED if window.is_duration else TimeNeed.OPTIONAL


def row_numbers(count: int) -> pl.Series:
    return pl.int_range(1, count + 1, eager=True).alias("row")


def answer_columns(data: Dataset, values: pl.Series, stat: Stat, answer: Any) -> list[pl.Series]:
    """One column; for ``at:``, whose `answer` is positions in the file, the row and its time."""
    name = answer_name(stat.name, values.name, len(data.values))
    if not stat.at:
        return [like(values, to_series(name, answer))]
    rows = to_series(name, np.ma.masked_less(answer, 0))
    if data.time is None:
        return [rows + 1]
    part = data.time.name if data.time.dtype.is_numeric() else "time"
    return [rows + 1, data.time.gather(rows).alias(f"{name}:{part}")]


def shown(data: Dataset, values: pl.Series, column: pl.Series, digits: int | None) -> pl.Series:
    """The `values` or answers about them, as they were typed and as --digits wants them."""
    if values.name in data.notations and column.dtype == pl.Duration:
        return data.notations[values.name].spelled(column)
    if digits is None or not column.dtype.is_float():
        return column
    return to_series(column.name, rounded(column.to_numpy(), digits))


def answered(
    data: Dataset, answers: list[dict[Stat, list[pl.Series]]], digits: int | None
) -> list[pl.Series]:
    """The columns of `answer_columns` for each column of values and each statistic."""
    return [
        column if stat.at else shown(data, values, column, digits)
        for values, found in zip(data.values, answers, strict=True)
        for stat, columns in found.items()
        for column in columns
    ]


def like(values: pl.Series, answers: pl.Series) -> pl.Series:
    """Give answers that are times the zone of the `values` they came from."""
    if isinstance(values.dtype, pl.Datetime) and answers.dtype == pl.Datetime:
        return answers.cast(values.dtype)
    return answers


@contextmanager
def naming_missing_row(
    data: Dataset, values: pl.Series, asked_rows: Callable[[], Rows]
) -> Iterator[None]:
    """For --nan-policy raise. The library names a position, where a user wants the file's row."""
    try:
        yield
    except ValueError as error:
        if "nan_policy" not in arguments_of(error):
            raise
        rows = asked_rows()
        columns = [values] if data.weights is None else [values, data.weights]
        gaps = ((rows[c.is_null().to_numpy()[rows]], c.name) for c in columns)
        row, name = min((found.min() + 1, name) for found, name in gaps if len(found))
        message = f"{data.name}, row {row}: {name} is missing (--nan-policy raise)"
        raise InputError(message) from None


def x_axis(data: Dataset) -> pl.Series:
    return row_numbers(data.height) if data.time is None else data.time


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
        row = steps["back"].arg_true()[0] + 1
        rule = (
            f"a window of rows follows the file's order; a duration, such as {flag} 6h, would not"
        )
        warn(f"{data.name}: the time goes back at row {row}, and {rule}")
    return False
