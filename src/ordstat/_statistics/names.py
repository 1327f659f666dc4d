"""The short names of statistics, such as "p99", which `agg` and the command share."""

from __future__ import annotations

import difflib
import re
import reprlib
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from ordstat._inputs.arguments import choice
from ordstat._statistics.counting import Count, Rank, ShareBelow, ShareOfTheRest
from ordstat._statistics.outliers import RobustZScore
from ordstat._statistics.quantiles import METHODS, PICKING, Median, Quantile
from ordstat._statistics.selecting import FirstMaximum, Kth
from ordstat._statistics.spread import InterquartileRange, MedianAbsoluteDeviation
from ordstat._statistics.statistic import Field, Fields, Statistic
from ordstat._statistics.sums import Mean, Sum, TrimmedMean

VOCABULARY = (
    "count, min, max, median, mean, sum, iqr, mad, rank, robust_zscore, p99.9, k3, k-3, trim10, "
    "trim5:20, lt:300, le:300, gt:300, ge:300, at:STAT"
)
_NUMBER = r"[0-9]{1,20}(?:\.[0-9]{1,20})?|\.[0-9]{1,20}"
_SHARE = rf"[0-9]{{1,9}}/[1-9][0-9]{{0,8}}|{_NUMBER}"
_TRIMMED = re.compile(rf"(?:trim(?:med)?(?:[-_]?mean)?|tmean)[-_:=]?({_SHARE})%?(?::({_SHARE})%?)?")
_PLAIN: dict[str, Callable[..., Statistic]] = {
    "count": Count,
    "mean": Mean,
    "sum": Sum,
    "iqr": InterquartileRange,
    "mad": MedianAbsoluteDeviation,
    "rank": Rank,
    "robust_zscore": RobustZScore,
    "lt": partial(ShareBelow, inclusive=False),
    "le": partial(ShareBelow, inclusive=True),
    "gt": partial(ShareOfTheRest, inclusive=True),
    "ge": partial(ShareOfTheRest, inclusive=False),
    "trimmed_mean": TrimmedMean,
}


class Stat(NamedTuple):
    """One statistic, as a method of spans or a comparison such as "gt", and its arguments."""

    name: str
    method: str
    arguments: tuple[Any, ...] = ()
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
    "robust_zscore": Stat("robust_zscore", "robust_zscore"),
    "sum": Stat("sum", "sum"),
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
    if match := re.fullmatch(r"([lg][te]):(.+)", word):
        return Stat(word, match[1], (_limit(match[2]),))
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


def _limit(text: str) -> float | str:
    """A number, or else text that has to suit the values, such as "300ms" or an ISO time."""
    if re.fullmatch(r"[-+]?[0-9]{1,40}", text):
        return int(text)
    if re.fullmatch(r"[-+]?(?:inf|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)", text):
        return float(text)
    return text.upper() if re.match(r"[0-9]{4}-", text) else text


def _share(text: str) -> float:
    """A fraction such as 2/3, or else a percentage."""
    return float(Fraction(text) if "/" in text else Fraction(text) / 100)


class _AtQuantile(Quantile):
    """Stands in for a method that has no position."""

    def check_weights(self, *, are_whole: bool) -> None:
        if not are_whole:
            raise ValueError("with weights that are not whole, at: needs method='inverted_cdf'")


def aggregation(names: Any, method: str) -> Fields:
    """What `agg` asks: a field for each name. Quantiles of one kind share a statistic."""
    choice(method, "method", METHODS)
    names = _read_names(names)
    alike: dict[Any, dict[str, Stat]] = {}
    for name in names:
        stat = parse_stat(name.lower())
        alike.setdefault((stat.method, stat.at) if stat.method == "quantile" else name, {})[
            name
        ] = stat
    fields = {
        name: Field(statistic, layer if len(stats) > 1 else None)
        for stats in alike.values()
        for statistic in [statistic_for(list(stats.values()), method)]
        for layer, name in enumerate(stats)
    }
    return Fields({name: fields[name] for name in names}, is_table=True)


def _read_names(given: Any) -> list[str]:
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if isinstance(given, dict) or not all(isinstance(name, str) for name in names):
        raise TypeError(f"agg takes a list of names, such as ['p99'], not {reprlib.repr(given)}")
    if not names:
        raise ValueError(f"agg needs a name; choose from {VOCABULARY}")
    return list(dict.fromkeys(names))


def statistic_for(stats: list[Stat], method: str) -> Statistic:
    """The statistic that a name stands for. Several quantiles get one, with a layer for each."""
    name, kind, arguments, at = stats[0]
    if kind in _PLAIN:
        return _PLAIN[kind](*arguments)
    if name == "at:max":
        return FirstMaximum()
    if name in ("min", "max", "at:min"):
        return Quantile.extreme(name == "max", position=at)
    if kind == "kth":
        return Kth(*arguments, position=at)
    if len(stats) == 1 and name == "median" and method == "linear":
        return Median()
    qs = [stat.arguments[0] for stat in stats]
    if at and method not in PICKING:
        return _AtQuantile(qs if len(qs) > 1 else qs[0], "lower", position=True)
    return Quantile(qs if len(qs) > 1 else qs[0], method, position=at)
