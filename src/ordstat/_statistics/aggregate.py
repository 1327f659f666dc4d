"""Several statistics by name, asked as few as possible: quantiles of one method go together."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable
from typing import Any

from ordstat._inputs.arguments import choice
from ordstat._statistics.counting import Count, Rank
from ordstat._statistics.names import VOCABULARY, Stat, parse_stat
from ordstat._statistics.quantiles import METHODS, PICKING, Median, Quantile
from ordstat._statistics.selecting import FirstMaximum, Kth
from ordstat._statistics.spread import InterquartileRange, MedianAbsoluteDeviation
from ordstat._statistics.statistic import Field, Fields, Statistic
from ordstat._statistics.sums import Mean, TrimmedMean

_PLAIN = {
    "count": Count,
    "mean": Mean,
    "iqr": InterquartileRange,
    "mad": MedianAbsoluteDeviation,
    "rank": Rank,
    "trimmed_mean": TrimmedMean,
}


class _AtQuantile(Quantile):
    """Stands in for a method that has no position."""

    def check_weights(self, *, are_whole: bool) -> None:
        if not are_whole:
            raise ValueError("with weights that are not whole, at: needs method='inverted_cdf'")


def aggregation(names: Any, method: str) -> Fields:
    """What `agg` asks: a field for each name."""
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
        return _PLAIN[kind](*arguments)  # type: ignore[no-any-return]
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
