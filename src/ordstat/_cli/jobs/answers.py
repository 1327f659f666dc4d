"""Putting a list of statistics to the library's spans, of whatever kind."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ordstat._cli.messages import blaming
from ordstat._statistics.counting import ShareBelow
from ordstat._statistics.names import Stat, parse_stat, statistic_for
from ordstat._statistics.quantiles import Quantile
from ordstat._statistics.selecting import Kth

SHARES = ("lt", "le", "gt", "ge")


def given(**arguments: Any) -> dict[str, Any]:
    """The arguments whose flags were given; the library has the defaults."""
    return {name: value for name, value in arguments.items() if value is not None}


def with_limits(stats: list[Stat], in_unit: Callable[[str], object]) -> dict[Stat, Stat]:
    """Each as it is to be asked: with a limit such as that of gt:1s in the unit of the values."""

    def converted(stat: Stat) -> Stat:
        with blaming(f"--stat {stat.name}"):
            return parse_stat(f"{stat.method}:{in_unit(stat.name.partition(':')[2])}")

    return {stat: converted(stat) if stat.method in SHARES else stat for stat in stats}


def ask_one(span: Any, stats: list[Stat], method: str) -> list[Any]:
    """The answer to each statistic of a single span, or None where it has none."""
    answers = [asker(span, stat, method)() for stat in stats]
    return [
        None if answer is np.ma.masked or answer != answer or (stat.at and answer == -1) else answer
        for stat, answer in zip(stats, answers, strict=True)
    ]


def asker(span: Any, stat: Stat, method: str) -> Callable[[], Any]:
    """A call that gives one statistic of a single span, by a method that has a fast path."""
    statistic = statistic_for([stat], method)
    if isinstance(statistic, Quantile):
        find = span.argquantile if stat.at else span.quantile
        return partial(find, float(statistic.parameters), statistic.method)
    if isinstance(statistic, Kth):
        return partial(_if_enough, partial(span.argkth if stat.at else span.kth, statistic.k))
    if isinstance(statistic, ShareBelow):
        return lambda: span.agg(stat.name)[stat.name]
    return partial(span.argmax) if stat.at else partial(getattr(span, stat.method), *stat.arguments)


def _if_enough(kth: Callable[[], Any]) -> Any:
    try:
        return kth()
    except IndexError:  # fewer than k values
        return None
