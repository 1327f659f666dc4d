"""Output cells and column names."""

import re
from collections.abc import Sequence
from datetime import timedelta, timezone
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ordstat._cli.reading.temporal.moments import DAY, SECOND, Moment, wall_clock

# A spreadsheet runs a cell that starts like this as a formula, unless it is a number or a sign.
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_PLAIN_NUMBER = r"[+-]?([0-9]+(:[0-9]{2})*(\.[0-9]+)?)?"
SPECIAL = rf'{_FORMULA}|[,\t"\r\n]|^$'
"""Any other text is its own `csv_field`."""
NO_INFINITY = "JSON has no infinity: write CSV or Parquet, or make it a gap with --missing"


class TimeCells(NamedTuple):
    """Nanoseconds or None, to be shown `like` a moment, or on the clocks of a `zone`."""

    times: list[Any]
    like: Moment
    zone: str | None

    def texts(self) -> list[str | None]:
        known = [time for time in self.times if time is not None]
        suffixes = [""] * len(known)
        if self.zone:
            seconds = np.array([time // 10**9 for time in known], np.int64)
            local, offsets = local_times(seconds, 10**9, self.zone)
            known = [t + s * 10**9 for t, s in zip(known, (local - seconds).tolist(), strict=True)]
            suffixes = np.broadcast_to(offsets, len(known)).tolist()
        _, length, dated, zoned, *_ = self.like
        moments = (
            Moment(t, 1 if t % DAY else length, dated, zoned and not self.zone) for t in known
        )
        texts = map(str.__add__, map(str, moments), suffixes)
        return [None if time is None else next(texts) for time in self.times]

    def series(self) -> Any:
        from ordstat._cli.reading.temporal.time_column import as_times

        return as_times(self.times, self.like, self.zone)


Cells = list[Any] | TimeCells


def height_of(columns: list[Cells]) -> int:
    return len(columns[0].times if isinstance(columns[0], TimeCells) else columns[0])


def with_gaps(cells: list[Any]) -> list[Any]:
    """None for each of the library's gaps."""
    return [None if cell is np.ma.masked or cell != cell else cell for cell in cells]


def _inert(text: str) -> str:
    """Text that stays text when a CSV file is opened in a spreadsheet."""
    is_formula = re.search(_FORMULA, text) and not re.fullmatch(_PLAIN_NUMBER, text)
    return "'" + text if is_formula else text


@lru_cache(maxsize=256)
def csv_field(text: str, separator: str) -> str:
    """Text as every writer of CSV puts it between separators."""
    text = _inert(text)
    is_plain = text and not re.search(f'[{separator}"\r\n]', text)
    return text if is_plain else '"' + text.replace('"', '""') + '"'


def csv_header(names: Sequence[str], separator: str) -> bytes:
    fields = (csv_field(name, separator) for name in distinct(list(map(_inert, names))))
    return (separator.join(fields) + "\n").encode(errors="replace")


def shown(value: object) -> str:
    """A value for a person to read: floats lose the noise in their last digits."""
    if isinstance(value, float):
        return str(float(f"{value:.15g}"))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def rounded(floats: NDArray[Any], digits: int) -> NDArray[Any]:
    """To so many decimals, as NumPy rounds. What has no digits that far out stays as it is."""
    with np.errstate(over="ignore", invalid="ignore"):
        wide = floats.astype(np.float64)
        has_more = np.abs(wide) * 10.0**digits < 2**53
        return np.where(has_more, wide.round(digits) + 0.0, wide).astype(floats.dtype)


def local_times(ticks: NDArray[np.int64], tick: int, zone: str) -> tuple[NDArray[np.int64], Any]:
    """What a zone's clocks show at some instants, and its offsets then, such as +01:00."""
    clock = wall_clock(zone, ticks, tick)
    lengths = (
        timedelta(minutes=round(int(offset) * tick / 60 / SECOND)) for offset in clock.offsets
    )
    offsets = [str(timezone(length)).removeprefix("UTC") or "+00:00" for length in lengths]
    return clock.shows(ticks), np.array(offsets, object)[clock.period_of(ticks)]


def answer_name(stat: str, column: str, column_count: int) -> str:
    return stat if column_count == 1 else f"{column}:{stat}"


def distinct(names: Sequence[str]) -> list[str]:
    """Answers come last and keep their names; an input column of the same name gives way."""
    taken: dict[str, None] = {}
    for name in reversed(names):
        while name in taken:
            name += "_input"
        taken[name] = None
    return list(reversed(taken))
