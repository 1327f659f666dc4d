"""Output cells and column names."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta, timezone
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ordstat._cli.reading.moments import DAY, SECOND, Moment, fraction_text, wall_clock

# A spreadsheet runs a cell that starts like this as a formula, unless it is a plain number.
FORMULA = r"^\s*[=+\-@]|^[\t\r]"
PLAIN_NUMBER = r"^[+-]?[0-9]+(\.[0-9]+)?$"


def inert(text: str) -> str:
    """Text that stays text when a CSV file is opened in a spreadsheet."""
    is_formula = re.search(FORMULA, text) and not re.search(PLAIN_NUMBER, text)
    return "'" + text if is_formula else text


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


def by_distinct(keys: NDArray[Any], spell: Callable[[NDArray[Any]], Iterable[str]]) -> NDArray[Any]:
    """A text for each key. Answers and times repeat, and spelling them is the slow part."""
    distinct, which = np.unique(keys, return_inverse=True)
    return np.array(list(spell(distinct)), object)[which]


def time_texts(times: Sequence[int], like: Moment, zone: str | None = None) -> list[str]:
    """Nanoseconds, each as `str` gives a moment that is `like` this one, but in a `zone`."""
    if not like.dated or like.length >= DAY:
        known = {
            t: like._replace(nanoseconds=t, length=1 if t % DAY else like.length)
            for t in set(times)
        }
        texts = {time: str(moment) for time, moment in known.items()}
        return [texts[time] for time in times]
    exact = np.array(times, object)
    seconds, fractions = ((part).astype(np.int64) for part in (exact // SECOND, exact % SECOND))
    seconds, offsets = local_times(seconds, SECOND, zone or "UTC")
    text = by_distinct(
        seconds, lambda s: np.char.replace(s.view("M8[s]").astype(str), "T", " ").tolist()
    )
    text += by_distinct(fractions, lambda found: map(fraction_text, found.tolist()))
    return list(text + offsets if like.zoned else text)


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
