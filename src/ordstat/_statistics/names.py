"""The short names of statistics, such as "p99", which `agg` and the command share."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

VOCABULARY = (
    "count, min, max, median, mean, iqr, mad, rank, p99.9, k3, k-3, trim10, trim5:20, at:STAT"
)
_NUMBER = r"[0-9]{1,20}(?:\.[0-9]{1,20})?|\.[0-9]{1,20}"
_SHARE = rf"[0-9]{{1,9}}/[1-9][0-9]{{0,8}}|{_NUMBER}"
_TRIMMED = re.compile(rf"(?:trim(?:med)?(?:[-_]?mean)?|tmean)[-_:=]?({_SHARE})%?(?::({_SHARE})%?)?")


class Stat(NamedTuple):
    """One statistic, as a method of spans and its arguments."""

    name: str
    method: str
    arguments: tuple[float, ...] = ()
    at: bool = False  # wants the element's row, not its value

    @property
    def is_level(self) -> bool:
        """Whether the answer lies among the values, as a median does and a count does not."""
        return self.method in ("kth", "quantile", "mean", "trimmed_mean") and not self.at

    @property
    def share(self) -> float | None:
        """The share of the values below the answer, where that is fixed."""
        ends = {"min": 0.0, "max": 1.0}
        return self.arguments[0] if self.method == "quantile" else ends.get(self.name)


_NAMED = {
    "count": Stat("count", "count"),
    "min": Stat("min", "kth", (0,)),
    "max": Stat("max", "kth", (-1,)),
    "median": Stat("median", "quantile", (0.5,)),
    "mean": Stat("mean", "mean"),
    "iqr": Stat("iqr", "iqr"),
    "mad": Stat("mad", "mad"),
    "rank": Stat("rank", "rank"),
}


def parse_stat(word: str, quoted: Callable[[str], str] = repr) -> Stat:
    """One name, in lower case. `quoted` shows a wrong one in the ValueError."""
    stat = _parse_value(word.removeprefix("at:"), quoted)
    if not word.startswith("at:"):
        return stat
    if stat.method not in ("kth", "quantile"):
        raise ValueError(
            f"{quoted(word)}: {stat.name} is no single element; "
            "at: goes with min, max, median, p99, k3 and the like"
        )
    return stat._replace(name=word, at=True)


def _parse_value(word: str, quoted: Callable[[str], str]) -> Stat:
    if word in _NAMED:
        return _NAMED[word]
    if match := re.fullmatch(rf"p({_NUMBER})", word):
        if Fraction(match[1]) > 100:
            raise ValueError(f"{quoted(word)}: percentiles go from p0 to p100, as in p99.9")
        return Stat(word, "quantile", (float(Fraction(match[1]) / 100),))
    if match := re.fullmatch(r"k(-?[0-9]{1,18})", word):
        k = int(match[1])
        if k == 0:
            raise ValueError(f"{quoted(word)}: k1 is the smallest value and k-1 the largest")
        return Stat(word, "kth", (k - 1 if k > 0 else k,))
    if match := _TRIMMED.fullmatch(word):
        lower, upper = _share(match[1]), _share(match[2] or match[1])
        if lower + upper >= 1:
            raise ValueError(f"{quoted(word)} cuts every value away")
        return Stat(word, "trimmed_mean", (lower, upper))
    if word.endswith(":time"):
        raise ValueError(
            f"{quoted(word)} is not a statistic; leave out :time, since the command adds that "
            "column to each at:"
        )
    near = difflib.get_close_matches(word[:40], _NAMED, n=1)
    hint = f"did you mean {near[0]}? Choose" if near else "choose"
    raise ValueError(f"{quoted(word)} is not a statistic; {hint} from {VOCABULARY}")


def _share(text: str) -> float:
    """A fraction such as 2/3, or else a percentage."""
    return float(Fraction(text) if "/" in text else Fraction(text) / 100)
