"""The flags that say what is asked: ``--stat`` and ``--window``."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ordstat._cli.messages import InputError, quoted, warn
from ordstat._statistics.names import VOCABULARY, Stat, parse_stat
from ordstat._time.durations import TimeLength, read_duration

_OF_ROWS = ("rank", "robust_zscore")


def vocabulary(of_rows: bool) -> str:
    return ", ".join(name for name in VOCABULARY.split(", ") if of_rows or name not in _OF_ROWS)


def parse_stats(text: str, of_rows: bool = False) -> list[Stat]:
    """Read a list of statistics. One that is named twice is kept once.

    Those `of_rows`, such as rank, are refused unless each row has an answer of its own.

    >>> [(stat.method, stat.arguments) for stat in parse_stats("p99.9, k3")]
    [('quantile', (0.999,)), ('kth', (2,))]
    """
    # The unit of a limit keeps its case: mW is not MW.
    words = [
        re.sub("^(?i:[lg][te]:)|^.*", lambda m: m[0].lower(), w)
        for w in text.replace(",", " ").split()
    ]
    if not words:
        raise InputError(f"no statistic is named; choose from {vocabulary(of_rows)}")
    try:
        stats = [parse_stat(word, quoted) for word in dict.fromkeys(words)]
    except ValueError as error:
        raise InputError(str(error).replace(VOCABULARY, vocabulary(of_rows))) from None
    if not of_rows:
        refuse_rank(stats)
    for name, method, shares, _ in stats:
        if method == "trimmed_mean" and 0 < max(shares) < 0.01 and not re.search("[%/]", name):
            warn(f"{quoted(name)} cuts less than 1%; a tenth from each end is trim10")
    return stats


def refuse_rank(stats: list[Stat], spans: str = "a group, a bin or a range") -> None:
    """Refuse `rank`, and any other statistic of a row."""
    for stat in stats:
        if stat.method in _OF_ROWS:
            raise InputError(f"{stat.name} is a row's place in its own window, so {spans} has none")


def require_at(stats: Iterable[Stat], kept: tuple[str, ...]) -> None:
    """For the commands whose output has no rows of the input."""
    if kept and not any(stat.at for stat in stats):
        raise InputError("--keep shows a row's cells, so it needs a statistic such as at:max")


@dataclass(frozen=True)
class Window:
    """A width, a (before, after) pair, or nothing at all for a window that only grows."""

    sizes: tuple[int | float | str, ...]

    @property
    def is_duration(self) -> bool:
        return any(isinstance(size, str) for size in self.sizes)

    @property
    def lengths(self) -> list[TimeLength]:
        """Those of its sizes that are durations."""
        return [read_duration(size, "window") for size in self.sizes if isinstance(size, str)]

    @property
    def has_days(self) -> bool:
        return any(length.days for length in self.lengths)

    @property
    def argument(self) -> Any:
        """The library's `window`. Beside a duration, 0 needs no unit."""
        sizes = tuple("0s" if size == 0 and self.is_duration else size for size in self.sizes)
        return sizes[0] if len(sizes) == 1 else sizes

    def __str__(self) -> str:
        return ",".join(map(str, self.sizes)) or "expanding"


def parse_window(text: str) -> Window:
    """Read ``31``, ``24h``, ``5,-1`` or ``expanding``. The library checks a duration's unit.

    >>> parse_window("2h,0").argument
    ('2h', '0s')
    """
    if text.strip().lower() == "expanding":
        return Window(())
    parts = [part.strip() for part in text.split(",")]
    if len(parts) == 2 and re.fullmatch("[0-9]{1,3},000", text):
        raise InputError(f"{quoted(text)} would be BEFORE,AFTER; write a width without the comma")
    sizes: list[int | float | str] = []
    for part in parts:
        number = re.match(r"-?[0-9]{1,18}(\.[0-9]{1,18})?(?![0-9.])", part)
        if number is None or len(parts) > 2:
            raise InputError(
                f"{quoted(text)} is not a width (31), a duration (24h), BEFORE,AFTER or expanding"
            )
        sizes.append(part if number[0] != part else float(part) if number[1] else int(part))
    return Window(tuple(sizes))
